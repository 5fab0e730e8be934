// A grouped matmul may make its descriptors from addresses, strides and widths that it loads. No launch can encode
// those, so the kernel gets a variant that keeps them for its loads, and builds their tensor maps on the device. It
// needs no guard: whoever makes a descriptor promises what TMA needs of its base and strides.
//
// Stores get none, since TMA writes rows up to a multiple of 16 bytes.

#include "TensorViews.h"
#include "TileDescriptors.h"
#include "tt/Analysis/Alias.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/IR/Dialect/TritonNvidiaGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Reordering.h"

enum { ALIGNMENT = 16 };

typedef struct chooser {
  tt_op *kernel;
  tt_arena *arena;
  const tt_alias_info *aliases;
  const tt_axis_info *axes;
  tt_tile_analysis *tiles;
} chooser;

static bool stands_by_dots(const tt_op *load) {
  tt_op *loop = tt_enclosing_op(load, TT_TRAIT_LOOP);
  return loop && tt_contains_op(loop, TT_TRITON_DOT);
}

static const char *obstacle_of(const chooser *c, const tt_described_load *d) {
  int inner = d->view.rank - 1;
  tt_type *tile = d->view.type->element;
  const char *failure =
      tt_tile_shape_failure(TT_TMA, d->view.parts[0]->type->element, (tt_ints){tile->shape, tile->rank});
  if (failure)
    return failure;
  if (!tt_is_int(*tt_view_extras(&d->view), 0) || !tt_is_int(tt_view_strides(&d->view)[inner], 1))
    return "it pads with NaN, or its last stride is not 1";
  if (tt_axis_of(c->axes, d->indices[inner], 0).divisibility * tt_element_bytes(tile) < ALIGNMENT)
    return "its tile's rows may not start at a multiple of 16 bytes; tl.multiple_of can promise that they do";
  tt_values roots = tt_roots_of(c->aliases, d->view.parts[0]);
  for (int i = 0; i < roots.count; i++)
    if (tt_find_ordering_obstacle(c->kernel, d->load, roots.at[i], NULL, c->arena))
      return "it must stay in order with other accesses of this kernel";
  return NULL;
}

/// Windows serve a descriptor of which only the start and the height are loaded.
static bool needs_device(const chooser *c, const tt_view *view) {
  bool needs = !tt_is_uniform(c->tiles, tt_view_sizes(view)[view->rank - 1]);
  for (int dim = 0; dim < view->rank; dim++)
    needs |= !tt_is_uniform(c->tiles, tt_view_strides(view)[dim]);
  tt_values roots = tt_roots_of(c->aliases, view->parts[0]);
  return needs || roots.count != 1 || roots.at[0]->op;
}

/// A tensor map cannot be empty, so an empty dimension gets one element, which the copy misses.
static void use_descriptor(const tt_described_load *d, const tt_map *copies) {
  tt_op *load = tt_map_get(copies, d->load);
  tt_builder b = tt_builder_before(load);
  int rank = d->view.rank;
  tt_value *sizes[TT_MAX_RANK], *strides[TT_MAX_RANK], *indices[TT_MAX_RANK], *one = tt_constant_i32(&b, 1);
  for (int dim = 0; dim < rank; dim++) {
    tt_value *size = tt_mapped(copies, tt_view_sizes(&d->view)[dim]), *beyond = tt_constant_i32(&b, ALIGNMENT);
    sizes[dim] = tt_arith_maxsi(&b, size, one);
    strides[dim] = tt_mapped(copies, tt_view_strides(&d->view)[dim]);
    indices[dim] =
        tt_arith_select(&b, tt_arith_cmpi(&b, TT_CMPI_SLT, size, one), beyond, tt_mapped(copies, d->indices[dim]));
  }
  tt_type *tile = tt_result(load)->type;
  tt_value *descriptor =
      tt_triton_make_tensor_descriptor(&b, tt_descriptor_type(tile), tt_mapped(copies, d->view.parts[0]),
                                       (tt_values){sizes, rank}, (tt_values){strides, rank});
  tt_replace_op(NULL, load, tt_triton_descriptor_load(&b, tile, descriptor, (tt_values){indices, rank}));
}

static void specialize(tt_op *kernel, tt_described_load *loads, tt_arena *arena) {
  chooser c = {kernel, arena, tt_analyze_aliases(kernel, arena), tt_analyze_axes(kernel, arena),
               tt_analyze_tiles(kernel, arena)};
  bool needed = false;
  for (tt_described_load *d = loads; d < loads + arrlen(loads); d++)
    needed |= stands_by_dots(d->load) && needs_device(&c, &d->view);
  const tt_described_load *chosen[TT_MAX_BUILT_MAPS];
  int count = 0;
  for (tt_described_load *d = loads; needed && d < loads + arrlen(loads); d++) {
    if (!stands_by_dots(d->load))
      continue;
    const char *obstacle = count == TT_MAX_BUILT_MAPS ? "the kernel has too many descriptors" : obstacle_of(&c, d);
    if (obstacle) {
      tt_op_remark(d->load, "this load's tensor map cannot be built on the device: %s", obstacle);
      return;
    }
    chosen[count++] = d;
  }
  if (!count)
    return;
  tt_variant_builder v = tt_begin_variant(kernel, "tma", arena);
  tt_copy_kernel(&v);
  for (int i = 0; i < count; i++)
    use_descriptor(chosen[i], &v.copies);
  tt_finish_variant(&v, tt_constant_bool(&v.b, true));
}

bool tt_triton_specialize_descriptors(tt_op *kernel, tt_arena *arena) {
  if (!tt_may_have_variants(kernel) || !tt_contains_op(kernel, TT_TRITON_MAKE_TENSOR_DESCRIPTOR) ||
      tt_first_variant(kernel))
    return true;
  tt_described_load *loads = NULL;
  bool ok = tt_rewrite_views(kernel, &loads, arena);
  if (ok)
    specialize(kernel, loads, arena);
  arrfree(loads);
  return ok;
}
