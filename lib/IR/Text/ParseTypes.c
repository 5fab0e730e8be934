// Reads types. One that no dialect here knows is kept as its text.

#include "Parser.h"
#include "Spellings.h"
#include "tt/IR/Printer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct shape {
  int rank;
  int64_t sizes[TT_MAX_DIMS];
} shape;

/// Reads `4x?x8x`, which has no spaces to tell its tokens apart.
static shape parse_shape(tt_parser *p) {
  shape s;
  s.rank = 0;
  while (tt_is_digit(*p->at) || *p->at == '?') {
    const char *at = p->at;
    int64_t size = *at == '?' ? TT_DYNAMIC : 0;
    for (at += *at == '?'; size != TT_DYNAMIC && tt_is_digit(*at) && !p->failed; at++)
      if (__builtin_mul_overflow(size, 10, &size) || __builtin_add_overflow(size, *at - '0', &size))
        tt_parse_error(p, p->at, "this size does not fit in 64 bits");
    if (s.rank == TT_MAX_DIMS)
      tt_parse_error(p, p->at, "a type has at most %d dimensions", TT_MAX_DIMS);
    else
      s.sizes[s.rank++] = size;
    tt_seek(p, at);
    if (*p->at != 'x')
      tt_expected(p, "'x' and an element type");
    tt_seek(p, p->at + 1);
  }
  return s;
}

static tt_type *parse_element_type(tt_parser *p) {
  const char *at = p->at;
  tt_type *type = tt_parse_type(p);
  if (tt_is_any_tensor(type) || tt_is_memdesc(type) || type->kind == TT_TYPE_FUNCTION)
    tt_parse_error(p, at, "%s cannot be the type of an element", tt_type_text(type));
  return type;
}

static tt_type *parse_encoding(tt_parser *p, tt_type *type) {
  if (!tt_accept(p, ","))
    return type;
  const char *at = p->at;
  if (type->rank > TT_MAX_RANK) {
    tt_parse_error(p, at, "a type with an encoding has at most %d dimensions", TT_MAX_RANK);
    return type;
  }
  return tt_with_encoding(type, tt_linear_encoding(p, at, tt_parse_attr(p), type));
}

// Each of these reads what stands between a type's angle brackets.

static bool accept_unranked(tt_parser *p) {
  if (!tt_accept(p, "*"))
    return false;
  if (*p->at != 'x')
    tt_expected(p, "'x' and an element type");
  tt_seek(p, p->at + 1);
  return true;
}

/// NULL for the default.
static tt_attr *parse_layout_or_space(tt_parser *p) {
  tt_attr *attr = tt_accept(p, "offset") ? tt_parse_old_strided(p) : tt_parse_attr(p);
  return tt_attr_int_or(attr, 1) ? attr : NULL;
}

static tt_type *parse_memref(tt_parser *p) {
  if (accept_unranked(p)) {
    tt_type *element = parse_element_type(p);
    return tt_unranked_memref_type(element, tt_accept(p, ",") ? parse_layout_or_space(p) : NULL);
  }
  shape s = parse_shape(p);
  tt_type *element = parse_element_type(p);
  const char *at = p->at;
  tt_attr *layout = NULL, *space = tt_accept(p, ",") ? parse_layout_or_space(p) : NULL;
  if (space && (space->kind == TT_ATTR_STRIDED || space->kind == TT_ATTR_AFFINE_MAP)) {
    bool is_map = space->kind == TT_ATTR_AFFINE_MAP;
    if ((is_map ? space->num_dims : space->count) != s.rank)
      tt_parse_error(p, at, "the layout of this memref must have %d dimensions", s.rank);
    layout = is_map ? tt_layout_of_map(p->ctx, space) : space;
    space = tt_accept(p, ",") ? parse_layout_or_space(p) : NULL;
  }
  return tt_memref_type(s.rank, s.sizes, element, layout, space);
}

static tt_type *parse_complex(tt_parser *p) {
  const char *at = p->at;
  tt_type *part = tt_parse_type(p);
  if (part->kind != TT_TYPE_FLOAT && part->kind != TT_TYPE_INTEGER)
    tt_parse_error(p, at, "the parts of a complex number are floats or integers");
  return tt_complex_type(part);
}

static tt_type *parse_tensor(tt_parser *p) {
  if (accept_unranked(p))
    return tt_unranked_tensor_type(parse_element_type(p));
  shape s = parse_shape(p);
  return parse_encoding(p, tt_tensor_type(s.rank, s.sizes, parse_element_type(p), NULL));
}

static tt_type *parse_vector(tt_parser *p) {
  shape s = parse_shape(p);
  return tt_shaped_vector_type(s.rank, s.sizes, parse_element_type(p));
}

static tt_type *parse_memdesc(tt_parser *p) {
  shape s = parse_shape(p);
  tt_type *type = parse_encoding(p, tt_memdesc_type(s.rank, s.sizes, parse_element_type(p), NULL));
  while (tt_accept(p, ",")) {
    const char *at = p->at;
    if (!tt_accept(p, "mutable") &&
        tt_parse_attr(p) != tt_text_attr(p->ctx, TT_ATTR_OPAQUE, TT_SHARED_MEMORY, sizeof TT_SHARED_MEMORY - 1))
      tt_parse_error(p, at, "a memdesc lies in " TT_SHARED_MEMORY);
  }
  return type;
}

static int parse_address_space(tt_parser *p) {
  const char *at = p->at;
  int64_t space = tt_parse_int(p);
  if (space < 0 || space >= 1 << 24)
    tt_parse_error(p, at, "an address space is a number from 0 below 2^24");
  return (int)space;
}

static tt_type *parse_pointer(tt_parser *p) {
  tt_type *pointee = tt_parse_type(p);
  return tt_pointer_type(pointee, tt_accept(p, ",") ? parse_address_space(p) : TT_GLOBAL_SPACE);
}

static tt_type *parse_descriptor(tt_parser *p) {
  const char *at = p->at;
  tt_type *tile =
      tt_is_digit(*at) ? parse_tensor(p) : tt_parse_type(p); // after Triton 3.6, only its shape and elements
  if (!tt_is_tensor(tile))
    tt_parse_error(p, at, "a descriptor holds the type of its tile, such as tensor<64x64xf16>");
  return tt_descriptor_type(tile);
}

static bool set_tensor_desc_field(tt_tensor_desc *desc, const char *name, const char *value) {
  if (!strcmp(name, "memory_space") || !strcmp(name, "memory_scope"))
    return (desc->in_slm = !strcmp(value, "slm")) || !strcmp(value, "global");
  if (!desc->is_scattered && !strcmp(name, "boundary_check"))
    return (desc->unchecked = !strcmp(value, "false")) || !strcmp(value, "true");
  char *end;
  desc->count = strtoll(value, &end, 10);
  return !*end && !strcmp(name, desc->is_scattered ? "chunk_size" : "array_length");
}

/// Works on the attribute's text, since that may come from an alias.
static bool read_tensor_desc_attr(tt_attr *attr, tt_tensor_desc *desc) {
  char name[32], value[32];
  int used = 0;
  const char *at = attr->kind == TT_ATTR_OPAQUE ? attr->text : "";
  if (sscanf(at, "#xegpu.%31[a-z]_tdesc_attr < %n", name, &used) != 1 || !used)
    return false;
  if (!(desc->is_scattered = !strcmp(name, "scatter")) && strcmp(name, "block") != 0)
    return false;
  for (at += used; *at != '>'; at += *at == ',') {
    if (sscanf(at, " %31[a-z_] = %31[a-z0-9] %n", name, value, &used) != 2 || !set_tensor_desc_field(desc, name, value))
      return false;
    at += used;
    at += *at == ':' ? strcspn(at, ",>") : 0;
  }
  return true;
}

static tt_type *parse_tensor_desc(tt_parser *p) {
  const char *at = p->at;
  shape s = parse_shape(p);
  tt_type *element = tt_parse_type(p);
  tt_tensor_desc desc = {.count = 1};
  if (tt_accept(p, ",") && !read_tensor_desc_attr(tt_parse_attr(p), &desc))
    tt_parse_error(p, at,
                   "expected #xegpu.block_tdesc_attr<memory_space, array_length, boundary_check> or "
                   "#xegpu.scatter_tdesc_attr<memory_space, chunk_size> after the element");
  tt_type *type = tt_tensor_desc_type(s.rank, s.sizes, element, desc);
  if (s.rank < 1 || s.rank > 2 || tt_is_shaped(element) || !tt_is_number_like(element))
    tt_parse_error(p, at, "a tensor descriptor has one or two dimensions of numbers");
  else if (type->num_elements < 1 || desc.count < 1 || desc.count > TT_MAX_TENSOR_ELEMENTS / type->num_elements)
    tt_parse_error(p, at, "a tensor descriptor has constant sizes, and from 1 to %d elements", TT_MAX_TENSOR_ELEMENTS);
  else if (desc.is_scattered && desc.count != type->num_elements / s.sizes[0])
    tt_parse_error(p, at, "the chunk_size of a scattered descriptor is its second size");
  return type;
}

static tt_type *parse_address(tt_parser *p) { return tt_address_type(p->ctx, parse_address_space(p)); }

static tt_type *parse_bracketed(tt_parser *p, tt_type *(*parse)(tt_parser *)) {
  tt_expect(p, "<");
  tt_type *type = parse(p);
  tt_expect(p, ">");
  return type;
}

static tt_type *parse_opaque_type(tt_parser *p) {
  tt_span text = tt_parse_opaque(p);
  return tt_opaque_type(p->ctx, text.at, (size_t)text.length);
}

bool tt_has_read_old_type(const tt_parser *p) { return p->met_old_type; }

static tt_type *parse_dialect_type(tt_parser *p) {
  if (tt_accept(p, "!tt.ptr"))
    return parse_bracketed(p, parse_pointer);
  if (tt_accept(p, "!llvm.ptr"))
    return *p->at == '<' ? parse_bracketed(p, parse_address) : tt_address_type(p->ctx, TT_GENERIC_SPACE);
  if (tt_accept(p, "!ttg.memdesc"))
    return parse_bracketed(p, parse_memdesc);
  if (tt_accept(p, "!tt.tensordesc"))
    return parse_bracketed(p, parse_descriptor);
  if (tt_accept(p, "!xegpu.tensor_desc"))
    return parse_bracketed(p, parse_tensor_desc);
  if (tt_accept(p, "!spirv.ptr"))
    return parse_bracketed(p, tt_parse_spirv_pointer);
  if (tt_accept(p, "!spirv.array"))
    return parse_bracketed(p, tt_parse_spirv_array);
  if (tt_accept(p, "!async.value"))
    return tt_async_value_type(parse_bracketed(p, tt_parse_type));
  if (tt_accept(p, "!ttng.tensor_map"))
    return tt_tensor_map_type(p->ctx);
  for (int i = 0; i < p->upgrades->num_types; i++)
    if (tt_accept(p, p->upgrades->types[i].name)) {
      p->met_old_type = true;
      return tt_int_type(p->ctx, p->upgrades->types[i].width);
    }
  if (!tt_at_alias(p))
    return parse_opaque_type(p);
  tt_attr *alias = tt_parse_alias_use(p);
  return alias ? alias->type : NULL;
}

/// NULL unless the word is like i32, si32 or ui32.
static tt_type *parse_integer_type(tt_parser *p, tt_span word) {
  tt_signedness signedness = *word.at == 's' ? TT_SIGNED : *word.at == 'u' ? TT_UNSIGNED : TT_SIGNLESS;
  int i = signedness != TT_SIGNLESS, width = 0;
  if (word.length < i + 2 || word.at[i] != 'i')
    return NULL;
  for (i++; i < word.length; i++) {
    if (!tt_is_digit(word.at[i]))
      return NULL;
    width = TT_MIN(width * 10 + word.at[i] - '0', 1000);
  }
  if (width < 1 || width > 64) {
    tt_parse_error(p, word.at, "an integer has from 1 to 64 bits");
    return NULL;
  }
  tt_seek(p, word.at + word.length);
  return signedness == TT_SIGNLESS ? tt_int_type(p->ctx, width) : tt_signed_int_type(p->ctx, width, signedness);
}

static bool is_opaque_builtin(tt_span word) {
  static const char *const words[] = {"tuple",  "tf32",     "f80",      "f128",         "f8E4M3",
                                      "f8E3M4", "f6E2M3FN", "f6E3M2FN", "f8E4M3B11FNUZ"};
  for (int i = 0; i < TT_COUNT(words); i++)
    if (tt_span_is(word, words[i]))
      return true;
  return false;
}

static tt_type *parse_builtin_type(tt_parser *p) {
  tt_span word = tt_peek_word(p);
  tt_type *integer = parse_integer_type(p, word);
  if (integer)
    return integer;
  if (tt_accept(p, "tensor"))
    return parse_bracketed(p, parse_tensor);
  if (tt_accept(p, "vector"))
    return parse_bracketed(p, parse_vector);
  if (tt_accept(p, "memref"))
    return parse_bracketed(p, parse_memref);
  if (tt_accept(p, "complex"))
    return parse_bracketed(p, parse_complex);
  if (tt_accept(p, "none"))
    return tt_none_type(p->ctx);
  if (tt_accept(p, "index"))
    return tt_index_type(p->ctx);
  for (int format = TT_F64; format > TT_INTEGER; format--)
    if (tt_accept(p, tt_float_spelling((tt_number_format)format)))
      return tt_float_type(p->ctx, (tt_number_format)format);
  if (is_opaque_builtin(word))
    return parse_opaque_type(p);
  tt_expected(p, "a type");
  return NULL;
}

tt_type *tt_parse_type(tt_parser *p) {
  tt_type *type = NULL;
  if (tt_enter(p)) {
    type = *p->at == '!' ? parse_dialect_type(p) : *p->at == '(' ? tt_parse_function_type(p) : parse_builtin_type(p);
    tt_leave(p);
  }
  return p->failed ? tt_i32(p->ctx) : type;
}

tt_type *tt_parse_group_type(tt_parser *p, const tt_group_info *group) {
  if (*p->at != '<')
    return tt_parse_type(p);
  // MLIR leaves out a type's name where the op allows no other kind.
  tt_type *tile = tt_tensor_type(0, NULL, tt_i32(p->ctx), NULL);
  if (group->accepts && group->accepts(tt_descriptor_type(tile)))
    return parse_bracketed(p, parse_descriptor);
  if (group->accepts && group->accepts(tt_memdesc_type(0, NULL, tile->element, NULL)))
    return parse_bracketed(p, parse_memdesc);
  return parse_bracketed(p, parse_pointer);
}

tt_types tt_parse_types(tt_parser *p) {
  tt_types types = TT_NO_TYPES;
  do
    TT_APPEND(p, types, tt_type *, tt_parse_type(p));
  while (tt_accept(p, ","));
  return types;
}

static tt_types parse_parenthesized_types(tt_parser *p) {
  tt_expect(p, "(");
  tt_types types = *p->at == ')' ? TT_NO_TYPES : tt_parse_types(p);
  tt_expect(p, ")");
  return types;
}

tt_types tt_parse_result_types(tt_parser *p) {
  if (*p->at == '(')
    return parse_parenthesized_types(p);
  tt_types types = TT_NO_TYPES;
  TT_APPEND(p, types, tt_type *, tt_parse_type(p));
  return types;
}

tt_type *tt_parse_function_type(tt_parser *p) {
  tt_types inputs = parse_parenthesized_types(p);
  tt_expect(p, "->");
  return tt_function_type(p->ctx, inputs, tt_parse_result_types(p));
}
