// The names, syntax and attributes of Triton 2 and of the MLIR releases that it was built on.

#include "Upgrades.h"
#include "tt/IR/Dialect/Compound.h"
#include "tt/IR/Verifier.h"

#include <string.h>

tt_value *tt_emit(tt_builder *b, int kind, tt_type *type, tt_values operands, tt_attr *prop) {
  tt_op_state state = {.info = tt_op_info_of(b->ctx, kind), .results = {&type, 1}, .props = {prop}};
  for (int i = 0; i < operands.count; i++)
    state.groups[i] = (tt_values){operands.at + i, 1};
  return tt_result(tt_build(b, &state));
}

void tt_become(tt_parser *p, tt_op_state *state, int kind, tt_value *operand) {
  *state = (tt_op_state){
      .info = tt_op_info_of(tt_parser_context(p), kind), .results = state->results, .attrs = state->attrs};
  TT_APPEND(p, state->groups[0], tt_value *, operand);
}

static void retype_values(tt_values values, tt_type_change *change) {
  for (int i = 0; i < values.count; i++)
    values.at[i]->type = change(values.at[i]->type);
}

static tt_types retyped(tt_types types, tt_type_change *change, tt_arena *arena) {
  tt_type **all = TT_NEW_ARRAY(arena, tt_type *, types.count);
  for (int i = 0; i < types.count; i++)
    all[i] = change(types.at[i]);
  return (tt_types){all, types.count};
}

void tt_retype(tt_op *op, tt_type_change *change, tt_arena *arena) {
  retype_values(tt_results(op), change);
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      retype_values(tt_block_args(block), change);
  tt_attr *signature = tt_has_trait(op, TT_TRAIT_FUNCTION) ? tt_op_attr(op, "function_type") : NULL;
  if (!signature || signature->kind != TT_ATTR_TYPE || signature->type->kind != TT_TYPE_FUNCTION)
    return;
  tt_types inputs = retyped(signature->type->inputs, change, arena);
  tt_types results = retyped(signature->type->results, change, arena);
  tt_set_attr(op, "function_type", tt_type_attr(tt_function_type(tt_op_context(op), inputs, results)));
}

static void set_default(tt_parser *p, tt_op_state *state, const char *name, tt_attr *value) {
  for (int i = 0; i < state->info->num_props; i++)
    if (!state->props[i] && !strcmp(state->info->props[i].name, name))
      tt_state_set_attr(p, state, name, value);
}

/// Deals the operands to today's groups, in order.
static void deal_operands(tt_parser *p, tt_op_state *state, tt_values operands, const char *at) {
  for (int g = 0; g < state->info->num_operand_groups && operands.count; g++) {
    int count = state->info->groups[g].arity == TT_VARIADIC ? operands.count : 1;
    state->groups[g] = (tt_values){operands.at, count};
    operands = (tt_values){operands.at + count, operands.count - count};
  }
  if (operands.count)
    tt_parse_error(p, at, "%s has too many operands", state->info->name);
}

/// Without an arrow, the last type is that of the result or of the stored value. The checks keep a mistake in today's
/// syntax from passing for the old.
static void apply_lone_type(tt_parser *p, tt_op_state *state, tt_types types, const char *at) {
  int kind = state->info->kind;
  tt_types last = {types.at + types.count - 1, 1};
  tt_type *pointers = state->groups[0].count ? state->groups[0].at[0]->type : NULL;
  if (kind == TT_TRITON_STORE)
    tt_resolve(p, state->groups[1], last);
  else
    state->results = last;
  if (types.count > 1 && (kind != TT_TRITON_STORE || types.at[0] != pointers))
    tt_parse_error(p, at, "%s lists too many types", state->info->name);
  if (kind == TT_TRITON_ADDPTR)
    tt_resolve(p, state->groups[0], last);
  else if (pointers && tt_pointee_like(pointers) != last.at[0])
    tt_parse_error(p, at, "the type after %s must be the one that its pointers point to", state->info->name);
}

/// Reads `operands attr-dict : types`, where the types are a function type, or a list and perhaps `-> type`.
static void parse_plain(tt_parser *p, tt_op_state *state) {
  const char *at = tt_parser_position(p);
  tt_values operands = tt_parse_operands(p);
  deal_operands(p, state, operands, at);
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  if (*tt_parser_position(p) == '(') {
    tt_type *signature = tt_parse_function_type(p);
    tt_resolve(p, operands, signature->inputs);
    state->results = signature->results;
    return;
  }
  tt_types types = tt_parse_types(p);
  if (tt_accept(p, "->")) {
    // A load through a block pointer lists only that.
    tt_resolve(p, (tt_values){operands.at, TT_MIN(operands.count, types.count)}, types);
    state->results = tt_parse_result_types(p);
  } else {
    apply_lone_type(p, state, types, at);
  }
}

static void parse_printf(tt_parser *p, tt_op_state *state) {
  tt_state_set_attr(p, state, "prefix", tt_parse_attr(p));
  tt_parse_attr_dict(p, state, NULL);
  tt_accept(p, ":");
  state->groups[0] = tt_parse_operands(p);
  if (state->groups[0].count) {
    tt_expect(p, ":");
    tt_resolve(p, state->groups[0], tt_parse_types(p));
  }
}

static void upgrade_print(tt_parser *p, tt_op_state *state, tt_builder *b) {
  tt_ints signs = {0};
  for (int i = 0; i < state->groups[0].count; i++) {
    tt_type *type = state->groups[0].at[i]->type;
    TT_APPEND(p, signs, int64_t, type && tt_is_integer_like(type) && !tt_is_bool_like(type));
  }
  set_default(p, state, "hex", tt_bool_attr(b->ctx, false));
  set_default(p, state, "isSigned", tt_int_array_attr(tt_i32(b->ctx), signs));
}

static void upgrade_atomic(tt_parser *p, tt_op_state *state, tt_builder *b) {
  set_default(p, state, "sem", tt_i32_attr(b->ctx, TT_SEMANTIC_ACQ_REL));
  set_default(p, state, "scope", tt_i32_attr(b->ctx, TT_SCOPE_GPU));
}

static void upgrade_pure_call(tt_parser *p, tt_op_state *state, tt_builder *b) {
  set_default(p, state, "pure", tt_bool_attr(b->ctx, true));
}

static void upgrade_impure_call(tt_parser *p, tt_op_state *state, tt_builder *b) {
  set_default(p, state, "pure", tt_bool_attr(b->ctx, false));
}

static void upgrade_trans(tt_parser *p, tt_op_state *state, tt_builder *b) {
  set_default(p, state, "order", tt_int_array_attr(tt_i32(b->ctx), TT_INTS(1, 0)));
}

static void upgrade_broadcast(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)b;
  tt_value *source = state->groups[0].count ? state->groups[0].at[0] : NULL;
  if (source && source->type && !tt_is_tensor(source->type))
    tt_become(p, state, TT_TRITON_SPLAT, source);
}

static void upgrade_dot(tt_parser *p, tt_op_state *state, tt_builder *b) {
  static const char *const flags[] = {"transA", "transB"};
  if (tt_attr_int_or(tt_state_take_attr(p, state, "allowTF32"), 0))
    set_default(p, state, "inputPrecision", tt_i32_attr(b->ctx, TT_PRECISION_TF32));
  for (int i = 0; i < TT_COUNT(flags); i++) {
    tt_type *type = state->groups[i].count ? state->groups[i].at[0]->type : NULL;
    if (!tt_attr_int_or(tt_state_take_attr(p, state, flags[i]), 0) || !type || type->rank != 2)
      continue;
    type = tt_tensor_type(2, (int64_t[]){type->shape[1], type->shape[0]}, type->element, NULL);
    tt_value *transposed =
        tt_emit(b, TT_TRITON_TRANS, type, state->groups[i], tt_int_array_attr(tt_i32(b->ctx), TT_INTS(1, 0)));
    state->groups[i] = TT_NO_VALUES;
    TT_APPEND(p, state->groups[i], tt_value *, transposed);
  }
}

/// Triton numbers "all" 0xFFFF, which shows only in generic form.
static void upgrade_clampf(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)p;
  if (tt_attr_int_or(state->props[0], 0) == UINT16_MAX)
    state->props[0] = tt_i32_attr(b->ctx, TT_PROPAGATE_ALL);
}

static void parse_alloc_tensor(tt_parser *p, tt_op_state *state) {
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  state->results = tt_parse_result_types(p);
}

static const tt_old_op ops[] = {
    {"func", TT_FUNC_FUNC, NULL, NULL},
    {"builtin.func", TT_FUNC_FUNC, NULL, NULL},
    {"return", TT_FUNC_RETURN, NULL, NULL},
    {"call", TT_FUNC_CALL, NULL, NULL},
    {"br", TT_CF_BR, NULL, NULL},
    {"cond_br", TT_CF_COND_BR, NULL, NULL},
    {"select", TT_ARITH_SELECT, NULL, NULL},
    {"arith.maxf", TT_ARITH_MAXIMUMF, NULL, NULL},
    {"arith.minf", TT_ARITH_MINIMUMF, NULL, NULL},
    {"math.abs", TT_MATH_ABSF, NULL, NULL},
    {"tt.view", TT_TRITON_RESHAPE, parse_plain, NULL},
    {"tt.ext_elemwise", TT_TRITON_EXTERN_ELEMENTWISE, parse_plain, upgrade_pure_call},
    {"tt.pure_extern_elementwise", TT_TRITON_EXTERN_ELEMENTWISE, parse_plain, upgrade_pure_call},
    {"tt.impure_extern_elementwise", TT_TRITON_EXTERN_ELEMENTWISE, parse_plain, upgrade_impure_call},
    {"tt.printf", TT_TRITON_PRINT, parse_printf, upgrade_print},
    {"triton_gpu.cmpi", TT_ARITH_CMPI, NULL, NULL},
    {"triton_gpu.cmpf", TT_ARITH_CMPF, NULL, NULL},
    {"triton_gpu.select", TT_ARITH_SELECT, NULL, NULL},
    {"triton_gpu.convert_layout", TT_TTG_CONVERT_LAYOUT, parse_plain, NULL},
    {"triton_gpu.alloc_tensor", TT_TTG_LOCAL_ALLOC, parse_alloc_tensor, NULL},
    {"triton_gpu.async_commit_group", TT_TTG_ASYNC_COMMIT_GROUP, NULL, NULL},
    {"triton_gpu.async_wait", TT_TTG_ASYNC_WAIT, NULL, NULL},
    {TT_INSERT_SLICE_ASYNC, TT_UNKNOWN_OP, parse_plain, NULL},
    {NULL, TT_TRITON_PRINT, NULL, upgrade_print},
    {NULL, TT_TRITON_GET_PROGRAM_ID, parse_plain, NULL},
    {NULL, TT_TRITON_GET_NUM_PROGRAMS, parse_plain, NULL},
    {NULL, TT_TRITON_ADDPTR, parse_plain, NULL},
    {NULL, TT_TRITON_LOAD, parse_plain, tt_upgrade_cache_policy},
    {NULL, TT_TRITON_STORE, parse_plain, tt_upgrade_cache_policy},
    {NULL, TT_TRITON_SPLAT, parse_plain, NULL},
    {NULL, TT_TRITON_EXPAND_DIMS, parse_plain, NULL},
    {NULL, TT_TRITON_CAT, parse_plain, NULL},
    {NULL, TT_TRITON_BROADCAST, parse_plain, upgrade_broadcast},
    {NULL, TT_TRITON_TRANS, parse_plain, upgrade_trans},
    {NULL, TT_TRITON_REDUCE, parse_plain, tt_upgrade_reduce},
    {NULL, TT_TRITON_FP_TO_FP, NULL, tt_upgrade_fp_to_fp},
    {NULL, TT_TRITON_ATOMIC_RMW, NULL, upgrade_atomic},
    {NULL, TT_TRITON_ATOMIC_CAS, NULL, upgrade_atomic},
    {NULL, TT_TRITON_DOT, NULL, upgrade_dot},
    {NULL, TT_TRITON_CLAMPF, NULL, upgrade_clampf},
    {0},
};

static const tt_old_op *const tables[] = {ops, tt_other_triton_ops, tt_old_structured_ops, NULL};

static const tt_old_type types[] = {{"!tt.f8", 8}};

static void rename_warps(tt_op *module) {
  tt_attr *warps = module->kind == TT_BUILTIN_MODULE ? tt_op_attr(module, "triton_gpu.num-warps") : NULL;
  if (!warps)
    return;
  tt_set_attr(module, TT_NUM_WARPS_ATTR, warps);
  tt_set_attr(module, "triton_gpu.num-warps", NULL);
}

static bool expand_masks(tt_module *module) {
  if (!tt_verify(module->op))
    return false;
  for (tt_op **op = tt_collect_ops(module->op, &module->arena); *op; op++)
    if ((*op)->kind == TT_VECTOR_MASK)
      tt_expand_compound(*op);
  return true;
}

static bool finish(tt_module *module) {
  bool has_masks = false;
  for (tt_op *op = module->op; op; op = tt_next_nested_op(module->op, op)) {
    has_masks |= op->kind == TT_VECTOR_MASK;
    rename_warps(op);
    if (op->attrs && tt_has_trait(op, TT_TRAIT_STRUCTURED)) // MLIR's cache shows in generic form
      tt_set_attr(op, "linalg.memoized_indexing_maps", NULL);
  }
  tt_upgrade_functions(module);
  return tt_upgrade_shared_tensors(module) && (!has_masks || expand_masks(module));
}

tt_dialect tt_upgrade_dialect = {.name = "upgrade",
                                 .id = TT_MAX_DIALECTS - 1,
                                 .upgrades = &(const tt_upgrades){tables, types, TT_COUNT(types), finish}};
