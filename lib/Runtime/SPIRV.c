// The parts of running SPIR-V that do not depend on the API.

#include "tt/Runtime/SPIRV.h"

#include <inttypes.h>
#include <string.h>

static tt_spirv_runtime *as_spirv(tt_runtime *r) { return (tt_spirv_runtime *)r; }

void *tt_spirv_runtime_create(const tt_vendor_calls *calls, size_t size) {
  tt_spirv_runtime *s = tt_runtime_create(calls, size);
  s->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  return s;
}

/// The ids of Ponte Vecchio are those of Linux's include/drm/intel/pciids.h.
void tt_spirv_identify(tt_runtime *r, uint32_t vendor, uint32_t device) {
  bool is_pvc = vendor == 0x8086 && (device >> 4 == 0x0bd || device == 0x0b69 || device == 0x0b6e);
  r->target = is_pvc ? "pvc" : "spirv";
}

bool tt_spirv_buffer_size(tt_runtime *r, size_t *size, tt_error *error) {
  uint64_t most = as_spirv(r)->max_buffer_bytes / 4 * 4;
  if (*size > most)
    return tt_fail(error, "a buffer has %zu bytes, and this device allows %" PRIu64 " in one", *size, most);
  *size = (*size + 3) / 4 * 4;
  return true;
}

const char *tt_spirv_build_options(tt_runtime *r, const tt_binary *binary, const char *prefix, tt_error *error) {
  if (strcmp(binary->target, "spirv") != 0 && strcmp(binary->target, "pvc") != 0)
    tt_fail(error, "code for %s does not run on this device: compile it for %s", binary->target, r->target);
  else if (!binary->object_size || binary->object_size % 4)
    tt_fail(error, "the binary holds no SPIR-V module");
  else
    return tt_arena_printf(&r->arena, "%s-fp32-correctly-rounded-divide-sqrt%s", prefix,
                           strcmp(r->target, "pvc") ? "" : " -cl-intel-enable-auto-large-GRF-mode");
  return NULL;
}

bool tt_spirv_refused(tt_runtime *r, const tt_binary *binary, const char *status, const char *log, tt_error *error) {
  bool is_foreign = !strcmp(binary->target, "pvc") && strcmp(r->target, "pvc") != 0;
  size_t length = log ? strlen(log) : 0;
  while (length && log[length - 1] == '\n')
    length--;
  // Drivers warn first and fail last, so a long log loses its start.
  size_t cut = length - TT_MIN(length, sizeof error->message - 256);
  return tt_fail(error, "the driver refuses this module (%s)%s%s%s%.*s", status,
                 is_foreign ? ", which is for pvc: compile it for spirv" : "", length ? ". Its build log:\n" : "",
                 cut ? "..." : "", (int)(length - cut), length ? log + cut : "");
}

static bool clear_assertion(tt_runtime *r, tt_error *error) {
  return r->calls->clear(r, as_spirv(r)->assertion, sizeof(tt_assertion) / 4, error);
}

bool tt_spirv_accept(tt_runtime *r, const tt_variant *variant, const tt_spirv_kernel *kernel, tt_error *error) {
  uint32_t extra = kernel->parameters - (uint32_t)variant->argument_count;
  if (extra > 2)
    return tt_fail(error, "the binary is malformed: '%s' takes %u arguments, not %d", variant->symbol,
                   kernel->parameters, variant->argument_count);
  return !extra || as_spirv(r)->assertion ||
         (tt_runtime_allocate(r, sizeof(tt_assertion), &as_spirv(r)->assertion, error) && clear_assertion(r, error));
}

tt_spirv_argument tt_spirv_argument_of(tt_runtime *r, const tt_prepared_launch *launch, int index) {
  const tt_kernel *kernel = launch->kernel;
  if (index > launch->variant->argument_count)
    return (tt_spirv_argument){.size = TT_MAX((size_t)launch->variant->shared_bytes + launch->dynamic_shared_bytes, 1)};
  if (index == launch->variant->argument_count) {
    as_spirv(r)->may_have_failed = true;
    return (tt_spirv_argument){&as_spirv(r)->assertion, sizeof(uint64_t), true};
  }
  int width = kernel->steps[launch->variant->arguments[index].value].width;
  return (tt_spirv_argument){launch->arguments[index],
                             width <= 8    ? 1
                             : width <= 16 ? 2
                             : width <= 32 ? 4
                                           : 8,
                             index < kernel->parameter_count && kernel->parameters[index].kind != TT_PARAMETER_SCALAR};
}

bool tt_spirv_queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream,
                    bool (*queue)(tt_runtime *r, const tt_prepared_launch *launch, tt_error *error), tt_error *error) {
  if (stream)
    return tt_fail(error, "SPIR-V runs on a queue of the runtime's own: pass no stream");
  if (launch->cluster[0] * launch->cluster[1] * launch->cluster[2] != 1)
    return tt_fail(error, "SPIR-V has no clusters of blocks");
  size_t threads = (size_t)launch->threads[0] * launch->threads[1] * launch->threads[2];
  size_t most = ((const tt_spirv_kernel *)launch->function)->most_threads;
  if (threads > most)
    return tt_fail(error, "'%s' has blocks of %zu threads, and this device allows it %zu", launch->variant->symbol,
                   threads, most);
  pthread_mutex_lock(&as_spirv(r)->lock);
  bool ok = queue(r, launch, error) && (!r->is_shared || tt_runtime_synchronize(r, error));
  pthread_mutex_unlock(&as_spirv(r)->lock);
  return ok;
}

bool tt_spirv_check_assertions(tt_runtime *r, tt_error *error) {
  if (!as_spirv(r)->may_have_failed)
    return true;
  as_spirv(r)->may_have_failed = false;
  tt_assertion a;
  if (!r->calls->download(r, &a, as_spirv(r)->assertion, sizeof a, error))
    return false;
  return !a.failed || (clear_assertion(r, error) && tt_fail(error, "%.*s, in program (%u, %u, %u)", (int)sizeof a.text,
                                                            a.text, a.block[0], a.block[1], a.block[2]));
}
