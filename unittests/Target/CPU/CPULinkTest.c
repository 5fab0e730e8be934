// The linker answers a damaged object with a message. What it makes of whole ones, every run on the CPU shows.

#include "../../IR/Fixture.h"

#include "tt/Target/CPU/Target.h"

static void damaged_objects_do_not_crash(void **state) {
  fixture *f = *state;
  tt_text code = {0};
  assert_non_null(read_text(f, "func.func @f(%x: f64) -> f64 {\n"
                               "  %c = arith.constant 0.3 : f64\n"
                               "  %y = math.atan2 %x, %c : f64\n"
                               "  return %y : f64\n"
                               "}"));
  assert_true(tt_cpu_translate(f->module->op, TT_CODE_OBJECT, &code));
  size_t size = tt_text_length(&code);
  tt_error error;
  tt_cpu_object *object = tt_link_object(code.chars, size, tt_cpu_symbols, &error);
  assert_non_null(tt_cpu_find_entry(object, "f", &error));
  assert_null(tt_cpu_find_entry(object, "g", &error));
  assert_non_null(strstr(error.message, "does not define tt_entry_g"));
  tt_unload_object(object);
  for (size_t i = 0; i < size; i++) {
    assert_null(tt_link_object(code.chars, i, tt_cpu_symbols, &error)); // the table of sections comes last
    for (int bit = 0; bit < 8; bit++) {
      code.chars[i] = (char)(code.chars[i] ^ 1 << bit);
      error.message[0] = 0;
      if ((object = tt_link_object(code.chars, size, tt_cpu_symbols, &error)))
        tt_unload_object(object);
      else
        assert_true(error.message[0]);
      code.chars[i] = (char)(code.chars[i] ^ 1 << bit);
    }
  }
  tt_text_free(&code);
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(damaged_objects_do_not_crash)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
