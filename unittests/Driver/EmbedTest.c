// tt.h on the CPU and in the interpreter.

#include "Sources.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

enum { COUNT = 150, THREADS = 8 };

static const char *const *const on_host[] = {OPTIONS("target=cpu"), OPTIONS("interpret"),
                                             OPTIONS("interpret=on", "target=sm_90a", "num-warps=2")};
#define FOR_HOST_PROGRAMS(program, source)                                                                             \
  for (size_t way = 0; way < sizeof on_host / sizeof *on_host; way++)                                                  \
    for (tt_program *program = compile(source, on_host[way]); program; tt_program_free(program), (program) = NULL)

static bool scales(const tt_program *program, float factor, void *stream) {
  alignas(16) float x[COUNT], y[COUNT + 1] = {0};
  for (int i = 0; i < COUNT; i++)
    x[i] = (float)i;
  uint64_t garbage = UINT64_C(7) << 32, words[] = {(uintptr_t)x, (uintptr_t)y, tt_f32_word(factor), COUNT | garbage};
  bool ok = tt_launch(tt_program_entry(program, 0), (int64_t[]){3, 1, 1}, words, stream, &(tt_error){0});
  for (int i = 0; i < COUNT; i++)
    ok &= y[i] == factor * (float)i;
  return ok && y[COUNT] == 0;
}

static void launches_with_pointers(void **state) {
  (void)state;
  void *stream = tt_cpu_stream_create(2);
  FOR_HOST_PROGRAMS (program, scale_source) {
    assert_true(scales(program, 2, NULL));
    assert_true(scales(program, -3, stream));
  }
  tt_cpu_stream_free(stream);
}

static void describes_entries(void **state) {
  (void)state;
  tt_program *program = compile(scale_source, OPTIONS("target=sm_80,sm_90a", "num-warps=2"));
  assert_string_equal(tt_program_target(program), "sm_80,sm_90a");
  assert_non_null(strstr(tt_program_assembly(program), ".target sm_80"));
  const tt_entry *kernel = tt_program_find(program, NULL, &(tt_error){0});
  assert_string_equal(kernel->name, "scale");
  assert_true(kernel->is_kernel);
  assert_int_equal(kernel->parameter_count, 4);
  assert_int_equal(tt_entry_parameter(kernel, 0)->kind, TT_SLOT_POINTER);
  assert_int_equal(tt_entry_parameter(kernel, 0)->divisibility, 16);
  assert_string_equal(tt_entry_parameter(kernel, 2)->type, "f32");
  assert_string_equal(tt_entry_parameter(kernel, 3)->type, "i32");
  assert_null(tt_entry_parameter(kernel, 4));
  assert_null(tt_program_entry(program, 1));
  assert_refused(tt_program_find(program, "other", &error), "choose among scale");
  tt_program_free(program);

  FOR_HOST_PROGRAMS (whole, twice_source) {
    const tt_entry *function = tt_program_find(whole, "twice", &(tt_error){0});
    assert_false(function->is_kernel);
    assert_int_equal(function->result_count, 2);
    assert_memory_equal(tt_entry_parameter(function, 0)->shape, ((int64_t[]){-1, 3}), 2 * sizeof(int64_t));
    assert_int_equal(tt_entry_result(function, 1)->kind, TT_SLOT_NUMBER);
  }
}

static void checks_arguments(void **state) {
  (void)state;
  FOR_HOST_PROGRAMS (program, scale_source) {
    const tt_entry *kernel = tt_program_entry(program, 0);
    alignas(16) float x[8] = {0, 0, 0, 0, 1, 2, 3, 4}, y[4] = {0};
    tt_tensor from = floats(x, 1, (int64_t[]){4});
    from.byte_offset = 16;
    tt_arg args[] = {
        tensor_arg(&from), {TT_GIVEN_POINTER, .pointer = y}, {TT_GIVEN_FLOAT, .real = 0.5}, integer_arg(4)};
    const int64_t grid[] = {1, 1, 1};
    assert_succeeds(tt_call(kernel, grid, args, 4, NULL, NULL, &error));
    assert_memory_equal(y, ((float[]){0.5f, 1, 1.5f, 2}), sizeof y);

    assert_refused(tt_call(kernel, grid, args, 3, NULL, NULL, &error), "has 4 parameters");
    assert_refused(tt_call(kernel, NULL, args, 4, NULL, NULL, &error), "needs a grid");
    assert_refused(tt_call(kernel, (int64_t[]){-1, 1, 1}, args, 4, NULL, NULL, &error), "a grid's size");
    from.byte_offset = 4;
    assert_refused(tt_call(kernel, grid, args, 4, NULL, NULL, &error), "multiple of 16");
    args[3].integer = INT64_C(1) << 32;
    assert_refused(tt_call(kernel, grid, args, 4, NULL, NULL, &error), "argument 3 of 'scale' is 4294967296");
    from.byte_offset = 2;
    assert_refused(tt_call(kernel, grid, args, 4, NULL, NULL, &error), "not aligned to 4 bytes");
    from.bits = 16, from.lanes = 2;
    assert_refused(tt_call(kernel, grid, args, 4, NULL, NULL, &error), "with 16 bits and lanes = 2");
    from.type_code = TT_DL_UINT; // raw bits may have lanes, so only the address is wrong
    assert_refused(tt_call(kernel, grid, args, 4, NULL, NULL, &error), "not aligned to 4 bytes");
    from.bits = 32, from.lanes = 1;
    from.type_code = TT_DL_INT;
    assert_refused(tt_call(kernel, grid, args, 4, NULL, NULL, &error), "needs elements of f32");
    from.device_type = TT_DL_CUDA;
    assert_refused(tt_call(kernel, grid, args, 4, NULL, NULL, &error), "is on DLPack's device (2, 0)");
  }
}

static void fills_descriptors(void **state) {
  (void)state;
  static const char source[] =
      "tt.func public @corner(%d: !tt.tensordesc<tensor<2x4xf32>>, %m: i32, %n: i32, %s0: i64, %s1: i64) {\n"
      "  %c0 = arith.constant 0 : i32\n"
      "  %ones = arith.constant dense<1.0> : tensor<2x4xf32>\n"
      "  tt.descriptor_store %d[%c0, %c0], %ones : !tt.tensordesc<tensor<2x4xf32>>, tensor<2x4xf32>\n"
      "  tt.return\n"
      "}\n";
  FOR_HOST_PROGRAMS (program, source) {
    alignas(16) float data[16] = {0};
    tt_tensor view = floats(data, 2, (int64_t[]){2, 3});
    view.strides = (int64_t[]){8, 1};
    tt_arg arg = tensor_arg(&view);
    assert_succeeds(tt_call(tt_program_entry(program, 0), (int64_t[]){1, 1, 1}, &arg, 1, NULL, NULL, &error));
    assert_memory_equal(data, ((float[16]){1, 1, 1, [8] = 1, 1, 1}), sizeof data);
    view.strides = NULL;
    assert_refused(tt_call(tt_program_entry(program, 0), (int64_t[]){1, 1, 1}, &arg, 1, NULL, NULL, &error),
                   "16 bytes");
  }
}

typedef struct results {
  float y[12];
  int64_t rows, shape[2];
} results;

static void *place(void *user, int index, const tt_tensor *result) {
  results *r = user;
  assert_int_equal(result->device_type, TT_DL_CPU);
  assert_int_equal(result->bits, index ? 64 : 32);
  if (index)
    return &r->rows;
  memcpy(r->shape, result->shape, sizeof r->shape);
  return r->shape[0] <= 4 ? r->y : NULL;
}

static void calls_functions(void **state) {
  (void)state;
  FOR_HOST_PROGRAMS (program, twice_source) {
    const tt_entry *function = tt_program_entry(program, 0);
    float x[15] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    results r;
    tt_outputs outputs = {place, &r};
    int64_t shape[] = {0, 3};
    tt_tensor tensor = floats(x, 2, shape);
    tt_arg arg = tensor_arg(&tensor);
    for (; shape[0] <= 4; shape[0]++) {
      assert_succeeds(tt_call(function, NULL, &arg, 1, &outputs, NULL, &error));
      assert_int_equal(r.rows, shape[0]);
      assert_memory_equal(r.shape, shape, sizeof shape);
      for (int i = 0; i < 3 * shape[0]; i++)
        assert_true(r.y[i] == 2 * x[i]);
    }
    assert_refused(tt_call(function, NULL, &arg, 1, &outputs, NULL, &error), "no memory for result 0");
    assert_refused(tt_call(function, NULL, &arg, 1, NULL, NULL, &error), "needs outputs");
    assert_refused(tt_launch(function, NULL, NULL, NULL, &error), "use tt_call");
    tensor.strides = (int64_t[]){1, 5};
    assert_refused(tt_call(function, NULL, &arg, 1, &outputs, NULL, &error), "make it contiguous");
    shape[1] = 2;
    assert_refused(tt_call(function, NULL, &arg, 1, &outputs, NULL, &error), "size 3 in dimension 1, not 2");
  }
}

static void saves_and_loads(void **state) {
  (void)state;
  tt_program *first = compile(scale_source, OPTIONS("target=cpu"));
  size_t size;
  const void *saved = tt_program_bytes(first, &size);
  unsigned char *bytes = memcpy(malloc(size), saved, size);
  tt_program_free(first);
  tt_program *loaded = tt_program_load(bytes, size, &(tt_error){0});
  for (size_t i = 0; i < size; i++) {
    assert_refused(tt_program_load(bytes, i, &error), i < 20 ? "not a Tiletools program" : "cut off");
    bytes[i] ^= 2;
    assert_refused(tt_program_load(bytes, size, &error), i < 8    ? "not a Tiletools"
                                                         : i < 12 ? "has version"
                                                                  : "damaged");
    bytes[i] ^= 2;
  }
  free(bytes);
  assert_true(scales(loaded, 5, NULL));
  tt_program_free(loaded);
}

static void reports_bad_input(void **state) {
  (void)state;
  assert_refused(tt_compile("\n tt.nothing", 12, OPTIONS("target=cpu", "name=a.ttir"), &error), "a.ttir:2:2: error");
  assert_refused(tt_compile(NULL, 0, OPTIONS("target=sm_1"), &error), "no pipeline for the target 'sm_1'");
  assert_refused(tt_compile(NULL, 0, OPTIONS("warps=1"), &error), "no option 'warps'");
  assert_refused(tt_compile(NULL, 0, OPTIONS("num-warps=x"), &error), "takes a count");
  assert_refused(tt_compile(NULL, 0, OPTIONS("pdl=1"), &error), "on or off");
  assert_refused(tt_compile(NULL, 0, OPTIONS("target"), &error), "needs a value");
  assert_refused(tt_compile(scale_source, strlen(scale_source), OPTIONS("target=sm_80,cpu"), &error), "one of several");
}

static void *scale_on_thread(void *program) { return scales(program, 7, NULL) ? program : NULL; }

static void threads_share_a_program(void **state) {
  (void)state;
  FOR_HOST_PROGRAMS (program, scale_source) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
      assert_false(pthread_create(&threads[i], NULL, scale_on_thread, program));
    for (int i = 0; i < THREADS; i++) {
      void *result;
      pthread_join(threads[i], &result);
      assert_non_null(result);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_share_a_program), cmocka_unit_test(launches_with_pointers),
      cmocka_unit_test(describes_entries),       cmocka_unit_test(checks_arguments),
      cmocka_unit_test(fills_descriptors),       cmocka_unit_test(calls_functions),
      cmocka_unit_test(saves_and_loads),         cmocka_unit_test(reports_bad_input)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
