// Machine code for a processor. A binary's target is "cpu", and then the extensions that its code may use.

#include "Emitter/Emit.h"
#include "tt/Support/Pages.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

// At two digits a byte, the text of an object, or of a piece of the constants, has to stay within a token of 2^31
// characters. A saved binary counts its bytes in 31 bits.
enum { MAX_OBJECT_BYTES = 1000 * 1000 * 1000, MAX_POOL_BYTES = 2 * MAX_OBJECT_BYTES };

enum { LEAST_POOL_BYTES = 1 << 20, POOL_ALIGNMENT = 64 };

// The IR has done the loop transformations and the vectorizing. What is left is to promote the emitter's slots, to
// simplify addresses, to hoist them, and to unroll the loops that the emitter marks.
static const char passes[] =
    "always-inline,globaldce,function(sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-idiom,loop-deletion),"
    "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound;full-unroll-max=0>,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg)";

static const char *target_with_extensions(tt_arena *arena, const char *features) {
  tt_text text = {0};
  tt_text_puts(&text, TT_CPU_TARGET);
  for (const char *at = features; (at = strchr(at, '+')); at++)
    tt_text_append(&text, at, strcspn(at, ","));
  const char *target = tt_arena_printf(arena, "%s", text.chars);
  tt_text_free(&text);
  return target;
}

static bool write_binary(tt_op *module, const tt_llvm_machine *machine, const tt_text *object, tt_arena *arena,
                         tt_text *code) {
  tt_binary binary = {.target = target_with_extensions(arena, machine->features),
                      .assembly = "",
                      .object = object->chars,
                      .object_size = tt_text_length(object)};
  bool ok = binary.object_size <= MAX_OBJECT_BYTES ||
            tt_op_error(module, "a binary holds at most 1 GB of code and 2 GB of constants: use --emit=obj");
  TT_FOR_NESTED_OPS (op, module)
    if (ok && op->kind == TT_TRITON_FUNC && tt_is_entry(op))
      ok = tt_describe_parameters(op, arena, arraddnptr(binary.kernels, 1));
  binary.kernel_count = (int)arrlen(binary.kernels);
  if (ok)
    tt_binary_write(&binary, code);
  arrfree(binary.kernels);
  return ok;
}

static bool compile(const tt_llvm_module *llvm, tt_llvm_machine machine, tt_code_format format, tt_arena *arena,
                    tt_text *code) {
  machine.final_passes = passes;
  machine.object = format != TT_CODE_ASSEMBLY;
  if (format != TT_CODE_BINARY)
    return tt_llvm_compile(llvm, &machine, code);
  tt_text object = {0};
  bool ok = tt_llvm_compile(llvm, &machine, &object) && write_binary(llvm->op, &machine, &object, arena, code);
  tt_text_free(&object);
  return ok;
}

static bool describe_machine(const tt_op *module, tt_arena *arena, tt_llvm_machine *machine) {
  tt_error error;
  tt_attr *name = tt_op_attr(module, TT_PROCESSOR_ATTR);
  const tt_cpu_processor *p = name ? tt_find_processor(name->kind == TT_ATTR_STRING ? name->text : "", &error) : NULL;
  if (p)
    *machine = (tt_llvm_machine){p->triple, p->base, p->features, .is_host = true};
  return p || (!name && tt_llvm_describe_host(arena, machine, &error)) || tt_op_error(module, "%s", error.message);
}

static bool translate(tt_op *module, tt_code_format format, const constant_pool *pool, tt_text *code) {
  tt_arena arena = {0};
  tt_llvm_machine machine;
  tt_llvm_module llvm = {0};
  bool ok = describe_machine(module, &arena, &machine) &&
            tt_cpu_emit(module, &machine, format != TT_CODE_LLVM, pool, &arena, &llvm);
  if (ok && format == TT_CODE_LLVM)
    tt_text_append(code, llvm.text.chars, tt_text_length(&llvm.text));
  else if (ok)
    ok = compile(&llvm, machine, format, &arena, code);
  tt_llvm_module_free(&llvm);
  tt_arena_free(&arena);
  return ok;
}

bool tt_cpu_translate(tt_op *module, tt_code_format format, tt_text *code) {
  return translate(module, format, &(constant_pool){0}, code);
}

/// The elements of a constant global that lists them all, else NULL.
static tt_attr *poolable_value(const tt_op *op) {
  tt_attr *value =
      op->kind == TT_MEMREF_GLOBAL && tt_memref_global_constant(op) ? tt_memref_global_initial_value(op) : NULL;
  tt_type *type = value ? tt_op_attr(op, "type")->type : NULL;
  bool is_whole = value && value->kind == TT_ATTR_DENSE && !type->encoding &&
                  (int64_t)tt_dense_size(value) == type->num_elements * tt_stored_size(type->element);
  return is_whole && tt_attr_int_or(tt_op_attr(op, "alignment"), 1) <= POOL_ALIGNMENT ? value : NULL;
}

static tt_attr *pieces_of(tt_context *ctx, const char *bytes, int64_t size) {
  if (size <= MAX_OBJECT_BYTES)
    return tt_dense_attr_of_bytes(tt_tensor_type(1, &size, tt_int_type(ctx, 8), NULL), (int)size, bytes, "constants");
  tt_attr *first = pieces_of(ctx, bytes, MAX_OBJECT_BYTES);
  tt_attr *both[] = {first, pieces_of(ctx, bytes + MAX_OBJECT_BYTES, size - MAX_OBJECT_BYTES)};
  return tt_list_attr(ctx, TT_ATTR_ARRAY, 2, both);
}

/// Returns their bytes, or NULL if they are few enough for the object, or too many for a binary.
static tt_attr *pool_constants(tt_op *module, constant_pool *pool, tt_arena *arena) {
  int64_t size = 0;
  TT_FOR_OPS (op, module->regions[0].first)
    size += poolable_value(op) ? tt_align_up((int64_t)tt_dense_size(poolable_value(op)), POOL_ALIGNMENT) : 0;
  if (size < LEAST_POOL_BYTES || size > MAX_POOL_BYTES)
    return NULL;
  tt_context *ctx = tt_op_context(module);
  char *bytes = tt_arena_alloc_aligned(tt_context_arena(ctx), (size_t)size);
  uintptr_t at = 0;
  TT_FOR_OPS (op, module->regions[0].first) {
    tt_attr *value = poolable_value(op);
    if (!value || !tt_dense_size(value))
      continue;
    tt_dense_copy(value, bytes + at);
    tt_map_put(&pool->places, op, (void *)(at + 1));
    at += (uintptr_t)tt_align_up((int64_t)tt_dense_size(value), POOL_ALIGNMENT);
  }
  tt_attr *all = pieces_of(ctx, bytes, size);
  if (all->kind == TT_ATTR_DENSE && tt_dense_is_splat(all)) {
    pool->places = (tt_map){0};
    return NULL;
  }
  pool->symbol = tt_arena_printf(arena, "@%s", tt_constants_symbol(arena, bytes, (size_t)size));
  return all;
}

static void leave_declarations(tt_op *module) {
  TT_FOR_OPS_SAFE (op, module->regions[0].first) {
    if (op->kind == TT_BUILTIN_MODULE) {
      leave_declarations(op);
      continue;
    }
    if (op->kind == TT_FUNC_FUNC && op->regions[0].first && tt_function_is_public(op)) {
      tt_builder b = tt_builder_before(op);
      tt_op *declaration = tt_func_create(&b, tt_symbol_name(op), tt_function_signature(op), false);
      tt_set_attr(declaration, TT_CPU_ENTRY_ATTR, tt_unit_attr(b.ctx));
    }
    if (op->kind != TT_GPU_BINARY)
      tt_erase_op(op);
  }
}

static bool embed(tt_op *module, bool pools) {
  tt_text code = {0};
  tt_arena arena = {0};
  constant_pool pool = {.places = {.arena = &arena}};
  tt_attr *constants = pools ? pool_constants(module, &pool, &arena) : NULL;
  bool ok = translate(module, TT_CODE_BINARY, &pool, &code);
  if (ok) {
    leave_declarations(module);
    tt_builder b = tt_builder_at_end(module->regions[0].first);
    tt_attr *object = tt_object_attr(b.ctx, "#cpu.target,", &code);
    tt_set_attr(tt_gpu_binary(&b, TT_CPU_BINARY, tt_list_attr(b.ctx, TT_ATTR_ARRAY, 1, &object)), TT_CONSTANTS_ATTR,
                constants);
  }
  tt_text_free(&code);
  tt_arena_free(&arena);
  return ok;
}

bool tt_cpu_embed_binary(tt_op *module) { return embed(module, false); }
bool tt_cpu_embed_for_loading(tt_op *module) { return embed(module, true); }

tt_cpu_entry *tt_cpu_find_entry(tt_cpu_object *object, const char *name, tt_error *error) {
  tt_arena arena = {0};
  tt_cpu_entry *entry = (tt_cpu_entry *)tt_find_in_object(object, tt_cpu_symbol_of(&arena, name), error);
  tt_arena_free(&arena);
  return entry;
}
