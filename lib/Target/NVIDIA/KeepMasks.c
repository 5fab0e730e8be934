// ptxas 12.8 and 13.0 drop an `and` whose input comes from a narrowing conversion, if `mov.b32` makes its result the
// low half of a word; 13.5 does not. They keep it if `prmt` makes the word. LLVM writes such masks and moves of its
// own, so this works on the finished PTX.

#include "Ptxas.h"

#include <stdlib.h>
#include <string.h>

/// Whether a register holds the result of an `and`, by twice its number, plus one if it has 16 bits.
typedef bool *mask_table;

/// The place in the table of the next register in a statement, or -1. Moves `at` past it.
static long next_register(const char **at, const char *end, bool is_half) {
  const char *name = memchr(*at, '%', (size_t)(end - *at));
  if (!name)
    return -1;
  char *after;
  long number = strtol(name + 1 + strspn(name + 1, "abcdefghijklmnopqrstuvwxyz"), &after, 10);
  *at = after;
  return number >= 0 && number < 1 << 26 ? 2 * number + is_half : -1;
}

static bool is_masked(mask_table masks, long place) { return place >= 0 && place < arrlen(masks) && masks[place]; }

static void record(mask_table *masks, long place, bool holds_mask) {
  while (holds_mask && arrlen(*masks) <= place)
    arrput(*masks, false);
  if (place >= 0 && place < arrlen(*masks))
    (*masks)[place] = holds_mask;
}

static bool is_opcode(const char *at, const char *opcode) { return !strncmp(at, opcode, strlen(opcode)); }

/// Follows a statement, and returns its brace if it packs a masked low half.
static const char *follow(mask_table *masks, const char *at, const char *end) {
  bool narrows = is_opcode(at, "cvt.u16.u32");
  if (is_opcode(at, "and.b16") || is_opcode(at, "and.b32")) {
    bool is_half = is_opcode(at, "and.b16");
    record(masks, next_register(&at, end, is_half), true);
  } else if (narrows || is_opcode(at, "mov.b16")) {
    long result = next_register(&at, end, true);
    record(masks, result, is_masked(*masks, next_register(&at, end, !narrows)));
  } else if (is_opcode(at, "mov.b32") && end[-1] == '}') {
    const char *brace = memchr(at, '{', (size_t)(end - at)), *low = brace;
    return brace && is_masked(*masks, next_register(&low, end, true)) ? brace : NULL;
  }
  return NULL;
}

void tt_keep_masks(const char *ptx, tt_text *out) {
  mask_table masks = NULL;
  const char *copied = ptx;
  for (const char *at = ptx, *end; *(at += strspn(at, " \t\n;")); at = end) {
    end = at + strcspn(at, ";\n");
    if (*at == '.' && memmem(at, (size_t)(end - at), ".entry", strlen(".entry")))
      arrfree(masks);
    const char *brace = follow(&masks, at, end);
    const char *comma = brace ? memchr(brace, ',', (size_t)(end - brace)) : NULL;
    if (!comma || *end != ';')
      continue;
    const char *word = at + strlen("mov.b32");
    tt_text_append(out, copied, (size_t)(at - copied));
    tt_text_printf(out,
                   "{ .reg .b32 low, high; .reg .b16 half; cvt.u32.u16 low, %.*s; mov.b16 half,%.*s; cvt.u32.u16 high, "
                   "half; prmt.b32%.*slow, high, 0x5410; }",
                   (int)(comma - brace - 1), brace + 1, (int)(end - comma - 2), comma + 1, (int)(brace - word), word);
    copied = end + 1;
  }
  tt_text_puts(out, copied);
  arrfree(masks);
}
