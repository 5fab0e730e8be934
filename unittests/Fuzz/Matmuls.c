// Writes matmuls as people do, so that they reach TMA, warp roles, persistent grids and pipelines, with the odd sizes
// and small deviations that those paths must notice.

#include "Matrices.h"

typedef struct matmul {
  writer *w;
  product p;
  axis m, n, k;
  matrix a, b, second_b, c;
  bool has_second, splits_k;
} matmul;

static const char *block_count(writer *w, const axis *a) {
  return with_constant(w, "divsi", with_constant(w, "addi", a->bound, a->block - 1, i32), a->block, i32);
}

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
  loop l = {.descends = !strcmp(first, "%zero") && (rarely(w, 4) || one_in(w, 10))};
  const matrix *operands[] = {&x->a, &x->b};
  const char *next[4], *places[2] = {0}, *sum = carry(w, &l, init, type(w, x->p.c));
  const char *second = x->has_second ? carry(w, &l, constant(w, x->p.c, 0), type(w, x->p.c)) : NULL;
  x->k.start = first;
  for (int i = 0; i < 2; i++)
    if (!l.descends && is_steady(&x->k) && operands[i]->addressing != DESCRIPTOR && !one_in(w, 3))
      places[i] = carry(w, &l, place_of(w, operands[i]), place_type(w, operands[i]));
  open_loop(w, &l, &x->k, first, end);
  const char *a = touch_operand(w, load_tile(w, &x->a, places[0]), x->p.a);
  if (is(x->p.a, "f16") && one_in(w, 4)) {
    int dim = below(w, 2);
    a = binary(w, "addf", a, load_bias(w, dim ? &x->k : &x->m, x->p.a, dim), x->p.a);
  }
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

/// A loop over whole blocks, and then one masked block, which may be empty or stand under a condition.
static const char *write_peeled_loop(matmul *x, const char *sum) {
  writer *w = x->w;
  const char *whole = with_constant(w, "muli", with_constant(w, "divsi", x->k.bound, x->k.block, i32), x->k.block, i32);
  x->k.edge = EVEN;
  sum = write_k_loop(x, sum, "%zero", whole);
  x->k.edge = NUMBER_OF(w, MASKED, MASKED_BY_REST, MASKED_BY_REST);
  x->k.start = whole;
  const char *result = NULL, *sums = type(w, x->p.c);
  if (one_in(w, 2))
    result = define(w, "scf.if %s -> (%s) {", binary(w, "cmpi slt,", whole, x->k.bound, i32), sums);
  const char *a = load_tile(w, &x->a, NULL);
  const char *total = dot(w, &x->p, a, load_tile(w, &x->b, NULL), sum);
  if (result)
    WRITE(w, "scf.yield %s : %s\n} else {\nscf.yield %s : %s\n}\n", total, sums, sum, sums);
  return result ? result : total;
}

static const char *write_sum(matmul *x, const char *number) {
  writer *w = x->w;
  const char *sum = constant(w, x->p.c, one_in(w, 10)), *first = "%zero", *end = x->k.bound;
  if (x->splits_k) {
    const char *half = constant(w, i32, (blocks_of(&x->k) + 1) / 2 * x->k.block);
    first = binary(w, "muli", define(w, "tt.get_program_id y : i32"), half, i32);
    end = binary(w, "minsi", binary(w, "addi", first, half, i32), end, i32);
  } else if (is_steady(&x->k) && rarely(w, 3)) {
    return write_peeled_loop(x, sum);
  } else if (oddly(w, 5)) {
    end = one_in(w, 2) ? loaded_size(w, &x->k, number) : binary(w, "minsi", x->m.start, end, i32);
  } else if (oddly(w, 8)) {
    first = constant(w, i32, below(w, blocks_of(&x->k) + 1) * x->k.block);
    sum = write_k_loop(x, sum, "%zero", first);
  }
  return write_k_loop(x, sum, first, end);
}

static void store_halves(matmul *x, const char *value) {
  writer *w = x->w;
  tile whole = tile_of(&x->c), half = whole;
  half.shape[1] /= 2;
  tile pairs = with_dim(half, 1, 2), turned = with_dim(half, 2, 2);
  value = define(w, "tt.reshape %s : %s -> %s", value, type(w, whole), type(w, pairs));
  value = define(w, "tt.trans %s {order = array<i32: 0, 2, 1>} : %s -> %s", value, type(w, pairs), type(w, turned));
  const char *halves = new_name(w);
  WRITE(w, "%s:2 = tt.split %s : %s -> %s\n", halves, value, type(w, turned), type(w, half));
  axis columns = x->n;
  matrix c = x->c;
  c.axes[1] = &columns;
  columns.block /= 2;
  for (int i = 0; i < 2; i++) {
    columns.start = with_constant(w, "addi", x->n.start, i * columns.block, i32);
    store_tile(w, &c, FORMAT(w, "%s#%d", halves, i));
  }
}

/// Counts the finished tile, and keeps the old count.
static void signal_tile(writer *w, const char *number, int tiles) {
  const char *batch = with_constant(w, "muli", define(w, "tt.get_program_id z : i32"), tiles, i32);
  const char *place = binary(w, "addi", batch, number, i32), *at[2];
  for (int i = 0; i < 2; i++)
    at[i] = advance(w, array_parameter(w, NULL, "i32", tiles * (int)w->grid[2], SMALL), place, i32, "i32");
  if (one_in(w, 2))
    WRITE(w, "gpu.barrier\n");
  const char *old = atomic(w, "add", at[0], constant(w, i32, 1), NULL, i32);
  if (one_in(w, 2))
    store(w, at[1], old, NULL, i32);
}

static void write_tile(matmul *x, const char *number, int tiles) {
  writer *w = x->w;
  tile t = x->p.c;
  const char *sum = write_sum(x, number);
  if (x->splits_k) {
    add_to_tile(w, &x->c, sum);
    return;
  }
  bool by_rows = one_in(w, 2);
  sum = one_in(w, 4) ? binary(w, sum_op(t), sum, load_bias(w, by_rows ? &x->m : &x->n, t, !by_rows), t) : sum;
  sum = one_in(w, 5) ? with_constant(w, max_op(t), sum, 1, t) : sum;
  if (w->loads_places && one_in(w, 4)) { // a select may or may not hide the columns that wrap
    tile ints = of(t, "i32");
    const char *bound = splat(w, with_constant(w, "addi", x->n.bound, NUMBER_OF(w, 0, 0, 0, 1), i32), ints);
    const char *fits = binary(w, "cmpi slt,", spread(w, indices_of(w, &x->n), ints, 1), bound, ints),
               *zeros = constant(w, t, 0);
    sum = one_in(w, 5) ? select_of(w, fits, zeros, sum, t) : select_of(w, fits, sum, zeros, t);
  }
  if (one_in(w, w->loads_places ? 3 : 8))
    store_line(w, &x->m, reduce(w, max_op(t), sum, t, 1), t.element, number, tiles);
  if (x->m.edge < WRAPPED && x->n.edge < WRAPPED && !x->m.table && (with_experts(w, 3) || one_in(w, 6)))
    sum = binary(w, sum_op(t), sum, cast(w, load_tile(w, &x->c, NULL), tile_of(&x->c), t.element), t);
  if (!x->m.table && !w->loads_places && (with_experts(w, 3) || rarely(w, 3))) {
    matrix residual = any_matrix(w, x->c.element, &x->m, &x->n, ":-3:4");
    sum = binary(w, sum_op(t), sum, cast(w, load_tile(w, &residual, NULL), tile_of(&residual), t.element), t);
  }
  sum = cast(w, sum, t, x->c.element);
  if (one_in(w, 4))
    store_halves(x, sum);
  else
    store_tile(w, &x->c, sum);
}

static void choose_matmul(matmul *x) {
  writer *w = x->w;
  int rows = NUMBER_OF(w, 16, 32, 64, 64, 64, 128, 128, 128, 256), columns = NUMBER_OF(w, 16, 32, 32, 64, 64, 128, 256);
  rows = w->is_relayed || with_experts(w, 2) ? TT_MAX(rows, 64) : rows;
  columns = TT_MIN(columns, 128 * 256 / rows);
  // Only large stages make blocks work in pairs.
  int depth = rows == 128 && one_in(w, 2) ? (columns > 128 ? 64 : 128) : NUMBER_OF(w, 16, 32, 32, 64);
  columns = depth == 128 ? TT_MAX(columns, 64) : columns;
  bool seeks_pairs = w->has_groups && one_in(w, 2);
  if (seeks_pairs)
    rows = 128, columns = 64, depth = 64;
  x->p = any_product(w, (tile){"", 2, {rows, columns}}, depth);
  bool is_slow = width_of(x->p.a) > 16;
  for (int i = 0; i < 2 && is_slow; i++)
    x->p.c.shape[i] = (i ? x->p.b.shape : x->p.a.shape)[i] = TT_MIN(x->p.c.shape[i], 64);
  int most = size_of(x->p.c) > 8192 ? 2 : size_of(x->p.c) > 2048 ? 3 : 4;
  // Only many lines of programs are regrouped.
  int longer = !w->is_relayed && size_of(x->p.c) <= 4096 && one_in(w, 4) ? below(w, 2) : -1;
  x->m = any_axis(w, x->p.c.shape[0], longer == 0 ? 20 : most + 1, false);
  x->n = any_axis(w, x->p.c.shape[1], longer == 1 ? 20 : most - 1, false);
  x->k = any_axis(w, x->p.a.shape[1],
                  seeks_pairs || w->is_relayed || with_experts(w, 2) || rarely(w, 4)
                      ? 14
                      : NUMBER_OF(w, 2, 3, 5, most > 2 ? 10 : 5),
                  true);
  x->has_second = size_of(x->p.c) <= 8192 && one_in(w, 8);
  x->splits_k = width_of(x->p.c) >= 32 && oddly(w, 8);
  if (with_experts(w, 3) || oddly(w, 8)) {
    axis *gathered = one_in(w, 3) ? &x->k : &x->m;
    gathered->table = index_table(w, gathered);
  }
  if (w->loads_places) {
    x->m.table = NULL;
    unsettle(w, &x->m);
    unsettle(w, &x->n);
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
  w->grid[2] = w->is_relayed ? NUMBER_OF(w, 1, 3, 3, 5) : 1 + (w->has_experts || one_in(w, 4));
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%pid = tt.get_program_id x : i32\n");
  choose_matmul(&x);
  int tiles = blocks_of(&x.m) * blocks_of(&x.n), order = between(w, w->is_relayed ? 2 : 0, 7);
  const char *number = "%pid", *rows = block_count(w, &x.m), *all = binary(w, "muli", rows, block_count(w, &x.n), i32);
  w->grid[0] = order == 0 ? between(w, 1, 5) : order == 1 ? tiles + 1 : tiles;
  w->grid[1] = 1 + x.splits_k;
  loop own = {.name = new_name(w)}; // of a kernel that is persistent by itself
  const char *programs = define(w, "tt.get_num_programs x : i32");
  if (order == 0 && one_in(w, 2))
    open_while(w, &own, number = "%tile", "%pid", all, programs);
  else if (order == 0)
    WRITE(w, "scf.for %s = %%pid to %s step %s : i32 {\n", number = "%tile", all, programs);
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
  if (!x.splits_k && rarely(w, 2))
    signal_tile(w, number, tiles);
  if (own.next_counter)
    close_loop(w, &own, NULL);
  WRITE(w, "%stt.return\n", order || own.next_counter ? "" : "}\n");
  finish_module(w, "tt.func public @matmul", "", out);
}

/// A program takes one tile, or a column of tiles.
static void write_placed_matmul(writer *w, tt_text *out) {
  matmul x = {.w = w};
  w->grid[2] = 1;
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%pid = tt.get_program_id x : i32\n");
  choose_matmul(&x);
  int rows = blocks_of(&x.m) + x.m.margin / x.m.block, columns = blocks_of(&x.n) + x.n.margin / x.n.block;
  bool loops = one_in(w, 3);
  w->grid[0] = loops ? columns : rows * columns;
  w->grid[1] = 1 + x.splits_k;
  const char *number = loops ? "%tile" : "%pid", *all = constant(w, i32, rows * columns),
             *step = constant(w, i32, columns);
  if (loops)
    WRITE(w, "scf.for %%tile = %%pid to %s step %s : i32 {\n", all, step);
  x.m.start = with_constant(w, "muli", binary(w, "divsi", number, step, i32), x.m.block, i32);
  x.n.start = with_constant(w, "muli", binary(w, "remsi", number, step, i32), x.n.block, i32);
  shift_start(w, &x.m);
  shift_start(w, &x.n);
  write_tile(&x, number, rows * columns);
  WRITE(w, "%stt.return\n", loops ? "}\n" : "");
  finish_module(w, "tt.func public @matmul", "", out);
}

/// Returns from the program unless `offset + scale * digit` is below the limit, in one of the ways to say that.
static void leave_unless_below(writer *w, const char *digit, int scale, const char *limit, bool may_shift) {
  tile t = one_in(w, 6) ? of(i32, "i64") : i32;
  const char *start = with_constant(w, "muli", cast(w, digit, i32, t.element), scale, t);
  limit = cast(w, limit, i32, t.element);
  if (may_shift) { // by so much that the sum may wrap
    const char *offset = load(w, array_parameter(w, NULL, "i32", 1, ":0:3"), NULL, NULL, i32);
    offset = cast(w, with_constant(w, "muli", offset, NUMBER_OF(w, 7, 7, -50, 715827880), i32), i32, t.element);
    start = one_in(w, 2) ? binary(w, "addi", offset, start, t) : binary(w, "addi", start, offset, t);
    limit = binary(w, "addi", limit, offset, t);
  }
  const char *label = new_name(w) + 1;
  const char *leaves = one_in(w, 2) ? binary(w, ONE_OF(w, "cmpi sge,", "cmpi sge,", "cmpi sgt,"), start, limit, t)
                                    : binary(w, ONE_OF(w, "cmpi sle,", "cmpi sle,", "cmpi slt,"), limit, start, t);
  WRITE(w, "cf.cond_br %s, ^leave%s, ^stay%s\n^leave%s:\ntt.return\n^stay%s:\n", leaves, label, label, label, label);
}

/// Each group along z has room for the largest in the grid, and memory says how much of that it needs.
void write_groups(writer *w, tt_text *out) {
  matmul x = {.w = w};
  w->has_groups = true;
  w->grid[2] = between(w, 2, 5);
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%pid = tt.get_program_id x : i32\n");
  choose_matmul(&x);
  x.splits_k = false;
  axis *axes[] = {&x.m, &x.n};
  int first = below(w, 2), counts[] = {blocks_of(&x.m), blocks_of(&x.n)}, form = below(w, 3);
  const char *group = define(w, "tt.get_program_id z : i32"), *digits[2], *sizes[2];
  for (int i = 0; i < 2; i++)
    sizes[i] = with_constant(w, "subi", loaded_size(w, axes[i], group), NUMBER_OF(w, 0, 0, 0, 20), i32);
  if (one_in(w, 4))
    leave_unless_below(w, "%zero", 1, sizes[1], false);
  const char *period = one_in(w, 2) ? block_count(w, axes[first]) : constant(w, i32, counts[first]);
  w->grid[0] = form ? counts[0] * counts[1] : counts[first];
  w->grid[1] = form ? 1 : counts[!first];
  if (form == 2) { // one test of x, whose period is the group's own
    period = block_count(w, &(axis){.bound = sizes[first], .block = axes[first]->block});
    period = with_constant(w, "maxsi", period, 0, i32);
    const char *live = with_constant(w, "muli", period, counts[!first], i32);
    WRITE(w, "cf.cond_br %s, ^work, ^leave\n^leave:\ntt.return\n^work:\n", binary(w, "cmpi slt,", "%pid", live, i32));
  }
  digits[first] = form ? binary(w, "remsi", "%pid", period, i32) : "%pid";
  digits[!first] = form ? binary(w, "divsi", "%pid", period, i32) : define(w, "tt.get_program_id y : i32");
  for (int i = 0; i < 2; i++) {
    if (form == 2 ? one_in(w, 8) : !i || one_in(w, 4))
      leave_unless_below(w, digits[i], axes[i]->block, sizes[i], one_in(w, 4));
    axes[i]->start = with_constant(w, "muli", digits[i], axes[i]->block, i32);
  }
  write_tile(&x, binary(w, "addi", with_constant(w, "muli", digits[0], counts[1], i32), digits[1], i32),
             counts[0] * counts[1]);
  WRITE(w, "tt.return\n");
  finish_module(w, "tt.func public @matmul", "", out);
}

void write_loaded_places(writer *w, tt_text *out) {
  w->loads_places = w->has_rare_forms = true;
  (one_in(w, 3) ? write_attention : write_placed_matmul)(w, out);
}

void write_branches(writer *w, tt_text *out) {
  w->has_branches = true;
  (one_in(w, 3) ? write_attention : write_matmul)(w, out);
}

void write_relays(writer *w, tt_text *out) {
  w->is_relayed = true;
  w->has_rare_forms = one_in(w, 4);
  w->has_branches = one_in(w, 6);
  (one_in(w, 3) ? write_attention : write_matmul)(w, out);
}

void write_experts(writer *w, tt_text *out) {
  w->has_experts = true;
  w->has_rare_forms = one_in(w, 4);
  write_matmul(w, out);
}

void write_rare_forms(writer *w, tt_text *out) {
  w->has_rare_forms = true;
  (one_in(w, 3) ? write_attention : write_matmul)(w, out);
}
