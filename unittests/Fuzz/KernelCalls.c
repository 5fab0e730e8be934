// Calls and scaled dots, which only the kind `calls` has.

#include "Kernel.h"

/// The callee may return early, by a branch, as Triton's do.
const char *write_call(kernel *k, tile t, int depth) {
  writer *w = k->w;
  tile given = one_in(w, 2) ? t : i32;
  const char *argument = write_value(k, given, depth - 1), *result = type(w, t);
  function f = open_function(w, argument, type(w, given));
  kernel inner = {.w = w, .most = k->most, .is_finite = k->is_finite, .has_calls = true};
  remember(&inner, f.parameter, given);
  if (one_in(w, 3)) {
    const char *leaves = write_value(&inner, (tile){.element = "i1"}, 1);
    int scope = inner.known_count;
    WRITE(w, "cf.cond_br %s, ^leave, ^stay\n^leave:\n", leaves);
    WRITE(w, "tt.return %s : %s\n^stay:\n", write_value(&inner, t, depth - 1), result);
    inner.known_count = scope;
  }
  const char *value = write_value(&inner, t, depth);
  WRITE(w, "tt.return %s : %s\n", given.rank ? any_binary(w, value, f.parameter, t) : value, result);
  return close_function(w, &f, "tt", result, one_in(w, 3) ? "attributes {noinline = true}" : "");
}

typedef struct factor {
  const char *format, *operands, *types;
  bool packs_along_k;
} factor;

/// `side` is 0 for the left one. Small numbers and scales keep the sums exact.
static factor write_scaled_factor(kernel *k, tile t, int side, const char *wide, int depth) {
  writer *w = k->w;
  factor f = {ONE_OF(w, "e2m1", "e2m1", "e4m3", "e5m2", wide), .packs_along_k = true};
  tile scales = {"i8", 2, {t.shape[side], TT_MAX(t.shape[!side] / 32, 1)}};
  if (!strcmp(f.format, "e2m1")) {
    f.packs_along_k = t.shape[side] == 1 || !one_in(w, 4);
    t.shape[f.packs_along_k ? !side : side] /= 2;
    f.operands = write_value(k, t = of(t, "i8"), depth - 1);
  } else {
    t = of(t, f.format[1] == '4' ? "f8E4M3FN" : f.format[1] == '5' ? "f8E5M2" : wide[0] == 'b' ? "bf16" : "f16");
    f.operands = write_small(k, t, depth);
  }
  f.types = type(w, t);
  if (f.format != wide && !one_in(w, 4)) {
    const char *bits = with_constant(w, "andi", write_value(k, scales, depth - 1), 3, scales);
    f.operands = FORMAT(w, "%s scale %s", f.operands, with_constant(w, "addi", bits, 126, scales));
    f.types = FORMAT(w, "%s, %s", f.types, type(w, scales));
  }
  return f;
}

const char *write_scaled_dot(kernel *k, tile t, int depth) {
  writer *w = k->w;
  int most = k->most / TT_MAX(t.shape[0], TT_MAX(t.shape[1], 1)), inner = 16 << below(w, 3);
  if (t.rank != 2 || most < 16)
    return NULL;
  inner = TT_MIN(inner, most);
  tile sums = of(t, "f32");
  const char *wide = ONE_OF(w, "bf16", "fp16");
  factor a = write_scaled_factor(k, (tile){"", 2, {t.shape[0], inner}}, 0, wide, depth);
  factor b = write_scaled_factor(k, (tile){"", 2, {inner, t.shape[1]}}, 1, wide, depth);
  const char *c = write_small(k, sums, depth - 1);
  const char *sum =
      define(w,
             "tt.dot_scaled %s, %s, %s lhs = %s rhs = %s {fastMath = %s, lhs_k_pack = %s, "
             "rhs_k_pack = %s} : %s * %s -> %s",
             a.operands, b.operands, c, a.format, b.format, ONE_OF(w, "false", "true"),
             a.packs_along_k ? "true" : "false", b.packs_along_k ? "true" : "false", a.types, b.types, type(w, sums));
  return cast(w, with_constant(w, "mulf", sum, 3, sums), sums, t.element);
}
