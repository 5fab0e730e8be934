// Where loops, conditions and branches pass their operands.

#ifndef TT_ANALYSIS_CONTROLFLOW_H
#define TT_ANALYSIS_CONTROLFLOW_H

#include "tt/IR/Op.h"

/// The block arguments and results that an operand may become. It has none unless its op only passes it on.
typedef struct tt_flow {
  int count;
  tt_value *targets[2];
} tt_flow;

tt_flow tt_flow_of(const tt_op *op, int operand);

#endif
