// Printing and assertions, through the driver's vprintf and __assertfail. Each use gets a small function of its own,
// which keeps the buffer of arguments and the strings out of the kernel.

#include "Emit.h"

enum { MAX_PRINTF_ARGUMENTS = 32 }; // the driver prints no more

bool tt_nvidia_emit_printf(tt_emitter *e, tt_op *op) {
  int count = op->num_operands;
  if (count > MAX_PRINTF_ARGUMENTS)
    return tt_op_error(op, "printf takes at most %d arguments", MAX_PRINTF_ARGUMENTS);
  tt_node *arguments[MAX_PRINTF_ARGUMENTS];
  for (int i = 0; i < count; i++) {
    int width = tt_lane_scalar(op->operands[i]->type).width;
    if (tt_is_vector(op->operands[i]->type) || (width != 32 && width != 64))
      return tt_op_error(op, "printf takes only scalars of 32 or 64 bits");
    arguments[i] = tt_ll_resize(e->g, tt_lane(e, op->operands[i], 0),
                                tt_is_address_like(op->operands[i]->type) ? 64 : width, false);
  }
  const char *format = tt_define_string(e, tt_simt_printf_format(op));
  const char *name = tt_arena_printf(e->arena, "@$print%d", e->name_count++);
  tt_text *out = &e->globals;
  tt_text_printf(out, "define internal void %s(", name);
  for (int i = 0; i < count; i++)
    tt_text_printf(out, "%si%d %%a%d", i ? ", " : "", arguments[i]->type, i);
  tt_text_printf(out, ") noinline {\n  %%buffer = alloca [%d x i64], align 8\n", TT_MAX(count, 1));
  for (int i = 0, offset = 0; i < count; offset += arguments[i++]->type / 8) {
    offset = (int)tt_align_up(offset, arguments[i]->type / 8);
    tt_text_printf(out, "  %%p%d = getelementptr i8, ptr %%buffer, i32 %d\n", i, offset);
    tt_text_printf(out, "  store i%d %%a%d, ptr %%p%d\n", arguments[i]->type, i, i);
  }
  tt_text_printf(out, "  %%printed = call i32 @vprintf(%s, ptr %%buffer)\n  ret void\n}\n", format);
  tt_ll_call(e->g, TT_LL_VOID, TT_LL_WRITES, name, count, arguments);
  return true;
}

void tt_nvidia_emit_assert(tt_emitter *e, tt_op *op) {
  tt_attr *source = tt_source_position(op->loc);
  const char *ir_file = op->module->file_name ? op->module->file_name : "unknown";
  const char *message = tt_define_string(e, tt_cf_assert_msg(op));
  const char *file = tt_define_string(e, source ? source->text : ir_file);
  const char *function = tt_define_string(e, tt_symbol_name(e->function));
  // Neither function is `noreturn`: around such calls, ptxas writes symbols that nvdisasm rejects.
  const char *name = tt_arena_printf(e->arena, "@$stop%d", e->name_count++);
  tt_text_printf(&e->globals,
                 "define internal void %s() noinline {\n"
                 "  call void @__assertfail(%s, %s, i32 %d, %s, i64 1)\n  ret void\n}\n",
                 name, message, file, source ? source->line : op->line, function);

  tt_ll_block *fails = tt_ll_new_block(e->g), *holds = tt_ll_new_block(e->g);
  tt_ll_branch(e->g, tt_lane(e, tt_cf_assert_condition(op), 0), holds, fails);
  tt_ll_enter(e->g, fails);
  tt_ll_call(e->g, TT_LL_VOID, TT_LL_WRITES, name, 0, NULL);
  tt_ll_instruction(e->g, TT_LL_VOID, TT_LL_WRITES, "unreachable", 0, NULL, NULL);
  tt_ll_enter(e->g, holds);
}
