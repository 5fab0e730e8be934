// Gives an offset in shared memory to each ttg.local_alloc, and to each op that needs scratch memory. Buffers that are
// never live together may share their bytes.

#ifndef TT_ANALYSIS_ALLOCATION_H
#define TT_ANALYSIS_ALLOCATION_H

#include "tt/Analysis/Alias.h"
#include "tt/Analysis/Scratch.h"

typedef struct tt_shared_buffer {
  tt_op *op;
  int64_t offset, bytes, alignment;
  int first, last; // it is live between these ops, counted in textual order
  int role;        // the warp role that makes it, or -1
} tt_shared_buffer;

typedef struct tt_allocation {
  const tt_chip *chip;
  const tt_alias_info *aliases;
  int64_t bytes; // may exceed what the chip has
  int num_buffers;
  tt_shared_buffer *buffers; // in textual order
  tt_map buffer_of, transfer_of;
} tt_allocation;

/// The function's tensors and memdescs have layouts. NULL if an error was reported.
tt_allocation *tt_allocate_shared(tt_op *function, tt_arena *arena);
/// Reports an error at the largest buffer if the chip has too little shared memory.
bool tt_check_shared_limit(const tt_allocation *allocation);

/// Each is NULL if the op has none.
static inline const tt_shared_buffer *tt_buffer_of(const tt_allocation *allocation, const tt_op *op) {
  return tt_map_get(&allocation->buffer_of, op);
}
static inline const tt_transfer *tt_transfer_of(const tt_allocation *allocation, const tt_op *op) {
  return tt_map_get(&allocation->transfer_of, op);
}

static inline bool tt_buffers_overlap(const tt_shared_buffer *a, const tt_shared_buffer *b) {
  return a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
}
/// The bytes from one stage of a memdesc to the next.
int64_t tt_stage_bytes(tt_type *memdesc);

#endif
