// Tensor maps, and the copies of Hopper's tensor memory accelerator. The limits are those of cuTensorMapEncodeTiled.

#include "Engine.h"
#include "tt/Support/Binary.h"

#include <inttypes.h>

enum { PIECE_BYTES = 16, BOX_ALIGNMENT = 128, MAX_MAP_RANK = 5 };

static bool set_map(actor *a, uint64_t number) {
  for (int i = 0; i < a->ins->out->size; i++)
    result_at(a, 0)[i] = number;
  return true;
}

static bool add_map(actor *a, tensor_map map, tt_value *base, tt_values shape, tt_values strides) {
  tt_make_view(a, map.view, base, shape, strides, TT_NO_VALUES);
  arrput(a->machine->maps, map);
  return set_map(a, arrlenu(a->machine->maps) - 1);
}

static bool run_make_map(actor *a, tt_op *op) {
  if (!tt_is_launch_function(tt_enclosing_op(op, TT_TRAIT_FUNCTION)))
    return tt_fault(a, 0, "only a launch function can make a tensor map");
  tt_value *base = tt_ttng_make_tensor_map_base(op);
  tensor_map map = {op, tt_ttng_make_tensor_map_box(op), tt_ttng_make_tensor_map_swizzle(op),
                    .element_bytes = tt_element_bytes(base->type->element)};
  return add_map(a, map, base, tt_ttng_make_tensor_map_shape(op), tt_ttng_make_tensor_map_strides(op));
}

static int64_t box_size(const tensor_map *map, int dim) {
  if (map->op->kind != TT_TTNG_MAKE_TENSOR_MAP || tt_ttng_make_tensor_map_edge(map->op) != dim)
    return map->box.at[dim];
  return tt_edge_size(map->view[view_word(dim, DIM_SIZE)], (int)map->box.at[dim],
                      dim == map->box.count - 1 ? map->element_bytes : 0);
}

static const char *fault_of(const tensor_map *map) {
  tt_ints box = map->box;
  int64_t size = map->element_bytes, swizzle = map->swizzle;
  if (map->view[VIEW_BASE] % PIECE_BYTES)
    return "its base is not aligned to 16 bytes";
  for (int dim = 0; dim < box.count; dim++) {
    uint64_t stride = map->view[view_word(dim, DIM_STRIDE)];
    if ((int64_t)map->view[view_word(dim, DIM_SIZE)] < 1)
      return "a size is not positive";
    if (dim == box.count - 1 ? stride != 1 : stride * size % PIECE_BYTES || stride >= (UINT64_C(1) << 40) / size)
      return "its last stride is not 1, or another is no multiple of 16 bytes below 2^40";
  }
  int64_t row = box.count ? box.at[box.count - 1] * size : 1;
  if (row % PIECE_BYTES || (swizzle && row > swizzle))
    return "a row of its box is no multiple of 16 bytes within the swizzle";
  return NULL;
}

bool tt_check_tensor_maps(machine *m) {
  for (int i = 0; i < arrlen(m->maps); i++)
    if (fault_of(&m->maps[i]))
      return tt_op_error(m->maps[i].op, "the driver would refuse this tensor map: %s", fault_of(&m->maps[i]));
  return true;
}

// Maps that a kernel builds. They are judged when a copy uses them, since one may be built in case it is needed.

static bool run_build_tile_map(actor *a, tt_op *op) {
  tt_value *base = tt_ttng_build_tensor_map_base(op);
  tensor_map map = {op, tt_ttng_build_tensor_map_box(op), tt_ttng_build_tensor_map_swizzle(op),
                    .element_bytes = tt_element_bytes(base->type->element)};
  return add_map(a, map, base, tt_ttng_build_tensor_map_shape(op), tt_ttng_build_tensor_map_strides(op));
}

static bool run_claim(actor *a, tt_op *op) {
  FOR_ACTIVE_LANES (lane, a)
    result_at(a, 0)[lane] =
        operand(a, tt_ptx_claim_tensor_maps_pred(op))[lane] ? a->machine->map_places += TT_MAX_BUILT_MAPS : 0;
  return true;
}

/// Ends the maps in `count` places of a room, from `slot` on, if a lane has `pred`. Sets `place` to the first, or to 0.
static bool vacate(actor *a, tt_value *room, tt_value *pred, int64_t slot, uint64_t count, uint64_t *place) {
  *place = 0;
  FOR_ACTIVE_LANES (lane, a) {
    if (!operand(a, pred)[lane])
      continue;
    if (*place || !operand(a, room)[lane])
      return tt_fault(a, lane, "room for tensor maps belongs to one thread, of a warp that has claimed it");
    *place = operand(a, room)[lane] + (uint64_t)slot;
  }
  for (tensor_map *map = a->machine->maps; *place && map < a->machine->maps + arrlen(a->machine->maps); map++)
    map->is_gone |= map->place - *place < count;
  return true;
}

static bool run_release(actor *a, tt_op *op) {
  uint64_t place;
  return vacate(a, tt_ptx_release_tensor_maps_room(op), tt_ptx_release_tensor_maps_pred(op), 0, TT_MAX_BUILT_MAPS,
                &place);
}

static bool run_build_map(actor *a, tt_op *op) {
  tensor_map map = {op, tt_ptx_build_tensor_map_box(op), tt_ptx_build_tensor_map_swizzle(op),
                    .element_bytes = (int)tt_ptx_build_tensor_map_bytes(op)};
  if (!vacate(a, tt_ptx_build_tensor_map_room(op), tt_ptx_build_tensor_map_pred(op), tt_ptx_build_tensor_map_slot(op),
              1, &map.place))
    return false;
  int any = 0;
  FOR_ACTIVE_LANES (lane, a)
    any = lane;
  uint64_t place = operand(a, tt_ptx_build_tensor_map_room(op))[any] + (uint64_t)tt_ptx_build_tensor_map_slot(op);
  for (int64_t kept = arrlen(a->machine->maps) - 1; !map.place && kept >= 0; kept--)
    if (a->machine->maps[kept].place == place)
      return set_map(a, (uint64_t)kept);
  map.is_gone = !map.place;
  return add_map(a, map, tt_ptx_build_tensor_map_base(op), tt_ptx_build_tensor_map_shape(op),
                 tt_ptx_build_tensor_map_strides(op));
}

// Copies

/// The elements of one copy, in the scratch space.
typedef struct transfer {
  const tensor_map *map;
  int count, element_bytes;
  uint64_t *addresses, *inside, *elements;
} transfer;

/// Covers the map's box, or `tile` if that is given. The map is NULL after a fault.
static transfer start_transfer(actor *a, tt_values indices, tt_type *tile, int lane) {
  uint64_t number = operand_at(a, 0)[lane];
  const tensor_map *map = number < arrlenu(a->machine->maps) ? &a->machine->maps[number] : NULL;
  tt_ints box = map ? map->box : (tt_ints){NULL, -1};
  if (box.count != indices.count || (tile && (tile->rank > box.count || tt_element_bytes(tile) != map->element_bytes)))
    return tt_fault(a, lane, "this copy does not fit its tensor map"), (transfer){0};
  if (map->is_gone)
    return tt_fault(a, lane, "this copy's tensor map has been overwritten or released"), (transfer){0};
  if (fault_of(map))
    return tt_fault(a, lane, "TMA cannot use this tensor map: %s", fault_of(map)), (transfer){0};

  transfer t = {map, 1, map->element_bytes, NULL, NULL, NULL};
  tensor_map moved = *map;
  int64_t shape[MAX_MAP_RANK];
  for (int dim = 0; dim < box.count; dim++) {
    int own = tile ? dim - (box.count - tile->rank) : -1;
    t.count *= (int)(shape[dim] = !tile ? box_size(map, dim) : own < 0 ? 1 : tile->shape[own]);
    moved.view[view_word(dim, DIM_OFFSET)] = signed_operand(a, indices.at[dim], lane);
    if (t.count > TT_MAX_TENSOR_ELEMENTS || (tile && shape[dim] % box.at[dim]))
      return tt_fault(a, lane, "this copy is too large, or is not made of whole boxes"), (transfer){0};
  }
  if (moved.view[view_word(box.count - 1, DIM_OFFSET)] * t.element_bytes % PIECE_BYTES)
    return tt_fault(a, lane, "misaligned: a box must start at a multiple of 16 bytes in its row"), (transfer){0};
  t.addresses = tt_scratch(a, 3 * (size_t)t.count);
  t.inside = t.addresses + t.count;
  t.elements = t.inside + t.count;
  tt_tile_addresses(moved.view, (tt_ints){shape, box.count}, ~0u, t.element_bytes, t.addresses, t.inside);
  return t;
}

static bool fetch(actor *a, transfer t) {
  return t.map && tt_load_global(a, t.count, t.addresses, t.inside, t.element_bytes, t.elements);
}

static bool send(actor *a, transfer t, const uint64_t *elements, int lane) {
  for (int i = 0; i < t.count; i++) {
    uint8_t *bytes = t.inside[i] ? tt_global_bytes(a, t.addresses[i], t.element_bytes, lane) : NULL;
    if (bytes)
      store_element(bytes, t.element_bytes, elements[i]);
    else if (t.inside[i])
      return false;
  }
  return t.map;
}

// Tiles

/// The elements from `first` up to `end` along an axis, of which there must be some.
static buffer_part part_along(tt_type *tile, int axis, uint64_t first, uint64_t end) {
  uint64_t step = 1;
  for (int inner = axis + 1; inner < tile->rank; inner++)
    step *= tile->shape[inner];
  return (buffer_part){0, 1, (tile->shape[axis] - 1) * step, first * step, (end - 1) * step};
}

static bool run_tile_load(actor *a, tt_op *op) {
  tt_value *buffer = tt_ttng_async_tma_copy_global_to_local_dst(op);
  transfer t = start_transfer(a, tt_ttng_async_tma_copy_global_to_local_indices(op), buffer->type, 0);
  if (!fetch(a, t))
    return false;
  bool to_all = tt_ttng_async_tma_copy_global_to_local_multicast(op);
  int shares = to_all ? a->machine->cluster_size : 1, share = to_all ? (int)(a->block - a->cluster->blocks) : 0;
  buffer_part part = {0};
  for (int axis = 0, dim = t.map->box.count - buffer->type->rank; axis < buffer->type->rank; axis++, dim++)
    if (box_size(t.map, dim) < t.map->box.at[dim])
      part = part_along(buffer->type, axis, 0, box_size(t.map, dim));
  part.share = share, part.shares = shares;
  for (int rank = 0; rank < shares; rank++) {
    shared_access x = {to_all ? &a->cluster->blocks[rank] : a->block, *operand(a, buffer), 0, 0, ACCESS_PROXY, NULL};
    x.completes_on = tt_find_mbarrier(a, x.block, *operand(a, tt_ttng_async_tma_copy_global_to_local_barrier(op)), 0);
    int written = x.completes_on ? tt_write_buffer(a, buffer->type, x, t.elements, part) : -1;
    if (written < 0)
      return false;
    tt_complete_bytes(a, x.completes_on, written);
  }
  return true;
}

static bool run_boxes_load(actor *a, tt_op *op) {
  tt_value *buffer = tt_ttng_async_tma_copy_boxes_dst(op);
  tt_type *tile = buffer->type;
  transfer t = start_transfer(a, tt_ttng_async_tma_copy_boxes_indices(op), tile, 0);
  shared_access x = {a->block, *operand(a, buffer), 0, 0, ACCESS_PROXY, NULL};
  if (!fetch(a, t) ||
      !(x.completes_on = tt_find_mbarrier(a, a->block, *operand(a, tt_ttng_async_tma_copy_boxes_barrier(op)), 0)))
    return false;
  int axis = (int)tt_ttng_async_tma_copy_boxes_axis(op), dim = t.map->box.count - tile->rank + axis;
  uint64_t first = *operand(a, tt_ttng_async_tma_copy_boxes_first(op)) * t.map->box.at[dim];
  uint64_t end = first + *operand(a, tt_ttng_async_tma_copy_boxes_count(op)) * box_size(t.map, dim);
  if (end > (uint64_t)tile->shape[axis])
    return tt_fault(a, 0, "this copy has more boxes than its tile");
  int written = end > first ? tt_write_buffer(a, tile, x, t.elements, part_along(tile, axis, first, end)) : 0;
  if (written > 0)
    tt_complete_bytes(a, x.completes_on, written);
  return written >= 0;
}

static bool run_tile_store(actor *a, tt_op *op) {
  tt_value *tile = tt_ttng_async_tma_store_src(op);
  return send(a, start_transfer(a, tt_ttng_async_tma_store_indices(op), tile->type, 0), operand(a, tile), 0);
}

// Boxes

/// Where the 16 bytes from element `first` of a box lie. Rows are as long as the swizzle, which acts on the address.
static uint64_t piece_address(transfer t, uint64_t start, int first) {
  int64_t swizzle = t.map->swizzle, row = box_size(t.map, t.map->box.count - 1);
  if (!swizzle)
    return start + (uint64_t)(first * t.element_bytes);
  return swizzled(start + (uint64_t)(first / row * swizzle + first % row * t.element_bytes), (int)swizzle);
}

static bool check_start(actor *a, uint64_t start, int lane) {
  return start % BOX_ALIGNMENT == 0 ||
         tt_fault(a, lane, "misaligned: a box in shared memory needs 128 bytes' alignment");
}

static bool deliver_box(actor *a, tt_op *op, transfer t, thread_block *block, int lane) {
  uint64_t start = operand(a, tt_ptx_tma_load_dst(op))[lane];
  barrier *b = block ? tt_find_mbarrier(a, block, operand(a, tt_ptx_tma_load_barrier(op))[lane], lane) : NULL;
  if (!b || !check_start(a, start, lane))
    return false;
  for (int first = 0, run = PIECE_BYTES / t.element_bytes; first < t.count; first += run) {
    uint8_t bytes[PIECE_BYTES];
    for (int i = 0; i < run; i++)
      store_element(bytes + i * t.element_bytes, t.element_bytes, t.elements[first + i]);
    shared_access x = {block, piece_address(t, start, first), PIECE_BYTES, lane, ACCESS_PROXY, b};
    if (!tt_write_shared(a, x, bytes))
      return false;
  }
  tt_complete_bytes(a, b, t.count * t.element_bytes);
  return true;
}

static bool run_box_load(actor *a, tt_op *op) {
  uint32_t targets = (uint32_t)tt_ptx_tma_load_multicast(op);
  FOR_ACTIVE_LANES (lane, a) {
    if (!operand(a, tt_ptx_tma_load_pred(op))[lane])
      continue;
    transfer t = start_transfer(a, tt_ptx_tma_load_indices(op), NULL, lane);
    if (!fetch(a, t) || (!targets && !deliver_box(a, op, t, a->block, lane)))
      return false;
    for (int rank = 0; rank < 32; rank++)
      if (targets >> rank & 1 && !deliver_box(a, op, t, tt_cluster_block(a, rank, lane), lane))
        return false;
  }
  return true;
}

static bool run_box_store(actor *a, tt_op *op) {
  FOR_ACTIVE_LANES (lane, a) {
    if (!operand(a, tt_ptx_tma_store_pred(op))[lane])
      continue;
    uint64_t start = operand(a, tt_ptx_tma_store_src(op))[lane];
    transfer t = start_transfer(a, tt_ptx_tma_store_indices(op), NULL, lane);
    if (!t.map || !check_start(a, start, lane))
      return false;
    for (int first = 0, run = PIECE_BYTES / t.element_bytes; first < t.count; first += run) {
      shared_access x = {NULL, piece_address(t, start, first), PIECE_BYTES, lane, ACCESS_PROXY, NULL};
      const uint8_t *bytes = tt_read_shared(a, x);
      if (!bytes)
        return false;
      for (int i = 0; i < run; i++)
        t.elements[first + i] = load_element(bytes + i * t.element_bytes, t.element_bytes);
      tt_enqueue(a, STORE_QUEUE, x.address, PIECE_BYTES);
    }
    if (!send(a, t, t.elements, lane))
      return false;
  }
  return true;
}

const meaning tt_tma_meanings[] = {
    {TT_TTNG_MAKE_TENSOR_MAP, run_make_map, TILE_LEVEL, NULL},
    {TT_TTNG_ASYNC_TMA_COPY_GLOBAL_TO_LOCAL, run_tile_load, TILE_LEVEL, NULL},
    {TT_TTNG_ASYNC_TMA_COPY_BOXES, run_boxes_load, TILE_LEVEL, NULL},
    {TT_TTNG_ASYNC_TMA_STORE, run_tile_store, TILE_LEVEL, NULL},
    {TT_TTNG_BUILD_TENSOR_MAP, run_build_tile_map, TILE_LEVEL, NULL},
    {TT_PTX_CLAIM_TENSOR_MAPS, run_claim, THREAD_LEVEL, NULL},
    {TT_PTX_RELEASE_TENSOR_MAPS, run_release, THREAD_LEVEL, NULL},
    {TT_PTX_BUILD_TENSOR_MAP, run_build_map, THREAD_LEVEL, NULL},
    {TT_PTX_TMA_LOAD, run_box_load, THREAD_LEVEL, NULL},
    {TT_PTX_TMA_STORE, run_box_store, THREAD_LEVEL, NULL},
    {TT_PTX_PREFETCH_TENSOR_MAP, NULL, THREAD_LEVEL, NULL},
    {0},
};
