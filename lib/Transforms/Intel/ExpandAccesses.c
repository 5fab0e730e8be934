// XeGPU's descriptors as plain numbers. A load that the hardware's blocks make up gets a descriptor of an address, made
// right before it. In any other access each lane moves every 16th element, under a mask.

#include "Subgroups.h"

#include <string.h>

/// The indices of a block's descriptor. One of a single dimension has a single row. Chunks have an address each.
enum { ADDRESS, SIZES, STRIDES = SIZES + 2, OFFSETS = STRIDES + 2, FIELDS = OFFSETS + 2 };
enum { LANES = TT_XE_LANES, LEAST_WIDTH = 64, PITCH_ALIGNMENT = 16, BASE_ALIGNMENT = 64, WORD_BYTES = 4 };

tt_type *tt_plain_desc_type(tt_type *desc) {
  return tt_vector_type(tt_is_block_desc(desc) ? FIELDS : desc->shape[0], tt_index_type(desc->ctx));
}

static bool may_be_multiple(int64_t count, int bytes, int divisor) {
  return count == TT_DYNAMIC || count % divisor * bytes % divisor == 0;
}

/// What is known only at run time is the program's promise, as in any XeGPU compiler.
static bool may_be_regular(const tt_op *create) {
  tt_type *source = create->operands[0]->type;
  tt_mixed_list shape = tt_xegpu_create_nd_tdesc_shape(create), given = tt_xegpu_create_nd_tdesc_strides(create);
  tt_mixed_list offsets = tt_xegpu_create_nd_tdesc_offsets(create);
  tt_strides own = {0};
  int last = offsets.count - 1, bytes = tt_element_bytes(tt_result(create)->type->element);
  if (last != 1 || (tt_is_memref(source) && !tt_memref_strides(source, &own)))
    return false;
  int64_t width = shape.count ? tt_mixed_folded(shape.at[last]).number : source->shape[last];
  for (int d = 0; d < given.count; d++)
    own.at[d] = tt_mixed_folded(given.at[d]).number;
  return own.at[last] == 1 && (width == TT_DYNAMIC || width >= LEAST_WIDTH / bytes) &&
         may_be_multiple(width, bytes, WORD_BYTES) && may_be_multiple(own.at[0], bytes, PITCH_ALIGNMENT) &&
         may_be_multiple(own.offset, bytes, BASE_ALIGNMENT);
}

void tt_find_irregular_blocks(tt_expander *x) {
  TT_FOR_NESTED_OPS (op, x->kernel) {
    if (op->kind != TT_XEGPU_CREATE_ND_TDESC && op->kind != TT_XEGPU_UPDATE_ND_OFFSET)
      continue;
    tt_type *type = tt_result(op)->type;
    tt_mixed_list offsets = tt_mixed_operands(op, 1);
    if (!may_be_multiple(tt_mixed_folded(offsets.at[offsets.count - 1]).number, tt_element_bytes(type->element),
                         WORD_BYTES) ||
        (op->kind == TT_XEGPU_CREATE_ND_TDESC && !may_be_regular(op)))
      tt_map_put(&x->irregular, type, op);
  }
}

// Descriptors

static tt_value *advance(tt_builder *b, tt_value *address, tt_value *elements, tt_type *element) {
  return tt_arith_addi(b, address,
                       tt_arith_muli(b, elements, tt_constant_int(b, elements->type, tt_element_bytes(element))));
}

/// Also gives a memref's own sizes and strides.
static tt_value *first_address(tt_builder *b, tt_value *source, tt_value **sizes, tt_value **strides) {
  tt_type *type = source->type, *index = tt_index_type(b->ctx), *results[2 + 2 * TT_MAX_DIMS];
  if (type->kind == TT_TYPE_ADDRESS)
    source = tt_simt_ptr_to_int(b, tt_i64(b->ctx), source);
  if (!tt_is_memref(type))
    return tt_arith_index_castui(b, index, source);
  results[0] = tt_memref_type(0, NULL, type->element, NULL, type->memory_space);
  for (int i = 1; i < 2 + 2 * type->rank; i++)
    results[i] = index;
  tt_value **parts = tt_memref_extract_strided_metadata(b, (tt_types){results, 2 + 2 * type->rank}, source)->results;
  memcpy(sizes, parts + 2, sizeof *parts * (size_t)type->rank);
  memcpy(strides, parts + 2 + type->rank, sizeof *parts * (size_t)type->rank);
  return advance(b, tt_memref_extract_aligned_pointer_as_index(b, source), parts[1], type->element);
}

static tt_value *create_block(tt_builder *b, const tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_mixed_list offsets = tt_xegpu_create_nd_tdesc_offsets(op), shape = tt_xegpu_create_nd_tdesc_shape(op);
  tt_mixed_list given = tt_xegpu_create_nd_tdesc_strides(op);
  tt_value *sizes[TT_MAX_DIMS] = {0}, *strides[TT_MAX_DIMS] = {0}, *fields[FIELDS];
  fields[ADDRESS] = first_address(b, op->operands[0], sizes, strides);
  fields[SIZES] = tt_constant_index(b, 1);
  fields[STRIDES] = fields[OFFSETS] = tt_constant_index(b, 0);
  for (int d = 0; d < offsets.count; d++) {
    tt_value *stride = shape.count ? tt_mixed_value(b, given.at[d]) : strides[d];
    tt_value *offset = tt_mixed_value(b, offsets.at[d]);
    int own = d + 2 - offsets.count;
    if (own < 2 - type->rank) {
      fields[ADDRESS] = advance(b, fields[ADDRESS], tt_arith_muli(b, offset, stride), type->element);
      continue;
    }
    fields[SIZES + own] = shape.count ? tt_mixed_value(b, shape.at[d]) : sizes[d];
    fields[STRIDES + own] = stride;
    fields[OFFSETS + own] = offset;
  }
  return tt_vector_from_elements(b, tt_plain_desc_type(type), (tt_values){fields, FIELDS});
}

static void read_fields(tt_builder *b, tt_value *desc, tt_value **fields) {
  desc = tt_in_form(b, &tt_plain_form, desc);
  for (int i = 0; i < FIELDS; i++)
    fields[i] = tt_vector_extract(b, desc, TT_INTS(i));
}

static tt_value *move_block(tt_builder *b, const tt_op *op) {
  tt_mixed_list offsets = tt_xegpu_update_nd_offset_offsets(op);
  tt_value *fields[FIELDS], **moved = fields + FIELDS - offsets.count;
  read_fields(b, op->operands[0], fields);
  for (int d = 0; d < offsets.count; d++)
    moved[d] = tt_arith_addi(b, moved[d], tt_mixed_value(b, offsets.at[d]));
  return tt_vector_from_elements(b, tt_plain_desc_type(tt_result(op)->type), (tt_values){fields, FIELDS});
}

static tt_value *place_chunks(tt_builder *b, const tt_op *op) {
  tt_value *size, *stride, *offsets = op->operands[1];
  tt_value *first = op->kind == TT_XEGPU_UPDATE_OFFSET
                        ? tt_in_form(b, &tt_plain_form, op->operands[0])
                        : tt_vector_broadcast(b, offsets->type, first_address(b, op->operands[0], &size, &stride));
  return advance(b, first, offsets, tt_result(op)->type->element);
}

static tt_value *as_pointers(tt_builder *b, tt_value *addresses) {
  tt_type *type = tt_with_element(addresses->type, tt_address_type(b->ctx, TT_GLOBAL_SPACE));
  return tt_simt_int_to_ptr(b, type, tt_cast_int(b, addresses, tt_i64(b->ctx)));
}

static void describe_in_place(tt_builder *b, tt_op *load) {
  tt_value *f[FIELDS];
  read_fields(b, load->operands[0], f);
  tt_mixed_list offsets = tt_mixed_values((tt_values){f + OFFSETS, 2}),
                sizes = tt_mixed_values((tt_values){f + SIZES, 2});
  tt_mixed_list strides = TT_MIXED(tt_mixed_of(f[STRIDES]), tt_static(1));
  tt_set_operand(
      load, 0,
      tt_xegpu_create_nd_tdesc(b, load->operands[0]->type, as_pointers(b, f[ADDRESS]), offsets, sizes, strides));
}

// Accesses by lanes

/// A lane's addresses and mask, for a vector that is padded to give each lane whole units.
typedef struct places {
  tt_arena *arena;
  tt_type *whole;
  int unit, count;
  tt_value *addresses, *mask;
} places;

static places places_for(tt_arena *arena, tt_type *whole, int unit) {
  return (places){arena, whole, unit, (int)(tt_align_up(whole->num_elements, (int64_t)LANES * unit) / LANES),
                  NULL,  NULL};
}

/// The first `count` elements, or all and then copies of the first.
static tt_value *resized(tt_builder *b, const places *p, tt_value *vector, int64_t count) {
  int64_t *mask = TT_NEW_ARRAY(p->arena, int64_t, count);
  for (int64_t i = 0; i < TT_MIN(count, vector->type->num_elements); i++)
    mask[i] = i;
  vector = tt_flatten_vector(b, vector);
  return tt_vector_shuffle(b, vector, vector, (tt_ints){mask, (int)count});
}

static tt_value *share_of(tt_builder *b, const places *p, tt_value *whole) {
  whole = resized(b, p, whole, (int64_t)p->count * LANES);
  return tt_xe_to_lanes(b, tt_vector_type(p->count, whole->type->element), whole, p->unit);
}

static tt_value *whole_of(tt_builder *b, const places *p, tt_value *share) {
  tt_value *padded = tt_xe_from_lanes(b, tt_vector_type((int64_t)p->count * LANES, p->whole->element), share, p->unit);
  return tt_vector_shape_cast(b, p->whole, resized(b, p, padded, p->whole->num_elements));
}

static tt_value *with_number(tt_builder *b, tt_value *(*op)(tt_builder *, tt_value *, tt_value *), tt_value *x,
                             int64_t number) {
  return op(b, x, tt_constant_int(b, x->type, number));
}

/// The number of each of a lane's elements in the whole vector. Starts the mask with whether that has one.
static tt_value *own_elements(const tt_expander *x, tt_builder *b, places *p) {
  tt_type *type = tt_vector_type(p->count, tt_index_type(b->ctx));
  uint64_t *table = TT_NEW_ARRAY(x->arena, uint64_t, p->count);
  for (int i = 0; i < p->count; i++)
    table[i] = (uint64_t)(i / p->unit) * LANES * (uint64_t)p->unit + (uint64_t)(i % p->unit);
  tt_value *first = with_number(b, tt_arith_muli, tt_cast_int(b, x->lane, type->element), p->unit);
  first = tt_vector_broadcast(b, type, first);
  tt_value *numbers = tt_arith_addi(b, first, tt_arith_constant(b, tt_dense_attr(type, p->count, table)));
  p->mask = tt_arith_cmpi(b, TT_CMPI_ULT, numbers, tt_constant_int(b, type, p->whole->num_elements));
  return numbers;
}

static places block_places(const tt_expander *x, tt_builder *b, const tt_op *op, tt_value *desc, tt_type *whole) {
  tt_type *type = desc->type;
  bool transposes = op->num_results && tt_block_load_transposes(op);
  int factor = op->num_results ? tt_block_load_factor(op) : 1;
  int64_t width = type->shape[type->rank - 1], columns = transposes ? type->shape[0] : width;
  places p = places_for(x->arena, whole, factor);
  tt_value *fields[FIELDS], *numbers = own_elements(x, b, &p), *at[2];
  read_fields(b, desc, fields);
  tt_value *within = with_number(b, tt_arith_remui, numbers, type->num_elements);
  tt_value *row = with_number(b, tt_arith_muli, with_number(b, tt_arith_divui, within, columns * factor), factor);
  at[transposes] = tt_arith_addi(b, row, with_number(b, tt_arith_remui, within, factor));
  at[!transposes] = with_number(b, tt_arith_remui, with_number(b, tt_arith_divui, within, factor), columns);
  tt_value *block = with_number(b, tt_arith_divui, numbers, type->num_elements);
  at[1] = tt_arith_addi(b, at[1], with_number(b, tt_arith_muli, block, width));
  p.addresses = tt_vector_broadcast(b, numbers->type, fields[ADDRESS]);
  for (int d = 0; d < 2; d++) {
    tt_value *index = tt_arith_addi(b, at[d], tt_vector_broadcast(b, numbers->type, fields[OFFSETS + d]));
    tt_value *size = tt_vector_broadcast(b, numbers->type, fields[SIZES + d]);
    p.mask = tt_arith_andi(b, p.mask, tt_arith_cmpi(b, TT_CMPI_ULT, index, size));
    tt_value *stride = tt_vector_broadcast(b, numbers->type, fields[STRIDES + d]);
    p.addresses = advance(b, p.addresses, tt_arith_muli(b, index, stride), type->element);
  }
  return p;
}

static places chunk_places(const tt_expander *x, tt_builder *b, const tt_op *op, tt_value *desc, tt_type *whole) {
  int64_t chunks = desc->type->shape[0], length = whole->num_elements / chunks;
  int64_t *owners = TT_NEW_ARRAY(x->arena, int64_t, whole->num_elements);
  bool transposes = tt_op_attr(op, "transpose");
  for (int64_t i = 0; i < whole->num_elements; i++)
    owners[i] = transposes ? i % chunks : i / length;
  tt_ints picks = {owners, (int)whole->num_elements};
  places p = places_for(x->arena, whole, 1);
  tt_value *numbers = own_elements(x, b, &p), *mask = op->operands[1 + !op->num_results];
  tt_value *starts = tt_in_form(b, &tt_plain_form, desc);
  p.mask = tt_arith_andi(b, p.mask, share_of(b, &p, tt_vector_shuffle(b, mask, mask, picks)));
  starts = share_of(b, &p, tt_vector_shuffle(b, starts, starts, picks));
  tt_value *steps = with_number(b, transposes ? tt_arith_divui : tt_arith_remui, numbers, transposes ? chunks : length);
  p.addresses = advance(b, starts, steps, whole->element);
  return p;
}

static bool find_atomic(const tt_op *op, tt_atomic_kind *kind) {
  return tt_instruction_for_rmw(tt_xegpu_atomic_rmw_kind(op), kind) ||
         tt_op_error(op, "the hardware has no atomic for this kind of xegpu.atomic_rmw");
}

static bool access_by_lanes(const tt_expander *x, tt_builder *b, tt_op *op) {
  tt_value *desc = op->operands[!op->num_results];
  tt_type *whole = (op->num_results ? tt_result(op) : op->operands[0])->type;
  tt_atomic_kind kind = TT_ATOMIC_ADD;
  if (op->kind == TT_XEGPU_ATOMIC_RMW && !find_atomic(op, &kind))
    return false;
  places p = (tt_is_block_desc(desc->type) ? block_places : chunk_places)(x, b, op, desc, whole);
  tt_value *pointers = as_pointers(b, p.addresses), *share;
  if (!op->num_results) {
    tt_simt_store(b, pointers, share_of(b, &p, op->operands[0]), p.mask);
    tt_erase_op(op);
    return true;
  }
  if (op->kind == TT_XEGPU_ATOMIC_RMW) {
    share = share_of(b, &p, tt_xegpu_atomic_rmw_value(op));
    share = tt_simt_atomic_rmw(b, kind, pointers, share, p.mask, TT_SEMANTIC_ACQ_REL, TT_SCOPE_GPU);
    share = tt_arith_select(b, p.mask, share, tt_constant_int(b, share->type, 0));
  } else {
    share = tt_simt_load(b, tt_vector_type(p.count, whole->element), pointers, p.mask, NULL);
  }
  tt_replace_op(NULL, op, whole_of(b, &p, share));
  return true;
}

static bool check_creation(const tt_op *op) {
  tt_type *source = op->operands[0]->type, *desc = tt_result(op)->type;
  tt_strides strides;
  if (tt_tensor_desc_of(desc).in_slm || source->memory_space || source->address_space > TT_GLOBAL_SPACE)
    return tt_op_error(op, "only descriptors of global memory can be compiled");
  if (tt_element_bits(desc->element) % 8 || desc->element->signedness != TT_SIGNLESS || source->signedness == TT_SIGNED)
    return tt_op_error(op, "only descriptors of floats and signless integers of whole bytes can be compiled");
  return op->kind != TT_XEGPU_CREATE_TDESC || !source->rank ||
         (tt_memref_strides(source, &strides) && strides.at[0] == 1) ||
         tt_op_error(op, "xegpu.create_tdesc needs a memref whose stride is 1");
}

bool tt_expand_access(tt_expander *x, tt_op *op) {
  tt_builder b = tt_builder_before(op);
  if ((op->kind == TT_XEGPU_CREATE_ND_TDESC || op->kind == TT_XEGPU_CREATE_TDESC) && !check_creation(op))
    return false;
  if (tt_has_trait(op, TT_TRAIT_VIEW))
    tt_replace_by_plain(&b, op,
                        op->kind == TT_XEGPU_CREATE_ND_TDESC    ? create_block(&b, op)
                        : op->kind == TT_XEGPU_UPDATE_ND_OFFSET ? move_block(&b, op)
                                                                : place_chunks(&b, op));
  else if (op->kind == TT_XEGPU_LOAD_ND && !tt_map_get(&x->irregular, op->operands[0]->type) &&
           tt_divides_into_block_loads(op))
    describe_in_place(&b, op);
  else
    return access_by_lanes(x, &b, op);
  return true;
}
