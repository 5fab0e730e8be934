// Finds runs and alignments by sweeping over a function until nothing changes. A value that control flow passes on
// starts with the facts of its first source, and loses those that a later source lacks.

#include "AxisFacts.h"
#include "tt/Analysis/ControlFlow.h"
#include "tt/IR/Dialect/All.h"

#include <string.h>

enum { ACCESS_BYTES = 16, MOST_OPERANDS = 8, MOST_STEP = 4096 };

typedef struct value_state {
  tt_axis_facts facts;
  bool passed;   // whether control flow defines the value
  int passed_in; // the last sweep that reached such a result
} value_state;

struct tt_axis_info {
  int count;
  TT_TABLE(value_state) values;
  int sweep;
  bool again;   // a sweep changed what it had already used
  bool natural; // dividends count as not negative
};

static value_state *state_of(const tt_axis_info *info, const tt_value *value) {
  return &TT_AT(info->values, value->id);
}

static const tt_axis_facts *facts_of(const tt_axis_info *info, const tt_value *value) {
  const value_state *state = value->id < info->count ? state_of(info, value) : NULL;
  return state && state->facts.type ? &state->facts : NULL;
}

static int alignment_of_all(const tt_axis_facts *f) {
  int aligned = 0;
  for (int dim = 0; dim < tt_facts_rank(f->type); dim++)
    aligned = TT_MAX(aligned, tt_facts_alignment(f, dim, 0));
  return aligned;
}

/// Spreads what one part of the facts implies to the others.
static void normalize(tt_axis_facts *f) {
  bool exact = tt_facts_are_exact(f);
  int aligned = exact ? tt_alignment_of(f->bounds.least) : alignment_of_all(f);
  for (int dim = 0; dim < tt_facts_rank(f->type); dim++) {
    int size = tt_facts_size(f->type, dim), longest = TT_MIN(size, TT_MAX(tt_element_bits(f->type) - 1, 0));
    int contiguous = exact ? 0 : TT_MIN(f->dims[dim].contiguous, longest);
    f->dims[dim] = (tt_axis_bits){(uint8_t)contiguous, (uint8_t)TT_MAX(tt_facts_alignment(f, dim, contiguous), aligned),
                                  (uint8_t)(exact ? size : TT_MIN(f->dims[dim].constant, size))};
  }
  // A tensor's tt.divisibility is often meant for its first element only.
  if (!tt_is_tensor(f->type))
    f->bounds.most &= -(INT64_C(1) << aligned);
}

// Sources.

static tt_axis_bits dense_axis(tt_attr *dense, int dim) {
  tt_type *type = dense->type;
  int64_t stride = 1;
  for (int inner = dim + 1; inner < type->rank; inner++)
    stride *= type->shape[inner];
  int contiguous = tt_facts_size(type, dim), constant = contiguous, aligned = TT_MOST_ALIGNED;
  for (int i = 0; i < dense->count; i++) {
    int place = tt_alignment_of(i / stride % type->shape[dim]);
    if (place < constant && tt_dense_at(dense, i) != tt_dense_at(dense, i - stride))
      constant = place;
    if (place < contiguous && tt_dense_at(dense, i) != tt_dense_at(dense, i - stride) + 1)
      contiguous = place;
  }
  for (int i = 0; i < dense->count; i++)
    if (tt_alignment_of(i / stride % type->shape[dim]) >= contiguous)
      aligned = TT_MIN(aligned, tt_alignment_of((int64_t)tt_dense_at(dense, i)));
  bool integer = tt_is_integer_like(type);
  return (tt_axis_bits){(uint8_t)(integer ? contiguous : 0), (uint8_t)(integer ? aligned : 0), (uint8_t)constant};
}

static void constant_facts(const tt_op *op, tt_axis_facts *f) {
  tt_attr *attr = op->props[0];
  bool varies = attr->kind == TT_ATTR_DENSE && attr->count > 1 && tt_is_tensor(f->type);
  uint64_t bits;
  for (int dim = 0; dim < tt_facts_rank(f->type); dim++)
    if (varies)
      f->dims[dim] = dense_axis(attr, dim);
    else if (tt_match_bits(tt_result(op), &bits))
      f->dims[dim].constant = TT_MOST_ALIGNED;
  int64_t n;
  if (tt_match_int(tt_result(op), &n))
    f->bounds = (tt_bounds){n, n, false};
  if (!varies || !tt_is_integer_like(f->type) || tt_is_bool_like(f->type))
    return;
  for (int i = 0; i < attr->count; i++) {
    n = tt_sign_extend(tt_dense_at(attr, i), tt_element_bits(f->type));
    f->bounds = tt_bounds_either(i ? f->bounds : (tt_bounds){n, n, false}, (tt_bounds){n, n, false});
  }
}

static tt_axis_facts counter_facts(const tt_axis_info *info, const tt_op *loop) {
  const tt_axis_facts *lower = facts_of(info, tt_scf_for_lower(loop)), *upper = facts_of(info, tt_scf_for_upper(loop));
  const tt_axis_facts *step = facts_of(info, tt_scf_for_step(loop));
  tt_axis_facts f = tt_unknown_facts(lower->type);
  f.dims[0].aligned = TT_MIN(lower->dims[0].aligned, step->dims[0].aligned);
  if (!tt_op_attr(loop, "unsignedCmp") && lower->bounds.least < upper->bounds.most)
    f.bounds = (tt_bounds){lower->bounds.least, upper->bounds.most - 1, lower->bounds.least >= 0};
  f.presumed = lower->presumed || upper->presumed;
  return f;
}

// Shapes.

/// Each element of the result is some element of `source`.
static void rearranged(const tt_axis_facts *source, tt_axis_facts *f) {
  f->bounds = source->bounds;
  f->presumed = source->presumed;
  int aligned = alignment_of_all(source);
  for (int dim = 0; dim < tt_facts_rank(f->type); dim++)
    f->dims[dim] = (tt_axis_bits){0, (uint8_t)aligned, 0};
}

static tt_axis_facts splatted(const tt_axis_facts *scalar, tt_type *like) {
  tt_axis_facts f = {.type = tt_with_element(like, scalar->type)};
  rearranged(scalar, &f);
  for (int dim = 0; dim < tt_facts_rank(like); dim++)
    f.dims[dim].constant = (uint8_t)tt_facts_size(like, dim);
  return f;
}

static void broadcast_facts(const tt_axis_facts *source, tt_axis_facts *f) {
  rearranged(source, f);
  for (int dim = 0; dim < f->type->rank; dim++)
    if (source->type->shape[dim] == f->type->shape[dim])
      f->dims[dim] = source->dims[dim];
    else
      f->dims[dim].constant = TT_MOST_ALIGNED;
}

/// Both shapes cut the same bits of the row-major index into dimensions.
static void reshape_facts(const tt_axis_facts *source, tt_axis_facts *f) {
  rearranged(source, f);
  if (!tt_is_power_of_two(f->type->num_elements) || f->type->num_elements > TT_MAX_TENSOR_ELEMENTS)
    return;
  tt_tile_shape from = tt_tile_shape_of_type(source->type), to = tt_tile_shape_of_type(f->type);
  uint32_t constant_bits = 0;
  for (int dim = 0; dim < from.rank; dim++)
    constant_bits |= tt_tile_step(&from, dim, tt_low_bits(source->dims[dim].constant));
  for (int dim = 0; dim < to.rank; dim++) {
    int shift = tt_tile_shift(&to, dim);
    for (int old = 0; old < from.rank; old++)
      if (from.bits[old] && tt_tile_shift(&from, old) == shift)
        f->dims[dim] = source->dims[old];
    f->dims[dim].constant = (uint8_t)__builtin_ctz(~(constant_bits >> shift));
  }
}

static void trans_facts(const tt_axis_facts *source, tt_ints order, tt_axis_facts *f) {
  rearranged(source, f);
  for (int dim = 0; dim < order.count; dim++)
    f->dims[dim] = source->dims[order.at[dim]];
}

static tt_axis_facts either(const tt_axis_facts *a, const tt_axis_facts *b) {
  tt_axis_facts f = {
      .type = a->type, .bounds = tt_bounds_either(a->bounds, b->bounds), .promised = a->promised || b->promised};
  f.presumed = a->presumed || b->presumed;
  for (int dim = 0; dim < tt_facts_rank(a->type); dim++)
    f.dims[dim] = tt_facts_either(a, b, dim, TT_MOST_ALIGNED);
  return f;
}

/// For join and split, which add or drop a last dimension.
static void leading_facts(const tt_axis_facts *source, tt_axis_facts *f) {
  rearranged(source, f);
  for (int dim = 0; dim < TT_MIN(source->type->rank, f->type->rank); dim++)
    f->dims[dim] = source->dims[dim];
}

// The sweep.

/// Loads of the same addresses give the same values.
static void load_facts(const tt_axis_info *info, const tt_op *op, tt_axis_facts *f) {
  if (tt_triton_load_ptr(op)->type->rank != f->type->rank || tt_effects(op) & TT_TRAIT_ORDERED)
    return;
  for (int dim = 0; dim < f->type->rank; dim++) {
    f->dims[dim].constant = TT_MOST_ALIGNED;
    for (int i = 0; i < op->num_operands; i++)
      f->dims[dim].constant = TT_MIN(f->dims[dim].constant, facts_of(info, op->operands[i])->dims[dim].constant);
  }
}

static void elementwise_facts(const tt_axis_info *info, const tt_op *op, tt_axis_facts *f) {
  if (!tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM || !op->num_operands ||
      op->num_operands > MOST_OPERANDS || tt_is_vector(f->type) || !tt_is_pure(op))
    return;
  tt_axis_facts operands[MOST_OPERANDS];
  for (int i = 0; i < op->num_operands; i++) {
    operands[i] = *facts_of(info, op->operands[i]);
    if (tt_is_tensor(f->type) && !tt_is_tensor(operands[i].type))
      operands[i] = splatted(&operands[i], f->type);
  }
  tt_elementwise_facts(op, operands, info->natural, f);
}

static tt_axis_facts result_facts(const tt_axis_info *info, const tt_op *op, tt_type *type) {
  tt_axis_facts f = tt_unknown_facts(type), both;
  const tt_axis_facts *source = op->num_operands ? facts_of(info, op->operands[0]) : NULL;
  switch (tt_dict_get(op->attrs, TT_PROGRAM_ID_ATTR) ? TT_TRITON_GET_PROGRAM_ID : op->kind) {
  case TT_ARITH_CONSTANT: constant_facts(op, &f); break;
  case TT_TRITON_GET_PROGRAM_ID: f.bounds = (tt_bounds){0, INT32_MAX - 1, true}; break;
  case TT_TRITON_GET_NUM_PROGRAMS: f.bounds = (tt_bounds){1, INT32_MAX, true}; break;
  case TT_TRITON_MAKE_RANGE:
    f.bounds = (tt_bounds){tt_triton_make_range_start(op), tt_triton_make_range_end(op) - 1, false};
    f.dims[0] = (tt_axis_bits){(uint8_t)tt_facts_size(type, 0), (uint8_t)tt_alignment_of(f.bounds.least), 0};
    if (!tt_is_power_of_two(type->num_elements))
      f.dims[0].aligned = TT_MIN(f.dims[0].aligned, f.dims[0].contiguous);
    break;
  case TT_TRITON_SPLAT: return splatted(source, type);
  case TT_TTG_CONVERT_LAYOUT:
  case TT_TRITON_BROADCAST: broadcast_facts(source, &f); break;
  case TT_TRITON_EXPAND_DIMS: reshape_facts(source, &f); break;
  case TT_TRITON_RESHAPE: (tt_op_attr(op, "allow_reorder") ? rearranged : reshape_facts)(source, &f); break;
  case TT_TRITON_TRANS: trans_facts(source, tt_triton_trans_order(op), &f); break;
  case TT_TRITON_UNSPLAT: rearranged(source, &f); break;
  case TT_TRITON_SPLIT: leading_facts(source, &f); break;
  case TT_TRITON_JOIN:
  case TT_TRITON_CAT:
    both = either(source, facts_of(info, op->operands[1]));
    (op->kind == TT_TRITON_JOIN ? leading_facts : rearranged)(&both, &f);
    break;
  case TT_TRITON_LOAD: load_facts(info, op, &f); break;
  default: elementwise_facts(info, op, &f);
  }
  return f;
}

/// A hint is one number, or one for each dimension.
static int hint_bits(tt_attr *hints, const char *name, int dim) {
  tt_attr *hint = tt_dict_get(hints, name);
  int64_t n = tt_attr_int_or(hint, 1);
  if (hint && hint->kind == TT_ATTR_DENSE && tt_is_integer_like(hint->type) && (hint->count == 1 || dim < hint->count))
    n = (int64_t)tt_dense_at(hint, dim);
  return n > 0 ? tt_alignment_of(n) : 0;
}

static void apply_hints(tt_attr *hints, tt_axis_facts *f) {
  for (int dim = 0; hints && dim < tt_facts_rank(f->type); dim++) {
    tt_axis_bits *axis = &f->dims[dim];
    axis->constant = (uint8_t)TT_MAX(axis->constant, hint_bits(hints, "tt.constancy", dim));
    if (tt_is_float_like(f->type))
      continue;
    f->promised |= hint_bits(hints, "tt.contiguity", dim) > axis->contiguous;
    axis->contiguous = (uint8_t)TT_MAX(axis->contiguous, hint_bits(hints, "tt.contiguity", dim));
    axis->aligned = (uint8_t)TT_MAX(axis->aligned, hint_bits(hints, "tt.divisibility", dim));
  }
}

/// The least value that an assumed comparison with a constant leaves for its operand `index`.
static int64_t assumed_least(const tt_op *compare, int index) {
  tt_int_predicate predicate = tt_arith_cmpi_predicate(compare);
  bool strict = predicate == (index ? TT_CMPI_SLT : TT_CMPI_SGT);
  int64_t limit;
  if ((!strict && predicate != (index ? TT_CMPI_SLE : TT_CMPI_SGE)) ||
      !tt_match_int(compare->operands[!index], &limit) || limit == INT64_MAX)
    return INT64_MIN;
  TT_FOR_USES (use, tt_result(compare))
    if (use->op->kind == TT_LLVM_INTR_ASSUME && use->op->block == tt_value_block(compare->operands[index]))
      return limit + strict;
  return INT64_MIN;
}

static void apply_assumptions(const tt_value *value, tt_axis_facts *f) {
  if (!tt_is_scalar_integer(value->type) || tt_is_bool_like(value->type))
    return;
  TT_FOR_USES (use, value) {
    int64_t least = use->op->kind == TT_ARITH_CMPI ? assumed_least(use->op, use->index) : INT64_MIN;
    if (least > f->bounds.least && least <= f->bounds.most)
      f->bounds = (tt_bounds){least, f->bounds.most, least >= 0};
  }
}

static tt_attr *hints_of(const tt_value *value) {
  if (value->op)
    return value->op->num_results == 1 ? value->op->attrs : NULL;
  const tt_op *owner = value->block->region->op;
  tt_attr *all = tt_has_trait(owner, TT_TRAIT_FUNCTION) && !value->block->prev ? tt_op_attr(owner, "arg_attrs") : NULL;
  return all && value->index < all->count ? all->items[value->index] : NULL;
}

static void define(tt_axis_info *info, const tt_value *value, tt_axis_facts f) {
  f.type = value->type;
  apply_hints(hints_of(value), &f);
  apply_assumptions(value, &f);
  normalize(&f);
  state_of(info, value)->facts = f;
}

/// Whether a loop adds the same small number to a carried value on each trip, which makes it a multiple of the counter.
static bool counts_trips(const tt_value *carried) {
  const tt_op *loop = carried->op ? NULL : carried->block->region->op;
  if (!loop || loop->kind != TT_SCF_FOR || tt_element_bits(carried->type) < 32)
    return false;
  const tt_op *sum = tt_defined_by(tt_scf_for_yield(loop)->operands[carried->index - 1], TT_ARITH_ADDI);
  int64_t step;
  return sum && sum->operands[0] == carried && tt_match_int(sum->operands[1], &step) && step > 0 && step <= MOST_STEP;
}

/// Bounds that a loop moves are given up at once, so that the sweeps end.
static void pass_on(tt_axis_info *info, const tt_axis_facts *source, const tt_value *target) {
  value_state *state = state_of(info, target);
  tt_axis_facts counting;
  bool counts = tt_is_moderate(source->bounds) && counts_trips(target);
  if (counts) {
    counting = *source;
    counting.bounds = (tt_bounds){0, tt_type_bounds(target->type).most, true};
    counting.presumed = true;
    source = &counting;
  }
  if (!state->facts.type || (target->op && state->passed_in != info->sweep)) {
    state->passed_in = info->sweep;
    define(info, target, *source);
    return;
  }
  tt_axis_facts old = state->facts, f = either(&old, source), *now = &state->facts;
  tt_bounds all = tt_type_bounds(f.type);
  if (!target->op && f.bounds.least < old.bounds.least)
    f.bounds.least = f.bounds.least < 0 ? all.least : 0;
  if (!target->op && f.bounds.most > old.bounds.most)
    f.bounds.most = all.most;
  f.bounds.position &= target->op || counts;
  define(info, target, f);
  info->again |=
      !target->op && (memcmp(old.dims, now->dims, sizeof(old.dims)) || old.bounds.least != now->bounds.least ||
                      old.bounds.most != now->bounds.most || old.bounds.position != now->bounds.position ||
                      old.promised != now->promised || old.presumed != now->presumed);
}

static void visit(tt_axis_info *info, const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (!facts_of(info, op->operands[i])) {
      // A later block defines it, or nothing that the analysis understands.
      state_of(info, op->operands[i])->facts = tt_unknown_facts(op->operands[i]->type);
    }
  if (op->kind == TT_SCF_FOR)
    define(info, tt_scf_for_counter(op), counter_facts(info, op));
  for (int i = 0; i < op->num_operands; i++) {
    tt_flow flow = tt_flow_of(op, i);
    for (int t = 0; t < flow.count; t++)
      pass_on(info, facts_of(info, op->operands[i]), flow.targets[t]);
  }
  for (int i = 0; i < op->num_results; i++) {
    if (state_of(info, op->results[i])->passed)
      continue;
    tt_axis_facts f = result_facts(info, op, op->results[i]->type);
    for (int j = 0; j < op->num_operands; j++) {
      const tt_axis_facts *operand = facts_of(info, op->operands[j]);
      f.promised |= operand->promised;
      f.presumed |= operand->presumed && op->kind != TT_TRITON_LOAD;
    }
    define(info, op->results[i], f);
  }
}

static void define_parameters(tt_axis_info *info, const tt_op *op) {
  if (!tt_has_trait(op, TT_TRAIT_FUNCTION) || !op->regions[0].first)
    return;
  const tt_block *entry = op->regions[0].first;
  for (int i = 0; i < entry->num_args; i++)
    define(info, entry->args[i], tt_unknown_facts(entry->args[i]->type));
}

static tt_axis_info *analyze(tt_op *root, bool natural, tt_arena *arena) {
  tt_axis_info *info = TT_NEW(arena, tt_axis_info);
  info->natural = natural;
  info->count = root->module->num_values;
  info->values = tt_new_table(arena, info->count);
  define_parameters(info, root);
  TT_FOR_NESTED_OPS (op, root) {
    define_parameters(info, op);
    for (int i = 0; i < op->num_operands; i++) {
      tt_flow flow = tt_flow_of(op, i);
      for (int t = 0; t < flow.count; t++)
        state_of(info, flow.targets[t])->passed = true;
    }
  }
  do {
    info->again = false;
    info->sweep++;
    TT_FOR_NESTED_OPS (op, root)
      visit(info, op);
  } while (info->again);
  return info;
}

tt_axis_info *tt_analyze_axes(tt_op *root, tt_arena *arena) { return analyze(root, false, arena); }
tt_axis_info *tt_analyze_natural_axes(tt_op *root, tt_arena *arena) { return analyze(root, true, arena); }

bool tt_divides_with_signs(const tt_op *root) {
  TT_FOR_NESTED_OPS (op, root)
    if ((op->kind == TT_ARITH_REMSI || op->kind == TT_ARITH_DIVSI) && tt_is_tensor(tt_result(op)->type))
      return true;
  return false;
}

tt_axis tt_axis_of(const tt_axis_info *info, const tt_value *value, int dim) {
  const tt_axis_facts *f = facts_of(info, value);
  tt_axis_bits axis = f ? f->dims[dim] : (tt_axis_bits){0};
  return (tt_axis){INT64_C(1) << axis.contiguous, INT64_C(1) << axis.aligned, INT64_C(1) << axis.constant};
}

tt_range tt_range_of(const tt_axis_info *info, const tt_value *value) {
  const tt_axis_facts *f = facts_of(info, value);
  tt_bounds bounds = f && !f->presumed ? f->bounds : tt_type_bounds(value->type);
  return (tt_range){bounds.least, bounds.most};
}

int64_t tt_proven_contiguity(const tt_axis_info *info, const tt_value *value, int dim) {
  const tt_axis_facts *f = facts_of(info, value);
  return f && !f->promised ? INT64_C(1) << f->dims[dim].contiguous : 1;
}

uint32_t tt_repeating_bits(const tt_axis_info *info, const tt_value *tensor) {
  tt_tile_shape shape = tt_tile_shape_of_type(tensor->type);
  uint32_t bits = 0;
  for (int dim = 0; dim < shape.rank; dim++)
    bits |= tt_tile_step(&shape, dim, (uint32_t)tt_axis_of(info, tensor, dim).constancy - 1);
  return bits;
}

uint32_t tt_counting_bits(const tt_axis_info *info, const tt_op *op) {
  if (!tt_is_remainder(op))
    return 0;
  tt_tile_shape shape = tt_tile_shape_of_type(tt_result(op)->type);
  uint32_t bits = 0;
  for (int dim = 0; dim < shape.rank; dim++) {
    int64_t of_result = tt_proven_contiguity(info, tt_result(op), dim);
    bits |=
        tt_tile_step(&shape, dim, (uint32_t)TT_MIN(of_result, tt_proven_contiguity(info, op->operands[0], dim)) - 1);
  }
  return bits;
}

int tt_access_width(const tt_axis_info *info, const tt_value *pointers, const tt_value *mask, int dim) {
  tt_axis axis = tt_axis_of(info, pointers, dim);
  int64_t width = TT_MIN(axis.contiguity, TT_MIN(axis.divisibility, ACCESS_BYTES) >> tt_facts_unit(pointers->type));
  if (mask)
    width = TT_MIN(width, tt_axis_of(info, mask, dim).constancy);
  return (int)TT_MAX(width, 1);
}

int tt_widest_access(const tt_axis_info *info, const tt_value *pointers, const tt_value *mask) {
  int width = 1;
  for (int dim = 0; dim < pointers->type->rank; dim++)
    width = TT_MAX(width, tt_access_width(info, pointers, mask, dim));
  return width;
}

int tt_register_access_width(const tt_axis_info *info, const tt_value *pointers, const tt_value *mask) {
  const tt_layout *layout = tt_layout_of(pointers->type);
  int width = 1;
  for (int dim = 0; layout && dim < layout->shape.rank; dim++) {
    int run = tt_layout_run_length(layout, dim), allowed = tt_access_width(info, pointers, mask, dim);
    width = TT_MAX(width, TT_MIN(run, allowed));
  }
  return width;
}
