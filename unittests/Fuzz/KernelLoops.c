// Loops, conditions and dots.

#include "Kernel.h"

const char *any_bounds(kernel *k) {
  writer *w = k->w;
  const char *lower = ONE_OF(w, "%zero", "%zero", "%zero", "%zero", "%pid", "%m", "%minus_m");
  const char *upper = ONE_OF(w, "%n", "%n", "%m", "%m", "%pid", "%zero", "%sixteen", "%sixty_four");
  if (k->is_long) {
    k->is_long = false;
    upper = one_in(w, 2) ? upper : "%sixty_four";
    return FORMAT(w, "%s to %s step %s", lower, upper, ONE_OF(w, "%two", "%four", "%eight"));
  }
  return FORMAT(w, "%s to %s step %s", lower, upper, ONE_OF(w, "%sixteen", "%sixteen", "%sixteen", "%n", "%twenty"));
}

/// A number from 0 to 112 that rises with the counter or, as in Triton's descending loops, falls.
static const char *progress(writer *w, const char *counter) {
  return one_in(w, 4) ? binary(w, "subi", "%sixty_four", counter, i32) : with_constant(w, "addi", counter, MOST_N, i32);
}

static const char *write_operand_in_loop(kernel *k, tile t, const char *pointers) {
  writer *w = k->w;
  const char *mask = one_in(w, 2) ? NULL : edge_mask(w, t);
  return load(w, pointers, mask, mask && one_in(w, 2) ? constant(w, t, below(w, 3)) : NULL, t);
}

/// A matmul's loop, which carries the pointers of one operand and computes those of the other.
static const char *write_dot_loop(kernel *k, const product *p, const char *init, int depth) {
  writer *w = k->w;
  const char *base = input(k, p->a, true), *a_type = type(w, pointers_to(w, p->a));
  const char *first = pointers_at(w, base, positions(w, p->a, "%n", one_in(w, 4)), p->a);
  const char *name = new_name(w), *i = new_name(w), *sum = new_name(w), *at = new_name(w);
  WRITE(w, "%s:2 = scf.for %s = %s iter_args(%s = %s, %s = %s) -> (%s, %s) : i32 {\n", name, i, any_bounds(k), sum,
        init, at, first, type(w, p->c), a_type);
  int scope = k->known_count;
  remember(k, i, i32);
  const char *a = write_operand_in_loop(k, p->a, at), *b = progress(w, i);
  b = one_in(w, 5) ? write_small(k, p->b, depth)
                   : write_operand_in_loop(k, p->b, pointers_at(w, base, positions(w, p->b, b, one_in(w, 2)), p->b));
  if (one_in(w, 6))
    sum = binary(w, is_float(p->c) ? "subf" : "subi", constant(w, p->c, 1), sum, p->c);
  sum = dot(w, p, a, b, sum);
  at = advance(w, at, constant(w, of(p->a, "i32"), NUMBER_OF(w, 64, 64, 16, 3)), p->a, "i32");
  WRITE(w, "scf.yield %s, %s : %s, %s\n}\n", sum, at, type(w, p->c), a_type);
  k->known_count = scope;
  return FORMAT(w, "%s#0", name);
}

/// Sometimes another dot's result, so that dots form chains.
static const char *write_factor(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (depth <= 0 || !one_in(w, 3))
    return write_small(k, t, depth);
  tile wide = of(t, "f32");
  const char *value = with_constant(w, "maximumf", write_dot(k, wide, depth - 1), -3, wide);
  return cast(w, with_constant(w, "minimumf", value, 4, wide), wide, t.element);
}

const char *write_dot(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (t.rank < 2)
    return NULL;
  int most = k->most / (size_of(t) / TT_MIN(t.shape[t.rank - 2], t.shape[t.rank - 1])), inner = 8 << below(w, 4);
  product p = any_product(w, t, TT_MAX(TT_MIN(inner, most), 1));
  const char *sum = one_in(w, 2) ? constant(w, p.c, 0) : write_small(k, p.c, depth - 1);
  if (one_in(w, 2)) {
    sum = write_dot_loop(k, &p, sum, depth);
  } else {
    const char *a = write_factor(k, p.a, depth), *b = write_factor(k, p.b, depth);
    const char *alone = one_in(w, 3) ? dot(w, &p, a, b, constant(w, p.c, 0)) : NULL;
    sum = alone ? binary(w, is_float(p.c) ? "addf" : "addi", sum, alone, p.c) : dot(w, &p, a, b, sum);
  }
  // A product keeps a later, inexact sum from moving into the accumulator.
  return cast(w, is_float(p.c) ? with_constant(w, "mulf", sum, 3, p.c) : sum, p.c, t.element);
}

const char *write_if(kernel *k, tile t, int depth) {
  writer *w = k->w;
  const char *condition = write_value(k, (tile){.element = "i1"}, depth - 1);
  const char *name = define(w, "scf.if %s -> (%s) {", condition, type(w, t));
  for (int side = 0, scope = k->known_count; side < 2; side++, k->known_count = scope)
    WRITE(w, "scf.yield %s : %s\n%s\n", write_value(k, t, depth - side), type(w, t), side ? "}" : "} else {");
  return name;
}

static const char *write_step(kernel *k, const char *carried, const char *counter, tile t, int depth) {
  writer *w = k->w;
  remember(k, counter, i32);
  const char *change = write_value(k, t, depth);
  if (k->streams || one_in(w, 3)) {
    const char *offsets = positions(w, t, progress(w, counter), false);
    change = any_binary(w, change, write_operand_in_loop(k, t, pointers_at(w, input(k, t, false), offsets, t)), t);
  }
  return one_in(w, 4) ? change : binary(w, is_float(t) ? "subf" : "addi", carried, change, t);
}

const char *write_for(kernel *k, tile t, int depth) {
  writer *w = k->w;
  const char *first = write_value(k, t, depth - 1), *second = write_value(k, t, depth - 2), *both = type(w, t);
  const char *name = new_name(w), *i = new_name(w), *x = new_name(w), *y = new_name(w);
  WRITE(w, "%s:2 = scf.for %s = %s iter_args(%s = %s, %s = %s) -> (%s, %s) : i32 {\n", name, i, any_bounds(k), x, first,
        y, second, both, both);
  int scope = k->known_count;
  const char *next_y = one_in(w, 2) ? write_step(k, remember(k, y, t), i, t, depth - 1) : one_in(w, 2) ? x : y;
  const char *next_x = write_step(k, remember(k, x, t), i, t, depth);
  WRITE(w, "scf.yield %s, %s : %s, %s\n}\n", next_x, next_y, both, both);
  k->known_count = scope;
  return FORMAT(w, "%s#%d", name, one_in(w, 4));
}

const char *write_while(kernel *k, tile t, int depth) {
  writer *w = k->w;
  bool descends = one_in(w, 3);
  const char *init = write_value(k, t, depth - 1), *name = new_name(w), *i = new_name(w), *x = new_name(w);
  const char *types = FORMAT(w, "%s, i32", type(w, t)), *end = ONE_OF(w, "%m", "%sixteen");
  WRITE(w, "%s:2 = scf.while (%s = %s, %s = %s) : (%s) -> (%s) {\n", name, x, init, i, descends ? "%n" : "%pid", types,
        types);
  const char *again = binary(w, descends ? "cmpi sgt," : "cmpi slt,", i, end, i32);
  WRITE(w, "scf.condition(%s) %s, %s : %s\n} do {\n^bb0(%s: %s, %s: i32):\n", again, x, i, types, x, type(w, t), i);
  int scope = k->known_count;
  const char *next = write_step(k, remember(k, x, t), i, t, depth);
  WRITE(w, "scf.yield %s, %s : %s\n}\n", next, with_constant(w, "addi", i, descends ? -16 : 16, i32), types);
  k->known_count = scope;
  return FORMAT(w, "%s#0", name);
}
