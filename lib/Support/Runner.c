// The runner's functions. They print what MLIR's and IMEX's print, except that the address of an array is always 0x0
// and random numbers are the same in every run.

#include "tt/Support/Runner.h"

#include "tt/Support/Clock.h"
#include "tt/Support/Containers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

int64_t tt_host_count(const tt_host_value *array) {
  int64_t count = 1;
  for (int dim = 0; dim < array->rank; dim++)
    count *= array->sizes[dim];
  return count;
}

void *tt_host_element(const tt_host_value *array, int64_t index) {
  int64_t offset = array->offset;
  for (int dim = array->rank - 1; dim >= 0; index /= array->sizes[dim--])
    offset += index % array->sizes[dim] * array->strides[dim];
  return (char *)array->data + offset * tt_stored_bytes(array->type) * (1 + array->is_complex);
}

static uint64_t bits_at(const tt_host_value *array, int64_t index, int part) {
  uint64_t bits = 0;
  size_t size = (size_t)tt_stored_bytes(array->type);
  memcpy(&bits, (char *)tt_host_element(array, index) + part * size, size);
  return tt_truncate_bits(bits, array->type.width);
}

static double to_double(tt_scalar_type type, uint64_t bits) {
  return type.format == TT_INTEGER ? (double)tt_sign_extend(bits, type.width) : tt_float_to_double(type.format, bits);
}

static double number_at(const tt_host_value *array, int64_t index) {
  return to_double(array->type, bits_at(array, index, 0));
}

static double number(const tt_host_value *value) { return to_double(value->type, value->bits); }

static void set_number(const tt_host_value *array, int64_t index, double value) {
  tt_scalar_fn convert = {
      array->type.format == TT_INTEGER ? TT_EVAL_FPTOSI : TT_EVAL_CONVERTF, {TT_F64, 64}, array->type, 0};
  uint64_t bits = tt_scalar_eval(&convert, tt_f64_bits(value), 0, 0);
  memcpy(tt_host_element(array, index), &bits, (size_t)tt_stored_bytes(array->type));
}

// Printing

void tt_print_number(FILE *output, tt_scalar_type type, bool is_unsigned, uint64_t bits) {
  if (type.format != TT_INTEGER)
    fprintf(output, "%g", tt_float_to_double(type.format, bits));
  else if (is_unsigned || type.width == 1)
    fprintf(output, "%" PRIu64, bits);
  else
    fprintf(output, "%" PRId64, tt_sign_extend(bits, type.width));
}

static void print_element(FILE *output, const tt_host_value *array, int64_t index) {
  if (array->type.format == TT_INTEGER && array->type.width == 8) {
    fputc((int)bits_at(array, index, 0), output); // as C++ prints an int8_t
    return;
  }
  for (int part = 0; part <= array->is_complex; part++) {
    fputs(!array->is_complex ? "" : part ? "," : "(", output);
    tt_print_number(output, array->type, false, bits_at(array, index, part));
  }
  fputs(array->is_complex ? ")" : "", output);
}

static void print_rows(FILE *output, const tt_host_value *array, int dim, int64_t *next) {
  fputc('[', output);
  for (int64_t i = 0; i < (array->rank ? array->sizes[dim] : 1); i++) {
    bool is_last = dim + 1 >= array->rank;
    if (i)
      fprintf(output, ", %s%*s", is_last ? "" : "\n", dim + 1, "");
    if (is_last)
      print_element(output, array, (*next)++);
    else
      print_rows(output, array, dim + 1, next);
  }
  fputc(']', output);
}

static void print_list(FILE *output, const char *name, const int64_t *list, int count) {
  fprintf(output, " %s = [", name);
  for (int i = 0; i < count; i++)
    fprintf(output, "%s%" PRId64, i ? ", " : "", list[i]);
  fputc(']', output);
}

static void print_header(FILE *output, const char *title, const tt_host_value *array) {
  fprintf(output, "%s base@ = 0x0 rank = %d offset = %" PRId64, title, array->rank, array->offset);
  print_list(output, "sizes", array->sizes, array->rank);
  print_list(output, "strides", array->strides, array->rank);
}

static uint64_t print_array(FILE *output, const char *title, const tt_host_value *array) {
  print_header(output, title, array);
  fputs(" data = \n", output);
  print_rows(output, array, 0, &(int64_t){0});
  fputc('\n', output);
  return 0;
}

static uint64_t print_unranked(tt_runner *r, const tt_host_value *a) {
  return print_array(r->output, "Unranked Memref", a);
}
static uint64_t print_ranked(tt_runner *r, const tt_host_value *a) { return print_array(r->output, "Memref", a); }

static uint64_t print_shape(tt_runner *r, const tt_host_value *a) {
  print_header(r->output, "Unranked Memref", a);
  return fputc('\n', r->output), 0;
}

static uint64_t print_signed(tt_runner *r, const tt_host_value *a) {
  return tt_print_number(r->output, a->type, false, a->bits), 0;
}
static uint64_t print_unsigned(tt_runner *r, const tt_host_value *a) {
  return tt_print_number(r->output, a->type, true, a->bits), 0;
}
static uint64_t print_open(tt_runner *r, const tt_host_value *a) { return (void)a, fputs("( ", r->output), 0; }
static uint64_t print_close(tt_runner *r, const tt_host_value *a) { return (void)a, fputs(" )", r->output), 0; }
static uint64_t print_comma(tt_runner *r, const tt_host_value *a) { return (void)a, fputs(", ", r->output), 0; }
static uint64_t print_newline(tt_runner *r, const tt_host_value *a) { return (void)a, fputs("\n", r->output), 0; }

// Timing

static uint64_t print_flops(tt_runner *r, const tt_host_value *a) {
  return (void)r, fprintf(stderr, "%f GFLOPS\n", number(a) / 1e9), 0;
}
static uint64_t seconds(tt_runner *r, const tt_host_value *a) { return (void)r, (void)a, tt_f64_bits(tt_seconds()); }
static uint64_t nanoseconds(tt_runner *r, const tt_host_value *a) {
  return (void)r, (void)a, (uint64_t)(tt_seconds() * 1e9);
}

// Filling

static uint64_t fill(tt_runner *r, const tt_host_value *a) {
  (void)r;
  for (int64_t i = tt_host_count(a); i--;)
    set_number(a, i, number(&a[1]));
  return 0;
}

/// Knuth's 64-bit linear congruential generator, of which the upper bits are used.
static double next_uniform(tt_runner *r) {
  r->random = r->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (double)(r->random >> 11) * 0x1p-53;
}

static uint64_t fill_randomly(tt_runner *r, const tt_host_value *a) {
  double lower = number(&a[1]), upper = number(&a[2]);
  for (int64_t i = 0, count = tt_host_count(a); i < count; i++) {
    double value = lower + (upper - lower) * next_uniform(r);
    set_number(a, i, a[3].bits ? trunc(value) + 0.0 : value);
  }
  return 0;
}

/// Adds the product of two matrices to a third.
static uint64_t multiply(tt_runner *r, const tt_host_value *a) {
  (void)r;
  int64_t depth = a[0].sizes[1], columns = a[1].sizes[1];
  for (int64_t i = tt_host_count(&a[2]); i--;) {
    float sum = (float)number_at(&a[2], i);
    for (int64_t k = 0; k < depth; k++)
      sum += (float)number_at(&a[0], i / columns * depth + k) * (float)number_at(&a[1], k * columns + i % columns);
    set_number(&a[2], i, sum);
  }
  return 0;
}

// Comparing

static int64_t common_count(const tt_host_value *a) { return TT_MIN(tt_host_count(&a[0]), tt_host_count(&a[1])); }

static uint64_t all_close(tt_runner *r, const tt_host_value *a) {
  (void)r;
  for (int64_t i = common_count(a); i--;) {
    double x = number_at(&a[0], i), y = number_at(&a[1], i);
    bool is_same = x == y || (isnan(x) && isnan(y));
    if (!is_same && !(isfinite(y) && fabs(x - y) <= 1e-4 + 1e-3 * fabs(y)))
      return 0;
  }
  return 1;
}

static uint64_t print_all_close(tt_runner *r, const tt_host_value *a) {
  return fprintf(r->output, "[ALLCLOSE: %s]\n", all_close(r, a) ? "TRUE" : "FALSE"), 0;
}

static uint64_t print_max_error(tt_runner *r, const tt_host_value *a) {
  for (int relative = 0; relative < 2; relative++) {
    double worst = 0, at_worst[2] = {INFINITY, INFINITY};
    int64_t where = 0;
    for (int64_t i = 0, count = common_count(a); i < count; i++) {
      double x = number_at(&a[0], i), y = number_at(&a[1], i);
      double error = fabs(x - y) / (relative ? fmax(fabs(x), fabs(y)) : 1);
      if (error > worst)
        worst = error, where = i, at_worst[0] = x, at_worst[1] = y;
    }
    fprintf(r->output, "Max %s error %g at idx=%" PRId64 " (i=%g, j=%g)\n", relative ? "relative" : "absolute", worst,
            where, at_worst[0], at_worst[1]);
  }
  return 0;
}

static bool agree(const tt_host_value *a, int64_t index, int part) {
  uint64_t x = bits_at(&a[0], index, part), y = bits_at(&a[1], index, part);
  if (a->type.format == TT_INTEGER)
    return x == y;
  double expected = to_double(a[1].type, y), tolerance = a->type.width == 64 ? 1e-12 : 1e-6;
  return fabs(to_double(a->type, x) - expected) <= tolerance * fabs(expected);
}

/// The number of elements that differ, or -1 if the shapes do.
static uint64_t count_mismatches(tt_runner *r, const tt_host_value *a) {
  (void)r;
  if (a[0].rank != a[1].rank || a[0].is_complex != a[1].is_complex)
    return UINT64_MAX;
  for (int dim = 0; dim < a->rank; dim++)
    if (a[0].sizes[dim] != a[1].sizes[dim])
      return UINT64_MAX;
  uint64_t mismatches = 0;
  for (int64_t i = tt_host_count(a); i--;)
    mismatches += !agree(a, i, 0) || !agree(a, i, a->is_complex);
  return mismatches;
}

static const tt_runner_function functions[] = {
    {"printMemref", "a", false, print_unranked},
    {"printMemref0d", "a", false, print_ranked},
    {"printMemref1d", "a", false, print_ranked},
    {"printMemref2d", "a", false, print_ranked},
    {"printMemref3d", "a", false, print_ranked},
    {"printMemref4d", "a", false, print_ranked},
    {"printMemrefShape", "a", false, print_shape},
    {"print_memref_", "a", false, print_unranked},
    {"printU64", "n", false, print_unsigned},
    {"print", "n", false, print_signed},
    {"printOpen", "", false, print_open},
    {"printClose", "", false, print_close},
    {"printComma", "", false, print_comma},
    {"printNewline", "", false, print_newline},
    {"printFlops", "n", false, print_flops},
    {"rtclock", "", true, seconds},
    {"nanoTime", "", true, nanoseconds},
    {"verifyMemRef", "aa", true, count_mismatches},
    {"fillResource1D", "wn", false, fill},
    {"fillResource1DRandom", "wnnn", false, fill_randomly},
    {"gemm", "aaw", false, multiply},
    {"allclose", "aa", true, all_close},
    {"printAllclose", "aa", false, print_all_close},
    {"printMaxError", "aa", false, print_max_error},
};

/// Whether `text` is any number of names of element types.
static bool names_types(const char *text) {
  static const char *const types[] = {"F16", "BF16", "F32", "F64", "I8", "I16", "I32", "I64", "Ind", "C32", "C64"};
  for (int i = 0; *text && i < TT_COUNT(types); i++)
    if (!strncasecmp(text, types[i], strlen(types[i])))
      return names_types(text + strlen(types[i]));
  return !*text;
}

const tt_runner_function *tt_find_runner_function(const char *name) {
  static const char wrapper[] = "_mlir_ciface_";
  name += strncmp(name, wrapper, strlen(wrapper)) ? 0 : strlen(wrapper);
  for (const tt_runner_function *f = functions; f < functions + TT_COUNT(functions); f++)
    if (!strncmp(name, f->stem, strlen(f->stem)) && names_types(name + strlen(f->stem)))
      return f;
  return NULL;
}

bool tt_check_runner_call(const tt_runner_function *function, const tt_host_value *a, tt_error *error) {
  if (function->call != multiply)
    return true;
  return (a[0].rank == 2 && a[1].rank == 2 && a[2].rank == 2 && a[0].sizes[1] == a[1].sizes[0] &&
          a[0].sizes[0] == a[2].sizes[0] && a[1].sizes[1] == a[2].sizes[1]) ||
         tt_fail(error, "gemm takes matrices of M x K, K x N and M x N elements");
}
