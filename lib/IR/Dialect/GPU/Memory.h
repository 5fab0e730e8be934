// The syntax and rules of the memory that gpu.func and gpu.launch give to their bodies.

#ifndef TT_IR_DIALECT_GPU_MEMORY_H
#define TT_IR_DIALECT_GPU_MEMORY_H

#include "tt/IR/Syntax.h"

/// `workgroup(%x : type, ...) private(...)`, each optional.
void tt_parse_gpu_memory(tt_parser *p, tt_op_state *state, tt_arguments *arguments);
void tt_print_gpu_memory(tt_printer *p, const tt_op *op);
/// Adds to `arguments` the types of the memrefs that follow them in the body.
bool tt_check_gpu_memory(const tt_op *op, tt_types *arguments);

#endif
