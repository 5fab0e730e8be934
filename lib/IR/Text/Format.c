// Turns the format of an Ops.td into elements. A fault in one is ours, so it is an assertion.

#include "Format.h"

#include <assert.h>
#include <string.h>

typedef struct compiler {
  tt_op_info *info;
  tt_arena *arena;
  const char *at;
  tt_format *format;
  int num_successors;
} compiler;

int tt_prop_index(tt_op_info *info, const char *name) {
  for (int i = 0; i < info->num_props; i++)
    if (!strcmp(info->props[i].name, name))
      return i;
  return -1;
}

const char *tt_flag_keyword(const tt_prop_info *prop) {
  static const char *const flags[][2] = {{"overflowFlags", "overflow"}, {"fastmath", "fastmath"}, {"isExact", "exact"}};
  for (int i = 0; i < TT_COUNT(flags); i++)
    if (!strcmp(prop->name, flags[i][0]))
      return flags[i][1];
  return NULL;
}

static int group_index(tt_op_info *info, const char *name) {
  for (int i = 0; i < info->num_operand_groups + info->num_result_groups; i++)
    if (!strcmp(info->groups[i].name, name))
      return i;
  return -1;
}

static bool accept(compiler *c, const char *text) {
  c->at += strspn(c->at, " ");
  size_t length = strlen(text);
  if (strncmp(c->at, text, length) != 0)
    return false;
  c->at += length;
  return true;
}

static const char *take_until(compiler *c, const char *stops) {
  size_t length = strcspn(c->at, stops);
  c->at += length;
  return tt_arena_string(c->arena, c->at - length, length);
}

static tt_element *add(compiler *c, tt_element_kind kind, int index, const char *text) {
  assert(index >= 0 && "a format names what its op does not declare");
  tt_element *element = &c->format->elements[c->format->count++];
  *element = (tt_element){kind, index, 0, text};
  return element;
}

static void compile_variable(compiler *c) {
  const char *name = take_until(c, " ^)");
  int group = group_index(c->info, name), prop = tt_prop_index(c->info, name);
  if (group >= 0) {
    int statics = c->info->groups[group].statics;
    add(c, statics ? TT_FORMAT_MIXED : TT_FORMAT_OPERAND, group, NULL);
    c->format->spelled_props |= 1U << statics >> 1;
  } else if (prop >= 0) {
    add(c, TT_FORMAT_PROP, prop, NULL);
    c->format->spelled_props |= 1U << prop;
  } else {
    assert(c->num_successors < c->info->num_successors && "a format names what its op does not declare");
    add(c, TT_FORMAT_SUCCESSOR, c->num_successors++, NULL);
  }
}

static void compile_element(compiler *c);

/// The anchor is the element marked with `^`, else the last.
static void compile_optional(compiler *c) {
  tt_element *group = add(c, TT_FORMAT_OPTIONAL, 0, NULL);
  int start = c->format->count;
  while (*(c->at += strspn(c->at, " ")) != ')' && *c->at != '|') {
    compile_element(c);
    if (accept(c, "^"))
      group->index = c->format->count - start;
  }
  group->size = c->format->count - start;
  group->index = group->index ? group->index : group->size;
}

static void compile_oilist(compiler *c) {
  tt_element *list = add(c, TT_FORMAT_OILIST, 0, NULL);
  int start = c->format->count;
  do
    compile_optional(c);
  while (accept(c, "|"));
  accept(c, ")");
  list->size = c->format->count - start;
}

static void compile_element(compiler *c) {
  if (accept(c, "`")) {
    add(c, TT_FORMAT_LITERAL, 0, take_until(c, "`"));
    accept(c, "`");
  } else if (accept(c, "$")) {
    compile_variable(c);
  } else if (accept(c, "type($")) {
    add(c, TT_FORMAT_TYPE, group_index(c->info, take_until(c, ")")), NULL);
    accept(c, ")");
  } else if (accept(c, "attr-dict")) {
    add(c, TT_FORMAT_ATTR_DICT, 0, accept(c, "-with-keyword") ? "attributes" : NULL);
  } else if (accept(c, "flags")) {
    add(c, TT_FORMAT_FLAGS, 0, NULL);
    for (int i = 0; i < c->info->num_props; i++)
      c->format->spelled_props |= (unsigned)(tt_flag_keyword(&c->info->props[i]) != NULL) << i;
  } else if (accept(c, "functional-type(operands, results)")) {
    add(c, TT_FORMAT_FUNCTIONAL_TYPE, 0, NULL);
  } else if (accept(c, "async")) {
    add(c, TT_FORMAT_ASYNC, 0, NULL);
  } else if (accept(c, "regions")) {
    add(c, TT_FORMAT_REGIONS, 0, NULL);
  } else if (accept(c, "oilist(")) {
    compile_oilist(c);
  } else {
    assert(*c->at == '(' && "a format has an unknown directive");
    c->at++;
    compile_optional(c);
    accept(c, ")?");
  }
}

const tt_format *tt_format_of(tt_formats *formats, tt_op_info *info) {
  const tt_format ***table = &formats->of_dialect[info->kind / 256];
  if (!*table)
    *table = TT_NEW_ARRAY(formats->arena, const tt_format *, 256);
  const tt_format **slot = &(*table)[info->kind % 256];
  if (*slot)
    return *slot;
  compiler c = {info, formats->arena, info->format, TT_NEW(formats->arena, tt_format), 0};
  c.format->elements = TT_NEW_ARRAY(c.arena, tt_element, strlen(info->format) / 2);
  while (*(c.at += strspn(c.at, " ")))
    compile_element(&c);
  return *slot = c.format;
}
