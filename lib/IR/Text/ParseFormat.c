// Reads an op by its declared format. The types that the text leaves out follow from the op's type rules.

#include "Parser.h"
#include "Spellings.h"
#include "tt/IR/Printer.h"

#include <string.h>

typedef struct reading {
  tt_parser *p;
  tt_op_state *state;
  tt_op_info *info;
  tt_types types[2 * TT_MAX_GROUPS]; // of each group of operands, then of results
  bool known[2 * TT_MAX_GROUPS];
  tt_type *signature; // instead of those
} reading;

static int find_case(const tt_parser *p, const tt_enum_info *enumeration) {
  for (int i = 0; i < enumeration->count; i++)
    if (tt_span_is(tt_peek_word(p), enumeration->cases[i]))
      return i;
  return -1;
}

static uint64_t parse_case(tt_parser *p, const tt_enum_info *enumeration) {
  bool quoted = tt_accept(p, "\""); // as older releases wrote it
  int found = find_case(p, enumeration);
  if (found >= 0) {
    tt_expect(p, enumeration->cases[found]);
    if (quoted)
      tt_expect(p, "\"");
    return (uint64_t)enumeration->first + (uint64_t)found;
  }
  const char *cases = enumeration->cases[0];
  for (int i = 1; i < enumeration->count; i++)
    cases =
        tt_arena_printf(&p->arena, "%s%s%s", cases, i + 1 < enumeration->count ? ", " : " or ", enumeration->cases[i]);
  tt_expected(p, cases);
  return 0;
}

static bool is_symbol_name(const tt_prop_info *prop) { return !strcmp(prop->name, "sym_name"); }

static tt_attr *parse_prop(tt_parser *p, const tt_prop_info *prop) {
  if (prop->kind == TT_ATTR_NUMBER) {
    tt_type *type = tt_int_type(p->ctx, prop->width);
    return tt_number_attr(type, prop->enumeration ? parse_case(p, prop->enumeration) : tt_parse_number_bits(p, type));
  }
  if (prop->kind == TT_ATTR_UNIT)
    return tt_unit_attr(p->ctx);
  return is_symbol_name(prop) ? tt_parse_symbol_name(p) : tt_parse_attr(p);
}

tt_attr *tt_parse_optional_case(tt_parser *p, const tt_prop_info *prop) {
  return find_case(p, prop->enumeration) < 0 ? NULL : parse_prop(p, prop);
}

void tt_parse_mixed(tt_parser *p, tt_op_state *state, int group, const char *brackets) {
  tt_ints numbers = {0};
  tt_values values = TT_NO_VALUES;
  tt_expect(p, (char[]){brackets[0], 0});
  for (bool more = *p->at != brackets[1]; more; more = tt_accept(p, ",")) {
    bool is_value = *p->at == '%';
    TT_APPEND(p, numbers, int64_t, is_value ? TT_DYNAMIC : tt_parse_int(p));
    if (is_value)
      TT_APPEND(p, values, tt_value *, tt_parse_operand(p).at[0]);
  }
  tt_expect(p, brackets + 1);
  tt_resolve_indices(p, values);
  state->groups[group] = values;
  state->props[state->info->groups[group].statics - 1] = tt_int_array_attr(tt_i64(p->ctx), numbers);
}

void tt_resolve_indices(tt_parser *p, tt_values operands) {
  for (int i = 0; i < operands.count; i++)
    tt_resolve(p, (tt_values){operands.at + i, 1}, TT_TYPES(tt_index_type(p->ctx)));
}

static void parse_flags(reading *r) {
  tt_parser *p = r->p;
  for (int i = 0; i < r->info->num_props && tt_starts_word(*p->at); i++) {
    const tt_prop_info *prop = &r->info->props[i];
    const char *keyword = tt_flag_keyword(prop);
    if (!keyword || !tt_span_is(tt_peek_word(p), keyword))
      continue;
    const char *text = tt_arena_printf(&p->arena, TT_FLAG_PREFIX "%s", tt_parse_opaque(p).at);
    tt_state_set_attr(p, r->state, prop->name,
                      prop->kind == TT_ATTR_UNIT ? tt_unit_attr(p->ctx)
                                                 : tt_text_attr(p->ctx, TT_ATTR_OPAQUE, text, strlen(text)));
  }
}

static void parse_group_types(reading *r, int index) {
  const tt_group_info *group = &r->info->groups[index];
  r->known[index] = true;
  if (group->arity != TT_VARIADIC)
    TT_APPEND(r->p, r->types[index], tt_type *, tt_parse_group_type(r->p, group));
  else if (index >= r->info->num_operand_groups || r->state->groups[index].count)
    r->types[index] = tt_parse_types(r->p);
}

bool tt_parse_async(tt_parser *p, tt_op_state *state) {
  bool is_async = tt_accept(p, "async");
  if (tt_accept(p, "[")) {
    state->groups[0] = tt_parse_operands(p);
    for (int i = 0; i < state->groups[0].count; i++)
      tt_resolve(p, (tt_values){state->groups[0].at + i, 1}, TT_TYPES(state->info->groups[0].fixed(p->ctx)));
    tt_expect(p, "]");
  }
  return is_async;
}

static void parse_async(reading *r) {
  int token = r->info->num_operand_groups + r->info->num_result_groups - 1;
  r->known[token] = true;
  if (tt_parse_async(r->p, r->state))
    TT_APPEND(r->p, r->types[token], tt_type *, r->info->groups[token].fixed(r->p->ctx));
}

static void parse_regions(reading *r) {
  do {
    tt_region *region = tt_add_region(r->p, r->state);
    tt_parse_region(r->p, region, NULL);
    if (!region->first)
      tt_add_block(region, TT_NO_TYPES);
  } while (tt_accept(r->p, ","));
}

/// Space may stand between a word and the sign after it.
static bool accept_literal(tt_parser *p, const char *text) {
  if (!tt_starts_word(*text))
    return tt_accept(p, text);
  tt_span word = tt_peek_word(p);
  if (strncmp(text, word.at, (size_t)word.length) != 0 || tt_continues_word(text[word.length]))
    return false;
  tt_seek(p, word.at + word.length);
  if (!text[word.length] || tt_accept(p, text + word.length))
    return true;
  tt_seek(p, word.at);
  return false;
}

/// Whether the first element of an optional group is next.
static bool is_next(reading *r, const tt_element *first) {
  tt_parser *p = r->p;
  if (first->kind == TT_FORMAT_OPERAND)
    return tt_at_operand(p);
  if (first->kind == TT_FORMAT_LITERAL) {
    const char *at = p->at;
    bool found = accept_literal(p, first->text);
    p->at = at;
    return found;
  }
  const tt_prop_info *prop = &r->info->props[first->index];
  if (prop->kind < 0) // any attribute, between parentheses
    return *p->at != ')';
  return prop->enumeration ? find_case(p, prop->enumeration) >= 0 : *p->at == (is_symbol_name(prop) ? '@' : '[');
}

static void parse_elements(reading *r, const tt_element *e, int count);

static void parse_oilist(reading *r, const tt_element *list) {
  for (const tt_element *clause = list + 1; clause <= list + list->size;) {
    if (is_next(r, clause + 1)) {
      parse_elements(r, clause + 1, clause->size);
      clause = list + 1;
    } else {
      clause += 1 + clause->size;
    }
  }
}

static void parse_element(reading *r, const tt_element *e) {
  tt_parser *p = r->p;
  switch (e->kind) {
  case TT_FORMAT_LITERAL:
    if (*e->text && *e->text != ' ' && !accept_literal(p, e->text))
      tt_expect(p, e->text);
    break;
  case TT_FORMAT_OPERAND:
    r->state->groups[e->index] =
        r->info->groups[e->index].arity == TT_VARIADIC ? tt_parse_operands(p) : tt_parse_operand(p);
    break;
  case TT_FORMAT_PROP:
    tt_state_set_attr(p, r->state, r->info->props[e->index].name, parse_prop(p, &r->info->props[e->index]));
    break;
  case TT_FORMAT_OPTIONAL:
    if (is_next(r, e + 1))
      parse_elements(r, e + 1, e->size);
    break;
  case TT_FORMAT_MIXED: tt_parse_mixed(p, r->state, e->index, "[]"); break;
  case TT_FORMAT_TYPE: parse_group_types(r, e->index); break;
  case TT_FORMAT_SUCCESSOR: tt_parse_successor(p, r->state); break;
  case TT_FORMAT_FUNCTIONAL_TYPE: r->signature = tt_parse_function_type(p); break;
  case TT_FORMAT_ATTR_DICT: tt_parse_attr_dict(p, r->state, e->text); break;
  case TT_FORMAT_ASYNC: parse_async(r); break;
  case TT_FORMAT_FLAGS: parse_flags(r); break;
  case TT_FORMAT_REGIONS: parse_regions(r); break;
  case TT_FORMAT_OILIST: parse_oilist(r, e); break;
  }
}

static void parse_elements(reading *r, const tt_element *e, int count) {
  for (int i = 0; i < count; i += 1 + e[i].size)
    parse_element(r, &e[i]);
}

static void apply_rule(reading *r, const tt_type_rule *rule) {
  tt_types types = r->types[rule->source];
  if (rule->derive && types.count) {
    tt_type *source = types.at[0], *type = rule->derive(source);
    if (!type)
      tt_parse_error(r->p, r->p->op_start, "%s needs %s as its %s, not %s", r->info->name,
                     r->info->groups[rule->source].expected, r->info->groups[rule->source].name, tt_type_text(source));
    types = TT_NO_TYPES;
    TT_APPEND(r->p, types, tt_type *, type);
  }
  r->types[rule->target] = types;
  r->known[rule->target] = true;
}

static void infer_types(reading *r) {
  tt_op_info *info = r->info;
  for (int g = 0; g < info->num_operand_groups + info->num_result_groups; g++) {
    if (r->known[g] || !info->groups[g].fixed)
      continue;
    r->known[g] = true;
    for (int i = 0; i < (g < info->num_operand_groups ? r->state->groups[g].count : 1); i++)
      TT_APPEND(r->p, r->types[g], tt_type *, info->groups[g].fixed(r->p->ctx));
  }
  for (int i = 0; i < info->num_rules && !r->p->failed; i++) {
    const tt_type_rule *rule = &info->rules[i];
    if (!r->known[rule->target] && r->known[rule->source] && r->types[rule->source].count) {
      apply_rule(r, rule);
      i = -1;
    }
  }
}

static void resolve_groups(reading *r) {
  infer_types(r);
  // An operand whose type is neither written nor implied keeps its own.
  for (int g = 0; g < r->info->num_operand_groups; g++)
    if (r->known[g] && r->state->groups[g].count)
      tt_resolve(r->p, r->state->groups[g], r->types[g]);
  for (int g = r->info->num_operand_groups; g < r->info->num_operand_groups + r->info->num_result_groups; g++)
    for (int i = 0; i < r->types[g].count; i++)
      TT_APPEND(r->p, r->state->results, tt_type *, r->types[g].at[i]);
}

static void resolve_signature(reading *r) {
  tt_values operands = TT_NO_VALUES;
  for (int g = 0; g < r->info->num_operand_groups; g++)
    for (int i = 0; i < r->state->groups[g].count; i++)
      TT_APPEND(r->p, operands, tt_value *, r->state->groups[g].at[i]);
  tt_resolve(r->p, operands, r->signature->inputs);
  r->state->results = r->signature->results;
}

void tt_parse_with_format(tt_parser *p, tt_op_state *state) {
  const tt_format *format = tt_format_of(&p->formats, state->info);
  reading r = {.p = p, .state = state, .info = state->info};
  parse_elements(&r, format->elements, format->count);
  if (r.signature)
    resolve_signature(&r);
  else
    resolve_groups(&r);
}
