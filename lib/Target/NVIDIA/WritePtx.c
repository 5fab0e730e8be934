// Writes a kernel's graph straight as PTX. ptxas allocates the registers and selects the instructions anyway, and for a
// common kernel, loading and running LLVM takes four times as long as all the rest.
//
// It gives up on what needs LLVM: calls without a form, which must be linked and inlined; matrix instructions, whose
// accumulators must be coalesced; and instructions that PtxForms.c lacks.

#include "Emit.h"
#include "PtxForms.h"
#include "tt/Transforms/GPU/Lowering.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PREDICATE, SHORT, WORD, LONG, CLASSES };

typedef struct writer {
  const tt_graph *g;
  const char **names;   // by node id
  const char ***fields; // by node id: the registers of an assembly statement, or a phi's inlet
  tt_map parameters;
  int counts[CLASSES];
  tt_text header, body, line;
  const char **tables; // of libdevice's functions
  bool failed;
} writer;

static const char *const moves[] = {"mov.pred", "mov.b16", "mov.b32", "mov.b64"};

static int class_of(writer *w, tt_ll_type type) {
  int width = tt_ll_width(type);
  w->failed |= type <= TT_LL_POINTER || (width != 1 && (width < 8 || !tt_is_power_of_two(width) || width > 64));
  return width == 1 ? PREDICATE : width <= 16 ? SHORT : width == 32 ? WORD : LONG;
}

static const char *new_register(writer *w, int class) {
  return tt_arena_printf(w->g->arena, "%%_%c%d", "phrl"[class], w -> counts[class]++);
}

static void move(writer *w, tt_ll_type type, const char *to, const char *from) {
  tt_text_printf(&w->body, "\t%s %s, %s;\n", moves[class_of(w, type)], to, from);
}

static const char *immediate(const writer *w, const tt_node *node) {
  const char *format = node->type == TT_LL_FLOAT    ? "0f%08" PRIX64
                       : node->type == TT_LL_DOUBLE ? "0d%016" PRIX64
                                                    : "%" PRIu64;
  return tt_arena_printf(w->g->arena, format, node->bits);
}

static bool is_copy(const tt_node *node) {
  return node->op == TT_EVAL_BITCAST || (node->kind == TT_NODE_LIST && !strcmp(node->text, "freeze"));
}

static const char *register_of(writer *w, const tt_node *node) {
  if (is_copy(node) && node->operands[0]->kind != TT_NODE_NAME)
    return register_of(w, node->operands[0]);
  if (node->kind == TT_NODE_FIELD) {
    w->failed |= node->type == 8 || !w->fields[node->operands[0]->id];
    return w->failed ? "" : w->fields[node->operands[0]->id][node->bits];
  }
  if (tt_ll_is_constant(node)) {
    const char *name = new_register(w, class_of(w, node->type));
    move(w, node->type, name, immediate(w, node));
    return name;
  }
  if (node->kind == TT_NODE_NAME) {
    const char *name = tt_map_get(&w->parameters, node);
    w->failed |= !name;
    return name ? name : "";
  }
  if (!w->names[node->id])
    w->names[node->id] = new_register(w, class_of(w, node->type));
  return w->names[node->id];
}

static const char *operand_of(writer *w, const tt_node *node) {
  bool fits = node->type > 1 || node->type == TT_LL_FLOAT || node->type == TT_LL_DOUBLE;
  return tt_ll_is_constant(node) && fits ? immediate(w, node) : register_of(w, node);
}

/// Finding a register may write a line of its own first.
static void finish_line(writer *w) {
  tt_text_printf(&w->body, "\t%s\n", w->line.chars ? w->line.chars : "");
  tt_text_free(&w->line);
}

static void write_form(writer *w, const tt_node *node, const char *form) {
  for (size_t plain; form[plain = strcspn(form, "$#^")]; form += plain + 2) {
    tt_text_append(&w->line, form, plain);
    const tt_node *part = form[plain + 1] == 'r' ? node : node->operands[form[plain + 1] - '0'];
    part = form[plain] == '^' ? part->operands[0] : part;
    tt_text_puts(&w->line, form[plain] == '#' ? register_of(w, part) : operand_of(w, part));
  }
  tt_text_puts(&w->line, form);
  finish_line(w);
}

/// The registers that an assembly statement numbers: its results, then its inputs. A tied input moves to its result.
static const char **assembly_registers(writer *w, const tt_node *node, const char *constraints, int *count) {
  const char **registers = TT_NEW_ARRAY(w->g->arena, const char *, strlen(constraints));
  int input = 0;
  for (const char *c = constraints; *c != '"' && !w->failed; c += strcspn(c, ",\""), c += *c == ',') {
    if (*c == '=') {
      char letter = c[1 + (c[1] == '&')];
      w->failed |= !strchr("bhrfld", letter);
      int class = letter == 'b' ? PREDICATE : letter == 'h' ? SHORT : letter == 'r' || letter == 'f' ? WORD : LONG;
      registers[(*count)++] = node->type == TT_LL_STRUCT ? new_register(w, class) : register_of(w, node);
    } else if (isdigit((unsigned char)*c) && atoi(c) < *count) {
      const tt_node *tied = node->operands[input++];
      move(w, tied->type, registers[*count] = registers[atoi(c)], operand_of(w, tied));
      ++*count;
    } else if (*c != '~') {
      w->failed |= !strchr("bhrfld", *c);
      registers[(*count)++] = register_of(w, node->operands[input++]);
    }
  }
  return registers;
}

/// The node's text is as tt_asm_callee made it.
static void write_assembly(writer *w, const tt_node *node) {
  const char *text = strchr(node->text, '"') + 1, *end = strchr(text, '"');
  int count = 0;
  const char **registers = w->fields[node->id] = assembly_registers(w, node, strchr(end + 1, '"') + 1, &count);
  w->failed |= node->type == 8 || strstr(text, "mma.");
  while (text < end && !w->failed) {
    size_t plain = strcspn(text, "$\\\"");
    tt_text_append(&w->line, text, plain);
    text += plain;
    if (*text == '\\') {
      tt_text_append(&w->line, &(char){(char)strtol((char[]){text[1], text[2], 0}, NULL, 16)}, 1);
      text += 3;
    } else if (*text == '$' && text[1] == '$') {
      tt_text_puts(&w->line, "$");
      text += 2;
    } else if (*text == '$') {
      char *rest;
      long number = strtol(text + 1, &rest, 10);
      w->failed |= !isdigit((unsigned char)text[1]) || number >= count;
      tt_text_puts(&w->line, w->failed ? "" : registers[number]);
      text = rest;
    }
  }
  finish_line(w);
}

/// The register in which a phi's value arrives. With it, the phis of a block all change at once.
static const char *inlet_of(writer *w, const tt_node *phi) {
  if (!w->fields[phi->id]) {
    w->fields[phi->id] = TT_NEW(w->g->arena, const char *);
    *w->fields[phi->id] = new_register(w, class_of(w, phi->type));
  }
  return *w->fields[phi->id];
}

static void write_branch(writer *w, const tt_ll_block *from, const tt_node *branch, const tt_map *blocks) {
  for (int i = branch->count > 1; i < branch->count; i++) {
    const tt_ll_block *to = tt_map_get(blocks, branch->operands[i]);
    for (const tt_node *phi = to->first; phi && phi->kind == TT_NODE_PHI; phi = phi->next)
      for (int k = 0; phi->live && k < phi->count; k += 2)
        if (phi->operands[k + 1] == from->label)
          move(w, phi->type, inlet_of(w, phi), operand_of(w, phi->operands[k]));
  }
  if (branch->count > 1) {
    const char *condition = register_of(w, branch->operands[0]);
    tt_text_printf(&w->body, "\t@%s bra $L_%s;\n", condition, branch->operands[1]->text + 1);
  }
  tt_text_printf(&w->body, "\tbra $L_%s;\n", branch->operands[branch->count - 1]->text + 1);
}

static void write_library_call(writer *w, const tt_node *call) {
  const tt_libdevice_form *form = call->importer ? tt_find_libdevice_form(call) : NULL;
  w->failed |= !form;
  if (!form)
    return;
  write_form(w, call, form->form);
  bool is_known = !*form->table;
  for (int i = 0; i < arrlen(w->tables); i++)
    is_known |= w->tables[i] == form->table;
  if (!is_known)
    arrput(w->tables, form->table);
}

static void write_node(writer *w, const tt_ll_block *block, const tt_node *node, const tt_map *blocks) {
  const char *form;
  if (node->kind == TT_NODE_PHI)
    move(w, node->type, register_of(w, node), inlet_of(w, node));
  else if (is_copy(node) && node->operands[0]->kind == TT_NODE_NAME) {
    bool is_shared = strstr(node->operands[0]->text, "@$shared");
    move(w, node->type, register_of(w, node), is_shared ? "$shared" : register_of(w, node->operands[0]));
  } else if (is_copy(node) || node->kind == TT_NODE_FIELD)
    return;
  else if (node->kind == TT_NODE_CALL && !strncmp(node->text, "asm", 3))
    write_assembly(w, node);
  else if (node->kind == TT_NODE_LIST && !strcmp(node->text, "br"))
    write_branch(w, block, node, blocks);
  else if (node->kind == TT_NODE_LIST && !strcmp(node->text, "ret void"))
    tt_text_puts(&w->body, "\tret;\n");
  else if (node->kind == TT_NODE_LIST && !strcmp(node->text, "unreachable"))
    tt_text_puts(&w->body, "\texit;\n");
  else if ((form = tt_ptx_form(w->g, node)))
    write_form(w, node, form);
  else
    write_library_call(w, node);
}

static void write_parameters(writer *w, tt_emitter *e, const char *symbol) {
  tt_values parameters = tt_block_args(e->function->regions[0].first);
  for (int i = 0; i < parameters.count && !w->failed; i++) {
    const tt_node *node = tt_lane(e, parameters.at[i], 0);
    int width = tt_ll_width(node->type);
    w->failed |= node->kind != TT_NODE_NAME || width < 16;
    const char *name = new_register(w, class_of(w, node->type));
    tt_map_put(&w->parameters, node, name);
    tt_text_printf(&w->header, "%s\n\t.param .b%d %s_param_%d", i ? "," : "", width, symbol, i);
    tt_text_printf(&w->body, "\tld.param.b%d %s, [%s_param_%d];\n", width, name, symbol, i);
  }
}

bool tt_nvidia_write_ptx(tt_emitter *e, tt_text *out) {
  if (e->function->kind != TT_GPU_FUNC || !tt_gpu_func_kernel(e->function))
    return false;
  writer w = {.g = e->g,
              .parameters = {.arena = e->arena},
              .names = TT_NEW_ARRAY(e->arena, const char *, e->g->next_id),
              .fields = TT_NEW_ARRAY(e->arena, const char **, e->g->next_id)};
  const char *symbol = tt_llvm_symbol(e->arena, tt_symbol_name(e->function));
  tt_text_printf(&w.header, "\n.visible .entry %s(", symbol);
  write_parameters(&w, e, symbol);
  tt_map blocks = {.arena = e->arena};
  uint8_t *waiting = TT_NEW_ARRAY(e->arena, uint8_t, e->g->next_id);
  for (const tt_ll_block *block = e->g->entry; block; block = block->next)
    tt_map_put(&blocks, block->label, block);
  for (const tt_ll_block *block = e->g->entry; block && !w.failed; block = block->next) {
    tt_text_printf(&w.body, "$L_%s:\n", block->label->text + 1);
    for (const tt_node **node = tt_nvidia_order_block(block, waiting, e->arena); *node && !w.failed; node++)
      write_node(&w, block, *node, &blocks);
  }
  tt_thread_bound bound = tt_nvidia_thread_bound(e->function);
  for (int i = 0; i < arrlen(w.tables); i++)
    if (!out->chars || !strstr(out->chars, w.tables[i]))
      tt_text_printf(out, "%s\n", w.tables[i]);
  tt_text_printf(out, "%s\n)\n.%s %d\n", w.header.chars, bound.directive, bound.threads);
  int64_t registers = tt_attr_int_or(tt_inherited_attr(e->function, "ttg.maxnreg"), 0);
  if (registers > 0)
    tt_text_printf(out, ".maxnreg %" PRId64 "\n", registers);
  tt_text_printf(
      out,
      "{\n\t.reg .pred %%_p<%d>;\n\t.reg .b16 %%_h<%d>;\n\t.reg .b32 %%_t, %%_r<%d>;\n\t.reg .b64 %%_u, %%_l<%d>;\n",
      w.counts[PREDICATE] + 1, w.counts[SHORT] + 1, w.counts[WORD] + 1, w.counts[LONG] + 1);
  if (strstr(w.body.chars, "%_local"))
    tt_text_printf(out, "\t.local .align 8 .b8 %%_local[%d];\n", TT_FORM_LOCAL_BYTES);
  tt_text_append(out, w.body.chars, tt_text_length(&w.body));
  tt_text_puts(out, "}\n");
  bool ok = !w.failed && (registers > 0 || !strstr(w.body.chars, "setmaxnreg"));
  tt_text_free(&w.header);
  tt_text_free(&w.body);
  arrfree(w.tables);
  return ok;
}
