// tt-translate: machine code from the output of tt-opt --target.

#include "tt/Driver/Driver.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Support/File.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { FAILED = 1, BAD_COMMAND_LINE = 2 };

static const char usage[] = "usage: tt-translate [FILE] [--emit=FORMAT] [-o FILE]\n"
                            "Turns the output of tt-opt --target into machine code.\n\n"
                            "  --emit=binary  IR text with the code and its launch facts, for tt-run (the default)\n"
                            "  --emit=llvm    LLVM IR\n"
                            "  --emit=asm     PTX or AMDGCN\n"
                            "  --emit=obj     a cubin or an AMD code object\n";

static int find_format(const char *name) {
  static const char *const names[] = {
      [TT_CODE_LLVM] = "llvm", [TT_CODE_ASSEMBLY] = "asm", [TT_CODE_OBJECT] = "obj", [TT_CODE_BINARY] = "binary"};
  for (int i = 0; i < TT_COUNT(names); i++)
    if (!strcmp(name, names[i]))
      return i;
  return -1;
}

static int translate(const char *input, tt_code_format format, const char *output) {
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = tt_load_module(ctx, input);
  tt_text code = {0};
  tt_error error;
  bool ok = module && tt_translate(module, format, &code);
  if (ok && !(ok = tt_write_file(output, code.chars, tt_text_length(&code), &error)))
    fprintf(stderr, "tt-translate: error: %s\n", error.message);
  tt_text_free(&code);
  if (module)
    tt_module_destroy(module);
  tt_context_destroy(ctx);
  return ok ? 0 : FAILED;
}

int main(int argc, char **argv) {
  static const struct option flags[] = {{"emit", required_argument, NULL, 'e'}, {"help", no_argument, NULL, 'h'}, {0}};
  int format = TT_CODE_BINARY;
  const char *output = NULL;
  for (int flag; (flag = getopt_long_only(argc, argv, "o:", flags, NULL)) != -1;) {
    switch (flag) {
    case 'h': fputs(usage, stdout); return 0;
    case 'o': output = optarg; break;
    case 'e':
      if ((format = find_format(optarg)) >= 0)
        break;
      fprintf(stderr, "tt-translate: error: --emit takes binary, llvm, asm or obj, not '%s'\n", optarg);
      return BAD_COMMAND_LINE;
    default: fputs(usage, stderr); return BAD_COMMAND_LINE;
    }
  }
  if (argc - optind > 1) {
    fputs("tt-translate: error: give at most one input file\n", stderr);
    return BAD_COMMAND_LINE;
  }
  return translate(argv[optind], format, output);
}
