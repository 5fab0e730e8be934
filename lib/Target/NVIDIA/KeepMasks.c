// ptxas 12.8 and 13.0 drop an `and` whose input comes from a narrowing conversion, if `mov.b32` makes its result the
// low half of a word; 13.5 does not. They keep it if `prmt` makes the word. LLVM writes such masks and moves of its
// own, so this works on the finished PTX.

#include "Ptxas.h"

#include <stdlib.h>
#include <string.h>

/// Whether a register may hold the result of an `and`, by twice its number, plus one if it has 16 bits.
typedef bool *mask_table;

static bool starts(const char *at, const char *text) { return !strncmp(at, text, strlen(text)); }

/// The place in the table of the next register in a statement, or -1. Moves `at` past it.
static long next_register(const char **at, const char *end) {
  const char *name = memchr(*at, '%', (size_t)(end - *at));
  if (!name)
    return -1;
  // The names of LLVM and of WritePtx.c.
  bool is_half = starts(name, "%rs") || starts(name, "%_h");
  const char *digits = name + (is_half || starts(name, "%_r") ? 3 : starts(name, "%r") ? 2 : 0);
  char *after;
  long number = strtol(digits, &after, 10);
  *at = after > digits ? after : name + 1;
  return after > digits && number >= 0 && number < 1 << 26 ? 2 * number + is_half : -1;
}

static bool is_masked(mask_table masks, long place) { return place >= 0 && place < arrlen(masks) && masks[place]; }

/// Moves `at` to the first statement before `limit`, and returns where that ends, or NULL.
static const char *next_statement(const char **at, const char *limit) {
  *at += strspn(*at, " \t\n;");
  return *at < limit ? *at + strcspn(*at, ";\n") : NULL;
}

/// ptxas sees through moves and conversions of integers, but not through packing and unpacking.
static bool is_copy(const char *at, const char *end) {
  return starts(at, "cvt.u") || starts(at, "cvt.s") || (starts(at, "mov.b") && !memchr(at, '{', (size_t)(end - at)));
}

/// Returns whether it found more. Once ptxas has unrolled a loop, a mask also reaches the statements above it.
static bool find_masks(mask_table *masks, const char *at, const char *limit) {
  bool found = false;
  for (const char *end; (end = next_statement(&at, limit)); at = end) {
    bool is_mask = starts(at, "and.b");
    long result = is_mask || is_copy(at, end) ? next_register(&at, end) : -1;
    if (result < 0 || is_masked(*masks, result) || !(is_mask || is_masked(*masks, next_register(&at, end))))
      continue;
    while (arrlen(*masks) <= result)
      arrput(*masks, false);
    (*masks)[result] = found = true;
  }
  return found;
}

static void repack(mask_table masks, const char *at, const char *limit, tt_text *out) {
  const char *copied = at;
  for (const char *end; (end = next_statement(&at, limit)); at = end) {
    bool packs = starts(at, "mov.b32") && end[-1] == '}' && *end == ';';
    const char *brace = packs ? memchr(at, '{', (size_t)(end - at)) : NULL, *low = brace;
    const char *comma = brace ? memchr(brace, ',', (size_t)(end - brace)) : NULL;
    if (!comma || !is_masked(masks, next_register(&low, comma)))
      continue;
    const char *word = at + strlen("mov.b32");
    tt_text_append(out, copied, (size_t)(at - copied));
    tt_text_printf(out,
                   "{ .reg .b32 low, high; .reg .b16 half; cvt.u32.u16 low, %.*s; mov.b16 half,%.*s; cvt.u32.u16 high, "
                   "half; prmt.b32%.*slow, high, 0x5410; }",
                   (int)(comma - brace - 1), brace + 1, (int)(end - comma - 2), comma + 1, (int)(brace - word), word);
    copied = end + 1;
  }
  tt_text_append(out, copied, (size_t)(limit - copied));
}

void tt_keep_masks(const char *ptx, tt_text *out) {
  for (const char *limit; *ptx; ptx = limit) {
    limit = strstr(ptx + 1, "\n.visible .entry ");
    limit = limit ? limit : ptx + strlen(ptx);
    mask_table masks = NULL;
    while (find_masks(&masks, ptx, limit))
      continue;
    repack(masks, ptx, limit, out);
    arrfree(masks);
  }
}
