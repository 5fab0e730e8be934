// An H100 starts one block in each cycle, in which its memory moves about 2 KB. A large grid of programs that move
// less is bound by that. So such a kernel lets a launch put several programs into a block, side by side along the
// threads' y. The code stays that of one program, and so do its results.
//
// Runs at thread level. The programs of a block share its barriers, so all of them must reach each one.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/LayoutPlan.h"
#include "tt/Transforms/TritonGPU/Passes.h"

#include <string.h>

enum {
  MOST_WARPS = 2,       // of a program; a device holds too few larger ones to run out of them
  USUAL_WARPS = 4,      // of a block, which fill a multiprocessor before its limit on blocks does
  MOST_BLOCK_WARPS = 8, // a block's place is free only when its last warp ends, so large ones waste room
  BLOCK_BYTES = 4096,   // that a block should move; masks and the caches spare memory some of them
  MOST_ELEMENTS = 16,   // of a thread's tile
  MOST_SHARED_BYTES = 4096,
};

/// Assembly, a foreign function and a failed assertion could all tell a block from a program.
static bool can_share_block(const tt_op *op, const tt_op *kernel) {
  switch (op->kind) {
  case TT_GPU_BARRIER: return op->block == kernel->regions[0].first;
  case TT_GPU_THREAD_ID: return tt_gpu_thread_id_dimension(op) == TT_GPU_X;
  case TT_TRITON_EXTERN_ELEMENTWISE: return !strncmp(tt_triton_extern_elementwise_symbol(op), "__nv_", strlen("__nv_"));
  case TT_GPU_BLOCK_DIM:
  case TT_TRITON_ELEMENTWISE_INLINE_ASM: return false;
  case TT_GPU_RETURN:
  case TT_GPU_SUBGROUP_REDUCE:
  case TT_LLVM_INTR_ASSUME:
  case TT_PTX_LDMATRIX:
  case TT_PTX_STMATRIX:
  case TT_SCF_IF:
  case TT_SCF_YIELD:
  case TT_SIMT_ATOMIC_CAS:
  case TT_SIMT_ATOMIC_RMW:
  case TT_SIMT_LOAD:
  case TT_SIMT_SHUFFLE:
  case TT_SIMT_STORE:
  case TT_SIMT_WARP_BARRIER: return true;
  default: return tt_is_pure(op) && !op->num_regions && !op->num_successors;
  }
}

/// Of one thread. A lone element is likely to be a scalar, which all threads share.
static int64_t moved_bytes(const tt_op *op) {
  tt_value *data = op->kind == TT_SIMT_LOAD    ? tt_result(op)
                   : op->kind == TT_SIMT_STORE ? tt_simt_store_value(op)
                                               : NULL;
  if (!data || !tt_is_vector(data->type) || data->type->num_elements == 1 ||
      tt_element_type(op->operands[0]->type) != tt_address_type(tt_op_context(op), TT_GLOBAL_SPACE))
    return 0;
  return data->type->num_elements * tt_element_bytes(data->type);
}

static int64_t setting(const tt_op *kernel, const char *name) {
  tt_attr *attr = tt_inherited_attr(kernel, name);
  return attr && attr->kind != TT_ATTR_NUMBER ? 1 : tt_attr_int_or(attr, 0);
}

static int choose_most(const tt_op *kernel) {
  int warps = tt_num_warps(kernel);
  if (warps > MOST_WARPS || setting(kernel, TT_SHARED_ATTR) > MOST_SHARED_BYTES)
    return 1;
  int64_t bytes = 0, threads = tt_num_threads(kernel);
  TT_FOR_NESTED_OPS (op, kernel) {
    if (!can_share_block(op, kernel))
      return 1;
    for (int i = 0; i < op->num_results; i++)
      if (tt_is_vector(op->results[i]->type) && op->results[i]->type->num_elements > MOST_ELEMENTS)
        return 1;
    bytes += moved_bytes(op) * threads;
  }
  int64_t needed = BLOCK_BYTES / TT_MAX(bytes, 1);
  return needed >= warps ? (int)TT_MIN(TT_MAX(needed, USUAL_WARPS / warps), MOST_BLOCK_WARPS / warps) : 1;
}

/// Whether the kernel came from Triton IR, and its launches leave the shape of a block to us.
static bool has_free_blocks(const tt_op *kernel) {
  return kernel->kind == TT_GPU_FUNC && tt_op_attr(kernel, TT_SIGNATURE_ATTR) && kernel->regions[0].first &&
         tt_warp_size(kernel) == 32 && !tt_op_attr(kernel, TT_PACKS_ATTR) && !setting(kernel, "ttg.cooperative") &&
         !setting(kernel, "ttg.maxnreg") && setting(kernel, TT_CLUSTER_ATTR) <= 1;
}

static tt_value *as_i32(tt_builder *b, tt_value *index) { return tt_cast_int(b, index, tt_i32(b->ctx)); }

/// What a program means by an op that speaks of its block. NULL if that is the same.
static tt_value *for_program(tt_builder *b, const tt_op *op, int64_t shared_bytes) {
  if (op->kind == TT_SIMT_SHARED_MEMORY) {
    tt_value *base = tt_simt_shared_memory(b);
    return tt_simt_ptradd(b, base, as_i32(b, tt_gpu_thread_id(b, TT_GPU_Y)), shared_bytes);
  }
  bool is_id = op->kind == TT_GPU_BLOCK_ID && tt_gpu_block_id_dimension(op) == TT_GPU_X;
  if (!is_id && (op->kind != TT_GPU_GRID_DIM || tt_gpu_grid_dim_dimension(op) != TT_GPU_X))
    return NULL;
  tt_value *blocks = as_i32(b, is_id ? tt_gpu_block_id(b, TT_GPU_X) : tt_gpu_grid_dim(b, TT_GPU_X));
  tt_value *programs = tt_arith_muli(b, blocks, as_i32(b, tt_gpu_block_dim(b, TT_GPU_Y)));
  if (is_id)
    programs = tt_arith_addi(b, programs, as_i32(b, tt_gpu_thread_id(b, TT_GPU_Y)));
  // Divisions by constants are shorter for a number that is known to be positive.
  return tt_cast_int(b, tt_arith_andi(b, programs, tt_constant_i32(b, INT32_MAX)), tt_result(op)->type);
}

/// The driver holds a block only to the product of its sides, and someone who launches the PTX may follow the hint for
/// warps. The test comes last, so that it delays no load.
static void trap_other_widths(tt_op *kernel) {
  tt_builder b = tt_builder_before(kernel->regions[0].first->last);
  tt_value *width = as_i32(&b, tt_gpu_block_dim(&b, TT_GPU_X));
  tt_value *threads = tt_constant_i32(&b, tt_num_threads(kernel));
  tt_op *choice = tt_scf_if(&b, TT_NO_TYPES, tt_arith_cmpi(&b, TT_CMPI_NE, width, threads), false);
  b = tt_builder_at_end(tt_scf_if_then(choice));
  tt_ptx_trap(&b);
  tt_scf_yield(&b, TT_NO_VALUES);
}

bool tt_tritongpu_pack_programs(tt_op *kernel, tt_arena *arena) {
  int most = has_free_blocks(kernel) ? choose_most(kernel) : 1;
  if (most == 1)
    return true;
  tt_context *ctx = tt_op_context(kernel);
  int64_t shared_bytes = tt_align_up(setting(kernel, TT_SHARED_ATTR), TT_BANK_ROW_BYTES);
  for (tt_op **op = tt_collect_ops(kernel, arena); *op; op++) {
    tt_builder b = tt_builder_before(*op);
    tt_value *own = for_program(&b, *op, shared_bytes);
    if (own)
      tt_replace_op(NULL, *op, own);
  }
  trap_other_widths(kernel);
  tt_set_attr(kernel, TT_PACKS_ATTR, tt_i32_attr(ctx, most));
  tt_set_attr(kernel, TT_SHARED_ATTR, tt_i32_attr(ctx, shared_bytes));
  tt_op_remark(kernel, "its programs are small, so a large grid runs up to %d of them in a block", most);
  return true;
}
