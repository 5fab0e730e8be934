// Kernels on the rows of a matrix, as models have them between their products: pairs of neighbours that are turned,
// padded rows that are reduced, and tables that are updated at loaded indices. Each is also written nearly so.

#include "Tiles.h"

#include <string.h>

enum { LONGEST_STEP = 4, SLACK = 64 };

typedef struct rows {
  writer *w;
  tile t, ints, mask;
  int stride;
  const char *row, *column, *starts;
  const char *count, *length; // that masks compare with
} rows;

static const char *matrix(const rows *r, const char *element) {
  return array_parameter(r->w, NULL, element, r->t.shape[0] * r->stride + SLACK, ":-3:4");
}

static const char *below_bound(const rows *r, const char *index, const char *bound) {
  return binary(r->w, "cmpi slt,", index, bound, r->ints);
}

static const char *in_rows(const rows *r) {
  tile line = {"i32", 1, {r->t.shape[0]}};
  const char *inside = binary(r->w, "cmpi slt,", range(r->w, line.shape[0]), splat(r->w, r->count, line), line);
  return spread(r->w, inside, r->mask, 0);
}

/// For the elements `place` of each row. `style` is the same for both halves of a pair.
static const char *mask_at(const rows *r, const char *place, int style) {
  const char *length = splat(r->w, r->length, r->ints);
  switch (style) {
  case 0: return NULL;
  case 1: return in_rows(r);
  case 2: return below_bound(r, r->column, length);
  case 3: return below_bound(r, place, length);
  default: return binary(r->w, "andi", in_rows(r), below_bound(r, place, length), r->mask);
  }
}

typedef struct half {
  const char *at, *mask;
} half;

static void find_halves(const rows *r, const char *base, half halves[2]) {
  writer *w = r->w;
  int step = NUMBER_OF(w, 2, 2, 2, 2, 2, 3, LONGEST_STEP), first = NUMBER_OF(w, 0, 0, 0, 0, 1, 2, 8);
  int distance = NUMBER_OF(w, 1, 1, 1, 1, 1, 2, 3), style = below(w, 5), spelling = below(w, 3);
  const char *evens = with_constant(w, "addi", with_constant(w, "muli", r->column, step, r->ints), first, r->ints);
  const char *starts = advance(w, splat(w, base, pointers_to(w, r->t)), r->starts, r->t, "i32");
  for (int i = 0; i < 2; i++) {
    const char *place = with_constant(w, "addi", evens, i * distance, r->ints);
    if (spelling == 0)
      halves[i].at = advance(w, starts, place, r->t, "i32");
    else if (spelling == 1)
      halves[i].at =
          advance(w, advance(w, starts, evens, r->t, "i32"), constant(w, r->ints, i * distance), r->t, "i32");
    else
      halves[i].at = advance(w, starts, cast(w, place, r->ints, "i64"), r->t, "i64");
    halves[i].mask = mask_at(r, place, one_in(w, 12) ? below(w, 5) : style);
  }
}

static void turn_pairs(const rows *r) {
  writer *w = r->w;
  half from[2], to[2];
  const char *base = matrix(r, r->t.element), *values[2];
  find_halves(r, base, from);
  int first = one_in(w, 4), fill = below(w, 3);
  for (int i = first, left = 2; left--; i ^= 1) {
    const char *other = constant(w, r->t, one_in(w, 8) ? 3 : fill);
    values[i] = load(w, from[i].at, from[i].mask, other, r->t);
    if (left && one_in(w, 8))
      store(w, from[!i].at, values[i], from[!i].mask, r->t);
  }
  if (one_in(w, 2))
    memcpy(to, from, sizeof to);
  else
    find_halves(r, one_in(w, 4) ? base : matrix(r, r->t.element), to);
  for (int i = one_in(w, 4), left = 2; left--; i ^= 1) {
    store(w, to[i].at, binary(w, is_float(r->t) ? "subf" : "subi", values[i], values[!i], r->t), to[i].mask, r->t);
    if (left && one_in(w, 8))
      values[i] = load(w, to[i].at, NULL, NULL, r->t);
  }
}

static const char *whole_rows(const rows *r, const char *base, const char *starts) {
  const char *offsets = binary(r->w, "addi", starts, r->column, r->ints);
  return advance(r->w, splat(r->w, base, pointers_to(r->w, r->t)), offsets, r->t, "i32");
}

static const char *padded_rows(const rows *r, const char *base, tile wide) {
  writer *w = r->w;
  const char *at = whole_rows(r, base, r->starts);
  const char *padding = below_bound(r, r->column, constant(w, r->ints, r->t.shape[1] * between(w, 3, 8) / 8));
  const char *value = cast(w, load(w, at, padding, constant(w, r->t, below(w, 2)), r->t), r->t, wide.element);
  if (one_in(w, 2))
    value = binary(w, is_float(wide) ? "mulf" : "muli", value, value, wide);
  if (one_in(w, 2)) {
    const char *mask = in_rows(r);
    value = select_of(w, mask, value, constant(w, wide, one_in(w, 4)), wide);
  }
  return value;
}

/// Each trip combines the reduction of a tile further along with a running total, which may start anywhere.
static const char *running_total(const rows *r, const char *base, tile wide, const char *kind, int axis) {
  enum { STEP = 16 };
  writer *w = r->w;
  tile line = without_dim(wide, axis), ints = of(line, "i32");
  const char *first = one_in(w, 2) ? cast(w, range(w, size_of(line)), ints, line.element) : constant(w, line, 1);
  const char *zero = constant(w, i32, 0), *step = constant(w, i32, STEP), *at = new_name(w), *so_far = new_name(w);
  const char *end = size_parameter(w, NULL, STEP * below(w, SLACK / STEP + 1));
  const char *total = define(w, "scf.for %s = %s to %s step %s iter_args(%s = %s) -> %s : i32 {", at, zero, end, step,
                             so_far, first, type(w, line));
  const char *value = padded_rows(r, advance(w, base, at, scalar_of(r->t), "i32"), wide);
  const char *next = binary(w, kind, so_far, reduce(w, kind, value, wide, axis), line);
  WRITE(w, "scf.yield %s : %s\n}\n", next, type(w, line));
  return total;
}

static void reduce_rows(const rows *r) {
  writer *w = r->w;
  tile wide = of(r->t, is_float(r->t) ? "f32" : ONE_OF(w, "i32", "i32", "i64"));
  int axis = !one_in(w, 4);
  const char *base = matrix(r, r->t.element);
  const char *kind = is_float(wide) ? ONE_OF(w, "addf", "addf", "maximumf")
                                    : ONE_OF(w, "addi", "addi", "xori", "andi", "ori", "minsi", "maxui");
  tile line = without_dim(wide, axis);
  const char *result =
      one_in(w, 3) ? running_total(r, base, wide, kind, axis) : reduce(w, kind, padded_rows(r, base, wide), wide, axis);
  const char *out = splat(w, array_parameter(w, NULL, wide.element, size_of(line), ":0:0"), pointers_to(w, line));
  store(w, advance(w, out, range(w, size_of(line)), line, "i32"), result, NULL, line);
}

/// Rows with the same index get the same values, so no order among them matters.
static void update_table(const rows *r) {
  writer *w = r->w;
  tile line = {"i32", 1, {r->t.shape[0]}};
  const char *list = array_parameter(w, NULL, "i32", line.shape[0], FORMAT(w, ":0:%d", line.shape[0] / 2));
  list = splat(w, list, pointers_to(w, line));
  const char *indices = load(w, advance(w, list, range(w, line.shape[0]), line, "i32"), NULL, NULL, line);
  const char *starts = with_constant(w, "muli", spread(w, indices, r->ints, 0), r->stride, r->ints);
  const char *at = whole_rows(r, matrix(r, r->t.element), starts);
  store(w, at, with_constant(w, is_float(r->t) ? "addf" : "addi", load(w, at, NULL, NULL, r->t), 1, r->t), NULL, r->t);
}

void write_rows(writer *w, tt_text *out) {
  rows r = {.w = w, .t = {.element = ONE_OF(w, "f16", "bf16", "f32", "i8", "i32", "i64"), .rank = 2}};
  r.t.shape[0] = 1 << below(w, 7);
  r.t.shape[1] = 8 << below(w, r.t.shape[0] > 8 ? 4 : 7);
  r.ints = of(r.t, "i32");
  r.mask = of(r.t, "i1");
  r.stride = LONGEST_STEP * r.t.shape[1] + NUMBER_OF(w, 16, 16, 16, 18, 19);
  r.count = size_parameter(w, NULL, between(w, 1, r.t.shape[0]));
  int unit = NUMBER_OF(w, 16, 16, 2, 1);
  r.length = size_parameter(w, NULL, unit * between(w, 1, 2 * r.t.shape[1] / unit));
  r.row = coordinates(w, r.t, 0);
  r.column = coordinates(w, r.t, 1);
  r.starts = binary(w, "muli", r.row, splat(w, size_parameter(w, NULL, r.stride), r.ints), r.ints);
  for (int parts = between(w, 1, 3); parts; parts--)
    (one_in(w, 8) ? update_table : one_in(w, 2) ? reduce_rows : turn_pairs)(&r);
  WRITE(w, "tt.return\n");
  finish_module(w, "tt.func public @kernel", "", out);
}
