// Prints an op by its declared format, with MLIR's spacing.

#include "PrinterState.h"
#include "Spellings.h"
#include "tt/IR/Mixed.h"
#include "tt/IR/Queries.h"

#include <string.h>

typedef struct printing {
  tt_printer *p;
  const tt_op *op;
  unsigned dict_props;
  enum { AFTER_NAME, AFTER_OPENING, AFTER_OTHER } last;
} printing;

static void space(printing *s, bool is_name) {
  if (s->last != AFTER_OPENING)
    tt_put(s->p, " ");
  s->last = is_name ? AFTER_NAME : AFTER_OTHER;
}

/// An empty literal keeps out the space that would follow, and a blank one puts one in.
static void print_literal(printing *s, const char *text) {
  bool blank = !*text || *text == ' ', opens = *text == '(' || *text == '[' || *text == '<';
  bool closes = *text == ',' || *text == ')' || *text == ']' || *text == '>';
  if (!blank && !closes && !(opens && s->last == AFTER_NAME))
    space(s, false);
  tt_put(s->p, text);
  s->last = blank || opens || text[strlen(text) - 1] == '(' ? AFTER_OPENING : AFTER_OTHER;
}

static void print_prop(printing *s, const tt_prop_info *prop, tt_attr *value) {
  if (prop->kind == TT_ATTR_UNIT)
    return;
  space(s, prop->kind == TT_ATTR_SYMBOL);
  if (prop->kind == TT_ATTR_NUMBER) {
    int64_t number = tt_attr_int_or(value, prop->default_value);
    if (prop->enumeration)
      tt_put(s->p, prop->enumeration->cases[number - prop->enumeration->first]);
    else if (prop->width == 1)
      tt_put(s->p, number ? "true" : "false");
    else
      tt_put_int(s->p, number);
  } else if (prop->kind == TT_ATTR_INT_ARRAY) {
    tt_put(s->p, "[");
    tt_put_ints(s->p, tt_attr_ints(value));
    tt_put(s->p, "]");
  } else if (!strcmp(prop->name, "sym_name")) {
    tt_put_symbol(s->p, value->text);
  } else {
    tt_put_attr(s->p, value);
  }
}

void tt_put_mixed(tt_printer *p, const tt_op *op, int group) {
  tt_mixed_list list = tt_mixed_operands(op, group);
  for (int i = 0; i < list.count; i++) {
    tt_put(p, i ? ", " : "");
    if (list.at[i].value)
      tt_put_value(p, list.at[i].value);
    else
      tt_put_int(p, list.at[i].number);
  }
}

static void print_flags(printing *s) {
  for (int i = 0; i < s->op->info->num_props; i++) {
    tt_attr *value = s->op->props[i];
    const tt_prop_info *prop = &s->op->info->props[i];
    const char *keyword = value ? tt_flag_keyword(prop) : NULL;
    if (!keyword)
      continue;
    const char *head = tt_arena_printf(&s->p->arena, TT_FLAG_PREFIX "%s<", keyword);
    if (prop->kind == TT_ATTR_UNIT)
      print_literal(s, keyword);
    else if (value->kind == TT_ATTR_OPAQUE && !strncmp(value->text, head, strlen(head)))
      print_literal(s, value->text + strlen(TT_FLAG_PREFIX));
    else
      s->dict_props |= 1U << i;
  }
}

void tt_put_async(tt_printer *p, const tt_op *op, bool is_async) {
  tt_values dependencies = tt_operand_group(op, 0);
  tt_put(p, is_async ? " async" : "");
  tt_put(p, dependencies.count ? " [" : "");
  tt_put_values(p, dependencies);
  tt_put(p, dependencies.count ? "]" : "");
}

static void print_regions(printing *s) {
  for (int r = 0; r < s->op->num_regions; r++) {
    tt_put(s->p, r ? ", " : " ");
    tt_put_region(s->p, &s->op->regions[r], 0);
  }
  s->last = AFTER_OTHER;
}

static bool is_present(const tt_op *op, const tt_element *anchor) {
  if (anchor->kind == TT_FORMAT_MIXED)
    return true;
  return anchor->kind == TT_FORMAT_PROP ? op->props[anchor->index] != NULL : tt_group_values(op, anchor->index).count;
}

static void print_elements(printing *s, const tt_element *e, int count);

static void print_oilist(printing *s, const tt_element *list) {
  unsigned notable = tt_notable_props(s->op);
  for (const tt_element *clause = list + 1; clause <= list + list->size; clause += 1 + clause->size) {
    const tt_element *anchor = clause + clause->index;
    if (anchor->kind == TT_FORMAT_PROP ? notable >> anchor->index & 1 : is_present(s->op, anchor))
      print_elements(s, clause + 1, clause->size);
  }
}

static void print_element(printing *s, const tt_element *e) {
  const tt_op *op = s->op;
  switch (e->kind) {
  case TT_FORMAT_OPERAND:
  case TT_FORMAT_TYPE:
    if (tt_group_values(op, e->index).count) {
      space(s, e->kind == TT_FORMAT_OPERAND);
      (e->kind == TT_FORMAT_OPERAND ? tt_put_values : tt_put_value_types)(s->p, tt_group_values(op, e->index));
    }
    break;
  case TT_FORMAT_MIXED:
    print_literal(s, "[");
    tt_put_mixed(s->p, op, e->index);
    print_literal(s, "]");
    break;
  case TT_FORMAT_SUCCESSOR:
    space(s, true);
    tt_put_successor(s->p, op->successors[e->index]);
    break;
  case TT_FORMAT_FUNCTIONAL_TYPE:
    space(s, false);
    tt_put_signature(s->p, op);
    break;
  case TT_FORMAT_OPTIONAL:
    if (is_present(op, e + e->index))
      print_elements(s, e + 1, e->size);
    break;
  case TT_FORMAT_ASYNC:
    tt_put_async(s->p, op, op->num_results == op->info->num_result_groups);
    s->last = AFTER_OTHER;
    break;
  case TT_FORMAT_LITERAL: print_literal(s, e->text); break;
  case TT_FORMAT_PROP: print_prop(s, &op->info->props[e->index], op->props[e->index]); break;
  case TT_FORMAT_ATTR_DICT: tt_put_merged_dict(s->p, op, s->dict_props, op->attrs, e->text); break;
  case TT_FORMAT_FLAGS: print_flags(s); break;
  case TT_FORMAT_REGIONS: print_regions(s); break;
  case TT_FORMAT_OILIST: print_oilist(s, e); break;
  }
}

static void print_elements(printing *s, const tt_element *e, int count) {
  for (int i = 0; i < count; i += 1 + e[i].size)
    print_element(s, &e[i]);
}

void tt_print_with_format(tt_printer *p, const tt_op *op) {
  const tt_format *format = tt_format_of(&p->formats, op->info);
  printing s = {p, op, tt_notable_props(op) & ~format->spelled_props, AFTER_NAME};
  print_elements(&s, format->elements, format->count);
}
