// Links the CPU's code into this process while it runs. The first call opens LLVM, which a program that links its
// objects ahead of time does without.

#ifndef TT_RUNTIME_LOAD_H
#define TT_RUNTIME_LOAD_H

#include "tt/Runtime/CPU.h"
#include "tt/Runtime/HostLibrary.h"

#define TT_CPU_TARGET "cpu"

const tt_host_library *tt_open_host_library(tt_arena *arena, tt_error *error);
/// Opening it touches 27 MB for a moment, which would add to the peak of a process that has read a model's weights.
void tt_open_host_library_early(void);

/// An object file for the host, linked into this process.
typedef struct tt_llvm_object tt_llvm_object;
/// The object may use the C and math libraries, and `symbols`, which ends with a NULL name.
tt_llvm_object *tt_llvm_load(const void *bytes, size_t size, const tt_cpu_symbol *symbols, tt_error *error);
void *tt_llvm_find(tt_llvm_object *object, const char *name, tt_error *error);
void tt_llvm_unload(tt_llvm_object *object);

/// The symbol by which an object reaches its binary's constants. It holds their hash, so no others fit.
const char *tt_constants_symbol(tt_arena *arena, const void *constants, size_t size);
/// The binary's constants must outlive the result. Fails if this processor lacks an extension that the code may use.
tt_llvm_object *tt_cpu_load(const tt_binary *binary, tt_error *error);
/// That check for code that is linked in. It needs no LLVM, and knows fewer extensions.
bool tt_check_processor(const char *target, tt_error *error);

#endif
