// Writes one PTX statement as inline assembly in the graph. Declare the results, write the text, then finish.

#ifndef TT_TARGET_NVIDIA_ASSEMBLY_H
#define TT_TARGET_NVIDIA_ASSEMBLY_H

#include "tt/Target/LLVM/Graph.h"

typedef struct tt_asm {
  tt_graph *g;
  tt_text text, constraints;
  tt_ll_type *results;
  tt_node **inputs;
} tt_asm;

void tt_asm_add_results(tt_asm *a, int count, tt_ll_type type);
/// Gives the results from `first` on a value before the statement.
void tt_asm_tie(tt_asm *a, int first, int count, tt_node *const *values);

/// Appends text, in which these take arguments:
///   %s  a string                      %v  a node; %n keeps even a constant in a register
///   %d  an int                        %a  a node, as an address in brackets
///   %p  an i1 node or NULL, as guard  %l  a count and nodes, as a list in braces
/// and %r is the list of results. $0 is the first result, and %% a percent sign.
void tt_asm_write(tt_asm *a, const char *format, ...);
/// Fills `results`, if there are any, and frees `a`.
void tt_asm_finish(tt_asm *a, tt_ll_effect effect, tt_node **results);

/// A whole statement with at most one result.
tt_node *tt_asm_statement(tt_graph *g, tt_ll_type result, tt_ll_effect effect, const char *format, ...);
/// The callee, for tt_ll_call, that runs any assembly.
const char *tt_asm_callee(tt_graph *g, tt_ll_effect effect, const char *text, const char *constraints);

#endif
