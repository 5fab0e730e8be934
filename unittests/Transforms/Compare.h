// Writes a kernel as text, and checks that a pipeline leaves its results as they were, bit for bit except among NaNs.
// TT_FIRST_SEED and TT_SEEDS in the environment choose other or more kernels than those of a test.

#ifndef TT_UNITTESTS_COMPARE_H
#define TT_UNITTESTS_COMPARE_H

#include "../Support/RandomLayouts.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/PassManager.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/IR/Verifier.h"
#include "tt/Interpreter/Interpreter.h"
#include "tt/Target/GPU/AllPasses.h"

#include <math.h>
#include <string.h>

enum { INPUT_ELEMENTS = 1 << 15, OUTPUT_ELEMENTS = 1 << 16, PROGRAMS = 2 };

/// The inputs are any integers, integers from -3 to 4 in three types, and floats of which many are special.
/// %n is 48 and %m is 37.
#define KERNEL_START                                                                                                   \
  "tt.func public @kernel(%any: !tt.ptr<i32> {tt.divisibility = 16 : i32}, "                                           \
  "%small_i8: !tt.ptr<i8> {tt.divisibility = 16 : i32}, %small_f16: !tt.ptr<f16> {tt.divisibility = 16 : i32}, "       \
  "%small_f32: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %special: !tt.ptr<f32> {tt.divisibility = 16 : i32}, "       \
  "%out_i32: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %out_f32: !tt.ptr<f32> {tt.divisibility = 16 : i32}, "         \
  "%n: i32 {tt.divisibility = 16 : i32}, %m: i32) {\n"

typedef struct memory {
  int32_t any[INPUT_ELEMENTS];
  int8_t small_i8[INPUT_ELEMENTS];
  uint16_t small_f16[INPUT_ELEMENTS];
  float small_f32[INPUT_ELEMENTS], special[INPUT_ELEMENTS];
  int32_t out_i32[OUTPUT_ELEMENTS];
  float out_f32[OUTPUT_ELEMENTS];
} memory;

typedef struct writer {
  unsigned seed;
  tt_arena arena;
  tt_text text;
  int names;
} writer;

static inline int below(writer *w, int limit) { return (int)random_below(&w->seed, (uint32_t)limit); }
#define ONE_OF(w, ...) ((const char *[]){__VA_ARGS__})[below(w, TT_COUNT(((const char *[]){__VA_ARGS__})))]
#define FORMAT(w, ...) tt_arena_printf(&(w)->arena, __VA_ARGS__)
#define WRITE(w, ...) tt_text_printf(&(w)->text, __VA_ARGS__)

static inline const char *new_name(writer *w) { return FORMAT(w, "%%v%d", w->names++); }

/// Writes an op of one result, and returns the result's name.
__attribute__((format(printf, 2, 3))) static inline const char *define(writer *w, const char *format, ...) {
  const char *name = new_name(w);
  WRITE(w, "%s = ", name);
  va_list arguments;
  va_start(arguments, format);
  tt_text_vprintf(&w->text, format, arguments);
  va_end(arguments);
  WRITE(w, "\n");
  return name;
}

static inline void fill_inputs(memory *m) {
  static const float specials[] = {0.0f, -0.0f, 1, -1, INFINITY, -INFINITY, NAN, 0x1p-149f, 0x1p127f, 0.3f, -2.5f, 7};
  unsigned seed = 1;
  for (int i = 0; i < INPUT_ELEMENTS; i++) {
    int small = (int)random_below(&seed, 8) - 3;
    uint32_t pick = random_below(&seed, 2 * TT_COUNT(specials)), bits = (uint32_t)rand_r(&seed) * 2654435761u;
    m->any[i] = random_below(&seed, 2) ? (int32_t)bits : (int32_t)bits >> 28;
    m->small_i8[i] = (int8_t)small;
    m->small_f16[i] = (uint16_t)tt_float_from_double(TT_F16, small, TT_ROUND_TO_NEAREST_EVEN);
    m->small_f32[i] = (float)small;
    m->special[i] = pick < TT_COUNT(specials) ? specials[pick] : (float)(int32_t)bits * 0x1p-27f;
  }
}

static inline bool run_kernel(tt_module *module, memory *m) {
  tt_op *kernel = NULL;
  TT_FOR_NESTED_OPS (op, module->op)
    if (tt_has_trait(op, TT_TRAIT_FUNCTION) && !strcmp(tt_symbol_name(op), "kernel"))
      kernel = op;
#define BUFFER(name) {m->name, sizeof m->name, #name, false}
  tt_interpreter_buffer buffers[] = {BUFFER(any),     BUFFER(small_i8), BUFFER(small_f16), BUFFER(small_f32),
                                     BUFFER(special), BUFFER(out_i32),  BUFFER(out_f32)};
  uint64_t arguments[] = {[TT_COUNT(buffers)] = 48, 37};
  for (int i = 0; i < TT_COUNT(buffers); i++)
    arguments[i] = tt_interpreter_address(i);
  memset(m->out_i32, 0x55, sizeof m->out_i32);
  memset(m->out_f32, 0x55, sizeof m->out_f32);
  return kernel && tt_interpret(kernel, &(tt_interpreter_launch){.grid = {PROGRAMS, 1, 1},
                                                                 .arguments = arguments,
                                                                 .argument_count = TT_COUNT(arguments),
                                                                 .buffers = buffers,
                                                                 .buffer_count = TT_COUNT(buffers)});
}

static inline bool same_outputs(const memory *before, const memory *after) {
  for (int i = 0; i < OUTPUT_ELEMENTS; i++) {
    float x = before->out_f32[i], y = after->out_f32[i];
    if (before->out_i32[i] == after->out_i32[i] && (tt_f32_bits(x) == tt_f32_bits(y) || (isnan(x) && isnan(y))))
      continue;
    fprintf(stderr, "outputs at %d were %d and %a, and are %d and %a\n", i, before->out_i32[i], x, after->out_i32[i],
            y);
    return false;
  }
  return true;
}

/// `data` is NULL, or the memories before and after, to run the kernel after every pass.
static inline bool check_pass(const tt_pass_info *pass, tt_module *module, double seconds, void *data) {
  (void)seconds;
  memory *m = data;
  if (tt_verify(module->op) && (!m || (run_kernel(module, &m[1]) && same_outputs(&m[0], &m[1]))))
    return true;
  fprintf(stderr, "the first pass at fault is %s\n", pass->name);
  return false;
}

static inline bool run_passes(tt_module *module, const char *passes, memory *memories) {
  tt_pipeline *pipeline = tt_pipeline_create(tt_all_passes);
  tt_error error;
  bool ok = tt_pipeline_parse(pipeline, passes, &error) && tt_pipeline_run(pipeline, module, check_pass, memories);
  tt_pipeline_destroy(pipeline);
  return ok;
}

typedef struct property {
  int seeds;
  /// Writes the kernel's ops, and returns the pipeline.
  const char *(*write)(writer *w);
  bool (*accepts)(tt_module *result); // or NULL
} property;

static inline bool holds_for(const property *p, unsigned seed, memory m[2], bool after_every_pass) {
  writer w = {.seed = seed * 2654435761u};
  WRITE(&w, "%s", KERNEL_START);
  const char *passes = p->write(&w);
  WRITE(&w, "tt.return\n}\n");
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = tt_read_module(ctx, "kernel", w.text.chars, tt_text_length(&w.text), 0);
  bool ok = module && run_kernel(module, &m[0]) && run_passes(module, passes, after_every_pass ? m : NULL) &&
            (!p->accepts || p->accepts(module)) && run_kernel(module, &m[1]) && same_outputs(&m[0], &m[1]);
  if (after_every_pass) {
    fprintf(stderr, "seed %u fails\n", seed);
    printf("// seed %u: %s\n%s", seed, passes, w.text.chars);
  }
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  tt_text_free(&w.text);
  tt_arena_free(&w.arena);
  return ok;
}

static inline void check_property(property p) {
  const char *first = getenv("TT_FIRST_SEED"), *count = getenv("TT_SEEDS");
  memory *memories = calloc(2, sizeof(memory));
  fill_inputs(memories);
  memories[1] = memories[0];
  int failures = 0;
  for (int i = 0; i < (count ? atoi(count) : p.seeds); i++) {
    unsigned seed = (unsigned)(i + (first ? atoi(first) : 0));
    if (holds_for(&p, seed, memories, false))
      continue;
    failures++;
    holds_for(&p, seed, memories, true);
  }
  free(memories);
  assert_int_equal(failures, 0);
}

#endif
