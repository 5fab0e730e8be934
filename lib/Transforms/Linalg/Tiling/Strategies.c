// The passes that apply one step to every op that they match: linalg-tile, linalg-promote-subviews and the strategies.
// A strategy pass takes the ops with its marker, and gives what it makes of them the next marker. An op that it cannot
// handle gets that too, so the rest of the chain still applies.

#include "tt/IR/Dialect/Tensor.h"
#include "tt/Transforms/Linalg/Passes.h"
#include "tt/Transforms/Linalg/Tiling.h"

#include <string.h>

typedef struct filter {
  const char *anchor_func, *anchor_op, *marker, *next_marker;
} filter;

#define FILTER_OF(options)                                                                                             \
  (&(filter){(options)->anchor_func, (options)->anchor_op, (options)->marker, (options)->next_marker})

/// Options that a C caller leaves out are NULL.
static bool is_given(const char *option) { return option && *option; }

bool tt_is_anchor(const tt_op *function, const char *anchor_func) {
  return !is_given(anchor_func) || (tt_symbol_name(function) && !strcmp(tt_symbol_name(function), anchor_func));
}

static bool matches(const tt_op *op, const filter *f) {
  tt_attr *marker = tt_op_attr(op, TT_STRATEGY_MARKER);
  return tt_has_trait(op, TT_TRAIT_STRUCTURED) && (!is_given(f->anchor_op) || !strcmp(op->info->name, f->anchor_op)) &&
         marker == (is_given(f->marker) ? tt_string_attr(tt_op_context(op), f->marker) : NULL);
}

static void mark(tt_op *op, const filter *f) {
  tt_set_attr(op, TT_STRATEGY_MARKER,
              is_given(f->next_marker) ? tt_string_attr(tt_op_context(op), f->next_marker) : NULL);
}

/// Returns the op that took the place of `op`, or NULL if `op` is left or is gone.
typedef tt_op *step(tt_op *op, const void *options);

/// Consumers come first, so that they can take their producers in.
static bool apply_step(tt_op *root, const filter *f, step *apply, const void *options) {
  if (!tt_is_anchor(root, f->anchor_func))
    return true;
  tt_op **ops = NULL;
  TT_FOR_NESTED_OPS (op, root)
    if (matches(op, f))
      arrput(ops, op);
  while (arrlen(ops)) {
    tt_op *op = arrpop(ops);
    if (!tt_is_within(op, root))
      continue;
    mark(op, f);
    tt_op *made = apply(op, options);
    if (made)
      mark(made, f);
  }
  arrfree(ops);
  return true;
}

// Tiling

static bool check_sizes(const tt_op *root, tt_ints sizes) {
  for (int i = 0; i < sizes.count; i++)
    if (sizes.at[i] < 0)
      return tt_op_error(root, "a tile size is 0 or more, not %lld", (long long)sizes.at[i]);
  return true;
}

static bool check_permutation(const tt_op *root, tt_ints order) {
  uint32_t seen = 0;
  for (int i = 0; i < order.count; i++) {
    if (order.at[i] < 0 || order.at[i] >= TT_MIN(order.count, TT_MAX_DIMS) || seen >> order.at[i] & 1)
      return tt_op_error(root, "an interchange of %d loops names each of 0 to %d once", order.count, order.count - 1);
    seen |= UINT32_C(1) << order.at[i];
  }
  return true;
}

static bool read_loop_type(const tt_op *root, const char *name, tt_loop_type *type) {
  static const char *const names[] = {"for", "parallel", "tiled_loop"};
  for (int i = 0; i < TT_COUNT(names); i++)
    if (!strcmp(is_given(name) ? name : "for", names[i])) {
      *type = (tt_loop_type)i;
      return true;
    }
  return tt_op_error(root, "the loop type is for, parallel or tiled_loop, not '%s'", name);
}

static tt_attr *list_of_words(tt_context *ctx, const char *text) {
  tt_attr *words[TT_MAX_DIMS];
  int count = 0;
  for (; is_given(text) && count < TT_MAX_DIMS; text += *text == ',') {
    size_t length = strcspn(text, ",");
    words[count++] = tt_text_attr(ctx, TT_ATTR_STRING, text, length);
    text += length;
  }
  return count ? tt_list_attr(ctx, TT_ATTR_ARRAY, count, words) : NULL;
}

bool tt_linalg_tile(tt_op *root, const tt_linalg_tile_options *options, tt_arena *arena) {
  tt_tiling tiling = {.sizes = options->tile_sizes,
                      .distribution_types = list_of_words(tt_op_context(root), options->distribution_types)};
  if (!check_sizes(root, tiling.sizes) || !read_loop_type(root, options->loop_type, &tiling.loop_type))
    return false;
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    if (!tt_is_within(*op, root))
      continue;
    if ((*op)->kind == TT_TENSOR_PAD)
      tt_tile_pad(*op, tiling.sizes);
    else
      tt_tile(*op, &tiling);
  }
  tt_erase_dead_ops(root);
  return true;
}

static tt_op *tile(tt_op *op, const void *tiling) {
  tt_tile(op, tiling);
  return NULL;
}

bool tt_linalg_strategy_tile_pass(tt_op *root, const tt_linalg_strategy_tile_pass_options *options, tt_arena *arena) {
  (void)arena;
  tt_tiling tiling = {.sizes = options->tile_sizes, .interchange = options->tile_interchange, .peel = options->peel};
  return check_sizes(root, tiling.sizes) && check_permutation(root, tiling.interchange) &&
         read_loop_type(root, options->loop_type, &tiling.loop_type) &&
         apply_step(root, FILTER_OF(options), tile, &tiling);
}

typedef struct fusion {
  const tt_op *root;
  tt_op **tiles; // of the root
  int repeated;  // producers
} fusion;

/// A producer that has other users stays, and its tiles repeat its work. Only the nearest of those are taken in, or
/// each op of a residual network would repeat all that came before it.
static bool fuses_nearest(const tt_op *consumer, int operand, void *data) {
  enum { MAX_REPEATED = 8 };
  fusion *f = data;
  if (operand >= consumer->group_starts[1])
    return true;
  TT_FOR_USES (use, consumer->operands[operand])
    if (use->op != consumer && use->op->kind != TT_TENSOR_DIM)
      return f->repeated++ < MAX_REPEATED;
  return true;
}

static void note_tile(tt_op *tile, const tt_op *original, void *data) {
  fusion *f = data;
  tt_set_attr(tile, TT_STRATEGY_MARKER, tt_op_attr(f->root, TT_STRATEGY_MARKER));
  if (original == f->root)
    arrput(f->tiles, tile);
}

/// Inits can be computed only outside the reductions, so the loops before the first of those make a nest of their own.
static tt_op *tile_and_fuse(tt_op *op, const void *options) {
  tt_tiling tiling = *(const tt_tiling *)options;
  tt_structured s;
  tt_as_structured(op, &s);
  int64_t outer[TT_MAX_DIMS] = {0}, inner[TT_MAX_DIMS] = {0};
  int64_t *sizes = outer;
  for (int i = 0; i < TT_MAX_DIMS; i++) {
    int64_t loop = i < tiling.interchange.count ? tiling.interchange.at[i] : i;
    if (loop >= TT_MIN(s.num_loops, tiling.sizes.count) || !tiling.sizes.at[loop])
      continue;
    sizes = tt_independent_loops(&s) >> loop & 1 ? sizes : inner;
    sizes[loop] = tiling.sizes.at[loop];
  }
  fusion first = {.root = op};
  tiling.sizes = (tt_ints){outer, s.num_loops};
  tiling.data = &first;
  if (!tt_tile(op, &tiling))
    arrput(first.tiles, op);
  tiling.sizes.at = inner;
  for (ptrdiff_t i = 0; i < arrlen(first.tiles); i++) {
    fusion second = {.root = first.tiles[i]};
    tiling.data = &second;
    tt_tile(first.tiles[i], &tiling);
    arrfree(second.tiles);
  }
  arrfree(first.tiles);
  return NULL;
}

bool tt_linalg_strategy_tile_and_fuse_pass(tt_op *root, const tt_linalg_strategy_tile_and_fuse_pass_options *options,
                                           tt_arena *arena) {
  (void)arena;
  tt_tiling tiling = {.sizes = options->tile_sizes,
                      .interchange = options->tile_interchange,
                      .peel = options->peel,
                      .fuses = fuses_nearest,
                      .made = note_tile};
  return check_sizes(root, tiling.sizes) && check_permutation(root, tiling.interchange) &&
         read_loop_type(root, options->loop_type, &tiling.loop_type) &&
         apply_step(root, FILTER_OF(options), tile_and_fuse, &tiling);
}

// Other steps

static tt_op *pad(tt_op *op, const void *padding) { return tt_pad_operands(op, padding); }

bool tt_linalg_strategy_pad_pass(tt_op *root, const tt_linalg_strategy_pad_pass_options *options, tt_arena *arena) {
  enum { WIDEST_PANEL = 1 << 16 };
  if (options->panel_width < 0 || options->panel_width > WIDEST_PANEL)
    return tt_op_error(root, "a panel's width is from 0 to %d, not %lld", WIDEST_PANEL,
                       (long long)options->panel_width);
  tt_operand_padding padding = {options->pack_paddings,
                                options->hoist_paddings,
                                options->inputs_only,
                                options->packs_only,
                                {.follows_loops = options->arrange},
                                options->panel_width,
                                &(tt_map){.arena = arena}};
  return apply_step(root, FILTER_OF(options), pad, &padding);
}

static tt_op *promote(tt_op *op, const void *promotion) { return tt_promote(op, promotion); }

bool tt_linalg_strategy_promote_pass(tt_op *root, const tt_linalg_strategy_promote_pass_options *options,
                                     tt_arena *arena) {
  (void)arena;
  return apply_step(root, FILTER_OF(options), promote,
                    &(tt_promotion){options->operands, options->full_tiles, .on_stack = options->use_alloca,
                                    .arrangement = {.follows_loops = options->arrange}});
}

bool tt_linalg_promote_subviews(tt_op *root, const tt_linalg_promote_subviews_options *options, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    tt_promote(*op, &(tt_promotion){.dynamic = options->test_promote_dynamic, .on_stack = options->test_use_alloca});
  return true;
}

static tt_op *interchange(tt_op *op, const void *order) { return tt_interchange(op, *(const tt_ints *)order); }

bool tt_linalg_strategy_generalize_pass(tt_op *root, const tt_linalg_strategy_generalize_pass_options *options,
                                        tt_arena *arena) {
  (void)arena;
  return apply_step(root, FILTER_OF(options), interchange, &(tt_ints){NULL, 0});
}

static tt_op *interchange_generic(tt_op *op, const void *order) {
  return op->kind == TT_LINALG_GENERIC ? interchange(op, order) : NULL;
}

bool tt_linalg_strategy_interchange_pass(tt_op *root, const tt_linalg_strategy_interchange_pass_options *options,
                                         tt_arena *arena) {
  (void)arena;
  return check_permutation(root, options->iterator_interchange) &&
         apply_step(root, FILTER_OF(options), interchange_generic, &options->iterator_interchange);
}

static tt_op *decompose(tt_op *op, const void *options) {
  (void)options;
  tt_op *smallest = NULL;
  while ((op = tt_decompose(op)))
    smallest = op;
  return smallest;
}

bool tt_linalg_strategy_decompose_pass(tt_op *root, const tt_linalg_strategy_decompose_pass_options *options,
                                       tt_arena *arena) {
  (void)arena;
  return apply_step(root, FILTER_OF(options), decompose, NULL);
}

static tt_op *vectorize(tt_op *op, const void *lanes) {
  tt_vectorize(op, (int)*(const int64_t *)lanes);
  return NULL;
}

bool tt_linalg_strategy_vectorize_pass(tt_op *root, const tt_linalg_strategy_vectorize_pass_options *options,
                                       tt_arena *arena) {
  if (options->lanes && (!tt_is_power_of_two(options->lanes) || options->lanes > 1024))
    return tt_op_error(root, "the lanes are 0 or a power of two up to 1024, not %lld", (long long)options->lanes);
  apply_step(root, FILTER_OF(options), vectorize, &options->lanes);
  if (options->vectorize_padding && tt_is_anchor(root, options->anchor_func))
    for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
      if ((*op)->kind == TT_TENSOR_PAD)
        tt_vectorize_pad(*op);
  return true;
}

bool tt_linalg_strategy_enable_pass(tt_op *root, const tt_linalg_strategy_enable_pass_options *options,
                                    tt_arena *arena) {
  if (tt_is_anchor(root, options->anchor_func))
    tt_hoist_transfers(root, NULL, NULL, arena);
  return true;
}

bool tt_linalg_strategy_remove_markers_pass(tt_op *root, const tt_linalg_strategy_remove_markers_pass_options *options,
                                            tt_arena *arena) {
  (void)arena;
  if (tt_is_anchor(root, options->anchor_func))
    TT_FOR_NESTED_OPS (op, root)
      if (tt_op_attr(op, TT_STRATEGY_MARKER))
        tt_set_attr(op, TT_STRATEGY_MARKER, NULL);
  return true;
}
