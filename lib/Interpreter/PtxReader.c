// Reads PTX's registers, numbers and arithmetic instructions.

#include "Ptx.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define uthash_malloc(size) tt_arena_alloc(r->arena, size)
#define uthash_free(pointer, size)
#include <uthash.h>

#define ON_INTEGERS(op) PTX_PLAIN, TT_EVAL_##op, TT_EVAL_##op, TT_EVAL_NONE, false
#define ON_FLOATS(op) PTX_PLAIN, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_##op, false
#define SPECIAL(kind) kind, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_NONE, false
static const ptx_mnemonic mnemonics[] = {
    {"add", 2, PTX_PLAIN, TT_EVAL_ADDI, TT_EVAL_ADDI, TT_EVAL_ADDF, false},
    {"sub", 2, PTX_PLAIN, TT_EVAL_SUBI, TT_EVAL_SUBI, TT_EVAL_SUBF, false},
    {"div", 2, PTX_PLAIN, TT_EVAL_DIVSI, TT_EVAL_DIVUI, TT_EVAL_DIVF, false},
    {"rem", 2, PTX_PLAIN, TT_EVAL_REMSI, TT_EVAL_REMUI, TT_EVAL_NONE, false},
    {"min", 2, PTX_PLAIN, TT_EVAL_MINSI, TT_EVAL_MINUI, TT_EVAL_MINNUMF, false},
    {"max", 2, PTX_PLAIN, TT_EVAL_MAXSI, TT_EVAL_MAXUI, TT_EVAL_MAXNUMF, false},
    {"abs", 1, PTX_PLAIN, TT_EVAL_ABSI, TT_EVAL_NONE, TT_EVAL_ABSF, false},
    {"shr", 2, PTX_PLAIN, TT_EVAL_SHRSI, TT_EVAL_SHRUI, TT_EVAL_NONE, false},
    {"mul", 2, PTX_MUL, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_MULF, false},
    {"mad", 3, PTX_MAD, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_FMA, false},
    {"neg", 1, PTX_NEG, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_NEGF, false},
    {"addc", 2, PTX_PLAIN, TT_EVAL_ADDI, TT_EVAL_ADDI, TT_EVAL_NONE, true},
    {"subc", 2, PTX_PLAIN, TT_EVAL_SUBI, TT_EVAL_SUBI, TT_EVAL_NONE, true},
    {"madc", 3, PTX_MAD, TT_EVAL_NONE, TT_EVAL_NONE, TT_EVAL_NONE, true},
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
    {"mov", 1, SPECIAL(PTX_MOV)},
    {"not", 1, SPECIAL(PTX_NOT)},
    {"rcp", 1, SPECIAL(PTX_RCP)},
    {"brev", 1, SPECIAL(PTX_BREV)},
    {"prmt", 3, SPECIAL(PTX_PRMT)},
    {"lop3", 4, SPECIAL(PTX_LOP3)},
    {"bfe", 3, SPECIAL(PTX_BFE)},
    {"bfi", 4, SPECIAL(PTX_BFI)},
    {"shf", 3, SPECIAL(PTX_SHF)},
    {"setp", 2, SPECIAL(PTX_SETP)},
    {"selp", 3, SPECIAL(PTX_SELP)},
    {"cvt", 1, SPECIAL(PTX_CVT)},
    {"copysign", 2, SPECIAL(PTX_COPYSIGN)},
};

// clang-format off
/// In the order of ptx_modifier.
static const char *const modifiers[] = {
  "rn", "rm", "rp", "rz", "rna", "rni", "rmi", "rpi", "rzi", "approx", "full", "ftz", "sat", "satfinite", "relu", "NaN",
  "lo", "hi", "wide", "l", "r", "wrap", "clamp", "cc"};
/// In the order of tt_float_predicate, from 1.
static const char *const comparisons[] = {
  "eq", "gt", "ge", "lt", "le", "ne", "num", "equ", "gtu", "geu", "ltu", "leu", "neu", "nan"};
// clang-format on

// Words

void tt_ptx_skip_space(ptx_reader *r) {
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

bool tt_ptx_accept(ptx_reader *r, char c) {
  tt_ptx_skip_space(r);
  return *r->at == c && r->at++;
}

bool tt_ptx_read_word(ptx_reader *r, char word[PTX_NAME]) {
  tt_ptx_skip_space(r);
  int length = 0;
  // Only a special register, such as %tid.x, has a dot in its name.
  const char *marks = *r->at == '%' ? "_$%." : "_$%";
  while (length < PTX_NAME - 1 && *r->at && (isalnum((unsigned char)*r->at) || strchr(marks, *r->at)))
    word[length++] = *r->at++;
  word[length] = 0;
  return length;
}

static int find_word(const char *const *words, int count, const char *word) {
  while (count-- && strcmp(words[count], word))
    ;
  return count;
}

bool tt_ptx_parse_type(const char *word, ptx_type *type) {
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

// Names

struct ptx_name {
  int which; // -1 once its scope has ended
  UT_hash_handle hh;
};

/// What a name stood for before a declaration. An entry without a name is the start of a scope.
struct ptx_hidden {
  struct ptx_name *name;
  int which;
  struct ptx_hidden *next;
};

static struct ptx_name *find_name(ptx_reader *r, const char *text) {
  struct ptx_name *name;
  HASH_FIND_STR(r->names, text, name);
  if (!name) {
    name = TT_NEW(r->arena, struct ptx_name);
    name->which = -1;
    const char *key = tt_arena_string(r->arena, text, strlen(text));
    HASH_ADD_KEYPTR(hh, r->names, key, strlen(key), name);
  }
  return name;
}

static void hide(ptx_reader *r, struct ptx_name *name) {
  struct ptx_hidden hidden = {name, name ? name->which : -1, r->hidden};
  r->hidden = tt_arena_copy(r->arena, &hidden, sizeof hidden);
}

bool tt_ptx_bind(ptx_reader *r, const char *name, int which) {
  hide(r, find_name(r, name));
  r->hidden->name->which = which;
  return which >= 0;
}

void tt_ptx_open_scope(ptx_reader *r) { hide(r, NULL); }

void tt_ptx_close_scope(ptx_reader *r) {
  for (; r->hidden && r->hidden->name; r->hidden = r->hidden->next)
    r->hidden->name->which = r->hidden->which;
  r->hidden = r->hidden ? r->hidden->next : NULL;
}

int tt_ptx_add_register(ptx_reader *r, uint64_t initial) {
  if (arrlen(r->initial) == r->most_registers)
    return -1;
  arrput(r->initial, initial);
  return (int)arrlen(r->initial) - 1;
}

ptx_reader tt_ptx_begin(tt_arena *arena, const char *text, int most_registers) {
  ptx_reader r = {.at = text, .arena = arena, .most_registers = most_registers};
  tt_ptx_add_register(&r, 0);
  tt_ptx_bind(&r, "_", tt_ptx_add_register(&r, 0));
  return r;
}

static bool declare(ptx_reader *r, const char *name) { return tt_ptx_bind(r, name, tt_ptx_add_register(r, 0)); }

bool tt_ptx_read_declaration(ptx_reader *r) {
  char word[PTX_NAME], count[PTX_NAME];
  if (!tt_ptx_accept(r, '.') || !tt_ptx_read_word(r, word) || !tt_ptx_parse_type(word, &(ptx_type){0}))
    return false;
  do {
    bool numbered = tt_ptx_read_word(r, word) && tt_ptx_accept(r, '<');
    if (!*word || (numbered ? !tt_ptx_read_word(r, count) || !tt_ptx_accept(r, '>') : !declare(r, word)))
      return false;
    for (long i = 0; numbered && i < strtol(count, NULL, 10); i++)
      if (!declare(r, tt_arena_printf(r->arena, "%s%ld", word, i)))
        return false;
  } while (tt_ptx_accept(r, ','));
  return tt_ptx_accept(r, ';');
}

// Instructions

static int constant(ptx_reader *r, uint64_t bits) {
  struct ptx_name *name = find_name(r, tt_arena_printf(r->arena, "%" PRIu64, bits));
  return name->which < 0 ? name->which = tt_ptx_add_register(r, bits) : name->which;
}

static int read_immediate(ptx_reader *r, ptx_type type) {
  char *end;
  uint64_t bits = strtoull(r->at, &end, 0);
  double value = 0;
  bool is_number = *end == '.' || (ptx_is_float(type) && tolower((unsigned char)*end) == 'e');
  if (is_number) {
    value = strtod(r->at, &end);
  } else if (r->at[0] == '0' && r->at[1] && strchr("fFdD", r->at[1])) {
    bits = strtoull(r->at + 2, &end, 16);
    value = tolower((unsigned char)r->at[1]) == 'f' ? tt_f32_of(bits) : tt_f64_of(bits);
    is_number = ptx_is_float(type) && !isnan(value);
  }
  if (end == r->at || (is_number && !ptx_is_float(type) && type.scalar.width < 32))
    return -1;
  r->at = end + (*end == 'U');
  tt_number_format format = ptx_is_float(type) ? type.scalar.format : type.scalar.width == 32 ? TT_F32 : TT_F64;
  return constant(r, is_number ? tt_float_from_double(format, value, TT_ROUND_TO_NEAREST_EVEN) : bits);
}

int tt_ptx_read_register(ptx_reader *r, ptx_type type) {
  char word[PTX_NAME];
  tt_ptx_skip_space(r);
  if (isdigit((unsigned char)*r->at) || *r->at == '-')
    return read_immediate(r, type);
  if (!tt_ptx_read_word(r, word))
    return -1;
  // Inline assembly may write its operand $1 as ${1}.
  if (!strcmp(word, "$") && tt_ptx_accept(r, '{') && tt_ptx_read_word(r, word) && tt_ptx_accept(r, '}'))
    return find_name(r, tt_arena_printf(r->arena, "$%s", word))->which;
  return find_name(r, word)->which;
}

bool tt_ptx_read_guard(ptx_reader *r, ptx_guard *guard) {
  *guard = (ptx_guard){.predicate = -1};
  if (!tt_ptx_accept(r, '@'))
    return true;
  guard->negated = tt_ptx_accept(r, '!');
  return (guard->predicate = tt_ptx_read_register(r, (ptx_type){0})) >= 0;
}

static bool read_operand(ptx_reader *r, ptx_statement *s) {
  ptx_operand *x = &s->operands[s->num_operands++];
  bool braced = tt_ptx_accept(r, '{');
  ptx_type type =
      s->types[s->mnemonic->special == PTX_CVT || s->num_operands <= s->mnemonic->sources ? s->num_types - 1 : 0];
  do
    if ((x->registers[x->count++] = tt_ptx_read_register(r, type)) < 0)
      return false;
  while (braced && x->count < PTX_PARTS && tt_ptx_accept(r, ','));
  return !braced || (s->mnemonic->special == PTX_MOV && tt_ptx_accept(r, '}'));
}

static bool read_suffix(ptx_reader *r, ptx_statement *s) {
  char word[PTX_NAME];
  if (!tt_ptx_read_word(r, word))
    return false;
  int found = find_word(modifiers, TT_COUNT(modifiers), word);
  if (found >= 0)
    return s->modifiers |= 1u << found;
  if (s->mnemonic->special == PTX_SETP && !s->comparison)
    return (s->comparison = find_word(comparisons, TT_COUNT(comparisons), word) + 1);
  return s->num_types < 2 && tt_ptx_parse_type(word, &s->types[s->num_types++]);
}

static bool is_rounded(tt_scalar_op op) {
  return op == TT_EVAL_ADDF || op == TT_EVAL_SUBF || op == TT_EVAL_MULF || op == TT_EVAL_DIVF || op == TT_EVAL_FMA ||
         op == TT_EVAL_SQRT;
}

static bool is_supported(const ptx_statement *s) {
  ptx_special kind = s->mnemonic->special;
  ptx_type type = s->types[0];
  if (kind == PTX_CVT)
    return s->num_types == 2 && type.count >= s->types[1].count &&
           s->num_operands == 1 + type.count / s->types[1].count;
  tt_scalar_op op = ptx_plain_op(s);
  bool is_mixed = s->num_types == 2 && type.scalar.format == TT_F32 && ptx_is_float(s->types[1]) &&
                  (op == TT_EVAL_ADDF || op == TT_EVAL_SUBF || op == TT_EVAL_FMA);
  if (s->num_types != 1 + is_mixed || s->num_operands != 1 + s->mnemonic->sources)
    return false;
  if (ptx_has(s, PTX_RM) || ptx_has(s, PTX_RP) || ptx_has(s, PTX_RZ))
    return ptx_is_float(type) && type.scalar.width >= 32 && (kind == PTX_RCP || is_rounded(op));
  if (ptx_has(s, PTX_CC) || s->mnemonic->takes_carry)
    return !ptx_is_float(type) && !ptx_has(s, PTX_WIDE) &&
           (kind == PTX_MAD || op == TT_EVAL_ADDI || op == TT_EVAL_SUBI);
  if ((ptx_has(s, PTX_SAT) || kind == PTX_RCP || kind == PTX_COPYSIGN) && !ptx_is_float(type))
    return false;
  if (kind == PTX_SETP)
    return s->comparison && type.count == 1 && (ptx_is_float(type) || s->comparison <= TT_CMPF_ONE);
  return kind == PTX_PLAIN ? op != TT_EVAL_NONE : !ptx_has(s, PTX_WIDE) || type.scalar.width <= 32;
}

bool tt_ptx_read_arithmetic(ptx_reader *r, ptx_statement *s) {
  char word[PTX_NAME];
  *s = (ptx_statement){0};
  tt_ptx_read_word(r, word);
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
  while (s->num_operands < PTX_OPERANDS && tt_ptx_accept(r, ','));
  return (tt_ptx_accept(r, ';') || !*r->at) && is_supported(s);
}
