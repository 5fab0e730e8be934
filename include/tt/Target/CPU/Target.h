// The CPU target: its pipeline, down to loops and vectors, and machine code for this machine's processor.

#ifndef TT_TARGET_CPU_TARGET_H
#define TT_TARGET_CPU_TARGET_H

#include "tt/Runtime/Load.h"
#include "tt/Target/LLVM/Compile.h"
#include "tt/Target/LLVM/Launch.h"
#include "tt/Target/LLVM/Translate.h"

/// On a tt.store: the number of programs from which it may bypass the caches.
#define TT_BYPASS_ATTR "cpu.bypass_from"

#define TT_CPU_BINARY "cpu.code" // the name of the gpu.binary
/// Marks the declaration that stands for a public func.func once its code is in the binary.
#define TT_CPU_ENTRY_ATTR "cpu.entry"

/// On a builtin.module: what its symbols have before their names.
#define TT_CPU_PREFIX_ATTR "cpu.prefix"

/// On a module that is not for the machine that translates it: the name of its processor.
#define TT_PROCESSOR_ATTR "cpu.processor"

typedef struct tt_cpu_processor {
  const char *name, *triple, *base, *features; // as LLVM spells them
  int cache_bytes;
} tt_cpu_processor;

const tt_cpu_processor *tt_find_processor(const char *name, tt_error *error);
bool tt_lists_feature(const char *features, const char *feature);
/// Appends the options of linalg-schedule, and returns the bytes of a vector. NULL stands for this machine's processor.
int tt_describe_for_schedule(const tt_cpu_processor *processor, tt_text *out);
/// Of the second level. NULL stands for the host.
int64_t tt_cache_bytes(const tt_cpu_processor *processor);

/// Appends the pipeline, as text for tt_pipeline_parse.
void tt_cpu_pipeline(const tt_cpu_processor *processor, bool fp_fusion, bool cooperative, tt_text *out);
/// Whether a builtin.module has been through the pipeline.
bool tt_is_for_cpu(const tt_op *module);

/// Appends the code of a builtin.module. False means that an error was reported.
bool tt_cpu_translate(tt_op *module, tt_code_format format, tt_text *code);
/// Replaces all but the binaries in a builtin.module by a gpu.binary, and a declaration for each public func.func.
bool tt_cpu_embed_binary(tt_op *module);
/// The same, but large constants stay out of the object, which only tt_cpu_load can then link. They are never copied.
bool tt_cpu_embed_for_loading(tt_op *module);

/// The symbol of a function or a kernel in the object.
const char *tt_cpu_symbol_of(tt_arena *arena, const char *name);
/// The same, with the prefix of the module around `op`.
const char *tt_cpu_symbol_in(tt_arena *arena, const tt_op *op, const char *name);
tt_cpu_entry *tt_cpu_find_entry(tt_cpu_object *object, const char *name, tt_error *error);

#endif
