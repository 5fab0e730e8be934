// Device-side print and assert. Each element is printed once, by the first thread that holds it, in Triton's format:
//   pid (0, 0, 0) idx ( 3, 12) prefix: 1.500000

#include "Lowering.h"

#include <stdio.h>

/// One call of printf, as it is put together.
typedef struct message {
  tt_text format;
  tt_value **args;
} message;

static void add_text(message *m, const char *text) {
  for (; *text; text++)
    tt_text_append(&m->format, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

static message start_message(tt_builder *b) {
  message m = {0};
  tt_text_puts(&m.format, "pid (%u, %u, %u)");
  for (tt_gpu_dimension dim = TT_GPU_X; dim <= TT_GPU_Z; dim++)
    arrput(m.args, tt_cast_int(b, tt_gpu_block_id(b, dim), tt_i32(b->ctx)));
  return m;
}

static void send_message(tt_builder *b, message *m) {
  tt_text_puts(&m->format, "\n");
  tt_simt_printf(b, m->format.chars, tt_values_of(m->args));
  tt_text_free(&m->format);
  arrfree(m->args);
}

static void add_index(tt_builder *b, message *m, const tt_tile_shape *shape, tt_value *index) {
  tt_text_puts(&m->format, " idx (");
  for (int dim = 0; dim < shape->rank; dim++) {
    tt_linear_map coordinate = {.count = tt_tile_shift(shape, dim)};
    for (int bit = 0; bit < shape->bits[dim]; bit++)
      tt_linear_append(&coordinate, 1u << bit);
    int digits = snprintf(NULL, 0, "%u", tt_low_bits(shape->bits[dim]));
    tt_text_printf(&m->format, "%s%%%du", dim ? ", " : "", digits);
    arrput(m->args, tt_emit_linear(b, &coordinate, index));
  }
  tt_text_puts(&m->format, ")");
}

static void add_value(tt_builder *b, message *m, tt_value *value, bool hex, bool is_signed) {
  int bits = tt_element_bits(value->type);
  const char *size = bits > 32 ? "ll" : "";
  if (tt_is_address_like(value->type)) {
    tt_text_puts(&m->format, "%p");
  } else if (tt_is_float_like(value->type) && !hex) {
    tt_text_puts(&m->format, "%f");
    value = bits < 32 ? tt_arith_extf(b, tt_f32(b->ctx), value) : value;
    value = bits < 64 ? tt_arith_extf(b, tt_float_type(b->ctx, TT_F64), value) : value;
  } else {
    if (hex)
      tt_text_printf(&m->format, "0x%%0%d%sx", bits / 4, size);
    else
      tt_text_printf(&m->format, "%%%s%c", size, is_signed ? 'i' : 'u');
    tt_type *wide = tt_int_type(b->ctx, bits > 32 ? 64 : 32);
    value = tt_is_float_like(value->type) ? tt_arith_bitcast(b, tt_int_type(b->ctx, bits), value) : value;
    if (is_signed && !hex && bits > 1)
      value = tt_cast_int(b, value, wide);
    else if (bits < wide->scalar.width)
      value = tt_arith_extui(b, wide, value);
  }
  arrput(m->args, value);
}

static void print_operand(tt_lowering *l, const tt_op *op, int operand) {
  tt_value *old = op->operands[operand];
  tt_layout layout = tt_layout_at(op, old->type, l->chip);
  tt_value *indices = tt_emit_indices(l, &layout, NULL);
  tt_ints is_signed = tt_triton_print_is_signed(op);
  tt_builder b = tt_emit_if(l->b, tt_emit_is_owner(l, &layout));
  for (int reg = 0; reg < tt_layout_registers(&layout); reg++) {
    message m = start_message(&b);
    add_index(&b, &m, &layout.shape, tt_emit_element(&b, indices, reg));
    add_text(&m, tt_triton_print_prefix(op));
    if (op->num_operands > 1)
      tt_text_printf(&m.format, "(operand %d) ", operand);
    add_value(&b, &m, tt_emit_element(&b, tt_lowered(l, old), reg), tt_triton_print_hex(op),
              operand < is_signed.count && is_signed.at[operand]);
    send_message(&b, &m);
  }
}

static bool lower_print(tt_lowering *l, tt_op *op) {
  for (int i = 0; i < op->num_operands; i++) {
    if (tt_is_memdesc(op->operands[i]->type))
      return tt_op_error(op, "a memdesc cannot be printed; load it first");
    print_operand(l, op, i);
  }
  if (!op->num_operands) {
    tt_builder b = tt_emit_if(l->b, tt_emit_thread_is(l, ~0u, 0));
    message m = start_message(&b);
    add_text(&m, tt_triton_print_prefix(op));
    send_message(&b, &m);
  }
  return true;
}

static bool lower_assert(tt_lowering *l, tt_op *op) {
  tt_value *holds = tt_lowered(l, op->operands[0]);
  for (int half = tt_register_count(holds) / 2; half; half /= 2) {
    tt_value *low = tt_emit_slice(l->b, holds, 0, half, 1);
    holds = tt_arith_andi(l->b, low, tt_emit_slice(l->b, holds, half, half, 1));
  }
  holds = tt_emit_element(l->b, holds, 0);
  tt_builder b = tt_emit_if(l->b, tt_arith_xori(l->b, holds, tt_constant_bool(l->b, true)));
  tt_cf_assert(&b, tt_constant_bool(&b, false),
               op->kind == TT_CF_ASSERT ? tt_cf_assert_msg(op) : tt_triton_assert_message(op));
  return true;
}

const tt_lowering_rule tt_debug_rules[] = {
    {TT_TRITON_PRINT, lower_print},
    {TT_TRITON_ASSERT, lower_assert},
    {TT_CF_ASSERT, lower_assert},
    {0},
};
