// Reads a module's variables and functions, and one of its kernels.

#include "Machine.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_REGISTERS = 1 << 24 };

typedef struct label {
  const char *name;
  int at;
} label;

typedef struct reader {
  ptx_reader ptx;
  sim_module *module;
  program *program;
  const char *kernel, *statement;
  label *labels, *branches; // of the open scopes; a branch leaves once its label is found
} reader;

static bool accept(reader *r, char c) { return tt_ptx_accept(&r->ptx, c); }

static const char *read_word(reader *r) {
  char word[PTX_NAME];
  tt_ptx_read_word(&r->ptx, word);
  return tt_arena_string(r->ptx.arena, word, strlen(word));
}

static bool accept_directive(reader *r, const char *name) {
  const char *start = r->ptx.at;
  if (accept(r, '.') && !strcmp(read_word(r), name))
    return true;
  r->ptx.at = start;
  return false;
}

static int64_t read_number(reader *r) { return (int64_t)strtoull(r->ptx.at, (char **)&r->ptx.at, 0); }
static void skip_to(reader *r, const char *stops) { r->ptx.at += strcspn(r->ptx.at, stops); }

// Variables

typedef struct declaration {
  const char *name;
  int alignment, element_bytes, size;
} declaration;

static bool read_declaration(reader *r, declaration *d) {
  ptx_type type;
  int alignment = accept_directive(r, "align") ? (int)read_number(r) : 0;
  if (!accept(r, '.') || !tt_ptx_parse_type(read_word(r), &type))
    return false;
  *d = (declaration){read_word(r), TT_MAX(alignment, bytes_of(type)), bytes_of(type), bytes_of(type)};
  if (!accept(r, '['))
    return true;
  d->size *= (int)read_number(r);
  return accept(r, ']');
}

static bool bind_address(reader *r, const char *name, uint64_t address) {
  return tt_ptx_bind(&r->ptx, name, tt_ptx_add_register(&r->ptx, address));
}

static bool read_slot(reader *r, slot *s) {
  declaration d;
  if (!read_declaration(r, &d))
    return false;
  *s = (slot){(int)tt_align_up(r->program->local_bytes, d.alignment), d.size};
  r->program->local_bytes = s->offset + s->size;
  return bind_address(r, d.name, (uint64_t)s->offset);
}

/// The kernels of a module share its variables.
static bool read_global(reader *r) {
  declaration d;
  if (!read_declaration(r, &d))
    return false;
  char *memory = NULL;
  for (int i = 0; i < arrlen(r->module->variables); i++)
    memory = strcmp(r->module->variables[i].name, d.name) ? memory : r->module->variables[i].memory;
  if (!memory) {
    memory = tt_arena_alloc(r->ptx.arena, (size_t)d.size + (size_t)d.alignment);
    memory += -(uintptr_t)memory % (size_t)d.alignment;
    sim_allow(memory, (size_t)d.size);
    arrput(r->module->variables, ((variable){d.name, memory}));
    for (int at = 0; at < d.size && (at ? accept(r, ',') : accept(r, '=') && accept(r, '{')); at += d.element_bytes)
      memcpy(memory + at, &(int64_t){read_number(r)}, (size_t)d.element_bytes);
  }
  skip_to(r, ";");
  return bind_address(r, d.name, (uintptr_t)memory);
}

// Instructions

static bool read_registers(reader *r, const instruction *in, operand *x) {
  int *registers = NULL, which = 0;
  bool is_list = accept(r, '{') || accept(r, '(');
  ptx_type type = in->num_types ? in->types[in->num_types - 1] : (ptx_type){{TT_INTEGER, 64}, 1, false, false};
  while (which >= 0 && !(is_list && (accept(r, '}') || accept(r, ')')))) {
    arrput(registers, which = tt_ptx_read_register(&r->ptx, type));
    if (!accept(r, is_list ? ',' : '|') && !is_list)
      break;
  }
  x->count = (int)arrlen(registers);
  x->registers = x->count ? tt_arena_copy(r->ptx.arena, registers, sizeof *registers * arrlenu(registers)) : NULL;
  arrfree(registers);
  return which >= 0;
}

static bool read_operand(reader *r, instruction *in, operand *x) {
  tt_ptx_skip_space(&r->ptx);
  if (!strncmp(in->opcode, "bra", 3) || (!strncmp(in->opcode, "call", 4) && *r->ptx.at != '('))
    return *(in->label = read_word(r));
  if (!accept(r, '['))
    return read_registers(r, in, x);
  x->base = tt_ptx_read_register(&r->ptx, (ptx_type){0});
  x->offset = accept(r, '+') ? read_number(r) : 0;
  return x->base >= 0 && (!accept(r, ',') || read_registers(r, in, x)) && accept(r, ']');
}

/// The longest prefix counts.
static const meaning *find_meaning(const char *opcode) {
  const meaning *const tables[] = {sim_control_meanings, sim_memory_meanings, sim_warp_meanings, sim_copy_meanings};
  const meaning *found = NULL;
  for (int i = 0; i < TT_COUNT(tables); i++)
    for (const meaning *m = tables[i]; m->prefix; m++) {
      size_t length = strlen(m->prefix);
      if (!strncmp(opcode, m->prefix, length) && (!opcode[length] || opcode[length] == '.') &&
          (!found || length > strlen(found->prefix)))
        found = m;
    }
  return found;
}

static void read_suffixes(reader *r, instruction *in) {
  for (const char *dot = strchr(in->opcode, '.'); dot && in->num_types < TT_COUNT(in->types);
       dot = strchr(dot + 1, '.'))
    in->num_types +=
        tt_ptx_parse_type(tt_arena_string(r->ptx.arena, dot + 1, strcspn(dot + 1, ".")), &in->types[in->num_types]);
  in->space = says(in, ".shared")                         ? SHARED
              : says(in, ".global") || says(in, ".const") ? GLOBAL
              : says(in, ".local") || says(in, ".param")  ? LOCAL
                                                          : GENERIC;
}

static bool read_instruction(reader *r, instruction *in) {
  if (!tt_ptx_read_guard(&r->ptx, &in->guard))
    return false;
  tt_ptx_skip_space(&r->ptx);
  in->opcode = tt_arena_string(r->ptx.arena, r->ptx.at, strcspn(r->ptx.at, " \t\n;"));
  if (!(in->meaning = find_meaning(in->opcode)))
    return tt_ptx_read_arithmetic(&r->ptx, &in->arithmetic);
  r->ptx.at += strlen(in->opcode);
  read_suffixes(r, in);
  size_t room = 1;
  for (const char *at = r->ptx.at; *at && *at != ';'; at++)
    room += *at == ',';
  in->operands = TT_NEW_ARRAY(r->ptx.arena, operand, room);
  while (!accept(r, ';'))
    if ((in->count && !accept(r, ',')) || !read_operand(r, in, &in->operands[in->count++]))
      return false;
  return true;
}

// Functions

static bool read_scope(reader *r);

static bool read_statement(reader *r) {
  const char *start = r->statement = r->ptx.at;
  int pc = (int)arrlen(r->program->code);
  if (accept(r, '{'))
    return read_scope(r);
  if (accept_directive(r, "reg"))
    return tt_ptx_read_declaration(&r->ptx);
  if (accept_directive(r, "param") || accept_directive(r, "local"))
    return read_slot(r, &(slot){0});
  if (accept_directive(r, "pragma"))
    skip_to(r, ";");
  if (accept(r, ';'))
    return true;
  const char *word = read_word(r);
  if (*word && accept(r, ':')) {
    arrput(r->labels, ((label){word, pc}));
    return true;
  }
  r->ptx.at = start;
  instruction in = {.source = start};
  if (!read_instruction(r, &in))
    return false;
  arrput(r->program->code, in);
  if (!strncmp(in.opcode, "bra", 3))
    arrput(r->branches, ((label){in.label, pc}));
  return true;
}

/// After its opening brace.
static bool read_scope(reader *r) {
  ptrdiff_t first_label = arrlen(r->labels), first_branch = arrlen(r->branches);
  tt_ptx_open_scope(&r->ptx);
  while (!accept(r, '}'))
    if (!read_statement(r))
      return false;
  tt_ptx_close_scope(&r->ptx);
  for (; arrlen(r->labels) > first_label; (void)arrpop(r->labels))
    for (ptrdiff_t i = arrlen(r->branches) - 1; i >= first_branch; i--)
      if (!strcmp(r->branches[i].name, arrlast(r->labels).name)) {
        r->program->code[r->branches[i].at].target = arrlast(r->labels).at;
        arrdelswap(r->branches, i);
      }
  return true;
}

static bool read_parameters(reader *r, function *f) {
  f->parameters = TT_NEW_ARRAY(r->ptx.arena, slot, strcspn(r->ptx.at, ")") / strlen(".param") + 1);
  while (!accept(r, ')'))
    if ((f->num_parameters && !accept(r, ',')) || !accept_directive(r, "param") ||
        !read_slot(r, &f->parameters[f->num_parameters++]))
      return false;
  return true;
}

static void read_bounds(reader *r, function *f) {
  while (accept(r, '.')) {
    const char *name = read_word(r);
    int product = 1;
    do
      product *= (int)read_number(r);
    while (accept(r, ','));
    f->most_threads = strcmp(name, "maxntid") ? f->most_threads : product;
    f->exact_threads = strcmp(name, "reqntid") ? f->exact_threads : product;
  }
}

static void skip_body(reader *r) {
  skip_to(r, "{");
  for (int depth = 0; *r->ptx.at && (depth += *r->ptx.at++ == '{' ? 1 : -1);)
    skip_to(r, "{}");
}

static bool read_function(reader *r, bool is_kernel) {
  function f = {.start = -1};
  tt_ptx_open_scope(&r->ptx);
  if (accept(r, '(') && !(accept_directive(r, "param") && read_slot(r, &f.result) && accept(r, ')')))
    return false;
  f.name = read_word(r);
  if (is_kernel && strcmp(f.name, r->kernel)) {
    skip_body(r);
  } else {
    if (accept(r, '(') && !read_parameters(r, &f))
      return false;
    read_bounds(r, &f);
    f.start = accept(r, '{') ? (int)arrlen(r->program->code) : -1;
    if (f.start >= 0 && (!read_scope(r) || arrlen(r->branches)))
      return false;
    if (is_kernel)
      r->program->entry = f;
    else
      arrput(r->program->functions, f);
  }
  tt_ptx_close_scope(&r->ptx);
  return true;
}

static bool read_top_level(reader *r) {
  r->statement = r->ptx.at;
  declaration d;
  if (accept_directive(r, "version") || accept_directive(r, "target") || accept_directive(r, "address_size")) {
    skip_to(r, "\n");
    return true;
  }
  if (accept_directive(r, "entry"))
    return read_function(r, true);
  if (accept_directive(r, "func"))
    return read_function(r, false);
  if (accept_directive(r, "global") || accept_directive(r, "const"))
    return read_global(r);
  if (accept_directive(r, "shared"))
    return read_declaration(r, &d) && !d.size && bind_address(r, d.name, SHARED_START);
  return accept(r, ';') || accept_directive(r, "visible") || accept_directive(r, "extern");
}

static void bind_special_registers(reader *r) {
  static const char *const triples[] = {"tid",           "ntid",           "ctaid",     "nctaid",
                                        "cluster_ctaid", "cluster_nctaid", "clusterid", "nclusterid"};
  for (int i = 0; i < 3 * TT_COUNT(triples); i++)
    bind_address(r, tt_arena_printf(r->ptx.arena, "%%%s.%c", triples[i / 3], 'x' + i % 3), 0);
  bind_address(r, "%laneid", 0);
  bind_address(r, "%cluster_ctarank", 0);
  bind_address(r, "%smid", 0);
}

/// A definition comes after any declaration.
static void link_calls(program *p) {
  for (instruction *in = p->code; in < p->code + arrlen(p->code); in++)
    for (int i = 0; !strncmp(in->opcode, "call", 4) && i < arrlen(p->functions); i++)
      in->target = strcmp(p->functions[i].name, in->label) ? in->target : i;
}

program *sim_read(sim_module *module, const char *kernel) {
  for (int i = 0; i < arrlen(module->programs); i++)
    if (module->programs[i]->entry.name && !strcmp(module->programs[i]->entry.name, kernel))
      return module->programs[i];
  program *p = TT_NEW(&module->arena, program);
  arrput(module->programs, p);
  reader r = {tt_ptx_begin(&module->arena, module->ptx, MOST_REGISTERS), module, p, .kernel = kernel};
  bind_special_registers(&r);
  bool ok = true;
  for (tt_ptx_skip_space(&r.ptx); ok && *r.ptx.at; tt_ptx_skip_space(&r.ptx))
    ok = read_top_level(&r);
  p->initial = r.ptx.initial;
  arrfree(r.labels);
  arrfree(r.branches);
  if (!ok || !p->entry.name) {
    p->entry.name = NULL;
    fprintf(stderr, "simulator: cannot read %s, at \"%.*s\"\n", kernel, (int)strcspn(r.statement, ";\n"), r.statement);
    return NULL;
  }
  link_calls(p);
  return p;
}

sim_module *sim_load(const char *ptx) {
  sim_module *module = calloc(1, sizeof *module);
  module->ptx = tt_arena_string(&module->arena, ptx, strlen(ptx));
  return module;
}

void sim_unload(sim_module *module) {
  for (int i = 0; i < arrlen(module->programs); i++) {
    arrfree(module->programs[i]->code);
    arrfree(module->programs[i]->functions);
    arrfree(module->programs[i]->initial);
  }
  for (int i = 0; i < arrlen(module->variables); i++)
    sim_forbid(module->variables[i].memory);
  arrfree(module->programs);
  arrfree(module->variables);
  tt_arena_free(&module->arena);
  free(module);
}
