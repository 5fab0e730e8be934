// What the parts of tt.h's implementation share.

#ifndef TT_RUNTIME_EMBED_SITE_H
#define TT_RUNTIME_EMBED_SITE_H

#include "tt/Runtime/Program.h"
#include "tt/Runtime/Vendor.h"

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
