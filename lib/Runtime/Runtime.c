// The steps that are the same for every vendor: owning memory and code, and turning the results of a kernel's launch
// program into a launch.

#include "tt/Runtime/Vendor.h"

#include <inttypes.h>

void *tt_runtime_create(const tt_vendor_calls *calls, size_t size) {
  tt_arena arena = {0};
  tt_runtime *r = tt_arena_alloc(&arena, size);
  *r = (tt_runtime){calls, .arena = arena};
  return r;
}

void tt_runtime_close(tt_runtime *r) {
  for (int i = 0; i < arrlen(r->allocations); i++)
    r->calls->free(r, r->allocations[i]);
  for (int i = 0; i < arrlen(r->modules); i++)
    r->calls->unload(r, r->modules[i]);
  if (r->calls->close)
    r->calls->close(r);
  arrfree(r->allocations);
  arrfree(r->modules);
  tt_arena arena = r->arena;
  tt_arena_free(&arena);
}

const char *tt_runtime_target(const tt_runtime *r) { return r->target; }

bool tt_runtime_allocate(tt_runtime *r, size_t size, uint64_t *address, tt_error *error) {
  if (!r->calls->allocate(r, TT_MAX(size, 1), address, error))
    return false;
  arrput(r->allocations, *address);
  return true;
}

bool tt_runtime_upload(tt_runtime *r, uint64_t address, const void *data, size_t size, tt_error *error) {
  return !size || r->calls->upload(r, address, data, size, error);
}

bool tt_runtime_download(tt_runtime *r, void *data, uint64_t address, size_t size, tt_error *error) {
  return !size || r->calls->download(r, data, address, size, error);
}

bool tt_runtime_synchronize(tt_runtime *r, tt_error *error) { return r->calls->synchronize(r, error); }

tt_loaded_kernel *tt_runtime_load(tt_runtime *r, const tt_binary *binary, const tt_kernel *kernel, tt_error *error) {
  void *module;
  if (binary != r->last_binary) {
    if (!r->calls->load(r, binary, &module, error))
      return NULL;
    arrput(r->modules, module);
    r->last_binary = binary;
  }
  module = arrlast(r->modules);
  tt_loaded_kernel *loaded = TT_NEW(&r->arena, tt_loaded_kernel);
  *loaded = (tt_loaded_kernel){r, kernel, TT_NEW_ARRAY(&r->arena, void *, kernel->variant_count)};
  for (int i = 0; i < kernel->variant_count; i++) {
    const tt_variant *variant = &kernel->variants[i];
    bool fits = variant->shared_bytes <= r->max_shared_bytes ||
                tt_fail(error, "'%s' needs %d bytes of shared memory and this device has %d: compile it for %s",
                        variant->symbol, variant->shared_bytes, r->max_shared_bytes, r->target);
    if (!fits || !r->calls->find(r, module, variant, &loaded->functions[i], error))
      return NULL;
  }
  return loaded;
}

bool tt_runtime_prepare(tt_arena *arena, const tt_loaded_kernel *loaded, const int64_t grid[3],
                        const uint64_t *arguments, tt_prepared_launch *launch, tt_error *error) {
  tt_runtime *r = loaded->runtime;
  const tt_kernel *kernel = loaded->kernel;
  uint64_t *values = TT_NEW_ARRAY(arena, uint64_t, kernel->step_count);
  const tt_variant *variant = tt_kernel_choose_variant(kernel, arguments, grid, r->multiprocessors, values, error);
  if (!variant)
    return false;
  *launch = (tt_prepared_launch){.kernel = kernel, .variant = variant};
  for (int d = 0; d < 3; d++)
    if (!grid[d] || !values[variant->blocks[d]])
      return true;
  for (int d = 0; d < 3; d++) {
    if (values[variant->blocks[d]] > (uint64_t)r->max_blocks[d])
      return tt_fail(error, "the grid needs %" PRIu64 " blocks along %c, and the device allows %d",
                     values[variant->blocks[d]], 'x' + d, r->max_blocks[d]);
    launch->blocks[d] = (unsigned)values[variant->blocks[d]];
  }

  launch->function = loaded->functions[variant - kernel->variants];
  launch->arguments = TT_NEW_ARRAY(arena, void *, variant->argument_count);
  for (int i = 0; i < variant->argument_count; i++) {
    const tt_kernel_argument *argument = &variant->arguments[i];
    if (argument->kind == TT_ARGUMENT_VALUE)
      launch->arguments[i] = &values[argument->value]; // the driver reads as many low bytes as the parameter has
    else if (!r->calls->encode_map)
      return tt_fail(error, "'%s' takes a tensor map, which %s lacks", variant->symbol, r->target);
    else if (!(launch->arguments[i] = r->calls->encode_map(r, arena, &argument->map, values, error)))
      return false;
  }
  return true;
}

bool tt_runtime_launch(tt_loaded_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, void *stream,
                       tt_error *error) {
  tt_arena arena = {0};
  tt_prepared_launch launch;
  bool ok = tt_runtime_prepare(&arena, kernel, grid, arguments, &launch, error) &&
            tt_runtime_queue(kernel->runtime, &launch, stream, error);
  tt_arena_free(&arena);
  return ok;
}
