// What the shared emitter needs to know of SPIR-V, and the ops for ids, barriers and shuffles.

#include "Emit.h"

#include "tt/Support/Chip.h"

enum { MAX_THREADS = 1024 };

tt_node *tt_intel_op(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *name, const char *attributes,
                     int count, tt_node *const *operands) {
  return tt_ll_add(g, &(tt_node){TT_NODE_CALL, type, effect, .text = name, .suffix = attributes,
                                 .bits = effect ? g->epoch : 0, .count = count, .operands = (tt_node **)operands});
}

tt_node *tt_intel_call(tt_graph *g, tt_ll_type element, int length, tt_ll_effect effect, const char *name, int count,
                       tt_node *const *operands) {
  return tt_ll_add(g, &(tt_node){TT_NODE_CALL, length > 1 ? TT_LL_STRUCT : element, effect,
                                 .text = tt_arena_printf(g->arena, "@%s", name),
                                 .members = length > 1 ? tt_ll_vector_type(g, element, length) : NULL,
                                 .bits = effect ? g->epoch : 0, .count = count, .operands = (tt_node **)operands,
                                 .importer = g->origin});
}

tt_node *tt_intel_built_in(tt_emitter *e, const char *name, int dim) {
  tt_graph *g = e->g;
  tt_context *ctx = tt_op_context(e->function);
  tt_node *variable = tt_intel_variable(e, tt_arena_printf(e->arena, "__spirv_BuiltIn%s", name),
                                        dim < 0 ? tt_i32(ctx) : tt_vector_type(3, tt_i64(ctx)), "Input",
                                        tt_dict_with(ctx, NULL, "built_in", tt_string_attr(ctx, name)));
  if (dim < 0)
    return tt_intel_op(g, 32, TT_LL_PURE, "@spirv.Load", NULL, 1, &variable);
  tt_node *ids[3];
  tt_ll_elements(g, tt_ll_typed(g, TT_NODE_CALL, tt_ll_vector_type(g, 64, 3), "@spirv.Load", 1, &variable), 64, 3, ids);
  return tt_ll_resize(g, ids[dim], 32, false);
}

static void emit_id(tt_emitter *e, tt_op *op, const char *built_in) {
  int dim = (int)op->props[0]->bits;
  tt_spirv_abi abi;
  tt_read_spirv_abi(tt_op_attr(e->function, TT_SPIRV_ABI_ATTR), &abi);
  int limit = op->kind != TT_GPU_THREAD_ID ? INT32_MAX
              : abi.workgroup_size[dim]    ? abi.workgroup_size[dim]
                                           : MAX_THREADS;
  tt_node *id = limit > 1 ? tt_intel_built_in(e, built_in, dim) : tt_ll_constant(e->g, 32, 0);
  if (limit > 1)
    id->ones &= ~UINT64_C(0) >> __builtin_clzll((uint64_t)limit - 1);
  *tt_define_lanes(e, tt_result(op)) = tt_ll_resize(e->g, id, tt_lane_type(tt_result(op)), false);
}

static tt_node *move_word(tt_graph *g, tt_shuffle_mode mode, tt_node *word, tt_node *source) {
  (void)mode;
  return tt_intel_op(g, word->type, TT_LL_READS, "@spirv.INTEL.SubgroupShuffle", NULL, TT_NODES(word, source));
}

/// Every shuffle becomes one by index.
static void emit_shuffle(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  int lanes = tt_warp_size(op);
  tt_shuffle_mode mode = tt_simt_shuffle_mode(op);
  tt_node *source = tt_ll_int_with(g, TT_EVAL_ANDI, tt_lane(e, tt_simt_shuffle_lane(op), 0), lanes - 1);
  if (mode != TT_SHUFFLE_IDX) {
    tt_node *own = tt_intel_built_in(e, "SubgroupLocalInvocationId", -1);
    source = tt_ll_int(g,
                       mode == TT_SHUFFLE_XOR  ? TT_EVAL_XORI
                       : mode == TT_SHUFFLE_UP ? TT_EVAL_SUBI
                                               : TT_EVAL_ADDI,
                       own, source);
    if (mode != TT_SHUFFLE_XOR)
      source = tt_ll_select(g, tt_ll_compare_with(g, TT_CMPI_ULT, source, lanes), source, own);
  }
  tt_emit_shuffle_by(e, op, source, move_word);
}

static void emit_barrier(tt_graph *g, const char *scope) {
  tt_intel_op(g, TT_LL_VOID, TT_LL_WRITES, "@spirv.ControlBarrier",
              tt_arena_printf(g->arena, "%s %s AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory", scope, scope), 0,
              NULL);
}

static bool emit_op(tt_emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_GPU_THREAD_ID: emit_id(e, op, "LocalInvocationId"); break;
  case TT_GPU_BLOCK_ID: emit_id(e, op, "WorkgroupId"); break;
  case TT_GPU_BLOCK_DIM: emit_id(e, op, "WorkgroupSize"); break;
  case TT_GPU_GRID_DIM: emit_id(e, op, "NumWorkgroups"); break;
  case TT_GPU_BARRIER: emit_barrier(e->g, "Workgroup"); break;
  case TT_SIMT_WARP_BARRIER: emit_barrier(e->g, "Subgroup"); break;
  case TT_SIMT_SHARED_MEMORY: *tt_define_lanes(e, tt_result(op)) = tt_ll_constant(e->g, 32, 0); break;
  case TT_SIMT_PRIVATE_MEMORY: tt_intel_emit_private_memory(e, op); break;
  case TT_SIMT_SHUFFLE: emit_shuffle(e, op); break;
  case TT_SIMT_LOAD: return tt_intel_emit_load(e, op);
  case TT_SIMT_STORE: return tt_intel_emit_store(e, op);
  case TT_SIMT_ATOMIC_RMW:
  case TT_SIMT_ATOMIC_CAS: return tt_intel_emit_atomic(e, op);
  case TT_XE_DPAS:
  case TT_XE_BLOCK_LOAD:
    if (e->target->chip != TT_XE_HPC)
      return tt_op_error(op, "%s needs the target pvc", op->info->name);
    (op->kind == TT_XE_DPAS ? tt_intel_emit_dpas : tt_intel_emit_block_load)(e, op);
    break;
  case TT_SIMT_PRINTF: return tt_intel_emit_printf(e, op);
  case TT_CF_ASSERT: tt_intel_emit_assert(e, op); break;
  case TT_TRITON_ELEMENTWISE_INLINE_ASM:
    return tt_op_error(op, "inline assembly is taken as PTX, which SPIR-V cannot hold: write it with other ops");
  default: return tt_op_error(op, "%s cannot be compiled to SPIR-V", op->info->name);
  }
  return true;
}

tt_llvm_target tt_intel_target(int chip, tt_conversion *conversion) {
  return (tt_llvm_target){.arithmetic = tt_intel_arithmetic(),
                          .chip = chip,
                          .prelude = "",
                          .kernel_convention = "",
                          .global_pointer = TT_GLOBAL_BYTES,
                          .emit_op = emit_op,
                          .emit_global = tt_intel_emit_global,
                          .emit_library_call = tt_intel_emit_library_call,
                          .words_per_phi = tt_intel_words_per_phi,
                          .state = conversion};
}
