// Prints analyses. Values are named as tt-opt prints them, and an op without a result by its line in the input.

#include "tt/Analysis/Report.h"

#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/Barriers.h"
#include "tt/Analysis/TileAccess.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Printer.h"

#include <inttypes.h>

static void print_op(const tt_report_state *state, const tt_op *op) {
  if (op->num_results)
    tt_text_printf(state->out, "%s = %s", state->names[tt_result(op)->id], op->info->name);
  else
    tt_text_printf(state->out, "%s on line %d", op->info->name, op->line);
}

static void print_roots(const tt_report_state *state, const tt_alias_info *info, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_values roots = tt_roots_of(info, values.at[i]);
    if (!roots.count)
      continue;
    tt_text_printf(state->out, "  %s ->", state->names[values.at[i]->id]);
    for (int r = 0; r < roots.count; r++)
      tt_text_printf(state->out, "%s %s", r ? "," : "", state->names[roots.at[r]->id]);
    tt_text_puts(state->out, "\n");
  }
}

static bool print_aliases(const tt_report_state *state, tt_op *function) {
  tt_alias_info *info = tt_analyze_aliases(function, state->arena);
  TT_FOR_NESTED_OPS (op, function) {
    if (!op->prev)
      print_roots(state, info, tt_block_args(op->block));
    print_roots(state, info, tt_results(op));
  }
  return true;
}

static bool print_allocation(const tt_report_state *state, tt_op *function) {
  tt_allocation *allocation = tt_allocate_shared(function, state->arena);
  if (!allocation)
    return false;
  for (int i = 0; i < allocation->num_buffers; i++) {
    const tt_shared_buffer *buffer = &allocation->buffers[i];
    tt_text_puts(state->out, "  ");
    print_op(state, buffer->op);
    tt_text_printf(state->out, ": offset %" PRId64 ", %" PRId64 " bytes\n", buffer->offset, buffer->bytes);
  }
  tt_text_printf(state->out, "  total: %" PRId64 " bytes\n", allocation->bytes);
  return true;
}

static bool print_barriers(const tt_report_state *state, tt_op *function) {
  tt_allocation *allocation = tt_allocate_shared(function, state->arena);
  if (!allocation)
    return false;
  tt_barrier_info *info = tt_analyze_barriers(function, allocation, state->arena);
  TT_FOR_NESTED_OPS (op, function) {
    if (!tt_barrier_reason(info, op))
      continue;
    tt_text_puts(state->out, "  barrier before ");
    print_op(state, op);
    tt_text_puts(state->out, ", because of ");
    print_op(state, tt_barrier_reason(info, op));
    tt_text_puts(state->out, "\n");
  }
  return true;
}

static void print_axes(const tt_report_state *state, const tt_axis_info *info, tt_values values) {
  static const char *const facts[] = {": contiguity", ", divisibility", ", constancy"};
  for (int i = 0; i < values.count; i++) {
    const tt_value *value = values.at[i];
    int rank = tt_is_tensor(value->type) ? TT_MAX(value->type->rank, 1) : 1;
    tt_text_printf(state->out, "  %s", state->names[value->id]);
    if (value->op)
      tt_text_printf(state->out, " = %s", value->op->info->name);
    for (int fact = 0; fact < TT_COUNT(facts); fact++) {
      tt_text_puts(state->out, facts[fact]);
      for (int dim = 0; dim < rank; dim++) {
        tt_axis axis = tt_axis_of(info, value, dim);
        int64_t numbers[] = {axis.contiguity, axis.divisibility, axis.constancy};
        tt_text_printf(state->out, "%s%" PRId64, dim ? ", " : " [", numbers[fact]);
      }
      tt_text_puts(state->out, "]");
    }
    tt_text_puts(state->out, "\n");
  }
}

static bool print_axis_info(const tt_report_state *state, tt_op *function) {
  tt_axis_info *info = tt_analyze_axes(function, state->arena);
  TT_FOR_NESTED_OPS (op, function) {
    if (!op->prev)
      print_axes(state, info, tt_block_args(op->block));
    print_axes(state, info, tt_results(op));
  }
  return true;
}

static bool print_tile_accesses(const tt_report_state *state, tt_op *function) {
  tt_tile_analysis *analysis = tt_analyze_tiles(function, state->arena);
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind != TT_TRITON_LOAD && op->kind != TT_TRITON_STORE)
      continue;
    tt_text_puts(state->out, "  ");
    print_op(state, op);
    tt_text_puts(state->out, ": ");
    tt_print_tile_access(tt_tile_access_of(analysis, op), state->names, state->out);
  }
  return true;
}

const tt_analysis_report tt_analysis_reports[] = {
    {"axis-info", print_axis_info},
    {"alias", print_aliases},
    {"allocation", print_allocation},
    {"barriers", print_barriers},
    {"layouts", tt_report_layouts},
    {"tile-access", print_tile_accesses},
    {0},
};

bool tt_print_analysis(const tt_analysis_report *report, tt_module *module, tt_text *out) {
  tt_arena arena = {0};
  tt_report_state state = {out, tt_value_names(module, &arena), &arena};
  bool ok = true;
  TT_FOR_NESTED_OPS (op, module->op)
    if (ok && tt_has_trait(op, TT_TRAIT_FUNCTION) && op->regions[0].first && !tt_is_launch_function(op)) {
      tt_text_printf(out, "@%s\n", tt_symbol_name(op));
      ok = report->print(&state, op);
    }
  tt_arena_free(&arena);
  return ok;
}
