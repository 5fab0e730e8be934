// Reads ops, regions and whole files.

#include "tt/IR/Reader.h"
#include "Parser.h"
#include "Spellings.h"
#include "tt/IR/Verifier.h"

#include <string.h>

/// A name to the left of `=`, which stands for `count` results.
typedef struct result_name {
  const char *at;
  int64_t count;
} result_name;

typedef struct result_names {
  result_name *at;
  int count;
} result_names;

static void parse_op(tt_parser *p, tt_block *block);

static void defer_location(tt_parser *p, tt_attr **slot, const char *at) {
  if (at)
    arrput(p->locations, ((tt_pending_location){slot, at}));
}

/// Ops are met in the order of the text, so lines are counted once.
static void count_lines(tt_parser *p, const char *at) {
  for (const char *c; (c = memchr(p->counted, '\n', (size_t)(at - p->counted)));) {
    p->counted = p->line_start = c + 1;
    p->line += p->line < INT32_MAX;
  }
  p->counted = at;
}

const char *tt_parse_argument_name(tt_parser *p) { return tt_parse_name(p, '%', "an argument, such as %x").at; }

static void add_argument(tt_parser *p, tt_block *block, const tt_argument *argument) {
  tt_values value = TT_NO_VALUES;
  TT_APPEND(p, value, tt_value *, tt_add_block_arg(block, argument->type));
  tt_define_values(p, argument->name, value);
  defer_location(p, &value.at[0]->loc, argument->location);
}

tt_arguments tt_parse_typed_arguments(tt_parser *p) {
  tt_arguments arguments = {0};
  tt_expect(p, "(");
  for (bool more = *p->at != ')'; more; more = tt_accept(p, ",")) {
    tt_argument argument = {.name = tt_parse_argument_name(p)};
    tt_expect(p, ":");
    argument.type = tt_parse_type(p);
    argument.location = tt_skip_location(p);
    TT_APPEND(p, arguments, tt_argument, argument);
  }
  tt_expect(p, ")");
  return arguments;
}

bool tt_parser_failed(const tt_parser *p) { return p->failed; }

tt_builder tt_implied_builder(tt_parser *p, tt_block *block) {
  return (tt_builder){.ctx = p->ctx, .module = p->module, .block = block};
}

static tt_block *parse_block_header(tt_parser *p, tt_block *entry) {
  const char *at = p->at;
  tt_block *block = tt_parse_label(p, entry);
  if (*p->at == '(') {
    if (block->num_args)
      tt_parse_error(p, at, "%s has already named the arguments of this block", p->info->name);
    tt_arguments arguments = tt_parse_typed_arguments(p);
    for (int i = 0; i < arguments.count; i++)
      add_argument(p, block, &arguments.at[i]);
  }
  tt_expect(p, ":");
  return block;
}

tt_region *tt_add_region(tt_parser *p, tt_op_state *state) {
  tt_region *region = TT_NEW(&p->arena, tt_region);
  region->op = p->module->op; // its blocks move to the op once that is made
  state->bodies = tt_parser_append(p, state->bodies, &state->num_regions, &region, sizeof(tt_region *));
  return region;
}

void tt_parse_region(tt_parser *p, tt_region *region, const tt_arguments *arguments) {
  tt_expect(p, "{");
  if (!tt_enter(p))
    return;
  tt_open_scope(p, region, p->info->traits & TT_TRAIT_ISOLATED);
  tt_block *block = arguments || *p->at != '}' ? tt_add_block(region, TT_NO_TYPES) : NULL;
  for (int i = 0; arguments && i < arguments->count; i++)
    add_argument(p, block, &arguments->at[i]);
  if (*p->at == '^')
    parse_block_header(p, block);
  while (*p->at && *p->at != '}') {
    if (*p->at == '^')
      block = parse_block_header(p, NULL);
    else
      parse_op(p, block);
  }
  tt_expect(p, "}");
  tt_close_scope(p);
  tt_leave(p);
}

void tt_imply_terminator(tt_parser *p, tt_region *region, int kind) {
  tt_block *block = region->last;
  if (p->failed || (block->last && tt_has_trait(block->last, TT_TRAIT_TERMINATOR)))
    return;
  tt_op *op = tt_create_op(p->module, &(tt_op_state){.info = tt_op_info_of(p->ctx, kind)});
  tt_insert_op(op, block, NULL);
}

/// Up to LLVM 16 the attribute had another name, and up to 15 it was dense.
static tt_ints take_given_sizes(tt_parser *p, tt_op_state *state) {
  static const char *const names[] = {TT_SEGMENT_SIZES, "operand_segment_sizes"};
  tt_ints sizes = {0};
  for (int n = 0; n < TT_COUNT(names); n++) {
    tt_attr *given = tt_state_take_attr(p, state, names[n]);
    if (given && given->kind == TT_ATTR_INT_ARRAY)
      return tt_attr_ints(given);
    for (int i = 0; given && given->kind == TT_ATTR_DENSE && i < TT_MIN(given->type->num_elements, TT_MAX_GROUPS); i++)
      TT_APPEND(p, sizes, int64_t, (int64_t)tt_dense_at(given, i));
  }
  return sizes;
}

/// Without sizes, the groups that are not single share the other operands equally.
static tt_ints group_sizes(tt_parser *p, tt_op_state *state, int num_operands) {
  tt_op_info *info = state->info;
  int singles = 0;
  for (int g = 0; g < info->num_operand_groups; g++)
    singles += info->groups[g].arity == TT_SINGLE;
  int others = info->num_operand_groups - singles;
  tt_ints sizes = info->kind == TT_UNKNOWN_OP ? (tt_ints){0} : take_given_sizes(p, state);
  if (sizes.count && others > 1)
    return sizes;
  sizes = (tt_ints){0};
  for (int g = 0; g < info->num_operand_groups; g++)
    TT_APPEND(p, sizes, int64_t, info->groups[g].arity == TT_SINGLE ? 1 : (num_operands - singles) / TT_MAX(others, 1));
  return sizes;
}

static void split_operands(tt_parser *p, tt_op_state *state, tt_values operands) {
  tt_op_info *info = state->info;
  tt_ints sizes = group_sizes(p, state, operands.count);
  bool fits = sizes.count == info->num_operand_groups;
  int start = 0;
  for (int g = 0; fits && g < sizes.count; g++) {
    fits = sizes.at[g] >= 0 && sizes.at[g] <= operands.count - start;
    if (fits && sizes.at[g])
      state->groups[g] = (tt_values){operands.at + start, (int)sizes.at[g]};
    start += state->groups[g].count;
  }
  if (fits && start == operands.count)
    return;
  const char *names = "none";
  for (int g = 0; g < info->num_operand_groups; g++)
    names = g ? tt_arena_printf(&p->arena, "%s, %s", names, info->groups[g].name) : info->groups[g].name;
  tt_parse_error(p, p->op_start, "%d operands do not fit those of %s (%s); check them and any " TT_SEGMENT_SIZES,
                 operands.count, info->name, names);
}

static void parse_generic(tt_parser *p, tt_op_state *state) {
  tt_expect(p, "(");
  tt_values operands = tt_parse_operands(p);
  tt_expect(p, ")");
  if (tt_accept(p, "[")) {
    do
      tt_parse_successor(p, state);
    while (tt_accept(p, ","));
    tt_expect(p, "]");
  }
  if (tt_accept(p, "<")) {
    tt_parse_attr_dict(p, state, NULL);
    tt_expect(p, ">");
  }
  if (tt_accept(p, "(")) {
    do
      tt_parse_region(p, tt_add_region(p, state), NULL);
    while (tt_accept(p, ","));
    tt_expect(p, ")");
  }
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *signature = tt_parse_function_type(p);
  tt_resolve(p, operands, signature->inputs);
  state->results = signature->results;
  split_operands(p, state, operands);
}

static void report_unknown_op(tt_parser *p, const char *at, tt_span name) {
  const char *dot = memchr(name.at, '.', (size_t)name.length);
  if (dot && tt_find_dialect(p->ctx, name.at, (size_t)(dot - name.at)))
    tt_parse_error(p, at, "unknown op %.*s; check its spelling against the %.*s dialect's reference", name.length,
                   name.at, (int)(dot - name.at), name.at);
  else
    tt_parse_error(p, at,
                   "unknown op %.*s; an op of another dialect is read only in generic form, with "
                   "--allow-unregistered-dialect",
                   name.length, name.at);
}

tt_op_info *tt_parse_op_info(tt_parser *p) {
  tt_span name = tt_peek_word(p);
  tt_op_info *info = tt_find_op_info(p->ctx, name.at, (size_t)name.length);
  if (!info)
    tt_expected(p, "the name of an op");
  tt_seek(p, name.at + name.length);
  return info;
}

/// By today's op if the name still has one.
static const tt_old_op *find_old_op(const tt_parser *p, tt_op_info *info, tt_span name) {
  for (const tt_old_op *const *table = p->upgrades->ops; table && *table; table++)
    for (const tt_old_op *old = *table; old->kind || old->name; old++)
      if (info ? old->kind == info->kind && !old->name : old->name && tt_span_is(name, old->name))
        return old;
  return NULL;
}

/// NULL after an error.
static tt_op_info *parse_op_name(tt_parser *p, const tt_old_op **old) {
  const char *at = p->at;
  bool generic = *at == '"';
  tt_span name = generic ? tt_parse_string(p) : tt_peek_word(p);
  if (!generic && name.length)
    tt_seek(p, at + name.length);
  else if (!generic)
    tt_expected(p, "an op");
  if (tt_span_is(name, "module"))
    name = (tt_span){"builtin.module", sizeof "builtin.module" - 1};
  tt_op_info *info = tt_find_op_info(p->ctx, name.at, (size_t)name.length);
  *old = find_old_op(p, info, name);
  if (*old && !info) {
    info = (*old)->kind == TT_UNKNOWN_OP ? tt_unknown_op_info(p->ctx, name.at, (size_t)name.length)
                                         : tt_op_info_of(p->ctx, (*old)->kind);
    p->met_old_op |= !tt_span_is(name, "return") && !tt_span_is(name, "call"); // MLIR still writes these
  }
  if (!info && generic && p->flags & TT_READ_UNKNOWN_OPS && name.length && !memchr(name.at, 0, (size_t)name.length))
    return tt_unknown_op_info(p->ctx, name.at, (size_t)name.length);
  if (!info)
    report_unknown_op(p, at, name);
  return p->failed ? NULL : info;
}

static result_names parse_result_names(tt_parser *p) {
  result_names names = {0};
  if (*p->at != '%')
    return names;
  do {
    result_name name = {tt_parse_name(p, '%', "the name of a result").at, 1};
    if (tt_accept(p, ":"))
      name.count = tt_parse_int(p);
    if (name.count < 1 || name.count > INT32_MAX)
      tt_parse_error(p, name.at, "a name stands for at least one result");
    else
      TT_APPEND(p, names, result_name, name);
  } while (tt_accept(p, ","));
  tt_expect(p, "=");
  return names;
}

static void name_results(tt_parser *p, const tt_op *op, int count, result_names names) {
  int64_t total = 0;
  for (int i = 0; i < names.count; i++)
    total += names.at[i].count;
  if (names.count && total != count)
    tt_parse_error(p, names.at[0].at, "%s has %d result%s here, but %lld %s named", op->info->name, count,
                   count == 1 ? "" : "s", (long long)total, total == 1 ? "is" : "are");
  for (int i = 0, start = 0; i < names.count && !p->failed; start += (int)names.at[i++].count)
    tt_define_values(p, names.at[i].at, (tt_values){op->results + start, (int)names.at[i].count});
}

/// Ops that the text leaves out stand where their parent does.
static void locate_implied_terminators(tt_parser *p, const tt_op *op, const char *location) {
  for (int r = 0; r < op->num_regions; r++) {
    tt_op *last = op->regions[r].last ? op->regions[r].last->last : NULL;
    for (; last && !last->line; last = last->prev) {
      last->line = op->line;
      last->column = op->column;
      defer_location(p, &last->loc, location);
    }
  }
}

static void parse_custom(tt_parser *p, tt_op_state *state) {
  tt_op_info *info = state->info;
  if (info->parse)
    info->parse(p, state);
  else if (info->format)
    tt_parse_with_format(p, state);
  else
    tt_parse_error(p, p->op_start, "%s has only the generic form: \"%s\"(...)", info->name, info->name);
}

/// If both fail, the error is that of the syntax which the file seems to have.
static void parse_either_syntax(tt_parser *p, tt_op_state *state, const tt_old_op *old) {
  const char *start = p->at;
  size_t forwards = arrlenu(p->forwards);
  if (!old->name)
    parse_custom(p, state);
  if (!old->name && !p->failed)
    return;
  const char *error = p->error, *error_at = p->error_at;
  tt_forget_forwards(p, forwards);
  p->failed = false;
  p->at = start;
  *state = (tt_op_state){.info = state->info};
  old->parse(p, state);
  if (p->failed && !old->name && !p->met_old_op) {
    p->error = error;
    p->error_at = error_at;
  }
}

/// Reads what follows the op's name, and returns how many results the text gives it.
static int parse_op_body(tt_parser *p, tt_op_state *state, const char *start, const tt_old_op *old, tt_builder *b) {
  tt_op_info *outer_info = p->info;
  const char *outer_start = p->op_start;
  size_t outer_mentions = arrlenu(p->mentions);
  p->info = state->info;
  p->op_start = start;
  if (*start == '"')
    parse_generic(p, state);
  else if (old && old->parse)
    parse_either_syntax(p, state, old);
  else
    parse_custom(p, state);
  int num_results = state->results.count;
  if (old && old->upgrade && !p->failed)
    old->upgrade(p, state, b);
  p->info = outer_info;
  p->op_start = outer_start;
  arrsetlen(p->mentions, outer_mentions);
  return num_results;
}

static void parse_op(tt_parser *p, tt_block *block) {
  result_names names = parse_result_names(p);
  const char *start = p->at;
  count_lines(p, start);
  tt_builder b = {p->ctx, p->module, block, .line = p->line, .column = (int)(start - p->line_start) + 1};
  const tt_old_op *old;
  tt_op_state state = {.info = parse_op_name(p, &old)};
  if (!state.info)
    return;
  const tt_op *previous = block->last;
  int num_results = parse_op_body(p, &state, start, old, &b);
  const char *location = tt_skip_location(p);
  if (p->failed)
    return;
  tt_op *op = tt_build(&b, &state);
  for (tt_op *made = op; made != previous; made = made->prev)
    defer_location(p, &made->loc, location);
  locate_implied_terminators(p, op, location);
  name_results(p, op, num_results, names);
}

static void parse_file(tt_parser *p) {
  tt_region *body = &p->module->op->regions[0];
  tt_refuse_other_formats(p);
  tt_seek(p, p->at);
  tt_open_scope(p, body, true);
  while (p->at != p->end) {
    if (*p->at == '#' || *p->at == '!')
      tt_parse_alias_definition(p);
    else if (!strncmp(p->at, "{-#", 3)) // resources, and a reproducer's notes
      tt_seek(p, tt_skip_metadata(p));
    else
      parse_op(p, body->first);
  }
  tt_close_scope(p);
  tt_resolve_forwards(p);
  for (int i = 0; i < arrlen(p->locations) && !p->failed; i++) {
    tt_seek(p, p->locations[i].at);
    *p->locations[i].slot = tt_parse_location(p);
  }
}

static void adopt_lone_module(tt_module *module) {
  tt_op *first = module->op->regions[0].first->first;
  if (first && !first->next && first->kind == module->op->kind) {
    first->block = NULL;
    module->op = first;
  }
}

tt_module *tt_read_module(tt_context *ctx, const char *file_name, const char *text, size_t length, unsigned flags) {
  if (length >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3)) {
    text += 3;
    length -= 3;
  }
  tt_module *module = tt_module_create(ctx);
  module->file_name = tt_arena_string(&module->arena, file_name, strlen(file_name));
  module->text = text = flags & TT_READ_IN_PLACE ? text : tt_arena_string(&module->arena, text, length);
  module->text_length = length;
  module->op->line = module->op->column = 1;

  tt_parser p = {.ctx = ctx, .module = module, .flags = flags, .at = text, .end = text + length, .line = 1};
  p.counted = p.line_start = text;
  p.formats.arena = p.recipes.arena = p.layouts.arena = &p.arena;
  tt_dialect *older = tt_find_dialect(ctx, "upgrade", strlen("upgrade"));
  p.upgrades = older ? older->upgrades : TT_NEW(&p.arena, tt_upgrades);
  parse_file(&p);
  if (p.failed)
    tt_report_parse_error(&p);
  tt_text_free(&p.scratch);
  arrfree(p.mentions);
  arrfree(p.forwards);
  arrfree(p.locations);
  tt_arena_free(&p.arena);

  adopt_lone_module(module);
  if (!p.failed && older)
    p.failed = !older->upgrades->finish(module);
  if (!p.failed && (flags & TT_READ_UNVERIFIED || tt_verify(module->op)))
    return module;
  tt_module_destroy(module);
  return NULL;
}

tt_attr *tt_read_attribute(tt_context *ctx, const char *file_name, const char *text) {
  tt_text source = {0};
  tt_text_printf(&source, "module attributes {tt.value = %s} {}", text);
  tt_module *holder = tt_read_module(ctx, file_name, source.chars, tt_text_length(&source), 0);
  tt_text_free(&source);
  if (!holder)
    return NULL;
  tt_attr *attr = holder->op->attrs && holder->op->attrs->count == 1 ? tt_op_attr(holder->op, "tt.value") : NULL;
  tt_module_destroy(holder);
  return attr;
}
