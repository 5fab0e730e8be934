// Gives a kernel a variant with stronger tt.divisibility hints, if they make its accesses wider. The
// launch checks them. Triton hints only at multiples of 16, but 8 halves or 4 floats already fill the widest access,
// and kernels that are compiled ahead of time often have no hints at all.
//
// The hints are the weakest that do as well as any, so that the variant applies as often as it can.
//
// A kernel with dots that has a variant for TMA is left at that. Otherwise its variant may also assume that a tile's
// origin is not negative, without which `offsets % N` has no runs.

#include "Intervals.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Variant.h"

/// Each weak parameter costs a few runs of the axis analysis, which bounds how many are tried.
enum { ACCESS_BYTES = 16, MAX_WEAK_PARAMETERS = 16, MAX_SUM_DEPTH = 6 };

typedef struct weak_parameter {
  tt_value *value;
  int64_t promised, assumed;
} weak_parameter;

/// How many instructions one thread needs for the kernel's loads and stores.
static int64_t count_accesses(tt_op *kernel) {
  tt_arena arena = {0};
  const tt_axis_info *axes = tt_analyze_axes(kernel, &arena);
  int64_t threads = tt_warp_size(kernel) * tt_num_warps(kernel), count = 0;
  TT_FOR_NESTED_OPS (op, kernel) {
    if (op->kind != TT_TRITON_LOAD && op->kind != TT_TRITON_STORE)
      continue;
    const tt_value *pointers = op->operands[0];
    const tt_value *mask = op->kind == TT_TRITON_LOAD ? tt_triton_load_mask(op) : tt_triton_store_mask(op);
    int width = 1;
    for (int dim = 0; dim < pointers->type->rank; dim++)
      width = TT_MAX(width, tt_access_width(axes, pointers, mask, dim));
    count += TT_MAX(pointers->type->num_elements / threads / width, 1);
  }
  tt_arena_free(&arena);
  return count;
}

static void assume(tt_op *function, weak_parameter *p, int64_t divisor) {
  p->assumed = divisor;
  tt_set_function_arg_attr(function, p->value->index, "tt.divisibility", tt_i32_attr(tt_op_context(function), divisor));
}

static void weaken(tt_op *kernel, weak_parameter *p, int64_t best) {
  int64_t divisor = p->promised;
  for (; divisor < ACCESS_BYTES; divisor *= 2) {
    assume(kernel, p, divisor);
    if (count_accesses(kernel) == best)
      return;
  }
  assume(kernel, p, divisor);
}

/// Tries hints on the kernel itself. A variant is twice the code, so it must at least halve the accesses.
static bool choose_hints(tt_op *kernel, weak_parameter *parameters, int count, int64_t before) {
  tt_attr *original = tt_op_attr(kernel, "arg_attrs");
  for (int i = 0; i < count; i++)
    assume(kernel, &parameters[i], ACCESS_BYTES);
  int64_t best = count_accesses(kernel);
  bool pays = best && 2 * best <= before;
  for (int i = 0; pays && i < count; i++)
    weaken(kernel, &parameters[i], best);
  tt_set_attr(kernel, "arg_attrs", original);
  return pays;
}

/// The scalars that a tile adds up, and that may be negative.
static void find_origins(const tt_axis_info *axes, tt_value *value, int depth, tt_value ***origins) {
  tt_op *op = value->op;
  if (tt_range_of(axes, value).least >= 0 || depth == MAX_SUM_DEPTH)
    return;
  if (!tt_is_tensor(value->type))
    arrput(*origins, value);
  else if (op && (op->kind == TT_ARITH_ADDI || op->kind == TT_TRITON_SPLAT || op->kind == TT_TRITON_EXPAND_DIMS ||
                  op->kind == TT_TRITON_BROADCAST))
    for (int i = 0; i < op->num_operands; i++)
      find_origins(axes, op->operands[i], depth + 1, origins);
}

/// Has the guard prove what it can of the dividends' signs. Returns the assumptions that it put in the kernel.
static tt_op **assume_signs(const tt_variant_builder *v, tt_guard *guard, tt_arena *arena) {
  const tt_axis_info *axes = tt_analyze_axes(v->kernel, arena);
  tt_value **origins = NULL;
  TT_FOR_NESTED_OPS (op, v->kernel)
    if (op->kind == TT_ARITH_REMSI && tt_is_tensor(tt_result(op)->type))
      find_origins(axes, op->operands[0], 0, &origins);
  tt_intervals intervals = tt_intervals_create(guard, tt_analyze_tiles(v->kernel, arena), v);
  for (int i = 0; i < arrlen(origins); i++) {
    int conditions = (int)arrlen(guard->conditions);
    tt_intervals_move_to(&intervals, tt_builder_after_value(origins[i]).before);
    tt_poly *origin = tt_poly_symbol(arena, (tt_symbol){TT_SYMBOL_VARYING, 0, origins[i]});
    tt_require_at_least(guard, tt_interval_of(&intervals, origin, NULL).low, 0);
    if (guard->impossible) {
      tt_guard_roll_back(guard, conditions);
      origins[i] = NULL;
    }
  }
  tt_op **assumptions = NULL;
  for (int i = 0; i < arrlen(origins); i++) {
    if (!origins[i])
      continue;
    tt_builder b = tt_builder_after_value(origins[i]);
    tt_value *zero = tt_constant_int(&b, origins[i]->type, 0);
    arrput(assumptions, tt_llvm_intr_assume(&b, tt_arith_cmpi(&b, TT_CMPI_SGE, origins[i], zero)));
  }
  arrfree(origins);
  return assumptions;
}

static void finish_variant(tt_variant_builder *v, tt_guard *guard, weak_parameter *parameters, int count) {
  tt_copy_kernel(v);
  for (weak_parameter *p = parameters; p < parameters + count; p++) {
    if (p->assumed == p->promised)
      continue;
    assume(v->variant, p, p->assumed);
    tt_require_low_zeros(guard, tt_launch_parameter(v, p->value), p->assumed);
    tt_op_remark(v->kernel, "a variant with wider accesses runs when argument %d is a multiple of %d", p->value->index,
                 (int)p->assumed);
  }
  tt_finish_variant(v, tt_guard_build(guard));
}

static void try_variant(tt_op *kernel, weak_parameter *parameters, int count, bool with_signs, tt_arena *arena) {
  int64_t before = count_accesses(kernel);
  tt_variant_builder v = tt_begin_variant(kernel, "aligned", arena);
  tt_guard guard = tt_guard_create(&v.b, arena);
  tt_op **assumptions = with_signs ? assume_signs(&v, &guard, arena) : NULL;
  if (choose_hints(kernel, parameters, count, before))
    finish_variant(&v, &guard, parameters, count);
  else
    tt_discard_variant(&v);
  for (int i = 0; i < arrlen(assumptions); i++)
    tt_erase_op(assumptions[i]);
  if (assumptions)
    tt_erase_dead_ops(kernel);
  arrfree(assumptions);
  tt_guard_destroy(&guard);
}

static bool has_dots(const tt_op *kernel) {
  TT_FOR_NESTED_OPS (op, kernel)
    if (op->kind == TT_TRITON_DOT)
      return true;
  return false;
}

bool tt_triton_specialize_alignment(tt_op *kernel, tt_arena *arena) {
  if (!tt_may_have_variants(kernel))
    return true;
  bool multiplies = has_dots(kernel);
  if (multiplies && tt_first_variant(kernel))
    return true;
  weak_parameter parameters[MAX_WEAK_PARAMETERS];
  int count = 0;
  tt_values all = tt_block_args(kernel->regions[0].first);
  for (int i = 0; i < all.count && count < MAX_WEAK_PARAMETERS; i++) {
    tt_type *type = all.at[i]->type;
    bool is_number = type->kind == TT_TYPE_INTEGER && tt_element_bits(type) >= 8;
    if ((is_number || type->kind == TT_TYPE_POINTER) && tt_divisibility_hint(all.at[i]) < ACCESS_BYTES)
      parameters[count++] = (weak_parameter){.value = all.at[i], .promised = tt_divisibility_hint(all.at[i])};
  }
  if (count || multiplies)
    try_variant(kernel, parameters, count, multiplies, arena);
  return true;
}
