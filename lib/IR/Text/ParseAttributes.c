// Reads attributes and locations, and stores an op's attributes in the form that it declares.

#include "Parser.h"
#include "Spellings.h"

#include <string.h>

typedef struct attrs {
  tt_attr **at;
  int count;
} attrs;

static tt_attr *text_attr(tt_parser *p, tt_attr_kind kind, tt_span text) {
  return tt_text_attr(p->ctx, kind, text.at, (size_t)text.length);
}

tt_attr *tt_parse_key(tt_parser *p, const char *what) {
  const char *at = p->at;
  tt_span key = *at == '"' ? tt_parse_string(p) : tt_peek_word(p);
  if (*at != '"') {
    key = key.length ? tt_name_at(at) : key;
    if (!key.length)
      tt_expected(p, what);
    tt_seek(p, at + key.length);
  }
  if (!key.length || memchr(key.at, 0, (size_t)key.length))
    tt_parse_error(p, at, "a name cannot be empty or hold a zero byte");
  return text_attr(p, TT_ATTR_STRING, key);
}

tt_attr *tt_parse_symbol_name(tt_parser *p) {
  if (*p->at != '@')
    tt_expected(p, "a symbol, such as @name");
  tt_seek(p, p->at + 1);
  return tt_parse_key(p, "the name of a symbol");
}

static tt_attr *parse_symbol(tt_parser *p) {
  const char *start = p->at;
  tt_attr *name = tt_parse_symbol_name(p);
  if (p->at[0] != ':' || p->at[1] != ':')
    return tt_symbol_attr(p->ctx, name->text);
  const char *end = p->at;
  while (tt_accept(p, "::")) {
    const char *part = p->at;
    tt_parse_symbol_name(p);
    if (!p->failed)
      end = part[1] == '"' ? (const char *)memrchr(part, '"', (size_t)(p->at - part)) + 1
                           : part + tt_name_at(part).length;
  }
  return text_attr(p, TT_ATTR_OPAQUE, (tt_span){start, (int)(end - start)});
}

tt_attr *tt_parse_optional_dict(tt_parser *p) {
  const char *at = p->at;
  if (!tt_accept(p, "{"))
    return NULL;
  attrs names = {0}, items = {0};
  for (bool more = *p->at != '}'; more; more = tt_accept(p, ",")) {
    TT_APPEND(p, names, tt_attr *, tt_parse_key(p, "the name of an attribute"));
    TT_APPEND(p, items, tt_attr *, tt_accept(p, "=") ? tt_parse_attr(p) : tt_unit_attr(p->ctx));
  }
  tt_expect(p, "}");
  tt_attr *dict = tt_dict_attr(p->ctx, names.count, names.at, items.at);
  for (int i = 1; i < dict->count; i++)
    if (dict->names[i] == dict->names[i - 1])
      tt_parse_error(p, at, "the attribute %s is given twice", dict->names[i]->text);
  return dict;
}

static tt_attr *parse_list(tt_parser *p, tt_attr_kind kind, tt_attr *(*parse_item)(tt_parser *)) {
  attrs items = {0};
  tt_expect(p, "[");
  for (bool more = *p->at != ']'; more; more = tt_accept(p, ","))
    TT_APPEND(p, items, tt_attr *, parse_item(p));
  tt_expect(p, "]");
  return tt_list_attr(p->ctx, kind, items.count, items.at);
}

static tt_attr *unknown_location(tt_parser *p) {
  return tt_text_attr(p->ctx, TT_ATTR_OPAQUE, TT_UNKNOWN_LOCATION, sizeof TT_UNKNOWN_LOCATION - 1);
}

static int parse_coordinate(tt_parser *p) {
  int64_t number = tt_parse_int(p);
  return number < 0 || number > INT32_MAX ? 0 : (int)number;
}

static tt_attr *parse_location_body(tt_parser *p);

static tt_attr *parse_file_or_name(tt_parser *p) {
  tt_span text = tt_parse_string(p);
  if (tt_accept(p, ":")) {
    int line = parse_coordinate(p), column = tt_accept(p, ":") ? parse_coordinate(p) : 0;
    if (tt_accept(p, "to")) { // of a range, only the start is kept
      if (*p->at != ':')
        parse_coordinate(p);
      tt_expect(p, ":");
      parse_coordinate(p);
    }
    return tt_file_loc(p->ctx, text.at, (size_t)text.length, line, column);
  }
  const char *name = tt_arena_string(&p->arena, text.at, (size_t)text.length);
  tt_attr *child = NULL;
  if (tt_accept(p, "(")) {
    child = parse_location_body(p);
    tt_expect(p, ")");
  }
  return tt_name_loc(p->ctx, name, (size_t)text.length, child);
}

static tt_attr *parse_location_alias(tt_parser *p) {
  const char *at = p->at;
  tt_attr *loc = tt_parse_alias_use(p);
  if (!loc || loc->kind >= TT_LOC_FILE)
    return loc;
  if (loc != unknown_location(p))
    tt_parse_error(p, at, "this alias stands for no location");
  return NULL;
}

static tt_attr *parse_callsite(tt_parser *p) {
  tt_expect(p, "(");
  tt_attr *callee = parse_location_body(p);
  tt_expect(p, "at");
  tt_attr *caller = parse_location_body(p);
  tt_expect(p, ")");
  return tt_list_attr(p->ctx, TT_LOC_CALLSITE, 2, (tt_attr *[]){callee, caller});
}

static tt_attr *parse_location_body(tt_parser *p) {
  if (!tt_enter(p))
    return NULL;
  tt_attr *loc = NULL;
  if (*p->at == '#') {
    loc = parse_location_alias(p);
  } else if (*p->at == '"') {
    loc = parse_file_or_name(p);
  } else if (tt_accept(p, "callsite")) {
    loc = parse_callsite(p);
  } else if (tt_accept(p, "fused")) {
    if (*p->at == '<')
      tt_seek(p, tt_skip_brackets(p, p->at));
    loc = parse_list(p, TT_LOC_FUSED, parse_location_body);
  } else if (!tt_accept(p, "unknown")) {
    tt_expected(p, "a location");
  }
  tt_leave(p);
  return loc;
}

tt_attr *tt_parse_location(tt_parser *p) {
  tt_expect(p, "loc");
  tt_expect(p, "(");
  tt_attr *loc = parse_location_body(p);
  tt_expect(p, ")");
  return loc;
}

const char *tt_skip_location(tt_parser *p) {
  const char *at = p->at;
  if (!tt_accept(p, "loc"))
    return NULL;
  if (*p->at != '(')
    tt_expected(p, "'('");
  tt_seek(p, tt_skip_brackets(p, p->at));
  return at;
}

static tt_attr *parse_dialect_attr(tt_parser *p) {
  if (tt_at_alias(p))
    return tt_parse_alias_use(p);
  tt_attr *layout = tt_parse_layout(p);
  return layout ? layout : text_attr(p, TT_ATTR_OPAQUE, tt_parse_opaque(p));
}

static tt_attr *parse_bracketed(tt_parser *p, tt_attr *(*parse)(tt_parser *)) {
  tt_expect(p, "<");
  tt_attr *attr = parse(p);
  tt_expect(p, ">");
  return attr;
}

static tt_attr *parse_word_attr(tt_parser *p) {
  tt_span word = tt_peek_word(p);
  if (tt_accept(p, "dense") || tt_accept(p, "dense_resource"))
    return tt_parse_dense(p, word.at[strlen("dense")] == '_');
  if (tt_accept(p, "affine_map"))
    return parse_bracketed(p, tt_parse_affine_map);
  if (tt_accept(p, "affine_set"))
    return parse_bracketed(p, tt_parse_affine_set);
  if (tt_accept(p, "strided"))
    return parse_bracketed(p, tt_parse_strided);
  if (tt_accept(p, "true") || tt_accept(p, "false"))
    return tt_bool_attr(p->ctx, *word.at == 't');
  if (tt_accept(p, "unit"))
    return tt_unit_attr(p->ctx);
  if (tt_span_is(word, "array"))
    return tt_parse_int_array(p);
  if (tt_span_is(word, "loc")) {
    tt_attr *loc = tt_parse_location(p);
    return loc ? loc : unknown_location(p);
  }
  if (tt_span_is(word, "distinct"))
    return text_attr(p, TT_ATTR_OPAQUE, tt_parse_opaque(p));
  if (!word.length && *p->at != '!' && *p->at != '(')
    tt_expected(p, "an attribute");
  return tt_type_attr(tt_parse_type(p));
}

tt_attr *tt_parse_attr(tt_parser *p) {
  tt_attr *attr = NULL;
  if (tt_enter(p)) {
    switch (*p->at) {
    case '"': attr = text_attr(p, TT_ATTR_STRING, tt_parse_string(p)); break;
    case '@': attr = parse_symbol(p); break;
    case '[': attr = parse_list(p, TT_ATTR_ARRAY, tt_parse_attr); break;
    case '{': attr = tt_parse_optional_dict(p); break;
    case '#': attr = parse_dialect_attr(p); break;
    default: attr = tt_at_number(p) ? tt_parse_number(p) : parse_word_attr(p);
    }
    tt_leave(p);
  }
  return p->failed ? tt_unit_attr(p->ctx) : attr;
}

static bool is_integer_of(tt_attr *attr, int width) {
  if (attr->kind != TT_ATTR_NUMBER || !tt_is_integer_like(attr->type))
    return false;
  return width == 1 ? attr->bits <= 1 : tt_sign_extend((uint64_t)tt_attr_int(attr), width) == tt_attr_int(attr);
}

/// Reads the last word of `#gpu<dim x>` or `#tt.padding<nan>` as a case.
static tt_attr *as_case(tt_parser *p, const tt_prop_info *prop, tt_attr *value) {
  const char *end = value->text + value->length - 1, *start = end;
  while (start > value->text && tt_continues_word(start[-1]))
    start--;
  for (int i = 0; i < prop->enumeration->count; i++)
    if (tt_span_is((tt_span){start, (int)(end - start)}, prop->enumeration->cases[i]))
      return tt_number_attr(tt_int_type(p->ctx, prop->width), (uint64_t)prop->enumeration->first + (uint64_t)i);
  return value;
}

static tt_attr *as_int_array(tt_parser *p, const tt_prop_info *prop, tt_attr *value) {
  tt_ints ints = {0};
  for (int i = 0; i < value->count; i++) {
    if (!is_integer_of(value->items[i], prop->width))
      return value;
    TT_APPEND(p, ints, int64_t, tt_attr_int(value->items[i]));
  }
  return tt_int_array_attr(tt_int_type(p->ctx, prop->width), ints);
}

/// What does not fit is left to the verifier.
static tt_attr *as_declared(tt_parser *p, const tt_prop_info *prop, tt_attr *value) {
  if (prop->kind == TT_ATTR_NUMBER && is_integer_of(value, prop->width))
    return tt_number_attr(tt_int_type(p->ctx, prop->width), (uint64_t)tt_attr_int(value));
  if (prop->kind == TT_ATTR_INT_ARRAY && value->kind == TT_ATTR_ARRAY)
    return as_int_array(p, prop, value);
  if (value->kind != TT_ATTR_OPAQUE)
    return value;
  if (prop->enumeration)
    return as_case(p, prop, value);
  bool is_flag = !strncmp(value->text, TT_FLAG_PREFIX, sizeof TT_FLAG_PREFIX - 1);
  return is_flag && strstr(value->text, "<none>") ? NULL : value;
}

static bool set_prop(tt_parser *p, tt_op_state *state, const char *name, tt_attr *value) {
  int i = tt_prop_index(state->info, name);
  if (i >= 0 && state->props[i])
    tt_parse_error(p, p->op_start, "the attribute %s is given twice", name);
  if (i >= 0)
    state->props[i] = as_declared(p, &state->info->props[i], value);
  return i >= 0;
}

void tt_state_set_attr(tt_parser *p, tt_op_state *state, const char *name, tt_attr *value) {
  if (!set_prop(p, state, name, value))
    state->attrs = tt_dict_with(p->ctx, state->attrs, name, value);
}

tt_attr *tt_state_take_attr(tt_parser *p, tt_op_state *state, const char *name) {
  tt_attr *value = tt_dict_get(state->attrs, name);
  if (value)
    state->attrs = state->attrs->count > 1 ? tt_dict_with(p->ctx, state->attrs, name, NULL) : NULL;
  return value;
}

void tt_parse_attr_dict(tt_parser *p, tt_op_state *state, const char *keyword) {
  if (keyword && !tt_accept(p, keyword))
    return;
  if (keyword && *p->at != '{')
    tt_expected(p, "'{'");
  if (p->at[0] == '<' && p->at[1] == '{') { // the declared ones, where MLIR sets them apart
    tt_expect(p, "<");
    tt_parse_aliased_dict(p, state);
    tt_expect(p, ">");
  }
  tt_attr *dict = tt_parse_optional_dict(p);
  if (!dict)
    return;
  attrs names = {0}, items = {0};
  for (int source = 0; source < 2; source++, dict = state->attrs)
    for (int i = 0; dict && i < dict->count; i++)
      if (!set_prop(p, state, dict->names[i]->text, dict->items[i])) {
        TT_APPEND(p, names, tt_attr *, dict->names[i]);
        TT_APPEND(p, items, tt_attr *, dict->items[i]);
      }
  state->attrs = names.count ? tt_dict_attr(p->ctx, names.count, names.at, items.at) : NULL;
  for (int i = 1; i < names.count; i++)
    if (state->attrs->names[i] == state->attrs->names[i - 1])
      tt_parse_error(p, p->op_start, "the attribute %s is given twice", state->attrs->names[i]->text);
}

void tt_parse_aliased_dict(tt_parser *p, tt_op_state *state) {
  const char *at = p->at;
  tt_attr *dict = tt_parse_attr(p);
  if (dict->kind != TT_ATTR_DICT)
    tt_parse_error(p, at, "expected a dictionary of attributes");
  for (int i = 0; i < dict->count && !p->failed; i++)
    tt_state_set_attr(p, state, dict->names[i]->text, dict->items[i]);
}
