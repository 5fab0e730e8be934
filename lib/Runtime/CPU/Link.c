// Links one ELF object into this process: position-independent code of the small model, as tt-translate makes it.
// The system's loader takes only shared objects, and LLVM's would cost a program that only runs code a library of
// 70 MB, and 15 MB of memory. Relocations are those of the x86-64 psABI and of "ELF for the Arm 64-bit Architecture".

#include "tt/Runtime/Load.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CANNOT_LOAD "cannot load the machine code: "

/// Every symbol has one near the code, since its own address may be too far for an instruction.
typedef struct stub {
  uint64_t address; // serves as its entry in the global offset table
  uint32_t jump[2]; // to that address
} stub;

#ifdef __aarch64__
enum { MACHINE = EM_AARCH64 };
static const stub jump_stub = {0, {0x58ffffd0, 0xd61f0200}}; // ldr x16, .-8; br x16
#else
enum { MACHINE = EM_X86_64 };
static const stub jump_stub = {0, {0xfff225ff, 0xccccffff}}; // jmp *-14(%rip)
#endif

enum { CODE, CONSTANTS, DATA, SEGMENTS };
enum { MOST_ALIGNMENT = 1 << 30, ARM_PAGE = 4096, X86_64_CODE_4_GOTPCRELX = 43 };
static const uint64_t most_bytes = UINT64_C(1) << 46;

struct tt_cpu_object {
  tt_arena arena;
  void *mapping, *libraries;
  size_t mapped_size;
  tt_cpu_symbol *exports; // ends with a NULL name
};

typedef struct linker {
  tt_cpu_object *object;
  tt_error *error;
  const char *file;
  size_t file_size, section_count, symbol_count;
  Elf64_Shdr *sections; // once they are placed, sh_addr counts from `base`
  const Elf64_Shdr *symbols;
  char *base;
  stub *stubs;
  uint64_t starts[SEGMENTS + 1];
} linker;

static bool malformed(const linker *l) { return tt_fail(l->error, CANNOT_LOAD "its object is malformed"); }
static bool is_in_file(const linker *l, uint64_t offset, uint64_t size) {
  return offset <= l->file_size && size <= l->file_size - offset;
}

static bool read_sections(linker *l) {
  Elf64_Ehdr header;
  if (!is_in_file(l, 0, sizeof header))
    return malformed(l);
  memcpy(&header, l->file, sizeof header);
  l->section_count = header.e_shnum;
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_REL ||
      !is_in_file(l, header.e_shoff, l->section_count * sizeof(Elf64_Shdr)))
    return malformed(l);
  if (header.e_machine != MACHINE)
    return tt_fail(l->error, "this code is for another family of processors: compile it again here");
  l->sections = tt_arena_copy(&l->object->arena, l->file + header.e_shoff, l->section_count * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr *s = l->sections; s < l->sections + l->section_count; s++) {
    if (s->sh_type == SHT_NOBITS ? s->sh_size > most_bytes : !is_in_file(l, s->sh_offset, s->sh_size))
      return malformed(l);
    if (s->sh_addralign > MOST_ALIGNMENT || s->sh_addralign & (s->sh_addralign - 1))
      return malformed(l);
    l->symbols = s->sh_type == SHT_SYMTAB ? s : l->symbols;
  }
  if (!l->symbols || l->symbols->sh_link >= l->section_count || l->sections[l->symbols->sh_link].sh_type != SHT_STRTAB)
    return malformed(l);
  l->symbol_count = l->symbols->sh_size / sizeof(Elf64_Sym);
  return true;
}

/// -1 for a section that is not loaded.
static int segment_of(const Elf64_Shdr *s) {
  return !(s->sh_flags & SHF_ALLOC)    ? -1
         : s->sh_flags & SHF_EXECINSTR ? CODE
         : s->sh_flags & SHF_WRITE     ? DATA
                                       : CONSTANTS;
}

static uint64_t aligned(uint64_t at, uint64_t alignment) { return at + -at % alignment; }

/// The stubs come first, and each segment starts a page.
static bool place_sections(linker *l) {
  uint64_t page = (uint64_t)getpagesize(), alignment = page, end = l->symbol_count * sizeof(stub);
  for (int segment = 0; segment < SEGMENTS; segment++) {
    for (Elf64_Shdr *s = l->sections; s < l->sections + l->section_count; s++)
      if (segment_of(s) == segment) {
        s->sh_addr = aligned(end, TT_MAX(s->sh_addralign, 1));
        end = s->sh_addr + s->sh_size;
        alignment = TT_MAX(alignment, s->sh_addralign);
      }
    l->starts[segment + 1] = end = aligned(end, page);
  }
  char *mapping = mmap(NULL, end + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return tt_fail(l->error, CANNOT_LOAD "%s", strerror(errno));
  l->object->mapping = mapping;
  l->object->mapped_size = end + alignment;
  l->base = mapping + -(uintptr_t)mapping % alignment;
  l->stubs = (stub *)l->base;
  for (const Elf64_Shdr *s = l->sections; s < l->sections + l->section_count; s++)
    if (segment_of(s) >= 0 && s->sh_type != SHT_NOBITS)
      memcpy(l->base + s->sh_addr, l->file + s->sh_offset, s->sh_size);
  return true;
}

static void *look_up(const tt_cpu_symbol *symbols, const char *name) {
  while (symbols->name && strcmp(symbols->name, name) != 0)
    symbols++;
  return (void *)symbols->address;
}

static bool resolve_symbols(linker *l, const tt_cpu_symbol *given) {
  tt_cpu_object *o = l->object;
  const Elf64_Shdr *strings = &l->sections[l->symbols->sh_link];
  const char *names = tt_arena_string(&o->arena, l->file + strings->sh_offset, strings->sh_size);
  tt_cpu_symbol *next_export = o->exports = TT_NEW_ARRAY(&o->arena, tt_cpu_symbol, l->symbol_count + 1);
  if (!(o->libraries = dlopen(LIBM_SO, RTLD_LAZY))) // with the C library, which it needs
    return tt_fail(l->error, CANNOT_LOAD "%s", dlerror());
  for (size_t i = 1; i < l->symbol_count; i++) {
    Elf64_Sym symbol;
    memcpy(&symbol, l->file + l->symbols->sh_offset + i * sizeof symbol, sizeof symbol);
    if (symbol.st_name > strings->sh_size)
      return malformed(l);
    const char *name = names + symbol.st_name;
    uintptr_t address = 0;
    if (symbol.st_shndx == SHN_UNDEF) {
      address = (uintptr_t)(look_up(given, name) ? look_up(given, name) : dlsym(o->libraries, name));
      if (!address)
        return tt_fail(l->error, CANNOT_LOAD "nothing defines %s", name);
    } else if (symbol.st_shndx < l->section_count) {
      address = (uintptr_t)l->base + l->sections[symbol.st_shndx].sh_addr + symbol.st_value;
      if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL)
        *next_export++ = (tt_cpu_symbol){name, (void (*)(void))address};
    }
    l->stubs[i] = jump_stub;
    l->stubs[i].address = address;
  }
  return true;
}

static bool fits(uint64_t value, int bits) { return (value + (UINT64_C(1) << (bits - 1))) >> bits == 0; }

/// Puts the low `bits` of a value into the word at `place`, from bit `first` on.
static void insert(char *place, uint64_t value, int bits, int first) {
  uint32_t word, mask = (uint32_t)((UINT64_C(1) << bits) - 1) << first;
  memcpy(&word, place, sizeof word);
  word = (word & ~mask) | ((uint32_t)value << first & mask);
  memcpy(place, &word, sizeof word);
}

static bool insert_distance(const linker *l, char *place, uint64_t distance, int bits, int dropped) {
  insert(place, distance >> dropped, bits, 0);
  return fits(distance, bits + dropped) || tt_fail(l->error, CANNOT_LOAD "its code or its globals are too large");
}

/// For `adrp`, whose 21 bits lie in two fields.
static bool insert_pages(const linker *l, char *place, uint64_t target) {
  uint64_t pages = target / ARM_PAGE - (uintptr_t)place / ARM_PAGE;
  insert(place, pages, 2, 29);
  insert(place, pages >> 2, 19, 5);
  return fits(pages, 21) || tt_fail(l->error, CANNOT_LOAD "its code or its globals are too large");
}

static bool insert_page_offset(char *place, uint64_t target, int log2_bytes) {
  insert(place, target % ARM_PAGE >> log2_bytes, 12, 10);
  return true;
}

static bool relocate(const linker *l, const Elf64_Shdr *section, const Elf64_Rela *r) {
  unsigned type = ELF64_R_TYPE(r->r_info);
  bool is_wide = type == R_X86_64_64 || type == R_AARCH64_ABS64;
  if (ELF64_R_SYM(r->r_info) >= l->symbol_count || r->r_offset > section->sh_size ||
      section->sh_size - r->r_offset < (is_wide ? sizeof(uint64_t) : sizeof(uint32_t)))
    return malformed(l);
  const stub *s = &l->stubs[ELF64_R_SYM(r->r_info)];
  char *place = l->base + section->sh_addr + r->r_offset;
  uint64_t addend = (uint64_t)r->r_addend, here = (uintptr_t)place, target = s->address + addend;
  uint64_t entry = (uintptr_t)&s->address + addend;
  uint64_t callee = s->address - (uintptr_t)l->base < l->starts[SEGMENTS] ? target : (uintptr_t)s->jump + addend;
  switch (type) {
  case R_X86_64_64:
  case R_AARCH64_ABS64: memcpy(place, &target, sizeof target); return true;
  case R_X86_64_PC32:
  case R_AARCH64_PREL32: return insert_distance(l, place, target - here, 32, 0);
  case R_X86_64_PLT32: return insert_distance(l, place, callee - here, 32, 0);
  case R_X86_64_GOTPCREL:
  case R_X86_64_GOTPCRELX:
  case R_X86_64_REX_GOTPCRELX:
  case X86_64_CODE_4_GOTPCRELX: return insert_distance(l, place, entry - here, 32, 0);
  case R_AARCH64_CALL26:
  case R_AARCH64_JUMP26: return insert_distance(l, place, callee - here, 26, 2);
  case R_AARCH64_ADR_PREL_PG_HI21: return insert_pages(l, place, target);
  case R_AARCH64_ADR_GOT_PAGE: return insert_pages(l, place, entry);
  case R_AARCH64_LD64_GOT_LO12_NC: return insert_page_offset(place, entry, 3);
  case R_AARCH64_ADD_ABS_LO12_NC:
  case R_AARCH64_LDST8_ABS_LO12_NC: return insert_page_offset(place, target, 0);
  case R_AARCH64_LDST16_ABS_LO12_NC: return insert_page_offset(place, target, 1);
  case R_AARCH64_LDST32_ABS_LO12_NC: return insert_page_offset(place, target, 2);
  case R_AARCH64_LDST64_ABS_LO12_NC: return insert_page_offset(place, target, 3);
  case R_AARCH64_LDST128_ABS_LO12_NC: return insert_page_offset(place, target, 4);
  default: return tt_fail(l->error, CANNOT_LOAD "it has a relocation of the unknown type %u", type);
  }
}

static bool relocate_sections(const linker *l) {
  for (const Elf64_Shdr *s = l->sections; s < l->sections + l->section_count; s++) {
    if (s->sh_type != SHT_RELA)
      continue;
    if (s->sh_info >= l->section_count)
      return malformed(l);
    const Elf64_Shdr *section = &l->sections[s->sh_info];
    for (size_t i = 0; segment_of(section) >= 0 && i < s->sh_size / sizeof(Elf64_Rela); i++) {
      Elf64_Rela r;
      memcpy(&r, l->file + s->sh_offset + i * sizeof r, sizeof r);
      if (!relocate(l, section, &r))
        return false;
    }
  }
  return true;
}

static bool protect(const linker *l) {
  __builtin___clear_cache(l->base, l->base + l->starts[CONSTANTS]);
  return (!mprotect(l->base, l->starts[CONSTANTS], PROT_READ | PROT_EXEC) &&
          !mprotect(l->base + l->starts[CONSTANTS], l->starts[DATA] - l->starts[CONSTANTS], PROT_READ)) ||
         tt_fail(l->error, CANNOT_LOAD "%s", strerror(errno));
}

tt_cpu_object *tt_link_object(const void *bytes, size_t size, const tt_cpu_symbol *symbols, tt_error *error) {
  tt_arena arena = {0};
  linker l = {.object = TT_NEW(&arena, tt_cpu_object), .error = error, .file = bytes, .file_size = size};
  l.object->arena = arena;
  if (read_sections(&l) && place_sections(&l) && resolve_symbols(&l, symbols) && relocate_sections(&l) && protect(&l))
    return l.object;
  tt_unload_object(l.object);
  return NULL;
}

void *tt_find_in_object(const tt_cpu_object *object, const char *name, tt_error *error) {
  void *address = look_up(object->exports, name);
  if (!address)
    tt_fail(error, CANNOT_LOAD "it does not define %s", name);
  return address;
}

void tt_unload_object(tt_cpu_object *object) {
  if (object->mapping)
    munmap(object->mapping, object->mapped_size);
  if (object->libraries)
    dlclose(object->libraries);
  tt_arena arena = object->arena;
  tt_arena_free(&arena);
}
