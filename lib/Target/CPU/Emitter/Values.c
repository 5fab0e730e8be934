// The parts of values, and how they pass through slots and arrays of words.

#include "Emit.h"

#include <string.h>

enum { MOST_LANES = 1 << 16 };

tt_ll_type tt_held_type(tt_scalar_type type) { return type.width < 32 ? type.width : tt_ll_type_of(type); }

const char *tt_lanes_type(emitter *e, int lanes, const char *element) {
  return lanes ? tt_arena_printf(e->arena, "<%d x %s>", lanes, element) : element;
}

const char *tt_number_type(emitter *e, int lanes, tt_ll_type type) {
  static const char *const floats[] = {
      [-TT_LL_HALF] = "half", [-TT_LL_BFLOAT] = "bfloat", [-TT_LL_FLOAT] = "float", [-TT_LL_DOUBLE] = "double"};
  return tt_lanes_type(e, lanes,
                       type < 0     ? floats[-type]
                       : type == 64 ? "i64"
                                    : tt_arena_printf(e->arena, "i%d", type));
}

static parts new_parts(emitter *e, int count, const char *type) {
  parts result = {TT_NEW_ARRAY(e->arena, part, count), count};
  for (int i = 0; i < count; i++)
    result.at[i].type = type;
  return result;
}

static parts memref_parts(emitter *e, tt_type *type) {
  int rank = type->rank;
  parts result = new_parts(e, FIRST_SIZE_PART + (tt_is_memref(type) ? 2 * rank : 2 * MAX_RANK + 1), "i64");
  result.at[ADDRESS_PART].type = "ptr";
  tt_strides strides;
  if (!tt_stored_size(type->element))
    tt_refuse(e, "the CPU has no memrefs of %s", tt_type_text(type->element));
  if (!tt_is_memref(type))
    return result;
  if (!tt_memref_strides(type, &strides)) {
    tt_refuse(e, "the CPU needs a layout with strides, which %s lacks", tt_type_text(type));
    return result;
  }
  for (int i = OFFSET_PART; i < result.count; i++) {
    int dim = i - FIRST_SIZE_PART;
    int64_t number = dim < 0 ? strides.offset : dim < rank ? type->shape[dim] : strides.at[dim - rank];
    if (number != TT_DYNAMIC)
      result.at[i] = tt_index(e, number);
  }
  return result;
}

parts tt_parts_of_type(emitter *e, tt_type *type) {
  if (tt_is_async_value(type))
    return tt_parts_of_type(e, type->element);
  if (type->kind == TT_TYPE_OPAQUE && (type == tt_gpu_token_type(type->ctx) || type == tt_async_token_type(type->ctx)))
    return new_parts(e, 1, "i64");
  if (tt_is_any_memref(type))
    return memref_parts(e, type);
  if (tt_is_complex(type))
    return new_parts(e, 2, tt_number_type(e, 0, tt_held_type(type->element->scalar)));
  if (tt_is_vector(type) && (type->num_elements < 1 || type->num_elements > MOST_LANES))
    tt_refuse(e, "a vector must have from 1 to %d elements", MOST_LANES);
  tt_type *element = tt_is_vector(type) ? type->element : type;
  if (element->kind == TT_TYPE_POINTER && !tt_is_block_pointer(element))
    return new_parts(e, 1, tt_lanes_type(e, tt_lanes_of(type), "ptr"));
  if (!tt_is_shaped(element) && tt_is_number_like(element))
    return new_parts(e, 1, tt_number_type(e, tt_lanes_of(type), tt_held_type(element->scalar)));
  tt_refuse(e, "%s has a value of type %s, which the CPU's code cannot hold%s", e->op->info->name, tt_type_text(type),
            tt_is_any_tensor(type) ? ": tt-opt --target=cpu lowers tensors" : "");
  return new_parts(e, 1, "i64");
}

void tt_define_parts(emitter *e, const tt_value *value, const part *from) {
  parts own = e->values[value->id] = tt_parts_of_type(e, value->type);
  for (int i = 0; i < own.count; i++)
    if (!own.at[i].text)
      own.at[i].text = from[i].text;
}

void tt_define(emitter *e, const tt_value *value, const char *text) {
  parts own = e->values[value->id] = tt_parts_of_type(e, value->type);
  for (int i = 0; i < own.count; i++)
    if (!own.at[i].text)
      own.at[i].text = text;
}

const char *tt_constant_text(emitter *e, tt_type *type, int count, const uint64_t *bits) {
  tt_ll_type held = tt_held_type(tt_element_type(type)->scalar);
  const char *element = tt_number_type(e, 0, held);
  tt_text text = {0};
  for (int i = 0; i < count; i++) {
    if (tt_is_vector(type))
      tt_text_printf(&text, "%s%s ", count == 1 ? "splat (" : i ? ", " : "<", element);
    tt_ll_print_constant(&text, held, bits[i]);
  }
  const char *result = tt_arena_printf(e->arena, "%s%s", text.chars, !tt_is_vector(type) ? "" : count == 1 ? ")" : ">");
  tt_text_free(&text);
  return result;
}

part tt_lane_numbers(emitter *e, int lanes) {
  uint64_t *numbers = TT_NEW_ARRAY(e->arena, uint64_t, lanes);
  for (int i = 0; i < lanes; i++)
    numbers[i] = (uint64_t)i;
  tt_type *type = tt_vector_type(lanes, tt_i64(tt_op_context(e->op)));
  return (part){tt_lanes_type(e, lanes, "i64"), tt_constant_text(e, type, lanes, numbers)};
}

part tt_splat(emitter *e, part scalar, int lanes) {
  const char *type = tt_lanes_type(e, lanes, scalar.type);
  part first = tt_let(e, type, "insertelement $s poison, $p, i32 0", type, scalar);
  return tt_let(e, type, "shufflevector $p, $t poison, <$i x i32> zeroinitializer", first, first, lanes);
}

part *tt_each_part(emitter *e, tt_values values) {
  part *result = TT_NEW_ARRAY(e->arena, part, values.count);
  for (int i = 0; i < values.count; i++)
    result[i] = tt_part(e, values.at[i]);
  return result;
}

part tt_mixed_part(emitter *e, tt_mixed index) {
  return index.value ? tt_part(e, index.value) : tt_index(e, index.number);
}

/// For each part that the value's type does not fix, its type and the name of its slot.
static parts slots_of(emitter *e, const tt_value *value) {
  parts *slots = &e->slots[value->id];
  if (slots->at)
    return *slots;
  *slots = tt_parts_of_type(e, value->type);
  for (part *slot = slots->at; slot < slots->at + slots->count; slot++) {
    slot->text = slot->text ? NULL : tt_arena_printf(e->arena, "%%slot%d", e->next_id++);
    if (slot->text)
      tt_text_printf(&e->frame->prologue, "  %s = alloca %s\n", slot->text, slot->type);
  }
  return *slots;
}

void tt_assign(emitter *e, tt_values targets, tt_values sources) {
  for (int i = 0; i < targets.count; i++) {
    parts slots = slots_of(e, targets.at[i]);
    for (int p = 0; p < slots.count; p++)
      if (slots.at[p].text)
        tt_line(e, "store $p, ptr $v", tt_parts(e, sources.at[i]).at[p], slots.at[p]);
  }
}

void tt_receive(emitter *e, tt_values targets) {
  for (int i = 0; i < targets.count; i++) {
    parts slots = slots_of(e, targets.at[i]),
          own = e->values[targets.at[i]->id] = tt_parts_of_type(e, targets.at[i]->type);
    for (int p = 0; p < slots.count; p++)
      if (slots.at[p].text)
        own.at[p] = tt_let(e, own.at[p].type, "load $t, ptr $v", slots.at[p], slots.at[p]);
  }
}

static int64_t part_size(const tt_value *value) { return WORD * TT_MAX(tt_lanes_of(value->type), 1); }

int64_t tt_packed_size(emitter *e, tt_values values) {
  int64_t size = 0;
  for (int i = 0; i < values.count; i++)
    size += part_size(values.at[i]) * tt_parts_of_type(e, values.at[i]->type).count;
  return size;
}

static int64_t pack(emitter *e, part words, int64_t at, tt_values values, bool all) {
  for (int i = 0; i < values.count; i++) {
    parts own = tt_parts(e, values.at[i]), fixed = tt_parts_of_type(e, values.at[i]->type);
    for (int p = 0; p < own.count; p++, at += part_size(values.at[i]))
      if (all || !fixed.at[p].text)
        tt_line(e, "store $p, $p, align 8", own.at[p], tt_bytes_after(e, words, at));
  }
  return at;
}

int64_t tt_pack(emitter *e, part words, int64_t at, tt_values values) { return pack(e, words, at, values, true); }

int64_t tt_pack_open(emitter *e, part words, int64_t at, tt_values values) { return pack(e, words, at, values, false); }

int64_t tt_unpack(emitter *e, part words, int64_t at, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    parts own = e->values[values.at[i]->id] = tt_parts_of_type(e, values.at[i]->type);
    for (int p = 0; p < own.count; p++, at += part_size(values.at[i]))
      if (!own.at[p].text)
        own.at[p] = tt_let(e, own.at[p].type, "load $t, $p, align 8", own.at[p], tt_bytes_after(e, words, at));
  }
  return at;
}

part tt_as_word(emitter *e, const tt_value *value) {
  int lanes = tt_lanes_of(value->type), width = tt_element_bits(value->type);
  const char *bits = tt_number_type(e, lanes, width), *word = tt_lanes_type(e, lanes, "i64");
  part p =
      tt_let(e, bits, "$s $p to $s", tt_is_pointer_like(value->type) ? "ptrtoint" : "bitcast", tt_part(e, value), bits);
  return width == 64 ? p : tt_let(e, word, "zext $p to $s", p, word);
}
