// Multiplies two matrices with the kernel that tt_add_kernel has compiled, and checks every element.

#include "matmul.h"

#include <stdio.h>
#include <stdlib.h>

enum { M = 250, N = 256, K = 200, TILE = 128 };

#ifdef USE_CUDA
#include <cuda_runtime_api.h>

static void *allocate(size_t size) {
  void *memory;
  return cudaMallocManaged(&memory, size, cudaMemAttachGlobal) == cudaSuccess ? memory : NULL;
}
static void release(void *memory) { cudaFree(memory); }
static bool finish(void) { return cudaDeviceSynchronize() == cudaSuccess; }
#else
static void *allocate(size_t size) { return malloc(size); }
static void release(void *memory) { free(memory); }
static bool finish(void) { return true; }
#endif

/// The bits of an f16, for a whole number up to 2048.
static uint16_t half(int number) {
  return number ? (uint16_t)((tt_f32_word((float)number) >> 13) - ((127 - 15) << 10)) : 0;
}

static int a_at(int row, int k) { return (row + 2 * k) % 3; }
static int b_at(int k, int column) { return (k * column + k) % 4; }

static int count_wrong(const uint16_t *c) {
  int wrong = 0;
  for (int i = 0; i < M * N; i++) {
    int sum = 0;
    for (int k = 0; k < K; k++)
      sum += a_at(i / N, k) * b_at(k, i % N);
    wrong += c[i] != half(sum);
  }
  return wrong;
}

int main(void) {
  uint16_t *a = allocate(sizeof *a * M * K), *b = allocate(sizeof *b * K * N), *c = allocate(sizeof *c * M * N);
  tt_error error = {"the device failed, or is out of memory"};
  bool ok = a && b && c;
  for (int i = 0; ok && i < M * K; i++)
    a[i] = half(a_at(i / K, i % K));
  for (int i = 0; ok && i < K * N; i++)
    b[i] = half(b_at(i / N, i % N));

  ok = ok && launch_matmul(NULL, (M + TILE - 1) / TILE, (N + TILE - 1) / TILE, 1, a, b, c, M, N, K, &error) && finish();

  int wrong = ok ? count_wrong(c) : 0;
  if (ok)
    printf("%d of %d elements are wrong\n", wrong, M * N);
  else
    fprintf(stderr, "error: %s\n", error.message);
  release(a);
  release(b);
  release(c);
  return !ok || wrong;
}
