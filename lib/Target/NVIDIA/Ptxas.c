// Finds and runs ptxas, and reports what it says.

#include "Ptxas.h"

#include "tt/Target/LLVM/Translate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool report(tt_op *op, const tt_ptxas_job *job, const char *program, const tt_tool_run *run, tt_arena *arena) {
  if (run->start_error)
    return (run->start_error == ENOENT && !job->required && !job->program) ||
           tt_op_error(op, "cannot run %s: %s; a cubin needs the CUDA Toolkit", program, strerror(run->start_error));
  // CUDA 13 has dropped sm_70. The driver then compiles the PTX, as it does without ptxas.
  if (!run->succeeded)
    return (!job->required && strstr(run->log.chars, "is not defined for option 'gpu-name'")) ||
           tt_op_error(op, "ptxas failed; tt-translate --emit=asm shows its input:\n%s", run->log.chars);
  if (tt_text_length(&run->log))
    tt_report(tt_op_context(op), &(tt_diagnostic){TT_SEVERITY_WARNING,
                                                  tt_arena_string(arena, run->log.chars, tt_text_length(&run->log) - 1),
                                                  .module = op->module});
  return true;
}

bool tt_run_ptxas(tt_op *op, const tt_ptxas_job *job, const tt_text *ptx, tt_text *cubin) {
  tt_arena arena = {0};
  char *program = job->program              ? (char *)job->program
                  : !access(TT_PTXAS, X_OK) ? TT_PTXAS // the one that the build found
                                            : "ptxas";
  char **command = NULL, *fixed[] = {program, "--gpu-name", (char *)job->target};
  memcpy(arraddnptr(command, TT_COUNT(fixed)), fixed, sizeof fixed);
  for (int i = 0; i < arrlen(job->options); i++)
    arrput(command, job->options[i]);
  tt_tool_run run;
  bool ok = tt_run_tool(op, command, "kernel.ptx", ptx, cubin, &run) && report(op, job, program, &run, &arena);
  tt_text_free(&run.log);
  arrfree(command);
  tt_arena_free(&arena);
  return ok;
}
