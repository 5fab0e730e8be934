// Writes a spirv.module as words. Each instruction goes to its section, and the sections are joined at the end.

#ifndef TT_TARGET_INTEL_WRITER_H
#define TT_TARGET_INTEL_WRITER_H

#include "Modules.h"

/// In the order of the specification's "Logical Layout of a Module".
typedef enum tt_section {
  TT_SECTION_PREAMBLE,
  TT_SECTION_ENTRY_POINTS,
  TT_SECTION_MODES,
  TT_SECTION_NAMES,
  TT_SECTION_DECORATIONS,
  TT_SECTION_GLOBALS,
  TT_SECTION_DECLARATIONS,
  TT_SECTION_DEFINITIONS,
  TT_SECTIONS,
} tt_section;

typedef struct tt_writer {
  tt_context *ctx;
  tt_op *op;                       // being written, where errors go
  uint32_t *sections[TT_SECTIONS]; // stb_ds
  uint32_t *value_ids;             // by value id
  tt_map ids;                      // of types, constants, symbols' ops and blocks
  tt_map numbers;                  // what the grammar gave for a name or an op info
  uint32_t next_id, opencl;        // the latter is the id of OpenCL.std
  tt_arena arena;
  bool failed;
} tt_writer;

typedef struct tt_word_list {
  const uint32_t *at;
  int count;
} tt_word_list;
#define TT_WORDS(...) ((tt_word_list){(uint32_t[]){__VA_ARGS__}, TT_COUNT(((uint32_t[]){__VA_ARGS__}))})
static inline tt_word_list tt_words_of(uint32_t *array) { return (tt_word_list){array, (int)arrlen(array)}; }

/// `name` is a literal, such as "OpLabel".
void tt_write(tt_writer *w, tt_section section, const char *name, tt_word_list operands);
void tt_write_opcode(tt_writer *w, tt_section section, uint32_t opcode, tt_word_list operands);
uint32_t tt_enumerant(tt_writer *w, const char *kind, const char *names);
/// Remembers the value by the address of `names`, so these must mean the same in every kind that they are asked for.
uint32_t tt_frequent_enumerant(tt_writer *w, const char *kind, const char *names);
/// A new id the first time that a key is seen.
uint32_t tt_id_of(tt_writer *w, const void *key);
/// Of void, if `type` is NULL.
uint32_t tt_type_id(tt_writer *w, tt_type *type);
uint32_t tt_constant_id(tt_writer *w, tt_attr *value);
void tt_write_function(tt_writer *w, tt_op *function);

#endif
