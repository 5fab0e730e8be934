// A pipeline is a flat list of passes. One that the text nests in `OP(...)` remembers those ops' names, and runs on all
// of them before the next pass starts.

#include "tt/IR/PassManager.h"

#include "tt/IR/Queries.h"
#include "tt/IR/Reader.h"
#include "tt/Support/Clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

typedef struct nest {
  const char *op_name; // or "any"
  const struct nest *outer;
} nest;

typedef struct step {
  const tt_pass_info *pass;
  void *options;
  const char **given; // the text of each option, or NULL for its default
  const nest *nest;
} step;

struct tt_pipeline {
  tt_arena arena;
  const tt_pass_info *const *tables;
  step *steps;
};

tt_pipeline *tt_pipeline_create(const tt_pass_info *const *tables) {
  tt_arena arena = {0};
  tt_pipeline *pipeline = TT_NEW(&arena, tt_pipeline);
  *pipeline = (tt_pipeline){arena, tables, NULL};
  return pipeline;
}

void tt_pipeline_destroy(tt_pipeline *pipeline) {
  if (!pipeline)
    return;
  arrfree(pipeline->steps);
  tt_arena arena = pipeline->arena;
  tt_arena_free(&arena);
}

static bool is_named(const char *known, const char *name, size_t length) {
  return strlen(known) == length && !memcmp(known, name, length);
}

const tt_pass_info *tt_find_pass(const tt_pass_info *const *tables, const char *name, size_t length) {
  for (; *tables; tables++)
    for (const tt_pass_info *pass = *tables; pass->name; pass++)
      if (is_named(pass->name, name, length))
        return pass;
  return NULL;
}

/// Reads a number and the comma after it, if there is one.
static bool read_int(const char **text, int64_t *number) {
  char *end;
  errno = 0;
  *number = strtoll(*text, &end, 10);
  bool ok = end != *text && !errno && (!*end || (*end == ',' && end[1]));
  *text = end + (*end == ',');
  return ok;
}

static bool read_ints(tt_arena *arena, const char *text, tt_ints *ints) {
  int64_t *numbers = TT_NEW_ARRAY(arena, int64_t, strlen(text));
  *ints = (tt_ints){numbers, 0};
  while (*text)
    if (!read_int(&text, &numbers[ints->count++]))
      return false;
  return true;
}

static bool read_option(tt_arena *arena, const tt_option_info *option, const char *text, void *field) {
  switch (option->kind) {
  case TT_OPTION_INT: return read_int(&text, field) && !*text;
  case TT_OPTION_INT_LIST: return read_ints(arena, text, field);
  case TT_OPTION_STRING: *(const char **)field = text; return true;
  case TT_OPTION_BOOL:
    *(bool *)field = !strcmp(text, "true") || !strcmp(text, "1");
    return *(bool *)field || !strcmp(text, "false") || !strcmp(text, "0");
  }
  return false;
}

static bool refuse_option(tt_arena *arena, const tt_pass_info *pass, const char *name, size_t length, tt_error *error) {
  const char *names = "none";
  for (int i = 0; i < pass->num_options; i++)
    names = i ? tt_arena_printf(arena, "%s, %s", names, pass->options[i].name) : pass->options[i].name;
  return tt_fail(error, "%s has no option '%.*s'; it has %s", pass->name, (int)length, name, names);
}

/// A value ends at a space, unless it stands in quotes or braces. NULL if those are not closed.
static const char *read_value(tt_arena *arena, const char **text) {
  const char *at = *text;
  char close = *at == '{' ? '}' : *at == '"' || *at == '\'' ? *at : 0;
  const char *end = close ? strchr(++at, close) : at + strcspn(at, SPACE "}");
  if (!end)
    return NULL;
  *text = end + (close != 0);
  return tt_arena_string(arena, at, (size_t)(end - at));
}

/// Stops at the end of the text or at `}`.
static bool split_options(tt_arena *arena, step *s, const char **text, tt_error *error) {
  while (*(*text += strspn(*text, SPACE)) && **text != '}') {
    size_t length = strcspn(*text, SPACE "=}");
    int i = 0;
    while (i < s->pass->num_options && !is_named(s->pass->options[i].name, *text, length))
      i++;
    if (i == s->pass->num_options)
      return refuse_option(arena, s->pass, *text, length, error);
    bool has_value = (*text)[length] == '=';
    *text += length + has_value;
    if (!(s->given[i] = has_value ? read_value(arena, text) : "true"))
      return tt_fail(error, "the value of %s's option %s is not closed", s->pass->name, s->pass->options[i].name);
  }
  return true;
}

static bool add_step(tt_pipeline *pipeline, const tt_pass_info *pass, const nest *within, const char **options,
                     tt_error *error) {
  static const char *const kinds[] = {[TT_OPTION_INT] = "an integer",
                                      [TT_OPTION_BOOL] = "true or false",
                                      [TT_OPTION_INT_LIST] = "integers between commas"};
  tt_arena *arena = &pipeline->arena;
  step s = {pass, tt_arena_alloc(arena, pass->options_size), TT_NEW_ARRAY(arena, const char *, pass->num_options),
            within};
  if (!split_options(arena, &s, options, error))
    return false;
  for (int i = 0; i < pass->num_options; i++) {
    const tt_option_info *option = &pass->options[i];
    const char *text = s.given[i] ? s.given[i] : option->default_value;
    if (!read_option(arena, option, text, (char *)s.options + option->offset))
      return tt_fail(error, "%s's option %s takes %s, not '%s'", pass->name, option->name, kinds[option->kind], text);
  }
  arrput(pipeline->steps, s);
  return true;
}

bool tt_pipeline_add(tt_pipeline *pipeline, const tt_pass_info *pass, const char *options, tt_error *error) {
  options = options ? options : "";
  return add_step(pipeline, pass, NULL, &options, error) &&
         (!*options || tt_fail(error, "%s's options have a '}' that closes nothing", pass->name));
}

static bool accept(const char **text, char c) {
  *text += strspn(*text, SPACE);
  bool found = **text == c;
  *text += found;
  return found;
}

static bool expect(const char **text, char c, tt_error *error) {
  return accept(text, c) || tt_fail(error, "expected '%c' in the pipeline, before '%.40s'", c, *text);
}

static bool parse_list(tt_pipeline *pipeline, const nest *within, int depth, const char **text, tt_error *error);

static bool parse_item(tt_pipeline *pipeline, const nest *within, int depth, const char **text, tt_error *error) {
  const char *name = *text += strspn(*text, SPACE);
  size_t length = strcspn(name, SPACE ",(){}");
  *text += length;
  if (length && accept(text, '(')) {
    nest *inner = TT_NEW(&pipeline->arena, nest);
    *inner = (nest){tt_arena_string(&pipeline->arena, name, length), within};
    bool is_root = !depth && (is_named("builtin.module", name, length) || is_named("any", name, length));
    return parse_list(pipeline, is_root ? NULL : inner, depth + 1, text, error) && expect(text, ')', error);
  }
  const tt_pass_info *pass = tt_find_pass(pipeline->tables, name, length);
  if (!pass)
    return tt_fail(error, "there is no pass '%.*s'; tt-opt --help lists them", (int)length, name);
  if (!accept(text, '{'))
    return add_step(pipeline, pass, within, &(const char *){""}, error);
  return add_step(pipeline, pass, within, text, error) && expect(text, '}', error);
}

static bool parse_list(tt_pipeline *pipeline, const nest *within, int depth, const char **text, tt_error *error) {
  if (depth > TT_MAX_NESTING)
    return tt_fail(error, "a pipeline nests at most %d deep", TT_MAX_NESTING);
  *text += strspn(*text, SPACE);
  for (bool more = **text && **text != ')'; more; more = accept(text, ','))
    if (!parse_item(pipeline, within, depth, text, error))
      return false;
  return true;
}

bool tt_pipeline_parse(tt_pipeline *pipeline, const char *text, tt_error *error) {
  return parse_list(pipeline, NULL, 0, &text, error) && (!*text || expect(&text, ',', error));
}

bool tt_pipeline_disable(tt_pipeline *pipeline, const char *name) {
  size_t count = arrlenu(pipeline->steps), kept = 0;
  for (size_t i = 0; i < count; i++)
    if (strcmp(pipeline->steps[i].pass->name, name) != 0)
      pipeline->steps[kept++] = pipeline->steps[i];
  arrsetlen(pipeline->steps, kept);
  return kept < count;
}

bool tt_pipeline_stop_after(tt_pipeline *pipeline, const char *name) {
  for (size_t i = 0; i < arrlenu(pipeline->steps); i++)
    if (!strcmp(pipeline->steps[i].pass->name, name)) {
      arrsetlen(pipeline->steps, i + 1);
      return true;
    }
  return false;
}

static void print_nest(const nest *n, tt_text *out) {
  if (!n)
    return;
  print_nest(n->outer, out);
  tt_text_printf(out, "%s(", n->op_name);
}

static void print_step(const step *s, tt_text *out) {
  print_nest(s->nest, out);
  tt_text_puts(out, s->pass->name);
  bool any = false;
  for (int i = 0; i < s->pass->num_options; i++) {
    const char *value = s->given[i];
    if (!value)
      continue;
    const char *quote = !strpbrk(value, SPACE "{}\"'") ? "" : strchr(value, '"') ? "'" : "\"";
    tt_text_printf(out, "%s%s=%s%s%s", any ? " " : "{", s->pass->options[i].name, quote, value, quote);
    any = true;
  }
  tt_text_puts(out, any ? "}" : "");
  for (const nest *n = s->nest; n; n = n->outer)
    tt_text_puts(out, ")");
}

void tt_pipeline_print(const tt_pipeline *pipeline, tt_text *out) {
  tt_text_puts(out, "builtin.module(");
  for (int i = 0; i < arrlen(pipeline->steps); i++) {
    tt_text_puts(out, i ? "," : "");
    print_step(&pipeline->steps[i], out);
  }
  tt_text_puts(out, ")");
}

/// Appends the outermost ops within `root` of that name, or with a NULL name the functions that have a body.
/// Functions and modules are not sought within functions, which would take a walk over all ops for each pass.
static void find_ops(tt_op *root, const char *name, tt_op ***found) {
  const char *noun = name ? strrchr(name, '.') : NULL;
  bool is_symbol = noun && (!strcmp(noun, ".func") || !strcmp(noun, ".module"));
  for (int r = 0; r < root->num_regions; r++)
    TT_FOR_BLOCKS (block, &root->regions[r])
      TT_FOR_OPS (op, block) {
        bool matches = !name                  ? tt_has_trait(op, TT_TRAIT_FUNCTION) && op->regions[0].first
                       : !strcmp(name, "any") ? tt_has_trait(op, TT_TRAIT_ISOLATED)
                                              : !strcmp(op->info->name, name);
        if (matches)
          arrput(*found, op);
        else if (!is_symbol || !tt_has_trait(op, TT_TRAIT_FUNCTION))
          find_ops(op, name, found);
      }
}

/// Frees `roots`.
static tt_op **descend(tt_op **roots, const char *name) {
  tt_op **found = NULL;
  for (int i = 0; i < arrlen(roots); i++) {
    if (name || !tt_has_trait(roots[i], TT_TRAIT_FUNCTION))
      find_ops(roots[i], name, &found);
    else if (roots[i]->regions[0].first)
      arrput(found, roots[i]);
  }
  arrfree(roots);
  return found;
}

static tt_op **roots_of(tt_module *module, const nest *n) {
  if (n)
    return descend(roots_of(module, n->outer), n->op_name);
  tt_op **roots = NULL;
  arrput(roots, module->op);
  return roots;
}

static bool run_step(const step *s, tt_module *module) {
  tt_op **roots = roots_of(module, s->nest);
  if (s->pass->per_function)
    roots = descend(roots, NULL);
  bool ok = true;
  for (int i = 0; ok && i < arrlen(roots); i++) {
    if (roots[i] != module->op && !roots[i]->block)
      continue; // the run on an earlier function erased it
    tt_arena arena = {0};
    ok = s->pass->run(roots[i], s->options, &arena);
    tt_arena_free(&arena);
  }
  arrfree(roots);
  return ok;
}

bool tt_pipeline_run(const tt_pipeline *pipeline, tt_module *module, tt_pass_observer *observer, void *data) {
  for (int i = 0; i < arrlen(pipeline->steps); i++) {
    const step *s = &pipeline->steps[i];
    double start = tt_seconds();
    if (!run_step(s, module) || (observer && !observer(s->pass, module, tt_seconds() - start, data)))
      return false;
  }
  return true;
}
