// What the shared emitter needs to know of AMD's GPUs, and the ops for ids, LDS, barriers and shuffles.

#include "Emit.h"
#include "tt/Transforms/GPU/Lowering.h"

#include <inttypes.h>

enum { WAVE = 64, MAX_THREADS = 1024, LDS_BYTES = 64 * 1024, LDS_ALIGNMENT = 1024 };
enum { SIMDS = 4, SIMD_WAVES = 8, SIMD_REGISTERS = 512 };
/// Offsets among the hidden arguments, from LLVM's "User Guide for AMDGPU Backend", code object version 5.
enum { BLOCK_COUNTS = 0, GROUP_SIZES = 12 };

static int block_threads(tt_op *kernel) { return WAVE * tt_num_warps(kernel); }
static bool in_kernel(const tt_emitter *e) {
  return e->function->kind == TT_GPU_FUNC && tt_gpu_func_kernel(e->function);
}

tt_node *tt_amd_id(tt_graph *g, const char *level, int dim) {
  return tt_ll_call(g, 32, TT_LL_PURE, tt_arena_printf(g->arena, "@llvm.amdgcn.%s.id.%c", level, 'x' + dim), 0, NULL);
}

static tt_node *hidden_argument(tt_graph *g, int offset, int bits) {
  const char *type = "ptr addrspace(4)";
  tt_node *at = tt_ll_typed(g, TT_NODE_CALL, type, "@llvm.amdgcn.implicitarg.ptr", 0, NULL);
  at = tt_ll_typed(g, TT_NODE_LIST, type, "getelementptr i8,", TT_NODES(at, tt_ll_constant(g, 64, (uint64_t)offset)));
  return tt_ll_instruction(g, bits, TT_LL_PURE, tt_arena_printf(g->arena, "load i%d,", bits), 1, &at, NULL);
}

static void emit_id(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  int dim = (int)op->props[0]->bits;
  tt_node *id;
  uint64_t ones = INT32_MAX;
  switch (op->kind) {
  case TT_GPU_THREAD_ID:
    id = dim && !tt_op_attr(e->function, TT_ANY_BLOCK_ATTR) ? tt_ll_constant(g, 32, 0) : tt_amd_id(g, "workitem", dim);
    ones = ~UINT64_C(0) >> __builtin_clzll((uint64_t)(in_kernel(e) ? block_threads(e->function) : MAX_THREADS) - 1);
    break;
  case TT_GPU_BLOCK_ID: id = tt_amd_id(g, "workgroup", dim); break;
  case TT_GPU_BLOCK_DIM: id = hidden_argument(g, GROUP_SIZES + 2 * dim, 16); break;
  default: id = hidden_argument(g, BLOCK_COUNTS + 4 * dim, 32);
  }
  id->ones &= ones;
  *tt_define_lanes(e, tt_result(op)) = tt_ll_resize(g, id, tt_lane_type(tt_result(op)), false);
}

/// Each kernel has a global of its own size, which LLVM records in the kernel's descriptor.
static bool emit_shared_memory(tt_emitter *e, tt_op *op) {
  int64_t bytes = tt_attr_int_or(tt_inherited_attr(op, TT_SHARED_ATTR), 0);
  if (!in_kernel(e))
    return tt_op_error(op, "on AMD's GPUs only a kernel can ask for shared memory: pass the address to this function");
  if (bytes < 0 || bytes > LDS_BYTES)
    return tt_op_error(op, "the kernel asks for %" PRId64 " bytes of shared memory, and a block has %d", bytes,
                       LDS_BYTES);
  const char *global = tt_arena_printf(e->arena, "@$shared%d", e->function->id);
  if (!tt_map_get(&e->declared, e->function)) {
    tt_map_put(&e->declared, e->function, op);
    tt_text_printf(&e->globals, "%s = internal addrspace(3) global [%" PRId64 " x i8] poison, align %d\n", global,
                   TT_MAX(bytes, 1), LDS_ALIGNMENT);
  }
  tt_node *base = tt_ll_name(e->g, 32, tt_arena_printf(e->arena, "ptrtoint (ptr addrspace(3) %s to i32)", global));
  base->ones &= -(uint64_t)LDS_ALIGNMENT;
  *tt_define_lanes(e, tt_result(op)) = base;
  return true;
}

static void emit_barrier(tt_graph *g, const char *scope, const char *intrinsic) {
  tt_ll_instruction(g, TT_LL_VOID, TT_LL_WRITES, tt_arena_printf(g->arena, "fence syncscope(\"%s\") release", scope), 0,
                    NULL, NULL);
  tt_ll_call(g, TT_LL_VOID, TT_LL_WRITES, intrinsic, 0, NULL);
  tt_ll_instruction(g, TT_LL_VOID, TT_LL_WRITES, tt_arena_printf(g->arena, "fence syncscope(\"%s\") acquire", scope), 0,
                    NULL, NULL);
}

static tt_node *source_lane(tt_graph *g, tt_shuffle_mode mode, tt_node *lane) {
  lane = tt_ll_int_with(g, TT_EVAL_ANDI, lane, WAVE - 1);
  if (mode == TT_SHUFFLE_IDX)
    return lane;
  tt_node *own = tt_ll_int_with(g, TT_EVAL_ANDI, tt_amd_id(g, "workitem", 0), WAVE - 1);
  if (mode == TT_SHUFFLE_XOR)
    return tt_ll_int(g, TT_EVAL_XORI, own, lane);
  tt_node *source = tt_ll_int(g, mode == TT_SHUFFLE_UP ? TT_EVAL_SUBI : TT_EVAL_ADDI, own, lane);
  return tt_ll_select(g, tt_ll_compare_with(g, TT_CMPI_ULT, source, WAVE), source, own);
}

/// The control of a DPP move that flips those bits of the lane's number, or 0. It needs no trip through the LDS unit.
static uint64_t flipping_move(uint64_t bits) {
  enum { QUAD_IN_ORDER = 0xe4, EACH_OF_QUAD = 0x55, ROW_ROTATE = 0x120, ROW_MIRROR = 0x140, HALF_ROW_MIRROR = 0x141 };
  switch (bits) {
  case 1:
  case 2:
  case 3: return QUAD_IN_ORDER ^ bits * EACH_OF_QUAD;
  case 7: return HALF_ROW_MIRROR;
  case 8: return ROW_ROTATE + 8;
  case 15: return ROW_MIRROR;
  default: return 0;
  }
}

static tt_node *move_word(tt_graph *g, tt_shuffle_mode mode, tt_node *word, tt_node *lane) {
  enum { SWIZZLED_LANES = 32, SWIZZLE_XOR_SHIFT = 10, ALL_ROWS = 15 };
  word = tt_ll_as_integer(g, word);
  uint64_t flips = mode == TT_SHUFFLE_XOR && tt_ll_is_constant(lane) ? lane->bits % WAVE : WAVE;
  if (flipping_move(flips)) {
    tt_node *all = tt_ll_constant(g, 32, ALL_ROWS), *control = tt_ll_constant(g, 32, flipping_move(flips));
    return tt_ll_call(g, 32, TT_LL_READS, "@llvm.amdgcn.update.dpp.i32",
                      TT_NODES(tt_ll_constant(g, 32, 0), word, control, all, all, tt_ll_constant(g, 1, 1)));
  }
  if (flips < SWIZZLED_LANES)
    return tt_ll_call(g, 32, TT_LL_READS, "@llvm.amdgcn.ds.swizzle",
                      TT_NODES(word, tt_ll_constant(g, 32, flips << SWIZZLE_XOR_SHIFT | (SWIZZLED_LANES - 1))));
  tt_node *address = tt_ll_int_with(g, TT_EVAL_SHLI, source_lane(g, mode, lane), 2);
  return tt_ll_call(g, 32, TT_LL_READS, "@llvm.amdgcn.ds.bpermute", TT_NODES(address, word));
}

static void emit_private_memory(tt_emitter *e, tt_op *op) {
  tt_node *bytes = tt_ll_constant(e->g, 32, (uint64_t)tt_simt_private_memory_bytes(op));
  tt_node *memory =
      tt_ll_instruction(e->g, TT_LL_STRUCT, TT_LL_WRITES, "alloca i8,", 1, &bytes, ", align 16, addrspace(5)");
  memory->members = "ptr addrspace(5)";
  memory = tt_ll_cast(e->g, TT_LL_POINTER, TT_EVAL_NONE, "addrspacecast", memory);
  *tt_define_lanes(e, tt_result(op)) = tt_ll_cast(e->g, 64, TT_EVAL_NONE, "ptrtoint", memory);
}

static bool emit_op(tt_emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_GPU_THREAD_ID:
  case TT_GPU_BLOCK_ID:
  case TT_GPU_BLOCK_DIM:
  case TT_GPU_GRID_DIM: emit_id(e, op); break;
  case TT_GPU_BARRIER: emit_barrier(e->g, "workgroup", "@llvm.amdgcn.s.barrier"); break;
  case TT_SIMT_WARP_BARRIER: emit_barrier(e->g, "wavefront", "@llvm.amdgcn.wave.barrier"); break;
  case TT_SIMT_SHARED_MEMORY: return emit_shared_memory(e, op);
  case TT_SIMT_PRIVATE_MEMORY: emit_private_memory(e, op); break;
  case TT_SIMT_SHUFFLE: tt_emit_shuffle(e, op, move_word); break;
  case TT_SIMT_LOAD: return tt_amd_emit_load(e, op);
  case TT_SIMT_STORE: return tt_amd_emit_store(e, op);
  case TT_SIMT_ATOMIC_RMW:
  case TT_SIMT_ATOMIC_CAS: return tt_amd_emit_atomic(e, op);
  case TT_SIMT_PRINTF: tt_amd_emit_printf(e, op); break;
  case TT_CF_ASSERT: tt_amd_emit_assert(e, op); break;
  case TT_AMDGCN_MFMA: return tt_amd_emit_mfma(e, op);
  case TT_TRITON_ELEMENTWISE_INLINE_ASM:
    return tt_op_error(op, "inline assembly is taken as PTX, which AMD's GPUs cannot run: write it with other ops");
  default: return tt_op_error(op, "%s cannot be compiled for AMD's GPUs", op->info->name);
  }
  return true;
}

static void print_kernel_attributes(tt_op *kernel, tt_text *out) {
  int threads = block_threads(kernel);
  tt_text_printf(out, "\"amdgpu-flat-work-group-size\"=\"%d,%d\" \"uniform-work-group-size\"=\"true\"",
                 tt_op_attr(kernel, TT_ANY_BLOCK_ATTR) ? 1 : threads, threads);
  int64_t registers = tt_attr_int_or(tt_inherited_attr(kernel, "ttg.maxnreg"), 0);
  // LLVM limits registers by the waves that are to share a SIMD. It ignores a number that LDS does not allow.
  int64_t waves = registers > 0 ? TT_MIN((SIMD_REGISTERS + registers - 1) / registers, SIMD_WAVES) : 0;
  int64_t blocks = LDS_BYTES / TT_MAX(tt_attr_int_or(tt_inherited_attr(kernel, TT_SHARED_ATTR), 0), 1);
  waves = TT_MIN(waves, blocks * tt_num_warps(kernel) / SIMDS);
  if (waves * SIMDS > tt_num_warps(kernel))
    tt_text_printf(out, " \"amdgpu-waves-per-eu\"=\"%" PRId64 "\"", waves);
}

/// The device libraries choose their code by the constants named __oclc.
static const char prelude[] =
    "target datalayout = \"e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-"
    "p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
    "v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9\"\n"
    "target triple = \"amdgcn-amd-amdhsa\"\n\n"
    "!llvm.module.flags = !{!0}\n"
    "!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n"
    "@__oclc_ABI_version = linkonce_odr hidden addrspace(4) constant i32 500\n"
    "@__oclc_ISA_version = linkonce_odr hidden addrspace(4) constant i32 %d\n"
    "@__oclc_wavefrontsize64 = linkonce_odr hidden addrspace(4) constant i8 1\n"
    "@__oclc_wavefrontsize_log2 = linkonce_odr hidden addrspace(4) constant i32 6\n"
    "@__oclc_correctly_rounded_sqrt32 = linkonce_odr hidden addrspace(4) constant i8 1\n"
    "@__oclc_daz_opt = linkonce_odr hidden addrspace(4) constant i8 0\n"
    "@__oclc_finite_only_opt = linkonce_odr hidden addrspace(4) constant i8 0\n"
    "@__oclc_unsafe_math_opt = linkonce_odr hidden addrspace(4) constant i8 0\n"
    "@$zeros = internal addrspace(1) global [%d x i8] zeroinitializer, align 16\n";

tt_llvm_target tt_amd_llvm_target(int chip, tt_arena *arena) {
  return (tt_llvm_target){.arithmetic = {.evaluate = tt_amd_evaluate, .convert_pair = tt_amd_convert_pair},
                          .chip = chip,
                          .prelude = tt_arena_printf(arena, prelude, chip, TT_ZERO_BYTES),
                          .kernel_convention = "amdgpu_kernel",
                          .global_pointer = "ptr addrspace(1)",
                          .print_kernel_attributes = print_kernel_attributes,
                          .emit_op = emit_op,
                          .emit_library_call = tt_amd_emit_library_call};
}
