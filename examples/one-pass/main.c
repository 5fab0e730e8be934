// Reads IR from a file or standard input, merges its equal ops, and prints it.

#include <tt/IR/Dialect/All.h>
#include <tt/IR/Printer.h>
#include <tt/IR/Reader.h>
#include <tt/Support/File.h>
#include <tt/Transforms/Common/Passes.h>

#include <stdio.h>

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : "-";
  tt_text input = {0}, output = {0};
  tt_error error;
  if (!tt_read_file(path, &input, &error)) {
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
  }

  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = tt_read_module(ctx, path, input.chars, tt_text_length(&input), 0);
  tt_arena scratch = {0};
  bool ok = module && tt_cse(module->op, &scratch);
  if (ok) {
    tt_print_module(module, 0, &output);
    fputs(output.chars, stdout);
  }

  tt_arena_free(&scratch);
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  tt_text_free(&input);
  tt_text_free(&output);
  return !ok;
}
