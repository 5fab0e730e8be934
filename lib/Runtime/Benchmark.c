// Times a launch by the method of Triton's do_bench, so that figures compare. A first few runs estimate the cost of a
// run with its clearing of the cache; that estimate sets how many runs fill the warm-up and the measurement.

#include "tt/Runtime/Vendor.h"

#include <stdlib.h>
#include <time.h>

enum {
  REST_MS = 700, // a card that has just worked hard is throttled
  WARM_UP_MS = 3,
  MEASURE_MS = 20,
  MIN_RUNS = 5,
  MAX_RUNS = 1000,
  CLEARED_BYTES = 256 << 20,
};

typedef struct bench {
  tt_runtime *r;
  bool (*queue)(void *data, tt_error *error);
  void *data;
  uint64_t cleared;
  void **events;
  tt_error *error;
} bench;

static bool create_events(bench *b, int count) {
  while (arrlen(b->events) < count) {
    void *event;
    if (!b->r->calls->create_event(b->r, &event, b->error))
      return false;
    arrput(b->events, event);
  }
  return true;
}

static bool record(bench *b, int event) { return b->r->calls->record(b->r, b->events[event], b->error); }

static bool elapsed_ms(bench *b, int first_event, float *ms) {
  return b->r->calls->elapsed_ms(b->r, b->events[first_event], b->events[first_event + 1], ms, b->error);
}

static bool clear_cache(bench *b) { return b->r->calls->clear(b->r, b->cleared, CLEARED_BYTES / 4, b->error); }
static bool run(bench *b) { return b->queue(b->data, b->error); }
static bool finish(bench *b) { return tt_runtime_synchronize(b->r, b->error); }

static bool estimate_ms(bench *b, float *ms) {
  bool ok = create_events(b, 2) && clear_cache(b) && run(b) && finish(b) && record(b, 0);
  for (int i = 0; ok && i < MIN_RUNS; i++)
    ok = clear_cache(b) && run(b);
  if (!ok || !record(b, 1) || !finish(b) || !elapsed_ms(b, 0, ms))
    return false;
  *ms = TT_MAX(*ms / MIN_RUNS, (float)MEASURE_MS / MAX_RUNS);
  return true;
}

static int compare_floats(const void *a, const void *b) {
  float x = *(const float *)a, y = *(const float *)b;
  return (x > y) - (x < y);
}

tt_timing tt_timing_of(float *ms, int runs) {
  qsort(ms, (size_t)runs, sizeof *ms, compare_floats);
  return (tt_timing){.median_us = 1e3 * (ms[(runs - 1) / 2] + ms[runs / 2]) / 2,
                     .min_us = 1e3 * ms[0],
                     .max_us = 1e3 * ms[runs - 1],
                     .runs = runs};
}

static bool measure(bench *b, tt_timing *timing) {
  float estimate, ms[MAX_RUNS];
  nanosleep(&(struct timespec){.tv_nsec = REST_MS * 1000000L}, NULL);
  if (!estimate_ms(b, &estimate))
    return false;
  int runs = TT_MIN(TT_MAX(MIN_RUNS, (int)(MEASURE_MS / estimate)), MAX_RUNS);
  bool ok = create_events(b, 2 * runs);
  for (int i = 0; ok && i < TT_MAX(1, (int)(WARM_UP_MS / estimate)); i++)
    ok = run(b);
  for (int i = 0; ok && i < runs; i++)
    ok = clear_cache(b) && record(b, 2 * i) && run(b) && record(b, 2 * i + 1);
  ok = ok && finish(b);
  for (int i = 0; ok && i < runs; i++)
    ok = elapsed_ms(b, 2 * i, &ms[i]);
  if (!ok)
    return false;
  *timing = tt_timing_of(ms, runs);
  return true;
}

bool tt_runtime_time(tt_runtime *r, bool (*queue)(void *data, tt_error *error), void *data, tt_timing *timing,
                     tt_error *error) {
  bench b = {r, queue, data, .error = error};
  bool ok = r->calls->allocate(r, CLEARED_BYTES, &b.cleared, error) && measure(&b, timing);
  for (int i = 0; i < arrlen(b.events); i++)
    r->calls->destroy_event(r, b.events[i]);
  if (b.cleared)
    r->calls->free(r, b.cleared);
  arrfree(b.events);
  return ok;
}

typedef struct one_launch {
  tt_runtime *r;
  tt_prepared_launch launch;
} one_launch;

static bool queue_launch(void *data, tt_error *error) {
  one_launch *one = data;
  return tt_runtime_queue(one->r, &one->launch, NULL, error);
}

bool tt_runtime_benchmark(tt_loaded_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, tt_timing *timing,
                          tt_error *error) {
  tt_arena arena = {0};
  one_launch one = {.r = kernel->runtime};
  bool ok = tt_runtime_prepare(&arena, kernel, grid, arguments, &one.launch, error) &&
            tt_runtime_time(one.r, queue_launch, &one, timing, error);
  if (ok)
    timing->symbol = one.launch.variant->symbol;
  tt_arena_free(&arena);
  return ok;
}
