// Keeps in values what vectorized tiles pass through memory. A read of what was just written takes the written value,
// a part that every iteration reads and writes back is carried by the loop, and a reduction that a loop accumulates
// keeps a partial result in each lane until the loop ends.

#include "Vectors.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/Transforms/Common/Passes.h"

enum { ROUNDS = 2 }; // hoisting a slice makes the sizes and masks that follow from it invariant

typedef struct trust {
  bool (*holds_for)(const tt_op *loop, void *data);
  void *data;
} trust;

/// Reads have their base as operand 0. Writes have their value there, and their base as operand 1.
static int write_kind(const tt_op *read) {
  switch (read->kind) {
  case TT_VECTOR_TRANSFER_READ: return TT_VECTOR_TRANSFER_WRITE;
  case TT_TENSOR_EXTRACT_SLICE: return TT_TENSOR_INSERT_SLICE;
  case TT_TENSOR_EXTRACT: return TT_TENSOR_INSERT;
  case TT_MEMREF_LOAD: return TT_MEMREF_STORE;
  default: return -1;
  }
}

static bool same_indices(tt_values a, tt_values b) {
  if (a.count != b.count)
    return false;
  for (int i = 0; i < a.count; i++)
    if (!tt_mixed_equal(tt_dynamic(a.at[i]), tt_dynamic(b.at[i])))
      return false;
  return true;
}

static bool same_transfers(const tt_op *x, const tt_op *y) {
  tt_vector_transfer a = tt_vector_transfer_of(x), b = tt_vector_transfer_of(y);
  return a.map == b.map && !a.mask && !b.mask && same_indices(a.indices, b.indices);
}

static bool is_in_bounds(const tt_op *transfer) {
  tt_vector_transfer t = tt_vector_transfer_of(transfer);
  return t.in_bounds + 1 == UINT32_C(1) << t.map->count;
}

/// Whether `read`, on what `write` gives, may give the written value.
static bool reads_back(const tt_op *read, const tt_op *write) {
  if (!write || write->kind != write_kind(read) || write->operands[0]->type != tt_result(read)->type)
    return false;
  if (read->kind == TT_VECTOR_TRANSFER_READ)
    return same_transfers(read, write) && (is_in_bounds(read) || is_in_bounds(write) ||
                                           tt_defined_by(tt_vector_transfer_read_padding(read), TT_UB_POISON));
  if (read->kind != TT_TENSOR_EXTRACT_SLICE)
    return same_indices(tt_operand_group(read, 1), tt_operand_group(write, 2));
  tt_slice a = tt_slice_of(read), b = tt_slice_of(write);
  return tt_same_slice(&a, &b);
}

static bool forward_write(tt_rewriter *rw, tt_op *read) {
  if (write_kind(read) < 0 || !reads_back(read, read->operands[0]->op))
    return false;
  tt_replace_op(rw, read, read->operands[0]->op->operands[0]);
  return true;
}

static bool skip_overwritten(tt_rewriter *rw, tt_op *write) {
  (void)rw;
  const tt_op *earlier = tt_defined_by(tt_vector_transfer_write_base(write), TT_VECTOR_TRANSFER_WRITE);
  if (!earlier || earlier->operands[0]->type != write->operands[0]->type || !same_transfers(earlier, write))
    return false;
  tt_vector_transfer_write_set_base(write, tt_vector_transfer_write_base(earlier));
  return true;
}

// Hoisting

static bool is_invariant_from(const tt_op *op, int first_operand, const tt_op *loop) {
  for (int i = first_operand; i < op->num_operands; i++)
    if (tt_is_defined_within(op->operands[i], loop))
      return false;
  return true;
}

/// Moves `read` before the loop and `write` after it, and carries the value between them.
static void carry(tt_op *loop, tt_op *read, tt_op *write) {
  tt_value *first = tt_result(read);
  tt_move_before(read, loop);
  tt_value *carried = tt_scf_for_add_carried(loop, first);
  TT_FOR_USES (use, first)
    if (use->op != loop)
      tt_set_operand(use->op, use->index, carried);
  tt_set_operand(tt_scf_for_yield(loop), loop->num_results - 1, write->operands[0]);
  tt_set_operand(write, 0, loop->results[loop->num_results - 1]);
  tt_move_after(write, loop);
}

static bool hoist_from_tensor(tt_op *loop, int index) {
  tt_value *tensor = tt_scf_for_carried(loop).at[index], *init = tt_scf_for_inits(loop).at[index];
  tt_op *write = tt_scf_for_yield(loop)->operands[index]->op, *read = NULL;
  if (!tt_is_tensor(tensor->type) || !write || write->num_operands < 2 || write->operands[1] != tensor ||
      write->num_results != 1 || !tt_has_one_use(tt_result(write)))
    return false;
  TT_FOR_USES (use, tensor) {
    if ((use->op == write && use->index == 1) || use->op->kind == TT_TENSOR_DIM)
      continue;
    if (read || use->op->block != write->block || !reads_back(use->op, write))
      return false;
    read = use->op;
  }
  if (!read || !is_invariant_from(read, 1, loop) || !is_invariant_from(write, 2, loop))
    return false;
  tt_replace_all_uses(tensor, init);
  tt_set_operand(tt_scf_for_yield(loop), index, tensor);
  tt_replace_all_uses(loop->results[index], tt_result(write));
  carry(loop, read, write);
  tt_scf_for_erase_carried(loop, index);
  return true;
}

static tt_value *viewed_buffer(tt_value *memref) {
  while (memref->op && tt_has_trait(memref->op, TT_TRAIT_VIEW))
    memref = memref->op->operands[0];
  return memref;
}

static bool is_allocation(const tt_value *buffer) { return buffer->op && tt_has_trait(buffer->op, TT_TRAIT_ALLOCATES); }

static bool is_argument(const tt_value *buffer) {
  if (tt_defined_by(buffer, TT_TRITON_PTR_TO_MEMREF))
    return true;
  return !buffer->op && !buffer->block->prev && tt_has_trait(buffer->block->region->op, TT_TRAIT_FUNCTION);
}

static bool may_overlap(tt_value *x, tt_value *y, bool trusted) {
  x = viewed_buffer(x), y = viewed_buffer(y);
  if (x == y || (tt_defined_by(x, TT_MEMREF_GET_GLOBAL) && tt_defined_by(y, TT_MEMREF_GET_GLOBAL) &&
                 x->op->props[0] == y->op->props[0]))
    return true;
  bool x_known = is_allocation(x) || is_argument(x) || tt_defined_by(x, TT_MEMREF_GET_GLOBAL);
  bool y_known = is_allocation(y) || is_argument(y) || tt_defined_by(y, TT_MEMREF_GET_GLOBAL);
  return !x_known || !y_known || !(trusted || is_allocation(x) || is_allocation(y));
}

/// Whether any other op of the loop may touch what `read` and `write` do.
static bool is_disturbed(tt_op *loop, const tt_op *read, const tt_op *write, bool trusted) {
  TT_FOR_NESTED_OPS (op, loop) {
    if (op == read || op == write || op->kind == TT_SCF_FOR || op->kind == TT_SCF_IF || !tt_effects(op))
      continue;
    bool known = op->kind == TT_VECTOR_TRANSFER_READ || op->kind == TT_MEMREF_LOAD;
    if (!known && op->kind != TT_VECTOR_TRANSFER_WRITE && op->kind != TT_MEMREF_STORE)
      return true;
    if (may_overlap(op->operands[!known], read->operands[0], trusted))
      return true;
  }
  return false;
}

static bool hoist_from_buffer(tt_op *loop, tt_op *read, const trust *t) {
  if (write_kind(read) < 0 || !tt_is_memref(read->operands[0]->type) || !is_invariant_from(read, 0, loop))
    return false;
  tt_op *write = read->next;
  while (write && !(reads_back(read, write) && write->operands[1] == read->operands[0]))
    write = write->next;
  if (!write || !is_invariant_from(write, 1, loop))
    return false;
  // In a loop that never runs, the access may be out of bounds.
  uint64_t trips;
  bool trusted = !t->holds_for || t->holds_for(loop, t->data);
  if (!(trusted || (tt_scf_for_trips(loop, &trips) && trips)) || is_disturbed(loop, read, write, trusted))
    return false;
  carry(loop, read, write);
  return true;
}

static bool defer_reduction(tt_op *loop, int index) {
  tt_value *acc = tt_scf_for_carried(loop).at[index];
  tt_op *reduction = tt_defined_by(tt_scf_for_yield(loop)->operands[index], TT_VECTOR_MULTI_REDUCTION);
  if (!reduction || tt_only_user(acc) != reduction || tt_vector_multi_reduction_acc(reduction) != acc ||
      !tt_has_one_use(tt_result(reduction)))
    return false;
  tt_combining_kind kind = tt_vector_multi_reduction_kind(reduction);
  tt_value *elements = tt_vector_multi_reduction_source(reduction);
  tt_builder before = tt_builder_before(loop), inside = tt_builder_before(reduction);
  tt_value *partial = tt_scf_for_add_carried(loop, tt_neutral_value(&before, kind, elements->type));
  const tt_op *product = tt_has_one_use(elements) ? tt_defined_by(elements, TT_ARITH_MULF) : NULL;
  tt_set_operand(tt_scf_for_yield(loop), loop->num_results - 1,
                 product ? tt_combine_product(&inside, kind, product->operands[0], product->operands[1], partial)
                         : tt_combine_values(&inside, kind, partial, elements));
  tt_set_operand(tt_scf_for_yield(loop), index, acc);
  tt_move_after(reduction, loop);
  tt_replace_all_uses(loop->results[index], tt_result(reduction));
  tt_vector_multi_reduction_set_source(reduction, loop->results[loop->num_results - 1]);
  tt_vector_multi_reduction_set_acc(reduction, tt_scf_for_inits(loop).at[index]);
  tt_scf_for_erase_carried(loop, index);
  return true;
}

static bool hoist_from_loop(tt_rewriter *rw, tt_op *loop) {
  bool changed = false;
  for (int i = 0; !changed && i < loop->num_results; i++)
    changed = hoist_from_tensor(loop, i) || defer_reduction(loop, i);
  for (tt_op *op = tt_scf_for_body(loop)->first; op && !changed; op = op->next)
    changed = hoist_from_buffer(loop, op, tt_rewriter_data(rw));
  if (changed)
    tt_revisit(tt_parent_op(loop));
  return changed;
}

void tt_hoist_transfers(tt_op *root, bool (*trusted)(const tt_op *loop, void *data), void *data, tt_arena *arena) {
  tt_patterns patterns = {.canonicalize = true, .data = &(trust){trusted, data}};
  tt_patterns_add(&patterns, TT_VECTOR_TRANSFER_READ, tt_read_through_pad);
  tt_patterns_add(&patterns, TT_VECTOR_TRANSFER_WRITE, skip_overwritten);
  tt_patterns_add(&patterns, TT_SCF_FOR, hoist_from_loop);
  tt_patterns_add(&patterns, TT_ANY_OP, forward_write);
  tt_apply_patterns(root, &patterns);
  for (int round = 0; round < ROUNDS; round++) {
    tt_loop_invariant_code_motion(root, arena);
    tt_cse(root, arena);
    if (!tt_apply_patterns(root, &patterns))
      break;
  }
}
