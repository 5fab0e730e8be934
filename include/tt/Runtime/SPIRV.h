// What the two runtimes that load SPIR-V share. Each has one queue, and its state starts with a tt_spirv_runtime.

#ifndef TT_RUNTIME_SPIRV_H
#define TT_RUNTIME_SPIRV_H

#include "tt/Runtime/Vendor.h"
#include "tt/Support/Assertion.h"

#include <pthread.h>

typedef struct tt_spirv_runtime {
  tt_runtime runtime;
  pthread_mutex_t lock; // a kernel's arguments are state of the driver until it is queued
  uint64_t assertion;   // the device's tt_assertion, once a kernel that asserts is loaded
  uint64_t max_buffer_bytes;
  bool may_have_failed; // such a kernel was launched since the last wait
} tt_spirv_runtime;

/// `size` is that of the runtime's whole state.
void *tt_spirv_runtime_create(const tt_vendor_calls *calls, size_t size);
/// Records what a device with these PCI ids is, as a target.
void tt_spirv_identify(tt_runtime *r, uint32_t vendor, uint32_t device);
/// Checks a buffer's size against the device's limit, and rounds it up: an atomic on a byte takes its whole word.
bool tt_spirv_buffer_size(tt_runtime *r, size_t *size, tt_error *error);
/// Checks that a binary holds SPIR-V, and gives the options to build it with. `prefix` is "-cl" or "-ze".
const char *tt_spirv_build_options(tt_runtime *r, const tt_binary *binary, const char *prefix, tt_error *error);
/// Reports a module that the driver refused, with its build log, which may be NULL.
bool tt_spirv_refused(tt_runtime *r, const tt_binary *binary, const char *status, const char *log, tt_error *error);

/// What `find` gives.
typedef struct tt_spirv_kernel {
  void *handle;
  uint32_t parameters;
  size_t most_threads;
  struct tt_spirv_kernel *next;
} tt_spirv_kernel;

/// Checks a kernel's parameters against its variant, and makes room for an assertion if it takes one.
bool tt_spirv_accept(tt_runtime *r, const tt_variant *variant, const tt_spirv_kernel *kernel, tt_error *error);

typedef struct tt_spirv_argument {
  const void *value; // NULL for shared memory
  size_t size;
  bool is_pointer;
} tt_spirv_argument;

/// `index` may be that of a parameter after the variant's arguments.
tt_spirv_argument tt_spirv_argument_of(tt_runtime *r, const tt_prepared_launch *launch, int index);
/// Calls `queue` under the lock. An embedder cannot wait on a queue that it does not know, so for one this waits.
bool tt_spirv_queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream,
                    bool (*queue)(tt_runtime *r, const tt_prepared_launch *launch, tt_error *error), tt_error *error);
/// Reports an assertion that has failed since the last call. All launches have finished.
bool tt_spirv_check_assertions(tt_runtime *r, tt_error *error);

#endif
