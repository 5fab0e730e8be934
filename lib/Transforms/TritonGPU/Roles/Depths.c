// Chooses how many stages the rings of a variant have. Blocks that share a multiprocessor split its shared memory. A
// small grid leaves them fewer than planned, and then its launch gives their loops the rest.

#include "Roles.h"

enum {
  CACHE_STEP_BYTES = 32 * 1024, // between a multiprocessor's largest size of shared memory and the next
  AMPLE_BYTES = 128 * 1024,     // in flight for a multiprocessor; with more, memory gets slower
  LONE_BYTES = 96 * 1024,       // the same for a block that is alone
  AMPLE_STAGES = 5,             // beyond which plain stores gain more from that much L1 cache
};

static int64_t room_for_rings(const tt_ring_demand *d, int occupancy) {
  return TT_SM_SHARED_BYTES / occupancy - TT_BLOCK_RESERVED_BYTES - d->other_bytes;
}

static int loop_stages(const tt_ring_demand *d, int64_t room, int most) {
  return d->loop_bytes ? (int)TT_MIN(room / d->loop_bytes, TT_MAX(most, 2)) : 2;
}

static int most_stages(const tt_ring_demand *d, int blocks) {
  int most = d->is_skinny ? loop_stages(d, AMPLE_BYTES / blocks, d->most_stages) : d->most_stages;
  if (blocks > 1 || (!d->is_skinny && !d->is_narrow))
    return most;
  return TT_MIN(most, TT_MAX(loop_stages(d, LONE_BYTES, most), TT_MAX_STAGES / 2));
}

/// A loop needs two stages, since its dots may hold one into the next iteration. A second stage for the other rings
/// counts for less than a loop's fourth, or a matmul's fifth.
bool tt_choose_depths(const tt_ring_demand *d, int occupancy, tt_ring_depths *depths) {
  while (occupancy && room_for_rings(d, occupancy) < d->once_bytes + 2 * d->loop_bytes)
    occupancy--;
  if (!occupancy)
    return false;
  int64_t room = room_for_rings(d, occupancy) - d->once_bytes;
  int first = loop_stages(d, room, TT_MIN(d->most_stages, d->is_matmul ? AMPLE_STAGES : TT_MAX_STAGES / 2));
  *depths = (tt_ring_depths){occupancy, .once = room >= d->once_bytes + first * d->loop_bytes ? 2 : 1};
  for (int blocks = 1; blocks <= occupancy; blocks++)
    depths->loop[blocks] =
        loop_stages(d, room_for_rings(d, blocks) - depths->once * d->once_bytes, most_stages(d, blocks));
  // The rings are laid out for a block that is alone, so none may be deeper.
  depths->loop[1] = TT_MAX(depths->loop[1], depths->loop[2]);
  if (d->needs_cache && occupancy == 1) {
    int modest = loop_stages(d, room - (depths->once - 1) * d->once_bytes - CACHE_STEP_BYTES, d->most_stages);
    depths->loop[1] = modest >= AMPLE_STAGES ? TT_MIN(modest, depths->loop[1]) : depths->loop[1];
  }
  int streaming = TT_MAX(loop_stages(d, AMPLE_BYTES, d->most_stages), TT_FLYING_STAGES);
  if (d->is_matmul && occupancy == 1 && streaming < depths->loop[1])
    depths->streaming = streaming;
  return true;
}

/// Memory bounds the matmul of a lone warp group that reads its tensors once, if most multiprocessors take part.
void tt_plan_streaming(tt_op *variant, tt_ring_depths *depths, tt_arena *arena) {
  if (!depths->streaming || tt_num_warps(variant) > TT_WARP_GROUP)
    return;
  tt_value *rereads = tt_reads_often(variant, 2, arena);
  if (tt_constant_attr(rereads) && !tt_is_int(rereads, 0))
    return;
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *processors = tt_cast_int(&b, tt_ttg_num_multiprocessors(&b), tt_i64(b.ctx));
  tt_value *most = tt_arith_subi(&b, processors, tt_arith_shrui(&b, processors, tt_constant_i64(&b, 2)));
  tt_value *is_wide = tt_arith_cmpi(&b, TT_CMPI_UGE, tt_count_blocks(&b, end), most);
  depths->streams = tt_arith_select(&b, rereads, tt_constant_bool(&b, false), is_wide);
}

tt_value *tt_pass_depth(tt_op *variant, const tt_ring_depths *depths, int64_t stage_bytes) {
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *sharers = tt_count_sharers(&b, end);
  tt_value *depth = tt_constant_i32(&b, depths->loop[depths->occupancy]);
  for (int blocks = depths->occupancy - 1; blocks >= 1; blocks--) {
    if (depths->loop[blocks] == depths->loop[blocks + 1])
      continue;
    tt_value *are_few = tt_arith_cmpi(&b, TT_CMPI_ULE, sharers, tt_constant_i64(&b, blocks));
    depth = tt_arith_select(&b, are_few, tt_constant_i32(&b, depths->loop[blocks]), depth);
  }
  if (depths->streams)
    depth = tt_arith_select(&b, depths->streams, tt_constant_i32(&b, depths->streaming), depth);
  tt_value *unused = tt_arith_subi(&b, tt_constant_i32(&b, depths->loop[1]), depth);
  tt_ttg_spare_shared(&b, tt_arith_muli(&b, unused, tt_constant_i32(&b, stage_bytes)));
  return tt_pass_extra(variant, depth);
}
