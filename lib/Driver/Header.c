// Writes a C header that holds a program, with a typed function for each entry. Of the user's text, only letters and
// digits reach the header outside string literals.

#include "Compile.h"

#include <ctype.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LITERAL_WIDTH = 112, LONGEST_NAME = 200 };

typedef struct writer {
  const tt_program *program;
  const char **names; // of the C functions
  tt_arena arena;
  tt_text *out;
} writer;

static bool is_plain(char c) { return (unsigned char)c < 128 && isalnum((unsigned char)c); }

/// Each run of other characters becomes one underscore, since C++ reserves names with two.
static const char *identifier(tt_arena *arena, const char *prefix, const char *name) {
  char *text = tt_arena_printf(arena, "%s%.*s", prefix, LONGEST_NAME, name), *end = text + strlen(prefix);
  for (const char *c = end; *c; c++)
    if (is_plain(*c))
      *end++ = *c;
    else if (end[-1] != '_')
      *end++ = '_';
  *end = 0;
  return text;
}

static bool is_taken(const writer *w, const char *name) {
  for (int i = 0; i < w->program->item_count; i++)
    if (w->names[i] && !strcmp(w->names[i], name))
      return true;
  return false;
}

/// Names that need no change come first, so that no other can take theirs.
static void choose_names(writer *w, const char *prefix) {
  w->names = TT_NEW_ARRAY(&w->arena, const char *, w->program->item_count);
  for (int changed = 0; changed < 2; changed++)
    for (int i = 0; i < w->program->item_count; i++) {
      const char *own = w->program->items[i].entry.name, *stem = identifier(&w->arena, prefix, own), *name = stem;
      if (w->names[i] || (!changed && strcmp(stem + strlen(prefix), own) != 0))
        continue;
      for (int n = 2; is_taken(w, name); n++)
        name = identifier(&w->arena, stem, tt_arena_printf(&w->arena, "_%d", n));
      w->names[i] = name;
    }
}

/// An octal escape has at most three digits, so it cannot swallow the next character. A question mark could start a
/// trigraph.
static void write_literal(tt_text *out, const unsigned char *bytes, size_t size, const char *line_break) {
  size_t start = tt_text_length(out);
  tt_text_puts(out, "\"");
  for (const unsigned char *c = bytes; c < bytes + size; c++) {
    if (tt_text_length(out) - start > LITERAL_WIDTH) {
      tt_text_printf(out, "\"%s\"", line_break);
      start = tt_text_length(out);
    }
    if (*c >= ' ' && *c <= '~' && !strchr("\"\\?", *c))
      tt_text_append(out, (const char *)c, 1);
    else
      tt_text_append(out, (char[]){'\\', (char)('0' + *c / 64), (char)('0' + *c / 8 % 8), (char)('0' + *c % 8)}, 4);
  }
  tt_text_puts(out, "\"");
}

static void write_program(const writer *w) {
  const tt_package *package = w->program->package;
  const char *first = *w->names;
  for (int i = 0; i < package->function_count; i++) {
    tt_text_printf(w->out, "extern void tt_code_of_%s(void) __asm__(", w->names[i]);
    write_literal(w->out, (const unsigned char *)package->functions[i].symbol, strlen(package->functions[i].symbol),
                  " ");
    tt_text_puts(w->out, ");\n");
  }
  tt_text_printf(w->out,
                 "\n/// Loads the program at the first call. NULL after an error.\n"
                 "static inline tt_program *tt_program_of_%s(tt_error *error) {\n"
                 "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                 "  static const char bytes[] =\n    ",
                 first);
  write_literal(w->out, w->program->bytes, w->program->size, "\n    ");
  tt_text_puts(w->out, ";\n#pragma GCC diagnostic pop\n  static const tt_linked_code code[] = {");
  for (int i = 0; i < package->function_count; i++)
    tt_text_printf(w->out, "tt_code_of_%s, ", w->names[i]);
  tt_text_puts(w->out, "NULL};\n  static tt_program *program;\n"
                       "  return tt_program_link(&program, bytes, sizeof bytes - 1, code, error);\n}\n");
}

/// A number of a type that C lacks is given as a wider one.
static const char *number_type(const tt_slot *slot, bool exactly) {
  static const char *const types[][2] = {{"i1", "bool"},       {"i8", "int8_t"},     {"i16", "int16_t"},
                                         {"i32", "int32_t"},   {"i64", "int64_t"},   {"ui8", "uint8_t"},
                                         {"ui16", "uint16_t"}, {"ui32", "uint32_t"}, {"ui64", "uint64_t"},
                                         {"f32", "float"},     {"f64", "double"}};
  for (int i = 0; i < TT_COUNT(types); i++)
    if (!strcmp(slot->type, types[i][0]))
      return types[i][1];
  return exactly ? "void" : strchr(slot->type, 'f') ? "float" : "int64_t";
}

static bool takes_tensor(const tt_slot *slot) {
  return slot->kind == TT_SLOT_TENSOR || (slot->kind == TT_SLOT_DESCRIPTOR && slot->rank);
}

/// A descriptor's sizes and strides come with its tensor.
static const tt_slot *next_slot(const tt_slot *slot) {
  return slot + 1 + (slot->kind == TT_SLOT_DESCRIPTOR ? 2 * slot->rank : 0);
}

static void describe_slot(tt_text *out, const char *role, int number, const tt_slot *slot) {
  static const char *const kinds[] = {"", "pointer to ", "descriptor of ", "tensor of "};
  tt_text_printf(out, "///   %s%d: %s", role, number, kinds[slot->kind]);
  for (int d = 0; d < slot->rank; d++)
    if (slot->shape && slot->shape[d] >= 0)
      tt_text_printf(out, "%lldx", (long long)slot->shape[d]);
    else
      tt_text_puts(out, "?x");
  tt_text_puts(out, *slot->type ? slot->type : "anything");
  if (slot->divisibility > 1)
    tt_text_printf(out, slot->kind ? ", aligned to %d bytes" : ", a multiple of %d", slot->divisibility);
  tt_text_puts(out, "\n");
}

static void write_signature(const writer *w, const tt_program_item *item) {
  const tt_slot *end = item->slots + item->entry.parameter_count;
  int count = 0;
  tt_text_printf(w->out, "\n/// %s as tt_call does.\n", item->kernel ? "Launches the kernel" : "Calls the function");
  for (const tt_slot *slot = item->slots; slot < end; slot = next_slot(slot))
    describe_slot(w->out, "arg", count++, slot);
  for (int i = 0; i < item->entry.result_count; i++)
    describe_slot(w->out, "result ", i, &end[i]);
  tt_text_printf(w->out, "static inline bool %s(void *stream", w->names[item->number]);
  if (item->kernel)
    tt_text_puts(w->out, ", int64_t grid_x, int64_t grid_y, int64_t grid_z");
  count = 0;
  for (const tt_slot *slot = item->slots; slot < end; slot = next_slot(slot))
    if (slot->kind == TT_SLOT_NUMBER)
      tt_text_printf(w->out, ",\n    %s arg%d", number_type(slot, false), count++);
    else
      tt_text_printf(w->out, ",\n    %s *arg%d", takes_tensor(slot) ? "const tt_tensor" : number_type(slot, true),
                     count++);
  tt_text_printf(w->out, "%s, tt_error *error) {\n",
                 item->entry.result_count ? ",\n    const tt_outputs *outputs" : "");
}

static void write_function(const writer *w, const tt_program_item *item) {
  write_signature(w, item);
  tt_text_printf(w->out, "  const tt_program *program = tt_program_of_%s(error);\n", *w->names);
  if (item->kernel)
    tt_text_puts(w->out, "  const int64_t grid[] = {grid_x, grid_y, grid_z};\n");
  if (item->entry.parameter_count)
    tt_text_printf(w->out, "  tt_arg args[%d];\n", item->entry.parameter_count);
  int count = 0;
  for (const tt_slot *slot = item->slots; slot < item->slots + item->entry.parameter_count;
       slot = next_slot(slot), count++) {
    static const char *const kinds[] = {"INTEGER", "FLOAT", "POINTER", "TENSOR"};
    static const char *const fields[] = {"integer = (int64_t)", "real = (double)", "pointer = ", "tensor = "};
    tt_given kind = takes_tensor(slot)             ? TT_GIVEN_TENSOR
                    : slot->kind != TT_SLOT_NUMBER ? TT_GIVEN_POINTER
                    : strchr(slot->type, 'f')      ? TT_GIVEN_FLOAT
                                                   : TT_GIVEN_INTEGER;
    tt_text_printf(w->out, "  args[%d].kind = TT_GIVEN_%s;\n  args[%d].%sarg%d;\n", count, kinds[kind], count,
                   fields[kind], count);
  }
  tt_text_printf(w->out,
                 "  return program && tt_call(tt_program_entry(program, %d), %s, %s, %d, %s, stream, error);\n}\n",
                 item->number, item->kernel ? "grid" : "NULL", count ? "args" : "NULL", count,
                 item->entry.result_count ? "outputs" : "NULL");
}

bool tt_is_c_prefix(const char *prefix) {
  bool ok = *prefix && !isdigit((unsigned char)*prefix);
  for (const char *c = prefix; *c; c++)
    ok &= is_plain(*c) || *c == '_';
  return ok;
}

void tt_write_header(const tt_program *program, const char *prefix, tt_text *out) {
  writer w = {program, .out = out};
  choose_names(&w, prefix);
  const char *guard =
      tt_arena_printf(&w.arena, "TT_HEADER_%016llX",
                      (unsigned long long)XXH64(program->bytes, program->size, XXH64(prefix, strlen(prefix), 0)));
  tt_text_printf(out,
                 "// Written by tt-translate. Link with libtiletools-runtime%s.\n\n#ifndef %s\n#define %s\n\n#include "
                 "<tt/tt.h>\n\n",
                 program->package->function_count ? ", and with the object file of the code for the CPU" : "", guard,
                 guard);
  write_program(&w);
  for (int i = 0; i < program->item_count; i++)
    write_function(&w, &program->items[i]);
  tt_text_puts(out, "\n#endif\n");
  tt_arena_free(&w.arena);
}
