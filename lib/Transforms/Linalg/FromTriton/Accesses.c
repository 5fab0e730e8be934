// How the addresses of a kernel's loads and stores run. Most are tiles of a strided tensor, which the tile-access
// analysis finds. For the rest, such as those with a quotient or a remainder of an index, axis info may find short
// runs.

#include "Kernel.h"

void tt_analyze_accesses(accesses *all, tt_op *function, tt_arena *arena) {
  tt_tile_analysis *tiles = tt_analyze_tiles(function, arena);
  *all = (accesses){.axes = tt_analyze_axes(function, arena), .forms = {.arena = arena}};
  TT_FOR_NESTED_OPS (op, function) {
    const tt_tile_access *form =
        op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_STORE ? tt_tile_access_of(tiles, op) : NULL;
    if (form && !form->failure)
      tt_map_put(&all->forms, op, form);
  }
}

int64_t tt_run_of(const accesses *all, const tt_op *access, int dim) {
  const tt_tile_access *form = tt_map_get(&all->forms, access);
  const tt_tile_dim *inner = form ? &form->dims[form->rank - 1] : NULL;
  if (inner && inner->source == dim && tt_poly_is_int(inner->stride, 1) && tt_tile_needs_no_check(form))
    return inner->extent;
  return tt_proven_contiguity(all->axes, access->operands[0], dim);
}
