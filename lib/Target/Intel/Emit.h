// From thread level to the spirv dialect. The shared emitter makes a graph of each kernel, with the help of the Emit
// files, and Instructions.c turns its live nodes into ops. Those that return a bool have reported an error if it is
// false.
//
// In the graph, a call of "@spirv.NAME" is that op, and its `suffix` holds the op's attributes, with spaces between. A
// call of any other name is imported from the driver. A type that has no number is a vector in LLVM's spelling, or a
// pointer in MLIR's. An address in shared memory is an offset into the kernel's variable.

#ifndef TT_TARGET_INTEL_EMIT_H
#define TT_TARGET_INTEL_EMIT_H

#include "Modules.h"
#include "tt/Target/LLVM/Emitter.h"

#define TT_GLOBAL_BYTES "!spirv.ptr<i8, CrossWorkgroup>"
/// The names of the parameters that a kernel may have after its own: see tt/Support/Assertion.h.
#define TT_ASSERTION_NAME "%assertion"
#define TT_SHARED_NAME "%shared"
/// A thread's variable that is 0 once it has failed an assertion.
#define TT_SOUND_NAME "%sound"

typedef struct tt_conversion {
  tt_op *module;  // the spirv.module
  tt_map spelled; // a type's text, as an attribute -> the type
  tt_map symbols; // a name, as an attribute -> the variable or the imported function
  tt_op *scanned; // the function that `asserts` is about
  bool asserts;
  tt_op *searched; // the function that `multiplies` is about
  bool multiplies;
  tt_map formats; // a text, as an attribute -> the name of its variable
  int format_count;
} tt_conversion;

static inline tt_conversion *tt_conversion_of(const tt_emitter *e) { return e->target->state; }

/// A graph's `chip` is a capability of tt/Support/Chip.h.
tt_llvm_target tt_intel_target(int chip, tt_conversion *conversion);

// Nodes

/// `attributes` may be NULL.
tt_node *tt_intel_op(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *name, const char *attributes,
                     int count, tt_node *const *operands);
/// Calls a function of the driver, such as "__builtin_IB_subgroup_block_read_flat_u16_m8k16v2". Its result is `length`
/// elements, for tt_ll_elements, or nothing if `element` is TT_LL_VOID. tt_ll_vector makes a vector operand. A call
/// that TT_LL_READS stays where it is, as a subgroup's must, but is dropped if it is unused.
tt_node *tt_intel_call(tt_graph *g, tt_ll_type element, int length, tt_ll_effect effect, const char *name, int count,
                       tt_node *const *operands);
/// A pointer to `length` elements at an address in global memory, or at an offset in shared memory.
tt_node *tt_intel_pointer(tt_emitter *e, int space, tt_node *address, tt_ll_type element, int length);
/// The address of a global variable, which is declared the first time. The attributes may be NULL.
tt_node *tt_intel_variable(tt_emitter *e, const char *name, tt_type *pointee, const char *storage_class,
                           tt_attr *attrs);
/// One dimension of a built-in vector, such as "WorkgroupId", as an i32. For a scalar, `dim` is -1.
tt_node *tt_intel_built_in(tt_emitter *e, const char *name, int dim);
/// Whether the thread has failed no assertion, without which it must leave global memory alone.
tt_node *tt_intel_is_sound(tt_emitter *e);

void tt_intel_emit_private_memory(tt_emitter *e, tt_op *op);
bool tt_intel_emit_global(tt_emitter *e, tt_op *op, tt_op *global);
bool tt_intel_emit_load(tt_emitter *e, tt_op *op);
bool tt_intel_emit_store(tt_emitter *e, tt_op *op);
bool tt_intel_emit_atomic(tt_emitter *e, tt_op *op);
int tt_intel_words_per_phi(tt_emitter *e, const tt_value *value);
void tt_intel_emit_dpas(tt_emitter *e, tt_op *op);
void tt_intel_emit_block_load(tt_emitter *e, tt_op *op);
bool tt_intel_emit_printf(tt_emitter *e, tt_op *op);
void tt_intel_emit_assert(tt_emitter *e, tt_op *op);

tt_ll_arithmetic tt_intel_arithmetic(void);
bool tt_intel_emit_library_call(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result);
/// A function that OpenCL lacks, by its name in OCML, or NULL.
tt_node *tt_intel_special_function(tt_graph *g, const char *name, tt_node *const *x);

// Ops

/// The bits of the SPIR-V integer that holds one of `width` bits, with zeros above.
static inline int tt_container_bits(int width) { return width <= 8 ? 8 : width <= 16 ? 16 : width <= 32 ? 32 : 64; }
/// A vector, unless `length` is 1. What SPIR-V lacks is an integer.
tt_type *tt_intel_type(tt_context *ctx, tt_ll_type element, int length);
tt_op *tt_build_spirv(tt_builder *b, int kind, tt_op_state state);
/// Fills an empty spirv.func from the live nodes of `e->g`. `inputs` gets the built-in variables that it reads.
bool tt_build_instructions(tt_emitter *e, tt_op *function, tt_attr ***inputs);

#endif
