// What the passes on vectors share.

#ifndef TT_LIB_TRANSFORMS_INTEL_VECTORS_H
#define TT_LIB_TRANSFORMS_INTEL_VECTORS_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"

/// Another form for some types of value, and the way between the two.
typedef struct tt_vector_form {
  tt_type *(*type_of)(tt_type *type); // `type` itself if it stays
  tt_value *(*convert)(tt_builder *b, tt_value *value, tt_type *type);
} tt_vector_form;

static inline bool tt_form_changes(const tt_vector_form *form, const tt_value *value) {
  return form->type_of(value->type) != value->type;
}
/// `value` itself if its type stays.
tt_value *tt_in_form(tt_builder *b, const tt_vector_form *form, tt_value *value);
/// Gives a result or an argument the type of the form, and converts it back for its users.
void tt_define_in_form(const tt_vector_form *form, tt_value *value);
/// Has an op work in the form, with conversions around it.
void tt_compute_in_form(const tt_vector_form *form, tt_op *op);
/// The same for what the loops, conditions and branches in `function` pass on.
void tt_pass_in_form(const tt_vector_form *form, tt_op *function, tt_arena *arena);

/// Flat vectors of one length, end to end, by a tree of shuffles. Overwrites `parts`.
tt_value *tt_join_vectors(tt_builder *b, tt_value **parts, int64_t count, tt_arena *arena);

static inline bool tt_is_plain_elementwise(const tt_op *op) {
  return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->num_results && !op->num_regions;
}
static inline bool tt_transposes_matrix(const tt_op *op) {
  return op->kind == TT_VECTOR_TRANSPOSE && tt_result(op)->type->rank == 2 && tt_vector_transpose_permutation(op).at[0];
}

// PackOperands.c

/// If `cast` ends the shape_cast, shuffle and shape_cast that pack a matrix, and is marked `packed`: that matrix.
tt_value *tt_packed_matrix(const tt_op *cast);

#endif
