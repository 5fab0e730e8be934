// Functions, calls and printing. Every function is a tt_cpu_entry, which takes and gives arrays of words.

#include "Emit.h"

#include "tt/Target/CPU/Target.h"

#include "tt/Support/Runner.h"

#include <string.h>

static const char prelude[] =
    "declare void @tt_cpu_parallel(ptr, ptr, ptr, i64, i64)\n"
    "declare noalias align 64 ptr @tt_cpu_allocate(ptr, i64, i64) memory(inaccessiblemem: readwrite)\n"
    "declare void @tt_cpu_free(ptr, ptr)\n"
    "declare void @tt_cpu_fail(ptr, ptr) cold\n"
    "declare i64 @tt_cpu_has_failed(ptr) memory(inaccessiblemem: readwrite)\n"
    "declare i64 @tt_cpu_poll(ptr)\n"
    "declare void @tt_cpu_copy(ptr, ptr, i64, i64, i64)\n"
    "declare i64 @tt_cpu_call_runner(ptr, ptr, ptr)\n"
    "declare void @tt_cpu_printf(ptr, ptr, i64, ptr)\n"
    "declare void @tt_cpu_launch(ptr, ptr, i64, i64, i64, ptr)\n"
    "declare void @tt_cpu_access(ptr, ptr, i64)\n"
    "declare void @tt_cpu_launch_threads(ptr, ptr, ptr, i64, ptr)\n"
    "declare ptr @tt_cpu_allocate_on_device(ptr, i64, ptr)\n"
    "declare void @tt_cpu_transfer(ptr, ptr)\n"
    "declare void @tt_cpu_begin_task(ptr, i64, ptr)\n"
    "declare i64 @tt_cpu_end_task(ptr)\n"
    "declare void @tt_cpu_wait(ptr)\n"
    "declare void @tt_cpu_libdevice(ptr, ptr, i64, ptr) memory(argmem: readwrite)\n" TWICE " = distinct !{" TWICE
    ", !{!\"llvm.loop.unroll.count\", i32 2}}\n" WHOLLY " = distinct !{" WHOLLY ", !{!\"llvm.loop.unroll.full\"}}\n";

const char *tt_cpu_symbol_of(tt_arena *arena, const char *name) {
  return tt_arena_printf(arena, "tt_entry_%s", tt_llvm_symbol(arena, name));
}

const char *tt_cpu_symbol_in(tt_arena *arena, const tt_op *op, const char *name) {
  tt_attr *prefix = tt_inherited_attr(op, TT_CPU_PREFIX_ATTR);
  bool has_one = prefix && prefix->kind == TT_ATTR_STRING;
  return tt_cpu_symbol_of(arena, has_one ? tt_arena_printf(arena, "%s%s", prefix->text, name) : name);
}

int64_t tt_put_word(emitter *e, part words, int64_t at, part word) {
  tt_line(e, "store $p, $p", word, tt_bytes_after(e, words, at));
  return at + WORD;
}

static part tag_of(emitter *e, tt_type *type) {
  tt_type *element = tt_element_type(type);
  tt_scalar_type scalar = (tt_is_complex(element) ? element->element : element)->scalar;
  return tt_index(e, (int64_t)tt_cpu_tag(scalar, tt_is_complex(element), tt_is_any_memref(type)));
}

int64_t tt_described_size(emitter *e, tt_value *value) {
  return tt_is_any_memref(value->type) ? tt_packed_size(e, (tt_values){&value, 1}) + 3 * WORD
                                       : 2 * WORD * tt_described_count(value->type);
}

/// Each element of a vector, and each part of a complex number, is an argument of its own.
static int64_t describe_numbers(emitter *e, part words, int64_t at, tt_value *value) {
  tt_type *type = value->type;
  part bits = tt_is_complex(type) ? words : tt_as_word(e, value);
  for (int i = 0; i < tt_described_count(type); i++) {
    at = tt_put_word(e, words, at, tag_of(e, tt_is_complex(type) ? type->element : type));
    at = tt_put_word(e, words, at,
                     tt_is_complex(type)  ? tt_parts(e, value).at[i]
                     : tt_is_vector(type) ? tt_let(e, "i64", "extractelement $p, i32 $i", bits, i)
                                          : bits);
  }
  return at;
}

int64_t tt_describe_at(emitter *e, part words, int64_t at, tt_value *value) {
  if (!tt_is_any_memref(value->type))
    return describe_numbers(e, words, at, value);
  at = tt_put_word(e, words, at, tag_of(e, value->type));
  at = tt_put_word(e, words, at, tt_rank_part(e, value));
  at = tt_put_word(e, words, at, tt_index(e, tt_capacity(tt_parts(e, value))));
  return tt_pack(e, words, at, (tt_values){&value, 1}) - (tt_is_memref(value->type) ? 0 : WORD);
}

part tt_describe(emitter *e, tt_values values) {
  part words = tt_stack_slot(e, tt_packed_size(e, values) + 3 * WORD * values.count);
  for (int64_t i = 0, at = 0; i < values.count; i++)
    at = tt_describe_at(e, words, at, values.at[i]);
  return words;
}

static bool is_number(tt_type *type) { return !tt_has_elements(type) && tt_is_number_like(type); }

static bool fits_runner(const tt_runner_function *function, const tt_op *call) {
  bool fits = call->num_operands == (int)strlen(function->parameters) && call->num_results <= function->has_result &&
              (!call->num_results || is_number(tt_result(call)->type));
  for (int i = 0; fits && i < call->num_operands; i++) {
    tt_type *type = call->operands[i]->type;
    fits = function->parameters[i] == 'n'
               ? is_number(type)
               : tt_is_any_memref(type) && (is_number(type->element) || tt_is_complex(type->element));
  }
  return fits;
}

static void emit_runner_call(emitter *e, tt_op *op, const char *name) {
  const tt_runner_function *function = tt_find_runner_function(name);
  if (!function || !fits_runner(function, op)) {
    tt_refuse(e, "@%s has no body, and is no function of MLIR's or IMEX's runner%s", name,
              function ? " with these types" : "");
    return;
  }
  part words = tt_describe(e, tt_operands(op));
  part result = tt_let(e, "i64", "call i64 @tt_cpu_call_runner(ptr %thread, $p, $p)", tt_string(e, name), words);
  part slot = tt_stack_slot(e, WORD);
  tt_put_word(e, slot, 0, result);
  tt_unpack(e, slot, 0, tt_results(op));
}

static void emit_call(emitter *e, tt_op *op) {
  const char *name = tt_op_attr(op, "callee")->text;
  tt_op *callee = tt_lookup_symbol(op, name);
  if (!callee || !callee->regions[0].first) {
    emit_runner_call(e, op, name);
    tt_leave_if_failed(e);
    return;
  }
  part words = tt_stack_slot(e, tt_packed_size(e, tt_operands(op)));
  part results = tt_stack_slot(e, tt_packed_size(e, tt_results(op)));
  tt_pack(e, words, 0, tt_operands(op));
  tt_line(e, "call void @$s(ptr %thread, $p, $p)", tt_cpu_symbol_in(e->arena, op, name), words, results);
  tt_leave_if_failed(e);
  tt_unpack(e, results, 0, tt_results(op));
}

static void call_printf(emitter *e, const char *format, int count, part words) {
  tt_line(e, "call void @tt_cpu_printf(ptr %thread, $p, i64 $i, $p)", tt_string(e, format), count, words);
}

static void emit_print(emitter *e, tt_op *op) {

  tt_value *source = tt_vector_print_source(op);
  if (source && !tt_is_number_like(source->type)) {
    tt_refuse(e, "the CPU prints only numbers and vectors");
    return;
  }
  tt_text format = {0};
  tt_vector_print_format(op, &format);
  int count = source ? (int)source->type->num_elements : 0;
  part words = tt_stack_slot(e, 2 * (int64_t)WORD * count);
  if (source)
    tt_describe_at(e, words, 0, source);
  call_printf(e, format.chars, count, words);
  tt_text_free(&format);
}

bool tt_emit_call(emitter *e, tt_op *op) {
  switch (op->kind) {

  case TT_FUNC_CALL: emit_call(e, op); break;
  case TT_VECTOR_PRINT: emit_print(e, op); break;
  case TT_SIMT_PRINTF:
    call_printf(e, tt_simt_printf_format(op), op->num_operands, tt_describe(e, tt_operands(op)));
    break;
  default: return false;
  }
  return true;
}

static void emit_function(emitter *e, tt_op *function) {
  frame f;
  tt_begin_frame(e, &f);
  f.outlines = tt_is_long(function);
  if (function->kind == TT_TRITON_FUNC && !tt_function_signature(function)->results.count) {
    tt_emit_launch(e, function);
  } else {
    tt_unpack(e, (part){"ptr", "%words"}, 0, tt_block_args(function->regions[0].first));
    tt_emit_region(e, &function->regions[0], TT_NO_VALUES, "%exit");
  }
  tt_end_frame(e, tt_arena_printf(e->arena, "%svoid @%s(ptr %%thread, ptr noalias %%words, ptr noalias %%results)",
                                  tt_function_is_public(function) ? "" : "internal ",
                                  tt_cpu_symbol_in(e->arena, function, tt_symbol_name(function))));
}

static void emit_module(emitter *e, tt_op *module) {
  for (tt_op *op = module->regions[0].first->first; op && !e->failed; op = op->next) {
    e->op = op;
    bool is_function = op->kind == TT_FUNC_FUNC || op->kind == TT_TRITON_FUNC;
    if (op->kind == TT_BUILTIN_MODULE) {
      emit_module(e, op);
    } else if (is_function && op->regions[0].first) {
      tt_attr *name = tt_symbol_attr(tt_op_context(op), tt_cpu_symbol_of(e->arena, tt_symbol_name(op)));
      if (tt_map_get(&e->defined, name))
        tt_refuse(e, "another module has a function of this name, and the CPU's code has one name space");
      tt_map_put(&e->defined, name, op);
      emit_function(e, op);
    } else if (!is_function && op->kind != TT_MEMREF_GLOBAL && op->kind != TT_GPU_BINARY) {
      tt_refuse(e, "the CPU has no code for %s", op->info->name);
    }
  }
}

bool tt_cpu_emit(tt_op *root, const tt_llvm_machine *machine, bool keep_data_apart, const constant_pool *pool,
                 tt_arena *arena, tt_llvm_module *module) {
  *module = (tt_llvm_module){.op = root};
  emitter e = {arena, module, machine, keep_data_apart, pool, .labels = {.arena = arena}, .defined = {.arena = arena}};
  e.values = TT_NEW_ARRAY(arena, parts, root->module->num_values);
  e.slots = TT_NEW_ARRAY(arena, parts, root->module->num_values);
  tt_text_printf(&module->text, "target triple = \"%s\"\n\n%s", machine->triple, prelude);
  tt_attr *name = tt_op_attr(root, TT_PROCESSOR_ATTR);
  tt_text_printf(&module->text,
                 "attributes #0 = { nounwind \"prefer-vector-width\"=\"512\" \"min-legal-vector-width\"=\"512\" "
                 "\"tune-cpu\"=\"%s\" }\n",
                 name ? name->text : machine->chip);
  if (pool->symbol)
    tt_text_printf(&module->text, "%s = external constant [0 x i8], align 64\n", pool->symbol);
  if (tt_has_feature(&e, "avx512f"))
    tt_text_puts(&module->text, tt_avx512_functions);
  emit_module(&e, root);
  return !e.failed;
}
