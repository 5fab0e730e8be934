// Finds the capabilities that a spirv.module needs. The grammar tells those of instructions and enumerants, and the
// specification's section "Capability" those of types.

#include "Modules.h"

#include <string.h>

typedef struct needs {
  tt_context *ctx;
  tt_spirv_vce *vce;
  tt_map seen; // types, op infos and enumerants
} needs;

/// Takes the next of the names in `*list`, between which stands one of `separators`.
static const char *take_name(tt_context *ctx, const char **list, const char *separators) {
  size_t length = strcspn(*list, separators);
  const char *name = tt_text_attr(ctx, TT_ATTR_STRING, *list, length)->text;
  *list += length + ((*list)[length] != 0);
  return name;
}

static bool implies(const char *listed, const char *capability) {
  if (!strcmp(listed, capability))
    return true;
  const char *implied = tt_spirv_named("Capability", listed).capabilities;
  return implied && *implied && implies(implied, capability);
}

bool tt_spirv_allows(const tt_spirv_vce *vce, const char *capability) {
  for (int i = 0; i < arrlen(vce->capabilities); i++)
    if (implies(vce->capabilities[i], capability))
      return true;
  return false;
}

static void need(needs *n, const char *capability) {
  if (!tt_spirv_allows(n->vce, capability))
    tt_add_spirv_capability(n->vce, capability);
}

static void need_any(needs *n, const char *capabilities) {
  if (!capabilities || !*capabilities)
    return;
  const char *first = take_name(n->ctx, &capabilities, " ");
  while (*capabilities)
    if (tt_spirv_allows(n->vce, take_name(n->ctx, &capabilities, " ")))
      return;
  need(n, first);
}

static bool is_new(needs *n, const void *key) {
  if (tt_map_get(&n->seen, key))
    return false;
  tt_map_put(&n->seen, key, key);
  return true;
}

static void add_type(needs *n, tt_type *type) {
  if (!is_new(n, type))
    return;
  const tt_spirv_type *parts = tt_as_spirv_type(type);
  int64_t width = type->scalar.width, length = type->num_elements;
  if (parts || tt_is_vector(type))
    add_type(n, parts ? parts->element : type->element);
  if (parts && parts->storage_class)
    need_any(n, tt_spirv_named("StorageClass", parts->storage_class).capabilities);
  else if (tt_is_vector(type) && length > 4)
    need(n, length == 8 || length == 16 ? "Vector16" : "VectorAnyINTEL");
  else if (type->kind == TT_TYPE_FLOAT && width != 32)
    need(n, width == 64 ? "Float64" : "Float16");
  else if (type->kind == TT_TYPE_INTEGER && width != 1 && width != 32)
    need(n, width == 64 ? "Int64" : width == 16 ? "Int16" : "Int8");
}

static void add_atomic(needs *n, const tt_op *op) {
  int bits = tt_element_bits(tt_result(op)->type);
  if (op->kind == TT_SPIRV_EXT_ATOMIC_FADD)
    need(n, bits == 64 ? "AtomicFloat64AddEXT" : bits == 32 ? "AtomicFloat32AddEXT" : "AtomicFloat16AddEXT");
  else if (bits == 64)
    need(n, "Int64Atomics");
}

static void add_op(needs *n, const tt_op *op) {
  for (int i = 0; i < op->num_results; i++)
    add_type(n, op->results[i]->type);
  if (op->kind >= TT_SPIRV_ATOMIC_AND && op->kind <= TT_SPIRV_ATOMIC_COMPARE_EXCHANGE)
    add_atomic(n, op);
  if (op->kind == TT_SPIRV_GLOBAL_VARIABLE)
    add_type(n, tt_spirv_global_variable_type(op));
  if (op->kind == TT_SPIRV_FUNC) {
    tt_type *signature = tt_function_signature(op);
    for (int i = 0; i < signature->inputs.count; i++)
      add_type(n, signature->inputs.at[i]);
    if (signature->results.count)
      add_type(n, signature->results.at[0]);
    if (!op->regions->first)
      need(n, "Linkage");
  }
  if (is_new(n, op->info))
    need_any(n, tt_spirv_instruction_of(op->info, &(bool){0}).capabilities);
  for (int i = 0; i < op->info->num_props; i++) {
    const char *kind = op->props[i] ? tt_spirv_kind_of(&op->info->props[i]) : NULL;
    for (const char *names = kind && is_new(n, op->props[i]) ? op->props[i]->text : ""; *names;)
      need_any(n, tt_spirv_named(kind, take_name(n->ctx, &names, "|")).capabilities);
  }
}

void tt_add_spirv_needs(tt_op *module, tt_spirv_vce *vce) {
  tt_arena arena = {0};
  needs n = {tt_op_context(module), vce, {.arena = &arena}};
  static const char *const kinds[] = {[1] = "AddressingModel", "MemoryModel"};
  for (int i = 1; i < TT_COUNT(kinds); i++)
    need_any(&n,
             tt_spirv_named(kinds[i], module->info->props[i].enumeration->cases[module->props[i]->bits]).capabilities);
  bool has_entry = false;
  TT_FOR_NESTED_OPS (op, module) {
    add_op(&n, op);
    has_entry |= op->kind == TT_SPIRV_ENTRY_POINT;
  }
  if (!has_entry)
    need(&n, "Linkage");
  tt_arena_free(&arena);
}
