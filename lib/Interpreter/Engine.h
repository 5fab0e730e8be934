// One engine runs every level. A function is decoded once to a flat list of instructions on the slots of a frame, and
// actors run that list, each with a frame of its own. An actor is a program or a warp role, with one lane, or a warp,
// with 16 to 64 lanes that run together. A value holds one 64-bit word for each element and lane, at [element * lanes +
// lane].

#ifndef TT_INTERPRETER_ENGINE_H
#define TT_INTERPRETER_ENGINE_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Queries.h"
#include "tt/Interpreter/Interpreter.h"

#include <stdlib.h>
#include <string.h>

enum { WARP = 32, WAVE = 64, ALL_LANES = WAVE }; // the lanes of NVIDIA's warps, and of AMD's
enum { MAX_THREADS = 1024, MAX_WARPS = 32, MAX_CLUSTER = 8, MAX_AGENTS = 512, NAMED_BARRIERS = 16 };
enum { MAX_SUBGROUPS = 64 }; // of a gpu launch
/// Shared memory starts above 0, as on the chip, so that code which assumes otherwise fails here too.
enum { SHARED_BASE = 1024, MAX_SHARED_BYTES = 1 << 26 };

typedef struct actor actor;
typedef struct decoder decoder;
typedef struct instruction instruction;

// Code

/// Returns false when the actor must stop, having set its state.
typedef bool handler(actor *a, tt_op *op);

/// A run of words in a frame.
typedef struct slot {
  int start, size;
} slot;

struct instruction {
  handler *run;
  tt_op *op;
  slot *in, *out;
  int num_out;
  int label; // where a jump goes
  const void *data;
  bool is_whole_op; // `in` holds the op's operands; false for the steps of control flow
};

/// A value from outside a region that is decoded by itself.
typedef struct capture {
  tt_value *value;
  slot outer, inner;
} capture;

/// Where an op can run. Code is of a tile, a thread or the host, or else the region of a combiner. ARRAY_LEVEL is
/// wherever tensors are arrays, which is all but the code of a tile.
typedef enum level { ANY_LEVEL, TILE_LEVEL, THREAD_LEVEL, HOST_LEVEL, ARRAY_LEVEL } level;

typedef struct code {
  level level;
  int lanes, frame_size;
  int doubts; // if not 0, how far behind each word its doubt lies
  instruction *instructions;
  int *labels; // the instruction at each
  slot *arguments, *results;
  capture *captures;
  int num_captures;
} code;

/// The meaning of one kind of op. Each file lists its own, and ends the list with a zero row.
typedef struct meaning {
  int kind;
  handler *run;
  level level;
  /// Optional. Checks the op and may set the instruction's data or handler; false after an error.
  bool (*prepare)(decoder *d, instruction *ins);
} meaning;

extern const meaning tt_value_meanings[], tt_region_meanings[], tt_memory_meanings[], tt_buffer_meanings[],
    tt_barrier_meanings[], tt_matrix_meanings[], tt_tma_meanings[], tt_print_meanings[], tt_assembly_meanings[],
    tt_view_meanings[], tt_allocation_meanings[], tt_tensor_meanings[], tt_counter_meanings[], tt_line_meanings[],
    tt_vector_meanings[], tt_transfer_meanings[], tt_kernel_meanings[], tt_thread_meanings[], tt_subgroup_meanings[],
    tt_block_load_meanings[], tt_workspace_meanings[];
/// For all structured ops, and for all of the complex dialect.
extern const meaning tt_structured_meaning, tt_complex_meaning;

// Machine state

/// Time counts the synchronizations in a cluster. An agent is an actor, or an mbarrier that stands for the copies which
/// complete on it. A clock holds, for each agent, the time up to which its accesses are known to be done.
typedef struct vector_clock {
  uint32_t of[MAX_AGENTS];
} vector_clock;

typedef struct barrier {
  uint64_t address; // of an mbarrier
  int agent, expected, arrived;
  int64_t bytes; // still to be copied
  uint32_t phase;
  vector_clock gathered, released;
} barrier;

/// A workgroup's array, in a frame of one word.
typedef struct block_memory {
  const void *key;
  uint64_t *root;
} block_memory;

typedef struct thread_block {
  int64_t id[3];
  uint32_t serial; // counts the blocks of all launches, from 1
  struct actor **warps;
  block_memory *memories;
  int running; // actors
  uint8_t *shared;
  struct shadow *shadow; // one for each granule of shared memory
  int granule_log2;
  barrier *named[NAMED_BARRIERS], **mbarriers;
  barrier *nbarriers; // XeGPU's, made on first use
} thread_block;

/// The blocks that run together. Without ttg.cluster that is one.
typedef struct cluster {
  tt_arena arena;
  thread_block blocks[MAX_CLUSTER];
  actor **actors;
  barrier *barrier;
  int agents, running;
  uint32_t now;
} cluster;

/// A strided tensor and a place in it. These are also the words of a block pointer or a descriptor.
enum { VIEW_BASE, VIEW_PADDING, VIEW_DIMS };
enum { DIM_SIZE, DIM_STRIDE, DIM_OFFSET, DIM_WORDS };
static inline int view_word(int dim, int field) { return VIEW_DIMS + dim * DIM_WORDS + field; }

typedef struct tensor_map {
  tt_op *op;
  tt_ints box; // before an edge cuts it
  int64_t swizzle;
  int element_bytes;
  uint64_t place; // of one that a kernel has built
  bool is_gone;   // its place has been written again, or given back
  uint64_t view[VIEW_DIMS + TT_MAX_RANK * DIM_WORDS];
} tensor_map;

/// All frames are in one list, for the collector of arrays.
typedef struct frame_header {
  struct frame_header *next, **link;
  int64_t size;
  uint64_t words[];
} frame_header;

typedef struct machine {
  const tt_interpreter_launch *launch;
  tt_interpreter_options options;
  struct global_history *history;
  int64_t jumps;
  bool has_varied;    // some value has strayed
  double largest_sum; // of magnitudes, in any dot or reduction of a varied run
  FILE *output;
  tt_arena arena;
  frame_header *frames;
  struct heap *heap;
  tt_map functions; // their code, where that is decoded once it is called
  tt_runner runner;
  bool poisons;
  int call_depth;
  uint32_t first_block, blocks_started; // serial numbers
  int64_t grid[3], block_size[3], cluster_shape[3], shared_size;
  int64_t dynamic_shared_size, spare_shared_size;
  int warps, cluster_size, multiprocessors;
  uint64_t map_places; // that have been claimed
  tensor_map *maps;    // a !ttng.tensor_map is an index here
  uint8_t *workspace;  // the last of the launch's buffers, or NULL
  uint64_t *scratch;
  int64_t idle_polls; // since global memory last changed
} machine;

typedef enum actor_state { RUNNING, POLLING, BLOCKED, EXITED, FAILED } actor_state;
typedef enum queue_kind { COPY_QUEUE, DOT_QUEUE, STORE_QUEUE, QUEUE_KINDS } queue_kind;

/// The shared memory that unfinished asynchronous ops use, the oldest first.
typedef struct queue {
  struct in_flight *ranges;
  int committed;
} queue;

struct actor {
  const code *code;
  const instruction *ins;
  uint64_t *frame;
  int lanes, pc;
  uint64_t started, live, active; // lanes; a live lane that is not active is parked
  int parked_at[WAVE], rejoin;
  actor_state state;
  int64_t steps;

  machine *machine;
  cluster *cluster;
  thread_block *block;
  int warp, role; // -1 where the actor is none
  int first_thread;
  int outer_lane;      // for which a combiner runs, else -1
  struct nest *nest;   // of the structured op whose body this is in
  int nest_lane;       // in that body, or -1 for the actor that runs the body
  bool is_host;        // runs a whole program, outside its kernels
  tt_type *element_of; // if not NULL, a fault is about this `element` of such a tile
  int element;
  int agent;
  uint32_t awaited;   // the phase that ends the barrier at which it has arrived, or 0
  uint32_t deferred;  // the same for the cluster's barrier, if it has arrived there and gone on
  uint32_t *arrivals; // the same for each of XeGPU's barriers, made on first use
  uint32_t fenced;    // the time of its last proxy fence
  bool started_dots;
  vector_clock *knows;
  queue queues[QUEUE_KINDS];
};

// Decode.c

/// NULL after an error. Adds the shared memory of buffers that have no offset yet to the machine's.
const code *tt_decode_function(machine *m, tt_op *function);
/// The same for a function that a program calls or launches, which is decoded only once for each level.
const code *tt_decode_callee(machine *m, tt_op *function, level level, int lanes);
/// Decodes the first region of `op` to run on a warp's worth of elements at once.
const code *tt_decode_combiner(decoder *d, tt_op *op);
/// Decodes the first region of `op` to be run by the threads of a grid.
const code *tt_decode_kernel(decoder *d, tt_op *op);
bool tt_decoder_has_arrays(const decoder *d);
machine *tt_decoder_machine(decoder *d);
void *tt_decoder_alloc(decoder *d, size_t size);
/// The words of a value in one lane.
int64_t tt_words_of(tt_type *type);

// Execute.c

handler tt_run_jump, tt_run_branch, tt_run_exit;
uint64_t *tt_new_frame(machine *m, int64_t size);
void tt_free_frame(uint64_t *frame);
/// Starts the first `count` lanes.
void tt_start_actor(actor *a, int count);
/// Runs until the actor's state changes.
void tt_resume_actor(actor *a);
/// Reports an error at the current op, with the program and the thread or role. `lane` may be ALL_LANES.
bool tt_fault(actor *a, int lane, const char *format, ...) __attribute__((format(printf, 3, 4)));
/// Valid until the next call.
uint64_t *tt_scratch(actor *a, size_t words);
/// Faults unless all live lanes are here.
bool tt_require_convergence(actor *a);

static inline uint64_t *words_at(const actor *a, slot s) { return a->frame + s.start; }
static inline uint64_t *result_at(const actor *a, int index) { return words_at(a, a->ins->out[index]); }
static inline uint64_t *operand_at(const actor *a, int index) { return words_at(a, a->ins->in[index]); }
/// The words of an operand of the current op. NULL for NULL.
static inline uint64_t *operand(const actor *a, const tt_value *value) {
  for (int i = 0; value; i++)
    if (a->ins->op->operands[i] == value)
      return operand_at(a, i);
  return NULL;
}
static inline int64_t signed_operand(const actor *a, const tt_value *value, int lane) {
  return tt_sign_extend(operand(a, value)[lane], tt_element_bits(value->type));
}
static inline bool is_active(const actor *a, int64_t word) { return a->active >> (word & (a->lanes - 1)) & 1; }
static inline int first_lane(const actor *a) { return __builtin_ctzll(a->active); }
static inline int thread_of(const actor *a, int lane) {
  return a->first_thread + (a->outer_lane < 0 ? lane : a->outer_lane);
}
static inline bool stop(actor *a, actor_state state) {
  a->state = state;
  return false;
}
static inline void copy_row(const actor *a, uint64_t *to, const uint64_t *from) {
  if (a->lanes == 1)
    *to = *from;
  else if (a->lanes == WARP) // a constant size is copied inline
    memcpy(to, from, WARP * sizeof(uint64_t));
  else
    memcpy(to, from, (size_t)a->lanes * sizeof(uint64_t));
}
#define FOR_ACTIVE_LANES(lane, a)                                                                                      \
  for (uint64_t rest = (a)->active, lane; rest && (lane = __builtin_ctzll(rest), true); rest &= rest - 1)

// Values.c

handler tt_run_move, tt_run_eval, tt_run_repeat, tt_run_constant, tt_run_concat;

// Freedoms.c, for varied runs only

/// Another value that the compiler may give in place of `bits`, which `fn` makes of its first two operands.
uint64_t tt_vary(actor *a, const tt_scalar_fn *fn, uint64_t first, uint64_t second, uint64_t bits);
uint64_t tt_vary_float(machine *m, tt_number_format format, uint64_t bits, double ulps);
// These change the results of the current op.
void tt_vary_library_call(actor *a);
void tt_vary_order(actor *a);
/// How far each element of `sums + x y`, which are doubles, may stray: an stb_ds array.
double *tt_dot_errors(actor *a, int m, int n, int k, const uint64_t *x, const uint64_t *y, const uint64_t *sums,
                      tt_scalar_type operand_type, tt_number_format format);
void tt_vary_sums(machine *m, uint64_t *sums, const double *errors);

// Allocations.c, Tensors.c and Vectors.c

handler tt_run_array_constant;
uint64_t tt_combine_rmw(tt_rmw_kind kind, tt_scalar_type type, uint64_t value, uint64_t old);
/// Has an elementwise op on tensors run by `m` on chunks of their elements.
bool tt_prepare_on_tensors(decoder *d, instruction *ins, const meaning *m);

// Regions.c

bool tt_prepare_combiner(decoder *d, instruction *ins);
/// An actor for `region`, which shares the program of `outer` and sees the values of its `lane`.
actor tt_start_combiner(actor *outer, const code *region, int lane);
/// Runs the region in the first `count` lanes.
bool tt_run_combiner(actor *a, int count);
/// Passes on a failure.
bool tt_finish_combiner(actor *outer, actor *a);

static inline uint64_t *argument(const actor *a, int index) { return words_at(a, a->code->arguments[index]); }
static inline const uint64_t *returned(const actor *a, int index) { return words_at(a, a->code->results[index]); }

// Kernels.c and Threads.c

/// The block's array for `key`, which is made on first use. `sizes` is NULL for those of the type.
bool tt_block_array(actor *a, int lane, const void *key, tt_type *type, const int64_t *sizes, uint64_t *place);
/// Fills the arguments for workgroup and private memory.
bool tt_give_kernel_memory(actor *a, const tt_op *kernel);
/// What the op of `kind`, such as gpu.thread_id, gives.
uint64_t tt_thread_index(const actor *a, int kind, int dim, int lane);

// Subgroups.c and BlockLoads.c

/// Reports an op of Intel's lanes on another chip.
bool tt_prepare_subgroup(decoder *d, instruction *ins);
int64_t tt_words_of_tensor_desc(tt_type *type);
/// The lanes of a kernel's actors. That is 1 for a kernel written in XeGPU, of which each thread is a subgroup.
int tt_kernel_lanes(const tt_op *kernel);

// Launch.c

/// Fills the frame of a new actor; false after a fault.
typedef bool actor_setup(actor *a, void *data);
/// Runs a kernel over the machine's grid.
bool tt_run_blocks(machine *m, const code *kernel, actor_setup *setup, void *data);
/// `launch` must outlive the machine.
void tt_start_machine(machine *m, const tt_interpreter_launch *launch);
void tt_free_machine(machine *m);
/// Adds an actor with a copy of `parent`'s state.
actor *tt_fork_actor(actor *parent);

// Memory.c

/// Elements of 1, 2, 4 or 8 bytes, the lowest byte first.
static inline uint64_t load_element(const uint8_t *bytes, int size) {
  uint64_t bits = 0;
  switch (size) {
  case 1: return *bytes;
  case 2: return memcpy(&bits, bytes, 2), bits;
  case 4: return memcpy(&bits, bytes, 4), bits;
  default: return memcpy(&bits, bytes, (size_t)size), bits;
  }
}
static inline void store_element(uint8_t *bytes, int size, uint64_t bits) {
  switch (size) {
  case 2: memcpy(bytes, &bits, 2); break;
  case 4: memcpy(bytes, &bits, 4); break;
  default: memcpy(bytes, &bits, (size_t)size);
  }
}
/// The host's pointer for an aligned access to global memory, or NULL after a fault.
uint8_t *tt_global_bytes(actor *a, uint64_t address, int size, int lane);
/// Reads an element of `size` bytes at each address, or gives zero where the optional mask is false.
bool tt_load_global(actor *a, int count, const uint64_t *addresses, const uint64_t *mask, int size, uint64_t *elements);
/// Fills a view from the operands of an op that makes one. `offsets` may be empty.
void tt_make_view(actor *a, uint64_t *view, tt_value *base, tt_values shape, tt_values strides, tt_values offsets);
/// The address of each element of the tile at the view's offsets, and whether it lies within the tensor in the
/// `checked` dimensions.
void tt_tile_addresses(const uint64_t *view, tt_ints tile, uint32_t checked, int element_bytes, uint64_t *addresses,
                       uint64_t *inside);

// SharedMemory.c

enum access_flags {
  ACCESS_ATOMIC = 1,
  ACCESS_PROXY = 2,    // by TMA or wgmma, which see ordinary writes only after a proxy fence
  ACCESS_PENDING = 4,  // by a copy that has not been waited for
  ACCESS_REPEATED = 8, // several threads wrote the same bytes
};

typedef struct shared_access {
  thread_block *block; // NULL for the actor's own
  uint64_t address;
  int size; // a power of two, to which the address is aligned
  int lane;
  unsigned flags;
  barrier *completes_on; // for a write by TMA
} shared_access;

/// The swizzles of TMA and wgmma flip the address of a 16-byte piece by the number of its 128-byte line.
static inline uint64_t swizzled(uint64_t address, int swizzle_bytes) {
  return address ^ (address >> 3 & (uint64_t)(swizzle_bytes - 16));
}
/// NULL after a fault.
const uint8_t *tt_read_shared(actor *a, shared_access access);
bool tt_write_shared(actor *a, shared_access access, const uint8_t *bytes);
/// Keeps an access unfinished until its group is waited for.
void tt_enqueue(actor *a, queue_kind kind, uint64_t address, int size);
void tt_commit_group(actor *a, queue_kind kind);
void tt_free_queue(queue *q);
bool tt_wait_for_groups(actor *a, queue_kind kind, int64_t pending);

// Buffers.c

/// Elements are in row-major order.
bool tt_read_buffer(actor *a, tt_type *memdesc, uint64_t address, uint64_t *elements);
/// One of `shares` equal parts of a tile, with only the elements whose `index_bits` are from `first` to `last`.
typedef struct buffer_part {
  int share, shares;
  uint32_t index_bits, first, last;
} buffer_part;

/// Returns the part's bytes, or -1 after a fault.
int tt_write_buffer(actor *a, tt_type *memdesc, shared_access access, const uint64_t *elements, buffer_part part);
static inline int buffer_bytes(tt_type *memdesc) { return (int)tt_tile_bytes(memdesc); }

// Accumulators.c

/// Marks the result of the current op as in flight, in the open group of dots.
void tt_mark_in_flight(actor *a);
/// Unmarks those results of a wait whose groups have finished.
void tt_land_accumulators(actor *a, int64_t pending);
/// Faults if the current op would read an accumulator in flight.
bool tt_check_accumulators(actor *a);

// TMA.c

/// Reports a map that the driver would refuse.
bool tt_check_tensor_maps(machine *m);

// Workspace.c

/// Reports flags that a variant has left set.
bool tt_check_workspace(const machine *m, tt_op *kernel);

// Barriers.c

/// NULL if the actor must stop.
barrier *tt_find_mbarrier(actor *a, thread_block *block, uint64_t address, int lane);
void tt_complete_bytes(actor *a, barrier *mbarrier, int64_t bytes);
/// Block `rank` of the actor's cluster, or NULL after a fault.
thread_block *tt_cluster_block(actor *a, uint64_t rank, int lane);
/// Waits at a barrier of its own for all warps of the block, without ordering their accesses to memrefs.
handler tt_run_rendezvous;
handler tt_run_warp_roles;

#endif
