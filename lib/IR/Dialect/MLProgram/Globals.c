// The syntax and rules of globals: ml_program.global private mutable @name(dense<0> : tensor<i64>) : tensor<i64>

#include "../Checks.h"
#include "tt/IR/Syntax.h"

void tt_ml_program_global_parse(tt_parser *p, tt_op_state *state) {
  static const char *const visibilities[] = {"public", "private", "nested"};
  tt_context *ctx = tt_parser_context(p);
  for (int i = 0; i < TT_COUNT(visibilities); i++)
    if (tt_accept(p, visibilities[i]))
      tt_state_set_attr(p, state, "sym_visibility", tt_string_attr(ctx, visibilities[i]));
  if (tt_accept(p, "mutable"))
    tt_state_set_attr(p, state, "is_mutable", tt_unit_attr(ctx));
  tt_state_set_attr(p, state, "sym_name", tt_parse_symbol_name(p));
  if (tt_accept(p, "(")) {
    tt_state_set_attr(p, state, "value", tt_parse_attr(p));
    tt_expect(p, ")");
  }
  tt_expect(p, ":");
  tt_state_set_attr(p, state, "type", tt_type_attr(tt_parse_type(p)));
  tt_parse_attr_dict(p, state, NULL);
}

void tt_ml_program_global_print(tt_printer *p, tt_op *op) {
  const char *visibility = tt_ml_program_global_sym_visibility(op);
  tt_put(p, " ");
  tt_put(p, visibility ? visibility : "public");
  tt_put(p, tt_ml_program_global_is_mutable(op) ? " mutable " : " ");
  tt_put_symbol(p, tt_symbol_name(op));
  if (tt_ml_program_global_value(op)) {
    tt_put(p, "(");
    tt_put_attr(p, tt_ml_program_global_value(op));
    tt_put(p, ")");
  }
  tt_put(p, " : ");
  tt_put_type(p, tt_ml_program_global_type(op));
  tt_put_attr_dict(p, op, NULL, "sym_name sym_visibility is_mutable value type");
}

bool tt_ml_program_global_verify(tt_op *op) {
  tt_attr *value = tt_ml_program_global_value(op);
  if (!value)
    return tt_ml_program_global_is_mutable(op) || tt_op_error(op, "a global that is not mutable needs a value");
  if (value->kind != TT_ATTR_DENSE && value->kind != TT_ATTR_NUMBER)
    return tt_op_error(op, "the value of %s must be a number or dense", op->info->name);
  tt_type *type = tt_ml_program_global_type(op);
  return value->type->kind == type->kind ? tt_check_compatible(op, value->type, type)
                                         : tt_check_type(op, "value", value->type, type);
}

bool tt_ml_program_access_verify(tt_op *op) {
  const tt_op *global = tt_check_symbol(op, op->props[0]->text, TT_ML_PROGRAM_GLOBAL);
  if (!global)
    return false;
  bool is_mutable = tt_ml_program_global_is_mutable(global);
  if (op->kind == (is_mutable ? TT_ML_PROGRAM_GLOBAL_LOAD_CONST : TT_ML_PROGRAM_GLOBAL_STORE))
    return tt_op_error(op, "%s needs a global that is %s", op->info->name, is_mutable ? "not mutable" : "mutable");
  return tt_check_type(op, "value", (op->num_results ? tt_result(op) : op->operands[0])->type,
                       tt_ml_program_global_type(global));
}
