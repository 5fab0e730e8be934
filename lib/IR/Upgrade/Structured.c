// The names, syntax and attributes that the dialects of whole programs had from LLVM 14 to 21.

#include "../Dialect/Linalg/Named.h"
#include "Upgrades.h"

#include <string.h>

static tt_values one_value(tt_parser *p, tt_value *value) {
  tt_values values = TT_NO_VALUES;
  TT_APPEND(p, values, tt_value *, value);
  return values;
}

static tt_type *parse_tail(tt_parser *p, tt_op_state *state) {
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  return tt_parse_type(p);
}

/// Whether the group is one operand whose type is known and passes `test`.
static bool is_one(tt_values group, bool (*test)(tt_type *)) {
  return group.count == 1 && group.at[0]->type && test(group.at[0]->type);
}

// Linalg

/// `linalg.init_tensor [%n, 4] : tensor<?x4xf32>`
static void parse_init_tensor(tt_parser *p, tt_op_state *state) {
  tt_expect(p, "[");
  for (bool more = *tt_parser_position(p) != ']'; more; more = tt_accept(p, ",")) {
    if (*tt_parser_position(p) == '%')
      TT_APPEND(p, state->groups[0], tt_value *, tt_parse_operand(p).at[0]);
    else
      tt_parse_int(p);
  }
  tt_expect(p, "]");
  tt_resolve_indices(p, state->groups[0]);
  TT_APPEND(p, state->results, tt_type *, parse_tail(p, state));
}

/// `linalg.fill(%x, %init) : f32, tensor<4xf32> -> tensor<4xf32>`, and `linalg.copy` alike.
static void parse_fill_or_copy(tt_parser *p, tt_op_state *state) {
  for (int i = 0; i < 2; i++) {
    tt_expect(p, i ? "," : "(");
    state->groups[i] = tt_parse_operand(p);
  }
  tt_expect(p, ")");
  tt_resolve(p, state->groups[0], TT_TYPES(parse_tail(p, state)));
  tt_expect(p, ",");
  tt_resolve(p, state->groups[1], TT_TYPES(tt_parse_type(p)));
  if (tt_accept(p, "->"))
    state->results = tt_parse_result_types(p);
  tt_imply_structured_body(p, state);
}

/// A copy with permutations becomes a generic op.
static void upgrade_copy(tt_parser *p, tt_op_state *state, tt_builder *b) {
  tt_attr *maps[2];
  maps[0] = tt_state_take_attr(p, state, "inputPermutation");
  maps[1] = tt_state_take_attr(p, state, "outputPermutation");
  if ((!maps[0] && !maps[1]) || !is_one(state->groups[1], tt_is_tensor_or_memref))
    return;
  int rank = state->groups[1].at[0]->type->rank;
  for (int i = 0; i < 2; i++)
    maps[i] = maps[i] ? maps[i] : tt_identity_map(b->ctx, rank);
  state->info = tt_op_info_of(b->ctx, TT_LINALG_GENERIC);
  state->props[0] = tt_list_attr(b->ctx, TT_ATTR_ARRAY, 2, maps);
  state->props[1] = tt_iterator_types(b->ctx, rank, 0);
}

/// The generic form has enumerations in place of strings, and a "window" is a reduction.
static void upgrade_iterators(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)p;
  tt_attr *list = state->props[1];
  if (!list || list->kind != TT_ATTR_ARRAY || list->count > TT_MAX_DIMS)
    return;
  uint32_t reductions = 0;
  bool differs = false;
  for (int i = 0; i < list->count; i++) {
    const char *text = list->items[i]->text;
    bool is_window = !strcmp(text, "window");
    if (!strstr(text, "parallel") && !strstr(text, "reduction") && !is_window)
      return;
    differs |= is_window || list->items[i]->kind == TT_ATTR_OPAQUE;
    reductions |= (uint32_t)!strstr(text, "parallel") << i;
  }
  if (differs)
    state->props[1] = tt_iterator_types(b->ctx, list->count, reductions);
}

/// Up to LLVM 21 the body had no argument for the init.
static void upgrade_map(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)p, (void)b;
  tt_block *body = state->num_regions == 1 ? state->bodies[0]->first : NULL;
  if (body && body->num_args == state->groups[0].count && is_one(state->groups[1], tt_is_tensor_or_memref))
    tt_add_block_arg(body, state->groups[1].at[0]->type->element);
}

static void transpose_operand(tt_op_state *state, tt_context *ctx, int operand) {
  int batches = state->info->kind == TT_LINALG_BATCH_MATMUL;
  int64_t dims[3][3] = {{0, batches, batches + 2}, {0, batches + 2, batches + 1}, {0, batches, batches + 1}};
  tt_attr *maps[3];
  for (int i = 0; i < 3; i++) {
    int64_t *last = dims[i] + 1;
    int64_t positions[] = {0, last[i == operand], last[i != operand]};
    maps[i] = tt_projection_map(ctx, batches + 3, (tt_ints){positions + !batches, batches + 2});
  }
  state->props[0] = tt_list_attr(ctx, TT_ATTR_ARRAY, 3, maps);
}

static void upgrade_transpose_a(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)p;
  transpose_operand(state, b->ctx, 0);
}

static void upgrade_transpose_b(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)p;
  transpose_operand(state, b->ctx, 1);
}

static void parse_unsigned_matmul(tt_parser *p, tt_op_state *state) {
  tt_state_set_attr(p, state, "cast", tt_i32_attr(tt_parser_context(p), TT_LINALG_CAST_UNSIGNED));
  tt_structured_parse(p, state);
}

/// The case that an attribute such as `#linalg.unary_fn<exp>` names, else -1.
static int function_named(tt_context *ctx, tt_attr *attr) {
  const tt_enum_info *kinds = tt_op_info_of(ctx, TT_LINALG_ELEMENTWISE)->props[0].enumeration;
  const char *name = attr->kind == TT_ATTR_OPAQUE ? strchr(attr->text, '<') : NULL;
  for (int i = 0; name && i < kinds->count; i++)
    if (strlen(kinds->cases[i]) == strcspn(name + 1, ">") &&
        !strncmp(name + 1, kinds->cases[i], strlen(kinds->cases[i])))
      return i;
  return -1;
}

/// linalg.elemwise_unary and elemwise_binary cast their inputs, which may be scalars. They become generic ops.
static void parse_elemwise(tt_parser *p, tt_op_state *state) {
  tt_context *ctx = tt_parser_context(p);
  tt_parse_structured_operands(p, state);
  if (tt_accept(p, "->"))
    state->results = tt_parse_result_types(p);
  tt_attr *fun = tt_state_take_attr(p, state, "fun"), *cast = tt_state_take_attr(p, state, "cast"), *maps[3];
  tt_values inputs = state->groups[0];
  int fn = fun ? function_named(ctx, fun) : inputs.count == 1 ? TT_ELEMENTWISE_EXP : TT_ELEMENTWISE_ADD;
  if (fn < 0 || fn == TT_ELEMENTWISE_SELECT || inputs.count != 1 + (fn >= TT_ELEMENTWISE_ADD) ||
      !is_one(state->groups[1], tt_is_tensor_or_memref))
    tt_parse_error(p, tt_parser_op_start(p), "this op needs a known function, its inputs, and one init");
  if (tt_parser_failed(p))
    return;
  int rank = state->groups[1].at[0]->type->rank;
  for (int i = 0; i <= inputs.count; i++)
    maps[i] = i < inputs.count && !inputs.at[i]->type->rank ? tt_affine_map(ctx, rank, 0, 0, NULL)
                                                            : tt_identity_map(ctx, rank);
  state->props[0] = tt_list_attr(ctx, TT_ATTR_ARRAY, inputs.count + 1, maps);
  state->props[1] = tt_iterator_types(ctx, rank, 0);
  tt_block *body = tt_add_structured_body(tt_add_region(p, state), inputs, state->groups[1]);
  bool is_unsigned = cast && cast->kind == TT_ATTR_OPAQUE && strstr(cast->text, "cast_unsigned");
  if (!tt_build_casting_body(tt_implied_builder(p, body), (tt_elementwise_kind)fn, is_unsigned))
    tt_parse_error(p, tt_parser_op_start(p), "this function cannot work on the types of these elements");
}

// Tensors and buffers

/// linalg.pad_tensor ended with linalg.yield.
static void upgrade_pad(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)b;
  tt_op *last = state->num_regions == 1 && state->bodies[0]->last ? state->bodies[0]->last->last : NULL;
  if (!last || last->kind != TT_LINALG_YIELD || last->num_operands != 1)
    return;
  tt_builder inside = tt_implied_builder(p, last->block);
  tt_tensor_yield(&inside, last->operands[0]);
  tt_erase_op(last);
}

static tt_value *emit_index(tt_builder *b, int64_t number) {
  tt_type *index = tt_index_type(b->ctx);
  return tt_emit(b, TT_ARITH_CONSTANT, index, TT_NO_VALUES, tt_number_attr(index, (uint64_t)number));
}

/// Up to LLVM 18 there was no output_shape, and a group had at most one dynamic size.
static void upgrade_expand_shape(tt_parser *p, tt_op_state *state, tt_builder *b) {
  tt_attr *groups = state->props[0];
  if (state->props[1] || !groups || groups->kind != TT_ATTR_ARRAY || state->results.count != 1 ||
      !is_one(state->groups[0], tt_is_tensor_or_memref))
    return;
  tt_type *type = state->results.at[0], *index = tt_index_type(b->ctx);
  tt_value *source = state->groups[0].at[0];
  state->props[1] = tt_int_array_attr(tt_i64(b->ctx), (tt_ints){type->shape, type->rank});
  for (int g = 0, d = 0; g < groups->count; g++) {
    int64_t known = 1;
    bool dynamic = false;
    for (int k = 0; k < groups->items[g]->count && d < type->rank; k++, d++) {
      dynamic |= type->shape[d] == TT_DYNAMIC;
      known = type->shape[d] == TT_DYNAMIC ? known : tt_size_product(known, type->shape[d]);
    }
    if (!dynamic)
      continue;
    tt_value *size = tt_emit(b, tt_is_memref(source->type) ? TT_MEMREF_DIM : TT_TENSOR_DIM, index,
                             TT_VALUES(source, emit_index(b, g)), NULL);
    if (known != 1)
      size = tt_emit(b, TT_ARITH_DIVUI, index, TT_VALUES(size, emit_index(b, known)), NULL);
    TT_APPEND(p, state->groups[1], tt_value *, size);
  }
}

/// Up to LLVM 19 only the memref's type was spelled.
static void parse_to_memref(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  if (tt_accept(p, "read_only"))
    tt_state_set_attr(p, state, "read_only", tt_unit_attr(tt_parser_context(p)));
  tt_type *type = parse_tail(p, state);
  if (tt_accept(p, "to"))
    type = tt_parse_type(p);
  TT_APPEND(p, state->results, tt_type *, type);
  if (tt_is_any_memref(type))
    tt_resolve(p, state->groups[0], TT_TYPES(tt_tensor_like(type)));
}

static void parse_tensor_store(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_expect(p, ",");
  state->groups[1] = tt_parse_operand(p);
  tt_resolve(p, state->groups[1], TT_TYPES(parse_tail(p, state)));
  tt_state_set_attr(p, state, "writable", tt_unit_attr(tt_parser_context(p)));
}

// Constants and vectors

static void parse_index_constant(tt_parser *p, tt_op_state *state) {
  tt_context *ctx = tt_parser_context(p);
  char first = *tt_parser_position(p);
  tt_type *type = first == 't' || first == 'f' ? tt_i1(ctx) : tt_index_type(ctx);
  state->props[0] = tt_number_attr(type, tt_parse_number_bits(p, type));
  tt_parse_attr_dict(p, state, NULL);
  TT_APPEND(p, state->results, tt_type *, type);
}

/// `splat %x : type`, for a vector or a tensor.
static void parse_splat(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_type *type = parse_tail(p, state);
  TT_APPEND(p, state->results, tt_type *, type);
  if (tt_is_tensor(type))
    state->info = tt_op_info_of(type->ctx, TT_TENSOR_SPLAT);
}

/// `vector.extract %v[0] : vector<4xf32>`
static void parse_extract(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_parse_mixed(p, state, 1, "[]");
  tt_type *type = parse_tail(p, state);
  tt_resolve(p, state->groups[0], TT_TYPES(type));
  TT_APPEND(p, state->results, tt_type *, tt_is_vector(type) ? tt_subvector_type(type, state->props[0]->count) : type);
}

/// `vector.extractelement %v[%i : i32] : vector<4xf32>`, and insertelement alike.
static void parse_element_access(tt_parser *p, tt_op_state *state) {
  bool inserts = state->info->kind == TT_VECTOR_INSERT;
  for (int i = 0; i <= inserts; i++) {
    state->groups[i] = tt_parse_operand(p);
    tt_expect(p, i < inserts ? "," : "[");
  }
  if (!tt_accept(p, "]")) {
    state->groups[1 + inserts] = tt_parse_operand(p);
    tt_expect(p, ":");
    tt_resolve(p, state->groups[1 + inserts], TT_TYPES(tt_parse_type(p)));
    tt_expect(p, "]");
  }
  tt_type *type = parse_tail(p, state);
  tt_resolve(p, state->groups[inserts], TT_TYPES(type));
  TT_APPEND(p, state->results, tt_type *, inserts ? type : tt_element_type(type));
}

static void upgrade_element_access(tt_parser *p, tt_op_state *state, tt_builder *b) {
  tt_values *position = &state->groups[state->info->num_operand_groups - 1];
  state->props[0] = tt_int_array_attr(tt_i64(b->ctx), (tt_ints){(int64_t[]){TT_DYNAMIC}, position->count > 0});
  if (position->count == 1 && position->at[0]->type->kind != TT_TYPE_INDEX)
    *position = one_value(p, tt_emit(b, TT_ARITH_INDEX_CAST, tt_index_type(b->ctx), *position, NULL));
}

/// Up to LLVM 17 the body had an scf.reduce for each result, and ended with scf.yield.
static void upgrade_parallel(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)b;
  tt_block *body = state->num_regions == 1 ? state->bodies[0]->last : NULL;
  if (!body || !body->last)
    return;
  if (body->last->kind == TT_SCF_YIELD && !body->last->num_operands)
    tt_erase_op(body->last);
  tt_op_state merged = {.info = tt_op_info_of(b->ctx, TT_SCF_REDUCE)};
  TT_FOR_OPS_SAFE (op, body) {
    if (op->kind != TT_SCF_REDUCE || op->num_operands != op->num_regions)
      continue;
    if (!op->next && !merged.num_regions)
      return;
    for (int i = 0; i < op->num_operands; i++) {
      TT_APPEND(p, merged.groups[0], tt_value *, op->operands[i]);
      tt_move_blocks(&op->regions[i], tt_add_region(p, &merged));
    }
    tt_erase_op(op);
  }
  tt_builder inside = tt_implied_builder(p, body);
  tt_build(&inside, &merged);
}

// GPU

/// The generic form names both symbols in one attribute, `@module::@kernel`.
static void upgrade_launch_func(tt_parser *p, tt_op_state *state, tt_builder *b) {
  (void)p;
  tt_attr *both = state->props[1];
  const char *middle = both && both->kind == TT_ATTR_OPAQUE && !state->props[0] ? strstr(both->text, "::@") : NULL;
  if (!middle || *both->text != '@')
    return;
  state->props[0] = tt_text_attr(b->ctx, TT_ATTR_SYMBOL, both->text + 1, (size_t)(middle - both->text) - 1);
  state->props[1] = tt_symbol_attr(b->ctx, middle + strlen("::@"));
}

const tt_old_op tt_old_structured_ops[] = {
    {"std.return", TT_FUNC_RETURN, NULL, NULL},
    {"std.call", TT_FUNC_CALL, NULL, NULL},
    {"call_indirect", TT_FUNC_CALL_INDIRECT, NULL, NULL},
    {"constant", TT_FUNC_CONSTANT, NULL, NULL},
    {"std.br", TT_CF_BR, NULL, NULL},
    {"std.cond_br", TT_CF_COND_BR, NULL, NULL},
    {"switch", TT_CF_SWITCH, NULL, NULL},
    {"assert", TT_CF_ASSERT, NULL, NULL},
    {"std.assert", TT_CF_ASSERT, NULL, NULL},
    {"std.select", TT_ARITH_SELECT, NULL, NULL},
    {"unrealized_conversion_cast", TT_BUILTIN_UNREALIZED_CONVERSION_CAST, NULL, NULL},
    {"index.constant", TT_ARITH_CONSTANT, parse_index_constant, NULL},
    {"index.bool.constant", TT_ARITH_CONSTANT, parse_index_constant, NULL},
    {"linalg.init_tensor", TT_TENSOR_EMPTY, parse_init_tensor, NULL},
    {"linalg.pad_tensor", TT_TENSOR_PAD, NULL, upgrade_pad},
    {"linalg.tensor_collapse_shape", TT_TENSOR_COLLAPSE_SHAPE, NULL, NULL},
    {"linalg.tensor_expand_shape", TT_TENSOR_EXPAND_SHAPE, NULL, upgrade_expand_shape},
    {"linalg.matmul_unsigned", TT_LINALG_MATMUL, parse_unsigned_matmul, NULL},
    {"linalg.matmul_transpose_a", TT_LINALG_MATMUL, NULL, upgrade_transpose_a},
    {"linalg.matmul_transpose_b", TT_LINALG_MATMUL, NULL, upgrade_transpose_b},
    {"linalg.batch_matmul_transpose_a", TT_LINALG_BATCH_MATMUL, NULL, upgrade_transpose_a},
    {"linalg.batch_matmul_transpose_b", TT_LINALG_BATCH_MATMUL, NULL, upgrade_transpose_b},
    {"linalg.elemwise_unary", TT_LINALG_GENERIC, parse_elemwise, NULL},
    {"linalg.elemwise_binary", TT_LINALG_GENERIC, parse_elemwise, NULL},
    {"tensor.pack", TT_LINALG_PACK, NULL, NULL},
    {"tensor.unpack", TT_LINALG_UNPACK, NULL, NULL},
    {"bufferization.to_memref", TT_BUFFERIZATION_TO_BUFFER, parse_to_memref, NULL},
    {"memref.tensor_store", TT_BUFFERIZATION_MATERIALIZE_IN_DESTINATION, parse_tensor_store, NULL},
    {"splat", TT_VECTOR_BROADCAST, parse_splat, NULL},
    {"vector.splat", TT_VECTOR_BROADCAST, parse_splat, NULL},
    {"vector.extractelement", TT_VECTOR_EXTRACT, parse_element_access, upgrade_element_access},
    {"vector.insertelement", TT_VECTOR_INSERT, parse_element_access, upgrade_element_access},
    {NULL, TT_VECTOR_EXTRACT, parse_extract, NULL},
    {NULL, TT_VECTOR_CONTRACT, NULL, upgrade_iterators},
    {NULL, TT_LINALG_GENERIC, NULL, upgrade_iterators},
    {NULL, TT_LINALG_MAP, NULL, upgrade_map},
    {NULL, TT_LINALG_FILL, parse_fill_or_copy, NULL},
    {NULL, TT_LINALG_COPY, parse_fill_or_copy, upgrade_copy},
    {NULL, TT_TENSOR_EXPAND_SHAPE, NULL, upgrade_expand_shape},
    {NULL, TT_MEMREF_EXPAND_SHAPE, NULL, upgrade_expand_shape},
    {NULL, TT_SCF_PARALLEL, NULL, upgrade_parallel},
    {NULL, TT_GPU_LAUNCH_FUNC, NULL, upgrade_launch_func},
    {0},
};
