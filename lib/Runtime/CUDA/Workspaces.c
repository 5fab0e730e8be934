// Launches on one stream run one after another, so all of them can share a workspace, whichever runtime they come
// from. It is allocated when a launch first asks for it, and freed with the last runtime that has used it.
//
// A graph may run on any stream, so a captured launch gets none. Nor does one that finds no memory or no free place in
// the table. Variants do without.

#include "Driver.h"

#include <pthread.h>

typedef struct workspace {
  unsigned long long context, stream; // ids, which are never reused
  CUdeviceptr address;                // 0 if the allocation failed
  int users;
} workspace;

enum { MOST_WORKSPACES = 64, MOST_IN_CONTEXT = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static workspace table[MOST_WORKSPACES];

/// This waits for no running kernel. In any other mode, it would end the captures of other threads and streams.
static CUdeviceptr allocate(const tt_cuda *cuda, CUstream stream) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  CUdeviceptr address = 0;
  cuda->cuThreadExchangeStreamCaptureMode(&mode);
  if (cuda->cuMemAllocAsync(&address, TT_WORKSPACE_BYTES, stream) != CUDA_SUCCESS) {
    address = 0;
  } else if (cuda->cuMemsetD32Async(address, 0, TT_WORKSPACE_ZEROS / 4, stream) != CUDA_SUCCESS) {
    cuda->cuMemFree(address);
    address = 0;
  }
  cuda->cuThreadExchangeStreamCaptureMode(&mode);
  return address;
}

/// The place in the table, or -1.
static int find_or_add(const tt_cuda *cuda, CUstream stream, unsigned long long id) {
  int unused = -1, in_context = 0;
  for (int i = 0; i < MOST_WORKSPACES; i++) {
    bool is_ours = table[i].users && table[i].context == cuda->context_id;
    if (is_ours && table[i].stream == id)
      return i;
    in_context += is_ours;
    unused = unused < 0 && !table[i].users ? i : unused;
  }
  if (unused < 0 || in_context == MOST_IN_CONTEXT)
    return -1;
  table[unused] = (workspace){cuda->context_id, id, allocate(cuda, stream), 0};
  return unused;
}

uint64_t tt_cuda_workspace(tt_cuda *cuda, CUstream stream) {
  CUstreamCaptureStatus capture;
  unsigned long long id;
  if (cuda->cuStreamIsCapturing(stream, &capture) != CUDA_SUCCESS || capture != CU_STREAM_CAPTURE_STATUS_NONE ||
      cuda->cuStreamGetId(stream, &id) != CUDA_SUCCESS)
    return 0;
  pthread_mutex_lock(&lock);
  int place = find_or_add(cuda, stream, id);
  if (place >= 0 && !(cuda->workspaces >> place & 1)) {
    cuda->workspaces |= UINT64_C(1) << place;
    table[place].users++;
  }
  uint64_t address = place < 0 ? 0 : table[place].address;
  pthread_mutex_unlock(&lock);
  return address;
}

void tt_cuda_release_workspaces(tt_cuda *cuda) {
  pthread_mutex_lock(&lock);
  for (int i = 0; i < MOST_WORKSPACES; i++)
    if (cuda->workspaces >> i & 1 && !--table[i].users && table[i].address)
      cuda->runtime.calls->free(&cuda->runtime, table[i].address);
  pthread_mutex_unlock(&lock);
}
