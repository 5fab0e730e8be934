// Formatted text comes out whole, whether or not it fits the buffer that is tried first.

#include "tt/Support/Arena.h"
#include "tt/Support/Containers.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void every_length(void **state) {
  (void)state;
  tt_arena arena = {0};
  char expected[300] = {0};
  for (int length = 1; length < TT_COUNT(expected); length++) {
    expected[length - 1] = (char)('a' + length % 26);
    tt_text text = {0};
    tt_text_printf(&text, "%s", expected);
    assert_string_equal(text.chars, expected);
    assert_string_equal(tt_arena_printf(&arena, "%s", expected), expected);
    tt_text_free(&text);
  }
  tt_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_length)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
