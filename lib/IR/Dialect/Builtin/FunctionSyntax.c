// The syntax that the functions of all dialects share:
//   tt.func private @name(%x: i32 {...}) -> (f32 {...}) kernel attributes {...} {...}

#include "../GPU/Memory.h"
#include "tt/IR/Dialect/GPU.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Syntax.h"

#include <string.h>

/// The arguments or the results.
typedef struct parameters {
  tt_types types;
  struct {
    tt_attr **at;
    int count;
  } dicts;
  bool has_attrs;
} parameters;

static bool declares(tt_op_info *info, const char *name) {
  for (int i = 0; i < info->num_props; i++)
    if (!strcmp(info->props[i].name, name))
      return true;
  return false;
}

static tt_type *parse_parameter(tt_parser *p, parameters *list) {
  tt_type *type = tt_parse_type(p);
  tt_attr *dict = tt_parse_optional_dict(p);
  list->has_attrs |= dict && dict->count;
  TT_APPEND(p, list->types, tt_type *, type);
  TT_APPEND(p, list->dicts, tt_attr *, dict ? dict : tt_dict_attr(tt_parser_context(p), 0, NULL, NULL));
  return type;
}

/// Those of a declaration have no names.
static tt_arguments parse_arguments(tt_parser *p, parameters *inputs) {
  tt_arguments arguments = {0};
  tt_expect(p, "(");
  bool named = *tt_parser_position(p) == '%';
  for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ",")) {
    tt_argument argument = {.name = named ? tt_parse_argument_name(p) : NULL};
    if (named)
      tt_expect(p, ":");
    argument.type = parse_parameter(p, inputs);
    argument.location = tt_skip_location(p);
    if (named)
      TT_APPEND(p, arguments, tt_argument, argument);
  }
  tt_expect(p, ")");
  return arguments;
}

static void parse_results(tt_parser *p, parameters *results) {
  if (!tt_accept(p, "(")) {
    TT_APPEND(p, results->types, tt_type *, tt_parse_type(p));
    return;
  }
  for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ","))
    parse_parameter(p, results);
  tt_expect(p, ")");
}

static void set_dicts(tt_parser *p, tt_op_state *state, const char *name, const parameters *list) {
  if (list->has_attrs)
    tt_state_set_attr(p, state, name,
                      tt_list_attr(tt_parser_context(p), TT_ATTR_ARRAY, list->dicts.count, list->dicts.at));
}

void tt_function_parse(tt_parser *p, tt_op_state *state) {
  static const char *const visibilities[] = {"public", "private", "nested"};
  tt_context *ctx = tt_parser_context(p);
  int last = state->info->num_props - 1;
  if (state->info->kind == TT_LLVM_FUNC)
    state->props[last] = tt_parse_optional_case(p, &state->info->props[last]);
  for (int i = 0; i < TT_COUNT(visibilities); i++)
    if (tt_accept(p, visibilities[i]))
      tt_state_set_attr(p, state, "sym_visibility", tt_string_attr(ctx, visibilities[i]));
  tt_state_set_attr(p, state, "sym_name", tt_parse_symbol_name(p));

  parameters inputs = {0}, results = {0};
  tt_arguments arguments = parse_arguments(p, &inputs);
  if (tt_accept(p, "->"))
    parse_results(p, &results);
  tt_state_set_attr(p, state, "function_type", tt_type_attr(tt_function_type(ctx, inputs.types, results.types)));
  set_dicts(p, state, "arg_attrs", &inputs);
  set_dicts(p, state, "res_attrs", &results);
  if (state->info->kind == TT_GPU_FUNC)
    tt_parse_gpu_memory(p, state, &arguments);
  if (declares(state->info, "kernel") && tt_accept(p, "kernel"))
    tt_state_set_attr(p, state, "kernel", tt_unit_attr(ctx));
  if (declares(state->info, "function_control"))
    tt_state_set_attr(p, state, "function_control", tt_parse_attr(p));
  tt_parse_attr_dict(p, state, "attributes");

  tt_region *body = tt_add_region(p, state);
  if (*tt_parser_position(p) == '{')
    tt_parse_region(p, body, &arguments);
}

static tt_attr *dict_at(tt_attr *dicts, int index) {
  return dicts && index < dicts->count && dicts->items[index]->count ? dicts->items[index] : NULL;
}

static void print_parameters(tt_printer *p, tt_types types, tt_attr *dicts, const tt_block *entry) {
  for (int i = 0; i < types.count; i++) {
    tt_put(p, i ? ", " : "");
    if (entry) {
      tt_put_value(p, entry->args[i]);
      tt_put(p, ": ");
    }
    tt_put_type(p, types.at[i]);
    if (dict_at(dicts, i)) {
      tt_put(p, " ");
      tt_put_attr(p, dicts->items[i]);
    }
    if (entry)
      tt_put_location(p, entry->args[i]->loc);
  }
}

void tt_function_print(tt_printer *p, tt_op *op) {
  tt_attr *visibility = declares(op->info, "sym_visibility") ? tt_op_attr(op, "sym_visibility") : NULL;
  if (visibility) {
    tt_put(p, " ");
    tt_put(p, visibility->text);
  }
  if (op->kind == TT_LLVM_FUNC && tt_llvm_func_linkage(op) != TT_LINKAGE_EXTERNAL) {
    tt_put(p, " ");
    tt_put(p, op->info->props[op->info->num_props - 1].enumeration->cases[tt_llvm_func_linkage(op)]);
  }
  tt_put(p, " ");
  tt_put_symbol(p, tt_symbol_name(op));

  tt_type *signature = tt_function_signature(op);
  tt_put(p, "(");
  print_parameters(p, signature->inputs, tt_op_attr(op, "arg_attrs"), op->regions[0].first);
  tt_put(p, ")");
  if (signature->results.count) {
    tt_attr *dicts = tt_op_attr(op, "res_attrs");
    bool bare =
        signature->results.count == 1 && !dict_at(dicts, 0) && signature->results.at[0]->kind != TT_TYPE_FUNCTION;
    tt_put(p, bare ? " -> " : " -> (");
    print_parameters(p, signature->results, dicts, NULL);
    tt_put(p, bare ? "" : ")");
  }
  if (op->kind == TT_GPU_FUNC)
    tt_print_gpu_memory(p, op);
  if (declares(op->info, "kernel") && tt_op_attr(op, "kernel"))
    tt_put(p, " kernel");
  if (declares(op->info, "function_control")) {
    tt_put(p, " ");
    tt_put_attr(p, tt_op_attr(op, "function_control"));
  }

  tt_put_attr_dict(p, op, "attributes",
                   "sym_name sym_visibility function_type arg_attrs res_attrs kernel workgroup_attributions linkage "
                   "function_control");
  if (op->regions[0].first) {
    tt_put(p, " ");
    tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
  }
}
