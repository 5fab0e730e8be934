// In a kernel written in XeGPU, one thread stands for a subgroup. This pass gives each such thread 16 lanes, which all
// run its scalar code alike. It leaves block loads and products on whole vectors, for xegpu-deal-to-lanes.
//
// Needs kernels outlined and calls inlined.

#include "Subgroups.h"

#include "tt/Transforms/Intel/Passes.h"

enum { MOST_SUBGROUPS = 64, COUNT_BITS = 8 };

static tt_type *plain_type(tt_type *type) {
  if (type->kind == TT_TYPE_TENSOR_DESC)
    return tt_plain_desc_type(type);
  return type == tt_nbarrier_type(type->ctx) ? tt_i32(type->ctx) : type;
}

static tt_value *cast(tt_builder *b, tt_value *value, tt_type *type) {
  const tt_op *first = tt_defined_by(value, TT_BUILTIN_UNREALIZED_CONVERSION_CAST);
  if (first && first->num_operands == 1 && first->operands[0]->type == type)
    return first->operands[0];
  return tt_result(tt_builtin_unrealized_conversion_cast(b, TT_TYPES(type), TT_VALUES(value)));
}

const tt_vector_form tt_plain_form = {plain_type, cast};

void tt_replace_by_plain(tt_builder *b, tt_op *op, tt_value *value) {
  tt_replace_op(NULL, op, cast(b, value, tt_result(op)->type));
}

/// Loops and conditions pass a lane's share of each vector that divides among the lanes.
static tt_type *share_type(tt_type *type) {
  bool divides = tt_is_vector(type) && type->num_elements % TT_XE_LANES == 0;
  return divides ? tt_vector_type(type->num_elements / TT_XE_LANES, type->element) : type;
}

static tt_value *deal_or_collect(tt_builder *b, tt_value *value, tt_type *type) {
  return (type->num_elements < value->type->num_elements ? tt_xe_to_lanes : tt_xe_from_lanes)(b, type, value, 1);
}

static const tt_vector_form shares = {share_type, deal_or_collect};

// Lanes

static tt_builder in_first_lane(const tt_expander *x, tt_builder *b) {
  tt_op *branch = tt_scf_if(b, TT_NO_TYPES, tt_arith_cmpi(b, TT_CMPI_EQ, x->lane, tt_constant_i32(b, 0)), false);
  tt_builder inside = tt_builder_at_end(tt_scf_if_then(branch));
  return tt_builder_before(tt_scf_yield(&inside, TT_NO_VALUES));
}

/// The first lane runs the op, and hands the others its result.
static void run_once(const tt_expander *x, tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_type *type = tt_result(op)->type;
  tt_value *zero = tt_constant_i32(&b, 0), *nothing = tt_constant_bits(&b, type, 0);
  tt_op *branch = tt_scf_if(&b, TT_TYPES(type), tt_arith_cmpi(&b, TT_CMPI_EQ, x->lane, zero), true);
  tt_replace_all_uses(tt_result(op), tt_simt_shuffle(&b, TT_SHUFFLE_IDX, tt_result(branch), zero));
  b = tt_builder_at_end(tt_scf_if_then(branch));
  tt_move_before(op, tt_scf_yield(&b, tt_results(op)));
  b = tt_builder_at_end(tt_scf_if_else(branch));
  tt_scf_yield(&b, TT_VALUES(nothing));
}

/// The program counts on the order of a subgroup's accesses, whichever lanes make them. These barriers bind only the
/// driver's compiler: on the chip, the lanes are one thread.
static void order_write(tt_op *op) {
  tt_builder before = tt_builder_before(op), after = tt_builder_after(op);
  if (!op->prev || op->prev->kind != TT_SIMT_WARP_BARRIER)
    tt_simt_warp_barrier(&before);
  tt_simt_warp_barrier(&after);
}

static void divide_by_lanes(tt_op *id) {
  tt_builder b = tt_builder_after(id);
  tt_value *old = tt_create_value(b.module, tt_result(id)->type);
  tt_replace_all_uses(tt_result(id), old);
  tt_set_attr(id, "upper_bound", NULL);
  tt_replace_all_uses(old, tt_arith_divui(&b, tt_result(id), tt_constant_index(&b, TT_XE_LANES)));
}

// Named barriers. Row 0 of their memory has, for each, its phase above the number of arrivals. Each subgroup has a row
// for the phases in which it last arrived. All subgroups of a block run at once, so one may spin.

static tt_value *barrier_memory(tt_expander *x) {
  if (x->barriers)
    return x->barriers;
  tt_builder b = tt_builder_after_value(x->lane);
  x->barriers =
      tt_gpu_add_workgroup_memory(x->kernel, tt_memref_type(2, (int64_t[]){1 + MOST_SUBGROUPS, TT_XEGPU_BARRIERS},
                                                            tt_i32(b.ctx), NULL, tt_gpu_workgroup_space(b.ctx)));
  tt_value *row = tt_constant_index(&b, 0), *zero = tt_constant_i32(&b, 0);
  for (int first = 0; first < TT_XEGPU_BARRIERS; first += TT_XE_LANES) {
    tt_value *id = tt_cast_int(&b, tt_arith_addi(&b, x->lane, tt_constant_i32(&b, first)), row->type);
    tt_memref_store(&b, zero, x->barriers, TT_VALUES(row, id));
  }
  tt_gpu_barrier(&b);
  return x->barriers;
}

typedef struct barrier {
  tt_value *memory, *state[2], *own[2]; // the indices of its word, and of the subgroup's
  tt_value *count, *count_bits;
} barrier;

static barrier barrier_of(tt_expander *x, tt_builder *b, tt_value *value) {
  value = tt_in_form(b, &tt_plain_form, value);
  barrier r = {.memory = barrier_memory(x), .count_bits = tt_constant_i32(b, COUNT_BITS)};
  r.state[0] = tt_constant_index(b, 0);
  r.own[0] = tt_gpu_subgroup_id(b);
  r.own[0] = tt_arith_addi(b, r.own[0], tt_constant_index(b, 1));
  r.own[1] = r.state[1] =
      tt_cast_int(b, tt_arith_andi(b, value, tt_constant_i32(b, TT_XEGPU_BARRIERS - 1)), r.own[0]->type);
  r.count = tt_arith_shrui(b, value, r.count_bits);
  return r;
}

static tt_value *add_to_state(tt_builder *b, const barrier *r, tt_value *number) {
  return tt_memref_atomic_rmw(b, TT_RMW_ADDI, number, r->memory, (tt_values){r->state, 2});
}

/// The last to arrive starts the next phase.
static void arrive(tt_builder *b, const barrier *r) {
  tt_value *one = tt_constant_i32(b, 1), *zero = tt_constant_i32(b, 0), *phase = tt_constant_i32(b, 1 << COUNT_BITS);
  tt_value *old = add_to_state(b, r, one);
  tt_memref_store(b, tt_arith_shrui(b, old, r->count_bits), r->memory, (tt_values){r->own, 2});
  tt_value *arrived = tt_arith_remui(b, tt_arith_addi(b, old, one), phase);
  tt_value *is_last = tt_arith_cmpi(b, TT_CMPI_EQ, arrived, r->count);
  add_to_state(b, r, tt_arith_select(b, is_last, tt_arith_subi(b, phase, r->count), zero));
}

static void wait(tt_builder *b, const barrier *r) {
  tt_value *phase = tt_memref_load(b, r->memory, (tt_values){r->own, 2}), *zero = tt_constant_i32(b, 0);
  tt_op *loop = tt_scf_while(b, TT_NO_TYPES, TT_NO_VALUES);
  tt_builder test = tt_builder_at_end(tt_add_block(&loop->regions[0], TT_NO_TYPES));
  tt_builder again = tt_builder_at_end(tt_add_block(&loop->regions[1], TT_NO_TYPES));
  tt_value *now = tt_arith_shrui(&test, add_to_state(&test, r, zero), r->count_bits);
  tt_scf_condition(&test, tt_arith_cmpi(&test, TT_CMPI_EQ, now, phase), TT_NO_VALUES);
  tt_scf_yield(&again, TT_NO_VALUES);
}

static void expand_barrier(tt_expander *x, tt_builder *b, tt_op *op) {
  if (op->kind == TT_XEGPU_INIT_NBARRIER) {
    tt_value *id = tt_arith_extui(b, tt_i32(b->ctx), tt_xegpu_init_nbarrier_id(op));
    tt_value *count = tt_arith_extui(b, id->type, tt_xegpu_init_nbarrier_participants(op));
    tt_replace_by_plain(b, op, tt_arith_ori(b, id, tt_arith_shli(b, count, tt_constant_i32(b, COUNT_BITS))));
    return;
  }
  barrier r = barrier_of(x, b, op->operands[0]);
  if (op->kind == TT_XEGPU_NBARRIER_ARRIVE)
    tt_simt_warp_barrier(b);
  tt_builder first = in_first_lane(x, b);
  (op->kind == TT_XEGPU_NBARRIER_ARRIVE ? arrive : wait)(&first, &r);
  if (op->kind == TT_XEGPU_NBARRIER_WAIT)
    tt_simt_warp_barrier(b);
  tt_erase_op(op);
}

// The pass

static bool expand_op(tt_expander *x, tt_op *op) {
  if (tt_has_trait(op, TT_EFFECT_WRITES))
    order_write(op);
  tt_builder b = tt_builder_before(op);
  switch (op->kind) {
  case TT_GPU_THREAD_ID:
  case TT_GPU_BLOCK_DIM:
  case TT_GPU_GLOBAL_ID:
    if (op->props[0]->bits == TT_GPU_X)
      divide_by_lanes(op);
    return true;
  case TT_GPU_LANE_ID:
  case TT_GPU_SUBGROUP_SIZE:
    tt_replace_op(NULL, op, tt_constant_index(&b, op->kind == TT_GPU_SUBGROUP_SIZE));
    return true;
  case TT_GPU_PRINTF: tt_move_before(op, in_first_lane(x, &b).before); return true;
  case TT_XEGPU_INIT_NBARRIER:
  case TT_XEGPU_NBARRIER_ARRIVE:
  case TT_XEGPU_NBARRIER_WAIT: expand_barrier(x, &b, op); return true;
  case TT_XEGPU_ALLOC_NBARRIER:
  case TT_XEGPU_COMPILE_HINT:
  case TT_XEGPU_PREFETCH:
  case TT_XEGPU_PREFETCH_ND: tt_erase_op(op); return true;
  case TT_XEGPU_FENCE: tt_erase_op(op); return true; // each barrier and atomic is one
  case TT_XEGPU_DPAS: return tt_is_one_dpas(op) || tt_split_product(op, x->arena);
  case TT_MEMREF_ATOMIC_RMW:
  case TT_MEMREF_GENERIC_ATOMIC_RMW: run_once(x, op); return true;
  case TT_GPU_SHUFFLE:
  case TT_GPU_ALL_REDUCE:
  case TT_GPU_SUBGROUP_REDUCE:
  case TT_FUNC_CALL:
    return tt_op_error(op, "%s cannot be compiled in a kernel whose threads are subgroups", op->info->name);
  default: return op->kind / 256 != TT_XEGPU_DPAS / 256 || tt_expand_access(x, op);
  }
}

static void remove_casts(const tt_expander *x) {
  for (tt_op **op = tt_collect_ops(x->kernel, x->arena); *op; op++) {
    bool is_cast =
        (*op)->kind == TT_BUILTIN_UNREALIZED_CONVERSION_CAST && (*op)->num_operands == 1 && (*op)->num_results == 1;
    const tt_op *first = is_cast ? tt_defined_by((*op)->operands[0], (*op)->kind) : NULL;
    if (first && first->num_operands == 1 && first->operands[0]->type == tt_result(*op)->type)
      tt_replace_op(NULL, *op, first->operands[0]);
  }
  tt_erase_dead_ops(x->kernel);
}

static bool expand_kernel(tt_op *kernel, tt_arena *arena) {
  tt_expander x = {kernel, arena, .irregular = {.arena = arena}};
  for (int i = 0; i < tt_gpu_func_body(kernel)->num_args; i++)
    if (tt_form_changes(&tt_plain_form, tt_gpu_func_body(kernel)->args[i]))
      return tt_op_error(kernel, "a launch cannot pass parameter %d; make it inside the kernel", i);
  tt_find_irregular_blocks(&x);
  tt_pass_in_form(&tt_plain_form, kernel, arena);
  tt_op **ops = tt_collect_ops(kernel, arena);
  tt_builder b = tt_builder_at_start(tt_gpu_func_body(kernel));
  tt_value *thread = tt_cast_int(&b, tt_gpu_thread_id(&b, TT_GPU_X), tt_i32(b.ctx));
  x.lane = tt_arith_andi(&b, thread, tt_constant_i32(&b, TT_XE_LANES - 1));
  for (tt_op **op = ops; *op; op++)
    if (!expand_op(&x, *op))
      return false;
  remove_casts(&x);
  tt_pass_in_form(&shares, kernel, arena);
  // These describe the kernel as it was written, for Intel's vector back end.
  static const char *const stale[] = {"known_block_size", "gpu.known_block_size", "spirv.entry_point_abi",
                                      "VectorComputeFunctionINTEL"};
  for (int i = 0; i < TT_COUNT(stale); i++)
    tt_set_attr(kernel, stale[i], NULL);
  tt_set_attr(tt_parent_op(kernel), "spirv.target_env", NULL);
  tt_set_attr(kernel, TT_ON_LANES_ATTR, tt_unit_attr(b.ctx));
  return true;
}

bool tt_xegpu_expand_subgroups(tt_op *root, tt_arena *arena) {
  tt_op **ops = tt_collect_ops(root, arena);
  tt_map expanded = {.arena = arena};
  for (tt_op **op = ops; *op; op++) {
    if ((*op)->kind != TT_GPU_FUNC || !tt_gpu_func_kernel(*op) || !tt_threads_are_subgroups(*op))
      continue;
    if (!expand_kernel(*op, arena))
      return false;
    tt_map_put(&expanded, *op, *op);
  }
  for (tt_op **op = ops; *op && expanded.entries; op++) {
    if ((*op)->kind != TT_GPU_LAUNCH_FUNC || !tt_map_get(&expanded, tt_gpu_launched_kernel(*op)))
      continue;
    tt_builder b = tt_builder_before(*op);
    tt_value *size = tt_gpu_launch_func_block_size_x(*op);
    tt_gpu_launch_func_set_block_size_x(*op, tt_arith_muli(&b, size, tt_constant_int(&b, size->type, TT_XE_LANES)));
  }
  return true;
}
