// Launches on the mirrors of the host's buffers.

#include "OffloadState.h"

#include <inttypes.h>
#include <string.h>

tt_offload *tt_offload_open(tt_runtime *runtime, const tt_binary *binary) {
  tt_offload *o = TT_NEW(&runtime->arena, tt_offload);
  *o = (tt_offload){runtime, binary, .waits = true};
  o->kernels = TT_NEW_ARRAY(&runtime->arena, tt_loaded_kernel *, binary ? binary->kernel_count : 0);
  return o;
}

void tt_offload_close(tt_offload *o) {
  tt_release_mirrors(o);
  tt_release_streams(o);
  arrfree(o->words);
}

void tt_offload_set_waiting(tt_offload *o, bool waits) { o->waits = waits; }

/// Programs launch their kernels in the binary's order or against it, so the search starts near the last one.
static tt_loaded_kernel *find_kernel(tt_offload *o, const char *name, tt_error *error) {
  for (int tried = 0, count = o->binary ? o->binary->kernel_count : 0; tried < count; tried++) {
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

/// Launches with the words that have been gathered.
static bool launch(tt_offload *o, tt_loaded_kernel *kernel, const tt_launch_shape *shape, tt_error *error) {
  if (arrlen(o->words) != kernel->kernel->parameter_count)
    return tt_fail(error, "it takes %d arguments, not %d", kernel->kernel->parameter_count, (int)arrlen(o->words));
  void *stream;
  return tt_use_current_stream(o, &stream, error) && tt_runtime_launch_shaped(kernel, shape, o->words, stream, error) &&
         (!o->waits || tt_runtime_synchronize(o->runtime, error));
}

static bool add_word(tt_offload *o, const tt_host_value *value, span reach, use how, tt_error *error) {
  uint64_t shift;
  if (!tt_bring_to_device(o, reach, how, &shift, error))
    return false;
  arrput(o->words, !value->sizes ? value->bits : reach.end ? (uintptr_t)value->data + shift : 0);
  return true;
}

bool tt_offload_launch(tt_offload *o, const char *name, int64_t programs, int inputs, int count,
                       const tt_host_value *arguments, tt_error *error) {
  tt_error reason;
  tt_loaded_kernel *kernel = find_kernel(o, name, &reason);
  bool ok =
      kernel && ((programs >= 0 && programs <= INT32_MAX) ||
                 tt_fail(&reason, "it needs %" PRId64 " programs, and a grid has at most %d", programs, INT32_MAX));
  arrsetlen(o->words, 0);
  for (int i = 0; ok && i < count; i++)
    ok = tt_cover(o, tt_span_of(&arguments[i]), &reason);
  for (int i = 0; ok && i < count; i++)
    ok = add_word(o, &arguments[i], tt_span_of(&arguments[i]), i < inputs ? READS : OVERWRITES, &reason);
  return (ok && launch(o, kernel, &(tt_launch_shape){.grid = {programs, 1, 1}}, &reason)) ||
         tt_fail(error, "in the launch of @%s: %s", name, reason.message);
}

static span reach_of(const tt_offload_argument *argument) {
  span own = tt_span_of(&argument->value), whole = tt_span_of(&argument->whole);
  return own.end && whole.end ? (span){TT_MIN(own.begin, whole.begin), TT_MAX(own.end, whole.end)}
         : own.end            ? own
                              : whole;
}

bool tt_offload_launch_threads(tt_offload *o, const char *name, const tt_launch_shape *shape, int count,
                               const tt_offload_argument *arguments, tt_error *error) {
  tt_error reason;
  tt_loaded_kernel *kernel = find_kernel(o, name, &reason);
  bool ok = kernel && (shape->block[0] || tt_fail(&reason, "a block cannot have 0 threads along x"));
  arrsetlen(o->words, 0);
  for (int i = 0; ok && i < count; i++)
    ok = tt_cover(o, reach_of(&arguments[i]), &reason);
  for (const tt_offload_argument *a = arguments; ok && a < arguments + count; a++) {
    ok = add_word(o, &a->value, reach_of(a), a->is_written ? UPDATES : READS, &reason);
    if (a->value.sizes)
      arrput(o->words, (uint64_t)a->value.offset);
    for (int d = 0; d < 2 * a->value.rank; d++)
      arrput(o->words, (uint64_t)(d < a->value.rank ? a->value.sizes[d] : a->value.strides[d - a->value.rank]));
  }
  return (ok && launch(o, kernel, shape, &reason)) || tt_fail(error, "in the launch of @%s: %s", name, reason.message);
}
