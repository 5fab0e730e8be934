// Random kernels give the interpreter's results as machine code, and when they are interpreted after each stage.

#include "../../Transforms/RandomKernels.h"
#include "Native.h"

static const char *write_for_cpu(writer *w) {
  write_random_kernel(w);
  tt_text text = {0};
  tt_cpu_pipeline(NULL, false, false, &text);
  const char *passes = FORMAT(w, "%s", text.chars);
  tt_text_free(&text);
  return passes;
}

static bool run_natively(tt_module *module, memory *m) {
  uint64_t arguments[] = {(uintptr_t)m->any,
                          (uintptr_t)m->small_i8,
                          (uintptr_t)m->small_f16,
                          (uintptr_t)m->small_f32,
                          (uintptr_t)m->special,
                          (uintptr_t)m->out_i32,
                          (uintptr_t)m->out_f32,
                          48,
                          37,
                          PROGRAMS,
                          1,
                          1};
  memset(m->out_i32, 0x55, sizeof m->out_i32);
  memset(m->out_f32, 0x55, sizeof m->out_f32);
  native n;
  if (!open_native(module, &n))
    return false;
  bool ok = call_native(&n, "kernel", arguments);
  close_native(&n);
  return ok;
}

static void machine_code_keeps_results(void **state) {
  (void)state;
  check_property((property){.seeds = 150, .write = write_for_cpu, .run = run_natively});
}

static void pipeline_keeps_results(void **state) {
  (void)state;
  check_property((property){.seeds = 600, .write = write_for_cpu});
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(machine_code_keeps_results),
                                     cmocka_unit_test(pipeline_keeps_results)};
  if (argc > 1)
    cmocka_set_test_filter(argv[1]);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
