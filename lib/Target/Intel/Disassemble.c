// Prints words as SPIR-V assembly. The grammar tells the kind of each operand.

#include "tt/Target/Intel/Translate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAGIC = 0x07230203, HEADER_WORDS = 5, LONGEST_KIND = 64 };

typedef struct reader {
  const uint32_t *at, *end; // within one instruction
  tt_text *out;
  uint32_t bound, type; // the latter is the instruction's result type
  uint8_t *float_bits;  // by the id of a type
  bool failed;
} reader;

static void print_operands(reader *r, const char *kinds);

static void print_string(reader *r) {
  const char *text = (const char *)r->at;
  size_t room = sizeof *r->at * (size_t)(r->end - r->at), length = strnlen(text, room);
  tt_text_puts(r->out, " \"");
  for (size_t i = 0; i < length; i++)
    tt_text_printf(r->out, "%s%c", text[i] == '"' || text[i] == '\\' ? "\\" : "", text[i]);
  tt_text_puts(r->out, "\"");
  r->failed |= length == room;
  r->at += TT_MIN(length + 4, room) / 4;
}

/// An infinity or a NaN is written with the exponent after the largest.
static void print_number(reader *r) {
  uint64_t bits = *r->at++;
  bits |= r->at < r->end ? (uint64_t)*r->at++ << 32 : 0;
  int width = r->type < r->bound ? r->float_bits[r->type] : 0;
  if (width != 16 && width != 32 && width != 64) {
    tt_text_printf(r->out, " %" PRIu64, bits);
    return;
  }
  int mantissa = width == 16 ? 10 : width == 32 ? 23 : 52, digits = (mantissa + 3) / 4;
  double value = tt_float_to_double(width == 16 ? TT_F16 : width == 32 ? TT_F32 : TT_F64, bits);
  if (isfinite(value))
    tt_text_printf(r->out, width == 64 ? " %.17g" : width == 32 ? " %.9g" : " %a", value);
  else
    tt_text_printf(r->out, " %s0x1.%0*" PRIx64 "p+%d", bits >> (width - 1) ? "-" : "", digits,
                   tt_truncate_bits(bits, mantissa) << (4 * digits - mantissa), 1 << (width - mantissa - 2));
}

/// The parameters of a mask's bits follow it in their order.
static void print_enumerant(reader *r, const char *kind) {
  uint32_t value = *r->at++;
  tt_spirv_entry entries[32];
  int count = 0;
  for (uint32_t rest = value, part; !count || rest; rest -= part) {
    part = tt_spirv_is_mask(kind) ? rest & -rest : rest;
    entries[count] = tt_spirv_numbered(kind, part);
    if ((r->failed |= !entries[count].name))
      return;
    tt_text_printf(r->out, "%c%s", count ? '|' : ' ', entries[count].name);
    count++;
  }
  for (int i = 0; i < count; i++)
    print_operands(r, entries[i].operands);
}

static void print_operand(reader *r, const char *kind) {
  if (!strcmp(kind, "IdResult")) {
    r->at++;
  } else if (!strncmp(kind, "Id", 2) || !strcmp(kind, "PairIdRefIdRef")) {
    tt_text_printf(r->out, " %%%u", *r->at++);
  } else if (!strcmp(kind, "LiteralString")) {
    print_string(r);
  } else if (!strcmp(kind, "LiteralContextDependentNumber")) {
    print_number(r);
  } else if (!strcmp(kind, "LiteralExtInstInteger")) {
    print_enumerant(r, "OpenCL.std");
  } else if (tt_spirv_is_enumeration(kind)) {
    print_enumerant(r, kind);
  } else {
    r->failed |= !strncmp(kind, "Pair", 4);
    tt_text_printf(r->out, " %u", *r->at++);
  }
}

static void print_operands(reader *r, const char *kinds) {
  while (*kinds && r->at < r->end && !r->failed) {
    char kind[LONGEST_KIND] = "";
    size_t length = strcspn(kinds, " ?*");
    memcpy(kind, kinds, TT_MIN(length, sizeof kind - 1));
    print_operand(r, kind);
    if (kinds[length] != '*')
      kinds += length + strspn(kinds + length, " ?");
  }
}

static void print_instruction(reader *r, tt_spirv_entry op) {
  int result = strstr(op.operands, "IdResultType") ? 1 : strstr(op.operands, "IdResult") ? 0 : -1;
  if ((r->failed |= result >= r->end - r->at))
    return;
  r->type = result > 0 ? *r->at : 0;
  if (!strcmp(op.name, "OpTypeFloat") && r->end - r->at == 2 && r->at[0] < r->bound)
    r->float_bits[r->at[0]] = (uint8_t)r->at[1];
  if (result >= 0)
    tt_text_printf(r->out, "%%%u = ", r->at[result]);
  tt_text_puts(r->out, op.name);
  print_operands(r, op.operands);
  tt_text_puts(r->out, "\n");
  r->failed |= r->at != r->end;
}

bool tt_spirv_disassemble(const void *bytes, size_t size, tt_text *out) {
  if (size % 4 || size / 4 < HEADER_WORDS)
    return false;
  tt_arena arena = {0};
  const uint32_t *words = tt_arena_copy(&arena, bytes, size), *end = words + size / 4;
  reader r = {
      .end = words + HEADER_WORDS, .out = out, .bound = (uint32_t)TT_MIN(words[3], size), .failed = *words != MAGIC};
  r.float_bits = tt_arena_alloc(&arena, r.bound + 1);
  tt_text_printf(out, "; SPIR-V\n; Version: %u.%u\n", words[1] >> 16, words[1] >> 8 & 0xff);
  while (r.end < end && !r.failed) {
    uint32_t count = *r.end >> 16;
    tt_spirv_entry op = tt_spirv_numbered("Op", *r.end & 0xffff);
    if ((r.failed = !op.name || !count || count > end - r.end))
      break;
    r.at = r.end + 1;
    r.end += count;
    print_instruction(&r, op);
  }
  tt_arena_free(&arena);
  return !r.failed;
}
