// Gives a kernel a variant with stronger tt.divisibility hints, if they make its accesses wider. The
// launch checks them. Triton hints only at multiples of 16, but 8 halves or 4 floats already fill the widest access,
// and kernels that are compiled ahead of time often have no hints at all.
//
// The hints are the weakest that do as well as any, so that the variant applies as often as it can. It may also
// assume that a stride is 1.
//
// A kernel with dots that has a variant for TMA is left at that. Otherwise its variant may also assume that a tile's
// origin is not negative, without which `offsets % N` has no runs.

#include "Signs.h"
#include "UnitStrides.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Variant.h"

/// Each weak parameter costs a few runs of the axis analysis, which bounds how many are tried.
enum { ACCESS_BYTES = 16, COPY_BYTES = 4, STALL_COST = 16, MAX_WEAK_PARAMETERS = 16 };

typedef tt_axis_info *(*axis_analysis)(tt_op *, tt_arena *);

typedef struct weak_parameter {
  tt_value *value;
  int64_t promised, assumed;
} weak_parameter;

/// How many instructions one thread needs for the kernel's loads and stores. In a loop with dots, one that is too
/// narrow for an asynchronous copy costs the loop its pipeline.
static int64_t count_accesses(tt_op *kernel, axis_analysis analyze) {
  tt_arena arena = {0};
  const tt_axis_info *axes = analyze(kernel, &arena);
  int64_t threads = tt_num_threads(kernel), count = 0;
  TT_FOR_NESTED_OPS (op, kernel) {
    if (op->kind != TT_TRITON_LOAD && op->kind != TT_TRITON_STORE)
      continue;
    const tt_value *pointers = op->operands[0];
    const tt_value *mask = op->kind == TT_TRITON_LOAD ? tt_triton_load_mask(op) : tt_triton_store_mask(op);
    int width = tt_widest_access(axes, pointers, mask);
    tt_op *loop = op->kind == TT_TRITON_LOAD && pointers->type->rank > 1 ? tt_enclosing_op(op, TT_TRAIT_LOOP) : NULL;
    bool stalls =
        loop && width * tt_element_bytes(tt_result(op)->type) < COPY_BYTES && tt_contains_op(loop, TT_TRITON_DOT);
    count += TT_MAX(pointers->type->num_elements / threads / width, 1) * (stalls ? STALL_COST : 1);
  }
  tt_arena_free(&arena);
  return count;
}

static void assume(tt_op *function, weak_parameter *p, int64_t divisor) {
  p->assumed = divisor;
  tt_set_function_arg_attr(function, p->value->index, "tt.divisibility", tt_i32_attr(tt_op_context(function), divisor));
}

static void weaken(tt_op *kernel, weak_parameter *p, int64_t best, axis_analysis analyze) {
  int64_t divisor = p->promised;
  for (; divisor < ACCESS_BYTES; divisor *= 2) {
    assume(kernel, p, divisor);
    if (count_accesses(kernel, analyze) == best)
      return;
  }
  assume(kernel, p, divisor);
}

/// Tries hints on the kernel itself. A variant is twice the code, so it must at least halve the accesses.
static bool choose_hints(tt_op *kernel, weak_parameter *parameters, int count, int64_t before, axis_analysis analyze) {
  tt_attr *original = tt_op_attr(kernel, "arg_attrs");
  for (int i = 0; i < count; i++)
    assume(kernel, &parameters[i], ACCESS_BYTES);
  int64_t best = count_accesses(kernel, analyze);
  bool pays = best && 2 * best <= before;
  for (int i = 0; pays && i < count; i++)
    weaken(kernel, &parameters[i], best, analyze);
  tt_set_attr(kernel, "arg_attrs", original);
  return pays;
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
  int64_t before = count_accesses(kernel, tt_analyze_axes);
  tt_variant_builder v = tt_begin_variant(kernel, "aligned", arena);
  tt_guard guard = tt_guard_create(&v.b, arena);
  tt_unit_stride *strides = tt_assume_unit_strides(&v, &guard);
  tt_op **assumptions = with_signs ? tt_assume_signs(&v, &guard, arena) : NULL;
  bool pays = choose_hints(kernel, parameters, count, before, tt_analyze_axes);
  if (!pays && count && with_signs && tt_divides_with_signs(kernel)) // triton-test-signs may then show the runs
    pays = choose_hints(kernel, parameters, count, count_accesses(kernel, tt_analyze_natural_axes),
                        tt_analyze_natural_axes);
  for (int i = 0; pays && i < arrlen(strides); i++)
    tt_op_remark(kernel, "a variant with wider accesses runs when argument %d is 1", strides[i].argument->index);
  if (pays)
    finish_variant(&v, &guard, parameters, count);
  else
    tt_discard_variant(&v);
  tt_forget_unit_strides(strides);
  tt_forget_signs(kernel, assumptions);
  tt_guard_destroy(&guard);
}

bool tt_triton_specialize_alignment(tt_op *kernel, tt_arena *arena) {
  if (!tt_may_have_variants(kernel))
    return true;
  bool multiplies = tt_contains_op(kernel, TT_TRITON_DOT);
  if (multiplies && tt_is_left_to_rare_launches(kernel))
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
