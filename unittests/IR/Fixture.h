// A context that records its errors, and the module that was read last.

#ifndef TT_UNITTESTS_IR_FIXTURE_H
#define TT_UNITTESTS_IR_FIXTURE_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/IR/Rewriter.h"
#include "tt/IR/Verifier.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct fixture {
  tt_context *ctx;
  tt_module *module;
  int errors, line; // since the last read
  tt_text message;
} fixture;

static inline void record(const tt_diagnostic *diagnostic, void *data) {
  fixture *f = data;
  if (diagnostic->severity != TT_SEVERITY_ERROR)
    return;
  f->errors++;
  f->line = diagnostic->line;
  tt_text_free(&f->message);
  tt_format_diagnostic(diagnostic, &f->message);
  tt_text_free(&f->message);
  tt_text_puts(&f->message, diagnostic->message);
}

static inline tt_module *read_bytes(fixture *f, const char *text, size_t length) {
  tt_module_destroy(f->module);
  f->errors = 0;
  return f->module = tt_read_module(f->ctx, "test", text, length, TT_READ_UNKNOWN_OPS);
}

static inline tt_module *read_text(fixture *f, const char *text) { return read_bytes(f, text, strlen(text)); }

static inline int set_up(void **state) {
  fixture *f = *state = calloc(1, sizeof *f);
  f->ctx = tt_context_create(tt_all_dialects);
  tt_set_diagnostic_handler(f->ctx, record, f);
  return 0;
}

static inline int tear_down(void **state) {
  fixture *f = *state;
  tt_module_destroy(f->module);
  tt_context_destroy(f->ctx);
  tt_text_free(&f->message);
  free(f);
  return 0;
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

#endif
