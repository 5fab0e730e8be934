// Runs code that was compiled for the CPU, on all cores. It needs no LLVM: a program may link an object file from
// tt-translate and pass its entries to tt_cpu_call.

#ifndef TT_RUNTIME_CPU_H
#define TT_RUNTIME_CPU_H

#include "tt/Runtime/Offload.h"

#include <stdio.h>

/// Threads, and the memory that calls allocate. It runs one call at a time.
typedef struct tt_cpu tt_cpu;
typedef struct tt_cpu_thread tt_cpu_thread;

enum { TT_CPU_MAX_RANK = 16 };

/// A compiled function. A number is one word, a complex number two, and a memref its address, offset, sizes and
/// strides. A memref without a rank has TT_CPU_MAX_RANK of those, and then its rank. A vector lies packed in as many
/// words as it has elements. A kernel takes the three sizes of its grid after its parameters.
typedef void tt_cpu_entry(tt_cpu_thread *thread, const uint64_t *arguments, uint64_t *results);

/// With `threads` 0, there is one for each core in the affinity mask. They start when they are first needed.
tt_cpu *tt_cpu_open(int threads);
void tt_cpu_close(tt_cpu *cpu);
/// Gives the host side of a GPU's program its device.
void tt_cpu_attach(tt_cpu *cpu, tt_offload *offload);
/// Memrefs in `results` are valid until the next call. Fails after a failed assertion or allocation.
bool tt_cpu_call(tt_cpu *cpu, tt_cpu_entry *entry, const uint64_t *arguments, uint64_t *results, FILE *output,
                 tt_error *error);
/// Times whole calls, after one to warm up, for half a second and at least five times. They print nothing.
bool tt_cpu_benchmark(tt_cpu *cpu, tt_cpu_entry *entry, const uint64_t *arguments, uint64_t *results, tt_timing *timing,
                      tt_error *error);

// What compiled code calls. The shared libraries export it, for object files that are linked with them.
#pragma GCC visibility push(default)

/// Runs the iterations from `begin` up to `end`.
typedef void tt_cpu_task(tt_cpu_thread *thread, const uint64_t *context, int64_t begin, int64_t end);

typedef enum tt_cpu_schedule {
  TT_CPU_IN_RUNS,    // threads take runs of iterations, which shrink toward the end
  TT_CPU_ONE_BY_ONE, // iterations start strictly in order
  TT_CPU_ALL_AT_ONCE,
  TT_CPU_IN_PARTS, // each thread takes runs of a part of its own, and then of the others' parts
} tt_cpu_schedule;

/// Within another parallel loop, the calling thread runs it all.
void tt_cpu_parallel(tt_cpu_thread *thread, tt_cpu_task *task, const uint64_t *context, int64_t count,
                     int64_t schedule);
/// NULL after a failure, which it has recorded. The memory is aligned to at least 64 bytes.
void *tt_cpu_allocate(tt_cpu_thread *thread, int64_t size, int64_t alignment);
void tt_cpu_free(tt_cpu_thread *thread, void *memory);
/// Keeps the first message. Compiled code then returns, on every thread, as soon as it asks.
void tt_cpu_fail(tt_cpu_thread *thread, const char *message);
int64_t tt_cpu_has_failed(tt_cpu_thread *thread);
/// The same question, from a loop that may be waiting for another thread, which it now and then gives way to.
int64_t tt_cpu_poll(tt_cpu_thread *thread);
/// Each memref is its address, offset, `capacity` sizes and as many strides, of which the first `rank` count.
void tt_cpu_copy(const uint64_t *to, const uint64_t *from, int64_t rank, int64_t capacity, int64_t element_bytes);

/// The first of the words that describe an argument of the functions below. A number's bits follow it, or an array's
/// rank, capacity and memref.
static inline uint64_t tt_cpu_tag(tt_scalar_type type, bool is_complex, bool is_array) {
  return (uint64_t)type.format | (uint64_t)type.width << 8 | (uint64_t)is_complex << 16 | (uint64_t)is_array << 17;
}
/// Calls a function of tt/Support/Runner.h.
uint64_t tt_cpu_call_runner(tt_cpu_thread *thread, const char *name, const uint64_t *arguments);
/// Prints `count` numbers with a C format.
void tt_cpu_printf(tt_cpu_thread *thread, const char *format, int64_t count, const uint64_t *arguments);
/// These two call their namesakes in tt/Runtime/Offload.h.
void tt_cpu_launch(tt_cpu_thread *thread, const char *kernel, int64_t programs, int64_t inputs, int64_t count,
                   const uint64_t *arguments);
void tt_cpu_access(tt_cpu_thread *thread, const uint64_t *array, int64_t writes);
/// `shape` is a tt_launch_shape. After each array come a word that says if it is written, and the buffer that it views.
void tt_cpu_launch_threads(tt_cpu_thread *thread, const char *kernel, const uint64_t *shape, int64_t count,
                           const uint64_t *arguments);
/// tt_cpu_allocate for gpu.alloc. `user` names a kernel for the error, or is empty.
void *tt_cpu_allocate_on_device(tt_cpu_thread *thread, int64_t size, const char *user);
/// From the second of two arrays to the first.
void tt_cpu_transfer(tt_cpu_thread *thread, const uint64_t *arrays);
void tt_cpu_begin_task(tt_cpu_thread *thread, int64_t count, const uint64_t *tokens);
uint64_t tt_cpu_end_task(tt_cpu_thread *thread);
void tt_cpu_wait(tt_cpu_thread *thread);
/// `words` holds `count` elements of each operand, and gets the results in place of the first operand's.
void tt_cpu_libdevice(tt_cpu_thread *thread, const char *name, int64_t count, uint64_t *words);

#pragma GCC visibility pop

typedef struct tt_cpu_symbol {
  const char *name;
  void (*address)(void);
} tt_cpu_symbol;

/// Those functions, for a loader. It ends with a NULL name.
extern const tt_cpu_symbol tt_cpu_symbols[];

#endif
