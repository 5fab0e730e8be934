// Inline PTX: straight-line arithmetic, logic, comparisons and conversions on registers, with optional predicates.
// Approximate instructions are computed exactly. Anything else, such as a memory access or a branch, is refused.

#include "Engine.h"
#include "tt/Support/Libdevice.h"

#include <ctype.h>
#include <math.h>

enum { MAX_REGISTERS = 512, MAX_OPERANDS = 5, MAX_PARTS = 4, MAX_NAME = 64 };

/// Instructions beyond the scalar evaluator's.
typedef enum special { PLAIN, MOV, NOT, NEG, MUL, MAD, RCP, BREV, PRMT, LOP3, BFE, BFI, SHF, SETP, SELP, CVT } special;

typedef struct mnemonic {
  const char *name;
  int sources;
  special special;
  tt_scalar_op on_signed, on_unsigned, on_floats;
} mnemonic;

#define ON_INTEGERS(op) PLAIN, TT_EVAL_##op, TT_EVAL_##op, TT_EVAL_NONE
#define ON_FLOATS(op) PLAIN, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_##op
#define SPECIAL(kind) kind, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_NONE
static const mnemonic mnemonics[] = {
    {"add", 2, PLAIN, TT_EVAL_ADDI, TT_EVAL_ADDI, TT_EVAL_ADDF},
    {"sub", 2, PLAIN, TT_EVAL_SUBI, TT_EVAL_SUBI, TT_EVAL_SUBF},
    {"div", 2, PLAIN, TT_EVAL_DIVSI, TT_EVAL_DIVUI, TT_EVAL_DIVF},
    {"rem", 2, PLAIN, TT_EVAL_REMSI, TT_EVAL_REMUI, TT_EVAL_NONE},
    {"min", 2, PLAIN, TT_EVAL_MINSI, TT_EVAL_MINUI, TT_EVAL_MINNUMF},
    {"max", 2, PLAIN, TT_EVAL_MAXSI, TT_EVAL_MAXUI, TT_EVAL_MAXNUMF},
    {"abs", 1, PLAIN, TT_EVAL_ABSI, TT_EVAL_NONE, TT_EVAL_ABSF},
    {"shr", 2, PLAIN, TT_EVAL_SHRSI, TT_EVAL_SHRUI, TT_EVAL_NONE},
    {"mul", 2, MUL, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_MULF},
    {"mad", 3, MAD, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_FMA},
    {"neg", 1, NEG, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_NEGF},
    {"and", 2, ON_INTEGERS(ANDI)},
    {"or", 2, ON_INTEGERS(ORI)},
    {"xor", 2, ON_INTEGERS(XORI)},
    {"shl", 2, ON_INTEGERS(SHLI)},
    {"popc", 1, ON_INTEGERS(CTPOP)},
    {"clz", 1, ON_INTEGERS(CTLZ)},
    {"fma", 3, ON_FLOATS(FMA)},
    {"sqrt", 1, ON_FLOATS(SQRT)},
    {"rsqrt", 1, ON_FLOATS(RSQRT)},
    {"ex2", 1, ON_FLOATS(EXP2)},
    {"lg2", 1, ON_FLOATS(LOG2)},
    {"sin", 1, ON_FLOATS(SIN)},
    {"cos", 1, ON_FLOATS(COS)},
    {"tanh", 1, ON_FLOATS(TANH)},
    {"mov", 1, SPECIAL(MOV)},
    {"not", 1, SPECIAL(NOT)},
    {"rcp", 1, SPECIAL(RCP)},
    {"brev", 1, SPECIAL(BREV)},
    {"prmt", 3, SPECIAL(PRMT)},
    {"lop3", 4, SPECIAL(LOP3)},
    {"bfe", 3, SPECIAL(BFE)},
    {"bfi", 4, SPECIAL(BFI)},
    {"shf", 3, SPECIAL(SHF)},
    {"setp", 2, SPECIAL(SETP)},
    {"selp", 3, SPECIAL(SELP)},
    {"cvt", 1, SPECIAL(CVT)},
};

// clang-format off
typedef enum modifier {
  RN, RM, RP, RZ, RNA, RNI, RMI, RPI, RZI, APPROX, FULL, FTZ, SAT, SATFINITE, RELU, KEEP_NAN, LO, HI, WIDE, LEFT, RIGHT,
  WRAP, CLAMP,
} modifier;
static const char *const modifiers[] = {
  "rn", "rm", "rp", "rz", "rna", "rni", "rmi", "rpi", "rzi", "approx", "full", "ftz", "sat", "satfinite", "relu", "NaN",
  "lo", "hi", "wide", "l", "r", "wrap", "clamp"};
/// In the order of tt_float_predicate, from 1.
static const char *const comparisons[] = {
  "eq", "gt", "ge", "lt", "le", "ne", "num", "equ", "gtu", "geu", "ltu", "leu", "neu", "nan"};
// clang-format on

typedef struct ptx_type {
  tt_scalar_type scalar;
  int count; // 2 for a packed pair
  bool is_signed, is_tf32;
} ptx_type;

/// A register, or several in braces. An immediate is a register that is never written.
typedef struct ptx_operand {
  int count, registers[MAX_PARTS];
} ptx_operand;

typedef struct statement {
  const mnemonic *mnemonic;
  uint32_t modifiers;
  int comparison, guard; // 0 and -1 for none
  bool negated;
  int num_types, num_operands;
  ptx_type types[2];
  ptx_operand operands[MAX_OPERANDS];
} statement;

typedef struct assembly {
  int num_statements, num_registers;
  statement *statements;
  uint64_t initial[MAX_REGISTERS];
  int tied[MAX_REGISTERS]; // the register behind each $n
} assembly;

static bool has(const statement *s, modifier m) { return s->modifiers >> m & 1; }
static bool is_float(ptx_type type) { return type.scalar.format != TT_INTEGER; }

// Reading

typedef struct reader {
  const char *at;
  assembly *out;
  int num_bound; // the $n registers
  char names[MAX_REGISTERS][MAX_NAME];
} reader;

static void skip_space(reader *r) {
  for (;;) {
    const char *close = strncmp(r->at, "/*", 2) ? NULL : strstr(r->at, "*/");
    if (isspace((unsigned char)*r->at))
      r->at++;
    else if (!strncmp(r->at, "//", 2))
      r->at += strcspn(r->at, "\n");
    else if (close)
      r->at = close + 2;
    else
      return;
  }
}

static bool accept(reader *r, char c) {
  skip_space(r);
  return *r->at == c && r->at++;
}

static bool read_word(reader *r, char word[MAX_NAME]) {
  skip_space(r);
  int length = 0;
  while (length < MAX_NAME - 8 && (isalnum((unsigned char)*r->at) || *r->at == '_' || *r->at == '%'))
    word[length++] = *r->at++;
  word[length] = 0;
  return length;
}

static int find_word(const char *const *words, int count, const char *word) {
  while (count-- && strcmp(words[count], word))
    ;
  return count;
}

static bool parse_type(const char *word, ptx_type *type) {
  static const char *const names[] = {"f16", "bf16", "f32", "tf32", "f64", "e4m3", "e5m2", "pred"};
  static const tt_scalar_type scalars[] = {{TT_F16, 16}, {TT_BF16, 16},    {TT_F32, 32},   {TT_F32, 32},
                                           {TT_F64, 64}, {TT_F8E4M3FN, 8}, {TT_F8E5M2, 8}, {TT_INTEGER, 1}};
  for (int i = 0; i < TT_COUNT(names); i++) {
    size_t length = strlen(names[i]);
    if (strncmp(word, names[i], length) || (word[length] && (strcmp(word + length, "x2") || scalars[i].width > 32)))
      continue;
    *type = (ptx_type){scalars[i], word[length] ? 2 : 1, false, *word == 't'};
    return true;
  }
  int size = find_word((const char *const[]){"8", "16", "32", "64"}, 4, word + 1);
  if (size < 0 || !strchr("bsu", *word))
    return false;
  *type = (ptx_type){{TT_INTEGER, 8 << size}, 1, *word == 's', false};
  return true;
}

static int add_register(reader *r, const char *name, uint64_t initial) {
  if (r->out->num_registers == MAX_REGISTERS)
    return -1;
  snprintf(r->names[r->out->num_registers], MAX_NAME, "%.*s", MAX_NAME - 1, name);
  r->out->initial[r->out->num_registers] = initial;
  return r->out->num_registers++;
}

/// After ".reg": a type and names, each of which may stand for several, as in r<4>.
static bool read_declaration(reader *r) {
  char word[MAX_NAME], count[MAX_NAME], name[2 * MAX_NAME];
  if (!accept(r, '.') || !read_word(r, word) || !parse_type(word, &(ptx_type){0}))
    return false;
  do {
    bool numbered = read_word(r, word) && accept(r, '<');
    if (!*word || (numbered ? !read_word(r, count) || !accept(r, '>') : add_register(r, word, 0) < 0))
      return false;
    for (long i = 0; numbered && i < strtol(count, NULL, 10); i++)
      if (snprintf(name, sizeof(name), "%s%ld", word, i) >= MAX_NAME || add_register(r, name, 0) < 0)
        return false;
  } while (accept(r, ','));
  return accept(r, ';');
}

static int read_immediate(reader *r, ptx_type type) {
  char *end;
  uint64_t bits = strtoull(r->at, &end, 0);
  double value = 0;
  bool is_number = *end == '.' || (is_float(type) && tolower((unsigned char)*end) == 'e');
  if (is_number) {
    value = strtod(r->at, &end);
  } else if (r->at[0] == '0' && r->at[1] && strchr("fFdD", r->at[1])) {
    bits = strtoull(r->at + 2, &end, 16);
    value = tolower((unsigned char)r->at[1]) == 'f' ? tt_f32_of(bits) : tt_f64_of(bits);
    is_number = is_float(type) && !isnan(value);
  }
  if (end == r->at || (is_number && !is_float(type) && type.scalar.width < 32))
    return -1;
  r->at = end + (*end == 'U');
  tt_number_format format = is_float(type) ? type.scalar.format : type.scalar.width == 32 ? TT_F32 : TT_F64;
  return add_register(r, "", is_number ? tt_float_from_double(format, value, TT_ROUND_TO_NEAREST_EVEN) : bits);
}

/// -1 for what is no known register or number.
static int read_register(reader *r, ptx_type type) {
  char word[MAX_NAME];
  if (accept(r, '$')) {
    bool braced = accept(r, '{');
    long number = read_word(r, word) && isdigit((unsigned char)*word) ? strtol(word, NULL, 10) : r->num_bound;
    return number < r->num_bound && (!braced || accept(r, '}')) ? r->out->tied[number] : -1;
  }
  if (isdigit((unsigned char)*r->at) || *r->at == '-')
    return read_immediate(r, type);
  if (!read_word(r, word))
    return -1;
  int found = r->out->num_registers;
  while (found-- && strcmp(r->names[found], word))
    ;
  return strcmp(word, "_") ? found : add_register(r, "", 0);
}

static bool read_operand(reader *r, statement *s) {
  ptx_operand *x = &s->operands[s->num_operands++];
  bool braced = accept(r, '{');
  do
    if ((x->registers[x->count++] = read_register(r, s->types[s->num_types - 1])) < 0)
      return false;
  while (braced && x->count < MAX_PARTS && accept(r, ','));
  return !braced || (s->mnemonic->special == MOV && accept(r, '}'));
}

static bool read_suffix(reader *r, statement *s) {
  char word[MAX_NAME];
  if (!read_word(r, word))
    return false;
  int found = find_word(modifiers, TT_COUNT(modifiers), word);
  if (found >= 0)
    return s->modifiers |= 1u << found;
  if (s->mnemonic->special == SETP && !s->comparison)
    return (s->comparison = find_word(comparisons, TT_COUNT(comparisons), word) + 1);
  return s->num_types < 2 && parse_type(word, &s->types[s->num_types++]);
}

static tt_scalar_op plain_op(const statement *s) {
  const mnemonic *m = s->mnemonic;
  return is_float(s->types[0]) ? m->on_floats : s->types[0].is_signed ? m->on_signed : m->on_unsigned;
}

static bool is_supported(const statement *s) {
  special kind = s->mnemonic->special;
  ptx_type type = s->types[0];
  if (kind == CVT)
    return s->num_types == 2 && type.count >= s->types[1].count &&
           s->num_operands == 1 + type.count / s->types[1].count;
  if (s->num_types != 1 || s->num_operands != 1 + s->mnemonic->sources || has(s, RM) || has(s, RP) || has(s, RZ))
    return false;
  if ((has(s, SAT) || has(s, RELU) || kind == RCP) && !is_float(type))
    return false;
  if (kind == SETP)
    return s->comparison && type.count == 1 && (is_float(type) || s->comparison <= TT_CMPF_ONE);
  return kind == PLAIN ? plain_op(s) != TT_EVAL_NONE : !has(s, WIDE) || type.scalar.width <= 32;
}

static bool read_instruction(reader *r, statement *s) {
  char word[MAX_NAME];
  *s = (statement){.guard = -1};
  if (accept(r, '@') && (s->negated = accept(r, '!'), s->guard = read_register(r, (ptx_type){0})) < 0)
    return false;
  read_word(r, word);
  for (int i = 0; i < TT_COUNT(mnemonics); i++)
    s->mnemonic = strcmp(word, mnemonics[i].name) ? s->mnemonic : &mnemonics[i];
  while (s->mnemonic && *r->at == '.')
    if (r->at++, !read_suffix(r, s))
      return false;
  if (!s->num_types)
    return false;
  do
    if (!read_operand(r, s))
      return false;
  while (s->num_operands < MAX_OPERANDS && accept(r, ','));
  return (accept(r, ';') || !*r->at) && is_supported(s);
}

/// Launches run one after another here, so none has another to wait for.
static bool skip_grid_dependency(reader *r) {
  bool found = !strncmp(r->at, "griddepcontrol.", strlen("griddepcontrol."));
  r->at += found ? strcspn(r->at, ";") : 0;
  return found;
}

/// How a value's `pack` elements fill registers: narrow ones share 32 bits.
typedef struct packing {
  int width, per_register, registers;
} packing;

static packing packing_of(const tt_op *op, const tt_value *value) {
  int pack = (int)tt_triton_elementwise_inline_asm_packed_element(op), width = tt_element_bits(value->type);
  int per_register = TT_MIN(TT_MAX(32 / TT_MAX(width, 1), 1), pack);
  return (packing){width, per_register, (pack + per_register - 1) / per_register};
}

static bool bind_registers(reader *r, tt_op *op) {
  int64_t expected = 0, pack = tt_triton_elementwise_inline_asm_packed_element(op);
  if (pack < 1 || pack > MAX_REGISTERS || !op->num_results)
    return false;
  for (int i = 0; i < op->num_results + op->num_operands; i++)
    expected += packing_of(op, i < op->num_results ? op->results[i] : op->operands[i - op->num_results]).registers;
  for (const char *at = tt_triton_elementwise_inline_asm_constraints(op); *at; at += *at == ',') {
    at += strspn(at, " ");
    if (*at != '~') {
      long own = add_register(r, "", 0), tied = isdigit((unsigned char)*at) ? strtol(at, NULL, 10) : own;
      if (own < 0 || tied > own)
        return false;
      r->out->tied[r->num_bound++] = (int)tied;
    }
    at += strcspn(at, ",");
  }
  return r->num_bound == expected;
}

static bool prepare_assembly(decoder *d, instruction *ins) {
  tt_op *op = ins->op;
  reader *r = tt_decoder_alloc(d, sizeof(reader));
  r->at = tt_triton_elementwise_inline_asm_asm_string(op);
  ins->data = r->out = tt_decoder_alloc(d, sizeof(assembly));
  if (!bind_registers(r, op))
    return tt_op_error(op, "the constraints do not fit the operands and results of this assembly");
  size_t room = 1;
  for (const char *at = r->at; *at; at++)
    room += *at == ';';
  r->out->statements = tt_decoder_alloc(d, room * sizeof(statement));
  for (skip_space(r); *r->at; skip_space(r)) {
    const char *start = r->at;
    bool declares = !strncmp(start, ".reg", 4);
    r->at += declares ? 4 : 0;
    if (declares ? read_declaration(r)
                 : accept(r, '{') || accept(r, '}') || accept(r, ';') || skip_grid_dependency(r) ||
                       read_instruction(r, &r->out->statements[r->out->num_statements++]))
      continue;
    return tt_op_error(op, "the interpreter cannot run the PTX \"%.*s\"; it runs only arithmetic on registers",
                       (int)TT_MIN(strcspn(start, ";\n"), 100), start);
  }
  return true;
}

// Running

static uint64_t apply(tt_scalar_op op, ptx_type from, ptx_type to, int mode, uint64_t a, uint64_t b) {
  return tt_scalar_eval(&(tt_scalar_fn){op, from.scalar, to.scalar, mode}, a, b, 0);
}

static uint64_t flushed(const statement *s, ptx_type type, uint64_t bits) {
  if (!has(s, FTZ) || !is_float(type) || apply(TT_EVAL_ISNORMAL, type, type, 0, bits, 0) ||
      !apply(TT_EVAL_ISFINITE, type, type, 0, bits, 0))
    return bits;
  return apply(TT_EVAL_COPYSIGN, type, type, 0, 0, bits);
}

static uint64_t finished(const statement *s, ptx_type type, uint64_t bits) {
  if (!is_float(type))
    return tt_truncate_bits(bits, type.scalar.width);
  double value = tt_float_to_double(type.scalar.format, bits);
  if ((has(s, RELU) && value < 0) || (has(s, SAT) && !(value > 0)))
    return 0;
  if (has(s, SAT) && value > 1)
    return tt_float_from_double(type.scalar.format, 1, TT_ROUND_TO_NEAREST_EVEN);
  return flushed(s, type, bits - (has(s, SATFINITE) && isinf(value)));
}

static uint64_t widened(ptx_type type, uint64_t bits) {
  return type.is_signed ? (uint64_t)tt_sign_extend(bits, type.scalar.width) : bits;
}

static uint64_t convert(const statement *s, uint64_t bits) {
  static const tt_scalar_op to_whole[] = {TT_EVAL_ROUNDEVEN, TT_EVAL_FLOOR, TT_EVAL_CEIL, TT_EVAL_TRUNC};
  ptx_type to = s->types[0], from = s->types[1];
  tt_rounding rounding = TT_ROUND_TO_NEAREST_EVEN;
  for (modifier m = RN; m <= RZI; m++) {
    if (has(s, m) && m < RNI)
      rounding = (tt_rounding)m;
    else if (has(s, m) && is_float(from))
      bits = apply(to_whole[m - RNI], from, from, 0, bits, 0);
  }
  if (to.is_tf32 && !apply(TT_EVAL_ISNAN, to, to, 0, bits, 0))
    return (bits + (has(s, RNA) ? 0x1000 : has(s, RN) ? 0xfff + (bits >> 13 & 1) : 0)) & ~UINT64_C(0x1fff);
  if (is_float(from))
    return apply(is_float(to)   ? TT_EVAL_CONVERTF
                 : to.is_signed ? TT_EVAL_FPTOSI
                                : TT_EVAL_FPTOUI,
                 from, to, rounding, bits, 0);
  if (is_float(to))
    return apply(from.is_signed ? TT_EVAL_SITOFP : TT_EVAL_UITOFP, from, to, 0, bits, 0);
  __int128 value = from.is_signed ? (int64_t)widened(from, bits) : (__int128)bits;
  __int128 limit = (__int128)1 << (to.scalar.width - to.is_signed);
  return (uint64_t)(has(s, SAT) ? TT_MIN(TT_MAX(value, to.is_signed ? -limit : 0), limit - 1) : value);
}

static uint64_t compare(const statement *s, uint64_t a, uint64_t b) {
  static const int predicates[] = {0, TT_CMPI_EQ, TT_CMPI_SGT, TT_CMPI_SGE, TT_CMPI_SLT, TT_CMPI_SLE, TT_CMPI_NE};
  ptx_type type = s->types[0];
  if (is_float(type))
    return apply(TT_EVAL_CMPF, type, type, s->comparison, a, b);
  int predicate = predicates[s->comparison];
  bool is_unsigned_order = !type.is_signed && predicate > TT_CMPI_NE;
  return apply(TT_EVAL_CMPI, type, type, predicate + is_unsigned_order * (TT_CMPI_ULT - TT_CMPI_SLT), a, b);
}

/// bfe and bfi, bit by bit as the ISA defines them.
static uint64_t move_field(const statement *s, const uint64_t *x) {
  bool inserts = s->mnemonic->special == BFI;
  int width = s->types[0].scalar.width, start = x[1 + inserts] & 0xff, length = x[2 + inserts] & 0xff;
  uint64_t result = 0, sign = s->types[0].is_signed && length && x[0] >> TT_MIN(start + length - 1, width - 1) & 1;
  for (int i = 0; i < width; i++) {
    if (inserts)
      result |= ((i >= start && i < start + length ? x[0] >> (i - start) : x[1] >> i) & 1) << i;
    else
      result |= (i < length && start + i < width ? x[0] >> (start + i) & 1 : sign) << i;
  }
  return result;
}

static uint64_t compute(const statement *s, const uint64_t *x) {
  ptx_type type = s->types[0];
  tt_scalar_op op = plain_op(s);
  if (has(s, KEEP_NAN))
    op = op == TT_EVAL_MINNUMF ? TT_EVAL_MINIMUMF : op == TT_EVAL_MAXNUMF ? TT_EVAL_MAXIMUMF : op;
  if (op)
    return tt_scalar_eval(&(tt_scalar_fn){op, type.scalar, type.scalar, 0}, x[0], x[1], x[2]);
  uint64_t result = 0;
  switch (s->mnemonic->special) {
  case NOT: return ~x[0];
  case NEG: return -x[0];
  case MUL:
  case MAD:
    return x[2] + (has(s, HI) ? apply(type.is_signed ? TT_EVAL_MULHISI : TT_EVAL_MULHIUI, type, type, 0, x[0], x[1])
                              : x[0] * x[1]);
  case RCP: return tt_float_from_double(type.scalar.format, 1 / tt_float_to_double(type.scalar.format, x[0]), 0);
  case BREV: return tt_reverse_bits(x[0], type.scalar.width);
  case PRMT: return tt_permute_bytes((uint32_t)x[0], (uint32_t)x[1], (uint32_t)x[2]);
  case LOP3:
    for (int row = 0; row < 8; row++)
      result |= x[3] >> row & 1 ? (row & 4 ? x[0] : ~x[0]) & (row & 2 ? x[1] : ~x[1]) & (row & 1 ? x[2] : ~x[2]) : 0;
    return result;
  case SHF:
    result = has(s, CLAMP) ? TT_MIN(x[2], 32) : x[2] % 32;
    return (x[1] << 32 | x[0]) >> (has(s, LEFT) ? 32 - result : result);
  case CVT: return convert(s, x[0]);
  default: return move_field(s, x);
  }
}

/// mov's operands in braces are equal parts of its width, the first lowest.
static void run_mov(const statement *s, uint64_t *registers) {
  const ptx_operand *to = &s->operands[0], *from = &s->operands[1];
  int width = s->types[0].scalar.width * s->types[0].count;
  int from_width = TT_MAX(width / from->count, 1), to_width = TT_MAX(width / to->count, 1);
  uint64_t bits = 0;
  for (int i = 0; i < from->count; i++)
    bits |= tt_truncate_bits(registers[from->registers[i]], from_width) << i * from_width;
  for (int i = 0; i < to->count; i++)
    registers[to->registers[i]] = tt_truncate_bits(bits >> i * to_width, to_width);
}

static uint64_t result_of(const statement *s, const uint64_t *whole) {
  ptx_type to = s->types[0], from = s->types[s->num_types - 1];
  int width = from.scalar.width;
  if (s->mnemonic->special == SELP)
    return whole[!(whole[2] & 1)];
  uint64_t result = 0;
  for (int half = 0; half < to.count; half++) {
    uint64_t x[MAX_OPERANDS];
    for (int i = 0; i < MAX_OPERANDS; i++)
      x[i] = flushed(s, from, tt_truncate_bits(whole[i] >> (from.count > 1 ? half * width : 0), width));
    if (to.count > from.count) // cvt puts its first source in the upper half
      x[0] = x[!half];
    if (s->mnemonic->special == SETP)
      return compare(s, x[0], x[1]);
    if (has(s, WIDE))
      return tt_truncate_bits(widened(from, x[0]) * widened(from, x[1]) + whole[2], 2 * width);
    result |= finished(s, to, compute(s, x)) << half * to.scalar.width;
  }
  return widened(to, result);
}

static void run_statements(const assembly *code, uint64_t *registers) {
  for (const statement *s = code->statements; s < code->statements + code->num_statements; s++) {
    if (s->guard >= 0 && (registers[s->guard] & 1) == s->negated)
      continue;
    uint64_t sources[MAX_OPERANDS] = {0};
    for (int i = 1; i < s->num_operands; i++)
      sources[i - 1] = registers[s->operands[i].registers[0]];
    if (s->mnemonic->special == MOV)
      run_mov(s, registers);
    else
      registers[s->operands[0].registers[0]] = result_of(s, sources);
  }
}

/// Moves a group's elements into the registers of the operands, or out of those of the results.
static void exchange(actor *a, tt_op *op, uint64_t *registers, int first_word, bool inward) {
  const assembly *code = a->ins->data;
  int pack = (int)tt_triton_elementwise_inline_asm_packed_element(op);
  for (int i = 0, bound = 0; i < op->num_results + op->num_operands; i++) {
    bool is_operand = i >= op->num_results;
    packing p = packing_of(op, is_operand ? op->operands[i - op->num_results] : op->results[i]);
    uint64_t *words = is_operand ? operand_at(a, i - op->num_results) : result_at(a, i);
    for (int j = 0, word = first_word; is_operand == inward && j < pack && word < a->ins->out->size;
         j++, word += a->lanes) {
      uint64_t *bits = &registers[code->tied[bound + j / p.per_register]];
      if (inward)
        *bits |= words[word] << j % p.per_register * p.width;
      else
        words[word] = tt_truncate_bits(*bits >> j % p.per_register * p.width, TT_MAX(p.width, 1));
    }
    bound += p.registers;
  }
}

static bool run_assembly(actor *a, tt_op *op) {
  const assembly *code = a->ins->data;
  int group = (int)tt_triton_elementwise_inline_asm_packed_element(op) * a->lanes;
  uint64_t registers[MAX_REGISTERS];
  for (int first = 0; first < a->ins->out->size; first += group) {
    FOR_ACTIVE_LANES (lane, a) {
      memcpy(registers, code->initial, sizeof(uint64_t) * (size_t)code->num_registers);
      exchange(a, op, registers, first + (int)lane, true);
      run_statements(code, registers);
      exchange(a, op, registers, first + (int)lane, false);
    }
  }
  return true;
}

const meaning tt_assembly_meanings[] = {
    {TT_TRITON_ELEMENTWISE_INLINE_ASM, run_assembly, ANY_LEVEL, prepare_assembly},
    {0},
};
