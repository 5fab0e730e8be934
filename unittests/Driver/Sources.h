// The IR that the tests of tt.h compile.

#ifndef TT_UNITTESTS_DRIVER_SOURCES_H
#define TT_UNITTESTS_DRIVER_SOURCES_H

#include "tt/tt.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/// y[i] = a * x[i], 64 to a program.
static const char scale_source[] =
    "tt.func public @scale(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32>, %a: f32, %n: i32) {\n"
    "  %c64 = arith.constant 64 : i32\n"
    "  %id = tt.get_program_id x : i32\n"
    "  %first = arith.muli %id, %c64 : i32\n"
    "  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>\n"
    "  %firsts = tt.splat %first : i32 -> tensor<64xi32>\n"
    "  %i = arith.addi %firsts, %range : tensor<64xi32>\n"
    "  %ns = tt.splat %n : i32 -> tensor<64xi32>\n"
    "  %mask = arith.cmpi slt, %i, %ns : tensor<64xi32>\n"
    "  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>\n"
    "  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>\n"
    "  %from = tt.addptr %xs, %i : tensor<64x!tt.ptr<f32>>, tensor<64xi32>\n"
    "  %to = tt.addptr %ys, %i : tensor<64x!tt.ptr<f32>>, tensor<64xi32>\n"
    "  %v = tt.load %from, %mask : tensor<64x!tt.ptr<f32>>\n"
    "  %as = tt.splat %a : f32 -> tensor<64xf32>\n"
    "  %w = arith.mulf %v, %as : tensor<64xf32>\n"
    "  tt.store %to, %w, %mask : tensor<64x!tt.ptr<f32>>\n"
    "  tt.return\n"
    "}\n";

/// Returns x + x, and its number of rows.
static const char twice_source[] = "func.func @twice(%x: tensor<?x3xf32>) -> (tensor<?x3xf32>, index) {\n"
                                   "  %c0 = arith.constant 0 : index\n"
                                   "  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>\n"
                                   "  %empty = tensor.empty(%rows) : tensor<?x3xf32>\n"
                                   "  %y = linalg.add ins(%x, %x : tensor<?x3xf32>, tensor<?x3xf32>) outs(%empty : "
                                   "tensor<?x3xf32>) -> tensor<?x3xf32>\n"
                                   "  return %y, %rows : tensor<?x3xf32>, index\n"
                                   "}\n";

#define OPTIONS(...) ((const char *const[]){"cache=off", __VA_ARGS__, NULL})

static inline tt_program *compile(const char *source, const char *const *options) {
  tt_error error;
  tt_program *program = tt_compile(source, strlen(source), options, &error);
  assert_string_equal(error.message, "");
  assert_non_null(program);
  return program;
}

#define assert_succeeds(call)                                                                                          \
  do {                                                                                                                 \
    tt_error error;                                                                                                    \
    if (!(call))                                                                                                       \
      fail_msg("%s", error.message);                                                                                   \
  } while (0)

#define assert_refused(call, words)                                                                                    \
  do {                                                                                                                 \
    tt_error error;                                                                                                    \
    assert_false(call);                                                                                                \
    if (!strstr(error.message, words))                                                                                 \
      fail_msg("'%s' lacks '%s'", error.message, words);                                                               \
  } while (0)

static inline tt_arg tensor_arg(const tt_tensor *tensor) { return (tt_arg){TT_GIVEN_TENSOR, .tensor = tensor}; }
static inline tt_arg integer_arg(int64_t number) { return (tt_arg){TT_GIVEN_INTEGER, .integer = number}; }

static inline tt_tensor floats(void *data, int rank, const int64_t *shape) {
  return (tt_tensor){data, TT_DL_CPU, 0, rank, TT_DL_FLOAT, 32, 1, .shape = shape};
}

#endif
