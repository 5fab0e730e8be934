// A compound op, such as tensor.gather or affine.parallel, means the plainer ops that it expands to. It is read,
// verified and printed as any other, but the interpreter and the pipelines know only its expansion.

#ifndef TT_IR_DIALECT_COMPOUND_H
#define TT_IR_DIALECT_COMPOUND_H

#include "tt/IR/Op.h"

bool tt_is_compound(const tt_op *op);
/// The op is valid, and is erased. Its expansion has no compound ops but those from its regions.
void tt_expand_compound(tt_op *op);
/// `function` if its module has no compound ops, else its twin in an expanded copy that lies in the module's arena.
tt_op *tt_expanded_twin(tt_op *function);

#endif
