// The parts of tt_compile.

#ifndef TT_DRIVER_COMPILE_H
#define TT_DRIVER_COMPILE_H

#include "Run.h"
#include "tt/Runtime/Program.h"

/// tt.h describes each. Texts that were not given are NULL.
typedef struct tt_compile_options {
  tt_target_options target;
  tt_vendor_tools tools;
  bool interpret;
  const char *name, *cache;
  int cache_megabytes;
} tt_compile_options;

bool tt_read_compile_options(const char *const *list, tt_compile_options *options, tt_error *error);
/// Appends all that the code depends on.
void tt_print_compile_options(const tt_compile_options *options, tt_text *out);

/// The target that a module has been lowered for, or NULL.
const char *tt_lowered_target(tt_module *module);
/// Adds one more target to a package whose arrays are stb_ds's: that of a module whose binaries are embedded.
/// The package uses the module's constants where they lie.
bool tt_add_to_package(tt_package *package, tt_module *module, tt_arena *arena);
void tt_free_package_arrays(tt_package *package);
bool tt_describe_value(const tt_op *function, tt_type *type, tt_arena *arena, tt_value_type *value);
/// Describes a func.func, but for its symbol.
bool tt_describe_function(tt_op *op, tt_arena *arena, tt_host_function *function);

/// The program has entries, and `prefix` has passed tt_is_c_prefix.
void tt_write_header(const tt_program *program, const char *prefix, tt_text *out);

/// Appends each error and warning to the tt_text at `log`.
void tt_log_diagnostic(const tt_diagnostic *diagnostic, void *log);
/// Sets the message to as much of the log as fits, and frees the log.
void tt_take_log(tt_text *log, tt_error *error);

/// The program takes over the module and its context, unless it fails.
tt_program *tt_interpreted_program(tt_module *module);

#endif
