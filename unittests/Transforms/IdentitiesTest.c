// Runs both sides of the folders and identities: small random expressions over three variables and the constants that
// rules look for, on all 512 triples of 3-bit integers or on floats of which many are special.

#include "Compare.h"

#define BOOLS "tensor<512xi1>"
#define INTS "tensor<512xi3>"
#define WIDE "tensor<512xi32>"
#define FLOATS "tensor<512xf32>"

enum { EXPRESSIONS = 64 };

typedef struct expressions {
  writer *w;
  const char *favourite; // an op that one expression uses often, so that nested rules match
  const char *last_int, *last_float, *last_bool;
} expressions;

static const char *write_int(expressions *e, int depth);
static const char *write_float(expressions *e, int depth);

static const char *any_int_op(writer *w) {
  return ONE_OF(w, "addi", "subi", "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui",
                "divsi", "divui", "ceildivsi", "ceildivui", "floordivsi", "remsi", "remui", "shli", "shrsi", "shrui");
}

static const char *write_bool(expressions *e, int depth) {
  writer *w = e->w;
  int choice = below(w, depth > 0 ? 8 : 3);
  if (choice < 2)
    return choice ? e->last_bool : "%p";
  if (choice == 2)
    return define(w, "arith.constant dense<%s> : " BOOLS, ONE_OF(w, "true", "false"));
  const char *(*write)(expressions *, int) = choice < 5 ? write_int : write_bool;
  const char *a = write(e, depth - 1), *b = write(e, depth - 1), *c = choice == 5 ? write(e, depth - 1) : NULL;
  if (choice == 5)
    return e->last_bool = define(w, "arith.select %s, %s, %s : " BOOLS ", " BOOLS, a, b, c);
  if (choice == 6)
    return e->last_bool = define(w, "arith.%s %s, %s : " BOOLS, ONE_OF(w, "xori", "xori", "andi", "ori"), a, b);
  const char *predicate = ONE_OF(w, "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge");
  return e->last_bool = define(w, "arith.cmpi %s, %s, %s : %s", predicate, a, b, choice < 5 ? INTS : BOOLS);
}

/// Casts through two other widths and back.
static const char *write_casts(writer *w, const char *value) {
  static const int widths[] = {1, 2, 3, 5, 8};
  for (int step = 0, from = 3; step < 3; step++) {
    int to = step == 2 ? 3 : widths[below(w, TT_COUNT(widths))];
    const char *cast = to < from ? "trunci" : ONE_OF(w, "extsi", "extui");
    if (to != from)
      value = define(w, "arith.%s %s : tensor<512xi%d> to tensor<512xi%d>", cast, value, from, to);
    from = to;
  }
  return value;
}

static const char *write_int(expressions *e, int depth) {
  writer *w = e->w;
  int choice = below(w, depth > 0 ? 16 : 4);
  if (choice < 2)
    return ONE_OF(w, "%x", "%x", "%y", "%z", e->last_int);
  if (choice < 4)
    return define(w, "arith.constant dense<%s> : " INTS, ONE_OF(w, "0", "1", "-1", "2", "3", "-4"));
  if (choice == 4) {
    const char *condition = write_bool(e, depth - 1);
    return define(w, "arith.%s %s : " BOOLS " to " INTS, ONE_OF(w, "extsi", "extui"), condition);
  }
  const char *a = write_int(e, depth - 1);
  if (choice == 5)
    return write_casts(w, a);
  const char *b = write_int(e, depth - 1);
  if (choice < 8)
    return define(w, "arith.select %s, %s, %s : " BOOLS ", " INTS, write_bool(e, depth - 1), a, b);
  return e->last_int = define(w, "arith.%s %s, %s : " INTS, choice < 12 ? e->favourite : any_int_op(w), a, b);
}

static const char *write_round_trip(writer *w, const char *value) {
  const char *narrow = ONE_OF(w, "f16", "bf16", "f8E5M2", "f64");
  for (int i = 0; i < 2; i++) {
    value = define(w, "tt.fp_to_fp %s, rounding = rtne : " FLOATS " -> tensor<512x%s>", value, narrow);
    value = define(w, "tt.fp_to_fp %s, rounding = rtne : tensor<512x%s> -> " FLOATS, value, narrow);
  }
  return value;
}

static const char *write_float(expressions *e, int depth) {
  writer *w = e->w;
  int choice = below(w, depth > 0 ? 12 : 4);
  if (choice < 2)
    return ONE_OF(w, "%a", "%a", "%b", e->last_float);
  if (choice < 4)
    return define(w, "arith.constant dense<%s> : " FLOATS,
                  ONE_OF(w, "0.0", "-0.0", "1.0", "-1.0", "4.0", "3.0", "0x7F800000", "0xFF800000", "0x7FC00000",
                         "0x7F000000", "0x00000001"));
  const char *a = write_float(e, depth - 1);
  if (choice < 6)
    return define(w, "arith.negf %s : " FLOATS, a);
  if (choice == 6)
    return write_round_trip(w, a);
  const char *b = write_float(e, depth - 1);
  const char *op = ONE_OF(w, "addf", "subf", "mulf", "divf", "minimumf", "maximumf", "minnumf", "maxnumf");
  return e->last_float = define(w, "arith.%s %s, %s : " FLOATS, op, a, b);
}

static const char *write_pointers(writer *w, const char *base, const char *element, int first) {
  const char *at = define(w, "tt.make_range {start = %d : i32, end = %d : i32} : " WIDE, first, first + 512);
  base = define(w, "tt.splat %s : !tt.ptr<%s> -> tensor<512x!tt.ptr<%s>>", base, element, element);
  return define(w, "tt.addptr %s, %s : tensor<512x!tt.ptr<%s>>, " WIDE, base, at, element);
}

static const char *write_expressions(writer *w) {
  WRITE(w, "%%all = tt.make_range {start = 0 : i32, end = 512 : i32} : " WIDE "\n");
  for (int i = 0; i < 3; i++) {
    const char *shift = define(w, "arith.constant dense<%d> : " WIDE, 3 * i);
    const char *bits = define(w, "arith.shrui %%all, %s : " WIDE, shift);
    WRITE(w, "%%%c = arith.trunci %s : " WIDE " to " INTS "\n", "xyz"[i], bits);
  }
  WRITE(w, "%%p = arith.cmpi slt, %%y, %%z : " INTS "\n");
  for (int i = 0; i < 2; i++) {
    const char *pointers = write_pointers(w, "%special", "f32", 512 * i);
    WRITE(w, "%%%c = tt.load %s : tensor<512x!tt.ptr<f32>>\n", "ab"[i], pointers);
  }
  for (int i = 0; i < EXPRESSIONS; i++) {
    expressions e = {w, any_int_op(w), "%x", "%a", "%p"};
    const char *number = define(w, "arith.extsi %s : " INTS " to " WIDE, write_int(&e, 2 + i % 2));
    WRITE(w, "tt.store %s, %s : tensor<512x!tt.ptr<i32>>\n", write_pointers(w, "%out_i32", "i32", 512 * i), number);
    number = write_float(&e, 2);
    WRITE(w, "tt.store %s, %s : tensor<512x!tt.ptr<f32>>\n", write_pointers(w, "%out_f32", "f32", 512 * i), number);
  }
  return "cse,canonicalize,cse,canonicalize";
}

static void expressions_keep_their_values(void **state) {
  (void)state;
  check_property((property){.seeds = 100, .write = write_expressions});
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(expressions_keep_their_values)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
