// A libFuzzer target: a .npy file is refused, or else has the bytes that its shape needs.

#include "tt/Support/Npy.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tt_arena arena = {0};
  tt_npy array;
  tt_error error;
  if (tt_npy_parse(&arena, "input", data, size, &array, &error)) {
    int64_t bytes = array.element_size, others = bytes; // the product of the sizes that are not 0
    for (int d = 0; d < array.rank; d++) {
      if (array.shape[d] < 0 || __builtin_mul_overflow(others, TT_MAX(array.shape[d], 1), &others))
        abort();
      bytes *= array.shape[d];
    }
    if ((size_t)bytes != array.size || array.size > size)
      abort();
  }
  tt_arena_free(&arena);
  return 0;
}
