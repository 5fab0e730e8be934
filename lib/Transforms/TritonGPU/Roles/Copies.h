// The TMA copies of a producer.

#ifndef TT_TRANSFORMS_TRITONGPU_ROLES_COPIES_H
#define TT_TRANSFORMS_TRITONGPU_ROLES_COPIES_H

#include "Roles.h"

typedef struct tt_copier {
  tt_op *variant, *roles;
  tt_arena *arena;
  const tt_map *own, *peer; // from the consumers' ops and values to the producer's
  int64_t cache_bytes;
  bool skips_boxes;
  struct tt_rare_case *rare; // an stb_ds array
} tt_copier;

/// A stage of a ring. While a loop runs, its load fills the stages in turn, and no other does.
typedef struct tt_destination {
  tt_value *buffer, *full;
  tt_value *depth; // how many stages are in use
  bool is_shared_by_pair;
  bool owns_ring; // no other load ever fills it
} tt_destination;

/// Goes before the producer's copy of the load. It may give the loop around that another result.
void tt_copy_tile(tt_copier *copier, const tt_staged_load *load, const tt_destination *to);
/// Call once the producer's loops are complete.
void tt_finish_copies(tt_copier *copier);

#endif
