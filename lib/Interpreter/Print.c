// Printing and assertions. tt.print writes Triton's format: pid (0, 0, 0) idx ( 3, 12) prefix: 1.500000

#include "Engine.h"
#include "tt/Support/Runner.h"

#include <inttypes.h>

static void add_index(tt_text *text, tt_type *type, int64_t index, bool padded) {
  int64_t stride = tt_words_of(type);
  for (int dim = 0; dim < type->rank; dim++) {
    stride /= type->shape[dim];
    int digits = padded ? snprintf(NULL, 0, "%" PRId64, type->shape[dim] - 1) : 1;
    tt_text_printf(text, "%s%*" PRId64, dim ? ", " : "", digits, index / stride % type->shape[dim]);
  }
}

static void add_value(tt_text *text, tt_type *type, uint64_t bits, bool hex, bool is_signed) {
  if (!tt_is_number_like(type))
    tt_text_printf(text, "0x%" PRIx64, bits);
  else if (hex)
    tt_text_printf(text, "0x%0*" PRIx64, type->scalar.width / 4, bits);
  else if (tt_is_float_like(type))
    tt_text_printf(text, "%f", tt_float_to_double(type->scalar.format, bits));
  else if (is_signed && type->scalar.width > 1)
    tt_text_printf(text, "%" PRId64, tt_sign_extend(bits, type->scalar.width));
  else
    tt_text_printf(text, "%" PRIu64, bits);
}

static void flush(actor *a, tt_text *text) {
  if (text->chars)
    fputs(text->chars, a->machine->output);
  tt_text_free(text);
}

static bool run_print(actor *a, tt_op *op) {
  const char *prefix = tt_op_attr(op, "prefix")->text;
  char pid[80];
  const int64_t *id = a->block->id;
  snprintf(pid, sizeof(pid), "pid (%" PRId64 ", %" PRId64 ", %" PRId64 ")", id[0], id[1], id[2]);
  tt_text text = {0};
  tt_ints is_signed = tt_triton_print_is_signed(op);
  for (int lane = 0; !op->num_operands && lane < __builtin_popcountll(a->active); lane++)
    tt_text_printf(&text, "%s%s\n", pid, prefix);
  for (int i = 0; i < op->num_operands; i++) {
    tt_type *type = op->operands[i]->type;
    for (int word = 0; word < (tt_is_shaped(type) ? a->ins->in[i].size : a->lanes); word++) {
      if (!is_active(a, word))
        continue;
      tt_text_printf(&text, "%s idx (", pid);
      if (tt_is_shaped(type))
        add_index(&text, type, word / a->lanes, true);
      tt_text_printf(&text, ")%s", prefix);
      if (op->num_operands > 1)
        tt_text_printf(&text, "(operand %d) ", i);
      add_value(&text, tt_is_shaped(type) ? type->element : type, operand_at(a, i)[word], tt_triton_print_hex(op),
                i < is_signed.count && is_signed.at[i]);
      tt_text_puts(&text, "\n");
    }
  }
  flush(a, &text);
  return true;
}

static bool run_printf(actor *a, tt_op *op) {
  FOR_ACTIVE_LANES (lane, a) {
    tt_host_value *numbers = NULL;
    for (int i = 0; i < op->num_operands; i++)
      arrput(numbers, ((tt_host_value){op->operands[i]->type->scalar, .bits = operand_at(a, i)[lane]}));
    bool fits = tt_print_formatted(a->machine->output, tt_op_attr(op, "format")->text, op->num_operands, numbers);
    arrfree(numbers);
    if (!fits)
      return tt_fault(a, lane, "this format does not fit its arguments, which are numbers and addresses");
  }
  return true;
}

static bool run_assert(actor *a, tt_op *op) {
  const uint64_t *holds = operand_at(a, 0);
  int word = 0;
  while (word < a->ins->in->size && (holds[word] || !is_active(a, word)))
    word++;
  if (word == a->ins->in->size)
    return true;
  tt_text text = {0};
  if (op->kind == TT_LLVM_INTR_ASSUME)
    tt_text_puts(&text, "this assumption is false");
  else
    tt_text_printf(&text, "assertion failed: %s",
                   op->kind == TT_CF_ASSERT ? tt_cf_assert_msg(op) : tt_triton_assert_message(op));
  if (tt_is_shaped(op->operands[0]->type)) {
    tt_text_puts(&text, ", at element (");
    add_index(&text, op->operands[0]->type, word / a->lanes, false);
    tt_text_puts(&text, ")");
  }
  tt_fault(a, word % a->lanes, "%s", text.chars);
  tt_text_free(&text);
  return false;
}

const meaning tt_print_meanings[] = {
    {TT_TRITON_PRINT, run_print, ANY_LEVEL, NULL},
    {TT_GPU_PRINTF, run_printf, ANY_LEVEL, NULL},
    {TT_SIMT_PRINTF, run_printf, ANY_LEVEL, NULL},
    {TT_TRITON_ASSERT, run_assert, ANY_LEVEL, NULL},
    {TT_CF_ASSERT, run_assert, ANY_LEVEL, NULL},
    {TT_LLVM_INTR_ASSUME, run_assert, ANY_LEVEL, NULL},
    {0},
};
