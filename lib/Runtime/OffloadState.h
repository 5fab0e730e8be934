// The state behind tt/Runtime/Offload.h.

#ifndef TT_RUNTIME_OFFLOAD_STATE_H
#define TT_RUNTIME_OFFLOAD_STATE_H

#include "tt/Runtime/Offload.h"
#include "tt/Runtime/Vendor.h"

typedef struct span {
  uintptr_t begin, end;
} span;

typedef enum validity { NOWHERE, ON_HOST, ON_DEVICE, ON_BOTH } validity;

typedef struct mirror {
  span host;
  uint64_t address;
  size_t capacity;
  validity valid;
  bool is_resident; // it came from gpu.alloc, or is borrowed
  bool is_borrowed;
} mirror;

enum { STREAMS = 9, EVENTS = 8 };

/// Events are reused in turn. An old token then stands for later work of its stream, which is safe to wait for.
typedef struct stream {
  void *handle;
  void *events[EVENTS];
  uint64_t tasks;
  bool is_ahead, is_behind; // it has work that the main stream has not waited for, and the other way round
} stream;

struct tt_offload {
  tt_runtime *runtime;
  const tt_binary *binary;
  tt_loaded_kernel **kernels; // for each of the binary's, once it is launched
  int last_kernel;
  mirror *mirrors;         // stb_ds; disjoint, in the order of their addresses
  uint64_t *words;         // stb_ds; the arguments of a launch
  stream streams[STREAMS]; // the first is the main one
  int current, newest;     // the stream of the open task or else 0, and the one that was last handed out
  bool waits;
};

typedef enum use { READS, UPDATES, OVERWRITES } use;

/// From an array's data, or its first element if that lies lower, to its last element. Empty for a number.
span tt_span_of(const tt_host_value *array);
/// Makes one mirror cover `s`, which may move the device memory of those that overlap it.
bool tt_cover(tt_offload *o, span s, tt_error *error);
/// For a covered span, which the device is about to use. Gives what turns a host's address in it into the device's.
bool tt_bring_to_device(tt_offload *o, span s, use how, uint64_t *shift, tt_error *error);
void tt_release_mirrors(tt_offload *o);

/// Gives the stream for a launch or a copy, once that has waited for all that it must.
bool tt_use_current_stream(tt_offload *o, void **handle, tt_error *error);
void tt_release_streams(tt_offload *o);

#endif
