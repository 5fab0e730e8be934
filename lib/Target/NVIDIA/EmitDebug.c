// Printing and assertions, through the driver's vprintf and __assertfail. Each use gets a small function of its own,
// which keeps the buffer of arguments and the strings out of the kernel.

#include "Emit.h"

#include <string.h>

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

/// Defines the string for `parameter` of __assertfail, and returns the statements that pass it.
static const char *pass_string(tt_emitter *e, tt_text *ptx, const char *parameter, const char *string) {
  int id = e->name_count++;
  tt_text_printf(ptx, ".global .b8 $text%d[%zu] = {", id, strlen(string) + 1);
  for (const char *c = string; *c; c++)
    tt_text_printf(ptx, "%d, ", (unsigned char)*c);
  tt_text_puts(ptx, "0};\n");
  return tt_arena_printf(e->arena, "\tcvta.global.u64 address, $text%d;\n\tst.param.b64 [%s], address;\n", id,
                         parameter);
}

/// In PTX, so that a kernel does not need LLVM for it. Returns the function's number.
static int define_stop(tt_emitter *e, const tt_op *op, tt_text *ptx) {
  tt_attr *source = tt_source_position(op->loc);
  const char *ir_file = op->module->file_name ? op->module->file_name : "unknown";
  const char *message = pass_string(e, ptx, "message", tt_cf_assert_msg(op));
  const char *file = pass_string(e, ptx, "file", source ? source->text : ir_file);
  const char *function = pass_string(e, ptx, "function", tt_symbol_name(e->function));
  // Neither function is `.noreturn`: around such calls, ptxas writes symbols that nvdisasm rejects.
  tt_text_printf(ptx,
                 ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, "
                 ".param .b64 e);\n"
                 ".func $stop%d()\n{\n\t.reg .b64 address;\n\t{\n"
                 "\t.param .b64 message;\n\t.param .b64 file;\n\t.param .b32 line;\n"
                 "\t.param .b64 function;\n\t.param .b64 char_size;\n"
                 "%s%s%s\tst.param.b32 [line], %d;\n\tst.param.b64 [char_size], 1;\n"
                 "\tcall.uni __assertfail, (message, file, line, function, char_size);\n\t}\n\tret;\n}\n",
                 e->name_count, message, file, function, source ? source->line : op->line);
  return e->name_count++;
}

void tt_nvidia_emit_assert(tt_emitter *e, tt_op *op) {
  tt_text ptx = {0};
  int stop = define_stop(e, op, &ptx);
  tt_text_puts(&e->module->assembly, ptx.chars);
  tt_text_puts(&e->globals, "module asm \"");
  tt_ll_escape(&e->globals, ptx.chars, tt_text_length(&ptx));
  tt_text_puts(&e->globals, "\"\n");
  tt_text_free(&ptx);

  tt_ll_block *fails = tt_ll_new_block(e->g), *holds = tt_ll_new_block(e->g);
  tt_ll_branch(e->g, tt_lane(e, tt_cf_assert_condition(op), 0), holds, fails);
  tt_ll_enter(e->g, fails);
  tt_asm_statement(e->g, TT_LL_VOID, TT_LL_WRITES, "call.uni $$stop%d, ();", stop);
  tt_ll_instruction(e->g, TT_LL_VOID, TT_LL_WRITES, "unreachable", 0, NULL, NULL);
  tt_ll_enter(e->g, holds);
}
