// Makes and reads `!spirv.ptr<f32, CrossWorkgroup>` and `!spirv.array<200 x i16, stride=2>`.

#include "tt/IR/SPIRVTypes.h"

#include "Parser.h"
#include "tt/IR/Printer.h"

#include <inttypes.h>
#include <string.h>

static const void **parts_of(tt_type *type) {
  const void *key[] = {type, (const void *)(uintptr_t)tt_as_spirv_type};
  return tt_context_memo(type->ctx, key, sizeof key);
}

static tt_type *intern(tt_text *text, tt_spirv_type parts) {
  tt_context *ctx = parts.element->ctx;
  tt_type *type = tt_opaque_type(ctx, text->chars, tt_text_length(text));
  tt_text_free(text);
  const void **known = parts_of(type);
  if (!*known)
    *known = tt_arena_copy(tt_context_arena(ctx), &parts, sizeof parts);
  return type;
}

tt_type *tt_spirv_pointer_type(tt_type *pointee, const char *storage_class) {
  tt_text text = {0};
  tt_text_puts(&text, "!spirv.ptr<");
  tt_print_type(pointee, &text);
  tt_text_printf(&text, ", %s>", storage_class);
  return intern(&text, (tt_spirv_type){pointee, .storage_class = tt_string_attr(pointee->ctx, storage_class)->text});
}

tt_type *tt_spirv_array_type(tt_type *element, int64_t length, int64_t stride) {
  tt_text text = {0};
  tt_text_printf(&text, "!spirv.array<%" PRId64 " x ", length);
  tt_print_type(element, &text);
  if (stride)
    tt_text_printf(&text, ", stride=%" PRId64, stride);
  tt_text_puts(&text, ">");
  return intern(&text, (tt_spirv_type){element, .length = length, .stride = stride});
}

const tt_spirv_type *tt_as_spirv_type(tt_type *type) { return type->kind == TT_TYPE_OPAQUE ? *parts_of(type) : NULL; }

tt_type *tt_spirv_pointee(tt_type *pointer) {
  const tt_spirv_type *parts = tt_as_spirv_type(pointer);
  return parts && parts->storage_class ? parts->element : NULL;
}

tt_type *tt_parse_spirv_pointer(tt_parser *p) {
  tt_type *pointee = tt_parse_type(p);
  tt_expect(p, ",");
  tt_span word = tt_peek_word(p);
  if (!word.length)
    tt_expected(p, "a storage class");
  if (p->failed)
    return pointee;
  tt_seek(p, word.at + word.length);
  return tt_spirv_pointer_type(pointee, tt_arena_string(&p->arena, word.at, (size_t)word.length));
}

static int64_t parse_count(tt_parser *p) {
  const char *at = p->at, *end = at;
  int64_t count = 0;
  for (; tt_is_digit(*end) && count <= INT32_MAX; end++)
    count = count * 10 + *end - '0';
  if (count < 1 || count > INT32_MAX)
    tt_parse_error(p, at, "an array's length and stride are from 1 to %d", INT32_MAX);
  else
    tt_seek(p, end);
  return count;
}

tt_type *tt_parse_spirv_array(tt_parser *p) {
  int64_t length = parse_count(p), stride = 0;
  if (*p->at == 'x')
    tt_seek(p, p->at + 1);
  else
    tt_expected(p, "'x' and an element type");
  tt_type *element = tt_parse_type(p);
  if (tt_accept(p, ",")) {
    tt_expect(p, "stride");
    tt_expect(p, "=");
    stride = parse_count(p);
  }
  return tt_spirv_array_type(element, length, stride);
}
