// Questions that passes ask of any op: nesting, order, effects, constants, symbols.

#ifndef TT_IR_QUERIES_H
#define TT_IR_QUERIES_H

#include "tt/IR/Op.h"

/// Whether `op` is `ancestor` or lies within it.
bool tt_is_within(const tt_op *op, const tt_op *ancestor);
/// Whether `value` is defined in one of `op`'s regions.
bool tt_is_defined_within(const tt_value *value, const tt_op *op);
/// Whether `op` could use `value`. One from another block of a region that holds `op` does not count.
bool tt_is_available_at(const tt_value *value, tt_op *op);
/// `op` or its ancestor that lies directly in `block`, else NULL.
tt_op *tt_ancestor_in_block(tt_op *op, const tt_block *block);
/// The nearest ancestor with one of `traits`, else NULL.
tt_op *tt_enclosing_op(const tt_op *op, unsigned traits);
/// Whether an op of this kind lies anywhere in the regions of `root`.
bool tt_contains_op(const tt_op *root, int kind);
/// A group of operands or, numbered after those, of results. Only the last group of results may be other than single.
tt_values tt_group_values(const tt_op *op, int group);
/// For two ops of one block.
bool tt_is_before(const tt_op *a, const tt_op *b);

enum {
  TT_EFFECT_READS = TT_TRAIT_READS_GLOBAL | TT_TRAIT_READS_SHARED,
  TT_EFFECT_WRITES = TT_TRAIT_WRITES_GLOBAL | TT_TRAIT_WRITES_SHARED,
  TT_EFFECT_ANY = TT_EFFECT_READS | TT_EFFECT_WRITES | TT_TRAIT_ALLOCATES | TT_TRAIT_ORDERED,
};
/// The effect traits of `op` and the ops in it. An op that declares nothing has them all. A true `pure` attribute
/// removes them, and a true `isVolatile` makes the op ordered.
unsigned tt_effects(const tt_op *op);
/// Whether `op` may be merged with an equal op, moved, or run where it was not.
bool tt_is_pure(const tt_op *op);
/// Whether two ops, or blocks without branches, do the same to the same values. Attributes that are not declared count
/// only `with_attrs`. `same` gets the counterpart of each value within `a`.
bool tt_equal_ops(const tt_op *a, const tt_op *b, bool with_attrs, tt_map *same);
bool tt_equal_blocks(const tt_block *a, const tt_block *b, bool with_attrs, tt_map *same);
/// Whether erasing `op` changes nothing.
bool tt_is_dead(const tt_op *op);
/// Erases the dead ops within `root`.
void tt_erase_dead_ops(tt_op *root);

/// The number or dense attribute that a constant op gives, else NULL. `value` may be NULL here and below.
tt_attr *tt_constant_attr(const tt_value *value);
/// Matches a constant whose elements are all the same. The integer is read as by tt_attr_int.
bool tt_match_bits(const tt_value *value, uint64_t *bits);
/// Of a float whose elements are all the same constant. NaN for any other value.
double tt_float_or_nan(const tt_value *value);
bool tt_match_int(const tt_value *value, int64_t *number);
bool tt_is_int(const tt_value *value, int64_t number);

/// The operation that an elementwise op applies, if the scalar evaluator has it.
bool tt_scalar_fn_of(const tt_op *op, tt_scalar_fn *fn);

/// NULL if the op is no symbol.
const char *tt_symbol_name(const tt_op *op);
/// Searches the symbol tables at and around `from`, the nearest first.
tt_op *tt_lookup_symbol(const tt_op *from, const char *name);

// Ops with the Function trait.
tt_type *tt_function_signature(const tt_op *function);
bool tt_function_is_public(const tt_op *function);
tt_attr *tt_function_arg_attr(const tt_op *function, int index, const char *name);
void tt_set_function_arg_attr(tt_op *function, int index, const char *name, tt_attr *value);
/// Sets the signature from the entry block's arguments and `results`, and pads the arguments' attributes to match.
void tt_update_function_signature(tt_op *function, tt_types results);

#endif
