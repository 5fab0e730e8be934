// An attribute's key holds its fields, then its lists, into which the interned attribute points.

#include "ContextState.h"

#include <stdlib.h>
#include <string.h>

tt_attr *tt_intern_attr(tt_context *ctx, struct tt_attr fields, size_t data_size) {
  const int numbers[] = {(int)fields.kind, fields.count, fields.line, fields.column};
  const uint64_t words[] = {(uintptr_t)fields.type, fields.bits, fields.length};
  tt_key_start(ctx, 'a');
  tt_key_add(ctx, numbers, sizeof numbers);
  tt_key_add(ctx, words, sizeof words);
  size_t data = tt_key_add(ctx, fields.data, data_size);
  size_t names = tt_key_add(ctx, fields.names, fields.names ? data_size : 0);
  size_t text = tt_key_add(ctx, fields.text, fields.length);
  const char *key;
  struct tt_attr *attr = tt_intern(ctx, sizeof *attr, &key);
  if (key) {
    *attr = fields;
    attr->data = key + data;
    attr->names = (const void *)(key + names);
    attr->text = key + text;
  }
  return attr;
}

tt_attr *tt_unit_attr(tt_context *ctx) { return tt_intern_attr(ctx, (struct tt_attr){.kind = TT_ATTR_UNIT}, 0); }

tt_attr *tt_number_attr(tt_type *type, uint64_t bits) {
  bits = tt_truncate_bits(bits, type->scalar.width);
  return tt_intern_attr(type->ctx, (struct tt_attr){.kind = TT_ATTR_NUMBER, .type = type, .bits = bits}, 0);
}

tt_attr *tt_bool_attr(tt_context *ctx, bool value) { return tt_number_attr(tt_i1(ctx), value); }
tt_attr *tt_i32_attr(tt_context *ctx, int64_t value) { return tt_number_attr(tt_i32(ctx), (uint64_t)value); }
tt_attr *tt_i64_attr(tt_context *ctx, int64_t value) { return tt_number_attr(tt_i64(ctx), (uint64_t)value); }

tt_attr *tt_text_attr(tt_context *ctx, tt_attr_kind kind, const char *text, size_t length) {
  return tt_intern_attr(ctx, (struct tt_attr){.kind = kind, .text = text, .length = length}, 0);
}

tt_attr *tt_string_attr(tt_context *ctx, const char *text) {
  return tt_text_attr(ctx, TT_ATTR_STRING, text, strlen(text));
}

tt_attr *tt_symbol_attr(tt_context *ctx, const char *name) {
  return tt_text_attr(ctx, TT_ATTR_SYMBOL, name, strlen(name));
}

tt_attr *tt_type_attr(tt_type *type) {
  return tt_intern_attr(type->ctx, (struct tt_attr){.kind = TT_ATTR_TYPE, .type = type}, 0);
}

tt_attr *tt_list_attr(tt_context *ctx, tt_attr_kind kind, int count, tt_attr *const *items) {
  return tt_intern_attr(ctx, (struct tt_attr){.kind = kind, .count = count, .items = items},
                        sizeof(tt_attr *) * (size_t)count);
}

typedef struct entry {
  tt_attr *name, *item;
} entry;

static int compare_entries(const void *a, const void *b) {
  return strcmp(((const entry *)a)->name->text, ((const entry *)b)->name->text);
}

/// Sorts and frees `entries`.
static tt_attr *dict_of(tt_context *ctx, entry *entries) {
  int count = (int)arrlen(entries);
  tt_attr **names = NULL, **items = NULL;
  if (count > 1)
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
  for (int i = 0; i < count; i++) {
    arrput(names, entries[i].name);
    arrput(items, entries[i].item);
  }
  struct tt_attr fields = {.kind = TT_ATTR_DICT, .count = count, .names = names, .items = items};
  tt_attr *dict = tt_intern_attr(ctx, fields, sizeof(tt_attr *) * (size_t)count);
  arrfree(entries);
  arrfree(names);
  arrfree(items);
  return dict;
}

tt_attr *tt_dict_attr(tt_context *ctx, int count, tt_attr *const *names, tt_attr *const *items) {
  entry *entries = NULL;
  for (int i = 0; i < count; i++)
    arrput(entries, ((entry){names[i], items[i]}));
  return dict_of(ctx, entries);
}

tt_attr *tt_dict_get(tt_attr *dict, const char *name) {
  for (int i = 0; dict && dict->kind == TT_ATTR_DICT && i < dict->count; i++)
    if (!strcmp(dict->names[i]->text, name))
      return dict->items[i];
  return NULL;
}

tt_attr *tt_dict_with(tt_context *ctx, tt_attr *dict, const char *name, tt_attr *value) {
  entry *entries = NULL;
  for (int i = 0; dict && i < dict->count; i++)
    if (strcmp(dict->names[i]->text, name) != 0)
      arrput(entries, ((entry){dict->names[i], dict->items[i]}));
  if (value)
    arrput(entries, ((entry){tt_string_attr(ctx, name), value}));
  return dict_of(ctx, entries);
}

tt_attr *tt_strided_attr(tt_context *ctx, int rank, const tt_strides *strides) {
  struct tt_attr fields = {
      .kind = TT_ATTR_STRIDED, .count = rank, .ints = strides->at, .bits = (uint64_t)strides->offset};
  return tt_intern_attr(ctx, fields, sizeof(int64_t) * (size_t)rank);
}

tt_attr *tt_int_array_attr(tt_type *element, tt_ints ints) {
  struct tt_attr fields = {.kind = TT_ATTR_INT_ARRAY, .type = element, .count = ints.count, .ints = ints.at};
  return tt_intern_attr(element->ctx, fields, sizeof(int64_t) * (size_t)ints.count);
}

// Layouts are compared as bytes, so only the used part of each array is copied.

static void copy_shape(tt_tile_shape *to, const tt_tile_shape *from) {
  to->rank = from->rank;
  memcpy(to->bits, from->bits, (size_t)from->rank);
}

static void copy_map(tt_linear_map *to, const tt_linear_map *from) {
  to->count = from->count;
  memcpy(to->bases, from->bases, sizeof(uint32_t) * (size_t)from->count);
}

tt_attr *tt_layout_attr(tt_context *ctx, const tt_layout *layout) {
  tt_layout clean = {0};
  copy_shape(&clean.shape, &layout->shape);
  copy_map(&clean.reg, &layout->reg);
  copy_map(&clean.lane, &layout->lane);
  copy_map(&clean.warp, &layout->warp);
  return tt_intern_attr(ctx, (struct tt_attr){.kind = TT_ATTR_LAYOUT, .layout = &clean}, sizeof clean);
}

tt_attr *tt_shared_layout_attr(tt_context *ctx, const tt_shared_layout *layout) {
  tt_shared_layout clean = {0};
  copy_shape(&clean.shape, &layout->shape);
  copy_map(&clean.offset, &layout->offset);
  return tt_intern_attr(ctx, (struct tt_attr){.kind = TT_ATTR_SHARED_LAYOUT, .shared_layout = &clean}, sizeof clean);
}

tt_attr *tt_file_loc(tt_context *ctx, const char *file, size_t length, int line, int column) {
  struct tt_attr fields = {.kind = TT_LOC_FILE, .text = file, .length = length, .line = line, .column = column};
  return tt_intern_attr(ctx, fields, 0);
}

tt_attr *tt_name_loc(tt_context *ctx, const char *name, size_t length, tt_attr *child) {
  struct tt_attr fields = {.kind = TT_LOC_NAME, .text = name, .length = length, .count = !!child, .items = &child};
  return tt_intern_attr(ctx, fields, child ? sizeof(tt_attr *) : 0);
}

tt_attr *tt_source_position(tt_attr *loc) {
  if (!loc || loc->kind == TT_LOC_FILE)
    return loc;
  for (int i = 0; loc->kind > TT_LOC_FILE && i < loc->count; i++) {
    tt_attr *position = tt_source_position(loc->items[i]);
    if (position)
      return position;
  }
  return NULL;
}
