// Writes programs on memrefs, statement after statement. All buffers of a program have one shape, and ops work on views
// of them. Sequential loops may read what they write. Other ops read another buffer, or the very view that they write.

#include "Writer.h"

enum { MOST_BUFFERS = 8 };

typedef struct view {
  const char *name, *type;
  unsigned places; // a bit for each allocation that it may lie in
} view;

typedef struct program {
  writer *w;
  tile whole, element;
  const char *type;    // of a buffer
  const char *counter; // of the innermost loop, from 0 to 2; or NULL
  int count;
  view buffers[MOST_BUFFERS];
} program;

static void write_statements(program *p, int depth);

// Views

static const char *index_of(writer *w, int value) {
  return one_in(w, 3) ? parameter(w, FORMAT(w, "%%is%d", value), "index", FORMAT(w, "%d", value))
                      : define(w, "arith.constant %d : index", value);
}

/// There always is one, since a program has four parameters, and a view lies in at most two.
static view buffer_outside(program *p, unsigned places) {
  for (;;) {
    view buffer = p->buffers[below(p->w, p->count)];
    if (!(buffer.places & places))
      return buffer;
  }
}

static tile any_part(program *p) {
  tile t = p->whole;
  for (int d = 0; d < 2; d++)
    t.shape[d] = one_in(p->w, 2) ? t.shape[d] : between(p->w, 1, t.shape[d]);
  return t;
}

static view view_of(program *p, view buffer, int rows, int columns) {
  writer *w = p->w;
  const int sizes[] = {rows, columns}, *whole = p->whole.shape;
  if (rows == whole[0] && columns == whole[1] && !one_in(w, 4))
    return buffer;
  const char *offsets[2];
  int steps[2];
  for (int d = 0; d < 2; d++) {
    steps[d] = 2 * sizes[d] - 1 <= whole[d] && one_in(w, 3) ? 2 : 1;
    int room = whole[d] - (sizes[d] - 1) * steps[d];
    offsets[d] = p->counter && room > 2 && one_in(w, 2) ? p->counter : index_of(w, below(w, room));
  }
  const char *shape = FORMAT(w, "%dx%dx%s", rows, columns, p->whole.element);
  const char *pitch = strchr(p->type, '?') ? "?" : FORMAT(w, "%d", steps[0] * whole[1]);
  view v = {NULL, FORMAT(w, "memref<%s, strided<[%s, %d], offset: ?>>", shape, pitch, steps[1]), buffer.places};
  v.name = define(w, "memref.subview %s[%s, %s] [%d, %d] [%d, %d] : %s to %s", buffer.name, offsets[0], offsets[1],
                  rows, columns, steps[0], steps[1], p->type, v.type);
  if (!one_in(w, 5))
    return v;
  const char *general = FORMAT(w, "memref<?x?x%s, strided<[?, ?], offset: ?>>", p->whole.element);
  return (view){define(w, "memref.cast %s : %s to %s", v.name, v.type, general), general, v.places};
}

static view any_view(program *p, tile t, unsigned avoided) {
  return view_of(p, buffer_outside(p, avoided), t.shape[0], t.shape[1]);
}

static const char *load(writer *w, view v, const char *row, const char *column) {
  return define(w, "memref.load %s[%s, %s] : %s", v.name, row, column, v.type);
}

static void store(writer *w, const char *value, view v, const char *row, const char *column) {
  WRITE(w, "memref.store %s, %s[%s, %s] : %s\n", value, v.name, row, column, v.type);
}

static const char *any_scalar(program *p) {
  writer *w = p->w;
  if (one_in(w, 2))
    return constant(w, p->element, between(w, -2, 3));
  const char *row = index_of(w, below(w, p->whole.shape[0])), *column = index_of(w, below(w, p->whole.shape[1]));
  return load(w, buffer_outside(p, 0), row, column);
}

// Ops on whole views

static void fill(program *p, view to) {
  WRITE(p->w, "linalg.fill ins(%s : %s) outs(%s : %s)\n", any_scalar(p), p->whole.element, to.name, to.type);
}

static void copy(program *p, view to, tile t) {
  view from = any_view(p, t, to.places);
  if (one_in(p->w, 2))
    WRITE(p->w, "memref.copy %s, %s : %s to %s\n", from.name, to.name, from.type, to.type);
  else
    WRITE(p->w, "linalg.copy ins(%s : %s) outs(%s : %s)\n", from.name, from.type, to.name, to.type);
}

/// Either input may be one row or one column, which is repeated.
static void map(program *p, view to, tile t, bool reads) {
  writer *w = p->w;
  view from[2];
  const char *maps[2], *e = t.element, *scalar = one_in(w, 4) ? any_scalar(p) : NULL;
  for (int i = 0; i < 2; i++) {
    int thin = below(w, 8);
    tile part = t;
    if (thin < 2)
      part.shape[thin] = 1;
    maps[i] = thin == 0 ? "0, j" : thin == 1 ? "i, 0" : "i, j";
    from[i] = reads && thin == 2 ? to : any_view(p, part, to.places);
  }
  const char *x = new_name(w), *y = new_name(w), *old = new_name(w);
  WRITE(w,
        "linalg.generic {indexing_maps = [affine_map<(i, j) -> (%s)>, affine_map<(i, j) -> (%s)>, "
        "affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]} ins(%s, %s : %s, %s) "
        "outs(%s : %s) {\n^bb0(%s: %s, %s: %s, %s: %s):\n",
        maps[0], maps[1], from[0].name, from[1].name, from[0].type, from[1].type, to.name, to.type, x, e, y, e, old, e);
  const char *value = any_binary(w, x, scalar ? scalar : y, p->element);
  value = reads && one_in(w, 3) ? any_binary(w, value, old, p->element) : value;
  WRITE(w, "linalg.yield %s : %s\n}\n", value, e);
}

static void write_elementwise(program *p, int depth) {
  (void)depth;
  tile t = any_part(p);
  view to = any_view(p, t, 0);
  switch (below(p->w, 5)) {
  case 0: fill(p, to); break;
  case 1: copy(p, to, t); break;
  default: map(p, to, t, true);
  }
}

static void write_matmul_op(program *p, int depth) {
  (void)depth;
  writer *w = p->w;
  tile t = any_part(p), left = t, right = t;
  left.shape[1] = right.shape[0] = between(w, 1, TT_MIN(p->whole.shape[0], p->whole.shape[1]));
  view c = any_view(p, t, 0);
  if (one_in(w, 2))
    fill(p, c);
  view a = any_view(p, left, c.places), b = any_view(p, right, c.places);
  WRITE(w, "linalg.matmul ins(%s, %s : %s, %s) outs(%s : %s)\n", a.name, b.name, a.type, b.type, c.name, c.type);
}

static const char *any_combiner(program *p) {
  return is_float(p->element) ? ONE_OF(p->w, "maximumf", "minimumf") : ONE_OF(p->w, "addi", "addi", "maxsi", "minu");
}

static const char *arith_name(const char *combiner) { return strcmp(combiner, "minu") ? combiner : "minui"; }

static void write_reduction(program *p, int depth) {
  (void)depth;
  writer *w = p->w;
  int axis = below(w, 2);
  tile t = any_part(p), line = t;
  line.shape[axis] = 1;
  view to = any_view(p, line, 0), from = any_view(p, t, to.places);
  const char *x = new_name(w), *total = new_name(w), *e = t.element;
  WRITE(w,
        "linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (%s)>], "
        "iterator_types = [%s]} ins(%s : %s) outs(%s : %s) {\n^bb0(%s: %s, %s: %s):\n",
        axis ? "i, 0" : "0, j", axis ? "\"parallel\", \"reduction\"" : "\"reduction\", \"parallel\"", from.name,
        from.type, to.name, to.type, x, e, total, e);
  WRITE(w, "linalg.yield %s : %s\n}\n", binary(w, arith_name(any_combiner(p)), total, x, p->element), e);
}

// Loops over elements

/// The views may overlap in any way, so the order of the iterations counts.
static void write_sequential(program *p, int depth) {
  (void)depth;
  writer *w = p->w;
  tile t = any_part(p);
  view buffer = buffer_outside(p, 0), to = view_of(p, buffer, t.shape[0], t.shape[1]);
  view near = view_of(p, buffer, t.shape[0], t.shape[1]), other = any_view(p, t, 0);
  const char *at[] = {new_name(w), NULL};
  at[1] = new_name(w);
  for (int i = 0, first = one_in(w, 4); i < 2; i++) {
    int d = i ^ first;
    if (one_in(w, 3))
      WRITE(w, "affine.for %s = 0 to %d {\n", at[d], t.shape[d]);
    else
      WRITE(w, "scf.for %s = %%zero to %s step %%one {\n", at[d], index_of(w, t.shape[d]));
  }
  const char *x = load(w, near, at[0], at[1]), *y = load(w, other, one_in(w, 4) ? "%zero" : at[0], at[1]);
  const char *value = any_binary(w, x, y, p->element);
  store(w, value, to, at[0], one_in(w, 6) ? "%zero" : at[1]);
  WRITE(w, "}\n}\n");
}

static void write_parallel(program *p, int depth) {
  (void)depth;
  writer *w = p->w;
  tile t = any_part(p);
  view to = any_view(p, t, 0), from = any_view(p, t, to.places);
  const char *rows = index_of(w, t.shape[0]), *columns = index_of(w, t.shape[1]), *scalar = any_scalar(p);
  const char *i = new_name(w), *j = new_name(w), *e = t.element, *combiner = any_combiner(p);
  const char *loop = FORMAT(w, "scf.parallel (%s, %s) = (%%zero, %%zero) to (%s, %s) step (%%one, %s)", i, j, rows,
                            columns, index_of(w, 1 + one_in(w, 4)));
  int kind = below(w, 4);
  const char *total = kind ? NULL : define(w, "%s init (%s) -> %s {", loop, scalar, e);
  WRITE(w, "%s", kind ? FORMAT(w, "%s {\n", loop) : "");
  const char *x = load(w, from, i, j);
  if (kind == 1 && width_of(t) >= 32)
    define(w, "memref.atomic_rmw %s %s, %s[%%zero, %s] : (%s, %s) -> %s", strcmp(combiner, "maxsi") ? combiner : "maxs",
           x, to.name, j, e, to.type, e);
  else
    store(w, any_binary(w, x, one_in(w, 2) ? scalar : load(w, to, i, j), p->element), to, i, j);
  if (total) {
    const char *a = new_name(w), *b = new_name(w);
    WRITE(w, "scf.reduce(%s : %s) {\n^bb0(%s: %s, %s: %s):\n", x, e, a, e, b, e);
    WRITE(w, "scf.reduce.return %s : %s\n}\n", binary(w, arith_name(combiner), a, b, p->element), e);
  }
  WRITE(w, "}\n");
  if (total)
    store(w, total, to, "%zero", "%zero");
}

static void write_element(program *p, int depth) {
  (void)depth;
  const char *value = any_scalar(p), *row = index_of(p->w, below(p->w, p->whole.shape[0]));
  store(p->w, value, buffer_outside(p, 0), row, "%zero");
}

// Statements that hold others

static const char *any_condition(writer *w) { return parameter(w, NULL, "i1", ONE_OF(w, "0", "1")); }

static void write_with(program *p, view buffer, int depth) {
  p->buffers[p->count++] = buffer;
  write_statements(p, depth - 1);
  p->count--;
}

static void write_temporary(program *p, int depth) {
  writer *w = p->w;
  bool on_heap = !one_in(w, 4);
  const char *rows = strchr(p->type, '?') ? index_of(w, p->whole.shape[0]) : NULL;
  const char *sizes = rows ? FORMAT(w, "%s, %s", rows, index_of(w, p->whole.shape[1])) : "";
  view made = {define(w, "memref.alloc%s(%s) : %s", on_heap ? "" : "a", sizes, p->type), p->type, 1u << p->count};
  switch (below(w, 3)) {
  case 0: fill(p, made); break;
  case 1: copy(p, made, p->whole); break;
  default: map(p, made, p->whole, false);
  }
  write_with(p, made, depth);
  view to = buffer_outside(p, 0);
  if (!one_in(w, 3))
    WRITE(w, "memref.copy %s, %s : %s to %s\n", made.name, to.name, made.type, to.type);
  if (on_heap && !one_in(w, 4))
    WRITE(w, "memref.dealloc %s : %s\n", made.name, made.type);
}

static void write_choice(program *p, int depth) {
  writer *w = p->w;
  view a = p->buffers[below(w, 4)], b = p->buffers[below(w, 4)];
  const char *chosen = define(w, "arith.select %s, %s, %s : %s", any_condition(w), a.name, b.name, p->type);
  write_with(p, (view){chosen, p->type, a.places | b.places}, depth);
}

static void write_control(program *p, int depth) {
  writer *w = p->w;
  const char *outer = p->counter;
  if (one_in(w, 3)) {
    WRITE(w, "scf.if %s {\n", any_condition(w));
  } else {
    p->counter = new_name(w);
    WRITE(w, "scf.for %s = %%zero to %s step %%one {\n", p->counter, index_of(w, below(w, 4)));
  }
  write_statements(p, depth - 1);
  WRITE(w, "}\n");
  p->counter = outer;
}

/// The callee gets one buffer twice.
static void write_call(program *p, int depth) {
  writer *w = p->w;
  view given = buffer_outside(p, 0);
  program inner = *p;
  inner.count = 4, inner.counter = NULL;
  function f = open_function(w, given.name, p->type);
  write_with(&inner, (view){f.parameter, p->type, given.places}, depth);
  WRITE(w, "return\n");
  close_function(w, &f, "func", "", "");
}

static void write_statements(program *p, int depth) {
  enum { LEAVES = 9 };
  static void (*const makers[])(program *, int) = {
      write_elementwise, write_elementwise, write_elementwise, write_matmul_op, write_reduction,
      write_sequential,  write_sequential,  write_parallel,    write_element,   write_temporary,
      write_temporary,   write_choice,      write_control,     write_control,   write_call};
  for (int i = between(p->w, 1, 2 + (depth > 1)); i; i--)
    makers[below(p->w, depth > 0 ? TT_COUNT(makers) : LEAVES)](p, depth);
}

void write_buffers(writer *w, tt_text *out) {
  program p = {.w = w, .whole = {ONE_OF(w, "i8", "i32", "i32", "i32", "i64", "f32", "f32", "f64"), 2, {0}}};
  for (int d = 0; d < 2; d++)
    p.whole.shape[d] = one_in(w, 3) ? 8 << below(w, 3) : between(w, 1, 40);
  p.element = scalar_of(p.whole);
  const char *shape = FORMAT(w, "%dx%d", p.whole.shape[0], p.whole.shape[1]);
  p.type = FORMAT(w, "memref<%sx%s>", one_in(w, 4) ? "?x?" : shape, p.whole.element);
  const char *argument = FORMAT(w, "random:%s:%s", shape, is_float(p.whole) ? "-3:4" : "any");
  for (; p.count < 4; p.count++)
    p.buffers[p.count] = (view){parameter(w, NULL, p.type, argument), p.type, 1u << p.count};
  WRITE(w, "%s", w->prologue = INDICES);
  write_statements(&p, between(w, 1, 3));
  WRITE(w, "return\n");
  finish_module(w, "func.func @main", "", out);
}
