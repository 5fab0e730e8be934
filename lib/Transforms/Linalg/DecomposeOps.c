// Rewrites the ops that make a tensor in a way of their own, such as pad, concat, pack and softmax, as structured ops,
// slices and reshapes. The globals of ml_program become constants or memref globals, and compound ops are expanded.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Dialect/Compound.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Passes.h"

#include <math.h>

static tt_value *filled(tt_builder *b, tt_value *scalar, tt_value *init) {
  return tt_result(tt_linalg_fill(b, scalar, init));
}

static tt_value *empty_of(tt_builder *b, tt_mixed_list sizes, tt_type *type) {
  for (int d = 0; d < type->rank; d++)
    if (type->shape[d] != TT_DYNAMIC)
      sizes.at[d] = tt_static(type->shape[d]);
  return tt_empty_tensor(b, sizes, type->element);
}

static tt_builder inside(tt_op *generic) { return tt_builder_at_end(generic->regions[0].first); }

static tt_value *finish(tt_builder *body, tt_value *value) {
  tt_linalg_yield(body, TT_VALUES(value));
  return tt_result(body->block->region->op);
}

/// Sets each element of `init` to what `block` yields from its indices.
static tt_value *generated(tt_builder *b, tt_block *block, tt_value *init) {
  tt_attr *map = tt_identity_map(b->ctx, init->type->rank);
  tt_builder body = inside(tt_linalg_generic(b, TT_NO_VALUES, TT_VALUES(init), &map, 0));
  for (int d = 0; d < block->num_args; d++)
    tt_replace_all_uses(block->args[d], tt_linalg_index(&body, d));
  tt_scf_move_ops(&body, block, TT_NO_VALUES);
  return finish(&body, block->last->operands[0]);
}

static tt_value *decompose_pad(tt_builder *b, tt_op *op) {
  tt_value *source = tt_tensor_pad_source(op), *padding = tt_padding_value(op);
  tt_mixed_list low = tt_tensor_pad_low(op), high = tt_tensor_pad_high(op), inner = tt_dims(b, source), outer = inner;
  for (int d = 0; d < inner.count; d++)
    outer.at[d] = tt_mixed_add(b, tt_mixed_add(b, low.at[d], inner.at[d]), high.at[d]);
  if (padding && tt_is_defined_within(padding, op))
    tt_move_before(padding->op, op);
  tt_value *whole = empty_of(b, outer, tt_result(op)->type);
  whole = padding ? filled(b, padding, whole) : generated(b, tt_tensor_pad_body(op), whole);
  tt_slice slice = tt_box(low, inner);
  return tt_insert_slice(b, source, whole, &slice);
}

static tt_value *decompose_concat(tt_builder *b, tt_op *op) {
  int dim = (int)tt_tensor_concat_dim(op);
  tt_mixed_list sizes = tt_dims(b, op->operands[0]), offsets = tt_mixed_repeat(sizes.count, 0);
  for (int i = 1; i < op->num_operands; i++)
    sizes.at[dim] = tt_mixed_add(b, sizes.at[dim], tt_dim(b, op->operands[i], dim));
  tt_value *whole = empty_of(b, sizes, tt_result(op)->type);
  for (int i = 0; i < op->num_operands; i++) {
    tt_slice slice = tt_box(offsets, tt_dims(b, op->operands[i]));
    whole = tt_insert_slice(b, op->operands[i], whole, &slice);
    offsets.at[dim] = tt_mixed_add(b, offsets.at[dim], slice.sizes.at[dim]);
  }
  return whole;
}

static tt_value *decompose_from_elements(tt_builder *b, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_value *whole = tt_tensor_empty(b, type, TT_NO_VALUES);
  for (int i = 0; i < op->num_operands; i++) {
    tt_mixed_list position = {.count = type->rank};
    for (int64_t d = type->rank - 1, rest = i; d >= 0; rest /= type->shape[d--])
      position.at[d] = tt_static(rest % type->shape[d]);
    whole = tt_tensor_insert(b, op->operands[i], whole, tt_mixed_to_values(b, position));
  }
  return whole;
}

static tt_value *decompose_bitcast(tt_builder *b, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_attr *map = tt_identity_map(b->ctx, type->rank);
  tt_value *init = empty_of(b, tt_dims(b, op->operands[0]), type);
  tt_builder body = inside(tt_linalg_generic(b, tt_operands(op), TT_VALUES(init), (tt_attr *[]){map, map}, 0));
  return finish(&body, tt_arith_bitcast(&body, type->element, body.block->args[0]));
}

/// Goes by way of one dimension. An unranked side is left alone.
static tt_value *decompose_reshape(tt_builder *b, tt_op *op) {
  tt_value *source = tt_tensor_reshape_source(op);
  tt_type *type = tt_result(op)->type;
  if (!tt_is_tensor(source->type) || !tt_is_tensor(type))
    return NULL;
  tt_mixed_list sizes = {0};
  for (int d = 0; d < type->rank; d++) {
    tt_mixed size = tt_static(type->shape[d]);
    if (size.number == TT_DYNAMIC) {
      tt_value *number = tt_tensor_extract(b, tt_tensor_reshape_shape(op), TT_VALUES(tt_constant_index(b, d)));
      size = tt_mixed_of(tt_cast_int(b, number, tt_index_type(b->ctx)));
    }
    tt_mixed_push(&sizes, size);
  }
  if (!source->type->rank || !type->rank) {
    tt_values origin = tt_mixed_to_values(b, tt_mixed_repeat(source->type->rank, 0));
    tt_value *element = tt_tensor_extract(b, source, origin);
    return filled(b, element, empty_of(b, sizes, type));
  }
  tt_value *flat = tt_collapse_shape(b, source, &(tt_reassociation){1, {0, source->type->rank}});
  return tt_expand_shape(b, flat, &(tt_reassociation){1, {0, type->rank}}, sizes);
}

// Packing

/// How a packed tensor relates to the plain one. Between them lies the split form, in which each tile's dimension
/// follows the dimension that it was cut from.
typedef struct packing {
  tt_reassociation groups;        // from the split form to the plain one
  int64_t to_split[TT_MAX_DIMS];  // for each packed dimension
  int64_t to_packed[TT_MAX_DIMS]; // for each split dimension
} packing;

static packing packing_of(int rank, tt_ints outer_order, tt_ints tiled) {
  packing p = {.groups.count = rank};
  for (int d = 0; d < rank; d++) {
    p.groups.starts[d + 1] = p.groups.starts[d] + 1;
    for (int i = 0; i < tiled.count; i++)
      p.groups.starts[d + 1] += tiled.at[i] == d;
  }
  for (int d = 0; d < rank + tiled.count; d++) {
    p.to_split[d] =
        d < rank ? p.groups.starts[outer_order.count ? outer_order.at[d] : d] : p.groups.starts[tiled.at[d - rank]] + 1;
    p.to_packed[p.to_split[d]] = d;
  }
  return p;
}

static tt_mixed_list split_sizes(tt_builder *b, const packing *p, tt_value *packed) {
  tt_mixed_list sizes = {0};
  for (int d = 0; d < packed->type->rank; d++)
    tt_mixed_push(&sizes, tt_dim(b, packed, (int)p->to_packed[d]));
  return sizes;
}

static tt_value *decompose_pack(tt_builder *b, tt_op *op) {
  tt_value *source = tt_linalg_pack_source(op), *dest = tt_linalg_pack_dest(op);
  int rank = source->type->rank;
  packing p = packing_of(rank, tt_linalg_pack_outer_dims_perm(op), tt_linalg_pack_inner_dims_pos(op));
  tt_mixed_list split = split_sizes(b, &p, dest);
  if (tt_linalg_pack_padding_value(op)) {
    tt_mixed_list padded = tt_mixed_repeat(rank, 1);
    for (int d = 0; d < rank; d++)
      for (int i = p.groups.starts[d]; i < p.groups.starts[d + 1]; i++)
        padded.at[d] = tt_mixed_mul(b, padded.at[d], split.at[i]);
    tt_slice slice = tt_whole_slice(b, source);
    tt_value *whole = filled(b, tt_linalg_pack_padding_value(op), tt_empty_tensor(b, padded, source->type->element));
    source = tt_insert_slice(b, source, whole, &slice);
  }
  source = tt_expand_shape(b, source, &p.groups, split);
  return tt_result(tt_linalg_transpose(b, source, dest, (tt_ints){p.to_split, split.count}));
}

static tt_value *decompose_unpack(tt_builder *b, tt_op *op) {
  tt_value *source = tt_linalg_unpack_source(op), *dest = tt_linalg_unpack_dest(op);
  packing p = packing_of(dest->type->rank, tt_linalg_unpack_outer_dims_perm(op), tt_linalg_unpack_inner_dims_pos(op));
  tt_value *split = tt_empty_tensor(b, split_sizes(b, &p, source), source->type->element);
  split = tt_result(tt_linalg_transpose(b, source, split, (tt_ints){p.to_packed, source->type->rank}));
  tt_value *padded = tt_collapse_shape(b, split, &p.groups);
  if (padded->type == dest->type && tt_has_static_shape(dest->type))
    return padded;
  tt_slice slice = tt_whole_slice(b, dest);
  return tt_result(tt_linalg_copy(b, tt_extract_slice(b, padded, &slice), dest));
}

// Softmax and attention, on tensors or buffers

static tt_value *as_tensor(tt_builder *b, tt_value *value) {
  return tt_is_memref(value->type) ? tt_bufferization_to_tensor(b, value) : value;
}

static tt_value *as_init(tt_builder *b, tt_value *value) {
  return tt_is_memref(value->type) ? tt_empty_tensor(b, tt_dims(b, value), value->type->element) : value;
}

static void write_to_buffer(tt_builder *b, tt_value *tensor, tt_value *buffer) {
  tt_op *write = tt_bufferization_materialize_in_destination(b, TT_NO_TYPES, tensor, buffer);
  tt_bufferization_materialize_in_destination_set_writable(write, true);
}

static tt_attr *map_without(tt_context *ctx, int rank, int skipped) {
  int64_t dims[TT_MAX_DIMS];
  for (int d = 0; d < rank - 1; d++)
    dims[d] = d + (d >= skipped);
  return tt_projection_map(ctx, rank, (tt_ints){dims, rank - 1});
}

static tt_value *reduced(tt_builder *b, tt_value *source, int dim, double start,
                         tt_value *combine(tt_builder *, tt_value *, tt_value *)) {
  tt_type *type = source->type;
  tt_mixed_list sizes = {0};
  for (int d = 0; d < type->rank; d++)
    if (d != dim)
      tt_mixed_push(&sizes, tt_dim(b, source, d));
  tt_value *init = tt_empty_tensor(b, sizes, type->element);
  init = filled(b, tt_constant_float(b, type->element, start), init);
  tt_attr *maps[] = {tt_identity_map(b->ctx, type->rank), map_without(b->ctx, type->rank, dim)};
  tt_builder body = inside(tt_linalg_generic(b, TT_VALUES(source), TT_VALUES(init), maps, UINT32_C(1) << dim));
  return finish(&body, combine(&body, body.block->args[0], body.block->args[1]));
}

static tt_value *softmax(tt_builder *b, tt_value *source, tt_value *init, int dim) {
  tt_attr *all = tt_identity_map(b->ctx, source->type->rank);
  tt_attr *maps[] = {all, map_without(b->ctx, source->type->rank, dim), all};
  tt_value *greatest = reduced(b, source, dim, -INFINITY, tt_arith_maxnumf);
  tt_builder body = inside(tt_linalg_generic(b, TT_VALUES(source, greatest), TT_VALUES(init), maps, 0));
  tt_value *powers = finish(&body, tt_math_exp(&body, tt_arith_subf(&body, body.block->args[0], body.block->args[1])));
  tt_value *sum = reduced(b, powers, dim, 0, tt_arith_addf);
  body = inside(tt_linalg_generic(b, TT_VALUES(powers, sum), TT_VALUES(init), maps, 0));
  return finish(&body, tt_arith_divf(&body, body.block->args[0], body.block->args[1]));
}

static tt_value *decompose_softmax(tt_builder *b, tt_op *op) {
  tt_value *source = as_tensor(b, tt_linalg_softmax_input(op));
  return softmax(b, source, as_init(b, tt_linalg_softmax_output(op)), (int)tt_linalg_softmax_dimension(op));
}

/// Products of the matrices in the last two dimensions.
static tt_value *product(tt_builder *b, tt_value *left, tt_value *right, bool transposed, tt_value *init) {
  int rank = init->type->rank, m = rank - 2, n = rank - 1, k = rank;
  int64_t dims[TT_MAX_DIMS];
  for (int d = 0; d < rank; d++)
    dims[d] = d;
  dims[m] = transposed ? n : k;
  dims[n] = transposed ? k : n;
  tt_attr *maps[] = {map_without(b->ctx, rank + 1, n), tt_projection_map(b->ctx, rank + 1, (tt_ints){dims, rank}),
                     map_without(b->ctx, rank + 1, k)};
  init = filled(b, tt_constant_float(b, init->type->element, 0), init);
  tt_builder body = inside(tt_linalg_generic(b, TT_VALUES(left, right), TT_VALUES(init), maps, UINT32_C(1) << k));
  tt_value **args = body.block->args;
  return finish(&body, tt_arith_addf(&body, args[2], tt_arith_mulf(&body, args[0], args[1])));
}

static tt_value *scaled_and_masked(tt_builder *b, tt_value *scores, tt_value *depth, tt_value *mask) {
  tt_type *element = scores->type->element;
  tt_value *root = tt_math_sqrt(b, tt_arith_sitofp(b, element, tt_cast_int(b, depth, tt_i64(b->ctx))));
  tt_attr *all = tt_identity_map(b->ctx, scores->type->rank);
  tt_builder body =
      inside(tt_linalg_generic(b, (tt_values){&mask, mask != NULL}, TT_VALUES(scores), (tt_attr *[]){all, all}, 0));
  tt_value *score = tt_arith_divf(&body, body.block->args[mask != NULL], root);
  if (mask && tt_is_bool_like(mask->type))
    return finish(&body,
                  tt_arith_select(&body, body.block->args[0], score, tt_constant_float(&body, element, -INFINITY)));
  return finish(&body, mask ? tt_arith_addf(&body, score, body.block->args[0]) : score);
}

static tt_value *decompose_attention(tt_builder *b, tt_op *op) {
  tt_values inputs = tt_tm_tensor_attention_inputs(op);
  tt_value *query = as_tensor(b, inputs.at[0]), *key = as_tensor(b, inputs.at[1]), *value = as_tensor(b, inputs.at[2]);
  tt_value *mask = inputs.count > 3 ? as_tensor(b, inputs.at[3]) : NULL;
  int last = query->type->rank - 1;
  tt_mixed_list sizes = tt_dims(b, query);
  tt_value *depth = tt_mixed_value(b, sizes.at[last]);
  sizes.at[last] = tt_dim(b, key, last - 1);
  tt_value *empty = tt_empty_tensor(b, sizes, query->type->element);
  tt_value *weights = softmax(b, scaled_and_masked(b, product(b, query, key, true, empty), depth, mask), empty, last);
  return product(b, weights, value, false, as_init(b, tt_tm_tensor_attention_inits(op).at[0]));
}

// Globals

/// A scalar is kept in a buffer of rank 0. NULL for a type that no global buffer can hold.
static tt_type *buffer_type_of(const tt_op *global) {
  tt_type *type = tt_ml_program_global_type(global);
  if (!tt_has_static_shape(type) || !(tt_is_tensor(type) || (!tt_is_shaped(type) && tt_is_number_like(type))))
    return NULL;
  return tt_memref_type(type->rank, type->shape, tt_element_type(type), NULL, NULL);
}

static tt_attr *known_value(const tt_op *global) {
  tt_attr *value = tt_ml_program_global_value(global);
  return value && (value->kind == TT_ATTR_DENSE || value->kind == TT_ATTR_NUMBER) ? value : NULL;
}

static bool is_constant(const tt_op *global) { return !tt_ml_program_global_is_mutable(global) && known_value(global); }

static void decompose_global(tt_builder *b, tt_op *op) {
  tt_type *type = buffer_type_of(op);
  tt_attr *value = known_value(op);
  if (!is_constant(op)) {
    tt_op *global = tt_memref_global(b, tt_symbol_name(op), type);
    if (value && value->kind == TT_ATTR_NUMBER)
      value = tt_dense_attr(tt_tensor_like(type), 1, &value->bits);
    tt_memref_global_set_initial_value(global, tt_ml_program_global_value(op) ? value : tt_unit_attr(b->ctx));
    tt_set_attr(global, "sym_visibility", tt_op_attr(op, "sym_visibility"));
  }
  tt_erase_op(op);
}

static void decompose_access(tt_builder *b, tt_op *op, const tt_op *global) {
  if (is_constant(global)) {
    tt_replace_op(NULL, op, tt_arith_constant(b, known_value(global)));
    return;
  }
  tt_value *buffer = tt_memref_get_global(b, buffer_type_of(global), tt_symbol_name(global));
  bool scalar = !tt_is_tensor(tt_ml_program_global_type(global));
  if (op->num_results) {
    tt_replace_op(NULL, op, scalar ? tt_memref_load(b, buffer, TT_NO_VALUES) : tt_bufferization_to_tensor(b, buffer));
    return;
  }
  if (scalar)
    tt_memref_store(b, op->operands[0], buffer, TT_NO_VALUES);
  else
    write_to_buffer(b, op->operands[0], buffer);
  tt_erase_op(op);
}

/// Changes the globals of a module, and their uses outside nested modules.
static void decompose_globals(tt_op *module, tt_arena *arena) {
  tt_map globals = {.arena = arena};
  TT_FOR_OPS (op, module->regions[0].first)
    if (op->kind == TT_ML_PROGRAM_GLOBAL && buffer_type_of(op))
      tt_map_put(&globals, tt_symbol_attr(tt_op_context(op), tt_symbol_name(op)), op);
  if (!globals.entries)
    return;
  for (tt_op **op = tt_collect_ops(module, arena); *op; op++) {
    int kind = (*op)->kind;
    if (kind != TT_ML_PROGRAM_GLOBAL_LOAD && kind != TT_ML_PROGRAM_GLOBAL_LOAD_CONST &&
        kind != TT_ML_PROGRAM_GLOBAL_STORE)
      continue;
    tt_builder b = tt_builder_before(*op);
    const tt_op *global = tt_map_get(&globals, tt_op_attr(*op, "global"));
    if (global && tt_enclosing_op(*op, TT_TRAIT_SYMBOL_TABLE) == module)
      decompose_access(&b, *op, global);
  }
  TT_FOR_OPS_SAFE (op, module->regions[0].first) {
    tt_builder b = tt_builder_before(op);
    if (op->kind == TT_ML_PROGRAM_GLOBAL && buffer_type_of(op))
      decompose_global(&b, op);
  }
}

static tt_value *decomposed(tt_builder *b, tt_op *op) {
  switch (op->kind) {
  case TT_TENSOR_PAD: return decompose_pad(b, op);
  case TT_TENSOR_CONCAT: return decompose_concat(b, op);
  case TT_TENSOR_FROM_ELEMENTS: return decompose_from_elements(b, op);
  case TT_TENSOR_BITCAST: return decompose_bitcast(b, op);
  case TT_TENSOR_RESHAPE: return decompose_reshape(b, op);
  case TT_TENSOR_GENERATE:
    return generated(b, tt_tensor_generate_body(op), tt_tensor_empty(b, tt_result(op)->type, tt_operands(op)));
  case TT_TENSOR_SPLAT:
    return filled(b, op->operands[0], tt_tensor_empty(b, tt_result(op)->type, tt_tensor_splat_dynamic_sizes(op)));
  case TT_LINALG_PACK: return decompose_pack(b, op);
  case TT_LINALG_UNPACK: return decompose_unpack(b, op);
  case TT_LINALG_SOFTMAX: return decompose_softmax(b, op);
  case TT_TM_TENSOR_ATTENTION: return decompose_attention(b, op);
  default: return NULL;
  }
}

bool tt_linalg_decompose_ops(tt_op *root, tt_arena *arena) {
  if (tt_has_trait(root, TT_TRAIT_SYMBOL_TABLE) && root->regions[0].first)
    decompose_globals(root, arena);
  for (tt_op **at = tt_collect_ops(root, arena); *at; at++) {
    tt_op *op = *at;
    if (!op->block)
      continue;
    if (tt_is_compound(op)) {
      tt_expand_compound(op);
      continue;
    }
    if (tt_has_trait(op, TT_TRAIT_SYMBOL_TABLE) && op->regions[0].first)
      decompose_globals(op, arena);
    tt_builder b = tt_builder_before(op);
    tt_value *value = decomposed(&b, op);
    if (value && op->num_results) {
      tt_replace_op(NULL, op, tt_cast_shaped(&b, value, tt_result(op)->type));
    } else if (value) {
      write_to_buffer(&b, value, op->operands[op->num_operands - 1]);
      tt_erase_op(op);
    }
  }
  return true;
}
