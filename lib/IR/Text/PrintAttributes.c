// Prints types, attributes and locations. In a module, layouts and locations get aliases, numbered as they are met.

#include "Parser.h"
#include "PrinterState.h"
#include "Spellings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tt_put_chars(tt_printer *p, const char *chars, size_t length) { tt_text_append(p->out, chars, length); }
void tt_put(tt_printer *p, const char *text) { tt_text_append(p->out, text, strlen(text)); }

static void put_unsigned(tt_printer *p, uint64_t number) {
  char digits[20], *start = digits + sizeof digits;
  do
    *--start = (char)('0' + number % 10);
  while (number /= 10);
  tt_put_chars(p, start, (size_t)(digits + sizeof digits - start));
}

void tt_put_int(tt_printer *p, int64_t number) {
  if (number < 0)
    tt_put(p, "-");
  put_unsigned(p, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void tt_put_ints(tt_printer *p, tt_ints ints) {
  for (int i = 0; i < ints.count; i++) {
    if (i)
      tt_put(p, ", ");
    tt_put_int(p, ints.at[i]);
  }
}

void tt_put_string(tt_printer *p, const char *chars, size_t length) {
  tt_put(p, "\"");
  size_t start = 0;
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)chars[i];
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\')
      continue;
    tt_put_chars(p, chars + start, i - start);
    const char escape[] = {'\\', "0123456789ABCDEF"[c / 16], "0123456789ABCDEF"[c % 16], 0};
    tt_put(p, c == '\\' ? "\\\\" : escape);
    start = i + 1;
  }
  tt_put_chars(p, chars + start, length - start);
  tt_put(p, "\"");
}

void tt_put_word_or_string(tt_printer *p, const char *name) {
  bool is_word = tt_starts_word(*name);
  for (const char *c = name; is_word && *c; c++)
    is_word = tt_continues_word(*c);
  (is_word ? tt_put_chars : tt_put_string)(p, name, strlen(name));
}

void tt_put_symbol(tt_printer *p, const char *name) {
  tt_put(p, "@");
  tt_put_word_or_string(p, name);
}

void tt_put_types(tt_printer *p, tt_types types) {
  for (int i = 0; i < types.count; i++) {
    if (i)
      tt_put(p, ", ");
    tt_put_type(p, types.at[i]);
  }
}

/// An i64 goes without its type.
static void put_item(tt_printer *p, tt_attr *item) {
  if (item->kind == TT_ATTR_NUMBER && item->type == tt_i64(item->type->ctx))
    tt_put_int(p, tt_attr_int(item));
  else
    tt_put_attr(p, item);
}

static void put_shaped_type(tt_printer *p, const char *head, tt_type *type, const char *tail) {
  tt_put(p, head);
  for (int i = 0; i < type->rank; i++) {
    if (type->shape[i] == TT_DYNAMIC)
      tt_put(p, "?");
    else
      tt_put_int(p, type->shape[i]);
    tt_put(p, "x");
  }
  tt_put_type(p, type->element);
  if (type->encoding) {
    tt_put(p, ", ");
    tt_put_attr(p, type->encoding);
  }
  if (type->memory_space) {
    tt_put(p, ", ");
    put_item(p, type->memory_space);
  }
  tt_put(p, tail);
}

static void put_function_type(tt_printer *p, tt_type *type) {
  bool bare = type->results.count == 1 && type->results.at[0]->kind != TT_TYPE_FUNCTION;
  tt_put(p, "(");
  tt_put_types(p, type->inputs);
  tt_put(p, bare ? ") -> " : ") -> (");
  tt_put_types(p, type->results);
  tt_put(p, bare ? "" : ")");
}

static void put_pointer_type(tt_printer *p, tt_type *type) {
  put_shaped_type(p, "!tt.ptr<", type, type->address_space == TT_GLOBAL_SPACE ? ">" : ", ");
  if (type->address_space != TT_GLOBAL_SPACE) {
    tt_put_int(p, type->address_space);
    tt_put(p, ">");
  }
}

static void put_address_type(tt_printer *p, tt_type *type) {
  tt_put(p, type->address_space ? "!llvm.ptr<" : "!llvm.ptr");
  if (type->address_space) {
    tt_put_int(p, type->address_space);
    tt_put(p, ">");
  }
}

/// A block's attribute is left out if it says nothing.
static void put_tensor_desc_type(tt_printer *p, tt_type *type) {
  tt_tensor_desc desc = tt_tensor_desc_of(type);
  put_shaped_type(p, "!xegpu.tensor_desc<", tt_with_encoding(type, NULL), "");
  if (desc.is_scattered || desc.in_slm || desc.unchecked || desc.count > 1) {
    tt_put(p, desc.is_scattered ? ", #xegpu.scatter_tdesc_attr<" : ", #xegpu.block_tdesc_attr<");
    tt_put(p, desc.in_slm ? "memory_space = slm, " : "");
    tt_put(p, desc.is_scattered ? "chunk_size = " : "array_length = ");
    tt_put_int(p, desc.count);
    tt_put(p, desc.unchecked ? " : i64, boundary_check = false>" : " : i64>");
  }
  tt_put(p, ">");
}

void tt_put_type(tt_printer *p, tt_type *type) {
  switch (type->kind) {
  case TT_TYPE_INTEGER:
    tt_put(p, type->signedness == TT_SIGNLESS ? "i" : type->signedness == TT_SIGNED ? "si" : "ui");
    tt_put_int(p, type->scalar.width);
    break;
  case TT_TYPE_INDEX: tt_put(p, "index"); break;
  case TT_TYPE_FLOAT: tt_put(p, tt_float_spelling(type->scalar.format)); break;
  case TT_TYPE_TENSOR: put_shaped_type(p, "tensor<", type, ">"); break;
  case TT_TYPE_VECTOR: put_shaped_type(p, "vector<", type, ">"); break;
  case TT_TYPE_FUNCTION: put_function_type(p, type); break;
  case TT_TYPE_POINTER: put_pointer_type(p, type); break;
  case TT_TYPE_ADDRESS: put_address_type(p, type); break;
  case TT_TYPE_DESCRIPTOR: put_shaped_type(p, "!tt.tensordesc<", type, ">"); break;
  case TT_TYPE_MEMDESC: put_shaped_type(p, "!ttg.memdesc<", type, ", " TT_SHARED_MEMORY ", mutable>"); break;
  case TT_TYPE_TENSOR_MAP: tt_put(p, "!ttng.tensor_map"); break;
  case TT_TYPE_MEMREF: put_shaped_type(p, "memref<", type, ">"); break;
  case TT_TYPE_UNRANKED_TENSOR: put_shaped_type(p, "tensor<*x", type, ">"); break;
  case TT_TYPE_UNRANKED_MEMREF: put_shaped_type(p, "memref<*x", type, ">"); break;
  case TT_TYPE_COMPLEX: put_shaped_type(p, "complex<", type, ">"); break;
  case TT_TYPE_TENSOR_DESC: put_tensor_desc_type(p, type); break;
  case TT_TYPE_NONE: tt_put(p, "none"); break;
  case TT_TYPE_OPAQUE:
    tt_put(p, type->text);
    if (type->element)
      put_shaped_type(p, "<", type, ">");
    break;
  }
}

/// As MLIR does: six decimals if they give the same bits, else enough digits, else the bits themselves.
static void put_float(tt_printer *p, tt_scalar_type type, uint64_t bits) {
  double value = tt_float_to_double(type.format, bits);
  const int precisions[] = {6, type.width > 32 ? 17 : 9};
  char text[40];
  bool exact = false;
  locale_t locale = tt_enter_c_locale();
  for (int i = 0; i < TT_COUNT(precisions) && !exact && isfinite(value); i++) {
    snprintf(text, sizeof text, i ? "%.*G" : "%.*e", precisions[i], value);
    exact =
        strchr(text, '.') && tt_float_from_double(type.format, strtod(text, NULL), TT_ROUND_TO_NEAREST_EVEN) == bits;
  }
  tt_leave_c_locale(locale);
  if (!exact)
    snprintf(text, sizeof text, "0x%0*llX", (type.width + 3) / 4, (unsigned long long)bits);
  tt_put(p, text);
}

static bool is_bool(tt_type *type) { return type == tt_i1(type->ctx); }

void tt_put_bits(tt_printer *p, tt_type *type, uint64_t bits) {
  if (type->kind == TT_TYPE_FLOAT)
    put_float(p, type->scalar, bits);
  else if (is_bool(type))
    tt_put(p, bits ? "true" : "false");
  else if (type->signedness == TT_UNSIGNED)
    put_unsigned(p, bits);
  else
    tt_put_int(p, tt_sign_extend(bits, type->scalar.width));
}

static void put_int_array(tt_printer *p, tt_attr *attr) {
  tt_put(p, "array<");
  tt_put_type(p, attr->type);
  for (int i = 0; i < attr->count; i++) {
    tt_put(p, i ? ", " : ": ");
    tt_put_bits(p, attr->type, (uint64_t)attr->ints[i]);
  }
  tt_put(p, ">");
}

static void put_array(tt_printer *p, tt_attr *attr) {
  tt_put(p, "[");
  for (int i = 0; i < attr->count; i++) {
    tt_put(p, i ? ", " : "");
    put_item(p, attr->items[i]);
  }
  tt_put(p, "]");
}

void tt_put_entry(tt_printer *p, const char *name, tt_attr *value) {
  tt_put_word_or_string(p, name);
  if (value->kind != TT_ATTR_UNIT) {
    tt_put(p, " = ");
    tt_put_attr(p, value);
  }
}

static void put_dict(tt_printer *p, tt_attr *attr) {
  tt_put(p, "{");
  for (int i = 0; i < attr->count; i++) {
    tt_put(p, i ? ", " : "");
    tt_put_entry(p, attr->names[i]->text, attr->items[i]);
  }
  tt_put(p, "}");
}

static void put_bases(tt_printer *p, const char *head, const tt_linear_map *map, const tt_tile_shape *shape) {
  tt_put(p, head);
  for (int i = 0; i < map->count; i++) {
    tt_put(p, i ? ", [" : "[");
    for (int dim = 0; dim < shape->rank; dim++) {
      tt_put(p, dim ? ", " : "");
      tt_put_int(p, tt_tile_coordinate(shape, map->bases[i], dim));
    }
    tt_put(p, "]");
  }
}

/// A layout without bases, which has one element, would not show its rank.
static void put_layout_end(tt_printer *p, int num_bases, const tt_tile_shape *shape) {
  tt_put(p, "], block = []");
  if (!num_bases && shape->rank != 1) {
    tt_put(p, ", rank = ");
    tt_put_int(p, shape->rank);
  }
  tt_put(p, "}>");
}

static void put_layout(tt_printer *p, tt_attr *attr) {
  const tt_layout *layout = attr->layout;
  put_bases(p, "#ttg.linear<{register = [", &layout->reg, &layout->shape);
  put_bases(p, "], lane = [", &layout->lane, &layout->shape);
  put_bases(p, "], warp = [", &layout->warp, &layout->shape);
  put_layout_end(p, layout->reg.count + layout->lane.count + layout->warp.count, &layout->shape);
}

static void put_shared_layout(tt_printer *p, tt_attr *attr) {
  const tt_shared_layout *layout = attr->shared_layout;
  put_bases(p, "#ttg.shared_linear<{offset = [", &layout->offset, &layout->shape);
  put_layout_end(p, layout->offset.count, &layout->shape);
}

static void put_inner_location(tt_printer *p, tt_attr *loc);

static void put_location_body(tt_printer *p, tt_attr *loc) {
  if (loc->kind == TT_LOC_FILE || loc->kind == TT_LOC_NAME)
    tt_put_string(p, loc->text, loc->length);
  if (loc->kind == TT_LOC_FILE) {
    tt_put(p, ":");
    tt_put_int(p, loc->line);
    tt_put(p, ":");
    tt_put_int(p, loc->column);
  } else if (loc->kind != TT_LOC_NAME || loc->count) {
    tt_put(p, loc->kind == TT_LOC_NAME ? "(" : loc->kind == TT_LOC_CALLSITE ? "callsite(" : "fused[");
    for (int i = 0; i < loc->count; i++) {
      tt_put(p, !i ? "" : loc->kind == TT_LOC_CALLSITE ? " at " : ", ");
      put_inner_location(p, loc->items[i]);
    }
    tt_put(p, loc->kind == TT_LOC_FUSED ? "]" : ")");
  }
}

static void put_whole_location(tt_printer *p, tt_attr *loc) {
  tt_put(p, "loc(");
  put_location_body(p, loc);
  tt_put(p, ")");
}

/// Defines the alias at its first use, after those that its definition uses.
static const char *alias_of(tt_printer *p, tt_attr *attr, tt_alias_class class, void (*put)(tt_printer *, tt_attr *)) {
  static const char *const stems[] = {"#linear", "#shared", "#map", "#set", "#loc"};
  const char *name = tt_map_get(&p->aliases, attr);
  if (name)
    return name;
  for (int i = 0; class == TT_ALIAS_LOCATION && i < attr->count; i++)
    if (attr->items[i])
      alias_of(p, attr->items[i], class, put);
  name = tt_arena_printf(&p->arena, "%s%.0d", stems[class], p->num_aliases[class]++);
  tt_map_put(&p->aliases, attr, name);
  tt_text *out = p->out;
  p->out = &p->definitions[class];
  tt_put(p, name);
  tt_put(p, " = ");
  put(p, attr);
  tt_put(p, "\n");
  p->out = out;
  return name;
}

static void put_aliased(tt_printer *p, tt_attr *attr, tt_alias_class class, void (*put)(tt_printer *, tt_attr *)) {
  if (p->use_aliases)
    tt_put(p, alias_of(p, attr, class, put));
  else
    put(p, attr);
}

static void put_inner_location(tt_printer *p, tt_attr *loc) {
  if (!loc)
    tt_put(p, "unknown");
  else if (p->use_aliases)
    put_aliased(p, loc, TT_ALIAS_LOCATION, put_whole_location);
  else
    put_location_body(p, loc);
}

void tt_put_location(tt_printer *p, tt_attr *loc) {
  if (!loc || !(p->flags & TT_PRINT_LOCATIONS))
    return;
  tt_put(p, " loc(");
  put_inner_location(p, loc);
  tt_put(p, ")");
}

void tt_put_attr(tt_printer *p, tt_attr *attr) {
  switch (attr->kind) {
  case TT_ATTR_NUMBER:
    tt_put_bits(p, attr->type, attr->bits);
    if (!is_bool(attr->type)) {
      tt_put(p, " : ");
      tt_put_type(p, attr->type);
    }
    break;
  case TT_ATTR_UNIT: tt_put(p, "unit"); break;
  case TT_ATTR_STRING: tt_put_string(p, attr->text, attr->length); break;
  case TT_ATTR_SYMBOL: tt_put_symbol(p, attr->text); break;
  case TT_ATTR_TYPE: tt_put_type(p, attr->type); break;
  case TT_ATTR_ARRAY: put_array(p, attr); break;
  case TT_ATTR_DICT: put_dict(p, attr); break;
  case TT_ATTR_DENSE: tt_put_dense(p, attr); break;
  case TT_ATTR_STRIDED: tt_put_strided(p, attr); break;
  case TT_ATTR_AFFINE_MAP: put_aliased(p, attr, TT_ALIAS_MAP, tt_put_affine_attr); break;
  case TT_ATTR_AFFINE_SET: put_aliased(p, attr, TT_ALIAS_SET, tt_put_affine_attr); break;
  case TT_ATTR_INT_ARRAY: put_int_array(p, attr); break;
  case TT_ATTR_LAYOUT: put_aliased(p, attr, TT_ALIAS_LINEAR, put_layout); break;
  case TT_ATTR_SHARED_LAYOUT: put_aliased(p, attr, TT_ALIAS_SHARED, put_shared_layout); break;
  case TT_ATTR_OPAQUE: tt_put_bulk(p, attr->text, attr->length, false); break;
  default: put_whole_location(&(tt_printer){.out = p->out}, attr); // the aliases of locations come too late for this
  }
}

void tt_print_type(tt_type *type, tt_text *out) { tt_put_type(&(tt_printer){.out = out}, type); }
void tt_print_attr(tt_attr *attr, tt_text *out) { tt_put_attr(&(tt_printer){.out = out}, attr); }

const char *tt_type_text(tt_type *type) {
  tt_text text = {0};
  tt_print_type(type, &text);
  const char *copy = tt_arena_string(tt_context_arena(type->ctx), text.chars, tt_text_length(&text));
  tt_text_free(&text);
  return copy;
}
