// Lays out the values of a function or a kernel as tt/Runtime/CPU.h says.

#include "tt/Runtime/Program.h"

#include <inttypes.h>

static int capacity(const tt_value_type *type) { return type->form == TT_FORM_MEMREF ? type->rank : TT_CPU_MAX_RANK; }

static int64_t element_count(const tt_value_type *type) {
  int64_t count = 1;
  for (int d = 0; d < type->rank; d++)
    count *= type->shape[d];
  return count;
}

static int64_t word_count(const tt_value_type *type) {
  switch (type->form) {
  case TT_FORM_NUMBER: return 1;
  case TT_FORM_PACKED: return element_count(type) << type->is_complex;
  default: return 2 + 2 * capacity(type) + (type->form == TT_FORM_UNRANKED_MEMREF);
  }
}

bool tt_check_array(const tt_value_type *type, const tt_host_value *value, tt_error *error) {
  if (type->form == TT_FORM_UNRANKED_MEMREF)
    return value->rank <= TT_CPU_MAX_RANK || tt_fail(error, "has more than %d dimensions", TT_CPU_MAX_RANK);
  if (value->rank != type->rank)
    return tt_fail(error, "must have %d dimensions, not %d", type->rank, value->rank);
  bool is_empty = false;
  for (int d = 0; d < type->rank; d++) {
    if (type->shape[d] != TT_ANY && type->shape[d] != value->sizes[d])
      return tt_fail(error, "must have size %" PRId64 " in dimension %d, not %" PRId64, type->shape[d], d,
                     value->sizes[d]);
    is_empty |= !value->sizes[d];
  }
  uint64_t dense = 1;
  for (int d = type->rank - 1; d >= 0 && !is_empty; dense *= (uint64_t)value->sizes[d--]) {
    int64_t wanted = type->is_strided ? type->strides[d] : (int64_t)dense;
    if (value->sizes[d] > 1 && wanted != TT_ANY && wanted != value->strides[d])
      return tt_fail(error, "must have stride %" PRId64 " in dimension %d, not %" PRId64 "%s", wanted, d,
                     value->strides[d], type->is_strided ? "" : ": make it contiguous");
  }
  return true;
}

static void put_value(const tt_value_type *type, const tt_host_value *value, uint64_t *words) {
  size_t bytes = (size_t)tt_stored_bytes(type->type);
  if (type->form == TT_FORM_NUMBER) {
    *words = value->bits;
  } else if (type->form == TT_FORM_PACKED && type->is_complex) {
    memcpy(words, value->data, bytes);
    memcpy(words + 1, (char *)value->data + bytes, bytes);
  } else if (type->form == TT_FORM_PACKED) {
    memcpy(words, value->data, bytes * (size_t)element_count(type));
  } else {
    words[1] = type->is_strided && type->offset != TT_ANY ? (uint64_t)type->offset : 0;
    words[0] = (uintptr_t)value->data + ((uint64_t)value->offset - words[1]) * (bytes << type->is_complex);
    // The stride of a dimension of size 1 may be anything in the caller's tensor.
    uint64_t *sizes = words + 2, *strides = sizes + capacity(type), dense = 1;
    for (int d = value->rank - 1; d >= 0; dense *= sizes[d--]) {
      sizes[d] = (uint64_t)value->sizes[d];
      strides[d] = type->form == TT_FORM_MEMREF && !type->is_strided ? dense
                   : type->is_strided && type->strides[d] != TT_ANY  ? (uint64_t)type->strides[d]
                                                                     : (uint64_t)value->strides[d];
    }
    if (type->form == TT_FORM_UNRANKED_MEMREF)
      words[word_count(type) - 1] = (uint64_t)value->rank;
  }
}

static tt_host_value take_value(const tt_value_type *type, uint64_t *words, tt_arena *arena) {
  tt_host_value value = {type->type, type->is_complex, .rank = type->rank};
  if (type->form == TT_FORM_MEMREF || type->form == TT_FORM_UNRANKED_MEMREF) {
    value.data = (void *)(uintptr_t)words[0];
    value.offset = (int64_t)words[1];
    value.sizes = (const int64_t *)words + 2;
    value.strides = value.sizes + capacity(type);
    value.rank = type->form == TT_FORM_MEMREF ? type->rank : (int)words[word_count(type) - 1];
    return value;
  }
  if (value.is_complex)
    memmove((char *)words + tt_stored_bytes(value.type), words + 1, (size_t)tt_stored_bytes(value.type));
  int64_t *strides = TT_NEW_ARRAY(arena, int64_t, type->rank), dense = 1;
  for (int d = type->rank - 1; d >= 0; dense *= type->shape[d--])
    strides[d] = dense;
  value.data = words;
  value.sizes = type->shape;
  value.strides = strides;
  return value;
}

uint64_t *tt_put_words(const tt_value_type *types, int count, const tt_host_value *values, tt_arena *arena) {
  int64_t total = 0;
  for (int i = 0; i < count; i++)
    total += word_count(&types[i]);
  uint64_t *words = TT_NEW_ARRAY(arena, uint64_t, total + 1);
  for (int64_t i = 0, at = 0; values && i < count; at += word_count(&types[i++]))
    put_value(&types[i], &values[i], words + at);
  return words;
}

tt_host_value *tt_take_words(const tt_value_type *types, int count, uint64_t *words, tt_arena *arena) {
  tt_host_value *values = TT_NEW_ARRAY(arena, tt_host_value, count);
  for (int i = 0; i < count; words += word_count(&types[i++]))
    values[i] = take_value(&types[i], words, arena);
  return values;
}

bool tt_kernel_words(const tt_program_item *item, const int64_t grid[3], const uint64_t *arguments, uint64_t *words,
                     tt_error *error) {
  for (const tt_slot *slot = item->slots; slot < item->slots + item->entry.parameter_count; slot++)
    *words++ = tt_truncate_bits(*arguments++, slot->kind == TT_SLOT_NUMBER ? slot->bits : 64);
  memcpy(words, grid, 3 * sizeof *grid);
  int64_t programs;
  return !__builtin_mul_overflow(grid[0] * grid[1], grid[2], &programs) ||
         tt_fail(error, "the grid has more than 2^63 programs");
}
