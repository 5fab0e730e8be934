// The pieces of syntax that the loops and conditions of several dialects share.

#ifndef TT_IR_DIALECT_LOOPSYNTAX_H
#define TT_IR_DIALECT_LOOPSYNTAX_H

#include "tt/IR/Syntax.h"

/// Reads `(%argument = %init, ...)`, and appends the arguments without their types.
tt_values tt_parse_assignments(tt_parser *p, tt_arguments *arguments);
void tt_type_assignments(tt_parser *p, tt_values inits, tt_types types, tt_argument *arguments);
/// `head` includes the opening parenthesis.
void tt_print_assignments(tt_printer *p, const char *head, tt_value *const *arguments, tt_values inits);
/// An optional `-> types`.
void tt_parse_results(tt_parser *p, tt_op_state *state);
void tt_print_results(tt_printer *p, const tt_op *op);
/// A region whose terminator is left out if it yields nothing.
void tt_parse_body(tt_parser *p, tt_region *region, tt_arguments arguments, int terminator);
void tt_print_body(tt_printer *p, const char *head, const tt_region *region);
/// `(%i, %j)`, as arguments and as operands, all of them indices.
tt_arguments tt_parse_counters(tt_parser *p);
tt_values tt_parse_index_list(tt_parser *p);
/// `head`, then the values in parentheses.
void tt_print_list(tt_printer *p, const char *head, tt_values values);
/// `(%i, %j) = (lower) to (upper) step (step)`, for an op whose first three groups are those.
tt_arguments tt_parse_nest(tt_parser *p, tt_op_state *state);
void tt_print_nest(tt_printer *p, const tt_op *op);

#endif
