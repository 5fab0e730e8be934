// Puts each serial loop at the top of a function in an scf.parallel of one iteration, which then becomes a kernel of
// one thread. The ops that use the loop's results go with it. A loop stays if its results leave the block, or if it
// holds what only the host can do or what is parallel already.

#include "Buffers.h"

static bool is_launch(const tt_op *op) {
  return op->kind == TT_GPU_LAUNCH || op->kind == TT_GPU_LAUNCH_FUNC || op->kind == TT_TRITON_LAUNCH ||
         op->kind == TT_SCF_PARALLEL;
}

static bool suits_a_kernel(const tt_op *op) {
  for (int i = 0; i < op->num_operands + op->num_results; i++) {
    tt_type *type = (i < op->num_operands ? op->operands[i] : op->results[i - op->num_operands])->type;
    if (!tt_is_memref(type) && (tt_is_tensor(type) || !tt_is_number_like(type)))
      return false;
  }
  return !is_launch(op) && op->kind != TT_SCF_FORALL && op->kind != TT_MEMREF_DEALLOC &&
         op->kind != TT_MEMREF_GET_GLOBAL && op->kind / 256 != TT_GPU_LAUNCH / 256 &&
         !tt_has_trait(op, TT_TRAIT_ALLOCATES | TT_TRAIT_ORDERED) &&
         tt_has_trait(op, TT_TRAIT_PURE | TT_TRAIT_RECURSIVE_EFFECTS | TT_EFFECT_READS | TT_EFFECT_WRITES);
}

/// The most iterations of a nest's innermost loops, in all. TT_DYNAMIC if that is unknown.
static int64_t iterations(const tt_op *op) {
  uint64_t trips = 1;
  if (op->kind == TT_SCF_FOR ? !tt_scf_for_trips(op, &trips) || trips > INT32_MAX
                             : tt_has_trait(op, TT_TRAIT_LOOP | TT_TRAIT_ON_MEM_REFS) || op->kind == TT_MEMREF_COPY)
    return TT_DYNAMIC;
  int64_t inner = 0;
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      TT_FOR_OPS (nested, block)
        inner = tt_size_sum(inner, iterations(nested));
  return op->kind == TT_SCF_FOR && inner != TT_DYNAMIC ? tt_size_product((int64_t)trips, TT_MAX(inner, 1)) : inner;
}

/// Whether `op` can be computed before `loop`, after those that are already in `lifted`.
static bool can_lift(const tt_op *op, const tt_op *loop, const tt_map *lifted) {
  for (int i = 0; i < op->num_operands; i++) {
    const tt_op *maker = op->operands[i]->op;
    if (maker && maker->block == loop->block && !tt_is_before(maker, loop) && !tt_map_get(lifted, maker))
      return false;
  }
  return !op->num_regions && (tt_is_pure(op) || op->kind == TT_MEMREF_ALLOC || op->kind == TT_MEMREF_ALLOCA);
}

/// The last op that must go with `loop`, or NULL if some cannot.
static tt_op *end_of_group(tt_op *loop, int64_t max_iterations, tt_map *lifted) {
  enum { MAX_GROUP = 1024 };
  int64_t total = 0;
  int count = 0;
  for (tt_op *op = loop, *last = loop; !tt_has_trait(op, TT_TRAIT_TERMINATOR) && count++ < MAX_GROUP; op = op->next) {
    if (can_lift(op, loop, lifted)) {
      tt_map_put(lifted, op, op);
      continue;
    }
    for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
      if (!suits_a_kernel(inner))
        return NULL;
    total = tt_size_sum(total, iterations(op));
    if (max_iterations && (total == TT_DYNAMIC || total > max_iterations))
      return NULL;
    for (int i = 0; i < op->num_results; i++)
      TT_FOR_USES (use, op->results[i]) {
        tt_op *user = tt_ancestor_in_block(use->op, loop->block);
        if (!user)
          return NULL;
        last = tt_is_before(last, user) ? user : last;
      }
    if (op == last)
      return last;
  }
  return NULL;
}

static tt_op *wrap(tt_op *loop, const tt_op *last, const tt_map *lifted) {
  tt_builder b = tt_builder_before(loop);
  tt_value *zero = tt_constant_index(&b, 0), *one = tt_constant_index(&b, 1);
  tt_op *outer = tt_scf_parallel(&b, TT_VALUES(zero), TT_VALUES(one), TT_VALUES(one), TT_NO_VALUES);
  b = tt_builder_at_end(tt_scf_parallel_body(outer));
  for (const tt_op *end = last->next; outer->next != end;)
    if (tt_map_get(lifted, outer->next))
      tt_move_before(outer->next, outer);
    else
      tt_insert_op(outer->next, b.block, NULL);
  tt_scf_reduce(&b, TT_NO_VALUES, 0);
  return outer;
}

bool tt_imex_add_outer_parallel_loop(tt_op *root, const tt_imex_add_outer_parallel_loop_options *options,
                                     tt_arena *arena) {
  if (root->kind != TT_FUNC_FUNC || tt_parent_op(root)->kind == TT_GPU_MODULE)
    return true;
  bool may_wrap = !options->after_launches;
  TT_FOR_BLOCKS (block, &root->regions[0])
    TT_FOR_OPS (op, block) {
      may_wrap |= is_launch(op) && (op->kind != TT_SCF_PARALLEL || tt_op_attr(op, options->mark));
      tt_map lifted = {.arena = arena};
      const tt_op *last = may_wrap && (op->kind == TT_SCF_FOR || op->kind == TT_AFFINE_FOR)
                              ? end_of_group(op, options->max_iterations, &lifted)
                              : NULL;
      if (!last)
        continue;
      op = wrap(op, last, &lifted);
      if (*options->mark)
        tt_set_attr(op, options->mark, tt_unit_attr(tt_op_context(op)));
    }
  return true;
}
