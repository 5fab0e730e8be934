// Writes random Triton kernels, from the stored values backward: each op is chosen to give a wanted type. Results do
// not depend on the compiler's freedoms: floats are summed only where they hold small integers.

#ifndef TT_UNITTESTS_RANDOMKERNELS_H
#define TT_UNITTESTS_RANDOMKERNELS_H

#include "Compare.h"

enum { MOST_ELEMENTS = 4096, MOST_DIMS = 3, MOST_KNOWN = 256 };

typedef struct tile {
  const char *element;
  int rank; // 0 for a scalar
  int shape[MOST_DIMS];
} tile;

typedef struct kernel {
  writer *w;
  int known_count; // of the values that are in scope
  struct {
    const char *name, *type;
  } known[MOST_KNOWN];
} kernel;

static const char *write_value(kernel *k, tile t, int depth);

// Types

static bool is(tile t, const char *element) { return !strcmp(t.element, element); }
static bool is_float(tile t) { return t.element[0] != 'i'; }
static int width_of(tile t) { return atoi(t.element + strcspn(t.element, "0123456789")); }

static tile of(tile t, const char *element) {
  t.element = element;
  return t;
}

static int size_of(tile t) {
  int size = 1;
  for (int d = 0; d < t.rank; d++)
    size *= t.shape[d];
  return size;
}

static const char *type(kernel *k, tile t) {
  const char *dims = "";
  for (int d = 0; d < t.rank; d++)
    dims = FORMAT(k->w, "%s%dx", dims, t.shape[d]);
  return t.rank ? FORMAT(k->w, "tensor<%s%s>", dims, t.element) : t.element;
}

static tile pointers_to(kernel *k, tile t) { return of(t, FORMAT(k->w, "!tt.ptr<%s>", t.element)); }

static tile with_dim(tile t, int axis, int size) {
  for (int d = t.rank++; d > axis; d--)
    t.shape[d] = t.shape[d - 1];
  t.shape[axis] = size;
  return t;
}

static tile without_dim(tile t, int axis) {
  for (t.rank--; axis < t.rank; axis++)
    t.shape[axis] = t.shape[axis + 1];
  return t;
}

static const char *any_element(kernel *k) {
  return ONE_OF(k->w, "i1", "i8", "i16", "i32", "i32", "i64", "f16", "bf16", "f32", "f32", "f64");
}

static tile any_shape(kernel *k, const char *element, int size) {
  tile t = {element, 1 + below(k->w, MOST_DIMS), {1, 1, 1}};
  for (; size > 1; size /= 2)
    t.shape[below(k->w, t.rank)] *= 2;
  return t;
}

// Small pieces

static const char *constant(kernel *k, tile t, int number) {
  const char *text = is(t, "i1") ? (number & 1 ? "true" : "false") : FORMAT(k->w, is_float(t) ? "%d.0" : "%d", number);
  if (t.rank)
    return define(k->w, "arith.constant dense<%s> : %s", text, type(k, t));
  return is(t, "i1") ? define(k->w, "arith.constant %s", text)
                     : define(k->w, "arith.constant %s : %s", text, t.element);
}

static const char *binary(kernel *k, const char *op, const char *a, const char *b, tile t) {
  return define(k->w, "arith.%s %s, %s : %s", op, a, b, type(k, t));
}

static const char *with_constant(kernel *k, const char *op, const char *a, int number, tile t) {
  return binary(k, op, a, constant(k, t, number), t);
}

static const char *reform(kernel *k, const char *op, const char *value, const char *attributes, tile from, tile to) {
  return define(k->w, "tt.%s %s %s : %s -> %s", op, value, attributes, type(k, from), type(k, to));
}

static const char *splat(kernel *k, const char *scalar, tile t) {
  return t.rank ? reform(k, "splat", scalar, "", (tile){.element = t.element}, t) : scalar;
}

static const char *expand(kernel *k, const char *value, tile from, int axis) {
  return reform(k, "expand_dims", value, FORMAT(k->w, "{axis = %d : i32}", axis), from, with_dim(from, axis, 1));
}

static const char *cast(kernel *k, const char *value, tile from, const char *element) {
  tile to = of(from, element);
  if (is(from, element))
    return value;
  if (is_float(from) && !is_float(to)) {
    const char *condition = binary(k, "cmpf ult,", value, constant(k, from, 1), from);
    return cast(k, condition, of(from, "i1"), element);
  }
  if (is_float(from) && is_float(to) && width_of(from) == width_of(to))
    return cast(k, cast(k, value, from, "f32"), of(from, "f32"), element);
  bool widens = width_of(from) < width_of(to), is_signed = !is(from, "i1");
  const char *op = is_float(from) ? (widens ? "extf" : "truncf")
                   : is_float(to) ? (is_signed ? "sitofp" : "uitofp")
                   : widens       ? (is_signed ? "extsi" : "extui")
                                  : "trunci";
  return define(k->w, "arith.%s %s : %s to %s", op, value, type(k, from), type(k, to));
}

static const char *coordinates(kernel *k, tile t, int dim) {
  tile line = {"i32", 1, {t.shape[dim]}};
  const char *value = define(k->w, "tt.make_range {start = 0 : i32, end = %d : i32} : %s", t.shape[dim], type(k, line));
  for (int d = 0; d < t.rank; d++)
    if (d != dim) {
      value = expand(k, value, line, d);
      line = with_dim(line, d, 1);
    }
  return size_of(line) == size_of(t) ? value : reform(k, "broadcast", value, "", line, of(t, "i32"));
}

/// Numbers the elements from `first`, in row-major or column-major order.
static const char *positions(kernel *k, tile t, const char *first, bool by_columns) {
  t = of(t, "i32");
  const char *sum = splat(k, first, t);
  for (int i = 0, stride = 1; i < t.rank; i++) {
    int dim = by_columns ? i : t.rank - 1 - i;
    sum = binary(k, "addi", sum, with_constant(k, "muli", coordinates(k, t, dim), stride, t), t);
    stride *= t.shape[dim];
  }
  return sum;
}

static const char *advance(kernel *k, const char *pointers, const char *offsets, tile t) {
  return define(k->w, "tt.addptr %s, %s : %s, %s", pointers, offsets, type(k, pointers_to(k, t)),
                type(k, of(t, "i32")));
}

static const char *edge_mask(kernel *k, tile t) {
  t = of(t, "i32");
  const char *at = t.rank ? coordinates(k, t, below(k->w, t.rank)) : "%pid";
  return binary(k, "cmpi slt,", at, splat(k, ONE_OF(k->w, "%n", "%m", "%pid"), t), t);
}

// Leaves

static const char *write_view_load(kernel *k, tile t, const char *base) {
  const char *row = constant(k, (tile){.element = "i32"}, below(k->w, 40) - 8);
  const char *column = constant(k, (tile){.element = "i32"}, 16 * (below(k->w, 3) - 1));
  if (below(k->w, 2) && t.shape[1] * width_of(t) >= 128) {
    const char *desc = define(k->w, "tt.make_tensor_descriptor %s, [%%m, %%n], [%%n64, %%one64] : <%s>, <%s>", base,
                              t.element, type(k, t));
    return define(k->w, "tt.descriptor_load %s[%s, %s] : !tt.tensordesc<%s> -> %s", desc, row, column, type(k, t),
                  type(k, t));
  }
  const char *block = define(
      k->w, "tt.make_tensor_ptr %s, [%%n64, %%n64], [%%n64, %%one64], [%s, %s] {order = array<i32: 1, 0>} : <%s>", base,
      row, column, type(k, t));
  block = define(k->w, "tt.advance %s, [%%pid, %s] : <%s>", block, column, type(k, t));
  return define(k->w, "tt.load %s {boundaryCheck = array<i32: 0, 1>, padding = 1 : i32} : !tt.ptr<%s>", block,
                type(k, t));
}

static const char *write_offsets(kernel *k, tile t, int depth) {
  t = of(t, "i32");
  int choice = below(k->w, 8);
  if (!choice)
    return with_constant(k, "andi", write_value(k, t, depth - 1), 1023, t);
  const char *offsets = positions(k, t, ONE_OF(k->w, "%n", "%n", "%m", "%start"), !below(k->w, 4));
  if (choice > 2)
    return offsets;
  static const int divisors[] = {2, 3, 4, 8, 24, 64};
  return with_constant(k, choice == 1 ? "remsi" : "divsi", offsets, divisors[below(k->w, TT_COUNT(divisors))], t);
}

static const char *write_load(kernel *k, tile t, const char *base, int depth) {
  if (t.rank == 2 && !below(k->w, 5))
    return write_view_load(k, t, base);
  const char *offsets = write_offsets(k, t, depth);
  const char *operands = advance(k, splat(k, base, pointers_to(k, t)), offsets, t);
  if (below(k->w, 2)) {
    const char *mask = below(k->w, 4) ? edge_mask(k, t) : write_value(k, of(t, "i1"), depth - 1);
    operands = FORMAT(k->w, "%s, %s", operands, mask);
    if (below(k->w, 2))
      operands = FORMAT(k->w, "%s, %s", operands, constant(k, t, below(k->w, 3)));
  }
  return define(k->w, "tt.load %s : %s", operands, type(k, pointers_to(k, t)));
}

static const char *write_leaf(kernel *k, tile t, int depth) {
  switch (below(k->w, 8)) {
  case 0: return constant(k, t, below(k->w, 4) - 1);
  case 1: return cast(k, write_offsets(k, t, depth), of(t, "i32"), t.element);
  default: break;
  }
  tile stored = of(t, is(t, "f16") ? "f16" : is_float(t) ? "f32" : width_of(t) <= 8 ? "i8" : "i32");
  const char *base = is(stored, "f32")   ? "%special"
                     : is(stored, "i32") ? "%any"
                                         : FORMAT(k->w, "%%small_%s", stored.element);
  return cast(k, write_load(k, stored, base, depth), stored, t.element);
}

// Each function of this kind returns NULL, and writes nothing, if it cannot give the type.

static const char *write_arithmetic(kernel *k, tile t, int depth) {
  const char *a = write_value(k, t, depth);
  if (!is_float(t) && !is(t, "i1") && !below(k->w, 4)) {
    const char *op = ONE_OF(k->w, "divsi", "remsi", "divui", "remui", "shli", "shrsi", "shrui");
    return with_constant(k, op, a, 1 + below(k->w, 7), t);
  }
  const char *b = write_value(k, t, depth);
  return binary(k,
                is_float(t)   ? ONE_OF(k->w, "addf", "subf", "mulf", "maximumf", "minnumf")
                : is(t, "i1") ? ONE_OF(k->w, "andi", "ori", "xori")
                              : ONE_OF(k->w, "addi", "subi", "muli", "andi", "xori", "maxsi", "minui"),
                a, b, t);
}

static const char *write_select(kernel *k, tile t, int depth) {
  tile compared = below(k->w, 4) ? of(t, "i32") : (tile){.element = "i32"};
  const char *a = write_value(k, compared, depth), *b = write_value(k, compared, depth - 2);
  const char *condition = binary(k, ONE_OF(k->w, "cmpi slt,", "cmpi sge,", "cmpi ne,", "cmpi ult,"), a, b, compared);
  a = write_value(k, t, depth), b = write_value(k, t, depth - 1);
  if (!compared.rank)
    return define(k->w, "arith.select %s, %s, %s : %s", condition, a, b, type(k, t));
  return define(k->w, "arith.select %s, %s, %s : %s, %s", condition, a, b, type(k, of(t, "i1")), type(k, t));
}

/// Integers computed from positions, whose ranges the compiler knows, or would know if nothing overflowed.
static const char *write_index(kernel *k, tile t, int depth) {
  static const int numbers[] = {0, 1, 2, 7, 16, 48, 63, 64, 1000, 4096, 1664525, -1, -16};
  tile ints = of(t, ONE_OF(k->w, "i32", "i32", "i64"));
  const char *first = write_value(k, (tile){.element = "i32"}, 0);
  const char *value = positions(k, t, ONE_OF(k->w, first, "%start", "%zero", "%pid"), below(k->w, 2));
  value = cast(k, value, of(t, "i32"), ints.element);
  for (int i = 0; i <= depth; i++) {
    const char *op = ONE_OF(k->w, "addi", "subi", "muli", "muli", "divsi", "remsi", "remui", "andi", "minsi", "maxsi");
    int number = numbers[below(k->w, TT_COUNT(numbers))];
    if (number > 0 || (op[0] != 'd' && op[0] != 'r'))
      value = with_constant(k, op, value, number, ints);
    else
      value = binary(k, op, value,
                     cast(k, splat(k, ONE_OF(k->w, "%n", "%m"), of(t, "i32")), of(t, "i32"), ints.element), ints);
  }
  if (below(k->w, 2))
    return cast(k, value, ints, t.element);
  const char *compare = ONE_OF(k->w, "cmpi slt,", "cmpi sge,", "cmpi eq,", "cmpi ult,", "cmpi ugt,");
  return cast(k, with_constant(k, compare, value, numbers[below(k->w, TT_COUNT(numbers))], ints), of(t, "i1"),
              t.element);
}

static const char *write_cast(kernel *k, tile t, int depth) {
  tile from = of(t, any_element(k));
  return cast(k, write_value(k, from, depth), from, t.element);
}

static const char *write_repeat(kernel *k, tile t, int depth) {
  if (!t.rank)
    return NULL;
  int axis = below(k->w, t.rank);
  tile less = without_dim(t, axis), thin = with_dim(less, axis, 1);
  if (!less.rank)
    return splat(k, write_value(k, less, depth), t);
  const char *value = below(k->w, 3) ? expand(k, write_value(k, less, depth), less, axis) : write_value(k, thin, depth);
  return reform(k, "broadcast", value, "", thin, t);
}

static const char *write_reshape(kernel *k, tile t, int depth) {
  tile from = any_shape(k, t.element, size_of(t));
  return t.rank ? reform(k, "reshape", write_value(k, from, depth), "", from, t) : NULL;
}

static const char *write_trans(kernel *k, tile t, int depth) {
  if (t.rank < 2)
    return NULL;
  int order[MOST_DIMS];
  random_order(&k->w->seed, t.rank, order);
  tile from = t;
  const char *list = "";
  for (int d = 0; d < t.rank; d++) {
    from.shape[order[d]] = t.shape[d];
    list = FORMAT(k->w, "%s%s %d", list, d ? "," : "", order[d]);
  }
  return reform(k, "trans", write_value(k, from, depth), FORMAT(k->w, "{order = array<i32:%s>}", list), from, t);
}

static const char *write_join(kernel *k, tile t, int depth) {
  if (!t.rank || size_of(t) < 2)
    return NULL;
  tile half = any_shape(k, t.element, size_of(t) / 2);
  half = half.rank < MOST_DIMS ? half : (tile){t.element, 1, {size_of(half)}};
  tile both = with_dim(half, half.rank, 2);
  const char *a = write_value(k, half, depth), *b = write_value(k, half, depth);
  return reform(k, "reshape", reform(k, "join", FORMAT(k->w, "%s, %s", a, b), "", half, both), "", both, t);
}

static const char *write_split(kernel *k, tile t, int depth) {
  if (!t.rank || t.rank == MOST_DIMS || size_of(t) == MOST_ELEMENTS)
    return NULL;
  tile both = with_dim(t, t.rank, 2);
  const char *value = write_value(k, both, depth), *name = new_name(k->w);
  WRITE(k->w, "%s:2 = tt.split %s : %s -> %s\n", name, value, type(k, both), type(k, t));
  return FORMAT(k->w, "%s#%d", name, below(k->w, 2));
}

/// Combines a tensor of the wanted element type, and sometimes one of integers along with it.
static const char *write_combination(kernel *k, const char *op, const char *attributes, tile from, tile to, int depth) {
  writer *w = k->w;
  const char *value = write_value(k, from, depth), *name = new_name(w), *e = from.element;
  const char *combine = is_float(from) ? "maximumf" : ONE_OF(w, "addi", "xori", "maxui");
  const char *x = new_name(w), *y = new_name(w);
  if (below(w, 3)) {
    WRITE(w, "%s = \"tt.%s\"(%s) <{%s}> ({\n^bb0(%s: %s, %s: %s):\n", name, op, value, attributes, x, e, y, e);
    const char *combined = binary(k, combine, x, y, (tile){.element = e});
    WRITE(w, "tt.%s.return %s : %s\n}) : (%s) -> %s\n", op, combined, e, type(k, from), type(k, to));
    return name;
  }
  const char *other = write_value(k, of(from, "i32"), depth - 1), *i = new_name(w), *j = new_name(w);
  WRITE(w, "%s:2 = \"tt.%s\"(%s, %s) <{%s}> ({\n^bb0(%s: %s, %s: i32, %s: %s, %s: i32):\n", name, op, value, other,
        attributes, x, e, i, y, e, j);
  const char *combined = binary(k, combine, x, y, (tile){.element = e}),
             *sum = define(w, "arith.addi %s, %s : i32", i, j);
  WRITE(w, "tt.%s.return %s, %s : %s, i32\n}) : (%s, %s) -> (%s, %s)\n", op, combined, sum, e, type(k, from),
        type(k, of(from, "i32")), type(k, to), type(k, of(to, "i32")));
  const char *second = cast(k, FORMAT(w, "%s#1", name), of(to, "i32"), e);
  return binary(k, is_float(to) ? "subf" : "xori", FORMAT(w, "%s#0", name), second, to);
}

static const char *write_reduce(kernel *k, tile t, int depth) {
  if (t.rank == MOST_DIMS)
    return NULL;
  int axis = below(k->w, t.rank + 1), size = 1 << below(k->w, 1 + tt_log2(MOST_ELEMENTS / size_of(t)));
  return write_combination(k, "reduce", FORMAT(k->w, "axis = %d : i32", axis), with_dim(t, axis, size), t, depth);
}

static const char *write_scan(kernel *k, tile t, int depth) {
  if (!t.rank)
    return NULL;
  int axis = below(k->w, t.rank);
  const char *attributes = FORMAT(k->w, "axis = %d : i32, reverse = %s", axis, ONE_OF(k->w, "false", "true"));
  return write_combination(k, "scan", attributes, t, t, depth);
}

static const char *write_gather(kernel *k, tile t, int depth) {
  if (!t.rank)
    return NULL;
  int axis = below(k->w, t.rank);
  tile from = t, indices = of(t, "i32");
  from.shape[axis] = 1 << below(k->w, 1 + tt_log2(MOST_ELEMENTS / size_of(without_dim(t, axis))));
  const char *source = write_value(k, from, depth);
  const char *at = with_constant(k, "andi", write_value(k, indices, depth - 1), from.shape[axis] - 1, indices);
  return define(k->w, "tt.gather %s[%s] {axis = %d : i32} : (%s, %s) -> %s", source, at, axis, type(k, from),
                type(k, indices), type(k, t));
}

static const char *write_histogram(kernel *k, tile t, int depth) {
  if (t.rank != 1 || t.shape[0] > 256)
    return NULL;
  tile from = {"i32", 1, {1 << below(k->w, 11)}}, counts = of(t, "i32");
  const char *bins = with_constant(k, "andi", write_value(k, from, depth), t.shape[0] - 1, from);
  return cast(k, reform(k, "histogram", bins, "", from, counts), counts, t.element);
}

// Dots

static const char *write_small(kernel *k, tile t, int depth) {
  if (!is(t, "bf16") && below(k->w, 3)) {
    tile flipped = {t.element, 2, {t.shape[1], t.shape[0]}};
    const char *base = FORMAT(k->w, "%%small_%s", t.element);
    if (t.rank != 2 || below(k->w, 3))
      return write_load(k, t, base, depth);
    return reform(k, "trans", write_load(k, flipped, base, depth), "{order = array<i32: 1, 0>}", flipped, t);
  }
  tile numbers = of(t, "i32");
  return cast(k, with_constant(k, "remsi", write_value(k, numbers, depth), 4, numbers), numbers, t.element);
}

typedef struct product {
  tile a, b, c;
  const char *precision;
} product;

static const char *dot(kernel *k, const product *p, const char *a, const char *b, const char *c) {
  return define(k->w, "tt.dot %s, %s, %s, inputPrecision = %s : %s * %s -> %s", a, b, c, p->precision, type(k, p->a),
                type(k, p->b), type(k, p->c));
}

/// A matmul's loop, which carries the pointers of one operand and computes those of the other.
static const char *write_dot_loop(kernel *k, const product *p, const char *init) {
  writer *w = k->w;
  const char *base = FORMAT(w, "%%small_%s", p->a.element), *a_type = type(k, pointers_to(k, p->a));
  const char *offsets = positions(k, p->a, "%n", !below(w, 4));
  const char *first = advance(k, splat(k, base, pointers_to(k, p->a)), offsets, p->a);
  const char *name = new_name(w), *i = new_name(w), *sum = new_name(w), *at = new_name(w);
  const char *end = ONE_OF(w, "%n", "%m", "%pid");
  WRITE(w, "%s:2 = scf.for %s = %%zero to %s step %%sixteen iter_args(%s = %s, %s = %s) -> (%s, %s) : i32 {\n", name, i,
        end, sum, init, at, first, type(k, p->c), a_type);
  const char *a = define(w, "tt.load %s%s : %s", at, below(w, 2) ? "" : FORMAT(w, ", %s", edge_mask(k, p->a)), a_type);
  offsets = positions(k, p->b, i, below(w, 2));
  const char *b = advance(k, splat(k, base, pointers_to(k, p->b)), offsets, p->b);
  sum = dot(k, p, a, define(w, "tt.load %s : %s", b, type(k, pointers_to(k, p->b))), sum);
  at = advance(k, at, constant(k, of(p->a, "i32"), 64), p->a);
  WRITE(w, "scf.yield %s, %s : %s, %s\n}\n", sum, at, type(k, p->c), a_type);
  return FORMAT(w, "%s#0", name);
}

static const char *write_dot(kernel *k, tile t, int depth) {
  if (t.rank < 2)
    return NULL;
  int most = MOST_ELEMENTS / (size_of(t) / TT_MIN(t.shape[t.rank - 2], t.shape[t.rank - 1]));
  int inner = 8 << below(k->w, 4);
  const char *element = ONE_OF(k->w, "f16", "f16", "bf16", "f32", "i8");
  product p = {of(t, element), of(t, element), of(t, element[0] == 'i' ? "i32" : "f32"),
               ONE_OF(k->w, "tf32", "tf32", "ieee", "tf32x3", "bf16x3")};
  p.a.shape[t.rank - 1] = p.b.shape[t.rank - 2] = TT_MIN(inner, most);
  tile bytes = of(t, "i8");
  const char *sum =
      below(k->w, 2) ? constant(k, p.c, 0) : cast(k, write_small(k, bytes, depth - 1), bytes, p.c.element);
  if (!is(p.a, "bf16") && below(k->w, 2)) {
    sum = write_dot_loop(k, &p, sum);
  } else {
    const char *a = write_small(k, p.a, depth), *b = write_small(k, p.b, depth);
    const char *alone = below(k->w, 3) ? NULL : dot(k, &p, a, b, constant(k, p.c, 0));
    sum = alone ? binary(k, is_float(p.c) ? "addf" : "addi", sum, alone, p.c) : dot(k, &p, a, b, sum);
  }
  // A product keeps a later, inexact sum from moving into the accumulator.
  return cast(k, is_float(p.c) ? with_constant(k, "mulf", sum, 3, p.c) : sum, p.c, t.element);
}

// Control flow

static const char *remember(kernel *k, const char *name, tile t) {
  if (k->known_count < MOST_KNOWN) {
    k->known[k->known_count].name = name;
    k->known[k->known_count++].type = type(k, t);
  }
  return name;
}

static const char *write_if(kernel *k, tile t, int depth) {
  const char *condition = write_value(k, (tile){.element = "i1"}, depth - 1);
  const char *name = define(k->w, "scf.if %s -> (%s) {", condition, type(k, t));
  for (int side = 0, scope = k->known_count; side < 2; side++, k->known_count = scope)
    WRITE(k->w, "scf.yield %s : %s\n%s\n", write_value(k, t, depth - side), type(k, t), side ? "}" : "} else {");
  return name;
}

static const char *write_step(kernel *k, const char *carried, const char *counter, tile t, int depth) {
  remember(k, counter, (tile){.element = "i32"});
  const char *change = write_value(k, t, depth);
  return below(k->w, 4) ? binary(k, is_float(t) ? "subf" : "addi", carried, change, t) : change;
}

static const char *write_for(kernel *k, tile t, int depth) {
  writer *w = k->w;
  const char *first = write_value(k, t, depth - 1), *second = write_value(k, t, depth - 2), *both = type(k, t);
  const char *name = new_name(w), *i = new_name(w), *x = new_name(w), *y = new_name(w);
  WRITE(w, "%s:2 = scf.for %s = %%zero to %s step %%sixteen iter_args(%s = %s, %s = %s) -> (%s, %s) : i32 {\n", name, i,
        ONE_OF(w, "%n", "%m", "%pid", "%zero", "%sixteen"), x, first, y, second, both, both);
  int scope = k->known_count;
  const char *next_y = below(w, 2) ? write_step(k, remember(k, y, t), i, t, depth - 1) : below(w, 2) ? x : y;
  const char *next_x = write_step(k, remember(k, x, t), i, t, depth);
  WRITE(w, "scf.yield %s, %s : %s, %s\n}\n", next_x, next_y, both, both);
  k->known_count = scope;
  return FORMAT(w, "%s#%d", name, !below(w, 4));
}

static const char *write_while(kernel *k, tile t, int depth) {
  writer *w = k->w;
  const char *init = write_value(k, t, depth - 1), *name = new_name(w), *i = new_name(w), *x = new_name(w);
  const char *types = FORMAT(w, "%s, i32", type(k, t));
  WRITE(w, "%s:2 = scf.while (%s = %s, %s = %%pid) : (%s) -> (%s) {\n", name, x, init, i, types, types);
  const char *again = define(w, "arith.cmpi slt, %s, %s : i32", i, ONE_OF(w, "%m", "%sixteen"));
  WRITE(w, "scf.condition(%s) %s, %s : %s\n} do {\n^bb0(%s: %s, %s: i32):\n", again, x, i, types, x, type(k, t), i);
  int scope = k->known_count;
  const char *next = write_step(k, remember(k, x, t), i, t, depth);
  WRITE(w, "scf.yield %s, %s : %s\n}\n", next, define(w, "arith.addi %s, %%sixteen : i32", i), types);
  k->known_count = scope;
  return FORMAT(w, "%s#0", name);
}

static const char *write_value(kernel *k, tile t, int depth) {
  static const char *(*const makers[])(kernel *, tile, int) = {
      write_arithmetic, write_arithmetic, write_arithmetic, write_select, write_cast,   write_repeat, write_repeat,
      write_reshape,    write_trans,      write_join,       write_split,  write_reduce, write_reduce, write_scan,
      write_gather,     write_dot,        write_dot,        write_if,     write_for,    write_for,    write_while,
      write_leaf,       write_histogram,  write_index,      write_index,
  };
  const char *wanted = type(k, t), *value = NULL;
  for (int i = k->known_count - 1; i >= 0; i--)
    if (!strcmp(k->known[i].type, wanted) && !below(k->w, 3))
      return k->known[i].name;
  while (!value)
    value = depth > 0 ? makers[below(k->w, TT_COUNT(makers))](k, t, depth - 1) : write_leaf(k, t, depth);
  return remember(k, value, t);
}

// Stores

/// The program's own part of an output, in either order.
static const char *output_pointers(kernel *k, tile t, int index) {
  const char *skip = constant(k, (tile){.element = "i32"}, index * PROGRAMS * MOST_ELEMENTS);
  const char *first = define(k->w, "arith.addi %%start, %s : i32", skip);
  const char *base = splat(k, FORMAT(k->w, "%%out_%s", t.element), pointers_to(k, t));
  return advance(k, base, positions(k, t, first, !below(k->w, 4)), t);
}

/// It may first read this output or the one before in another order, so that threads must see each other's stores.
static void write_output(kernel *k, int index) {
  writer *w = k->w;
  tile t = any_shape(k, any_element(k), 1 << below(w, 1 + tt_log2(MOST_ELEMENTS)));
  if (!below(w, 4))
    t = (tile){t.element, 2, {16 << below(w, 3), 16 << below(w, 3)}};
  tile stored = of(t, is_float(t) ? "f32" : "i32");
  const char *value = cast(k, write_value(k, t, 1 + below(w, 4)), t, stored.element);
  const char *pointers = type(k, pointers_to(k, stored));
  if (!below(w, 4)) {
    const char *old = define(w, "tt.load %s : %s", output_pointers(k, stored, index + below(w, 2)), pointers);
    value = binary(k, is_float(t) ? "minimumf" : "subi", value, old, stored);
  }
  const char *at = output_pointers(k, stored, index);
  const char *mask = below(w, 3) ? "" : FORMAT(w, ", %s", edge_mask(k, t));
  WRITE(w, "tt.store %s, %s%s : %s\n", at, value, mask, pointers);
}

static void write_statement(kernel *k, int index) {
  writer *w = k->w;
  int choice = below(w, 12), scope = k->known_count;
  const char *condition = choice < 2 ? write_value(k, (tile){.element = "i1"}, 1) : NULL;
  if (choice == 0)
    WRITE(w, "cf.cond_br %s, ^leave%d, ^stay%d\n^leave%d:\ntt.return\n^stay%d:\n", condition, index, index, index,
          index);
  if (choice == 1)
    WRITE(w, "scf.if %s {\n", condition);
  if (choice == 2)
    WRITE(w, "scf.for %s = %%zero to %%m step %%sixteen : i32 {\n", remember(k, new_name(w), (tile){.element = "i32"}));
  write_output(k, index);
  if (choice == 1 || choice == 2) {
    WRITE(w, "}\n");
    k->known_count = scope;
  }
}

static void write_random_kernel(writer *w) {
  WRITE(w,
        "%%pid = tt.get_program_id x : i32\n%%zero = arith.constant 0 : i32\n%%sixteen = arith.constant 16 : i32\n"
        "%%one64 = arith.constant 1 : i64\n%%n64 = arith.extsi %%n : i32 to i64\n"
        "%%size = arith.constant %d : i32\n%%start = arith.muli %%pid, %%size : i32\n",
        MOST_ELEMENTS);
  kernel k = {.w = w};
  for (int i = below(w, 2); i >= 0; i--)
    write_statement(&k, i);
}

#endif
