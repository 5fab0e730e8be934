#include "tt/Support/File.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_stream(const char *path) { return !path || !strcmp(path, "-"); }

bool tt_looks_binary(const char *bytes, size_t size) { return memchr(bytes, 0, TT_MIN(size, 1024)); }

static bool read_stream(FILE *file, const char *name, size_t most, tt_file_test *is_wanted, tt_text *contents,
                        tt_error *error) {
  struct stat status;
  size_t known = !fstat(fileno(file), &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
  char chunk[1 << 16];
  size_t count = fread(chunk, 1, sizeof chunk, file), total = count;
  bool goes_on = !is_wanted || is_wanted(chunk, count);
  if (goes_on && known <= most)
    arrsetcap(contents->chars, tt_text_length(contents) + known + 1);
  tt_text_append(contents, chunk, count);
  for (; goes_on && count == sizeof chunk; total += count) {
    if (TT_MAX(known, total) > most)
      return tt_fail(error, "%s is too large: the limit is %zu GiB", name, most >> 30);
    count = fread(chunk, 1, sizeof chunk, file);
    tt_text_append(contents, chunk, count);
  }
  return !ferror(file) || tt_fail(error, "cannot read %s: %s", name, strerror(errno));
}

bool tt_read_file_if(const char *path, size_t most, tt_file_test *is_wanted, tt_text *contents, tt_error *error) {
  if (is_standard_stream(path))
    return read_stream(stdin, "standard input", most, is_wanted, contents, error);
  FILE *file = fopen(path, "rb");
  if (!file)
    return tt_fail(error, "cannot open %s: %s", path, strerror(errno));
  bool ok = read_stream(file, path, most, is_wanted, contents, error);
  fclose(file);
  return ok;
}

bool tt_read_file(const char *path, tt_text *contents, tt_error *error) {
  return tt_read_file_if(path, SIZE_MAX, NULL, contents, error);
}

static bool looks_like_text(const char *bytes, size_t size) { return !tt_looks_binary(bytes, size); }

bool tt_read_text_file(const char *path, size_t most, tt_text *contents, tt_error *error) {
  return tt_read_file_if(path, most, looks_like_text, contents, error);
}

static bool write_all(FILE *file, tt_file_writer *writer, const void *data) {
  return writer(file, data) && !fflush(file) && !ferror(file);
}

static bool write_and_close(FILE *file, tt_file_writer *writer, const void *data) {
  if (!file)
    return false;
  bool written = write_all(file, writer, data);
  return !fclose(file) && written;
}

/// Writes beside the file and renames, which replaces it whole or not at all. Signals wait, so that no part stays
/// behind.
static bool replace(const char *path, const struct stat *old, tt_file_writer *writer, const void *data) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  tt_text temporary = {0};
  tt_text_printf(&temporary, "%s.%ld.part", path, (long)gettid());
  bool ok = write_and_close(fopen(temporary.chars, "wb"), writer, data) &&
            (!old || !chmod(temporary.chars, old->st_mode & 0777)) && !rename(temporary.chars, path);
  int reason = errno;
  if (!ok)
    unlink(temporary.chars);
  tt_text_free(&temporary);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = reason;
  return ok;
}

/// Such as /dev/stdout, which may stand for a file that holds other output.
static bool is_standard_output(const char *path) {
  struct stat named, own;
  return is_standard_stream(path) || (!stat(path, &named) && !fstat(STDOUT_FILENO, &own) &&
                                      named.st_dev == own.st_dev && named.st_ino == own.st_ino);
}

bool tt_write_with(const char *path, tt_file_writer *writer, const void *data, tt_error *error) {
  if (is_standard_output(path))
    return write_all(stdout, writer, data) || tt_fail(error, "cannot write to standard output: %s", strerror(errno));
  struct stat old;
  bool ok;
  if (stat(path, &old)) {
    ok = replace(path, NULL, writer, data);
  } else if (!S_ISREG(old.st_mode)) {
    ok = write_and_close(fopen(path, "wb"), writer, data); // a pipe or a device
  } else {
    char *real = realpath(path, NULL); // a link stays a link
    ok = real && replace(real, &old, writer, data);
    free(real);
  }
  return ok || tt_fail(error, "cannot write %s: %s", path, strerror(errno));
}

typedef struct part_list {
  const struct iovec *at;
  int count;
} part_list;

static bool write_parts(FILE *file, const void *data) {
  const part_list *parts = data;
  for (const struct iovec *part = parts->at; part < parts->at + parts->count; part++)
    if (part->iov_len && fwrite(part->iov_base, 1, part->iov_len, file) != part->iov_len)
      return false;
  return true;
}

bool tt_write_parts(const char *path, const struct iovec *parts, int count, tt_error *error) {
  return tt_write_with(path, write_parts, &(part_list){parts, count}, error);
}

bool tt_write_file(const char *path, const void *data, size_t size, tt_error *error) {
  return tt_write_parts(path, &(struct iovec){(void *)data, size}, 1, error);
}
