// A libFuzzer target: any text is refused with one error, or else prints to a fixed point.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct errors {
  int count;
  tt_text text;
} errors;

static void note(const tt_diagnostic *diagnostic, void *data) {
  errors *e = data;
  e->count += diagnostic->severity == TT_SEVERITY_ERROR;
  tt_format_diagnostic(diagnostic, &e->text);
}

static void require(bool condition, const char *what, const errors *e) {
  if (condition)
    return;
  fprintf(stderr, "%s\n%s", what, e->text.chars ? e->text.chars : "");
  abort();
}

static void check_printing(tt_context *ctx, const tt_module *module, unsigned flags, const errors *e) {
  tt_text first = {0}, second = {0};
  tt_print_module(module, flags, &first);
  tt_module *again = tt_read_module(ctx, "printed", first.chars, tt_text_length(&first), TT_READ_UNKNOWN_OPS);
  require(again, "what was printed cannot be read", e);
  tt_print_module(again, flags, &second);
  require(!strcmp(first.chars, second.chars), "what was printed prints differently", e);
  tt_module_destroy(again);
  tt_text_free(&first);
  tt_text_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  errors e = {0};
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_set_diagnostic_handler(ctx, note, &e);
  tt_module *module = tt_read_module(ctx, "input", (const char *)data, size, TT_READ_UNKNOWN_OPS);
  require(e.count == !module, "a refusal needs one error, and a module none", &e);
  if (module)
    check_printing(ctx, module, size % 2 ? TT_PRINT_GENERIC : 0, &e);
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  tt_text_free(&e.text);
  return 0;
}
