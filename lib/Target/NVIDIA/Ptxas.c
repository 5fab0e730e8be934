// Runs ptxas as a child process, on files in a temporary folder.

#include "Ptxas.h"

#include "tt/Support/File.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct files {
  char *ptx, *cubin, *log;
} files;

/// Returns 0, or why the program did not start.
static int spawn(const tt_ptxas_job *job, const char *program, const files *f, int *status) {
  const char **arguments = NULL, *fixed[] = {program, "--gpu-name", job->target, f->ptx, "-o", f->cubin};
  memcpy(arraddnptr(arguments, TT_COUNT(fixed)), fixed, sizeof fixed);
  for (int i = 0; i < arrlen(job->options); i++)
    arrput(arguments, job->options[i]);
  arrput(arguments, NULL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, f->log, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child;
  int reason = posix_spawnp(&child, program, &actions, NULL, (char **)arguments, environ);
  while (!reason && waitpid(child, status, 0) < 0)
    reason = errno == EINTR ? 0 : errno;
  posix_spawn_file_actions_destroy(&actions);
  arrfree(arguments);
  return reason;
}

static bool assemble(tt_op *op, const tt_ptxas_job *job, const files *f, tt_arena *arena, tt_text *cubin) {
  const char *program = job->toolkit              ? tt_arena_printf(arena, "%s/bin/ptxas", job->toolkit)
                        : !access(TT_PTXAS, X_OK) ? TT_PTXAS // the one that the build found
                                                  : "ptxas";
  int status = 0, reason = spawn(job, program, f, &status);
  if (reason == ENOENT && !job->required && !job->toolkit)
    return true;
  if (reason)
    return tt_op_error(op, "cannot run %s: %s; a cubin needs the CUDA Toolkit", program, strerror(reason));
  tt_text log = {0};
  tt_error error;
  bool ok = tt_read_file(f->log, &log, &error) && !status && tt_read_file(f->cubin, cubin, &error);
  // CUDA 13 has dropped sm_70. The driver then compiles the PTX, as it does without ptxas.
  if (!ok && !job->required && log.chars && strstr(log.chars, "is not defined for option 'gpu-name'"))
    ok = true;
  else if (!ok)
    tt_op_error(op, "ptxas failed; tt-translate --emit=asm shows its input:\n%s",
                status && log.chars ? log.chars : error.message);
  else if (tt_text_length(&log))
    tt_report(tt_op_context(op),
              &(tt_diagnostic){TT_SEVERITY_WARNING, tt_arena_string(arena, log.chars, tt_text_length(&log) - 1),
                               .module = op->module});
  tt_text_free(&log);
  return ok;
}

bool tt_run_ptxas(tt_op *op, const tt_ptxas_job *job, const tt_text *ptx, tt_text *cubin) {
  tt_arena arena = {0};
  const char *parent = getenv("TMPDIR");
  char *folder = tt_arena_printf(&arena, "%s/tiletools-XXXXXX", parent && *parent ? parent : "/tmp");
  bool ok = mkdtemp(folder) || tt_op_error(op, "cannot make the folder %s: %s", folder, strerror(errno));
  if (ok) {
    files f = {tt_arena_printf(&arena, "%s/kernel.ptx", folder), tt_arena_printf(&arena, "%s/kernel.cubin", folder),
               tt_arena_printf(&arena, "%s/log", folder)};
    tt_error error;
    ok = (tt_write_file(f.ptx, ptx->chars, tt_text_length(ptx), &error) || tt_op_error(op, "%s", error.message)) &&
         assemble(op, job, &f, &arena, cubin);
    unlink(f.ptx);
    unlink(f.cubin);
    unlink(f.log);
    rmdir(folder);
  }
  tt_arena_free(&arena);
  return ok;
}
