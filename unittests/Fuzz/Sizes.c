// Index arithmetic on sizes that come as arguments, as torch.compile writes it for dynamic shapes. Most sizes are
// small, and some lie at the edges of 32 bits or are negative, so that guards go both ways.

#include "Tiles.h"

enum { SIZES = 3, MOST_VALUES = 24, INPUTS = 4096 };

typedef struct indices {
  writer *w;
  tile t;
  const char *sizes[SIZES], *values[MOST_VALUES];
  int count;
} indices;

static const char *any_size(writer *w, tile t) {
  static const int64_t edges[] = {-7, 1 << 24, INT32_MAX - 300, INT32_MAX, INT64_C(1) << 31, (INT64_C(1) << 32) + 48};
  int64_t size = one_in(w, 10) ? edges[below(w, is(t, "i32") ? 4 : TT_COUNT(edges))]
                               : NUMBER_OF(w, 1, 2, 3, 7, 8, 16, 24, 35, 64, 100, 1225);
  bool is_hinted = size % 16 == 0 && one_in(w, 2);
  const char *given =
      parameter(w, NULL, FORMAT(w, "%s%s", t.element, is_hinted ? ALIGNED : ""), FORMAT(w, "%lld", (long long)size));
  return splat(w, one_in(w, 8) ? with_constant(w, "muli", given, NUMBER_OF(w, -1, -3, 2), of(i32, t.element)) : given,
               t);
}

static const char *any_value(indices *x) { return x->values[x->count - 1 - below(x->w, TT_MIN(x->count, 6))]; }

static const char *any_operand(indices *x) {
  return one_in(x->w, 4) ? constant(x->w, x->t, NUMBER_OF(x->w, 1, 2, 3, 12, 64)) : x->sizes[below(x->w, SIZES)];
}

/// a * (a <= b) + b * (b < a), or something like it.
static const char *extreme(indices *x, const char *a, const char *b) {
  const char *operands[] = {a, b}, *terms[2];
  for (int i = 0; i < 2; i++) {
    const char *order = ONE_OF(x->w, "cmpi slt,", "cmpi sle,", "cmpi sgt,", "cmpi sge,");
    const char *holds = binary(x->w, order, operands[i], operands[!i], x->t);
    const char *flag = define(x->w, "arith.extui %s : %s to %s", holds, type(x->w, of(x->t, "i1")), type(x->w, x->t));
    terms[i] = binary(x->w, "muli", operands[i], flag, x->t);
  }
  return binary(x->w, "addi", terms[0], terms[1], x->t);
}

static const char *next_value(indices *x) {
  writer *w = x->w;
  const char *a = any_value(x);
  int choice = below(w, 10);
  if (choice < 7) {
    const char *op = choice < 4 ? ONE_OF(w, "divsi", "remsi", "divsi", "remsi", "divui", "remui")
                                : ONE_OF(w, "muli", "muli", "addi", "subi", "minsi");
    return binary(w, op, a, any_operand(x), x->t);
  }
  const char *b = any_value(x);
  if (choice == 7)
    return extreme(x, a, one_in(w, 2) ? b : any_operand(x));
  if (choice == 8)
    return binary(w, "addi", a, b, x->t);
  return select_of(w, any_comparison(w, a, any_operand(x), x->t), a, b, x->t);
}

static const char *load_at(indices *x, const char *offsets) {
  writer *w = x->w;
  tile data = of(x->t, "f32");
  const char *base = splat(w, array_parameter(w, NULL, "f32", INPUTS, ""), pointers_to(w, data));
  const char *mask = with_constant(w, "cmpi ult,", offsets, INPUTS, x->t);
  return load(w, advance(w, base, offsets, data, x->t.element), mask, NULL, data);
}

void write_sizes(writer *w, tt_text *out) {
  tile places = {"i32", 1, {NUMBER_OF(w, 128, 512, 1024)}};
  indices x = {.w = w, .t = of(places, one_in(w, 4) ? "i32" : "i64")};
  w->grid[0] = between(w, 1, 3);
  const char *first = with_constant(w, "muli", define(w, "tt.get_program_id x : i32"), places.shape[0], i32);
  first = splat(w, first, places);
  const char *own = binary(w, "addi", first, range(w, places.shape[0]), places);
  x.values[x.count++] =
      is(x.t, "i32") ? own : define(w, "arith.extsi %s : %s to %s", own, type(w, places), type(w, x.t));
  for (int i = 0; i < SIZES; i++)
    x.sizes[i] = any_size(w, x.t);
  for (int count = between(w, 4, MOST_VALUES); x.count < count; x.count++)
    x.values[x.count] = next_value(&x);
  for (int results = between(w, 1, 4); results; results--) {
    int choice = below(w, 4);
    tile t = choice ? of(x.t, "f32") : x.t;
    const char *value = any_value(&x);
    if (choice)
      value =
          choice == 1 ? define(w, "arith.sitofp %s : %s to %s", value, type(w, x.t), type(w, t)) : load_at(&x, value);
    const char *base = array_parameter(w, NULL, t.element, 3 * size_of(t), ":0:0");
    store(w, advance(w, splat(w, base, pointers_to(w, t)), own, t, "i32"), value, NULL, t);
  }
  WRITE(w, "tt.return\n");
  finish_module(w, "tt.func public @kernel", "", out);
}
