// The fields of a binary.

#include "Codec.h"
#include "tt/Support/Pages.h"

enum { MOST_PACKED = 32 };

static void code_parameter(codec *c, tt_parameter *parameter, int later_parameters) {
  CODE(parameter->kind, TT_PARAMETER_SCALAR, TT_PARAMETER_DESCRIPTOR);
  tt_code_type(c, &parameter->type, parameter->kind == TT_PARAMETER_SCALAR);
  CODE(parameter->rank, 0, later_parameters / 2);
  CODE(parameter->divisibility, 1, INT32_MAX);
}

static void code_step(codec *c, const tt_kernel *kernel, int index) {
  tt_launch_step *step = &kernel->steps[index];
  CODE(step->opcode, 0, TT_LAUNCH_OPCODE_COUNT - 1);
  CODE(step->width, 1, 64);
  for (int i = 0; i < tt_launch_opcode_operand_count(step->opcode); i++)
    CODE(step->operands[i], 0, index - 1);
  switch (step->opcode) {
  case TT_LAUNCH_CONSTANT: step->immediate = (int64_t)tt_code_word(c, (uint64_t)step->immediate, 8); break;
  case TT_LAUNCH_ARGUMENT: CODE(step->immediate, 0, kernel->parameter_count - 1); break;
  case TT_LAUNCH_GRID: CODE(step->immediate, 0, 2); break;
  case TT_LAUNCH_CMPI: CODE(step->immediate, TT_CMPI_EQ, TT_CMPI_UGE); break;
  default: break;
  }
}

static void code_tensor_map(codec *c, tt_tensor_map *map, int last_value) {
  CODE(map->rank, 1, TT_TENSOR_MAP_MAX_RANK);
  CODE(map->base, 0, last_value);
  for (int d = 0; d < map->rank; d++) {
    CODE(map->sizes[d], 0, last_value);
    if (d)
      CODE(map->strides[d - 1], 0, last_value);
    CODE(map->box[d], 1, 256);
  }
  tt_code_type(c, &map->element, 8);
  CODE(map->swizzle, 0, 128);
  if (c->version >= 4)
    CODE(map->edge, 0, map->rank);
  if (!tt_is_power_of_two(map->element.width) || map->swizzle % 32 || map->swizzle == 96)
    tt_code_reject(c, "tensor map");
}

static void code_variant(codec *c, tt_variant *variant, int last_value) {
  variant->symbol = tt_code_string(c, variant->symbol);
  CODE(variant->threads, 1, INT32_MAX);
  CODE(variant->shared_bytes, 0, INT32_MAX);
  CODE(variant->cluster_size, 1, INT32_MAX);
  CODE(variant->applies, 0, last_value);
  for (int d = 0; d < 3; d++)
    CODE(variant->blocks[d], 0, last_value);
  CODE_ARRAY(variant->arguments, variant->argument_count);
  for (int i = 0; i < variant->argument_count; i++) {
    tt_kernel_argument *argument = &variant->arguments[i];
    if (CODE(argument->kind, TT_ARGUMENT_VALUE, c->version >= 5 ? TT_ARGUMENT_WORKSPACE : TT_ARGUMENT_TENSOR_MAP) !=
        TT_ARGUMENT_TENSOR_MAP)
      CODE(argument->value, 0, last_value);
    else
      code_tensor_map(c, &argument->map, last_value);
  }
  if (c->version >= 2 && CODE(variant->spares_shared, 0, 1))
    CODE(variant->spare_bytes, 0, last_value);
  int each = TT_MAX(TT_MAX(variant->shared_bytes, variant->threads), 1);
  if (c->version >= 3)
    CODE(variant->most_packed, 0, TT_MIN(MOST_PACKED, INT32_MAX / each));
}

static void code_kernel(codec *c, tt_kernel *kernel) {
  kernel->name = tt_code_string(c, kernel->name);
  CODE(kernel->cooperative, 0, 1);
  CODE(kernel->pdl, 0, 1);
  CODE_ARRAY(kernel->parameters, kernel->parameter_count);
  for (int i = 0; i < kernel->parameter_count; i++)
    code_parameter(c, &kernel->parameters[i], kernel->parameter_count - 1 - i);
  CODE_ARRAY(kernel->steps, kernel->step_count);
  for (int i = 0; i < kernel->step_count; i++)
    code_step(c, kernel, i);
  CODE_ARRAY(kernel->variants, kernel->variant_count);
  for (int i = 0; i < kernel->variant_count; i++)
    code_variant(c, &kernel->variants[i], kernel->step_count - 1);
}

static const void *code_constants(codec *c, const void *bytes, size_t *size) {
  if (c->output)
    return tt_code_bytes(c, bytes, size);
  *size = (size_t)tt_code_count(c, 0, 1);
  c->next += *size;
  return memcpy(tt_arena_alloc_aligned(c->arena, *size), c->next - *size, *size);
}

static void code_binary(codec *c, void *root) {
  tt_binary *binary = root;
  binary->target = tt_code_string(c, binary->target);
  CODE_ARRAY(binary->kernels, binary->kernel_count);
  for (int i = 0; i < binary->kernel_count; i++)
    code_kernel(c, &binary->kernels[i]);
  binary->assembly = tt_code_string(c, binary->assembly);
  binary->object = tt_code_bytes(c, binary->object, &binary->object_size);
  if (c->output ? binary->constants_size : c->next != c->end)
    binary->constants = code_constants(c, binary->constants, &binary->constants_size);
}

static const stored_format format = {BINARY_MAGIC, "binary", TT_BINARY_VERSION, code_binary};

static unsigned version_of(const tt_variant *variant) {
  unsigned version = variant->most_packed > 1 ? 3 : variant->spares_shared ? 2 : 1;
  for (const tt_kernel_argument *a = variant->arguments; a < variant->arguments + variant->argument_count; a++)
    if (a->kind == TT_ARGUMENT_WORKSPACE)
      return 5;
    else if (a->kind == TT_ARGUMENT_TENSOR_MAP && a->map.edge)
      version = 4;
  return version;
}

/// So that older runtimes read all that they can run.
static unsigned oldest_version(const tt_binary *binary) {
  unsigned version = 1;
  for (const tt_kernel *k = binary->kernels; k < binary->kernels + binary->kernel_count; k++)
    for (const tt_variant *v = k->variants; v < k->variants + k->variant_count; v++)
      version = TT_MAX(version, version_of(v));
  return version;
}

void tt_binary_write(const tt_binary *binary, tt_text *bytes) {
  tt_binary copy = *binary;
  stored_format oldest = format;
  oldest.version = oldest_version(binary);
  tt_write_stored(&oldest, &copy, bytes);
}

tt_binary *tt_binary_read(tt_arena *arena, const void *bytes, size_t size, tt_error *error) {
  tt_binary *binary = TT_NEW(arena, tt_binary);
  return tt_read_stored(&format, binary, arena, bytes, size, error) ? binary : NULL;
}
