// Compound ops of the affine dialect.

#include "../LoopSyntax.h"
#include "Expansions.h"

#include <string.h>

// affine.parallel. Each side has one map, whose results a list of counts deals out to the loops.

enum { LOWER, UPPER };
static const char *const words[] = {"max", "min"};

static tt_attr *bounds_map(const tt_op *op, int side) {
  return side == LOWER ? tt_affine_parallel_lower_bounds_map(op) : tt_affine_parallel_upper_bounds_map(op);
}

static tt_attr *bounds_groups(const tt_op *op, int side) {
  return side == LOWER ? tt_affine_parallel_lower_bounds_groups(op) : tt_affine_parallel_upper_bounds_groups(op);
}

static int num_inputs(tt_attr *map) { return map->num_dims + map->num_symbols; }

static tt_values bounds_operands(const tt_op *op, int side) {
  return (tt_values){op->operands + (side == LOWER ? 0 : num_inputs(bounds_map(op, LOWER))),
                     num_inputs(bounds_map(op, side))};
}

static tt_attr *bound_of(const tt_op *op, int side, int loop) {
  tt_attr *map = bounds_map(op, side), *groups = bounds_groups(op, side);
  int first = 0;
  for (int i = 0; i < loop; i++)
    first += (int)tt_dense_at(groups, i);
  return tt_affine_map(tt_op_context(op), map->num_dims, map->num_symbols, (int)tt_dense_at(groups, loop),
                       map->exprs + first);
}

static const char *const *reduction_names(tt_context *ctx) {
  return tt_op_info_of(ctx, TT_MEMREF_ATOMIC_RMW)->props[0].enumeration->cases;
}

static tt_attr *list_of(tt_context *ctx, tt_ints numbers) {
  tt_attr **items = NULL;
  for (int i = 0; i < numbers.count; i++)
    arrput(items, tt_i64_attr(ctx, numbers.at[i]));
  tt_attr *list = tt_list_attr(ctx, TT_ATTR_ARRAY, numbers.count, items);
  arrfree(items);
  return list;
}

static void parse_side(tt_parser *p, tt_op_state *state, int side) {
  tt_values operands;
  tt_ints counts = {0};
  tt_attr *map = tt_parse_bounds(p, words[side], &counts, &operands);
  tt_type *type = tt_tensor_type(1, (int64_t[]){counts.count}, tt_i32(tt_parser_context(p)), NULL);
  tt_state_set_attr(p, state, side == LOWER ? "lowerBoundsMap" : "upperBoundsMap", map);
  tt_state_set_attr(p, state, side == LOWER ? "lowerBoundsGroups" : "upperBoundsGroups",
                    tt_dense_attr(type, counts.count, (const uint64_t *)counts.at));
  for (int i = 0; i < operands.count; i++)
    TT_APPEND(p, state->groups[0], tt_value *, operands.at[i]);
}

static int64_t parse_reduction(tt_parser *p) {
  const char *at = tt_parser_position(p), *const *names = reduction_names(tt_parser_context(p));
  tt_attr *name = tt_parse_attr(p);
  for (int kind = 0; name->kind == TT_ATTR_STRING && kind <= TT_RMW_XORI; kind++)
    if (!strcmp(name->text, names[kind]))
      return kind;
  tt_parse_error(p, at, "expected a kind of reduction, such as \"addf\"");
  return 0;
}

static tt_ints parse_numbers(tt_parser *p, int64_t parse(tt_parser *)) {
  tt_ints numbers = {0};
  tt_expect(p, "(");
  for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ","))
    TT_APPEND(p, numbers, int64_t, parse(p));
  tt_expect(p, ")");
  return numbers;
}

void tt_affine_parallel_parse(tt_parser *p, tt_op_state *state) {
  tt_context *ctx = tt_parser_context(p);
  tt_arguments counters = tt_parse_counters(p);
  tt_expect(p, "=");
  parse_side(p, state, LOWER);
  tt_expect(p, "to");
  parse_side(p, state, UPPER);
  tt_ints steps = {0};
  if (tt_accept(p, "step"))
    steps = parse_numbers(p, tt_parse_int);
  else
    while (steps.count < counters.count)
      TT_APPEND(p, steps, int64_t, 1);
  tt_state_set_attr(p, state, "steps", list_of(ctx, steps));
  tt_state_set_attr(p, state, "reductions",
                    list_of(ctx, tt_accept(p, "reduce") ? parse_numbers(p, parse_reduction) : (tt_ints){0}));
  tt_parse_results(p, state);
  tt_parse_body(p, tt_add_region(p, state), counters, TT_AFFINE_YIELD);
  tt_parse_attr_dict(p, state, NULL);
}

static void print_side(tt_printer *p, const tt_op *op, int side) {
  tt_put(p, side == LOWER ? " = (" : " to (");
  for (int loop = 0; loop < tt_affine_parallel_steps(op)->count; loop++) {
    tt_attr *bound = bound_of(op, side, loop);
    tt_put(p, loop ? ", " : "");
    tt_put(p, bound->count > 1 ? words[side] : "");
    tt_put(p, bound->count > 1 ? "(" : "");
    tt_put_applied_results(p, bound, bounds_operands(op, side));
    tt_put(p, bound->count > 1 ? ")" : "");
  }
  tt_put(p, ")");
}

void tt_affine_parallel_print(tt_printer *p, tt_op *op) {
  tt_attr *steps = tt_affine_parallel_steps(op), *reductions = tt_affine_parallel_reductions(op);
  tt_print_list(p, " ", tt_block_args(tt_affine_parallel_body(op)));
  print_side(p, op, LOWER);
  print_side(p, op, UPPER);
  bool has_steps = false;
  for (int i = 0; i < steps->count; i++)
    has_steps |= tt_attr_int(steps->items[i]) != 1;
  for (int i = 0; has_steps && i < steps->count; i++) {
    tt_put(p, i ? ", " : " step (");
    tt_put_int(p, tt_attr_int(steps->items[i]));
  }
  tt_put(p, has_steps ? ")" : "");
  for (int i = 0; i < reductions->count; i++) {
    tt_put(p, i ? "\", \"" : " reduce (\"");
    tt_put(p, reduction_names(tt_op_context(op))[reductions->items[i]->bits]);
  }
  tt_put(p, reductions->count ? "\")" : "");
  tt_print_results(p, op);
  tt_print_body(p, " ", &op->regions[0]);
  tt_put_attr_dict(p, op, NULL, "reductions lowerBoundsMap lowerBoundsGroups upperBoundsMap upperBoundsGroups steps");
}

/// -1 if `kind` is none for `type`.
static int combining_kind(int64_t kind, tt_type *type) {
  static const struct {
    tt_rmw_kind rmw;
    tt_combining_kind combining;
    bool on_floats;
  } kinds[] = {{TT_RMW_ADDF, TT_COMBINE_ADD, true},          {TT_RMW_ADDI, TT_COMBINE_ADD, false},
               {TT_RMW_MULF, TT_COMBINE_MUL, true},          {TT_RMW_MULI, TT_COMBINE_MUL, false},
               {TT_RMW_MAXIMUMF, TT_COMBINE_MAXIMUMF, true}, {TT_RMW_MINIMUMF, TT_COMBINE_MINIMUMF, true},
               {TT_RMW_MAXNUMF, TT_COMBINE_MAXNUMF, true},   {TT_RMW_MINNUMF, TT_COMBINE_MINNUMF, true},
               {TT_RMW_MAXS, TT_COMBINE_MAXSI, false},       {TT_RMW_MINS, TT_COMBINE_MINSI, false},
               {TT_RMW_MAXU, TT_COMBINE_MAXUI, false},       {TT_RMW_MINU, TT_COMBINE_MINUI, false},
               {TT_RMW_ANDI, TT_COMBINE_AND, false},         {TT_RMW_ORI, TT_COMBINE_OR, false},
               {TT_RMW_XORI, TT_COMBINE_XOR, false}};
  for (int i = 0; i < TT_COUNT(kinds) && !tt_is_tensor(type); i++)
    if (kinds[i].rmw == kind && (kinds[i].on_floats ? tt_is_float_like(type) : tt_is_integer_like(type)))
      return (int)kinds[i].combining;
  return -1;
}

static bool check_side(const tt_op *op, int side, int rank) {
  tt_attr *groups = bounds_groups(op, side);
  if (groups->kind != TT_ATTR_DENSE || !tt_is_integer_of(groups->type, 32) || groups->type->num_elements != rank)
    return tt_op_error(op, "%s needs both bounds for each of its %d loops", op->info->name, rank);
  int total = 0;
  for (int loop = 0; loop < rank; loop++) {
    if (!tt_check_range(op, "number of expressions in a bound", (int64_t)tt_dense_at(groups, loop), 1, TT_MAX_DIMS))
      return false;
    total += (int)tt_dense_at(groups, loop);
  }
  return tt_check_count(op, "expressions", bounds_map(op, side)->count, total);
}

bool tt_affine_parallel_verify(tt_op *op) {
  tt_attr *steps = tt_affine_parallel_steps(op), *reductions = tt_affine_parallel_reductions(op);
  if (!tt_check_range(op, "number of loops", steps->count, 0, TT_MAX_DIMS) || !check_side(op, LOWER, steps->count) ||
      !check_side(op, UPPER, steps->count) || !tt_check_count(op, "reductions", reductions->count, op->num_results) ||
      !tt_check_count(op, "operands", op->num_operands,
                      num_inputs(bounds_map(op, LOWER)) + num_inputs(bounds_map(op, UPPER))))
    return false;
  for (int i = 0; i < steps->count; i++)
    if (!tt_check_range(op, "step", tt_attr_int_or(steps->items[i], 0), 1, INT64_MAX))
      return false;
  for (int i = 0; i < op->num_results; i++)
    if (combining_kind(tt_attr_int_or(reductions->items[i], -1), op->results[i]->type) < 0)
      return tt_op_error(op, "reduction %d of %s cannot combine %s", i, op->info->name,
                         tt_type_text(op->results[i]->type));
  return tt_check_region(op, 0,
                         (tt_region_rule){tt_index_types(op, steps->count, TT_NO_VALUES), TT_AFFINE_YIELD,
                                          tt_types_in(op, tt_results(op)), false});
}

static tt_combining_kind kind_of_result(const tt_op *op, int i) {
  return (tt_combining_kind)combining_kind(tt_attr_int(tt_affine_parallel_reductions(op)->items[i]),
                                           op->results[i]->type);
}

/// A nest of no loops becomes one that runs once.
void tt_expand_affine_parallel(tt_builder *b, tt_op *op, tt_value **results) {
  tt_attr *steps = tt_affine_parallel_steps(op);
  int rank = TT_MAX(steps->count, 1);
  tt_value *lower[TT_MAX_DIMS], *upper[TT_MAX_DIMS], *step[TT_MAX_DIMS];
  for (int i = 0; i < steps->count; i++) {
    lower[i] = tt_affine_max(b, bound_of(op, LOWER, i), bounds_operands(op, LOWER));
    upper[i] = tt_affine_min(b, bound_of(op, UPPER, i), bounds_operands(op, UPPER));
    step[i] = tt_constant_index(b, tt_attr_int(steps->items[i]));
  }
  if (!steps->count) {
    lower[0] = tt_constant_index(b, 0);
    upper[0] = step[0] = tt_constant_index(b, 1);
  }
  for (int i = 0; i < op->num_results; i++) {
    tt_type *type = op->results[i]->type;
    bool sums = kind_of_result(op, i) == TT_COMBINE_ADD; // an empty sum is +0
    results[i] = sums ? tt_constant_bits(b, type, 0) : tt_neutral_value(b, kind_of_result(op, i), type);
  }
  tt_op *loop = tt_scf_parallel(b, (tt_values){lower, rank}, (tt_values){upper, rank}, (tt_values){step, rank},
                                (tt_values){results, op->num_results});
  tt_builder inside = tt_builder_at_end(loop->regions[0].first);
  tt_block *body = tt_affine_parallel_body(op);
  tt_scf_move_ops(&inside, body, (tt_values){inside.block->args, steps->count});
  tt_op *reduce = tt_scf_reduce(&inside, tt_operands(body->last), op->num_results);
  for (int i = 0; i < op->num_results; i++) {
    tt_block *pair = tt_add_block(&reduce->regions[i], TT_TYPES(results[i]->type, results[i]->type));
    inside = tt_builder_at_end(pair);
    tt_scf_reduce_return(&inside, tt_combine_values(&inside, kind_of_result(op, i), pair->args[0], pair->args[1]));
    results[i] = loop->results[i];
  }
}

// Linear indices. The basis may lack the outermost size, which bounds nothing.

static void parse_basis(tt_parser *p, tt_op_state *state, const char *word) {
  tt_resolve_indices(p, state->groups[0]);
  tt_expect(p, word);
  tt_parse_mixed(p, state, 1, "()");
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  state->results = tt_parse_types(p);
}

static void print_basis(tt_printer *p, const tt_op *op, const char *head) {
  tt_put(p, head);
  tt_put_mixed(p, op, 1);
  tt_put(p, ")");
  tt_put_attr_dict(p, op, NULL, "static_basis disjoint");
  tt_put(p, " : ");
  tt_put_value_types(p, tt_results(op));
}

void tt_affine_delinearize_index_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  parse_basis(p, state, "into");
}

void tt_affine_delinearize_index_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, op->operands[0]);
  print_basis(p, op, " into (");
}

void tt_affine_linearize_index_parse(tt_parser *p, tt_op_state *state) {
  if (tt_accept(p, "disjoint"))
    tt_state_set_attr(p, state, "disjoint", tt_unit_attr(tt_parser_context(p)));
  tt_expect(p, "[");
  state->groups[0] = tt_parse_operands(p);
  tt_expect(p, "]");
  parse_basis(p, state, "by");
}

void tt_affine_linearize_index_print(tt_printer *p, tt_op *op) {
  tt_put(p, tt_affine_linearize_index_disjoint(op) ? " disjoint [" : " [");
  tt_put_values(p, tt_operand_group(op, 0));
  print_basis(p, op, "] by (");
}

bool tt_affine_basis_verify(tt_op *op) {
  tt_mixed_list basis = tt_mixed_operands(op, 1);
  int count = op->kind == TT_AFFINE_LINEARIZE_INDEX ? tt_operand_group(op, 0).count : op->num_results;
  for (int i = 0; i < basis.count; i++)
    if (!basis.at[i].value && !tt_check_range(op, "size", basis.at[i].number, 1, INT64_MAX))
      return false;
  return tt_check_range(op, "number of indices", count, TT_MAX(basis.count, 1), basis.count + 1);
}

void tt_expand_delinearize(tt_builder *b, tt_op *op, tt_value **results) {
  tt_mixed_list basis = tt_mixed_operands(op, 1);
  tt_mixed rest = tt_mixed_of(op->operands[0]);
  for (int i = op->num_results - 1; i > 0; i--) {
    tt_mixed size = basis.at[--basis.count];
    results[i] = tt_mixed_value(b, tt_mixed_binary(b, TT_EXPR_MOD, rest, size));
    rest = tt_mixed_binary(b, TT_EXPR_FLOORDIV, rest, size);
  }
  results[0] = tt_mixed_value(b, rest);
}

void tt_expand_linearize(tt_builder *b, tt_op *op, tt_value **results) {
  tt_mixed_list basis = tt_mixed_operands(op, 1);
  tt_values indices = tt_operand_group(op, 0);
  tt_mixed sum = tt_mixed_of(indices.at[0]);
  for (int i = 1; i < indices.count; i++)
    sum = tt_mixed_add(b, tt_mixed_mul(b, sum, basis.at[basis.count - indices.count + i]), tt_mixed_of(indices.at[i]));
  results[0] = tt_mixed_value(b, sum);
}

// affine.vector_load and vector_store

bool tt_affine_vector_access_verify(tt_op *op) {
  bool stores = op->kind == TT_AFFINE_VECTOR_STORE;
  tt_type *vector = (stores ? op->operands[0] : tt_result(op))->type, *memref = op->operands[stores]->type;
  return tt_affine_access_verify(op) && tt_check_element(op, vector, memref) &&
         tt_check_range(op, "rank", vector->rank, 0, memref->rank);
}

void tt_expand_affine_vector_access(tt_builder *b, tt_op *op, tt_value **results) {
  bool stores = op->kind == TT_AFFINE_VECTOR_STORE;
  tt_attr *map = op->props[0];
  tt_value *indices[TT_MAX_DIMS];
  for (int d = 0; d < map->count; d++)
    indices[d] = tt_affine_apply(b, tt_affine_map(b->ctx, map->num_dims, map->num_symbols, 1, map->exprs + d),
                                 tt_operand_group(op, 1 + stores));
  if (stores)
    tt_vector_store(b, op->operands[0], op->operands[1], (tt_values){indices, map->count});
  else
    results[0] = tt_vector_load(b, tt_result(op)->type, op->operands[0], (tt_values){indices, map->count});
}
