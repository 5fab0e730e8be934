// Bytes in a gpu.binary, spelled as MLIR does: a #gpu.object attribute that ends with a string. A large binary,
// such as one with a model's weights, is "0x" and hexadecimal digits, which are many times quicker than escapes.

#include "tt/IR/Dialect/GPU.h"
#include "tt/Support/Hex.h"
#include "tt/Support/Pages.h"
#include "tt/Target/LLVM/Graph.h"
#include "tt/Target/LLVM/Launch.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ESCAPED_BYTES = 1 << 20 };

tt_attr *tt_object_attr(tt_context *ctx, const char *head, const tt_text *bytes) {
  tt_text text = {0};
  tt_text_printf(&text, "#gpu.object<%s \"", head);
  bool large = tt_text_length(bytes) > MOST_ESCAPED_BYTES;
  tt_text_puts(&text, large ? "0x" : "");
  if (large)
    tt_append_hex(&text, bytes->chars, tt_text_length(bytes));
  else
    tt_ll_escape(&text, bytes->chars, tt_text_length(bytes));
  tt_text_puts(&text, "\">");
  tt_attr *object = tt_text_attr(ctx, TT_ATTR_OPAQUE, text.chars, tt_text_length(&text));
  tt_text_free(&text);
  return object;
}

static int hex_digit(char c) { return isdigit((unsigned char)c) ? c - '0' : tolower((unsigned char)c) - 'a' + 10; }

/// Decodes the last string in the text, and returns its length.
static size_t decode_last_string(const char *text, char *bytes) {
  size_t size = 0;
  while ((text = strchr(text, '"'))) {
    const char *end = strncmp(text, "\"0x", 3) ? NULL : strchr(text + 3, '"');
    if (end && tt_decode_hex(text + 3, bytes, size = (size_t)(end - text - 3) / 2)) {
      text = end + 1;
      continue;
    }
    for (size = 0, text++; *text && *text != '"'; text++) {
      if (*text != '\\' || !text[1]) {
        bytes[size++] = *text;
      } else if (isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
        bytes[size++] = (char)(hex_digit(text[1]) * 16 + hex_digit(text[2]));
        text += 2;
      } else {
        text++;
        bytes[size++] = *text == 'n' ? '\n' : *text == 't' ? '\t' : *text;
      }
    }
    text += *text != '\0';
  }
  return size;
}

/// Pieces that already follow each other in memory are not copied.
static bool join_constants(tt_attr *constants, tt_arena *arena, tt_binary *binary) {
  bool is_list = constants->kind == TT_ATTR_ARRAY, in_place = true;
  tt_attr *const *pieces = is_list ? constants->items : &constants;
  int count = is_list ? constants->count : 1;
  int64_t size = 0;
  for (int i = 0; i < count; i++) {
    if (pieces[i]->kind != TT_ATTR_DENSE || pieces[i]->type->element != tt_i8(pieces[i]->type->ctx) ||
        pieces[i]->type->num_elements > INT32_MAX - size)
      return false;
    in_place &= pieces[i]->count == pieces[i]->type->num_elements &&
                (uintptr_t)pieces[i]->bytes == (uintptr_t)pieces[0]->bytes + (uintptr_t)size;
    size += pieces[i]->type->num_elements;
  }
  char *joined = in_place ? NULL : tt_arena_alloc_aligned(arena, (size_t)size);
  for (int64_t i = 0, at = 0; joined && i < count; at += pieces[i++]->type->num_elements)
    tt_dense_copy(pieces[i], joined + at);
  binary->constants = in_place && count ? pieces[0]->data : joined;
  binary->constants_size = (size_t)size;
  return true;
}

tt_binary *tt_embedded_binary(tt_op *gpu_binary, tt_arena *arena) {
  tt_attr *objects = tt_gpu_binary_objects(gpu_binary);
  const char *text = objects->count && objects->items[0]->kind == TT_ATTR_OPAQUE ? objects->items[0]->text : "";
  char *bytes = tt_arena_alloc(arena, strlen(text) + 1);
  tt_error error;
  tt_binary *binary = tt_binary_read(arena, bytes, decode_last_string(text, bytes), &error);
  if (!binary)
    tt_op_error(gpu_binary, "%s", error.message);
  tt_attr *constants = tt_op_attr(gpu_binary, TT_CONSTANTS_ATTR);
  if (binary && constants && !join_constants(constants, arena, binary))
    return tt_op_error(gpu_binary, "%s must be at most 2 GiB of bytes, or a list of pieces of them", TT_CONSTANTS_ATTR),
           NULL;
  return binary;
}
