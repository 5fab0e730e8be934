// Draws the layouts of a function for --print-layouts, and says what its moves through shared memory cost.

#include "tt/Analysis/Report.h"
#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/All.h"

/// A picture shows this corner of the last two dimensions. The bases above it describe the whole.
enum { SHOWN_ROWS = 16, SHOWN_COLUMNS = 16 };

static void print_bases(tt_text *out, const char *name, const tt_linear_map *map, const tt_tile_shape *shape) {
  tt_text_printf(out, "    %s bits step by", name);
  for (int i = 0; i < map->count; i++) {
    tt_text_puts(out, " (");
    for (int dim = 0; dim < shape->rank; dim++)
      tt_text_printf(out, "%s%u", dim ? "," : "", tt_tile_coordinate(shape, map->bases[i], dim));
    tt_text_puts(out, ")");
  }
  tt_text_puts(out, map->count ? "\n" : " nothing\n");
}

/// Of the threads that hold copies, the first.
static void print_holder(tt_text *out, tt_type *type, uint32_t index) {
  const tt_layout *layout = tt_layout_of(type);
  tt_text_printf(out, " %2u:%02u:%-3u", tt_linear_inputs_touching(&layout->warp, index),
                 tt_linear_inputs_touching(&layout->lane, index), tt_linear_inputs_touching(&layout->reg, index));
}

static void print_address(tt_text *out, tt_type *type, uint32_t index) {
  uint32_t offset;
  tt_linear_solve(&tt_shared_layout_of(type)->offset, index, &offset);
  offset *= (uint32_t)tt_element_bytes(type);
  tt_text_printf(out, " %6u:%02u", offset, offset % TT_BANK_ROW_BYTES / TT_BANK_BYTES);
}

static void print_grid(tt_text *out, tt_type *type, const tt_tile_shape *shape,
                       void (*print_cell)(tt_text *, tt_type *, uint32_t)) {
  int columns = shape->rank ? 1 << shape->bits[shape->rank - 1] : 1, elements = 1 << tt_tile_bits(shape);
  // A vector is folded into lines.
  int stride = shape->rank == 1 ? TT_MIN(columns, SHOWN_COLUMNS) : columns, rows = elements / stride;
  for (int row = 0; row < TT_MIN(rows, SHOWN_ROWS); row++) {
    tt_text_puts(out, "   ");
    for (int column = 0; column < TT_MIN(stride, SHOWN_COLUMNS); column++)
      print_cell(out, type, (uint32_t)(row * stride + column));
    tt_text_puts(out, stride > SHOWN_COLUMNS ? " ...\n" : "\n");
  }
  if (rows > SHOWN_ROWS)
    tt_text_puts(out, "    ...\n");
}

static void print_layout(const tt_report_state *state, const tt_value *value) {
  const tt_layout *layout = tt_layout_of(value->type);
  const tt_tile_shape *shape = layout ? &layout->shape : &tt_shared_layout_of(value->type)->shape;
  tt_text *out = state->out;
  tt_text_printf(out, "  %s: ", state->names[value->id]);
  for (int dim = 0; dim < shape->rank; dim++)
    tt_text_printf(out, "%s%d", dim ? "x" : "", 1 << shape->bits[dim]);
  if (!layout) {
    tt_text_puts(out, " in shared memory, as byte:bank\n");
    print_bases(out, "offset", &tt_shared_layout_of(value->type)->offset, shape);
    print_grid(out, value->type, shape, print_address);
    return;
  }
  tt_text_puts(out, " in registers, as warp:lane:register\n");
  print_bases(out, "register", &layout->reg, shape);
  print_bases(out, "lane", &layout->lane, shape);
  print_bases(out, "warp", &layout->warp, shape);
  print_grid(out, value->type, shape, print_holder);
}

static void print_new_layouts(const tt_report_state *state, tt_map *seen, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_type *type = values.at[i]->type;
    if ((!tt_layout_of(type) && !tt_shared_layout_of(type)) || tt_map_get(seen, type->encoding))
      continue;
    tt_map_put(seen, type->encoding, type);
    print_layout(state, values.at[i]);
  }
}

static void print_access(tt_text *out, const char *verb, const tt_access_plan *plan, int element_bytes) {
  tt_text_printf(out, "%s %d x %d bytes%s with ", verb, tt_access_count(plan), element_bytes << plan->width_bits,
                 plan->kind == TT_ACCESS_VECTOR ? "" : " as matrices");
  if (plan->conflicts > 1)
    tt_text_printf(out, "%d-way bank conflicts", plan->conflicts);
  else
    tt_text_puts(out, "no bank conflict");
}

static void print_tile_access(const tt_report_state *state, const tt_op *op, const tt_chip *chip, tt_type *tile,
                              tt_type *buffer) {
  if (!tt_layout_of(tile) || !tt_shared_layout_of(buffer))
    return;
  bool loads = op->kind == TT_TTG_LOCAL_LOAD;
  tt_access_mode mode = loads && chip->matrix_loads ? TT_MATRIX_LOAD : TT_VECTORS_ONLY;
  if (!loads && chip->matrix_stores && op->kind != TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL)
    mode = TT_MATRIX_STORE;
  tt_linear_map offsets = tt_shared_offsets(tt_shared_layout_of(buffer));
  if (loads && tile->rank == buffer->rank) {
    tt_linear_map places;
    tt_local_load_origin(op, &places);
    offsets = tt_linear_compose(&offsets, &places);
  }
  tt_access_plan plan = tt_plan_access(tt_layout_of(tile), &offsets, tt_element_bytes(buffer), mode);
  tt_text_printf(state->out, "  %s on line %d ", op->info->name, op->line);
  print_access(state->out, loads ? "loads" : "stores", &plan, tt_element_bytes(buffer));
  tt_text_puts(state->out, "\n");
}

static void print_conversion(const tt_report_state *state, const tt_op *op, const tt_chip *chip) {
  const tt_layout *from = tt_layout_of(op->operands[0]->type), *to = tt_layout_of(tt_result(op)->type);
  if (!from || !to || from->lane.count != to->lane.count || from->warp.count != to->warp.count)
    return;
  const tt_conversion_plan *plan = &tt_scratch_of(op, chip, chip->shared_bytes, state->arena).transfer->plan;
  int bytes = tt_element_bytes(tt_result(op)->type);
  tt_text_printf(state->out, "  %s on line %d ", op->info->name, op->line);
  if (plan->kind == TT_CONVERT_SHARED) {
    print_access(state->out, "stores", &plan->exchange.store, bytes);
    print_access(state->out, ", and loads", &plan->exchange.load, bytes);
  } else {
    tt_text_puts(state->out, plan->kind == TT_CONVERT_SHUFFLES ? "shuffles within warps" : "renames registers");
  }
  tt_text_puts(state->out, "\n");
}

bool tt_report_layouts(const tt_report_state *state, tt_op *function) {
  const tt_chip *chip = tt_chip_of(function);
  if (!chip)
    return false;
  tt_map seen = {.arena = state->arena};
  TT_FOR_NESTED_OPS (op, function) {
    if (!op->prev)
      print_new_layouts(state, &seen, tt_block_args(op->block));
    print_new_layouts(state, &seen, tt_results(op));
    if (op->kind == TT_TTG_CONVERT_LAYOUT)
      print_conversion(state, op, chip);
    else if (op->kind == TT_TTG_LOCAL_LOAD)
      print_tile_access(state, op, chip, tt_result(op)->type, op->operands[0]->type);
    else if (op->kind == TT_TTG_LOCAL_ALLOC && op->num_operands)
      print_tile_access(state, op, chip, op->operands[0]->type, tt_result(op)->type);
    else if (op->kind == TT_TTG_LOCAL_STORE || op->kind == TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL)
      print_tile_access(state, op, chip, op->operands[0]->type, op->operands[1]->type);
  }
  return true;
}
