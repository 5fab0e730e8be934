// A structured op has a map for each operand, from loops that the operands' sizes agree on, and a body that fits.

#include "../Checks.h"
#include "Named.h"

#include <string.h>

bool tt_check_iterators(const tt_op *op, tt_attr *iterator_types) {
  for (int i = 0; i < iterator_types->count; i++) {
    tt_attr *kind = iterator_types->items[i];
    if (kind->kind != TT_ATTR_STRING || (strcmp(kind->text, "parallel") != 0 && strcmp(kind->text, "reduction") != 0))
      return tt_op_error(op, "a loop of %s is \"parallel\" or \"reduction\"", op->info->name);
  }
  return iterator_types->count <= TT_MAX_DIMS ||
         tt_op_error(op, "%s has more than %d loops", op->info->name, TT_MAX_DIMS);
}

/// To Linalg, a vector is one element.
static int rank_in(const tt_op *op, tt_type *type) {
  return tt_is_vector(type) && tt_has_trait(op, TT_TRAIT_STRUCTURED) ? 0 : type->rank;
}

/// Records the sizes that an operand gives to loops.
static bool check_map(const tt_op *op, tt_attr *map, int num_loops, tt_type *type, int64_t *ranges, uint64_t *found) {
  if (map->kind != TT_ATTR_AFFINE_MAP || map->num_dims != num_loops || map->num_symbols ||
      map->count != rank_in(op, type))
    return tt_op_error(op, "the map of %s for %s must take %d loops and no symbols to %d dimensions", op->info->name,
                       tt_type_text(type), num_loops, rank_in(op, type));
  for (int d = 0; d < map->count; d++) {
    int loop = tt_map_dim(map, d);
    *found |= loop < 0 ? 0 : UINT64_C(1) << loop;
    if (loop < 0 || type->shape[d] == TT_DYNAMIC)
      continue;
    if (ranges[loop] != TT_DYNAMIC && ranges[loop] != type->shape[d])
      return tt_op_error(op, "loop %d of %s runs %" PRId64 " times, but dimension %d of %s has size %" PRId64, loop,
                         op->info->name, ranges[loop], d, tt_type_text(type), type->shape[d]);
    ranges[loop] = type->shape[d];
  }
  return true;
}

/// Looks at the first and the last iteration.
static bool check_bounds(const tt_op *op, tt_attr *map, tt_type *type, const int64_t *last) {
  static const int64_t first[TT_MAX_DIMS] = {0};
  for (int d = 0; d < map->count; d++)
    for (int end = 0; end < 2 && type->shape[d] != TT_DYNAMIC; end++) {
      int64_t index = tt_expr_eval(map->exprs[d], end ? last : first, NULL);
      if (index < 0 || index >= type->shape[d])
        return tt_op_error(op, "%s reaches index %" PRId64 " in dimension %d of %s", op->info->name, index, d,
                           tt_type_text(type));
    }
  return true;
}

bool tt_check_indexing(const tt_op *op, tt_attr *maps, int num_loops, tt_values operands) {
  if (!tt_check_count(op, "indexing maps", maps->count, operands.count) ||
      !tt_check_range(op, "number of loops", num_loops, 0, TT_MAX_DIMS))
    return false;
  int64_t ranges[TT_MAX_DIMS];
  uint64_t found = 0;
  for (int loop = 0; loop < num_loops; loop++)
    ranges[loop] = TT_DYNAMIC;
  for (int i = 0; i < operands.count; i++)
    if (!check_map(op, maps->items[i], num_loops, operands.at[i]->type, ranges, &found))
      return false;
  bool known = true;
  for (int loop = 0; loop < num_loops; loop++) {
    if (!(found >> loop & 1))
      return tt_op_error(op, "no operand of %s tells how often loop %d runs", op->info->name, loop);
    known = known && ranges[loop] > 0;
    ranges[loop] -= known;
  }
  for (int i = 0; known && i < operands.count; i++)
    if (!check_bounds(op, maps->items[i], operands.at[i]->type, ranges))
      return false;
  return true;
}

static bool check_window(const tt_op *op, const char *name) {
  tt_attr *factors = tt_op_attr(op, name);
  int windows = 0;
  for (const char *c = op->info->definition; *c; c++)
    windows += *c == '(';
  bool ok = !factors || (factors->kind == TT_ATTR_DENSE && tt_is_integer_like(factors->type) &&
                         factors->type->num_elements == windows);
  for (int i = 0; ok && factors && i < windows; i++)
    ok = tt_sign_extend(tt_dense_at(factors, i), tt_element_bits(factors->type)) > 0;
  return ok ||
         tt_op_error(op, "the %s of %s must be dense<...> of %d positive integers", name, op->info->name, windows);
}

/// All that tt_implied_maps takes for granted.
static bool check_named(const tt_op *op) {
  int count = tt_named_num_operands(op->info, op->props), inits = tt_operand_group(op, 1).count;
  if (!tt_check_count(op, "inits", inits, op->kind == TT_LINALG_REDUCE ? TT_MAX(op->num_operands / 2, 1) : 1) ||
      (count >= 0 && !tt_check_count(op, "operands", op->num_operands, count)))
    return false;
  int rank = op->operands[op->kind == TT_LINALG_REDUCE ? 0 : op->num_operands - 1]->type->rank;
  uint32_t mask;
  switch (op->kind) {
  case TT_LINALG_TRANSPOSE: return tt_check_permutation(op, tt_linalg_transpose_permutation(op), rank);
  case TT_LINALG_REDUCE:
  case TT_LINALG_BROADCAST: return tt_check_dimensions(op, tt_attr_ints(op->props[0]), rank, &mask);
  case TT_LINALG_CONTRACT: return op->props[0] || tt_op_error(op, "%s needs indexing_maps", op->info->name);
  default: break;
  }
  bool has_windows = op->info->num_props && !strcmp(op->info->props[0].name, "strides");
  return !has_windows || (check_window(op, "strides") && check_window(op, "dilations"));
}

static bool check_body(const tt_op *op) {
  tt_type **types = NULL;
  for (int i = 0; i < op->num_operands; i++)
    arrput(types, tt_structured_element(op->operands[i]->type));
  int inputs = tt_operand_group(op, 0).count;
  bool ok = tt_check_region(
      op, 0, (tt_region_rule){tt_types_of(types), TT_LINALG_YIELD, {types + inputs, op->num_operands - inputs}, false});
  arrfree(types);
  return ok;
}

bool tt_structured_verify(tt_op *op) {
  bool generic = op->kind == TT_LINALG_GENERIC;
  if (!op->num_operands)
    return tt_op_error(op, "%s needs an operand", op->info->name);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_has_elements(op->operands[i]->type) && !tt_is_tensor_or_memref(op->operands[i]->type) &&
        !tt_is_vector(op->operands[i]->type))
      return tt_op_error(op, "%s needs operands with a rank, not %s", op->info->name,
                         tt_type_text(op->operands[i]->type));
  if (generic ? !tt_check_iterators(op, tt_linalg_generic_iterator_types(op)) : !check_named(op))
    return false;
  tt_attr *maps = tt_structured_maps(op);
  int num_loops = generic ? tt_linalg_generic_iterator_types(op)->count : maps->count ? maps->items[0]->num_dims : 0;
  return tt_check_indexing(op, maps, num_loops, tt_operands(op)) &&
         tt_check_tied_results(op, tt_operand_group(op, 1)) && check_body(op);
}

bool tt_linalg_index_verify(tt_op *op) {
  tt_structured s;
  if (!tt_as_structured(tt_enclosing_op(op, TT_TRAIT_STRUCTURED), &s))
    return tt_op_error(op, "%s must stand in the body of a structured op", op->info->name);
  return tt_check_range(op, "loop", tt_linalg_index_dim(op), 0, s.num_loops - 1);
}

bool tt_linalg_tiled_loop_verify(tt_op *op) {
  int rank = tt_linalg_tiled_loop_lower(op).count;
  tt_attr *iterators = tt_linalg_tiled_loop_iterator_types(op);
  if (!tt_check_count(op, "upper bounds", tt_linalg_tiled_loop_upper(op).count, rank) ||
      !tt_check_count(op, "steps", tt_linalg_tiled_loop_step(op).count, rank) ||
      !tt_check_count(op, "iterators", iterators->count, rank))
    return false;
  tt_types arguments =
      tt_index_types(op, rank, (tt_values){op->operands + op->group_starts[3], op->num_operands - op->group_starts[3]});
  return tt_check_iterators(op, iterators) && tt_check_tied_results(op, tt_linalg_tiled_loop_outputs(op)) &&
         tt_check_region(op, 0, (tt_region_rule){arguments, TT_LINALG_YIELD, tt_types_in(op, tt_results(op)), false});
}

bool tt_linalg_softmax_verify(tt_op *op) {
  tt_type *input = tt_linalg_softmax_input(op)->type;
  return tt_check_compatible(op, input, tt_linalg_softmax_output(op)->type) &&
         (tt_is_float_like(input->element) || tt_op_error(op, "%s takes floats", op->info->name)) &&
         tt_check_range(op, "dimension", tt_linalg_softmax_dimension(op), 0, input->rank - 1) &&
         tt_check_tied_results(op, tt_operand_group(op, 1));
}

bool tt_linalg_tiles_verify(tt_op *op) {
  bool packs = op->kind == TT_LINALG_PACK;
  tt_type *plain = op->operands[!packs]->type, *packed = op->operands[packs]->type;
  tt_ints order = tt_attr_ints(op->props[0]), tiled = tt_attr_ints(op->props[1]), tiles = tt_attr_ints(op->props[2]);
  const tt_value *padding = packs ? tt_linalg_pack_padding_value(op) : NULL;
  uint32_t mask;
  if (!tt_check_dimensions(op, tiled, plain->rank, &mask) ||
      !tt_check_count(op, "tile sizes", tiles.count, tiled.count) ||
      (order.count && !tt_check_permutation(op, order, plain->rank)) ||
      !tt_check_count(op, "packed dimensions", packed->rank, plain->rank + tiles.count) ||
      (padding && !tt_check_type(op, "padding", padding->type, plain->element)))
    return false;
  int64_t outer[TT_MAX_DIMS], shape[TT_MAX_DIMS];
  memcpy(outer, plain->shape, sizeof(int64_t) * (size_t)plain->rank);
  for (int i = 0; i < tiles.count; i++) {
    int64_t tile = shape[plain->rank + i] = tiles.at[i], *size = &outer[tiled.at[i]];
    if (tile != TT_DYNAMIC && !tt_check_range(op, "tile size", tile, 1, INT32_MAX))
      return false;
    bool known = tile != TT_DYNAMIC && *size != TT_DYNAMIC;
    if (known && packs && !padding && *size % tile)
      return tt_op_error(op, "%s needs a padding_value, since tiles of %" PRId64 " do not fill %" PRId64,
                         op->info->name, tile, *size);
    *size = known ? *size / tile + (*size % tile != 0) : TT_DYNAMIC;
  }
  for (int d = 0; d < plain->rank; d++)
    shape[d] = outer[order.count ? order.at[d] : d];
  return tt_check_compatible(op, packed, tt_with_shape(plain, packed->rank, shape));
}
