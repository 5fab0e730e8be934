#include "Kernel.h"

static const char *select_of_load(kernel *k, tile t, int depth) {
  writer *w = k->w;
  const char *base = input(k, t, false), *pointers = pointers_at(w, base, write_offsets(k, t, depth), t);
  const char *mask = edge_mask(w, t), *other = one_in(w, 2) ? constant(w, t, below(w, 2)) : NULL;
  const char *value = load(w, pointers, mask, other, t);
  other = one_in(w, 2) ? constant(w, t, below(w, 2)) : write_value(k, t, depth - 1);
  return select_of(w, one_in(w, 3) ? edge_mask(w, t) : mask, value, other, t);
}

static const char *maximum_of_scaled(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!is_float(t) || t.rank == MOST_RANK)
    return NULL;
  tile from = with_dim(t, t.rank, any_extent(k, t));
  const char *value = write_value(k, from, depth);
  value = with_constant(w, "mulf", value, NUMBER_OF(w, 3, 2, 0, -1, -2), from);
  return reduce(w, ONE_OF(w, "maximumf", "maximumf", "minimumf"), value, from, t.rank);
}

static const char *sum_of_products(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!is(t, "f32") || t.rank != 2 || size_of(t) > 512)
    return NULL;
  tile all = with_dim(t, 1, 16);
  const char *factors[2];
  for (int i = 0; i < 2; i++) {
    tile matrix = without_dim(all, 2 - 2 * i), thin = with_dim(matrix, 2 - 2 * i, 1);
    factors[i] = reform(w, "broadcast", expand(w, write_small(k, matrix, depth), matrix, 2 - 2 * i), "", thin, all);
  }
  return reduce(w, "addf", binary(w, "mulf", factors[0], factors[1], all), all, 1);
}

/// Pointers into one of two arrays, which differ in their alignment and order.
static const char *load_of_choice(kernel *k, tile t, int depth) {
  writer *w = k->w;
  const char *choices[2], *both = type(w, pointers_to(w, t)), *chosen;
  for (int i = 0; i < 2; i++) {
    const char *base = input(k, t, i && one_in(w, 2));
    choices[i] = pointers_at(w, base, write_offsets(k, t, depth - 1), t);
  }
  if (one_in(w, 2))
    chosen = select_of(w, edge_mask(w, t), choices[0], choices[1], pointers_to(w, t));
  else
    chosen = define(w, "scf.if %s -> (%s) {\nscf.yield %s : %s\n} else {\nscf.yield %s : %s\n}", edge_mask(w, i32),
                    both, choices[0], both, choices[1], both);
  return load(w, chosen, any_mask(k, t, depth), NULL, t);
}

/// Pointers go through the ops that move elements, and come from a scalar that has been advanced.
static const char *load_of_moved(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!t.rank)
    return NULL;
  bool flips = t.rank == 2 && one_in(w, 2);
  tile from = flips ? flipped(t) : any_shape(k, t.element, size_of(t));
  const char *base = input(k, t, false);
  base = advance(w, base, ONE_OF(w, "%m", "%n", "%pid", "%sixteen"), scalar_of(t), "i32");
  const char *pointers = pointers_at(w, base, write_offsets(k, from, depth), from);
  pointers = flips ? transpose(w, pointers, pointers_to(w, from))
                   : reform(w, "reshape", pointers, "", pointers_to(w, from), pointers_to(w, t));
  return load(w, pointers, any_mask(k, t, depth), NULL, t);
}

/// Rows of a length that is no power of two, as torch.compile flattens and parts them.
static const char *load_of_rows(kernel *k, tile t, int depth) {
  writer *w = k->w;
  tile ints = of(t, "i32");
  const char *at = positions(w, t, ONE_OF(w, "%start", "%start", "%zero", "%m"), false);
  const char *length =
      one_in(w, 2) ? splat(w, ONE_OF(w, "%n", "%m"), ints) : constant(w, ints, NUMBER_OF(w, 6, 8, 12, 40));
  if (one_in(w, 4)) // negative dividends round toward zero
    at = with_constant(w, "subi", at, NUMBER_OF(w, 8, 16, 19), ints);
  const char *row = with_constant(w, "remsi", binary(w, "divsi", at, length, ints), 16, ints);
  const char *column = binary(w, "remsi", at, length, ints);
  const char *offsets =
      binary(w, "addi", with_constant(w, "muli", row, NUMBER_OF(w, 1, 12, 16, 48), ints), column, ints);
  offsets = with_constant(w, "addi", offsets, 1024, ints);
  const char *mask = one_in(w, 2) ? with_constant(w, ONE_OF(w, "cmpi slt,", "cmpi sge,", "cmpi sle,"), column,
                                                  NUMBER_OF(w, 0, 4, 5, 8), ints)
                                  : any_mask(k, t, depth);
  return load(w, pointers_at(w, input(k, t, false), offsets, t), mask, NULL, t);
}

/// A promise that holds.
static const char *after_assumption(kernel *k, tile t, int depth) {
  writer *w = k->w;
  const char *value = ONE_OF(w, "%n", "%m", "%pid");
  WRITE(w, "llvm.intr.assume %s : i1\n", with_constant(w, "cmpi sge,", value, value[1] != 'p' && one_in(w, 2), i32));
  return write_value(k, t, depth);
}

const char *write_idiom(kernel *k, tile t, int depth) {
  static const char *(*const idioms[])(kernel *, tile, int) = {select_of_load, maximum_of_scaled, sum_of_products,
                                                               load_of_choice, load_of_moved,     load_of_rows,
                                                               load_of_rows,   after_assumption};
  return idioms[below(k->w, TT_COUNT(idioms))](k, t, depth);
}
