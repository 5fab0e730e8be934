// What the shared emitter needs to know of NVIDIA's GPUs, and the ops for ids, barriers and shuffles.

#include "Emit.h"
#include "tt/Transforms/GPU/Lowering.h"

#include <inttypes.h>

enum { WARP_SIZE = 32, MAX_THREADS = 1024, SHARED_ALIGNMENT = 1024 };

static int block_threads(tt_op *kernel) { return WARP_SIZE * tt_num_warps(kernel); }

static void emit_id(tt_emitter *e, tt_op *op, const char *special_register, int64_t largest) {
  const char *callee =
      tt_arena_printf(e->arena, "@llvm.nvvm.read.ptx.sreg.%s.%c", special_register, 'x' + (int)op->props[0]->bits);
  tt_node *id = tt_ll_constant(e->g, 32, 0);
  if (largest > 0) {
    id = tt_ll_call(e->g, 32, TT_LL_PURE, callee, 0, NULL);
    id->ones &= ~UINT64_C(0) >> __builtin_clzll((uint64_t)largest);
  }
  *tt_define_lanes(e, tt_result(op)) = tt_ll_resize(e->g, id, tt_lane_type(tt_result(op)), false);
}

static void emit_thread_id(tt_emitter *e, tt_op *op) {
  bool in_kernel = e->function->kind == TT_GPU_FUNC && tt_gpu_func_kernel(e->function);
  int threads = in_kernel ? block_threads(e->function) : MAX_THREADS;
  tt_gpu_dimension dim = tt_gpu_thread_id_dimension(op);
  bool is_long = dim == TT_GPU_X || tt_op_attr(e->function, TT_ANY_BLOCK_ATTR);
  emit_id(e, op, "tid", (is_long ? threads : dim == TT_GPU_Y ? tt_most_packed(e->function) : 1) - 1);
}

static void emit_shared_memory(tt_emitter *e, tt_op *op) {
  tt_node *base = tt_ll_name(e->g, 32, "ptrtoint (ptr addrspace(3) @$shared to i32)");
  // As an instruction it has one register, where a constant expression would be worked out again at each use.
  base = tt_ll_instruction(e->g, 32, TT_LL_PURE, "freeze", 1, &base, NULL);
  base->ones &= -(uint64_t)SHARED_ALIGNMENT;
  *tt_define_lanes(e, tt_result(op)) = base;
}

static tt_node *move_word(tt_graph *g, tt_shuffle_mode mode, tt_node *word, tt_node *lane) {
  static const char *const modes[] = {
      [TT_SHUFFLE_XOR] = "bfly", [TT_SHUFFLE_UP] = "up", [TT_SHUFFLE_DOWN] = "down", [TT_SHUFFLE_IDX] = "idx"};
  bool is_float = word->type == TT_LL_FLOAT;
  const char *callee = tt_arena_printf(g->arena, "@llvm.nvvm.shfl.sync.%s.%s", modes[mode], is_float ? "f32" : "i32");
  tt_node *all = tt_ll_constant(g, 32, UINT32_MAX), *bound = tt_ll_constant(g, 32, mode == TT_SHUFFLE_UP ? 0 : 31);
  return tt_ll_call(g, word->type, TT_LL_READS, callee, TT_NODES(all, word, lane, bound));
}

/// The lanes beyond the width take part only if they are here.
static bool emit_partial_shuffle(tt_emitter *e, tt_op *op) {
  if (tt_gpu_shuffle_mode(op) != TT_GPU_SHUFFLE_IDX || tt_result(op)->type != tt_i32(tt_op_context(op)) ||
      op->results[1]->uses)
    return tt_op_error(op, "gpu.shuffle cannot be compiled in a kernel that came from Triton");
  tt_graph *g = e->g;
  tt_node *width = tt_ll_resize(g, tt_lane(e, tt_gpu_shuffle_width(op), 0), 64, false);
  tt_node *mask = tt_ll_int_with(g, TT_EVAL_ADDI, tt_ll_int(g, TT_EVAL_SHLI, tt_ll_constant(g, 64, 1), width), -1);
  mask = tt_ll_resize(g, mask, 32, false);
  mask = tt_ll_int(g, TT_EVAL_ORI, mask, tt_asm_statement(g, 32, TT_LL_WRITES, "activemask.b32 $0;"));
  tt_node *word = tt_ll_as_integer(g, tt_lane(e, tt_gpu_shuffle_value(op), 0));
  *tt_define_lanes(e, tt_result(op)) = tt_asm_statement(g, 32, TT_LL_WRITES, "shfl.sync.idx.b32 $0, %n, %v, 31, %v;",
                                                        word, tt_lane(e, tt_gpu_shuffle_offset(op), 0), mask);
  return true;
}

static bool emit_warp_reduction(tt_emitter *e, tt_op *op) {
  static const char *const names[TT_COMBINE_MINIMUMF + 1] = {
      [TT_COMBINE_ADD] = "add",   [TT_COMBINE_MINUI] = "umin", [TT_COMBINE_MINSI] = "min", [TT_COMBINE_MAXUI] = "umax",
      [TT_COMBINE_MAXSI] = "max", [TT_COMBINE_AND] = "and",    [TT_COMBINE_OR] = "or",     [TT_COMBINE_XOR] = "xor"};
  const char *name = names[tt_gpu_subgroup_reduce_op(op)];
  if (!name || tt_lane_type(tt_result(op)) != 32 || !tt_gpu_subgroup_reduce_uniform(op) ||
      tt_op_attr(op, "cluster_size"))
    return tt_op_error(op, "redux.sync combines the 32-bit integers of all lanes, and has no product; use shuffles");
  const char *callee = tt_arena_printf(e->arena, "@llvm.nvvm.redux.sync.%s", name);
  tt_node **lanes = tt_define_lanes(e, tt_result(op)), *all = tt_ll_constant(e->g, 32, UINT32_MAX);
  for (int i = 0; i < tt_lane_count(tt_result(op)); i++) {
    tt_node *word = tt_ll_as_integer(e->g, tt_lane(e, tt_gpu_subgroup_reduce_value(op), i));
    lanes[i] = tt_ll_call(e->g, 32, TT_LL_READS, callee, TT_NODES(word, all));
  }
  return tt_nvidia_require(e, op, 80);
}

static void emit_private_memory(tt_emitter *e, tt_op *op) {
  tt_node *bytes = tt_ll_constant(e->g, 64, (uint64_t)tt_simt_private_memory_bytes(op));
  tt_node *memory = tt_ll_instruction(e->g, TT_LL_POINTER, TT_LL_WRITES, "alloca i8,", 1, &bytes, ", align 16");
  *tt_define_lanes(e, tt_result(op)) = tt_ll_cast(e->g, 64, TT_EVAL_NONE, "ptrtoint", memory);
  e->module->needs_llvm = true;
}

static void emit_cluster_size(tt_emitter *e, tt_op *op) {
  const char axis[] = {(char)('x' + tt_gpu_cluster_dim_blocks_dimension(op)), 0};
  tt_node *size = tt_asm_statement(e->g, 32, TT_LL_PURE, "mov.u32 $0, %%cluster_nctaid.%s;", axis);
  *tt_define_lanes(e, tt_result(op)) = tt_ll_resize(e->g, size, 64, false);
}

/// Registers that no instruction writes.
static void emit_unread(tt_emitter *e, tt_op *op) {
  tt_node **lanes = tt_define_lanes(e, tt_result(op));
  for (int i = 0; i < tt_lane_count(tt_result(op)); i++)
    lanes[i] = tt_asm_statement(e->g, tt_lane_type(tt_result(op)), TT_LL_WRITES, "// $0 is never read");
}

static bool emit_op(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  switch (op->kind) {
  case TT_GPU_THREAD_ID: emit_thread_id(e, op); break;
  case TT_GPU_BLOCK_DIM: emit_id(e, op, "ntid", MAX_THREADS); break;
  case TT_GPU_BLOCK_ID: emit_id(e, op, "ctaid", op->props[0]->bits == TT_GPU_X ? INT32_MAX : UINT16_MAX); break;
  case TT_GPU_GRID_DIM: emit_id(e, op, "nctaid", op->props[0]->bits == TT_GPU_X ? INT32_MAX : UINT16_MAX); break;
  case TT_GPU_CLUSTER_DIM_BLOCKS: emit_cluster_size(e, op); break;
  case TT_GPU_SHUFFLE: return emit_partial_shuffle(e, op);
  case TT_GPU_SUBGROUP_REDUCE: return emit_warp_reduction(e, op);
  case TT_SIMT_PRIVATE_MEMORY: emit_private_memory(e, op); break;
  case TT_GPU_BARRIER: tt_asm_statement(g, TT_LL_VOID, TT_LL_WRITES, "bar.sync 0;"); break;
  case TT_SIMT_WARP_BARRIER: tt_asm_statement(g, TT_LL_VOID, TT_LL_WRITES, "bar.warp.sync 0xffffffff;"); break;
  case TT_SIMT_NAMED_BARRIER:
    tt_asm_statement(g, TT_LL_VOID, TT_LL_WRITES, "bar.%s %v, %d;",
                     tt_simt_named_barrier_arrive(op) ? "arrive" : "sync", tt_lane(e, tt_simt_named_barrier_id(op), 0),
                     (int)tt_simt_named_barrier_threads(op));
    break;
  case TT_UB_POISON: emit_unread(e, op); break;
  case TT_SIMT_SHARED_MEMORY: emit_shared_memory(e, op); break;
  case TT_SIMT_SHUFFLE: tt_emit_shuffle(e, op, move_word); break;
  case TT_SIMT_LOAD: return tt_nvidia_emit_load(e, op);
  case TT_SIMT_STORE: return tt_nvidia_emit_store(e, op);
  case TT_SIMT_ATOMIC_RMW: return tt_nvidia_emit_atomic_rmw(e, op);
  case TT_SIMT_ATOMIC_CAS: return tt_nvidia_emit_atomic_cas(e, op);
  case TT_SIMT_PRINTF: return tt_nvidia_emit_printf(e, op);
  case TT_CF_ASSERT: tt_nvidia_emit_assert(e, op); break;
  case TT_TRITON_ELEMENTWISE_INLINE_ASM: return tt_nvidia_emit_inline_asm(e, op);
  default: return tt_nvidia_emit_ptx(e, op);
  }
  return true;
}

bool tt_nvidia_require(tt_emitter *e, tt_op *op, int oldest) {
  return e->g->chip >= oldest ||
         tt_op_error(op, "this %s needs sm_%d or later, and the target is sm_%d", op->info->name, oldest, e->g->chip);
}

tt_thread_bound tt_nvidia_thread_bound(tt_op *kernel) {
  bool varies = tt_op_attr(kernel, TT_ANY_BLOCK_ATTR) || tt_most_packed(kernel) > 1;
  return (tt_thread_bound){varies ? "maxntid" : "reqntid", block_threads(kernel) * (int)tt_most_packed(kernel)};
}

static void print_kernel_attributes(tt_op *kernel, tt_text *out) {
  tt_thread_bound bound = tt_nvidia_thread_bound(kernel);
  tt_text_printf(out, "\"nvvm.%s\"=\"%d\"", bound.directive, bound.threads);
  int64_t registers = tt_attr_int_or(tt_inherited_attr(kernel, "ttg.maxnreg"), 0);
  if (registers > 0)
    tt_text_printf(out, " \"nvvm.maxnreg\"=\"%" PRId64 "\"", registers);
  else if (tt_contains_op(kernel, TT_PTX_SETMAXNREG)) // ptxas ignores that unless it knows the registers at the start
    tt_text_puts(out, " \"nvvm.minctasm\"=\"1\"");
}

tt_llvm_target tt_nvidia_llvm_target(int chip) {
  return (tt_llvm_target){
      .arithmetic = {.evaluate = tt_nvidia_evaluate,
                     .convert_pair = tt_nvidia_convert_pair,
                     .compare_halves = tt_nvidia_compare_halves,
                     .multiply_wide = tt_nvidia_multiply_wide,
                     .pick_bytes = tt_nvidia_pick_bytes},
      .chip = chip,
      .prelude = "target datalayout = \"e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-"
                 "v16:16-v32:32-n16:32:64\"\n"
                 "target triple = \"nvptx64-nvidia-cuda\"\n\n"
                 "@$shared = external addrspace(3) global [0 x i8], align 1024\n"
                 "declare i32 @vprintf(ptr, ptr)\n",
      .kernel_convention = "ptx_kernel",
      .tensor_map = "ptr byval([128 x i8]) align 64 \"nvvm.grid_constant\"",
      .print_kernel_attributes = print_kernel_attributes,
      .emit_op = emit_op,
      .emit_library_call = tt_nvidia_emit_library_call,
      .write_assembly = tt_nvidia_write_ptx};
}
