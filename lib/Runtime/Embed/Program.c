// Programs, and the description of their entries.

#include "Site.h"

#include "tt/Support/Spelling.h"

const char *tt_version(void) { return TT_VERSION; }

static tt_slot slot_of(tt_arena *arena, tt_slot_kind kind, tt_scalar_type type, bool is_unsigned) {
  const char *name = !type.width                 ? ""
                     : type.format == TT_INTEGER ? tt_arena_printf(arena, "%si%d", is_unsigned ? "u" : "", type.width)
                                                 : tt_float_spelling(type.format);
  return (tt_slot){.kind = kind, .type = name, .bits = type.width, .divisibility = 1};
}

static tt_slot value_slot(tt_arena *arena, const tt_value_type *value) {
  tt_slot slot =
      slot_of(arena, value->form == TT_FORM_NUMBER ? TT_SLOT_NUMBER : TT_SLOT_TENSOR, value->type, value->is_unsigned);
  if (value->is_complex) {
    slot.type = tt_arena_printf(arena, "complex<%s>", slot.type);
    slot.bits *= 2;
  }
  int64_t *shape = TT_NEW_ARRAY(arena, int64_t, value->rank);
  for (int d = 0; d < value->rank; d++)
    shape[d] = TT_MAX(value->shape[d], -1);
  slot.shape = shape;
  slot.rank = value->form == TT_FORM_UNRANKED_MEMREF ? -1 : value->rank;
  return slot;
}

static void describe_function(tt_arena *arena, tt_program_item *item) {
  const tt_host_function *f = item->function;
  item->entry = (tt_entry){.name = f->name, .parameter_count = f->parameter_count, .result_count = f->result_count};
  tt_slot *slot = item->slots = TT_NEW_ARRAY(arena, tt_slot, f->parameter_count + f->result_count);
  for (int i = 0; i < f->parameter_count; i++)
    *slot++ = value_slot(arena, &f->parameters[i]);
  for (int i = 0; i < f->result_count; i++)
    *slot++ = value_slot(arena, &f->results[i]);
}

static void describe_kernel(tt_arena *arena, tt_program_item *item) {
  static const tt_slot_kind kinds[] = {[TT_PARAMETER_SCALAR] = TT_SLOT_NUMBER,
                                       [TT_PARAMETER_POINTER] = TT_SLOT_POINTER,
                                       [TT_PARAMETER_DESCRIPTOR] = TT_SLOT_DESCRIPTOR};
  const tt_kernel *kernel = item->kernel;
  item->entry = (tt_entry){.name = kernel->name, .is_kernel = true, .parameter_count = kernel->parameter_count};
  for (int i = 0; i < kernel->variant_count; i++) {
    int programs = TT_MAX(kernel->variants[i].most_packed, 1);
    item->entry.threads = TT_MAX(item->entry.threads, programs * kernel->variants[i].threads);
    item->entry.shared_bytes = TT_MAX(item->entry.shared_bytes, programs * kernel->variants[i].shared_bytes);
  }
  item->slots = TT_NEW_ARRAY(arena, tt_slot, kernel->parameter_count);
  for (int i = 0; i < kernel->parameter_count; i++) {
    const tt_parameter *parameter = &kernel->parameters[i];
    item->slots[i] = slot_of(arena, kinds[parameter->kind], parameter->type, false);
    item->slots[i].divisibility = parameter->divisibility;
    item->slots[i].rank = parameter->rank;
  }
}

static const tt_kernel *kernel_in(const tt_binary *binary, const char *name) {
  for (int i = 0; i < binary->kernel_count; i++)
    if (!strcmp(binary->kernels[i].name, name))
      return &binary->kernels[i];
  return NULL;
}

const tt_kernel *tt_find_kernel(const tt_target_code *code, const char *name, const tt_binary **binary) {
  const tt_kernel *kernel = NULL;
  for (int i = 0; !kernel && i < code->binary_count; i++)
    kernel = kernel_in(*binary = &code->binaries[i], name);
  return kernel;
}

/// The kernels of a program with functions are theirs to launch.
static bool list_items(tt_program *p, tt_error *error) {
  const tt_package *package = p->package;
  const tt_target_code *code = package->codes;
  tt_program_item *items = NULL;
  bool ok = true;
  for (int i = 0; ok && i < package->function_count; i++) {
    const tt_host_function *f = &package->functions[i];
    arrput(items, ((tt_program_item){.function = f}));
    ok = code->host && (!f->is_kernel || (arrlast(items).kernel = kernel_in(code->host, f->name)));
  }
  for (int b = 0; !package->function_count && b < code->binary_count; b++)
    for (int i = 0; i < code->binaries[b].kernel_count; i++)
      arrput(items, ((tt_program_item){.kernel = &code->binaries[b].kernels[i]}));
  p->item_count = (int)arrlen(items);
  p->items = tt_arena_copy(&p->arena, items, sizeof *items * arrlenu(items));
  arrfree(items);
  for (int i = 0; ok && i < p->item_count; i++) {
    p->items[i].program = p;
    p->items[i].number = i;
    (p->items[i].kernel ? describe_kernel : describe_function)(&p->arena, &p->items[i]);
  }
  return ok || tt_fail(error, "the program is malformed: a function has no code");
}

/// The CPU's target goes on with its extensions.
static const char *list_targets(tt_arena *arena, const tt_package *package) {
  const char *list = "";
  for (const tt_target_code *code = package->codes; code < package->codes + package->code_count; code++) {
    const char *target = (code->binary_count ? code->binaries : code->host)->target;
    list = tt_arena_printf(arena, "%s%s%.*s", list, *list ? "," : "", (int)strcspn(target, "+"), target);
  }
  return list;
}

tt_program *tt_program_create(tt_arena *arena, const tt_package *package, tt_error *error) {
  tt_program *p = TT_NEW(arena, tt_program);
  p->package = package;
  p->target = list_targets(arena, package);
  p->arena = *arena;
  *arena = (tt_arena){0};
  pthread_mutex_init(&p->lock, NULL);
  if (list_items(p, error))
    return p;
  tt_program_free(p);
  return NULL;
}

tt_program *tt_program_load(const void *bytes, size_t size, tt_error *error) {
  tt_arena arena = {0};
  const tt_package *package = tt_package_read(&arena, bytes, size, error);
  tt_program *p = package ? tt_program_create(&arena, package, error) : NULL;
  tt_arena_free(&arena);
  if (p)
    p->bytes = tt_arena_copy(&p->arena, bytes, p->size = size);
  return p;
}

tt_program *tt_program_link(tt_program **once, const void *bytes, size_t size, const tt_linked_code *code,
                            tt_error *error) {
  tt_program *first = __atomic_load_n(once, __ATOMIC_ACQUIRE), *p;
  if (first || !(p = tt_program_load(bytes, size, error)))
    return first;
  int count = 0;
  while (code[count])
    count++;
  p->linked = tt_arena_copy(&p->arena, code, sizeof *code * (size_t)count);
  if (count != p->package->function_count)
    tt_fail(error, "the program has %d functions, and %d were linked", p->package->function_count, count);
  else if (__atomic_compare_exchange_n(once, &first, p, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return p;
  tt_program_free(p);
  return first;
}

void tt_program_free(tt_program *p) {
  if (!p)
    return;
  tt_close_sites(p);
  tt_cpu_stream_free(p->own_stream);
  if (p->engine)
    p->engine->free(p);
  pthread_mutex_destroy(&p->lock);
  tt_arena arena = p->arena;
  tt_arena_free(&arena);
}

const void *tt_program_bytes(const tt_program *p, size_t *size) {
  *size = p->size;
  return p->bytes;
}

const char *tt_program_target(const tt_program *p) { return p->target; }

const char *tt_program_assembly(const tt_program *p) {
  return p->package->codes->binary_count ? p->package->codes->binaries->assembly : "";
}

const tt_entry *tt_program_entry(const tt_program *p, int index) {
  return index >= 0 && index < p->item_count ? &p->items[index].entry : NULL;
}

const tt_slot *tt_entry_parameter(const tt_entry *entry, int index) {
  return index >= 0 && index < entry->parameter_count ? &((const tt_program_item *)entry)->slots[index] : NULL;
}

const tt_slot *tt_entry_result(const tt_entry *entry, int index) {
  const tt_slot *results = ((const tt_program_item *)entry)->slots + entry->parameter_count;
  return index >= 0 && index < entry->result_count ? &results[index] : NULL;
}

const tt_entry *tt_program_find(const tt_program *p, const char *name, tt_error *error) {
  if (!name && p->item_count == 1)
    return &p->items->entry;
  name = name ? name : "main";
  for (int i = 0; i < p->item_count; i++)
    if (!strcmp(p->items[i].entry.name, name))
      return &p->items[i].entry;
  tt_text list = {0};
  tt_text_puts(&list, p->item_count ? "choose among " : "the program has no public function");
  for (int i = 0; i < p->item_count; i++)
    tt_text_printf(&list, "%s%s", i ? ", " : "", p->items[i].entry.name);
  tt_fail(error, "there is no entry '%s': %s", name, list.chars);
  tt_text_free(&list);
  return NULL;
}
