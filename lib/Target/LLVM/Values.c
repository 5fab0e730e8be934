// Maps the values of the IR to lanes, and lanes to the words that cross a branch or a call.

#include "Emit.h"

tt_scalar_type tt_lane_scalar(tt_type *type) {
  return type->kind == TT_TYPE_TENSOR_MAP ? (tt_scalar_type){TT_INTEGER, 64} : tt_element_type(type)->scalar;
}

tt_node **tt_define_lanes(tt_emitter *e, const tt_value *value) {
  return e->lanes[value->id] = TT_NEW_ARRAY(e->arena, tt_node *, tt_lane_count(value));
}

static int lanes_per_word(tt_type *type) {
  int width = tt_lane_scalar(type).width;
  return (width == 8 || width == 16) && type->num_elements % (32 / width) == 0 ? 32 / width : 1;
}

static tt_ll_type word_type(tt_type *type) {
  return lanes_per_word(type) > 1 ? 32 : tt_ll_type_of(tt_lane_scalar(type));
}

int tt_word_count(const tt_value *value) { return tt_lane_count(value) / lanes_per_word(value->type); }
tt_ll_type tt_word_type(const tt_value *value) { return word_type(value->type); }

tt_node **tt_words(tt_emitter *e, const tt_value *value) {
  int count = tt_word_count(value), lanes = lanes_per_word(value->type);
  tt_node **words = TT_NEW_ARRAY(e->arena, tt_node *, count);
  for (int i = 0; i < count; i++)
    words[i] = lanes > 1 ? tt_ll_gather_bytes(e->g, tt_ll_pack(e->g, tt_lanes(e, value) + i * lanes, lanes))
                         : tt_ll_as(e->g, tt_lanes(e, value)[i], tt_word_type(value));
  return words;
}

void tt_define_words(tt_emitter *e, const tt_value *value, tt_node *const *words) {
  int count = lanes_per_word(value->type);
  tt_node **lanes = tt_define_lanes(e, value);
  for (int i = 0; i < tt_word_count(value); i++)
    tt_ll_unpack(e->g, words[i], lanes + i * count, count);
}

tt_node **tt_all_words(tt_emitter *e, tt_values values) {
  tt_node **all = NULL;
  for (int i = 0; i < values.count; i++) {
    tt_node **words = tt_words(e, values.at[i]);
    for (int j = 0; j < tt_word_count(values.at[i]); j++)
      arrput(all, words[j]);
  }
  return all;
}

tt_ll_type *tt_all_word_types(tt_types types) {
  tt_ll_type *all = NULL;
  for (int i = 0; i < types.count; i++)
    for (int j = 0; j < types.at[i]->num_elements / lanes_per_word(types.at[i]); j++)
      arrput(all, word_type(types.at[i]));
  return all;
}

void tt_define_all_words(tt_emitter *e, tt_values values, tt_node *const *words) {
  for (int i = 0; i < values.count; words += tt_word_count(values.at[i++]))
    tt_define_words(e, values.at[i], words);
}
