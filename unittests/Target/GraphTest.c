// The graph's rules must not change a value. These tests build expressions on unknown inputs, run the nodes that the
// rules chose, and compare with the scalar evaluator applied to the expression as it was written.

#include "tt/Target/LLVM/Graph.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MAX_NODES = 1 << 14, INPUTS = 4 };

typedef struct machine {
  tt_arena arena;
  tt_graph g;
  uint64_t values[MAX_NODES]; // by node id
} machine;

static uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state ^ *state >> 32;
}

static tt_node *divide(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x) {
  return tt_ll_binary(g, fn->result.width, fn->op, fn->op == TT_EVAL_DIVSI ? "div.s" : "div.u", x[0], x[1]);
}

static bool convert_no_pairs(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]) {
  (void)g, (void)fn, (void)in, (void)out;
  return false;
}

static tt_node *pick_bytes(tt_graph *g, tt_node *a, tt_node *b, unsigned selector) {
  return tt_ll_call(g, 32, TT_LL_PURE, "pick", TT_NODES(a, b, tt_ll_constant(g, 32, selector)));
}

static bool is_pick(const tt_node *node) { return node->kind == TT_NODE_CALL && !strcmp(node->text, "pick"); }

static machine *create(void) {
  static const tt_ll_arithmetic arithmetic = {
      .evaluate = divide, .convert_pair = convert_no_pairs, .pick_bytes = pick_bytes};
  machine *m = calloc(1, sizeof *m);
  m->g = (tt_graph){.arena = &m->arena, .arithmetic = &arithmetic};
  tt_ll_begin(&m->g);
  return m;
}

static void destroy(machine *m) {
  tt_arena_free(&m->arena);
  free(m);
}

static uint64_t value_of(const machine *m, const tt_node *node) {
  return tt_ll_is_constant(node) ? node->bits : m->values[node->id];
}

static tt_scalar_type scalar_of(tt_ll_type type) {
  static const tt_number_format formats[] = {TT_INTEGER, TT_F16, TT_BF16, TT_F32, TT_F64};
  return (tt_scalar_type){type < 0 && type >= TT_LL_DOUBLE ? formats[-type] : TT_INTEGER, tt_ll_width(type)};
}

static tt_scalar_fn meaning(const tt_node *node) {
  static const struct {
    const char *prefix;
    tt_scalar_op op;
  } names[] = {{"@llvm.smin", TT_EVAL_MINSI}, {"@llvm.umin", TT_EVAL_MINUI}, {"@llvm.smax", TT_EVAL_MAXSI},
               {"@llvm.umax", TT_EVAL_MAXUI}, {"select", TT_EVAL_SELECT},    {"freeze", TT_EVAL_BITCAST},
               {"fmul", TT_EVAL_MULF},        {"@llvm.fabs", TT_EVAL_ABSF}};
  static const char predicates[] = "eq  ne  slt sle sgt sge ult ule ugt uge";
  tt_scalar_fn fn = {node->op, scalar_of(node->operands[0]->type), scalar_of(node->type), 0};
  for (int i = 0; i < TT_COUNT(names); i++)
    if (!strncmp(node->text, names[i].prefix, strlen(names[i].prefix)))
      fn.op = names[i].op;
  if (fn.op == TT_EVAL_CMPI)
    fn.mode = (int)(strstr(predicates, node->text + strlen("icmp ")) - predicates) / 4;
  if (fn.op == TT_EVAL_CMPF) {
    assert_string_equal(node->text, "fcmp oeq");
    fn.mode = TT_CMPF_OEQ;
  }
  assert_int_not_equal(fn.op, TT_EVAL_NONE);
  return fn;
}

/// Also checks that no node has a bit that it claims to lack.
static void run(machine *m) {
  assert_true(m->g.next_id <= MAX_NODES);
  for (tt_node *node = m->g.entry->first; node; node = node->next) {
    uint64_t x[3] = {0}, *value = &m->values[node->id];
    for (int i = 0; i < node->count; i++)
      x[i] = value_of(m, node->operands[i]);
    if (node->kind == TT_NODE_HALF) {
      *value = tt_truncate_bits(x[0] >> node->bits * node->type, node->type);
    } else if (node->kind == TT_NODE_JOIN) {
      *value = x[0] | x[1] << node->type / 2;
    } else if (is_pick(node)) {
      *value = 0;
      for (int i = 0; i < 4; i++)
        *value |= ((x[0] | x[1] << 32) >> 8 * (x[2] >> 4 * i & 15) & 255) << 8 * i;
    } else if (node->kind != TT_NODE_PHI) {
      tt_scalar_fn fn = meaning(node);
      *value = tt_scalar_eval(&fn, x[0], x[1], x[2]);
    }
    assert_int_equal(*value & ~node->ones, 0);
  }
}

static tt_node *unknown(machine *m, tt_ll_type type) { return tt_ll_phi(&m->g, m->g.entry, type); }

typedef struct step {
  tt_scalar_fn fn; // TT_EVAL_NONE for an input or a constant
  int a, b;
  tt_node *node;
  uint64_t expected;
} step;

static uint64_t interesting(uint64_t *random) {
  uint64_t r = next_random(random), bit = UINT64_C(1) << r % 12;
  uint64_t choices[] = {r >> 8 & 7, bit, bit - 1, -bit, r >> 8 & 0x7f0, ~UINT64_C(0), 0x7fffffff, 0x80000000, r};
  return choices[next_random(random) % TT_COUNT(choices)];
}

static step random_step(machine *m, const step *steps, int count, uint64_t *random) {
  static const tt_scalar_op ops[] = {
      TT_EVAL_ADDI,  TT_EVAL_ADDI,  TT_EVAL_ADDI,  TT_EVAL_SUBI,      TT_EVAL_MULI,      TT_EVAL_ANDI,
      TT_EVAL_ORI,   TT_EVAL_XORI,  TT_EVAL_XORI,  TT_EVAL_SHLI,      TT_EVAL_SHRUI,     TT_EVAL_SHRSI,
      TT_EVAL_DIVSI, TT_EVAL_DIVUI, TT_EVAL_REMSI, TT_EVAL_REMUI,     TT_EVAL_MINSI,     TT_EVAL_MAXUI,
      TT_EVAL_CMPI,  TT_EVAL_EXTSI, TT_EVAL_EXTUI, TT_EVAL_CEILDIVSI, TT_EVAL_CEILDIVUI, TT_EVAL_FLOORDIVSI};
  static const int widths[] = {1, 8, 16, 32, 32, 64};
  step s = {.a = (int)(next_random(random) % (uint64_t)count)};
  tt_scalar_type type = steps[s.a].fn.result;
  s.fn = (tt_scalar_fn){ops[next_random(random) % TT_COUNT(ops)], type, type, (int)(next_random(random) % 10)};
  if (next_random(random) % 3 == 0) {
    s.fn.op = TT_EVAL_NONE;
    s.node = tt_ll_constant(&m->g, type.width, interesting(random));
    return s;
  }
  do
    s.b = (int)(next_random(random) % (uint64_t)count);
  while (steps[s.b].fn.result.width != type.width);
  if (s.fn.op == TT_EVAL_CMPI)
    s.fn.result.width = 1;
  if (s.fn.op == TT_EVAL_EXTSI || s.fn.op == TT_EVAL_EXTUI)
    s.fn.result.width = widths[next_random(random) % TT_COUNT(widths)];
  tt_ll_evaluate(&m->g, &s.fn, 1, &s.node, (tt_node *const *[]){&steps[s.a].node, &steps[s.b].node, NULL});
  return s;
}

static bool divides(tt_scalar_op op) { return op >= TT_EVAL_DIVSI && op <= TT_EVAL_REMUI; }

static void integer_rules_keep_values(void **state) {
  (void)state;
  enum { STEPS = 60 };
  uint64_t random = 1;
  for (int program = 0; program < 3000; program++) {
    machine *m = create();
    step steps[STEPS] = {0};
    for (int i = 0; i < INPUTS; i++) {
      steps[i] = (step){.fn.result = {TT_INTEGER, 32}, .node = unknown(m, 32)};
      steps[i].node->ones &= i ? interesting(&random) | 16 : ~UINT64_C(0);
    }
    for (int i = INPUTS; i < STEPS; i++)
      steps[i] = random_step(m, steps, i, &random);
    for (int trial = 0; trial < 8; trial++) {
      for (int i = 0; i < INPUTS; i++)
        m->values[steps[i].node->id] = interesting(&random) & steps[i].node->ones;
      run(m);
      for (step *s = steps; s < steps + STEPS; s++) {
        bool is_free = s->fn.op == TT_EVAL_NONE || (divides(s->fn.op) && !steps[s->b].expected);
        s->expected =
            is_free ? value_of(m, s->node) : tt_scalar_eval(&s->fn, steps[s->a].expected, steps[s->b].expected, 0);
        if (value_of(m, s->node) != s->expected)
          fail_msg("program %d: op %d on i%d %#llx and %#llx gives %#llx", program, s->fn.op, s->fn.operand.width,
                   (unsigned long long)steps[s->a].expected, (unsigned long long)steps[s->b].expected,
                   (unsigned long long)value_of(m, s->node));
      }
    }
    destroy(m);
  }
}

static void lanes_of_an_address_share_one_base(void **state) {
  (void)state;
  machine *m = create();
  tt_graph *g = &m->g;
  tt_node *pointer = unknown(m, 64), *thread = tt_ll_int_with(g, TT_EVAL_ANDI, unknown(m, 32), 127);
  tt_node *start = tt_ll_int_with(g, TT_EVAL_MULI, unknown(m, 32), 2048), *first = NULL;
  for (int lane = 0; lane < 4; lane++) {
    tt_node *index = tt_ll_int_with(g, TT_EVAL_XORI, tt_ll_int_with(g, TT_EVAL_SHLI, thread, 2), 512 * lane);
    index = tt_ll_resize(g, tt_ll_int(g, TT_EVAL_ADDI, start, index), 64, true);
    int64_t offset;
    tt_node *base =
        tt_ll_split_offset(tt_ll_int(g, TT_EVAL_ADDI, pointer, tt_ll_int_with(g, TT_EVAL_MULI, index, 4)), &offset);
    first = first ? first : base;
    assert_ptr_equal(base, first);
    assert_int_equal(offset, 2048 * lane);
  }
  destroy(m);
}

static void repacking_is_free(void **state) {
  (void)state;
  machine *m = create();
  tt_node *word = unknown(m, 32), *bytes[4];
  tt_ll_unpack(&m->g, word, bytes, 4);
  assert_ptr_equal(tt_ll_pack(&m->g, bytes, 4), word);
  tt_node *reversed = tt_ll_pack(&m->g, (tt_node *[]){bytes[3], bytes[2], bytes[1], bytes[0]}, 4);
  m->values[word->id] = 0x11223344;
  run(m);
  assert_int_equal(value_of(m, reversed), 0x44332211);
  destroy(m);
}

static void gathered_bytes_keep_their_values(void **state) {
  (void)state;
  enum { BYTES = 4 * INPUTS + INPUTS + 2 };
  uint64_t random = 1;
  for (int trial = 0; trial < 4000; trial++) {
    machine *m = create();
    tt_graph *g = &m->g;
    tt_node *bytes[BYTES] = {tt_ll_constant(g, 8, 0x5a), unknown(m, 8)}, *lanes[4];
    m->values[bytes[1]->id] = 0xa5;
    for (int i = 0; i < INPUTS; i++) {
      tt_node *word = unknown(m, i ? 32 : TT_LL_FLOAT);
      m->values[word->id] = (uint32_t)next_random(&random);
      tt_ll_unpack(g, word, &bytes[2 + 5 * i], 4);
      bytes[6 + 5 * i] = tt_ll_resize(g, word, 8, false);
    }
    int count = 1 << trial % 3, width = count == 4 ? 8 : count == 1 ? 32 : trial % 2 ? 16 : 8;
    for (int i = 0; i < count; i++)
      lanes[i] = tt_ll_resize(g, bytes[next_random(&random) % BYTES], width, false);
    tt_node *packed = tt_ll_pack(g, lanes, count), *gathered = tt_ll_gather_bytes(g, packed);
    run(m);
    assert_int_equal(gathered->type, packed->type);
    assert_int_equal(value_of(m, gathered), value_of(m, packed));
    destroy(m);
  }
}

static void transposing_bytes_takes_two_picks_a_word(void **state) {
  (void)state;
  machine *m = create();
  tt_node *rows[4][4];
  for (int i = 0; i < 4; i++)
    tt_ll_unpack(&m->g, unknown(m, 32), rows[i], 4);
  for (int j = 0; j < 4; j++) {
    tt_node *column = tt_ll_pack(&m->g, (tt_node *[]){rows[0][j], rows[1][j], rows[2][j], rows[3][j]}, 4);
    assert_true(is_pick(tt_ll_gather_bytes(&m->g, column)));
  }
  int picks = 0;
  for (const tt_node *node = m->g.entry->first; node; node = node->next)
    picks += is_pick(node);
  assert_int_equal(picks, 8);
  destroy(m);
}

static void check_conversion(tt_scalar_type from, tt_scalar_type to, tt_rounding rounding) {
  machine *m = create();
  tt_node *input = unknown(m, from.width), *output = tt_ll_convert(&m->g, input, from, to, rounding);
  uint64_t random = 1;
  for (int i = 0; i < (from.width <= 8 ? 1 << from.width : 3000); i++) {
    // Values of the narrow format, points between them, and the neighbours of both.
    double a = tt_float_to_double(to.format, tt_truncate_bits((uint64_t)i / 6 * (to.width > 8 ? 131 : 1), to.width));
    uint64_t near = tt_float_from_double(from.format, i % 2 ? a * (1 + 1. / (2 << i / 6 % 11)) : a, 0) + i / 2 % 3 - 1;
    uint64_t bits = tt_truncate_bits(from.width <= 8 ? (uint64_t)i : i % 7 ? near : next_random(&random), from.width);
    m->values[input->id] = bits;
    run(m);
    uint64_t got = value_of(m, output),
             expected = tt_scalar_eval(&(tt_scalar_fn){TT_EVAL_CONVERTF, from, to, rounding}, bits, 0, 0);
    double x = tt_float_to_double(to.format, got), y = tt_float_to_double(to.format, expected);
    if (got != expected && !(x != x && y != y))
      fail_msg("format %d to %d, rounding %d: %#llx gives %#llx, not %#llx", from.format, to.format, rounding,
               (unsigned long long)bits, (unsigned long long)got, (unsigned long long)expected);
  }
  destroy(m);
}

static void conversions_match_the_evaluator(void **state) {
  (void)state;
  static const tt_scalar_type types[] = {{TT_F4E2M1FN, 4},   {TT_F8E4M3FN, 8},  {TT_F8E4M3FNUZ, 8}, {TT_F8E5M2, 8},
                                         {TT_F8E5M2FNUZ, 8}, {TT_F8E8M0FNU, 8}, {TT_BF16, 16},      {TT_F16, 16},
                                         {TT_F32, 32},       {TT_F64, 64}};
  for (int from = 0; from < TT_COUNT(types); from++)
    for (int to = 0; to < TT_COUNT(types); to++)
      for (int rounding = 0; from != to && rounding <= TT_ROUND_TO_NEAREST_AWAY; rounding++)
        check_conversion(types[from], types[to], rounding);
}

static void fp8_arithmetic_keeps_infinities(void **state) {
  (void)state;
  machine *m = create();
  tt_scalar_fn fn = {TT_EVAL_MULF, {TT_F8E5M2, 8}, {TT_F8E5M2, 8}, 0};
  tt_node *input = unknown(m, 8), *minus_two = tt_ll_constant(&m->g, 8, 0xc0), *output;
  tt_ll_evaluate(&m->g, &fn, 1, &output, (tt_node *const *[]){&input, &minus_two, NULL});
  for (uint64_t bits = 0; bits <= 0x7c; bits++) {
    m->values[input->id] = bits;
    run(m);
    assert_int_equal(value_of(m, output), tt_scalar_eval(&fn, bits, minus_two->bits, 0));
  }
  destroy(m);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(integer_rules_keep_values),
                                     cmocka_unit_test(lanes_of_an_address_share_one_base),
                                     cmocka_unit_test(repacking_is_free),
                                     cmocka_unit_test(gathered_bytes_keep_their_values),
                                     cmocka_unit_test(transposing_bytes_takes_two_picks_a_word),
                                     cmocka_unit_test(conversions_match_the_evaluator),
                                     cmocka_unit_test(fp8_arithmetic_keeps_infinities)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
