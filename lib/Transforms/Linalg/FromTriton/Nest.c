// Builds a linalg.generic whose body computes elements of tiles. Stored tiles become its operands.

#include "Kernel.h"

static tt_type *buffer_type(tt_type *type) {
  int64_t shape[TT_MAX_DIMS];
  int rank = 0;
  for (int dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] != 1)
      shape[rank++] = type->shape[dim];
  return tt_memref_type(rank, shape, tt_is_pointer_like(type) ? tt_i64(type->ctx) : tt_element_type(type), NULL, NULL);
}

tt_value *tt_new_buffer(kernel *k, tt_type *tile_type) {
  tt_builder b = tt_builder_at_start(k->function->regions[0].first);
  return tt_memref_alloca(&b, buffer_type(tile_type), TT_NO_VALUES, TT_NO_VALUES);
}

tt_value *tt_hold(kernel *k, tt_value *value, tt_value *buffer) {
  tt_map_put(&k->owners, buffer, value);
  return tile_of(k, value)->buffer = buffer;
}

tt_value *tt_give_buffer(kernel *k, tt_value *value) {
  tt_value *home = tile_of(k, value)->home;
  return tt_hold(k, value, home ? home : tt_new_buffer(k, value->type));
}

static bool search_reads(kernel *k, const tt_value *value, const tt_map *buffers, bool counts, tt_map seen[2]) {
  if (!tt_is_tensor(value->type) || tt_map_get(&seen[counts], value))
    return false;
  tt_map_put(&seen[counts], value, value);
  if (tile_of(k, value)->buffer)
    return counts && tt_map_get(buffers, tile_of(k, value)->buffer);
  counts |= !tt_has_trait(value->op, TT_TRAIT_ELEMENTWISE) && value->op->kind != TT_TRITON_LOAD;
  for (int i = 0; i < value->op->num_operands; i++)
    if (search_reads(k, value->op->operands[i], buffers, counts, seen))
      return true;
  return false;
}

bool tt_reads_buffers(kernel *k, const tt_value *value, const tt_map *buffers, bool anywhere) {
  return search_reads(k, value, buffers, anywhere, (tt_map[]){{.arena = k->arena}, {.arena = k->arena}});
}

bool tt_reads_buffer(kernel *k, const tt_value *value, const tt_value *buffer, bool anywhere) {
  tt_map one = {.arena = k->arena};
  tt_map_put(&one, buffer, buffer);
  return tt_reads_buffers(k, value, &one, anywhere);
}

tt_value *tt_view_buffer(tt_builder *b, tt_value *buffer, tt_type *shape) {
  tt_type *type = tt_is_memref(shape) ? shape : buffer_type(shape);
  tt_strides strides;
  tt_memref_strides(type, &strides);
  return type == buffer->type
             ? buffer
             : tt_memref_reinterpret_cast(b, type, buffer, TT_MIXED(tt_static(0)),
                                          tt_mixed_list_of((tt_ints){type->shape, type->rank}, TT_NO_VALUES),
                                          tt_mixed_list_of((tt_ints){strides.at, type->rank}, TT_NO_VALUES));
}

tt_value *tt_to_held(tt_builder *b, tt_value *element) {
  return tt_is_pointer_like(element->type) ? tt_triton_ptr_to_int(b, tt_i64(b->ctx), element) : element;
}

tt_value *tt_from_held(tt_builder *b, tt_value *held, tt_type *element) {
  return tt_is_pointer_like(element) ? tt_triton_int_to_ptr(b, element, held) : held;
}

/// The body is built in a stand-in op, since the operands are known only at the end.
void tt_begin_nest(nest *n, kernel *k, tt_op *before) {
  *n = (nest){k, tt_builder_before(before), .elements = {.arena = k->arena}};
  tt_op *holder =
      tt_build(&n->outside, &(tt_op_state){tt_op_info_of(n->outside.ctx, TT_SCF_EXECUTE_REGION), .num_regions = 1});
  n->inside = tt_builder_at_end(tt_add_block(holder->regions, TT_NO_TYPES));
}

tt_expr *tt_add_loop(nest *n, int64_t size, bool reduces) {
  if (size == 1)
    return tt_expr_constant(n->inside.ctx, 0);
  n->reductions |= (uint32_t)reduces << n->num_loops;
  n->sizes[n->num_loops] = size;
  return tt_expr_dim(n->inside.ctx, n->num_loops++);
}

place tt_begin_nest_over(nest *n, kernel *k, tt_op *before, tt_type *type) {
  tt_begin_nest(n, k, before);
  place p = {0};
  for (int dim = 0; dim < type->rank; dim++)
    p.at[dim] = tt_add_loop(n, type->shape[dim], false);
  return p;
}

tt_value *tt_index_as_i32(nest *n, tt_expr *index) {
  tt_builder *b = &n->inside;
  int64_t factors[TT_MAX_DIMS], constant;
  tt_expr_as_linear(index, n->num_loops, factors, &constant);
  tt_value *sum = tt_constant_i32(b, constant);
  for (int loop = 0; loop < n->num_loops; loop++)
    if (factors[loop]) {
      tt_value *counter = tt_arith_index_cast(b, sum->type, tt_linalg_index(b, loop));
      sum = tt_arith_addi(b, sum, tt_arith_muli(b, counter, tt_constant_i32(b, factors[loop])));
    }
  return sum;
}

static tt_attr *map_of(nest *n, tt_type *type, const place *p) {
  tt_expr *results[TT_MAX_DIMS];
  int count = 0;
  for (int dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] != 1)
      results[count++] = p->at[dim];
  return tt_affine_map(type->ctx, n->num_loops, 0, count, results);
}

static struct nest_operand *operand_for(nest *n, tt_value *buffer, tt_attr *map) {
  for (int i = 0; i < arrlen(n->operands); i++)
    if (n->operands[i].buffer == buffer && n->operands[i].map == map)
      return &n->operands[i];
  tt_value *element = tt_add_block_arg(n->inside.block, buffer->type->element);
  arrput(n->operands, ((struct nest_operand){buffer, element, .map = map}));
  return &arrlast(n->operands);
}

tt_value *tt_nest_read(nest *n, tt_value *buffer, tt_type *type, const place *p) {
  return tt_from_held(&n->inside, operand_for(n, buffer, map_of(n, type, p))->element, tt_element_type(type));
}

void tt_nest_write(nest *n, tt_value *buffer, tt_type *type, const place *p, tt_value *element) {
  element = tt_to_held(&n->inside, element);
  operand_for(n, buffer, map_of(n, type, p))->yielded = element;
}

/// A linalg.generic takes the sizes of its loops from its operands, so one that is never read may have to tell them.
static void show_sizes(nest *n) {
  uint32_t shown = 0;
  for (int i = 0; i < arrlen(n->operands); i++)
    for (int loop = 0; loop < n->num_loops; loop++)
      shown |= (uint32_t)(tt_map_result_of(n->operands[i].map, loop) >= 0) << loop;
  tt_context *ctx = n->inside.ctx;
  if (__builtin_popcount(shown) < n->num_loops)
    operand_for(n, tt_new_buffer(n->k, tt_tensor_type(n->num_loops, n->sizes, tt_i1(ctx), NULL)),
                tt_identity_map(ctx, n->num_loops));
}

static tt_values only_place(tt_builder *b, tt_attr *map) {
  tt_mixed_list at = {0};
  for (int dim = 0; dim < map->count; dim++)
    tt_mixed_push(&at, tt_static(map->exprs[dim]->value));
  return tt_mixed_to_values(b, at);
}

/// The body of a nest without loops stands on its own.
static void build_once(nest *n) {
  tt_builder *b = &n->outside;
  const struct nest_operand *end = n->operands ? n->operands + arrlen(n->operands) : NULL;
  for (const struct nest_operand *o = n->operands; o < end; o++)
    if (o->yielded)
      tt_memref_store(&n->inside, o->yielded, o->buffer, only_place(&n->inside, o->map));
  for (const struct nest_operand *o = n->operands; o < end; o++)
    if (o->element->uses)
      tt_replace_all_uses(o->element, tt_memref_load(b, o->buffer, only_place(b, o->map)));
  while (n->inside.block->first)
    tt_insert_op(n->inside.block->first, b->block, b->before);
}

static void build_generic(nest *n) {
  show_sizes(n);
  int count = (int)arrlen(n->operands), inputs = 0, next = 0;
  tt_value **buffers = TT_NEW_ARRAY(n->k->arena, tt_value *, 3 * count), **elements = buffers + count,
           **yielded = elements + count;
  tt_attr **maps = TT_NEW_ARRAY(n->k->arena, tt_attr *, count);
  for (int writes = 0; writes < 2; writes++)
    for (const struct nest_operand *o = n->operands; o < n->operands + count; o++)
      if (!o->yielded == !writes) {
        buffers[next] = o->buffer, elements[next] = o->element, yielded[next] = o->yielded, maps[next] = o->map;
        next++;
        inputs += !writes;
      }
  tt_op *generic = tt_linalg_generic(&n->outside, (tt_values){buffers, inputs},
                                     (tt_values){buffers + inputs, count - inputs}, maps, n->reductions);
  tt_block *body = generic->regions[0].first;
  tt_linalg_yield(&n->inside, (tt_values){yielded + inputs, count - inputs});
  while (n->inside.block->first)
    tt_insert_op(n->inside.block->first, body, NULL);
  for (int i = 0; i < count; i++)
    tt_replace_all_uses(elements[i], body->args[i]);
}

void tt_end_nest(nest *n) {
  (n->num_loops ? build_generic : build_once)(n);
  tt_erase_op(n->inside.block->region->op);
  arrfree(n->operands);
}

/// Tells a vectorizer how long the runs are in which the last loop's addresses count up or stay the same.
static void describe_runs(nest *n, tt_op *access, const tt_op *original, const place *p) {
  const tt_value *pointers = original->operands[0];
  int last = n->num_loops - 1, walked = -1;
  for (int dim = 0; last >= 0 && dim < pointers->type->rank; dim++)
    walked = p->at[dim]->dims >> last & 1 ? dim : walked;
  if (walked < 0)
    return;
  int64_t contiguity = tt_run_of(&n->k->accesses, original, walked),
          constancy = tt_axis_of(n->k->accesses.axes, pointers, walked).constancy;
  if (contiguity > 1 || (constancy > 1 && access->kind == TT_TRITON_LOAD))
    tt_set_attr(access, contiguity > 1 ? "tt.contiguity" : "tt.constancy",
                tt_i32_attr(n->inside.ctx, TT_MAX(contiguity, constancy)));
}

tt_op *tt_scalar_form(nest *n, tt_op *op, const place *p) {
  tt_value **operands = TT_NEW_ARRAY(n->k->arena, tt_value *, op->num_operands);
  tt_type **types = TT_NEW_ARRAY(n->k->arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = tt_element(n, op->operands[i], p);
  for (int i = 0; i < op->num_results; i++)
    types[i] = tt_element_type(op->results[i]->type);
  tt_builder_locate(&n->inside, op);
  tt_op *scalar =
      tt_build_like(&n->inside, op, (tt_values){operands, op->num_operands}, (tt_types){types, op->num_results});
  static const char *const hints[] = {"tt.contiguity", "tt.constancy", "tt.divisibility"};
  for (int i = 0; scalar->attrs && i < TT_COUNT(hints); i++)
    tt_set_attr(scalar, hints[i], NULL);
  if (op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_STORE)
    describe_runs(n, scalar, op, p);
  return scalar;
}

/// An index beyond the source picks its last element.
static tt_value *gathered(nest *n, tt_op *op, const place *p) {
  tt_builder *b = &n->inside;
  tt_value *source = tt_triton_gather_src(op), *indices[TT_MAX_DIMS];
  int count = 0;
  for (int dim = 0; dim < source->type->rank; dim++) {
    if (source->type->shape[dim] == 1)
      continue;
    tt_value *index = dim == tt_triton_gather_axis(op) ? tt_element(n, tt_triton_gather_indices(op), p)
                                                       : tt_index_as_i32(n, p->at[dim]);
    index = tt_arith_index_castui(b, tt_index_type(b->ctx), index);
    indices[count++] = tt_arith_minui(b, index, tt_constant_index(b, source->type->shape[dim] - 1));
  }
  tt_value *held = tt_memref_load(b, tile_of(n->k, source)->buffer, (tt_values){indices, count});
  return tt_from_held(b, held, source->type->element);
}

/// Where the element of a broadcast, transposition, split or change of unit dimensions lies in the source.
static place source_place(const tt_value *result, const place *p) {
  const tt_op *op = result->op;
  tt_type *source = op->operands[0]->type;
  place q = *p;
  for (int dim = 0, own = 0; dim < source->rank; dim++) {
    if (op->kind == TT_TRITON_TRANS) {
      q.at[tt_triton_trans_order(op).at[dim]] = p->at[dim];
    } else if (source->shape[dim] == 1 || (op->kind == TT_TRITON_SPLIT && dim == source->rank - 1)) {
      q.at[dim] = tt_expr_constant(source->ctx, source->shape[dim] == 1 ? 0 : result->index);
    } else if (op->kind == TT_TRITON_EXPAND_DIMS || op->kind == TT_TRITON_RESHAPE) {
      while (result->type->shape[own] == 1)
        own++;
      q.at[dim] = p->at[own++];
    }
  }
  return q;
}

tt_value *tt_compute_element(nest *n, tt_value *value, const place *p) {
  tt_op *op = value->op;
  tt_value *source = op->num_operands ? op->operands[0] : NULL;
  switch (op->kind) {
  case TT_ARITH_CONSTANT:
    return tt_constant_bits(&n->inside, value->type->element, tt_dense_at(tt_arith_constant_value(op), 0));
  case TT_TRITON_SPLAT: return source;
  case TT_TRITON_MAKE_RANGE: return tt_index_as_i32(n, tt_expr_plus(p->at[0], tt_triton_make_range_start(op)));
  case TT_TRITON_GATHER: return gathered(n, op, p);
  case TT_TRITON_RESHAPE:
    if (!tt_same_extents(source->type, value->type))
      return tt_nest_read(n, tt_view_buffer(&n->outside, tile_of(n->k, source)->buffer, value->type), value->type, p);
    break;
  case TT_TRITON_BROADCAST:
  case TT_TRITON_EXPAND_DIMS:
  case TT_TRITON_TRANS:
  case TT_TRITON_SPLIT: break;
  default: return tt_scalar_form(n, op, p)->results[value->index];
  }
  place q = source_place(value, p);
  return tt_element(n, source, &q);
}

tt_value *tt_element(nest *n, tt_value *value, const place *p) {
  if (!tt_is_tensor(value->type))
    return value;
  tt_attr *map = map_of(n, value->type, p);
  tt_map *known = tt_map_get(&n->elements, map);
  if (!known)
    tt_map_put(&n->elements, map, known = tt_arena_copy(n->k->arena, &(tt_map){.arena = n->k->arena}, sizeof(tt_map)));
  tt_value *element = tt_map_get(known, value), *buffer = tile_of(n->k, value)->buffer;
  if (!element)
    tt_map_put(known, value,
               element = buffer ? tt_nest_read(n, buffer, value->type, p) : tt_compute_element(n, value, p));
  return element;
}

void tt_write_tile(kernel *k, tt_op *before, tt_value *value, tt_value *buffer) {
  if (tile_of(k, value)->buffer == buffer)
    return;
  nest n;
  place p = tt_begin_nest_over(&n, k, before, value->type);
  tt_nest_write(&n, buffer, value->type, &p, tt_element(&n, value, &p));
  tt_end_nest(&n);
}
