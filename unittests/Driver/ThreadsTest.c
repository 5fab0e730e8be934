// Eight threads compile the same files for several targets at once, and must all get the same bytes. Files on the
// command line replace the examples. A hash of each result is printed, so that two builds can be compared.

#include "Sources.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, COPIES = 2, MOST_FILES = 1024, MOST_BYTES = 1 << 20 };

static const char *const targets[] = {"target=sm_90a", "target=cpu", "target=gfx942", "target=pvc"};
enum { TARGETS = sizeof targets / sizeof *targets };
_Static_assert(THREADS == COPIES * TARGETS, "two threads have each target");

typedef struct worker {
  pthread_t thread;
  char **sources; // ends with NULL
  const char *target;
  uint64_t hashes[MOST_FILES + 1]; // 0 for a file that is refused
} worker;

static void *work(void *data) {
  worker *w = data;
  for (int i = 0; w->sources[i]; i++) {
    tt_program *program = tt_compile(w->sources[i], strlen(w->sources[i]), OPTIONS(w->target), &(tt_error){0});
    size_t size = 0;
    const unsigned char *bytes = program ? tt_program_bytes(program, &size) : NULL;
    if (bytes) // the saved form ends with its checksum
      memcpy(&w->hashes[i], bytes + size - sizeof *w->hashes, sizeof *w->hashes);
    tt_program_free(program);
  }
  return NULL;
}

static void threads_get_the_same_bytes(void **state) {
  char **paths = *state, *sources[MOST_FILES + 2] = {strdup(twice_source)};
  for (int i = 0; paths[i]; i++) {
    FILE *file = fopen(paths[i], "r");
    assert_true(file && i < MOST_FILES);
    assert_in_range(fread(sources[i + 1] = calloc(MOST_BYTES, 1), 1, MOST_BYTES, file), 1, MOST_BYTES - 1);
    fclose(file);
  }
  worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (worker){.sources = sources, targets[i % TARGETS]};
    assert_false(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
  }
  for (int i = 0; i < THREADS; i++)
    pthread_join(workers[i].thread, NULL);
  for (const worker *w = workers; w < workers + TARGETS; w++) {
    for (int i = 0; sources[i]; i++)
      printf("%016llx %s %s\n", (unsigned long long)w->hashes[i], w->target, i ? paths[i - 1] : "twice");
    assert_int_not_equal(w->hashes[0], 0);
    assert_memory_equal(w->hashes, w[TARGETS].hashes, sizeof w->hashes);
  }
  for (int i = 0; sources[i]; i++)
    free(sources[i]);
}

int main(int argc, char **argv) {
  char *examples[] = {TT_EXAMPLES "/softmax.ttir", TT_EXAMPLES "/matmul.ttir", NULL};
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(threads_get_the_same_bytes, argc > 1 ? argv + 1 : examples)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
