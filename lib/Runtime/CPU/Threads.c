// Parallel loops. The caller publishes a job and works on it, and workers join as they notice it. The caller waits only
// for those that joined, so a worker that is asleep or has no core delays nothing.

#include "State.h"

#include "tt/Support/Clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OPEN = 1, MEMBER = 2, MOST_AT_ONCE = 4096, POLLS_PER_YIELD = 64, RUNS = 4 };
static const double spin_seconds = 1e-3; // then an idle worker sleeps

/// Takes one in `shares` of the iterations that are left, again and again.
static void take_runs(tt_cpu_thread *thread, _Atomic int64_t *next, int64_t end, int64_t shares) {
  const job *j = &thread->cpu->job;
  int64_t begin = atomic_load(next);
  while (begin < end && !thread->cpu->failed) {
    int64_t length = 1 + (end - begin - 1) / shares;
    if (atomic_compare_exchange_weak(next, &begin, begin + length)) {
      j->task(thread, j->context, begin, begin + length);
      begin = atomic_load(next);
    }
  }
}

static int64_t start_of_part(const tt_cpu *cpu, int part) {
  return cpu->job.count / cpu->thread_count * part + TT_MIN(cpu->job.count % cpu->thread_count, part);
}

/// With a part of its own, a thread reads memory in order, and meets again what it wrote in the loop before.
static void take_iterations(tt_cpu_thread *thread) {
  tt_cpu *cpu = thread->cpu;
  tt_cpu_schedule schedule = cpu->job.schedule;
  if (schedule != TT_CPU_IN_PARTS)
    take_runs(thread, &cpu->next, cpu->job.count, schedule == TT_CPU_IN_RUNS ? RUNS * cpu->thread_count : INT64_MAX);
  for (int i = 0; schedule == TT_CPU_IN_PARTS && i < cpu->thread_count; i++) {
    int part = (int)(thread - cpu->threads + i) % cpu->thread_count;
    take_runs(thread, &cpu->threads[part].next, start_of_part(cpu, part + 1), RUNS);
  }
}

static void await_job(tt_cpu *cpu, unsigned seen) {
  double deadline = tt_seconds() + spin_seconds;
  while (cpu->serial == seen) {
    if (tt_seconds() < deadline) {
      sched_yield();
      continue;
    }
    cpu->sleepers++;
    syscall(SYS_futex, &cpu->serial, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    cpu->sleepers--;
  }
}

static void announce(tt_cpu *cpu) {
  cpu->serial++;
  if (cpu->sleepers)
    syscall(SYS_futex, &cpu->serial, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static bool join_crew(tt_cpu *cpu) {
  for (unsigned crew = cpu->crew; crew & OPEN;)
    if (atomic_compare_exchange_weak(&cpu->crew, &crew, crew + MEMBER))
      return true;
  return false;
}

static void *work(void *data) {
  tt_cpu_thread *thread = data;
  tt_cpu *cpu = thread->cpu;
  thread->in_parallel = true;
  for (unsigned seen = cpu->serial; !cpu->closing; seen = cpu->serial) {
    if (join_crew(cpu)) {
      take_iterations(thread);
      cpu->crew -= MEMBER;
    }
    await_job(cpu, seen);
  }
  return NULL;
}

/// If the system gives fewer threads, those do the work.
static void start_workers(tt_cpu *cpu) {
  while (cpu->started < cpu->thread_count &&
         !pthread_create(&cpu->threads[cpu->started].handle, NULL, work, &cpu->threads[cpu->started]))
    cpu->started++;
}

void tt_stop_workers(tt_cpu *cpu) {
  cpu->closing = true;
  announce(cpu);
  for (int i = 1; i < cpu->started; i++)
    pthread_join(cpu->threads[i].handle, NULL);
}

static void *work_once(void *thread) {
  take_iterations(thread);
  return NULL;
}

/// Iterations that wait for later ones each need a thread.
static void run_all_at_once(tt_cpu_thread *caller) {
  tt_cpu *cpu = caller->cpu;
  int64_t count = cpu->job.count, started = 0;
  tt_cpu_thread *threads = count <= MOST_AT_ONCE ? aligned_alloc(CACHE_LINE, sizeof *threads * (size_t)count) : NULL;
  for (; threads && started < count; started++) {
    threads[started] = (tt_cpu_thread){.cpu = cpu, .in_parallel = true};
    if (pthread_create(&threads[started].handle, NULL, work_once, &threads[started]))
      break;
  }
  if (started < count)
    tt_cpu_fail(caller, "a cooperative launch needs a thread for each program, and can have at most 4096");
  for (int64_t i = 0; i < started; i++) {
    pthread_join(threads[i].handle, NULL);
    tt_release_memory(&threads[i]);
  }
  free(threads);
}

void tt_cpu_parallel(tt_cpu_thread *thread, tt_cpu_task *task, const uint64_t *context, int64_t count,
                     int64_t schedule) {
  tt_cpu *cpu = thread->cpu;
  if (thread->in_parallel || count < 2 || (cpu->thread_count == 1 && schedule != TT_CPU_ALL_AT_ONCE)) {
    if (count > 0)
      task(thread, context, 0, count);
    if (!thread->in_parallel) // orders non-temporal stores, as the atomic updates of `crew` do below
      atomic_thread_fence(memory_order_seq_cst);
    return;
  }
  cpu->job = (job){task, context, count, (tt_cpu_schedule)schedule};
  cpu->next = 0;
  if (schedule == TT_CPU_ALL_AT_ONCE) {
    run_all_at_once(thread);
    return;
  }
  for (int i = 0; schedule == TT_CPU_IN_PARTS && i < cpu->thread_count; i++)
    atomic_store_explicit(&cpu->threads[i].next, start_of_part(cpu, i), memory_order_relaxed);
  start_workers(cpu);
  cpu->crew = OPEN;
  announce(cpu);
  thread->in_parallel = true;
  take_iterations(thread);
  thread->in_parallel = false;
  cpu->crew -= OPEN;
  while (cpu->crew)
    sched_yield();
}

int64_t tt_cpu_poll(tt_cpu_thread *thread) {
  if (++thread->polls % POLLS_PER_YIELD == 0)
    sched_yield();
  return thread->cpu->failed;
}
