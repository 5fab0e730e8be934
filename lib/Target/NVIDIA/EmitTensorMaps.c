// Tensor maps that a kernel builds. TMA reads a map from global memory, and a launch allocates none. So the module has
// a pool, from which a producer claims an entry for as long as it runs; that holds whatever else runs at the same time.
// An entry is a lock, and then the maps.

#include "Emit.h"

// There are more entries than blocks with a producer that any chip holds at once.
enum { ENTRIES = 1024, ENTRIES_PER_PROCESSOR = 6, PIECE_BYTES = 16 };

static void emit_claim(tt_emitter *e, tt_op *op) {
  int bytes = (int)(tt_ptx_claim_tensor_maps_count(op) + 1) * TT_TENSOR_MAP_BYTES;
  tt_text_printf(&e->globals, "@$maps%d = internal addrspace(1) global [%d x i8] zeroinitializer, align %d\n", op->id,
                 ENTRIES * bytes, TT_TENSOR_MAP_BYTES);
  e->module->needs_llvm = true;
  tt_node *pool =
      tt_ll_name(e->g, 64, tt_arena_printf(e->arena, "ptrtoint (ptr addrspace(1) @$maps%d to i64)", op->id));
  tt_node *entry = tt_asm_statement(
      e->g, 64, TT_LL_WRITES,
      "{ .reg .pred busy; .reg .b32 i, old; .reg .b64 at; mov.b64 at, 0; @!%n bra done; mov.u32 i, %%smid; "
      "mul.lo.u32 i, i, %d; again: add.u32 i, i, 1; and.b32 i, i, %d; mad.wide.u32 at, i, %d, %n; "
      "atom.acquire.gpu.global.exch.b32 old, [at], 1; setp.ne.u32 busy, old, 0; @busy bra again; done: mov.b64 $0, at; "
      "}",
      tt_lane(e, tt_ptx_claim_tensor_maps_pred(op), 0), ENTRIES_PER_PROCESSOR, ENTRIES - 1, bytes, pool);
  *tt_define_lanes(e, tt_result(op)) = tt_ll_int_with(e->g, TT_EVAL_ADDI, entry, TT_TENSOR_MAP_BYTES);
}

/// Starts what one thread does to its maps. As in CUTLASS, a bulk group ends only once the thread's earlier loads have
/// read theirs. Under predicates in place of the branch, ptxas would keep every temporary alive.
static tt_asm begin_change(tt_emitter *e, tt_value *pred) {
  tt_asm a = {.g = e->g};
  tt_asm_write(&a, "{ .reg .b64 x, y; @!%n bra done; cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;\n",
               tt_lane(e, pred, 0));
  return a;
}

static void end_change(tt_asm *a) {
  tt_asm_write(a, "done: }");
  tt_asm_finish(a, TT_LL_WRITES, NULL);
}

static void emit_release(tt_emitter *e, tt_op *op) {
  tt_asm a = begin_change(e, tt_ptx_release_tensor_maps_pred(op));
  tt_asm_write(&a, "st.release.gpu.global.b32 [%n+-%d], 0;\n", tt_lane(e, tt_ptx_release_tensor_maps_room(op), 0),
               TT_TENSOR_MAP_BYTES);
  end_change(&a);
}

/// PTX counts dimensions from the innermost, which has no stride, and the rank from 0.
static void draft_map(tt_emitter *e, tt_asm *a, tt_op *op, tt_node *draft) {
  static const int unsigned_types[] = {0, 1, 2, 4}; // of 1, 2, 4 and 8 bytes
  tt_values shape = tt_ptx_build_tensor_map_shape(op), strides = tt_ptx_build_tensor_map_strides(op);
  int64_t bytes = tt_ptx_build_tensor_map_bytes(op), swizzle = tt_ptx_build_tensor_map_swizzle(op);
  for (int at = 0; at < TT_TENSOR_MAP_BYTES; at += PIECE_BYTES)
    tt_asm_write(a, "st.shared.v2.b64 [%n+%d], {0, 0};\n", draft, at);
#define REPLACE(field, bits, format, ...)                                                                              \
  tt_asm_write(a, "tensormap.replace.tile." field ".shared::cta.b1024.b" #bits " [%n], " format ";\n", draft,          \
               __VA_ARGS__)
  REPLACE("global_address", 64, "%n", tt_lane(e, tt_ptx_build_tensor_map_base(op), 0));
  REPLACE("rank", 32, "%d", shape.count - 1);
  for (int d = 0, dim = shape.count - 1; dim >= 0; d++, dim--) {
    REPLACE("box_dim", 32, "%d, %d", d, (int)tt_ptx_build_tensor_map_box(op).at[dim]);
    REPLACE("global_dim", 32, "%d, %n", d, tt_lane(e, shape.at[dim], 0));
    REPLACE("element_stride", 32, "%d, 1", d);
    if (d)
      REPLACE("global_stride", 64, "%d, %n", d - 1,
              tt_ll_int_with(e->g, TT_EVAL_MULI, tt_lane(e, strides.at[dim], 0), bytes));
  }
  REPLACE("elemtype", 32, "%d", unsigned_types[tt_log2((uint64_t)bytes)]);
  REPLACE("interleave_layout", 32, "%d", 0);
  REPLACE("swizzle_mode", 32, "%d", swizzle ? tt_log2((uint64_t)swizzle / 16) : 0);
  REPLACE("fill_mode", 32, "%d", 0);
#undef REPLACE
}

static void emit_build(tt_emitter *e, tt_op *op) {
  tt_node *draft = tt_lane(e, tt_ptx_build_tensor_map_staging(op), 0);
  tt_node *map = tt_ll_int_with(e->g, TT_EVAL_ADDI, tt_lane(e, tt_ptx_build_tensor_map_room(op), 0),
                                tt_ptx_build_tensor_map_slot(op) * TT_TENSOR_MAP_BYTES);
  tt_asm a = begin_change(e, tt_ptx_build_tensor_map_pred(op));
  draft_map(e, &a, op, draft);
  for (int at = 0; at < TT_TENSOR_MAP_BYTES; at += PIECE_BYTES)
    tt_asm_write(&a, "ld.shared.v2.b64 {x, y}, [%n+%d]; st.global.v2.b64 [%n+%d], {x, y};\n", draft, at, map, at);
  tt_asm_write(&a, "fence.proxy.tensormap::generic.release.gpu; fence.proxy.tensormap::generic.acquire.gpu [%n], %d;\n",
               map, TT_TENSOR_MAP_BYTES);
  end_change(&a);
  *tt_define_lanes(e, tt_result(op)) = map;
}

void tt_nvidia_emit_tensor_map_op(tt_emitter *e, tt_op *op) {
  (op->kind == TT_PTX_CLAIM_TENSOR_MAPS     ? emit_claim
   : op->kind == TT_PTX_RELEASE_TENSOR_MAPS ? emit_release
                                            : emit_build)(e, op);
}
