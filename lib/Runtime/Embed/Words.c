// Lays out a function's values as tt/Runtime/CPU.h says.

#include "tt/Runtime/Program.h"

#include <inttypes.h>

static int capacity(const tt_value_type *type) { return type->form == TT_FORM_MEMREF ? type->rank : TT_CPU_MAX_RANK; }

static int64_t element_count(const tt_value_type *type) {
  int64_t count = 1;
  for (int d = 0; d < type->rank; d++)
    count *= type->shape[d];
  return count;
}

int64_t tt_words_for(const tt_value_type *type) {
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

void tt_put_words(const tt_value_type *type, const tt_host_value *value, uint64_t *words) {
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
      words[tt_words_for(type) - 1] = (uint64_t)value->rank;
  }
}

tt_host_value tt_take_words(const tt_value_type *type, uint64_t *words, tt_arena *arena) {
  tt_host_value value = {type->type, type->is_complex, .rank = type->rank};
  if (type->form == TT_FORM_MEMREF || type->form == TT_FORM_UNRANKED_MEMREF) {
    value.data = (void *)(uintptr_t)words[0];
    value.offset = (int64_t)words[1];
    value.sizes = (const int64_t *)words + 2;
    value.strides = value.sizes + capacity(type);
    value.rank = type->form == TT_FORM_MEMREF ? type->rank : (int)words[tt_words_for(type) - 1];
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
