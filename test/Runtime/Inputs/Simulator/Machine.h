// A kernel as the simulator holds it, and the threads that run it.

#ifndef SIMULATOR_MACHINE_H
#define SIMULATOR_MACHINE_H

#include "Ptx.h"
#include "Simulator.h"

#include <setjmp.h>
#include <string.h>

enum { WARP = 32, BARRIERS = 16, CALL_DEPTH = 8 };
/// Where a block's shared memory starts, and where an address holds one more than the rank of another block.
enum { SHARED_START = 1024, RANK_SHIFT = 24 };
/// The special registers follow those of Ptx.h. Up to LANEID they come in threes.
enum { TID = PTX_SINK + 1, NTID = TID + 3, CTAID = NTID + 3, NCTAID = CTAID + 3, CLUSTER_CTAID = NCTAID + 3 };
enum { CLUSTER_NCTAID = CLUSTER_CTAID + 3, CLUSTERID = CLUSTER_NCTAID + 3, NCLUSTERID = CLUSTERID + 3 };
enum { LANEID = NCLUSTERID + 3, CLUSTER_CTARANK, SMID };

/// Parameters lie in a thread's local memory.
typedef enum space { GENERIC, GLOBAL, SHARED, LOCAL } space;

/// Registers, as in `a`, `{a, b}`, `(a, b)` or `a|b`; an address `[base+offset]`; or both, as in `[base, {a, b}]`.
typedef struct operand {
  int base, count;
  int64_t offset;
  int *registers;
} operand;

typedef struct thread thread;
typedef struct instruction instruction;

/// `run` returns false while the thread must wait, and is then called again. `run_warp` gets a warp's first thread,
/// once its lanes have come.
typedef struct meaning {
  const char *prefix;
  bool (*run)(thread *t, const instruction *in);
  void (*run_warp)(thread *lanes, uint32_t mask, const instruction *in);
  enum { ALL_LANES, NAMED_LANES, PRESENT_LANES } lanes; // named by the last operand; present once none can go on
} meaning;

struct instruction {
  ptx_guard guard;
  const meaning *meaning; // NULL for arithmetic
  ptx_statement arithmetic;
  const char *source, *opcode;
  const char *label; // of a branch or a call
  int target;
  space space;
  int num_types, count;
  ptx_type types[4];
  operand *operands;
};

typedef struct slot {
  int offset, size;
} slot;

typedef struct function {
  const char *name;
  int start; // -1 for one of the driver's
  slot result, *parameters;
  int num_parameters, most_threads, exact_threads;
} function;

typedef struct variable {
  const char *name;
  char *memory;
} variable;

/// One kernel, with the module's functions. None of them is recursive, so all have their own registers and slots.
typedef struct program {
  instruction *code;
  function *functions, entry;
  uint64_t *initial;
  int local_bytes;
} program;

struct sim_module {
  tt_arena arena;
  const char *ptx;
  variable *variables;
  program **programs;
};

typedef struct barrier {
  unsigned arrived, phase;
} barrier;

typedef struct launch {
  const sim_launch *shape;
  const program *program;
  int block_threads, cluster_blocks;
  jmp_buf stop;
} launch;

typedef struct block {
  launch *launch;
  struct cluster *cluster;
  thread *threads; // whole warps
  char *shared;
  unsigned live;
  barrier barriers[BARRIERS];
} block;

typedef struct cluster {
  tt_arena arena;
  block *blocks;
  unsigned live;
  barrier barrier;
} cluster;

struct thread {
  block *block;
  uint64_t *registers;
  char *local;
  int pc, depth, calls[CALL_DEPTH];
  bool exited, has_arrived;
  unsigned phase, cluster_phase;        // of the barriers at which it arrived last
  uint64_t polled_address, polled_bits; // by its last atomic or volatile load
  int repeats;                          // how often that has given the same
};

/// NULL after a message.
program *sim_read(sim_module *module, const char *kernel);
extern const meaning sim_control_meanings[], sim_memory_meanings[], sim_warp_meanings[], sim_copy_meanings[];

_Noreturn void sim_fault(const thread *t, const char *format, ...) __attribute__((format(printf, 2, 3)));
/// The host's address of `size` bytes, which must be aligned to `alignment`.
char *sim_memory(const thread *t, space space, uint64_t address, size_t size, size_t alignment);
/// By the operation that an atomic or a reduction names.
uint64_t sim_combine(const instruction *in, uint64_t a, uint64_t b);
void sim_run_mma(thread *lanes, uint32_t mask, const instruction *in);
void sim_run_wgmma(thread *lanes, uint32_t mask, const instruction *in);

static inline bool ignore(__attribute__((unused)) thread *t, __attribute__((unused)) const instruction *in) {
  return true;
}

static inline bool says(const instruction *in, const char *part) { return strstr(in->opcode, part); }
static inline int bytes_of(ptx_type type) { return type.scalar.width * type.count / 8; }

/// Rows of 128 bytes exchange the pieces of 16 within each `span`.
static inline int swizzled(int address, int span) { return address ^ (address >> 3 & (span - 16)); }

static inline uint64_t *part_of(const thread *t, const instruction *in, int operand, int part) {
  return &t->registers[in->operands[operand].registers[part]];
}

static inline uint32_t word_of(const thread *t, const instruction *in, int operand) {
  return (uint32_t)*part_of(t, in, operand, 0);
}

static inline uint64_t address_of(const thread *t, const instruction *in, int operand) {
  return t->registers[in->operands[operand].base] + (uint64_t)in->operands[operand].offset;
}

#endif
