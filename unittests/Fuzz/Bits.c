// Short chains of conversions and of arithmetic on the bits of narrow numbers. Each thread has runs of them packed in
// words, where the peepholes of LLVM and of the vendors' assemblers are at work. No value is a NaN, whose bits would
// be open.

#include "Tiles.h"

#include "tt/Support/Scalar.h"

enum { ELEMENTS = 2048, CHAINS = 8 };

typedef struct chain {
  writer *w;
  const char *value;
  tile t;
} chain;

static const char *any_type(writer *w) {
  return ONE_OF(w, "i8", "i16", "i32", "f16", "bf16", "f32", "f32", "f8E4M3FN", "f8E5M2");
}

static const char *run_of(writer *w, const char *base, tile t) {
  return advance(w, splat(w, base, pointers_to(w, t)), range(w, size_of(t)), t, "i32");
}

static const char *loaded(writer *w, tile t) {
  const char *name = FORMAT(w, "%%%s_%d", t.element, below(w, 2));
  return load(w, run_of(w, array_parameter(w, name, t.element, ELEMENTS, is_float(t) ? "" : ":any"), t), NULL, NULL, t);
}

static const char *any_pattern(writer *w, tile t) {
  int bits = NUMBER_OF(w, 0x7F, 0xF, 0x33, 0xFF, 0x7FFF, 0x7F7F, -16, -128, -256, -32768, 1, between(w, 0, 0xFFFF));
  return constant(w, t, (int)tt_sign_extend((uint64_t)bits, width_of(t)));
}

static void convert(chain *c, const char *element) {
  if (!is_float(c->t) && element[0] == 'i' && width_of(of(c->t, element)) > width_of(c->t) && one_in(c->w, 2))
    c->value = define(c->w, "arith.extui %s : %s to %s", c->value, type(c->w, c->t), type(c->w, of(c->t, element)));
  else
    c->value = cast(c->w, c->value, c->t, element);
  c->t.element = element;
}

/// An integer loses the top bit of what becomes its exponent.
static void reinterpret(chain *c) {
  writer *w = c->w;
  int width = width_of(c->t);
  tile to = of(c->t, is_float(c->t) ? FORMAT(w, "i%d", width)
                     : width == 8   ? ONE_OF(w, "f8E4M3FN", "f8E5M2")
                     : width == 16  ? ONE_OF(w, "f16", "bf16")
                                    : "f32");
  if (is_float(to))
    c->value = with_constant(w, "andi", c->value, ~(1 << (width - 2)), c->t);
  c->value = reform(w, "bitcast", c->value, "", c->t, to);
  c->t = to;
}

static void choose(chain *c) {
  writer *w = c->w;
  tile compared = of(c->t, ONE_OF(w, "i8", "i16", "f16", "f32"));
  const char *x = loaded(w, compared), *condition = any_comparison(w, x, constant(w, compared, 0), compared);
  const char *other = one_in(w, 2) ? loaded(w, c->t) : constant(w, c->t, below(w, 2));
  c->value =
      one_in(w, 2) ? select_of(w, condition, c->value, other, c->t) : select_of(w, condition, other, c->value, c->t);
}

static void compute(chain *c) {
  writer *w = c->w;
  if (is_float(c->t) && width_of(c->t) == 8) {
    reinterpret(c);
  } else if (is_float(c->t)) {
    const char *op = ONE_OF(w, "addf", "subf", "minimumf", "maximumf");
    c->value = one_in(w, 2) ? binary(w, op, c->value, loaded(w, c->t), c->t)
                            : define(w, "%s %s : %s", ONE_OF(w, "math.absf", "arith.negf"), c->value, type(w, c->t));
  } else if (one_in(w, 4)) {
    const char *op = ONE_OF(w, "shli", "shrui", "shrsi");
    c->value = with_constant(w, op, c->value, below(w, width_of(c->t)), c->t);
  } else {
    const char *op = ONE_OF(w, "andi", "andi", "andi", "ori", "xori", "addi", "subi", "muli", "minui", "maxsi");
    c->value = binary(w, op, c->value, one_in(w, 3) ? loaded(w, c->t) : any_pattern(w, c->t), c->t);
  }
}

static void interleave(chain *c) {
  writer *w = c->w;
  const char *other = one_in(w, 2) ? loaded(w, c->t) : constant(w, c->t, 0);
  const char *both = one_in(w, 2) ? FORMAT(w, "%s, %s", c->value, other) : FORMAT(w, "%s, %s", other, c->value);
  tile pairs = with_dim(c->t, 1, 2), line = {c->t.element, 1, {2 * ELEMENTS}};
  c->value = reform(w, "reshape", reform(w, "join", both, "", c->t, pairs), "", pairs, line);
  c->t = line;
}

static void write_chain(writer *w) {
  chain c = {w, .t = {any_type(w), 1, {ELEMENTS}}};
  c.value = loaded(w, c.t);
  for (int steps = between(w, 2, 6); steps; steps--) {
    int choice = below(w, 10);
    if (choice < 3)
      convert(&c, any_type(w));
    else
      (choice < 5 ? reinterpret : choice == 5 ? choose : compute)(&c);
  }
  if (one_in(w, 5))
    interleave(&c);
  store(w, run_of(w, array_parameter(w, NULL, c.t.element, size_of(c.t), ":0:0"), c.t), c.value, NULL, c.t);
}

void write_bits(writer *w, tt_text *out) {
  for (int i = 0; i < CHAINS; i++)
    write_chain(w);
  WRITE(w, "tt.return\n");
  finish_module(w, "tt.func public @kernel", "", out);
}
