// --reduce=COMMAND. The shell runs the command with a candidate as standard input and as $1. Two failures are the same
// if they have the same exit status, and their first errors start with the same words.

#include "Failures.h"

#include "tt/Driver/Reduce.h"
#include "tt/Support/Clock.h"
#include "tt/Support/File.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_EXECUTABLE = 126, NOT_FOUND = 127 }; // the shell's statuses

typedef struct failure {
  int status;
  char words[200];
} failure;

typedef struct reduction {
  const char *command;
  tt_arena arena;
  char *folder, *candidate, *log;
  double seconds; // that a candidate may take, or 0 for any time
  failure wanted;
  tt_error *error;
} reduction;

/// What follows "error: " up to the next colon, without numbers and names of values.
static void take_words(const char *log, failure *f) {
  const char *at = strstr(log, "error: ");
  size_t length = 0;
  for (at = at ? at + strlen("error: ") : ""; *at && !strchr(":\n%", *at) && length + 1 < sizeof f->words; at++)
    if (isalpha((unsigned char)*at))
      f->words[length++] = *at;
}

static bool run_command(reduction *r, int *status) {
  char seconds[32];
  snprintf(seconds, sizeof seconds, "%.3f", r->seconds);
  char *const words[] = {"timeout", "-k1", seconds, "sh", "-c", (char *)r->command, "sh", r->candidate, NULL};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, r->candidate, O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, r->log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child;
  int reason = posix_spawnp(&child, *words, &files, NULL, words, environ);
  posix_spawn_file_actions_destroy(&files);
  if (reason || waitpid(child, status, 0) < 0)
    return tt_fail(r->error, "cannot run timeout and sh: %s", strerror(reason ? reason : errno));
  return true;
}

static bool try_text(reduction *r, const tt_text *text, failure *f) {
  tt_text log = {0};
  *f = (failure){0};
  bool ok = !*r->error->message && tt_write_file(r->candidate, text->chars, tt_text_length(text), r->error) &&
            run_command(r, &f->status) && tt_read_file(r->log, &log, r->error);
  if (ok)
    take_words(log.chars, f);
  tt_text_free(&log);
  return ok;
}

static bool fails_alike(const tt_text *text, void *data) {
  reduction *r = data;
  failure f;
  return try_text(r, text, &f) && f.status == r->wanted.status && !strcmp(f.words, r->wanted.words);
}

static bool search(reduction *r, unsigned read_flags, tt_text *text) {
  double start = tt_seconds();
  if (!try_text(r, text, &r->wanted))
    return false;
  int status = WIFEXITED(r->wanted.status) ? WEXITSTATUS(r->wanted.status) : -1;
  if (!status || status == NOT_EXECUTABLE || status == NOT_FOUND)
    return tt_fail(r->error, "--reduce needs a command that fails on the input, but '%s' %s", r->command,
                   status ? "cannot be run" : "succeeds");
  r->seconds = 5 + 10 * (tt_seconds() - start); // an edit may leave a loop without an end
  tt_reduce(text, read_flags, fails_alike, r);
  return !*r->error->message;
}

/// The command's own temporary files, such as reproducers, go to the folder too.
static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

bool reduce(const options *o, const tt_text *input, tt_text *out, tt_error *error) {
  reduction r = {.command = o->reduce, .error = error};
  const char *temporary = getenv("TMPDIR");
  r.folder = tt_arena_printf(&r.arena, "%s/tt-reduce-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
  bool ok = mkdtemp(r.folder) || tt_fail(error, "cannot make %s: %s", r.folder, strerror(errno));
  if (ok) {
    setenv("TMPDIR", r.folder, true);
    r.candidate = tt_arena_printf(&r.arena, "%s/candidate.mlir", r.folder);
    r.log = tt_arena_printf(&r.arena, "%s/errors", r.folder);
    tt_text_append(out, input->chars, tt_text_length(input));
    ok = search(&r, o->read_flags, out);
    nftw(r.folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  }
  tt_arena_free(&r.arena);
  return ok;
}
