// A reproducer is the input, whose lines keep their numbers, and then the command as a comment. A signal handler may
// write it, so all is made ready beforehand.

#include "Failures.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
  const char *input;
  size_t size;
  tt_text command;
  char path[PATH_MAX];
} ready;

static bool write_all(int file, const char *data, size_t size) {
  for (ssize_t count; size; data += count, size -= (size_t)count)
    if ((count = write(file, data, size)) <= 0)
      return false;
  return true;
}

static void say(const char *text) { write_all(STDERR_FILENO, text, strlen(text)); }

void write_reproducer(void) {
  int file = ready.input ? mkostemps(ready.path, (int)strlen(".mlir"), O_CLOEXEC) : -1;
  if (file < 0)
    return;
  bool ok =
      write_all(file, ready.input, ready.size) && write_all(file, ready.command.chars, tt_text_length(&ready.command));
  if (close(file) || !ok) {
    unlink(ready.path);
    return;
  }
  say("tt-opt: note: the input and the command are saved in ");
  say(ready.path);
  say("\n");
}

static void on_crash(int signal) {
  say("tt-opt: error: a pass crashed\n");
  write_reproducer();
  raise(signal);
}

static void catch_crashes(void) {
  static char stack[1 << 16]; // the crash may be that of a full stack
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (int i = 0; i < TT_COUNT(signals); i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK | (int)SA_RESETHAND},
              NULL);
}

/// For the shell, on one line.
static void append_quoted(tt_text *out, const char *word) {
  bool is_plain =
      *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=.,:/@")];
  tt_text_puts(out, is_plain ? " " : " '");
  for (; *word; word++)
    if (*word == '\'')
      tt_text_puts(out, "'\\''");
    else
      tt_text_append(out, *word == '\n' || *word == '\r' ? " " : word, 1);
  tt_text_puts(out, is_plain ? "" : "'");
}

void prepare_reproducer(const options *o, const char *input, size_t size) {
  ready.input = NULL;
  tt_text_free(&ready.command);
  if (!input)
    return;
  const char *folder = getenv("TMPDIR");
  snprintf(ready.path, sizeof ready.path, "%s/tt-opt-XXXXXX.mlir", folder && *folder ? folder : P_tmpdir);
  tt_text_puts(&ready.command, "\n// RUN: tt-opt %s");
  for (int i = 0; i < arrlen(o->flags); i++)
    append_quoted(&ready.command, o->flags[i]);
  tt_text_puts(&ready.command, "\n// This is the input of tt-opt " TT_VERSION ", on which that command failed.\n");
  ready.size = size;
  ready.input = input;
  catch_crashes();
}
