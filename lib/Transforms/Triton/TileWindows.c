// The leading dimensions have strides of 2^34 and 16 bytes, and TMA adds up addresses modulo 2^64. So their coordinates
// are the bits of a distance from the base, which may be negative.
//
// To mask off the last n rows, the copy starts at row n of a tensor that lies n rows earlier. Those rows then fall
// outside it. The distance and n come from the kernel's own arithmetic, repeated for the tile's first element, so they
// wrap wherever the kernel's do. A strip keeps the distance of its loop's first trip.

#include "TileWindows.h"
#include "FirstElements.h"
#include "PlainLoops.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/Transforms/Triton/Variant.h"

#include <string.h>

enum { LEADING = 2, CHUNK_BYTES = 16, LOW_SHIFT = 4, HIGH_SHIFT = 34 };

static tt_value *pointers_of(const tt_op *op) {
  return op->kind == TT_TRITON_LOAD ? tt_triton_load_ptr(op) : tt_triton_store_ptr(op);
}

const tt_tile_access *tt_movable_window(const tt_op *op, const tt_tile_access *window, const tt_axis_info *axes,
                                        tt_arena *arena) {
  tt_tile_access *moved = tt_arena_copy(arena, window, sizeof(*window));
  int bytes = tt_element_bytes(window->base->type->element);
  tt_value *mask = op->kind == TT_TRITON_LOAD ? tt_triton_load_mask(op) : tt_triton_store_mask(op);
  int width = tt_access_width(axes, pointers_of(op), mask, window->dims[window->rank - 1].source);
  if (window->rank + LEADING > TT_MAX_TILE_RANK || width * bytes != CHUNK_BYTES) {
    moved->failure = "its rows may not start and end at multiples of 16 bytes";
    return moved;
  }
  memcpy(moved->dims + LEADING, window->dims, sizeof(tt_tile_dim) * (size_t)window->rank);
  moved->rank += LEADING;
  for (int i = 0; i < LEADING; i++)
    moved->dims[i] =
        (tt_tile_dim){.source = -1,
                      .extent = 1,
                      .stride = tt_poly_constant(arena, (INT64_C(1) << (i ? LOW_SHIFT : HIGH_SHIFT)) / bytes),
                      .start = tt_poly_constant(arena, 0),
                      .num_bounds = 1,
                      .bounds = {tt_poly_constant(arena, TT_WINDOW_PLACES)}};
  return moved;
}

/// For how many of the last `extent` elements a cut's comparison fails.
static tt_value *count_cut_off(tt_builder *b, tt_op *comparison, bool all_or_none, int64_t extent, tt_map *firsts) {
  tt_value *holds = tt_first_element(tt_result(comparison), firsts), *all = tt_constant_i32(b, extent);
  if (all_or_none)
    return tt_arith_select(b, holds, tt_constant_i32(b, 0), all);
  tt_int_predicate predicate = tt_arith_cmpi_predicate(comparison);
  predicate -= predicate >= TT_CMPI_ULT ? TT_CMPI_ULT - TT_CMPI_SLT : 0;
  bool swapped = predicate >= TT_CMPI_SGT, inclusive = predicate == TT_CMPI_SLE || predicate == TT_CMPI_SGE;
  tt_value *small = tt_first_element(comparison->operands[swapped], firsts);
  tt_value *room = tt_arith_subi(b, tt_first_element(comparison->operands[!swapped], firsts), small);
  if (tt_element_bits(room->type) < 32)
    room = tt_arith_extui(b, all->type, room);
  tt_value *most = tt_constant_int(b, room->type, extent - inclusive);
  tt_value *short_by = tt_arith_subi(b, most, tt_arith_minui(b, room, most));
  return tt_arith_select(b, holds, tt_cast_int(b, short_by, all->type), all);
}

static tt_value *count_beyond(tt_builder *b, tt_poly *room, int64_t extent, const tt_map *copies) {
  tt_value *all = tt_constant_i32(b, extent), *kept = tt_arith_minsi(b, tt_poly_build(b, room, all->type, copies), all);
  return tt_arith_subi(b, all, tt_arith_maxsi(b, kept, tt_constant_i32(b, 0)));
}

/// What cannot be repeated stays as it is, since it cancels out of a strip's address.
static tt_value *in_first_trip(tt_builder *b, tt_value *value, const tt_op *loop, tt_map *known) {
  const tt_op *op = value->op;
  if (!tt_is_defined_within(value, loop) || tt_map_get(known, value))
    return tt_mapped(known, value);
  if (!op)
    return value->index ? tt_scf_for_inits(loop).at[value->index - 1] : tt_scf_for_lower(loop);
  if (op->num_regions || !tt_is_pure(op))
    return value;
  for (int i = 0; i < op->num_operands; i++)
    tt_map_put(known, op->operands[i], in_first_trip(b, op->operands[i], loop, known));
  return tt_clone(b, op, known)->results[value->index];
}

void tt_place_window(tt_op *op, const tt_tile_access *window, const tt_map *copies, tt_map *firsts, tt_value **starts) {
  tt_value *distance = tt_first_element(pointers_of(op), firsts);
  tt_builder b = tt_builder_before(op);
  int bytes = tt_element_bytes(window->base->type->element), inner = window->rank - 1;
  for (int i = LEADING; i <= inner; i++)
    if (tt_walks_along(&window->dims[i]))
      distance = in_first_trip(&b, distance, tt_parent_op(op), &(tt_map){.arena = firsts->arena});
  for (int i = LEADING; i <= inner; i++) {
    if (tt_walks_along(&window->dims[i])) {
      starts[i] = tt_poly_build(&b, window->dims[i].start, tt_i32(b.ctx), copies);
      continue;
    }
    tt_value *start = tt_constant_i32(&b, 0);
    for (const tt_window_cut *cut = window->cuts; cut; cut = cut->next)
      if (LEADING + TT_MAX(cut->dim, 0) == i) {
        int64_t extent = window->dims[i].extent;
        tt_op *comparison = cut->comparison ? tt_mapped(copies, tt_result(cut->comparison))->op : NULL;
        tt_value *count = comparison ? count_cut_off(&b, comparison, cut->dim < 0, extent, firsts)
                                     : count_beyond(&b, cut->room, extent, copies);
        start = tt_is_int(start, 0) ? count : tt_arith_maxui(&b, start, count);
      }
    // A row's end may be unaligned where another cut masks off the whole tile.
    starts[i] = i == inner ? tt_arith_andi(&b, start, tt_constant_i32(&b, -CHUNK_BYTES / bytes)) : start;
    tt_value *stride = tt_poly_build(&b, window->dims[i].stride, distance->type, copies);
    distance = tt_arith_subi(&b, distance, tt_arith_muli(&b, tt_arith_extui(&b, distance->type, starts[i]), stride));
  }
  tt_value *in_bytes = tt_arith_muli(&b, distance, tt_constant_i64(&b, bytes));
  if (window->base->op)
    in_bytes = tt_arith_addi(&b, in_bytes, tt_triton_ptr_to_int(&b, in_bytes->type, tt_mapped(copies, window->base)));
  for (int i = 0; i < LEADING; i++) {
    tt_value *bits = tt_arith_shrui(&b, in_bytes, tt_constant_i64(&b, i ? LOW_SHIFT : HIGH_SHIFT));
    bits = tt_arith_trunci(&b, tt_i32(b.ctx), bits);
    starts[i] = i ? tt_arith_andi(&b, bits, tt_constant_i32(&b, TT_WINDOW_PLACES - 1)) : bits;
  }
}

bool tt_is_device_window(const tt_tile_access *window) {
  bool needs_device = window->base->op;
  for (int i = 0; i < window->rank; i++)
    needs_device |= !tt_poly_is_uniform(window->dims[i].stride);
  return needs_device;
}

bool tt_window_is_steady(const tt_tile_access *window, const tt_op *loop) {
  bool steady = !tt_is_defined_within(window->base, loop);
  for (int i = 0; i < window->rank; i++)
    steady &= tt_poly_is_invariant(window->dims[i].stride, loop);
  return steady;
}

tt_value *tt_make_device_window(tt_op *load, const tt_tile_access *window, tt_type *tile, const tt_map *copies,
                                tt_map *choices) {
  tt_op *loop = tt_enclosing_op(load, TT_TRAIT_LOOP);
  tt_builder b = tt_before_tests(loop, choices);
  tt_value *sizes[TT_MAX_TILE_RANK], *strides[TT_MAX_TILE_RANK], *zero = tt_constant_i64(&b, 0);
  tt_value *base =
      window->base->op ? tt_triton_int_to_ptr(&b, window->base->type, zero) : tt_mapped(copies, window->base);
  for (int i = 0; i < window->rank; i++) {
    sizes[i] = tt_constant_i32(&b, i < LEADING ? TT_WINDOW_PLACES : window->dims[i].extent);
    strides[i] = tt_poly_build(&b, window->dims[i].stride, zero->type, copies);
  }
  tt_value *descriptor = tt_triton_make_tensor_descriptor(
      &b, tt_descriptor_type(tile), base, (tt_values){sizes, window->rank}, (tt_values){strides, window->rank});
  for (int i = LEADING; i < window->rank; i++) {
    if (tt_poly_is_uniform(window->dims[i].stride))
      continue;
    b = tt_before_tests(loop, choices);
    tt_value *positive = tt_arith_cmpi(&b, TT_CMPI_SGT, strides[i], zero);
    tt_value *most = tt_constant_i64(&b, INT32_MAX / tile->num_elements * window->dims[window->rank - 1].extent);
    tt_value *fits = tt_arith_andi(&b, positive, tt_arith_cmpi(&b, TT_CMPI_SLT, strides[i], most));
    tt_test_before_loop(loop, fits, choices);
  }
  return descriptor;
}
