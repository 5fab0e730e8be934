// Looks names and numbers up in the tables that utils/spirv_grammar.py writes.

#include "tt/IR/Dialect/SPIRV.h"

#include <stdio.h>
#include <string.h>

typedef struct row {
  uint32_t value, name, operands, capabilities, extension;
} row;

typedef struct table {
  uint32_t kind;
  int first, end;
  bool is_mask;
} table;

#include "SPIRVGrammar.inc"

static table table_of(const char *kind) {
  for (int i = 0; i < TT_COUNT(tables); i++)
    if (!strcmp(pool + tables[i].kind, kind))
      return tables[i];
  return (table){0};
}

static tt_spirv_entry entry_of(const row *r) {
  return (tt_spirv_entry){pool + r->name, r->value, pool + r->operands, pool + r->capabilities, pool + r->extension};
}

static tt_spirv_entry find(table t, const char *name, size_t length) {
  for (const row *r = rows + t.first; r < rows + t.end; r++)
    if (!strncmp(pool + r->name, name, length) && !pool[r->name + length])
      return entry_of(r);
  return (tt_spirv_entry){0};
}

tt_spirv_entry tt_spirv_named(const char *kind, const char *name) { return find(table_of(kind), name, strlen(name)); }

tt_spirv_entry tt_spirv_numbered(const char *kind, uint32_t value) {
  table t = table_of(kind);
  for (const row *r = rows + t.first; r < rows + t.end; r++)
    if (r->value == value)
      return entry_of(r);
  return (tt_spirv_entry){0};
}

bool tt_spirv_is_enumeration(const char *kind) { return table_of(kind).end; }
bool tt_spirv_is_mask(const char *kind) { return table_of(kind).is_mask; }

bool tt_spirv_value(const char *kind, const char *names, uint32_t *value) {
  table t = table_of(kind);
  for (*value = 0;; names++) {
    size_t length = strcspn(names, t.is_mask ? "|" : "");
    tt_spirv_entry entry = find(t, names, length);
    *value |= entry.value;
    names += length;
    // The grammar calls the empty mask of some kinds "Relaxed" too, and of others only that.
    if (!entry.name && !(t.is_mask && length == 4 && !strncmp(names - 4, "None", 4)))
      return false;
    if (!*names)
      return true;
  }
}

/// spirv.IAdd is OpIAdd, spirv.EXT.AtomicFAdd is OpAtomicFAddEXT, and spirv.CL.exp is OpenCL.std's exp.
tt_spirv_entry tt_spirv_instruction_of(tt_op_info *info, bool *is_extended) {
  const char *vendor = strchr(info->name, '.') + 1, *dot = strchr(vendor, '.');
  if ((*is_extended = !strncmp(vendor, "CL.", 3)))
    return tt_spirv_named("OpenCL.std", dot + 1);
  char name[64];
  snprintf(name, sizeof name, "Op%s%.*s", dot ? dot + 1 : vendor, dot ? (int)(dot - vendor) : 0, vendor);
  return tt_spirv_named("Op", name);
}

const char *tt_spirv_kind_of(const tt_prop_info *prop) {
  static const struct {
    const char *prop, *kind;
  } kinds[] = {{"memory_access", "MemoryAccess"},
               {"memory_scope", "Scope"},
               {"execution_scope", "Scope"},
               {"semantics", "MemorySemantics"},
               {"unequal_semantics", "MemorySemantics"},
               {"built_in", "BuiltIn"},
               {"function_control", "FunctionControl"},
               {"execution_model", "ExecutionModel"},
               {"execution_mode", "ExecutionMode"}};
  for (int i = 0; i < TT_COUNT(kinds); i++)
    if (!strcmp(prop->name, kinds[i].prop))
      return kinds[i].kind;
  return NULL;
}
