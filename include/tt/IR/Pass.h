// What is declared about a pass in a Passes.td. Each pass is a plain function, which a program may call directly:
//   bool tt_NAME(tt_op *root, const tt_NAME_options *options, tt_arena *arena);
// A pass without options lacks that parameter. The arena is freed when the pass ends. False means an error was
// reported.

#ifndef TT_IR_PASS_H
#define TT_IR_PASS_H

#include "tt/IR/Op.h"

/// Stored as int64_t, bool, const char * and tt_ints.
typedef enum tt_option_kind { TT_OPTION_INT, TT_OPTION_BOOL, TT_OPTION_STRING, TT_OPTION_INT_LIST } tt_option_kind;

typedef struct tt_option_info {
  const char *name, *summary;
  tt_option_kind kind;
  const char *default_value; // as a user would write it
  size_t offset;
} tt_option_info;

typedef struct tt_pass_info {
  const char *name, *summary; // a table of passes ends with a NULL name
  bool per_function;          // runs on each function that has a body, else on the op that it is given
  int num_options;
  const tt_option_info *options;
  size_t options_size;
  bool (*run)(tt_op *root, const void *options, tt_arena *arena);
} tt_pass_info;

#endif
