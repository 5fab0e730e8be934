// Tensor maps that a warp role builds. Publishing one takes microseconds, more than a ring can cover. So the role
// records what each map was built from, behind its draft, and keeps the map while that stays the same.

#include "Lowering.h"

enum { WORD_BYTES = 8 };

static tt_value *record_word(tt_lowering *l, const tt_op *build, int word) {
  tt_value *staging = tt_lowered(l, tt_ttng_build_tensor_map_staging(build));
  return tt_simt_ptradd(l->b, staging, tt_constant_i32(l->b, TT_TENSOR_MAP_BYTES + word * WORD_BYTES), 1);
}

/// The buffer must be the op's own, and exist when its role starts.
static bool has_record(const tt_op *build) {
  tt_value *staging = tt_ttng_build_tensor_map_staging(build);
  tt_op *roles = tt_parent_op(build);
  while (roles->kind != TT_TTG_WARP_ROLES)
    roles = tt_parent_op(roles);
  return staging->type->num_elements == TT_MAP_STAGING_BYTES && tt_has_one_use(staging) &&
         tt_defined_by(staging, TT_TTG_LOCAL_ALLOC) && !tt_is_defined_within(staging, roles);
}

/// A record's first word says whether there is a map. Operand i follows as word 1 + i, if it can change.
static bool is_recorded(const tt_op *build, int operand) {
  tt_value *value = build->operands[operand];
  return value != tt_ttng_build_tensor_map_staging(build) && !tt_constant_attr(value);
}

static void clear_record(tt_lowering *l, const tt_op *build) {
  tt_value *zero = tt_constant_i64(l->b, 0), *leader = tt_emit_leader(l);
  for (int word = 0; word <= build->num_operands; word++)
    if (!word || is_recorded(build, word - 1))
      tt_simt_store(l->b, record_word(l, build, word), zero, leader);
}

/// Returns the number of maps.
static int clear_records(tt_lowering *l, const tt_block *role) {
  int count = 0;
  TT_FOR_OPS (outer, role)
    for (const tt_op *op = outer; op; op = tt_next_nested_op(outer, op)) {
      count += op->kind == TT_TTNG_BUILD_TENSOR_MAP;
      if (op->kind == TT_TTNG_BUILD_TENSOR_MAP && has_record(op))
        clear_record(l, op);
    }
  return count;
}

bool tt_lower_with_maps(tt_lowering *l, const tt_block *role) {
  int count = clear_records(l, role);
  if (!count)
    return tt_lower_body(l, role);
  tt_builder *b = l->b;
  tt_value *room =
      tt_ptx_claim_tensor_maps(b, tt_address_type(b->ctx, TT_GLOBAL_SPACE), tt_emit_thread_is(l, ~0u, 0), count);
  l->map_room = TT_NEW(l->arena, tt_map_room);
  l->map_room->address = tt_simt_shuffle(b, TT_SHUFFLE_IDX, room, tt_constant_i32(b, 0));
  tt_simt_warp_barrier(b);
  if (!tt_lower_body(l, role))
    return false;
  tt_ptx_release_tensor_maps(b, l->map_room->address, tt_emit_leader(l));
  return true;
}

/// Whether the leader replaces a word of the record by another.
static tt_value *exchange(tt_lowering *l, const tt_op *build, int word, tt_value *value, tt_value *leader) {
  tt_value *address = record_word(l, build, word), *old = tt_simt_load(l->b, value->type, address, leader, NULL);
  tt_simt_store(l->b, address, value, leader);
  return tt_arith_cmpi(l->b, TT_CMPI_NE, old, value);
}

/// True in the leader if the record is empty, or has other operands.
static tt_value *update_record(tt_lowering *l, const tt_op *build, tt_value *leader) {
  tt_builder *b = l->b;
  tt_value *changes = exchange(l, build, 0, tt_constant_i64(b, 1), leader);
  for (int i = 0; i < build->num_operands; i++) {
    if (!is_recorded(build, i))
      continue;
    tt_value *value = tt_lowered(l, build->operands[i]);
    value = tt_is_integer_like(value->type) ? value : tt_simt_ptr_to_int(b, tt_i64(b->ctx), value);
    changes = tt_arith_ori(b, changes, exchange(l, build, 1 + i, value, leader));
  }
  return tt_arith_andi(b, changes, leader);
}

static bool lower_build_map(tt_lowering *l, tt_op *op) {
  if (!l->map_room)
    return tt_op_error(op, "only a warp role can build a tensor map");
  tt_value *base = tt_ttng_build_tensor_map_base(op), *builds = tt_emit_leader(l);
  builds = has_record(op) ? update_record(l, op, builds) : builds;
  tt_value *map = tt_ptx_build_tensor_map(
      l->b, tt_lowered(l, base), tt_lowered_values(l, tt_ttng_build_tensor_map_shape(op)),
      tt_lowered_values(l, tt_ttng_build_tensor_map_strides(op)), tt_lowered(l, tt_ttng_build_tensor_map_staging(op)),
      l->map_room->address, builds, tt_ttng_build_tensor_map_box(op), tt_ttng_build_tensor_map_swizzle(op),
      tt_element_bytes(base->type->element), l->map_room->used++);
  return tt_set_lowered(l, tt_result(op), map);
}

const tt_lowering_rule tt_tensor_map_rules[] = {{TT_TTNG_BUILD_TENSOR_MAP, lower_build_map}, {0}};
