// Bufferization gives each tensor a place in a buffer, in one walk through a function.
//
// An op that makes a tensor from a destination writes in the destination's place, unless that would change a tensor
// that is still to be read. Every such tensor was defined earlier and so has its place already: the decision is final,
// and the op is rewritten at once. The ops on tensors stay until the walk ends, as the facts refer to them.
//
// A buffer belongs to one block, which frees it or hands it over whole: to a result of its op, to a loop whose tensors
// change shape, or to the caller. docs/bufferization.md has the rules.

#ifndef TT_TRANSFORMS_LINALG_BUFFERIZE_H
#define TT_TRANSFORMS_LINALG_BUFFERIZE_H

#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Linalg/Passes.h"

typedef struct tensor tensor;

/// Roots that may be the same buffer, since a branch chose between them. A tree of merged groups.
typedef struct alias_group {
  struct alias_group *merged_into;
  tensor *live, *last_live; // those that may still be read
  int last_use;
  bool written;
  bool frozen; // an op that is not followed has seen it, so it must not change
} alias_group;

/// A whole buffer.
typedef struct buffer_root {
  alias_group *group;
  tt_block *block; // within which it is valid; NULL if it outlives the function
  bool owned;      // for as long as `block` has to free it
  bool is_choice;
} buffer_root;

/// A root, or a slice or reshape of another place.
typedef struct place {
  buffer_root *root;
  const struct place *parent;
  int depth;
  const tt_op *slice; // NULL for a root or a reshape
  tt_type *type;      // of the tensor
  tt_value *buffer;   // as it was first seen
} place;

typedef struct storage {
  tt_value *buffer; // of the tensor's shape
  const place *place;
  const tt_op *writer; // the function or parallel loop whose own ops may write here; NULL if none may
} storage;

/// A use that needs a tensor's elements.
typedef struct tensor_read {
  struct tensor_read *next;
  const tt_op *op;
  int operand;
  int until;         // the last position at which it may happen
  const tt_op *loop; // the outermost that repeats the read but not the tensor's definition, or NULL
} tensor_read;

/// Where a chain of destinations starts, and the use that leads on from there.
typedef struct origin {
  tt_value *value;
  tt_op *user;
  int operand;
} origin;

struct tensor {
  tt_value *value;
  origin origin;
  tensor_read *reads;
  int last_read, last_use;
  storage storage;
  bool undefined; // it has no elements worth keeping
  bool foreign;   // its op stays as it is
  tensor *next_live;
};

typedef struct op_facts {
  int begin, end; // positions, with those of the ops within between them
  int num_operands;
  bool *copied; // for each operand, whether it got a new buffer
  /// For each operand that a loop carries in one buffer throughout, the result that ends up there.
  tt_value **slots;
  tt_op *round_trip;                // of a cast that tt_prepare_tensors added: the insert_slice that ends the trip
  struct function_summary *summary; // of a function
} op_facts;

/// What a function does with its tensors.
typedef struct function_summary {
  tt_op *op;
  tt_type *signature; // on tensors
  tt_type **parameters;
  bool *reads, *writes; // for each parameter
  int *same_as;         // for each result, the parameter whose buffer it is, or -1
  bool called, recursive, started, finished;
} function_summary;

/// What the functions of one module share.
typedef struct module_state {
  tt_map functions; // summaries, by symbol attribute
  tt_map symbols;   // the names in use
  tt_map globals;   // names, by dense attribute
  int num_names;
  tt_op **loads;    // the memref.get_global ops of constants
  tt_attr **loaded; // and their values
} module_state;

/// Zeroed records by the id of an op or value. Only the pages that are used exist, so it suits one function of many.
typedef struct id_table {
  int num_pages;
  char **pages;
} id_table;

typedef struct bufferizer {
  tt_arena *arena;
  const tt_linalg_comprehensive_module_bufferize_options *options;
  module_state *module; // NULL to leave signatures, calls and constants alone
  uint64_t random;
  id_table ops, tensors;

  // Of the function at hand.
  tt_op *function;
  const tt_op *scope; // the function, or the innermost op that may run its body in parallel
  bool writes_memrefs;
  const tt_op *unranked_copy; // the first op that needs one, which cannot be made
  int now;
  const place **claimed; // what the op at hand is going to write
  tt_op **replaced;      // erased at the end
  tt_op **stripped;      // lose their tensor operands, arguments and results at the end
  storage *owned;        // the buffers that a block has to free or hand over
} bufferizer;

// Uses.c

static inline bool tt_holds_tensor(const tt_value *value) { return tt_is_any_tensor(value->type); }
bool tt_touches_tensors(const tt_op *op);
void *tt_record_of(id_table *table, tt_arena *arena, int id, size_t size);
op_facts *tt_facts_of(bufferizer *z, const tt_op *op);
tensor *tt_tensor_of(bufferizer *z, tt_value *value);
/// NULL unless `op` is a call of a function that is bufferized too.
function_summary *tt_callee_of(const bufferizer *z, const tt_op *op);
/// Whether the op's last operands are carried through its body, as those of scf.for are.
bool tt_is_counted_loop(const tt_op *op);
/// Whether the op runs one of its regions once, and its results are what that yields.
bool tt_is_choice_op(const tt_op *op);
static inline int tt_last_group_start(const tt_op *op) { return op->group_starts[op->info->num_operand_groups - 1]; }
/// The argument that stands for a loop's operand in its first region.
tt_value *tt_carried_arg(const tt_op *loop, int operand);
/// The result that an op makes from an operand as its destination, else NULL.
tt_value *tt_result_in(const tt_op *op, int operand);
/// Whether an op needs the elements of an operand.
bool tt_reads_operand(bufferizer *z, const tt_op *op, int operand);
/// Numbers the function's ops, and finds the origins of its tensors and the slots of its loops. It may be run again.
void tt_find_origins(bufferizer *z);
void tt_find_reads(bufferizer *z);

// Places.c

/// True by chance if there is a seed.
bool tt_fuzzer_says(bufferizer *z);
/// Any tensor has one: that of a foreign tensor is read-only.
storage tt_storage_of(bufferizer *z, tt_value *value);
void tt_bind_tensor(bufferizer *z, tt_value *value, storage s);
/// A root that is only borrowed, and valid within `block`.
storage tt_borrowed_storage(bufferizer *z, tt_value *buffer, tt_block *block, bool writable);
/// A root that the block of `buffer` has to free.
storage tt_owned_storage(bufferizer *z, tt_value *buffer);
storage tt_choice_storage(bufferizer *z, tt_value *buffer, int count, const storage *alternatives);
/// A new buffer for `value`, into which its elements are copied if `keep`.
storage tt_new_storage(bufferizer *z, tt_builder *b, tt_value *value, bool keep);
const place *tt_sliced_place(bufferizer *z, const place *whole, const tt_op *slice, tt_value *buffer);
const place *tt_reshaped_place(bufferizer *z, const place *source, tt_type *type, tt_value *buffer);
alias_group *tt_group_of(const place *p);
bool tt_same_place(const place *a, const place *b);
bool tt_places_overlap(const place *a, const place *b);
static inline bool tt_is_whole_place(const place *p) { return !p->depth || (p->depth == 1 && !p->slice); }
/// Whether `op`, for its destination `operand`, may write in `s`: in all of it, or in the op's slice if it has one.
bool tt_may_write(bufferizer *z, const tt_op *op, int operand, storage s);
/// Notes that the op at hand writes in `s`.
storage tt_claim(bufferizer *z, storage s);
static inline void tt_clear_claims(bufferizer *z) {
  if (z->claimed)
    arrdeln(z->claimed, 0, arrlen(z->claimed));
}
/// The operand's own storage if the op may write there, else a new one.
storage tt_destination(bufferizer *z, tt_builder *b, tt_op *op, int operand);
/// A row-major buffer with the elements of `value`, which the current block no longer frees. It is the tensor's own
/// buffer if `last_use` and the block owns that.
tt_value *tt_hand_over(bufferizer *z, tt_builder *b, tt_value *value, bool last_use);

/// The memref for a tensor type: row-major, or with any strides.
tt_type *tt_memref_for(tt_type *tensor_type, bool any_strides);
/// Casts a buffer to the sizes that a tensor type knows.
tt_value *tt_cast_like(tt_builder *b, tt_value *buffer, tt_type *tensor_type);
/// Whether a cast from one memref type to the other is right for every buffer.
bool tt_always_fits(tt_type *from, tt_type *to);

// Prepare.c

/// Leaves tensors only in regions of one block.
bool tt_remove_branches(bufferizer *z);
/// Makes the last rewrites on tensors, and finds the facts that the walk needs.
void tt_prepare_tensors(bufferizer *z);

// Ops.c and Regions.c

/// Rewrites the ops of a block but for its terminator, which is left to the op that holds the block.
bool tt_bufferize_block(bufferizer *z, tt_block *block);
/// Rewrites any op, and those within it.
bool tt_bufferize_op(bufferizer *z, tt_op *op);
bool tt_bufferize_choice(bufferizer *z, tt_op *op);
bool tt_bufferize_loop(bufferizer *z, tt_op *op);
bool tt_bufferize_while(bufferizer *z, tt_op *op);
/// For any other op. Its regions may run in parallel, for all that is known.
bool tt_bufferize_regions(bufferizer *z, tt_op *op);

// Functions.c

/// The summary that holds until the function is bufferized: it reads all parameters, and returns new buffers.
function_summary *tt_declare_function(bufferizer *z, tt_op *function);
bool tt_bufferize_call(bufferizer *z, tt_builder *b, tt_op *call);
/// `summary` is NULL to leave the signature alone.
bool tt_bufferize_function(bufferizer *z, tt_op *function, function_summary *summary);

// Passes.c

/// The buffer of a global that holds `value`. The global itself is made later, if the buffer is used.
tt_value *tt_constant_buffer(bufferizer *z, tt_builder *b, tt_attr *value);

// Deallocate.c

/// Erases the ops on tensors, and frees each owned buffer after its last use.
void tt_finish_function(bufferizer *z);

// HoistAllocations.c

/// The only memref.dealloc of a buffer, if that is in the block that allocates it.
tt_op *tt_local_dealloc(const tt_op *alloc);

#endif
