// Calls into compiled code, and the services that it calls back for.

#include "State.h"

#include "tt/Support/Clock.h"
#include "tt/Support/Memory.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_RUNS = 5 };
static const double measure_seconds = 0.5;

static int available_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) ? CPU_SETSIZE : CPU_COUNT(&cores);
}

tt_cpu *tt_cpu_open(int threads) {
  threads = threads > 0 ? threads : available_cores();
  tt_cpu *cpu = tt_allocated(aligned_alloc(CACHE_LINE, sizeof *cpu + sizeof(tt_cpu_thread) * (size_t)threads));
  *cpu = (tt_cpu){.thread_count = threads, .started = 1, .threads = (tt_cpu_thread *)(cpu + 1)};
  pthread_mutex_init(&cpu->runner_lock, NULL);
  for (int i = 0; i < threads; i++)
    cpu->threads[i] = (tt_cpu_thread){.cpu = cpu};
  return cpu;
}

void tt_cpu_close(tt_cpu *cpu) {
  tt_stop_workers(cpu);
  for (int i = 0; i < cpu->thread_count; i++)
    tt_release_memory(&cpu->threads[i]);
  pthread_mutex_destroy(&cpu->runner_lock);
  free(cpu);
}

bool tt_cpu_call(tt_cpu *cpu, tt_cpu_entry *entry, const uint64_t *arguments, uint64_t *results, FILE *output,
                 tt_error *error) {
  tt_recycle_memory(cpu);
  for (int i = 0; i < cpu->thread_count; i++)
    memset(cpu->threads[i].functions, 0, sizeof cpu->threads[i].functions);
  cpu->runner = (tt_runner){.output = output};
  cpu->failed = false;
  entry(cpu->threads, arguments, results);
  if (cpu->failed)
    return tt_fail(error, "%s", cpu->error.message);
  return !cpu->offload || tt_offload_join(cpu->offload, error);
}

bool tt_cpu_benchmark(tt_cpu *cpu, tt_cpu_entry *entry, const uint64_t *arguments, uint64_t *results, tt_timing *timing,
                      tt_error *error) {
  FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
  float *ms = NULL;
  bool ok = tt_cpu_call(cpu, entry, arguments, results, nowhere, error);
  for (double total = 0; ok && (arrlen(ms) < MIN_RUNS || total < measure_seconds);) {
    double start = tt_seconds();
    ok = tt_cpu_call(cpu, entry, arguments, results, nowhere, error);
    double took = tt_seconds() - start;
    arrput(ms, (float)(1e3 * took));
    total += took;
  }
  if (ok)
    *timing = tt_timing_of(ms, (int)arrlen(ms));
  arrfree(ms);
  fclose(nowhere);
  return ok;
}

void tt_cpu_fail(tt_cpu_thread *thread, const char *message) {
  if (!atomic_exchange(&thread->cpu->failed, true))
    tt_fail(&thread->cpu->error, "%s", message);
}

int64_t tt_cpu_has_failed(tt_cpu_thread *thread) { return thread->cpu->failed; }

const uint64_t *tt_read_argument(const uint64_t *words, tt_host_value *value) {
  uint64_t tag = *words++;
  *value = (tt_host_value){{(tt_number_format)(tag & 0xff), (int)(tag >> 8 & 0xff)}, .is_complex = tag >> 16 & 1};
  if (!(tag >> 17)) {
    value->bits = tt_truncate_bits(*words, value->type.width);
    return words + 1;
  }
  uint64_t capacity = words[1];
  value->rank = (int)words[0];
  value->data = (void *)(uintptr_t)words[2];
  value->offset = (int64_t)words[3];
  value->sizes = (const int64_t *)words + 4;
  value->strides = value->sizes + capacity;
  return words + 4 + 2 * capacity;
}

uint64_t tt_cpu_call_runner(tt_cpu_thread *thread, const char *name, const uint64_t *arguments) {
  const tt_runner_function *function = tt_find_runner_function(name);
  tt_host_value values[TT_RUNNER_MAX_PARAMETERS];
  for (int i = 0; function->parameters[i]; i++)
    arguments = tt_read_argument(arguments, &values[i]);
  tt_error error;
  if (!tt_check_runner_call(function, values, &error)) {
    tt_cpu_fail(thread, error.message);
    return 0;
  }
  pthread_mutex_lock(&thread->cpu->runner_lock);
  uint64_t result = function->call(&thread->cpu->runner, values);
  pthread_mutex_unlock(&thread->cpu->runner_lock);
  return result;
}

void tt_cpu_printf(tt_cpu_thread *thread, const char *format, int64_t count, const uint64_t *arguments) {
  tt_host_value *values = NULL;
  for (int64_t i = 0; i < count; i++)
    arguments = tt_read_argument(arguments, arraddnptr(values, 1));
  if (!tt_print_formatted(thread->cpu->runner.output, format, (int)count, values))
    tt_cpu_fail(thread, "a format does not fit its arguments, which are numbers and addresses");
  arrfree(values);
}

void tt_cpu_libdevice(tt_cpu_thread *thread, const char *name, int64_t count, uint64_t *words) {
  __typeof__(*thread->functions) *known = &thread->functions[(uintptr_t)name / sizeof(void *) % REMEMBERED_FUNCTIONS];
  if (known->name != name)
    tt_libdevice_find(known->name = name, &known->fn);
  const uint64_t *operands[TT_LIBDEVICE_MAX_OPERANDS];
  for (int i = 0; i < known->fn.operand_count; i++)
    operands[i] = words + i * count;
  tt_libdevice_eval(&known->fn, (size_t)count, words, operands);
}

// clang-format off
#define SYMBOL(name) {#name, (void (*)(void))(name)}
const tt_cpu_symbol tt_cpu_symbols[] = {
    SYMBOL(tt_cpu_parallel), SYMBOL(tt_cpu_allocate), SYMBOL(tt_cpu_free), SYMBOL(tt_cpu_fail),
    SYMBOL(tt_cpu_has_failed), SYMBOL(tt_cpu_poll), SYMBOL(tt_cpu_copy), SYMBOL(tt_cpu_call_runner),
    SYMBOL(tt_cpu_printf), SYMBOL(tt_cpu_libdevice), SYMBOL(tt_cpu_launch), SYMBOL(tt_cpu_access),
    SYMBOL(tt_cpu_launch_threads), SYMBOL(tt_cpu_allocate_on_device), SYMBOL(tt_cpu_transfer),
    SYMBOL(tt_cpu_begin_task), SYMBOL(tt_cpu_end_task), SYMBOL(tt_cpu_wait), {0}};
// clang-format on
