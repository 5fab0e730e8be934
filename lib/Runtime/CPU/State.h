// The state behind tt/Runtime/CPU.h.

#ifndef TT_RUNTIME_CPU_STATE_H
#define TT_RUNTIME_CPU_STATE_H

#include "tt/Runtime/CPU.h"
#include "tt/Support/Libdevice.h"
#include "tt/Support/Runner.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

enum { CACHE_LINE = 64, SIZE_CLASSES = 4 * 64, REMEMBERED_FUNCTIONS = 8 };

struct tt_cpu_thread {
  alignas(CACHE_LINE) _Atomic int64_t next; // in its part of a job
  alignas(CACHE_LINE) tt_cpu *cpu;
  pthread_t handle;
  bool in_parallel;
  unsigned polls;
  struct memory_block *blocks; // all that this thread took from the system
  struct memory_block *unused[SIZE_CLASSES];
  struct {
    const char *name;
    tt_libdevice_fn fn;
  } functions[REMEMBERED_FUNCTIONS];
};

typedef struct job {
  tt_cpu_task *task;
  const uint64_t *context;
  int64_t count;
  tt_cpu_schedule schedule;
} job;

struct tt_cpu {
  alignas(CACHE_LINE) _Atomic int64_t next; // the job's first iteration that no thread has taken
  alignas(CACHE_LINE) atomic_uint serial;   // counts jobs; idle workers watch it
  atomic_uint crew;                         // twice the workers in the job, plus 1 while more may join
  atomic_int sleepers;
  atomic_bool closing;
  job job;

  alignas(CACHE_LINE) atomic_bool failed;
  int thread_count, started; // both with the caller, which is the first
  tt_cpu_thread *threads;
  pthread_mutex_t runner_lock; // for the offload too
  tt_offload *offload;
  tt_runner runner;
  tt_error error;
};

/// Undoes tt_cpu_tag, and returns the words of the next argument.
const uint64_t *tt_read_argument(const uint64_t *words, tt_host_value *value);
// These two tell the offload, which must exist.
void tt_note_allocation(tt_cpu_thread *thread, void *memory, int64_t size);
void tt_note_free(tt_cpu_thread *thread, void *memory);
void tt_stop_workers(tt_cpu *cpu);
/// Takes back all that is still allocated, for the next call to use.
void tt_recycle_memory(tt_cpu *cpu);
void tt_release_memory(tt_cpu_thread *thread);

#endif
