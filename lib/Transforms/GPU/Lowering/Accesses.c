// Loads, stores, atomics and copies. Only an element's alignment is known, so each number moves on its own.

#include "Lowering.h"

/// Where the numbers of an access lie, and which exist.
typedef struct places {
  tt_type *type; // lowered
  tt_value **addresses, **masks;
} places;

static tt_type *number_of(tt_type *type) { return tt_element_type(tt_lowered_kernel_type(type)); }

/// Floats are stored as they are, and an integer in whole bytes.
static tt_type *stored_type(tt_type *number) {
  return tt_is_float_like(number) && number->scalar.width >= 16
             ? number
             : tt_int_type(number->ctx, 8 * (int)tt_storage_bytes(number));
}

static tt_value *address_of(tt_builder *b, const view *v, tt_value *offset, tt_type *element, int64_t number) {
  tt_value *bytes = tt_arith_muli(b, offset, tt_constant_index(b, tt_storage_bytes(element)));
  bytes = tt_arith_addi(b, bytes, tt_constant_index(b, number * tt_storage_bytes(number_of(element))));
  tt_value *address = tt_arith_addi(b, v->address, bytes);
  return tt_simt_int_to_ptr(b, v->pointer, tt_cast_int(b, address, tt_int_type(b->ctx, v->pointer->scalar.width)));
}

static places new_places(lowering *l, tt_type *type, tt_value *mask) {
  places p = {.type = tt_lowered_kernel_type(type)};
  p.addresses = TT_NEW_ARRAY(l->arena, tt_value *, p.type->num_elements);
  p.masks = TT_NEW_ARRAY(l->arena, tt_value *, p.type->num_elements);
  for (int64_t i = 0; mask && i < p.type->num_elements; i++)
    p.masks[i] = tt_element_at(&l->b, mask, i);
  return p;
}

/// One element, or a vector that runs along the memref's last dimensions.
static places block_at(lowering *l, tt_value *memref, tt_values indices, tt_type *type, tt_value *mask) {
  tt_builder *b = &l->b;
  view v = tt_view_of(l, memref);
  tt_type *element = memref->type->element;
  places p = new_places(l, type, mask);
  tt_value *first = tt_offset_in(b, &v, indices);
  for (int64_t i = 0; i < p.type->num_elements; i++) {
    tt_value *offset = first;
    for (int64_t d = 1, rest = i; type != element && d <= TT_MIN(type->rank, v.rank); d++) {
      tt_value *step = tt_constant_index(b, rest % type->shape[type->rank - d]);
      offset = tt_arith_addi(b, offset, tt_arith_muli(b, step, v.strides[v.rank - d]));
      rest /= type->shape[type->rank - d];
    }
    p.addresses[i] = address_of(b, &v, offset, element, type == element ? i : 0);
  }
  return p;
}

static places scattered_at(lowering *l, tt_value *memref, tt_values indices, tt_value *offsets, tt_type *type,
                           tt_value *mask) {
  tt_builder *b = &l->b;
  view v = tt_view_of(l, memref);
  places p = new_places(l, type, mask);
  tt_value *first = tt_offset_in(b, &v, indices);
  for (int64_t i = 0; i < p.type->num_elements; i++) {
    tt_value *offset = tt_cast_int(b, tt_element_at(b, offsets, i), first->type);
    p.addresses[i] = address_of(b, &v, tt_arith_addi(b, first, offset), memref->type->element, 0);
  }
  return p;
}

/// The mask of a transfer has the vector's dimensions in the memref's order, without those that are broadcast.
static int64_t mask_lane(tt_attr *map, tt_type *type, const int64_t *at) {
  int64_t lane = 0;
  for (int dim = 0; dim < map->num_dims; dim++) {
    int d = tt_map_result_of(map, dim);
    lane = d < 0 ? lane : lane * type->shape[d] + at[d];
  }
  return lane;
}

static places transferred(lowering *l, const tt_op *op, tt_type *type) {
  tt_builder *b = &l->b;
  tt_vector_transfer t = tt_vector_transfer_of(op);
  if (tt_is_vector(t.base->type->element))
    l->failed = !tt_op_error(op, "a kernel cannot transfer to or from a memref of vectors");
  view v = tt_view_of(l, t.base);
  places p = new_places(l, type, NULL);
  for (int64_t i = 0; !l->failed && i < type->num_elements; i++) {
    int64_t at[TT_MAX_DIMS];
    for (int64_t d = type->rank - 1, rest = i; d >= 0; rest /= type->shape[d--])
      at[d] = rest % type->shape[d];
    tt_value *indices[TT_MAX_DIMS], *exists = t.mask ? tt_element_at(b, t.mask, mask_lane(t.map, type, at)) : NULL;
    for (int dim = 0; dim < v.rank; dim++) {
      int d = tt_map_result_of(t.map, dim);
      indices[dim] = tt_arith_addi(b, t.indices.at[dim], tt_constant_index(b, d < 0 ? 0 : at[d]));
      if (d < 0 || t.in_bounds >> d & 1)
        continue;
      tt_value *within = tt_arith_cmpi(b, TT_CMPI_ULT, indices[dim], v.sizes[dim]);
      exists = exists ? tt_arith_andi(b, exists, within) : within;
    }
    p.masks[i] = exists;
    p.addresses[i] = address_of(b, &v, tt_offset_in(b, &v, (tt_values){indices, v.rank}), t.base->type->element, 0);
  }
  return p;
}

tt_value *tt_with_bits(tt_builder *b, tt_value *x, tt_type *type) {
  if (x->type == type)
    return x;
  if (tt_is_float_like(x->type))
    x = tt_arith_bitcast(b, tt_int_type(b->ctx, x->type->scalar.width), x);
  tt_type *integer = tt_is_float_like(type) ? tt_int_type(b->ctx, type->scalar.width) : type;
  x = x->type->scalar.width < type->scalar.width && x->type->kind == TT_TYPE_INTEGER && integer->kind == TT_TYPE_INTEGER
          ? tt_arith_extui(b, integer, x)
          : tt_cast_int(b, x, integer);
  return integer == type ? x : tt_arith_bitcast(b, type, x);
}

static tt_value *load(lowering *l, places p, tt_value *other) {
  tt_builder *b = &l->b;
  tt_type *number = tt_element_type(p.type);
  tt_value **lanes = TT_NEW_ARRAY(l->arena, tt_value *, p.type->num_elements);
  for (int64_t i = 0; !l->failed && i < p.type->num_elements; i++) {
    lanes[i] = tt_with_bits(b, tt_simt_load(b, stored_type(number), p.addresses[i], p.masks[i], NULL), number);
    if (p.masks[i])
      lanes[i] = tt_arith_select(b, p.masks[i], lanes[i], tt_element_at(b, tt_unwrap(b, other), i));
  }
  return l->failed ? NULL : tt_from_lanes(b, p.type, lanes);
}

static tt_value *store(lowering *l, places p, tt_value *value) {
  tt_builder *b = &l->b;
  value = l->failed ? NULL : tt_unwrap(b, value);
  for (int64_t i = 0; value && i < p.type->num_elements; i++) {
    tt_value *lane = tt_with_bits(b, tt_element_at(b, value, i), stored_type(tt_element_type(p.type)));
    tt_simt_store(b, p.addresses[i], lane, p.masks[i]);
  }
  return NULL;
}

static void lower_copy(lowering *l, tt_value *from, tt_value *to) {
  view v = tt_view_of(l, from);
  tt_view_of(l, to);
  tt_value *zero = tt_constant_index(&l->b, 0), *one = tt_constant_index(&l->b, 1), *counters[TT_MAX_DIMS];
  for (int d = 0; d < v.rank; d++)
    counters[d] = tt_enter_counted_loop(&l->b, zero, v.sizes[d], one);
  tt_values at = {counters, v.rank};
  tt_type *element = from->type->element;
  tt_value *value = l->failed ? NULL : load(l, block_at(l, from, at, element, NULL), NULL);
  if (value)
    store(l, block_at(l, to, at, element, NULL), value);
}

// Atomics

static tt_value *updated(lowering *l, tt_op *op, tt_value *old) {
  static const tt_combining_kind kinds[] = {
      [TT_RMW_ADDF] = TT_COMBINE_ADD,        [TT_RMW_ADDI] = TT_COMBINE_ADD,
      [TT_RMW_ANDI] = TT_COMBINE_AND,        [TT_RMW_MAXIMUMF] = TT_COMBINE_MAXIMUMF,
      [TT_RMW_MAXNUMF] = TT_COMBINE_MAXNUMF, [TT_RMW_MAXS] = TT_COMBINE_MAXSI,
      [TT_RMW_MAXU] = TT_COMBINE_MAXUI,      [TT_RMW_MINIMUMF] = TT_COMBINE_MINIMUMF,
      [TT_RMW_MINNUMF] = TT_COMBINE_MINNUMF, [TT_RMW_MINS] = TT_COMBINE_MINSI,
      [TT_RMW_MINU] = TT_COMBINE_MINUI,      [TT_RMW_MULF] = TT_COMBINE_MUL,
      [TT_RMW_MULI] = TT_COMBINE_MUL,        [TT_RMW_ORI] = TT_COMBINE_OR,
      [TT_RMW_XORI] = TT_COMBINE_XOR};
  if (op->kind == TT_MEMREF_GENERIC_ATOMIC_RMW) {
    tt_block *body = op->regions[0].first;
    tt_scf_move_ops(&l->b, body, TT_VALUES(old));
    return body->last->operands[0];
  }
  tt_rmw_kind kind = tt_memref_atomic_rmw_kind(op);
  return kind == TT_RMW_ASSIGN ? op->operands[0] : tt_combine_values(&l->b, kinds[kind], old, op->operands[0]);
}

/// Tries again until no other thread came between. A number of less than 32 bits is swapped with the word around it.
static tt_value *update_by_swapping(lowering *l, tt_op *op, tt_value *address) {
  tt_builder *b = &l->b;
  tt_type *type = tt_result(op)->type, *own = tt_int_type(b->ctx, 8 * (int)tt_storage_bytes(type));
  tt_type *word = tt_int_type(b->ctx, TT_MAX(own->scalar.width, 32));
  tt_value *shift = tt_constant_int(b, word, 0);
  if (own != word) {
    tt_value *bits = tt_simt_ptr_to_int(b, tt_int_type(b->ctx, address->type->scalar.width), address);
    tt_value *low = tt_arith_andi(b, bits, tt_constant_int(b, bits->type, 3));
    address = tt_simt_int_to_ptr(b, address->type, tt_arith_subi(b, bits, low));
    shift = tt_cast_int(b, low, word);
    shift = tt_arith_muli(b, shift, tt_constant_int(b, word, 8));
  }
  tt_op *loop = tt_scf_while(b, TT_TYPES(word), TT_VALUES(tt_simt_load(b, word, address, NULL, NULL)));
  *b = tt_builder_at_end(tt_add_block(&loop->regions[1], TT_TYPES(word)));
  tt_scf_yield(b, tt_block_args(b->block));
  *b = tt_builder_at_end(tt_add_block(&loop->regions[0], TT_TYPES(word)));
  tt_value *seen = b->block->args[0], *old = tt_with_bits(b, tt_arith_shrui(b, seen, shift), own);
  tt_value *fresh = tt_with_bits(b, updated(l, op, tt_with_bits(b, old, type)), own);
  tt_value *change = tt_arith_shli(b, tt_with_bits(b, tt_arith_xori(b, old, fresh), word), shift);
  tt_value *found =
      tt_simt_atomic_cas(b, address, seen, tt_arith_xori(b, seen, change), NULL, TT_SEMANTIC_ACQ_REL, TT_SCOPE_GPU);
  tt_scf_condition(b, tt_arith_cmpi(b, TT_CMPI_NE, found, seen), TT_VALUES(found));
  *b = tt_builder_after(loop);
  return tt_with_bits(b, tt_arith_shrui(b, tt_result(loop), shift), type);
}

static tt_value *lower_atomic(lowering *l, tt_op *op) {
  int first = op->kind == TT_MEMREF_ATOMIC_RMW;
  tt_type *type = tt_result(op)->type;
  places p = block_at(l, op->operands[first], tt_operand_group(op, first + 1), type, NULL);
  if (!l->failed && (p.type != type || tt_is_vector(type)))
    l->failed = !tt_op_error(op, "a kernel's atomics take floats and signless integers");
  tt_atomic_kind instruction;
  if (!l->failed && first && type == stored_type(type) && type->scalar.width >= 32 &&
      tt_instruction_for_rmw(tt_memref_atomic_rmw_kind(op), &instruction))
    return tt_simt_atomic_rmw(&l->b, instruction, p.addresses[0], op->operands[0], NULL, TT_SEMANTIC_ACQ_REL,
                              TT_SCOPE_GPU);
  return l->failed ? NULL : update_by_swapping(l, op, p.addresses[0]);
}

static tt_value *lower(lowering *l, tt_op *op, bool *is_known) {
  tt_value *const *x = op->operands;
  tt_type *type = op->num_results ? tt_result(op)->type : NULL;
  switch (op->kind) {
  case TT_MEMREF_LOAD:
  case TT_VECTOR_LOAD: return load(l, block_at(l, x[0], tt_operand_group(op, 1), type, NULL), NULL);
  case TT_MEMREF_STORE:
  case TT_VECTOR_STORE: return store(l, block_at(l, x[1], tt_operand_group(op, 2), x[0]->type, NULL), x[0]);
  case TT_AFFINE_LOAD:
    return load(l, block_at(l, x[0], tt_expand_map(l, tt_affine_load_map(op), tt_operand_group(op, 1)), type, NULL),
                NULL);
  case TT_AFFINE_STORE:
    return store(
        l, block_at(l, x[1], tt_expand_map(l, tt_affine_store_map(op), tt_operand_group(op, 2)), x[0]->type, NULL),
        x[0]);
  case TT_VECTOR_MASKEDLOAD:
    return load(l, block_at(l, x[0], tt_operand_group(op, 1), type, tt_vector_maskedload_mask(op)),
                tt_vector_maskedload_pass_thru(op));
  case TT_VECTOR_MASKEDSTORE:
    type = tt_vector_maskedstore_value(op)->type;
    return store(l, block_at(l, x[0], tt_operand_group(op, 1), type, tt_vector_maskedstore_mask(op)),
                 tt_vector_maskedstore_value(op));
  case TT_VECTOR_GATHER:
    return load(
        l,
        scattered_at(l, x[0], tt_operand_group(op, 1), tt_vector_gather_offsets(op), type, tt_vector_gather_mask(op)),
        tt_vector_gather_pass_thru(op));
  case TT_VECTOR_SCATTER:
    type = tt_vector_scatter_value(op)->type;
    return store(
        l,
        scattered_at(l, x[0], tt_operand_group(op, 1), tt_vector_scatter_offsets(op), type, tt_vector_scatter_mask(op)),
        tt_vector_scatter_value(op));
  case TT_VECTOR_TRANSFER_READ: return load(l, transferred(l, op, type), tt_vector_transfer_read_padding(op));
  case TT_VECTOR_TRANSFER_WRITE: return store(l, transferred(l, op, x[0]->type), x[0]);
  case TT_MEMREF_ATOMIC_RMW:
  case TT_MEMREF_GENERIC_ATOMIC_RMW: return lower_atomic(l, op);
  case TT_MEMREF_COPY: lower_copy(l, x[0], x[1]); return NULL;
  default: *is_known = false; return NULL;
  }
}

bool tt_lower_access(lowering *l, tt_op *op) {
  bool is_known = true;
  tt_value *result = lower(l, op, &is_known);
  if (result)
    tt_replace_op(NULL, op, tt_wrap(&l->b, result, tt_result(op)->type));
  else if (is_known && !l->failed)
    tt_erase_op(op);
  return is_known;
}
