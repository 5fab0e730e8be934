// The device's side of a whole program. The host's code knows only its own buffers. Each that a launch takes gets a
// mirror on the device, and bytes move only when one side needs what the other has written. So constants and arguments
// are uploaded once for all calls, and device memory is reused as the host's is.

#ifndef TT_RUNTIME_OFFLOAD_H
#define TT_RUNTIME_OFFLOAD_H

#include "tt/Runtime/Runtime.h"
#include "tt/Support/Runner.h"

typedef struct tt_offload tt_offload;

/// Both must outlive the result.
tt_offload *tt_offload_open(tt_runtime *runtime, const tt_binary *binary);
void tt_offload_close(tt_offload *offload);
/// At first each launch is waited for, so that a fault is put down to its kernel.
void tt_offload_set_waiting(tt_offload *offload, bool waits);

/// Arrays are dense. The kernel reads the first `inputs` arguments, and overwrites the others.
bool tt_offload_launch(tt_offload *offload, const char *kernel, int64_t programs, int inputs, int count,
                       const tt_host_value *arguments, tt_error *error);
/// Precedes every access of the host to an array that a launch may have taken.
bool tt_offload_access(tt_offload *offload, const tt_host_value *array, bool writes, tt_error *error);

#endif
