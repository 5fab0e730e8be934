// Steps that copy an op's operands to places of their own: padded tensors and local buffers.

#include "Pack.h"

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Rewriter.h"

static int64_t entry_or_zero(tt_ints list, int index) { return index < list.count ? list.at[index] : 0; }

static tt_value *zero_of(tt_builder *b, tt_value *shaped) { return tt_constant_int(b, shaped->type->element, 0); }

/// The shape that holds an operand, and what it is accessed at, when the loops in `padded` run to their bounds.
static bool padded_shape(const tt_structured *s, int operand, uint32_t padded, const int64_t *bounds, int64_t *shape) {
  tt_value *value = s->op->operands[operand];
  int64_t last[TT_MAX_DIMS];
  uint64_t unbounded = 0;
  for (int loop = 0; loop < s->num_loops; loop++) {
    unbounded |= (uint64_t)(bounds[loop] == TT_DYNAMIC) << loop;
    last[loop] = bounds[loop] == TT_DYNAMIC ? 0 : bounds[loop] - 1;
  }
  for (int d = 0; d < s->maps[operand]->count; d++) {
    tt_expr *e = s->maps[operand]->exprs[d];
    shape[d] = value->type->shape[d];
    if (e->kind == TT_EXPR_DIM && (padded & e->dims)) {
      shape[d] = bounds[e->value];
    } else if (padded & e->dims) {
      if (e->dims & unbounded || tt_dim_bound(value, d) == TT_DYNAMIC)
        return false;
      shape[d] = TT_MAX(tt_expr_eval(e, last, NULL) + 1, tt_dim_bound(value, d));
    }
  }
  return !s->maps[operand]->count || tt_is_number_like(value->type->element);
}

/// The loops of `allowed` that have a bound and no static range, if the op can run them to the bound. Else false.
static bool find_padded_loops(const tt_structured *s, uint32_t allowed, int64_t *bounds, uint32_t *padded) {
  int64_t ranges[TT_MAX_DIMS], shape[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  tt_loop_bounds(s, bounds);
  *padded = 0;
  for (int loop = 0; loop < s->num_loops; loop++)
    if (ranges[loop] == TT_DYNAMIC && allowed >> loop & 1) {
      if (bounds[loop] < 0)
        return false;
      *padded |= UINT32_C(1) << loop;
    }
  for (int i = 0; i < s->op->num_operands; i++)
    if (!padded_shape(s, i, *padded, bounds, shape))
      return false;
  return !*padded || tt_can_pad_with_zeros(s, *padded);
}

static tt_value *leading_part(tt_builder *b, tt_value *shaped, tt_mixed_list sizes) {
  tt_slice slice = tt_box(tt_mixed_repeat(sizes.count, 0), sizes);
  return tt_extract_slice(b, shaped, &slice);
}

static tt_value *pad_to(tt_builder *b, tt_value *tensor, const int64_t *shape, bool pack) {
  tt_type *type = tt_with_shape(tensor->type, tensor->type->rank, shape);
  if (type == tensor->type && !pack)
    return tensor;
  tt_mixed_list high = tt_mixed_repeat(type->rank, 0);
  for (int d = 0; d < type->rank; d++)
    if (shape[d] != tensor->type->shape[d])
      high.at[d] = tt_mixed_sub(b, tt_static(shape[d]), tt_dim(b, tensor, d));
  tt_op *pad = tt_pad(b, type, tensor, tt_mixed_repeat(type->rank, 0), high, zero_of(b, tensor));
  tt_tensor_pad_set_nofold(pad, pack);
  return tt_result(pad);
}

static bool is_arranged(const tt_op *op, int operand, const tt_operand_padding *padding) {
  return padding->arrangement.follows_loops && entry_or_zero(padding->pack, operand) && tt_can_arrange(op, operand);
}

static tt_op *as_generic(tt_op *op) {
  return op->kind == TT_LINALG_GENERIC ? op : tt_interchange(op, (tt_ints){NULL, 0});
}

/// Returns the op that copies, or NULL if the input is packed at compile time.
static tt_op *arrange_tensor(tt_op *op, int operand, const tt_operand_padding *padding) {
  if (padding->panel_width && tt_read_from_panels(op, operand, padding->panel_width, padding->panels))
    return NULL;
  tt_builder b = tt_builder_before(op);
  tt_mixed_list sizes = tt_dims(&b, op->operands[operand]);
  tt_type *element = tt_arranged_shape(op, operand, &sizes);
  return tt_arrange_input(op, operand, tt_empty_tensor(&b, sizes, element), &padding->arrangement);
}

static tt_op *arrange_and_hoist(tt_op *op, const tt_operand_padding *padding) {
  for (int i = 0; i < op->num_operands; i++) {
    tt_op *copy = tt_defined_by(op->operands[i], TT_TENSOR_PAD);
    if (is_arranged(op, i, padding))
      copy = arrange_tensor(op = as_generic(op), i, padding);
    if (copy && entry_or_zero(padding->hoist, i))
      tt_hoist_padding(copy, (int)TT_MIN(entry_or_zero(padding->hoist, i), TT_MAX_DIMS));
  }
  return op;
}

tt_op *tt_pad_operands(tt_op *op, const tt_operand_padding *padding) {
  tt_structured s;
  int64_t bounds[TT_MAX_DIMS], shape[TT_MAX_DIMS];
  uint32_t padded;
  if (!tt_as_structured(op, &s) || !tt_is_on_tensors(op) ||
      !find_padded_loops(&s,
                         padding->packs_only    ? 0
                         : padding->inputs_only ? s.reductions
                                                : UINT32_MAX,
                         bounds, &padded))
    return NULL;
  tt_builder b = tt_builder_before(op);
  tt_value **operands = tt_arena_copy(&b.module->arena, op->operands, sizeof(tt_value *) * (size_t)op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    if (s.maps[i]->count && padded_shape(&s, i, padded, bounds, shape))
      operands[i] = pad_to(&b, operands[i], shape, entry_or_zero(padding->pack, i) && !is_arranged(op, i, padding));
  tt_op *copy = tt_clone_structured(&b, op, (tt_values){operands, op->num_operands});
  for (int i = 0; i < op->num_results; i++) {
    tt_value *result = copy->results[i];
    if (result->type != op->results[i]->type)
      result = leading_part(&b, result, tt_dims(&b, s.inits.at[i]));
    tt_replace_all_uses(op->results[i], tt_cast_shaped(&b, result, op->results[i]->type));
  }
  tt_erase_op(op);
  return arrange_and_hoist(copy, padding);
}

// Promotion

static bool is_promoted(const tt_op *op, int operand, const tt_promotion *promotion) {
  bool listed = !promotion->operands.count;
  for (int i = 0; i < promotion->operands.count; i++)
    listed |= promotion->operands.at[i] == operand;
  bool is_wanted = promotion->operands.count && promotion->arrangement.follows_loops && tt_can_arrange(op, operand);
  return listed && (is_wanted || tt_defined_by(op->operands[operand], TT_MEMREF_SUBVIEW));
}

/// The stack is only freed when the function ends, so a buffer on it has a static size and is taken outside loops.
static tt_value *allocate(tt_op *op, tt_mixed_list sizes, tt_type *element, bool on_stack) {
  tt_builder b = tt_builder_before(op);
  if (!on_stack || tt_dynamic_part(b.module, &sizes).count)
    return tt_alloc_buffer(&b, sizes, element);
  while (tt_parent_op(op)->kind == TT_SCF_FOR)
    op = tt_parent_op(op);
  b = tt_builder_before(op);
  tt_type *type = tt_memref_type(sizes.count, tt_static_part(b.module, &sizes).at, element, NULL, NULL);
  return tt_memref_alloca(&b, type, TT_NO_VALUES, TT_NO_VALUES);
}

/// `shape` is that of the full tile, or NULL.
static void promote_operand(tt_op *op, int operand, const int64_t *shape, const tt_promotion *p) {
  tt_builder b = tt_builder_before(op), after = tt_builder_after(op);
  tt_value *view = op->operands[operand];
  tt_type *element = view->type->element;
  tt_mixed_list sizes = tt_dims(&b, view), room = sizes;
  for (int d = 0; d < sizes.count; d++) {
    int64_t bound = shape ? shape[d] : p->dynamic ? TT_DYNAMIC : tt_dim_bound(view, d);
    if (bound >= 0)
      room.at[d] = tt_static(bound);
  }
  bool arranges = p->arrangement.follows_loops && tt_can_arrange(op, operand);
  if (arranges) {
    tt_arranged_shape(op, operand, &sizes);
    element = tt_arranged_shape(op, operand, &room);
  }
  tt_value *buffer = allocate(op, room, element, p->on_stack);
  if (shape)
    tt_linalg_fill(&b, zero_of(&b, buffer), buffer);
  tt_value *part = leading_part(&b, buffer, sizes);
  if (arranges)
    tt_arrange_input(op, operand, part, &p->arrangement);
  else
    tt_memref_copy(&b, view, part);
  if (operand >= tt_operand_group(op, 0).count)
    tt_memref_copy(&after, part, view);
  if (tt_defined_by(buffer, TT_MEMREF_ALLOC))
    tt_memref_dealloc(&after, buffer);
  tt_set_operand(op, operand, shape ? buffer : part);
}

tt_op *tt_promote(tt_op *op, const tt_promotion *promotion) {
  tt_structured s;
  if (!tt_as_structured(op, &s) || !tt_is_on_buffers(op))
    return NULL;
  int64_t bounds[TT_MAX_DIMS], shape[TT_MAX_DIMS];
  uint32_t padded, allowed = UINT32_MAX;
  bool any = false;
  for (int i = 0; i < op->num_operands; i++) {
    any |= is_promoted(op, i, promotion);
    if (!is_promoted(op, i, promotion))
      allowed &= ~(uint32_t)tt_map_used_dims(s.maps[i]);
  }
  if (!any)
    return NULL;
  if (promotion->arrangement.follows_loops)
    tt_as_structured(op = as_generic(op), &s);
  bool full = promotion->full_tiles && find_padded_loops(&s, allowed, bounds, &padded);
  for (int i = 0; i < op->num_operands; i++)
    if (is_promoted(op, i, promotion)) {
      bool pads = full && s.maps[i]->count && padded_shape(&s, i, padded, bounds, shape);
      promote_operand(op, i, pads ? shape : NULL, promotion);
    }
  return op;
}
