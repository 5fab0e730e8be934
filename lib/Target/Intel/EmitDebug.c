// Printing, through OpenCL's printf, and assertions. A thread cannot trap, and one that returned early would leave the
// others at a barrier. So a thread that fails records why, and goes on without touching global memory.

#include "Emit.h"

#include "tt/Support/Assertion.h"
#include "tt/Target/LLVM/Runs.h"

#include <string.h>

/// In OpenCL C a long has 64 bits, and there is no long long. An address is passed as an integer.
static void convert_format(const char *format, tt_text *out) {
  tt_text_puts(out, "");
  for (const char *percent; (percent = strchr(format, '%')); format = percent) {
    percent += 1 + strspn(percent + 1, "-+ #0123456789.");
    size_t modifiers = strspn(percent, "hlzjt");
    if (percent[modifiers] == 'p') {
      tt_text_append(out, format, strcspn(format, "%"));
      tt_text_puts(out, "0x%lx");
    } else {
      bool is_wide = modifiers && *percent != 'h' && strchr("diouxX", percent[modifiers]);
      tt_text_append(out, format, (size_t)(percent - format) + (*percent == 'h' ? modifiers : 0));
      tt_text_printf(out, "%s%.1s", is_wide ? "l" : "", percent + modifiers);
    }
    percent += modifiers + (percent[modifiers] != 0);
  }
  tt_text_puts(out, format);
}

bool tt_intel_emit_printf(tt_emitter *e, tt_op *op) {
  tt_context *ctx = tt_op_context(op);
  tt_text format = {0};
  convert_format(tt_simt_printf_format(op), &format);
  tt_attr *text = tt_string_attr(ctx, format.chars);
  tt_text_free(&format);
  tt_conversion *c = tt_conversion_of(e);
  const char *name = tt_map_get(&c->formats, text);
  if (!name)
    tt_map_put(&c->formats, text, name = tt_arena_printf(c->formats.arena, "format.%d", c->format_count++));
  tt_node *start = tt_intel_variable(e, name, tt_spirv_array_type(tt_i8(ctx), (int64_t)text->length + 1, 0),
                                     "UniformConstant", tt_dict_with(ctx, NULL, "text", text));
  tt_node **operands = TT_NEW_ARRAY(e->arena, tt_node *, op->num_operands + 1);
  operands[0] = tt_ll_typed(e->g, TT_NODE_CALL, "!spirv.ptr<i8, UniformConstant>", "@spirv.Bitcast", 1, &start);
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *value = op->operands[i];
    operands[i + 1] = tt_ll_as(e->g, tt_lane(e, value, 0), tt_lane_type(value));
    if (tt_is_address_like(value->type))
      operands[i + 1] = tt_ll_resize(e->g, operands[i + 1], 64, false);
  }
  tt_intel_op(e->g, 32, TT_LL_WRITES, "@spirv.CL.printf", NULL, op->num_operands + 1, operands);
  return true;
}

static tt_node *sound_variable(tt_graph *g) {
  return tt_ll_typed(g, TT_NODE_NAME, "!spirv.ptr<i32, Function>", TT_SOUND_NAME, 0, NULL);
}

tt_node *tt_intel_is_sound(tt_emitter *e) {
  tt_conversion *c = tt_conversion_of(e);
  if (c->scanned != e->function) {
    c->scanned = e->function;
    c->asserts = false;
    TT_FOR_NESTED_OPS (op, e->function)
      c->asserts |= op->kind == TT_CF_ASSERT;
  }
  if (!c->asserts)
    return tt_ll_constant(e->g, 1, 1);
  tt_node *flag = tt_intel_op(e->g, 32, TT_LL_READS, "@spirv.Load", NULL, TT_NODES(sound_variable(e->g)));
  return tt_ll_compare_with(e->g, TT_CMPI_NE, flag, 0);
}

static tt_node *field(tt_emitter *e, size_t offset, tt_ll_type type) {
  tt_node *record = tt_ll_typed(e->g, TT_NODE_NAME, TT_GLOBAL_BYTES, TT_ASSERTION_NAME, 0, NULL);
  tt_node *address =
      tt_ll_int_with(e->g, TT_EVAL_ADDI, tt_ll_cast(e->g, 64, TT_EVAL_NONE, "ptrtoint", record), (int64_t)offset);
  return tt_intel_pointer(e, TT_GLOBAL_SPACE, address, type, 1);
}

static void store(tt_graph *g, tt_node *pointer, tt_node *value) {
  tt_intel_op(g, TT_LL_VOID, TT_LL_WRITES, "@spirv.Store", NULL, TT_NODES(pointer, value));
}

static void fill_record(tt_emitter *e, const char *text) {
  for (int dim = 0; dim < 3; dim++) {
    tt_node *id = tt_intel_built_in(e, "WorkgroupId", dim);
    store(e->g, field(e, offsetof(tt_assertion, block) + sizeof(uint32_t) * (size_t)dim, 32), id);
  }
  size_t length = strnlen(text, sizeof((tt_assertion){0}.text) - 1);
  for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, text + at, TT_MIN(length - at, sizeof word));
    store(e->g, field(e, offsetof(tt_assertion, text) + at, 64), tt_ll_constant(e->g, 64, word));
  }
}

void tt_intel_emit_assert(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  tt_node *fails = tt_ll_int_with(g, TT_EVAL_XORI, tt_lane(e, tt_cf_assert_condition(op), 0), 1);
  tt_ll_block *after = tt_ll_begin_guard(g, fails, NULL, TT_LL_VOID);
  store(g, sound_variable(g), tt_ll_constant(g, 32, 0));
  tt_node *earlier = tt_intel_op(g, 32, TT_LL_WRITES, "@spirv.AtomicExchange", "Device None",
                                 TT_NODES(field(e, offsetof(tt_assertion, failed), 32), tt_ll_constant(g, 32, 1)));
  tt_ll_block *filled = tt_ll_begin_guard(g, tt_ll_compare_with(g, TT_CMPI_EQ, earlier, 0), NULL, TT_LL_VOID);
  fill_record(e, tt_assertion_text(e, op));
  tt_ll_end_guard(g, filled);
  tt_ll_end_guard(g, after);
}
