// Reads dense attributes. Their type follows them in the text, so it is read first. The data of a resource lies at the
// end of the file, and is fetched from there.

#include "Parser.h"
#include "tt/IR/Printer.h"
#include "tt/Support/Hex.h"
#include "tt/Support/Pages.h"

#include <string.h>

enum { ALIGNMENT_DIGITS = 8 }; // a resource starts with its alignment

static tt_type *number_type(tt_type *type) {
  return tt_is_complex(type->element) ? type->element->element : type->element;
}
static int num_parts(tt_type *type) { return 1 + tt_is_complex(type->element); }

static void parse_element(tt_parser *p, tt_type *type, uint64_t **numbers) {
  for (int part = 0; part < num_parts(type); part++) {
    if (num_parts(type) > 1)
      tt_expect(p, part ? "," : "(");
    uint64_t bits = tt_parse_number_bits(p, number_type(type));
    arrput(*numbers, bits);
  }
  if (num_parts(type) > 1)
    tt_expect(p, ")");
}

static void parse_list(tt_parser *p, tt_type *type, int dim, uint64_t **numbers) {
  if (dim == type->rank) {
    parse_element(p, type, numbers);
    return;
  }
  const char *at = p->at;
  int64_t count = 0;
  tt_expect(p, "[");
  for (bool more = *p->at != ']'; more; more = tt_accept(p, ","), count++)
    parse_list(p, type, dim + 1, numbers);
  tt_expect(p, "]");
  if (count != type->shape[dim])
    tt_parse_error(p, at, "this list has %lld items, but %s needs %lld", (long long)count, tt_type_text(type),
                   (long long)type->shape[dim]);
}

/// For numbers that do not fill their place in memory, and i1s that are packed eight to a byte.
static tt_attr *widen(tt_type *type, const uint8_t *bytes, int count, bool packed) {
  int width = number_type(type)->scalar.width;
  size_t size = (size_t)tt_element_bytes(number_type(type));
  uint64_t *numbers = NULL;
  for (int i = 0; i < count; i++) {
    uint64_t bits = packed ? bytes[i / 8] >> i % 8 : 0;
    if (!packed)
      memcpy(&bits, bytes + (size_t)i * size, size);
    arrput(numbers, tt_truncate_bits(bits, width));
  }
  tt_attr *attr = tt_dense_attr(type, count, numbers);
  arrfree(numbers);
  return attr;
}

static bool decode(const tt_parser *p, const char *digits, uint8_t *bytes, int64_t size) {
  for (; size > TT_TEXT_PIECE / 2; size -= TT_TEXT_PIECE / 2, bytes += TT_TEXT_PIECE / 2, digits += TT_TEXT_PIECE) {
    if (!tt_decode_hex(digits, bytes, TT_TEXT_PIECE / 2))
      return false;
    tt_release_text(p, digits, digits + TT_TEXT_PIECE);
  }
  return tt_decode_hex(digits, bytes, (size_t)size);
}

/// The string holds one element or all, each little-endian in whole bytes, except that i1s may be packed.
static tt_attr *parse_hex(tt_parser *p, tt_type *type, const char *name) {
  const char *at = p->at;
  tt_span text = tt_parse_string(p);
  int head = 2 + (name ? ALIGNMENT_DIGITS : 0), width = number_type(type)->scalar.width;
  int64_t size = (text.length - head) / 2, each = (int64_t)num_parts(type) * ((width + 7) / 8);
  bool all = size % each == 0 && size / each == type->num_elements;
  bool packed = width == 1 && !all && size == (type->num_elements - 1) / 8 + 1;
  bool ok = text.length >= head && text.length % 2 == 0 && !memcmp(text.at, "0x", 2) && (all || packed || size == each);
  bool plain = width == 8 * tt_storage_bytes(number_type(type));
  uint8_t *bytes = ok ? tt_arena_alloc_aligned(plain ? tt_context_arena(p->ctx) : &p->arena, (size_t)size) : NULL;
  if (!ok || !decode(p, text.at + head, bytes, size)) {
    tt_parse_error(p, at, "expected \"0x\" and the bytes of one element of %s, or of all", tt_type_text(type));
    return NULL;
  }
  int count = num_parts(type) * (int)(all || packed ? type->num_elements : 1);
  return plain ? tt_dense_attr_of_bytes(type, count, bytes, name) : widen(type, bytes, count, packed);
}

/// Reads `name: value, ...}`, where a value is a string, a word or more of the same in braces.
static void index_entries(tt_parser *p, bool of_builtin) {
  if (!tt_enter(p))
    return;
  for (bool more = *p->at != '}' && *p->at != '#'; more; more = tt_accept(p, ",")) {
    tt_attr *name = tt_parse_key(p, "the name of a resource");
    tt_expect(p, ":");
    if (tt_accept(p, "{")) {
      index_entries(p, !strcmp(name->text, "builtin"));
      tt_expect(p, "}");
    } else if (*p->at == '"') {
      if (of_builtin)
        tt_map_put(&p->resources, name, p->at);
      tt_parse_string(p);
    } else {
      tt_parse_key(p, "a string, true or false");
    }
  }
  tt_leave(p);
}

const char *tt_skip_metadata(tt_parser *p) {
  return p->at == p->metadata ? p->metadata_end : tt_skip_brackets(p, p->at);
}

/// The section is the first that starts outside strings and comments.
static void index_resources(tt_parser *p) {
  p->resources.arena = p->decoded.arena = &p->arena;
  while (*p->at && strncmp(p->at, "{-#", 3) != 0) {
    if (*p->at == '"')
      tt_parse_string(p);
    else
      tt_seek(p, p->at + 1 + strcspn(p->at + 1, "\"{/"));
  }
  p->metadata = p->at;
  if (tt_accept(p, "{-#")) {
    index_entries(p, false);
    tt_expect(p, "#-}");
  }
  p->metadata_end = p->at;
}

static tt_attr *parse_resource(tt_parser *p, tt_type *type) {
  const char *at = p->at;
  tt_attr *name = tt_parse_key(p, "the name of a resource");
  const char *after = p->at;
  if (!p->metadata)
    index_resources(p);
  const char *data = tt_map_get(&p->resources, name);
  if (!data) {
    tt_parse_error(p, at, "the file has no data for the resource %s; export it without eliding constants", name->text);
    return NULL;
  }
  tt_attr *attr = tt_map_get(&p->decoded, data);
  if (attr && attr->type->element == type->element && attr->type->num_elements == type->num_elements)
    return tt_dense_reshaped(attr, type);
  tt_seek(p, data);
  tt_map_put(&p->decoded, data, attr = parse_hex(p, type, name->text));
  tt_seek(p, after);
  return attr;
}

static tt_attr *parse_body(tt_parser *p, tt_type *type, const char *type_at, bool is_resource) {
  if (!tt_is_shaped(type) || tt_is_shaped(number_type(type)) || !tt_is_number_like(number_type(type)) ||
      !tt_has_static_shape(type))
    tt_parse_error(p, type_at, "dense<...> needs a tensor or vector of numbers, of a known size");
  tt_expect(p, "<");
  if (p->failed)
    return NULL;
  tt_attr *attr = NULL;
  if (is_resource || *p->at == '"') {
    if (type->num_elements > INT32_MAX / 2)
      tt_parse_error(p, type_at, "a constant lists at most %d elements", INT32_MAX / 2);
    attr = is_resource ? parse_resource(p, type) : parse_hex(p, type, NULL);
  } else {
    uint64_t *numbers = NULL;
    if (*p->at != '>' || type->num_elements)
      parse_list(p, type, *p->at == '[' ? 0 : type->rank, &numbers);
    attr = p->failed ? NULL : tt_dense_attr(type, (int)arrlen(numbers), numbers);
    arrfree(numbers);
  }
  tt_expect(p, ">");
  return attr;
}

tt_attr *tt_parse_dense(tt_parser *p, bool is_resource) {
  const char *body = p->at;
  if (*body != '<')
    tt_expected(p, "'<'");
  tt_seek(p, tt_skip_brackets(p, body));
  tt_expect(p, ":");
  const char *type_at = p->at;
  tt_type *type = tt_parse_type(p);
  const char *after = p->at;
  tt_seek(p, body);
  tt_attr *attr = parse_body(p, type, type_at, is_resource);
  tt_seek(p, after);
  return attr;
}

tt_attr *tt_parse_elements(tt_parser *p, tt_type *type) {
  const char *at = p->at;
  bool is_resource = tt_accept(p, "dense_resource");
  if (!is_resource && !tt_accept(p, "dense"))
    return tt_parse_attr(p);
  tt_attr *attr = parse_body(p, type, at, is_resource);
  return p->failed ? tt_unit_attr(p->ctx) : attr;
}
