// The ptx dialect's asynchronous copies, and the barriers and fences that go with them.

#include "Emit.h"

enum { MAX_RANK = 5 };

#define STATEMENT(...) tt_asm_statement(e->g, TT_LL_VOID, TT_LL_WRITES, __VA_ARGS__)

static tt_node *scalar(tt_emitter *e, tt_value *value) { return tt_lane(e, value, 0); }

/// A miss fetches the whole line, since the next trip or a neighbour wants the rest of a short row.
/// It takes no cache policy, since ptxas before 13.4 may make an illegal instruction of a copy that has one.
static void emit_cp_async(tt_emitter *e, tt_op *op) {
  tt_value *to = tt_ptx_cp_async_dst(op), *from = tt_ptx_cp_async_src(op), *mask = tt_ptx_cp_async_mask(op);
  int bytes = (int)tt_ptx_cp_async_bytes(op);
  // Only a copy of 16 bytes can pass by the L1 cache.
  const char *cache = bytes == 16 && tt_ptx_cp_async_cache(op) != TT_CACHE_CA ? "cg" : "ca";
  for (int i = 0; i < tt_lane_count(from); i++) {
    tt_node *ignores = mask ? tt_ll_int_with(e->g, TT_EVAL_XORI, tt_lane(e, mask, i), 1) : NULL;
    bool may_ignore = ignores && (!tt_ll_is_constant(ignores) || ignores->bits);
    STATEMENT(may_ignore ? "cp.async.%s.shared.global.L2::128B %a, %a, %d, %n;"
                         : "cp.async.%s.shared.global.L2::128B %a, %a, %d;",
              cache, tt_lane(e, to, i), tt_lane(e, from, i), bytes, ignores);
  }
}

static void emit_mbarrier_arrive(tt_emitter *e, tt_op *op) {
  tt_node *barrier = scalar(e, tt_ptx_mbarrier_arrive_barrier(op)), *guard = scalar(e, tt_ptx_mbarrier_arrive_pred(op));
  tt_value *block = tt_ptx_mbarrier_arrive_block(op);
  if (block)
    barrier = tt_asm_statement(e->g, 32, TT_LL_PURE, "mapa.shared::cluster.u32 $0, %n, %v;", barrier, scalar(e, block));
  int bytes = (int)tt_ptx_mbarrier_arrive_bytes(op);
  STATEMENT(bytes ? "%pmbarrier.arrive.expect_tx.shared::%s.b64 _, %a, %d;" : "%pmbarrier.arrive.shared::%s.b64 _, %a;",
            guard, block ? "cluster" : "cta", barrier, bytes);
}

/// PTX lists the coordinates from the innermost.
static void write_box(tt_emitter *e, tt_asm *copy, tt_value *map, tt_values indices) {
  tt_node *coordinates[MAX_RANK];
  for (int d = 0; d < indices.count; d++)
    coordinates[d] = scalar(e, indices.at[indices.count - 1 - d]);
  tt_asm_write(copy, "[%n, %l]", scalar(e, map), indices.count, coordinates);
}

static bool check_rank(tt_op *op, tt_values indices) {
  return (indices.count >= 1 && indices.count <= MAX_RANK) ||
         tt_op_error(op, "TMA takes from 1 to %d indices", MAX_RANK);
}

static bool emit_tma_load(tt_emitter *e, tt_op *op) {
  tt_values indices = tt_ptx_tma_load_indices(op);
  if (!check_rank(op, indices))
    return false;
  tt_node *policy = tt_nvidia_cache_policy(e->g, tt_ptx_tma_load_streams(op) ? TT_EVICT_FIRST : TT_EVICT_NORMAL);
  int64_t multicast = tt_ptx_tma_load_multicast(op);
  tt_asm copy = {.g = e->g};
  tt_asm_write(&copy, "%pcp.async.bulk.tensor.%dd.shared::cluster.global.mbarrier::complete_tx::bytes%s%s %a, ",
               scalar(e, tt_ptx_tma_load_pred(op)), indices.count, multicast ? ".multicast::cluster" : "",
               policy ? ".L2::cache_hint" : "", scalar(e, tt_ptx_tma_load_dst(op)));
  write_box(e, &copy, tt_ptx_tma_load_map(op), indices);
  tt_asm_write(&copy, multicast ? ", %a, %n" : ", %a", scalar(e, tt_ptx_tma_load_barrier(op)),
               tt_ll_constant(e->g, 16, (uint64_t)multicast));
  tt_asm_write(&copy, policy ? ", %n;" : ";", policy);
  tt_asm_finish(&copy, TT_LL_WRITES, NULL);
  return true;
}

static bool emit_tma_store(tt_emitter *e, tt_op *op) {
  tt_values indices = tt_ptx_tma_store_indices(op);
  if (!check_rank(op, indices))
    return false;
  tt_asm copy = {.g = e->g};
  tt_asm_write(&copy, "%pcp.async.bulk.tensor.%dd.global.shared::cta.bulk_group ", scalar(e, tt_ptx_tma_store_pred(op)),
               indices.count);
  write_box(e, &copy, tt_ptx_tma_store_map(op), indices);
  tt_asm_write(&copy, ", %a;", scalar(e, tt_ptx_tma_store_src(op)));
  tt_asm_finish(&copy, TT_LL_WRITES, NULL);
  return true;
}

bool tt_nvidia_emit_ptx(tt_emitter *e, tt_op *op) {
  int oldest = 90;
  switch (op->kind) {
  case TT_PTX_LDMATRIX:
  case TT_PTX_STMATRIX:
  case TT_PTX_MMA:
  case TT_PTX_WGMMA:
  case TT_PTX_WGMMA_FENCE:
  case TT_PTX_MATRIX_DESCRIPTOR:
  case TT_PTX_WGMMA_COMMIT:
  case TT_PTX_WGMMA_WAIT: return tt_nvidia_emit_matrix_op(e, op);
  case TT_PTX_CP_ASYNC:
    emit_cp_async(e, op);
    oldest = 80;
    break;
  case TT_PTX_CP_ASYNC_COMMIT:
    STATEMENT("cp.async.commit_group;");
    oldest = 80;
    break;
  case TT_PTX_CP_ASYNC_WAIT:
    STATEMENT("cp.async.wait_group %d;", (int)tt_ptx_cp_async_wait_pendings(op));
    oldest = 80;
    break;
  case TT_PTX_CP_ASYNC_ARRIVE:
    STATEMENT("cp.async.mbarrier.arrive.noinc.shared::cta.b64 %a;", scalar(e, tt_ptx_cp_async_arrive_barrier(op)));
    break;
  case TT_PTX_TRAP:
    STATEMENT("trap;");
    oldest = 70;
    break;
  case TT_PTX_FENCE_PROXY_ASYNC: STATEMENT("fence.proxy.async.shared::cta;"); break;
  case TT_PTX_ELECT:
    *tt_define_lanes(e, tt_result(op)) = tt_asm_statement(e->g, 1, TT_LL_READS, "elect.sync _|$0, 0xffffffff;");
    break;
  case TT_PTX_MBARRIER_INIT:
    STATEMENT("%pmbarrier.init.shared::cta.b64 %a, %d;", scalar(e, tt_ptx_mbarrier_init_pred(op)),
              scalar(e, tt_ptx_mbarrier_init_barrier(op)), (int)tt_ptx_mbarrier_init_count(op));
    break;
  case TT_PTX_MBARRIER_ARRIVE: emit_mbarrier_arrive(e, op); break;
  case TT_PTX_MBARRIER_COMPLETE:
    STATEMENT("%pmbarrier.complete_tx.shared::cta.b64 %a, %v;", scalar(e, tt_ptx_mbarrier_complete_pred(op)),
              scalar(e, tt_ptx_mbarrier_complete_barrier(op)), scalar(e, tt_ptx_mbarrier_complete_bytes(op)));
    break;
  case TT_PTX_MBARRIER_WAIT:
    STATEMENT("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, %a, %v; @!done bra again; }",
              scalar(e, tt_ptx_mbarrier_wait_barrier(op)), scalar(e, tt_ptx_mbarrier_wait_parity(op)));
    break;
  case TT_PTX_TMA_LOAD: return tt_nvidia_require(e, op, 90) && emit_tma_load(e, op);
  case TT_PTX_TMA_STORE: return tt_nvidia_require(e, op, 90) && emit_tma_store(e, op);
  case TT_PTX_TMA_COMMIT: STATEMENT("cp.async.bulk.commit_group;"); break;
  case TT_PTX_TMA_WAIT:
    STATEMENT(tt_ptx_tma_wait_written(op) ? "cp.async.bulk.wait_group %d;" : "cp.async.bulk.wait_group.read %d;",
              (int)tt_ptx_tma_wait_pendings(op));
    break;
  case TT_PTX_CLAIM_TENSOR_MAPS:
  case TT_PTX_RELEASE_TENSOR_MAPS:
  case TT_PTX_BUILD_TENSOR_MAP: tt_nvidia_emit_tensor_map_op(e, op); break;
  case TT_PTX_PREFETCH_TENSOR_MAP:
    STATEMENT("%pprefetch.tensormap %a;", scalar(e, tt_ptx_prefetch_tensor_map_pred(op)),
              scalar(e, tt_ptx_prefetch_tensor_map_map(op)));
    break;
  case TT_PTX_SETMAXNREG:
    STATEMENT("setmaxnreg.%s.sync.aligned.u32 %d;", tt_ptx_setmaxnreg_increase(op) ? "inc" : "dec",
              (int)tt_ptx_setmaxnreg_count(op));
    break;
  case TT_PTX_CLUSTER_BARRIER:
    if (!tt_ptx_cluster_barrier_wait(op))
      STATEMENT("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed;");
    if (!tt_ptx_cluster_barrier_arrive(op))
      STATEMENT("barrier.cluster.wait;");
    break;
  default: return tt_op_error(op, "%s has no machine code: lower it with tt-opt --target", op->info->name);
  }
  return tt_nvidia_require(e, op, oldest);
}
