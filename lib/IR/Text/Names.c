// The names of values, blocks and aliases. A value or a block may be used before it is defined.

#include "Parser.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"

#include <string.h>

#define uthash_malloc(size) tt_arena_alloc(&p->arena, size)
#define uthash_free(pointer, size)
#define uthash_bzero(pointer, size) // an arena gives zeros, and buckets that stay untouched take no memory
#define HASH_FUNCTION HASH_BER      // names that count up get buckets that are neighbours, and so in the cache
#include <uthash.h>

// Growing the table, and its long chains until then, would miss the cache for each name of a large module.
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define HASH_INITIAL_NUM_BUCKETS (1U << HASH_INITIAL_NUM_BUCKETS_LOG2)
#define HASH_INITIAL_NUM_BUCKETS_LOG2 log2_of_buckets(p)
static unsigned log2_of_buckets(const tt_parser *p) {
  enum { BYTES_PER_NAME = 64, LEAST = 32, MOST = 1 << 19 };
  return (unsigned)tt_log2((uint64_t)TT_MIN(LEAST + (p->end - p->at) / BYTES_PER_NAME, MOST));
}

/// Aliases of aliases can stand for more text than any memory holds.
enum { MAX_ALIAS_EXPANSION = 64 << 20 };

struct tt_name_entry {
  tt_name name;
  UT_hash_handle hh;
};

typedef struct tt_scope {
  struct tt_scope *outer, *isolated; // values are seen only within one isolated scope
  tt_region *region;
  struct tt_binding *bindings;
} tt_scope;

typedef struct tt_binding {
  tt_name *name;
  struct tt_binding *shadowed, *next;
  tt_scope *scope;
  tt_values values;
  tt_block *block;
  const char *undefined; // the first use of a block that has no label yet
} tt_binding;

/// A use before the definition.
typedef struct tt_forward {
  struct tt_forward *next; // of the same name
  tt_scope *isolated;
  const char *at;
  int64_t index;
  tt_value *stand_in;
  tt_values values; // once defined
} tt_forward;

tt_name *tt_find_name(tt_parser *p, tt_span spelling) {
  struct tt_name_entry *entry;
  HASH_FIND(hh, p->names, spelling.at, (unsigned)spelling.length, entry);
  if (!entry) {
    entry = TT_NEW(&p->arena, struct tt_name_entry);
    HASH_ADD_KEYPTR(hh, p->names, spelling.at, (unsigned)spelling.length, entry);
  }
  return &entry->name;
}

bool tt_at_alias(const tt_parser *p) {
  tt_span name = tt_name_at(p->at);
  return name.at[name.length] != '<' && !memchr(name.at, '.', (size_t)name.length);
}

tt_attr *tt_parse_alias_use(tt_parser *p) {
  tt_span name = tt_name_at(p->at);
  tt_alias alias = tt_find_name(p, name)->alias;
  if (!alias.attr)
    tt_parse_error(p, name.at, "the alias %.*s is not defined above", name.length, name.at);
  if (p->depth + alias.depth > TT_MAX_NESTING)
    tt_parse_error(p, name.at, "regions, types and attributes nest at most %d deep", TT_MAX_NESTING);
  p->max_depth = TT_MAX(p->max_depth, p->depth + alias.depth - 1);
  p->expanded += alias.size;
  tt_seek(p, name.at + name.length);
  return p->failed ? NULL : alias.attr;
}

void tt_parse_alias_definition(tt_parser *p) {
  bool is_type = *p->at == '!';
  tt_span name = tt_parse_name(p, *p->at, "the name of an alias");
  tt_alias *alias = &tt_find_name(p, name)->alias;
  if (alias->attr)
    tt_parse_error(p, name.at, "the alias %.*s is defined twice", name.length, name.at);
  tt_expect(p, "=");
  const char *start = p->at;
  p->expanded = 0;
  p->max_depth = 0;
  if (is_type)
    tt_accept(p, "type"); // up to LLVM 14
  tt_attr *attr = is_type ? tt_type_attr(tt_parse_type(p)) : tt_parse_attr(p);
  *alias = (tt_alias){attr, p->max_depth, p->expanded + (size_t)(p->at - start)};
  if (p->expanded > MAX_ALIAS_EXPANSION)
    tt_parse_error(p, name.at, "the aliases in %.*s stand for more than %d MiB of text", name.length, name.at,
                   MAX_ALIAS_EXPANSION >> 20);
}

void tt_open_scope(tt_parser *p, tt_region *region, bool isolated) {
  tt_scope *scope = TT_NEW(&p->arena, tt_scope);
  *scope = (tt_scope){.outer = p->scope, .isolated = isolated ? scope : p->scope->isolated, .region = region};
  p->scope = scope;
}

void tt_close_scope(tt_parser *p) {
  for (tt_binding *binding = p->scope->bindings; binding; binding = binding->next) {
    binding->name->binding = binding->shadowed;
    if (binding->undefined)
      tt_parse_error(p, binding->undefined, "this region has no block %.*s", tt_name_at(binding->undefined).length,
                     binding->undefined);
  }
  p->scope = p->scope->outer;
}

static tt_binding *bind(tt_parser *p, tt_name *name) {
  tt_binding *binding = TT_NEW(&p->arena, tt_binding);
  *binding = (tt_binding){.name = name, .shadowed = name->binding, .next = p->scope->bindings, .scope = p->scope};
  return name->binding = p->scope->bindings = binding;
}

static bool is_visible(const tt_parser *p, const tt_binding *binding) {
  return binding && binding->scope->isolated == p->scope->isolated;
}

void tt_define_values(tt_parser *p, const char *at, tt_values values) {
  tt_span spelling = tt_name_at(at);
  tt_name *name = tt_find_name(p, spelling);
  if (is_visible(p, name->binding))
    tt_parse_error(p, at, "%.*s is already defined; give this value another name", spelling.length, at);
  bind(p, name)->values = values;
  for (; name->forwards && name->forwards->isolated == p->scope->isolated; name->forwards = name->forwards->next)
    name->forwards->values = values;
}

static tt_value *pick_value(tt_parser *p, const char *at, tt_values values, int64_t index) {
  if (index >= 0 && index < values.count)
    return values.at[index];
  tt_parse_error(p, at, "%.*s has only %d value%s, counted from #0", tt_name_at(at).length, at, values.count,
                 values.count == 1 ? "" : "s");
  return values.at[0];
}

static tt_value *parse_value(tt_parser *p) {
  tt_span spelling = tt_parse_name(p, '%', "a value, such as %x");
  int64_t index = p->at[0] == '#' && tt_is_digit(p->at[1]) && tt_accept(p, "#") ? tt_parse_int(p) : 0;
  tt_name *name = tt_find_name(p, spelling);
  tt_value *value;
  if (is_visible(p, name->binding)) {
    value = pick_value(p, spelling.at, name->binding->values, index);
  } else {
    value = tt_create_value(p->module, NULL);
    tt_forward *forward = TT_NEW(&p->arena, tt_forward);
    *forward = (tt_forward){name->forwards, p->scope->isolated, spelling.at, index, value, TT_NO_VALUES};
    name->forwards = forward;
    arrput(p->forwards, forward);
  }
  arrput(p->mentions, ((tt_mention){value, spelling.at}));
  return value;
}

tt_values tt_parse_operand(tt_parser *p) {
  tt_values operand = TT_NO_VALUES;
  TT_APPEND(p, operand, tt_value *, parse_value(p));
  return operand;
}

bool tt_at_operand(const tt_parser *p) {
  const char *at = p->at;
  while (*at == '%') {
    at = tt_skip_space(at + tt_name_at(at).length);
    if (*at == ':')
      for (at = tt_skip_space(at + 1); tt_is_digit(*at);)
        at = tt_skip_space(at + 1);
    if (*at != ',')
      return *at != '=';
    at = tt_skip_space(at + 1);
  }
  return at != p->at;
}

tt_values tt_parse_operands(tt_parser *p) {
  tt_values operands = tt_at_operand(p) ? tt_parse_operand(p) : TT_NO_VALUES;
  while (operands.count && *p->at == ',' && *tt_skip_space(p->at + 1) == '%' && tt_accept(p, ","))
    TT_APPEND(p, operands, tt_value *, parse_value(p));
  return operands;
}

static void report_mismatch(tt_parser *p, const char *at, tt_type *actual, tt_type *written) {
  tt_parse_error(p, at, "%.*s has type %s, but is used here as %s", tt_name_at(at).length, at, tt_type_text(actual),
                 tt_type_text(written));
}

static const char *last_mention(const tt_parser *p, const tt_value *value) {
  for (ptrdiff_t i = arrlen(p->mentions); i--;)
    if (p->mentions[i].value == value)
      return p->mentions[i].at;
  return p->op_start;
}

void tt_resolve(tt_parser *p, tt_values operands, tt_types types) {
  if (operands.count != types.count)
    tt_parse_error(p, p->op_start, "%s lists %d operand%s, but %d type%s", p->info->name, operands.count,
                   operands.count == 1 ? "" : "s", types.count, types.count == 1 ? "" : "s");
  for (int i = 0; i < operands.count && !p->failed; i++) {
    tt_value *value = operands.at[i];
    if (!value->type)
      value->type = types.at[i];
    else if (value->type != types.at[i])
      report_mismatch(p, last_mention(p, value), value->type, types.at[i]);
  }
}

void tt_forget_forwards(tt_parser *p, size_t count) {
  while (arrlenu(p->forwards) > count) {
    const tt_forward *forward = arrpop(p->forwards);
    tt_find_name(p, tt_name_at(forward->at))->forwards = forward->next;
  }
}

void tt_resolve_forwards(tt_parser *p) {
  for (int i = 0; i < arrlen(p->forwards) && !p->failed; i++) {
    const tt_forward *forward = p->forwards[i];
    if (!forward->values.count) {
      tt_parse_error(p, forward->at, "%.*s is not defined here", tt_name_at(forward->at).length, forward->at);
      return;
    }
    tt_value *value = pick_value(p, forward->at, forward->values, forward->index);
    if (forward->stand_in->type && forward->stand_in->type != value->type)
      report_mismatch(p, forward->at, value->type, forward->stand_in->type);
    tt_replace_all_uses(forward->stand_in, value);
  }
}

/// A block that is new to the region is `block`, or else a new one, and counts as undefined.
static tt_binding *parse_block_name(tt_parser *p, tt_block *block) {
  tt_span spelling = tt_parse_name(p, '^', "a block, such as ^bb1");
  tt_name *name = tt_find_name(p, spelling);
  if (name->binding && name->binding->scope == p->scope && name->binding->block)
    return name->binding;
  tt_binding *binding = bind(p, p->failed ? TT_NEW(&p->arena, tt_name) : name);
  binding->block = block ? block : tt_add_block(p->scope->region, TT_NO_TYPES);
  binding->undefined = spelling.at;
  return binding;
}

void tt_parse_successor(tt_parser *p, tt_op_state *state) {
  tt_block *block = parse_block_name(p, NULL)->block;
  state->successors = tt_parser_append(p, state->successors, &state->num_successors, &block, sizeof(tt_block *));
}

tt_block *tt_parse_label(tt_parser *p, tt_block *entry) {
  const char *at = p->at;
  tt_binding *binding = parse_block_name(p, entry);
  if (!binding->undefined)
    tt_parse_error(p, at, "the block %.*s is defined twice", tt_name_at(at).length, at);
  binding->undefined = NULL;
  tt_insert_block(binding->block, p->scope->region, NULL);
  return binding->block;
}
