// Ids, shuffles and printing.

#include "Lowering.h"

#include <string.h>

enum { FIRST_WITH_CLUSTERS = 90 };

static tt_value *subgroup_id(lowering *l, int kind) {
  tt_builder *b = &l->b;
  tt_thread_place p = tt_build_thread_place(b, l->chip->warp_size);
  tt_value *size = tt_constant_i32(b, l->chip->warp_size);
  tt_value *id = kind == TT_GPU_LANE_ID         ? p.lane
                 : kind == TT_GPU_SUBGROUP_ID   ? tt_arith_divui(b, p.thread, size)
                 : kind == TT_GPU_NUM_SUBGROUPS ? tt_arith_ceildivui(b, p.threads, size)
                                                : size;
  return tt_cast_int(b, id, tt_index_type(b->ctx));
}

static tt_value *cluster_id(lowering *l, const tt_op *op) {
  tt_builder *b = &l->b;
  tt_gpu_dimension dim = (tt_gpu_dimension)tt_attr_int(tt_op_attr(op, "dimension"));
  if (l->chip->vendor != TT_NVIDIA || l->chip->capability < FIRST_WITH_CLUSTERS) {
    l->failed = !tt_op_error(op, "%s has no clusters", l->chip->name);
    return NULL;
  }
  tt_value *size = tt_gpu_cluster_dim_blocks(b, dim);
  switch (op->kind) {
  case TT_GPU_CLUSTER_ID: return tt_arith_divui(b, tt_gpu_block_id(b, dim), size);
  case TT_GPU_CLUSTER_DIM: return tt_arith_divui(b, tt_gpu_grid_dim(b, dim), size);
  case TT_GPU_CLUSTER_BLOCK_ID: return tt_arith_remui(b, tt_gpu_block_id(b, dim), size);
  default: return size;
  }
}

/// NVIDIA's lanes wait for all that a shuffle names, so its emitter is told the width.
static tt_value *word_from(lowering *l, tt_value *word, tt_value *source, tt_value *width) {
  if (l->chip->vendor != TT_NVIDIA || tt_is_int(width, l->chip->warp_size))
    return tt_simt_shuffle(&l->b, TT_SHUFFLE_IDX, word, source);
  return tt_result(tt_gpu_shuffle(&l->b, word, source, width, TT_GPU_SHUFFLE_IDX));
}

static tt_value *number_from(lowering *l, tt_value *number, tt_value *source, tt_value *width) {
  tt_builder *b = &l->b;
  tt_type *i32 = tt_i32(b->ctx), *i64 = tt_i64(b->ctx);
  tt_value *low = word_from(l, tt_with_bits(b, number, i32), source, width);
  if (number->type->scalar.width <= 32)
    return tt_with_bits(b, low, number->type);
  tt_value *half = tt_constant_i64(b, 32), *high = tt_arith_shrui(b, tt_with_bits(b, number, i64), half);
  high = tt_with_bits(b, word_from(l, tt_with_bits(b, high, i32), source, width), i64);
  high = tt_arith_shli(b, high, half);
  return tt_with_bits(b, tt_arith_ori(b, high, tt_with_bits(b, low, i64)), number->type);
}

static tt_value *value_from(lowering *l, tt_value *value, tt_value *source, tt_value *width) {
  tt_value **lanes = TT_NEW_ARRAY(l->arena, tt_value *, value->type->num_elements);
  for (int64_t i = 0; i < value->type->num_elements; i++)
    lanes[i] = number_from(l, tt_element_at(&l->b, value, i), source, width);
  return tt_from_lanes(&l->b, value->type, lanes);
}

static void lower_shuffle(lowering *l, tt_op *op) {
  tt_builder *b = &l->b;
  tt_value *lane = tt_build_thread_place(b, l->chip->warp_size).lane, *source = tt_gpu_shuffle_offset(op);
  tt_gpu_shuffle_kind mode = tt_gpu_shuffle_mode(op);
  if (mode != TT_GPU_SHUFFLE_IDX)
    source = (mode == TT_GPU_SHUFFLE_XOR  ? tt_arith_xori
              : mode == TT_GPU_SHUFFLE_UP ? tt_arith_subi
                                          : tt_arith_addi)(b, lane, source);
  tt_value *width = tt_arith_minsi(b, tt_gpu_shuffle_width(op), tt_constant_i32(b, l->chip->warp_size));
  width = tt_arith_maxsi(b, width, tt_constant_i32(b, 0));
  tt_value *is_valid = tt_arith_cmpi(b, TT_CMPI_ULT, source, width), *value = tt_unwrap(b, tt_gpu_shuffle_value(op));
  source = tt_arith_select(b, is_valid, source, lane);
  value = tt_wrap(b, value_from(l, value, source, width), tt_result(op)->type);
  tt_replace_results(NULL, op, TT_VALUES(value, is_valid));
}

/// A bit for each lane that is here, as an i64.
static tt_value *active_lanes(tt_builder *b, const tt_chip *chip) {
  tt_value *yes = tt_constant_bool(b, true);
  if (chip->vendor == TT_AMD)
    return tt_triton_extern_elementwise(b, tt_i64(b->ctx), TT_VALUES(yes), "", "", "llvm.amdgcn.ballot.i64", false);
  if (chip->vendor == TT_INTEL) { // of cl_khr_subgroup_non_uniform_arithmetic
    tt_value *lane = tt_build_thread_place(b, chip->warp_size).lane;
    tt_value *own = tt_arith_shli(b, tt_constant_i32(b, 1), lane);
    tt_value *all = tt_triton_extern_elementwise(b, own->type, TT_VALUES(own), "", "",
                                                 "_Z31sub_group_non_uniform_reduce_orj", false);
    return tt_arith_extui(b, tt_i64(b->ctx), all);
  }
  tt_op *read =
      tt_triton_elementwise_inline_asm(b, TT_TYPES(tt_i32(b->ctx)), "activemask.b32 $0;", "=r", false, 1, TT_NO_VALUES);
  return tt_arith_extui(b, tt_i64(b->ctx), tt_result(read));
}

void tt_add_uniform_reduction(const tt_chip *chip, tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_value *active = active_lanes(&b, chip),
           *all = tt_constant_bits(&b, active->type, UINT64_MAX >> (64 - chip->warp_size));
  tt_op *choice = tt_scf_if(&b, TT_TYPES(tt_result(op)->type), tt_arith_cmpi(&b, TT_CMPI_EQ, active, all), true);
  tt_replace_all_uses(tt_result(op), tt_result(choice));
  b = tt_builder_at_end(tt_scf_if_then(choice));
  tt_op *uniform = tt_build_like(&b, op, tt_operands(op), TT_TYPES(tt_result(op)->type));
  tt_gpu_subgroup_reduce_set_uniform(uniform, true);
  tt_scf_yield(&b, tt_results(uniform));
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_move_before(op, tt_scf_yield(&b, tt_results(op)));
}

/// Each lane reads all the active ones of its cluster in turn.
static void lower_divergent_reduction(lowering *l, tt_op *op) {
  tt_builder *b = &l->b;
  int64_t size = tt_attr_int_or(tt_op_attr(op, "cluster_size"), l->chip->warp_size);
  int64_t stride = tt_gpu_subgroup_reduce_cluster_stride(op);
  if (size * stride > l->chip->warp_size) {
    l->failed = !tt_op_error(op, "on %s, a cluster of gpu.subgroup_reduce has at most %d lanes", l->chip->name,
                             l->chip->warp_size);
    return;
  }
  tt_value *lane = tt_build_thread_place(b, l->chip->warp_size).lane, *active = active_lanes(b, l->chip);
  tt_value *first = tt_arith_andi(b, lane, tt_constant_i32(b, ~((size - 1) * stride)));
  tt_value *value = tt_unwrap(b, op->operands[0]), *total = value, *seen = tt_constant_bool(b, false);
  for (int64_t i = 0; i < size; i++) {
    tt_value *other = tt_arith_addi(b, first, tt_constant_i32(b, i * stride));
    tt_value *is_here = tt_with_bits(b, tt_arith_shrui(b, active, tt_with_bits(b, other, active->type)), seen->type);
    other = tt_arith_select(b, is_here, other, lane);
    tt_value *term = value_from(l, value, other, tt_constant_i32(b, 0));
    term = tt_arith_select(b, seen, tt_combine_values(b, tt_gpu_subgroup_reduce_op(op), total, term), term);
    total = tt_arith_select(b, is_here, term, total);
    seen = tt_arith_ori(b, seen, is_here);
  }
  tt_replace_op(NULL, op, tt_wrap(b, total, tt_result(op)->type));
}

/// As C passes it, but with integers of 64 bits.
static tt_value *printed(tt_builder *b, tt_value *x, char conversion) {
  tt_type *f64 = tt_float_type(b->ctx, TT_F64), *i64 = tt_i64(b->ctx);
  if (tt_is_float_like(x->type))
    return x->type == f64 ? x : tt_arith_extf(b, f64, x);
  return strchr("di", conversion) ? tt_cast_int(b, x, i64)
                                  : tt_with_bits(b, x, conversion == 'c' ? tt_i32(b->ctx) : i64);
}

static void lower_printf(lowering *l, tt_op *op) {
  tt_text format = {0};
  tt_value **arguments = NULL;
  tt_text_puts(&format, "");
  for (const char *at = tt_gpu_printf_format(op); *at && !l->failed;) {
    size_t length = *at != '%' ? 1 : at[1] == '%' ? 2 : 1 + strspn(at + 1, "-+ #.0123456789");
    tt_text_append(&format, at, length);
    bool converts = *at == '%' && at[1] != '%';
    at += length;
    if (!converts)
      continue;
    at += strspn(at, "hljztL");
    tt_value *x = arrlen(arguments) < op->num_operands ? tt_unwrap(&l->b, op->operands[arrlen(arguments)]) : NULL;
    if (!x || !*at || !strchr(tt_is_float_like(x->type) ? "aAeEfFgG" : "diouxXcp", *at) || tt_is_shaped(x->type) ||
        !tt_is_number_like(x->type)) {
      l->failed = !tt_op_error(op, "the format does not fit its arguments, which must be numbers");
      break;
    }
    arrput(arguments, printed(&l->b, x, *at));
    tt_text_printf(&format, "%s%c", strchr("diouxX", *at) ? "ll" : "", *at);
    at++;
  }
  if (!l->failed) {
    tt_simt_printf(&l->b, format.chars, tt_values_of(arguments));
    tt_erase_op(op);
  }
  tt_text_free(&format);
  arrfree(arguments);
}

static void lower_print(lowering *l, tt_op *op) {
  tt_value *source = tt_vector_print_source(op);
  int count = source ? (int)source->type->num_elements : 0;
  tt_value **lanes = TT_NEW_ARRAY(l->arena, tt_value *, count);
  for (int i = 0; i < count; i++)
    lanes[i] = tt_element_at(&l->b, tt_unwrap(&l->b, source), i);
  tt_text format = {0};
  tt_vector_print_format(op, &format);
  tt_op *call = tt_gpu_printf(&l->b, format.chars, (tt_values){lanes, count});
  tt_text_free(&format);
  lower_printf(l, call);
  tt_erase_op(op);
}

bool tt_lower_thread_op(lowering *l, tt_op *op) {
  tt_value *id;
  switch (op->kind) {
  case TT_GPU_LANE_ID:
  case TT_GPU_SUBGROUP_ID:
  case TT_GPU_NUM_SUBGROUPS:
  case TT_GPU_SUBGROUP_SIZE: tt_replace_op(NULL, op, subgroup_id(l, op->kind)); break;
  case TT_GPU_CLUSTER_ID:
  case TT_GPU_CLUSTER_DIM:
  case TT_GPU_CLUSTER_BLOCK_ID:
  case TT_GPU_CLUSTER_DIM_BLOCKS:
    if ((id = cluster_id(l, op)))
      tt_replace_op(NULL, op, id);
    break;
  case TT_GPU_SHUFFLE: lower_shuffle(l, op); break;
  case TT_GPU_PRINTF: lower_printf(l, op); break;
  case TT_GPU_SUBGROUP_REDUCE: lower_divergent_reduction(l, op); break;
  case TT_VECTOR_PRINT: lower_print(l, op); break;
  case TT_GPU_ALL_REDUCE: l->failed = !tt_op_error(op, "only a kernel can hold gpu.all_reduce"); break;
  case TT_GPU_LAUNCH:
  case TT_GPU_LAUNCH_FUNC: l->failed = !tt_op_error(op, "only the host can launch a kernel"); break;
  default: return false;
  }
  return true;
}
