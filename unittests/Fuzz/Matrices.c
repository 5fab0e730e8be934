#include "Matrices.h"

axis any_axis(writer *w, int block, int most_blocks, bool is_summed) {
  axis a = {block * between(w, w->is_relayed ? (most_blocks + 1) / 2 : 1, most_blocks), block, .edge = EVEN};
  if (!one_in(w, 4)) {
    int step = w->is_relayed || w->has_experts ? 16 : NUMBER_OF(w, 1, 8, 16, 16);
    a.size -= step * below(w, TT_MAX(block / step, 1));
    a.edge = is_summed && !oddly(w, 5) ? NUMBER_OF(w, MASKED, MASKED_BY_REST)
                                       : NUMBER_OF(w, MASKED, MASKED, MASKED, WRAPPED, CLAMPED);
  }
  a.bound = one_in(w, 4) ? constant(w, i32, a.size) : size_parameter(w, NULL, a.size);
  return a;
}

static const char *loaded_number(writer *w, int number) {
  return load(w, array_parameter(w, NULL, "i32", 1, FORMAT(w, ":%d:%d", number, number)), NULL, NULL, i32);
}

void unsettle(writer *w, axis *a) {
  a->edge = NUMBER_OF(w, WRAPPED, WRAPPED, WRAPPED, WRAPPED, CLAMPED, MASKED);
  a->size = one_in(w, 4) ? a->size : (int)tt_align_up(a->size, 16);
  a->margin = a->block * NUMBER_OF(w, 0, 0, 1, blocks_of(a), blocks_of(a) + 1);
  a->bound = one_in(w, 2) ? size_parameter(w, NULL, a->size)
                          : loaded_number(w, a->edge == WRAPPED && one_in(w, 10) ? -a->size : a->size);
  if (a->size % 16 == 0 && one_in(w, 2))
    a->bound = with_constant(w, "andi", a->bound, -16, i32);
}

/// Counts the running totals of a table that reach a limit, as a search for a tile's group does. Gives `number` or 0.
static const char *searched_number(writer *w, int number) {
  tile line = {"i32", 1, {NUMBER_OF(w, 2, 8, 64, 256, 512)}};
  const char *table = splat(w, array_parameter(w, NULL, "i32", line.shape[0], ":0:3"), pointers_to(w, line));
  const char *sizes = load(w, advance(w, table, range(w, line.shape[0]), line, "i32"), NULL, NULL, line);
  const char *totals = one_in(w, 2) ? sizes : scan(w, "addi", sizes, line, 0);
  const char *reached = with_constant(w, "cmpi sge,", totals, 2, line);
  const char *count = reduce(w, "addi", cast(w, reached, of(line, "i1"), "i32"), line, 0);
  return with_constant(w, "muli", with_constant(w, "andi", count, 1, i32), number, i32);
}

void shift_start(writer *w, axis *a) {
  const char *blocks = (one_in(w, 5) ? searched_number : loaded_number)(w, one_in(w, 3) ? 0 : -a->margin / a->block);
  a->start = binary(w, "addi", a->start, with_constant(w, "muli", blocks, a->block, i32), i32);
}

axis any_head(writer *w, int block) {
  axis a = one_in(w, 4) ? any_axis(w, block, 1, true) : (axis){block, block, constant(w, i32, block), .edge = EVEN};
  a.start = "%zero";
  return a;
}

static tile line_of(const axis *a) { return (tile){"i32", 1, {a->block}}; }

const char *indices_of(writer *w, const axis *a) {
  const char *start = splat(w, a->start, line_of(a));
  return binary(w, "addi", start, range(w, a->block), line_of(a));
}

matrix any_matrix(writer *w, const char *element, axis *rows, axis *columns, const char *values) {
  matrix m = {element, .width = one_in(w, 6) ? "i64" : "i32", .axes = {rows, columns}, .by_columns = one_in(w, 3)};
  const axis *inner = m.axes[!m.by_columns], *outer = m.axes[m.by_columns];
  int stride = oddly(w, 10) ? inner->size + below(w, 3) : (int)tt_align_up(inner->size, 16) + 16 * one_in(w, 3);
  m.padding = stride - inner->size;
  stride += inner->margin;
  bool needs_pointers = rows->table || columns->table || w->loads_places || w->has_branches;
  m.addressing = needs_pointers ? POINTERS : NUMBER_OF(w, POINTERS, POINTERS, POINTERS, BLOCK_POINTER, DESCRIPTOR);
  if (m.addressing == DESCRIPTOR && stride % 16)
    m.addressing = POINTERS;
  m.is_loaded_flipped = m.by_columns && (m.addressing == DESCRIPTOR || one_in(w, 2));
  m.other = one_in(w, 3) ? NULL : oddly(w, 10) ? "2" : "0";
  m.base = array_parameter(w, NULL, element, (int)w->grid[2] * (outer->margin + outer->size) * stride, values);
  if (outer->margin || inner->margin)
    m.base =
        advance(w, m.base, constant(w, i32, outer->margin * stride + inner->margin), (tile){.element = element}, "i32");
  m.stride = stride == inner->size && !w->loads_places && one_in(w, 2) ? inner->bound
             : one_in(w, 4)                                            ? constant(w, i32, stride)
                                                                       : size_parameter(w, NULL, stride);
  if (oddly(w, m.addressing == DESCRIPTOR ? 4 : 12)) {
    m.stride = loaded_number(w, stride);
    m.stride = stride % 16 ? m.stride : with_constant(w, "andi", m.stride, -16, i32);
  }
  m.unit = m.addressing != DESCRIPTOR && oddly(w, 8) ? size_parameter(w, NULL, 1) : NULL;
  if (!m.unit && !strcmp(m.width, "i64") && with_experts(w, 1))
    m.wide_unit = parameter(w, NULL, "i64", values[1] == '-' && one_in(w, 4) ? "0" : "1");
  if (w->grid[2] > 1) {
    const char *step =
        one_in(w, 2) ? size_parameter(w, NULL, outer->size * stride) : binary(w, "muli", outer->bound, m.stride, i32);
    const char *number = define(w, "tt.get_program_id z : i32");
    if (values[1] == '-' && (with_experts(w, 2) || one_in(w, 3))) // an input may be chosen by a table, as experts are
      number = load(w, advance(w, array_parameter(w, NULL, "i32", (int)w->grid[2], ":0:1"), number, i32, "i32"), NULL,
                    NULL, i32);
    const char *offset = cast(w, binary(w, "muli", number, step, i32), i32, m.width);
    m.base = advance(w, m.base, offset, (tile){.element = element}, m.width);
  }
  return m;
}

/// The matrix as it is accessed.
static matrix as_accessed(const matrix *m) {
  matrix same = *m;
  if (m->is_loaded_flipped) {
    same.axes[0] = m->axes[1], same.axes[1] = m->axes[0];
    same.by_columns = same.is_loaded_flipped = false;
  }
  return same;
}

static const char *stride_along(const matrix *m, int dim) { return dim == m->by_columns ? m->stride : m->unit; }

// Pointers

static const char *loaded_indices(writer *w, const axis *a) {
  tile line = line_of(a);
  const char *at = indices_of(w, a);
  if (a->table)
    return load(w, advance(w, splat(w, a->table, pointers_to(w, line)), at, line, "i32"), NULL, NULL, line);
  if (a->edge == WRAPPED)
    return binary(w, "remsi", at, splat(w, a->bound, line), line);
  if (a->edge == CLAMPED && rarely(w, 3))
    return select_of(w, binary(w, "cmpi sge,", at, splat(w, a->bound, line), line), constant(w, line, 0), at, line);
  if (a->edge == CLAMPED && rarely(w, 2)) {
    const char *last = with_constant(w, "subi", binary(w, "subi", a->bound, a->start, i32), 1, i32);
    at = binary(w, "minsi", range(w, a->block), splat(w, last, line), line);
    return binary(w, "addi", splat(w, a->start, line), at, line);
  }
  if (a->edge == CLAMPED && rarely(w, 2))
    at = with_constant(w, "maxsi", at, one_in(w, 4), line);
  if (a->edge == CLAMPED && one_in(w, 2))
    return binary(w, "minsi", at, splat(w, with_constant(w, "subi", a->bound, 1, i32), line), line);
  if (a->edge != CLAMPED)
    return at;
  const char *fits = binary(w, "cmpi slt,", at, splat(w, a->bound, line), line);
  return select_of(w, fits, at, constant(w, line, 0), line);
}

static const char *pointers_of(writer *w, const matrix *m, bool loads) {
  tile t = tile_of(m), wide = of(t, m->width);
  const char *terms[2];
  for (int dim = 0; dim < 2; dim++) {
    const axis *a = m->axes[dim];
    tile line = of(line_of(a), m->width);
    const char *at = cast(w, loads ? loaded_indices(w, a) : indices_of(w, a), line_of(a), m->width);
    if (stride_along(m, dim))
      at = binary(w, "muli", at, splat(w, cast(w, stride_along(m, dim), i32, m->width), line), line);
    else if (m->wide_unit)
      at = binary(w, "muli", at, splat(w, m->wide_unit, line), line);
    terms[dim] = spread(w, at, wide, dim);
  }
  const char *base = splat(w, m->base, pointers_to(w, t));
  return one_in(w, 2) ? advance(w, advance(w, base, terms[0], t, m->width), terms[1], t, m->width)
                      : advance(w, base, binary(w, "addi", terms[0], terms[1], wide), t, m->width);
}

static const char *mask_of(writer *w, const matrix *m, bool loads) {
  tile flags = of(tile_of(m), "i1");
  const char *mask = NULL;
  for (int dim = 0; dim < 2; dim++) {
    const axis *a = m->axes[dim];
    if (a->edge == EVEN || (loads && a->edge >= WRAPPED))
      continue;
    const char *at = a->edge == MASKED_BY_REST ? range(w, a->block) : indices_of(w, a);
    const char *bound = a->edge == MASKED_BY_REST ? binary(w, "subi", a->bound, a->start, i32) : a->bound;
    const char *fits = spread(w, binary(w, "cmpi slt,", at, splat(w, bound, line_of(a)), line_of(a)), flags, dim);
    mask = mask ? binary(w, rarely(w, 2) ? "muli" : "andi", mask, fits, flags) : fits;
  }
  return mask;
}

// Block pointers and descriptors

static const char *strides_of(writer *w, const matrix *m) {
  const char *strides[2];
  for (int dim = 0; dim < 2; dim++)
    strides[dim] = stride_along(m, dim) ? cast(w, stride_along(m, dim), i32, "i64") : constant(w, of(i32, "i64"), 1);
  return FORMAT(w, "[%s, %s]", strides[0], strides[1]);
}

static const char *starts_of(writer *w, const matrix *m) {
  return FORMAT(w, "[%s, %s]", m->axes[0]->start, m->axes[1]->start);
}

static const char *block_pointer_of(writer *w, const matrix *m) {
  const char *rows = cast(w, m->axes[0]->bound, i32, "i64"), *columns = cast(w, m->axes[1]->bound, i32, "i64");
  return define(w, "tt.make_tensor_ptr %s, [%s, %s], %s, %s {order = array<i32: %s>} : <%s>", m->base, rows, columns,
                strides_of(w, m), starts_of(w, m), m->by_columns ? "0, 1" : "1, 0", type(w, tile_of(m)));
}

static const char *checks_of(writer *w, const matrix *m) {
  int dims[2] = {0}, count = 0;
  for (int dim = 0; dim < 2; dim++)
    if (m->axes[dim]->edge != EVEN)
      dims[count++] = dim;
  return FORMAT(w, "boundaryCheck = array<i32%s%s>", count ? ": " : "", list_of(w, count, dims));
}

static const char *descriptor_of(writer *w, const matrix *m) {
  return define(w, "tt.make_tensor_descriptor %s, [%s, %s], %s : <%s>, <%s>", m->base, m->axes[0]->bound,
                m->axes[1]->bound, strides_of(w, m), m->element, type(w, tile_of(m)));
}

// Accesses

const char *place_of(writer *w, const matrix *given) {
  matrix m = as_accessed(given);
  return m.addressing == POINTERS        ? pointers_of(w, &m, true)
         : m.addressing == BLOCK_POINTER ? block_pointer_of(w, &m)
                                         : NULL;
}

const char *place_type(writer *w, const matrix *given) {
  matrix m = as_accessed(given);
  return m.addressing == POINTERS ? type(w, pointers_to(w, tile_of(&m)))
                                  : FORMAT(w, "!tt.ptr<%s>", type(w, tile_of(&m)));
}

const char *next_place(writer *w, const matrix *given, const char *place, int dim) {
  matrix m = as_accessed(given);
  tile t = tile_of(&m);
  dim ^= given->is_loaded_flipped;
  const char *step = constant(w, i32, t.shape[dim]);
  if (m.addressing == BLOCK_POINTER)
    return define(w, "tt.advance %s, [%s, %s] : <%s>", place, dim ? "%zero" : step, dim ? step : "%zero", type(w, t));
  step = stride_along(&m, dim) ? binary(w, "muli", step, stride_along(&m, dim), i32) : step;
  return advance(w, place, splat(w, step, of(t, "i32")), t, "i32");
}

/// Leaves out the mask where a test finds the tile whole. Some tests let it reach into the padding.
static const char *load_either_way(writer *w, const matrix *m, const char *place, const char *mask, const char *other) {
  const char *is_whole = NULL, *name = type(w, tile_of(m));
  for (int dim = 0; dim < 2; dim++) {
    const axis *a = m->axes[dim];
    if (a->edge == EVEN || a->edge >= WRAPPED)
      continue;
    int size = a->block + (dim == m->by_columns || one_in(w, 2) ? one_in(w, 4) : -TT_MIN(m->padding, a->block - 1));
    const char *fits = one_in(w, 2)
                           ? binary(w, "cmpi sle,", with_constant(w, "addi", a->start, size, i32), a->bound, i32)
                           : with_constant(w, "cmpi sge,", binary(w, "subi", a->bound, a->start, i32), size, i32);
    is_whole = is_whole ? binary(w, "andi", is_whole, fits, of(i32, "i1")) : fits;
  }
  int bare = below(w, 2);
  const char *result = define(w, "scf.if %s -> (%s) {", with_constant(w, "xori", is_whole, bare, of(i32, "i1")), name);
  for (int side = 0; side < 2; side++) {
    const char *value = load(w, place, side == bare ? NULL : mask, side == bare ? NULL : other, tile_of(m));
    WRITE(w, "scf.yield %s : %s\n}%s\n", value, name, side ? "" : " else {");
  }
  return result;
}

const char *load_tile(writer *w, const matrix *given, const char *place) {
  matrix m = as_accessed(given);
  tile t = tile_of(&m);
  const char *value;
  place = place ? place : place_of(w, given);
  if (m.addressing == POINTERS) {
    const char *mask = mask_of(w, &m, true);
    const char *other = mask && m.other ? constant(w, t, *m.other - '0') : NULL;
    value = mask && w->has_branches && one_in(w, 2) ? load_either_way(w, &m, place, mask, other)
                                                    : load(w, place, mask, other, t);
  } else if (m.addressing == BLOCK_POINTER) {
    value = define(w, "tt.load %s {%s, padding = 1 : i32} : !tt.ptr<%s>", place, checks_of(w, &m), type(w, t));
  } else {
    value = define(w, "tt.descriptor_load %s%s : !tt.tensordesc<%s> -> %s", descriptor_of(w, &m), starts_of(w, &m),
                   type(w, t), type(w, t));
  }
  return given->is_loaded_flipped ? transpose(w, value, t) : value;
}

void store_tile(writer *w, const matrix *given, const char *value) {
  matrix m = as_accessed(given);
  tile t = tile_of(&m);
  value = given->is_loaded_flipped ? transpose(w, value, flipped(t)) : value;
  if (m.addressing == POINTERS) {
    const char *pointers = pointers_of(w, &m, false);
    store(w, pointers, value, mask_of(w, &m, false), t);
  } else if (m.addressing == BLOCK_POINTER) {
    WRITE(w, "tt.store %s, %s {%s} : !tt.ptr<%s>\n", block_pointer_of(w, &m), value, checks_of(w, &m), type(w, t));
  } else {
    WRITE(w, "tt.descriptor_store %s%s, %s : !tt.tensordesc<%s>, %s\n", descriptor_of(w, &m), starts_of(w, &m), value,
          type(w, t), type(w, t));
  }
}

void add_to_tile(writer *w, const matrix *m, const char *value) {
  const char *pointers = pointers_of(w, m, false), *mask = mask_of(w, m, false);
  atomic(w, is_float(tile_of(m)) ? "fadd" : "add", pointers, value, mask, tile_of(m));
}

// What stands around dots

const char *index_table(writer *w, const axis *a) {
  return array_parameter(w, NULL, "i32", blocks_of(a) * a->block, FORMAT(w, ":0:%d", a->size - 1));
}

const char *loaded_size(writer *w, const axis *a, const char *program) {
  const char *table = array_parameter(w, NULL, "i32", 64, FORMAT(w, ":0:%d", a->size));
  return load(w, advance(w, table, with_constant(w, "andi", program, 63, i32), i32, "i32"), NULL, NULL, i32);
}

void loosen(writer *w, axis *a) {
  if (one_in(w, 8))
    a->blocks = array_parameter(w, NULL, "i32", blocks_of(a), FORMAT(w, ":0:%d", blocks_of(a) - 1));
  if (!oddly(w, 6))
    return;
  a->bound = with_constant(w, "maxsi", loaded_size(w, a, "%pid"), 1, i32);
  a->bound = one_in(w, 2) ? a->bound : with_constant(w, "maxsi", with_constant(w, "andi", a->bound, -16, i32), 1, i32);
  a->edge = a->edge == EVEN ? MASKED : a->edge;
}

void store_line(writer *w, const axis *a, const char *value, const char *element, const char *program, int programs) {
  tile line = {element, 1, {a->block}}, ints = of(line, "i32");
  const char *base = array_parameter(w, NULL, element, programs * (int)w->grid[2] * a->block, ":0:0");
  const char *batch = with_constant(w, "muli", define(w, "tt.get_program_id z : i32"), programs, i32);
  const char *first = with_constant(w, "muli", binary(w, "addi", batch, program, i32), a->block, i32);
  const char *at = splat(w, advance(w, base, first, scalar_of(line), "i32"), pointers_to(w, line));
  at = advance(w, at, range(w, a->block), line, "i32");
  const char *indices = indices_of(w, a);
  store(w, at, value, binary(w, "cmpi slt,", indices, splat(w, a->bound, ints), ints), line);
}

const char *touch_operand(writer *w, const char *value, tile t) {
  if (!one_in(w, 8))
    return value;
  tile wide = of(t, is_float(t) ? "f32" : "i32");
  return cast(w, with_constant(w, one_in(w, 2) ? sum_op(t) : max_op(t), cast(w, value, t, wide.element), -1, wide),
              wide, t.element);
}

const char *load_bias(writer *w, const axis *a, tile t, int dim) {
  tile line = {t.element, 1, {a->block}};
  const char *base = array_parameter(w, NULL, t.element, 2 * a->margin + blocks_of(a) * a->block, SMALL);
  if (a->margin)
    base = advance(w, base, constant(w, i32, a->margin), scalar_of(line), "i32");
  const char *at = indices_of(w, a);
  at = one_in(w, 4) ? binary(w, "remsi", at, splat(w, a->bound, line_of(a)), line_of(a)) : at;
  if (one_in(w, 2)) // groups share a scale
    at = with_constant(w, "divsi", at, NUMBER_OF(w, 2, 3, 8, 32, 256), line_of(a));
  base = splat(w, base, pointers_to(w, line));
  return spread(w, load(w, advance(w, base, at, line, "i32"), NULL, NULL, line), t, dim);
}

const char *causal_mask(writer *w, const axis *rows, const axis *columns) {
  tile ints = {"i32", 2, {rows->block, columns->block}};
  const char *i = spread(w, indices_of(w, rows), ints, 0), *j = spread(w, indices_of(w, columns), ints, 1);
  int shift = NUMBER_OF(w, 0, 0, 0, 1, -1, rows->block - 1, columns->block);
  i = with_constant(w, "addi", i, shift, ints);
  const char *mask = one_in(w, 2) ? binary(w, ONE_OF(w, "cmpi sle,", "cmpi slt,"), j, i, ints)
                                  : binary(w, ONE_OF(w, "cmpi sge,", "cmpi sgt,"), i, j, ints);
  if (!one_in(w, 3))
    return mask;
  const char *distance = binary(w, "subi", i, j, ints);
  int window = between(w, -2, 1) + rows->block + columns->block * between(w, 0, 2);
  return binary(w, "andi", mask, with_constant(w, "cmpi slt,", distance, window, ints), of(ints, "i1"));
}

// Loops

const char *carry(writer *w, loop *l, const char *init, const char *type) {
  const char *name = new_name(w);
  l->carried = l->count ? FORMAT(w, "%s, %s = %s", l->carried, name, init) : FORMAT(w, "%s = %s", name, init);
  l->names = FORMAT(w, "%s%s, ", l->count ? l->names : "", name);
  l->arguments = FORMAT(w, "%s%s: %s, ", l->count ? l->arguments : "", name, type);
  l->types = l->count++ ? FORMAT(w, "%s, %s", l->types, type) : type;
  return name;
}

void open_while(writer *w, loop *l, const char *counter, const char *first, const char *end, const char *step) {
  const char *types = l->count ? FORMAT(w, "%s, i32", l->types) : "i32";
  WRITE(w, "%s:%d = scf.while (%s%s%s = %s) : (%s) -> (%s) {\n", l->name, l->count + 1, l->count ? l->carried : "",
        l->count ? ", " : "", counter, first, types, types);
  const char *runs = one_in(w, 2) ? binary(w, "cmpi slt,", counter, end, i32)
                                  : binary(w, "cmpi sge,", with_constant(w, "subi", end, 1, i32), counter, i32);
  if (one_in(w, 2)) // the second of these keeps the loop from being counted
    runs = binary(w, "andi", runs, binary(w, ONE_OF(w, "cmpi sge,", "cmpi uge,"), counter, first, i32), of(i32, "i1"));
  WRITE(w, "scf.condition(%s) %s%s : %s\n} do {\n^%s(%s%s: i32):\n", runs, l->count ? l->names : "", counter, types,
        l->name + 1, l->count ? l->arguments : "", counter);
  l->next_counter = binary(w, "addi", counter, step, i32);
  l->types = types;
}

void open_loop(writer *w, loop *l, axis *a, const char *first, const char *end) {
  bool counts_blocks = l->descends || a->blocks || one_in(w, 2);
  const char *step = constant(w, i32, counts_blocks ? 1 : a->block), *counter = new_name(w);
  bool from_minus_one = l->descends && !a->blocks && rarely(w, 2); // as Triton writes range(last, -1, -block)
  if (counts_blocks) {
    first = with_constant(w, "divsi", first, a->block, i32);
    end = with_constant(w, "divsi", with_constant(w, "addi", end, a->block - 1, i32), a->block, i32);
  }
  if (from_minus_one) {
    counts_blocks = false;
    first = constant(w, i32, -1);
    step = constant(w, i32, a->block);
    end = binary(w, "subi", binary(w, "muli", end, step, i32), step, i32);
  }
  l->name = new_name(w);
  if (oddly(w, 8))
    open_while(w, l, counter, first, end, step);
  else
    WRITE(w, "%s:%d = scf.for %s = %s to %s step %s iter_args(%s) -> (%s) : i32 {\n", l->name, l->count, counter, first,
          end, step, l->carried, l->types);
  if (l->descends)
    counter = binary(w, "subi", with_constant(w, "subi", end, 1, i32), counter, i32);
  if (a->blocks)
    counter = load(w, advance(w, a->blocks, counter, i32, "i32"), NULL, NULL, i32);
  a->start = counts_blocks ? with_constant(w, "muli", counter, a->block, i32) : counter;
}

void close_loop(writer *w, const loop *l, const char **next) {
  for (int i = 0; i < l->count; i++) {
    WRITE(w, "%s %s", i ? "," : "scf.yield", next[i]);
    next[i] = FORMAT(w, "%s#%d", l->name, i);
  }
  if (l->next_counter)
    WRITE(w, "%s %s", l->count ? "," : "scf.yield", l->next_counter);
  WRITE(w, " : %s\n}\n", l->types);
}
