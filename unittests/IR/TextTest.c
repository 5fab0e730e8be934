// Floats survive printing, and damaged text is refused with one located error or else is sound.
// TT_MUTATIONS sets the number of mutants of each file, and TT_SEED their seed.

#include "Fixture.h"

#include "tt/IR/PassManager.h"
#include "tt/Support/File.h"
#include "tt/Target/GPU/AllPasses.h"
#include "tt/Target/GPU/Pipeline.h"

#include <ctype.h>

enum { FLOATS = 4096, MUTATIONS = 1500, LONGEST_PIECE = 200 };

static void floats_keep_their_bits(void **state) {
  fixture *f = *state;
  unsigned seed = 1;
  for (int format = TT_F4E2M1FN; format <= TT_F64; format++) {
    tt_type *type = tt_vector_type(FLOATS, tt_float_type(f->ctx, (tt_number_format)format));
    uint64_t elements[FLOATS];
    for (int i = 0; i < FLOATS; i++) {
      uint64_t bits = (uint64_t)i;
      for (int part = 0; i >= 256 && part < 3; part++)
        bits = bits << 24 ^ (uint64_t)rand_r(&seed);
      elements[i] = tt_truncate_bits(bits, tt_element_bits(type));
    }
    tt_text text = {0};
    tt_text_puts(&text, "%c = arith.constant ");
    tt_print_attr(tt_dense_attr(type, FLOATS, elements), &text);
    tt_op *constant = read_text(f, text.chars)->op->regions[0].first->first;
    for (int i = 0; i < FLOATS; i++)
      assert_int_equal(tt_dense_at(tt_arith_constant_value(constant), i), elements[i]);
    tt_text_free(&text);
  }
}

typedef struct piece {
  size_t start, end;
} piece;

static size_t below(unsigned *seed, size_t count) { return (size_t)rand_r(seed) % count; }

/// The run of characters of one class around a random place that has one.
static piece pick(const tt_text *text, unsigned *seed, int (*within)(int)) {
  size_t length = tt_text_length(text), start = below(seed, length);
  while (start < length && !within((unsigned char)text->chars[start]))
    start++;
  size_t end = start;
  while (start && within((unsigned char)text->chars[start - 1]))
    start--;
  while (end < length && within((unsigned char)text->chars[end]))
    end++;
  return (piece){start, end};
}

static int in_line(int c) { return c != '\n'; }
static int in_word(int c) { return isalnum(c) || c == '_' || c == '.' || c == '%'; }
static int in_item(int c) { return isgraph(c) && c != ',' && c != '(' && c != ')'; }

/// Replaces the piece, and with `everywhere` each later copy of it too, which keeps more mutants valid.
static void replace(tt_text *text, piece old, const char *with, size_t length, bool everywhere) {
  const char *all = text->chars, *end = all + tt_text_length(text), *at = all;
  size_t size = old.end - old.start;
  tt_text result = {0};
  for (const char *next = all + old.start; next;
       next = everywhere && size ? memmem(at, (size_t)(end - at), all + old.start, size) : NULL) {
    tt_text_append(&result, at, (size_t)(next - at));
    tt_text_append(&result, with, length);
    at = next + size;
  }
  tt_text_append(&result, at, (size_t)(end - at));
  tt_text_free(text);
  *text = result;
}

static void mutate(tt_text *text, unsigned *seed) {
  static int (*const classes[])(int) = {in_line, in_word, in_item, ispunct};
  static const char *const numbers[] = {"0",  "1",  "2",   "3",  "4",          "8",
                                        "32", "64", "256", "-1", "2147483647", "99999999999999999999"};
  int (*within)(int) = classes[below(seed, TT_COUNT(classes))];
  piece old = pick(text, seed, within), other = pick(text, seed, within);
  const char *number = numbers[below(seed, TT_COUNT(numbers))];
  bool everywhere = below(seed, 2);
  switch (below(seed, 8)) {
  case 0: replace(text, old, " ", 1, false); break;
  case 1: replace(text, (piece){old.start, tt_text_length(text)}, " ", 1, false); break;
  case 2: replace(text, (piece){old.start, old.start}, &(char){(char)rand_r(seed)}, 1, false); break;
  case 3:
  case 4: replace(text, pick(text, seed, isdigit), number, strlen(number), everywhere); break;
  default: replace(text, old, text->chars + other.start, TT_MIN(other.end - other.start, LONGEST_PIECE), everywhere);
  }
}

static bool prints_stably(fixture *f) {
  tt_text first = {0}, generic = {0}, second = {0};
  tt_print_module(f->module, 0, &first);
  tt_print_module(f->module, TT_PRINT_GENERIC | TT_PRINT_LOCATIONS, &generic);
  bool ok = read_text(f, first.chars) && read_text(f, generic.chars);
  if (ok)
    tt_print_module(f->module, 0, &second);
  ok = ok && !strcmp(first.chars, second.chars);
  tt_text_free(&first);
  tt_text_free(&generic);
  tt_text_free(&second);
  return ok;
}

/// Returns what is wrong, or NULL.
static const char *check_mutant(fixture *f, const tt_text *text, const tt_pipeline *pipeline) {
  if (!read_bytes(f, text->chars, tt_text_length(text)))
    return f->errors == 1 && f->line > 0 ? NULL : "was refused without one located error";
  if (f->errors || !prints_stably(f))
    return "does not print to a fixed point";
  if (!tt_pipeline_run(pipeline, f->module, NULL, NULL))
    return f->errors ? NULL : "failed to compile without an error";
  return tt_verify(f->module->op) ? NULL : "compiled to invalid IR";
}

static tt_pipeline *target_pipeline(void) {
  tt_pipeline *pipeline = tt_pipeline_create(tt_all_passes);
  tt_text text = {0};
  tt_error error;
  assert_true(tt_gpu_pipeline(&(tt_target_options){.target = "sm_90a"}, &text, &error));
  assert_true(tt_pipeline_parse(pipeline, text.chars, &error));
  tt_text_free(&text);
  return pipeline;
}

static unsigned setting(const char *name, unsigned otherwise) {
  const char *text = getenv(name);
  return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

static void check_mutants_of(fixture *f, const char *path, const tt_pipeline *pipeline) {
  tt_text original = {0};
  tt_error error;
  assert_true(tt_read_file(path, &original, &error));
  assert_non_null(read_text(f, original.chars));
  unsigned seed = setting("TT_SEED", 1), count = setting("TT_MUTATIONS", MUTATIONS);
  for (unsigned i = 0; i < count; i++) {
    tt_text text = {0};
    tt_text_puts(&text, original.chars);
    for (size_t changes = 1 + below(&seed, 2); changes && tt_text_length(&text); changes--)
      mutate(&text, &seed);
    const char *fault = check_mutant(f, &text, pipeline);
    if (fault) {
      tt_write_file("mutant.mlir", text.chars, tt_text_length(&text), &error);
      fail_msg("mutant %u of %s, saved as mutant.mlir, %s: %s", i, path, fault, f->errors ? f->message.chars : "");
    }
    tt_text_free(&text);
  }
  tt_text_free(&original);
}

static void damaged_text_is_refused_or_sound(void **state) {
  static const char *const names[] = {"Syntax/attributes", "Syntax/control-flow", "Syntax/layouts",
                                      "Syntax/locations",  "Syntax/threads",      "Syntax/triton",
                                      "Syntax/tritongpu",  "Upgrade/triton2"};
  fixture *f = *state;
  tt_pipeline *pipeline = target_pipeline();
  for (int i = 0; i < TT_COUNT(names); i++)
    check_mutants_of(f, tt_arena_printf(tt_context_arena(f->ctx), TT_IR_TESTS "/%s.mlir", names[i]), pipeline);
  tt_pipeline_destroy(pipeline);
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(floats_keep_their_bits),
                                     FIXTURE_TEST(damaged_text_is_refused_or_sound)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
