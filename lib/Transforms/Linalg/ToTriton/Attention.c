// Recognises a sum of products whose weights are a softmax of another: exp(s - max s) / sum exp(s - max s), where s
// comes from that other by elementwise ops. It follows single elements, so the ops may be split or joined in any way.

#include "Kernel.h"

#include <math.h>
#include <string.h>

enum { WIDEST_HEAD = 256, LONGEST_CHAIN = 8 };

/// An element of a tensor, or a value in the body that computes it.
typedef struct term {
  tt_value *tensor, *scalar;
  position at;
} term;

static bool is_elementwise(const tt_op *op, tt_structured *s) {
  return tt_as_structured(op, s) && !tt_kernel_obstacle(op) && !tt_effects(op) && !tt_combined_loops(s);
}

static bool is_reindexing(const tt_op *op) {
  if (op && op->kind == TT_TENSOR_COLLAPSE_SHAPE && op->operands[0]->type->num_elements > 0)
    return true;
  return op && !tt_has_trait(op, TT_TRAIT_STRUCTURED) && op->kind != TT_TENSOR_INSERT_SLICE && tt_is_kernel_view(op);
}

/// For a value of the body of `s`, when its loops are at `loops`.
static term body_term(const tt_structured *s, term whole, const position *loops, tt_value *scalar) {
  if (scalar->block != s->body)
    return (term){whole.tensor, scalar, whole.at};
  tt_value *operand = s->op->operands[scalar->index];
  return tt_is_tensor(operand->type) ? (term){operand, NULL, tt_operand_at(s, scalar->index, loops)}
                                     : (term){whole.tensor, operand, whole.at};
}

/// `t.tensor` is the result of a structured op.
static term inner_term(const kernel *k, term t, tt_value *scalar) {
  tt_structured s;
  tt_as_structured(t.tensor->op, &s);
  position loops = tt_loops_at(&s, &t.at, tt_expr_dim(k->host.ctx, last_loop(k->reductions)));
  return body_term(&s, t, &loops, scalar);
}

static tt_value *yielded(const tt_value *tensor) { return tensor->op->regions[0].first->last->operands[tensor->index]; }

/// Goes on to the scalar op that computes the element, or to a tensor that is not elementwise.
static term resolved(kernel *k, term t) {
  for (tt_structured s; !t.scalar;) {
    tt_op *op = t.tensor->op;
    if (is_reindexing(op))
      t = (term){op->operands[0], NULL, tt_source_at(k, op, &t.at)};
    else if (is_elementwise(op, &s))
      t = inner_term(k, t, yielded(t.tensor));
    else
      break;
  }
  return t;
}

static bool is_op(term t, int kind) {
  return tt_defined_by(t.scalar, kind) && tt_is_within(t.scalar->op, t.tensor->op);
}
static term operand_of(kernel *k, term t, int index) { return inner_term(k, t, t.scalar->op->operands[index]); }

static bool same_term(term a, term b) {
  return a.tensor == b.tensor && a.scalar == b.scalar && !memcmp(a.at.at, b.at.at, sizeof a.at.at);
}

static bool is_constant(term t, double value) {
  uint64_t bits;
  tt_value *source = t.scalar ? t.scalar : t.tensor;
  tt_number_format format = tt_element_type(source->type)->scalar.format;
  return tt_match_bits(source, &bits) &&
         (format == TT_INTEGER ? (double)bits : tt_float_to_double(format, bits)) == value;
}

static bool has_one_combined_loop(term t, tt_structured *s, int64_t *length) {
  if (t.scalar || !tt_as_structured(t.tensor->op, s) || tt_kernel_obstacle(s->op) || tt_effects(s->op) ||
      !tt_is_power_of_two(tt_combined_loops(s)))
    return false;
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  *length = ranges[last_loop(tt_combined_loops(s))];
  return true;
}

/// The op with which `total` combines some `part` over all keys, starting from `start`; else NULL.
static const tt_op *reduction_of(kernel *k, term total, double start, term *part) {
  total = resolved(k, total);
  tt_structured s;
  int64_t length;
  if (!has_one_combined_loop(total, &s, &length) || tt_loops_in(&total.at) & k->reductions ||
      length != k->sizes.at[last_loop(k->reductions)].number)
    return NULL;
  const tt_op *combiner = yielded(total.tensor)->op;
  tt_value *so_far = s.body->args[s.inputs.count + total.tensor->index];
  if (!combiner || combiner->num_operands != 2 || (combiner->operands[0] != so_far && combiner->operands[1] != so_far))
    return NULL;
  *part = resolved(k, inner_term(k, total, combiner->operands[combiner->operands[0] == so_far]));
  return is_constant(resolved(k, inner_term(k, total, so_far)), start) ? combiner : NULL;
}

/// Looks through one op of `kind`, if there is one.
static term without(kernel *k, term t, int kind) {
  t = resolved(k, t);
  return is_op(t, kind) ? resolved(k, operand_of(k, t, 0)) : t;
}

static term before_widening(kernel *k, term t) {
  for (t = resolved(k, t); is_op(t, TT_ARITH_EXTF);)
    t = without(k, t, TT_ARITH_EXTF);
  return t;
}

/// Whether `select` gives zeros for just the rows in which every score is minus infinity, as PyTorch's attention does.
static bool zeroes_masked_rows(kernel *k, term select, term score) {
  term test;
  const tt_op *all = reduction_of(k, operand_of(k, select, 0), 1, &test);
  return all && all->kind == TT_ARITH_ANDI && is_constant(resolved(k, operand_of(k, select, 1)), 0) &&
         is_op(test, TT_ARITH_CMPF) && tt_arith_cmpf_predicate(test.scalar->op) == TT_CMPF_OEQ &&
         is_constant(resolved(k, operand_of(k, test, 1)), -INFINITY) &&
         same_term(before_widening(k, operand_of(k, test, 0)), before_widening(k, score));
}

static bool fits_scores(kernel *k, term t, uint32_t rows, attention *a) {
  tt_structured s;
  if (!has_one_combined_loop(t, &s, &a->depth) || !tt_is_sum_of_products(&s) || a->depth == TT_DYNAMIC ||
      a->depth > WIDEST_HEAD || tt_element_bits(s.inputs.at[0]->type) != 16)
    return false;
  a->products = s.op;
  a->products_at = t.at;
  a->loops = tt_loops_at(&s, &t.at, tt_expr_dim(k->host.ctx, k->sizes.count));
  position sides[] = {tt_operand_at(&s, 0, &a->loops), tt_operand_at(&s, 1, &a->loops)};
  a->queries = (tt_loops_in(&sides[0]) & k->reductions) != 0;
  return !(tt_loops_in(&sides[a->queries]) & k->reductions) && !(tt_loops_in(&sides[!a->queries]) & rows);
}

/// Makes members of the ops on the way to the products, if it finds those.
static bool find_products(kernel *k, term t, uint32_t rows, attention *a, int depth) {
  tt_op *op = t.tensor->op;
  tt_structured s;
  if (fits_scores(k, t, rows, a))
    return true;
  bool found = false;
  if (depth < LONGEST_CHAIN && is_reindexing(op))
    found = find_products(k, (term){op->operands[0], NULL, tt_source_at(k, op, &t.at)}, rows, a, depth + 1);
  else if (depth < LONGEST_CHAIN && is_elementwise(op, &s))
    for (int i = 0; !found && i < op->num_operands; i++)
      found = tt_is_tensor(op->operands[i]->type) && tt_body_reads(&s, i) &&
              find_products(k, inner_term(k, t, s.body->args[i]), rows, a, depth + 1);
  if (found)
    tt_map_put(&k->members, op, op);
  return found;
}

static bool match_softmax(kernel *k, term weights, uint32_t rows, attention *a) {
  term select = weights = without(k, weights, TT_ARITH_TRUNCF);
  a->zeroes_masked_rows = is_op(select, TT_ARITH_SELECT);
  if (a->zeroes_masked_rows)
    weights = without(k, operand_of(k, select, 2), TT_ARITH_TRUNCF);
  if (!is_op(weights, TT_ARITH_DIVF))
    return false;
  term power = resolved(k, operand_of(k, weights, 0));
  term exponent = is_op(power, TT_MATH_EXP) ? resolved(k, operand_of(k, power, 0)) : power;
  if (!is_op(power, TT_MATH_EXP) || !is_op(exponent, TT_ARITH_SUBF))
    return false;
  term score = operand_of(k, exponent, 0), added, compared;
  a->sum = reduction_of(k, operand_of(k, weights, 1), 0, &added);
  a->greatest = reduction_of(k, operand_of(k, exponent, 1), -INFINITY, &compared);
  a->scores = score.tensor;
  a->scores_at = score.at;
  if (!a->sum || a->sum->kind != TT_ARITH_ADDF || !same_term(added, power))
    return false;
  if (!a->greatest || (a->greatest->kind != TT_ARITH_MAXIMUMF && a->greatest->kind != TT_ARITH_MAXNUMF) ||
      !same_term(compared, resolved(k, score)))
    return false;
  return !score.scalar && tt_element_bits(score.tensor->type) <= 32 &&
         (!a->zeroes_masked_rows || zeroes_masked_rows(k, select, score)) && find_products(k, score, rows, a, 0);
}

bool tt_match_attention(kernel *k, const tt_structured *s, const uint32_t sides[2], attention *a) {
  position weights = tt_operand_at(s, 0, &k->anchor_loops);
  int64_t width = 1;
  for (int loop = 0; loop < k->sizes.count; loop++)
    width = sides[1] >> loop & 1 ? tt_size_product(width, k->sizes.at[loop].number) : width;
  return tt_is_power_of_two(k->reductions) && k->sizes.count < TT_MAX_DIMS && width != TT_DYNAMIC &&
         width <= WIDEST_HEAD && tt_element_bits(s->inputs.at[0]->type) == 16 &&
         k->sizes.at[last_loop(k->reductions)].number != 0 &&
         match_softmax(k, (term){s->inputs.at[0], NULL, weights}, sides[0], a);
}
