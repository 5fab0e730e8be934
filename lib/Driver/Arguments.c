// Turns tt-run's --arg values into the bits of a kernel's parameters and the buffers that they point at.

#include "Run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/// One --arg.
typedef struct argument {
  tt_run_state *run;
  int number, parameter;
  const char *text;
} argument;

#define REFUSE(a, format, ...)                                                                                         \
  tt_op_error((a)->run->op, "argument %d of '%s': " format, (a)->number, (a)->run->kernel->name, __VA_ARGS__)

static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/// Takes what fits the width as a signed or as an unsigned number.
static bool parse_integer(const char *text, int width, uint64_t *bits) {
  if (width == 1 && (!strcasecmp(text, "true") || !strcasecmp(text, "false"))) {
    *bits = !strcasecmp(text, "true");
    return true;
  }
  char *end;
  int base = strpbrk(text, "xX") ? 16 : 10;
  bool negative = strchr(text, '-');
  errno = 0;
  uint64_t value = negative ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
  *bits = tt_truncate_bits(value, width);
  return end != text && !*end && !errno && value == (negative ? (uint64_t)tt_sign_extend(value, width) : *bits);
}

static bool read_scalar(const argument *a, tt_scalar_type type) {
  uint64_t *bits = &a->run->arguments[a->parameter];
  if (type.format == TT_INTEGER)
    return parse_integer(a->text, type.width, bits) ||
           REFUSE(a, "expected an integer that fits %d bits, not '%s'", type.width, a->text);
  char *end;
  *bits = tt_float_from_double(type.format, strtod(a->text, &end), TT_ROUND_TO_NEAREST_EVEN);
  return (end != a->text && !*end) || REFUSE(a, "expected a float, not '%s'", a->text);
}

static bool numpy_has(tt_number_format format) { return format == TT_F16 || format == TT_F32 || format == TT_F64; }

/// Unsigned integers and raw bytes stand for the bits of any type of their size.
static bool check_elements(const argument *a, const char *path, const tt_npy *array, tt_scalar_type type) {
  int size = tt_stored_bytes(type);
  bool is_raw = array->kind == 'u' || array->kind == 'V';
  bool same_kind =
      array->kind == 'f' ? numpy_has(type.format) : is_raw || (type.format == TT_INTEGER && array->kind != 'c');
  if (!type.width || (array->element_size == size && same_kind))
    return true;
  const char *has = array->kind == 'f' ? "float" : array->kind == 'i' ? "int" : array->kind == 'c' ? "complex" : "uint";
  const char *needs = type.format == TT_INTEGER ? "int" : numpy_has(type.format) ? "float" : "their bits, as uint";
  return REFUSE(a, "%s holds %s%d, but the kernel's %d-bit elements need %s%d", path, has, 8 * array->element_size,
                type.width, needs, 8 * size);
}

static void add_buffer(const argument *a, const tt_npy *array, int parameter, const char *name) {
  tt_run_state *run = a->run;
  if (parameter >= 0)
    run->buffer_of[a->number] = (int)arrlen(run->buffers);
  name = tt_arena_printf(&run->arena, "%sargument %d", name, a->number);
  arrput(run->buffers, ((tt_buffer){.array = *array,
                                    .name = name,
                                    .parameter = parameter,
                                    .is_uninitialised = after(a->text, "empty:") || after(a->text, "desc:empty:")}));
}

static bool read_array(const argument *a, const char *text, tt_scalar_type type, tt_npy *array) {
  tt_error error;
  if (after(text, "empty:"))
    text = tt_arena_printf(&a->run->arena, "random:%s:0:0", after(text, "empty:"));
  if (after(text, "random:"))
    return tt_generate_array(&a->run->arena, text, type, (int)arrlen(a->run->buffers), array) ||
           REFUSE(a,
                  "expected random:SHAPE, random:SHAPE:LOW:HIGH or random:SHAPE:any, with a shape such as 4x8 of "
                  "at most 2^33 elements, not '%s'",
                  text);
  if (*text != '@')
    return REFUSE(a, "expected an array, as @FILE.npy, random:SHAPE or empty:SHAPE, not '%s'", text);
  if (!tt_npy_read(&a->run->arena, text + 1, array, &error))
    return REFUSE(a, "%s", error.message);
  return check_elements(a, text + 1, array, type);
}

static bool read_table(const argument *a, const char *list, tt_scalar_type type) {
  tt_run_state *run = a->run;
  if (type.width && (type.width != 64 || type.format != TT_INTEGER))
    return REFUSE(a, "a table of pointers needs a pointer to 64-bit integers or pointers, not to %d-bit values",
                  type.width);
  int table = (int)arrlen(run->buffers), length = 0;
  add_buffer(a, &(tt_npy){.kind = 'u', .element_size = 8, .rank = 1}, a->parameter, "");
  char *rest = tt_arena_printf(&run->arena, "%s", list);
  for (char *item; (item = strsep(&rest, ",")); length++) {
    tt_npy array;
    if (!read_array(a, item, (tt_scalar_type){0}, &array))
      return false;
    add_buffer(a, &array, -1, tt_arena_printf(&run->arena, "array %d of ", length));
  }
  tt_buffer *buffer = &run->buffers[table];
  buffer->array.shape[0] = buffer->table_length = length;
  buffer->array.size = sizeof(uint64_t) * (size_t)length;
  buffer->array.data = tt_arena_alloc(&run->arena, buffer->array.size);
  return true;
}

static bool read_descriptor(const argument *a, const char *text, const tt_parameter *parameter) {
  tt_npy array;
  int rank = parameter->rank;
  if (parameter->kind != TT_PARAMETER_DESCRIPTOR)
    return REFUSE(a, "the parameter is no tensor descriptor: pass %s", text);
  if (!read_array(a, text, parameter->type, &array))
    return false;
  if (rank && (array.rank != rank || (array.fortran_order && rank > 1)))
    return REFUSE(a, "the descriptor needs an array of %d dimensions in C order", rank);
  int64_t row_bytes = rank > 1 ? array.shape[rank - 1] * ((parameter->type.width + 7) / 8) : 0;
  if (row_bytes % 16)
    return REFUSE(a, "a descriptor's rows must be multiples of 16 bytes, and these have %lld; pad them",
                  (long long)row_bytes);
  add_buffer(a, &array, a->parameter, "");
  uint64_t *sizes = &a->run->arguments[a->parameter + 1], *strides = sizes + rank, stride = 1;
  for (int d = rank - 1; d >= 0; stride *= sizes[d--]) {
    sizes[d] = (uint64_t)array.shape[d];
    strides[d] = stride;
  }
  return true;
}

static bool read_argument(const argument *a) {
  const tt_parameter *parameter = &a->run->kernel->parameters[a->parameter];
  if (after(a->text, "desc:"))
    return read_descriptor(a, after(a->text, "desc:"), parameter);
  if (parameter->kind == TT_PARAMETER_SCALAR)
    return read_scalar(a, parameter->type);
  if (after(a->text, "ptrs:"))
    return read_table(a, after(a->text, "ptrs:"), parameter->type);
  if (!strcmp(a->text, "0"))
    return true; // a null pointer
  tt_npy array;
  if (!read_array(a, a->text, parameter->type, &array))
    return false;
  add_buffer(a, &array, a->parameter, "");
  return true;
}

/// A desc: argument also fills its sizes and strides.
static int parameters_filled(const tt_kernel *kernel, int parameter, const char *text) {
  return 1 + (parameter < kernel->parameter_count && after(text, "desc:") ? 2 * kernel->parameters[parameter].rank : 0);
}

bool tt_read_arguments(tt_run_state *run) {
  const tt_run_options *options = run->options;
  const tt_kernel *kernel = run->kernel;
  int count = (int)arrlen(options->arguments), filled = 0;
  for (int i = 0; i < count; i++)
    filled += parameters_filled(kernel, filled, options->arguments[i]);
  if (filled != kernel->parameter_count)
    return tt_op_error(run->op, "'%s' has %d parameters, but the --arg flags give %d", kernel->name,
                       kernel->parameter_count, filled);

  run->arguments = TT_NEW_ARRAY(&run->arena, uint64_t, filled);
  run->buffer_of = TT_NEW_ARRAY(&run->arena, int, count);
  for (int i = 0, parameter = 0; i < count;
       parameter += parameters_filled(kernel, parameter, options->arguments[i++])) {
    run->buffer_of[i] = -1;
    if (!read_argument(&(argument){run, i, parameter, options->arguments[i]}))
      return false;
  }
  for (int i = 0; i < arrlen(options->saves); i++) {
    int number = options->saves[i].number;
    if (number >= count || run->buffer_of[number] < 0)
      return tt_op_error(run->op, "--save=%d names no array; arguments are counted from 0", number);
  }
  return true;
}

void tt_place_addresses(tt_run_state *run) {
  for (tt_buffer *buffer = run->buffers; buffer && buffer < run->buffers + arrlen(run->buffers); buffer++) {
    if (buffer->parameter >= 0)
      run->arguments[buffer->parameter] = buffer->address;
    for (int i = 0; i < buffer->table_length; i++)
      ((uint64_t *)buffer->array.data)[i] = buffer[1 + i].address;
  }
}

bool tt_save_buffers(tt_run_state *run) {
  tt_error error;
  if (run->options->outcome)
    tt_record_buffers(run);
  for (int i = 0; i < arrlen(run->options->saves); i++) {
    const tt_numbered_file *save = &run->options->saves[i];
    if (!tt_npy_write(save->path, &run->buffers[run->buffer_of[save->number]].array, &error))
      return tt_op_error(run->op, "%s", error.message);
  }
  return true;
}
