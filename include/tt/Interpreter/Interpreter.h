// Runs verified IR of any level on the host, and checks it while it runs. docs/interpreter.md lists the checks.

#ifndef TT_INTERPRETER_INTERPRETER_H
#define TT_INTERPRETER_INTERPRETER_H

#include "tt/IR/Op.h"
#include "tt/Support/Runner.h"

#include <stdio.h>

/// Host memory that a kernel may read and write.
typedef struct tt_interpreter_buffer {
  void *data;
  size_t size;
  const char *name; // for messages, such as "argument 2"
  bool is_uninitialised;
} tt_interpreter_buffer;

/// The address at which a kernel sees buffer number `index`. Buffers lie far apart, so no stray access finds another.
static inline uint64_t tt_interpreter_address(int index) { return (uint64_t)(index + 1) << 40; }

/// The last write to one byte of a kernel's buffers.
typedef struct tt_interpreter_watch {
  uint64_t address;
  const tt_op *op; // stays NULL if nothing writes it
  int64_t program[3];
} tt_interpreter_watch;

/// Zero is a plain run.
typedef struct tt_interpreter_options {
  /// If not 0, the run uses the compiler's freedoms in a way that depends on this number.
  unsigned variation;
  bool checks_races, checks_values; // tt-run --check; see docs/debugging.md
  const tt_op *poisoned;            // if not NULL, only the arrays that are made within this op are poisoned
  bool is_quiet;                    // a fault ends the run without a message
  tt_ints programs;                 // of a kernel's grid, numbered with x fastest: only these run. Empty for all
  tt_interpreter_watch *watch;
  int64_t most_jumps; // if not 0, a run that takes more is a fault
} tt_interpreter_options;

typedef struct tt_interpreter_launch {
  int64_t grid[3];
  /// The bits of each of the entry's parameters, zero-extended. A pointer is an address in a buffer. A descriptor is
  /// its base address, and its sizes and strides are the parameters after it.
  const uint64_t *arguments;
  int argument_count;
  const tt_interpreter_buffer *buffers;
  int buffer_count;
  bool host_addresses; // there are no buffers: a pointer is the host's own, and its bounds go unchecked
  /// If not NULL, room for the elements of each of the entry's results, as the last program returns them.
  uint64_t *const *results;
  FILE *output;        // for what the kernel prints; NULL for standard output
  int multiprocessors; // as launch functions see it; 0 for 4, so that persistent kernels loop even on small grids
  tt_interpreter_options options;
} tt_interpreter_launch;

/// Runs `entry`, a tt.func or gpu.func, or else the first of its variants that applies. A failure is reported as a
/// diagnostic at the op that caused it.
bool tt_interpret(tt_op *entry, const tt_interpreter_launch *launch);

/// One run of a whole program. A tensor, memref or vector passes as an array, and so does a complex number.
typedef struct tt_interpreter_call {
  const tt_host_value *arguments; // of the parameters' types and shapes; the program may write to a memref's
  tt_host_value *results;         // filled in, with dense arrays in `arena`
  tt_arena *arena;
  FILE *output;
  bool check_leaks; // a buffer that is neither freed nor returned is an error
  bool poison;      // new buffers and empty tensors hold all one bits, a NaN or -1, in place of zeros
  tt_interpreter_options options;
} tt_interpreter_call;

/// Runs `entry`, a func.func, and the kernels that it launches.
bool tt_interpret_program(tt_op *entry, const tt_interpreter_call *call);

#endif
