// Finds and runs ptxas, and reports what it says.

#include "Ptxas.h"

#include "tt/Target/LLVM/Translate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define SPLIT "-split-compile"
enum { MOST_THREADS = 8 };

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

/// Threads assemble a kernel's variants side by side, into the same code as one thread would.
static int count_threads(const tt_ptxas_job *job, const tt_text *ptx) {
  for (int i = 0; i < arrlen(job->options); i++)
    if (strstr(job->options[i], SPLIT))
      return 1;
  int kernels = 0;
  for (const char *at = ptx->chars; at && kernels < MOST_THREADS && (at = strstr(at, "\n.visible .entry ")); at++)
    kernels++;
  return kernels;
}

static bool assemble(tt_op *op, const tt_ptxas_job *job, char *program, char *split, const tt_text *ptx, tt_text *cubin,
                     tt_tool_run *run) {
  char **command = NULL, *fixed[] = {program, "--gpu-name", (char *)job->target};
  memcpy(arraddnptr(command, TT_COUNT(fixed)), fixed, sizeof fixed);
  if (split)
    arrput(command, split);
  for (int i = 0; i < arrlen(job->options); i++)
    arrput(command, job->options[i]);
  bool ok = tt_run_tool(op, command, "kernel.ptx", ptx, cubin, run);
  arrfree(command);
  return ok;
}

bool tt_run_ptxas(tt_op *op, const tt_ptxas_job *job, const tt_text *ptx, tt_text *cubin) {
  tt_arena arena = {0};
  char *program = job->program              ? (char *)job->program
                  : !access(TT_PTXAS, X_OK) ? TT_PTXAS // the one that the build found
                                            : "ptxas";
  int threads = count_threads(job, ptx);
  char *split = threads > 1 ? tt_arena_printf(&arena, "-" SPLIT "=%d", threads) : NULL;
  tt_tool_run run;
  bool ok = assemble(op, job, program, split, ptx, cubin, &run);
  if (ok && split && run.log.chars && strstr(run.log.chars, "Unknown option '" SPLIT "'")) { // before CUDA 12.8
    tt_text_free(&run.log);
    ok = assemble(op, job, program, NULL, ptx, cubin, &run);
  }
  ok = ok && report(op, job, program, &run, &arena);
  tt_text_free(&run.log);
  tt_arena_free(&arena);
  return ok;
}
