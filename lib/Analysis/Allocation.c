// Finds the range of ops in which each buffer is live, then places the buffers, the largest first, each at the lowest
// offset that is free throughout its range. Those of ttg.use_stages come after all others.

#include "tt/Analysis/Allocation.h"

#include "tt/Analysis/ControlFlow.h"
#include "tt/IR/Dialect/All.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
  // wgmma and TMA take their swizzle from address bits up to 9.
  SWIZZLE_ALIGNMENT = 1024,
  LEAST_SCRATCH_LIMIT = 2048,
  SMALL_SCRATCH_BYTES = 4096,
};

typedef struct allocator {
  tt_allocation *result;
  tt_op *function;
  tt_arena *arena;
  tt_op_places places;
} allocator;

int64_t tt_stage_bytes(tt_type *memdesc) {
  return (int64_t)tt_element_bytes(memdesc) << tt_shared_layout_of(memdesc)->offset.count;
}

static void add_buffers(allocator *a, int scratch_limit, tt_shared_buffer **buffers) {
  TT_FOR_NESTED_OPS (op, a->function) {
    tt_shared_buffer buffer = {
        .op = op, .first = TT_AT(a->places.first, op->id), .last = TT_AT(a->places.last, op->id)};
    if (op->kind == TT_TTG_LOCAL_ALLOC) {
      tt_type *type = tt_result(op)->type;
      if (__builtin_mul_overflow(type->num_elements, tt_element_bytes(type), &buffer.bytes) || buffer.bytes < 0)
        buffer.bytes = INT64_MAX;
      buffer.bytes = TT_MIN(buffer.bytes, INT64_C(1) << 40); // so that no sum overflows
      buffer.alignment = TT_MIN(tt_stage_bytes(type), SWIZZLE_ALIGNMENT);
    } else {
      tt_scratch scratch = tt_scratch_of(op, a->result->chip, scratch_limit, a->arena);
      if (scratch.transfer)
        tt_map_put(&a->result->transfer_of, op, scratch.transfer);
      if (!scratch.bytes)
        continue;
      buffer.bytes = scratch.bytes;
      buffer.alignment = TT_ACCESS_BYTES;
    }
    buffer.role = tt_warps_of(op).role;
    arrput(*buffers, buffer);
  }
}

static void cover(const allocator *a, tt_shared_buffer *buffer, const tt_op *op) {
  buffer->first = TT_MIN(buffer->first, TT_AT(a->places.first, op->id));
  buffer->last = TT_MAX(buffer->last, TT_AT(a->places.last, op->id));
}

/// Whether the ops of a region may run in another order than the text's.
static bool runs_out_of_order(const tt_region *region) {
  return tt_has_trait(region->op, TT_TRAIT_LOOP) || region->op->kind == TT_TTG_WARP_ROLES ||
         region->first != region->last;
}

/// The op that must end before `alias` is dead: its user, or an op around that which may run it again.
static tt_op *last_to_need(const tt_value *alias, tt_op *user) {
  tt_block *home = tt_value_block(alias);
  tt_op *last = user;
  for (tt_op *op = user; op->block != home; op = tt_parent_op(op)) {
    if (runs_out_of_order(op->block->region))
      last = tt_parent_op(op);
    if (op->block->region == home->region)
      break;
  }
  return last;
}

static bool extend_to_use(const allocator *a, tt_shared_buffer *buffer, const tt_value *alias, tt_op *user) {
  tt_block *home = tt_value_block(alias);
  tt_op *last = last_to_need(alias, user);
  cover(a, buffer, last);
  if (!alias->op)
    cover(a, buffer, home->region->op);

  // An alias that is older than its buffer comes from an earlier iteration.
  int made = TT_AT(a->places.first, buffer->op->id),
      defined = alias->op ? TT_AT(a->places.last, alias->op->id) : TT_AT(a->places.first, home->first->id) - 1;
  if (defined < made && made < TT_AT(last == user ? a->places.first : a->places.last, last->id))
    return tt_op_error(buffer->op, "this buffer is made again while an earlier iteration's is still in use; "
                                   "allocate it before the loop, with two stages");
  return true;
}

static bool extend_to_uses(const allocator *a) {
  TT_FOR_NESTED_OPS (op, a->function)
    for (int i = 0; i < op->num_operands; i++) {
      tt_value *alias = op->operands[i];
      tt_values roots = tt_is_memdesc(alias->type) ? tt_roots_of(a->result->aliases, alias) : TT_NO_VALUES;
      for (int r = 0; r < roots.count; r++) {
        tt_shared_buffer *buffer = tt_map_get(&a->result->buffer_of, roots.at[r]->op);
        if (buffer && !extend_to_use(a, buffer, alias, op))
          return false;
      }
    }
  return true;
}

static bool is_small_scratch(const tt_shared_buffer *buffer) {
  return buffer->op->kind != TT_TTG_LOCAL_ALLOC && buffer->bytes <= SMALL_SCRATCH_BYTES;
}

/// If small scratch buffers alternate, the barrier within one op also orders the reads of the op before it and the
/// writes of the op after it. So each op needs only that one barrier.
static void alternate_scratch(tt_allocation *result) {
  tt_shared_buffer *previous = NULL;
  for (int i = 0; i < result->num_buffers; i++) {
    tt_shared_buffer *buffer = &result->buffers[i];
    if (buffer->op->kind == TT_TTG_LOCAL_ALLOC)
      continue;
    if (previous && is_small_scratch(buffer))
      previous->last = buffer->first;
    previous = is_small_scratch(buffer) ? buffer : NULL;
  }
}

static bool live_together(const tt_shared_buffer *a, const tt_shared_buffer *b) {
  return (a->first <= b->last && b->first <= a->last) || (a->role >= 0 && b->role >= 0 && a->role != b->role);
}

static int largest_first(const void *left, const void *right) {
  const tt_shared_buffer *a = *(tt_shared_buffer *const *)left, *b = *(tt_shared_buffer *const *)right;
  return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : (int)(a - b);
}

static bool is_elastic(const tt_shared_buffer *buffer) {
  if (buffer->op->kind == TT_TTG_LOCAL_ALLOC)
    TT_FOR_USES (use, tt_result(buffer->op))
      if (use->op->kind == TT_TTG_USE_STAGES)
        return true;
  return false;
}

static bool place_elastic_buffers(const allocator *a) {
  tt_allocation *result = a->result;
  int seen = 0;
  TT_FOR_NESTED_OPS (op, a->function) {
    if (op->kind == TT_TTG_USE_STAGES && seen++)
      return tt_op_error(op, "a function has at most one %s", op->info->name);
    for (int i = 0; op->kind == TT_TTG_USE_STAGES && i < tt_ttg_use_stages_buffers(op).count; i++) {
      tt_shared_buffer *buffer = tt_map_get(&result->buffer_of, tt_ttg_use_stages_buffers(op).at[i]->op);
      buffer->offset = tt_align_up(result->bytes, buffer->alignment);
      result->bytes = buffer->offset + buffer->bytes;
    }
  }
  return true;
}

static void place_buffers(tt_allocation *result) {
  tt_shared_buffer **waiting = NULL, **placed = NULL; // `placed` is sorted by offset
  for (int i = 0; i < result->num_buffers; i++)
    if (!is_elastic(&result->buffers[i]))
      arrput(waiting, &result->buffers[i]);
  if (waiting)
    qsort(waiting, arrlenu(waiting), sizeof(*waiting), largest_first);

  for (int i = 0; i < arrlen(waiting); i++) {
    tt_shared_buffer *buffer = waiting[i];
    for (int j = 0; j < i; j++)
      if (live_together(buffer, placed[j]) && tt_buffers_overlap(buffer, placed[j]))
        buffer->offset = tt_align_up(placed[j]->offset + placed[j]->bytes, buffer->alignment);
    arrput(placed, buffer);
    for (int j = i; j && placed[j - 1]->offset > buffer->offset; j--) {
      placed[j] = placed[j - 1];
      placed[j - 1] = buffer;
    }
    result->bytes = TT_MAX(result->bytes, buffer->offset + buffer->bytes);
  }
  arrfree(waiting);
  arrfree(placed);
}

static bool allocate(allocator *a, int scratch_limit) {
  tt_allocation *result = a->result;
  tt_shared_buffer *buffers = NULL;
  add_buffers(a, scratch_limit, &buffers);
  result->bytes = 0;
  result->num_buffers = (int)arrlen(buffers);
  result->buffers = buffers ? tt_arena_copy(a->arena, buffers, sizeof(*buffers) * arrlenu(buffers)) : NULL;
  arrfree(buffers);
  result->buffer_of = (tt_map){.arena = a->arena};
  for (int i = 0; i < result->num_buffers; i++)
    tt_map_put(&result->buffer_of, result->buffers[i].op, &result->buffers[i]);

  if (!extend_to_uses(a))
    return false;
  if (scratch_limit > LEAST_SCRATCH_LIMIT)
    alternate_scratch(result);
  place_buffers(result);
  return place_elastic_buffers(a);
}

static bool moves_elements(const tt_op *op) {
  return tt_has_trait(op, TT_EFFECT_READS | TT_EFFECT_WRITES | TT_TRAIT_ALLOCATES) ||
         op->kind == TT_TTG_CONVERT_LAYOUT || op->kind == TT_TRITON_REDUCE || op->kind == TT_TRITON_SCAN ||
         op->kind == TT_TRITON_GATHER;
}

static bool check_layout(const tt_op *op, tt_type *type, const tt_chip *chip) {
  int bits = tt_element_bits(type);
  if (bits > 1 && (bits < 8 || !tt_is_power_of_two(bits)) && moves_elements(op))
    return tt_op_error(op, "%s cannot move elements of %d bits; widen them to 8, 16, 32 or 64", op->info->name, bits);
  if (tt_is_memdesc(type) && !tt_shared_layout_of(type))
    return tt_op_error(op, "a memdesc has no shared layout");
  if (!tt_is_tensor(type))
    return true;
  const tt_layout *layout = tt_layout_of(type);
  if (!layout)
    return tt_op_error(op, "a tensor has no layout; run --convert-triton-to-tritongpu first");
  if (1 << layout->lane.count != chip->warp_size || 1 << layout->warp.count != tt_num_warps(op))
    return tt_op_error(op, "a layout for %d warps of %d lanes is used by %d warps of %d lanes", 1 << layout->warp.count,
                       1 << layout->lane.count, tt_num_warps(op), chip->warp_size);
  return true;
}

static bool check_layouts(tt_op *function, const tt_chip *chip) {
  TT_FOR_NESTED_OPS (op, function)
    for (int i = 0; i < op->num_operands + op->num_results; i++)
      if (!check_layout(op, (i < op->num_operands ? op->operands[i] : op->results[i - op->num_operands])->type, chip))
        return false;
  return true;
}

tt_allocation *tt_allocate_shared(tt_op *function, tt_arena *arena) {
  const tt_chip *chip = tt_chip_of(function);
  if (!chip || !check_layouts(function, chip))
    return NULL;
  tt_allocation *result = TT_NEW(arena, tt_allocation);
  *result = (tt_allocation){.chip = chip, .aliases = tt_analyze_aliases(function, arena), .transfer_of.arena = arena};
  allocator a = {.result = result, .function = function, .arena = arena, .places = tt_number_ops(function, arena)};

  for (int limit = TT_SCRATCH_BYTES;; limit /= 2) {
    if (!allocate(&a, limit))
      return NULL;
    if (result->bytes <= chip->shared_bytes || limit == LEAST_SCRATCH_LIMIT)
      return result;
  }
}

bool tt_check_shared_limit(const tt_allocation *allocation) {
  if (allocation->bytes <= allocation->chip->shared_bytes)
    return true;
  const tt_shared_buffer *largest = allocation->buffers;
  for (int i = 0; i < allocation->num_buffers; i++)
    if (allocation->buffers[i].bytes > largest->bytes)
      largest = &allocation->buffers[i];
  return tt_op_error(largest->op,
                     "the kernel needs %" PRId64 " bytes of shared memory, %" PRId64
                     " of them here, but %s has %d; use smaller tiles",
                     allocation->bytes, largest->bytes, allocation->chip->name, allocation->chip->shared_bytes);
}
