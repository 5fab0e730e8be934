// Checks and converts the arguments of tt_call.

#include "Site.h"

#include <inttypes.h>

enum { DL_CUDA_HOST = 3, DL_ROCM_HOST = 11, DL_CUDA_MANAGED = 13 };

typedef struct call {
  const tt_program_item *item;
  void *loaded;
  const tt_runtime *gpu; // or NULL
  tt_error reason;       // why an argument is refused
} call;

/// DLPack's fp4 is packed, and ours takes a byte, so it passes as its bits.
void tt_dlpack_type(tt_scalar_type type, bool is_complex, bool is_unsigned, tt_tensor *tensor) {
  static const uint8_t codes[] = {
      [TT_F4E2M1FN] = TT_DL_UINT, [TT_F8E4M3FN] = 10,    [TT_F8E4M3FNUZ] = 11,     [TT_F8E5M2] = 12,
      [TT_F8E5M2FNUZ] = 13,       [TT_F8E8M0FNU] = 14,   [TT_BF16] = TT_DL_BFLOAT, [TT_F16] = TT_DL_FLOAT,
      [TT_F32] = TT_DL_FLOAT,     [TT_F64] = TT_DL_FLOAT};
  tensor->type_code = is_complex                  ? TT_DL_COMPLEX
                      : type.format != TT_INTEGER ? codes[type.format]
                      : type.width == 1           ? TT_DL_BOOL
                      : is_unsigned               ? TT_DL_UINT
                                                  : TT_DL_INT;
  tensor->bits = (uint8_t)(8 * tt_stored_bytes(type) << is_complex);
  tensor->lanes = 1;
}

/// Unsigned integers stand for the bits of any type of their size, and integers have no sign in the IR.
static bool check_elements(call *c, const tt_tensor *t, const tt_slot *slot, tt_scalar_type type, bool is_complex) {
  tt_tensor wanted;
  tt_dlpack_type(type, is_complex, false, &wanted);
  bool is_integer = t->type_code == TT_DL_INT || t->type_code == TT_DL_BOOL;
  bool same_kind = t->type_code == wanted.type_code || t->type_code == TT_DL_UINT ||
                   (is_integer && type.format == TT_INTEGER && !is_complex);
  if (!type.width)
    return true;
  if (!same_kind || t->bits * t->lanes != wanted.bits || (t->lanes != 1 && t->type_code != TT_DL_UINT))
    return tt_fail(&c->reason, "needs elements of %s, not of DLPack's type %d with %d bits and lanes = %d", slot->type,
                   t->type_code, t->bits, t->lanes);
  int bytes = tt_stored_bytes(type);
  return !((uintptr_t)t->data & (uintptr_t)(bytes - 1)) ||
         tt_fail(&c->reason, "has elements that are not aligned to %d bytes", bytes);
}

static bool check_device(call *c, const tt_tensor *t) {
  bool everywhere =
      t->device_type == DL_CUDA_HOST || t->device_type == DL_ROCM_HOST || t->device_type == DL_CUDA_MANAGED;
  bool on_gpu = c->gpu && t->device_type == c->gpu->dlpack_type && t->device_id == c->gpu->ordinal;
  if (everywhere || on_gpu || (t->device_type == TT_DL_CPU && !(c->gpu && c->item->kernel)))
    return true;
  return tt_fail(&c->reason, "is on DLPack's device (%d, %d), and the call runs on (%d, %d)", t->device_type,
                 t->device_id, c->gpu ? c->gpu->dlpack_type : TT_DL_CPU, c->gpu ? c->gpu->ordinal : 0);
}

static bool read_tensor(call *c, const tt_arg *given, tt_tensor *t) {
  if (given->kind != TT_GIVEN_TENSOR || !given->tensor)
    return tt_fail(&c->reason, "must be %s", c->item->kernel ? "a pointer or a tensor" : "a tensor");
  memcpy(t, given->tensor, sizeof *t);
  t->data = (void *)((uintptr_t)t->data + t->byte_offset);
  if (t->rank < 0 || t->rank > TT_PACKAGE_MAX_RANK)
    return tt_fail(&c->reason, "has %d dimensions, and %d are allowed", t->rank, TT_PACKAGE_MAX_RANK);
  for (int d = 0; d < t->rank; d++)
    if (t->shape[d] < 0)
      return tt_fail(&c->reason, "has a negative size");
  return check_device(c, t);
}

static void read_strides(const tt_tensor *t, int64_t *strides) {
  uint64_t dense = 1;
  for (int d = t->rank - 1; d >= 0; dense *= (uint64_t)t->shape[d--])
    strides[d] = t->strides ? t->strides[d] : (int64_t)dense;
}

/// An integer may fit as a signed or as an unsigned number.
static bool read_number(call *c, const tt_arg *given, tt_scalar_type type, uint64_t *bits) {
  if (type.format != TT_INTEGER && (given->kind == TT_GIVEN_FLOAT || given->kind == TT_GIVEN_INTEGER)) {
    double real = given->kind == TT_GIVEN_FLOAT ? given->real : (double)given->integer;
    *bits = tt_float_from_double(type.format, real, TT_ROUND_TO_NEAREST_EVEN);
    return true;
  }
  if (given->kind != TT_GIVEN_INTEGER)
    return tt_fail(&c->reason, "must be %s", type.format == TT_INTEGER ? "an integer" : "a number");
  *bits = tt_truncate_bits((uint64_t)given->integer, type.width);
  return *bits == (uint64_t)given->integer || tt_sign_extend(*bits, type.width) == given->integer ||
         tt_fail(&c->reason, "is %" PRId64 ", which does not fit %d bits", given->integer, type.width);
}

// Kernels

static bool read_descriptor(call *c, const tt_tensor *t, const tt_parameter *parameter, uint64_t *words) {
  int rank = parameter->rank;
  if (t->rank != rank)
    return tt_fail(&c->reason, "must have %d dimensions, not %d", rank, t->rank);
  int64_t *strides = (int64_t *)words + rank;
  read_strides(t, strides);
  if (t->shape[rank - 1] > 1 && strides[rank - 1] != 1)
    return tt_fail(&c->reason, "is a descriptor, whose last dimension must be contiguous");
  strides[rank - 1] = 1;
  for (int d = 0; d < rank; d++) {
    if (d + 1 < rank && (uint64_t)strides[d] * (t->bits / 8) % 16)
      return tt_fail(&c->reason, "is a descriptor, whose strides must be multiples of 16 bytes");
    if (!read_number(c, &(tt_arg){TT_GIVEN_INTEGER, {t->shape[d]}}, parameter[1 + d].type, &words[d]))
      return false;
  }
  return true;
}

static bool read_parameter(call *c, const tt_arg *given, int number, uint64_t *words) {
  const tt_parameter *parameter = &c->item->kernel->parameters[number];
  if (parameter->kind == TT_PARAMETER_SCALAR)
    return read_number(c, given, parameter->type, words);
  if (given->kind == TT_GIVEN_POINTER) {
    *words = (uintptr_t)given->pointer;
    return true;
  }
  tt_tensor t;
  if (!read_tensor(c, given, &t) || !check_elements(c, &t, &c->item->slots[number], parameter->type, false))
    return false;
  *words = (uintptr_t)t.data;
  return !parameter->rank || read_descriptor(c, &t, parameter, words + 1);
}

static int parameters_filled(const tt_kernel *kernel, int number, const tt_arg *given) {
  return 1 +
         (number < kernel->parameter_count && given->kind == TT_GIVEN_TENSOR ? 2 * kernel->parameters[number].rank : 0);
}

static bool refuse(const call *c, int number, tt_error *error) {
  return tt_fail(error, "argument %d of '%s' %s", number, c->item->entry.name, c->reason.message);
}

static bool check_count(const tt_entry *entry, int count, tt_error *error) {
  return count == entry->parameter_count || tt_fail(error, "'%s' has %d parameters, but the arguments give %d",
                                                    entry->name, entry->parameter_count, count);
}

static bool launch(call *c, const int64_t grid[3], const tt_arg *arguments, int count, void *stream, tt_error *error) {
  const tt_kernel *kernel = c->item->kernel;
  int filled = 0;
  for (int i = 0; i < count; i++)
    filled += parameters_filled(kernel, filled, &arguments[i]);
  if (!check_count(&c->item->entry, filled, error))
    return false;
  uint64_t words[filled + 1];
  for (int i = 0, number = 0; i < count; number += parameters_filled(kernel, number, &arguments[i++]))
    if (!read_parameter(c, &arguments[i], number, &words[number]))
      return refuse(c, i, error);
  return c->loaded && grid && !c->item->function ? tt_runtime_launch(c->loaded, grid, words, stream, error)
                                                 : tt_launch(&c->item->entry, grid, words, stream, error);
}

// Functions

static bool read_value(call *c, const tt_arg *given, int number, tt_arena *arena, tt_host_value *value, int *device) {
  const tt_value_type *type = &c->item->function->parameters[number];
  *value = (tt_host_value){.type = type->type, .is_complex = type->is_complex};
  if (type->form == TT_FORM_NUMBER)
    return read_number(c, given, type->type, &value->bits);
  tt_tensor t;
  if (!read_tensor(c, given, &t) || !check_elements(c, &t, &c->item->slots[number], type->type, type->is_complex))
    return false;
  int64_t *strides = TT_NEW_ARRAY(arena, int64_t, t.rank);
  read_strides(&t, strides);
  value->data = t.data;
  value->rank = t.rank;
  value->sizes = t.rank ? t.shape : strides;
  value->strides = strides;
  *device = c->gpu && t.device_type != TT_DL_CPU ? c->gpu->dlpack_type : TT_DL_CPU;
  if (type->form == TT_FORM_PACKED && *device != TT_DL_CPU)
    return tt_fail(&c->reason, "passes by value, so it must be on the CPU");
  return tt_check_array(type, value, &c->reason);
}

static bool call_function(call *c, const tt_arg *arguments, int count, const tt_outputs *outputs, void *stream,
                          tt_error *error) {
  const tt_entry *entry = &c->item->entry;
  if (!check_count(entry, count, error))
    return false;
  if (entry->result_count && !(outputs && outputs->place))
    return tt_fail(error, "'%s' has results, so the call needs outputs", entry->name);
  tt_arena arena = {0};
  tt_host_value *values = TT_NEW_ARRAY(&arena, tt_host_value, count);
  int *devices = TT_NEW_ARRAY(&arena, int, count);
  bool ok = true;
  for (int i = 0; ok && i < count; i++)
    ok = read_value(c, &arguments[i], i, &arena, &values[i], &devices[i]) || refuse(c, i, error);
  ok = ok && tt_call_function(c->item, values, devices, outputs, stream, error);
  tt_arena_free(&arena);
  return ok;
}

bool tt_call(const tt_entry *entry, const int64_t grid[3], const tt_arg *arguments, int count,
             const tt_outputs *outputs, void *stream, tt_error *error) {
  call c; // its reason is long, and is not worth clearing for each launch
  c.item = (const tt_program_item *)entry;
  tt_site *site = NULL;
  c.loaded = NULL;
  if (!c.item->program->engine && !(c.loaded = tt_load_item(c.item, &site, error)))
    return false;
  c.gpu = site ? site->gpu : NULL;
  return entry->is_kernel ? launch(&c, grid, arguments, count, stream, error)
                          : call_function(&c, arguments, count, outputs, stream, error);
}
