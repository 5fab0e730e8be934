// Runs a vendor's assembler or linker as a child process.

#include "tt/Target/LLVM/Translate.h"

#include "tt/Support/File.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct files {
  char *input, *output, *log;
} files;

char **tt_split_list(tt_arena *arena, const char *list, const char *separators) {
  char **items = NULL, *rest = tt_arena_printf(arena, "%s", list ? list : "");
  for (char *item; (item = strsep(&rest, separators));)
    if (*item)
      arrput(items, item);
  return items;
}

static void spawn(char *const *command, const files *f, tt_tool_run *run) {
  char **arguments = NULL, *last[] = {f->input, "-o", f->output, NULL};
  memcpy(arraddnptr(arguments, arrlen(command)), command, sizeof *command * arrlenu(command));
  memcpy(arraddnptr(arguments, TT_COUNT(last)), last, sizeof last);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, f->log, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child;
  int status = 0, reason = posix_spawnp(&child, *command, &actions, NULL, arguments, environ);
  while (!reason && waitpid(child, &status, 0) < 0)
    reason = errno == EINTR ? 0 : errno;
  posix_spawn_file_actions_destroy(&actions);
  arrfree(arguments);
  run->start_error = reason;
  run->succeeded = !reason && !status;
  if (!reason && WIFSIGNALED(status))
    tt_text_printf(&run->log, "it crashed: %s\n", strsignal(WTERMSIG(status)));
}

static bool run_on_files(char *const *command, const files *f, const tt_text *input, tt_text *output, tt_tool_run *run,
                         tt_error *error) {
  if (!tt_write_file(f->input, input->chars, tt_text_length(input), error))
    return false;
  spawn(command, f, run);
  return run->start_error ||
         (tt_read_file(f->log, &run->log, error) && (!run->succeeded || tt_read_file(f->output, output, error)));
}

bool tt_run_tool(tt_op *op, char *const *command, const char *input_name, const tt_text *input, tt_text *output,
                 tt_tool_run *run) {
  *run = (tt_tool_run){0};
  tt_arena arena = {0};
  const char *parent = getenv("TMPDIR");
  char *folder = tt_arena_printf(&arena, "%s/tiletools-XXXXXX", parent && *parent ? parent : "/tmp");
  bool ok = mkdtemp(folder) || tt_op_error(op, "cannot make the folder %s: %s", folder, strerror(errno));
  if (ok) {
    files f = {tt_arena_printf(&arena, "%s/%s", folder, input_name), tt_arena_printf(&arena, "%s/output", folder),
               tt_arena_printf(&arena, "%s/log", folder)};
    tt_error error;
    ok = run_on_files(command, &f, input, output, run, &error) || tt_op_error(op, "%s", error.message);
    unlink(f.input);
    unlink(f.output);
    unlink(f.log);
    rmdir(folder);
  }
  tt_arena_free(&arena);
  return ok;
}
