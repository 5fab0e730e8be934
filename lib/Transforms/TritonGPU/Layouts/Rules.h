// How the layouts of an op's operands and results depend on each other. An op that may take other layouts has a main
// one, which is that of its largest tensors, and at most one more, which is derived from it.

#ifndef TT_LAYOUTS_RULES_H
#define TT_LAYOUTS_RULES_H

#include "tt/IR/Op.h"

/// Marks a tt.reduce whose results stay dealt out to the lanes, and which therefore keeps its layouts.
#define TT_DEALT_ATTR "ttg.dealt"

typedef enum tt_layout_rule {
  TT_RULE_FIXED, // it keeps the layouts that it has
  TT_RULE_SAME,
  TT_RULE_DERIVES_OPERANDS,
  TT_RULE_DERIVES_RESULTS,
} tt_layout_rule;

tt_layout_rule tt_layout_rule_of(const tt_op *op);
/// Whether an operand may have any layout, whatever the others have.
bool tt_takes_any_layout(const tt_op *op, int operand);
/// The type of a tensor in the main layout, or NULL if the op has none.
tt_type *tt_main_type(const tt_op *op);

/// NULL if the derived side is a scalar.
tt_attr *tt_derived_layout(const tt_op *op, tt_attr *main);
/// The main layout that gives `derived`. NULL for a broadcast or a reduction, where many do.
tt_attr *tt_main_layout(const tt_op *op, tt_attr *derived);
/// One of a reduction's many: the lanes that hold copies of the result divide the axis.
tt_attr *tt_widened_layout(const tt_op *reduce, tt_attr *derived);
/// `main` if the op can work in it, else a similar layout in which it can.
tt_attr *tt_fit_layout(const tt_op *op, tt_attr *main);

/// Whether the function is at TritonGPU level. Passes that improve layouts leave any other alone.
bool tt_has_layouts(const tt_op *function);
/// Gives a value another encoding, and with it the attribute of the constant that defines it.
void tt_set_encoding(tt_value *value, tt_attr *encoding);
/// Gives an op's result another layout, and converts it back for its users.
void tt_impose_result_layout(tt_value *result, tt_attr *encoding);
/// Converts each tensor operand to the layout that goes with `main`, and each result back to what its users expect.
void tt_impose_layout(tt_op *op, tt_attr *main);

#endif
