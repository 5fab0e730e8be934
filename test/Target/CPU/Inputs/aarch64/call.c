// call OBJECT SYMBOL WORD...: loads an object file and calls an entry. A word is a number, or @FILE for the address of
// that file's bytes, which are then written back. =RANK,BYTES,FILE writes the next result: its sizes, then its
// elements.

#include "tt/Runtime/Load.h"
#include "tt/Support/File.h"

#include <stdlib.h>

enum { MOST_WORDS = 1024, THREADS = 3 };

static const uint64_t *write_result(const char *word, const uint64_t *memref) {
  char *rest;
  size_t rank = strtoul(word + 1, &rest, 10), element = strtoul(rest + 1, &rest, 10), count = 1;
  for (size_t dim = 0; dim < rank; dim++)
    count *= memref[2 + dim];
  FILE *file = fopen(rest + 1, "wb");
  fwrite(memref + 2, sizeof *memref, rank, file);
  fwrite((char *)memref[0] + memref[1] * element, element, count, file);
  fclose(file);
  return memref + 2 + 2 * rank;
}

int main(int argc, char **argv) {
  uint64_t words[MOST_WORDS], results[MOST_WORDS];
  tt_text code = {0}, files[MOST_WORDS] = {0};
  tt_error error;
  char **word = argv + 3;
  for (int i = 0; i < argc - 3; i++)
    words[i] = *word[i] == '@' && tt_read_file(word[i] + 1, &files[i], &error) ? (uintptr_t)files[i].chars
                                                                               : strtoull(word[i], NULL, 10);
  tt_cpu_object *object = tt_read_file(argv[1], &code, &error)
                              ? tt_link_object(code.chars, tt_text_length(&code), tt_cpu_symbols, &error)
                              : NULL;
  tt_cpu_entry *entry = object ? (tt_cpu_entry *)tt_find_in_object(object, argv[2], &error) : NULL;
  if (!entry || !tt_cpu_call(tt_cpu_open(THREADS), entry, words, results, stdout, &error)) {
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
  }
  const uint64_t *next = results;
  for (int i = 0; i < argc - 3; i++)
    if (*word[i] == '@')
      tt_write_file(word[i] + 1, files[i].chars, tt_text_length(&files[i]), &error);
    else if (*word[i] == '=')
      next = write_result(word[i], next);
  return 0;
}
