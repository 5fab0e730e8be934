#include "Branches.h"
#include "Shapes.h"

enum { MAX_OPS = 64 }; // of a branch

bool tt_merge_like_branches(tt_rewriter *rw, tt_op *op) {
  tt_block *then = tt_scf_if_then(op), *otherwise = tt_scf_if_else(op);
  if (!tt_equal_blocks(then, otherwise, false, &(tt_map){.arena = tt_rewriter_data(rw)}))
    return false;
  TT_FOR_OPS (inner, then)
    if (inner != then->last && (inner->num_regions || !tt_is_pure(inner)))
      return false;
  for (tt_op *kept = then->first, *other = otherwise->first; kept; kept = kept->next, other = other->next)
    kept->attrs = kept->attrs == other->attrs ? kept->attrs : NULL;
  tt_scf_move_ops(tt_rewriter_before(rw, op), then, TT_NO_VALUES);
  tt_replace_results(rw, op, tt_operands(then->last));
  return true;
}

static bool only_loads(const tt_block *block) {
  int count = 0;
  TT_FOR_OPS (op, block) {
    bool loads = op->kind == TT_TRITON_LOAD && !(tt_effects(op) & TT_TRAIT_ORDERED);
    if (op != block->last &&
        (++count > MAX_OPS || op->num_regions || op->num_results != 1 || !(loads || tt_is_pure(op))))
      return false;
  }
  return true;
}

static bool is_counterpart(const tt_op *bare, const tt_op *op, tt_map *same) {
  if (tt_equal_ops(bare, op, true, same))
    return true;
  return bare->kind == TT_TRITON_LOAD && op->kind == TT_TRITON_LOAD && !tt_triton_load_mask(bare) &&
         tt_triton_load_mask(op) && bare->attrs == op->attrs &&
         tt_mapped(same, tt_triton_load_ptr(bare)) == tt_triton_load_ptr(op);
}

/// Whether `masked` does what `bare` does, but for masks on loads. `bare_of` gets the counterparts of its ops.
static bool adds_only_masks(const tt_block *bare, const tt_block *masked, tt_map *bare_of) {
  tt_map same = {.arena = bare_of->arena};
  bool masks = false;
  for (tt_op *op = bare->first; op != bare->last; op = op->next) {
    tt_op *other = masked->first;
    while (other && (tt_map_get(bare_of, other) || !is_counterpart(op, other, &same)))
      other = other->next;
    if (!other)
      return false;
    tt_map_put(&same, tt_result(op), tt_result(other));
    tt_map_put(bare_of, other, op);
    masks |= other->num_operands > op->num_operands;
  }
  // A hint holds only in its own branch.
  for (const tt_op *op = masked->first; op != masked->last; op = op->next)
    if (!tt_map_get(bare_of, op) && (op->kind == TT_TRITON_LOAD || op->attrs))
      return false;
  return masks && tt_equal_ops(bare->last, masked->last, true, &same);
}

bool tt_merge_masked_branches(tt_rewriter *rw, tt_op *op) {
  tt_block *sides[2] = {tt_scf_if_then(op), tt_scf_if_else(op)};
  const tt_op *loop = tt_enclosing_op(op, TT_TRAIT_LOOP);
  if (!loop || !sides[1] || !only_loads(sides[0]) || !only_loads(sides[1]))
    return false;
  for (int bare = 0; bare < 2; bare++) {
    tt_map bare_of = {.arena = tt_rewriter_data(rw)};
    if (!adds_only_masks(sides[bare], sides[!bare], &bare_of) || !tt_contains_op(loop, TT_TRITON_DOT))
      continue;
    tt_builder *b = tt_rewriter_before(rw, op);
    tt_value *is_whole = tt_arith_xori(b, tt_scf_if_condition(op), tt_constant_bool(b, bare));
    TT_FOR_OPS (load, sides[!bare]) {
      const tt_op *plain = tt_map_get(&bare_of, load);
      if (!plain || load->num_operands == plain->num_operands)
        continue;
      tt_builder here = tt_builder_before(load);
      tt_value *mask = tt_triton_load_mask(load);
      tt_triton_load_set_mask(load, tt_arith_ori(&here, mask, tt_spread(&here, is_whole, mask->type)));
    }
    tt_scf_move_ops(b, sides[!bare], TT_NO_VALUES);
    tt_replace_results(rw, op, tt_operands(sides[!bare]->last));
    return true;
  }
  return false;
}
