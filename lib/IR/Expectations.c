// Matches diagnostics to the comments that expect them.

#include "tt/IR/Expectations.h"

#include <stdlib.h>
#include <string.h>

#define MARKER "expected-"

typedef struct tt_expectation {
  tt_severity severity;
  int line, comment_line;
  const char *text;
  size_t length;
  bool met;
} tt_expectation;

static const char *const severities[] = {"error", "warning", "remark"};

static bool skip(const char **at, const char *word) {
  *at += strspn(*at, " ");
  bool found = !strncmp(*at, word, strlen(word));
  *at += found ? strlen(word) : 0;
  return found;
}

/// A line of 0 means the next one without an expectation.
static bool read_expectation(const char *at, const char *end, int last_plain_line, tt_expectation *e) {
  int severity = 0;
  while (severity < TT_COUNT(severities) && !skip(&at, severities[severity]))
    severity++;
  e->severity = (tt_severity)severity;
  if (skip(&at, "@below"))
    e->line = 0;
  else if (skip(&at, "@above"))
    e->line = last_plain_line;
  else if (skip(&at, "@"))
    e->line += (int16_t)strtol(at, (char **)&at, 10);
  if (severity == TT_COUNT(severities) || !skip(&at, "{{"))
    return false;
  while (end - at >= 2 && strncmp(end - 2, "}}", 2) != 0)
    end--;
  e->text = at;
  e->length = (size_t)(end - at - 2);
  return end - at >= 2;
}

static void check(const tt_diagnostic *diagnostic, void *data) {
  tt_expectations *expectations = data;
  for (int i = 0; i < arrlen(expectations->list); i++) {
    tt_expectation *e = &expectations->list[i];
    if (!e->met && e->severity == diagnostic->severity && e->line == diagnostic->line &&
        memmem(diagnostic->message, strlen(diagnostic->message), e->text, e->length)) {
      e->met = true;
      return;
    }
  }
  if (diagnostic->severity != TT_SEVERITY_REMARK)
    tt_text_printf(&expectations->faults, "%s:%d:%d: error: unexpected %s: %s\n", expectations->file_name,
                   diagnostic->line, diagnostic->column, severities[diagnostic->severity], diagnostic->message);
}

void tt_expect_diagnostics(tt_expectations *expectations, tt_context *ctx, const char *file_name, const char *text) {
  *expectations = (tt_expectations){.file_name = file_name};
  int last_plain_line = 0;
  for (int line = 1, placed = 0; *text; line++) {
    const char *end = strchrnul(text, '\n'), *marker = memmem(text, (size_t)(end - text), MARKER, strlen(MARKER));
    tt_expectation e = {.line = line, .comment_line = line};
    if (marker && read_expectation(marker + strlen(MARKER), end, last_plain_line, &e)) {
      arrput(expectations->list, e);
    } else {
      for (last_plain_line = line; placed < arrlen(expectations->list); placed++)
        if (!expectations->list[placed].line)
          expectations->list[placed].line = line;
    }
    text = end + (*end != 0);
  }
  tt_set_diagnostic_handler(ctx, check, expectations);
}

bool tt_finish_expectations(tt_expectations *expectations, tt_context *ctx, tt_text *out) {
  tt_set_diagnostic_handler(ctx, NULL, NULL);
  for (int i = 0; i < arrlen(expectations->list); i++) {
    const tt_expectation *e = &expectations->list[i];
    if (!e->met)
      tt_text_printf(&expectations->faults, "%s:%d:1: error: the expected %s \"%.*s\" was not reported\n",
                     expectations->file_name, e->comment_line, severities[e->severity], (int)e->length, e->text);
  }
  size_t length = tt_text_length(&expectations->faults);
  tt_text_append(out, expectations->faults.chars, length);
  tt_text_free(&expectations->faults);
  arrfree(expectations->list);
  return !length;
}
