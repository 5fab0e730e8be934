// The tensor cores' instructions, and those that move their fragments.

#include "Emit.h"

static const char *operand_type(tt_type *type) {
  tt_scalar_type scalar = tt_element_type(type)->scalar;
  static const char *const names[TT_F64 + 1] = {[TT_F8E4M3FN] = "e4m3", [TT_F8E5M2] = "e5m2", [TT_BF16] = "bf16",
                                                [TT_F16] = "f16",       [TT_F32] = "tf32",    [TT_F64] = "f64"};
  return scalar.format == TT_INTEGER && scalar.width == 8 ? "s8" : names[scalar.format];
}

static const char *accumulator_type(tt_type *type) {
  tt_scalar_type scalar = tt_element_type(type)->scalar;
  static const char *const names[TT_F64 + 1] = {[TT_F16] = "f16", [TT_F32] = "f32", [TT_F64] = "f64"};
  return scalar.format == TT_INTEGER && scalar.width == 32 ? "s32" : names[scalar.format];
}

static void finish_words(tt_emitter *e, tt_asm *statement, tt_ll_effect effect, tt_values results) {
  tt_node **words = TT_NEW_ARRAY(e->arena, tt_node *, arrlen(statement->results));
  tt_asm_finish(statement, effect, words);
  for (int i = 0; i < results.count; words += tt_word_count(results.at[i++]))
    tt_define_words(e, results.at[i], words);
}

static tt_asm begin_words(tt_emitter *e, tt_value *result) {
  tt_asm statement = {.g = e->g};
  tt_asm_add_results(&statement, tt_word_count(result), tt_word_type(result));
  return statement;
}

static bool check_matrices(tt_op *op, tt_value *value) {
  int count = tt_word_count(value);
  return (tt_ll_width(tt_word_type(value)) == 32 && (count == 1 || count == 2 || count == 4)) ||
         tt_op_error(op, "%s moves 1, 2 or 4 words of 32 bits", op->info->name);
}

static bool emit_ldmatrix(tt_emitter *e, tt_op *op) {
  if (!tt_nvidia_require(e, op, 75) || !check_matrices(op, tt_result(op)))
    return false;
  tt_asm load = begin_words(e, tt_result(op));
  tt_asm_write(&load, "ldmatrix.sync.aligned.m8n8.x%d%s.shared.b16 %r, %a;", tt_word_count(tt_result(op)),
               tt_ptx_ldmatrix_trans(op) ? ".trans" : "", tt_lane(e, tt_ptx_ldmatrix_address(op), 0));
  finish_words(e, &load, TT_LL_READS, tt_results(op));
  return true;
}

static bool emit_stmatrix(tt_emitter *e, tt_op *op) {
  tt_value *value = tt_ptx_stmatrix_value(op);
  if (!tt_nvidia_require(e, op, 90) || !check_matrices(op, value))
    return false;
  tt_asm_statement(e->g, TT_LL_VOID, TT_LL_WRITES, "stmatrix.sync.aligned.m8n8.x%d%s.shared.b16 %a, %l;",
                   tt_word_count(value), tt_ptx_stmatrix_trans(op) ? ".trans" : "",
                   tt_lane(e, tt_ptx_stmatrix_address(op), 0), tt_word_count(value), tt_words(e, value));
  return true;
}

static void write_fragment(tt_emitter *e, tt_asm *statement, tt_value *value) {
  tt_asm_write(statement, ", %l", tt_word_count(value), tt_words(e, value));
}

/// From the PTX ISA's target notes on mma. A has `depth` bits along K.
static int oldest_chip(tt_type *a, int sums, int depth) {
  tt_scalar_type scalar = a->element->scalar;
  if (scalar.format == TT_F16)
    return sums == 8 ? 70 : depth == 128 ? 75 : 80;
  if (scalar.format == TT_INTEGER)
    return sums == 2 ? 75 : 80;
  if (scalar.format == TT_F64)
    return sums == 2 ? 80 : 90;
  return scalar.width == 8 ? 89 : 80;
}

static bool emit_mma(tt_emitter *e, tt_op *op) {
  const char *a = operand_type(tt_ptx_mma_a(op)->type), *b = operand_type(tt_ptx_mma_b(op)->type);
  const char *d = accumulator_type(tt_result(op)->type);
  if (!a || !b || !d || tt_word_type(tt_ptx_mma_b(op)) == 8)
    return tt_op_error(op, "mma has no form for these types");
  // A warp's 32 fragments of A make all the rows of the instruction's products.
  tt_type *rows = tt_ptx_mma_a(op)->type;
  int sums = tt_lane_count(tt_result(op)), k = (int)rows->num_elements * 8 / sums;
  if (!tt_nvidia_require(e, op, oldest_chip(rows, sums, k * tt_element_bits(rows))))
    return false;
  tt_asm mma = begin_words(e, tt_result(op));
  tt_asm_write(&mma, "mma.sync.aligned.m%dn8k%d.%s.%s.%s.%s.%s.%s %r", sums == 4 ? 16 : 8, k,
               tt_ptx_mma_a_by_columns(op) ? "col" : "row", tt_ptx_mma_b_by_rows(op) ? "row" : "col", d, a, b, d);
  for (int i = 0; i < op->num_operands; i++)
    write_fragment(e, &mma, op->operands[i]);
  tt_asm_write(&mma, ";");
  finish_words(e, &mma, TT_LL_READS, tt_results(op));
  return true;
}

static bool emit_wgmma(tt_emitter *e, tt_op *op) {
  tt_type *a_type = tt_ptx_wgmma_a_type(op);
  const char *a = operand_type(a_type), *b = operand_type(tt_ptx_wgmma_b_type(op));
  const char *d = accumulator_type(tt_result(op)->type);
  if (!a || !b || !d)
    return tt_op_error(op, "wgmma has no form for these types");
  tt_value *c = tt_ptx_wgmma_c(op), *fragment = tt_is_vector(tt_ptx_wgmma_a(op)->type) ? tt_ptx_wgmma_a(op) : NULL;
  tt_node *use_c = tt_lane(e, tt_ptx_wgmma_use_c(op), 0);
  tt_asm mma = begin_words(e, c);
  if (!tt_ll_is_constant(use_c) || use_c->bits)
    tt_asm_tie(&mma, 0, tt_word_count(c), tt_words(e, c));
  // A row of either operand has 32 bytes along K.
  tt_asm_write(&mma, "wgmma.mma_async.sync.aligned.m64n%dk%d.%s.%s.%s %r", 2 * tt_lane_count(c),
               32 / tt_element_bytes(a_type), d, a, b);
  if (fragment)
    write_fragment(e, &mma, fragment);
  else
    tt_asm_write(&mma, ", %n", tt_lane(e, tt_ptx_wgmma_a(op), 0));
  tt_asm_write(&mma, ", %n, %v", tt_lane(e, tt_ptx_wgmma_b(op), 0), use_c);
  if (tt_is_float_like(a_type))
    tt_asm_write(&mma, ", 1, 1"); // the signs of A and B
  if (tt_element_bits(a_type) == 16 && !fragment)
    tt_asm_write(&mma, ", %d", tt_ptx_wgmma_trans_a(op));
  if (tt_element_bits(a_type) == 16)
    tt_asm_write(&mma, ", %d", tt_ptx_wgmma_trans_b(op));
  tt_asm_write(&mma, ";");
  finish_words(e, &mma, TT_LL_WRITES, tt_results(op));
  return true;
}

/// The statement redefines the op's operands, so that LLVM keeps their definitions before it and their uses after it.
static bool emit_passing(tt_emitter *e, tt_op *op, const char *text) {
  tt_asm statement = {.g = e->g};
  for (int i = 0; i < op->num_operands; i++) {
    int width = tt_ll_width(tt_word_type(op->operands[i]));
    if (width != 32 && width != 64)
      return tt_op_error(op, "%s passes on only values that fill registers", op->info->name);
  }
  for (int i = 0; i < op->num_operands; i++)
    tt_asm_add_results(&statement, tt_word_count(op->operands[i]), tt_word_type(op->operands[i]));
  for (int i = 0, first = 0; i < op->num_operands; first += tt_word_count(op->operands[i++]))
    tt_asm_tie(&statement, first, tt_word_count(op->operands[i]), tt_words(e, op->operands[i]));
  tt_asm_write(&statement, "%s", text);
  finish_words(e, &statement, TT_LL_WRITES, tt_results(op));
  return true;
}

static bool emit_matrix_descriptor(tt_emitter *e, tt_op *op) {
  tt_node *low = tt_lane(e, tt_ptx_matrix_descriptor_low(op), 0),
          *high = tt_lane(e, tt_ptx_matrix_descriptor_high(op), 0);
  *tt_define_lanes(e, tt_result(op)) = tt_asm_statement(e->g, 64, TT_LL_PURE, "mov.b64 $0, {%n, %n};", low, high);
  return true;
}

bool tt_nvidia_emit_matrix_op(tt_emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_PTX_LDMATRIX: return emit_ldmatrix(e, op);
  case TT_PTX_STMATRIX: return emit_stmatrix(e, op);
  case TT_PTX_MMA: return emit_mma(e, op);
  default: break;
  }
  if (e->g->chip != 90)
    return tt_op_error(op, "%s exists only on sm_90a", op->info->name);
  switch (op->kind) {
  case TT_PTX_MATRIX_DESCRIPTOR: return emit_matrix_descriptor(e, op);
  case TT_PTX_WGMMA: return emit_wgmma(e, op);
  case TT_PTX_WGMMA_FENCE: return emit_passing(e, op, "wgmma.fence.sync.aligned;");
  case TT_PTX_WGMMA_COMMIT: return emit_passing(e, op, "wgmma.commit_group.sync.aligned;");
  default:
    return emit_passing(
        e, op, tt_arena_printf(e->arena, "wgmma.wait_group.sync.aligned %d;", (int)tt_ptx_wgmma_wait_pendings(op)));
  }
}
