// An op's declared syntax, as the list of elements that drives both the reader and the printer. The notation is that of
// MLIR's assembly formats; lib/IR/Base.td lists what we have of it.

#ifndef TT_IR_TEXT_FORMAT_H
#define TT_IR_TEXT_FORMAT_H

#include "tt/IR/Op.h"

typedef enum tt_element_kind {
  TT_FORMAT_LITERAL,   // text
  TT_FORMAT_OPERAND,   // index of a group
  TT_FORMAT_MIXED,     // index of a group
  TT_FORMAT_TYPE,      // index of a group
  TT_FORMAT_PROP,      // index
  TT_FORMAT_SUCCESSOR, // index
  TT_FORMAT_FUNCTIONAL_TYPE,
  TT_FORMAT_ATTR_DICT, // text: the keyword before it, or NULL
  TT_FORMAT_FLAGS,
  TT_FORMAT_ASYNC,
  TT_FORMAT_REGIONS,
  TT_FORMAT_OPTIONAL, // the `size` elements after it, of which `index` says whether they are there
  TT_FORMAT_OILIST,   // the `size` elements after it, which are optional groups in any order
} tt_element_kind;

typedef struct tt_element {
  tt_element_kind kind;
  int index, size;
  const char *text;
} tt_element;

typedef struct tt_format {
  tt_element *elements;
  int count;
  unsigned spelled_props; // a bit for each that is not left to attr-dict
} tt_format;

/// The formats of the ops met so far.
typedef struct tt_formats {
  tt_arena *arena;
  const tt_format **of_dialect[TT_MAX_DIALECTS];
} tt_formats;

const tt_format *tt_format_of(tt_formats *formats, tt_op_info *info);
/// -1 if the op declares no such attribute.
int tt_prop_index(tt_op_info *info, const char *name);
/// The word for an attribute that the `flags` directive spells, else NULL.
const char *tt_flag_keyword(const tt_prop_info *prop);

#endif
