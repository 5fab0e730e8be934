// What a kernel's attributes and warp roles say about its launch.

#include "tt/IR/Dialect/TritonGPU.h"

#include "tt/IR/Dialect/Xe.h"
#include "tt/Support/Chip.h"

enum { DEFAULT_WARPS = 4, DEFAULT_LANES = 32 };

tt_op *tt_launch_function_of(const tt_op *kernel) {
  tt_attr *name = tt_op_attr(kernel, TT_LAUNCH_ATTR);
  return name && name->kind == TT_ATTR_SYMBOL ? tt_lookup_symbol(kernel, name->text) : NULL;
}

tt_warp_range tt_warps_of(const tt_op *op) {
  for (const tt_op *inner = op, *parent; (parent = tt_parent_op(inner)); inner = parent) {
    if (parent->kind != TT_TTG_WARP_ROLES)
      continue;
    tt_ints warps = tt_ttg_warp_roles_warps(parent);
    tt_warp_range range = {.role = (int)(inner->block->region - parent->regions)};
    range.count = (int)warps.at[range.role];
    for (int i = 0; i < range.role; i++)
      range.first += (int)warps.at[i];
    return range;
  }
  return (tt_warp_range){0, (int)tt_attr_int_or(tt_inherited_attr(op, TT_NUM_WARPS_ATTR), DEFAULT_WARPS), -1};
}

static const tt_chip *chip_of(const tt_op *op) {
  tt_attr *target = tt_inherited_attr(op, TT_TARGET_ATTR);
  return target && target->kind == TT_ATTR_STRING ? tt_find_chip(target->text) : NULL;
}

int tt_warp_size(const tt_op *op) {
  const tt_chip *chip = chip_of(op);
  return chip ? chip->warp_size : DEFAULT_LANES;
}

bool tt_has_block_loads(const tt_op *op) {
  const tt_chip *chip = chip_of(op);
  return chip && chip->capability == TT_XE_HPC;
}
