// A libFuzzer target: a compiled file is refused, or else can be written again, and its launch programs can run.

#include "tt/Support/Package.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void launch(tt_arena *arena, const tt_binary *binary, uint64_t bits) {
  for (int k = 0; k < binary->kernel_count; k++) {
    const tt_kernel *kernel = &binary->kernels[k];
    uint64_t *arguments = TT_NEW_ARRAY(arena, uint64_t, kernel->parameter_count + 1);
    for (int i = 0; i < kernel->parameter_count; i++)
      arguments[i] = bits >> i % 64 & 1 ? bits << 4 : 0;
    const int64_t grid[3] = {(int64_t)(bits % 1000), 1, 2};
    tt_error error;
    tt_launch_memo *memo = tt_launch_memo_create(arena, kernel, 132);
    for (int again = 0; again < 2; again++)
      tt_memo_choose_variant(memo, arguments, grid, TT_NEW_ARRAY(arena, uint64_t, kernel->step_count + 1), &error);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // With a right checksum, the changes reach the fields.
  uint64_t checksum = XXH64(data, size, 0);
  uint8_t *bytes = malloc(size + sizeof checksum);
  memcpy(bytes, data, size);
  memcpy(bytes + size, &checksum, sizeof checksum);
  tt_arena arena = {0};
  tt_error error;
  tt_package *package = tt_package_read(&arena, bytes, size + sizeof checksum, &error);
  for (int i = 0; package && i < package->code_count; i++)
    for (int j = 0; j < package->codes[i].binary_count; j++)
      launch(&arena, &package->codes[i].binaries[j], checksum);
  tt_text again = {0};
  if (package)
    tt_package_write(package, &again);
  if (package && !tt_package_read(&arena, again.chars, tt_text_length(&again), &error))
    abort();
  tt_text_free(&again);
  tt_arena_free(&arena);
  free(bytes);
  return 0;
}
