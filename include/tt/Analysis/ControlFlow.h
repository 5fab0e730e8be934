// Where loops, conditions and branches pass their operands, and how far each reaches in the text.

#ifndef TT_ANALYSIS_CONTROLFLOW_H
#define TT_ANALYSIS_CONTROLFLOW_H

#include "tt/IR/Op.h"

/// The block arguments and results that an operand may become. It has none unless its op only passes it on.
typedef struct tt_flow {
  int count;
  tt_value *targets[2];
} tt_flow;

tt_flow tt_flow_of(const tt_op *op, int operand);

/// Places in a function's text, by op id. The function itself has place 0.
typedef struct tt_op_places {
  TT_TABLE(int) first; // the op's own
  TT_TABLE(int) last;  // that of the last op within it
} tt_op_places;

tt_op_places tt_number_ops(tt_op *function, tt_arena *arena);

#endif
