// Writes and reads a binary. One set of functions walks the fields for both directions, so that the two cannot
// disagree, and names each field's range, which reading enforces.

#include "tt/Support/Binary.h"

#include <assert.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char magic[] = {'T', 'I', 'L', 'E', 'T', 'O', 'O', 'L'};
enum { CHECKSUM_SIZE = 8 };

typedef struct codec {
  tt_text *output; // NULL when reading
  tt_arena *arena;
  const uint8_t *next, *end;
  const char *bad_field; // the first one; after it every number reads as the lowest that is allowed
} codec;

static void reject(codec *c, const char *field) {
  assert(!c->output && "a field to write is out of range");
  if (!c->bad_field)
    c->bad_field = field;
}

static uint64_t little_endian(const uint8_t *bytes, int size) {
  uint64_t value = 0;
  for (int i = 0; i < size; i++)
    value |= (uint64_t)bytes[i] << 8 * i;
  return value;
}

static uint64_t code_word(codec *c, uint64_t value, int size) {
  if (c->output) {
    for (int i = 0; i < size; i++)
      tt_text_append(c->output, &(char){(char)(value >> 8 * i)}, 1);
    return value;
  }
  if (c->end - c->next < size) {
    reject(c, "length");
    return 0;
  }
  c->next += size;
  return little_endian(c->next - size, size);
}

static int code_number(codec *c, int value, int low, int high, const char *field) {
  value = (int)code_word(c, (uint32_t)value, 4);
  if (value < low || value > high)
    reject(c, field);
  return c->bad_field ? low : value;
}

#define CODE(field, low, high) ((field) = code_number(c, (int)(field), low, high, #field))

/// Every item takes at least `item_bytes`, so a damaged count cannot ask for much more memory than the input fills.
static int code_count(codec *c, int count, int item_bytes) {
  return code_number(c, count, 0, c->output ? INT32_MAX : (int)((c->end - c->next - 4) / item_bytes), "count");
}

#define CODE_ARRAY(items, count)                                                                                       \
  do {                                                                                                                 \
    (count) = code_count(c, count, 8);                                                                                 \
    if (!c->output)                                                                                                    \
      (items) = tt_arena_alloc(c->arena, sizeof *(items) * (size_t)(count));                                           \
  } while (0)

static const void *code_bytes(codec *c, const void *bytes, size_t *size) {
  *size = (size_t)code_count(c, (int)*size, 1);
  if (c->output) {
    if (*size)
      tt_text_append(c->output, bytes, *size);
    return bytes;
  }
  c->next += *size;
  return tt_arena_string(c->arena, (const char *)c->next - *size, *size);
}

static const char *code_string(codec *c, const char *string) {
  size_t size = c->output ? strlen(string) : 0;
  string = code_bytes(c, string, &size);
  if (strlen(string) != size)
    reject(c, "string");
  return string;
}

static void code_type(codec *c, tt_scalar_type *type, int lowest_width) {
  CODE(type->format, TT_INTEGER, TT_F64);
  CODE(type->width, lowest_width, 64);
}

static void code_parameter(codec *c, tt_parameter *parameter, int later_parameters) {
  CODE(parameter->kind, TT_PARAMETER_SCALAR, TT_PARAMETER_DESCRIPTOR);
  code_type(c, &parameter->type, parameter->kind == TT_PARAMETER_SCALAR);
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
  case TT_LAUNCH_CONSTANT: step->immediate = (int64_t)code_word(c, (uint64_t)step->immediate, 8); break;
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
  code_type(c, &map->element, 8);
  CODE(map->swizzle, 0, 128);
  if (!tt_is_power_of_two(map->element.width) || map->swizzle % 32 || map->swizzle == 96)
    reject(c, "tensor map");
}

static void code_variant(codec *c, tt_variant *variant, int last_value) {
  variant->symbol = code_string(c, variant->symbol);
  CODE(variant->threads, 1, INT32_MAX);
  CODE(variant->shared_bytes, 0, INT32_MAX);
  CODE(variant->cluster_size, 1, INT32_MAX);
  CODE(variant->applies, 0, last_value);
  for (int d = 0; d < 3; d++)
    CODE(variant->blocks[d], 0, last_value);
  CODE_ARRAY(variant->arguments, variant->argument_count);
  for (int i = 0; i < variant->argument_count; i++) {
    tt_kernel_argument *argument = &variant->arguments[i];
    if (CODE(argument->kind, TT_ARGUMENT_VALUE, TT_ARGUMENT_TENSOR_MAP) == TT_ARGUMENT_VALUE)
      CODE(argument->value, 0, last_value);
    else
      code_tensor_map(c, &argument->map, last_value);
  }
}

static void code_kernel(codec *c, tt_kernel *kernel) {
  kernel->name = code_string(c, kernel->name);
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

static void code_binary(codec *c, tt_binary *binary) {
  binary->target = code_string(c, binary->target);
  CODE_ARRAY(binary->kernels, binary->kernel_count);
  for (int i = 0; i < binary->kernel_count; i++)
    code_kernel(c, &binary->kernels[i]);
  binary->assembly = code_string(c, binary->assembly);
  binary->object = code_bytes(c, binary->object, &binary->object_size);
}

void tt_binary_write(const tt_binary *binary, tt_text *bytes) {
  size_t start = tt_text_length(bytes);
  codec c = {.output = bytes};
  tt_binary copy = *binary;
  tt_text_append(bytes, magic, sizeof magic);
  code_word(&c, TT_BINARY_VERSION, 4);
  code_binary(&c, &copy);
  code_word(&c, XXH64(bytes->chars + start, tt_text_length(bytes) - start, 0), CHECKSUM_SIZE);
}

static bool check_envelope(const uint8_t *bytes, size_t size, tt_error *error) {
  if (size < sizeof magic + 4 + CHECKSUM_SIZE || size > INT32_MAX || memcmp(bytes, magic, sizeof magic))
    return tt_fail(error, "this is not a Tiletools binary");
  unsigned version = (unsigned)little_endian(bytes + sizeof magic, 4);
  if (version != TT_BINARY_VERSION)
    return tt_fail(error, "the binary has version %u, and this runtime reads version %d: compile it again", version,
                   TT_BINARY_VERSION);
  if (XXH64(bytes, size - CHECKSUM_SIZE, 0) != little_endian(bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE))
    return tt_fail(error, "the binary is damaged or cut off: its checksum is wrong");
  return true;
}

tt_binary *tt_binary_read(tt_arena *arena, const void *bytes, size_t size, tt_error *error) {
  const uint8_t *start = bytes;
  if (!check_envelope(start, size, error))
    return NULL;
  codec c = {.arena = arena, .next = start + sizeof magic + 4, .end = start + size - CHECKSUM_SIZE};
  tt_binary *binary = TT_NEW(arena, tt_binary);
  code_binary(&c, binary);
  if (c.next != c.end)
    reject(&c, "length");
  if (!c.bad_field)
    return binary;
  tt_fail(error, "the binary is malformed: bad %s", c.bad_field);
  return NULL;
}
