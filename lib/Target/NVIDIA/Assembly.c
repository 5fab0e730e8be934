// Inline assembly in LLVM numbers its results and then its inputs, and names each one's register class by a letter.

#include "Assembly.h"

#include <inttypes.h>
#include <string.h>

static char register_class(tt_ll_type type) {
  if (type == TT_LL_FLOAT || type == TT_LL_DOUBLE)
    return type == TT_LL_FLOAT ? 'f' : 'd';
  int width = tt_ll_width(type);
  return width == 1 ? 'b' : width == 16 ? 'h' : width == 32 ? 'r' : 'l';
}

void tt_asm_add_results(tt_asm *a, int count, tt_ll_type type) {
  for (int i = 0; i < count; i++) {
    arrput(a->results, type);
    tt_text_append(&a->constraints, (char[]){',', '=', register_class(type)}, 3);
  }
}

void tt_asm_tie(tt_asm *a, int first, int count, tt_node *const *values) {
  for (int i = 0; i < count; i++) {
    arrput(a->inputs, tt_ll_as(a->g, values[i], a->results[first + i]));
    tt_text_printf(&a->constraints, ",%d", first + i);
  }
}

static void write_register(tt_asm *a, tt_node *node) {
  if (node->type != TT_LL_FLOAT && node->type != TT_LL_DOUBLE)
    node = tt_ll_as_integer(a->g, node);
  tt_text_printf(&a->text, "$%d", (int)(arrlen(a->results) + arrlen(a->inputs)));
  tt_text_append(&a->constraints, (char[]){',', register_class(node->type)}, 2);
  arrput(a->inputs, node);
}

static void write_value(tt_asm *a, tt_node *node) {
  if (tt_ll_is_constant(node) && node->type > 0)
    tt_text_printf(&a->text, "%" PRIu64, node->bits);
  else
    write_register(a, node);
}

static void write_address(tt_asm *a, tt_node *address) {
  int64_t offset;
  tt_node *base = tt_ll_split_offset(address = tt_ll_as_integer(a->g, address), &offset);
  bool fits = offset == (int32_t)offset;
  tt_text_puts(&a->text, "[");
  write_register(a, fits ? base : address);
  tt_text_printf(&a->text, fits && offset ? "+%" PRId64 "]" : "]", offset);
}

static void write_guard(tt_asm *a, tt_node *guard) {
  if (!guard || (tt_ll_is_constant(guard) && guard->bits))
    return;
  tt_text_puts(&a->text, "@");
  write_register(a, guard);
  tt_text_puts(&a->text, " ");
}

/// Lists the results if `nodes` is NULL.
static void write_list(tt_asm *a, int count, tt_node *const *nodes) {
  for (int i = 0; i < count; i++) {
    tt_text_puts(&a->text, i ? ", " : "{");
    if (nodes)
      write_register(a, nodes[i]);
    else
      tt_text_printf(&a->text, "$%d", i);
  }
  tt_text_puts(&a->text, "}");
}

static void write(tt_asm *a, const char *format, va_list arguments) {
  for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
    tt_text_append(&a->text, format, (size_t)(mark - format));
    switch (mark[1]) {
    case 's': tt_text_puts(&a->text, va_arg(arguments, const char *)); break;
    case 'd': tt_text_printf(&a->text, "%d", va_arg(arguments, int)); break;
    case 'v': write_value(a, va_arg(arguments, tt_node *)); break;
    case 'n': write_register(a, va_arg(arguments, tt_node *)); break;
    case 'a': write_address(a, va_arg(arguments, tt_node *)); break;
    case 'p': write_guard(a, va_arg(arguments, tt_node *)); break;
    case 'r': write_list(a, (int)arrlen(a->results), NULL); break;
    case 'l': {
      int count = va_arg(arguments, int);
      write_list(a, count, va_arg(arguments, tt_node **));
      break;
    }
    default: tt_text_append(&a->text, mark + 1, 1);
    }
  }
  tt_text_puts(&a->text, format);
}

void tt_asm_write(tt_asm *a, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write(a, format, arguments);
  va_end(arguments);
}

const char *tt_asm_callee(tt_graph *g, tt_ll_effect effect, const char *text, const char *constraints) {
  // LLVM keeps statements with side effects in order, which is all the order that our memory accesses need.
  tt_text callee = {0};
  tt_text_puts(&callee, effect ? "asm sideeffect \"" : "asm \"");
  tt_ll_escape(&callee, text, strlen(text));
  tt_text_puts(&callee, "\", \"");
  tt_ll_escape(&callee, constraints, strlen(constraints));
  tt_text_puts(&callee, "\"");
  const char *kept = tt_arena_string(g->arena, callee.chars, tt_text_length(&callee));
  tt_text_free(&callee);
  return kept;
}

void tt_asm_finish(tt_asm *a, tt_ll_effect effect, tt_node **results) {
  const char *callee = tt_asm_callee(a->g, effect, a->text.chars, a->constraints.chars ? a->constraints.chars + 1 : "");
  tt_ll_call_many(a->g, (int)arrlen(a->results), a->results, results, effect, callee, (int)arrlen(a->inputs),
                  a->inputs);
  tt_text_free(&a->text);
  tt_text_free(&a->constraints);
  arrfree(a->results);
  arrfree(a->inputs);
}

tt_node *tt_asm_statement(tt_graph *g, tt_ll_type result, tt_ll_effect effect, const char *format, ...) {
  tt_asm a = {.g = g};
  tt_asm_add_results(&a, result != TT_LL_VOID, result);
  va_list arguments;
  va_start(arguments, format);
  write(&a, format, arguments);
  va_end(arguments);
  tt_node *node = NULL;
  tt_asm_finish(&a, effect, &node);
  return node;
}
