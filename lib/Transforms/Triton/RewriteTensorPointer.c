// Takes block pointers and descriptors apart into scalars. Control flow passes the parts after its other values, and
// canonicalize then drops those that never change. Calls must be inlined first. A kernel's descriptor parameter
// becomes its base pointer. The alignment that a descriptor promises is kept as tt.divisibility.

#include "TensorViews.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/Transforms/Triton/Passes.h"

enum { DESCRIPTOR_ALIGNMENT = 16 };

typedef struct splitter {
  tt_arena *arena;
  tt_map views; // by value
  tt_axis_info *axes;
  tt_described_load **loads;
} splitter;

static tt_view *new_view(splitter *s, const tt_value *value) {
  tt_view *view = TT_NEW(s->arena, tt_view);
  int rank = value->type->element->rank, count = 1 + 2 * rank + (tt_is_descriptor(value->type) ? 1 : rank);
  *view = (tt_view){value->type, rank, count, TT_NEW_ARRAY(s->arena, tt_value *, count)};
  tt_map_put(&s->views, value, view);
  return view;
}

static tt_type *part_type(const tt_view *view, int part) {
  tt_type *element = view->type->element->element;
  tt_context *ctx = element->ctx;
  if (!part)
    return tt_pointer_type(tt_is_integer_like(element) ? tt_int_type(ctx, element->scalar.width) : element,
                           TT_GLOBAL_SPACE);
  if (!tt_is_descriptor(view->type))
    return tt_i64(ctx);
  return part <= view->rank ? tt_i32(ctx) : part <= 2 * view->rank ? tt_i64(ctx) : tt_i1(ctx);
}

static void set_part(tt_builder *b, tt_view *view, int part, tt_value *value) {
  tt_type *type = part_type(view, part);
  view->parts[part] = part ? tt_cast_int(b, value, type) : tt_triton_bitcast(b, type, value);
}

static void set_parts(tt_builder *b, tt_view *view, int first, tt_values values) {
  for (int i = 0; i < values.count; i++)
    set_part(b, view, first + i, values.at[i]);
}

// Descriptors

static int64_t stride_multiple(const tt_view *view) {
  return TT_MAX(DESCRIPTOR_ALIGNMENT / tt_element_bytes(view->type->element), 1);
}

/// A hint needs an op to stand on, so it gets one that adds zero.
static tt_value *promise_multiple(splitter *s, tt_builder *b, tt_value *value, int64_t multiple) {
  if (tt_axis_of(s->axes, value, 0).divisibility >= multiple || tt_constant_attr(value))
    return value;
  tt_value *zero = tt_constant_int(b, tt_is_pointer_like(value->type) ? tt_i64(b->ctx) : value->type, 0);
  tt_op_state state = {.info =
                           tt_op_info_of(b->ctx, tt_is_pointer_like(value->type) ? TT_TRITON_ADDPTR : TT_ARITH_ADDI),
                       .groups = {{&value, 1}, {&zero, 1}},
                       .results = TT_TYPES(value->type),
                       .attrs = tt_dict_with(b->ctx, NULL, "tt.divisibility", tt_i32_attr(b->ctx, multiple))};
  return tt_result(tt_build(b, &state));
}

static void split_descriptor(splitter *s, tt_builder *b, const tt_op *op, tt_view *view) {
  tt_values strides = tt_triton_make_tensor_descriptor_strides(op);
  set_part(b, view, 0, promise_multiple(s, b, tt_triton_make_tensor_descriptor_base(op), DESCRIPTOR_ALIGNMENT));
  set_parts(b, view, 1, tt_triton_make_tensor_descriptor_shape(op));
  // Only a descriptor whose last dimension is contiguous can have been meant for the hardware that asks for alignment.
  bool aligned = tt_is_int(strides.at[view->rank - 1], 1);
  for (int d = 0; d < view->rank; d++)
    tt_view_strides(view)[d] =
        aligned && d < view->rank - 1 ? promise_multiple(s, b, strides.at[d], stride_multiple(view)) : strides.at[d];
  // Rows that follow each other without a gap end where the next one starts.
  tt_value *width = tt_view_sizes(view)[view->rank - 1];
  const tt_op *pitch = aligned && view->rank > 1 ? tt_defined_by(strides.at[view->rank - 2], TT_ARITH_EXTSI) : NULL;
  if (pitch && pitch->operands[0] == width)
    tt_view_sizes(view)[view->rank - 1] = promise_multiple(s, b, width, stride_multiple(view));
  *tt_view_extras(view) = tt_constant_bool(b, tt_triton_make_tensor_descriptor_padding(op) == TT_PAD_NAN);
}

static void promise_of_parameter(tt_op *function, int index, int64_t multiple) {
  if (tt_attr_int_or(tt_function_arg_attr(function, index, "tt.divisibility"), 1) < multiple)
    tt_set_function_arg_attr(function, index, "tt.divisibility", tt_i32_attr(tt_op_context(function), multiple));
}

static bool split_parameter(splitter *s, tt_op *function, tt_value *parameter) {
  tt_block *entry = parameter->block;
  tt_view *view = new_view(s, parameter);
  int index = parameter->index, last = 2 * view->rank;
  if (!tt_is_descriptor(parameter->type))
    return tt_op_error(function, "parameter %d is a block pointer; make it inside the kernel", index);
  for (int part = 1; part <= last; part++)
    if (index + part >= entry->num_args || !tt_is_scalar_integer(entry->args[index + part]->type))
      return tt_op_error(function, "descriptor parameter %d is not followed by its sizes and strides", index);
  if (!tt_op_attr(function, TT_SIGNATURE_ATTR))
    tt_set_attr(function, TT_SIGNATURE_ATTR, tt_type_attr(tt_function_signature(function)));
  tt_builder b = tt_builder_at_start(entry);
  set_parts(&b, view, 1, (tt_values){entry->args + index + 1, last - 1});
  view->parts[last] = tt_constant_i64(&b, 1);
  *tt_view_extras(view) = tt_constant_bool(&b, false);
  // The parameter is the base once its uses as a descriptor are gone.
  view->parts[0] = tt_create_value(b.module, part_type(view, 0));
  promise_of_parameter(function, index, DESCRIPTOR_ALIGNMENT);
  for (int part = view->rank + 1; part < last; part++)
    promise_of_parameter(function, index + part, stride_multiple(view));
  return true;
}

// Definitions

static bool passes_values(const tt_op *op) { return op->kind / 256 == tt_scf_dialect.id; }

static void add_parts(splitter *s, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_value *value = values.at[i];
    tt_view *view = tt_is_view(value->type) ? new_view(s, value) : NULL;
    for (int part = 0; view && part < view->count; part++) {
      tt_type *type = part_type(view, part);
      view->parts[part] = value->op ? tt_add_result(value->op, type) : tt_add_block_arg(value->block, type);
    }
  }
}

static void add_parts_within(splitter *s, tt_op *op) {
  if (passes_values(op))
    add_parts(s, tt_results(op));
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      if (block->prev || passes_values(op))
        add_parts(s, tt_block_args(block));
}

static bool is_view_arithmetic(const tt_op *op) {
  switch (op->kind) {
  case TT_TRITON_MAKE_TENSOR_PTR:
  case TT_TRITON_MAKE_TENSOR_DESCRIPTOR:
  case TT_TRITON_ADVANCE:
  case TT_ARITH_SELECT:
  case TT_UB_POISON: return tt_is_view(tt_result(op)->type);
  default: return false;
  }
}

static bool refuse(const tt_op *op) {
  return tt_op_error(op, "cannot follow a block pointer or descriptor through %s", op->info->name);
}

static const tt_view *view_of(splitter *s, const tt_value *value);

static bool compute_parts(splitter *s, tt_op *op, tt_view *view) {
  const tt_view *in[3] = {0};
  for (int i = 0; i < op->num_operands && i < TT_COUNT(in); i++)
    if (tt_is_view(op->operands[i]->type) && !(in[i] = view_of(s, op->operands[i])))
      return false;
  tt_builder builder = tt_builder_before(op), *b = &builder;
  if (op->kind == TT_TRITON_MAKE_TENSOR_DESCRIPTOR) {
    split_descriptor(s, b, op, view);
    return true;
  }
  for (int part = 0; part < view->count; part++) {
    int dim = part - 1 - 2 * view->rank;
    if (op->kind == TT_TRITON_MAKE_TENSOR_PTR)
      set_part(b, view, part, op->operands[part]);
    else if (op->kind == TT_ARITH_SELECT)
      view->parts[part] = tt_arith_select(b, tt_arith_select_condition(op), in[1]->parts[part], in[2]->parts[part]);
    else if (op->kind == TT_UB_POISON)
      view->parts[part] = tt_ub_poison(b, part_type(view, part));
    else if (dim < 0)
      view->parts[part] = in[0]->parts[part];
    else
      view->parts[part] =
          tt_arith_addi(b, in[0]->parts[part], tt_cast_int(b, tt_triton_advance_offsets(op).at[dim], tt_i64(b->ctx)));
  }
  return true;
}

/// NULL after an error.
static const tt_view *view_of(splitter *s, const tt_value *value) {
  tt_view *view = tt_map_get(&s->views, value);
  if (view)
    return view;
  if (!value->op || !is_view_arithmetic(value->op)) {
    refuse(value->op ? value->op : value->block->region->op);
    return NULL;
  }
  view = new_view(s, value);
  return compute_parts(s, value->op, view) ? view : NULL;
}

// Uses

/// Operand `index` holds a view, and so may others of its group.
static bool pass_parts(splitter *s, tt_op *op, int index) {
  int group = 0;
  while (op->group_starts[group + 1] <= index)
    group++;
  tt_values old = tt_operand_group(op, group);
  tt_value **values = NULL;
  for (int i = 0; i < old.count; i++)
    if (!tt_is_view(old.at[i]->type))
      arrput(values, old.at[i]);
  bool ok = true;
  for (int i = 0; ok && i < old.count; i++) {
    const tt_view *view = tt_is_view(old.at[i]->type) ? view_of(s, old.at[i]) : &(tt_view){0};
    ok = view != NULL;
    for (int part = 0; ok && part < view->count; part++)
      arrput(values, view->parts[part]);
  }
  tt_set_operand_group(op, group, tt_values_of(values));
  arrfree(values);
  return ok;
}

static bool rewrite_access(splitter *s, tt_op *op, const tt_view *view) {
  tt_described_load described = {.view = *view};
  bool is_listed = s->loads && op->kind == TT_TRITON_DESCRIPTOR_LOAD;
  for (int dim = 0; is_listed && dim < view->rank; dim++)
    described.indices[dim] = tt_triton_descriptor_load_indices(op).at[dim];
  described.load = tt_rewrite_view_access(op, view);
  if (is_listed)
    arrput(*s->loads, described);
  return described.load;
}

static bool rewrite_uses(splitter *s, tt_op *op) {
  if (is_view_arithmetic(op))
    return view_of(s, tt_result(op)) != NULL;
  for (int i = 0; i < op->num_operands; i++) {
    if (!tt_is_view(op->operands[i]->type))
      continue;
    if (passes_values(op) || op->kind == TT_CF_BR || op->kind == TT_CF_COND_BR) {
      if (!pass_parts(s, op, i))
        return false;
      continue;
    }
    if (i || !(op->info->traits & (TT_TRAIT_READS_GLOBAL | TT_TRAIT_WRITES_GLOBAL)))
      return refuse(op);
    const tt_view *view = view_of(s, op->operands[0]);
    return view && rewrite_access(s, op, view);
  }
  return true;
}

static void erase_views_within(tt_op *op) {
  for (int i = op->num_results - 1; i >= 0 && passes_values(op); i--)
    if (tt_is_view(op->results[i]->type))
      tt_erase_result(op, i);
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      for (int i = block->num_args - 1; i >= 0 && (block->prev || passes_values(op)); i--)
        if (tt_is_view(block->args[i]->type))
          tt_erase_block_arg(block, i);
}

static void erase_views(splitter *s, tt_op *function, tt_op **ops) {
  for (tt_op **op = ops; *op; op++)
    if ((*op)->block && is_view_arithmetic(*op))
      tt_erase_op(*op);
  for (tt_op *op = function; op; op = tt_next_nested_op(function, op))
    erase_views_within(op);
  tt_values parameters = tt_block_args(function->regions[0].first);
  for (int i = 0; i < parameters.count; i++) {
    const tt_view *view = tt_map_get(&s->views, parameters.at[i]);
    if (!view)
      continue;
    parameters.at[i]->type = view->parts[0]->type;
    tt_replace_all_uses(view->parts[0], parameters.at[i]);
    view->parts[0] = parameters.at[i];
  }
  tt_update_function_signature(function, tt_function_signature(function)->results);
}

bool tt_rewrite_views(tt_op *function, tt_described_load **loads, tt_arena *arena) {
  splitter s = {arena, {.arena = arena}, tt_analyze_axes(function, arena), loads};
  tt_op **ops = tt_collect_ops(function, arena);
  tt_values parameters = tt_block_args(function->regions[0].first);
  for (int i = 0; i < parameters.count; i++)
    if (tt_is_view(parameters.at[i]->type) && !split_parameter(&s, function, parameters.at[i]))
      return false;
  add_parts_within(&s, function);
  for (tt_op **op = ops; *op; op++)
    add_parts_within(&s, *op);
  for (tt_op **op = ops; *op; op++)
    if (!rewrite_uses(&s, *op))
      return false;
  erase_views(&s, function, ops);
  return true;
}

static bool any_view(tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (tt_is_view(values.at[i]->type))
      return true;
  return false;
}

/// The descriptors of a variant and its launch function are meant for the hardware.
static bool needs_rewriting(const tt_op *function) {
  if (!function->regions[0].first || tt_is_launch_function(function) || tt_op_attr(function, TT_VARIANT_OF_ATTR))
    return false;
  TT_FOR_NESTED_OPS (op, function)
    if (any_view(tt_results(op)))
      return true;
  return any_view(tt_block_args(function->regions[0].first));
}

bool tt_triton_rewrite_tensor_pointer(tt_op *function, tt_arena *arena) {
  return !needs_rewriting(function) || tt_rewrite_views(function, NULL, arena);
}
