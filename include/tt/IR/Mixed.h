// Indices that are each either a number or a value, such as the sizes of a slice. An op stores a list of them as a
// group of operands, and an attribute that has TT_DYNAMIC where an operand belongs.

#ifndef TT_IR_MIXED_H
#define TT_IR_MIXED_H

#include "tt/IR/Op.h"

typedef struct tt_mixed {
  tt_value *value; // NULL for a number
  int64_t number;  // TT_DYNAMIC for a value
} tt_mixed;

typedef struct tt_mixed_list {
  int count;
  tt_mixed at[TT_MAX_DIMS];
} tt_mixed_list;

#define TT_MIXED(...) ((tt_mixed_list){sizeof((tt_mixed[]){__VA_ARGS__}) / sizeof(tt_mixed), {__VA_ARGS__}})

static inline tt_mixed tt_static(int64_t number) { return (tt_mixed){NULL, number}; }
static inline tt_mixed tt_dynamic(tt_value *value) { return (tt_mixed){value, TT_DYNAMIC}; }
/// A number if `value` is a constant.
tt_mixed tt_mixed_of(tt_value *value);
static inline tt_mixed tt_mixed_folded(tt_mixed m) { return m.value ? tt_mixed_of(m.value) : m; }
// These two look through constants.
bool tt_mixed_equal(tt_mixed a, tt_mixed b);
static inline bool tt_mixed_is(tt_mixed m, int64_t number) { return tt_mixed_folded(m).number == number; }

static inline void tt_mixed_push(tt_mixed_list *list, tt_mixed m) { list->at[list->count++] = m; }
/// Takes the next of `values` for each number that is TT_DYNAMIC.
tt_mixed_list tt_mixed_list_of(tt_ints numbers, tt_values values);
/// Constants become numbers.
tt_mixed_list tt_mixed_values(tt_values values);
tt_mixed_list tt_mixed_repeat(int count, int64_t number);
/// The numbers, as a shape, and the values alone. Both lie in the module's arena.
tt_ints tt_static_part(tt_module *module, const tt_mixed_list *list);
tt_values tt_dynamic_part(tt_module *module, const tt_mixed_list *list);

// For a group of operands that is declared Mixed.
tt_mixed_list tt_mixed_operands(const tt_op *op, int group);
void tt_set_mixed_operands(tt_op *op, int group, const tt_mixed_list *list);
void tt_state_set_mixed(tt_module *module, tt_op_state *state, int group, const tt_mixed_list *list);

#endif
