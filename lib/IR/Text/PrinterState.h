// The printer's state.

#ifndef TT_IR_TEXT_PRINTERSTATE_H
#define TT_IR_TEXT_PRINTERSTATE_H

#include "Format.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Syntax.h"

typedef enum tt_alias_class {
  TT_ALIAS_LINEAR,
  TT_ALIAS_SHARED,
  TT_ALIAS_LOCATION,
  TT_NUM_ALIAS_CLASSES
} tt_alias_class;

/// With only `out` set, it prints types and attributes.
struct tt_printer {
  tt_text *out;
  unsigned flags;
  int indent;
  tt_arena arena;
  const int *value_numbers; // by id: 1 + the number in its name
  tt_map block_numbers;
  tt_formats formats;

  bool use_aliases;
  tt_map aliases; // from an attribute to its name
  int num_aliases[TT_NUM_ALIAS_CLASSES];
  tt_text definitions[TT_NUM_ALIAS_CLASSES];
};

void tt_put_chars(tt_printer *p, const char *chars, size_t length);
void tt_put_string(tt_printer *p, const char *chars, size_t length);
void tt_put_ints(tt_printer *p, tt_ints ints);
void tt_put_entry(tt_printer *p, const char *name, tt_attr *value);
/// Prints the declared attributes whose bits are in `props`, with the others of `dict`, as ` {...}` after `keyword`.
void tt_put_merged_dict(tt_printer *p, const tt_op *op, unsigned props, tt_attr *dict, const char *keyword);
/// A bit for each declared attribute that is present and differs from its default.
unsigned tt_notable_props(const tt_op *op);
void tt_print_with_format(tt_printer *p, const tt_op *op);

#endif
