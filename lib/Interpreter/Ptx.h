// PTX's instructions that touch only registers: how they are read, and what they compute. Inline assembly consists of
// them, and the tests' simulator of whole kernels adds the others.

#ifndef TT_INTERPRETER_PTX_H
#define TT_INTERPRETER_PTX_H

#include "tt/Support/Containers.h"
#include "tt/Support/Scalar.h"

enum { PTX_OPERANDS = 5, PTX_PARTS = 4, PTX_NAME = 1024 };
/// The first registers: the flag of `.cc`, and what `_` names.
enum { PTX_CARRY, PTX_SINK };

// clang-format off
/// Instructions beyond the scalar evaluator's.
typedef enum ptx_special {
  PTX_PLAIN, PTX_MOV, PTX_NOT, PTX_NEG, PTX_MUL, PTX_MAD, PTX_RCP, PTX_BREV, PTX_PRMT, PTX_LOP3, PTX_BFE, PTX_BFI,
  PTX_SHF, PTX_SETP, PTX_SELP, PTX_CVT, PTX_COPYSIGN,
} ptx_special;

/// The first five are in the order of tt_rounding.
typedef enum ptx_modifier {
  PTX_RN, PTX_RM, PTX_RP, PTX_RZ, PTX_RNA, PTX_RNI, PTX_RMI, PTX_RPI, PTX_RZI, PTX_APPROX, PTX_FULL, PTX_FTZ, PTX_SAT,
  PTX_SATFINITE, PTX_RELU, PTX_NAN, PTX_LO, PTX_HI, PTX_WIDE, PTX_LEFT, PTX_RIGHT, PTX_WRAP, PTX_CLAMP, PTX_CC,
} ptx_modifier;
// clang-format on

typedef struct ptx_mnemonic {
  const char *name;
  int sources;
  ptx_special special;
  tt_scalar_op on_signed, on_unsigned, on_floats;
  bool takes_carry;
} ptx_mnemonic;

typedef struct ptx_type {
  tt_scalar_type scalar;
  int count; // 2 for a packed pair
  bool is_signed, is_tf32;
} ptx_type;

/// A register, or several in braces. An immediate is a register that is never written.
typedef struct ptx_operand {
  int count, registers[PTX_PARTS];
} ptx_operand;

typedef struct ptx_guard {
  int predicate; // -1 for none
  bool negated;
} ptx_guard;

typedef struct ptx_statement {
  const ptx_mnemonic *mnemonic;
  uint32_t modifiers;
  int comparison; // a tt_float_predicate, or 0
  int num_types, num_operands;
  ptx_type types[2];
  ptx_operand operands[PTX_OPERANDS];
} ptx_statement;

static inline bool ptx_has(const ptx_statement *s, ptx_modifier m) { return s->modifiers >> m & 1; }
static inline bool ptx_is_float(ptx_type type) { return type.scalar.format != TT_INTEGER; }

static inline tt_scalar_op ptx_plain_op(const ptx_statement *s) {
  const ptx_mnemonic *m = s->mnemonic;
  return ptx_is_float(s->types[0]) ? m->on_floats : s->types[0].is_signed ? m->on_signed : m->on_unsigned;
}

static inline bool ptx_passes(ptx_guard guard, const uint64_t *registers) {
  return guard.predicate < 0 || (registers[guard.predicate] & 1) != guard.negated;
}

typedef struct ptx_reader {
  const char *at;
  tt_arena *arena;
  int most_registers;
  uint64_t *initial; // of each register; an array that the caller frees
  struct ptx_name *names;
  struct ptx_hidden *hidden;
} ptx_reader;

ptx_reader tt_ptx_begin(tt_arena *arena, const char *text, int most_registers);
/// Also skips comments.
void tt_ptx_skip_space(ptx_reader *r);
bool tt_ptx_accept(ptx_reader *r, char c);
bool tt_ptx_read_word(ptx_reader *r, char word[PTX_NAME]);
bool tt_ptx_parse_type(const char *word, ptx_type *type);

/// A new register, or -1 beyond the limit.
int tt_ptx_add_register(ptx_reader *r, uint64_t initial);
/// Until the end of the current scope. Returns whether `which` is a register.
bool tt_ptx_bind(ptx_reader *r, const char *name, int which);
void tt_ptx_open_scope(ptx_reader *r);
void tt_ptx_close_scope(ptx_reader *r);

/// After ".reg": a type and names, each of which may stand for several, as in r<4>.
bool tt_ptx_read_declaration(ptx_reader *r);
/// -1 for what is no known register or number.
int tt_ptx_read_register(ptx_reader *r, ptx_type type);
bool tt_ptx_read_guard(ptx_reader *r, ptx_guard *guard);
/// After its guard, if any. Fails on an instruction that does more than arithmetic.
bool tt_ptx_read_arithmetic(ptx_reader *r, ptx_statement *s);

/// Approximate instructions are computed exactly.
void tt_ptx_compute(const ptx_statement *s, uint64_t *registers);

#endif
