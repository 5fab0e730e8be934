// The syntax of scf.parallel and scf.forall, and of their terminators.

#include "../LoopSyntax.h"
#include "tt/IR/Dialect/SCF.h"

void tt_scf_parallel_parse(tt_parser *p, tt_op_state *state) {
  tt_arguments counters = tt_parse_nest(p, state);
  if (tt_accept(p, "init")) {
    tt_expect(p, "(");
    state->groups[3] = tt_parse_operands(p);
    tt_expect(p, ")");
  }
  tt_parse_results(p, state);
  tt_resolve(p, state->groups[3], state->results);
  tt_parse_body(p, tt_add_region(p, state), counters, TT_SCF_REDUCE);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_parallel_print(tt_printer *p, tt_op *op) {
  tt_print_nest(p, op);
  if (op->num_results)
    tt_print_list(p, " init ", tt_scf_parallel_inits(op));
  tt_print_results(p, op);
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
  tt_put_attr_dict(p, op, NULL, "");
}

/// Up to LLVM 17 the type followed the parenthesis.
void tt_scf_reduce_parse(tt_parser *p, tt_op_state *state) {
  if (tt_accept(p, "(")) {
    state->groups[0] = tt_parse_operands(p);
    bool closed = tt_accept(p, ")");
    tt_expect(p, ":");
    tt_resolve(p, state->groups[0], tt_parse_types(p));
    if (!closed)
      tt_expect(p, ")");
  }
  for (int i = 0; i < state->groups[0].count; i++) {
    if (i)
      tt_expect(p, ",");
    tt_parse_region(p, tt_add_region(p, state), NULL);
  }
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_reduce_print(tt_printer *p, tt_op *op) {
  if (op->num_operands) {
    tt_put(p, "(");
    tt_put_values(p, tt_operands(op));
    tt_put(p, " : ");
    tt_put_value_types(p, tt_operands(op));
    tt_put(p, ")");
  }
  for (int r = 0; r < op->num_regions; r++) {
    tt_put(p, r ? ", " : " ");
    tt_put_region(p, &op->regions[r], 0);
  }
  tt_put_attr_dict(p, op, NULL, "");
}

static void parse_forall_bounds(tt_parser *p, tt_op_state *state, int rank) {
  static const char *const separators[] = {"=", "to", "step"};
  if (!tt_accept(p, "in")) {
    for (int i = 0; i < TT_COUNT(separators); i++) {
      tt_expect(p, separators[i]);
      tt_parse_mixed(p, state, i, "()");
    }
    return;
  }
  tt_parse_mixed(p, state, 1, "()");
  tt_mixed_list zeros = tt_mixed_repeat(TT_MIN(rank, TT_MAX_DIMS), 0), ones = tt_mixed_repeat(zeros.count, 1);
  tt_module *module = tt_implied_builder(p, NULL).module;
  tt_state_set_mixed(module, state, 0, &zeros);
  tt_state_set_mixed(module, state, 2, &ones);
}

void tt_scf_forall_parse(tt_parser *p, tt_op_state *state) {
  tt_arguments arguments = tt_parse_counters(p);
  int rank = arguments.count;
  parse_forall_bounds(p, state, rank);
  if (tt_accept(p, "shared_outs")) {
    state->groups[3] = tt_parse_assignments(p, &arguments);
    tt_parse_results(p, state);
    tt_type_assignments(p, state->groups[3], state->results, arguments.at + rank);
  }
  tt_region *body = tt_add_region(p, state);
  tt_parse_region(p, body, &arguments);
  if (!tt_parser_failed(p) && !(body->last->last && tt_has_trait(body->last->last, TT_TRAIT_TERMINATOR))) {
    tt_builder b = tt_implied_builder(p, body->last);
    tt_add_block(&tt_scf_forall_in_parallel(&b)->regions[0], TT_NO_TYPES);
  }
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_forall_print(tt_printer *p, tt_op *op) {
  static const char *const separators[] = {" = (", " to (", " step ("};
  tt_ints lower = tt_scf_forall_static_lower_bound(op), step = tt_scf_forall_static_step(op);
  bool normal = true;
  for (int i = 0; i < lower.count; i++)
    normal &= !lower.at[i] && step.at[i] == 1;
  const tt_block *body = tt_scf_forall_body(op);
  tt_print_list(p, " ", (tt_values){body->args, lower.count});
  for (int g = normal; g < 3 - normal; g++) {
    tt_put(p, normal ? " in (" : separators[g]);
    tt_put_mixed(p, op, g);
    tt_put(p, ")");
  }
  tt_print_assignments(p, " shared_outs(", body->args + lower.count, tt_scf_forall_outputs(op));
  tt_print_results(p, op);
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0],
                TT_HIDE_ARGUMENTS | (tt_scf_forall_in_parallel_body(body->last)->first ? 0 : TT_HIDE_TERMINATOR));
  tt_put_attr_dict(p, op, NULL, "staticLowerBound staticUpperBound staticStep");
}
