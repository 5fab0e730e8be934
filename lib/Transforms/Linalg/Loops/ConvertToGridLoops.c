// The way to a GPU for ops on buffers that no Triton kernel has taken. Each becomes two nested scf.parallel loops, over
// blocks and threads, and a thread runs the serial loops of one element. A parallel loop of the program's own that
// holds such ops is dealt out in the same way, with an iteration for each thread.

#include "Loops.h"
#include "tt/Transforms/GPU/Lowering.h"
#include "tt/Transforms/Linalg/Passes.h"

enum { MOST_PRIVATE_BYTES = 16 << 10 };

tt_loop_nest tt_build_grid_nest(tt_builder *b, tt_mixed_list ranges, uint32_t serial) {
  tt_mixed_list sizes = {0};
  for (int i = 0; i < ranges.count; i++)
    if (!(serial >> i & 1))
      tt_mixed_push(&sizes, ranges.at[i]);
  tt_grid grid = tt_plan_grid(b, sizes);
  tt_values upper = tt_mixed_to_values(b, ranges);
  tt_value *zero = tt_constant_index(b, 0), *one = tt_constant_index(b, 1), *indices[TT_MAX_DIMS];
  tt_loop_nest nest = {.inside = *b};
  tt_nest_add_loops(&nest, true, 1, &zero, &grid.blocks, &one);
  tt_set_attr(nest.inside.block->region->op, "gpu.grid", tt_unit_attr(b->ctx));
  tt_nest_add_loops(&nest, true, 1, &zero, &grid.threads, &one);
  nest = (tt_loop_nest){.inside = tt_enter_grid(&nest.inside, &grid, nest.counters[0], nest.counters[1], indices)};
  for (int i = 0, next = 0; i < ranges.count; i++)
    if (serial >> i & 1)
      tt_nest_add_loops(&nest, false, 1, &zero, upper.at + i, &one);
    else
      nest.counters[nest.depth++] = indices[next++];
  return nest;
}

static bool is_linalg(const tt_op *op) {
  return tt_has_trait(op, TT_TRAIT_ON_MEM_REFS) && op->kind != TT_TRITON_LAUNCH && tt_is_on_buffers(op);
}

static bool can_pass(const tt_value *value) {
  tt_strides strides;
  tt_type *type = value->type;
  return tt_is_memref(type) ? tt_memref_strides(type, &strides) && tt_storage_bytes(type->element)
                            : tt_storage_bytes(type);
}

/// NULL if a thread can run all that `op` holds; else why not.
static const char *obstacle(const tt_op *op) {
  for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner)) {
    tt_type *type = inner->num_results ? tt_result(inner)->type : NULL;
    if ((inner->kind == TT_MEMREF_ALLOC || inner->kind == TT_MEMREF_ALLOCA) &&
        (type->encoding || !tt_has_static_shape(type) ||
         type->num_elements > MOST_PRIVATE_BYTES / TT_MAX(tt_storage_bytes(type->element), 1)))
      return "it allocates memory that is large or of dynamic size";
    if (inner->kind == TT_FUNC_CALL || inner->kind == TT_FUNC_CALL_INDIRECT || inner->kind == TT_VECTOR_PRINT ||
        inner->kind == TT_MEMREF_RESHAPE || inner->kind == TT_TRITON_LAUNCH || inner->kind >> 8 == TT_GPU_LAUNCH >> 8 ||
        (inner != op && inner->kind == TT_TM_TENSOR_SORT))
      return "it holds what only the host can do";
    for (int i = 0; i < inner->num_operands; i++)
      if (!tt_is_defined_within(inner->operands[i], op) && !can_pass(inner->operands[i]))
        return "it takes a value that a launch cannot pass";
  }
  return NULL;
}

/// Outlining would give the kernel a copy.
static void keep_globals_outside(tt_op *outer, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(outer, arena); *op; op++)
    if ((*op)->kind == TT_MEMREF_GET_GLOBAL)
      tt_move_before(*op, outer);
}

static bool is_worth_a_grid(const tt_op *op) {
  if ((op->kind != TT_SCF_PARALLEL && op->kind != TT_SCF_FORALL) || op->num_results || obstacle(op))
    return false;
  TT_FOR_NESTED_OPS (inner, op)
    if (is_linalg(inner))
      return true;
  return false;
}

static void deal_out(tt_op *loop) {
  tt_builder b = tt_builder_before(loop);
  tt_values range[3];
  for (int i = 0; i < 3; i++)
    range[i] =
        loop->kind == TT_SCF_FORALL ? tt_mixed_to_values(&b, tt_mixed_operands(loop, i)) : tt_operand_group(loop, i);
  tt_mixed_list trips = {0};
  for (int d = 0; d < range[0].count; d++) {
    tt_value *count = tt_arith_ceildivsi(&b, tt_arith_subi(&b, range[1].at[d], range[0].at[d]), range[2].at[d]);
    tt_mixed_push(&trips, tt_mixed_of(tt_arith_maxsi(&b, count, tt_constant_index(&b, 0))));
  }
  tt_loop_nest nest = tt_build_grid_nest(&b, trips, 0);
  for (int d = 0; d < nest.depth; d++)
    nest.counters[d] =
        tt_arith_addi(&nest.inside, range[0].at[d], tt_arith_muli(&nest.inside, nest.counters[d], range[2].at[d]));
  tt_scf_move_ops(&nest.inside, loop->regions[0].first, tt_nest_counters(&nest));
  tt_erase_op(loop);
}

static bool is_strided_copy(const tt_op *op) {
  return op->kind == TT_MEMREF_COPY && tt_is_memref(op->operands[0]->type) && tt_is_memref(op->operands[1]->type) &&
         (op->operands[0]->type->encoding || op->operands[1]->type->encoding) && !obstacle(op);
}

static void convert_within(tt_op *parent, bool has_launches, tt_arena *arena) {
  for (int r = 0; r < parent->num_regions; r++)
    TT_FOR_BLOCKS (block, &parent->regions[r])
      TT_FOR_OPS_SAFE (op, block) {
        if (has_launches && is_strided_copy(op)) {
          tt_builder b = tt_builder_before(op);
          tt_lower_to_loops(tt_linalg_copy(&b, op->operands[0], op->operands[1]), TT_GRID_LOOPS, arena);
          tt_erase_op(op);
        } else if (is_linalg(op) && obstacle(op)) {
          tt_op_remark(op, "%s runs on the host: %s", op->info->name, obstacle(op));
        } else if (is_linalg(op)) {
          tt_lower_to_loops(op, TT_GRID_LOOPS, arena);
        } else if (is_worth_a_grid(op)) {
          deal_out(op);
        } else if (op->kind != TT_GPU_LAUNCH) {
          convert_within(op, has_launches, arena);
        }
      }
}

bool tt_convert_linalg_to_grid_loops(tt_op *function, tt_arena *arena) {
  if (function->kind != TT_FUNC_FUNC || tt_parent_op(function)->kind == TT_GPU_MODULE)
    return true;
  bool has_launches = false;
  TT_FOR_NESTED_OPS (op, function)
    has_launches |= op->kind == TT_TRITON_LAUNCH || is_linalg(op);
  convert_within(function, has_launches, arena);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if ((*op)->kind == TT_SCF_PARALLEL && tt_op_attr(*op, "gpu.grid"))
      keep_globals_outside(*op, arena);
  return true;
}
