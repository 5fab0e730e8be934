// Writes the forward pass of attention: two chained dots, with a running maximum and sum between them.

#include "Matrices.h"

typedef struct attention {
  writer *w;
  product scores, output;
  axis queries, keys, head, value_head;
  axis biased[2]; // the queries and the keys, as the matrix of biases has them
  matrix k, v, biases;
  const char *q;
  const char *scale; // of the scores, or NULL
  bool has_softmax;  // else the weights are small integers, and the result is exact
  bool has_third_dot;
  const char *sum, *largest, *total; // carried
} attention;

static tile rows_of(const attention *x) { return (tile){"f32", 1, {x->queries.block}}; }

static const char *mask_scores(attention *x, const char *scores, bool is_causal) {
  writer *w = x->w;
  tile t = x->scores.c, ints = of(t, "i32");
  const char *keys = spread(w, indices_of(w, &x->keys), ints, 1);
  const char *keeps = binary(w, "cmpi slt,", keys, splat(w, x->keys.bound, ints), ints);
  if (is_causal)
    keeps = binary(w, "andi", keeps, causal_mask(w, &x->queries, &x->keys), of(t, "i1"));
  const char *fill = x->scale && !one_in(w, 4) ? define(w, "arith.constant dense<0xFF800000> : %s", type(w, t))
                                               : constant(w, t, -10000);
  return select_of(w, keeps, scores, fill, t);
}

/// A constant or an argument. Only one above zero lets the maximum come first.
static const char *any_scale(const attention *x) {
  writer *w = x->w;
  if (one_in(w, 2))
    return constant(w, x->scores.c, NUMBER_OF(w, 2, 2, 2, -2));
  return splat(w, parameter(w, NULL, "f32", ONE_OF(w, "0.5", "0.5", "0.25", "-0.5", "0")), x->scores.c);
}

/// Gives the weights, and rescales what is carried.
static const char *weigh(attention *x, const char *scores) {
  writer *w = x->w;
  tile t = x->scores.c, rows = rows_of(x);
  const char *largest = binary(w, "maximumf", x->largest, reduce(w, "maximumf", scores, t, 1), rows);
  const char *change = binary(w, "subf", x->largest, largest, rows);
  const char *weights = binary(w, "subf", scores, spread(w, largest, t, 0), t), *factor;
  if (x->has_softmax) {
    weights = define(w, "math.exp2 %s : %s", weights, type(w, t));
    factor = define(w, "math.exp2 %s : %s", change, type(w, rows));
  } else {
    weights = with_constant(w, "maximumf", with_constant(w, "addf", weights, 4, t), -2, t);
    const char *is_new = with_constant(w, "cmpf olt,", change, 0, rows), *minus_one = constant(w, rows, -1);
    factor = select_of(w, is_new, minus_one, constant(w, rows, 1), rows);
  }
  const char *kept = binary(w, "mulf", x->total, factor, rows);
  x->total = binary(w, "addf", kept, reduce(w, "addf", weights, t, 1), rows);
  x->largest = largest;
  if (x->has_softmax || !one_in(w, 4))
    x->sum = binary(w, "mulf", x->sum, spread(w, factor, x->output.c, 0), x->output.c);
  return cast(w, weights, t, x->output.a.element);
}

static const char *load_biases(attention *x) {
  x->biased[0].start = x->queries.start;
  x->biased[1].start = x->keys.start;
  for (int dim = 0; dim < 2; dim++)
    shift_start(x->w, &x->biased[dim]);
  return cast(x->w, load_tile(x->w, &x->biases, NULL), tile_of(&x->biases), "f32");
}

static void write_key_loop(attention *x, const char *first, const char *end, bool is_causal) {
  writer *w = x->w;
  loop l = {.descends = !strcmp(first, "%zero") && (rarely(w, 2) || one_in(w, 10))};
  x->sum = carry(w, &l, x->sum, type(w, x->output.c));
  x->largest = carry(w, &l, x->largest, type(w, rows_of(x)));
  x->total = carry(w, &l, x->total, type(w, rows_of(x)));
  const matrix *operands[] = {&x->k, &x->v};
  const char *places[2] = {0};
  x->keys.start = first;
  for (int i = 0; i < 2; i++)
    if (!l.descends && is_steady(&x->keys) && operands[i]->addressing != DESCRIPTOR && one_in(w, 2))
      places[i] = carry(w, &l, place_of(w, operands[i]), place_type(w, operands[i]));
  open_loop(w, &l, &x->keys, first, end);
  const char *k = load_tile(w, &x->k, places[0]), *v = one_in(w, 3) ? load_tile(w, &x->v, places[1]) : NULL;
  const char *scores = dot(w, &x->scores, x->q, k, constant(w, x->scores.c, 0));
  if (x->has_third_dot)
    scores = dot(w, &x->scores, x->q, k, with_constant(w, "minimumf", scores, 3, x->scores.c));
  if (w->loads_places)
    scores = binary(w, "addf", scores, load_biases(x), x->scores.c);
  if (x->scale)
    scores = binary(w, "mulf", scores, x->scale, x->scores.c);
  if (is_causal || x->keys.edge != EVEN)
    scores = mask_scores(x, scores, is_causal);
  const char *weights = weigh(x, scores);
  v = touch_operand(w, v ? v : load_tile(w, &x->v, places[1]), x->output.b);
  const char *next[5] = {dot(w, &x->output, weights, v, x->sum), x->largest, x->total};
  for (int i = 0, count = 3; i < 2; i++)
    if (places[i])
      next[count++] = next_place(w, operands[i], places[i], !i);
  close_loop(w, &l, next);
  x->sum = next[0], x->largest = next[1], x->total = next[2];
}

static void choose_attention(attention *x) {
  writer *w = x->w;
  const char *element = ONE_OF(w, "f16", "f16", "f16", "f16", "bf16", "bf16", "f32", "f8E4M3FN");
  int most = !strcmp(element, "f32") ? 32 : 128;
  int m = NUMBER_OF(w, 16, 32, 64, 64, 64, 128, 128), n = NUMBER_OF(w, 16, 32, 32, 64, 64, 128);
  int d = NUMBER_OF(w, 16, 32, 32, 64, 64, 128), e = one_in(w, 4) ? NUMBER_OF(w, 16, 32, 64) : d;
  n = TT_MIN(n, most), d = TT_MIN(d, most), e = TT_MIN(e, most);
  x->scores = (product){{element, 2, {m, d}}, {element, 2, {d, n}}, {"f32", 2, {m, n}}, "tf32"};
  x->output = (product){{element, 2, {m, n}}, {element, 2, {n, e}}, {"f32", 2, {m, e}}, "tf32"};
  x->queries = any_axis(w, m, m * n > 4096 ? 2 : 5, true);
  x->keys = any_axis(w, n, w->is_relayed ? 9 : m * n > 4096 ? 3 : NUMBER_OF(w, 2, 4, 9), true);
  x->head = any_head(w, d);
  x->value_head = any_head(w, e);
  x->keys.table = one_in(w, 6) ? index_table(w, &x->keys) : NULL;
  x->has_softmax = one_in(w, 2);
  x->has_third_dot = oddly(w, 8);
}

void write_attention(writer *w, tt_text *out) {
  attention x = {.w = w};
  w->grid[2] = w->is_relayed ? 3 : 1 + (!w->loads_places && one_in(w, 4));
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%pid = tt.get_program_id x : i32\n");
  choose_attention(&x);
  w->grid[0] = blocks_of(&x.queries);
  x.queries.start = with_constant(w, "muli", "%pid", x.queries.block, i32);
  const char *element = x.scores.a.element;
  matrix q = any_matrix(w, element, &x.queries, &x.head, ":-1:1");
  x.k = any_matrix(w, element, &x.head, &x.keys, ":-1:1");
  x.v = any_matrix(w, element, &x.keys, &x.value_head, SMALL);
  matrix o = any_matrix(w, one_in(w, 2) ? "f32" : element, &x.queries, &x.value_head, ":1:4");
  if (w->loads_places) {
    for (int dim = 0; dim < 2; dim++) {
      x.biased[dim] = (axis){.size = (dim ? &x.keys : &x.queries)->size, .block = x.scores.c.shape[dim]};
      unsettle(w, &x.biased[dim]);
    }
    x.biases = any_matrix(w, ONE_OF(w, "f16", "f16", "f32"), &x.biased[0], &x.biased[1], ":-1:1");
  }
  loosen(w, &x.keys);
  x.q = touch_operand(w, load_tile(w, &q, NULL), x.scores.a);
  x.scale = x.has_softmax && !one_in(w, 3) ? any_scale(&x) : NULL;
  x.sum = constant(w, x.output.c, 0);
  x.largest = constant(w, rows_of(&x), -1000);
  x.total = constant(w, rows_of(&x), 1);

  int shape = w->is_relayed ? 1 : below(w, 6);
  const char *first = "%zero", *end = shape == 0 ? loaded_size(w, &x.keys, "%pid") : x.keys.bound;
  if (shape >= 3)
    end = binary(w, "minsi", with_constant(w, "addi", x.queries.start, x.queries.block, i32), end, i32);
  if (shape == 5) { // the blocks below the diagonal need no causal mask
    first = with_constant(w, "andi", binary(w, "minsi", x.queries.start, x.keys.bound, i32), -x.keys.block, i32);
    write_key_loop(&x, "%zero", first, false);
  }
  write_key_loop(&x, first, end, shape >= 3);
  if (x.has_softmax)
    x.sum = binary(w, "divf", x.sum, spread(w, x.total, x.output.c, 0), x.output.c);
  if (!one_in(w, 3))
    store_line(w, &x.queries, binary(w, "addf", x.total, x.largest, rows_of(&x)), "f32", "%pid", (int)w->grid[0]);
  store_tile(w, &o, cast(w, x.sum, x.output.c, o.element));
  WRITE(w, "tt.return\n");
  finish_module(w, "tt.func public @attention", "", out);
}
