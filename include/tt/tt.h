// Tiletools for C and C++: compiles IR, saves and loads the result, and runs it on the caller's device and stream.
// docs/embedding.md is the tutorial.
//
// Every function may be called from any thread at any time, except that nothing may use a program while it is freed.
// One that fails returns false or NULL and puts a message in `error`, which must not be NULL. The structs that the
// library hands out may gain fields at their ends, and the enums values.

#ifndef TT_TT_H
#define TT_TT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "Support/Error.h"

#define TT_API __attribute__((visibility("default")))

/// Such as "0.1.0".
TT_API const char *tt_version(void);

// Programs

/// Compiled code for one target or several. It belongs to no device: it is loaded wherever it is first launched.
typedef struct tt_program tt_program;

/// Compiles Triton IR, Linalg, or the output of tt-opt or tt-translate. On success `error` holds the warnings, or "".
/// `options` is NULL or ends with NULL. Each is "NAME=VALUE"; a switch takes on or off.
///
///   target        sm_90a, gfx942, cpu, ..., or GPUs with commas between. Default: the input's, else native
///   cpu           another processor than this one, as tt-opt's --cpu
///   interpret     a switch: run in the interpreter, on host memory. Without a target, the IR is run as it is
///   num-warps, num-stages, num-ctas, maxnreg, and the switches fp-fusion, cooperative and pdl: Triton's launch options
///   name          what messages call the text
///   toolkit       the CUDA Toolkit or ROCm to use, or just a ptxas; tool-options: for ptxas
///   libraries     bitcode files, with commas between
///   cache         the disk cache's folder, or off. Default: $TILETOOLS_CACHE, else ~/.cache/tiletools
///   cache-size    its limit in MB. Default: $TILETOOLS_CACHE_SIZE, else 1024
///
/// This and tt_native_target are the only functions that the runtime library lacks.
TT_API tt_program *tt_compile(const char *text, size_t size, const char *const *options, tt_error *error);
/// The target of the calling thread's GPU, or else "cpu".
TT_API const char *tt_native_target(void);

/// The saved form, which lasts as long as the program. A program for the interpreter has none, and gives NULL.
TT_API const void *tt_program_bytes(const tt_program *program, size_t *size);
/// Copies what it needs. Refuses bytes that are damaged or come from a newer release.
TT_API tt_program *tt_program_load(const void *bytes, size_t size, tt_error *error);
/// For generated headers: loads a program into `*once`, unless it is there already. Its code for the CPU was linked in:
/// `code` has an address for each function, and ends with NULL.
typedef void (*tt_linked_code)(void);
TT_API tt_program *tt_program_link(tt_program **once, const void *bytes, size_t size, const tt_linked_code *code,
                                   tt_error *error);
/// Its launches must have finished, and the contexts that it ran in must still exist. NULL is allowed.
TT_API void tt_program_free(tt_program *program);
/// The targets, with commas between, or "interpreter".
TT_API const char *tt_program_target(const tt_program *program);
/// The first target's PTX, or "".
TT_API const char *tt_program_assembly(const tt_program *program);

// Entries

/// A kernel, which is launched on a grid, or a whole program's function. It lasts as long as its program.
typedef struct tt_entry {
  const char *name;
  bool is_kernel;
  int parameter_count, result_count;
  int threads, shared_bytes; // the most that a block takes on a GPU
} tt_entry;

typedef enum tt_slot_kind {
  TT_SLOT_NUMBER,
  TT_SLOT_POINTER,
  TT_SLOT_DESCRIPTOR, // its base address. The next parameters are `rank` sizes, and then `rank` strides in elements
  TT_SLOT_TENSOR,     // a function's tensor or memref
} tt_slot_kind;

/// A parameter or a result.
typedef struct tt_slot {
  tt_slot_kind kind;
  const char *type;     // of the number or the elements, as the IR spells it: "i32", "bf16"; "" if it is not known
  int bits;             // of that type
  int divisibility;     // what the code assumes of an integer or an address, and each launch checks
  int rank;             // of a descriptor or a tensor; -1 for any
  const int64_t *shape; // of a tensor, with -1 for any size
} tt_slot;

/// These three count from 0, and give NULL past the end.
TT_API const tt_entry *tt_program_entry(const tt_program *program, int index);
TT_API const tt_slot *tt_entry_parameter(const tt_entry *entry, int index);
TT_API const tt_slot *tt_entry_result(const tt_entry *entry, int index);
/// A NULL name means the only entry, or else "main".
TT_API const tt_entry *tt_program_find(const tt_program *program, const char *name, tt_error *error);

// Launching

/// Loads the entry into the calling thread's context, as its first launch there would. Fails for the wrong chip.
TT_API bool tt_prepare(const tt_entry *entry, tt_error *error);

/// What a thread of a kernel takes on an NVIDIA GPU, in the variant that a launch tries first. Zeros elsewhere.
typedef struct tt_usage {
  int registers, local_bytes;
} tt_usage;

/// Prepares the entry, and asks the driver.
TT_API bool tt_entry_usage(const tt_entry *entry, tt_usage *usage, tt_error *error);

/// Queues a kernel on a CUstream or hipStream_t, which may be NULL, of the calling thread's context. A thread without
/// one gets the first device's. Once the kernel is loaded this never waits, and a CUDA graph can capture it. It
/// allocates nothing but a stream's workspace, once (docs/embedding.md). On the CPU and in the interpreter it returns
/// when the kernel has finished.
///
/// `arguments` has a word for each parameter: an address, or a number's bits at the low end.
TT_API bool tt_launch(const tt_entry *kernel, const int64_t grid[3], const uint64_t *arguments, void *stream,
                      tt_error *error);

/// The CPU's kind of stream: threads that run one launch at a time, one for each core if `threads` is 0. With a NULL
/// stream, each program starts threads of its own.
TT_API void *tt_cpu_stream_create(int threads);
TT_API void tt_cpu_stream_free(void *stream);

static inline uint64_t tt_f32_word(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static inline uint64_t tt_f64_word(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

// Calling with tensors

/// DLPack's DLTensor, field for field, with its codes for devices and types.
typedef struct tt_tensor {
  void *data;
  int32_t device_type, device_id;
  int32_t rank;
  uint8_t type_code, bits;
  uint16_t lanes;
  const int64_t *shape, *strides; // strides count elements; NULL for row-major order
  uint64_t byte_offset;
} tt_tensor;

enum { TT_DL_CPU = 1, TT_DL_CUDA = 2, TT_DL_ROCM = 10 };
enum { TT_DL_INT = 0, TT_DL_UINT = 1, TT_DL_FLOAT = 2, TT_DL_BFLOAT = 4, TT_DL_COMPLEX = 5, TT_DL_BOOL = 6 };

typedef enum tt_given { TT_GIVEN_INTEGER, TT_GIVEN_FLOAT, TT_GIVEN_POINTER, TT_GIVEN_TENSOR } tt_given;

/// A number is converted to the parameter's type. A tensor for a descriptor also gives its sizes and strides.
typedef struct tt_arg {
  tt_given kind;
  union {
    int64_t integer;
    double real;
    const void *pointer;
    const void *tensor; // a tt_tensor or a DLTensor
  };
} tt_arg;

/// Where a function's results go. `place` is told a result's device, type and shape, and returns memory there for its
/// elements in row-major order, or NULL to fail the call. A number is a tensor of rank 0 on the CPU.
typedef struct tt_outputs {
  void *(*place)(void *user, int index, const tt_tensor *result);
  void *user;
} tt_outputs;

/// Checks the arguments' number, types, shapes and devices, and then launches a kernel as tt_launch does, or calls a
/// function. A kernel takes no `outputs`, and a function no `grid`. If any of a function's tensors is on the GPU, so
/// are its results, which are then ready in the order of `stream`. A program runs one function at a time.
TT_API bool tt_call(const tt_entry *entry, const int64_t grid[3], const tt_arg *arguments, int count,
                    const tt_outputs *outputs, void *stream, tt_error *error);

#ifdef __cplusplus
}
#endif

#endif
