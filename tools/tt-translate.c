// tt-translate: machine code from the output of tt-opt --target.

#include "tt/Driver/Driver.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/Support/File.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { FAILED = 1, BAD_COMMAND_LINE = 2 };

static const char usage[] =
    "usage: tt-translate [FILE...] [--emit=FORMAT] [--prefix=NAME] [-o FILE]\n"
    "Turns the output of tt-opt --target into machine code. It reads standard input if no file is given.\n\n"
    "  --emit=binary    IR text with the code and its launch facts, for tt-run (the default)\n"
    "  --emit=llvm      LLVM IR\n"
    "  --emit=asm       the target's assembly, such as PTX\n"
    "  --emit=obj       the target's object, such as a cubin, or an object file for the CPU\n"
    "These take one file for each target, all from one source:\n"
    "  --emit=header    a C header with the code, and a typed function launch_NAME for each entry\n"
    "  --emit=host-obj  the object file that goes with that header, for the CPU or for a whole program on a GPU\n"
    "  --emit=program   the bytes that tt_program_load takes\n\n"
    "  --prefix=NAME    starts the header's functions in place of launch_, and keeps its object's symbols apart\n"
    "  --version        print the version\n\n"
    "Example: tt-opt matmul.ttir --target=sm_90a | tt-translate --emit=header -o matmul.h\n";

static const struct format {
  const char *name;
  bool is_program;
  int number;
} formats[] = {{"binary", false, TT_CODE_BINARY},   {"llvm", false, TT_CODE_LLVM},
               {"asm", false, TT_CODE_ASSEMBLY},    {"obj", false, TT_CODE_OBJECT},
               {"header", true, TT_PROGRAM_HEADER}, {"host-obj", true, TT_PROGRAM_HOST_OBJECT},
               {"program", true, TT_PROGRAM_SAVED}};

static const struct format *find_format(const char *name) {
  for (int i = 0; i < TT_COUNT(formats); i++)
    if (!strcmp(name, formats[i].name))
      return &formats[i];
  return NULL;
}

/// `inputs` ends with NULL.
static int translate(char **inputs, const struct format *format, const char *prefix, const char *output) {
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module **modules = NULL;
  do
    arrput(modules, tt_load_module(ctx, *inputs));
  while (arrlast(modules) && *inputs && *++inputs);
  tt_text code = {0};
  tt_error error;
  bool ok = arrlast(modules);
  bool is_module = !format->is_program && format->number == TT_CODE_BINARY;
  if (ok && !format->is_program && !is_module)
    tt_set_symbol_prefix(*modules, prefix);
  ok = ok && (format->is_program ? tt_translate_program(modules, (int)arrlen(modules), format->number, prefix, &code)
                                 : tt_translate(*modules, format->number, is_module ? NULL : &code));
  if (ok && !(ok = is_module ? tt_write_module(*modules, TT_PRINT_LOCATIONS, output, &error)
                             : tt_write_file(output, code.chars, tt_text_length(&code), &error)))
    fprintf(stderr, "tt-translate: error: %s\n", error.message);
  tt_text_free(&code);
  for (int i = 0; i < arrlen(modules); i++)
    tt_module_destroy(modules[i]);
  arrfree(modules);
  tt_context_destroy(ctx);
  return ok ? 0 : FAILED;
}

static int refuse(const char *expected, const char *given) {
  fprintf(stderr, "tt-translate: error: %s, not '%s'\n", expected, given);
  return BAD_COMMAND_LINE;
}

int main(int argc, char **argv) {
  static const struct option flags[] = {{"emit", required_argument, NULL, 'e'},
                                        {"prefix", required_argument, NULL, 'p'},
                                        {"version", no_argument, NULL, 'v'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  const struct format *format = formats;
  const char *output = NULL, *prefix = NULL;
  for (int flag; (flag = getopt_long_only(argc, argv, "o:", flags, NULL)) != -1;) {
    switch (flag) {
    case 'h': fputs(usage, stdout); return 0;
    case 'v': printf("tt-translate %s\n", tt_version()); return 0;
    case 'o': output = optarg; break;
    case 'p':
      if (!tt_is_c_prefix(prefix = optarg))
        return refuse("--prefix takes the start of a C identifier", optarg);
      break;
    case 'e':
      if (!(format = find_format(optarg)))
        return refuse("--emit takes binary, llvm, asm, obj, header, host-obj or program", optarg);
      break;
    default: fputs(usage, stderr); return BAD_COMMAND_LINE;
    }
  }
  if (argc - optind > 1 && !format->is_program) {
    fputs("tt-translate: error: give at most one input file\n", stderr);
    return BAD_COMMAND_LINE;
  }
  return translate(argv + optind, format, prefix, output);
}
