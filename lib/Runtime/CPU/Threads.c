// Parallel loops. The caller publishes a job and works on it, and workers join as they notice it. The caller waits only
// for those that joined, so a worker that is asleep or has no core delays nothing. Iterations are handed out in order.

#include "State.h"

#include "tt/Support/Clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OPEN = 1, MEMBER = 2, MOST_AT_ONCE = 4096, POLLS_PER_YIELD = 64 };
static const double spin_seconds = 1e-3; // then an idle worker sleeps

static void take_iterations(tt_cpu_thread *thread) {
  tt_cpu *cpu = thread->cpu;
  const job *j = &cpu->job;
  int64_t begin = atomic_load(&cpu->next);
  while (begin < j->count && !cpu->failed) {
    int64_t length = j->schedule == TT_CPU_IN_RUNS ? 1 + (j->count - begin - 1) / (4 * cpu->thread_count) : 1;
    if (atomic_compare_exchange_weak(&cpu->next, &begin, begin + length)) {
      j->task(thread, j->context, begin, begin + length);
      begin = atomic_load(&cpu->next);
    }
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
    return;
  }
  cpu->job = (job){task, context, count, (tt_cpu_schedule)schedule};
  cpu->next = 0;
  if (schedule == TT_CPU_ALL_AT_ONCE) {
    run_all_at_once(thread);
    return;
  }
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
