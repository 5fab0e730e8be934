// Writes IR in MLIR's text form. A function that takes `out` appends to it.

#ifndef TT_IR_PRINTER_H
#define TT_IR_PRINTER_H

#include "tt/IR/Op.h"
#include "tt/Support/Error.h"

enum tt_print_flags {
  TT_PRINT_GENERIC = 1 << 0,   // no custom syntax, so that IR which does not verify can be printed
  TT_PRINT_LOCATIONS = 1 << 1, // an op without a location gets its place in the text that it was read from
};

/// Text that reads back as the same module.
void tt_print_module(const tt_module *module, unsigned flags, tt_text *out);
/// The same text, written as by tt_write_file.
bool tt_write_module(const tt_module *module, unsigned flags, const char *path, tt_error *error);
/// One op with its regions, without aliases or a newline. Values are named as in the whole module.
void tt_print_op(const tt_op *op, unsigned flags, tt_text *out);
void tt_print_type(tt_type *type, tt_text *out);
void tt_print_attr(tt_attr *attr, tt_text *out);
/// A type for a message, in the context's arena.
const char *tt_type_text(tt_type *type);

/// The names that tt_print_module gives to values, such as `%arg0` or `%4#1`, indexed by their ids.
const char **tt_value_names(const tt_module *module, tt_arena *arena);

#endif
