// Writes functions. Blocks go in reverse post-order, which puts each after those that dominate it, and the ones that
// cannot be reached are left out. A block's arguments become OpPhi.

#include "Writer.h"

#include <string.h>

typedef struct edge {
  tt_block *from;
  tt_values values;
  struct edge *next;
} edge;

typedef struct instruction {
  tt_spirv_entry entry;
  bool is_extended;
} instruction;

static uint32_t value_id(tt_writer *w, const tt_value *value) {
  uint32_t *id = &w->value_ids[value->id];
  if (*id)
    return *id;
  if (tt_defined_by(value, TT_SPIRV_CONSTANT))
    return *id = tt_constant_id(w, tt_spirv_constant_value(value->op));
  if (tt_defined_by(value, TT_SPIRV_MLIR_ADDRESSOF))
    return *id = tt_id_of(w, tt_lookup_symbol(value->op, tt_spirv_mlir_addressof_variable(value->op)));
  return *id = w->next_id++;
}

static const instruction *instruction_of(tt_writer *w, tt_op_info *info) {
  instruction *found = tt_map_get(&w->numbers, info);
  if (!found) {
    tt_map_put(&w->numbers, info, found = TT_NEW(&w->arena, instruction));
    if (info->kind / 256 == TT_SPIRV_MODULE / 256)
      found->entry = tt_spirv_instruction_of(info, &found->is_extended);
  }
  return found;
}

/// Scopes and semantics are constants, and follow the first operand. Other attributes are literals at the end.
static void add_attributes(tt_writer *w, const tt_op *op, bool as_constants, uint32_t **words) {
  for (int i = 0; i < op->info->num_props; i++) {
    tt_attr *attr = op->props[i];
    const char *kind = attr ? tt_spirv_kind_of(&op->info->props[i]) : NULL;
    if (!attr || as_constants != (kind && strcmp(kind, "MemoryAccess") != 0))
      continue;
    if (kind) {
      uint32_t value = tt_frequent_enumerant(w, kind, attr->text);
      value = as_constants ? tt_constant_id(w, tt_i32_attr(w->ctx, value)) : value;
      arrput(*words, value);
    } else if (attr->kind == TT_ATTR_NUMBER) {
      arrput(*words, (uint32_t)attr->bits);
    }
    for (int j = 0; attr->kind == TT_ATTR_ARRAY && j < attr->count; j++)
      arrput(*words, (uint32_t)attr->items[j]->bits);
  }
}

static void add_operands(tt_writer *w, const tt_op *op, uint32_t **words) {
  int count = op->num_successors ? op->num_successors - 1 : op->num_operands; // the others go to phis
  for (int i = 0; i < TT_MAX(count, 1); i++) {
    if (i < count)
      arrput(*words, value_id(w, op->operands[i]));
    if (!i)
      add_attributes(w, op, true, words);
  }
  add_attributes(w, op, false, words);
  for (int i = 0; i < op->num_successors; i++)
    arrput(*words, tt_id_of(w, op->successors[i]));
}

/// `words` is room to work in.
static void write_op(tt_writer *w, tt_op *op, uint32_t **words) {
  if (op->kind == TT_SPIRV_CONSTANT || op->kind == TT_SPIRV_MLIR_ADDRESSOF)
    return;
  w->op = op;
  const instruction *ins = instruction_of(w, op->info);
  if (!ins->entry.name) {
    w->failed = w->failed || !tt_op_error(op, "%s is no instruction of SPIR-V", op->info->name);
    return;
  }
  if (*words)
    arrdeln(*words, 0, arrlen(*words));
  if (op->num_results || op->kind == TT_SPIRV_FUNCTION_CALL) {
    arrput(*words, tt_type_id(w, op->num_results ? tt_result(op)->type : NULL));
    arrput(*words, op->num_results ? value_id(w, tt_result(op)) : w->next_id++);
  }
  if (ins->is_extended) {
    arrput(*words, w->opencl = w->opencl ? w->opencl : w->next_id++);
    arrput(*words, ins->entry.value);
  } else if (op->kind == TT_SPIRV_FUNCTION_CALL) {
    arrput(*words, tt_id_of(w, tt_lookup_symbol(op, tt_spirv_function_call_callee(op))));
  } else if (op->kind == TT_SPIRV_VARIABLE) {
    arrput(*words, tt_enumerant(w, "StorageClass", "Function"));
  }
  add_operands(w, op, words);
  tt_write_opcode(w, TT_SECTION_DEFINITIONS,
                  ins->is_extended ? tt_frequent_enumerant(w, "Op", "OpExtInst") : ins->entry.value,
                  tt_words_of(*words));
}

/// Lists the blocks in post-order, and the edges into each.
static tt_block **find_blocks(tt_writer *w, tt_block *entry, tt_map *edges) {
  struct visit {
    tt_block *block;
    int left;
  } *stack = NULL;
  tt_block **order = NULL;
  arrput(stack, ((struct visit){entry, entry->last->num_successors}));
  while (arrlen(stack)) {
    struct visit *top = &arrlast(stack);
    tt_op *branch = top->block->last;
    if (!top->left || (branch->kind != TT_SPIRV_BRANCH && branch->kind != TT_SPIRV_BRANCH_CONDITIONAL)) {
      arrput(order, arrpop(stack).block);
      continue;
    }
    tt_block *to = branch->successors[--top->left];
    edge e = {top->block, tt_operand_group(branch, top->left + branch->num_successors - 1), tt_map_get(edges, to)};
    tt_map_put(edges, to, tt_arena_copy(&w->arena, &e, sizeof e));
    if (!e.next)
      arrput(stack, ((struct visit){to, to->last->num_successors}));
  }
  arrfree(stack);
  return order;
}

static void write_phi(tt_writer *w, const tt_value *argument, const edge *edges) {
  uint32_t *words = NULL;
  arrput(words, tt_type_id(w, argument->type));
  arrput(words, value_id(w, argument));
  for (const edge *e = edges; e; e = e->next) {
    arrput(words, value_id(w, e->values.at[argument->index]));
    arrput(words, tt_id_of(w, e->from));
  }
  tt_write(w, TT_SECTION_DEFINITIONS, "OpPhi", tt_words_of(words));
  arrfree(words);
}

static void write_blocks(tt_writer *w, tt_block *entry) {
  tt_map edges = {.arena = &w->arena};
  tt_block **order = find_blocks(w, entry, &edges);
  uint32_t *words = NULL;
  while (arrlen(order)) {
    tt_block *block = arrpop(order);
    tt_write(w, TT_SECTION_DEFINITIONS, "OpLabel", TT_WORDS(tt_id_of(w, block)));
    for (int i = 0; block != entry && i < block->num_args; i++)
      write_phi(w, block->args[i], tt_map_get(&edges, block));
    for (int variables = block == entry; variables >= 0; variables--) // which come first
      TT_FOR_OPS (op, block)
        if ((op->kind == TT_SPIRV_VARIABLE) == variables)
          write_op(w, op, &words);
  }
  arrfree(words);
  arrfree(order);
}

void tt_write_function(tt_writer *w, tt_op *function) {
  tt_block *entry = tt_spirv_func_body(function);
  tt_section section = entry ? TT_SECTION_DEFINITIONS : TT_SECTION_DECLARATIONS;
  tt_type *signature = tt_function_signature(function);
  uint32_t type = tt_type_id(w, signature),
           result = tt_type_id(w, signature->results.count ? signature->results.at[0] : NULL);
  uint32_t control = tt_enumerant(w, "FunctionControl", tt_spirv_func_function_control(function));
  tt_write(w, section, "OpFunction", TT_WORDS(result, tt_id_of(w, function), control, type));
  for (int i = 0; i < signature->inputs.count; i++) {
    type = tt_type_id(w, signature->inputs.at[i]);
    tt_write(w, section, "OpFunctionParameter", TT_WORDS(type, entry ? value_id(w, entry->args[i]) : w->next_id++));
  }
  if (entry)
    write_blocks(w, entry);
  tt_write(w, section, "OpFunctionEnd", (tt_word_list){0});
}
