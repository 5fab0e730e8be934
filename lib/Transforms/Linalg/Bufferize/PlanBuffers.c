// Gives the buffers of static size that a function's body allocates and frees their places in one allocation. A buffer
// takes the narrowest gap between those that are live, so it mostly reuses memory that is still in the cache.

#include "Bufferize.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Passes.h"

enum { ALIGNMENT = 64, MOST_LIVE = 1024 }; // the latter bounds the search for a gap
static const int64_t most_bytes = INT64_C(1) << 40;

typedef struct slot {
  tt_op *alloc, *dealloc;
  int64_t begin, end;
} slot;

/// Without a dealloc if the op makes no buffer that can be planned. Otherwise it begins at 0.
static slot slot_of(tt_op *op) {
  tt_type *type = op->kind == TT_MEMREF_ALLOC ? tt_result(op)->type : NULL;
  if (!type || type->encoding || type->memory_space || tt_attr_int_or(tt_op_attr(op, "alignment"), 1) > ALIGNMENT)
    return (slot){0};
  int64_t bytes = tt_size_product(type->num_elements, tt_storage_bytes(type->element));
  if (bytes <= 0 || bytes > most_bytes)
    return (slot){0};
  return (slot){op, tt_local_dealloc(op), 0, tt_align_up(bytes, ALIGNMENT)};
}

/// `live` is in the order of memory.
static slot take_gap(slot **live, slot s) {
  int64_t count = arrlen(*live), best = count, narrowest = INT64_MAX;
  for (int64_t i = 0; i < count; i++) {
    int64_t gap = (*live)[i].begin - (i ? (*live)[i - 1].end : 0);
    if (gap >= s.end && gap < narrowest)
      best = i, narrowest = gap;
  }
  s.begin = best ? (*live)[best - 1].end : 0;
  s.end += s.begin;
  arrins(*live, best, s);
  return s;
}

static slot *plan(tt_block *body) {
  slot *all = NULL, *live = NULL;
  TT_FOR_OPS (op, body) {
    slot s = slot_of(op);
    if (s.dealloc && arrlen(live) < MOST_LIVE)
      arrput(all, take_gap(&live, s));
    for (int i = 0; op->kind == TT_MEMREF_DEALLOC && i < arrlen(live); i++)
      if (live[i].dealloc == op)
        arrdel(live, i);
  }
  arrfree(live);
  return all;
}

static void share_one_allocation(tt_block *body, const slot *slots) {
  int64_t size = 0;
  for (int i = 0; i < arrlen(slots); i++)
    size = TT_MAX(size, slots[i].end);
  tt_builder b = tt_builder_before(slots[0].alloc);
  tt_value *whole = tt_alloc_buffer(&b, TT_MIXED(tt_static(size)), tt_int_type(b.ctx, 8));
  tt_memref_alloc_set_alignment(whole->op, ALIGNMENT);
  for (const slot *s = slots; s < slots + arrlen(slots); s++) {
    b = tt_builder_before(s->alloc);
    tt_erase_op(s->dealloc);
    tt_value *shift = tt_constant_index(&b, s->begin);
    tt_replace_op(NULL, s->alloc, tt_memref_view(&b, tt_result(s->alloc)->type, whole, shift, TT_NO_VALUES));
  }
  b = tt_builder_before(body->last);
  tt_memref_dealloc(&b, whole);
}

bool tt_plan_buffers(tt_op *function, tt_arena *arena) {
  (void)arena;
  tt_block *body = function->regions[0].first;
  slot *slots = body && !body->next ? plan(body) : NULL;
  if (arrlen(slots) > 1)
    share_one_allocation(body, slots);
  arrfree(slots);
  return true;
}
