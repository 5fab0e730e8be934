// Deals the elements of a shape out to the threads of a grid.

#include "Kernels.h"

#include "tt/Transforms/GPU/Lowering.h"

tt_grid tt_plan_grid(tt_builder *b, tt_mixed_list sizes) {
  tt_grid grid = {tt_mixed_to_values(b, sizes), tt_constant_index(b, 1), NULL, NULL};
  for (int d = 0; d < sizes.count; d++)
    grid.elements = tt_arith_muli(b, grid.elements, grid.sizes.at[d]);
  int64_t count;
  grid.threads = tt_constant_index(b, tt_match_int(grid.elements, &count) && count > 0 ? TT_MIN(count, TT_GRID_THREADS)
                                                                                       : TT_GRID_THREADS);
  grid.blocks = tt_arith_ceildivsi(b, grid.elements, grid.threads);
  return grid;
}

tt_builder tt_enter_grid(tt_builder *b, const tt_grid *grid, tt_value *block, tt_value *thread, tt_value **indices) {
  tt_value *number = tt_arith_addi(b, tt_arith_muli(b, block, grid->threads), thread);
  tt_op *guard = tt_scf_if(b, TT_NO_TYPES, tt_arith_cmpi(b, TT_CMPI_ULT, number, grid->elements), false);
  tt_builder inside = tt_builder_at_end(tt_scf_if_then(guard));
  inside = tt_builder_before(tt_scf_yield(&inside, TT_NO_VALUES));
  for (int d = grid->sizes.count - 1; d >= 0; d--) {
    indices[d] = d ? tt_arith_remui(&inside, number, grid->sizes.at[d]) : number;
    number = d ? tt_arith_divui(&inside, number, grid->sizes.at[d]) : NULL;
  }
  return inside;
}
