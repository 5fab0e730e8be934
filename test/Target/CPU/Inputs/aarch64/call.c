// call SYMBOL WORD...: calls an entry of the object that is linked in. A word is a number, or @FILE for the address of
// that file's bytes, which are then written back. =RANK,BYTES,FILE writes the next result: its sizes, then its
// elements.

#include "tt/Runtime/CPU.h"
#include "tt/Support/File.h"

#include <dlfcn.h>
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
  tt_text files[MOST_WORDS] = {0};
  tt_error error;
  char **word = argv + 2;
  for (int i = 0; i < argc - 2; i++)
    words[i] = *word[i] == '@' && tt_read_file(word[i] + 1, &files[i], &error) ? (uintptr_t)files[i].chars
                                                                               : strtoull(word[i], NULL, 10);
  if (!tt_cpu_call(tt_cpu_open(THREADS), (tt_cpu_entry *)dlsym(NULL, argv[1]), words, results, stdout, &error)) {
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
  }
  const uint64_t *next = results;
  for (int i = 0; i < argc - 2; i++)
    if (*word[i] == '@')
      tt_write_file(word[i] + 1, files[i].chars, tt_text_length(&files[i]), &error);
    else if (*word[i] == '=')
      next = write_result(word[i], next);
  return 0;
}
