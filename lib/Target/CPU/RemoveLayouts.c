// Takes a kernel from TritonGPU back to plain tiles, so that saved TritonGPU IR runs on the CPU. A buffer in shared
// memory becomes stack memory, and a memdesc the tile of pointers to its first stage. Copies finish at once.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Target/CPU/Passes.h"

static tt_type *plain_type(tt_type *type) {
  if (!tt_is_memdesc(type) || !tt_shared_layout_of(type))
    return tt_is_tensor(type) && tt_layout_of(type) ? tt_with_encoding(type, NULL) : type;
  int rank = tt_shared_layout_of(type)->shape.rank;
  return tt_tensor_type(rank, type->shape + type->rank - rank, tt_pointer_type(type->element, TT_GLOBAL_SPACE), NULL);
}

static tt_value *advance(tt_builder *b, tt_value *pointers, tt_value *distance) {
  return tt_triton_addptr(b, pointers, tt_triton_splat(b, tt_i32_like(pointers->type), distance));
}

static tt_value *reserve(tt_op *function, tt_type *buffer) {
  tt_builder b = tt_builder_at_start(function->regions[0].first);
  tt_type *tile = plain_type(buffer), *memory = tt_memref_type(1, &buffer->num_elements, buffer->element, NULL, NULL);
  tt_value *start =
      tt_memref_extract_aligned_pointer_as_index(&b, tt_memref_alloca(&b, memory, TT_NO_VALUES, TT_NO_VALUES));
  start = tt_triton_int_to_ptr(&b, tile->element, tt_cast_int(&b, start, tt_i64(b.ctx)));
  tt_value *offsets =
      tt_triton_make_range(&b, tt_tensor_type(1, &tile->num_elements, tt_i32(b.ctx), NULL), 0, tile->num_elements);
  offsets = tt_triton_reshape(&b, tt_i32_like(tile), offsets);
  return tt_triton_addptr(&b, tt_triton_splat(&b, tile, start), offsets);
}

/// The part of `tile` that has the shape of `part` and starts at `offsets`.
static tt_value *cut(tt_builder *b, tt_value *tile, tt_type *part, tt_ints offsets) {
  for (int dim = 0; dim < offsets.count; dim++) {
    int64_t size = part->shape[dim], line[TT_MAX_RANK], shape[TT_MAX_RANK];
    if (size == tile->type->shape[dim])
      continue;
    for (int d = 0; d < part->rank; d++) {
      line[d] = d == dim ? size : 1;
      shape[d] = d == dim ? size : tile->type->shape[d];
    }
    tt_type *i32 = tt_i32(b->ctx), *all = tt_tensor_type(part->rank, shape, i32, NULL);
    tt_value *at =
        tt_triton_make_range(b, tt_tensor_type(1, &size, i32, NULL), offsets.at[dim], offsets.at[dim] + size);
    at = tt_triton_broadcast(b, all, tt_triton_reshape(b, tt_tensor_type(part->rank, line, i32, NULL), at));
    tile = tt_triton_gather(b, tt_with_element(all, part->element), tile, at, dim);
  }
  return tile;
}

/// The operands have plain types already, since allocations go first.
static void rewrite(tt_op *function, tt_op *op) {
  tt_builder builder = tt_builder_before(op), *b = &builder;
  tt_value *source = op->num_operands ? op->operands[0] : NULL, *result = NULL;
  switch (op->kind) {
  case TT_TTG_CONVERT_LAYOUT: result = source; break;
  case TT_TTG_LOCAL_LOAD:
    result = cut(b, tt_triton_load(b, source, NULL, NULL), tt_result(op)->type, tt_ttg_local_load_offsets(op));
    break;
  case TT_TTG_LOCAL_STORE: tt_triton_store(b, tt_ttg_local_store_dst(op), source, NULL); break;
  case TT_TTG_LOCAL_ALLOC:
    result = reserve(function, tt_result(op)->type);
    if (source)
      tt_triton_store(b, result, source, NULL);
    break;
  case TT_TTG_MEMDESC_INDEX: {
    tt_value *stage = tt_constant_i32(b, source->type->num_elements);
    result = advance(b, source, tt_arith_muli(b, tt_ttg_memdesc_index_index(op), stage));
    break;
  }
  case TT_TTG_MEMDESC_TRANS:
    result = tt_triton_trans(b, plain_type(tt_result(op)->type), source, tt_ttg_memdesc_trans_order(op));
    break;
  case TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL: {
    tt_value *tile = tt_triton_load(b, source, tt_ttg_async_copy_global_to_local_mask(op), NULL);
    tt_triton_store(b, tt_ttg_async_copy_global_to_local_dst(op), tile, NULL);
    break;
  }
  case TT_TTG_LOCAL_DEALLOC:
  case TT_TTG_USE_STAGES:
  case TT_TTG_ASYNC_COMMIT_GROUP:
  case TT_TTG_ASYNC_WAIT: break;
  default: return;
  }
  tt_replace_results(NULL, op, (tt_values){&result, op->num_results});
}

static void retype(tt_values values) {
  for (int i = 0; i < values.count; i++)
    values.at[i]->type = plain_type(values.at[i]->type);
}

bool tt_cpu_remove_layouts(tt_op *function, tt_arena *arena) {
  if (function->kind != TT_TRITON_FUNC)
    return true;
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind / 256 == tt_ttng_dialect.id || op->kind == TT_TTG_WARP_ROLES || op->kind == TT_TTG_MEMDESC_REINTERPRET)
      return tt_op_error(op, "%s cannot run on the CPU; compile the kernel's Triton IR instead", op->info->name);
    if (op->kind == TT_TTG_LOCAL_ALLOC && !tt_shared_layout_of(tt_result(op)->type))
      return tt_op_error(op, "a memdesc has no shared layout");
  }
  tt_op **ops = tt_collect_ops(function, arena);
  for (tt_op **next = ops, *op; (op = *next); next++) {
    if (op->kind != TT_TTG_LOCAL_ALLOC)
      retype(tt_results(op));
    for (int r = 0; r < op->num_regions; r++)
      TT_FOR_BLOCKS (block, &op->regions[r])
        retype(tt_block_args(block));
    if (op->kind == TT_ARITH_CONSTANT && tt_is_tensor(tt_result(op)->type))
      tt_arith_constant_set_value(op, tt_dense_reshaped(tt_arith_constant_value(op), tt_result(op)->type));
  }
  for (tt_block *block = function->regions[0].first->next; block; block = block->next)
    retype(tt_block_args(block));
  for (int allocations = 1; allocations >= 0; allocations--)
    for (tt_op **op = ops; *op; op++)
      if (((*op)->kind == TT_TTG_LOCAL_ALLOC) == allocations)
        rewrite(function, *op);
  return true;
}
