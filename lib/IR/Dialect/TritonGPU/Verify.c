// The rules of layout conversions, shared memory and warp roles.

#include "../Checks.h"

enum { MAX_WARPS = 32, MIN_REGISTERS = 24, MAX_REGISTERS = 256, REGISTER_STEP = 8, MAX_COPY_BYTES = 16 };

static bool check_transfer(const tt_op *op, tt_type *tensor, tt_type *other) {
  if (!tensor->encoding || !other->encoding)
    return tt_op_error(op, "the tensors of %s need layouts", op->info->name);
  return tt_check_same_tile(op, tensor, other);
}

bool tt_ttg_transfer_verify(tt_op *op) {
  return !op->num_operands ||
         check_transfer(op, op->operands[0]->type, (op->num_results ? tt_result(op) : op->operands[1])->type);
}

bool tt_ttg_local_load_verify(tt_op *op) {
  tt_ints offsets = tt_ttg_local_load_offsets(op);
  if (!offsets.count)
    return tt_ttg_transfer_verify(op);
  tt_type *whole = tt_ttg_local_load_src(op)->type, *part = tt_result(op)->type;
  bool fits = part->encoding && part->element == whole->element && part->rank == whole->rank &&
              offsets.count == part->rank && tt_shared_layout_of(whole)->shape.rank == whole->rank;
  for (int i = 0; fits && i < offsets.count; i++)
    fits =
        offsets.at[i] >= 0 && offsets.at[i] % part->shape[i] == 0 && offsets.at[i] + part->shape[i] <= whole->shape[i];
  return tt_check_conversion(op, fits, "it reads a part of one stage, from multiples of the part's sizes");
}

bool tt_ttg_local_load_part_verify(tt_op *op) {
  tt_type *whole = tt_ttg_local_load_part_src(op)->type, *part = tt_result(op)->type;
  bool fits = part->encoding && part->element == whole->element && part->rank == whole->rank &&
              tt_shared_layout_of(whole)->shape.rank == whole->rank;
  for (int i = 0; fits && i < part->rank; i++)
    fits = part->shape[i] <= whole->shape[i];
  return tt_check_conversion(op, fits, "it reads a part of one stage");
}

bool tt_ttg_memdesc_index_verify(tt_op *op) {
  tt_type *all = tt_ttg_memdesc_index_src(op)->type;
  return tt_check_conversion(op,
                             all->rank > tt_shared_layout_of(all)->shape.rank &&
                                 tt_result(op)->type ==
                                     tt_memdesc_type(all->rank - 1, all->shape + 1, all->element, all->encoding),
                             "it drops a first dimension that counts stages, and keeps the layout");
}

bool tt_ttg_memdesc_trans_verify(tt_op *op) {
  tt_type *from = tt_ttg_memdesc_trans_src(op)->type, *to = tt_result(op)->type;
  tt_ints order = tt_ttg_memdesc_trans_order(op);
  if (!tt_check_conversion(op, from->rank == tt_shared_layout_of(from)->shape.rank, "it takes one stage") ||
      !tt_check_permutation(op, order, from->rank))
    return false;
  int dims[TT_MAX_RANK] = {0};
  for (int i = 0; i < order.count; i++)
    dims[i] = (int)order.at[i];
  tt_shared_layout layout = tt_shared_transpose(tt_shared_layout_of(from), dims);
  return tt_check_conversion(op,
                             to->rank == from->rank && to->element == from->element &&
                                 to->encoding == tt_shared_layout_attr(to->ctx, &layout),
                             "the result has the transposed shape and layout");
}

bool tt_ttg_memdesc_reinterpret_verify(tt_op *op) {
  tt_type *from = tt_ttg_memdesc_reinterpret_src(op)->type, *to = tt_result(op)->type;
  bool are_stages =
      from->rank == tt_shared_layout_of(from)->shape.rank && to->rank == tt_shared_layout_of(to)->shape.rank;
  return tt_check_conversion(op, are_stages, "it takes one stage") &&
         tt_check_conversion(op, tt_tile_bytes(to) <= tt_tile_bytes(from), "the result is no larger");
}

bool tt_ttg_async_copy_global_to_local_verify(tt_op *op) {
  tt_type *pointers = tt_ttg_async_copy_global_to_local_src(op)->type;
  if (!tt_is_tensor(pointers))
    return tt_op_error(op, "%s takes a tensor of pointers, not %s", op->info->name, tt_type_text(pointers));
  tt_type *tile = tt_pointee_like(pointers);
  if (!check_transfer(op, tile, tt_ttg_async_copy_global_to_local_dst(op)->type))
    return false;
  int64_t run = tt_ttg_async_copy_global_to_local_contiguity(op);
  bool by_elements = tt_ttg_async_copy_global_to_local_by_elements(op);
  int most = (int)TT_MIN(MAX_COPY_BYTES / tt_element_bytes(tile),
                         by_elements ? tile->num_elements : tt_layout_registers(tt_layout_of(tile)));
  return (tt_is_power_of_two(run) && run <= most) ||
         tt_op_error(op, "the contiguity of %s must be a power of two up to %d", op->info->name, most);
}

static bool check_role(const tt_op *op, int role) {
  int64_t warps = tt_ttg_warp_roles_warps(op).at[role];
  if (!tt_is_power_of_two(warps) || warps > MAX_WARPS)
    return tt_op_error(op, "a role has 1, 2, 4, 8, 16 or 32 warps, not %" PRId64, warps);
  tt_ints registers = tt_ttg_warp_roles_registers(op);
  if (registers.count &&
      (registers.at[role] % REGISTER_STEP || registers.at[role] < MIN_REGISTERS || registers.at[role] > MAX_REGISTERS))
    return tt_op_error(op, "a role's registers are a multiple of 8 from 24 to 256");
  return tt_check_region(op, role, (tt_region_rule){.terminator = TT_TTG_WARP_RETURN});
}

bool tt_ttg_warp_roles_verify(tt_op *op) {
  tt_ints warps = tt_ttg_warp_roles_warps(op), registers = tt_ttg_warp_roles_registers(op);
  if (tt_parent_op(op)->kind != TT_TRITON_FUNC || op->next->kind != TT_TRITON_RETURN || !op->num_regions)
    return tt_op_error(op, "ttg.warp_roles has a region for each role, and stands just before its kernel's return");
  if (!tt_check_count(op, "warp counts", warps.count, op->num_regions) ||
      (registers.count && !tt_check_count(op, "register counts", registers.count, op->num_regions)))
    return false;
  int64_t total = 0;
  for (int role = 0; role < op->num_regions; total += warps.at[role++])
    if (!check_role(op, role))
      return false;
  return total <= tt_num_warps(op) ||
         tt_op_error(op, "the roles take %" PRId64 " warps, but " TT_NUM_WARPS_ATTR " is %d", total, tt_num_warps(op));
}

bool tt_ttg_use_stages_verify(tt_op *op) {
  tt_values buffers = tt_ttg_use_stages_buffers(op);
  int64_t most = INT64_MAX;
  for (int i = 0; i < buffers.count; i++) {
    tt_op *made = tt_defined_by(buffers.at[i], TT_TTG_LOCAL_ALLOC);
    tt_type *type = buffers.at[i]->type;
    const tt_shared_layout *layout = tt_shared_layout_of(type);
    if (!made || made->block != op->block || made->num_operands || !layout || type->rank == layout->shape.rank)
      return tt_op_error(op, "%s takes new, empty buffers of several stages", op->info->name);
    TT_FOR_USES (use, buffers.at[i]) {
      tt_op *user = tt_ancestor_in_block(use->op, op->block);
      if (user == op ? use->index != 1 + i : user && tt_is_before(user, op))
        return tt_op_error(op, "%s must be the first to use each of its buffers", op->info->name);
    }
    int64_t bytes = type->num_elements / TT_MAX(type->shape[0], 1) * tt_element_bytes(type);
    if (bytes > most)
      return tt_op_error(op, "the buffers of %s must come in the order of falling stage sizes", op->info->name);
    most = bytes;
  }
  return true;
}
