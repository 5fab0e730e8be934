// Writes Linalg programs on tensors, from the results backward. In one program, a size is dynamic wherever it occurs or
// nowhere. A program's floats are either of any kind, and only small integers are summed, or else all finite.

#include "Writer.h"

enum { MOST_RANK = 4, MOST_KNOWN = 64, MOST_ELEMENTS = 12000, MOST_STEPS = 150000 };

typedef struct program {
  writer *w;
  uint64_t dynamic; // bit `size % 64`
  bool is_wild, has_calls;
  int known_count;
  struct {
    const char *name, *type;
  } known[MOST_KNOWN];
} program;

static const char *write_tensor(program *p, tile t, int depth);

// Types

static bool is_dynamic(const program *p, int size) { return size > 1 && p->dynamic >> size % 64 & 1; }

/// `dynamic` has a bit for each dimension.
static const char *type_with(writer *w, tile t, unsigned dynamic) {
  const char *dims = "";
  for (int d = 0; d < t.rank; d++)
    dims = dynamic >> d & 1 ? FORMAT(w, "%s?x", dims) : FORMAT(w, "%s%dx", dims, t.shape[d]);
  return FORMAT(w, "tensor<%s%s>", dims, t.element);
}

static unsigned dynamic_dims(const program *p, tile t) {
  unsigned dims = 0;
  for (int d = 0; d < t.rank; d++)
    dims |= (unsigned)is_dynamic(p, t.shape[d]) << d;
  return dims;
}

static const char *tensor(program *p, tile t) { return type_with(p->w, t, dynamic_dims(p, t)); }

/// Casts between two types of one shape.
static const char *retype(writer *w, const char *value, const char *from, const char *to) {
  return strcmp(from, to) ? define(w, "tensor.cast %s : %s to %s", value, from, to) : value;
}

static const char *index_parameter(writer *w, int value) {
  return parameter(w, FORMAT(w, "%%is%d", value), "index", FORMAT(w, "%d", value));
}

static const char *size_text(program *p, int size) {
  return is_dynamic(p, size) ? index_parameter(p->w, size) : FORMAT(p->w, "%d", size);
}

static const char *joined(writer *w, const char *list, const char *item) {
  return *list ? FORMAT(w, "%s, %s", list, item) : item;
}

static const char *sizes_text(program *p, tile t, bool only_dynamic) {
  const char *list = "";
  for (int d = 0; d < t.rank; d++)
    if (!only_dynamic || is_dynamic(p, t.shape[d]))
      list = joined(p->w, list, size_text(p, t.shape[d]));
  return list;
}

static const char *any_element(writer *w) {
  return ONE_OF(w, "i1", "i8", "i16", "i32", "i32", "i64", "f16", "f16", "bf16", "f32", "f32", "f32", "f32", "f64");
}

static int any_size(writer *w, int most) {
  int size = one_in(w, 2)   ? between(w, 1, 9)
             : one_in(w, 2) ? 8 << below(w, 5)
                            : between(w, 10, one_in(w, 4) ? 300 : 70);
  return size <= most ? size : between(w, 1, TT_MAX(most, 1));
}

static tile any_shape(writer *w, const char *element) {
  tile t = {element, 0, {0}};
  for (int rank = NUMBER_OF(w, 1, 2, 2, 2, 3, 3, 4); rank; rank--) {
    int size = any_size(w, MOST_ELEMENTS / 2 / size_of(t));
    t = with_dim(t, below(w, t.rank + 1), size);
  }
  return t;
}

// Leaves and inits

static const char *input(program *p, tile t, const char *values) {
  const char *shape = "";
  for (int d = 0; d < t.rank; d++)
    shape = FORMAT(p->w, "%s%s%d", shape, d ? "x" : "", t.shape[d]);
  return parameter(p->w, NULL, tensor(p, t), FORMAT(p->w, "random:%s%s", shape, is(t, "i1") ? ":0:1" : values));
}

static const char *empty(program *p, tile t) {
  return define(p->w, "tensor.empty(%s) : %s", sizes_text(p, t, true), tensor(p, t));
}

static const char *filled(program *p, tile t, int number) {
  const char *value = constant(p->w, scalar_of(t), number), *both = tensor(p, t);
  return define(p->w, "linalg.fill ins(%s : %s) outs(%s : %s) -> %s", value, t.element, empty(p, t), both, both);
}

static const char *write_leaf(program *p, tile t, int depth) {
  writer *w = p->w;
  (void)depth;
  if (one_in(w, 12))
    return dynamic_dims(p, t) || !t.rank || one_in(w, 2) ? filled(p, t, below(w, 3)) : constant(w, t, below(w, 3));
  return input(p, t, p->is_wild || !is_float(t) ? ":any" : one_in(w, 4) ? "" : ":-3:4");
}

/// What an op overwrites: often a value that is still needed.
static const char *destination(program *p, tile t) { return one_in(p->w, 4) ? write_tensor(p, t, 0) : empty(p, t); }

static const char *write_term(program *p, tile t, int depth) {
  return p->is_wild && is_float(t) ? input(p, t, ":-3:4") : write_tensor(p, t, depth);
}

static const char *write_init(program *p, tile t, int depth) {
  return one_in(p->w, 3) ? write_term(p, t, depth - 1) : filled(p, t, one_in(p->w, 5));
}

// Structured ops

typedef struct operand {
  const char *value;
  tile type;
  int loops[MOST_DIMS]; // for each dimension; -1 for index 0
} operand;

static const char *map_of(writer *w, int loops, const operand *x) {
  const char *all = "", *used = "";
  for (int i = 0; i < loops; i++)
    all = joined(w, all, FORMAT(w, "d%d", i));
  for (int d = 0; d < x->type.rank; d++)
    used = joined(w, used, x->loops[d] < 0 ? "0" : FORMAT(w, "d%d", x->loops[d]));
  return FORMAT(w, "affine_map<(%s) -> (%s)>", all, used);
}

/// An operand over the loops in the set `used`, in their order or another.
static operand over(writer *w, tile space, unsigned used, const char *element, bool shuffles) {
  operand x = {.type = {.element = element}};
  int order[MOST_DIMS] = {0, 1, 2, 3, 4};
  if (shuffles)
    shuffle(w, space.rank, order);
  for (int i = 0; i < space.rank; i++)
    if (used >> order[i] & 1) {
      x.loops[x.type.rank] = order[i];
      x.type.shape[x.type.rank++] = space.shape[order[i]];
    }
  return x;
}

/// Writes up to the body, whose arguments are put in `names`.
static const char *open_generic(program *p, int loops, unsigned reductions, const operand *operands, int inputs,
                                int count, const char **names) {
  writer *w = p->w;
  const char *maps = "", *kinds = "", *values[2] = {"", ""}, *types[2] = {"", ""}, *arguments = "", *name = new_name(w);
  for (int i = 0; i < loops; i++)
    kinds = joined(w, kinds, reductions >> i & 1 ? "\"reduction\"" : "\"parallel\"");
  for (int i = 0; i < count; i++) {
    maps = joined(w, maps, map_of(w, loops, &operands[i]));
    values[i >= inputs] = joined(w, values[i >= inputs], operands[i].value);
    types[i >= inputs] = joined(w, types[i >= inputs], tensor(p, operands[i].type));
    arguments = joined(w, arguments, FORMAT(w, "%s: %s", names[i] = new_name(w), operands[i].type.element));
  }
  WRITE(w, "%s:%d = linalg.generic {indexing_maps = [%s], iterator_types = [%s]} %s outs(%s : %s) {\n^bb0(%s):\n", name,
        count - inputs, maps, kinds, inputs ? FORMAT(w, "ins(%s : %s)", values[0], types[0]) : "", values[1], types[1],
        arguments);
  return name;
}

static const char *close_generic(program *p, const char *name, const char *value, tile t) {
  WRITE(p->w, "linalg.yield %s : %s\n} -> %s\n", value, t.element, tensor(p, t));
  return FORMAT(p->w, "%s#0", name);
}

static const char *loop_index(writer *w, int loop, const char *element) {
  const char *index = define(w, "arith.index_cast %s : index to i32", define(w, "linalg.index %d : index", loop));
  return cast(w, index, i32, element);
}

static const char *mix(program *p, const char *a, const char *b, tile e) {
  writer *w = p->w;
  const char *value = one_in(w, 6) && (p->is_wild || !is_float(e)) ? select_of(w, any_comparison(w, a, b, e), a, b, e)
                                                                   : any_binary(w, a, b, e);
  return one_in(w, 4) && (p->is_wild || !is_float(e)) ? any_unary(w, value, e) : value;
}

/// A tame float may have strayed, so it never becomes an integer.
static const char *source_element(program *p, tile t) {
  const char *element = one_in(p->w, 4) ? any_element(p->w) : t.element;
  return p->is_wild || is_float(t) == is_float(of(t, element)) ? element : t.element;
}

static const char *write_elementwise(program *p, tile t, int depth) {
  writer *w = p->w;
  operand x[4];
  const char *names[4];
  int inputs = NUMBER_OF(w, 1, 1, 2, 2, 2, 3);
  for (int i = 0; i < inputs; i++) {
    unsigned used = one_in(w, 3) ? (unsigned)below(w, 1 << t.rank) : ~0u;
    const char *element = source_element(p, t);
    x[i] = over(w, t, used, element, one_in(w, 4));
    if (x[i].type.rank && one_in(w, 8))
      x[i].type.shape[0] = 1, x[i].loops[0] = -1;
    x[i].value = write_tensor(p, x[i].type, depth - i);
  }
  bool reads_init = one_in(w, 6);
  x[inputs] = over(w, t, ~0u, t.element, false);
  x[inputs].value = reads_init ? write_tensor(p, t, depth - 1) : destination(p, t);
  const char *name = open_generic(p, t.rank, 0, x, inputs, inputs + 1, names);
  const char *value = cast(w, names[0], scalar_of(x[0].type), t.element);
  for (int i = 1; i < inputs + reads_init; i++)
    value = mix(p, value, cast(w, names[i], scalar_of(x[i].type), t.element), scalar_of(t));
  if (t.rank && one_in(w, 5))
    value = mix(p, value, loop_index(w, below(w, t.rank), t.element), scalar_of(t));
  if (is_float(t) && !p->is_wild && one_in(w, 8))
    value = define(w, "math.%s %s : %s", ONE_OF(w, "tanh", "erf"), value, t.element);
  return close_generic(p, name, value, t);
}

static const char *named(program *p, const char *op, const char *a, tile a_type, const char *b, tile b_type,
                         const char *init, tile t) {
  return define(p->w, "linalg.%s ins(%s, %s : %s, %s) outs(%s : %s) -> %s", op, a, b, tensor(p, a_type),
                tensor(p, b_type), init, tensor(p, t), tensor(p, t));
}

static const char *write_named_binary(program *p, tile t, int depth) {
  writer *w = p->w;
  if (is(t, "i1"))
    return NULL;
  const char *a = write_tensor(p, t, depth), *b = write_tensor(p, t, depth - 1);
  if (one_in(w, 2))
    return define(w, "arith.%s%c %s, %s : %s", ONE_OF(w, "add", "sub", "mul"), is_float(t) ? 'f' : 'i', a, b,
                  tensor(p, t));
  const char *init = destination(p, t);
  return named(p, ONE_OF(w, "add", "sub", "mul", "max", "min"), a, t, b, t, init, t);
}

static const char *write_transpose(program *p, tile t, int depth) {
  writer *w = p->w;
  int order[MOST_DIMS];
  shuffle(w, t.rank, order);
  tile from = t;
  for (int d = 0; d < t.rank; d++)
    from.shape[order[d]] = t.shape[d];
  bool repeats = one_in(w, 3);
  from = repeats ? without_dim(t, order[0]) : from;
  const char *value = write_tensor(p, from, depth), *init = destination(p, t);
  return define(w, "linalg.%s ins(%s : %s) outs(%s : %s) %s = [%s]", repeats ? "broadcast" : "transpose", value,
                tensor(p, from), init, tensor(p, t), repeats ? "dimensions" : "permutation",
                list_of(w, repeats ? 1 : t.rank, order));
}

/// Adds loops of reduction to those of `t`, anywhere among them, and returns their set.
static unsigned add_reductions(writer *w, tile *space, int most_steps) {
  unsigned set = 0;
  for (int i = one_in(w, 4); i >= 0 && space->rank < MOST_DIMS; i--) {
    int at = one_in(w, 2) ? space->rank : below(w, space->rank + 1), most = most_steps / size_of(*space);
    *space = with_dim(*space, at, one_in(w, 8) ? between(w, 1, TT_MAX(most, 1)) : any_size(w, most));
    set = (set >> at << 1 | 1) << at | (set & ((1u << at) - 1));
  }
  return set;
}

static const char *write_reduction(program *p, tile t, int depth) {
  writer *w = p->w;
  tile space = t, e = scalar_of(t);
  unsigned reductions = add_reductions(w, &space, MOST_ELEMENTS);
  const char *op = is_float(t) ? ONE_OF(w, "addf", "addf", "maximumf", "minimumf", "maxnumf")
                               : ONE_OF(w, "addi", "addi", "maxsi", "minui", "xori", "andi", "muli", "subi");
  operand x[2] = {over(w, space, ~0u, t.element, one_in(w, 4))};
  x[1] = over(w, space, ~reductions, t.element, false);
  x[0].value = (strcmp(op, "addf") ? write_tensor : write_term)(p, x[0].type, depth);
  x[1].value = write_init(p, t, depth);
  const char *names[2], *name = open_generic(p, space.rank, reductions, x, 1, 2, names), *term = names[0];
  if (one_in(w, 4))
    term = with_constant(w, is_float(t) ? "addf" : "addi", term, 1, e);
  bool swaps = one_in(w, 2);
  return close_generic(p, name, binary(w, op, swaps ? term : names[1], swaps ? names[1] : term, e), t);
}

static const char *write_argmax(program *p, tile t, int depth) {
  writer *w = p->w;
  if (t.rank == MOST_DIMS)
    return NULL;
  int axis = below(w, t.rank + 1);
  tile space = with_dim(of(t, "i32"), axis, any_size(w, MOST_ELEMENTS / size_of(t)));
  operand x[3] = {over(w, space, ~0u, "i32", false)};
  x[1] = x[2] = over(w, space, ~(1u << axis), "i32", false);
  x[2].type.element = t.element;
  x[0].value = write_tensor(p, space, depth);
  x[1].value = filled(p, x[1].type, -5);
  x[2].value = filled(p, t, 0);
  const char *names[3], *name = open_generic(p, space.rank, 1u << axis, x, 1, 3, names);
  const char *wins = binary(w, ONE_OF(w, "cmpi sgt,", "cmpi sge,"), names[0], names[1], i32);
  const char *best = select_of(w, wins, names[0], names[1], i32);
  const char *at = select_of(w, wins, loop_index(w, axis, t.element), names[2], scalar_of(t));
  WRITE(w, "linalg.yield %s, %s : i32, %s\n} -> (%s, %s)\n", best, at, t.element, tensor(p, x[1].type), tensor(p, t));
  return FORMAT(w, "%s#1", name);
}

static const char *factor_element(writer *w, tile t) {
  return is(t, "f32")   ? ONE_OF(w, "f32", "f16", "f16", "bf16")
         : is(t, "i32") ? ONE_OF(w, "i8", "i8", "i32")
                        : t.element;
}

/// Any sum of products.
static const char *write_contraction(program *p, tile t, int depth) {
  writer *w = p->w;
  if (is(t, "i1"))
    return NULL;
  tile space = t, e = scalar_of(t);
  unsigned reductions = add_reductions(w, &space, TT_MIN(MOST_STEPS, 300 * size_of(t)));
  unsigned left = (unsigned)below(w, 32), both = one_in(w, 3) ? (unsigned)below(w, 32) : 0;
  const char *element = factor_element(w, t), *names[3];
  operand x[3];
  for (int i = 0; i < 2; i++) {
    x[i] = over(w, space, (i ? ~left : left) | both | reductions, element, one_in(w, 2));
    x[i].value = write_term(p, x[i].type, size_of(x[i].type) > MOST_ELEMENTS ? 0 : depth);
  }
  x[2] = over(w, space, ~reductions, t.element, false);
  x[2].value = write_init(p, t, depth);
  const char *name = open_generic(p, space.rank, reductions, x, 2, 3, names);
  const char *a = cast(w, names[0], of(e, element), t.element), *b = cast(w, names[1], of(e, element), t.element);
  const char *product = binary(w, is_float(t) ? "mulf" : "muli", a, b, e);
  return close_generic(p, name, binary(w, is_float(t) ? "addf" : "addi", names[2], product, e), t);
}

static const char *write_matmul_op(program *p, tile t, int depth) {
  writer *w = p->w;
  if (t.rank > 3 || is(t, "i1"))
    return NULL;
  int inner = any_size(w, TT_MIN(MOST_STEPS / size_of(t), t.rank > 1 ? 300 : MOST_ELEMENTS / size_of(t)));
  tile a = of(t, factor_element(w, t)), b = a;
  if (t.rank == 1)
    a = with_dim(a, 1, inner), b.shape[0] = inner;
  else
    a.shape[t.rank - 1] = b.shape[t.rank - 2] = inner;
  const char *x = write_term(p, a, depth), *y = write_term(p, b, depth - 1), *init = write_init(p, t, depth);
  return named(p, t.rank == 1 ? "matvec" : t.rank == 2 ? "matmul" : "batch_matmul", x, a, y, b, init, t);
}

static const char *write_window_op(program *p, tile t, int depth) {
  writer *w = p->w;
  if (t.rank != 4 || is(t, "i1") || size_of(t) > MOST_ELEMENTS / 4)
    return NULL;
  int kind = below(w, 5), channels_first = kind < 4 && kind % 2, first = 1 + channels_first, strides[2], dilations[2];
  tile image = of(t, kind < 2 ? factor_element(w, t) : t.element), window = {image.element, 2, {0}};
  for (int i = 0; i < 2; i++) {
    window.shape[i] = between(w, 1, 3), strides[i] = 1 + one_in(w, 3), dilations[i] = 1 + one_in(w, 4);
    image.shape[first + i] = (t.shape[first + i] - 1) * strides[i] + (window.shape[i] - 1) * dilations[i] + 1;
  }
  int channels = any_size(w, TT_MIN(MOST_STEPS / size_of(t) / size_of(window), 40));
  if (kind < 2)
    image.shape[channels_first ? 1 : 3] = channels;
  window = kind == 0   ? with_dim(with_dim(window, 2, channels), 3, t.shape[3])
           : kind == 1 ? with_dim(with_dim(window, 0, channels), 0, t.shape[1])
           : kind == 4 ? with_dim(window, 2, t.shape[3])
                       : window;
  const char *ops[] = {"conv_2d_nhwc_hwcf", "conv_2d_nchw_fchw", "pooling_nhwc_max", "pooling_nchw_sum",
                       "depthwise_conv_2d_nhwc_hwc"};
  const char *op =
      FORMAT(w, "%s {strides = dense<[%d, %d]> : tensor<2xi64>, dilations = dense<[%d, %d]> : tensor<2xi64>}",
             ops[kind], strides[0], strides[1], dilations[0], dilations[1]);
  const char *x = write_term(p, image, size_of(image) > MOST_ELEMENTS ? 0 : depth);
  const char *y = window.rank == 2 ? empty(p, window) : write_term(p, window, depth - 2);
  return named(p, op, x, image, y, window, write_init(p, t, depth), t);
}

static const char *write_softmax(program *p, tile t, int depth) {
  writer *w = p->w;
  if (!is_float(t) || p->is_wild)
    return NULL;
  if (t.rank != 3 || t.shape[2] > 64 || one_in(w, 4)) {
    const char *x = write_tensor(p, t, TT_MIN(depth, 1)), *both = tensor(p, t), *init = destination(p, t);
    return define(w, "linalg.softmax dimension(%d) ins(%s : %s) outs(%s : %s) -> %s",
                  one_in(w, 2) ? t.rank - 1 : below(w, t.rank), x, both, init, both, both);
  }
  tile q = t, k = t, v = t;
  q.shape[2] = k.shape[2] = any_size(w, 64);
  k.shape[1] = v.shape[1] = any_size(w, MOST_STEPS / 64 / t.shape[0] / t.shape[1]);
  const char *queries = input(p, q, ""), *keys = input(p, k, ""), *values = write_tensor(p, v, depth - 1);
  return define(w, "tm_tensor.attention ins(%s, %s, %s : %s, %s, %s) outs(%s : %s) -> %s", queries, keys, values,
                tensor(p, q), tensor(p, k), tensor(p, v), empty(p, t), tensor(p, t), tensor(p, t));
}

static const char *write_gather(program *p, tile t, int depth) {
  writer *w = p->w;
  tile table = {t.element, 1, {any_size(w, 300)}};
  const char *source = write_tensor(p, table, depth), *names[2];
  operand x[2] = {over(w, t, (unsigned)below(w, 32), "i32", false)};
  x[1] = over(w, t, ~0u, t.element, false);
  x[0].value = write_tensor(p, x[0].type, depth - 1);
  x[1].value = destination(p, t);
  const char *name = open_generic(p, t.rank, 0, x, 1, 2, names);
  const char *at =
      define(w, "arith.index_cast %s : i32 to index", with_constant(w, "remui", names[0], table.shape[0], i32));
  return close_generic(p, name, define(w, "tensor.extract %s[%s] : %s", source, at, tensor(p, table)), t);
}

// Slices and reshapes

/// The offsets, sizes and strides of some `part` of `whole`.
static const char *any_slice(program *p, tile part, tile whole) {
  writer *w = p->w;
  const char *offsets = "", *strides = "";
  for (int d = 0; d < part.rank; d++) {
    int stride = 2 * part.shape[d] - 1 <= whole.shape[d] && one_in(w, 2) ? 2 : 1;
    int offset = below(w, whole.shape[d] - (part.shape[d] - 1) * stride);
    offsets = joined(w, offsets, one_in(w, 4) ? index_parameter(w, offset) : FORMAT(w, "%d", offset));
    strides = joined(w, strides, FORMAT(w, "%d", stride));
  }
  return FORMAT(w, "[%s] [%s] [%s]", offsets, sizes_text(p, part, false), strides);
}

static tile any_part(writer *w, tile t) {
  for (int d = 0; d < t.rank; d++)
    t.shape[d] = one_in(w, 2) ? t.shape[d] : one_in(w, 2) ? between(w, 1, t.shape[d]) : TT_MAX(t.shape[d] - 2, 1);
  return t;
}

static const char *write_extract(program *p, tile t, int depth) {
  writer *w = p->w;
  tile part = t.rank < MOST_RANK && one_in(w, 3) ? with_dim(t, below(w, t.rank + 1), 1) : t, whole = part;
  for (int d = 0; d < whole.rank; d++)
    whole.shape[d] += size_of(whole) < MOST_ELEMENTS / 2 && one_in(w, 2) ? between(w, 1, whole.shape[d] + 1) : 0;
  const char *source = write_tensor(p, whole, depth);
  return define(w, "tensor.extract_slice %s%s : %s to %s", source, any_slice(p, part, whole), tensor(p, whole),
                tensor(p, t));
}

static const char *write_insert(program *p, tile t, int depth) {
  writer *w = p->w;
  tile part = any_part(w, t);
  const char *into = write_tensor(p, t, depth), *source = write_tensor(p, part, depth);
  return define(w, "tensor.insert_slice %s into %s%s : %s into %s", source, into, any_slice(p, part, t),
                tensor(p, part), tensor(p, t));
}

static const char *write_pad(program *p, tile t, int depth) {
  writer *w = p->w;
  tile part = any_part(w, t);
  int low[MOST_DIMS], high[MOST_DIMS];
  const char *source = write_tensor(p, part, depth), *value = constant(w, scalar_of(t), below(w, 3)), *indices = "";
  for (int d = 0; d < t.rank; d++) {
    low[d] = below(w, t.shape[d] - part.shape[d] + 1);
    high[d] = t.shape[d] - part.shape[d] - low[d];
    indices = joined(w, indices, FORMAT(w, "%s: index", new_name(w)));
  }
  const char *padded = type_with(w, t, dynamic_dims(p, part));
  source =
      define(w, "tensor.pad %s low[%s] high[%s] {\n^bb0(%s):\ntensor.yield %s : %s\n} : %s to %s", source,
             list_of(w, t.rank, low), list_of(w, t.rank, high), indices, value, t.element, tensor(p, part), padded);
  return retype(w, source, padded, tensor(p, t));
}

static const char *write_concat(program *p, tile t, int depth) {
  writer *w = p->w;
  int dim = below(w, t.rank);
  if (t.shape[dim] < 2)
    return NULL;
  tile first = t, second = t;
  second.shape[dim] -= first.shape[dim] = between(w, 1, t.shape[dim] - 1);
  const char *a = write_tensor(p, first, depth), *b = write_tensor(p, second, depth);
  return define(w, "tensor.concat dim(%d) %s, %s : (%s, %s) -> %s", dim, a, b, tensor(p, first), tensor(p, second),
                tensor(p, t));
}

/// Splits one dimension of `t` in two, or makes one of two.
static const char *write_reshape(program *p, tile t, int depth) {
  writer *w = p->w;
  bool expands = t.rank == MOST_DIMS || (t.rank > 1 && one_in(w, 2));
  int dim = below(w, t.rank - expands), factor = between(w, 1, t.shape[dim]);
  while (t.shape[dim] % factor)
    factor--;
  tile fine = expands ? t : with_dim(t, dim, factor), coarse = expands ? without_dim(t, dim + 1) : t;
  fine.shape[dim + 1] /= expands ? 1 : factor;
  coarse.shape[dim] = fine.shape[dim] * fine.shape[dim + 1];
  unsigned dynamic = 0;
  const char *groups = "";
  for (int d = 0; d < fine.rank; d++) {
    dynamic |= (unsigned)is_dynamic(p, fine.shape[d]) << (d - (d > dim));
    groups =
        d == dim + 1 ? groups : joined(w, groups, d == dim ? FORMAT(w, "[%d, %d]", d, d + 1) : FORMAT(w, "[%d]", d));
  }
  const char *merged = type_with(w, coarse, dynamic), *source = write_tensor(p, expands ? coarse : fine, depth);
  if (!expands)
    return retype(w, define(w, "tensor.collapse_shape %s [%s] : %s into %s", source, groups, tensor(p, fine), merged),
                  merged, tensor(p, t));
  source = retype(w, source, tensor(p, coarse), merged);
  return define(w, "tensor.expand_shape %s [%s] output_shape [%s] : %s into %s", source, groups,
                sizes_text(p, t, false), merged, tensor(p, t));
}

static const char *write_repack(program *p, tile t, int depth) {
  writer *w = p->w;
  if (p->dynamic || t.rank == MOST_DIMS)
    return NULL;
  int dim = below(w, t.rank), size = NUMBER_OF(w, 2, 3, 8);
  tile packed = with_dim(t, t.rank, size);
  packed.shape[dim] = (t.shape[dim] + size - 1) / size;
  const char *tiles = FORMAT(w, "inner_dims_pos = [%d] inner_tiles = [%d]", dim, size), *value;
  if (one_in(w, 2)) {
    value = write_tensor(p, packed, size_of(packed) > MOST_ELEMENTS ? 0 : depth);
  } else {
    const char *source = write_tensor(p, t, depth), *padding = constant(w, scalar_of(t), 1);
    value = define(w, "linalg.pack %s padding_value(%s : %s) %s into %s : %s -> %s", source, padding, t.element, tiles,
                   empty(p, packed), tensor(p, t), tensor(p, packed));
  }
  return define(w, "linalg.unpack %s %s into %s : %s -> %s", value, tiles, destination(p, t), tensor(p, packed),
                tensor(p, t));
}

static const char *any_place(writer *w, tile t) {
  const char *place = "";
  for (int d = 0; d < t.rank; d++)
    place = joined(w, place, define(w, "arith.constant %d : index", below(w, t.shape[d])));
  return place;
}

static const char *write_element(program *p, tile t, int depth) {
  writer *w = p->w;
  tile from = one_in(w, 2) ? scalar_of(t) : t;
  const char *into = write_tensor(p, t, depth), *source = write_tensor(p, from, depth);
  const char *element = define(w, "tensor.extract %s[%s] : %s", source, any_place(w, from), tensor(p, from));
  return define(w, "tensor.insert %s into %s[%s] : %s", element, into, any_place(w, t), tensor(p, t));
}

// Control flow

static const char *remember(program *p, const char *name, tile t) {
  if (p->known_count < MOST_KNOWN) {
    p->known[p->known_count].name = name;
    p->known[p->known_count++].type = type_with(p->w, t, 0);
  }
  return name;
}

static const char *write_if(program *p, tile t, int depth) {
  writer *w = p->w;
  const char *condition = parameter(w, NULL, "i1", ONE_OF(w, "0", "1"));
  const char *name = define(w, "scf.if %s -> (%s) {", condition, tensor(p, t));
  for (int side = 0, scope = p->known_count; side < 2; side++, p->known_count = scope)
    WRITE(w, "scf.yield %s : %s\n%s\n", write_tensor(p, t, depth - side), tensor(p, t), side ? "}" : "} else {");
  return name;
}

static const char *write_for(program *p, tile t, int depth) {
  writer *w = p->w;
  const char *first = write_tensor(p, t, depth - 1), *second = write_tensor(p, t, depth - 2), *both = tensor(p, t);
  const char *name = new_name(w), *i = new_name(w), *x = new_name(w), *y = new_name(w);
  const char *end =
      one_in(w, 2) ? index_parameter(w, below(w, 4)) : define(w, "arith.constant %d : index", below(w, 4));
  WRITE(w, "%s:2 = scf.for %s = %%zero to %s step %%one iter_args(%s = %s, %s = %s) -> (%s, %s) {\n", name, i, end, x,
        first, y, second, both, both);
  int scope = p->known_count;
  remember(p, y, t);
  remember(p, x, t);
  const char *change = write_tensor(p, t, depth), *init = ONE_OF(w, x, y, change);
  const char *next = define(w, "linalg.map { arith.%s } ins(%s, %s : %s, %s) outs(%s : %s)",
                            is_float(t) ? "subf" : "addi", x, change, both, both, init, both);
  WRITE(w, "scf.yield %s, %s : %s, %s\n}\n", next, ONE_OF(w, x, y, next, change), both, both);
  p->known_count = scope;
  return FORMAT(w, "%s#%d", name, one_in(w, 4));
}

static const char *write_call(program *p, tile t, int depth) {
  writer *w = p->w;
  const char *argument = write_tensor(p, t, depth - 1), *both = tensor(p, t);
  function f = open_function(w, argument, both);
  program inner = {.w = w, .dynamic = p->dynamic, .is_wild = p->is_wild, .has_calls = true};
  for (int i = 0; i < 3; i++) // so that it is likely to be used
    remember(&inner, f.parameter, t);
  WRITE(w, "return %s : %s\n", write_tensor(&inner, t, depth + 1), both);
  return close_function(w, &f, "func", both, "");
}

static const char *write_tensor(program *p, tile t, int depth) {
  enum { FOR_ANY_RANK = 5 };
  static const char *(*const makers[])(program *, tile, int) = {
      write_elementwise, write_reduction,   write_contraction, write_named_binary, write_leaf,      write_elementwise,
      write_elementwise, write_elementwise, write_reduction,   write_transpose,    write_transpose, write_matmul_op,
      write_matmul_op,   write_matmul_op,   write_window_op,   write_window_op,    write_window_op, write_softmax,
      write_softmax,     write_argmax,      write_gather,      write_extract,      write_insert,    write_pad,
      write_concat,      write_reshape,     write_reshape,     write_repack,       write_element,   write_if,
      write_for};
  const char *wanted = type_with(p->w, t, 0), *value = NULL;
  for (int i = p->known_count - 1; i >= 0; i--)
    if (!strcmp(p->known[i].type, wanted) && one_in(p->w, 3))
      return p->known[i].name;
  if (p->has_calls && depth > 0 && one_in(p->w, 4))
    value = write_call(p, t, depth - 1);
  while (!value)
    value = depth > 0 ? makers[below(p->w, t.rank ? TT_COUNT(makers) : FOR_ANY_RANK)](p, t, depth - 1)
                      : write_leaf(p, t, 0);
  return remember(p, value, t);
}

static void write_entry(writer *w, bool has_calls, tt_text *out) {
  program p = {.w = w, .is_wild = one_in(w, 2), .has_calls = has_calls};
  p.dynamic = one_in(w, 8) ? UINT64_MAX : one_in(w, 4) ? tt_random_bits(&w->state) : 0;
  WRITE(w, "%s", w->prologue = INDICES);
  const char *values = "", *types = "";
  tile t = any_shape(w, any_element(w));
  for (int i = NUMBER_OF(w, 0, 0, 1, 2); i >= 0; i--) {
    values = joined(w, values, write_tensor(&p, t, between(w, 1, 4)));
    types = joined(w, types, tensor(&p, t));
    t = one_in(w, 3) ? any_shape(w, any_element(w)) : t;
  }
  WRITE(w, "return %s : %s\n", values, types);
  finish_module(w, "func.func @main", FORMAT(w, "-> (%s)", types), out);
}

void write_linalg(writer *w, tt_text *out) { write_entry(w, false, out); }
void write_functions(writer *w, tt_text *out) { write_entry(w, true, out); }
