// Diagnostics name the user's source line first, if the IR records one, and then the line of IR.

#include "ContextState.h"
#include "tt/IR/Op.h"

#include <stdio.h>
#include <string.h>

enum { MAX_SHOWN_BEFORE = 160, MAX_SHOWN_AFTER = 160 };

/// Shows the part of the line around the column, so that a huge constant does not flood the terminal.
static void show_line(const tt_module *module, int line, int column, tt_text *out) {
  const char *start = module->text, *end = start + module->text_length;
  for (int i = 1; i < line; i++) {
    start = memchr(start, '\n', (size_t)(end - start));
    if (!start++)
      return;
  }
  const char *stop = start;
  while (stop < end && *stop && *stop != '\n' && *stop != '\r')
    stop++;
  const char *caret = start + TT_MIN(TT_MAX(column - 1, 0), stop - start);
  start = caret - TT_MIN(caret - start, MAX_SHOWN_BEFORE);
  stop = caret + TT_MIN(stop - caret, MAX_SHOWN_AFTER);
  tt_text_printf(out, "%.*s\n", (int)(stop - start), start);
  for (; start < caret; start++)
    if ((*start & 0xC0) != 0x80)
      tt_text_puts(out, *start == '\t' ? "\t" : " ");
  tt_text_puts(out, "^\n");
}

void tt_format_diagnostic(const tt_diagnostic *d, tt_text *out) {
  static const char *const severities[] = {"error", "warning", "remark"};
  const char *file = d->module && d->module->file_name ? d->module->file_name : "<module>";
  tt_attr *source = tt_source_position(d->loc);
  if (source && source->line == d->line && !strcmp(source->text, file))
    source = NULL;
  if (source)
    tt_text_printf(out, "%s:%d:%d: ", source->text, source->line, source->column);
  else if (d->line)
    tt_text_printf(out, "%s:%d:%d: ", file, d->line, d->column);
  else
    tt_text_printf(out, "%s: ", file);
  tt_text_printf(out, "%s: %s\n", severities[d->severity], d->message);
  if (!d->line || d->severity == TT_SEVERITY_REMARK)
    return;
  if (source)
    tt_text_printf(out, "%s:%d:%d: note: in this operation\n", file, d->line, d->column);
  if (d->module && d->module->text)
    show_line(d->module, d->line, d->column, out);
}

void tt_set_diagnostic_handler(tt_context *ctx, tt_diagnostic_handler *handler, void *data) {
  ctx->handler = handler;
  ctx->handler_data = data;
}

void tt_report(tt_context *ctx, const tt_diagnostic *diagnostic) {
  if (ctx->handler) {
    ctx->handler(diagnostic, ctx->handler_data);
  } else if (diagnostic->severity != TT_SEVERITY_REMARK) {
    tt_text text = {0};
    tt_format_diagnostic(diagnostic, &text);
    fputs(text.chars, stderr);
    tt_text_free(&text);
  }
}

__attribute__((format(printf, 3, 0))) static void report_at(const tt_op *op, tt_severity severity, const char *format,
                                                            va_list arguments) {
  tt_text message = {0};
  tt_text_vprintf(&message, format, arguments);
  tt_report(tt_op_context(op), &(tt_diagnostic){severity, message.chars, op->loc, op->module, op->line, op->column});
  tt_text_free(&message);
}

bool tt_op_error(const tt_op *op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_at(op, TT_SEVERITY_ERROR, format, arguments);
  va_end(arguments);
  return false;
}

void tt_op_remark(const tt_op *op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_at(op, TT_SEVERITY_REMARK, format, arguments);
  va_end(arguments);
}
