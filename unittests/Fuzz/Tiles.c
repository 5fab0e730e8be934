#include "Tiles.h"

const char *array_parameter(writer *w, const char *name, const char *element, int size, const char *values) {
  return parameter(w, name, FORMAT(w, "!tt.ptr<%s>%s", element, one_in(w, 8) ? "" : ALIGNED),
                   FORMAT(w, "random:%d%s", size, values));
}

const char *size_parameter(writer *w, const char *name, int value) {
  return parameter(w, name, value % 16 || one_in(w, 5) ? "i32" : "i32" ALIGNED, FORMAT(w, "%d", value));
}

const char *reform(writer *w, const char *op, const char *value, const char *attributes, tile from, tile to) {
  return define(w, "tt.%s %s %s : %s -> %s", op, value, attributes, type(w, from), type(w, to));
}

const char *splat(writer *w, const char *scalar, tile t) {
  return t.rank ? reform(w, "splat", scalar, "", scalar_of(t), t) : scalar;
}

const char *expand(writer *w, const char *value, tile from, int axis) {
  return reform(w, "expand_dims", value, FORMAT(w, "{axis = %d : i32}", axis), from, with_dim(from, axis, 1));
}

const char *transpose(writer *w, const char *matrix, tile from) {
  return reform(w, "trans", matrix, "{order = array<i32: 1, 0>}", from, flipped(from));
}

const char *range(writer *w, int length) {
  return define(w, "tt.make_range {start = 0 : i32, end = %d : i32} : tensor<%dxi32>", length, length);
}

const char *spread(writer *w, const char *value, tile t, int dim) {
  tile line = {t.element, 1, {t.shape[dim]}};
  for (int d = 0; d < t.rank; d++)
    if (d != dim) {
      value = expand(w, value, line, d);
      line = with_dim(line, d, 1);
    }
  return size_of(line) == size_of(t) ? value : reform(w, "broadcast", value, "", line, t);
}

const char *coordinates(writer *w, tile t, int dim) { return spread(w, range(w, t.shape[dim]), of(t, "i32"), dim); }

const char *advance(writer *w, const char *pointers, const char *offsets, tile t, const char *offset_element) {
  return define(w, "tt.addptr %s, %s : %s, %s", pointers, offsets, type(w, pointers_to(w, t)),
                type(w, of(t, offset_element)));
}

static const char *optional(writer *w, const char *operand) { return operand ? FORMAT(w, ", %s", operand) : ""; }

const char *load(writer *w, const char *pointers, const char *mask, const char *other, tile t) {
  return define(w, "tt.load %s%s%s : %s", pointers, optional(w, mask), optional(w, mask ? other : NULL),
                type(w, pointers_to(w, t)));
}

void store(writer *w, const char *pointers, const char *value, const char *mask, tile t) {
  WRITE(w, "tt.store %s, %s%s : %s\n", pointers, value, optional(w, mask), type(w, pointers_to(w, t)));
}

const char *atomic(writer *w, const char *kind, const char *pointers, const char *value, const char *mask, tile t) {
  return define(w, "tt.atomic_rmw %s, %s, gpu, %s, %s%s : (%s, %s%s) -> %s", kind, ONE_OF(w, "acq_rel", "relaxed"),
                pointers, value, optional(w, mask), type(w, pointers_to(w, t)), type(w, t),
                optional(w, mask ? type(w, of(t, "i1")) : NULL), type(w, t));
}

static const char *combination(writer *w, const char *op, const char *attributes, const char *combine,
                               const char *value, tile from, tile to) {
  const char *x = new_name(w), *y = new_name(w), *e = from.element;
  const char *name = define(w, "\"tt.%s\"(%s) <{%s}> ({\n^bb0(%s: %s, %s: %s):", op, value, attributes, x, e, y, e);
  WRITE(w, "tt.%s.return %s : %s\n}) : (%s) -> %s\n", op, binary(w, combine, x, y, scalar_of(from)), e, type(w, from),
        type(w, to));
  return name;
}

const char *reduce(writer *w, const char *combine, const char *value, tile from, int axis) {
  return combination(w, "reduce", FORMAT(w, "axis = %d : i32", axis), combine, value, from, without_dim(from, axis));
}

const char *scan(writer *w, const char *combine, const char *value, tile t, int axis) {
  return combination(w, "scan", FORMAT(w, "axis = %d : i32, reverse = false", axis), combine, value, t, t);
}

product any_product(writer *w, tile result, int inner) {
  tile a = of(result, ONE_OF(w, "f16", "f16", "f16", "f16", "bf16", "bf16", "f32", "f32", "i8", "i8", "f8E4M3FN",
                             "f8E5M2", "f64"));
  const char *sum = !is_float(a) ? "i32" : is(a, "f64") ? "f64" : is(a, "f16") && one_in(w, 8) ? "f16" : "f32";
  product p = {a, a, of(result, sum), ONE_OF(w, "tf32", "tf32", "tf32", "ieee", "tf32x3", "bf16x3")};
  p.a.shape[a.rank - 1] = p.b.shape[a.rank - 2] = inner;
  return p;
}

const char *dot(writer *w, const product *p, const char *a, const char *b, const char *c) {
  return define(w, "tt.dot %s, %s, %s, inputPrecision = %s : %s * %s -> %s", a, b, c, p->precision, type(w, p->a),
                type(w, p->b), type(w, p->c));
}
