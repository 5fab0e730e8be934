// Writes a loop of several dots that share tiles and feed each other at random. Attention's backward pass is one such
// loop, and so is linear attention, which reads its sum and stores on every trip.

#include "Matrices.h"

/// A program has one block of OWN, and its loop goes along WALK.
typedef enum role { OWN, WALK, HEAD, OTHER_HEAD, ROLES } role;

typedef struct shape {
  role rows, columns;
} shape;

typedef struct dots {
  writer *w;
  const char *element;
  axis axes[ROLES];
  const char *factors[ROLES][ROLES]; // the last one made of each shape
  const char *sums[ROLES][ROLES];    // those that the loop carries
} dots;

static tile tile_in(const dots *x, shape s, const char *element) {
  return (tile){element, 2, {x->axes[s.rows].block, x->axes[s.columns].block}};
}

static bool has(shape s, role r) { return s.rows == r || s.columns == r; }

/// Small whole numbers keep all sums exact.
static const char *narrow(dots *x, const char *value, shape s) {
  tile t = tile_in(x, s, "f32");
  value = with_constant(x->w, "maximumf", value, -3, t);
  return cast(x->w, with_constant(x->w, "minimumf", value, 4, t), t, x->element);
}

static const char *load_factor(dots *x, shape s) {
  matrix m = any_matrix(x->w, x->element, &x->axes[s.rows], &x->axes[s.columns], ":-1:1");
  return x->factors[s.rows][s.columns] = load_tile(x->w, &m, NULL);
}

static const char *any_factor(dots *x, shape s, int depth);

static const char *multiply(dots *x, shape s, role inner, const char *sum, int depth) {
  shape left = {s.rows, inner}, right = {inner, s.columns};
  product p = {tile_in(x, left, x->element), tile_in(x, right, x->element), tile_in(x, s, "f32"), "tf32"};
  const char *a = any_factor(x, left, depth), *b = any_factor(x, right, depth);
  return dot(x->w, &p, a, b, sum ? sum : constant(x->w, p.c, 0));
}

static const char *any_product_of(dots *x, shape s, int depth) {
  writer *w = x->w;
  tile t = tile_in(x, s, "f32");
  role inner;
  do
    inner = (role)below(w, ROLES);
  while (has(s, inner));
  const char *value = multiply(x, s, inner, NULL, depth), *earlier = x->factors[s.rows][s.columns];
  if (one_in(w, 2)) {
    int dim = below(w, 2);
    value = binary(w, "subf", value, load_bias(w, &x->axes[dim ? s.columns : s.rows], t, dim), t);
  }
  if (earlier && one_in(w, 2))
    value = binary(w, "mulf", value, cast(w, earlier, of(t, x->element), "f32"), t);
  if (!one_in(w, 3))
    return value;
  const char *mask = causal_mask(w, &x->axes[s.rows], &x->axes[s.columns]);
  return select_of(w, mask, value, constant(w, t, 0), t);
}

static const char *any_factor(dots *x, shape s, int depth) {
  writer *w = x->w;
  const char **same = &x->factors[s.rows][s.columns], *other = x->factors[s.columns][s.rows];
  bool is_scores = has(s, OWN) && has(s, WALK);
  if (x->sums[s.rows][s.columns] && one_in(w, has(s, OWN) ? 8 : 2))
    return narrow(x, x->sums[s.rows][s.columns], s);
  if (depth && (is_scores ? !one_in(w, *same || other ? 3 : 8) : one_in(w, 10)))
    return *same = narrow(x, any_product_of(x, s, depth - 1), s);
  if (*same && !one_in(w, 8))
    return *same;
  if (other && !one_in(w, 8))
    return transpose(w, other, flipped(tile_in(x, s, x->element)));
  return load_factor(x, s);
}

/// Programs that share the places add to them.
static void write_output(dots *x, shape s, const char *value) {
  writer *w = x->w;
  bool is_shared = !has(s, OWN) && w->grid[0] > 1;
  matrix m = any_matrix(w, is_shared || one_in(w, 2) ? "f32" : "f16", &x->axes[s.rows], &x->axes[s.columns], ":1:4");
  (is_shared ? add_to_tile : store_tile)(w, &m, cast(w, value, tile_in(x, s, "f32"), m.element));
}

/// One without WALK goes to the same place on every trip.
static void write_output_in_loop(dots *x) {
  static const shape shapes[] = {{OWN, WALK}, {WALK, OWN}, {WALK, HEAD}, {WALK, OTHER_HEAD}, {OWN, HEAD}};
  shape s = shapes[below(x->w, TT_COUNT(shapes))];
  const char *sum = x->sums[s.rows][s.columns];
  write_output(x, s, sum ? sum : any_product_of(x, s, 1));
}

static void write_loop(dots *x, int count, const shape *shapes, const char **sums) {
  writer *w = x->w;
  loop l = {.descends = one_in(w, 10)};
  const char *end = x->axes[WALK].bound;
  if (one_in(w, 4))
    end = one_in(w, 2) ? loaded_size(w, &x->axes[WALK], "%pid") : binary(w, "minsi", x->axes[OWN].start, end, i32);
  for (int i = 0; i < count; i++) {
    tile t = tile_in(x, shapes[i], "f32");
    sums[i] = x->sums[shapes[i].rows][shapes[i].columns] = carry(w, &l, constant(w, t, 0), type(w, t));
  }
  open_loop(w, &l, &x->axes[WALK], "%zero", end);
  for (int i = 0, output = below(w, 6); i <= count; i++) {
    if (i == output)
      write_output_in_loop(x);
    if (i < count)
      sums[i] = x->sums[shapes[i].rows][shapes[i].columns] = multiply(x, shapes[i], WALK, sums[i], 2);
  }
  close_loop(w, &l, sums);
}

void write_dots(writer *w, tt_text *out) {
  dots x = {.w = w, .element = ONE_OF(w, "f16", "f16", "bf16")};
  w->grid[2] = 1 + one_in(w, 6);
  WRITE(w, "%%zero = arith.constant 0 : i32\n%%pid = tt.get_program_id x : i32\n");
  int own = NUMBER_OF(w, 32, 64, 64, 64, 64, 128), walk = NUMBER_OF(w, 16, 32, 32, 64);
  x.axes[OWN] = any_axis(w, own, own > 64 ? 2 : 3, true);
  x.axes[WALK] = any_axis(w, walk, walk > 32 ? 4 : 7, true);
  for (role r = HEAD; r < ROLES; r++)
    x.axes[r] = any_head(w, NUMBER_OF(w, 16, 32, 32, 64));
  w->grid[0] = blocks_of(&x.axes[OWN]);
  x.axes[OWN].start = with_constant(w, "muli", "%pid", own, i32);
  for (role r = HEAD; r < ROLES; r++)
    load_factor(&x, (shape){OWN, r});

  shape shapes[] = {{OWN, HEAD}, {OWN, OTHER_HEAD}};
  if (one_in(w, 5))
    shapes[0] = (shape){HEAD, OTHER_HEAD};
  const char *sums[2];
  int count = 2 - one_in(w, 3);
  write_loop(&x, count, shapes, sums);
  for (int i = 0; i < count; i++)
    write_output(&x, shapes[i], sums[i]);
  WRITE(w, "tt.return\n");
  finish_module(w, "tt.func public @dots", "", out);
}
