// The operands that NVIDIA's instructions take, as in the PTX ISA.

#include "../Checks.h"

enum {
  MAX_BARRIER_COUNT = (1 << 20) - 1,
  MAX_TMA_RANK = 5,
  MMA_ACCUMULATORS = 4,
  VOLTA_ACCUMULATORS = 8,
  MAX_WGMMA_ACCUMULATORS = 128
};

static int64_t total_bits(tt_type *type) { return type->num_elements * tt_element_bits(type); }

bool tt_ptx_matrices_verify(tt_op *op) {
  int64_t bits = total_bits((op->num_results ? tt_result(op) : tt_ptx_stmatrix_value(op))->type);
  return bits == 32 || bits == 64 || bits == 128 ||
         tt_op_error(op, "%s moves 1, 2 or 4 registers of 32 bits", op->info->name);
}

static bool check_elements(const tt_op *op, tt_type *a, tt_type *b, tt_type *c) {
  int bits = a->scalar.width;
  bool floats = a->kind == TT_TYPE_FLOAT && (c == tt_f32(c->ctx) || c == tt_float_type(c->ctx, TT_F16) || bits == 64);
  bool integers = a->kind == TT_TYPE_INTEGER && bits == 8 && c == tt_i32(c->ctx);
  return ((floats || integers) && bits >= 8 && (a == b || (bits == 8 && b->kind == a->kind && b->scalar.width == 8))) ||
         tt_op_error(op, "%s cannot multiply %s by %s into %s", op->info->name, tt_type_text(a), tt_type_text(b),
                     tt_type_text(c));
}

bool tt_ptx_mma_verify(tt_op *op) {
  tt_type *a = tt_ptx_mma_a(op)->type, *b = tt_ptx_mma_b(op)->type, *c = tt_ptx_mma_c(op)->type;
  if (!check_elements(op, a->element, b->element, c->element))
    return false;
  if (c->num_elements == VOLTA_ACCUMULATORS && a == b && a == tt_vector_type(4, tt_float_type(a->ctx, TT_F16)))
    return true;
  if (tt_ptx_mma_a_by_columns(op) || tt_ptx_mma_b_by_rows(op))
    return tt_op_error(op, "only the m8n8k4 of f16 takes A by columns or B by rows");
  if (c->num_elements == 2 && a == b && total_bits(a) == (tt_is_integer_like(a) ? 32 : 64) &&
      (tt_is_integer_like(a) || a->num_elements == 1))
    return true;
  return (total_bits(b) % 32 == 0 && a->num_elements == 2 * b->num_elements && c->num_elements == MMA_ACCUMULATORS) ||
         tt_op_error(
             op,
             "these fragments are those of no mma.sync; in m16n8, a has twice the registers of b, and c 4 elements");
}

bool tt_ptx_wgmma_verify(tt_op *op) {
  tt_type *a = tt_ptx_wgmma_a(op)->type, *c = tt_ptx_wgmma_c(op)->type, *element = tt_ptx_wgmma_a_type(op);
  if (!check_elements(op, element, tt_ptx_wgmma_b_type(op), c->element))
    return false;
  if (tt_is_vector(a) ? total_bits(a) != 128 || tt_element_bits(a) != element->scalar.width : a != tt_i64(a->ctx))
    return tt_op_error(op, "the a of ptx.wgmma is an i64 descriptor or 128 bits of its elements, not %s",
                       tt_type_text(a));
  if ((tt_ptx_wgmma_trans_a(op) || tt_ptx_wgmma_trans_b(op)) && element->scalar.width != 16)
    return tt_op_error(op, "ptx.wgmma transposes only elements of 16 bits");
  return (c->num_elements % MMA_ACCUMULATORS == 0 && c->num_elements <= MAX_WGMMA_ACCUMULATORS) ||
         tt_op_error(op, "the accumulator of ptx.wgmma has a multiple of 4 elements, up to %d", MAX_WGMMA_ACCUMULATORS);
}

bool tt_ptx_wgmma_wait_verify(tt_op *op) { return tt_simt_registers_verify(op) && tt_wait_verify(op); }

bool tt_ptx_cp_async_verify(tt_op *op) {
  tt_type *to = tt_ptx_cp_async_dst(op)->type, *from = tt_ptx_cp_async_src(op)->type;
  int64_t bytes = tt_ptx_cp_async_bytes(op);
  if (to->num_elements != from->num_elements || tt_element_type(to)->address_space != TT_SHARED_SPACE ||
      tt_element_type(from)->address_space != TT_GLOBAL_SPACE)
    return tt_op_error(op, "ptx.cp_async takes as many shared addresses as global ones");
  return bytes == 4 || bytes == 8 || bytes == 16 || tt_op_error(op, "ptx.cp_async copies 4, 8 or 16 bytes");
}

bool tt_ptx_cluster_barrier_verify(tt_op *op) {
  return !tt_ptx_cluster_barrier_arrive(op) || !tt_ptx_cluster_barrier_wait(op) ||
         tt_op_error(op, "ptx.cluster_barrier takes `arrive` or `wait`; with neither, it does both");
}

bool tt_ptx_mbarrier_init_verify(tt_op *op) {
  return tt_check_range(op, "count", tt_ptx_mbarrier_init_count(op), 1, MAX_BARRIER_COUNT);
}

bool tt_ptx_mbarrier_arrive_verify(tt_op *op) {
  return tt_check_range(op, "bytes", tt_ptx_mbarrier_arrive_bytes(op), 0, MAX_BARRIER_COUNT);
}

bool tt_ptx_tma_verify(tt_op *op) {
  bool loads = op->kind == TT_PTX_TMA_LOAD;
  tt_values indices = loads ? tt_ptx_tma_load_indices(op) : tt_ptx_tma_store_indices(op);
  return tt_check_range(op, "rank", indices.count, 1, MAX_TMA_RANK) &&
         (!loads || tt_check_range(op, "multicast", tt_ptx_tma_load_multicast(op), 0, UINT16_MAX));
}

static bool check_one_address(const tt_op *op, const tt_value *address) {
  return !tt_is_shaped(address->type) || tt_op_error(op, "%s takes single addresses", op->info->name);
}

bool tt_ptx_claim_tensor_maps_verify(tt_op *op) {
  return check_one_address(op, tt_result(op)) &&
         tt_check_range(op, "count", tt_ptx_claim_tensor_maps_count(op), 1, TT_MAX_BUILT_MAPS);
}

bool tt_ptx_build_tensor_map_verify(tt_op *op) {
  int64_t bytes = tt_ptx_build_tensor_map_bytes(op);
  if (!tt_is_power_of_two(bytes) || bytes > 8)
    return tt_op_error(op, "an element of a tensor map has 1, 2, 4 or 8 bytes");
  return check_one_address(op, tt_ptx_build_tensor_map_base(op)) &&
         check_one_address(op, tt_ptx_build_tensor_map_room(op)) &&
         tt_check_range(op, "slot", tt_ptx_build_tensor_map_slot(op), 0, TT_MAX_BUILT_MAPS - 1) &&
         tt_check_tensor_map(op, tt_ptx_build_tensor_map_shape(op), tt_ptx_build_tensor_map_strides(op),
                             tt_ptx_build_tensor_map_box(op), tt_ptx_build_tensor_map_swizzle(op));
}

bool tt_ptx_setmaxnreg_verify(tt_op *op) {
  int64_t count = tt_ptx_setmaxnreg_count(op);
  return (count >= 24 && count <= 256 && count % 8 == 0) ||
         tt_op_error(op, "ptx.setmaxnreg takes a multiple of 8 from 24 to 256");
}
