// Says what a file is, if it was given by mistake or is beyond the reader's limits.

#include "Parser.h"

#include "tt/Support/File.h"

#include <string.h>

#define IS_PYTHON                                                                                                      \
  "is Python source; give the IR that Triton makes of it, which is `kernel[grid](...).asm[\"ttir\"]`, or the .ttir "   \
  "file in Triton's cache"

static const struct {
  const char *start, *verdict;
} formats[] = {
    {"\xFF\xFE", "is in UTF-16; save it as UTF-8"},
    {"\xFE\xFF", "is in UTF-16; save it as UTF-8"},
    {"ML\xEFR", "is MLIR bytecode; print it as text with the tool that wrote it, such as `mlir-opt FILE -o text.mlir`"},
    {"\x93NUMPY", "is a NumPy array; give it to tt-run as --arg=@FILE"},
    {"PK\x03\x04",
     "is a zip archive, such as an .npz or a PyTorch checkpoint; give IR as text, and each array as a .npy file"},
    {"\x1F\x8B", "is compressed; unpack it with gunzip"},
    {"\x7F"
     "ELF",
     "is machine code; give the IR, or what tt-translate writes without --emit"},
    {TT_LFS_POINTER, TT_IS_LFS_POINTER},
    {".version", "is PTX; give the IR, or what tt-translate writes without --emit"},
    {"; ModuleID", "is LLVM IR; give MLIR, such as Triton's .ttir file"},
    {"import ", IS_PYTHON},
    {"from ", IS_PYTHON},
    {"def ", IS_PYTHON},
    {"@triton", IS_PYTHON},
    {"\"\"\"", IS_PYTHON},
    {"# ", IS_PYTHON},
    {"#!/", IS_PYTHON},
};

/// Columns are counted in 32 bits. The search goes backward, and so reads little of a large file.
static void refuse_long_lines(tt_parser *p) {
  for (const char *start = p->at; p->end - start >= INT32_MAX; start++)
    if (!(start = memrchr(start, '\n', INT32_MAX))) {
      tt_parse_error(p, p->at, "a line of IR has less than 2 GiB");
      return;
    }
}

void tt_refuse_other_formats(tt_parser *p) {
  const char *first = tt_skip_space(p->at);
  for (int i = 0; i < TT_COUNT(formats); i++)
    if (!strncmp(first, formats[i].start, strlen(formats[i].start)))
      tt_parse_error(p, first, "this file %s", formats[i].verdict);
  if (tt_looks_binary(p->at, (size_t)(p->end - p->at)))
    tt_parse_error(p, p->at, "this file is binary data, and not IR as text");
  refuse_long_lines(p);
}
