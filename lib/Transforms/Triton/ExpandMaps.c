// Runs the region of tt.map_elementwise on all elements at once. Both sides of a branch are computed and a select picks
// one; a loop goes on while any element is still in it. A mask of the active elements keeps loads from straying.
// Branches between blocks must be lifted to scf first.

#include "Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

typedef struct widener {
  tt_arena *arena;
  tt_type *like; // has the shape of every tensor
  tt_map tensors;
} widener;

/// A value from outside the region is the same for all elements.
static tt_value *widen(widener *w, tt_builder *b, tt_value *scalar) {
  return tt_spread(b, tt_mapped(&w->tensors, scalar), w->like);
}

static tt_value **new_values(widener *w, int count) { return TT_NEW_ARRAY(w->arena, tt_value *, count); }

static tt_values widen_all(widener *w, tt_builder *b, tt_values scalars) {
  tt_value **tensors = new_values(w, scalars.count);
  for (int i = 0; i < scalars.count; i++)
    tensors[i] = widen(w, b, scalars.at[i]);
  return (tt_values){tensors, scalars.count};
}

static tt_types wide_types(widener *w, tt_values scalars) {
  tt_type **types = TT_NEW_ARRAY(w->arena, tt_type *, scalars.count);
  for (int i = 0; i < scalars.count; i++)
    types[i] = tt_with_element(w->like, scalars.at[i]->type);
  return (tt_types){types, scalars.count};
}

static void bind(widener *w, tt_values scalars, tt_value *const *tensors) {
  for (int i = 0; i < scalars.count; i++)
    tt_map_put(&w->tensors, scalars.at[i], tensors[i]);
}

static tt_value *negate(tt_builder *b, tt_value *condition) {
  return tt_arith_xori(b, condition, tt_constant_int(b, condition->type, 1));
}

static bool widen_block(widener *w, tt_builder *b, const tt_block *block, tt_value *mask);

static bool widen_if(widener *w, tt_builder *b, const tt_op *op, tt_value *mask) {
  tt_value *condition = widen(w, b, tt_scf_if_condition(op));
  const tt_block *then = tt_scf_if_then(op), *otherwise = tt_scf_if_else(op);
  if (!widen_block(w, b, then, tt_narrow_mask(b, mask, condition)) ||
      (otherwise && !widen_block(w, b, otherwise, tt_narrow_mask(b, mask, negate(b, condition)))))
    return false;
  for (int i = 0; i < op->num_results; i++) {
    tt_value *first = widen(w, b, then->last->operands[i]), *second = widen(w, b, otherwise->last->operands[i]);
    tt_map_put(&w->tensors, op->results[i], tt_arith_select(b, condition, first, second));
  }
  return true;
}

static tt_value *any_is_true(tt_builder *b, tt_value *mask) {
  tt_value *flags = tt_reshape_to(b, mask, TT_INTS(mask->type->num_elements));
  flags = tt_arith_extui(b, tt_i32_like(flags->type), flags);
  tt_op *reduce = tt_triton_reduce(b, TT_TYPES(tt_i32(b->ctx)), TT_VALUES(flags), 0);
  tt_block *body = tt_add_block(&reduce->regions[0], TT_TYPES(tt_i32(b->ctx), tt_i32(b->ctx)));
  tt_builder inside = tt_builder_at_end(body);
  tt_triton_reduce_return(&inside, TT_VALUES(tt_arith_ori(&inside, body->args[0], body->args[1])));
  return tt_arith_cmpi(b, TT_CMPI_NE, tt_result(reduce), tt_constant_i32(b, 0));
}

static tt_values concat(widener *w, tt_values first, tt_values second) {
  tt_value **all = new_values(w, first.count + second.count);
  for (int i = 0; i < first.count + second.count; i++)
    all[i] = i < first.count ? first.at[i] : second.at[i - first.count];
  return (tt_values){all, first.count + second.count};
}

/// The new loop also carries the results, which an element keeps once it has left, and the mask of those still in.
static bool widen_while(widener *w, tt_builder *b, const tt_op *op, tt_value *mask) {
  const tt_block *old_before = tt_scf_while_before(op), *old_after = tt_scf_while_after(op);
  int count = op->num_results;
  tt_value **state = new_values(w, count + 1);
  for (int i = 0; i < count; i++)
    state[i] = tt_ub_poison(b, tt_with_element(w->like, op->results[i]->type));
  state[count] = mask ? mask : tt_constant_int(b, tt_bool_like(w->like), 1);
  tt_values kept = {state, count + 1}, inits = concat(w, kept, widen_all(w, b, tt_scf_while_inits(op)));
  tt_op *loop = tt_scf_while(b, tt_value_types(b->module, kept), inits);
  tt_block *before = tt_add_block(&loop->regions[0], tt_value_types(b->module, inits));
  tt_block *after = tt_add_block(&loop->regions[1], tt_value_types(b->module, kept));

  tt_builder inside = tt_builder_at_end(before);
  tt_value *active = before->args[count];
  bind(w, tt_block_args(old_before), before->args + kept.count);
  if (!widen_block(w, &inside, old_before, active))
    return false;
  tt_values passed = widen_all(w, &inside, tt_operands(old_before->last));
  for (int i = 0; i < count; i++)
    state[i] = tt_arith_select(&inside, active, passed.at[1 + i], before->args[i]);
  state[count] = tt_arith_andi(&inside, active, passed.at[0]);
  tt_scf_condition(&inside, any_is_true(&inside, state[count]), kept);

  inside = tt_builder_at_end(after);
  bind(w, tt_block_args(old_after), after->args);
  if (!widen_block(w, &inside, old_after, after->args[count]))
    return false;
  tt_scf_yield(&inside, concat(w, tt_block_args(after), widen_all(w, &inside, tt_operands(old_after->last))));
  bind(w, tt_results(op), loop->results);
  return true;
}

/// Makes the scalar scf.while that does the work of `op`; its first result is the counter.
static tt_op *for_to_while(widener *w, tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_values inits = concat(w, TT_VALUES(tt_scf_for_lower(op)), tt_scf_for_inits(op));
  tt_types types = tt_value_types(b.module, inits);
  tt_op *loop = tt_scf_while(&b, types, inits);
  tt_block *before = tt_add_block(&loop->regions[0], types);
  b = tt_builder_at_end(before);
  tt_int_predicate below = tt_scf_for_below(op);
  tt_scf_condition(&b, tt_arith_cmpi(&b, below, before->args[0], tt_scf_for_upper(op)), tt_block_args(before));
  tt_op *yield = tt_scf_for_yield(op);
  b = tt_builder_before(yield);
  tt_value *next = tt_arith_addi(&b, tt_scf_for_counter(op), tt_scf_for_step(op));
  tt_scf_yield_set_values(yield, concat(w, TT_VALUES(next), tt_operands(yield)));
  tt_move_blocks(&op->regions[0], &loop->regions[1]);
  tt_replace_results(NULL, op, (tt_values){loop->results + 1, op->num_results});
  return loop;
}

static bool is_uniform(const widener *w, tt_values scalars) {
  for (int i = 0; i < scalars.count; i++)
    if (tt_is_tensor(tt_mapped(&w->tensors, scalars.at[i])->type))
      return false;
  return true;
}

static bool widen_for(widener *w, tt_builder *b, tt_op *op, tt_value *mask) {
  if (!is_uniform(w, (tt_values){op->operands, TT_SCF_FOR_FIRST_INIT}))
    return widen_while(w, b, for_to_while(w, op), mask);
  tt_op *loop =
      tt_scf_for(b, tt_mapped(&w->tensors, tt_scf_for_lower(op)), tt_mapped(&w->tensors, tt_scf_for_upper(op)),
                 tt_mapped(&w->tensors, tt_scf_for_step(op)), widen_all(w, b, tt_scf_for_inits(op)));
  tt_scf_for_set_unsigned_cmp(loop, tt_scf_for_unsigned_cmp(op));
  tt_builder inside = tt_builder_at_end(tt_scf_for_body(loop));
  bind(w, tt_block_args(tt_scf_for_body(op)), tt_scf_for_body(loop)->args);
  if (!widen_block(w, &inside, tt_scf_for_body(op), mask))
    return false;
  tt_scf_yield(&inside, widen_all(w, &inside, tt_operands(tt_scf_for_yield(op))));
  bind(w, tt_results(op), loop->results);
  return true;
}

static bool works_on_scalars(const tt_op *op) {
  for (int i = 0; i < op->num_operands + op->num_results; i++)
    if (tt_is_shaped((i < op->num_operands ? op->operands[i] : op->results[i - op->num_operands])->type))
      return false;
  return true;
}

static bool widen_plain_op(widener *w, tt_builder *b, const tt_op *op, tt_value *mask) {
  if (tt_is_pure(op) && !op->num_regions && is_uniform(w, tt_operands(op))) {
    tt_clone(b, op, &w->tensors);
    return true;
  }
  bool maskable = op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_ASSERT;
  bool elementwise = tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || op->kind == TT_TRITON_PRINT;
  if (!maskable && (!elementwise || (mask && !tt_is_pure(op))))
    return tt_op_error(op, "cannot compile %s at this place in tt.map_elementwise", op->info->name);
  tt_op *wide = tt_build_like(b, op, widen_all(w, b, tt_operands(op)), wide_types(w, tt_results(op)));
  wide->attrs = NULL; // hints about one element say nothing of a tensor
  bind(w, tt_results(op), wide->results);
  tt_builder before = tt_builder_before(wide);
  if (mask && op->kind == TT_TRITON_LOAD)
    tt_triton_load_set_mask(wide, tt_narrow_mask(&before, tt_triton_load_mask(wide), mask));
  if (mask && op->kind == TT_TRITON_ASSERT)
    tt_triton_assert_set_condition(wide,
                                   tt_arith_ori(&before, tt_triton_assert_condition(wide), negate(&before, mask)));
  return true;
}

static bool widen_op(widener *w, tt_builder *b, tt_op *op, tt_value *mask) {
  if (!works_on_scalars(op))
    return tt_op_error(op, "the region of tt.map_elementwise must work on scalars");
  switch (op->kind) {
  case TT_SCF_IF: return widen_if(w, b, op, mask);
  case TT_SCF_FOR: return widen_for(w, b, op, mask);
  case TT_SCF_WHILE: return widen_while(w, b, op, mask);
  case TT_LLVM_INTR_ASSUME: return true;
  default: return widen_plain_op(w, b, op, mask);
  }
}

static bool widen_block(widener *w, tt_builder *b, const tt_block *block, tt_value *mask) {
  TT_FOR_OPS_SAFE (op, block) {
    tt_builder_locate(b, op);
    if (op != block->last && !widen_op(w, b, op, mask))
      return false;
  }
  return true;
}

// With pack = P, tensor j of P holds the elements j, j + P and so on.

static void deal_out(tt_builder *b, tt_value *tensor, int count, tt_value **parts, int stride) {
  if (count == 1) {
    *parts = tensor;
    return;
  }
  int64_t half = TT_MAX(tensor->type->num_elements / 2, 1);
  tt_type *type = tt_tensor_type(1, &half, tensor->type->element, NULL);
  tt_value *const *halves = (tt_value *[]){tensor, tensor};
  if (tensor->type->num_elements > 1)
    halves = tt_triton_split(b, type, type, tt_reshape_to(b, tensor, TT_INTS(half, 2)))->results;
  for (int i = 0; i < 2; i++)
    deal_out(b, tt_reshape_to(b, halves[i], TT_INTS(half)), count / 2, parts + i * stride, 2 * stride);
}

static tt_value *gather_up(tt_builder *b, tt_value *const *parts, int count, int stride) {
  if (count == 1)
    return *parts;
  tt_value *even = gather_up(b, parts, count / 2, 2 * stride);
  tt_value *odd = gather_up(b, parts + stride, count / 2, 2 * stride);
  return tt_reshape_to(b, tt_pair_up(b, even, odd), TT_INTS(2 * even->type->num_elements));
}

static bool expand_map(tt_op *op, tt_arena *arena) {
  const tt_block *body = tt_triton_map_elementwise_body(op);
  tt_values srcs = tt_triton_map_elementwise_srcs(op);
  tt_type *full = srcs.at[0]->type;
  int pack = (int)tt_triton_map_elementwise_pack(op);
  if (body->next)
    return tt_op_error(op, "cannot compile tt.map_elementwise with branches that lift-cf-to-scf has not lifted");
  if (full->encoding || !tt_is_power_of_two(pack))
    return tt_op_error(op, "tt.map_elementwise needs tensors without layouts, and a pack that is a power of two");
  tt_builder b = tt_builder_before(op);
  widener w = {.arena = arena, .tensors = {.arena = arena}};
  tt_value **parts = new_values(&w, body->num_args);
  for (int i = 0; i < srcs.count; i++)
    deal_out(&b, srcs.at[i], pack, parts + i * pack, 1);
  w.like = parts[0]->type;
  bind(&w, tt_block_args(body), parts);
  if (!widen_block(&w, &b, body, NULL))
    return false;
  tt_values results = widen_all(&w, &b, tt_operands(body->last));
  for (int i = 0; i < op->num_results; i++) {
    tt_value *flat = gather_up(&b, results.at + i * pack, (int)TT_MIN(pack, full->num_elements), 1);
    tt_replace_all_uses(op->results[i], tt_reshape_to(&b, flat, (tt_ints){full->shape, full->rank}));
  }
  tt_erase_op(op);
  return true;
}

bool tt_triton_expand_maps(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_TRITON_MAP_ELEMENTWISE && !expand_map(*op, arena))
      return false;
  return true;
}
