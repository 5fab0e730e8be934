// The arrays of --arg=random:SHAPE, which depend only on that text, the element type and their place among the arrays.

#include "Run.h"

#include "tt/Support/Random.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_SIZE = 256 };
#define MOST_ELEMENTS (INT64_C(1) << 33)

typedef struct distribution {
  enum { FRACTIONS, INTEGERS, ANY_BITS } kind;
  int64_t low;
  uint64_t span; // one less than the number of integers
  tt_scalar_type type;
} distribution;

static uint64_t bits_of(tt_scalar_type type, double value) {
  return tt_float_from_double(type.format, value, TT_ROUND_TO_NEAREST_EVEN);
}

static uint64_t nth_integer(const distribution *d, uint64_t n) {
  uint64_t value = (uint64_t)d->low + n;
  return d->type.format == TT_INTEGER ? tt_truncate_bits(value, d->type.width)
                                      : bits_of(d->type, (double)(int64_t)value);
}

/// A third each of extremes, small numbers and others.
static uint64_t draw_any(tt_scalar_type type, uint64_t random) {
  uint64_t sign = UINT64_C(1) << (type.width - 1), rest = random >> 8;
  int kind = (int)(random & 255) % 3;
  if (type.format == TT_INTEGER) {
    uint64_t extremes[] = {0, 1, -UINT64_C(1), sign, sign - 1, sign + 1};
    return tt_truncate_bits(kind == 0   ? extremes[rest % TT_COUNT(extremes)]
                            : kind == 1 ? rest % 16 - 8
                                        : tt_mix_bits(random),
                            type.width);
  }
  uint64_t extremes[] = {
      0, 1, bits_of(type, 1), bits_of(type, INFINITY), bits_of(type, INFINITY) - 1, bits_of(type, NAN)};
  if (kind == 0)
    return extremes[rest / 2 % TT_COUNT(extremes)] ^ (rest & 1 ? sign : 0);
  return bits_of(type, kind == 1 ? (double)(rest % 16) / 2 - 4 : (double)(int64_t)tt_mix_bits(random) * 0x1p-59);
}

static uint64_t draw(const distribution *d, uint64_t random) {
  switch (d->kind) {
  case FRACTIONS: return bits_of(d->type, (double)(int64_t)random * 0x1p-63);
  case INTEGERS: return nth_integer(d, d->span == UINT64_MAX ? random : random % (d->span + 1));
  default: return draw_any(d->type, random);
  }
}

static void fill(const distribution *d, tt_npy *array, uint64_t state) {
  uint64_t table[TABLE_SIZE];
  bool has_table = d->kind == INTEGERS && d->span < TABLE_SIZE;
  for (uint64_t n = 0; has_table && n <= d->span; n++)
    table[n] = nth_integer(d, n);
  for (char *at = array->data, *end = at + array->size; at < end; at += array->element_size) {
    uint64_t random = tt_random_bits(&state);
    uint64_t bits = has_table ? table[(random >> 32) * (d->span + 1) >> 32] : draw(d, random);
    memcpy(at, &bits, (size_t)array->element_size);
  }
}

/// Returns what follows the shape, or NULL.
static const char *parse_shape(const char *text, tt_npy *array) {
  int64_t count = 1;
  for (char *end; isdigit((unsigned char)*text); text = end + (*end == 'x' && isdigit((unsigned char)end[1]))) {
    int64_t size = strtoll(text, &end, 10);
    if (array->rank == TT_NPY_MAX_RANK || __builtin_mul_overflow(count, size, &count) || count > MOST_ELEMENTS)
      return NULL;
    array->shape[array->rank++] = size;
  }
  array->size = (size_t)(count * array->element_size);
  return text;
}

static bool parse_distribution(const char *text, distribution *d) {
  if (!*text || !strcmp(text, ":any")) {
    d->kind = *text ? ANY_BITS : d->type.format == TT_INTEGER ? INTEGERS : FRACTIONS;
    d->span = 3;
    return true;
  }
  char *middle, *end;
  d->kind = INTEGERS;
  d->low = strtoll(text + 1, &middle, 10);
  if (*text != ':' || middle == text + 1 || *middle != ':')
    return false;
  int64_t high = strtoll(middle + 1, &end, 10);
  d->span = (uint64_t)high - (uint64_t)d->low;
  return end > middle + 1 && !*end && high >= d->low;
}

bool tt_generate_array(tt_arena *arena, const char *text, tt_scalar_type element, int seed, tt_npy *array) {
  distribution d = {.type = element.width ? element : (tt_scalar_type){TT_F32, 32}};
  tt_number_format format = d.type.format;
  *array = (tt_npy){.element_size = tt_stored_bytes(d.type)};
  array->kind = format == TT_INTEGER ? 'i' : format >= TT_F16 ? 'f' : 'u';
  const char *rest = parse_shape(strchr(text, ':') + 1, array);
  if (!rest || !parse_distribution(rest, &d))
    return false;
  array->data = tt_arena_alloc(arena, array->size + 1);
  if (d.kind != INTEGERS || d.low || d.span)
    fill(&d, array, tt_mix_bits((uint64_t)seed + 1));
  return true;
}
