#include "Hints.h"

#include "Dots.h"
#include "Roles/Demand.h"

enum {
  FEW_TRIP_BYTES = 16 * 1024, // of which three stages keep no block out
  MANY_SUMS = 64 * 128,       // beyond which further warps are welcome for their registers
  FEW_SUMS = 32 * 32,
  FEW_WARP_BYTES = 1536, // for which a warp of a matmul with so few sums spends its trip at barriers
};

bool tt_is_for_hopper(const tt_op *op) {
  tt_attr *target = tt_inherited_attr(op, TT_TARGET_ATTR);
  const tt_chip *chip = target ? tt_find_chip(target->text) : NULL;
  return chip && chip->warp_roles;
}

static int most_useful_warps(int64_t rows) { return (int)TT_MAX(rows / TT_MMA_M, TT_WARP_GROUP); }

static int64_t most_rows(const tt_op *kernel) {
  int64_t rows = 0;
  TT_FOR_NESTED_OPS (op, kernel)
    if (op->kind == TT_TRITON_DOT)
      rows = TT_MAX(rows, tt_triton_dot_a(op)->type->num_elements / tt_dot_k(op));
  return rows;
}

/// Chained dots deal only their rows out to warps, so further warps would repeat the others' work.
int tt_warps_hint(tt_op *kernel) {
  int hint = (int)tt_attr_int_or(tt_inherited_attr(kernel, TT_NUM_WARPS_ATTR), 0);
  tt_demand d = hint > 0 && tt_is_for_hopper(kernel) ? tt_demand_of(kernel) : (tt_demand){0};
  if (!d.chained || d.is_scalar)
    return hint;
  if (d.rows >= TT_WGMMA_M && d.sums >= TT_WGMMA_M * TT_WGMMA_M)
    hint = TT_MAX(hint, TT_WARP_GROUP);
  return d.sums > MANY_SUMS ? hint : TT_MIN(hint, most_useful_warps(most_rows(kernel)));
}

static int64_t trip_bytes(const tt_op *loop) {
  int64_t bytes = 0;
  TT_FOR_NESTED_OPS (op, loop)
    bytes += tt_is_load(op) && tt_is_tensor(tt_result(op)->type) ? tt_tile_bytes(tt_result(op)->type) : 0;
  return bytes;
}

int64_t tt_stages_hint(const tt_op *loop) {
  int64_t hint = tt_attr_int_or(tt_inherited_attr(loop, TT_NUM_STAGES_ATTR), 0);
  return hint == 1 && tt_is_for_hopper(loop) ? trip_bytes(loop) > FEW_TRIP_BYTES : hint;
}

static bool starves_warps(const tt_op *loop, int warps) {
  int64_t sums = 0;
  TT_FOR_OPS (op, tt_scf_for_body(loop))
    sums += op->kind == TT_TRITON_DOT ? tt_result(op)->type->num_elements : 0;
  return sums <= FEW_SUMS && !tt_is_short_loop(loop) && trip_bytes(loop) <= (int64_t)warps * FEW_WARP_BYTES;
}

bool tt_has_fair_hints(tt_op *kernel, int64_t rows) {
  int warps = tt_warps_hint(kernel);
  bool is_plain = rows < TT_WGMMA_M && !tt_demand_of(kernel).chained;
  TT_FOR_NESTED_OPS (op, kernel)
    if (op->kind == TT_SCF_FOR && tt_count_products(tt_scf_for_body(op)) &&
        (tt_stages_hint(op) == 1 || (is_plain && starves_warps(op, warps))))
      return false;
  bool forgoes_wgmma = warps && warps < TT_WARP_GROUP && rows >= TT_WGMMA_M;
  return !forgoes_wgmma && warps <= most_useful_warps(rows);
}
