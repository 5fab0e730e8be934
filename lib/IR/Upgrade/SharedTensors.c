// Triton 2 kept tiles in shared memory as tensors with a #shared layout, and filled a stage by making a new tensor.
// Here they become memdescs, which are filled in place. So a buffer is first copied wherever its old value is still
// needed. A stage that a loop carries stays a view of its buffer, as it was in Triton 2.

#include "Upgrades.h"

#include "tt/IR/Rewriter.h"

#include <string.h>

enum { ASYNC_SRC, ASYNC_DST, ASYNC_INDEX, ASYNC_MASK, ASYNC_OTHER, ASYNC_OPERANDS };

static bool is_shared_tensor(tt_type *type) {
  return tt_is_tensor(type) && type->encoding && type->encoding->kind == TT_ATTR_SHARED_LAYOUT;
}

static tt_type *as_memdesc(tt_type *type) {
  return is_shared_tensor(type) ? tt_memdesc_type(type->rank, type->shape, type->element, type->encoding) : type;
}

static bool has_shared_tensor(tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (is_shared_tensor(values.at[i]->type))
      return true;
  return false;
}

static bool is_async_insert(const tt_op *op) {
  return op->kind == TT_UNKNOWN_OP && !strcmp(op->info->name, TT_INSERT_SLICE_ASYNC);
}

static bool has_stages(tt_type *buffer) {
  return tt_is_memdesc(buffer) && tt_shared_layout_of(buffer) &&
         buffer->rank == tt_shared_layout_of(buffer)->shape.rank + 1;
}

static bool is_one_stage(tt_type *buffer) {
  return tt_is_memdesc(buffer) && tt_shared_layout_of(buffer) &&
         buffer->rank == tt_shared_layout_of(buffer)->shape.rank;
}

/// A tensor for one stage of a buffer, dealt out in row-major order.
static tt_type *tile_type(const tt_op *op, tt_type *buffer) {
  const tt_tile_shape *shape = &tt_shared_layout_of(buffer)->shape;
  int order[TT_MAX_RANK] = {0}, warps = tt_num_warps(op);
  for (int i = 0; i < shape->rank; i++)
    order[i] = shape->rank - 1 - i;
  tt_layout layout =
      tt_layout_coalesced(shape, order, 1, tt_warp_size(op), tt_is_power_of_two(warps) && warps <= 32 ? warps : 1);
  return tt_tensor_type(shape->rank, buffer->shape + buffer->rank - shape->rank, buffer->element,
                        tt_layout_attr(buffer->ctx, &layout));
}

static tt_value *stage_of(tt_builder *b, tt_value *buffer, tt_value *index) {
  return tt_ttg_memdesc_index(b, buffer, tt_cast_int(b, index, tt_i32(b->ctx)));
}

// Copies of buffers whose old value stays live.

/// Whether `user` may run once `op` has started, on the same value of the block `home`.
static bool may_run_after(tt_op *user, tt_op *op, const tt_block *home) {
  if (user != op && tt_is_within(user, op))
    return true;
  for (;; op = tt_parent_op(op)) {
    tt_op *sibling = tt_ancestor_in_block(user, op->block), *parent = tt_parent_op(op);
    if (sibling && sibling != op && tt_is_before(op, sibling))
      return true;
    if (op->block == home)
      return !sibling;
    if (!tt_parent_op(parent) || tt_has_trait(parent, TT_TRAIT_LOOP) || op->block->region->first->next)
      return true;
  }
}

static int64_t first_offset(const tt_op *op) {
  int64_t stage = TT_DYNAMIC;
  if (op->kind == TT_TENSOR_EXTRACT_SLICE || op->kind == TT_TENSOR_INSERT_SLICE) {
    tt_mixed_list offsets =
        op->kind == TT_TENSOR_EXTRACT_SLICE ? tt_tensor_extract_slice_offsets(op) : tt_tensor_insert_slice_offsets(op);
    return offsets.count ? tt_mixed_folded(offsets.at[0]).number : stage;
  }
  return is_async_insert(op) && tt_match_int(op->operands[ASYNC_INDEX], &stage) ? stage : TT_DYNAMIC;
}

/// `operand` is -1 for a view of the buffer that `op` takes.
static bool stays_live(const tt_value *buffer, tt_op *op, int operand) {
  TT_FOR_USES (use, buffer) {
    if (may_run_after(use->op, op, tt_value_block(buffer)) || (use->op == op && operand >= 0 && use->index != operand))
      return true;
    if ((use->op->kind != TT_TENSOR_EXTRACT_SLICE && use->op->kind != TT_TRITON_TRANS) || use->op->num_results != 1)
      continue;
    int64_t read = has_stages(buffer->type) ? first_offset(use->op) : TT_DYNAMIC, written = first_offset(op);
    if ((read == TT_DYNAMIC || written == TT_DYNAMIC || read == written) && stays_live(tt_result(use->op), op, -1))
      return true;
  }
  return false;
}

/// Fills every stage of `to` from `from`, or with zeros if that is NULL.
static void fill_stages(tt_builder *b, const tt_op *op, tt_value *to, tt_value *from) {
  tt_value *zero = tt_constant_i32(b, 0), *one = tt_constant_i32(b, 1);
  tt_op *loop = tt_scf_for(b, zero, tt_constant_i32(b, to->type->shape[0]), one, TT_NO_VALUES);
  tt_builder body = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *stage = tt_scf_for_counter(loop);
  tt_type *type = tile_type(op, to->type);
  tt_value *tile =
      from ? tt_ttg_local_load(&body, type, stage_of(&body, from, stage)) : tt_constant_bits(&body, type, 0);
  tt_ttg_local_store(&body, tile, stage_of(&body, to, stage));
  tt_scf_yield(&body, TT_NO_VALUES);
}

static const tt_op *function_of(const tt_op *op) {
  const tt_op *function = tt_enclosing_op(op, TT_TRAIT_FUNCTION);
  return function ? function : op->module->op;
}

/// Notes the function in `taken`.
static tt_value *copy_buffer(tt_op *op, tt_value *buffer, tt_map *taken) {
  tt_builder b = tt_builder_before(op);
  tt_ttg_async_commit_group(&b);
  tt_ttg_async_wait(&b, 0);
  tt_value *copy = tt_ttg_local_alloc(&b, buffer->type, NULL);
  fill_stages(&b, op, copy, buffer);
  tt_map_put(taken, function_of(op), op);
  return copy;
}

/// A buffer that may be copied must have no undefined stage.
static void clear_if_copied(tt_op *op, const tt_map *taken) {
  if (op->kind != TT_TTG_LOCAL_ALLOC || op->num_results != 1 || !has_stages(tt_result(op)->type) ||
      !tt_map_get(taken, function_of(op)) || !tt_is_number_like(tt_result(op)->type->element))
    return;
  tt_builder b = tt_builder_after(op);
  fill_stages(&b, op, tt_result(op), NULL);
}

/// Sees to it that nothing else needs the buffer that `op` takes, nor those that a loop or a branch passed on as it.
static void take_over(tt_op *op, int operand, tt_map *taken) {
  if (!op || operand < 0 || operand >= op->num_operands || tt_map_get(taken, &op->uses[operand]))
    return;
  tt_map_put(taken, &op->uses[operand], op);
  tt_value *buffer = op->operands[operand];
  if (!has_stages(buffer->type))
    return;
  if (stays_live(buffer, op, operand)) {
    tt_set_operand(op, operand, copy_buffer(op, buffer, taken));
    return;
  }
  tt_op *source = buffer->op ? buffer->op : buffer->block->region->op;
  int place = buffer->index - (!buffer->op && source->kind == TT_SCF_FOR);
  if (source->kind == TT_SCF_FOR || source->kind == TT_SCF_WHILE)
    take_over(source, place + (source->kind == TT_SCF_FOR ? TT_SCF_FOR_FIRST_INIT : 0), taken);
  for (int r = 0; r < source->num_regions && (source->kind == TT_SCF_FOR || source->kind == TT_SCF_IF); r++)
    take_over(source->regions[r].first ? source->regions[r].first->last : NULL, place, taken);
}

// Ops.

static bool is_zero(const tt_value *value) {
  uint64_t bits;
  while (value->op && value->op->num_operands == 1 &&
         (value->op->kind == TT_ARITH_SITOFP || value->op->kind == TT_ARITH_TRUNCF ||
          value->op->kind == TT_ARITH_EXTF || value->op->kind == TT_ARITH_TRUNCI ||
          value->op->kind == TT_TRITON_SPLAT || value->op->kind == TT_TTG_CONVERT_LAYOUT) &&
         value->op->operands[0]->id < value->id)
    value = value->op->operands[0];
  return tt_match_bits(value, &bits) && !bits;
}

static bool check_async_insert(const tt_op *op) {
  tt_value *const *x = op->operands;
  return (op->num_operands > ASYNC_INDEX && op->num_operands <= ASYNC_OPERANDS && op->num_results == 1 &&
          tt_layout_of(x[ASYNC_SRC]->type) && tt_is_pointer_like(x[ASYNC_SRC]->type) &&
          has_stages(x[ASYNC_DST]->type) && tt_result(op)->type == x[ASYNC_DST]->type &&
          tt_is_scalar_integer(x[ASYNC_INDEX]->type) && !tt_attr_int_or(tt_op_attr(op, "axis"), 0)) ||
         tt_op_error(op, "%s fills a stage of a tensor in shared memory, along axis 0, from a tensor of pointers",
                     op->info->name);
}

/// A copy can fill only with zeros, and is never volatile. Until December 2022 each was a group of its own.
static void convert_async_insert(tt_op *op, bool commits) {
  tt_builder b = tt_builder_before(op);
  tt_value *const *x = op->operands, *stage = stage_of(&b, x[ASYNC_DST], x[ASYNC_INDEX]);
  tt_value *mask = op->num_operands > ASYNC_MASK ? x[ASYNC_MASK] : NULL;
  tt_value *other = op->num_operands > ASYNC_OTHER && !is_zero(x[ASYNC_OTHER]) ? x[ASYNC_OTHER] : NULL;
  tt_op *access;
  if (other || tt_attr_int_or(tt_op_attr(op, "isVolatile"), 0)) {
    access = tt_triton_load(&b, x[ASYNC_SRC], mask, other)->op;
    tt_set_attr(access, "isVolatile", tt_op_attr(op, "isVolatile"));
    tt_ttg_local_store(&b, tt_result(access), stage);
  } else {
    access = tt_ttg_async_copy_global_to_local(&b, x[ASYNC_SRC], stage, mask, 1);
  }
  tt_set_attr(access, "cache", tt_op_attr(op, "cache"));
  tt_set_attr(access, "evict", tt_op_attr(op, "evict"));
  if (commits)
    tt_ttg_async_commit_group(&b);
  tt_replace_op(NULL, op, x[ASYNC_DST]);
}

static bool refuse_slice(const tt_op *op) {
  return tt_op_error(op, "a slice of shared memory is one stage, or a part of one at constant multiples of its sizes");
}

/// The stage that a slice lies in, or NULL if it is malformed. `offsets` gets its place within that.
static tt_value *locate_slice(tt_op *op, tt_value *buffer, tt_type *slice, int64_t *offsets) {
  int first = op->kind == TT_TENSOR_INSERT_SLICE ? 2 : 1, staged = has_stages(buffer->type);
  if (op->num_results != 1 || !op->props[0] || !op->props[1] || !op->props[2] ||
      (!staged && !is_one_stage(buffer->type)))
    return NULL;
  tt_mixed_list starts = tt_mixed_operands(op, first), sizes = tt_mixed_operands(op, first + 1),
                steps = tt_mixed_operands(op, first + 2);
  int rank = buffer->type->rank;
  bool fits = starts.count == rank && sizes.count == rank && steps.count == rank && slice->rank == rank - staged;
  for (int dim = 0; fits && dim < rank; dim++) {
    fits = tt_mixed_is(steps.at[dim], 1) && tt_mixed_is(sizes.at[dim], dim < staged ? 1 : slice->shape[dim - staged]);
    if (dim >= staged)
      fits &=
          (offsets[dim - staged] = tt_mixed_folded(starts.at[dim]).number) >= 0 && offsets[dim - staged] <= INT32_MAX;
  }
  if (!fits || !staged)
    return fits ? buffer : NULL;
  tt_builder b = tt_builder_before(op);
  tt_mixed stage = starts.at[0];
  if (stage.value ? !tt_is_scalar_integer(stage.value->type)
                  : stage.number < 0 || stage.number >= buffer->type->shape[0])
    return NULL;
  return stage_of(&b, buffer, stage.value ? stage.value : tt_constant_i32(&b, stage.number));
}

static bool is_origin(const int64_t *offsets) {
  return !memcmp(offsets, (int64_t[TT_MAX_RANK]){0}, TT_MAX_RANK * sizeof *offsets);
}

static tt_value *load_part(tt_op *op, tt_type *type, tt_value *stage, const int64_t *offsets) {
  tt_builder b = tt_builder_before(op);
  tt_value *part = tt_ttg_local_load(&b, type, stage);
  tt_ttg_local_load_set_offsets(part->op, (tt_ints){offsets, type->rank});
  return part;
}

/// A part of a stage is no view: it is read where it was converted, and copied for any other user.
static bool convert_extract(tt_op *op) {
  int64_t offsets[TT_MAX_RANK] = {0};
  tt_value *stage = op->num_operands && op->num_results == 1 && is_one_stage(tt_result(op)->type)
                        ? locate_slice(op, op->operands[0], tt_result(op)->type, offsets)
                        : NULL;
  if (!stage)
    return refuse_slice(op);
  tt_value *slice = tt_result(op);
  if (stage->type != slice->type || !is_origin(offsets)) {
    TT_FOR_USES (use, slice)
      if (use->op->kind == TT_TTG_CONVERT_LAYOUT && use->op->num_results == 1 &&
          tt_layout_of(tt_result(use->op)->type) && tt_same_shape(tt_result(use->op)->type, tile_type(op, slice->type)))
        tt_replace_op(NULL, use->op, load_part(use->op, tt_result(use->op)->type, stage, offsets));
    tt_builder b = tt_builder_before(op);
    if (slice->uses)
      stage = tt_ttg_local_alloc(&b, slice->type, load_part(op, tile_type(op, slice->type), stage, offsets));
  }
  tt_replace_op(NULL, op, stage);
  return true;
}

static tt_value *in_registers(tt_op *op, tt_value *value) {
  tt_builder b = tt_builder_before(op);
  return is_one_stage(value->type) ? tt_ttg_local_load(&b, tile_type(op, value->type), value) : value;
}

static bool convert_insert(tt_op *op) {
  int64_t offsets[TT_MAX_RANK] = {0};
  tt_value *stage = op->num_operands > 1 && has_stages(op->operands[1]->type)
                        ? locate_slice(op, op->operands[1], op->operands[0]->type, offsets)
                        : NULL;
  if (!stage || !is_origin(offsets) || tt_result(op)->type != op->operands[1]->type)
    return tt_op_error(op, "tensor.insert_slice fills one whole stage of a tensor in shared memory");
  tt_builder b = tt_builder_before(op);
  tt_ttg_local_store(&b, in_registers(op, op->operands[0]), stage);
  tt_replace_op(NULL, op, op->operands[1]);
  return true;
}

static void convert_transfer(tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_value *source = op->operands[0];
  tt_type *type = tt_result(op)->type;
  if (source->type != type)
    source = tt_is_memdesc(type) ? tt_ttg_local_alloc(&b, type, in_registers(op, source))
                                 : tt_ttg_local_load(&b, type, source);
  tt_replace_op(NULL, op, source);
}

/// False unless the result's layout is that of the same memory.
static bool convert_transposition(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  if (!is_one_stage(from) || !is_one_stage(to) || from->rank != 2 ||
      tt_op_attr(op, "order") != tt_int_array_attr(tt_i32(to->ctx), TT_INTS(1, 0)))
    return false;
  tt_shared_layout layout = tt_shared_transpose(tt_shared_layout_of(from), (int[]){1, 0});
  if (to->encoding != tt_shared_layout_attr(to->ctx, &layout) || to->element != from->element)
    return false;
  tt_builder b = tt_builder_before(op);
  tt_replace_op(NULL, op, tt_ttg_memdesc_trans(&b, op->operands[0], TT_INTS(1, 0)));
  return true;
}

/// Any other op works in registers, between reads and writes of its buffers.
static bool convert_computation(tt_op *op) {
  for (int i = 0; i < op->num_operands + op->num_results; i++) {
    tt_type *type = (i < op->num_operands ? op->operands[i] : op->results[i - op->num_operands])->type;
    if (tt_is_memdesc(type) && !is_one_stage(type))
      return tt_op_error(op, "%s cannot take all the stages of a tensor in shared memory", op->info->name);
  }
  for (int i = 0; i < op->num_operands; i++)
    tt_set_operand(op, i, in_registers(op, op->operands[i]));
  for (int i = 0; i < op->num_results; i++) {
    tt_value *result = op->results[i];
    tt_type *buffer = result->type;
    if (!tt_is_memdesc(buffer))
      continue;
    result->type = tile_type(op, buffer);
    tt_attr *dense = op->kind == TT_ARITH_CONSTANT ? op->props[0] : NULL;
    if (dense && dense->kind == TT_ATTR_DENSE && as_memdesc(dense->type) == buffer)
      tt_arith_constant_set_value(op, tt_dense_reshaped(dense, result->type));
    tt_builder b = tt_builder_after(op);
    tt_value *copy = tt_ttg_local_alloc(&b, buffer, result);
    TT_FOR_USES (use, result)
      if (use->op != copy->op)
        tt_set_operand(use->op, use->index, copy);
  }
  return true;
}

static bool passes_values_on(const tt_op *op) {
  return tt_has_trait(op, TT_TRAIT_TERMINATOR | TT_TRAIT_LOOP) || op->kind == TT_SCF_IF || op->kind == TT_TRITON_CALL ||
         op->kind == TT_UNKNOWN_OP || (op->kind == TT_TTG_LOCAL_ALLOC && !op->num_operands);
}

static bool convert_op(tt_op *op, bool commits) {
  bool is_unary = op->num_operands == 1 && op->num_results == 1;
  if (is_async_insert(op))
    convert_async_insert(op, commits);
  else if (op->kind == TT_TENSOR_EXTRACT_SLICE)
    return convert_extract(op);
  else if (op->kind == TT_TENSOR_INSERT_SLICE)
    return convert_insert(op);
  else if (op->kind == TT_TTG_CONVERT_LAYOUT && is_unary)
    convert_transfer(op);
  else if (!passes_values_on(op) && !(op->kind == TT_TRITON_TRANS && is_unary && convert_transposition(op)))
    return convert_computation(op);
  return true;
}

/// A buffer has one place, so an iteration cannot make the next one's while it reads its own. The loop carries the tile
/// instead, and each iteration stores it.
static void carry_tile(tt_op *loop, int index) {
  tt_op *yield = tt_scf_for_yield(loop), *alloc = tt_defined_by(yield->operands[index], TT_TTG_LOCAL_ALLOC);
  tt_value *init = tt_scf_for_inits(loop).at[index], *carried = tt_scf_for_carried(loop).at[index];
  if (!alloc || alloc->num_operands != 1 || !tt_is_within(alloc, loop) || init->type != tt_result(alloc)->type ||
      carried->type != init->type || loop->results[index]->type != init->type)
    return;
  tt_value *tile = alloc->operands[0];
  tt_builder before = tt_builder_before(loop);
  tt_op *first = tt_defined_by(init, TT_TTG_LOCAL_ALLOC);
  bool is_at_hand = first && first->num_operands == 1 && first->operands[0]->type == tile->type;
  tt_set_operand(loop, TT_SCF_FOR_FIRST_INIT + index,
                 is_at_hand ? first->operands[0] : tt_ttg_local_load(&before, tile->type, init));
  tt_set_operand(yield, index, tile);
  tt_value *ends[] = {carried, loop->results[index]};
  for (int i = 0; i < TT_COUNT(ends); i++) {
    ends[i]->type = tile->type;
    if (!ends[i]->uses)
      continue;
    tt_builder b = tt_builder_after_value(ends[i]);
    tt_value *buffer = tt_ttg_local_alloc(&b, init->type, ends[i]);
    TT_FOR_USES (use, ends[i])
      if (use->op != buffer->op)
        tt_set_operand(use->op, use->index, buffer);
  }
  if (!tt_result(alloc)->uses)
    tt_erase_op(alloc);
  if (is_at_hand && !init->uses)
    tt_erase_op(first);
}

static bool is_whole_loop(const tt_op *op) {
  const tt_block *body = op->kind == TT_SCF_FOR && op->num_regions == 1 ? op->regions[0].first : NULL;
  return body && body->last && body->last->num_operands == op->num_results && body->num_args == op->num_results + 1 &&
         op->num_operands == op->num_results + TT_SCF_FOR_FIRST_INIT;
}

// The module.

static bool convert_ops(tt_op *root, tt_op **ops, tt_arena *arena) {
  bool commits = true;
  TT_FOR_NESTED_OPS (op, root) {
    tt_retype(op, as_memdesc, arena);
    commits &= op->kind != TT_TTG_ASYNC_COMMIT_GROUP;
  }
  for (int i = 0; i < arrlen(ops); i++)
    if (is_async_insert(ops[i]) && !check_async_insert(ops[i]))
      return false;
  tt_map taken = {.arena = arena};
  for (int i = 0; i < arrlen(ops); i++)
    if (is_async_insert(ops[i]) || ops[i]->kind == TT_TENSOR_INSERT_SLICE)
      take_over(ops[i], ASYNC_DST, &taken);
  for (int i = 0; i < arrlen(ops); i++)
    clear_if_copied(ops[i], &taken);
  for (int i = 0; i < arrlen(ops); i++)
    if (ops[i]->block && !convert_op(ops[i], commits))
      return false;
  for (int i = 0; i < arrlen(ops); i++)
    for (int j = 0; is_whole_loop(ops[i]) && j < ops[i]->num_results; j++)
      carry_tile(ops[i], j);
  return true;
}

bool tt_upgrade_shared_tensors(tt_module *module) {
  tt_op **ops = NULL;
  TT_FOR_NESTED_OPS (op, module->op)
    if (is_async_insert(op) || has_shared_tensor(tt_operands(op)) || has_shared_tensor(tt_results(op)) ||
        (op->num_regions && op->regions[0].first && has_shared_tensor(tt_block_args(op->regions[0].first))))
      arrput(ops, op);
  tt_arena arena = {0};
  bool ok = !ops || convert_ops(module->op, ops, &arena);
  tt_arena_free(&arena);
  arrfree(ops);
  return ok;
}
