// torch.compile passes dynamic sizes as i64, divides each element's index by them, and so computes all its addresses in
// 64 bits. A kernel that divides tiles by its arguments therefore gets a variant that does all that in 32 bits, and
// divides without signs. Its guard bounds the numbers. tritongpu-invert-divisors then has it multiply instead.
//
// The variant with stronger hints has few addresses, and huge tensors must not lose it. So it only has those divisions
// narrowed whose dividends come from 32 bits.

#include "Intervals.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

enum { MAX_DEPTH = 64, MAX_TRIES = 256 };

typedef struct narrower {
  tt_intervals all;
  bool takes_all;
  int tries;
  tt_map chosen; // ops whose integer operands fit in 32 bits
  tt_map words;  // from values of 64 bits to their low halves
} narrower;

static bool divides_tile(const tt_op *op) {
  return tt_is_division(op) && tt_is_tensor(tt_result(op)->type) && tt_element_bits(tt_result(op)->type) >= 32;
}

static bool is_wide(const tt_value *value) {
  return tt_is_tensor(value->type) && value->type->element == tt_i64(value->type->ctx);
}

// The guard.

static void require_word(narrower *n, tt_value *value, int64_t least) {
  tt_interval a = tt_value_interval(&n->all, value);
  tt_require_at_least(n->all.guard, a.low, least);
  tt_require_at_most(n->all.guard, a.high, INT32_MAX);
}

static bool comes_from_word(const narrower *n, const tt_value *value) {
  return !is_wide(value) || tt_defined_by(value, TT_ARITH_EXTSI) || (value->op && tt_map_get(&n->chosen, value->op));
}

static bool is_candidate(const narrower *n, const tt_op *op) {
  if (divides_tile(op))
    return !op->attrs && (n->takes_all || comes_from_word(n, op->operands[0]));
  return n->takes_all && (op->kind == TT_TRITON_ADDPTR || op->kind == TT_ARITH_CMPI || op->kind == TT_ARITH_SITOFP) &&
         is_wide(op->operands[op->num_operands - 1]);
}

/// Sign extension keeps both the signed and the unsigned order of words.
static void try_op(narrower *n, tt_op *op) {
  tt_guard *g = n->all.guard;
  int conditions = (int)arrlen(g->conditions);
  for (int i = op->kind == TT_TRITON_ADDPTR; i < op->num_operands; i++)
    require_word(n, op->operands[i], divides_tile(op) ? i : INT32_MIN);
  if (!g->impossible) {
    tt_map_put(&n->chosen, op, op);
    return;
  }
  tt_guard_roll_back(g, conditions);
  tt_intervals_move_to(&n->all, n->all.place);
}

// The rewriting.

/// Whether the low half of an op's result follows from those of its operands.
static bool keeps_low_halves(const tt_op *op) {
  int kind = op && !op->attrs ? op->kind : 0;
  return kind == TT_ARITH_ADDI || kind == TT_ARITH_SUBI || kind == TT_ARITH_MULI || kind == TT_TRITON_SPLAT ||
         kind == TT_TRITON_BROADCAST || kind == TT_TRITON_EXPAND_DIMS;
}

static tt_value *word_of(narrower *n, tt_value *value, int depth) {
  tt_type *i32 = tt_i32(value->type->ctx);
  if (tt_element_type(value->type) == i32 || tt_map_get(&n->words, value))
    return tt_mapped(&n->words, value);
  tt_builder b = tt_builder_after_value(value);
  tt_value *word;
  if (depth < MAX_DEPTH && keeps_low_halves(value->op)) {
    for (int i = 0; i < value->op->num_operands; i++)
      word_of(n, value->op->operands[i], depth + 1);
    word = tt_result(tt_clone(&b, value->op, &n->words));
    word->type = tt_with_element(value->type, i32);
  } else {
    word = tt_cast_int(&b, value, i32);
  }
  tt_map_put(&n->words, value, word);
  return word;
}

/// torch.compile takes max(size, 1) for a stride, which has the size's divisibility only if that is positive.
static void assume_positive(tt_value *size) {
  tt_builder b = tt_builder_after_value(size);
  tt_llvm_intr_assume(&b, tt_arith_cmpi(&b, TT_CMPI_SGT, size, tt_constant_int(&b, size->type, 0)));
}

static void narrow_division(narrower *n, tt_op *op) {
  const tt_op *splat = tt_defined_by(op->operands[1], TT_TRITON_SPLAT);
  if (splat && !tt_triton_splat_src(splat)->op && !tt_map_get(&n->words, op->operands[1]))
    assume_positive(tt_triton_splat_src(splat));
  tt_value *lhs = word_of(n, op->operands[0], 0), *rhs = word_of(n, op->operands[1], 0);
  tt_builder b = tt_builder_before(op);
  tt_value *result = (tt_is_remainder(op) ? tt_arith_remui : tt_arith_divui)(&b, lhs, rhs);
  tt_replace_op(NULL, op, tt_cast_int(&b, result, tt_result(op)->type->element));
}

static void narrow(narrower *n, tt_op *op) {
  if (divides_tile(op))
    narrow_division(n, op);
  else
    for (int i = op->kind == TT_TRITON_ADDPTR; i < op->num_operands; i++)
      tt_set_operand(op, i, word_of(n, op->operands[i], 0));
}

static bool divides_by_argument(tt_tile_analysis *analysis, const tt_op *op) {
  const tt_op *splat = divides_tile(op) ? tt_defined_by(op->operands[1], TT_TRITON_SPLAT) : NULL;
  return splat && tt_is_uniform(analysis, tt_triton_splat_src(splat));
}

/// Does nothing, and returns false, unless the guard can bound a division by an argument.
static bool narrow_variant(tt_op *variant, bool takes_all, tt_arena *arena) {
  tt_op *end = tt_launch_function_of(variant)->regions[0].first->last, **ops = tt_collect_ops(variant, arena);
  tt_variant_builder v = {.kernel = variant, .b = tt_builder_before(end)};
  tt_guard guard = tt_guard_create(&v.b, arena);
  narrower n = {tt_intervals_create(&guard, tt_analyze_tiles(variant, arena), &v), takes_all,
                .chosen = {.arena = arena}, .words = {.arena = arena}};
  tt_intervals_move_to(&n.all, variant->regions[0].first->first);
  bool pays = false;
  for (tt_op **op = ops; *op; op++) {
    if (is_candidate(&n, *op) && n.tries++ < MAX_TRIES)
      try_op(&n, *op);
    pays |= tt_map_get(&n.chosen, *op) && divides_by_argument(n.all.analysis, *op);
  }
  if (pays) {
    tt_require_at_launch(end, tt_guard_build(&guard));
    for (; *ops; ops++)
      if (tt_map_get(&n.chosen, *ops))
        narrow(&n, *ops);
    tt_erase_dead_ops(variant);
  }
  tt_erase_dead_ops(tt_parent_op(end));
  tt_guard_destroy(&guard);
  return pays;
}

static bool may_gain(const tt_op *kernel) {
  bool divides = false;
  TT_FOR_NESTED_OPS (op, kernel) {
    if (op->kind == TT_TRITON_DOT)
      return false;
    divides |= divides_tile(op) && tt_defined_by(op->operands[1], TT_TRITON_SPLAT);
  }
  return divides;
}

bool tt_triton_specialize_divisors(tt_op *kernel, tt_arena *arena) {
  if (!tt_may_have_variants(kernel) || !may_gain(kernel))
    return true;
  tt_op *hinted = tt_first_variant(kernel);
  if (hinted && hinted->regions[0].first->num_args == kernel->regions[0].first->num_args)
    narrow_variant(hinted, false, arena);
  tt_variant_builder v = tt_begin_variant(kernel, "narrow", arena);
  tt_copy_kernel(&v);
  tt_finish_variant(&v, tt_constant_bool(&v.b, true));
  if (narrow_variant(v.variant, true, arena))
    tt_op_remark(kernel, "a variant with quicker divisions runs when its indices fit in 32 bits");
  else
    tt_discard_variant(&v);
  return true;
}
