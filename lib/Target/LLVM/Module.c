// Emits the functions of a gpu.module, and declares the library functions that they turn out to call.

#include "Emit.h"

#include <ctype.h>
#include <string.h>

enum { MAX_LANES = 1 << 20 };

const char *tt_llvm_symbol(tt_arena *arena, const char *name) {
  char *symbol = tt_arena_alloc(arena, 3 * strlen(name) + 2), *end = symbol;
  for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
    bool plain = end == symbol ? isalpha(*c) || (*c == '_' && c[1]) : isalnum(*c) || *c == '_';
    if (plain && *c < 128) {
      *end++ = (char)*c;
    } else {
      *end++ = '$';
      *end++ = "0123456789ABCDEF"[*c / 16];
      *end++ = "0123456789ABCDEF"[*c % 16];
    }
  }
  return *symbol ? symbol : "$00";
}

const char *tt_define_string(tt_emitter *e, const char *string) {
  int id = e->name_count++;
  size_t size = strlen(string) + 1;
  tt_text_printf(&e->globals, "@$string%d = private addrspace(1) constant [%zu x i8] c\"", id, size);
  tt_ll_escape(&e->globals, string, size);
  tt_text_puts(&e->globals, "\"\n");
  return tt_arena_printf(e->arena, "ptr addrspacecast (ptr addrspace(1) @$string%d to ptr)", id);
}

const char *tt_assertion_text(tt_emitter *e, const tt_op *op) {
  tt_attr *source = tt_source_position(op->loc);
  const char *ir_file = op->module->file_name ? op->module->file_name : "unknown";
  return tt_arena_printf(e->arena, "%s:%d: assertion failed: %s", source ? source->text : ir_file,
                         source ? source->line : op->line, tt_cf_assert_msg(op));
}

static void declare_callee(void *context, const tt_node *call) {
  tt_emitter *e = context;
  tt_op *op = call->importer;
  if (!op)
    return;
  tt_text text = {0};
  tt_text_printf(&text, "declare %s %s(", tt_ll_result_type(e->g, 1, &call->type), call->text);
  for (int i = 0; i < call->count; i++) {
    tt_text_puts(&text, i ? ", " : "");
    tt_ll_print_type(&text, call->operands[i]->type);
  }
  tt_text_puts(&text, ")\n");
  tt_attr *name = tt_string_attr(tt_op_context(op), call->text + 1);
  tt_attr *declaration = tt_string_attr(tt_op_context(op), text.chars), *earlier = tt_map_get(&e->declared, name);
  if (!earlier) {
    tt_map_put(&e->declared, name, declaration);
    tt_text_puts(&e->globals, text.chars);
    if (strncmp(name->text, "llvm.", 5))
      arrput(e->module->imports, ((tt_llvm_import){name->text, op}));
  } else if (earlier != declaration && !e->failed) {
    e->failed = !tt_op_error(op, "%s is called with other types elsewhere in this module", name->text);
  }
  tt_text_free(&text);
}

static bool check_types(tt_op *op, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_type *type = values.at[i]->type;
    if (type->kind == TT_TYPE_TENSOR_DESC)
      return tt_op_error(op, "a kernel that is written in XeGPU needs tt-opt --target=pvc");
    if (tt_is_tensor(type) || tt_is_memdesc(type) || !tt_lane_scalar(type).width)
      return tt_op_error(op, "%s has a value that no single thread holds: lower it with tt-opt --target",
                         op->info->name);
    if (type->num_elements < 1 || type->num_elements > MAX_LANES)
      return tt_op_error(op, "a vector must have from 1 to %d elements", MAX_LANES);
  }
  return true;
}

static bool check_op(tt_op *op) {
  for (int i = 0; i < op->num_regions; i++)
    TT_FOR_BLOCKS (block, &op->regions[i])
      if (!check_types(op, tt_block_args(block)))
        return false;
  return check_types(op, tt_results(op));
}

/// The launcher has checked tt.divisibility, so the low bits are known.
static void define_kernel_argument(tt_emitter *e, tt_value *argument, const char *name, tt_text *out) {
  tt_node **lane = tt_define_lanes(e, argument);
  if (argument->type->kind == TT_TYPE_TENSOR_MAP && !e->target->tensor_map)
    e->failed = !tt_op_error(e->function, "this target has no tensor maps");
  else if (argument->type->kind == TT_TYPE_TENSOR_MAP) {
    tt_text_printf(out, "%s %s", e->target->tensor_map, name);
    *lane = tt_ll_cast(e->g, 64, TT_EVAL_NONE, "ptrtoint", tt_ll_name(e->g, TT_LL_POINTER, name));
    return;
  }
  const char *pointer = e->target->global_pointer;
  if (pointer && tt_is_address_like(argument->type) && argument->type->address_space == TT_GLOBAL_SPACE) {
    tt_node *typed = tt_ll_add(e->g, &(tt_node){TT_NODE_NAME, TT_LL_STRUCT, .text = name, .members = pointer});
    *lane = tt_ll_cast(e->g, 64, TT_EVAL_NONE, "ptrtoint", typed);
    tt_text_printf(out, "%s %s", pointer, name);
  } else {
    *lane = tt_ll_name(e->g, tt_lane_type(argument), name);
    tt_text_printf(out, "%s %s", tt_ll_result_type(e->g, 1, &(*lane)->type), name);
  }
  int64_t divisor = tt_attr_int_or(tt_function_arg_attr(e->function, argument->index, "tt.divisibility"), 1);
  if (!tt_is_float_like(argument->type) && divisor > 0 && divisor <= INT32_MAX && (*lane)->type > 1)
    (*lane)->ones &= -(uint64_t)(divisor & -divisor);
}

static void print_kernel_header(tt_emitter *e, const char *symbol, tt_text *out) {
  tt_block *entry = e->function->regions[0].first;
  tt_text_printf(out, "define %s void @%s(", e->target->kernel_convention, symbol);
  for (int i = 0; i < entry->num_args; i++) {
    if (tt_is_vector(entry->args[i]->type))
      e->failed = !tt_op_error(e->function, "parameter %d of a kernel is a vector", i);
    tt_text_puts(out, i ? ", " : "");
    define_kernel_argument(e, entry->args[i], tt_arena_printf(e->arena, "%%a%d", i), out);
  }
  tt_text_puts(out, ") convergent nounwind ");
  if (e->target->print_kernel_attributes)
    e->target->print_kernel_attributes(e->function, out);
}

static void print_function_header(tt_emitter *e, const char *symbol, tt_text *out) {
  tt_type *signature = tt_function_signature(e->function);
  tt_ll_type *inputs = tt_all_word_types(signature->inputs), *results = tt_all_word_types(signature->results);
  tt_node **words = TT_NEW_ARRAY(e->arena, tt_node *, arrlen(inputs));
  tt_text_printf(out, "define internal %s @%s(", tt_ll_result_type(e->g, (int)arrlen(results), results), symbol);
  for (int i = 0; i < arrlen(inputs); i++) {
    words[i] = tt_ll_name(e->g, inputs[i], tt_arena_printf(e->arena, "%%a%d", i));
    tt_text_printf(out, "%s%s %s", i ? ", " : "", tt_ll_result_type(e->g, 1, &inputs[i]), words[i]->text);
  }
  tt_text_puts(out, ") convergent nounwind");
  tt_define_all_words(e, tt_block_args(e->function->regions[0].first), words);
  arrfree(inputs);
  arrfree(results);
}

static bool emit_function(tt_emitter *e, tt_op *function, tt_text *out) {
  bool is_kernel = function->kind == TT_GPU_FUNC && tt_gpu_func_kernel(function);
  if (is_kernel && tt_function_signature(function)->results.count)
    return tt_op_error(function, "a kernel cannot return values");
  if (!check_op(function))
    return false;
  TT_FOR_NESTED_OPS (op, function)
    if (!check_op(op))
      return false;
  tt_graph graph = {e->arena, &e->target->arithmetic, e->target->chip, .fuse = tt_may_fuse_floats(function),
                    .next_id = e->node_count};
  e->g = &graph;
  e->function = function;
  tt_ll_begin(&graph);
  (is_kernel ? print_kernel_header : print_function_header)(e, tt_llvm_symbol(e->arena, tt_symbol_name(function)), out);
  tt_emit_function_body(e);
  if (e->target->write_function)
    return !e->failed && e->target->write_function(e);
  tt_text_puts(out, " {\n");

  if (!e->failed)
    tt_ll_print(&graph, out, &e->module->text, declare_callee, e);
  if (!e->failed && !e->module->needs_llvm)
    e->module->needs_llvm = !e->target->write_assembly(e, &e->module->assembly);
  e->node_count = graph.next_id;
  tt_text_puts(out, "}\n\n");
  return !e->failed;
}

bool tt_llvm_emit(tt_op *gpu_module, const tt_llvm_target *target, tt_llvm_module *module) {
  tt_arena arena = {0};
  *module = (tt_llvm_module){.op = gpu_module, .needs_llvm = !target->write_assembly};
  tt_emitter e = {.target = target, .arena = &arena, .module = module, .declared = {.arena = &arena}};
  e.lanes = TT_NEW_ARRAY(&arena, tt_node **, gpu_module->module->num_values);
  tt_text_printf(&module->text, "%s\n", target->prelude);
  tt_text functions = {0};
  bool ok = true;
  for (tt_op *op = tt_gpu_module_body(gpu_module)->first; ok && op; op = op->next) {
    if (op->kind == TT_MEMREF_GLOBAL || op->kind == TT_LLVM_MLIR_GLOBAL)
      continue;
    if (!tt_has_trait(op, TT_TRAIT_FUNCTION))
      ok = tt_op_error(op, "%s cannot be compiled as part of a gpu.module", op->info->name);
    else if (op->regions[0].first && !tt_is_launch_function(op))
      ok = emit_function(&e, op, &functions);
  }
  tt_text_append(&module->text, functions.chars, tt_text_length(&functions));
  tt_text_free(&functions);
  tt_text_append(&module->text, e.globals.chars, tt_text_length(&e.globals));
  tt_text_free(&e.globals);
  tt_arena_free(&arena);
  return ok;
}

void tt_llvm_module_free(tt_llvm_module *module) {
  tt_text_free(&module->text);
  tt_text_free(&module->assembly);
  arrfree(module->imports);
  arrfree(module->data);
}
