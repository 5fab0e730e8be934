// What a vendor's runtime supplies, and the state that all of them share. Its own state starts with a tt_runtime.

#ifndef TT_RUNTIME_VENDOR_H
#define TT_RUNTIME_VENDOR_H

#include "tt/Runtime/Runtime.h"

/// A launch with all its facts worked out, which can be queued many times.
typedef struct tt_prepared_launch {
  const tt_kernel *kernel;
  const tt_variant *variant;
  void *function; // NULL if the grid is empty
  unsigned blocks[3], threads[3], cluster[3];
  unsigned dynamic_shared_bytes; // after the variant's own
  void **arguments;
  unsigned spare_shared_bytes; // of the variant's own
  unsigned extra_programs;     // in a block, beside the first
  uint64_t *workspace;         // if the launch could use one, the argument that takes its address; it holds 0
} tt_prepared_launch;

/// Sizes are never 0. `clear` and `record` use the default stream.
typedef struct tt_vendor_calls {
  void (*close)(
      tt_runtime *r); // may be NULL
                      /// Whether the calling thread's launches go to this device and context. NULL if they always do.
  bool (*is_current)(tt_runtime *r);
  bool (*allocate)(tt_runtime *r, size_t size, uint64_t *address, tt_error *error);
  void (*free)(tt_runtime *r, uint64_t address);
  bool (*upload)(tt_runtime *r, uint64_t address, const void *data, size_t size, tt_error *error);
  bool (*download)(tt_runtime *r, void *data, uint64_t address, size_t size, tt_error *error);
  bool (*clear)(tt_runtime *r, uint64_t address, size_t words, tt_error *error);
  bool (*load)(tt_runtime *r, const tt_binary *binary, void **module, tt_error *error);
  void (*unload)(tt_runtime *r, void *module);
  bool (*find)(tt_runtime *r, void *module, const tt_variant *variant, void **function, tt_error *error);
  /// May be NULL.
  bool (*usage)(tt_runtime *r, void *function, int *registers, int *local_bytes, tt_error *error);
  /// NULL if the vendor has no tensor maps.
  void *(*encode_map)(tt_runtime *r, tt_arena *arena, const tt_tensor_map *map, const uint64_t *values,
                      tt_error *error);
  bool (*queue)(tt_runtime *r, const tt_prepared_launch *launch, void *stream, tt_error *error);
  bool (*synchronize)(tt_runtime *r, tt_error *error);
  bool (*create_event)(tt_runtime *r, void **event, tt_error *error);
  void (*destroy_event)(tt_runtime *r, void *event);
  bool (*record)(tt_runtime *r, void *event, tt_error *error);
  bool (*elapsed_ms)(tt_runtime *r, void *start, void *end, float *ms, tt_error *error);
  /// Within the device.
  bool (*copy)(tt_runtime *r, uint64_t to, uint64_t from, size_t size, void *stream, tt_error *error);
  // These are NULL if the vendor has one queue.
  bool (*create_stream)(tt_runtime *r, void **stream, tt_error *error);
  void (*destroy_stream)(tt_runtime *r, void *stream);
  bool (*signal)(tt_runtime *r, void *event, void *stream, tt_error *error);
  bool (*await)(tt_runtime *r, void *stream, void *event, tt_error *error);
  bool events_are_used_once; // since recording one that is still pending is undefined
} tt_vendor_calls;

struct tt_runtime {
  const tt_vendor_calls *calls;
  const char *target;
  int multiprocessors, max_shared_bytes, max_blocks[3];
  int dlpack_type, ordinal;     // the device, as a tensor names it
  bool is_shared;               // the caller may have come to use the context, so closing leaves it alive
  bool is_processor;            // the device is the CPU
  uint64_t *allocations;        // stb_ds
  void **modules;               // stb_ds
  const tt_binary *last_binary; // that the last module came from
  tt_arena arena;
};

struct tt_loaded_kernel {
  tt_runtime *runtime;
  const tt_kernel *kernel;
  void **functions;     // one for each variant
  size_t scratch_bytes; // that preparing a launch takes
  tt_launch_memo *memo;
};

/// `size` is that of the vendor's state, which starts as zeros.
void *tt_runtime_create(const tt_vendor_calls *calls, size_t size);
bool tt_runtime_prepare(tt_arena *arena, const tt_loaded_kernel *kernel, const int64_t grid[3],
                        const uint64_t *arguments, tt_prepared_launch *launch, tt_error *error);
static inline bool tt_runtime_queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream, tt_error *error) {
  return !launch->function || r->calls->queue(r, launch, stream, error);
}

#endif
