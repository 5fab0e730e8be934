// `offsets % N` has runs only if the offsets are not negative. No launch can prove that of offsets that come from
// memory, as in grouped matmuls and FlexAttention. So the kernel tests it for the loads of its loops with dots, which
// need wide accesses to be loaded ahead.
//
// Under the test, each dividend has its sign bit cleared, which changes nothing but shows the runs. If the dividends
// stay the same in a loop, the loop gets a plain copy for the other case. Otherwise the load gets one.

#include "PlainLoops.h"
#include "Shapes.h"
#include "Spans.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Variant.h"

enum { MAX_VALUES = 64, MAX_DIVISIONS = 4 };

typedef struct tester {
  tt_op *function;
  tt_arena *arena;
  const tt_axis_info *axes, *natural;
  tt_map firsts, choices;
} tester;

typedef struct division {
  tt_op *op;
  tt_value *dividend; // before it is widened
  tt_span span;
} division;

/// What lies between a load and the divisions that hide its runs.
typedef struct path {
  tester *t;
  tt_map values, copies;
  int num_values, num_divisions;
  division divisions[MAX_DIVISIONS];
  tt_op *loop;  // the load's, or one around it that carries some of the values
  bool carries; // whether any loop does
} path;

static bool rests_on_signs(const tester *t, const tt_value *value) {
  for (int dim = 0; tt_is_tensor(value->type) && dim < value->type->rank; dim++) {
    tt_axis known = tt_axis_of(t->axes, value, dim), natural = tt_axis_of(t->natural, value, dim);
    if (known.contiguity != natural.contiguity || known.constancy != natural.constancy)
      return true;
  }
  return false;
}

static bool add_division(path *p, tt_op *op) {
  if (p->num_divisions == MAX_DIVISIONS)
    return false;
  division *d = &p->divisions[p->num_divisions++];
  const tt_op *widening = tt_defined_by(op->operands[0], TT_ARITH_EXTSI);
  *d = (division){.op = op, .dividend = (widening ? widening : op)->operands[0]};
  return tt_element_bits(d->dividend->type) >= 32 &&
         tt_find_span(&(tt_span_search){.loop = p->loop}, d->dividend, &d->span);
}

static bool trace(path *p, tt_value *value) {
  if (tt_map_get(&p->values, value) || !rests_on_signs(p->t, value))
    return true;
  if (++p->num_values > MAX_VALUES)
    return false;
  tt_map_put(&p->values, value, value);
  tt_op *op = value->op ? value->op : value->block->region->op;
  if (!value->op && op->kind == TT_SCF_FOR) {
    p->loop = tt_is_within(p->loop, op) ? op : p->loop;
    p->carries = true;
    return trace(p, tt_scf_for_inits(op).at[value->index - 1]) &&
           trace(p, tt_scf_for_yield(op)->operands[value->index - 1]);
  }
  if (op->kind == TT_ARITH_REMSI || op->kind == TT_ARITH_DIVSI)
    return add_division(p, op);
  bool traced = value->op && !op->num_regions && op->num_results == 1 && tt_is_pure(op);
  for (int i = 0; traced && i < op->num_operands; i++)
    traced = trace(p, op->operands[i]);
  return traced;
}

static tt_value *test_signs(tt_builder *b, const path *p) {
  tt_value *all = tt_constant_bool(b, true), *ends[2];
  for (const division *d = p->divisions; d < p->divisions + p->num_divisions; d++) {
    all = tt_arith_andi(b, all, tt_build_ends(b, d->dividend, d->span, &p->t->firsts, ends));
    all = tt_arith_andi(b, all, tt_arith_cmpi(b, TT_CMPI_SGE, ends[0], tt_constant_int(b, ends[0]->type, 0)));
  }
  return all;
}

/// A copy of a value on the path, which is right where the test holds.
static tt_value *without_signs(path *p, tt_value *value) {
  if (!tt_map_get(&p->values, value) || tt_map_get(&p->copies, value))
    return tt_mapped(&p->copies, value);
  tt_op *op = value->op;
  bool divides = op->kind == TT_ARITH_REMSI || op->kind == TT_ARITH_DIVSI;
  for (int i = 0; !divides && i < op->num_operands; i++)
    without_signs(p, op->operands[i]);
  tt_builder b = tt_builder_after(op);
  tt_op *copy = tt_clone(&b, op, &p->copies);
  if (divides) {
    b = tt_builder_before(copy);
    tt_value *rest = tt_constant_int(&b, value->type, INT64_MAX >> (64 - tt_element_bits(value->type)));
    tt_set_operand(copy, 0, tt_arith_andi(&b, op->operands[0], rest));
  }
  return tt_result(copy);
}

static void test_before_loop(path *p) {
  tt_builder b = tt_before_tests(p->loop, &p->t->choices);
  tt_test_before_loop(p->loop, test_signs(&b, p), &p->t->choices);
  for (tt_op *op = p->loop; op; op = tt_next_nested_op(p->loop, op))
    for (int i = 0; i < op->num_operands; i++)
      if (!tt_is_defined_within(op->operands[i], p->loop))
        tt_set_operand(op, i, without_signs(p, op->operands[i]));
}

/// The wide load stays outside the branch, where it can be made early.
static void test_before_load(path *p, tt_op *load) {
  tt_builder b = tt_builder_before(load);
  tt_value *holds = test_signs(&b, p), *pointers = without_signs(p, tt_triton_load_ptr(load));
  tt_value *mask = tt_triton_load_mask(load) ? without_signs(p, tt_triton_load_mask(load)) : NULL;
  mask = tt_narrow_mask(&b, mask, tt_spread(&b, holds, pointers->type));
  tt_op *wide = tt_clone(&b, load, &(tt_map){.arena = p->t->arena});
  tt_triton_load_set_ptr(wide, pointers);
  tt_triton_load_set_mask(wide, mask);
  tt_op *choice = tt_scf_if(&b, TT_TYPES(tt_result(load)->type), holds, true);
  tt_replace_all_uses(tt_result(load), tt_result(choice));
  b = tt_builder_at_end(tt_scf_if_then(choice));
  tt_scf_yield(&b, tt_results(wide));
  tt_insert_op(load, tt_scf_if_else(choice), NULL);
  tt_set_attr(load, TT_UNLIKELY_ATTR, tt_unit_attr(b.ctx));
  b = tt_builder_after(load);
  tt_scf_yield(&b, tt_results(load));
}

static bool is_candidate(const tt_op *op) {
  const tt_op *loop = op->kind == TT_TRITON_LOAD ? tt_enclosing_op(op, TT_TRAIT_LOOP) : NULL;
  return loop && loop->kind == TT_SCF_FOR && tt_is_tensor(op->operands[0]->type) && !op->operands[0]->type->encoding &&
         !tt_unlikely_op_of(op) && !(tt_effects(op) & TT_TRAIT_ORDERED) && tt_contains_op(loop, TT_TRITON_DOT);
}

/// A vector has so few accesses that it need only be wide enough for an asynchronous copy.
static bool gains(const tester *t, const tt_op *load) {
  enum { COPY_BYTES = 4 };
  const tt_value *pointers = tt_triton_load_ptr(load), *mask = tt_triton_load_mask(load);
  int width = tt_widest_access(t->axes, pointers, mask);
  return tt_widest_access(t->natural, pointers, mask) > width &&
         (tt_is_matrix(pointers->type) || width * tt_element_bytes(tt_result(load)->type) < COPY_BYTES);
}

static bool widen(tester *t, tt_op *load) {
  t->axes = t->axes ? t->axes : tt_analyze_axes(t->function, t->arena);
  t->natural = t->natural ? t->natural : tt_analyze_natural_axes(t->function, t->arena);
  path p = {t, {.arena = t->arena}, {.arena = t->arena}, .loop = tt_enclosing_op(load, TT_TRAIT_LOOP)};
  tt_value *pointers = tt_triton_load_ptr(load), *mask = tt_triton_load_mask(load);
  if (!gains(t, load) || !trace(&p, pointers) || (mask && !trace(&p, mask)) || !p.num_divisions)
    return false;
  bool is_steady = true;
  for (int i = 0; i < p.num_divisions; i++)
    is_steady &= !tt_is_within(p.divisions[i].op, p.loop);
  if (!is_steady && p.carries)
    return false;
  tt_op_remark(load, "this load takes wide accesses where a test finds that it divides no negative index");
  if (is_steady)
    test_before_loop(&p);
  else
    test_before_load(&p, load);
  return true;
}

static void test_loads(tt_op *function, tt_arena *arena) {
  tester t = {function, arena, .firsts = {.arena = arena}, .choices = {.arena = arena}};
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    changed |= is_candidate(*op) && widen(&t, *op);
  if (changed)
    tt_erase_dead_ops(function);
}

/// A kernel whose variant needs no tests hardly runs. Any other variant may yet turn out not to fit in shared memory.
static bool is_covered(tt_op *function, tt_arena *arena) {
  if (!tt_is_left_to_rare_launches(function))
    return false;
  tt_op *variant = tt_first_variant(function);
  test_loads(variant, arena);
  return !tt_has_unlikely_ops(variant, TT_SCF_FOR) && !tt_has_unlikely_ops(variant, TT_TRITON_LOAD);
}

bool tt_triton_test_signs(tt_op *function, tt_arena *arena) {
  if (tt_divides_with_signs(function) && !is_covered(function, arena))
    test_loads(function, arena);
  return true;
}
