// What tt-translate and tt-run do. A result of false or NULL means that an error was reported to the context.

#ifndef TT_DRIVER_DRIVER_H
#define TT_DRIVER_DRIVER_H

#include "tt/Interpreter/Interpreter.h"
#include "tt/Support/Error.h"
#include "tt/Target/GPU/Translate.h"
#include "tt/tt.h"

/// Reads and verifies a file, or standard input for NULL or "-".
tt_module *tt_load_module(tt_context *ctx, const char *path);

/// Appends the machine code of a module at thread level. For TT_CODE_BINARY, that is the module's text after each
/// gpu.module has become a gpu.binary; `out` may then be NULL, to leave the printing to the caller.
bool tt_translate(tt_module *module, tt_code_format format, tt_text *out);

typedef enum tt_program_format { TT_PROGRAM_HEADER, TT_PROGRAM_HOST_OBJECT, TT_PROGRAM_SAVED } tt_program_format;

/// Appends one program, made of a module at thread level for each of its targets. `prefix` may be NULL.
bool tt_translate_program(tt_module *const *modules, int count, tt_program_format format, const char *prefix,
                          tt_text *out);
bool tt_is_c_prefix(const char *prefix);
/// Keeps the symbols of the module's code for the CPU apart from those of other modules. NULL changes nothing.
void tt_set_symbol_prefix(tt_module *module, const char *prefix);

typedef enum tt_device {
  TT_DEVICE_DEFAULT,
  TT_DEVICE_INTERPRETER,
  TT_DEVICE_CUDA,
  TT_DEVICE_HIP,
  TT_DEVICE_CPU,
  TT_DEVICE_OPENCL,
  TT_DEVICE_LEVEL_ZERO,
  TT_DEVICE_SPIRV, // either of the two before
} tt_device;

typedef struct tt_numbered_file {
  int number;
  const char *path;
} tt_numbered_file;

/// docs/tools.md describes each of these as a flag of tt-run. The lists are stb_ds arrays.
typedef struct tt_run_options {
  tt_device device;
  bool check_leaks, poison;
  const char *entry; // or NULL
  int64_t grid[3];
  int threads; // on the CPU; 0 for all cores
  const char **arguments;
  tt_numbered_file *saves, *results;
  const char *benchmark, *output; // or NULL
  tt_interpreter_options interpreter;
  struct tt_outcome *outcome; // if not NULL, takes all that the run gives, and nothing is printed
} tt_run_options;

/// Compiles the module, which changes it, if the device needs that, and runs one of its functions.
bool tt_run(tt_module *module, const tt_run_options *options);

#endif
