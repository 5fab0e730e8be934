// Calls what the headers of header.mlir declare.

#include "kernels.h"
#include "one.h"
#include "two.h"

#include <stdio.h>

static void *place(void *user, int index, const tt_tensor *result) {
  return index == 0 && result->shape[0] == 3 ? user : NULL;
}

int main(void) {
  tt_error error;
  int32_t n[6];
  double numbers[3];
  uint16_t half;
  float x[] = {1, 2, 3}, y[3], z[3];
  tt_tensor first = {x, TT_DL_CPU, 0, 1, TT_DL_FLOAT, 32, 1, (int64_t[]){3}, NULL, 0}, second = first;
  second.data = y;
  if (!launch_a_b_2(NULL, 1, 1, 1, n, &error) || !launch_a_b(NULL, 1, 1, 1, n + 1, &error) ||
      !launch_int(NULL, 1, 1, 1, n + 2, &error) || !launch_error_(NULL, 1, 1, 1, n + 3, &error) ||
      !launch_s_n(NULL, 1, 1, 1, n + 4, &error) || !launch_9(NULL, 1, 1, 1, n + 5, &error) ||
      !launch_mixed(NULL, 1, 1, 1, numbers, &half, true, -2, 1.5, 0.5f, &error) ||
      !launch_nothing(NULL, 1, 1, 1, &error) || !one_main(NULL, &first, &(tt_outputs){place, y}, &error) ||
      !two_main(NULL, &second, &(tt_outputs){place, z}, &error))
    return puts(error.message), 1;
  printf("stored %d %d %d %d %d %d\n", n[0], n[1], n[2], n[3], n[4], n[5]);
  printf("mixed %g %g %g %#x\n", numbers[0], numbers[1], numbers[2], half);
  printf("one %g %g %g\ntwo %g %g %g\n", y[0], y[1], y[2], z[0], z[1], z[2]);
  first.rank = 0;
  if (!one_main(NULL, &first, &(tt_outputs){place, y}, &error))
    puts(error.message);
}
