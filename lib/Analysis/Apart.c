// Proves that two tiles of pointers share no address, where one is the other moved by a constant. The proof is modulo a
// power of two up to 2^32, so it holds even if offsets wrap.

#include "IndexForms.h"

#include <stdlib.h>

/// How far `number` is from the nearest multiple of 2^bits.
static int64_t residue(int64_t number, int bits) { return llabs(tt_sign_extend((uint64_t)number, bits)); }

/// How far apart two addresses of a tile can be, modulo 2^bits. It is at least 2^bits if a stride is not constant.
static int64_t reach(tt_poly *address, tt_type *tile, int bits) {
  int64_t sum = 0;
  for (const tt_term *term = address->terms; term < address->terms + address->count; term++) {
    if (!term->degree || term->factors[term->degree - 1].kind != TT_SYMBOL_INDEX)
      continue;
    int64_t step = residue(term->coefficient, bits);
    sum += step && term->degree > 1 ? INT64_C(1) << bits : step * (tile->shape[term->factors[0].dim] - 1);
  }
  return sum;
}

static bool only_assumes_no_wrap(const tt_form_reader *reader) {
  for (const tt_assumption *a = reader->assumptions; a; a = a->next)
    if (a->min > INT32_MIN || a->max < INT32_MAX)
      return false;
  return !reader->clamps;
}

bool tt_pointers_are_apart(tt_tile_analysis *analysis, tt_value *first, tt_value *second) {
  tt_type *tile = first->type;
  if (!tt_is_tensor(tile) || tile->rank > TT_MAX_TILE_RANK || !tt_same_shape(tile, second->type) ||
      tile->element != second->type->element)
    return false;
  tt_element_view view = {0};
  for (int d = 0; d < tile->rank; d++)
    view.dims[d] = d;
  tt_form_reader *reader = tt_form_reader_create(analysis);
  tt_form a = tt_read_form(reader, first, view), b = tt_read_form(reader, second, view);
  int64_t distance;
  if (!tt_poly_match_int(tt_poly_sub(a.poly, b.poly), &distance) || a.base != b.base || !only_assumes_no_wrap(reader))
    return false;
  for (int bits = 1; bits <= 32; bits++)
    if (reach(a.poly, tile, bits) < residue(distance, bits))
      return true;
  return false;
}
