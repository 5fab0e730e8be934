// The compiled form of a module: machine code, and all that a launcher must know to run it. docs/binary-format.md
// describes the bytes.

#ifndef TT_SUPPORT_BINARY_H
#define TT_SUPPORT_BINARY_H

#include "tt/Support/Containers.h"
#include "tt/Support/Error.h"
#include "tt/Support/Scalar.h"

enum { TT_BINARY_VERSION = 5, TT_TENSOR_MAP_MAX_RANK = 5, TT_MAP_CHUNK_BYTES = 16 };
/// The most that a launch gets, and its first bytes, which are zero between launches.
enum { TT_WORKSPACE_BYTES = 24 << 20, TT_WORKSPACE_ZEROS = 64 << 10 };

// The values of the enums in this file are stored: add to their ends only.

typedef enum tt_parameter_kind {
  TT_PARAMETER_SCALAR,
  TT_PARAMETER_POINTER,
  TT_PARAMETER_DESCRIPTOR, // passed as its base address; `rank` sizes and `rank` strides are the next parameters
} tt_parameter_kind;

typedef struct tt_parameter {
  tt_parameter_kind kind;
  tt_scalar_type type; // of the value, or of the elements pointed at; width 0 if those are not known
  int rank;
  int divisibility; // what the code assumes of an integer or an address; 1 for nothing
} tt_parameter;

// clang-format off
typedef enum tt_launch_opcode {
  TT_LAUNCH_CONSTANT,        // `immediate`
  TT_LAUNCH_ARGUMENT,        // the caller's argument number `immediate`
  TT_LAUNCH_GRID,            // dimension `immediate` of the caller's grid
  TT_LAUNCH_MULTIPROCESSORS,
  TT_LAUNCH_EXTSI, TT_LAUNCH_EXTUI, // these also narrow
  TT_LAUNCH_CMPI,            // `immediate` is a tt_int_predicate
  TT_LAUNCH_SELECT,
  TT_LAUNCH_ADDI, TT_LAUNCH_SUBI, TT_LAUNCH_MULI, TT_LAUNCH_DIVSI, TT_LAUNCH_DIVUI, TT_LAUNCH_CEILDIVSI,
  TT_LAUNCH_CEILDIVUI, TT_LAUNCH_FLOORDIVSI, TT_LAUNCH_REMSI, TT_LAUNCH_REMUI, TT_LAUNCH_ANDI, TT_LAUNCH_ORI,
  TT_LAUNCH_XORI, TT_LAUNCH_SHLI, TT_LAUNCH_SHRSI, TT_LAUNCH_SHRUI, TT_LAUNCH_MINSI, TT_LAUNCH_MINUI, TT_LAUNCH_MAXSI,
  TT_LAUNCH_MAXUI, TT_LAUNCH_ABSI,
  TT_LAUNCH_OPCODE_COUNT,
} tt_launch_opcode;
// clang-format on

/// One step of a kernel's launch program. Here and below, a value is named by the index of the step that yields it.
typedef struct tt_launch_step {
  tt_launch_opcode opcode;
  int width; // of the result, from 1 to 64
  int operands[3];
  int64_t immediate;
} tt_launch_step;

/// Dimensions are listed from the innermost, whose elements are contiguous. Out-of-bounds elements read as zero.
typedef struct tt_tensor_map {
  int rank;
  int base, sizes[TT_TENSOR_MAP_MAX_RANK]; // values
  int strides[TT_TENSOR_MAP_MAX_RANK - 1]; // values: the bytes between neighbours in dimensions 1 and up
  tt_scalar_type element;
  int box[TT_TENSOR_MAP_MAX_RANK];
  int swizzle; // in bytes: 0, 32, 64 or 128
  int edge;    // 0, or 1 more than the dimension along which the box is cut to tt_edge_size
} tt_tensor_map;

/// What a tensor of `size` leaves of its last box. With `element_bytes`, as along a row, that is in whole chunks.
static inline int tt_edge_size(uint64_t size, int box, int element_bytes) {
  unsigned run = element_bytes ? TT_MAP_CHUNK_BYTES / (unsigned)element_bytes : 1;
  return (int)((size - 1) % (unsigned)box / run * run + run);
}

typedef enum tt_kernel_argument_kind {
  TT_ARGUMENT_VALUE,
  TT_ARGUMENT_TENSOR_MAP,
  TT_ARGUMENT_WORKSPACE, // the address of as many bytes as `value` says, or 0
} tt_kernel_argument_kind;

typedef struct tt_kernel_argument {
  tt_kernel_argument_kind kind;
  int value;
  tt_tensor_map map;
} tt_kernel_argument;

typedef struct tt_variant {
  const char *symbol;
  int threads, shared_bytes, cluster_size;
  int applies, blocks[3]; // values
  int argument_count;     // all that the symbol takes
  tt_kernel_argument *arguments;
  bool spares_shared;
  int spare_bytes; // a value: those at the end of `shared_bytes` that a launch does without
  int most_packed; // programs in a block, each with its own `threads` and `shared_bytes`; 0 counts as 1
} tt_variant;

typedef struct tt_kernel {
  const char *name;
  bool cooperative, pdl;
  int parameter_count, step_count, variant_count;
  tt_parameter *parameters;
  tt_launch_step *steps;
  tt_variant *variants; // in order of preference
} tt_kernel;

typedef struct tt_binary {
  const char *target;
  int kernel_count;
  tt_kernel *kernels;
  const char *assembly; // PTX; empty for AMD
  const void *object;   // a cubin, which may be empty, or a code object
  size_t object_size;
  const void *constants; // that the CPU's object leaves to its loader, aligned to 64 bytes
  size_t constants_size;
} tt_binary;

void tt_binary_write(const tt_binary *binary, tt_text *bytes);
/// Checks every count, index and constant, so that a launcher need not. The result lives in `arena`.
tt_binary *tt_binary_read(tt_arena *arena, const void *bytes, size_t size, tt_error *error);

/// The evaluator's operation behind an opcode; TT_EVAL_NONE for those that take no operands.
tt_scalar_op tt_launch_opcode_meaning(tt_launch_opcode opcode);
int tt_launch_opcode_operand_count(tt_launch_opcode opcode);
/// Checks the grid's range, and the arguments against their divisibility.
bool tt_check_launch(const tt_kernel *kernel, const uint64_t *arguments, const int64_t grid[3], tt_error *error);
/// Runs the launch program, which fills `values`, one for each step, and returns the first variant that applies.
/// Arguments and values are bits, zero-extended.
const tt_variant *tt_kernel_choose_variant(const tt_kernel *kernel, const uint64_t *arguments, const int64_t grid[3],
                                           int multiprocessors, uint64_t *values, tt_error *error);

/// How many neighbours along x go into each block, of a grid of `programs` whose variant allows `most`.
int tt_programs_to_pack(const int64_t programs[3], int most, int multiprocessors);

/// The values of a kernel's last launch. Most launches differ from the last only in their pointers.
typedef struct tt_launch_memo tt_launch_memo;
tt_launch_memo *tt_launch_memo_create(tt_arena *arena, const tt_kernel *kernel, int multiprocessors);
/// As tt_kernel_choose_variant, but runs only the steps that depend on pointers if nothing else has changed. Threads
/// may share a memo, and never wait for it.
const tt_variant *tt_memo_choose_variant(tt_launch_memo *memo, const uint64_t *arguments, const int64_t grid[3],
                                         uint64_t *values, tt_error *error);

#endif
