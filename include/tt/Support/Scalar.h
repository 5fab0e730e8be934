// The one evaluator of scalar arithmetic, shared by the folder and the interpreter. A scalar is its bits,
// zero-extended to 64. Every result is rounded once, and nothing traps.

#ifndef TT_SUPPORT_SCALAR_H
#define TT_SUPPORT_SCALAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Marks a hot loop's function, to be compiled also for the wide vectors of newer processors.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define TT_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TT_VECTORIZED
#endif

typedef enum tt_number_format {
  TT_INTEGER,
  TT_F4E2M1FN,
  TT_F8E4M3FN,
  TT_F8E4M3FNUZ,
  TT_F8E5M2,
  TT_F8E5M2FNUZ,
  TT_F8E8M0FNU,
  TT_BF16,
  TT_F16,
  TT_F32,
  TT_F64,
} tt_number_format;

typedef struct tt_scalar_type {
  tt_number_format format;
  int width; // in bits, from 1 to 64
} tt_scalar_type;

// clang-format off
typedef enum tt_scalar_op {
  TT_EVAL_NONE,
  TT_EVAL_ADDI, TT_EVAL_SUBI, TT_EVAL_MULI, TT_EVAL_MULHIUI, TT_EVAL_MULHISI, TT_EVAL_DIVSI, TT_EVAL_DIVUI,
  TT_EVAL_CEILDIVSI, TT_EVAL_CEILDIVUI, TT_EVAL_FLOORDIVSI, TT_EVAL_REMSI, TT_EVAL_REMUI, TT_EVAL_ANDI, TT_EVAL_ORI,
  TT_EVAL_XORI, TT_EVAL_SHLI, TT_EVAL_SHRSI, TT_EVAL_SHRUI, TT_EVAL_MINSI, TT_EVAL_MINUI, TT_EVAL_MAXSI, TT_EVAL_MAXUI,
  TT_EVAL_ABSI, TT_EVAL_CTLZ, TT_EVAL_CTTZ, TT_EVAL_CTPOP, TT_EVAL_IPOWI, TT_EVAL_CMPI, TT_EVAL_SELECT,
  TT_EVAL_ADDF, TT_EVAL_SUBF, TT_EVAL_MULF, TT_EVAL_DIVF, TT_EVAL_REMF, TT_EVAL_NEGF, TT_EVAL_MINIMUMF,
  TT_EVAL_MAXIMUMF, TT_EVAL_MINNUMF, TT_EVAL_MAXNUMF, TT_EVAL_CLAMPF, TT_EVAL_CMPF, TT_EVAL_FMA, TT_EVAL_ABSF,
  TT_EVAL_COPYSIGN, TT_EVAL_FLOOR, TT_EVAL_CEIL, TT_EVAL_TRUNC, TT_EVAL_ROUND, TT_EVAL_ROUNDEVEN, TT_EVAL_SQRT,
  TT_EVAL_ISNAN, TT_EVAL_ISINF, TT_EVAL_ISFINITE, TT_EVAL_ISNORMAL,
  TT_EVAL_RSQRT, TT_EVAL_CBRT, TT_EVAL_EXP, TT_EVAL_EXP2, TT_EVAL_EXPM1, TT_EVAL_LOG, TT_EVAL_LOG2, TT_EVAL_LOG10,
  TT_EVAL_LOG1P, TT_EVAL_POWF, TT_EVAL_FPOWI, TT_EVAL_SIN, TT_EVAL_COS, TT_EVAL_TAN, TT_EVAL_ASIN, TT_EVAL_ACOS,
  TT_EVAL_ATAN, TT_EVAL_ATAN2, TT_EVAL_SINH, TT_EVAL_COSH, TT_EVAL_TANH, TT_EVAL_ASINH, TT_EVAL_ACOSH, TT_EVAL_ATANH,
  TT_EVAL_ERF, TT_EVAL_ERFC,
  TT_EVAL_EXTSI, TT_EVAL_EXTUI, TT_EVAL_TRUNCI, TT_EVAL_CONVERTF, TT_EVAL_SITOFP, TT_EVAL_UITOFP, TT_EVAL_FPTOSI,
  TT_EVAL_FPTOUI, TT_EVAL_BITCAST,
} tt_scalar_op;

// The predicates are numbered as in MLIR.
typedef enum tt_int_predicate {
  TT_CMPI_EQ, TT_CMPI_NE, TT_CMPI_SLT, TT_CMPI_SLE, TT_CMPI_SGT, TT_CMPI_SGE, TT_CMPI_ULT, TT_CMPI_ULE, TT_CMPI_UGT,
  TT_CMPI_UGE,
} tt_int_predicate;
typedef enum tt_float_predicate {
  TT_CMPF_FALSE, TT_CMPF_OEQ, TT_CMPF_OGT, TT_CMPF_OGE, TT_CMPF_OLT, TT_CMPF_OLE, TT_CMPF_ONE, TT_CMPF_ORD,
  TT_CMPF_UEQ, TT_CMPF_UGT, TT_CMPF_UGE, TT_CMPF_ULT, TT_CMPF_ULE, TT_CMPF_UNE, TT_CMPF_UNO, TT_CMPF_TRUE,
} tt_float_predicate;
typedef enum tt_rounding {
  TT_ROUND_TO_NEAREST_EVEN, TT_ROUND_DOWNWARD, TT_ROUND_UPWARD, TT_ROUND_TOWARD_ZERO, TT_ROUND_TO_NEAREST_AWAY,
} tt_rounding;
// clang-format on

/// One operation, with all that it needs besides its operands.
typedef struct tt_scalar_fn {
  tt_scalar_op op;
  tt_scalar_type operand, result; // `operand` is the first operand's type
  int mode;                       // CMPI, CMPF: the predicate. CONVERTF: a tt_rounding. CLAMPF: 1 to propagate NaN.
                                  // FPOWI: the exponent's width
} tt_scalar_fn;

/// EXTSI and EXTUI also narrow. Narrowing a float to 8 bits or fewer saturates.
uint64_t tt_scalar_eval(const tt_scalar_fn *fn, uint64_t a, uint64_t b, uint64_t c);
/// Evaluates `count` elements. Operands that the operation lacks may be NULL.
void tt_scalar_eval_array(const tt_scalar_fn *fn, size_t count, uint64_t *result, const uint64_t *a, const uint64_t *b,
                          const uint64_t *c);

double tt_float_to_double(tt_number_format format, uint64_t bits);
uint64_t tt_float_from_double(tt_number_format format, double value, tt_rounding rounding);

// clang-format off
static inline float tt_f32_of(uint64_t bits) { return (union { uint32_t bits; float value; }){(uint32_t)bits}.value; }
static inline double tt_f64_of(uint64_t bits) { return (union { uint64_t bits; double value; }){bits}.value; }
static inline uint64_t tt_f32_bits(float value) { return (union { float value; uint32_t bits; }){value}.bits; }
static inline uint64_t tt_f64_bits(double value) { return (union { double value; uint64_t bits; }){value}.bits; }
// clang-format on

static inline uint64_t tt_truncate_bits(uint64_t bits, int width) { return bits & (~UINT64_C(0) >> (64 - width)); }
static inline int64_t tt_sign_extend(uint64_t bits, int width) {
  return (int64_t)(bits << (64 - width)) >> (64 - width);
}

// A predicate is the set of outcomes for which it holds.
enum { TT_LESS = 1, TT_EQUAL = 2, TT_GREATER = 4, TT_UNORDERED = 8 };

static inline uint64_t tt_compare_integers(int predicate, int width, uint64_t a, uint64_t b) {
  static const uint64_t outcomes[] = {TT_EQUAL,   TT_LESS | TT_GREATER,  TT_LESS, TT_LESS | TT_EQUAL,
                                      TT_GREATER, TT_GREATER | TT_EQUAL, TT_LESS, TT_LESS | TT_EQUAL,
                                      TT_GREATER, TT_GREATER | TT_EQUAL};
  uint64_t flip = (uint64_t)(predicate < TT_CMPI_ULT) << (width - 1), holds = outcomes[predicate];
  return holds >> (((a ^ flip) >= (b ^ flip)) + ((a ^ flip) > (b ^ flip))) & 1;
}

#endif
