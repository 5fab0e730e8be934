// Compiles a module that is at the level of loops and vectors, and calls its entries.

#ifndef TT_UNITTESTS_TARGET_CPU_NATIVE_H
#define TT_UNITTESTS_TARGET_CPU_NATIVE_H

#include "tt/Target/CPU/Target.h"

typedef struct native {
  tt_cpu_object *object;
  tt_cpu *cpu;
} native;

static inline bool open_native(tt_module *module, native *n) {
  tt_text code = {0};
  tt_error error = {0};
  tt_binary *binary = tt_cpu_translate(module->op, TT_CODE_BINARY, &code)
                          ? tt_binary_read(&module->arena, code.chars, tt_text_length(&code), &error)
                          : NULL;
  n->object = binary ? tt_cpu_load(binary, &error) : NULL;
  n->cpu = n->object ? tt_cpu_open(2) : NULL;
  tt_text_free(&code);
  fputs(error.message, stderr);
  return n->object;
}

static inline bool call_native(native *n, const char *name, const uint64_t *arguments) {
  tt_error error = {0};
  tt_cpu_entry *entry = tt_cpu_find_entry(n->object, name, &error);
  bool ok = entry && tt_cpu_call(n->cpu, entry, arguments, NULL, stdout, &error);
  fputs(error.message, stderr);
  return ok;
}

static inline void close_native(native *n) {
  tt_cpu_close(n->cpu);
  tt_unload_object(n->object);
}

#endif
