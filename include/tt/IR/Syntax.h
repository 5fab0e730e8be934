// What an op's own parse and print hooks are written with.
//
// Only the first error is reported. After it the parser stands at the end of the text and every function still returns
// something harmless, so a hook checks nothing, and its op is never made.

#ifndef TT_IR_SYNTAX_H
#define TT_IR_SYNTAX_H

#include "tt/IR/Builder.h"

typedef struct tt_parser tt_parser;
typedef struct tt_printer tt_printer;

tt_context *tt_parser_context(tt_parser *p);
/// Where the next token starts. Its first character is 0 at the end of the text.
const char *tt_parser_position(tt_parser *p);
/// Where the name of the op being read starts.
const char *tt_op_position(tt_parser *p);
/// Where the name of the op being read starts.
const char *tt_parser_op_start(const tt_parser *p);
void tt_parse_error(tt_parser *p, const char *at, const char *format, ...) __attribute__((format(printf, 3, 4)));
/// `token` is a keyword or punctuation.
bool tt_accept(tt_parser *p, const char *token);
void tt_expect(tt_parser *p, const char *token);

/// Adds an item to a list that lives until the text is read, and returns the list, which may have moved.
void *tt_parser_append(tt_parser *p, const void *list, int *count, const void *item, size_t size);
#define TT_APPEND(p, list, type, item)                                                                                 \
  ((list).at = tt_parser_append(p, (list).at, &(list).count, (type[]){item}, sizeof(type)))

int64_t tt_parse_int(tt_parser *p);
/// `[1, 2]`.
tt_ints tt_parse_ints(tt_parser *p);
/// The name of a declared op, or NULL after an error.
tt_op_info *tt_parse_op_info(tt_parser *p);
/// The case of an enumeration that is next, else NULL.
tt_attr *tt_parse_optional_case(tt_parser *p, const tt_prop_info *prop);
/// A number that is written without its type.
uint64_t tt_parse_number_bits(tt_parser *p, tt_type *type);
/// `@name`, as a string attribute.
tt_attr *tt_parse_symbol_name(tt_parser *p);
tt_attr *tt_parse_attr(tt_parser *p);
/// NULL unless `{` is next.
tt_attr *tt_parse_optional_dict(tt_parser *p);
/// Sets a declared attribute, in its declared form, or adds another.
void tt_state_set_attr(tt_parser *p, tt_op_state *state, const char *name, tt_attr *value);
/// Removes an attribute that the op does not declare, and returns it or NULL.
tt_attr *tt_state_take_attr(tt_parser *p, tt_op_state *state, const char *name);
/// An optional dictionary, which follows `keyword` unless that is NULL.
void tt_parse_attr_dict(tt_parser *p, tt_op_state *state, const char *keyword);
/// A dictionary that must be there, and may be an alias.
void tt_parse_aliased_dict(tt_parser *p, tt_op_state *state);
/// `(d0)[s0] -> (d0 + s0)`.
tt_attr *tt_parse_affine_map(tt_parser *p);
/// `[%i + 1, symbol(%n)]`, as a map and its operands.
tt_attr *tt_parse_subscripts(tt_parser *p, tt_values *operands);
/// `(%i + 1, word(0, %j))`, likewise. `counts` gets the number of expressions in each place.
tt_attr *tt_parse_bounds(tt_parser *p, const char *word, tt_ints *counts, tt_values *operands);
/// `dense<...>`, `dense_resource<...>` or any other attribute, where the text leaves out the type of the first two.
tt_attr *tt_parse_elements(tt_parser *p, tt_type *type);

tt_type *tt_parse_type(tt_parser *p);
/// One or more, between commas.
tt_types tt_parse_types(tt_parser *p);
/// One type, or any number in parentheses.
tt_types tt_parse_result_types(tt_parser *p);
tt_type *tt_parse_function_type(tt_parser *p);

/// Whether an operand is next, and not the results of another op.
bool tt_at_operand(const tt_parser *p);
/// One operand. If it is defined further down, it has no type until tt_resolve gives it one.
tt_values tt_parse_operand(tt_parser *p);
/// Any number, between commas.
tt_values tt_parse_operands(tt_parser *p);
/// Checks that the text gives the operands their true types.
void tt_resolve(tt_parser *p, tt_values operands, tt_types types);
void tt_resolve_indices(tt_parser *p, tt_values operands);
/// A Mixed group, between `brackets`, which are "[]" or "()".
void tt_parse_mixed(tt_parser *p, tt_op_state *state, int group, const char *brackets);
/// `async [%tokens]`, both optional, for the first group of operands. Returns whether the word is there.
bool tt_parse_async(tt_parser *p, tt_op_state *state);
void tt_parse_successor(tt_parser *p, tt_op_state *state);

/// An entry block's argument that an op spells before the region.
typedef struct tt_argument {
  const char *name, *location; // places in the text; the second may be NULL
  tt_type *type;
} tt_argument;

typedef struct tt_arguments {
  tt_argument *at;
  int count;
} tt_arguments;

/// These return their place in the text. The location is optional.
const char *tt_parse_argument_name(tt_parser *p);
const char *tt_skip_location(tt_parser *p);
/// `(%x: type, ...)`.
tt_arguments tt_parse_typed_arguments(tt_parser *p);
/// Builds ops that the text implies. They stand where the op being read does.
tt_builder tt_implied_builder(tt_parser *p, tt_block *block);
bool tt_parser_failed(const tt_parser *p);
/// Gives the op one more region, without blocks.
tt_region *tt_add_region(tt_parser *p, tt_op_state *state);
/// Reads `{...}` into `region`. With `arguments` it always has an entry block.
void tt_parse_region(tt_parser *p, tt_region *region, const tt_arguments *arguments);
/// Ends the region's one block with an op of `kind`, unless it has a terminator.
void tt_imply_terminator(tt_parser *p, tt_region *region, int kind);

void tt_put(tt_printer *p, const char *text);
void tt_put_int(tt_printer *p, int64_t number);
/// Without brackets.
void tt_put_ints(tt_printer *p, tt_ints ints);
void tt_put_affine_map(tt_printer *p, tt_attr *map);
void tt_put_subscripts(tt_printer *p, tt_attr *map, tt_values operands);
/// Subscripts without brackets.
void tt_put_applied_results(tt_printer *p, tt_attr *map, tt_values operands);
/// Any attribute, but a dense one without its type.
void tt_put_elements(tt_printer *p, tt_attr *attr);
/// The declared attribute at `index`, as in a dictionary.
void tt_put_prop(tt_printer *p, const tt_op *op, int index);
/// `name = value`.
void tt_put_entry(tt_printer *p, const char *name, tt_attr *value);
void tt_put_newline(tt_printer *p);
void tt_put_symbol(tt_printer *p, const char *name);
void tt_put_attr(tt_printer *p, tt_attr *attr);
/// Prints ` {...}`, after `keyword` if that is not NULL, unless nothing is left to print. `elided` names the attributes
/// that the syntax already shows, between spaces.
void tt_put_attr_dict(tt_printer *p, const tt_op *op, const char *keyword, const char *elided);
void tt_put_type(tt_printer *p, tt_type *type);
void tt_put_types(tt_printer *p, tt_types types);
void tt_put_value_types(tt_printer *p, tt_values values);
/// The types of the operands and results, as a function type.
void tt_put_signature(tt_printer *p, const tt_op *op);
void tt_put_value(tt_printer *p, const tt_value *value);
void tt_put_values(tt_printer *p, tt_values values);
/// `%x: type, ...`.
void tt_put_typed_arguments(tt_printer *p, tt_values arguments);
void tt_put_async(tt_printer *p, const tt_op *op, bool is_async);
/// A Mixed group, without brackets.
void tt_put_mixed(tt_printer *p, const tt_op *op, int group);
/// ` loc(...)`, if locations are printed and `loc` is known.
void tt_put_location(tt_printer *p, tt_attr *loc);
void tt_put_successor(tt_printer *p, const tt_block *block);

enum tt_region_style {
  TT_HIDE_ARGUMENTS = 1 << 0,
  TT_HIDE_TERMINATOR = 1 << 1, // if it has no operands or attributes
};
void tt_put_region(tt_printer *p, const tt_region *region, unsigned style);

#endif
