// Writes matmuls and attention as people do, so that they reach TMA, warp roles, persistent grids and pipelines, with
// the odd sizes and small deviations that those paths must notice.

#include "Matrices.h"

#define SMALL ":-3:4"

typedef struct matmul {
  writer *w;
  product p;
  axis m, n, k;
  matrix a, b, second_b, c;
  bool has_second, splits_k;
} matmul;

static const char *sum_op(tile t) { return is_float(t) ? "addf" : "addi"; }
static const char *max_op(tile t) { return is_float(t) ? "maximumf" : "maxsi"; }

static const char *index_table(writer *w, const axis *a) {
  return array_parameter(w, NULL, "i32", blocks_of(a) * a->block, FORMAT(w, ":0:%d", a->size - 1));
}

/// A size that is read from memory, from 0 to that of the axis.
static const char *loaded_size(writer *w, const axis *a, const char *program) {
  const char *table = array_parameter(w, NULL, "i32", 64, FORMAT(w, ":0:%d", a->size));
  return load(w, advance(w, table, with_constant(w, "andi", program, 63, i32), i32, "i32"), NULL, NULL, i32);
}

/// Once its matrices are made, a summed axis may get its blocks or its length from memory.
static void loosen(writer *w, axis *a) {
  if (one_in(w, 8))
    a->blocks = array_parameter(w, NULL, "i32", blocks_of(a), FORMAT(w, ":0:%d", blocks_of(a) - 1));
  if (!one_in(w, 6))
    return;
  a->bound = with_constant(w, "maxsi", loaded_size(w, a, "%pid"), 1, i32);
  a->bound = one_in(w, 2) ? a->bound : with_constant(w, "maxsi", with_constant(w, "andi", a->bound, -16, i32), 1, i32);
  a->edge = a->edge == EVEN ? MASKED : a->edge;
}

static const char *block_count(writer *w, const axis *a) {
  return with_constant(w, "divsi", with_constant(w, "addi", a->bound, a->block - 1, i32), a->block, i32);
}

/// Stores a line of an axis in an array of its own, with a part for each program.
static void store_line(writer *w, const axis *a, const char *value, const char *element, const char *program,
                       int programs) {
  tile line = {element, 1, {a->block}}, ints = of(line, "i32");
  const char *base = array_parameter(w, NULL, element, programs * (int)w->grid[2] * a->block, ":0:0");
  const char *batch = with_constant(w, "muli", define(w, "tt.get_program_id z : i32"), programs, i32);
  const char *first = with_constant(w, "muli", binary(w, "addi", batch, program, i32), a->block, i32);
  const char *at = splat(w, advance(w, base, first, scalar_of(line), "i32"), pointers_to(w, line));
  at = advance(w, at, range(w, a->block), line, "i32");
  const char *indices = indices_of(w, a);
  store(w, at, value, binary(w, "cmpi slt,", indices, splat(w, a->bound, ints), ints), line);
}

static const char *touch_operand(writer *w, const char *value, tile t) {
  if (!one_in(w, 8))
    return value;
  tile wide = of(t, is_float(t) ? "f32" : "i32");
  return cast(w, with_constant(w, one_in(w, 2) ? sum_op(t) : max_op(t), cast(w, value, t, wide.element), -1, wide),
              wide, t.element);
}

// Matmuls

/// Sets the starts of M and N from the number of a tile.
static void place_tile(matmul *x, const char *number) {
  writer *w = x->w;
  const char *rows = block_count(w, &x->m), *columns = block_count(w, &x->n), *row, *column;
  if (one_in(w, 2)) {
    row = binary(w, "divsi", number, columns, i32);
    column = binary(w, "remsi", number, columns, i32);
  } else {
    int group = NUMBER_OF(w, 2, 8);
    const char *width = with_constant(w, "muli", columns, group, i32), *within = binary(w, "remsi", number, width, i32);
    const char *first = with_constant(w, "muli", binary(w, "divsi", number, width, i32), group, i32);
    const char *height = with_constant(w, "minsi", binary(w, "subi", rows, first, i32), group, i32);
    row = binary(w, "addi", first, binary(w, "remsi", within, height, i32), i32);
    column = binary(w, "divsi", within, height, i32);
  }
  x->m.start = with_constant(w, "muli", row, x->m.block, i32);
  x->n.start = with_constant(w, "muli", column, x->n.block, i32);
}

static const char *accumulate(writer *w, const product *p, const char *a, const char *b, const char *sum) {
  switch (below(w, 12)) {
  case 0:
  case 1: return binary(w, sum_op(p->c), sum, dot(w, p, a, b, constant(w, p->c, 0)), p->c);
  case 2: return dot(w, p, a, b, with_constant(w, max_op(p->c), sum, -20, p->c));
  case 3: {
    const char *name = define(w, "scf.if %s -> (%s) {", binary(w, "cmpi ne,", "%pid", "%zero", i32), type(w, p->c));
    WRITE(w, "scf.yield %s : %s\n} else {\nscf.yield %s : %s\n}\n", dot(w, p, a, b, sum), type(w, p->c), sum,
          type(w, p->c));
    return name;
  }
  default: return dot(w, p, a, b, sum);
  }
}

static const char *write_k_loop(matmul *x, const char *init, const char *first, const char *end) {
  writer *w = x->w;
  loop l = {.descends = !strcmp(first, "%zero") && one_in(w, 10)};
  const matrix *operands[] = {&x->a, &x->b};
  const char *next[4], *places[2] = {0}, *sum = carry(w, &l, init, type(w, x->p.c));
  const char *second = x->has_second ? carry(w, &l, constant(w, x->p.c, 0), type(w, x->p.c)) : NULL;
  x->k.start = first;
  for (int i = 0; i < 2; i++)
    if (!l.descends && is_steady(&x->k) && operands[i]->addressing != DESCRIPTOR && !one_in(w, 3))
      places[i] = carry(w, &l, place_of(w, operands[i]), place_type(w, operands[i]));
  open_loop(w, &l, &x->k, first, end);
  const char *a = touch_operand(w, load_tile(w, &x->a, places[0]), x->p.a);
  int count = 0;
  next[count++] = accumulate(w, &x->p, a, touch_operand(w, load_tile(w, &x->b, places[1]), x->p.b), sum);
  if (second)
    next[count++] = dot(w, &x->p, a, load_tile(w, &x->second_b, NULL), second);
  for (int i = 0; i < 2; i++)
    if (places[i])
      next[count++] = next_place(w, operands[i], places[i], !i);
  close_loop(w, &l, next);
  return second ? binary(w, max_op(x->p.c), next[0], next[1], x->p.c) : next[0];
}

static const char *write_sum(matmul *x, const char *number) {
  writer *w = x->w;
  const char *sum = constant(w, x->p.c, one_in(w, 10)), *first = "%zero", *end = x->k.bound;
  if (x->splits_k) {
    const char *half = constant(w, i32, (blocks_of(&x->k) + 1) / 2 * x->k.block);
    first = binary(w, "muli", define(w, "tt.get_program_id y : i32"), half, i32);
    end = binary(w, "minsi", binary(w, "addi", first, half, i32), end, i32);
  } else if (one_in(w, 5)) {
    end = one_in(w, 2) ? loaded_size(w, &x->k, number) : binary(w, "minsi", x->m.start, end, i32);
  } else if (one_in(w, 8)) {
    first = constant(w, i32, below(w, blocks_of(&x->k) + 1) * x->k.block);
    sum = write_k_loop(x, sum, "%zero", first);
  }
  return write_k_loop(x, sum, first, end);
}

static const char *add_bias(matmul *x, const char *sum) {
  writer *w = x->w;
  int dim = below(w, 2);
  const axis *a = dim ? &x->n : &x->m;
  tile line = {x->p.c.element, 1, {a->block}};
  const char *base =
      splat(w, array_parameter(w, NULL, line.element, blocks_of(a) * a->block, SMALL), pointers_to(w, line));
  const char *bias = load(w, advance(w, base, indices_of(w, a), line, "i32"), NULL, NULL, line);
  return binary(w, sum_op(line), sum, spread(w, bias, x->p.c, dim), x->p.c);
}

static void write_tile(matmul *x, const char *number, int tiles) {
  writer *w = x->w;
  tile t = x->p.c;
  const char *sum = write_sum(x, number);
  if (x->splits_k) {
    add_to_tile(w, &x->c, sum);
    return;
  }
  sum = one_in(w, 4) ? add_bias(x, sum) : sum;
  sum = one_in(w, 5) ? with_constant(w, max_op(t), sum, 1, t) : sum;
  if (one_in(w, 8))
    store_line(w, &x->m, reduce(w, max_op(t), sum, t, 1), t.element, number, tiles);
  if (x->m.edge < WRAPPED && x->n.edge < WRAPPED && !x->m.table && one_in(w, 6))
    sum = binary(w, sum_op(t), sum, cast(w, load_tile(w, &x->c, NULL), tile_of(&x->c), t.element), t);
  store_tile(w, &x->c, cast(w, sum, t, x->c.element));
}

static void choose_matmul(matmul *x) {
  writer *w = x->w;
  int rows = NUMBER_OF(w, 16, 32, 64, 64, 64, 128, 128, 128, 256), columns = NUMBER_OF(w, 16, 32, 32, 64, 64, 128, 256);
  columns = TT_MIN(columns, 128 * 256 / rows);
  x->p = any_product(w, (tile){"", 2, {rows, columns}}, NUMBER_OF(w, 16, 32, 32, 64));
  bool is_slow = width_of(x->p.a) > 16;
  for (int i = 0; i < 2 && is_slow; i++)
    x->p.c.shape[i] = (i ? x->p.b.shape : x->p.a.shape)[i] = TT_MIN(x->p.c.shape[i], 64);
  int most = size_of(x->p.c) > 8192 ? 2 : size_of(x->p.c) > 2048 ? 3 : 4;
  x->m = any_axis(w, x->p.c.shape[0], most + 1, false);
  x->n = any_axis(w, x->p.c.shape[1], most - 1, false);
  x->k = any_axis(w, x->p.a.shape[1], NUMBER_OF(w, 2, 3, 5, most > 2 ? 10 : 5), true);
  x->has_second = size_of(x->p.c) <= 8192 && one_in(w, 8);
  x->splits_k = width_of(x->p.c) >= 32 && one_in(w, 8);
  if (one_in(w, 8)) {
    axis *gathered = one_in(w, 3) ? &x->k : &x->m;
    gathered->table = index_table(w, gathered);
  }
  x->a = any_matrix(w, x->p.a.element, &x->m, &x->k, SMALL);
  x->b = any_matrix(w, x->p.a.element, &x->k, &x->n, SMALL);
  if (x->has_second)
    x->second_b = any_matrix(w, x->p.a.element, &x->k, &x->n, SMALL);
  const char *stored = x->splits_k || one_in(w, 3) ? x->p.c.element
                       : is_float(x->p.c)          ? ONE_OF(w, "f16", "f16", "bf16", "f8E4M3FN")
                                                   : ONE_OF(w, "i8", "f16");
  x->c = any_matrix(w, stored, &x->m, &x->n, ":1:4");
  loosen(w, &x->k);
}

void write_matmul(writer *w, tt_text *out) {
  matmul x = {.w = w};
  w->grid[2] = 1 + one_in(w, 4);
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%pid = tt.get_program_id x : i32\n");
  choose_matmul(&x);
  int tiles = blocks_of(&x.m) * blocks_of(&x.n), order = below(w, 8);
  const char *number = "%pid", *rows = block_count(w, &x.m), *all = binary(w, "muli", rows, block_count(w, &x.n), i32);
  w->grid[0] = order == 0 ? between(w, 1, 5) : order == 1 ? tiles + 1 : tiles;
  w->grid[1] = 1 + x.splits_k;
  if (order == 0) // a persistent kernel of the user's own
    WRITE(w, "scf.for %s = %%pid to %s step %s : i32 {\n", number = "%tile", all,
          define(w, "tt.get_num_programs x : i32"));
  if (order == 1)
    WRITE(w, "cf.cond_br %s, ^work, ^leave\n^leave:\ntt.return\n^work:\n", binary(w, "cmpi slt,", number, all, i32));
  if (order > 4 && !x.splits_k) {
    w->grid[0] = blocks_of(&x.m), w->grid[1] = blocks_of(&x.n);
    const char *column = define(w, "tt.get_program_id y : i32");
    x.m.start = with_constant(w, "muli", "%pid", x.m.block, i32);
    x.n.start = with_constant(w, "muli", column, x.n.block, i32);
    number = binary(w, "addi", "%pid", binary(w, "muli", column, rows, i32), i32);
  } else {
    place_tile(&x, number);
  }
  write_tile(&x, number, tiles);
  WRITE(w, "%stt.return\n", order ? "" : "}\n");
  finish_module(w, "tt.func public @matmul", "", out);
}

// Attention

typedef struct attention {
  writer *w;
  product scores, output;
  axis queries, keys, head, value_head;
  matrix k, v;
  const char *q;
  bool has_softmax; // else the weights are small integers, and the result is exact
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
    keeps = binary(w, "andi", keeps, binary(w, "cmpi sle,", keys, spread(w, indices_of(w, &x->queries), ints, 0), ints),
                   of(t, "i1"));
  return select_of(w, keeps, scores, constant(w, t, -10000), t);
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

static void write_key_loop(attention *x, const char *first, const char *end, bool is_causal) {
  writer *w = x->w;
  loop l = {.descends = !strcmp(first, "%zero") && one_in(w, 10)};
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

static axis any_head(writer *w, int block) {
  axis a = one_in(w, 4) ? any_axis(w, block, 1, true) : (axis){block, block, constant(w, i32, block), .edge = EVEN};
  a.start = "%zero";
  return a;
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
  x->keys = any_axis(w, n, m * n > 4096 ? 3 : NUMBER_OF(w, 2, 4, 9), true);
  x->head = any_head(w, d);
  x->value_head = any_head(w, e);
  x->keys.table = one_in(w, 6) ? index_table(w, &x->keys) : NULL;
  x->has_softmax = one_in(w, 4);
  x->has_third_dot = one_in(w, 8);
}

void write_attention(writer *w, tt_text *out) {
  attention x = {.w = w};
  w->grid[2] = 1 + one_in(w, 4);
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%pid = tt.get_program_id x : i32\n");
  choose_attention(&x);
  w->grid[0] = blocks_of(&x.queries);
  x.queries.start = with_constant(w, "muli", "%pid", x.queries.block, i32);
  const char *element = x.scores.a.element;
  matrix q = any_matrix(w, element, &x.queries, &x.head, ":-1:1");
  x.k = any_matrix(w, element, &x.head, &x.keys, ":-1:1");
  x.v = any_matrix(w, element, &x.keys, &x.value_head, SMALL);
  matrix o = any_matrix(w, one_in(w, 2) ? "f32" : element, &x.queries, &x.value_head, ":1:4");
  loosen(w, &x.keys);
  x.q = touch_operand(w, load_tile(w, &q, NULL), x.scores.a);
  x.sum = constant(w, x.output.c, 0);
  x.largest = constant(w, rows_of(&x), -1000);
  x.total = constant(w, rows_of(&x), 1);

  int shape = below(w, 6);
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
