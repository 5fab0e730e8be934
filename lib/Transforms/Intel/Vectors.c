// Changes the types in which ops and control flow work, and joins vectors. Conversions between neighbours fold away
// later.

#include "Vectors.h"

#include "tt/Analysis/ControlFlow.h"

tt_value *tt_in_form(tt_builder *b, const tt_vector_form *form, tt_value *value) {
  return tt_form_changes(form, value) ? form->convert(b, value, form->type_of(value->type)) : value;
}

void tt_define_in_form(const tt_vector_form *form, tt_value *value) {
  if (!tt_form_changes(form, value))
    return;
  tt_builder b = tt_builder_after_value(value);
  tt_value *old = tt_create_value(b.module, value->type);
  tt_replace_all_uses(value, old);
  value->type = form->type_of(value->type);
  tt_replace_all_uses(old, form->convert(&b, value, old->type));
}

void tt_compute_in_form(const tt_vector_form *form, tt_op *op) {
  tt_builder b = tt_builder_before(op);
  for (int i = 0; i < op->num_operands; i++)
    tt_set_operand(op, i, tt_in_form(&b, form, op->operands[i]));
  for (int i = 0; i < op->num_results; i++)
    tt_define_in_form(form, op->results[i]);
}

void tt_pass_in_form(const tt_vector_form *form, tt_op *function, tt_arena *arena) {
  tt_map changed = {.arena = arena};
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    for (int i = 0; i < (*op)->num_operands; i++) {
      tt_flow flow = tt_form_changes(form, (*op)->operands[i]) ? tt_flow_of(*op, i) : (tt_flow){0};
      if (!flow.count)
        continue;
      tt_builder b = tt_builder_before(*op);
      tt_set_operand(*op, i, tt_in_form(&b, form, (*op)->operands[i]));
      for (int t = 0; t < flow.count; t++) {
        if (!tt_map_get(&changed, flow.targets[t]))
          tt_define_in_form(form, flow.targets[t]);
        tt_map_put(&changed, flow.targets[t], *op);
      }
    }
  }
}

tt_value *tt_join_vectors(tt_builder *b, tt_value **parts, int64_t count, tt_arena *arena) {
  int64_t length = parts[0]->type->num_elements, *order = TT_NEW_ARRAY(arena, int64_t, count * length);
  for (int64_t i = 0; i < count * length; i++)
    order[i] = i;
  for (int64_t gap = 1; gap < count; gap *= 2)
    for (int64_t i = 0; i + gap < count; i += 2 * gap)
      parts[i] =
          tt_vector_shuffle(b, parts[i], parts[i + gap], (tt_ints){order, (int)(length * TT_MIN(2 * gap, count - i))});
  return *parts;
}
