#include "tt/Support/File.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_stream(const char *path) { return !path || !strcmp(path, "-"); }

bool tt_read_file(const char *path, tt_text *contents, tt_error *error) {
  FILE *file = is_standard_stream(path) ? stdin : fopen(path, "rb");
  if (!file)
    return tt_fail(error, "cannot open %s: %s", path, strerror(errno));
  struct stat status;
  if (!fstat(fileno(file), &status) && S_ISREG(status.st_mode))
    arrsetcap(contents->chars, tt_text_length(contents) + (size_t)status.st_size + 1);
  char chunk[1 << 16];
  size_t count;
  do {
    count = fread(chunk, 1, sizeof chunk, file);
    tt_text_append(contents, chunk, count);
  } while (count == sizeof chunk);
  bool ok = !ferror(file) || tt_fail(error, "cannot read %s: %s", path ? path : "-", strerror(errno));
  if (file != stdin)
    fclose(file);
  return ok;
}

static bool write_all(FILE *file, const void *data, size_t size) {
  return (!size || fwrite(data, 1, size, file) == size) && !fflush(file);
}

static bool write_and_close(FILE *file, const void *data, size_t size) {
  if (!file)
    return false;
  bool written = write_all(file, data, size);
  return !fclose(file) && written;
}

/// Writes beside the file and renames, which replaces it whole or not at all.
static bool replace(const char *path, const struct stat *old, const void *data, size_t size) {
  tt_text temporary = {0};
  tt_text_printf(&temporary, "%s.%ld.part", path, (long)gettid());
  bool ok = write_and_close(fopen(temporary.chars, "wb"), data, size) &&
            (!old || !chmod(temporary.chars, old->st_mode & 0777)) && !rename(temporary.chars, path);
  int reason = errno;
  if (!ok)
    unlink(temporary.chars);
  tt_text_free(&temporary);
  errno = reason;
  return ok;
}

bool tt_write_file(const char *path, const void *data, size_t size, tt_error *error) {
  if (is_standard_stream(path))
    return write_all(stdout, data, size) || tt_fail(error, "cannot write to standard output: %s", strerror(errno));
  struct stat old;
  bool ok;
  if (stat(path, &old)) {
    ok = replace(path, NULL, data, size);
  } else if (!S_ISREG(old.st_mode)) {
    ok = write_and_close(fopen(path, "wb"), data, size); // a pipe or a device
  } else {
    char *real = realpath(path, NULL); // a link stays a link
    ok = real && replace(real, &old, data, size);
    free(real);
  }
  return ok || tt_fail(error, "cannot write %s: %s", path, strerror(errno));
}
