// Builds seeded random index computations, evaluates them, and checks each fact of the analysis against the numbers.

#include "tt/Analysis/AxisInfo.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

enum { PROGRAMS = 1500, STEPS = 24, ELEMENTS = 32, TRIPS = 3, MOST_SAMPLES = 256 };

/// A value, and the elements that it has at one time.
typedef struct sample {
  tt_value *value;
  uint64_t at[ELEMENTS];
} sample;

typedef struct program {
  uint64_t seed;
  tt_builder b;
  tt_type *element;
  sample samples[MOST_SAMPLES];
  int count;
  int pool[MOST_SAMPLES], pool_count; // the samples that later ops may use
} program;

static int pick(program *p, int count) {
  p->seed = p->seed * 6364136223846793005u + 1442695040888963407u;
  return (int)((p->seed >> 33) % (uint64_t)count);
}

static tt_type *random_type(program *p, tt_type *element) {
  int64_t rows = 1 << pick(p, 6);
  return tt_tensor_type(2, (int64_t[]){rows, ELEMENTS / rows}, element, NULL);
}

/// Nothing is folded, so that the analysis sees every op.
static sample *build(program *p, int kind, tt_type *type, tt_values operands, tt_attr *prop) {
  tt_op_state state = {.info = tt_op_info_of(p->b.ctx, kind), .results = TT_TYPES(type), .props = {prop}};
  for (int i = 0; i < operands.count; i++)
    state.groups[i] = (tt_values){operands.at + i, 1};
  assert_true(p->count < MOST_SAMPLES);
  p->samples[p->count].value = tt_result(tt_build(&p->b, &state));
  return &p->samples[p->count++];
}

static void evaluate(sample *s, const sample *a, const sample *b, const sample *c) {
  tt_scalar_fn fn;
  assert_true(tt_scalar_fn_of(s->value->op, &fn));
  for (int i = 0; i < s->value->type->num_elements; i++)
    s->at[i] = tt_scalar_eval(&fn, a->at[i], b ? b->at[i] : 0, c ? c->at[i] : 0);
}

static sample *reshape(program *p, const sample *source, tt_type *like) {
  sample *s =
      build(p, TT_TRITON_RESHAPE, tt_with_element(like, source->value->type->element), TT_VALUES(source->value), NULL);
  memcpy(s->at, source->at, sizeof(s->at));
  return s;
}

static sample *cast(program *p, const sample *source, tt_type *element) {
  int from = tt_element_bits(source->value->type), to = element->scalar.width;
  if (from == to)
    return (sample *)source;
  int kind = to < from ? TT_ARITH_TRUNCI : pick(p, 2) ? TT_ARITH_EXTSI : TT_ARITH_EXTUI;
  sample *s = build(p, kind, tt_with_element(source->value->type, element), TT_VALUES(source->value), NULL);
  evaluate(s, source, NULL, NULL);
  return s;
}

static sample *constant(program *p, tt_type *type) {
  int64_t n = (pick(p, 4) ? 1 : pick(p, 9) - 4) * (INT64_C(1) << pick(p, 7)) - !pick(p, 4);
  uint64_t at[ELEMENTS];
  int count = pick(p, 6) ? 1 : ELEMENTS, shift = pick(p, 3);
  for (int i = 0; i < ELEMENTS; i++)
    at[i] = tt_truncate_bits((uint64_t)(n + (count > 1 ? i >> shift : 0)), tt_element_bits(type));
  sample *s = build(p, TT_ARITH_CONSTANT, type, TT_NO_VALUES, tt_dense_attr(type, count, at));
  memcpy(s->at, at, sizeof(at));
  return s;
}

static sample *splat(program *p, tt_value *scalar, int64_t n) {
  sample *s = build(p, TT_TRITON_SPLAT, random_type(p, scalar->type), TT_VALUES(scalar), NULL);
  for (int i = 0; i < ELEMENTS; i++)
    s->at[i] = (uint32_t)n;
  return cast(p, s, p->element);
}

/// A range along one dimension, broadcast along the other.
static sample *range(program *p) {
  tt_type *i32 = tt_i32(p->b.ctx), *type = random_type(p, i32);
  int dim = pick(p, 2), start = pick(p, 2) ? 0 : (pick(p, 9) - 4) * (1 << pick(p, 6));
  int64_t size = type->shape[dim], line[] = {dim ? 1 : size, dim ? size : 1};
  tt_value *numbers = tt_triton_make_range(&p->b, tt_tensor_type(1, &size, i32, NULL), start, start + size);
  numbers = tt_triton_expand_dims(&p->b, tt_tensor_type(2, line, i32, NULL), numbers, !dim);
  sample *s = build(p, TT_TRITON_BROADCAST, type, TT_VALUES(numbers), NULL);
  for (int i = 0; i < ELEMENTS; i++)
    s->at[i] = (uint32_t)(start + (dim ? i % type->shape[1] : i / type->shape[1]));
  return cast(p, s, p->element);
}

static sample *operand(program *p, tt_type *like) {
  if (like && !pick(p, 3))
    return constant(p, like);
  sample *s = &p->samples[p->pool[pick(p, p->pool_count)]];
  return like && s->value->type != like ? reshape(p, s, like) : s;
}

static sample *transpose(program *p, const sample *source) {
  int64_t rows = source->value->type->shape[0], columns = ELEMENTS / rows;
  sample *s = build(p, TT_TRITON_TRANS, tt_tensor_type(2, (int64_t[]){columns, rows}, p->element, NULL),
                    TT_VALUES(source->value), tt_int_array_attr(tt_i32(p->b.ctx), TT_INTS(1, 0)));
  for (int i = 0; i < ELEMENTS; i++)
    s->at[i] = source->at[i % rows * columns + i / rows];
  return s;
}

/// Zero divisors and shifts beyond the width have no defined result.
static int binary_kind(program *p, const sample *right) {
  static const int kinds[] = {TT_ARITH_ADDI,  TT_ARITH_ADDI,  TT_ARITH_ADDI,  TT_ARITH_SUBI,  TT_ARITH_MULI,
                              TT_ARITH_ANDI,  TT_ARITH_ORI,   TT_ARITH_XORI,  TT_ARITH_MINSI, TT_ARITH_MAXSI,
                              TT_ARITH_MINUI, TT_ARITH_MAXUI, TT_ARITH_DIVSI, TT_ARITH_DIVUI, TT_ARITH_FLOORDIVSI,
                              TT_ARITH_REMSI, TT_ARITH_REMUI, TT_ARITH_SHLI,  TT_ARITH_SHRSI, TT_ARITH_SHRUI};
  enum { FIRST_DIVISION = 12, FIRST_SHIFT = 17 };
  for (;;) {
    int choice = pick(p, TT_COUNT(kinds));
    bool defined = true;
    for (int i = 0; i < ELEMENTS; i++)
      defined &= choice >= FIRST_SHIFT ? right->at[i] < (uint64_t)p->element->scalar.width
                                       : choice < FIRST_DIVISION || right->at[i];
    if (defined)
      return kinds[choice];
  }
}

static sample *binary(program *p, int kind, const sample *a, const sample *b) {
  sample *s = build(p, kind, a->value->type, TT_VALUES(a->value, b->value), NULL);
  evaluate(s, a, b, NULL);
  return s;
}

static sample *choose(program *p, const sample *a, const sample *b) {
  tt_type *type = a->value->type;
  sample *test =
      build(p, TT_ARITH_CMPI, tt_bool_like(type), TT_VALUES(a->value, b->value), tt_i64_attr(p->b.ctx, pick(p, 10)));
  evaluate(test, a, b, NULL);
  if (!pick(p, 4))
    return cast(p, test, p->element);
  sample *c = operand(p, type), *s = build(p, TT_ARITH_SELECT, type, TT_VALUES(test->value, a->value, c->value), NULL);
  evaluate(s, test, a, c);
  return s;
}

static sample *loop(program *p, const sample *init, const sample *step) {
  tt_value *one = tt_constant_i32(&p->b, 1), *end = tt_constant_i32(&p->b, TRIPS + 1);
  tt_op *op = tt_scf_for(&p->b, one, end, one, TT_VALUES(init->value));
  tt_builder outside = p->b;
  p->b = tt_builder_at_end(tt_scf_for_body(op));
  sample carried = *init;
  carried.value = tt_scf_for_carried(op).at[0];
  sample next = *binary(p, binary_kind(p, step), &carried, step);
  tt_scf_yield(&p->b, TT_VALUES(next.value));
  p->b = outside;
  for (int trip = 0; trip < TRIPS; trip++) {
    p->samples[p->count++] = carried;
    evaluate(&next, &carried, step, NULL);
    memcpy(carried.at, next.at, sizeof(next.at));
  }
  carried.value = tt_result(op);
  p->samples[p->count] = carried;
  return &p->samples[p->count++];
}

static sample *random_step(program *p) {
  sample *a = operand(p, NULL);
  int choice = pick(p, 16);
  if (choice == 0)
    return transpose(p, a);
  if (choice == 1)
    return cast(p, cast(p, a, tt_int_type(p->b.ctx, 8 << pick(p, 4))), p->element);
  sample *b = operand(p, a->value->type);
  if (choice == 2)
    return loop(p, a, b);
  if (choice < 6)
    return pick(p, 2) ? choose(p, a, b) : choose(p, b, a);
  return binary(p, binary_kind(p, b), a, b);
}

static bool facts_hold(const sample *s, tt_axis axis, int dim) {
  tt_type *type = s->value->type;
  int64_t stride = dim ? 1 : type->shape[1];
  // A run that is less aligned than it is long may wrap around 32 bits.
  int width = axis.divisibility < axis.contiguity ? TT_MIN(tt_element_bits(type), 32) : tt_element_bits(type);
  for (int64_t i = 0; i < ELEMENTS; i++) {
    int64_t place = i / stride % type->shape[dim];
    if (place % axis.constancy && s->at[i] != s->at[i - stride])
      return false;
    if (place % axis.contiguity ? tt_truncate_bits(s->at[i] - s->at[i - stride], width) != 1
                                : s->at[i] % (uint64_t)axis.divisibility != 0)
      return false;
  }
  return true;
}

/// Returns how many facts say something.
static int check(const program *p, tt_module *module) {
  tt_axis_info *info = tt_analyze_axes(module->op, &module->arena);
  int useful = 0;
  for (int i = 0; i < p->count; i++)
    for (int dim = 0; dim < 2; dim++) {
      const sample *s = &p->samples[i];
      tt_axis axis = tt_axis_of(info, s->value, dim);
      useful += axis.contiguity > 1;
      if (facts_hold(s, axis, dim))
        continue;
      tt_text text = {0};
      tt_print_module(module, 0, &text);
      fail_msg("%s%s along %d is not %d, %d, %d", text.chars, tt_value_names(module, &module->arena)[s->value->id], dim,
               (int)axis.contiguity, (int)axis.divisibility, (int)axis.constancy);
    }
  return useful;
}

static void add_to_pool(program *p, const sample *s) { p->pool[p->pool_count++] = (int)(s - p->samples); }

static void facts_agree_with_the_numbers(void **state) {
  (void)state;
  static const char text[] = "tt.func @f(%any: i32, %aligned: i32 {tt.divisibility = 16 : i32}) { tt.return }";
  tt_context *ctx = tt_context_create(tt_all_dialects);
  int useful = 0;
  for (int seed = 0; seed < PROGRAMS; seed++) {
    tt_module *module = tt_read_module(ctx, "test", text, strlen(text), 0);
    tt_block *body = module->op->regions[0].first->first->regions[0].first;
    program *p = TT_NEW(&module->arena, program);
    p->seed = (uint64_t)seed;
    p->b = tt_builder_at_start(body);
    p->element = tt_int_type(ctx, 8 << seed % 4);
    add_to_pool(p, splat(p, body->args[0], pick(p, 200) - 100));
    add_to_pool(p, splat(p, body->args[1], pick(p, 4) ? 16 * (pick(p, 20) - 10) : INT32_MAX - 15));
    for (int i = 0; i < 4; i++)
      add_to_pool(p, range(p));
    for (int i = 0; i < STEPS; i++)
      add_to_pool(p, random_step(p));
    useful += check(p, module);
    tt_module_destroy(module);
  }
  assert_true(useful > 5 * PROGRAMS);
  tt_context_destroy(ctx);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(facts_agree_with_the_numbers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
