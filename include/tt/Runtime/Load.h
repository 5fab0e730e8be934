// Links the CPU's code into this process while it runs.

#ifndef TT_RUNTIME_LOAD_H
#define TT_RUNTIME_LOAD_H

#include "tt/Runtime/CPU.h"

#define TT_CPU_TARGET "cpu"

/// An object file for the host, linked into this process.
typedef struct tt_cpu_object tt_cpu_object;
/// The object may use the C and math libraries, and `symbols`, which ends with a NULL name.
tt_cpu_object *tt_link_object(const void *bytes, size_t size, const tt_cpu_symbol *symbols, tt_error *error);
void *tt_find_in_object(const tt_cpu_object *object, const char *name, tt_error *error);
void tt_unload_object(tt_cpu_object *object);

/// The symbol by which an object reaches its binary's constants. It holds their hash, so no others fit.
const char *tt_constants_symbol(tt_arena *arena, const void *constants, size_t size);
/// The binary's constants must outlive the result.
tt_cpu_object *tt_cpu_load(const tt_binary *binary, tt_error *error);
/// Fails if this processor lacks an extension that code for `target` may use. tt_cpu_load asks this too.
bool tt_check_processor(const char *target, tt_error *error);

#endif
