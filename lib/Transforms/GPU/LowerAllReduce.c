// Lowers a gpu.all_reduce that all threads reach together. Each subgroup reduces by shuffles and stores its total;
// after a barrier the first subgroup reduces those; after another, all read the result. The result has a place of its
// own, so that a loop needs no third barrier. Values are combined in the order of their threads.

#include "Kernels.h"

enum { MAX_THREADS = 1024 };

static tt_value *run_body(tt_builder *b, const tt_op *op, tt_value *x, tt_value *y) {
  tt_arena arena = {0};
  tt_map map = {.arena = &arena};
  tt_map_put(&map, tt_gpu_all_reduce_body(op)->args[0], x);
  tt_map_put(&map, tt_gpu_all_reduce_body(op)->args[1], y);
  tt_op *copy = tt_scf_execute_region(b, TT_TYPES(x->type));
  tt_clone_region(op->regions, copy->regions, &map);
  tt_arena_free(&arena);
  TT_FOR_BLOCKS (block, copy->regions) {
    tt_op *end = block->last;
    if (end->kind != TT_GPU_YIELD)
      continue;
    tt_builder at_end = tt_builder_before(end);
    tt_scf_yield(&at_end, tt_operands(end));
    tt_erase_op(end);
  }
  return tt_result(copy);
}

static tt_value *combine_if(tt_builder *b, const tt_op *op, tt_value *condition, tt_value *x, tt_value *y) {
  if (!tt_gpu_all_reduce_body(op))
    return tt_arith_select(b, condition, tt_combine_values(b, tt_gpu_all_reduce_op(op), x, y), x);
  tt_op *choice = tt_scf_if(b, TT_TYPES(x->type), condition, true);
  tt_builder then = tt_builder_at_end(tt_scf_if_then(choice)), otherwise = tt_builder_at_end(tt_scf_if_else(choice));
  tt_scf_yield(&then, TT_VALUES(run_body(&then, op, x, y)));
  tt_scf_yield(&otherwise, TT_VALUES(x));
  return tt_result(choice);
}

/// Only the first lane gets the total of the first `width`.
static tt_value *reduce_lanes(tt_builder *b, const tt_op *op, tt_value *value, tt_value *width, int lanes) {
  for (int offset = 1; offset < lanes; offset *= 2) {
    tt_op *shuffle = tt_gpu_shuffle(b, value, tt_constant_i32(b, offset), width, TT_GPU_SHUFFLE_XOR);
    value = combine_if(b, op, shuffle->results[1], value, tt_result(shuffle));
  }
  return value;
}

static tt_builder where(tt_builder *b, tt_value *condition) {
  tt_builder inside = tt_builder_at_end(tt_scf_if_then(tt_scf_if(b, TT_NO_TYPES, condition, false)));
  return tt_builder_before(tt_scf_yield(&inside, TT_NO_VALUES));
}

static void store_in_first_lane(tt_builder *b, tt_value *lane, tt_value *value, tt_value *buffer, tt_value *index) {
  tt_builder inside = where(b, tt_arith_cmpi(b, TT_CMPI_EQ, lane, tt_constant_i32(b, 0)));
  tt_memref_store(&inside, value, buffer, TT_VALUES(index));
}

static tt_value *as_index(tt_builder *b, tt_value *value) { return tt_cast_int(b, value, tt_index_type(b->ctx)); }

static bool lower_all_reduce(tt_rewriter *rw, tt_op *op) {
  int size = ((const tt_subgroups *)tt_rewriter_data(rw))->size, most = MAX_THREADS / size;
  tt_op *kernel = tt_enclosing_kernel(op);
  tt_value *value = tt_gpu_all_reduce_value(op);
  bool has_memory =
      kernel && (kernel->kind == TT_GPU_LAUNCH || (kernel->kind == TT_GPU_FUNC && tt_gpu_func_kernel(kernel)));
  if (!tt_gpu_all_reduce_uniform(op) || !has_memory || tt_is_tensor(value->type))
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_type *type = tt_memref_type(1, (int64_t[]){most + 1}, value->type, NULL, tt_gpu_workgroup_space(b->ctx));
  tt_value *buffer = tt_gpu_add_workgroup_memory(kernel, type), *last = tt_constant_index(b, most);
  tt_thread_place p = tt_build_thread_place(b, size);
  tt_value *lanes = tt_constant_i32(b, size), *subgroup = as_index(b, tt_arith_divui(b, p.thread, lanes));
  store_in_first_lane(b, p.lane, reduce_lanes(b, op, value, p.width, size), buffer, subgroup);
  tt_gpu_barrier(b);

  // With more subgroups than lanes, each lane first combines a run of totals.
  int run = TT_MAX(most / size, 1);
  tt_value *subgroups = tt_arith_ceildivui(b, p.threads, lanes), *length = tt_constant_i32(b, run);
  tt_value *width = tt_arith_ceildivui(b, subgroups, length), *first = tt_arith_muli(b, p.thread, length);
  tt_builder inside = where(b, tt_arith_cmpi(b, TT_CMPI_SLT, p.thread, width));
  tt_value *total = tt_memref_load(&inside, buffer, TT_VALUES(as_index(&inside, first)));
  for (int i = 1; i < run; i++) {
    tt_value *next = tt_arith_addi(&inside, first, tt_constant_i32(&inside, i));
    tt_value *exists = tt_arith_cmpi(&inside, TT_CMPI_SLT, next, subgroups);
    tt_value *index = as_index(&inside, tt_arith_select(&inside, exists, next, first));
    total = combine_if(&inside, op, exists, total, tt_memref_load(&inside, buffer, TT_VALUES(index)));
  }
  store_in_first_lane(&inside, p.thread, reduce_lanes(&inside, op, total, width, TT_MIN(size, most)), buffer, last);
  tt_gpu_barrier(b);
  tt_replace_op(rw, op, tt_memref_load(b, buffer, TT_VALUES(last)));
  return true;
}

void tt_add_all_reduce_patterns(tt_patterns *patterns, tt_subgroups *subgroups) {
  patterns->data = subgroups;
  tt_patterns_add(patterns, TT_GPU_ALL_REDUCE, lower_all_reduce);
}

bool tt_gpu_lower_all_reduce(tt_op *root, const tt_gpu_lower_all_reduce_options *options, tt_arena *arena) {
  (void)arena;
  if (!tt_check_subgroups(root, options->subgroup_size, 32))
    return false;
  tt_patterns patterns = {0};
  tt_add_all_reduce_patterns(&patterns, &(tt_subgroups){.size = (int)options->subgroup_size});
  tt_apply_patterns(root, &patterns);
  return true;
}
