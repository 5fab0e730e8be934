// Mirrors of the host's buffers, and launches on them.

#include "tt/Runtime/Offload.h"

#include "tt/Runtime/Vendor.h"

#include <inttypes.h>
#include <string.h>

typedef struct span {
  char *begin;
  size_t size;
} span;

typedef enum validity { ON_HOST, ON_DEVICE, ON_BOTH } validity;

typedef struct mirror {
  span host;
  uint64_t address;
  size_t capacity;
  validity valid;
} mirror;

struct tt_offload {
  tt_runtime *runtime;
  const tt_binary *binary;
  tt_loaded_kernel **kernels; // for each of the binary's, once it is launched
  int last_kernel;
  mirror *mirrors; // stb_ds
  bool waits;
};

tt_offload *tt_offload_open(tt_runtime *runtime, const tt_binary *binary) {
  tt_offload *o = TT_NEW(&runtime->arena, tt_offload);
  *o = (tt_offload){runtime, binary, TT_NEW_ARRAY(&runtime->arena, tt_loaded_kernel *, binary->kernel_count),
                    .waits = true};
  return o;
}

static void release(tt_offload *o, mirror *m) {
  if (m->capacity)
    o->runtime->calls->free(o->runtime, m->address);
  m->capacity = 0;
}

void tt_offload_close(tt_offload *o) {
  for (int i = 0; i < arrlen(o->mirrors); i++)
    release(o, &o->mirrors[i]);
  arrfree(o->mirrors);
}

void tt_offload_set_waiting(tt_offload *o, bool waits) { o->waits = waits; }

static span span_of(const tt_host_value *array) {
  int64_t first = array->offset, last = first, bytes = (int64_t)tt_stored_bytes(array->type) << array->is_complex;
  for (int d = 0; d < array->rank; d++) {
    if (array->sizes[d] <= 0)
      return (span){0};
    *(array->strides[d] < 0 ? &first : &last) += (array->sizes[d] - 1) * array->strides[d];
  }
  return (span){(char *)array->data + first * bytes, (size_t)((last - first + 1) * bytes)};
}

static bool overlap(span a, span b) {
  return (uintptr_t)a.begin < (uintptr_t)b.begin + b.size && (uintptr_t)b.begin < (uintptr_t)a.begin + a.size;
}

static bool bring_back(tt_offload *o, span s, bool writes, tt_error *error) {
  for (int i = 0; i < arrlen(o->mirrors); i++) {
    mirror *m = &o->mirrors[i];
    if (m->valid == ON_HOST || !overlap(m->host, s))
      continue;
    if (m->valid == ON_DEVICE && !tt_runtime_download(o->runtime, m->host.begin, m->address, m->host.size, error))
      return false;
    m->valid = writes ? ON_HOST : ON_BOTH;
  }
  return true;
}

bool tt_offload_access(tt_offload *o, const tt_host_value *array, bool writes, tt_error *error) {
  return bring_back(o, span_of(array), writes, error);
}

static mirror *mirror_at(tt_offload *o, char *begin) {
  for (int i = 0; i < arrlen(o->mirrors); i++)
    if (o->mirrors[i].host.begin == begin)
      return &o->mirrors[i];
  arrput(o->mirrors, ((mirror){.host.begin = begin}));
  return &arrlast(o->mirrors);
}

/// Loses what the device holds.
static bool resize(tt_offload *o, mirror *m, size_t size, tt_error *error) {
  m->valid = ON_HOST;
  m->host.size = size;
  if (size <= m->capacity)
    return true;
  release(o, m);
  tt_error reason;
  if (!o->runtime->calls->allocate(o->runtime, size, &m->address, &reason))
    return tt_fail(error, "cannot allocate %zu bytes on the device: %s", size, reason.message);
  m->capacity = size;
  return true;
}

static bool prepare_input(tt_offload *o, mirror *m, span s, tt_error *error) {
  if (m->valid != ON_HOST && s.size <= m->host.size)
    return true;
  if (!bring_back(o, s, false, error) || !resize(o, m, s.size, error) ||
      !tt_runtime_upload(o->runtime, m->address, s.begin, s.size, error))
    return false;
  m->valid = ON_BOTH;
  return true;
}

static bool prepare_output(tt_offload *o, mirror *m, span s, tt_error *error) {
  for (int i = 0; i < arrlen(o->mirrors); i++)
    if (overlap(o->mirrors[i].host, s))
      o->mirrors[i].valid = ON_HOST;
  if (!resize(o, m, s.size, error))
    return false;
  m->valid = ON_DEVICE;
  return true;
}

static bool place(tt_offload *o, const tt_host_value *argument, bool is_input, uint64_t *bits, tt_error *error) {
  span s = argument->sizes ? span_of(argument) : (span){0};
  *bits = argument->bits;
  if (!s.size)
    return true;
  mirror *m = mirror_at(o, s.begin);
  bool ok = (is_input ? prepare_input : prepare_output)(o, m, s, error);
  *bits = m->address;
  return ok;
}

/// Programs launch their kernels in the binary's order or against it, so the search starts near the last one.
static tt_loaded_kernel *find_kernel(tt_offload *o, const char *name, tt_error *error) {
  for (int tried = 0, count = o->binary->kernel_count; tried < count; tried++) {
    int i = (o->last_kernel + count - 1 + tried) % count;
    if (strcmp(o->binary->kernels[i].name, name) != 0)
      continue;
    o->last_kernel = i;
    if (!o->kernels[i])
      o->kernels[i] = tt_runtime_load(o->runtime, o->binary, &o->binary->kernels[i], error);
    return o->kernels[i];
  }
  tt_fail(error, "the binary has no such kernel");
  return NULL;
}

bool tt_offload_launch(tt_offload *o, const char *name, int64_t programs, int inputs, int count,
                       const tt_host_value *arguments, tt_error *error) {
  tt_error reason;
  tt_loaded_kernel *kernel = find_kernel(o, name, &reason);
  bool ok =
      kernel &&
      (count == kernel->kernel->parameter_count ||
       tt_fail(&reason, "it takes %d arguments, not %d", kernel->kernel->parameter_count, count)) &&
      ((programs >= 0 && programs <= INT32_MAX) || tt_fail(&reason, "it cannot have %" PRId64 " programs", programs));
  uint64_t *bits = NULL;
  for (int i = 0; ok && i < count; i++)
    ok = place(o, &arguments[i], i < inputs, arraddnptr(bits, 1), &reason);
  ok = ok && tt_runtime_launch(kernel, (int64_t[]){programs, 1, 1}, bits, NULL, &reason) &&
       (!o->waits || tt_runtime_synchronize(o->runtime, &reason));
  arrfree(bits);
  return ok || tt_fail(error, "in the launch of @%s: %s", name, reason.message);
}
