// A chain of the strategy passes, as one pass. It also shows how a C program composes them.

#include "tt/Transforms/Linalg/Passes.h"
#include "tt/Transforms/Linalg/Tiling.h"

#include <string.h>

typedef struct chain {
  tt_op *root;
  tt_arena *arena;
  const char *anchor_op, *marker; // of the ops that the next link takes
  bool enables, ok;
} chain;

static void end_link(chain *c, const char *marker) {
  c->anchor_op = NULL;
  c->marker = marker;
  if (c->ok && c->enables)
    c->ok = tt_linalg_strategy_enable_pass(c->root, &(tt_linalg_strategy_enable_pass_options){0}, c->arena);
}

/// Runs linalg-strategy-NAME-pass with the given options, on the ops that the link before it made.
#define LINK(c, name, made, ...)                                                                                       \
  do {                                                                                                                 \
    tt_linalg_strategy_##name##_pass_options link = {                                                                  \
        .anchor_op = (c)->anchor_op, .marker = (c)->marker, .next_marker = made, __VA_ARGS__};                         \
    (c)->ok = (c)->ok && tt_linalg_strategy_##name##_pass((c)->root, &link, (c)->arena);                               \
    end_link(c, made);                                                                                                 \
  } while (false)

bool tt_test_linalg_codegen_strategy(tt_op *root, const tt_test_linalg_codegen_strategy_options *o, tt_arena *arena) {
  if (!tt_is_anchor(root, o->anchor_func))
    return true;
  chain c = {root, arena, o->anchor_op, NULL, o->run_enable_pass, true};
  if (o->tile_sizes.count && o->fuse)
    LINK(&c, tile_and_fuse, "tiled", .tile_sizes = o->tile_sizes, .tile_interchange = o->tile_interchange);
  else if (o->tile_sizes.count)
    LINK(&c, tile, "tiled", .tile_sizes = o->tile_sizes, .tile_interchange = o->tile_interchange);
  if (o->promote)
    LINK(&c, promote, "promoted", .full_tiles = o->promote_full_tile_pad);
  if (o->register_tile_sizes.count)
    LINK(&c, tile, "register-tiled", .tile_sizes = o->register_tile_sizes);
  if (o->register_promote)
    LINK(&c, promote, "register-promoted", .full_tiles = o->register_promote_full_tile_pad);
  if (o->pad)
    LINK(&c, pad, "padded", .pack_paddings = o->pack_paddings, .hoist_paddings = o->hoist_paddings,
         .inputs_only = o->pad_inputs_only);
  if (o->decompose)
    LINK(&c, decompose, "decomposed", .anchor_func = NULL);
  if (o->generalize)
    LINK(&c, generalize, "generalized", .anchor_func = NULL);
  if (o->iterator_interchange.count)
    LINK(&c, interchange, "interchanged", .iterator_interchange = o->iterator_interchange);
  if (o->vectorize)
    LINK(&c, vectorize, "vectorized", .vectorize_padding = o->vectorize_padding);
  bool splits = o->split_transfers && strcmp(o->split_transfers, "none") && strcmp(o->split_transfers, "false");
  tt_linalg_strategy_lower_vectors_pass_options lowering = {.contraction_to = o->vectorize_contraction_to,
                                                            .split_transfers = splits,
                                                            .unroll_transfers = o->unroll_vector_transfers};
  return c.ok && tt_linalg_strategy_lower_vectors_pass(root, &lowering, arena) &&
         tt_linalg_strategy_remove_markers_pass(root, &(tt_linalg_strategy_remove_markers_pass_options){0}, arena);
}
