// A .npy file is a magic string, a version, the length of a header, the header (a Python dict with the keys descr,
// fortran_order and shape) and the elements. See numpy.lib.format.

#include "tt/Support/Npy.h"
#include "tt/Support/File.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

static bool has_magic(const char *bytes, size_t size) { return size >= 12 && !memcmp(bytes, magic, sizeof magic); }

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t\r\n"); }

/// The text of a key's value, or an empty string.
static const char *find_value(const char *header, const char *key) {
  const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : NULL;
  return colon ? skip_spaces(colon + 1) : "";
}

static bool parse_element_type(const char *text, tt_npy *array) {
  if (*text != '\'' && *text != '"')
    return false;
  bool has_order = text[1] && strchr("<>|=", text[1]); // NumPy writes one, but needs none
  char order = has_order ? text[1] : '=', digits[3], quote;
  if (sscanf(text + 1 + has_order, "%c%2[0-9]%c", &array->kind, digits, &quote) != 3)
    return false;
  array->element_size = (int)strtol(digits, NULL, 10);
  bool fits = array->kind == 'c' ? array->element_size == 8 || array->element_size == 16
                                 : array->element_size <= 8 && tt_is_power_of_two(array->element_size);
  array->big_endian = order == '>';
  return strchr("biufcV", array->kind) && fits && quote == *text;
}

static bool parse_shape(const char *text, tt_npy *array) {
  if (*text != '(')
    return false;
  array->size = (size_t)array->element_size;
  int64_t span = array->element_size; // of the sizes that are not 0, which NumPy limits too
  for (text = skip_spaces(text + 1); *text != ')'; text = skip_spaces(text + (*text == ','))) {
    if (!isdigit((unsigned char)*text) || array->rank == TT_NPY_MAX_RANK)
      return false;
    char *end;
    errno = 0;
    int64_t extent = array->shape[array->rank++] = strtoll(text, &end, 10);
    if (errno || __builtin_mul_overflow(span, TT_MAX(extent, 1), &span))
      return false;
    array->size *= (size_t)extent;
    text = skip_spaces(end + (*end == 'L')); // Python 2 wrote long integers so
  }
  return true;
}

static void swap_bytes(char *data, size_t size, int element_size) {
  for (char *element = data; element < data + size; element += element_size)
    for (int low = 0, high = element_size - 1; low < high; low++, high--) {
      char byte = element[low];
      element[low] = element[high];
      element[high] = byte;
    }
}

bool tt_npy_parse(tt_arena *arena, const char *path, const uint8_t *bytes, size_t size, tt_npy *array,
                  tt_error *error) {
  if (size >= 2 && !memcmp(bytes, "PK", 2))
    return tt_fail(error,
                   "%s is a zip archive, such as an .npz or a PyTorch checkpoint: load it, and write one array with "
                   "numpy.save, as in numpy.save('a.npy', numpy.load('all.npz')['a'])",
                   path);
  if (size >= strlen(TT_LFS_POINTER) && !memcmp(bytes, TT_LFS_POINTER, strlen(TT_LFS_POINTER)))
    return tt_fail(error, "%s " TT_IS_LFS_POINTER, path);
  if (!has_magic((const char *)bytes, size))
    return tt_fail(error, "%s is not a .npy file: write it with numpy.save", path);
  if (bytes[6] < 1 || bytes[6] > 3)
    return tt_fail(error, "%s has .npy version %d; versions 1 to 3 can be read", path, bytes[6]);
  size_t start = bytes[6] == 1 ? 10 : 12, length = 0;
  for (size_t i = 8; i < start; i++)
    length |= (size_t)bytes[i] << 8 * (i - 8);
  if (length > size - start)
    return tt_fail(error, "%s is cut off in its header", path);

  const char *header = tt_arena_string(arena, (const char *)bytes + start, length);
  *array = (tt_npy){.fortran_order = !strncmp(find_value(header, "fortran_order"), "True", 4)};
  if (!parse_element_type(find_value(header, "descr"), array))
    return tt_fail(error, "%s must hold booleans, integers or floats of 1, 2, 4 or 8 bytes, or complex numbers", path);
  if (!parse_shape(find_value(header, "shape"), array))
    return tt_fail(error, "%s has a malformed shape", path);
  if (array->size > size - start - length)
    return tt_fail(error, "%s is cut off: its shape needs %zu bytes, and it has %zu", path, array->size,
                   size - start - length);
  array->data = tt_arena_copy(arena, bytes + start + length, array->size);
  if (array->big_endian)
    swap_bytes(array->data, array->size, array->element_size >> (array->kind == 'c'));
  return true;
}

bool tt_npy_read(tt_arena *arena, const char *path, tt_npy *array, tt_error *error) {
  tt_text file = {0};
  bool ok = tt_read_file_if(path, SIZE_MAX, has_magic, &file, error) &&
            tt_npy_parse(arena, path, (const uint8_t *)file.chars, tt_text_length(&file), array, error);
  tt_text_free(&file);
  return ok;
}

bool tt_npy_write(const char *path, const tt_npy *array, tt_error *error) {
  enum { PREFIX = 10, ALIGNMENT = 64 };
  tt_text file = {0};
  tt_text_append(&file, magic, sizeof magic);
  tt_text_append(&file, "\1\0\0\0", 4);
  char order = array->element_size == 1 || array->kind == 'V' ? '|' : array->big_endian ? '>' : '<';
  tt_text_printf(&file, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (", order, array->kind, array->element_size,
                 array->fortran_order ? "True" : "False");
  for (int d = 0; d < array->rank; d++)
    tt_text_printf(&file, "%s%" PRId64, d ? ", " : "", array->shape[d]);
  tt_text_puts(&file, array->rank == 1 ? ",), }" : "), }");
  tt_text_printf(&file, "%*s\n", (int)(ALIGNMENT - 1 - tt_text_length(&file) % ALIGNMENT), "");
  size_t start = tt_text_length(&file);
  file.chars[8] = (char)(start - PREFIX);
  file.chars[9] = (char)((start - PREFIX) >> 8);
  if (order == '>') {
    tt_text_append(&file, array->data, array->size);
    swap_bytes(file.chars + start, array->size, array->element_size >> (array->kind == 'c'));
  }
  struct iovec parts[] = {{file.chars, tt_text_length(&file)}, {array->data, order == '>' ? 0 : array->size}};
  bool ok = tt_write_parts(path, parts, TT_COUNT(parts), error);
  tt_text_free(&file);
  return ok;
}
