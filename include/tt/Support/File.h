// Whole files. A path of NULL or "-" is standard input or output.

#ifndef TT_SUPPORT_FILE_H
#define TT_SUPPORT_FILE_H

#include "tt/Support/Containers.h"
#include "tt/Support/Error.h"

#include <stdio.h>
#include <sys/uio.h>

/// How a large file starts in a checkout that has not fetched it, and what to say of it.
#define TT_LFS_POINTER "version https://git-lfs"
#define TT_IS_LFS_POINTER "is only a pointer of Git LFS; fetch its contents with `git lfs pull`"

/// Appends to `contents`, whose `chars` is then never NULL.
bool tt_read_file(const char *path, tt_text *contents, tt_error *error);
typedef bool tt_file_test(const char *start, size_t size);
/// The same, but refuses more than `most` bytes, and stops after the start of a file that is not wanted.
bool tt_read_file_if(const char *path, size_t most, tt_file_test *is_wanted, tt_text *contents, tt_error *error);
/// Wants any file but one that tt_looks_binary.
bool tt_read_text_file(const char *path, size_t most, tt_text *contents, tt_error *error);
/// Whether there is a zero byte near the start.
bool tt_looks_binary(const char *bytes, size_t size);
/// A failure or a signal leaves an existing file as it was.
bool tt_write_file(const char *path, const void *data, size_t size, tt_error *error);
bool tt_write_parts(const char *path, const struct iovec *parts, int count, tt_error *error);
/// Returns false, with errno set, if a write fails.
typedef bool tt_file_writer(FILE *file, const void *data);
bool tt_write_with(const char *path, tt_file_writer *writer, const void *data, tt_error *error);

/// The program or the shared library that holds this code.
const char *tt_own_file(tt_arena *arena);
/// The path of a file that is installed with this code: beside the shared library that holds it, or in the `lib` folder
/// beside the program's own.
const char *tt_installed_file(tt_arena *arena, const char *name);

#endif
