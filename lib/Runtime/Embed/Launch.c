// Launches a kernel on a GPU, on the CPU or in an engine.

#include "Site.h"

#include "tt/Support/Memory.h"

#include <stdlib.h>

typedef struct cpu_stream {
  tt_cpu *cpu;
  pthread_mutex_t lock;
} cpu_stream;

void *tt_cpu_stream_create(int threads) {
  cpu_stream *stream = tt_allocated(malloc(sizeof *stream));
  stream->cpu = tt_cpu_open(threads);
  pthread_mutex_init(&stream->lock, NULL);
  return stream;
}

void tt_cpu_stream_free(void *data) {
  cpu_stream *stream = data;
  if (!stream)
    return;
  tt_cpu_close(stream->cpu);
  pthread_mutex_destroy(&stream->lock);
  free(stream);
}

tt_cpu *tt_take_cpu(tt_program *p, void *given) {
  cpu_stream *stream = given;
  if (!stream) {
    pthread_mutex_lock(&p->lock);
    if (!p->own_stream) // the host's side of a GPU's program is serial
      p->own_stream = tt_cpu_stream_create(p->package->codes->binary_count ? 1 : 0);
    stream = p->own_stream;
    pthread_mutex_unlock(&p->lock);
  }
  pthread_mutex_lock(&stream->lock);
  return stream->cpu;
}

void tt_release_cpu(tt_program *p, void *given) {
  cpu_stream *stream = given ? given : p->own_stream;
  pthread_mutex_unlock(&stream->lock);
}

static bool launch_on_host(const tt_program_item *item, tt_cpu_entry *code, const int64_t grid[3],
                           const uint64_t *arguments, void *stream, tt_error *error) {
  tt_program *p = item->program;
  uint64_t words[item->entry.parameter_count + 3];
  if (!tt_check_launch(item->kernel, arguments, grid, error) || !tt_kernel_words(item, grid, arguments, words, error))
    return false;
  bool ok;
  if (p->engine) {
    pthread_mutex_lock(&p->lock);
    ok = p->engine->launch(item, grid, words, error);
    pthread_mutex_unlock(&p->lock);
  } else {
    ok = tt_cpu_call(tt_take_cpu(p, stream), code, words, NULL, stdout, error);
    tt_release_cpu(p, stream);
  }
  return ok;
}

bool tt_launch(const tt_entry *entry, const int64_t grid[3], const uint64_t *arguments, void *stream, tt_error *error) {
  const tt_program_item *item = (const tt_program_item *)entry;
  if (!entry->is_kernel)
    return tt_fail(error, "'%s' is a function, not a kernel: use tt_call", entry->name);
  if (!grid)
    return tt_fail(error, "the kernel '%s' needs a grid", entry->name);
  tt_site *site;
  void *loaded = NULL;
  if (!item->program->engine && !(loaded = tt_load_item(item, &site, error)))
    return false;
  return item->function ? launch_on_host(item, (tt_cpu_entry *)loaded, grid, arguments, stream, error)
                        : tt_runtime_launch(loaded, grid, arguments, stream, error);
}
