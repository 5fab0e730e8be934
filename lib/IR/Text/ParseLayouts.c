// Reads layouts. A linear one is stored as it is. Triton's named ones are recipes that fit any shape: each is kept as
// text with its parameters, and becomes linear in the type that uses it. Triton 2's are read as their successors.

#include "Parser.h"
#include "tt/IR/Printer.h"
#include "tt/Support/MatrixInstruction.h"

#include <string.h>

enum { MAX_INDEX_BITS = 24, MAX_THREAD_BITS = 10, MAX_PARAMETER = 1 << MAX_INDEX_BITS };

// These differ from their successors in more than name.
#define OLD_BLOCKED "#triton_gpu.blocked"
#define OLD_MMA "#triton_gpu.mma"
#define OLD_SHARED "#triton_gpu.shared"

typedef struct recipe {
  const char *name;
  tt_attr *parameters;
} recipe;

/// The layout being made, and where its errors go.
typedef struct site {
  tt_parser *p;
  const char *at;
  const char *name;
  tt_attr *parameters;
  int element_bits;
} site;

static bool fail(const site *s, const char *key, const char *expected) {
  tt_parse_error(s->p, s->at, "the %s of %s must be %s", key, s->name, expected);
  return false;
}

static bool is_list(tt_attr *attr, int count) { return attr && attr->kind == TT_ATTR_ARRAY && attr->count == count; }

static int number(const site *s, const char *key, int otherwise, int most) {
  int64_t value = tt_attr_int_or(tt_dict_get(s->parameters, key), otherwise);
  if (value >= 0 && value <= most)
    return (int)value;
  return fail(s, key, tt_arena_printf(&s->p->arena, "a number from 0 to %d", most));
}

static int power(const site *s, const char *key, int otherwise) {
  int64_t value = tt_attr_int_or(tt_dict_get(s->parameters, key), otherwise);
  return tt_is_power_of_two(value) && value <= MAX_PARAMETER ? (int)value : !fail(s, key, "a power of two");
}

static bool powers(const site *s, const char *key, int rank, int most_bits, int *values) {
  tt_attr *list = tt_dict_get(s->parameters, key);
  bool ok = is_list(list, rank);
  for (int i = 0, bits = 0; ok && i < rank; i++) {
    int64_t value = tt_attr_int_or(list->items[i], 0);
    ok = tt_is_power_of_two(value) && (bits += tt_log2((uint64_t)value)) <= most_bits;
    values[i] = (int)value;
  }
  return ok ||
         fail(s, key,
              tt_arena_printf(&s->p->arena, "%d powers of two, with a product of at most %d", rank, 1 << most_bits));
}

static bool permutation(const site *s, int rank, int *order) {
  tt_attr *list = tt_dict_get(s->parameters, "order");
  bool ok = is_list(list, rank), seen[TT_MAX_RANK] = {0};
  for (int i = 0; ok && i < rank; i++) {
    int64_t dim = tt_attr_int_or(list->items[i], -1);
    if ((ok = dim >= 0 && dim < rank && !seen[dim]))
      seen[order[i] = (int)dim] = true;
  }
  return ok || fail(s, "order", tt_arena_printf(&s->p->arena, "a list of the tile's %d dimensions", rank));
}

/// Widens `shape`, whose rank is -1 at first, to hold the bases.
static bool measure_bases(const site *s, const char *key, tt_tile_shape *shape) {
  tt_attr *bases = tt_dict_get(s->parameters, key);
  bool ok = bases && bases->kind == TT_ATTR_ARRAY && bases->count <= MAX_INDEX_BITS;
  for (int i = 0; ok && i < bases->count; i++) {
    tt_attr *basis = bases->items[i];
    if (shape->rank < 0)
      shape->rank = TT_MIN(basis->count, TT_MAX_RANK);
    ok = is_list(basis, shape->rank);
    for (int dim = 0; ok && dim < shape->rank; dim++) {
      int64_t coordinate = tt_attr_int_or(basis->items[dim], -1);
      if ((ok = coordinate >= 0 && coordinate < MAX_PARAMETER) && coordinate)
        shape->bits[dim] = (uint8_t)TT_MAX(shape->bits[dim], tt_log2((uint64_t)coordinate) + 1);
    }
  }
  return ok || fail(s, key, "a list of bases, each with a coordinate for every dimension");
}

static bool finish_shape(const site *s, tt_tile_shape *shape) {
  if (shape->rank < 0)
    shape->rank = number(s, "rank", 1, TT_MAX_RANK);
  tt_attr *block = tt_dict_get(s->parameters, "block");
  if (block && !is_list(block, 0))
    return fail(s, "block", "empty, since a tile lies within one block");
  return tt_tile_bits(shape) <= MAX_INDEX_BITS || fail(s, "bases", "those of a smaller tile");
}

static tt_linear_map read_bases(const site *s, const char *key, const tt_tile_shape *shape, bool keep_zeros) {
  tt_attr *bases = tt_dict_get(s->parameters, key);
  tt_linear_map map = {0};
  for (int i = 0; i < bases->count; i++) {
    uint32_t basis = 0;
    for (int dim = 0; dim < shape->rank; dim++)
      basis |= tt_tile_step(shape, dim, (uint32_t)tt_attr_int(bases->items[i]->items[dim]));
    if (basis || keep_zeros)
      tt_linear_append(&map, basis);
  }
  return map;
}

static tt_attr *read_linear(const site *s) {
  tt_layout layout = {.shape.rank = -1};
  if (!measure_bases(s, "register", &layout.shape) || !measure_bases(s, "lane", &layout.shape) ||
      !measure_bases(s, "warp", &layout.shape) || !finish_shape(s, &layout.shape))
    return NULL;
  layout.reg = read_bases(s, "register", &layout.shape, false);
  layout.lane = read_bases(s, "lane", &layout.shape, true);
  layout.warp = read_bases(s, "warp", &layout.shape, true);
  if (!tt_layout_is_valid(&layout))
    fail(s, "bases", "zeros and distinct single bits, which together reach every element");
  return tt_layout_attr(s->p->ctx, &layout);
}

static tt_attr *read_shared_linear(const site *s) {
  tt_shared_layout layout = {.shape.rank = -1};
  if (!measure_bases(s, "offset", &layout.shape) || !finish_shape(s, &layout.shape))
    return NULL;
  layout.offset = read_bases(s, "offset", &layout.shape, true);
  if (layout.offset.count != tt_tile_bits(&layout.shape) || tt_linear_rank(&layout.offset) != layout.offset.count)
    fail(s, "offset", "bases that reach every element once");
  return tt_shared_layout_attr(s->p->ctx, &layout);
}

static tt_attr *remember_recipe(const site *s) {
  tt_parser *p = s->p;
  tt_text text = {0};
  tt_text_printf(&text, "%s<", s->name);
  tt_print_attr(s->parameters, &text);
  tt_text_puts(&text, ">");
  tt_attr *attr = tt_text_attr(p->ctx, TT_ATTR_OPAQUE, text.chars, tt_text_length(&text));
  tt_text_free(&text);
  tt_map_put(&p->recipes, attr, tt_arena_copy(&p->arena, &(recipe){s->name, s->parameters}, sizeof(recipe)));
  return attr;
}

tt_attr *tt_parse_layout(tt_parser *p) {
  static const char *const names[] = {"#ttg.linear",          "#ttg.shared_linear", "#ttg.blocked",
                                      "#ttg.slice",           "#ttg.nvidia_mma",    "#ttg.dot_op",
                                      "#ttg.swizzled_shared", "#ttg.nvmma_shared"};
  static const char *const old_names[][2] = {{OLD_BLOCKED, OLD_BLOCKED},
                                             {"#triton_gpu.slice", "#ttg.slice"},
                                             {"#triton_gpu.dot_op", "#ttg.dot_op"},
                                             {OLD_MMA, OLD_MMA},
                                             {OLD_SHARED, OLD_SHARED}};
  site s = {.p = p, .at = p->at};
  for (int i = 0; i < TT_COUNT(old_names) && !s.name; i++)
    s.name = tt_accept(p, old_names[i][0]) ? old_names[i][1] : NULL;
  for (int i = 0; i < TT_COUNT(names) && !s.name; i++)
    s.name = tt_accept(p, names[i]) ? names[i] : NULL;
  if (!s.name)
    return NULL;
  tt_expect(p, "<");
  if (!(s.parameters = tt_parse_optional_dict(p)))
    tt_expected(p, "'{'");
  if (tt_accept(p, ",")) { // every buffer is aligned as its layout needs
    tt_expect(p, "alignment");
    tt_expect(p, "=");
    tt_parse_int(p);
  }
  tt_expect(p, ">");
  if (p->failed)
    return NULL;
  return s.name == names[0] ? read_linear(&s) : s.name == names[1] ? read_shared_linear(&s) : remember_recipe(&s);
}

static bool is(const site *s, const char *name) { return !strcmp(s->name, name); }
static bool distribute(const site *s, const tt_tile_shape *shape, tt_layout *layout);

static bool parent_of(const site *s, site *parent) {
  const recipe *r = tt_map_get(&s->p->recipes, tt_dict_get(s->parameters, "parent"));
  if (r)
    *parent = (site){s->p, s->at, r->name, r->parameters, s->element_bits};
  return r || fail(s, "parent", "a blocked, slice, nvidia_mma or dot_op layout");
}

static bool blocked(const site *s, const tt_tile_shape *shape, tt_layout *layout) {
  int sizes[TT_MAX_RANK], lanes[TT_MAX_RANK], warps[TT_MAX_RANK], order[TT_MAX_RANK];
  if (!powers(s, "sizePerThread", shape->rank, MAX_INDEX_BITS, sizes) ||
      !powers(s, "threadsPerWarp", shape->rank, MAX_THREAD_BITS, lanes) ||
      !powers(s, "warpsPerCTA", shape->rank, MAX_THREAD_BITS, warps) || !permutation(s, shape->rank, order))
    return false;
  *layout = tt_layout_blocked(shape, sizes, lanes, warps, order);
  return true;
}

static bool slice(const site *s, const tt_tile_shape *shape, tt_layout *layout) {
  int dim = number(s, "dim", -1, shape->rank);
  site parent;
  if (!parent_of(s, &parent) || (shape->rank == TT_MAX_RANK && !fail(s, "parent", "of a lower rank")))
    return false;
  tt_tile_shape whole = {.rank = shape->rank + 1};
  for (int i = 0; i < shape->rank; i++)
    whole.bits[i + (i >= dim)] = shape->bits[i];
  if (!distribute(&parent, &whole, layout))
    return false;
  *layout = tt_layout_remove_dim(layout, dim);
  return true;
}

static int mma_version(const site *s) {
  return number(s, is(s, OLD_MMA) && tt_dict_get(s->parameters, "version") ? "version" : "versionMajor", -1, 9);
}

/// Volta's layouts for a large dot, cut down to `shape`, so that they agree whatever the dot's other sizes are. The
/// lowest two bits of versionMinor say whether A and B lie by rows. `operand` is -1 for the accumulator.
static bool volta(const site *s, const tt_tile_shape *shape, int operand, tt_layout *layout) {
  enum { LARGE_BITS = 12, RUN = 8, VOLTA = 70 };
  int warps[2], orders = number(s, "versionMinor", 0, INT32_MAX);
  if (shape->rank != 2 || TT_MAX(shape->bits[0], shape->bits[1]) > LARGE_BITS)
    return fail(s, "tile", "a matrix of at most 4096 rows and columns");
  if (!powers(s, "warpsPerCTA", 2, MAX_THREAD_BITS, warps))
    return false;
  const tt_matrix_instruction *form = tt_matrix_instructions;
  while (form->oldest != VOLTA || form->along_m == (orders & 1) || form->along_n != (orders >> 1 & 1))
    form++;
  tt_dot_layouts all = tt_layouts_for(form, &(tt_tile_shape){2, {LARGE_BITS, LARGE_BITS}}, 1 << LARGE_BITS, warps, RUN);
  const tt_layout *large = operand == TT_OPERAND_A ? &all.a : operand == TT_OPERAND_B ? &all.b : &all.c;
  tt_linear_map map = tt_tile_resize(&large->shape, shape);
  *layout = tt_layout_map(large, &map, shape);
  return true;
}

static bool accumulator(const site *s, const tt_tile_shape *shape, tt_layout *layout) {
  int version = mma_version(s), warps[TT_MAX_RANK];
  if (version < 1 || version > 3)
    return fail(s, "versionMajor", "1, 2 or 3");
  if (version == 1)
    return volta(s, shape, -1, layout);
  if (shape->rank < 2)
    return fail(s, "tile", "a matrix");
  if (!powers(s, "warpsPerCTA", shape->rank, MAX_THREAD_BITS, warps))
    return false;
  tt_attr *instruction = tt_dict_get(s->parameters, "instrShape");
  int64_t width = is_list(instruction, 3) ? tt_attr_int_or(instruction->items[1], 0) : 0;
  if (version == 3 && (!tt_is_power_of_two(width) || width < TT_MMA_N || width > TT_WGMMA_MAX_N))
    return fail(s, "instrShape", "[16, N, K], with N a power of two from 8 to 256");
  *layout = version == 3 ? tt_layout_wgmma(shape, warps, (int)width) : tt_layout_mma(shape, warps);
  return true;
}

static bool dot_operand(const site *s, const tt_tile_shape *shape, tt_layout *layout) {
  tt_dot_operand operand = (tt_dot_operand)number(s, "opIdx", -1, 1);
  site parent;
  tt_layout result;
  if (!parent_of(s, &parent) || (shape->rank < 2 && !fail(s, "tile", "a matrix")) ||
      !distribute(&parent, shape, &result))
    return false;
  int64_t k = INT64_C(1) << shape->bits[tt_inner_dim(shape->rank, operand)];
  bool is_mma = is(&parent, "#ttg.nvidia_mma") || is(&parent, OLD_MMA);
  if (is_mma && mma_version(&parent) == 1)
    return volta(&parent, shape, (int)operand, layout);
  int word = is(&parent, OLD_MMA) ? 1 << tt_log2((uint64_t)TT_MAX(32 / TT_MAX(s->element_bits, 8), 1)) : 0;
  *layout = is_mma ? tt_layout_mma_operand(&result, operand, k, power(s, "kWidth", word))
                   : tt_layout_whole_operand(&result, operand, k);
  return true;
}

static bool distribute(const site *s, const tt_tile_shape *shape, tt_layout *layout) {
  // Triton 2 let a matrix's layout stand on a vector, as on one column.
  if (shape->rank == 1 && (is(s, OLD_BLOCKED) || is(s, OLD_MMA)) &&
      is_list(tt_dict_get(s->parameters, "warpsPerCTA"), 2)) {
    if (!distribute(s, &(tt_tile_shape){2, {shape->bits[0], 0}}, layout))
      return false;
    *layout = tt_layout_remove_dim(layout, 1);
    return true;
  }
  if (is(s, "#ttg.blocked") || is(s, OLD_BLOCKED))
    return blocked(s, shape, layout);
  if (is(s, "#ttg.slice"))
    return slice(s, shape, layout);
  if (is(s, "#ttg.nvidia_mma") || is(s, OLD_MMA))
    return accumulator(s, shape, layout);
  if (is(s, "#ttg.dot_op"))
    return dot_operand(s, shape, layout);
  tt_parse_error(s->p, s->at, "%s is a layout of shared memory, so it belongs in a !ttg.memdesc", s->name);
  return false;
}

/// The last `rank` dimensions of `type`.
static bool tile_of(const site *s, tt_type *type, int rank, tt_tile_shape *shape) {
  bool ok = rank <= type->rank;
  for (int i = type->rank - rank; ok && i < type->rank; i++)
    ok = tt_is_power_of_two(type->shape[i]);
  if (ok)
    *shape = tt_tile_shape_of(rank, type->shape + type->rank - rank);
  if (!ok || tt_tile_bits(shape) > MAX_INDEX_BITS)
    tt_parse_error(s->p, s->at, "%s cannot lay out %s: it takes %d sizes that are powers of two, within a tile's limit",
                   s->name, tt_type_text(type), rank);
  return !s->p->failed;
}

static tt_attr *fit_swizzled(const site *s, tt_type *type) {
  tt_attr *list = tt_dict_get(s->parameters, "order");
  int rank = list ? TT_MIN(list->count, TT_MAX_RANK) : 0, order[TT_MAX_RANK];
  int vec = power(s, "vec", 0), per_phase = power(s, "perPhase", 0), max_phase = power(s, "maxPhase", 0);
  tt_tile_shape shape;
  if (!permutation(s, rank, order) || !tile_of(s, type, rank, &shape))
    return NULL;
  tt_shared_layout layout = tt_shared_swizzled(&shape, vec, per_phase, max_phase, order);
  return tt_shared_layout_attr(s->p->ctx, &layout);
}

static tt_attr *fit_nvmma(const site *s, tt_type *type) {
  int bytes = number(s, "swizzlingByteWidth", -1, 128), bits = power(s, "elementBitWidth", 0);
  if (bytes && bytes != 32 && bytes != 64 && bytes != 128)
    fail(s, "swizzlingByteWidth", "0, 32, 64 or 128");
  if (bits > 64)
    fail(s, "elementBitWidth", "at most 64");
  bool transposed = number(s, "transposed", 0, 1);
  tt_tile_shape shape;
  if (!tile_of(s, type, number(s, "rank", TT_MIN(type->rank, 2), TT_MAX_RANK), &shape))
    return NULL;
  tt_shared_layout layout = tt_shared_nvmma(&shape, bytes, bits, transposed);
  return tt_shared_layout_attr(s->p->ctx, &layout);
}

static tt_attr *fit(const site *s, tt_type *type) {
  if ((tt_is_memdesc(type) && is(s, "#ttg.swizzled_shared")) || is(s, OLD_SHARED))
    return fit_swizzled(s, type);
  if (tt_is_memdesc(type) && is(s, "#ttg.nvmma_shared"))
    return fit_nvmma(s, type);
  tt_tile_shape shape;
  tt_layout layout;
  if (tt_is_memdesc(type))
    tt_parse_error(s->p, s->at, "%s is a layout of registers, so it belongs in a tensor", s->name);
  if (!tile_of(s, type, type->rank, &shape) || !distribute(s, &shape, &layout))
    return NULL;
  return tt_layout_attr(s->p->ctx, &layout);
}

tt_attr *tt_linear_encoding(tt_parser *p, const char *at, tt_attr *encoding, tt_type *type) {
  const recipe *r = encoding->kind == TT_ATTR_OPAQUE ? tt_map_get(&p->recipes, encoding) : NULL;
  if (!r)
    return encoding;
  tt_type *key = tt_with_encoding(type, encoding);
  tt_attr *layout = tt_map_get(&p->layouts, key);
  if (!layout)
    tt_map_put(&p->layouts, key, layout = fit(&(site){p, at, r->name, r->parameters, tt_element_bits(type)}, type));
  return layout;
}
