#include "Writer.h"

void shuffle(writer *w, int count, int *order) {
  for (int i = 0; i < count; i++) {
    int j = below(w, i + 1);
    order[i] = j < i ? order[j] : i;
    order[j] = i;
  }
}

const char *list_of(writer *w, int count, const int *numbers) {
  const char *list = "";
  for (int i = 0; i < count; i++)
    list = FORMAT(w, "%s%s%d", list, i ? ", " : "", numbers[i]);
  return list;
}

const char *new_name(writer *w) { return FORMAT(w, "%%v%d", w->values++); }

const char *define(writer *w, const char *format, ...) {
  const char *name = new_name(w);
  WRITE(w, "%s = ", name);
  va_list arguments;
  va_start(arguments, format);
  tt_text_vprintf(&w->text, format, arguments);
  va_end(arguments);
  WRITE(w, "\n");
  return name;
}

const char *parameter(writer *w, const char *name, const char *type, const char *argument) {
  name = name ? name : new_name(w);
  for (int i = 0; i < arrlen(w->names); i++)
    if (!strcmp(w->names[i], name))
      return name;
  tt_text_printf(&w->declarations, "%s%s: %s", w->names ? ", " : "", name, type);
  arrput(w->names, name);
  arrput(w->types, FORMAT(w, "%.*s", (int)strcspn(type, "{"), type));
  arrput(w->arguments, argument);
  return name;
}

void finish_module(writer *w, const char *function, const char *results, tt_text *out) {
  tt_text_printf(out, "%s(%s) %s {\n%s}\n", function, w->names ? w->declarations.chars : "", results, w->text.chars);
  tt_text_append(out, w->functions.chars, tt_text_length(&w->functions));
}

function open_function(writer *w, const char *argument, const char *type) {
  function f = {w->text, argument, new_name(w), type};
  w->text = (tt_text){0};
  WRITE(w, "%s", w->prologue);
  return f;
}

const char *close_function(writer *w, function *f, const char *dialect, const char *result, const char *attributes) {
  const char *names = f->argument, *types = f->type, *both = FORMAT(w, "%s: %s", f->parameter, f->type);
  for (int i = 0; i < arrlen(w->names); i++) {
    names = FORMAT(w, "%s, %s", names, w->names[i]);
    types = FORMAT(w, "%s, %s", types, w->types[i]);
    both = FORMAT(w, "%s, %s: %s", both, w->names[i], w->types[i]);
  }
  tt_text_printf(&w->functions, "%s.func private @%s(%s) -> (%s) %s {\n%s}\n", dialect, f->parameter + 1, both, result,
                 attributes, w->text.chars);
  tt_text_free(&w->text);
  w->text = f->caller;
  const char *call = FORMAT(w, "%s.call @%s(%s) : (%s) -> (%s)", dialect, f->parameter + 1, names, types, result);
  if (*result)
    return define(w, "%s", call);
  WRITE(w, "%s\n", call);
  return NULL;
}

void free_writer(writer *w) {
  tt_text_free(&w->text);
  tt_text_free(&w->declarations);
  tt_text_free(&w->functions);
  arrfree(w->names);
  arrfree(w->types);
  arrfree(w->arguments);
  tt_arena_free(&w->arena);
}

// Types

int size_of(tile t) {
  int size = 1;
  for (int d = 0; d < t.rank; d++)
    size *= t.shape[d];
  return size;
}

tile with_dim(tile t, int axis, int size) {
  for (int d = t.rank++; d > axis; d--)
    t.shape[d] = t.shape[d - 1];
  t.shape[axis] = size;
  return t;
}

tile without_dim(tile t, int axis) {
  for (t.rank--; axis < t.rank; axis++)
    t.shape[axis] = t.shape[axis + 1];
  return t;
}

const char *type(writer *w, tile t) {
  const char *dims = "";
  for (int d = 0; d < t.rank; d++)
    dims = FORMAT(w, "%s%dx", dims, t.shape[d]);
  return t.rank ? FORMAT(w, "tensor<%s%s>", dims, t.element) : t.element;
}

// Ops

const char *constant(writer *w, tile t, int number) {
  number = is(t, "i8") ? (int8_t)number : is(t, "i16") ? (int16_t)number : number;
  const char *text = is(t, "i1") ? (number & 1 ? "true" : "false") : FORMAT(w, is_float(t) ? "%d.0" : "%d", number);
  if (t.rank)
    return define(w, "arith.constant dense<%s> : %s", text, type(w, t));
  return is(t, "i1") ? define(w, "arith.constant %s", text) : define(w, "arith.constant %s : %s", text, t.element);
}

const char *binary(writer *w, const char *op, const char *a, const char *b, tile t) {
  return define(w, "arith.%s %s, %s : %s", op, a, b, type(w, t));
}

const char *with_constant(writer *w, const char *op, const char *a, int number, tile t) {
  return binary(w, op, a, constant(w, t, number), t);
}

const char *select_of(writer *w, const char *condition, const char *a, const char *b, tile t) {
  return define(w, "arith.select %s, %s, %s : %s%s", condition, a, b,
                t.rank ? FORMAT(w, "%s, ", type(w, of(t, "i1"))) : "", type(w, t));
}

static bool is_fp8(tile t) { return is_float(t) && width_of(t) == 8; }

static const char *float_to_integer(writer *w, const char *value, tile from, tile to) {
  if (is(to, "i1") || one_in(w, 3))
    return cast(w, with_constant(w, "cmpf ult,", value, 1, from), of(from, "i1"), to.element);
  bool is_signed = !one_in(w, 4);
  value = with_constant(w, "minnumf", with_constant(w, "maxnumf", value, is_signed ? -100 : 0, from), 100, from);
  return define(w, "arith.fpto%ci %s : %s to %s", is_signed ? 's' : 'u', value, type(w, from), type(w, to));
}

const char *cast(writer *w, const char *value, tile from, const char *element) {
  tile to = of(from, element), other = is_fp8(from) ? to : from;
  bool floats = is_float(from) && is_float(to), has_fp8 = is_fp8(from) || is_fp8(to);
  if (is(from, element))
    return value;
  if ((floats && width_of(from) == width_of(to)) || (has_fp8 && (!floats || is(other, "f64"))))
    return cast(w, cast(w, value, from, "f32"), of(from, "f32"), element);
  if (has_fp8)
    return define(w, "tt.fp_to_fp %s%s : %s -> %s", value, is_fp8(to) ? ", rounding = rtne" : "", type(w, from),
                  type(w, to));
  if (is_float(from) && !is_float(to))
    return float_to_integer(w, value, from, to);
  bool widens = width_of(from) < width_of(to), is_signed = !is(from, "i1");
  const char *op = is_float(from) ? (widens ? "extf" : "truncf")
                   : is_float(to) ? (is_signed ? "sitofp" : "uitofp")
                   : widens       ? (is_signed ? "extsi" : "extui")
                                  : "trunci";
  return define(w, "arith.%s %s : %s to %s", op, value, type(w, from), type(w, to));
}

/// A divisor is never 0 or -1.
static const char *any_division(writer *w, const char *a, const char *b, tile t) {
  const char *op = ONE_OF(w, "divsi", "divsi", "remsi", "remsi", "divui", "remui", "ceildivsi", "floordivsi");
  if (one_in(w, 2))
    return with_constant(w, op, a, NUMBER_OF(w, 1, 2, 3, 4, 7, 16, 100, -2, -3, -8), t);
  return binary(w, op, a, with_constant(w, "andi", with_constant(w, "ori", b, 2, t), -2, t), t);
}

const char *any_binary(writer *w, const char *a, const char *b, tile t) {
  if (is_float(t))
    return binary(w, ONE_OF(w, "addf", "addf", "subf", "mulf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf"), a,
                  b, t);
  if (is(t, "i1"))
    return binary(w, ONE_OF(w, "andi", "ori", "xori", "addi", "muli", "maxsi"), a, b, t);
  int choice = below(w, 10);
  if (choice < 2)
    return any_division(w, a, b, t);
  if (choice == 2) {
    b = one_in(w, 2) ? constant(w, t, below(w, width_of(t))) : with_constant(w, "andi", b, width_of(t) - 1, t);
    return binary(w, ONE_OF(w, "shli", "shrsi", "shrui"), a, b, t);
  }
  return binary(w, ONE_OF(w, "addi", "addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"),
                a, b, t);
}

const char *any_unary(writer *w, const char *a, tile t) {
  if (is(t, "i1"))
    return with_constant(w, "xori", a, 1, t);
  if (one_in(w, 2))
    return any_binary(w, a, constant(w, t, NUMBER_OF(w, 0, 1, -1, 2, 3, 8, 127, -128, 255)), t);
  const char *op = is_float(t) ? ONE_OF(w, "arith.negf", "math.absf", "math.floor", "math.ceil", "math.roundeven")
                               : ONE_OF(w, "math.absi", "math.absi", "math.ctlz", "math.ctpop");
  return define(w, "%s %s : %s", op, a, type(w, t));
}

const char *any_comparison(writer *w, const char *a, const char *b, tile t) {
  const char *op = is_float(t)
                       ? FORMAT(w, "cmpf %s,", ONE_OF(w, "olt", "oge", "ogt", "oeq", "une", "one", "ule", "uno"))
                       : FORMAT(w, "cmpi %s,", ONE_OF(w, "slt", "sle", "sgt", "sge", "eq", "ne", "ult", "uge"));
  return binary(w, op, a, b, t);
}

const char *any_function(writer *w, const char *a, tile t) {
  if (one_in(w, 6))
    return with_constant(w, "divf", a, NUMBER_OF(w, 3, 4, -7), t);
  return define(w, "math.%s %s : %s", ONE_OF(w, "exp", "exp2", "log", "log2", "sqrt", "rsqrt", "tanh", "erf", "sin"), a,
                type(w, t));
}
