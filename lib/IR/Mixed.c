// Lists of indices that are numbers or values.

#include "tt/IR/Mixed.h"

#include "tt/IR/Queries.h"

tt_mixed tt_mixed_of(tt_value *value) {
  int64_t number;
  return tt_match_int(value, &number) && number != TT_DYNAMIC ? tt_static(number) : tt_dynamic(value);
}

bool tt_mixed_equal(tt_mixed a, tt_mixed b) {
  a = tt_mixed_folded(a);
  b = tt_mixed_folded(b);
  return a.value == b.value && a.number == b.number;
}

tt_mixed_list tt_mixed_list_of(tt_ints numbers, tt_values values) {
  tt_mixed_list list;
  list.count = numbers.count;
  for (int i = 0, next = 0; i < numbers.count; i++)
    list.at[i] = numbers.at[i] == TT_DYNAMIC ? tt_dynamic(values.at[next++]) : tt_static(numbers.at[i]);
  return list;
}

tt_mixed_list tt_mixed_values(tt_values values) {
  tt_mixed_list list = {0};
  for (int i = 0; i < values.count; i++)
    tt_mixed_push(&list, tt_mixed_of(values.at[i]));
  return list;
}

tt_mixed_list tt_mixed_repeat(int count, int64_t number) {
  tt_mixed_list list = {0};
  while (list.count < count)
    tt_mixed_push(&list, tt_static(number));
  return list;
}

tt_ints tt_static_part(tt_module *module, const tt_mixed_list *list) {
  int64_t *numbers = TT_NEW_ARRAY(&module->arena, int64_t, list->count);
  for (int i = 0; i < list->count; i++)
    numbers[i] = list->at[i].value ? TT_DYNAMIC : list->at[i].number;
  return (tt_ints){numbers, list->count};
}

tt_values tt_dynamic_part(tt_module *module, const tt_mixed_list *list) {
  int count = 0;
  for (int i = 0; i < list->count; i++)
    count += list->at[i].value != NULL;
  tt_value **values = TT_NEW_ARRAY(&module->arena, tt_value *, count), **end = values;
  for (int i = 0; i < list->count; i++)
    if (list->at[i].value)
      *end++ = list->at[i].value;
  return (tt_values){values, count};
}

static int prop_of(tt_op_info *info, int group) { return info->groups[group].statics - 1; }

tt_mixed_list tt_mixed_operands(const tt_op *op, int group) {
  return tt_mixed_list_of(tt_attr_ints(op->props[prop_of(op->info, group)]), tt_operand_group(op, group));
}

void tt_set_mixed_operands(tt_op *op, int group, const tt_mixed_list *list) {
  op->props[prop_of(op->info, group)] = tt_int_array_attr(tt_i64(tt_op_context(op)), tt_static_part(op->module, list));
  tt_set_operand_group(op, group, tt_dynamic_part(op->module, list));
}

void tt_state_set_mixed(tt_module *module, tt_op_state *state, int group, const tt_mixed_list *list) {
  state->props[prop_of(state->info, group)] = tt_int_array_attr(tt_i64(module->ctx), tt_static_part(module, list));
  state->groups[group] = tt_dynamic_part(module, list);
}
