// Structured loops and conditions.

#ifndef TT_IR_DIALECT_SCF_H
#define TT_IR_DIALECT_SCF_H

#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF/Ops.h"

/// The body has its arguments and no ops; the caller ends it with scf.yield.
tt_op *tt_scf_for(tt_builder *b, tt_value *lower, tt_value *upper, tt_value *step, tt_values inits);
/// Each block is empty; the caller ends it with scf.yield.
tt_op *tt_scf_if(tt_builder *b, tt_types results, tt_value *condition, bool with_else);
/// The body has its arguments and no ops; the caller ends it with scf.reduce.
tt_op *tt_scf_parallel(tt_builder *b, tt_values lower, tt_values upper, tt_values step, tt_values inits);
/// The body has its arguments, and ends with an scf.forall.in_parallel whose block is empty.
tt_op *tt_scf_forall(tt_builder *b, tt_mixed_list lower, tt_mixed_list upper, tt_mixed_list step, tt_values outputs);

enum { TT_SCF_FOR_FIRST_INIT = 3 }; // the operand index of the first init
static inline tt_value *tt_scf_for_counter(const tt_op *loop) { return tt_scf_for_body(loop)->args[0]; }
static inline tt_values tt_scf_for_carried(const tt_op *loop) {
  return (tt_values){tt_scf_for_body(loop)->args + 1, loop->num_results};
}
static inline tt_op *tt_scf_for_yield(const tt_op *loop) { return tt_scf_for_body(loop)->last; }
/// Carries one more value in place, and returns its argument. The loop yields it unchanged until the caller sets
/// the yield's last operand.
tt_value *tt_scf_for_add_carried(tt_op *loop, tt_value *init);
/// Its result is unused, and its argument used at most by its own place in the yield.
void tt_scf_for_erase_carried(tt_op *loop, int index);
/// How a loop compares its counter with its upper bound.
static inline tt_int_predicate tt_scf_for_below(const tt_op *loop) {
  return tt_scf_for_unsigned_cmp(loop) ? TT_CMPI_ULT : TT_CMPI_SLT;
}
/// Whether the number of iterations is known.
bool tt_scf_for_trips(const tt_op *loop, uint64_t *trips);

/// Moves all but the terminator of `block` to `b`, with `args` in place of its first arguments.
void tt_scf_move_ops(tt_builder *b, tt_block *block, tt_values args);

#endif
