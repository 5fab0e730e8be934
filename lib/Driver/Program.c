// The arguments and results of a whole program, on any device: arrays come from .npy files, and results go to them or
// are printed as constants.

#include "Run.h"

#include "tt/IR/Printer.h"

#include <string.h>

static bool is_number(tt_type *type) { return !tt_is_shaped(type) && tt_is_number_like(type); }

static tt_type *number_type(tt_type *type) {
  tt_type *element = tt_element_type(type);
  return tt_is_complex(element) ? element->element : element;
}

static bool check_types(const tt_run_state *run, tt_types types, const char *what) {
  for (int i = 0; i < types.count; i++)
    if (!is_number(number_type(types.at[i])) || tt_is_memdesc(types.at[i]))
      return tt_op_error(run->op, "%s %d is %s; an entry can take and return only numbers and arrays of them", what, i,
                         tt_type_text(types.at[i]));
  return true;
}

// Arguments

static bool fits_shape(const tt_npy *array, tt_type *type) {
  bool is_ranked = type->kind != TT_TYPE_UNRANKED_TENSOR && type->kind != TT_TYPE_UNRANKED_MEMREF;
  bool fits = is_ranked ? array->rank == type->rank : array->rank <= TT_MAX_DIMS;
  for (int d = 0; fits && d < type->rank; d++)
    fits = type->shape[d] == TT_DYNAMIC || type->shape[d] == array->shape[d];
  return fits;
}

static tt_host_value view_of(tt_run_state *run, const tt_npy *array, tt_type *type, bool fortran_order) {
  int64_t *sizes = TT_NEW_ARRAY(&run->arena, int64_t, 2 * array->rank + 1), *strides = sizes + array->rank, stride = 1;
  for (int i = 0; i < array->rank; i++) {
    int d = fortran_order ? i : array->rank - 1 - i;
    strides[d] = stride;
    stride = tt_size_product(stride, sizes[d] = array->shape[d]);
  }
  return (tt_host_value){
      number_type(type)->scalar, tt_is_complex(tt_element_type(type)), 0, array->data, array->rank, 0, sizes, strides};
}

static void make_row_major(tt_run_state *run, tt_npy *array, tt_type *type) {
  tt_host_value columns = view_of(run, array, type, true);
  char *rows = array->data = tt_arena_alloc(&run->arena, array->size);
  for (int64_t i = tt_host_count(&columns); i--;)
    memcpy(rows + i * array->element_size, tt_host_element(&columns, i), (size_t)array->element_size);
  array->fortran_order = false;
}

static bool fits_layout(const tt_host_value *value, tt_type *type) {
  tt_strides layout;
  if (!tt_is_memref(type) || !type->encoding)
    return true;
  bool fits = tt_memref_strides(type, &layout) && (layout.offset == TT_DYNAMIC || !layout.offset);
  for (int d = 0; fits && d < type->rank; d++)
    fits = layout.at[d] == TT_DYNAMIC || layout.at[d] == value->strides[d] || value->sizes[d] == 1;
  return fits;
}

static bool view_argument(tt_run_state *run, int number, tt_type *type, tt_host_value *value) {
  if (is_number(type)) {
    *value = (tt_host_value){.type = type->scalar, .bits = run->arguments[number]};
    return true;
  }
  tt_npy *array = run->buffer_of[number] < 0 ? NULL : &run->buffers[run->buffer_of[number]].array;
  if (!array || run->buffers[run->buffer_of[number]].table_length)
    return tt_op_error(run->op, "argument %d must be an array, as @FILE.npy", number);
  if (!fits_shape(array, type) || array->element_size != tt_storage_bytes(tt_element_type(type)) ||
      (array->kind == 'c') != tt_is_complex(tt_element_type(type)))
    return tt_op_error(run->op, "argument %d: the array's shape or elements do not fit %s", number, tt_type_text(type));
  *value = view_of(run, array, type, array->fortran_order);
  if (array->fortran_order && !(tt_is_memref(type) && type->encoding && fits_layout(value, type))) {
    make_row_major(run, array, type);
    *value = view_of(run, array, type, false);
  }
  return fits_layout(value, type) ||
         tt_op_error(run->op, "argument %d: the array does not have the layout of %s", number, tt_type_text(type));
}

tt_host_value *tt_read_program_arguments(tt_run_state *run, const char *name, tt_type *signature) {
  tt_types types = signature->inputs;
  if (!check_types(run, types, "parameter") || !tt_check_results(run, signature->results))
    return NULL;
  tt_parameter *parameters = TT_NEW_ARRAY(&run->arena, tt_parameter, types.count + 1);
  for (int i = 0; i < types.count; i++) {
    parameters[i].kind = is_number(types.at[i]) ? TT_PARAMETER_SCALAR : TT_PARAMETER_POINTER;
    parameters[i].type = tt_element_type(types.at[i])->scalar;
  }
  run->kernel =
      tt_arena_copy(&run->arena, &(tt_kernel){.name = name, .parameter_count = types.count, .parameters = parameters},
                    sizeof(tt_kernel));
  if (!tt_read_arguments(run))
    return NULL;
  tt_host_value *values = TT_NEW_ARRAY(&run->arena, tt_host_value, types.count + 1);
  for (int i = 0; i < types.count; i++)
    if (!view_argument(run, i, types.at[i], &values[i]))
      return NULL;
  return values;
}

// Results

bool tt_check_results(const tt_run_state *run, tt_types types) {
  for (int i = 0; i < arrlen(run->options->results); i++)
    if (run->options->results[i].number >= types.count)
      return tt_op_error(run->op, "--result=%d names none of the %d results", run->options->results[i].number,
                         types.count);
  return check_types(run, types, "result");
}

/// Number `index` in row-major order, where a complex element counts as two.
static uint64_t number_at(const tt_host_value *value, int64_t index) {
  uint64_t bits = value->bits;
  size_t size = (size_t)tt_stored_bytes(value->type);
  if (value->data)
    memcpy(&bits, (char *)tt_host_element(value, index >> value->is_complex) + (index & value->is_complex) * size,
           size);
  return tt_truncate_bits(bits, value->type.width);
}

static char npy_kind(tt_type *type) {
  tt_type *number = number_type(type);
  tt_number_format format = number->scalar.format;
  if (format == TT_INTEGER)
    return number->scalar.width == 1 ? 'b' : number->signedness == TT_UNSIGNED ? 'u' : 'i';
  if (tt_is_complex(tt_element_type(type)) && number->scalar.width >= 32)
    return 'c';
  return format == TT_F16 || format == TT_F32 || format == TT_F64 ? 'f' : 'u';
}

static bool is_row_major(const tt_host_value *value) {
  int64_t stride = 1;
  for (int d = value->rank - 1; d >= 0; stride *= value->sizes[d--])
    if (value->strides[d] != stride)
      return false;
  return value->data;
}

/// Complex numbers that NumPy lacks get a last dimension of 2.
static bool save_result(tt_run_state *run, tt_type *type, const tt_host_value *value, const char *path) {
  int size = tt_stored_bytes(value->type);
  int64_t count = tt_host_count(value) << value->is_complex;
  tt_npy array = {.kind = npy_kind(type), .rank = value->rank, .size = (size_t)(count * size)};
  array.element_size = size << (array.kind == 'c');
  for (int d = 0; d < value->rank; d++)
    array.shape[d] = value->sizes[d];
  if (value->is_complex && array.kind != 'c')
    array.shape[array.rank++] = 2;
  bool is_ready = count && value->type.width == 8 * size && is_row_major(value);
  char *bytes = array.data = is_ready ? tt_host_element(value, 0) : tt_arena_alloc(&run->arena, array.size);
  for (int64_t i = 0; !is_ready && i < count; i++) {
    uint64_t bits =
        array.kind == 'i' ? (uint64_t)tt_sign_extend(number_at(value, i), value->type.width) : number_at(value, i);
    memcpy(bytes + i * size, &bits, (size_t)size);
  }
  tt_error error;
  return tt_npy_write(path, &array, &error) || tt_op_error(run->op, "%s", error.message);
}

/// An array is printed as a tensor of the shape that it has, whether it is a tensor or a memref.
static bool print_result(tt_run_state *run, tt_type *type, const tt_host_value *value, FILE *output) {
  int64_t count = tt_host_count(value) << value->is_complex;
  if (count > INT32_MAX)
    return tt_op_error(run->op, "a result is too large to print: write it with --result");
  uint64_t *numbers = TT_NEW_ARRAY(&run->arena, uint64_t, count + 1);
  for (int64_t i = 0; i < count; i++)
    numbers[i] = number_at(value, i);
  tt_type *shaped = tt_is_vector(type) ? type
                                       : tt_tensor_type(value->rank, value->sizes, tt_element_type(type),
                                                        tt_is_tensor(type) ? type->encoding : NULL);
  tt_text text = {0};
  tt_print_attr(is_number(type) ? tt_number_attr(type, *numbers) : tt_dense_attr(shaped, (int)count, numbers), &text);
  fprintf(output, "%s\n", text.chars);
  tt_text_free(&text);
  return true;
}

bool tt_deliver_results(tt_run_state *run, tt_types types, const tt_host_value *values, FILE *output) {
  for (int number = 0; number < types.count; number++) {
    bool saved = run->options->outcome;
    if (saved)
      tt_record_result(run, number, &values[number]);
    for (int i = 0; i < arrlen(run->options->results); i++)
      if (run->options->results[i].number == number &&
          !(saved = save_result(run, types.at[number], &values[number], run->options->results[i].path)))
        return false;
    if (!saved && !print_result(run, types.at[number], &values[number], output))
      return false;
  }
  return true;
}
