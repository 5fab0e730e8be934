// Writes a module's header, types, constants, variables and entry points. It declares what the module requires, and
// whatever else its code turns out to need.

#include "Writer.h"

#include "tt/IR/Printer.h"

#include <string.h>

enum { MAGIC = 0x07230203, MOST_WORDS = 0xffff };

static void fail(tt_writer *w, const char *format, const char *detail) __attribute__((format(printf, 2, 0)));
static void fail(tt_writer *w, const char *format, const char *detail) {
  if (!w->failed)
    w->failed = !tt_op_error(w->op, format, detail);
}

void tt_write_opcode(tt_writer *w, tt_section section, uint32_t opcode, tt_word_list operands) {
  if (operands.count >= MOST_WORDS)
    fail(w, "%s needs an instruction of more than 65535 words", w->op->info->name);
  uint32_t *words = arraddnptr(w->sections[section], operands.count + 1);
  words[0] = (uint32_t)(operands.count + 1) << 16 | opcode;
  for (int i = 0; i < operands.count; i++)
    words[i + 1] = operands.at[i];
}

uint32_t tt_enumerant(tt_writer *w, const char *kind, const char *names) {
  uint32_t value;
  if (!tt_spirv_value(kind, names, &value))
    fail(w, "the SPIRV-Headers of this build have no %s", tt_arena_printf(&w->arena, "%s '%s'", kind, names));
  return value;
}

uint32_t tt_frequent_enumerant(tt_writer *w, const char *kind, const char *names) {
  uint32_t *value = tt_map_get(&w->numbers, names);
  if (!value) {
    tt_map_put(&w->numbers, names, value = TT_NEW(&w->arena, uint32_t));
    *value = tt_enumerant(w, kind, names);
  }
  return *value;
}

void tt_write(tt_writer *w, tt_section section, const char *name, tt_word_list operands) {
  tt_write_opcode(w, section, tt_frequent_enumerant(w, "Op", name), operands);
}

static uint32_t known_id(const tt_writer *w, const void *key) { return (uint32_t)(uintptr_t)tt_map_get(&w->ids, key); }

static uint32_t remember(tt_writer *w, const void *key, uint32_t id) {
  tt_map_put(&w->ids, key, (void *)(uintptr_t)id);
  return id;
}

uint32_t tt_id_of(tt_writer *w, const void *key) {
  uint32_t id = known_id(w, key);
  return id ? id : remember(w, key, w->next_id++);
}

/// Writes `before`, a string and `after`.
static void write_with_text(tt_writer *w, tt_section section, const char *name, tt_word_list before, const char *text,
                            tt_word_list after) {
  uint32_t *words = NULL;
  for (int i = 0; i < before.count; i++)
    arrput(words, before.at[i]);
  size_t length = strlen(text), count = length / 4 + 1;
  memcpy(memset(arraddnptr(words, count), 0, 4 * count), text, length);
  for (int i = 0; i < after.count; i++)
    arrput(words, after.at[i]);
  tt_write(w, section, name, tt_words_of(words));
  arrfree(words);
}

static const tt_word_list none = {0};

// Types and constants

static uint32_t declare_type(tt_writer *w, const char *name, tt_word_list operands) {
  uint32_t *words = NULL, id = w->next_id++;
  arrput(words, id);
  for (int i = 0; i < operands.count; i++)
    arrput(words, operands.at[i]);
  tt_write(w, TT_SECTION_GLOBALS, name, tt_words_of(words));
  arrfree(words);
  return id;
}

static uint32_t declare_signature(tt_writer *w, tt_type *type) {
  uint32_t *ids = TT_NEW_ARRAY(&w->arena, uint32_t, type->inputs.count + 1);
  ids[0] = tt_type_id(w, type->results.count ? type->results.at[0] : NULL);
  for (int i = 0; i < type->inputs.count; i++)
    ids[i + 1] = tt_type_id(w, type->inputs.at[i]);
  return declare_type(w, "OpTypeFunction", (tt_word_list){ids, type->inputs.count + 1});
}

static uint32_t declare_compound(tt_writer *w, const tt_spirv_type *parts) {
  uint32_t element = tt_type_id(w, parts->element);
  if (parts->storage_class)
    return declare_type(w, "OpTypePointer", TT_WORDS(tt_enumerant(w, "StorageClass", parts->storage_class), element));
  uint32_t id =
      declare_type(w, "OpTypeArray", TT_WORDS(element, tt_constant_id(w, tt_i32_attr(w->ctx, parts->length))));
  if (parts->stride)
    tt_write(w, TT_SECTION_DECORATIONS, "OpDecorate",
             TT_WORDS(id, tt_enumerant(w, "Decoration", "ArrayStride"), (uint32_t)parts->stride));
  return id;
}

static uint32_t declare(tt_writer *w, tt_type *type) {
  uint32_t width = (uint32_t)type->scalar.width;
  tt_type *element = tt_element_type(type);
  // Kernels have only signless integers, and a type of numbers is declared once.
  if (element->kind == TT_TYPE_INTEGER && element->signedness)
    return tt_type_id(w, tt_with_element(type, tt_int_type(w->ctx, element->scalar.width)));
  if (type->kind == TT_TYPE_INTEGER && width == 1)
    return declare_type(w, "OpTypeBool", none);
  if (type->kind == TT_TYPE_INTEGER && width >= 8 && tt_is_power_of_two(width))
    return declare_type(w, "OpTypeInt", TT_WORDS(width, 0));
  if (type->kind == TT_TYPE_FLOAT && type->scalar.format >= TT_F16)
    return declare_type(w, "OpTypeFloat", TT_WORDS(width));
  if (tt_is_vector(type) && type->rank == 1 && type->num_elements > 1 && type->num_elements < MOST_WORDS)
    return declare_type(w, "OpTypeVector", TT_WORDS(tt_type_id(w, element), (uint32_t)type->num_elements));
  if (type->kind == TT_TYPE_FUNCTION)
    return declare_signature(w, type);
  if (tt_as_spirv_type(type))
    return declare_compound(w, tt_as_spirv_type(type));
  fail(w, "%s cannot be written as a type of SPIR-V", tt_type_text(type));
  return 0;
}

uint32_t tt_type_id(tt_writer *w, tt_type *type) {
  const void *key = type ? (const void *)type : w;
  uint32_t id = known_id(w, key);
  return id ? id : remember(w, key, type ? declare(w, type) : declare_type(w, "OpTypeVoid", none));
}

/// `number` gives the bits of each element.
static uint32_t composite_constant(tt_writer *w, tt_type *type, int64_t count, tt_attr *source,
                                   uint64_t (*number)(tt_attr *source, int64_t index)) {
  if (count + 2 >= MOST_WORDS) {
    fail(w, "a constant of SPIR-V has fewer than 65533 elements, and this is %s", tt_type_text(type));
    return 0;
  }
  uint32_t *words = TT_NEW_ARRAY(&w->arena, uint32_t, count + 2);
  words[0] = tt_type_id(w, type);
  for (int64_t i = 0; i < count && !w->failed; i++)
    words[i + 2] = tt_constant_id(w, tt_number_attr(tt_spirv_member_type(type), number(source, i)));
  words[1] = w->next_id++;
  tt_write(w, TT_SECTION_GLOBALS, "OpConstantComposite", (tt_word_list){words, (int)count + 2});
  return words[1];
}

static uint64_t character_at(tt_attr *text, int64_t index) { return (uint8_t)text->text[index]; }

uint32_t tt_constant_id(tt_writer *w, tt_attr *value) {
  uint32_t id = known_id(w, value), type = id ? 0 : tt_type_id(w, value->type);
  if (id || w->failed)
    return id;
  if (value->kind == TT_ATTR_DENSE)
    return remember(w, value, composite_constant(w, value->type, value->type->num_elements, value, tt_dense_at));
  int width = value->type->scalar.width;
  uint32_t words[] = {type, tt_id_of(w, value), (uint32_t)value->bits, (uint32_t)(value->bits >> 32)};
  const char *name = width > 1 ? "OpConstant" : value->bits ? "OpConstantTrue" : "OpConstantFalse";
  tt_write(w, TT_SECTION_GLOBALS, name, (tt_word_list){words, 2 + (width > 1) + (width > 32)});
  return words[1];
}

// The ops of a module

static void decorate(tt_writer *w, tt_op *op, const char *decoration, int count, uint32_t value) {
  uint32_t words[] = {tt_id_of(w, op), tt_enumerant(w, "Decoration", decoration), value};
  tt_write(w, TT_SECTION_DECORATIONS, "OpDecorate", (tt_word_list){words, 2 + count});
}

static void write_variable(tt_writer *w, tt_op *op) {
  tt_type *type = tt_spirv_global_variable_type(op);
  tt_attr *text = tt_op_attr(op, "text"), *value = tt_op_attr(op, "value");
  uint32_t words[4] = {tt_type_id(w, type)};
  words[1] = tt_id_of(w, op);
  words[2] = tt_enumerant(w, "StorageClass", tt_as_spirv_type(type)->storage_class);
  if (text) {
    words[3] = composite_constant(w, tt_spirv_pointee(type), (int64_t)text->length + 1, text, character_at);
    decorate(w, op, "Constant", 0, 0);
  } else if (value && tt_dense_is_splat(value) && !tt_dense_at(value, 0)) {
    words[3] = w->next_id++;
    tt_write(w, TT_SECTION_GLOBALS, "OpConstantNull", TT_WORDS(tt_type_id(w, tt_spirv_pointee(type)), words[3]));
  } else if (value) {
    words[3] = composite_constant(w, tt_spirv_pointee(type), value->type->num_elements, value, tt_dense_at);
  }
  tt_write(w, TT_SECTION_GLOBALS, "OpVariable", (tt_word_list){words, words[3] ? 4 : 3});
  if (tt_spirv_global_variable_built_in(op))
    decorate(w, op, "BuiltIn", 1, tt_enumerant(w, "BuiltIn", tt_spirv_global_variable_built_in(op)));
  if (tt_spirv_global_variable_alignment(op))
    decorate(w, op, "Alignment", 1, (uint32_t)tt_spirv_global_variable_alignment(op));
}

static void write_entry_point_or_mode(tt_writer *w, tt_op *op) {
  bool is_entry = op->kind == TT_SPIRV_ENTRY_POINT;
  tt_attr *list = op->props[2];
  uint32_t *words = TT_NEW_ARRAY(&w->arena, uint32_t, list->count + 2);
  words[!is_entry] = tt_enumerant(w, is_entry ? "ExecutionModel" : "ExecutionMode", op->props[0]->text);
  words[is_entry] = tt_id_of(w, tt_lookup_symbol(op, op->props[1]->text));
  for (int i = 0; i < list->count; i++)
    words[i + 2] = is_entry ? tt_id_of(w, tt_lookup_symbol(op, list->items[i]->text)) : (uint32_t)list->items[i]->bits;
  if (is_entry)
    write_with_text(w, TT_SECTION_ENTRY_POINTS, "OpEntryPoint", (tt_word_list){words, 2}, op->props[1]->text,
                    (tt_word_list){words + 2, list->count});
  else
    tt_write(w, TT_SECTION_MODES, "OpExecutionMode", (tt_word_list){words, list->count + 2});
}

/// MLIR gives the name to link by in `#spirv.linkage_attributes<linkage_name = "name", linkage_type = <Import>>`.
static void write_linkage(tt_writer *w, tt_op *function) {
  tt_attr *given = tt_op_attr(function, "linkage_attributes");
  const char *quote = given && given->kind == TT_ATTR_OPAQUE ? strchr(given->text, '"') : NULL;
  if (!quote && function->regions->first)
    return;
  const char *name = quote ? tt_arena_string(&w->arena, quote + 1, strcspn(quote + 1, "\"")) : tt_symbol_name(function);
  uint32_t id = tt_id_of(w, function),
           type = tt_enumerant(w, "LinkageType", function->regions->first ? "Export" : "Import");
  write_with_text(w, TT_SECTION_DECORATIONS, "OpDecorate",
                  TT_WORDS(id, tt_enumerant(w, "Decoration", "LinkageAttributes")), name, TT_WORDS(type));
}

static int write_preamble(tt_writer *w, tt_op *module) {
  tt_spirv_vce vce;
  tt_read_spirv_vce(w->ctx, tt_spirv_module_vce_triple(module), &vce);
  tt_add_spirv_needs(module, &vce);
  for (int i = 0; i < arrlen(vce.capabilities); i++)
    tt_write(w, TT_SECTION_PREAMBLE, "OpCapability", TT_WORDS(tt_enumerant(w, "Capability", vce.capabilities[i])));
  for (int i = 0; i < arrlen(vce.extensions); i++)
    write_with_text(w, TT_SECTION_PREAMBLE, "OpExtension", none, vce.extensions[i], none);
  if (w->opencl)
    write_with_text(w, TT_SECTION_PREAMBLE, "OpExtInstImport", TT_WORDS(w->opencl), "OpenCL.std", none);
  const tt_prop_info *props = module->info->props;
  uint32_t addressing = tt_enumerant(w, "AddressingModel", props[1].enumeration->cases[module->props[1]->bits]);
  tt_write(w, TT_SECTION_PREAMBLE, "OpMemoryModel",
           TT_WORDS(addressing, tt_enumerant(w, "MemoryModel", props[2].enumeration->cases[module->props[2]->bits])));
  tt_free_spirv_vce(&vce);
  return vce.minor_version;
}

bool tt_spirv_serialize(tt_op *module, tt_text *bytes) {
  tt_writer w = {tt_op_context(module), .next_id = 1};
  w.ids.arena = w.numbers.arena = &w.arena;
  w.value_ids = TT_NEW_ARRAY(&w.arena, uint32_t, module->module->num_values);
  TT_FOR_OPS (op, tt_spirv_module_body(module)) {
    w.op = op;
    if (tt_symbol_name(op))
      write_with_text(&w, TT_SECTION_NAMES, "OpName", TT_WORDS(tt_id_of(&w, op)), tt_symbol_name(op), none);
    if (op->kind == TT_SPIRV_FUNC) {
      write_linkage(&w, op);
      tt_write_function(&w, op);
    } else {
      (op->kind == TT_SPIRV_GLOBAL_VARIABLE ? write_variable : write_entry_point_or_mode)(&w, op);
    }
  }
  w.op = module;
  uint32_t header[] = {MAGIC, 1 << 16 | (uint32_t)write_preamble(&w, module) << 8, 0, w.next_id, 0};
  tt_text_append(bytes, (const char *)header, sizeof header);
  for (int i = 0; i < TT_SECTIONS; i++) {
    tt_text_append(bytes, (const char *)w.sections[i], sizeof(uint32_t) * arrlenu(w.sections[i]));
    arrfree(w.sections[i]);
  }
  tt_arena_free(&w.arena);
  return !w.failed;
}
