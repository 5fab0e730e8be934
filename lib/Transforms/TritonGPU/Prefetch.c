// Splits each dot of a loop along K, if both its operands are read from shared memory. The operands of a part are read
// before the part that precedes it runs, so that few are in registers at once and no instruction waits for its own.
//
// A dot that only accumulates also leaves its last part to the next iteration, whose first reads it then hides, with
// the barrier before them:
//
//   read 0; dot(the last part of the iteration before); read 1; dot 0; ...; read n - 1; dot n - 2
//
// The first iteration gets zeros, and one more dot follows the loop.

#include "Dots.h"

#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum { MOST_PARTS = 16, MOST_STEPS = 4, PART_BYTES = 16, ADDRESS_REGISTERS = 48 };

/// A ttg.local_load, and then the ops of one operand, such as a widening, that lead to the dot.
typedef struct chain {
  tt_op *ops[MOST_STEPS];
  int count; // the load comes last
} chain;

typedef struct splitter {
  tt_op *dot;
  chain operands[2];
  int64_t part;     // its length along K
  bool reads_ahead; // registers hold two parts beside the sum
} splitter;

typedef struct fragments {
  tt_value *of[2];
} fragments;

static bool find_chain(const tt_op *dot, tt_dot_operand operand, chain *c) {
  for (tt_value *value = tt_dot_operand_of(dot, operand); c->count < MOST_STEPS; value = value->op->operands[0]) {
    tt_op *op = c->ops[c->count++] = value->op;
    if (!op || op->block != dot->block || !tt_has_one_use(value))
      return false;
    if (op->kind == TT_TTG_LOCAL_LOAD)
      return value->type->rank == op->operands[0]->type->rank;
    if (!tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || !tt_is_pure(op) || op->num_operands != 1 || op->num_results != 1)
      return false;
  }
  return false;
}

static tt_op *load_of(const splitter *s, tt_dot_operand operand) {
  return s->operands[operand].ops[s->operands[operand].count - 1];
}

/// A part holds whole instructions, and the runs that a thread reads at once. Multiply-adds widen theirs to 32 bits.
static int64_t part_length(const tt_op *dot, const tt_chip *chip) {
  tt_matrix_tiling tiling;
  const tt_layout *a = tt_layout_of(tt_triton_dot_a(dot)->type);
  int64_t length = TT_MAX(PART_BYTES / tt_element_bytes(tt_triton_dot_a(dot)->type), tt_dot_k(dot) / MOST_PARTS);
  if (!tt_find_tiling(dot, chip->capability, &tiling))
    return TT_MIN(length, PART_BYTES / 4);
  uint32_t within = tt_linear_image_bits(&a->lane) | tt_linear_image_bits(&tiling.a);
  return TT_MAX(length, INT64_C(2) << tt_log2(tt_tile_coordinate(&a->shape, within, a->shape.rank - 1)));
}

static fragments read_part(const splitter *s, tt_builder *b, int64_t first_k) {
  fragments f;
  for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++) {
    tt_op *load = load_of(s, operand);
    tt_type *type = tt_part_type(tt_result(load)->type, operand, s->part);
    tt_ints old = tt_ttg_local_load_offsets(load);
    int64_t offsets[TT_MAX_RANK] = {0};
    for (int dim = 0; dim < old.count; dim++)
      offsets[dim] = old.at[dim];
    offsets[tt_inner_dim(type->rank, operand)] += first_k;
    f.of[operand] = tt_ttg_local_load(b, type, tt_ttg_local_load_src(load));
    tt_ttg_local_load_set_offsets(f.of[operand]->op, (tt_ints){offsets, type->rank});
  }
  return f;
}

static tt_value *multiply(const splitter *s, tt_builder *b, fragments f, tt_value *sum) {
  for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++)
    for (int i = s->operands[operand].count - 2; i >= 0; i--) {
      tt_op *step = s->operands[operand].ops[i];
      tt_type *type = tt_with_element(f.of[operand]->type, tt_result(step)->type->element);
      f.of[operand] = tt_result(tt_build_like(b, step, TT_VALUES(f.of[operand]), TT_TYPES(type)));
    }
  return tt_result(tt_build_like(b, s->dot, TT_VALUES(f.of[0], f.of[1], sum), TT_TYPES(sum->type)));
}

/// Zeros must add nothing, so the steps before the dot may only change their format.
static bool keeps_zeros(const chain *c) {
  for (int i = 0; i < c->count - 1; i++)
    if (c->ops[i]->kind != TT_TRITON_FP_TO_FP && c->ops[i]->kind != TT_ARITH_EXTF &&
        c->ops[i]->kind != TT_ARITH_SITOFP && c->ops[i]->kind != TT_ARITH_TRUNCF)
      return false;
  return tt_result(c->ops[c->count - 1])->type->element->scalar.format != TT_F8E8M0FNU;
}

static bool only_accumulates(const splitter *s) {
  tt_op *loop = tt_parent_op(s->dot);
  tt_value *sum = tt_result(s->dot), *c = tt_triton_dot_c(s->dot);
  return tt_only_user(sum) == tt_scf_for_yield(loop) && c == tt_scf_for_carried(loop).at[sum->uses->index] &&
         tt_has_one_use(c) && keeps_zeros(&s->operands[0]) && keeps_zeros(&s->operands[1]);
}

/// Has the loop carry a part's operands, and finishes the sum behind it. The products of the first ones are -0, which
/// changes no sum. Returns those of the iteration before.
static fragments carry_part(const splitter *s, const fragments *like) {
  tt_op *loop = tt_parent_op(s->dot);
  tt_builder before = tt_builder_before(loop), after = tt_builder_after(loop);
  tt_value *sum = loop->results[tt_result(s->dot)->uses->index];
  fragments carried, last;
  for (int i = 0; i < 2; i++) {
    tt_type *type = like->of[i]->type;
    tt_value *zeros =
        !i && tt_is_float_like(type) ? tt_constant_float(&before, type, -0.0) : tt_constant_bits(&before, type, 0);
    carried.of[i] = tt_scf_for_add_carried(loop, zeros);
    last.of[i] = loop->results[loop->num_results - 1];
  }
  tt_value *total = multiply(s, &after, last, sum);
  TT_FOR_USES (use, sum)
    if (use->op != total->op)
      tt_set_operand(use->op, use->index, total);
  return carried;
}

static void split(const splitter *s) {
  tt_builder b = tt_builder_before(s->dot);
  tt_value *sum = tt_triton_dot_c(s->dot);
  fragments ready = read_part(s, &b, 0), carried = {0};
  if (s->reads_ahead && only_accumulates(s)) {
    carried = carry_part(s, &ready);
    sum = multiply(s, &b, carried, sum);
  }
  for (int64_t k = s->part; k < tt_dot_k(s->dot); k += s->part) {
    fragments next = s->reads_ahead ? read_part(s, &b, k) : ready;
    sum = multiply(s, &b, ready, sum);
    ready = s->reads_ahead ? next : read_part(s, &b, k);
  }
  for (int i = 0; i < 2 && carried.of[i]; i++)
    tt_set_operand(s->dot->block->last, carried.of[i]->index - 1, ready.of[i]);
  tt_replace_op(NULL, s->dot, carried.of[0] ? sum : multiply(s, &b, ready, sum));
}

/// Multiply-adds round a narrow sum once for each dot, so they would lose precision in parts.
static bool plan(splitter *s, const tt_chip *chip) {
  tt_op *dot = s->dot;
  tt_matrix_tiling tiling;
  if (dot->kind != TT_TRITON_DOT || tt_parent_op(dot)->kind != TT_SCF_FOR || !tt_dot_has_layouts(dot) ||
      (tt_element_bits(tt_result(dot)->type) < 32 && !tt_find_tiling(dot, chip->capability, &tiling)))
    return false;
  for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++)
    if (!find_chain(dot, operand, &s->operands[operand]) || !tt_can_delay_read(load_of(s, operand), dot))
      return false;
  s->part = part_length(dot, chip);
  int64_t operands = tt_registers_of(tt_triton_dot_a(dot)->type) + tt_registers_of(tt_triton_dot_b(dot)->type);
  s->reads_ahead = tt_registers_of(tt_result(dot)->type) + 2 * operands * s->part / tt_dot_k(dot) + ADDRESS_REGISTERS <=
                   chip->registers;
  return s->part < tt_dot_k(dot);
}

bool tt_tritongpu_prefetch(tt_op *function, tt_arena *arena) {
  const tt_chip *chip = tt_chip_of(function);
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); chip && *op; op++) {
    splitter s = {.dot = *op};
    if (plan(&s, chip)) {
      split(&s);
      changed = true;
    }
  }
  if (changed)
    tt_erase_dead_ops(function);
  return chip != NULL;
}
