// Loads a program where it is first launched. Sites and their loaded items are only ever added, so a launch finds them
// without a lock.

#include "Site.h"

#include "tt/Support/Chip.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int capability(const char *target) { return strncmp(target, "sm_", 3) ? 0 : (int)strtol(target + 3, NULL, 10); }

/// NVIDIA's driver compiles the PTX of an older chip for a newer one, unless its name ends with a letter.
static bool runs_on(const char *target, const char *device) {
  return !strcmp(target, device) || (!strcmp(target, "spirv") && !strcmp(device, "pvc")) ||
         (capability(target) && capability(target) <= capability(device) && target[strlen(target) - 1] != 'a');
}

static const tt_target_code *best_code(const tt_package *package, const char *device) {
  const tt_target_code *best = NULL;
  for (const tt_target_code *code = package->codes; code < package->codes + package->code_count; code++)
    if (code->binary_count && runs_on(code->binaries->target, device) &&
        (!best || !strcmp(best->binaries->target, "spirv") ||
         capability(code->binaries->target) > capability(best->binaries->target)))
      best = code;
  return best;
}

static tt_runtime *open_for(const char *target, tt_error *error) {
  const tt_chip *chip = tt_find_chip(target);
  if (chip)
    return (chip->vendor == TT_AMD ? tt_hip_open : chip->vendor == TT_INTEL ? tt_spirv_open : tt_cuda_open)(error);
  tt_fail(error, "this runtime does not know the target '%s'", target);
  return NULL;
}

static void add_site(tt_program *p, const tt_target_code *code, tt_runtime *gpu) {
  tt_site *site = tt_arena_alloc(&p->arena, sizeof *site + sizeof *site->loaded * (size_t)p->item_count);
  *site = (tt_site){.next = p->sites, .code = code, .gpu = gpu};
  p->sites = site;
}

bool tt_program_attach(tt_program *p, tt_runtime *gpu, tt_error *error) {
  const tt_target_code *code = best_code(p->package, gpu->target);
  if (code)
    add_site(p, code, gpu);
  return code ||
         tt_fail(error, "this program is for %s, and the device is %s: compile it for that", p->target, gpu->target);
}

static tt_site *current_site(tt_program *p) {
  tt_site *site = atomic_load_explicit(&p->sites, memory_order_acquire);
  while (site && site->gpu && site->gpu->calls->is_current && !site->gpu->calls->is_current(site->gpu))
    site = site->next;
  return site;
}

/// Of several vendors, the first whose device has code here is taken.
static tt_site *open_site(tt_program *p, tt_error *error) {
  const tt_target_code *code = p->package->codes;
  if (!code->binary_count) {
    add_site(p, code, NULL);
    return p->sites;
  }
  tt_error ignored;
  for (bool has_device = false; code < p->package->codes + p->package->code_count; code++) {
    tt_runtime *gpu = code->binary_count ? open_for(code->binaries->target, has_device ? &ignored : error) : NULL;
    if (!gpu)
      continue;
    has_device = gpu->is_shared = true;
    tt_site *site = current_site(p); // the thread may have had no context until now
    if (!site && tt_program_attach(p, gpu, error))
      return p->sites;
    tt_runtime_close(gpu);
    if (site)
      return site;
  }
  return NULL;
}

static void *load_kernel(const tt_program_item *item, tt_site *site, tt_error *error) {
  const tt_binary *binary;
  const tt_kernel *kernel = tt_find_kernel(site->code, item->entry.name, &binary);
  if (kernel && kernel->parameter_count == item->entry.parameter_count)
    return tt_runtime_load(site->gpu, binary, kernel, error);
  tt_fail(error, "the program is malformed: its targets disagree about '%s'", item->entry.name);
  return NULL;
}

static void *load_function(const tt_program_item *item, tt_site *site, tt_error *error) {
  const tt_binary *host = site->code->host;
  if (!host) {
    tt_fail(error, "the program is malformed: a function has no code");
    return NULL;
  }
  if (site->gpu && !site->offload) {
    site->offload = tt_offload_open(site->gpu, site->code->binaries);
    tt_offload_set_waiting(site->offload, false);
  }
  if (item->program->linked)
    return tt_check_processor(host->target, error) ? (void *)item->program->linked[item->number] : NULL;
  if (!site->object && !(site->object = tt_cpu_load(host, error)))
    return NULL;
  return tt_find_in_object(site->object, item->function->symbol, error);
}

void *tt_load_item(const tt_program_item *item, tt_site **found, tt_error *error) {
  tt_program *p = item->program;
  tt_site *site = current_site(p);
  void *loaded = site ? atomic_load_explicit(&site->loaded[item->number], memory_order_acquire) : NULL;
  if (!loaded) {
    pthread_mutex_lock(&p->lock);
    site = current_site(p);
    site = site ? site : open_site(p, error);
    if (site && !(loaded = site->loaded[item->number]))
      site->loaded[item->number] = loaded = (item->function ? load_function : load_kernel)(item, site, error);
    pthread_mutex_unlock(&p->lock);
  }
  *found = site;
  return loaded;
}

bool tt_prepare(const tt_entry *entry, tt_error *error) {
  const tt_program_item *item = (const tt_program_item *)entry;
  tt_site *site;
  return item->program->engine || tt_load_item(item, &site, error);
}

bool tt_entry_usage(const tt_entry *entry, tt_usage *usage, tt_error *error) {
  const tt_program_item *item = (const tt_program_item *)entry;
  *usage = (tt_usage){0};
  if (item->program->engine || item->function)
    return tt_prepare(entry, error);
  tt_site *site;
  const tt_loaded_kernel *kernel = tt_load_item(item, &site, error);
  return kernel && (!site->gpu->calls->usage || site->gpu->calls->usage(site->gpu, kernel->functions[0],
                                                                        &usage->registers, &usage->local_bytes, error));
}

void tt_close_sites(tt_program *p) {
  for (tt_site *site = p->sites; site; site = site->next) {
    if (site->offload)
      tt_offload_close(site->offload);
    if (site->stand_ins)
      munmap(site->stand_ins, site->stand_in_bytes);
    if (site->object)
      tt_unload_object(site->object);
    if (site->gpu)
      tt_runtime_close(site->gpu);
  }
}
