// Turns the thread-level functions of a gpu.module into LLVM IR. A value is an array of graph nodes, one for each lane
// of its vector. This part knows functions, control flow, arithmetic and vectors; a target emits all else.

#ifndef TT_TARGET_LLVM_EMITTER_H
#define TT_TARGET_LLVM_EMITTER_H

#include "tt/IR/Dialect/SIMT.h"
#include "tt/Target/LLVM/Graph.h"

typedef struct tt_emitter tt_emitter;

typedef struct tt_llvm_target {
  tt_ll_arithmetic arithmetic;
  int chip;
  const char *prelude;           // the triple, and globals
  const char *kernel_convention; // LLVM's name for it
  const char *tensor_map;        // the type and attributes of such a parameter
  const char *global_pointer;    // the type of such a parameter, or NULL to pass it as an integer
  void (*print_kernel_attributes)(tt_op *kernel, tt_text *out);
  /// Reports an error for an op that it cannot emit.
  bool (*emit_op)(tt_emitter *e, tt_op *op);
  /// Optional. Computes one lane of a tt.extern_elementwise, or leaves `*result` NULL to have the symbol called.
  bool (*emit_library_call)(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result);
  /// Optional. Appends the function that was just printed as the target's own assembly, or returns false.
  bool (*write_assembly)(tt_emitter *e, tt_text *out);
  /// For a target without LLVM: takes the graph of each function, which is then not printed.
  bool (*write_function)(tt_emitter *e);
  /// For such a target too: emits a simt.global_memory, given its memref.global.
  bool (*emit_global)(tt_emitter *e, tt_op *op, tt_op *global);
  /// Optional. How many words of a value share a phi, as a vector, so that they stay in consecutive registers.
  int (*words_per_phi)(tt_emitter *e, const tt_value *value);
  void *state; // the target's own
} tt_llvm_target;

/// A function that a library must define.
typedef struct tt_llvm_import {
  const char *name;
  tt_op *op; // that calls it
} tt_llvm_import;

/// The contents of a global that the text only declares. Large ones do not pass through the text or the optimizer.
typedef struct tt_llvm_data {
  const char *name, *bytes;
  size_t size;
} tt_llvm_data;

/// Free with tt_llvm_module_free.
typedef struct tt_llvm_module {
  tt_op *op;
  tt_text text;
  tt_llvm_import *imports; // stb_ds
  tt_text assembly;        // of all functions, unless LLVM is needed
  bool needs_llvm;
  tt_llvm_data *data; // stb_ds
} tt_llvm_module;

struct tt_emitter {
  const tt_llvm_target *target;
  tt_arena *arena;
  tt_graph *g;
  tt_op *function;
  tt_node ***lanes; // by value id
  tt_text globals;  // printed after the functions
  tt_llvm_module *module;
  tt_map declared; // callee's name, as an attribute -> its declaration
  int node_count;
  int name_count; // for the names of globals, which start with a $
  bool failed;
};

bool tt_llvm_emit(tt_op *gpu_module, const tt_llvm_target *target, tt_llvm_module *module);
void tt_llvm_module_free(tt_llvm_module *module);
/// The name of a function in the machine code, where fewer characters are allowed.
const char *tt_llvm_symbol(tt_arena *arena, const char *name);

// For targets

static inline int tt_lane_count(const tt_value *value) { return (int)value->type->num_elements; }
/// An address in shared memory has 32 bits, and any other 64.
tt_scalar_type tt_lane_scalar(tt_type *type);
static inline tt_ll_type tt_lane_type(const tt_value *value) { return tt_ll_type_of(tt_lane_scalar(value->type)); }
static inline tt_node **tt_lanes(const tt_emitter *e, const tt_value *value) { return e->lanes[value->id]; }
/// A scalar stands for all lanes.
static inline tt_node *tt_lane(const tt_emitter *e, const tt_value *value, int lane) {
  return e->lanes[value->id][tt_is_vector(value->type) ? lane : 0];
}
/// Returns the value's lanes, to be filled in.
tt_node **tt_define_lanes(tt_emitter *e, const tt_value *value);

/// A value as a register holds it: lanes of 8 or 16 bits that fill 32-bit words are packed into them.
int tt_word_count(const tt_value *value);
tt_ll_type tt_word_type(const tt_value *value);
tt_node **tt_words(tt_emitter *e, const tt_value *value);
void tt_define_words(tt_emitter *e, const tt_value *value, tt_node *const *words);

/// Gives an i32 or a float as another lane of the warp has it.
typedef tt_node *tt_word_mover(tt_graph *g, tt_shuffle_mode mode, tt_node *word, tt_node *lane);
/// Emits a simt.shuffle of any type.
void tt_emit_shuffle(tt_emitter *e, tt_op *op, tt_word_mover *move);
/// The same, with `lane` in place of the op's own.
void tt_emit_shuffle_by(tt_emitter *e, tt_op *op, tt_node *lane, tt_word_mover *move);

/// What a cf.assert says when it fails, with its place.
const char *tt_assertion_text(tt_emitter *e, const tt_op *op);
/// Defines a constant string, and returns a generic pointer to it as an operand's text.
const char *tt_define_string(tt_emitter *e, const char *string);

#endif
