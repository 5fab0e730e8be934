// The matrix engine reads B packed (VNNI): the rows that fill 32 bits are interleaved. A load does that for free, and
// anything else by a shuffle. So these two passes pack whole webs: the values that elementwise ops, slices and control
// flow tie to a B. A web stays as it is if anything else uses a value of it, or if no load would do the packing.
//
// imex-xegpu-apply-vnni-transformation stops at casts to another width, and marks its shuffles `packed` for
// imex-xegpu-optimize-transpose. imex-propagate-packed-layout goes through casts, and moves marked shuffles on.

#include "Vectors.h"

#include "tt/Analysis/ControlFlow.h"
#include "tt/Transforms/Intel/Passes.h"

#define PACKED_MARK "packed"

typedef struct web {
  struct web *parent; // of a union-find; only the root's other fields count
  int factor;         // that a B asks for, or 0
  bool blocked, gains;
  int64_t rows; // the union of the bits of all counts and offsets of rows, which the factor must divide
} web;

typedef struct packer {
  tt_arena *arena;
  bool propagates, marks;
  tt_map webs;     // by value
  tt_map shuffled; // from a value to its packed copies, by factor
} packer;

enum { MOST_FACTOR = 32 };

// Packing by a shuffle

/// The element of the plain matrices that lies at `i` in the packed ones.
static int64_t plain_index(int64_t i, int64_t columns, int factor) {
  return (i / (columns * factor) * factor + i % factor) * columns + i / factor % columns;
}

tt_value *tt_packed_matrix(const tt_op *cast) {
  bool is_marked = cast->kind == TT_VECTOR_SHAPE_CAST && tt_op_attr(cast, PACKED_MARK);
  tt_op *shuffle = is_marked ? tt_defined_by(cast->operands[0], TT_VECTOR_SHUFFLE) : NULL;
  tt_op *flatten = shuffle ? tt_defined_by(shuffle->operands[0], TT_VECTOR_SHAPE_CAST) : NULL;
  if (!flatten || tt_result(shuffle)->type->rank != 1)
    return NULL;
  tt_type *type = flatten->operands[0]->type;
  int factor = tt_packing_factor(type);
  if (tt_packed_type(type, factor) != tt_result(cast)->type)
    return NULL;
  tt_ints mask = tt_vector_shuffle_mask(shuffle);
  for (int i = 0; i < mask.count; i++)
    if (mask.at[i] != plain_index(i, type->shape[type->rank - 1], factor))
      return NULL;
  return flatten->operands[0];
}

static tt_value *marked(const packer *p, tt_value *value, int kind) {
  if (p->marks && tt_defined_by(value, kind))
    tt_set_attr(value->op, PACKED_MARK, tt_unit_attr(value->type->ctx));
  return value;
}

static tt_value *shuffled(packer *p, tt_value *value, int factor) {
  tt_value **copies = tt_map_get(&p->shuffled, value);
  if (!copies)
    tt_map_put(&p->shuffled, value, copies = TT_NEW_ARRAY(p->arena, tt_value *, MOST_FACTOR + 1));
  if (copies[factor])
    return copies[factor];
  tt_type *type = value->type;
  int64_t *mask = TT_NEW_ARRAY(p->arena, int64_t, type->num_elements);
  for (int64_t i = 0; i < type->num_elements; i++)
    mask[i] = plain_index(i, type->shape[type->rank - 1], factor);
  tt_builder b = tt_builder_after_value(value);
  tt_value *row = marked(p, tt_flatten_vector(&b, value), TT_VECTOR_SHAPE_CAST);
  row = marked(p, tt_vector_shuffle(&b, row, row, (tt_ints){mask, (int)type->num_elements}), TT_VECTOR_SHUFFLE);
  return copies[factor] = marked(p, tt_vector_shape_cast(&b, tt_packed_type(type, factor), row), TT_VECTOR_SHAPE_CAST);
}

// Finding webs

static bool is_matrix(const tt_value *value) {
  return tt_is_vector(value->type) && value->type->rank >= 2 && value->type->rank < TT_MAX_DIMS;
}

static web *web_of(const packer *p, const tt_value *value) {
  web *w = tt_map_get(&p->webs, value);
  for (; w && w->parent; w = w->parent)
    w->parent = w->parent->parent ? w->parent->parent : w->parent;
  return w;
}

static web *add_member(packer *p, const tt_value *value) {
  if (!tt_map_get(&p->webs, value))
    tt_map_put(&p->webs, value, TT_NEW(p->arena, web));
  web *w = web_of(p, value);
  w->rows |= value->type->shape[value->type->rank - 2];
  return w;
}

static void ask_for(web *w, int factor) {
  w->blocked |= w->factor && factor && w->factor != factor;
  w->factor = factor ? factor : w->factor;
}

static void unite(web *into, web *other) {
  if (into == other)
    return;
  ask_for(into, other->factor);
  into->blocked |= other->blocked;
  into->gains |= other->gains;
  into->rows |= other->rows;
  other->parent = into;
}

/// Whether the op works as well on packed operands, and then gives a packed result.
static bool keeps_packing(const packer *p, const tt_op *op) {
  if (op->num_results != 1 || !is_matrix(tt_result(op)))
    return false;
  if (op->kind == TT_VECTOR_EXTRACT || op->kind == TT_VECTOR_EXTRACT_STRIDED_SLICE)
    return is_matrix(op->operands[0]);
  for (int i = 0; i < op->num_operands && !p->propagates; i++)
    if (is_matrix(op->operands[i]) && tt_element_bits(op->operands[i]->type) != tt_element_bits(tt_result(op)->type))
      return false;
  return tt_is_plain_elementwise(op);
}

static bool is_plain_load(const tt_op *op) {
  return op->kind == TT_XEGPU_LOAD_ND && op->operands[0]->type->rank == 2 && !tt_block_load_transposes(op) &&
         !tt_xegpu_load_nd_packed(op) && !tt_tensor_desc_of(op->operands[0]->type).in_slm;
}

/// The value that takes over the packing of an operand, else NULL.
static tt_value *heir_of(const packer *p, const tt_op *op, int operand) {
  if (!is_matrix(op->operands[operand]))
    return NULL;
  tt_flow flow = tt_flow_of(op, operand);
  return flow.count ? flow.targets[0] : keeps_packing(p, op) ? tt_result(op) : NULL;
}

/// 0 unless the operand is a B that is still to be packed.
static int wanted_factor(const tt_op *op, int operand) {
  tt_type *type = op->operands[operand]->type;
  int factor = op->kind == TT_XEGPU_DPAS && operand == 1 && type->rank == 2 ? tt_packing_factor(type) : 1;
  return factor > 1 && tt_packed_type(type, factor) ? factor : 0;
}

static void add_members(packer *p, const tt_op *op) {
  if (is_plain_load(op) || keeps_packing(p, op))
    add_member(p, tt_result(op))->gains |= is_plain_load(op);
  if (op->kind == TT_VECTOR_EXTRACT_STRIDED_SLICE && keeps_packing(p, op)) {
    tt_ints offsets = tt_vector_extract_strided_slice_offsets(op);
    int dim = op->operands[0]->type->rank - 2;
    web_of(p, tt_result(op))->rows |= op->operands[0]->type->shape[dim] | (dim < offsets.count ? offsets.at[dim] : 0);
  }
  for (int i = 0; i < op->num_operands; i++) {
    tt_flow flow = is_matrix(op->operands[i]) ? tt_flow_of(op, i) : (tt_flow){0};
    for (int t = 0; t < flow.count; t++) {
      web *first = add_member(p, flow.targets[0]);
      unite(first, add_member(p, flow.targets[t]));
    }
  }
}

static void add_use(packer *p, const tt_op *op, int operand) {
  tt_value *value = op->operands[operand], *heir = heir_of(p, op, operand);
  web *w = web_of(p, value);
  if (heir && w)
    unite(w, web_of(p, heir));
  else if (heir) // a transposing load can pack too
    web_of(p, heir)->gains |= value->op && tt_transposes_matrix(value->op);
  else if (w && wanted_factor(op, operand))
    ask_for(w, wanted_factor(op, operand));
  else if (w)
    w->blocked = true;
}

// Rewriting

/// 0 for a value that stays plain.
static int factor_of(const packer *p, const tt_value *value) {
  const web *w = value ? web_of(p, value) : NULL;
  return w && w->factor && w->gains && !w->blocked && tt_is_power_of_two(w->factor) && w->rows % w->factor == 0
             ? w->factor
             : 0;
}

static void pack_slice(tt_op *op, int factor) {
  tt_type *type = tt_result(op)->type;
  tt_ints old = tt_vector_extract_strided_slice_offsets(op);
  int64_t offsets[TT_MAX_DIMS], strides[TT_MAX_DIMS];
  for (int d = 0; d < type->rank; d++) {
    offsets[d] = d < old.count ? old.at[d] / (d == type->rank - 3 ? factor : 1) : 0;
    strides[d] = 1;
  }
  tt_vector_extract_strided_slice_set_offsets(op, (tt_ints){offsets, type->rank});
  tt_vector_extract_strided_slice_set_sizes(op, (tt_ints){type->shape, type->rank});
  tt_vector_extract_strided_slice_set_strides(op, (tt_ints){strides, type->rank});
}

static void pack_member(packer *p, tt_value *value, int factor) {
  tt_op *load = tt_defined_by(value, TT_XEGPU_LOAD_ND);
  if (load && tt_packing_factor(value->type) != factor) {
    tt_value *plain = tt_create_value(load->module, value->type);
    tt_replace_all_uses(value, plain);
    tt_replace_all_uses(plain, shuffled(p, value, factor));
    return;
  }
  value->type = tt_packed_type(value->type, factor);
  if (load)
    tt_xegpu_load_nd_set_packed(load, true);
  else if (tt_defined_by(value, TT_VECTOR_EXTRACT_STRIDED_SLICE))
    pack_slice(value->op, factor);
}

/// What enters a packed web from outside, or a dpas from no packed web, is shuffled.
static void pack_operand(packer *p, tt_op *op, int operand) {
  tt_value *heir = heir_of(p, op, operand);
  int factor = heir ? factor_of(p, heir) : wanted_factor(op, operand);
  if (factor && !factor_of(p, op->operands[operand]))
    tt_set_operand(op, operand, shuffled(p, op->operands[operand], factor));
}

static void pack_members(packer *p, tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (factor_of(p, values.at[i]))
      pack_member(p, values.at[i], factor_of(p, values.at[i]));
}

static bool undo_marked_shuffles(tt_op *function) {
  bool any = false;
  TT_FOR_NESTED_OPS (op, function) {
    tt_op *cast = op->kind == TT_XEGPU_DPAS ? tt_xegpu_dpas_rhs(op)->op : NULL;
    tt_value *plain = cast ? tt_packed_matrix(cast) : NULL;
    if (plain)
      tt_xegpu_dpas_set_rhs(op, plain);
    any |= plain != NULL;
  }
  if (any)
    tt_erase_dead_ops(function);
  return any;
}

static bool pack_operands(tt_op *function, bool propagates, tt_arena *arena) {
  if (!tt_contains_op(function, TT_XEGPU_DPAS))
    return true;
  packer p = {arena, propagates, !propagates || undo_marked_shuffles(function), {.arena = arena}, {.arena = arena}};
  tt_op **ops = tt_collect_ops(function, arena);
  for (tt_op **op = ops; *op; op++)
    add_members(&p, *op);
  for (tt_op **op = ops; *op; op++)
    for (int i = 0; i < (*op)->num_operands; i++)
      add_use(&p, *op, i);
  for (tt_op **op = ops; *op; op++)
    for (int i = 0; i < (*op)->num_operands; i++)
      pack_operand(&p, *op, i);
  for (tt_op **op = ops; *op; op++) {
    pack_members(&p, (*op)->next ? TT_NO_VALUES : tt_block_args((*op)->block));
    pack_members(&p, tt_results(*op));
  }
  return true;
}

bool tt_imex_xegpu_apply_vnni_transformation(tt_op *function, tt_arena *arena) {
  return pack_operands(function, false, arena);
}

bool tt_imex_propagate_packed_layout(tt_op *function, tt_arena *arena) { return pack_operands(function, true, arena); }
