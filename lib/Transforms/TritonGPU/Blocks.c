// A block fits a layout if the lanes are the layout's, and each lane has all of its share in registers.

#include "Blocks.h"

#include "tt/IR/Dialect/Triton.h"

enum { MOST_ROWS = 32 };

bool tt_may_load_blocks(const tt_op *op) {
  return op->kind == TT_TRITON_DESCRIPTOR_LOAD && tt_defined_by(op->operands[0], TT_TRITON_MAKE_TENSOR_DESCRIPTOR) &&
         tt_has_block_loads(op);
}

/// Appends the steps from `first` and below `end` along a dimension. One beyond the tile is zero, and fits no layout.
static void add_steps(tt_linear_map *map, const tt_layout *layout, int dim, int64_t first, int64_t end) {
  for (int64_t step = first; step < end; step *= 2)
    tt_linear_append(map, tt_tile_step(&layout->shape, dim, (uint32_t)step));
}

static bool fits(const tt_layout *layout, tt_block_plan *plan) {
  int row = layout->shape.rank - 2, column = row + 1;
  tt_linear_map lanes = {0}, *registers = &plan->registers;
  registers->count = 0;
  if (plan->form == TT_XE_TRANSPOSED) {
    add_steps(&lanes, layout, row, 1, TT_XE_LANES);
    add_steps(registers, layout, column, 1, plan->columns);
    add_steps(registers, layout, row, TT_XE_LANES, plan->rows);
  } else {
    add_steps(&lanes, layout, column, plan->unit, plan->columns);
    add_steps(registers, layout, column, 1, plan->unit);
    add_steps(registers, layout, row, 1, plan->rows);
    add_steps(registers, layout, column, plan->columns, plan->columns * plan->count);
  }
  return tt_linear_equal(&lanes, &layout->lane) && !tt_linear_unused_inputs(&lanes) &&
         !tt_linear_unused_inputs(registers) &&
         !(tt_linear_image_bits(registers) & ~tt_linear_image_bits(&layout->reg));
}

static bool starts_with(const tt_linear_map *map, const tt_linear_map *start) {
  tt_linear_map head = *map;
  head.count = start->count;
  return tt_linear_equal(&head, start);
}

bool tt_plan_blocks(const tt_layout *layout, int element_bytes, tt_block_plan *plan) {
  if (layout->shape.rank < 2 || element_bytes > 2)
    return false;
  int64_t depth = TT_XE_BLOCK_BYTES / element_bytes;
  tt_block_plan plans[] = {{TT_XE_PACKED, depth, TT_XE_LANES, 1, 1, {0}},
                           {TT_XE_PLAIN, TT_DPAS_ROWS, depth, 2, (int)depth / TT_XE_LANES, {0}},
                           {TT_XE_TRANSPOSED, MOST_ROWS, depth, 1, 1, {0}},
                           {TT_XE_TRANSPOSED, TT_XE_LANES, depth, 1, 1, {0}}};
  // A layout lists a fragment's registers first, so one that starts as a block does needs no moves after the load.
  bool found = false;
  for (int i = 0; i < TT_COUNT(plans); i++) {
    if (!fits(layout, &plans[i]) || (found && !starts_with(&layout->reg, &plans[i].registers)))
      continue;
    *plan = plans[i];
    found = true;
    if (plan->form == TT_XE_TRANSPOSED || starts_with(&layout->reg, &plan->registers))
      break;
  }
  return found;
}
