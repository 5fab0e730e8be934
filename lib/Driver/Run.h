// The state of one tt_run, which the devices share.

#ifndef TT_DRIVER_RUN_H
#define TT_DRIVER_RUN_H

#include "tt/Driver/Driver.h"
#include "tt/Runtime/Program.h"
#include "tt/Support/Npy.h"
#include "tt/Support/Runner.h"
#include "tt/Target/GPU/Pipeline.h"

typedef struct tt_buffer {
  tt_npy array;
  const char *name;
  int parameter;    // that points at it, or -1 if only a table does
  int table_length; // if not 0, this is a table of the addresses of the buffers that follow it
  uint64_t address; // on the device
  bool is_uninitialised;
} tt_buffer;

typedef struct tt_run_state {
  const tt_run_options *options;
  tt_arena arena;
  tt_op *op; // the entry or its gpu.binary, where errors are reported
  const tt_kernel *kernel;
  uint64_t *arguments; // the bits of each parameter
  tt_buffer *buffers;  // stb_ds
  int *buffer_of;      // for each of the options' arguments, or -1
} tt_run_state;

/// Reads the options' arguments for the kernel's parameters, and checks the options' saves.
bool tt_read_arguments(tt_run_state *run);
/// Once the buffers have addresses, writes those into the arguments and the tables.
void tt_place_addresses(tt_run_state *run);
bool tt_save_buffers(tt_run_state *run);
/// Makes the array that `text` describes, such as "random:4x8:-3:3". False if it is malformed.
bool tt_generate_array(tt_arena *arena, const char *text, tt_scalar_type element, int seed, tt_npy *array);
// These add to the options' outcome.
void tt_record_buffers(tt_run_state *run);
void tt_record_result(tt_run_state *run, int number, const tt_host_value *value);
void tt_record_text(tt_run_state *run, const char *text);

/// Reads the options' arguments for a whole program, and checks their saves and results. An array lies in its buffer,
/// in row-major order unless the parameter's layout is that of the file. NULL after an error.
tt_host_value *tt_read_program_arguments(tt_run_state *run, const char *name, tt_type *signature);
bool tt_check_results(const tt_run_state *run, tt_types types);
/// Saves the results that the options name, and prints the others.
bool tt_deliver_results(tt_run_state *run, tt_types types, const tt_host_value *values, FILE *output);

/// The number of the entry that the options ask for, or -1 after an error.
int tt_choose_entry(const tt_run_state *run, const char **names);
/// NULL after an error.
tt_op *tt_find_interpreted_entry(tt_run_state *run, tt_module *module);
/// Refuses chosen programs that the grid does not have.
bool tt_check_programs(const tt_op *entry, const tt_run_options *options);
bool tt_run_interpreted(tt_run_state *run, tt_module *module);
/// Compiles whatever part of the way the module has not come yet, and runs it as a tt_program.
bool tt_run_compiled(tt_run_state *run, tt_module *module, tt_device device);
/// Runs a loaded kernel for the CPU, or a whole program's host code.
bool tt_run_host_code(tt_run_state *run, const tt_program_item *item, const tt_site *site, tt_cpu_entry *code);
/// Runs the pipeline of a target.
bool tt_lower_with(tt_module *module, const tt_target_options *options);
/// Calls `function` with the stream that the program prints to. A failed run leaves the options' file as it was.
bool tt_with_output(tt_run_state *run, bool (*function)(tt_run_state *run, void *data, FILE *output), void *data);
bool tt_save_timing(tt_run_state *run, const tt_timing *timing, tt_error *error);
/// Runs gpu-module-to-binary, and compiles the host's side for the CPU. An object that `is_linked` holds all its
/// constants.
bool tt_embed_code(tt_module *module, const tt_vendor_tools *tools, bool is_linked);

#endif
