// The device's side of a whole program. The host's code knows only its own buffers. Each that a launch takes gets a
// mirror on the device, and bytes move only when one side needs what the other has written. So constants and arguments
// are uploaded once for all calls, and device memory is reused as the host's is.

#ifndef TT_RUNTIME_OFFLOAD_H
#define TT_RUNTIME_OFFLOAD_H

#include "tt/Runtime/Runtime.h"
#include "tt/Support/Runner.h"

typedef struct tt_offload tt_offload;

/// Both must outlive the result. `binary` is NULL for a program without kernels.
tt_offload *tt_offload_open(tt_runtime *runtime, const tt_binary *binary);
void tt_offload_close(tt_offload *offload);
/// At first each launch is waited for, so that a fault is put down to its kernel.
void tt_offload_set_waiting(tt_offload *offload, bool waits);

// Memory

/// Announces a buffer that holds nothing yet, so that it is neither uploaded nor downloaded. One that is `on_device`
/// gets its memory there now, and is where copies to it go.
bool tt_offload_allocate(tt_offload *offload, void *data, size_t size, bool on_device, tt_error *error);
void tt_offload_free(tt_offload *offload, void *data);
/// Precedes every access of the host to an array that a launch may have taken.
bool tt_offload_access(tt_offload *offload, const tt_host_value *array, bool writes, tt_error *error);
/// Between dense arrays of one size.
bool tt_offload_copy(tt_offload *offload, const tt_host_value *to, const tt_host_value *from, tt_error *error);

// The caller's own memory and stream

/// Makes `stream` the main one. Work on the one before is waited for, since device memory is reused.
bool tt_offload_set_stream(tt_offload *offload, void *stream, tt_error *error);
/// Lets the program use memory of the device as an array, whose `data` is host memory that stands for it.
void tt_offload_borrow(tt_offload *offload, const tt_host_value *array, uint64_t address);
/// Ends the use of a borrowed array or of one on the host. If it `keeps` them, its bytes go back to where they came
/// from.
bool tt_offload_give_back(tt_offload *offload, const tt_host_value *array, bool keeps, tt_error *error);
/// Copies a dense array to memory of the device, in the order of the main stream.
bool tt_offload_export(tt_offload *offload, const tt_host_value *array, uint64_t address, tt_error *error);

// Launches

/// For a Triton kernel. Arrays are dense. The kernel reads the first `inputs` arguments, and overwrites the others.
bool tt_offload_launch(tt_offload *offload, const char *kernel, int64_t programs, int inputs, int count,
                       const tt_host_value *arguments, tt_error *error);

/// An argument of a kernel of the gpu dialect. A number is one parameter. An array is the
/// address of its data, its offset, its sizes and its strides.
typedef struct tt_offload_argument {
  tt_host_value value;
  tt_host_value whole; // the buffer that an array is a view of, all of which the kernel may reach
  bool is_written;
} tt_offload_argument;

bool tt_offload_launch_threads(tt_offload *offload, const char *kernel, const tt_launch_shape *shape, int count,
                               const tt_offload_argument *arguments, tt_error *error);

// Asynchronous work. A token stands for an event on one of a few streams, and 0 for all that is not asynchronous.

/// Until tt_offload_end_task, launches and copies go to a stream that has waited for `tokens`.
bool tt_offload_begin_task(tt_offload *offload, int count, const uint64_t *tokens, tt_error *error);
bool tt_offload_end_task(tt_offload *offload, uint64_t *token, tt_error *error);
/// Has the main stream wait for all the others, as a call must before it ends.
bool tt_offload_join(tt_offload *offload, tt_error *error);
/// Has the host wait for all work.
bool tt_offload_wait(tt_offload *offload, tt_error *error);

#endif
