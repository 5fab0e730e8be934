// An assumption is tested in 64 bits. That is exact if its values fit in 32, and its terms are few and small.

#include "PlainLoops.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/Transforms/Triton/Variant.h"

#include <math.h>

#define SAFE (INT64_C(3) << 61) // with room for one product of two values, and for smaller terms

/// Puts a loop under a branch whose other side is a copy of it.
static tt_op *keep_plain_copy(tt_op *loop, tt_arena *arena) {
  tt_builder b = tt_builder_before(loop);
  tt_op *choice = tt_scf_if(&b, tt_value_types(b.module, tt_results(loop)), tt_constant_bool(&b, true), true);
  for (int i = 0; i < loop->num_results; i++)
    tt_replace_all_uses(loop->results[i], choice->results[i]);
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_op *plain = tt_clone(&b, loop, &(tt_map){.arena = arena});
  for (tt_op *op = plain; op; op = tt_next_nested_op(plain, op))
    if (op->kind == TT_SCF_FOR) {
      tt_set_attr(op, TT_UNLIKELY_ATTR, tt_unit_attr(b.ctx));
      tt_set_attr(op, "tt.num_stages", tt_i32_attr(b.ctx, 1));
    }
  tt_scf_yield(&b, tt_results(plain));
  tt_insert_op(loop, tt_scf_if_then(choice), NULL);
  b = tt_builder_after(loop);
  tt_scf_yield(&b, tt_results(loop));
  return choice;
}

tt_builder tt_before_tests(tt_op *loop, const tt_map *choices) {
  tt_op *choice = tt_map_get(choices, loop);
  return tt_builder_before(choice ? choice : loop);
}

void tt_test_before_loop(tt_op *loop, tt_value *condition, tt_map *choices) {
  if (!tt_map_get(choices, loop))
    tt_map_put(choices, loop, keep_plain_copy(loop, choices->arena));
  tt_op *choice = tt_map_get(choices, loop);
  tt_builder b = tt_builder_before(choice);
  tt_scf_if_set_condition(choice, tt_arith_andi(&b, tt_scf_if_condition(choice), condition));
}

static bool is_known_before(const tt_value *value, tt_op *loop) {
  const tt_op *place = tt_ancestor_in_block(loop, tt_value_block(value));
  return place && (!value->op || tt_is_before(value->op, place));
}

bool tt_can_test(const tt_assumption *assumption, tt_op *loop) {
  double largest = 0;
  tt_poly *a = assumption->value;
  for (const tt_term *term = a->terms; term < a->terms + a->count; term++) {
    for (const tt_symbol *f = term->factors; f < term->factors + term->degree; f++)
      if (f->kind == TT_SYMBOL_INDEX ? term->degree > 1
                                     : f->kind > TT_SYMBOL_VARYING || !is_known_before(f->value, loop))
        return false;
    largest += ldexp(fabs((double)term->coefficient), 31 * term->degree);
  }
  return largest < (double)SAFE;
}

static tt_value *lies_within(tt_builder *b, tt_value *number, int64_t min, int64_t max) {
  tt_value *above = tt_arith_subi(b, number, tt_constant_int(b, number->type, min));
  tt_value *span = tt_constant_int(b, number->type, (int64_t)((uint64_t)max - (uint64_t)min));
  return tt_arith_cmpi(b, TT_CMPI_ULE, above, span);
}

tt_value *tt_build_test(tt_builder *b, const tt_assumption *assumption, const tt_tile_access *access,
                        const tt_map *copies) {
  tt_poly *first = assumption->value;
  int64_t ends[2] = {0, 0}; // how far other elements lie below and above the first
  for (const tt_tile_dim *dim = access->dims; dim < access->dims + access->rank; dim++) {
    tt_poly *index = tt_poly_symbol(first->arena, tt_index_symbol(dim->source)), *step = tt_poly_quotient(first, index);
    int64_t number = 0;
    tt_poly_match_int(step, &number);
    ends[number > 0] += number * (dim->extent - 1);
    first = tt_poly_sub(first, tt_poly_mul(step, index));
  }
  int64_t min = TT_MAX(assumption->min, -SAFE) - ends[0], max = TT_MIN(assumption->max, SAFE) - ends[1];
  if (min > max)
    return tt_constant_bool(b, false);
  tt_value *holds = lies_within(b, tt_poly_build(b, first, tt_i64(b->ctx), copies), min, max);
  for (const tt_term *term = first->terms; term < first->terms + first->count; term++)
    for (const tt_symbol *f = term->factors; f < term->factors + term->degree; f++)
      if (tt_element_bits(f->value->type) > 32)
        holds = tt_arith_andi(b, holds, lies_within(b, tt_mapped(copies, f->value), INT32_MIN, INT32_MAX));
  return holds;
}
