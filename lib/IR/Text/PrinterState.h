// The printer's state.

#ifndef TT_IR_TEXT_PRINTERSTATE_H
#define TT_IR_TEXT_PRINTERSTATE_H

#include "Format.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Syntax.h"

typedef enum tt_alias_class {
  TT_ALIAS_LINEAR,
  TT_ALIAS_SHARED,
  TT_ALIAS_MAP,
  TT_ALIAS_SET,
  TT_ALIAS_LOCATION,
  TT_NUM_ALIAS_CLASSES
} tt_alias_class;

/// Bytes that belong in the text at `offset`, and are not copied there.
typedef struct tt_bulk {
  size_t offset, size;
  const char *bytes;
  bool as_hex;
} tt_bulk;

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
  tt_attr **resources;
  tt_map resource_owners; // from a name, as a string attribute, to the first resource that has it

  const tt_text *leaves_bulk_out_of; // or NULL
  tt_bulk *bulk;
};

/// Prints a module to an empty text, but for its long runs of bytes. Those come back as an array, in their order.
tt_bulk *tt_print_without_bulk(const tt_module *module, unsigned flags, tt_text *out);
/// For bytes that live as long as the module, and may be many.
void tt_put_bulk(tt_printer *p, const void *bytes, size_t size, bool as_hex);

void tt_put_chars(tt_printer *p, const char *chars, size_t length);
void tt_put_string(tt_printer *p, const char *chars, size_t length);
void tt_put_bits(tt_printer *p, tt_type *type, uint64_t bits);
void tt_put_word_or_string(tt_printer *p, const char *name);
void tt_put_affine_attr(tt_printer *p, tt_attr *attr);
void tt_put_strided(tt_printer *p, tt_attr *attr);
void tt_put_dense(tt_printer *p, tt_attr *attr);
/// The data of the resources that the text has named.
void tt_put_resources(tt_printer *p);
/// Prints the declared attributes whose bits are in `props`, with the others of `dict`, as ` {...}` after `keyword`.
void tt_put_merged_dict(tt_printer *p, const tt_op *op, unsigned props, tt_attr *dict, const char *keyword);
/// A bit for each declared attribute that is present and differs from its default.
unsigned tt_notable_props(const tt_op *op);
void tt_print_with_format(tt_printer *p, const tt_op *op);

#endif
