// The CPU's threads and memory, driven by entries written in C.

#include "tt/Runtime/CPU.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>

#include <cmocka.h>

enum { COUNT = 1000 };

typedef struct tally {
  atomic_int visits[COUNT], arrived;
  tt_cpu_task *task;
  int64_t count, schedule;
} tally;

static tally *tally_in(const uint64_t *words) { return (tally *)(uintptr_t)words[0]; }

static void launch(tt_cpu_thread *thread, const uint64_t *arguments, uint64_t *results) {
  (void)results;
  tt_cpu_parallel(thread, tally_in(arguments)->task, arguments, tally_in(arguments)->count,
                  tally_in(arguments)->schedule);
}

static bool run(tt_cpu *cpu, tally *t, tt_error *error) {
  return tt_cpu_call(cpu, launch, (uint64_t[]){(uintptr_t)t}, NULL, stdout, error);
}

static void visit(tt_cpu_thread *thread, const uint64_t *words, int64_t begin, int64_t end) {
  (void)thread;
  for (int64_t i = begin; i < end; i++)
    tally_in(words)->visits[i]++;
}

static void visit_nested(tt_cpu_thread *thread, const uint64_t *words, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; i++)
    tt_cpu_parallel(thread, visit, words, COUNT, TT_CPU_IN_RUNS);
}

static void runs_each_iteration_once(void **state) {
  (void)state;
  for (int threads = 1; threads <= 5; threads += 2) {
    tt_cpu *cpu = tt_cpu_open(threads);
    for (int count = 0; count <= COUNT; count += 1 + count / 8) {
      tally t = {.task = count % 3 ? visit : visit_nested,
                 .count = count,
                 .schedule = count % 4 == 2 ? TT_CPU_IN_PARTS : count % 2};
      assert_true(run(cpu, &t, &(tt_error){0}));
      for (int i = 0; i < COUNT; i++)
        assert_int_equal(t.visits[i], count % 3 ? i < count : count);
    }
    tt_cpu_close(cpu);
  }
}

static void wait_for_all(tt_cpu_thread *thread, const uint64_t *words, int64_t begin, int64_t end) {
  tally *t = tally_in(words);
  t->arrived += (int)(end - begin);
  while (t->arrived < t->count && !tt_cpu_poll(thread)) {
  }
}

static void runs_all_at_once(void **state) {
  (void)state;
  tt_cpu *cpu = tt_cpu_open(1);
  tt_error error;
  tally t = {.task = wait_for_all, .count = 9, .schedule = TT_CPU_ALL_AT_ONCE};
  assert_true(run(cpu, &t, &error));
  assert_int_equal(t.arrived, 9);
  t.count = 5000;
  assert_false(run(cpu, &t, &error));
  assert_non_null(strstr(error.message, "cooperative"));
  tt_cpu_close(cpu);
}

static void first_fails_others_wait(tt_cpu_thread *thread, const uint64_t *words, int64_t begin, int64_t end) {
  (void)words, (void)end;
  if (!begin)
    tt_cpu_fail(thread, "the first");
  while (!tt_cpu_poll(thread)) {
  }
  tt_cpu_fail(thread, "another");
}

static void failure_stops_waiting_threads(void **state) {
  (void)state;
  tt_cpu *cpu = tt_cpu_open(3);
  tt_error error;
  assert_false(
      run(cpu, &(tally){.task = first_fails_others_wait, .count = COUNT, .schedule = TT_CPU_ONE_BY_ONE}, &error));
  assert_string_equal(error.message, "the first");
  assert_true(run(cpu, &(tally){.task = visit, .count = COUNT}, &error));
  tt_cpu_close(cpu);
}

static void allocate(tt_cpu_thread *thread, const uint64_t *arguments, uint64_t *results) {
  for (int i = 0; i < 2; i++)
    results[i] = (uintptr_t)tt_cpu_allocate(thread, (int64_t)arguments[0], (int64_t)arguments[1]);
  for (int i = 0; i < 2 && results[i]; i++)
    memset((void *)(uintptr_t)results[i], i, arguments[0]);
  tt_cpu_free(thread, (void *)(uintptr_t)results[1]);
  results[2] = (uintptr_t)tt_cpu_allocate(thread, (int64_t)arguments[0], (int64_t)arguments[1]);
}

static void memory_is_aligned_and_reused(void **state) {
  (void)state;
  tt_cpu *cpu = tt_cpu_open(1);
  tt_error error;
  uint64_t at[3];
  for (uint64_t size = 0, alignment = 1; size < 5 << 20;
       size += 1 + size / 3, alignment = alignment % 4096 * 2 + !(alignment % 4096)) {
    assert_true(tt_cpu_call(cpu, allocate, (uint64_t[]){size, alignment}, at, stdout, &error));
    assert_int_equal((at[0] | at[1]) % TT_MAX(alignment, 64), 0);
    assert_true(at[0] + size <= at[1] || at[1] + size <= at[0]);
    assert_int_equal(at[2], at[1]);
  }
  assert_false(tt_cpu_call(cpu, allocate, (uint64_t[]){(uint64_t)-8, 1}, at, stdout, &error));
  assert_string_equal(error.message, "cannot allocate -8 bytes");
  tt_cpu_close(cpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(runs_each_iteration_once), cmocka_unit_test(runs_all_at_once),
                                     cmocka_unit_test(failure_stops_waiting_threads),
                                     cmocka_unit_test(memory_is_aligned_and_reused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
