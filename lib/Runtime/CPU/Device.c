// What the host's side of a GPU's program calls. Each passes on to tt/Runtime/Offload.h, one thread at a time.

#include "State.h"

#include <string.h>

void tt_cpu_attach(tt_cpu *cpu, tt_offload *offload) { cpu->offload = offload; }

/// NULL after a failure, which it has recorded. In either case `leave` follows.
static tt_offload *enter(tt_cpu_thread *thread) {
  pthread_mutex_lock(&thread->cpu->runner_lock);
  if (!thread->cpu->offload)
    tt_cpu_fail(thread, "this program needs a GPU");
  return thread->cpu->offload;
}

static void leave(tt_cpu_thread *thread, bool ok, const tt_error *error) {
  if (!ok)
    tt_cpu_fail(thread, error->message);
  pthread_mutex_unlock(&thread->cpu->runner_lock);
}

void tt_note_allocation(tt_cpu_thread *thread, void *memory, int64_t size) {
  tt_error error;
  leave(thread, tt_offload_allocate(enter(thread), memory, (size_t)size, false, &error), &error);
}

void tt_note_free(tt_cpu_thread *thread, void *memory) {
  tt_offload_free(enter(thread), memory);
  leave(thread, true, NULL);
}

void *tt_cpu_allocate_on_device(tt_cpu_thread *thread, int64_t size, const char *user) {
  void *memory = tt_cpu_allocate(thread, size, 0);
  tt_error error, reason;
  tt_offload *o = enter(thread);
  bool ok = !o || !memory || tt_offload_allocate(o, memory, (size_t)size, true, &reason) ||
            tt_fail(&error, "in gpu.alloc%s%s: %s", *user ? " for @" : "", user, reason.message);
  leave(thread, ok, &error);
  return o && ok ? memory : NULL;
}

void tt_cpu_access(tt_cpu_thread *thread, const uint64_t *array, int64_t writes) {
  tt_host_value value;
  tt_read_argument(array, &value);
  tt_error error;
  if (thread->cpu->offload)
    leave(thread, tt_offload_access(enter(thread), &value, writes, &error), &error);
}

void tt_cpu_transfer(tt_cpu_thread *thread, const uint64_t *arrays) {
  tt_host_value to, from;
  tt_read_argument(tt_read_argument(arrays, &to), &from);
  tt_error error;
  tt_offload *o = enter(thread);
  leave(thread, !o || tt_offload_copy(o, &to, &from, &error), &error);
}

void tt_cpu_launch(tt_cpu_thread *thread, const char *kernel, int64_t programs, int64_t inputs, int64_t count,
                   const uint64_t *arguments) {
  tt_host_value *values = NULL;
  for (int64_t i = 0; i < count; i++)
    arguments = tt_read_argument(arguments, arraddnptr(values, 1));
  tt_error error;
  tt_offload *o = enter(thread);
  leave(thread, !o || tt_offload_launch(o, kernel, programs, (int)inputs, (int)count, values, &error), &error);
  arrfree(values);
}

void tt_cpu_launch_threads(tt_cpu_thread *thread, const char *kernel, const uint64_t *shape_words, int64_t count,
                           const uint64_t *words) {
  tt_launch_shape shape;
  memcpy(&shape, shape_words, sizeof shape);
  tt_offload_argument *arguments = NULL;
  for (int64_t i = 0; i < count; i++) {
    tt_offload_argument argument = {0};
    words = tt_read_argument(words, &argument.value);
    if (argument.value.sizes) {
      argument.is_written = *words++;
      words = tt_read_argument(words, &argument.whole);
    }
    arrput(arguments, argument);
  }
  tt_error error;
  tt_offload *o = enter(thread);
  leave(thread, !o || tt_offload_launch_threads(o, kernel, &shape, (int)count, arguments, &error), &error);
  arrfree(arguments);
}

void tt_cpu_begin_task(tt_cpu_thread *thread, int64_t count, const uint64_t *tokens) {
  tt_error error;
  tt_offload *o = enter(thread);
  leave(thread, !o || tt_offload_begin_task(o, (int)count, tokens, &error), &error);
}

uint64_t tt_cpu_end_task(tt_cpu_thread *thread) {
  uint64_t token = 0;
  tt_error error;
  tt_offload *o = enter(thread);
  leave(thread, !o || tt_offload_end_task(o, &token, &error), &error);
  return token;
}

void tt_cpu_wait(tt_cpu_thread *thread) {
  tt_error error;
  tt_offload *o = enter(thread);
  leave(thread, !o || tt_offload_wait(o, &error), &error);
}
