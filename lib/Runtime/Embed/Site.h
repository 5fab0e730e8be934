// A site is a program as it is loaded in one context of a GPU, or on the CPU.

#ifndef TT_RUNTIME_EMBED_SITE_H
#define TT_RUNTIME_EMBED_SITE_H

#include "tt/Runtime/Load.h"
#include "tt/Runtime/Program.h"
#include "tt/Runtime/Vendor.h"

typedef struct tt_site {
  struct tt_site *next;
  const tt_target_code *code;
  tt_runtime *gpu; // NULL on the CPU
  tt_offload *offload;
  tt_llvm_object *object;
  char *stand_ins; // host addresses for a call's tensors on the device, which get memory only if the host touches them
  size_t stand_in_bytes;
  _Atomic(void *) loaded[]; // for each item, its tt_loaded_kernel or tt_cpu_entry, or NULL
} tt_site;

/// Finds the calling thread's site, and loads the item there if it is not yet.
void *tt_load_item(const tt_program_item *item, tt_site **site, tt_error *error);
void tt_close_sites(tt_program *program);
/// NULL if the target lacks it.
const tt_kernel *tt_find_kernel(const tt_target_code *code, const char *name, const tt_binary **binary);

/// Waits until the stream, or for NULL the program's own, is free, and takes it.
tt_cpu *tt_take_cpu(tt_program *program, void *stream);
void tt_release_cpu(tt_program *program, void *stream);

/// `arguments` has been checked against the function's parameters. `devices` has a DLPack type for each.
bool tt_call_function(const tt_program_item *item, tt_host_value *arguments, const int *devices,
                      const tt_outputs *outputs, void *stream, tt_error *error);

/// The code and the bits of a tensor with such elements.
void tt_dlpack_type(tt_scalar_type type, bool is_complex, bool is_unsigned, tt_tensor *tensor);

#endif
