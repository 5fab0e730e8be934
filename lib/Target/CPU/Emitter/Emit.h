// Writes loops and vectors as LLVM IR text. Unlike the GPUs' emitter it keeps a vector whole, and leaves the tidying to
// LLVM's passes.
//
// A value is a list of LLVM operands, its parts: one for a number, a pointer or a vector, two for a complex number, and
// for a memref its address, offset, sizes and strides. An unranked memref has room for MAX_RANK of those, and then its
// rank. Values that meet in control flow pass through stack slots, and between functions through arrays of words.

#ifndef TT_TARGET_CPU_EMITTER_EMIT_H
#define TT_TARGET_CPU_EMITTER_EMIT_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Printer.h"
#include "tt/Runtime/Load.h"
#include "tt/Target/LLVM/Compile.h"

enum { MAX_RANK = TT_CPU_MAX_RANK, WORD = 8 };
enum { ADDRESS_PART, OFFSET_PART, FIRST_SIZE_PART };

// The metadata that has a loop unrolled.
#define TWICE "!0"
#define WHOLLY "!1"

typedef struct part {
  const char *type, *text;
} part;

typedef struct parts {
  part *at;
  int count;
} parts;

/// One LLVM function. All paths leave through the label %exit.
typedef struct frame {
  tt_text prologue, body, epilogue;
  int64_t stack_bytes;
  part program[3], grid[3]; // in a kernel
  bool outlines;            // it is so long that each of its loops becomes a task
  bool is_task;             // it runs on one thread, which cannot share a loop with others
  part buffers;             // in a stretch: where its buffers lie, after those of the stretches before
  int64_t buffer_bytes;
  struct frame *outer;
  int outer_next_id;
} frame;

/// Constants that lie one after the other, outside the object.
typedef struct constant_pool {
  const char *symbol; // or NULL if there are none
  tt_map places;      // a memref.global -> 1 more than its offset
} constant_pool;

typedef struct emitter {
  tt_arena *arena;
  tt_llvm_module *module;
  const tt_llvm_machine *machine;
  bool keeps_data_apart; // from the text
  const constant_pool *pool;
  frame *frame;
  tt_op *op;             // being emitted
  parts *values, *slots; // by value id
  tt_map labels;         // of blocks
  tt_map defined;        // an attribute -> the name of the global or function made for it
  int next_id;           // of a name within a function
  int next_symbol;

  bool failed;
} emitter;

/// Emits the functions and globals in a builtin.module. Names and data live in `arena`.
bool tt_cpu_emit(tt_op *root, const tt_llvm_machine *machine, bool keep_data_apart, const constant_pool *pool,
                 tt_arena *arena, tt_llvm_module *module);
/// The symbol of a function, as a tt_cpu_entry.

// Text.c. In a format, $p is a part with its type, $t and $v only its type and its text, $s a string, and $i an int.

void tt_line(emitter *e, const char *format, ...);
/// An instruction with a result.
part tt_let(emitter *e, const char *type, const char *format, ...);
const char *tt_new_label(emitter *e);
void tt_enter_block(emitter *e, const char *label);
/// Goes on in a new block if `condition` is false.
void tt_leave_if(emitter *e, part condition);
void tt_leave_if_failed(emitter *e);
part tt_stack_slot(emitter *e, int64_t bytes);
part tt_string(emitter *e, const char *text);
void tt_begin_frame(emitter *e, frame *f);
void tt_end_frame(emitter *e, const char *header);
/// Ends a tt_cpu_task, and returns its name. One whose text was met before is not defined again.
const char *tt_end_task_frame(emitter *e);
bool tt_has_feature(const emitter *e, const char *feature);
/// Reports an error at the current op, once.
void tt_refuse(emitter *e, const char *format, ...) __attribute__((format(printf, 2, 3)));

part tt_index(emitter *e, int64_t value);
part tt_add(emitter *e, part a, part b);
part tt_multiply(emitter *e, part a, part b);
part tt_bytes_after(emitter *e, part address, int64_t bytes);

// Avx512.c

/// LLVM IR, which a module for such a processor includes.
extern const char tt_avx512_functions[];
bool tt_emit_for_avx512(emitter *e, tt_op *op);

// Values.c

/// Floats of fewer than 32 bits are held as their bits.
tt_ll_type tt_held_type(tt_scalar_type type);
/// `lanes` is 0 for a scalar.
const char *tt_lanes_type(emitter *e, int lanes, const char *element);
const char *tt_number_type(emitter *e, int lanes, tt_ll_type type);
static inline int tt_lanes_of(tt_type *type) { return tt_is_vector(type) ? (int)type->num_elements : 0; }
/// The parts of a type. Those that the type does not fix have no text.
parts tt_parts_of_type(emitter *e, tt_type *type);
static inline parts tt_parts(const emitter *e, const tt_value *value) { return e->values[value->id]; }
static inline part tt_part(const emitter *e, const tt_value *value) { return e->values[value->id].at[0]; }
/// Whether its text means the same in every function.
static inline bool tt_is_literal(const emitter *e, const tt_value *value) {
  return tt_parts(e, value).count == 1 && *tt_part(e, value).text != '%';
}
void tt_define(emitter *e, const tt_value *value, const char *text);
/// Takes from `from` the parts that the value's type does not fix.
void tt_define_parts(emitter *e, const tt_value *value, const part *from);
const char *tt_constant_text(emitter *e, tt_type *type, int count, const uint64_t *bits);
/// The one part of each value, or of each result of an affine map.
part *tt_each_part(emitter *e, tt_values values);
part *tt_map_parts(emitter *e, tt_attr *map, tt_values operands);
/// The least or the greatest of a map's results.
part tt_map_bound(emitter *e, tt_attr *map, tt_values operands, bool least);
part tt_mixed_part(emitter *e, tt_mixed index);
/// <0, 1, ...> of 64 bits.
part tt_lane_numbers(emitter *e, int lanes);
/// A mask of the first `count` lanes.
part tt_first_lanes(emitter *e, part count, int lanes);
part tt_splat(emitter *e, part scalar, int lanes);
/// `picks` has an entry for each lane of the result, and counts through `a` and then `b`, which may have no text.
part tt_shuffle(emitter *e, part a, part b, const char *element, int lanes, const int64_t *picks);

void tt_assign(emitter *e, tt_values targets, tt_values sources);
/// Defines the values as what was last assigned to them.
void tt_receive(emitter *e, tt_values targets);
/// These take whole words for each part, starting `at` bytes from `words`, and return where they ended.
int64_t tt_packed_size(emitter *e, tt_values values);
int64_t tt_pack(emitter *e, part words, int64_t at, tt_values values);
/// Leaves out the parts that the types fix, which tt_unpack does not read.
int64_t tt_pack_open(emitter *e, part words, int64_t at, tt_values values);
int64_t tt_unpack(emitter *e, part words, int64_t at, tt_values values);
/// The bits of a number or of each lane, zero-extended to a word.
part tt_as_word(emitter *e, const tt_value *value);

int64_t tt_put_word(emitter *e, part words, int64_t at, part word);
/// These lay out numbers and memrefs as tt_cpu_tag says.
part tt_describe(emitter *e, tt_values values);
int64_t tt_describe_at(emitter *e, part words, int64_t at, tt_value *value);
static inline int64_t tt_described_count(tt_type *type) {
  return tt_is_complex(type) ? 2 : tt_is_vector(type) ? type->num_elements : 1;
}
int64_t tt_described_size(emitter *e, tt_value *value);

// Each of these returns false for an op that is not its own.

bool tt_emit_arithmetic(emitter *e, tt_op *op);
bool tt_emit_control_flow(emitter *e, tt_op *op);
bool tt_emit_parallel(emitter *e, tt_op *op);
bool tt_emit_call(emitter *e, tt_op *op);
bool tt_emit_device_op(emitter *e, tt_op *op);
bool tt_emit_memref(emitter *e, tt_op *op);
bool tt_emit_access(emitter *e, tt_op *op);
bool tt_emit_vector(emitter *e, tt_op *op);

/// Emits the blocks of a region. Its terminators other than branches assign `results` and jump to `label`.
void tt_emit_region(emitter *e, tt_region *region, tt_values results, const char *label);
/// Emits all but the terminator.
void tt_emit_ops(emitter *e, tt_block *block);
/// Emits the ops from `first` up to `end`.
void tt_emit_range(emitter *e, tt_op *first, const tt_op *end);
/// Emits all but the terminator as several functions, if the block is very long.
bool tt_emit_in_stretches(emitter *e, tt_block *block);
/// Appends the values from outside `op` that its code reads, unless they are in `seen`, where it puts them.
void tt_find_inputs(tt_op *op, tt_map *seen, tt_value ***inputs);
bool tt_is_long(const tt_op *function);
/// Emits a loop as a call of a task, if that shortens a long function.
bool tt_outline_loop(emitter *e, tt_op *op);
/// The body of a kernel's entry.
void tt_emit_launch(emitter *e, tt_op *kernel);
/// A loop over i64 values. It returns the counter, and `tt_end_loop` closes it.
typedef struct counted_loop {
  part slot, counter;
  const char *head, *end;
} counted_loop;
counted_loop tt_begin_loop(emitter *e, part begin, part end);
void tt_end_loop(emitter *e, counted_loop loop);

/// Applies an operation of the scalar evaluator to each of `lanes` lanes.
part tt_apply(emitter *e, const tt_scalar_fn *fn, int lanes, int count, const part *operands);
part tt_combine(emitter *e, tt_scalar_op op, tt_scalar_type type, int lanes, part a, part b);
/// For tt_ll_arithmetic. The graph's `origin` is the emitter, and its `chip` the number of lanes.
tt_node *tt_cpu_evaluate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *operands);

// Memory.

/// The bytes of an element in memory.
int64_t tt_stored_size(tt_type *element);
static inline int tt_capacity(parts memref) { return (memref.count - FIRST_SIZE_PART) / 2; }
static inline part tt_size_part(parts memref, int dim) { return memref.at[FIRST_SIZE_PART + dim]; }
static inline part tt_stride_part(parts memref, int dim) { return tt_size_part(memref, tt_capacity(memref) + dim); }
/// For memref.alloc, memref.alloca and gpu.alloc.
void tt_emit_allocation(emitter *e, tt_op *op);
/// Whether one place in its function serves a memref.alloca, each time that it runs.
bool tt_has_fixed_slot(const tt_op *alloca);
/// Such a place. Unlike a stack slot, it outlives a stretch.
part tt_buffer_slot(emitter *e, int64_t bytes);
/// The buffer that a memref is a view of.
tt_value *tt_whole_of(tt_value *memref);
/// The broadcast pointer, if `pointers` are that plus 0, 1, 2 and so on. Otherwise NULL.
tt_value *tt_start_of_run(const tt_value *pointers);
part tt_allocate_on_device(emitter *e, const tt_op *op, part bytes);
part tt_rank_part(emitter *e, const tt_value *memref);
/// The address of the element of a memref at `indices`.
part tt_element_address(emitter *e, const tt_value *memref, const part *indices);

#endif
