// The steps that are the same for every vendor: owning memory and code, and turning the results of a kernel's launch
// program into a launch.

#include "tt/Runtime/Vendor.h"

#include <inttypes.h>
#include <string.h>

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

enum { MOST_ROUNDING = 16, TENSOR_MAP_SPACE = 256, MOST_STACK_BYTES = 64 << 10 };

static size_t scratch_bytes(const tt_kernel *kernel) {
  size_t most = 0;
  for (const tt_variant *v = kernel->variants; v < kernel->variants + kernel->variant_count; v++) {
    size_t bytes = 0;
    for (int i = 0; i < v->argument_count; i++)
      bytes += sizeof(void *) + (v->arguments[i].kind == TT_ARGUMENT_TENSOR_MAP ? TENSOR_MAP_SPACE : 0);
    most = TT_MAX(most, bytes);
  }
  return TT_MIN(most + sizeof(uint64_t) * (size_t)kernel->step_count + 3 * MOST_ROUNDING, MOST_STACK_BYTES);
}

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
  *loaded = (tt_loaded_kernel){r, kernel, TT_NEW_ARRAY(&r->arena, void *, kernel->variant_count), scratch_bytes(kernel),
                               tt_launch_memo_create(&r->arena, kernel, r->multiprocessors)};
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

static void pack(const tt_runtime *r, tt_prepared_launch *launch) {
  int64_t blocks[] = {launch->blocks[0], launch->blocks[1], launch->blocks[2]};
  int programs = tt_programs_to_pack(blocks, launch->variant->most_packed, r->multiprocessors);
  launch->blocks[0] /= (unsigned)programs;
  launch->threads[1] = (unsigned)programs;
  launch->extra_programs = (unsigned)programs - 1;
}

static uint64_t *ask_for_workspace(tt_arena *arena, uint64_t bytes, tt_prepared_launch *launch) {
  uint64_t *address = TT_NEW(arena, uint64_t);
  if (bytes && bytes <= TT_WORKSPACE_BYTES && !launch->kernel->pdl) // a dependent launch overlaps the one before
    launch->workspace = address;
  return address;
}

/// With one program in each block.
static bool prepare(tt_arena *arena, const tt_loaded_kernel *loaded, const int64_t grid[3], const uint64_t *arguments,
                    tt_prepared_launch *launch, tt_error *error) {
  tt_runtime *r = loaded->runtime;
  const tt_kernel *kernel = loaded->kernel;
  uint64_t *values = TT_NEW_ARRAY(arena, uint64_t, kernel->step_count);
  const tt_variant *variant = tt_memo_choose_variant(loaded->memo, arguments, grid, values, error);
  if (!variant)
    return false;
  *launch = (tt_prepared_launch){kernel, variant, .threads = {(unsigned)variant->threads, 1, 1},
                                 .cluster = {(unsigned)variant->cluster_size, 1, 1}};
  for (int d = 0; d < 3; d++)
    if (!grid[d] || !values[variant->blocks[d]])
      return true;
  for (int d = 0; d < 3; d++) {
    if (values[variant->blocks[d]] > (uint64_t)r->max_blocks[d])
      return tt_fail(error, "the grid needs %" PRIu64 " blocks along %c, and the device allows %d",
                     values[variant->blocks[d]], 'x' + d, r->max_blocks[d]);
    launch->blocks[d] = (unsigned)values[variant->blocks[d]];
  }

  if (variant->spares_shared)
    launch->spare_shared_bytes = (unsigned)TT_MIN(values[variant->spare_bytes], (uint64_t)variant->shared_bytes);
  launch->function = loaded->functions[variant - kernel->variants];
  launch->arguments = TT_NEW_ARRAY(arena, void *, variant->argument_count);
  for (int i = 0; i < variant->argument_count; i++) {
    const tt_kernel_argument *argument = &variant->arguments[i];
    if (argument->kind == TT_ARGUMENT_VALUE)
      launch->arguments[i] = &values[argument->value]; // the driver reads as many low bytes as the parameter has
    else if (argument->kind == TT_ARGUMENT_WORKSPACE)
      launch->arguments[i] = ask_for_workspace(arena, values[argument->value], launch);
    else if (!r->calls->encode_map)
      return tt_fail(error, "'%s' takes a tensor map, which %s lacks", variant->symbol, r->target);
    else if (!(launch->arguments[i] = r->calls->encode_map(r, arena, &argument->map, values, error)))
      return false;
  }
  return true;
}

bool tt_runtime_prepare(tt_arena *arena, const tt_loaded_kernel *loaded, const int64_t grid[3],
                        const uint64_t *arguments, tt_prepared_launch *launch, tt_error *error) {
  if (!prepare(arena, loaded, grid, arguments, launch, error))
    return false;
  if (launch->function && launch->variant->most_packed > 1)
    pack(loaded->runtime, launch);
  return true;
}

/// The variant's own number of threads is the most that its code allows.
static bool apply_shape(const tt_runtime *r, const tt_launch_shape *shape, tt_prepared_launch *launch,
                        tt_error *error) {
  int64_t threads = 1, most = launch->variant->threads, room = r->max_shared_bytes - launch->variant->shared_bytes;
  for (int d = 0; d < 3; d++) {
    int64_t size = shape->block[d], cluster = shape->cluster[d];
    if (size < 1 || size > most || (threads *= size) > most)
      return tt_fail(error, "a block of %" PRId64 "x%" PRId64 "x%" PRId64 " threads is not within 1 to %" PRId64,
                     shape->block[0], shape->block[1], shape->block[2], most);
    if (cluster < 1 || cluster > UINT16_MAX || shape->grid[d] % cluster)
      return tt_fail(error, "the %" PRId64 " blocks along %c cannot form clusters of %" PRId64, shape->grid[d], 'x' + d,
                     cluster);
    launch->threads[d] = (unsigned)size;
    launch->cluster[d] = (unsigned)cluster;
  }
  launch->dynamic_shared_bytes = (unsigned)shape->shared_bytes;
  return (shape->shared_bytes >= 0 && shape->shared_bytes <= room) ||
         tt_fail(error,
                 "a block asks for %" PRId64 " bytes of dynamic shared memory, and the device has room for %" PRId64,
                 shape->shared_bytes, room);
}

bool tt_runtime_launch_shaped(tt_loaded_kernel *kernel, const tt_launch_shape *shape, const uint64_t *arguments,
                              void *stream, tt_error *error) {
  for (int d = 0; shape->block[0] && d < 3; d++)
    if (shape->grid[d] < 0 || shape->grid[d] > kernel->runtime->max_blocks[d])
      return tt_fail(error, "the grid needs %" PRId64 " blocks along %c, and the device allows %d", shape->grid[d],
                     'x' + d, kernel->runtime->max_blocks[d]);
  max_align_t stack[kernel->scratch_bytes / sizeof(max_align_t) + 1];
  tt_arena arena = {.next = memset(stack, 0, sizeof stack), .end = (char *)stack + sizeof stack};
  tt_prepared_launch launch;
  bool ok = shape->block[0] ? prepare(&arena, kernel, shape->grid, arguments, &launch, error) &&
                                  apply_shape(kernel->runtime, shape, &launch, error)
                            : tt_runtime_prepare(&arena, kernel, shape->grid, arguments, &launch, error);
  ok = ok && tt_runtime_queue(kernel->runtime, &launch, stream, error);
  tt_arena_free(&arena);
  return ok;
}

bool tt_runtime_launch(tt_loaded_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, void *stream,
                       tt_error *error) {
  return tt_runtime_launch_shaped(kernel, &(tt_launch_shape){.grid = {grid[0], grid[1], grid[2]}}, arguments, stream,
                                  error);
}
