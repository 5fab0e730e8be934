// Checks an op against its row of the op table, and checks the types of its values.

#include "VerifierParts.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Verifier.h"

#include <string.h>

enum { MIN_LANE_BITS = 4, MAX_LANE_BITS = 6, MAX_WARP_BITS = 5, MAX_STAGES = 1 << 10, MAX_VECTOR_ELEMENTS = 1 << 26 };

static bool is_number(tt_type *type) { return !tt_is_shaped(type) && tt_is_number_like(type); }

static bool verify_sizes(const tt_op *op, tt_type *type, int first) {
  if (first >= type->rank)
    return tt_op_error(op, "%s has no dimension; use a scalar, or give it a size of 1", tt_type_text(type));
  if (type->rank > TT_MAX_RANK)
    return tt_op_error(op, "a type has at most %d dimensions in a Triton kernel", TT_MAX_RANK);
  int bits = 0;
  for (int i = first; i < type->rank; i++) {
    if (!tt_is_power_of_two(type->shape[i]))
      return tt_op_error(op, "the sizes of %s must be constant powers of two; round them up and mask the rest",
                         tt_type_text(type));
    bits += tt_log2((uint64_t)type->shape[i]);
  }
  return bits <= tt_log2(TT_MAX_TENSOR_ELEMENTS) || tt_op_error(op, "%s has more than %d elements; use smaller blocks",
                                                                tt_type_text(type), TT_MAX_TENSOR_ELEMENTS);
}

static bool has_shape(tt_type *type, const tt_tile_shape *shape) {
  bool same = shape->rank <= type->rank;
  for (int i = 0; same && i < shape->rank; i++)
    same = type->shape[type->rank - shape->rank + i] == INT64_C(1) << shape->bits[i];
  return same;
}

static bool verify_layout(const tt_op *op, tt_type *type) {
  const tt_layout *layout = tt_layout_of(type);
  if (!layout)
    return tt_op_error(op, "the encoding of %s is no layout of registers", tt_type_text(type));
  if (layout->shape.rank != type->rank || !has_shape(type, &layout->shape))
    return tt_op_error(op, "the layout of %s is for another shape", tt_type_text(type));
  if (layout->lane.count < MIN_LANE_BITS || layout->lane.count > MAX_LANE_BITS || layout->warp.count > MAX_WARP_BITS)
    return tt_op_error(op, "the layout of %s must have 16, 32 or 64 lanes and at most 32 warps", tt_type_text(type));
  return tt_layout_is_valid(layout) ||
         tt_op_error(op, "the bases of %s must be distinct bits that reach every element", tt_type_text(type));
}

static bool verify_tensor(const tt_op *op, tt_type *type) {
  tt_type *element = type->element;
  if (!is_number(element) && (element->kind != TT_TYPE_POINTER || tt_is_block_pointer(element)))
    return tt_op_error(op, "a tensor holds numbers or pointers, not %s", tt_type_text(element));
  return tt_verify_type(op, element, true) && verify_sizes(op, type, 0) && (!type->encoding || verify_layout(op, type));
}

static bool verify_vector(const tt_op *op, tt_type *type) {
  if (!is_number(type->element) && type->element->kind != TT_TYPE_ADDRESS &&
      (type->element->kind != TT_TYPE_POINTER || tt_is_block_pointer(type->element)))
    return tt_op_error(op, "a vector holds numbers or addresses, not %s", tt_type_text(type->element));
  return (type->rank == 1 && type->num_elements > 0 && type->num_elements <= TT_MAX_TENSOR_ELEMENTS) ||
         tt_op_error(op, "%s must have one dimension, of 1 to %d elements", tt_type_text(type), TT_MAX_TENSOR_ELEMENTS);
}

static bool verify_memdesc(const tt_op *op, tt_type *type) {
  const tt_shared_layout *layout = tt_shared_layout_of(type);
  if (!layout)
    return tt_op_error(op, "%s needs a layout of shared memory, such as #ttg.swizzled_shared", tt_type_text(type));
  if (!is_number(type->element) && (type->element->kind != TT_TYPE_POINTER || tt_is_block_pointer(type->element)))
    return tt_op_error(op, "a memdesc holds numbers or pointers, not %s", tt_type_text(type->element));
  int extra = type->rank - layout->shape.rank;
  if (extra > 1 || !has_shape(type, &layout->shape))
    return tt_op_error(op, "the layout of %s must cover all its dimensions, or all but the first", tt_type_text(type));
  if (extra && (type->shape[0] < 1 || type->shape[0] > MAX_STAGES))
    return tt_op_error(op, "%s must have from 1 to %d stages", tt_type_text(type), MAX_STAGES);
  return verify_sizes(op, type, extra);
}

static bool verify_tile(const tt_op *op, tt_type *holder) {
  return tt_is_number_like(holder->element) ? verify_tensor(op, holder->element)
                                            : tt_op_error(op, "the tile of %s must hold numbers", tt_type_text(holder));
}

static bool verify_pointer(const tt_op *op, tt_type *type) {
  if (tt_is_block_pointer(type))
    return verify_tile(op, type);
  if (type->element->kind == TT_TYPE_POINTER && !tt_is_block_pointer(type->element))
    return verify_pointer(op, type->element);
  return is_number(type->element) ||
         tt_op_error(op, "a pointer points to a number, a pointer or a tile, not to %s", tt_type_text(type->element));
}

static bool is_storable(tt_type *type) {
  return is_number(type) || tt_is_complex(type) || type->kind == TT_TYPE_OPAQUE || type->kind == TT_TYPE_ADDRESS ||
         type->kind == TT_TYPE_POINTER;
}

static bool verify_any_shape(const tt_op *op, tt_type *type) {
  tt_type *element = type->element;
  bool nests = !tt_is_vector(type) && (tt_is_vector(element) || (tt_is_any_memref(type) && tt_is_any_memref(element)));
  bool is_pointer =
      element->kind == TT_TYPE_ADDRESS || (element->kind == TT_TYPE_POINTER && !tt_is_block_pointer(element));
  if (tt_is_vector(type) ? !is_number(element) && !is_pointer : !nests && !is_storable(element))
    return tt_op_error(op, "%s cannot hold %s", tt_type_text(type), tt_type_text(element));
  if (tt_is_vector(type) && (type->num_elements < 1 || type->num_elements > MAX_VECTOR_ELEMENTS))
    return tt_op_error(op, "%s must have constant sizes, and from 1 to %d elements", tt_type_text(type),
                       MAX_VECTOR_ELEMENTS);
  if (type->rank && !tt_num_dynamic_sizes(type) && !tt_has_static_shape(type))
    return tt_op_error(op, "the number of elements of %s does not fit in 64 bits", tt_type_text(type));
  return tt_verify_type(op, element, false);
}

bool tt_has_triton_limits(const tt_op *op) {
  const tt_op *function = tt_has_trait(op, TT_TRAIT_FUNCTION) ? op : tt_enclosing_op(op, TT_TRAIT_FUNCTION);
  bool is_on_tiles = !strncmp(op->info->name, "tt", 2) && !tt_has_trait(op, TT_TRAIT_ON_MEM_REFS);
  return is_on_tiles || (function && !strcmp(function->info->name, "tt.func") &&
                         !(function->attrs && tt_op_attr(function, TT_ON_BUFFERS_ATTR)));
}

bool tt_verify_type(const tt_op *op, tt_type *type, bool in_triton) {
  if (tt_has_elements(type) && !tt_is_memdesc(type) && !(tt_is_shaped(type) && (in_triton || tt_layout_of(type))))
    return verify_any_shape(op, type);
  switch (type->kind) {
  case TT_TYPE_TENSOR: return verify_tensor(op, type);
  case TT_TYPE_VECTOR: return verify_vector(op, type);
  case TT_TYPE_MEMDESC: return verify_memdesc(op, type);
  case TT_TYPE_POINTER: return verify_pointer(op, type);
  case TT_TYPE_DESCRIPTOR: return verify_tile(op, type);
  default: return true;
  }
}

static bool verify_counts(const tt_op *op) {
  tt_op_info *info = op->info;
  int results = info->num_result_groups;
  bool open = results && info->groups[info->num_operand_groups + results - 1].arity != TT_SINGLE;
  if (open ? op->num_results < results - 1 : op->num_results != results)
    return tt_op_error(op, "%s has %d results, but takes %d", info->name, op->num_results, results);
  if (info->num_regions >= 0 && op->num_regions != info->num_regions)
    return tt_op_error(op, "%s has %d regions, but takes %d", info->name, op->num_regions, info->num_regions);
  if (info->num_successors >= 0 && op->num_successors != info->num_successors)
    return tt_op_error(op, "%s has %d successors, but takes %d", info->name, op->num_successors, info->num_successors);
  return true;
}

static bool verify_group(const tt_op *op, int index) {
  const tt_group_info *group = &op->info->groups[index];
  tt_values values = tt_group_values(op, index);
  if (group->arity != TT_VARIADIC && (values.count > 1 || (!values.count && group->arity == TT_SINGLE)))
    return tt_op_error(op, "%s takes one %s, not %d", op->info->name, group->name, values.count);
  for (int i = 0; i < values.count; i++) {
    tt_type *type = values.at[i]->type;
    if (group->fixed ? type != group->fixed(type->ctx) : group->accepts && !group->accepts(type))
      return tt_op_error(op, "%s needs %s as its %s, not %s", op->info->name, group->expected, group->name,
                         tt_type_text(type));
  }
  return true;
}

static bool verify_rule(const tt_op *op, const tt_type_rule *rule) {
  tt_values targets = tt_group_values(op, rule->target), sources = tt_group_values(op, rule->source);
  const tt_group_info *target = &op->info->groups[rule->target], *source = &op->info->groups[rule->source];
  if (target->arity == TT_VARIADIC && targets.count != sources.count)
    return tt_op_error(op, "%s must have as many %s as %s", op->info->name, target->name, source->name);
  for (int i = 0; i < TT_MIN(targets.count, sources.count); i++) {
    tt_type *expected = rule->derive ? rule->derive(sources.at[i]->type) : sources.at[i]->type;
    if (targets.at[i]->type != expected)
      return tt_op_error(op, "the %s of %s has type %s, but its %s calls for %s", target->name, op->info->name,
                         tt_type_text(targets.at[i]->type), source->name, expected ? tt_type_text(expected) : "none");
  }
  return true;
}

static const char *describe(const tt_op *op, const tt_prop_info *prop) {
  tt_arena *arena = &op->module->arena;
  const tt_enum_info *cases = prop->enumeration;
  if (cases)
    return tt_arena_printf(arena, "a number from %d (%s) to %d (%s)", cases->first, cases->cases[0],
                           cases->first + cases->count - 1, cases->cases[cases->count - 1]);
  switch (prop->kind) {
  case TT_ATTR_NUMBER: return prop->width == 1 ? "true or false" : tt_arena_printf(arena, "an i%d", prop->width);
  case TT_ATTR_INT_ARRAY: return tt_arena_printf(arena, "an array<i%d: ...>", prop->width);
  case TT_ATTR_UNIT: return "a name without a value";
  case TT_ATTR_STRING: return "a string";
  case TT_ATTR_SYMBOL: return "a symbol";
  case TT_ATTR_TYPE: return "a type";
  case TT_ATTR_ARRAY: return "a list";
  case TT_ATTR_AFFINE_MAP: return "an affine map";
  case TT_ATTR_AFFINE_SET: return "an affine set";
  default: return "an attribute";
  }
}

static bool fits(const tt_prop_info *prop, tt_attr *value) {
  if (prop->kind < 0)
    return true;
  if ((int)value->kind != prop->kind || (prop->width && value->type != tt_int_type(value->type->ctx, prop->width)))
    return false;
  return !prop->enumeration || value->bits - (uint64_t)prop->enumeration->first < (uint64_t)prop->enumeration->count;
}

static bool verify_prop(const tt_op *op, const tt_prop_info *prop, tt_attr *value) {
  if (!value)
    return prop->optional ||
           tt_op_error(op, "%s needs the attribute %s, %s", op->info->name, prop->name, describe(op, prop));
  return fits(prop, value) ||
         tt_op_error(op, "the attribute %s of %s must be %s", prop->name, op->info->name, describe(op, prop));
}

static bool verify_mixed(const tt_op *op, int index) {
  const tt_group_info *group = &op->info->groups[index];
  tt_ints numbers = tt_attr_ints(op->props[group->statics - 1]);
  int places = 0, values = tt_operand_group(op, index).count;
  for (int i = 0; i < numbers.count; i++)
    places += numbers.at[i] == TT_DYNAMIC;
  if (numbers.count > TT_MAX_DIMS)
    return tt_op_error(op, "%s has more than %d %s", op->info->name, TT_MAX_DIMS, group->name);
  return places == values || tt_op_error(op, "%s has %d operands for its %s, but places for %d", op->info->name, values,
                                         group->name, places);
}

bool tt_verify_declaration(const tt_op *op) {
  tt_op_info *info = op->info;
  bool ok = verify_counts(op);
  for (int g = 0; ok && g < info->num_operand_groups + info->num_result_groups; g++)
    ok = verify_group(op, g);
  for (int i = 0; ok && i < info->num_rules; i++)
    if (info->rules[i].derive || info->rules[i].source < info->rules[i].target) // sameness is listed both ways
      ok = verify_rule(op, &info->rules[i]);
  for (int i = 0; ok && i < info->num_props; i++)
    ok = verify_prop(op, &info->props[i], op->props[i]);
  for (int g = 0; ok && g < info->num_operand_groups; g++)
    ok = !info->groups[g].statics || verify_mixed(op, g);
  return ok;
}
