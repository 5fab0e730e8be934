// Loads, arithmetic, the ops that move elements, reductions and scans.

#include "Kernel.h"

const char *any_element(kernel *k) {
  return ONE_OF(k->w, "i1", "i8", "i16", "i32", "i32", "i64", "f16", "bf16", "f32", "f32", "f64");
}

const char *any_stored_element(kernel *k) {
  return one_in(k->w, 12) ? ONE_OF(k->w, "f8E4M3FN", "f8E5M2") : any_element(k);
}

tile any_shape(kernel *k, const char *element, int size) {
  tile t = {element, 1 + below(k->w, MOST_RANK), {1, 1, 1}};
  for (; size > 1; size /= 2)
    t.shape[below(k->w, t.rank)] *= 2;
  return t;
}

int any_extent(kernel *k, tile t) { return 1 << below(k->w, 1 + tt_log2(TT_MAX(k->most / size_of(t), 1))); }

const char *remember(kernel *k, const char *name, tile t) {
  if (k->known_count < MOST_KNOWN) {
    k->known[k->known_count].name = name;
    k->known[k->known_count++].type = type(k->w, t);
  }
  return name;
}

// Addresses

const char *input(kernel *k, tile t, bool is_small) {
  return array_parameter(k->w, FORMAT(k->w, "%%%s_%s", is_small ? "small" : "any", t.element), t.element,
                         (int)k->w->grid[0] * k->most + INPUT_MARGIN,
                         is_small                      ? ":-3:4"
                         : k->is_finite && is_float(t) ? ""
                                                       : ":any");
}

const char *positions(writer *w, tile t, const char *first, bool by_columns) {
  t = of(t, "i32");
  const char *sum = splat(w, first, t);
  for (int i = 0, stride = 1; i < t.rank; i++) {
    int dim = by_columns ? i : t.rank - 1 - i;
    sum = binary(w, "addi", sum, with_constant(w, "muli", coordinates(w, t, dim), stride, t), t);
    stride *= t.shape[dim];
  }
  return sum;
}

const char *pointers_at(writer *w, const char *base, const char *offsets, tile t) {
  const char *width = one_in(w, 6) ? "i64" : "i32";
  offsets = cast(w, offsets, of(t, "i32"), width);
  return advance(w, splat(w, base, pointers_to(w, t)), offsets, t, width);
}

const char *edge_mask(writer *w, tile t) {
  t = of(t, "i32");
  const char *at = !t.rank        ? "%pid"
                   : one_in(w, 4) ? positions(w, t, "%pid", false)
                                  : coordinates(w, t, below(w, t.rank));
  const char *bound = splat(w, ONE_OF(w, "%n", "%n", "%m", "%m", "%pid"), t);
  const char *mask = one_in(w, 4) ? any_comparison(w, at, bound, t) : binary(w, "cmpi slt,", at, bound, t);
  return one_in(w, 5) ? binary(w, ONE_OF(w, "andi", "andi", "ori"), mask, edge_mask(w, t), of(t, "i1")) : mask;
}

const char *any_mask(kernel *k, tile t, int depth) {
  return one_in(k->w, 2) ? NULL : one_in(k->w, 4) ? write_value(k, of(t, "i1"), depth - 1) : edge_mask(k->w, t);
}

const char *write_offsets(kernel *k, tile t, int depth) {
  writer *w = k->w;
  t = of(t, "i32");
  int choice = below(w, 10);
  if (!choice)
    return with_constant(w, "andi", write_value(k, t, depth - 1), 1023, t);
  const char *first = ONE_OF(w, "%n", "%n", "%m", "%start"), *offsets = positions(w, t, first, one_in(w, 4));
  if (choice == 1 && first[1] != 's')
    return binary(w, "subi", constant(w, t, size_of(t) + MOST_N), offsets, t);
  if (choice == 2)
    return binary(w, ONE_OF(w, "remsi", "divsi", "minsi"), offsets, splat(w, ONE_OF(w, "%n", "%m"), t), t);
  if (choice > 4)
    return offsets;
  const char *op = ONE_OF(w, "remsi", "divsi", "remsi", "divsi", "xori", "maxsi", "ori");
  return with_constant(w, op, offsets, NUMBER_OF(w, 2, 3, 4, 8, 24, 64), t);
}

// Leaves

static const char *write_view_load(writer *w, tile t, const char *base) {
  const char *row = constant(w, i32, below(w, 40) - 8), *column = constant(w, i32, 16 * (below(w, 3) - 1));
  if (one_in(w, 2) && t.shape[1] * width_of(t) >= 128) {
    const char *desc = define(w, "tt.make_tensor_descriptor %s, [%%m, %%n], [%%n64, %%one64] : <%s>, <%s>", base,
                              t.element, type(w, t));
    return define(w, "tt.descriptor_load %s[%s, %s] : !tt.tensordesc<%s> -> %s", desc, row, column, type(w, t),
                  type(w, t));
  }
  const char *block =
      define(w, "tt.make_tensor_ptr %s, [%%n64, %%n64], [%%n64, %%one64], [%s, %s] {order = array<i32: 1, 0>} : <%s>",
             base, row, column, type(w, t));
  block = define(w, "tt.advance %s, [%%pid, %s] : <%s>", block, column, type(w, t));
  return define(w, "tt.load %s {boundaryCheck = array<i32: 0, 1>, padding = 1 : i32} : !tt.ptr<%s>", block, type(w, t));
}

static const char *write_load(kernel *k, tile t, bool is_small, int depth) {
  writer *w = k->w;
  const char *base = input(k, t, is_small);
  if (t.rank == 2 && !is(t, "i1") && one_in(w, 5))
    return write_view_load(w, t, base);
  const char *pointers = pointers_at(w, base, write_offsets(k, t, depth), t), *mask = any_mask(k, t, depth);
  const char *other = !mask || one_in(w, 3)                          ? NULL
                      : is_small || width_of(t) == 8 || one_in(w, 2) ? constant(w, t, below(w, 3))
                                                                     : write_value(k, t, depth - 1);
  return load(w, pointers, mask, other, t);
}

static const char *write_leaf(kernel *k, tile t, int depth) {
  writer *w = k->w;
  switch (below(w, 8)) {
  case 0: return constant(w, t, below(w, 4) - 1);
  case 1: return cast(w, write_offsets(k, t, depth), of(t, "i32"), t.element);
  default: break;
  }
  tile stored = of(t, one_in(w, 4) ? any_stored_element(k) : t.element);
  return cast(w, write_load(k, stored, one_in(w, 4), depth), stored, t.element);
}

const char *write_small(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!one_in(w, 3))
    return t.rank == 2 && one_in(w, 3) ? transpose(w, write_load(k, flipped(t), true, depth), flipped(t))
                                       : write_load(k, t, true, depth);
  tile numbers = of(t, "i32");
  return cast(w, with_constant(w, "remsi", write_value(k, numbers, depth), 4, numbers), numbers, t.element);
}

// Each function of this kind returns NULL, and writes nothing, if it cannot give the type.

static const char *write_arithmetic(kernel *k, tile t, int depth) {
  const char *a = write_value(k, t, depth);
  return one_in(k->w, 4) ? any_unary(k->w, a, t) : any_binary(k->w, a, write_value(k, t, depth), t);
}

static const char *write_rare_op(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (width_of(t) < 32)
    return NULL;
  const char *a = write_value(k, t, depth), *b = write_value(k, t, depth - 1), *both = type(w, t);
  if (!is_float(t))
    return define(w, "tt.mulhiui %s, %s : %s", a, b, both);
  switch (below(w, 4)) {
  case 0: return define(w, "tt.precise_divf %s, %s : %s", a, b, both);
  case 1: return define(w, "math.fma %s, %s, %s : %s", a, b, write_value(k, t, depth - 1), both);
  case 2:
    b = constant(w, t, -2);
    a = define(w, "tt.clampf %s, %s, %s, propagateNan = all : %s", a, b, constant(w, t, 3), both);
    return define(w, "tt.precise_sqrt %s : %s", a, both);
  default: return cast(w, cast(w, a, t, "f8E4M3FN"), of(t, "f8E4M3FN"), t.element);
  }
}

static const char *write_select(kernel *k, tile t, int depth) {
  writer *w = k->w;
  tile compared = of(one_in(w, 4) ? i32 : t, one_in(w, 2) ? "i32" : any_element(k));
  const char *a = write_value(k, compared, depth), *b = write_value(k, compared, depth - 2);
  const char *condition = any_comparison(w, a, b, compared);
  a = write_value(k, t, depth), b = write_value(k, t, depth - 1);
  return compared.rank ? select_of(w, condition, a, b, t)
                       : define(w, "arith.select %s, %s, %s : %s", condition, a, b, type(w, t));
}

/// Integers computed from positions, whose ranges the compiler knows, or would know if nothing overflowed.
static const char *write_index(kernel *k, tile t, int depth) {
  static const int numbers[] = {0, 1, 2, 7, 16, 48, 63, 64, 1000, 4096, 1664525, -1, -16};
  writer *w = k->w;
  tile ints = of(t, ONE_OF(w, "i32", "i32", "i64"));
  const char *first = write_value(k, i32, 0);
  first = ONE_OF(w, first, "%start", "%zero", "%pid");
  const char *value = cast(w, positions(w, t, first, one_in(w, 2)), of(t, "i32"), ints.element);
  for (int i = 0; i <= depth; i++) {
    const char *op = ONE_OF(w, "addi", "subi", "muli", "muli", "divsi", "remsi", "remui", "andi", "minsi", "maxsi");
    int number = numbers[below(w, TT_COUNT(numbers))];
    if (number > 0 || (op[0] != 'd' && op[0] != 'r'))
      value = with_constant(w, op, value, number, ints);
    else
      value = binary(w, op, value, cast(w, splat(w, ONE_OF(w, "%n", "%m"), of(t, "i32")), of(t, "i32"), ints.element),
                     ints);
  }
  if (one_in(w, 2))
    return cast(w, value, ints, t.element);
  const char *bound = constant(w, ints, numbers[below(w, TT_COUNT(numbers))]);
  return cast(w, any_comparison(w, value, bound, ints), of(t, "i1"), t.element);
}

static const char *write_cast(kernel *k, tile t, int depth) {
  writer *w = k->w;
  tile from = of(t, any_element(k));
  const char *value = write_value(k, from, depth);
  if (is_float(from) || is(from, t.element) || one_in(w, 2))
    return cast(w, value, from, t.element);
  if (width_of(from) == width_of(t))
    return reform(w, "bitcast", value, "", from, t);
  const char *op = is_float(t) ? "uitofp" : width_of(from) < width_of(t) ? "extui" : "trunci";
  return define(w, "arith.%s %s : %s to %s", op, value, type(w, from), type(w, t));
}

static const char *write_repeat(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!t.rank)
    return NULL;
  int axis = below(w, t.rank);
  tile less = without_dim(t, axis), thin = with_dim(less, axis, 1);
  if (!less.rank)
    return splat(w, write_value(k, less, depth), t);
  const char *value = one_in(w, 3) ? write_value(k, thin, depth) : expand(w, write_value(k, less, depth), less, axis);
  return reform(w, "broadcast", value, "", thin, t);
}

static const char *write_reshape(kernel *k, tile t, int depth) {
  tile from = any_shape(k, t.element, size_of(t));
  return t.rank ? reform(k->w, "reshape", write_value(k, from, depth), "", from, t) : NULL;
}

static const char *write_trans(kernel *k, tile t, int depth) {
  if (t.rank < 2)
    return NULL;
  int order[MOST_DIMS];
  shuffle(k->w, t.rank, order);
  tile from = t;
  for (int d = 0; d < t.rank; d++)
    from.shape[order[d]] = t.shape[d];
  const char *attributes = FORMAT(k->w, "{order = array<i32: %s>}", list_of(k->w, t.rank, order));
  return reform(k->w, "trans", write_value(k, from, depth), attributes, from, t);
}

static const char *write_join(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!t.rank || size_of(t) < 2)
    return NULL;
  tile half = any_shape(k, t.element, size_of(t) / 2);
  half = half.rank < MOST_RANK ? half : (tile){t.element, 1, {size_of(half)}};
  tile both = with_dim(half, half.rank, 2);
  const char *a = write_value(k, half, depth), *b = write_value(k, half, depth);
  return reform(w, "reshape", reform(w, "join", FORMAT(w, "%s, %s", a, b), "", half, both), "", both, t);
}

static const char *write_split(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!t.rank || t.rank == MOST_RANK || size_of(t) >= k->most)
    return NULL;
  tile both = with_dim(t, t.rank, 2);
  const char *value = write_value(k, both, depth), *name = new_name(w);
  WRITE(w, "%s:2 = tt.split %s : %s -> %s\n", name, value, type(w, both), type(w, t));
  return FORMAT(w, "%s#%d", name, below(w, 2));
}

/// The ops that may reorder elements, whose sum does not show it.
static const char *write_reordering(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (t.rank || is_float(t))
    return NULL;
  tile half = {t.element, 1, {(any_extent(k, t) + 1) / 2}}, whole = {t.element, 1, {2 * half.shape[0]}};
  tile from = one_in(w, 2) ? half : any_shape(k, t.element, size_of(whole));
  const char *value = write_value(k, from, depth);
  if (size_of(from) != size_of(half))
    value = reform(w, "reshape", value, "allow_reorder", from, whole);
  else
    value = reform(w, "cat", FORMAT(w, "%s, %s", value, write_value(k, half, depth)), "", half, whole);
  return reduce(w, "addi", value, whole, 0);
}

// Reductions and scans

typedef struct pair {
  const char *value, *number;
} pair;

/// An argmax, or for a scan the composition of linear functions, which does not commute.
static pair combine_pairs(writer *w, pair x, pair y, tile e, bool keeps_order, const char *plain) {
  if (keeps_order && is(e, "i32")) {
    const char *factor = binary(w, "muli", x.value, y.value, e);
    return (pair){factor, binary(w, "addi", binary(w, "muli", x.number, y.value, e), y.number, e)};
  }
  if (is_float(e) || one_in(w, 2)) {
    const char *value = binary(w, plain, x.value, y.value, e);
    return (pair){value, binary(w, "addi", x.number, y.number, i32)};
  }
  tile flag = {.element = "i1"};
  const char *tie = binary(w, "cmpi eq,", x.value, y.value, e);
  tie = binary(w, "andi", tie, binary(w, "cmpi slt,", x.number, y.number, i32), flag);
  const char *wins = binary(w, "ori", tie, binary(w, "cmpi sgt,", x.value, y.value, e), flag);
  const char *value = select_of(w, wins, x.value, y.value, e);
  return (pair){value, select_of(w, wins, x.number, y.number, i32)};
}

/// Combines a tensor of the wanted element type, and sometimes one of integers along with it.
static const char *write_combination(kernel *k, const char *op, const char *attributes, tile from, tile to, int depth) {
  writer *w = k->w;
  bool sums_floats = is_float(from) && one_in(w, 2) && (width_of(from) > 16 || size_of(from) <= 64);
  const char *value = sums_floats ? write_small(k, from, depth) : write_value(k, from, depth), *e = from.element;
  const char *combine = sums_floats      ? "addf"
                        : is_float(from) ? ONE_OF(w, "maximumf", "minimumf", "maxnumf")
                                         : ONE_OF(w, "addi", "addi", "xori", "maxui", "minsi", "ori", "andi", "muli");
  const char *name = new_name(w), *x = new_name(w), *y = new_name(w);
  if (!one_in(w, 3)) {
    WRITE(w, "%s = \"tt.%s\"(%s) <{%s}> ({\n^bb0(%s: %s, %s: %s):\n", name, op, value, attributes, x, e, y, e);
    const char *combined = binary(w, combine, x, y, scalar_of(from));
    WRITE(w, "tt.%s.return %s : %s\n}) : (%s) -> %s\n", op, combined, e, type(w, from), type(w, to));
    return name;
  }
  const char *other = write_value(k, of(from, "i32"), depth - 1), *i = new_name(w), *j = new_name(w);
  WRITE(w, "%s:2 = \"tt.%s\"(%s, %s) <{%s}> ({\n^bb0(%s: %s, %s: i32, %s: %s, %s: i32):\n", name, op, value, other,
        attributes, x, e, i, y, e, j);
  pair both = combine_pairs(w, (pair){x, i}, (pair){y, j}, scalar_of(from), from.rank == to.rank, combine);
  WRITE(w, "tt.%s.return %s, %s : %s, i32\n}) : (%s, %s) -> (%s, %s)\n", op, both.value, both.number, e, type(w, from),
        type(w, of(from, "i32")), type(w, to), type(w, of(to, "i32")));
  const char *second = cast(w, FORMAT(w, "%s#1", name), of(to, "i32"), e);
  return binary(w, is_float(to) ? "subf" : "xori", FORMAT(w, "%s#0", name), second, to);
}

static const char *write_reduce(kernel *k, tile t, int depth) {
  if (t.rank == MOST_RANK)
    return NULL;
  int axis = below(k->w, t.rank + 1);
  tile from = with_dim(t, axis, any_extent(k, t));
  return write_combination(k, "reduce", FORMAT(k->w, "axis = %d : i32", axis), from, t, depth);
}

static const char *write_scan(kernel *k, tile t, int depth) {
  if (!t.rank)
    return NULL;
  int axis = below(k->w, t.rank);
  const char *attributes = FORMAT(k->w, "axis = %d : i32, reverse = %s", axis, ONE_OF(k->w, "false", "true"));
  return write_combination(k, "scan", attributes, t, t, depth);
}

static const char *write_gather(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (!t.rank)
    return NULL;
  int axis = below(w, t.rank);
  tile from = t, indices = of(t, "i32");
  from.shape[axis] = any_extent(k, without_dim(t, axis));
  const char *source = write_value(k, from, depth);
  const char *at = with_constant(w, "andi", write_value(k, indices, depth - 1), from.shape[axis] - 1, indices);
  return define(w, "tt.gather %s[%s] {axis = %d : i32} : (%s, %s) -> %s", source, at, axis, type(w, from),
                type(w, indices), type(w, t));
}

static const char *write_histogram(kernel *k, tile t, int depth) {
  writer *w = k->w;
  if (t.rank != 1 || t.shape[0] > 256)
    return NULL;
  tile from = {"i32", 1, {any_extent(k, i32)}}, counts = of(t, "i32");
  const char *bins = with_constant(w, "andi", write_value(k, from, depth), t.shape[0] - 1, from);
  bins = one_in(w, 2) ? bins : FORMAT(w, "%s, %s", bins, edge_mask(w, from));
  return cast(w, reform(w, "histogram", bins, "", from, counts), counts, t.element);
}

const char *write_value(kernel *k, tile t, int depth) {
  static const char *(*const makers[])(kernel *, tile, int) = {
      write_arithmetic, write_arithmetic, write_arithmetic, write_arithmetic, write_rare_op, write_select,
      write_cast,       write_repeat,     write_repeat,     write_reshape,    write_trans,   write_join,
      write_split,      write_reduce,     write_reduce,     write_scan,       write_gather,  write_dot,
      write_dot,        write_if,         write_for,        write_for,        write_while,   write_leaf,
      write_histogram,  write_index,      write_index,      write_reordering, write_idiom,   write_idiom,
      write_idiom,
  };
  const char *wanted = type(k->w, t), *value = NULL;
  for (int i = k->known_count - 1; i >= 0; i--)
    if (!strcmp(k->known[i].type, wanted) && one_in(k->w, 3))
      return k->known[i].name;
  if (k->has_calls && depth > 0 && one_in(k->w, 3))
    value = (one_in(k->w, 2) ? write_call : write_scaled_dot)(k, t, depth - 1);
  while (!value)
    value = depth > 0 ? makers[below(k->w, TT_COUNT(makers))](k, t, depth - 1) : write_leaf(k, t, depth);
  return remember(k, value, t);
}
