// Gathers a compiled module's binaries and functions into a package.

#include "Compile.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/Support/Chip.h"
#include "tt/Target/CPU/Target.h"

// NOLINTNEXTLINE(misc-redundant-expression)
_Static_assert(TT_ANY == TT_DYNAMIC && (int)TT_PACKAGE_MAX_RANK == (int)TT_MAX_DIMS, "shapes are copied as they are");

bool tt_describe_value(const tt_op *function, tt_type *type, tt_arena *arena, tt_value_type *value) {
  tt_type *element = tt_element_type(type), *number = tt_is_complex(element) ? element->element : element;
  bool is_array = tt_is_any_memref(type) || tt_is_any_tensor(type), is_packed = !is_array && type != number;
  tt_strides layout = {0};
  *value = (tt_value_type){.form = tt_is_memref(type) || tt_is_tensor(type) ? TT_FORM_MEMREF
                                   : is_array                               ? TT_FORM_UNRANKED_MEMREF
                                   : is_packed                              ? TT_FORM_PACKED
                                                                            : TT_FORM_NUMBER,
                           .type = number->scalar,
                           .is_complex = number != element,
                           .is_unsigned = number->signedness == TT_UNSIGNED,
                           .is_strided = tt_is_memref(type) && type->encoding,
                           .rank = type->rank};
  if (!tt_is_number_like(number) || tt_is_shaped(number) || tt_is_memdesc(type) ||
      (is_packed && tt_is_vector(type) && tt_element_bits(type) != 8 * tt_storage_bytes(element)) ||
      (value->is_strided && !tt_memref_strides(type, &layout)))
    return tt_op_error(function, "an entry cannot take or return %s", tt_type_text(type));
  value->shape = tt_arena_copy(arena, type->shape, sizeof(int64_t) * (size_t)type->rank);
  value->strides = tt_arena_copy(arena, layout.at, sizeof(int64_t) * (size_t)type->rank);
  value->offset = layout.offset;
  return true;
}

static tt_value_type *describe_values(tt_op *function, tt_types types, tt_arena *arena) {
  tt_value_type *values = TT_NEW_ARRAY(arena, tt_value_type, types.count);
  for (int i = 0; i < types.count; i++)
    if (!tt_describe_value(function, types.at[i], arena, &values[i]))
      return NULL;
  return values;
}

bool tt_describe_function(tt_op *op, tt_arena *arena, tt_host_function *function) {
  tt_type *signature = tt_function_signature(op);
  *function = (tt_host_function){.name = tt_arena_printf(arena, "%s", tt_symbol_name(op)),
                                 .parameter_count = signature->inputs.count,
                                 .result_count = signature->results.count};
  return (function->parameters = describe_values(op, signature->inputs, arena)) &&
         (function->results = describe_values(op, signature->results, arena));
}

static const char *chip_around(const tt_op *op) {
  tt_attr *target = tt_inherited_attr(op, TT_TARGET_ATTR);
  const tt_chip *chip = target && target->kind == TT_ATTR_STRING ? tt_find_chip(target->text) : NULL;
  return chip ? chip->name : NULL;
}

const char *tt_lowered_target(tt_module *module) {
  if (tt_is_for_cpu(module->op))
    return TT_CPU_TARGET;
  const char *found = NULL, *of_host = NULL;
  bool has_tiles = false;
  TT_FOR_NESTED_OPS (op, module->op) {
    has_tiles |= op->kind == TT_TRITON_FUNC;
    if (op->kind == TT_GPU_MODULE || op->kind == TT_GPU_BINARY)
      found = chip_around(op) ? chip_around(op) : found;
    else if (op->kind == TT_FUNC_FUNC)
      of_host = chip_around(op);
  }
  return found || has_tiles ? found : of_host;
}

static bool add_functions(tt_package *package, tt_module *module, const tt_binary *host, tt_arena *arena) {
  for (int i = 0; i < host->kernel_count; i++)
    arrput(package->functions, ((tt_host_function){host->kernels[i].name, .is_kernel = true}));
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_FUNC_FUNC && tt_op_attr(op, TT_CPU_ENTRY_ATTR) &&
        !tt_describe_function(op, arena, arraddnptr(package->functions, 1)))
      return false;
  package->function_count = (int)arrlen(package->functions);
  for (int i = 0; i < package->function_count; i++)
    package->functions[i].symbol = tt_cpu_symbol_in(arena, module->op, package->functions[i].name);
  return true;
}

bool tt_add_to_package(tt_package *package, tt_module *module, tt_arena *arena) {
  arrput(package->codes, (tt_target_code){0});
  tt_target_code *code = &package->codes[package->code_count++];
  TT_FOR_NESTED_OPS (op, module->op) {
    if (op->kind != TT_GPU_BINARY)
      continue;
    tt_binary *binary = tt_embedded_binary(op, arena);
    if (!binary)
      return false;
    if (!strcmp(tt_symbol_name(op), TT_CPU_BINARY))
      code->host = binary;
    else
      arrput(code->binaries, *binary);
    if (code->host && arrlen(code->binaries) > 1)
      return tt_op_error(op, "a program launches the kernels of one binary, and this module has a second");
  }
  if (code->host && !code->binaries &&
      chip_around(module->op)) // it has no kernels, but may still use the device's memory
    arrput(code->binaries, ((tt_binary){.target = chip_around(module->op), .assembly = ""}));
  code->binary_count = (int)arrlen(code->binaries);
  if (!code->host && !code->binary_count)
    return tt_op_error(module->op, "the module has no kernel and no public function");
  return !code->host || package->code_count > 1 || add_functions(package, module, code->host, arena);
}

void tt_free_package_arrays(tt_package *package) {
  for (int i = 0; i < package->code_count; i++)
    arrfree(package->codes[i].binaries);
  arrfree(package->codes);
  arrfree(package->functions);
}
