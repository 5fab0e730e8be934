// Whole files. A path of NULL or "-" is standard input or output.

#ifndef TT_SUPPORT_FILE_H
#define TT_SUPPORT_FILE_H

#include "tt/Support/Containers.h"
#include "tt/Support/Error.h"

/// Appends to `contents`, whose `chars` is then never NULL.
bool tt_read_file(const char *path, tt_text *contents, tt_error *error);
/// A failure leaves an existing file as it was.
bool tt_write_file(const char *path, const void *data, size_t size, tt_error *error);

/// The program or the shared library that holds this code.
const char *tt_own_file(tt_arena *arena);
/// The path of a file that is installed with this code: beside the shared library that holds it, or in the `lib` folder
/// beside the program's own.
const char *tt_installed_file(tt_arena *arena, const char *name);

#endif
