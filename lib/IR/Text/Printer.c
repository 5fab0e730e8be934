// Prints ops, regions and modules. Values are numbered afresh in each isolated op: `%argN` for the arguments of entry
// blocks, and `%N` for the rest.

#include "PrinterState.h"
#include "Spellings.h"

#include <stdlib.h>
#include <string.h>

typedef struct counters {
  int arguments, others;
} counters;

static bool is_entry_argument(const tt_value *value) { return value->block && !value->block->prev; }

static void number_values(const tt_op *op, counters *next, int *numbers) {
  next->others += op->num_results > 0;
  for (int i = 0; i < op->num_results; i++)
    numbers[op->results[i]->id] = next->others;
  counters fresh = {0};
  if (tt_has_trait(op, TT_TRAIT_ISOLATED))
    next = &fresh;
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r]) {
      for (int i = 0; i < block->num_args; i++)
        numbers[block->args[i]->id] = block->prev ? ++next->others : ++next->arguments;
      TT_FOR_OPS (inner, block)
        number_values(inner, next, numbers);
    }
}

static void start_printer(tt_printer *p, const tt_module *module, unsigned flags, tt_text *out) {
  *p = (tt_printer){.out = out, .flags = flags};
  p->block_numbers.arena = p->formats.arena = p->aliases.arena = p->resource_owners.arena = &p->arena;
  int *numbers = TT_NEW_ARRAY(&p->arena, int, module->num_values);
  number_values(module->op, &(counters){0}, numbers);
  p->value_numbers = numbers;
}

static void put_value_name(tt_printer *p, const tt_value *value) {
  int number = p->value_numbers[value->id];
  tt_put(p, !number ? "%erased" : is_entry_argument(value) ? "%arg" : "%");
  tt_put_int(p, number ? number - 1 : value->id);
}

void tt_put_value(tt_printer *p, const tt_value *value) {
  put_value_name(p, value);
  if (value->op && value->op->num_results > 1) {
    tt_put(p, "#");
    tt_put_int(p, value->index);
  }
}

void tt_put_values(tt_printer *p, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    if (i)
      tt_put(p, ", ");
    tt_put_value(p, values.at[i]);
  }
}

void tt_put_value_types(tt_printer *p, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    if (i)
      tt_put(p, ", ");
    tt_put_type(p, values.at[i]->type);
  }
}

void tt_put_signature(tt_printer *p, const tt_op *op) {
  bool bare = op->num_results == 1 && tt_result(op)->type->kind != TT_TYPE_FUNCTION;
  tt_put(p, "(");
  tt_put_value_types(p, tt_operands(op));
  tt_put(p, bare ? ") -> " : ") -> (");
  tt_put_value_types(p, tt_results(op));
  tt_put(p, bare ? "" : ")");
}

void tt_put_newline(tt_printer *p) {
  static const char spaces[] = "                                ";
  tt_put(p, "\n");
  for (int left = p->indent; left > 0; left -= (int)sizeof spaces - 1)
    tt_put_chars(p, spaces, TT_MIN((size_t)left, sizeof spaces - 1));
}

void tt_put_successor(tt_printer *p, const tt_block *block) {
  const int *number = tt_map_get(&p->block_numbers, block);
  tt_put(p, "^bb");
  tt_put_int(p, number ? *number : 0);
}

unsigned tt_notable_props(const tt_op *op) {
  unsigned props = 0;
  for (int i = 0; i < op->info->num_props; i++) {
    const tt_prop_info *prop = &op->info->props[i];
    if (op->props[i] && !(prop->has_default && tt_attr_int_or(op->props[i], -1) == prop->default_value))
      props |= 1U << i;
  }
  return props;
}

static int first_by_name(const tt_op *op, unsigned props) {
  int first = -1;
  for (int i = 0; i < op->info->num_props; i++)
    if (props >> i & 1 && (first < 0 || strcmp(op->info->props[i].name, op->info->props[first].name) < 0))
      first = i;
  return first;
}

void tt_put_prop(tt_printer *p, const tt_op *op, int index) {
  const tt_prop_info *prop = &op->info->props[index];
  const tt_enum_info *cases = prop->enumeration;
  int64_t number = cases && cases->head ? tt_attr_int_or(op->props[index], -1) - cases->first : -1;
  if (number < 0 || number >= cases->count) {
    tt_put_entry(p, prop->name, op->props[index]);
    return;
  }
  const char *const parts[] = {prop->name, " = ", cases->head, cases->cases[number], ">"};
  for (int i = 0; i < TT_COUNT(parts); i++)
    tt_put(p, parts[i]);
}

static void put_entries(tt_printer *p, const tt_op *op, unsigned props, tt_attr *dict) {
  const char *separator = "";
  for (int next = 0, count = dict ? dict->count : 0; props || next < count; separator = ", ") {
    int prop = first_by_name(op, props);
    tt_put(p, separator);
    if (prop >= 0 && (next == count || strcmp(op->info->props[prop].name, dict->names[next]->text) < 0)) {
      tt_put_prop(p, op, prop);
      props &= ~(1U << prop);
    } else {
      tt_put_entry(p, dict->names[next]->text, dict->items[next]);
      next++;
    }
  }
}

void tt_put_merged_dict(tt_printer *p, const tt_op *op, unsigned props, tt_attr *dict, const char *keyword) {
  if (!props && !(dict && dict->count))
    return;
  if (keyword) {
    tt_put(p, " ");
    tt_put(p, keyword);
  }
  tt_put(p, " {");
  put_entries(p, op, props, dict);
  tt_put(p, "}");
}

static bool lists(const char *names, const char *name) {
  size_t length = strlen(name);
  for (; *names; names += strcspn(names, " "), names += *names == ' ')
    if (!strncmp(names, name, length) && (!names[length] || names[length] == ' '))
      return true;
  return false;
}

void tt_put_attr_dict(tt_printer *p, const tt_op *op, const char *keyword, const char *elided) {
  unsigned props = tt_notable_props(op);
  for (int i = 0; i < op->info->num_props; i++)
    props &= ~((unsigned)lists(elided, op->info->props[i].name) << i);
  tt_put_merged_dict(p, op, props, op->attrs, keyword);
}

static void put_op(tt_printer *p, const tt_op *op);

void tt_put_typed_arguments(tt_printer *p, tt_values arguments) {
  for (int i = 0; i < arguments.count; i++) {
    tt_put(p, i ? ", " : "");
    tt_put_value(p, arguments.at[i]);
    tt_put(p, ": ");
    tt_put_type(p, arguments.at[i]->type);
    tt_put_location(p, arguments.at[i]->loc);
  }
}

static void put_block_header(tt_printer *p, const tt_block *block) {
  tt_put_newline(p);
  tt_put_successor(p, block);
  tt_put(p, block->num_args ? "(" : "");
  tt_put_typed_arguments(p, tt_block_args(block));
  tt_put(p, block->num_args ? "):" : ":");
}

static bool needs_header(const tt_printer *p, const tt_block *block, unsigned style) {
  if (block->prev)
    return true;
  if (style & TT_HIDE_ARGUMENTS)
    return false;
  // In generic form, only a label tells an empty block from no block.
  const tt_op *op = block->region->op;
  bool generic = p->flags & TT_PRINT_GENERIC || !(op->info->format || op->info->print);
  return block->num_args || (!block->first && (generic || block->next));
}

void tt_put_region(tt_printer *p, const tt_region *region, unsigned style) {
  int count = 0;
  TT_FOR_BLOCKS (block, region) {
    if (count)
      tt_map_put(&p->block_numbers, block, tt_arena_copy(&p->arena, &count, sizeof count));
    count++;
  }
  tt_put(p, "{");
  TT_FOR_BLOCKS (block, region) {
    if (needs_header(p, block, style))
      put_block_header(p, block);
    p->indent += 2;
    TT_FOR_OPS (op, block) {
      if (style & TT_HIDE_TERMINATOR && !op->next && !op->num_operands && !op->attrs)
        break;
      tt_put_newline(p);
      put_op(p, op);
    }
    p->indent -= 2;
  }
  tt_put_newline(p);
  tt_put(p, "}");
}

/// NULL unless the operands could be grouped in more than one way.
static tt_attr *segment_sizes(const tt_op *op) {
  int64_t sizes[TT_MAX_GROUPS];
  int flexible = 0;
  for (int g = 0; g < op->info->num_operand_groups; g++) {
    sizes[g] = op->group_starts[g + 1] - op->group_starts[g];
    flexible += op->info->groups[g].arity != TT_SINGLE;
  }
  if (flexible < 2)
    return NULL;
  tt_context *ctx = tt_op_context(op);
  tt_attr *array = tt_int_array_attr(tt_i32(ctx), (tt_ints){sizes, op->info->num_operand_groups});
  return tt_dict_with(ctx, NULL, TT_SEGMENT_SIZES, array);
}

static void put_properties(tt_printer *p, const tt_op *op) {
  unsigned props = 0;
  for (int i = 0; i < op->info->num_props; i++)
    props |= (unsigned)(op->props[i] != NULL) << i;
  tt_attr *sizes = segment_sizes(op);
  if (props || sizes) {
    tt_put(p, " <{");
    put_entries(p, op, props, sizes);
    tt_put(p, "}>");
  }
}

static void put_generic(tt_printer *p, const tt_op *op) {
  tt_put_string(p, op->info->name, strlen(op->info->name));
  tt_put(p, "(");
  tt_put_values(p, tt_operands(op));
  tt_put(p, ")");
  for (int i = 0; i < op->num_successors; i++) {
    tt_put(p, i ? ", " : "[");
    tt_put_successor(p, op->successors[i]);
  }
  tt_put(p, op->num_successors ? "]" : "");
  put_properties(p, op);
  for (int r = 0; r < op->num_regions; r++) {
    tt_put(p, r ? ", " : " (");
    tt_put_region(p, &op->regions[r], 0);
  }
  tt_put(p, op->num_regions ? ")" : "");
  tt_put_merged_dict(p, op, 0, op->attrs, NULL);
  tt_put(p, " : ");
  tt_put_signature(p, op);
}

static tt_attr *location_of(const tt_op *op) {
  const char *file = op->module->file_name;
  return op->loc || !op->line || !file ? op->loc
                                       : tt_file_loc(tt_op_context(op), file, strlen(file), op->line, op->column);
}

static void put_op(tt_printer *p, const tt_op *op) {
  if (op->num_results) {
    put_value_name(p, tt_result(op));
    if (op->num_results > 1) {
      tt_put(p, ":");
      tt_put_int(p, op->num_results);
    }
    tt_put(p, " = ");
  }
  if (p->flags & TT_PRINT_GENERIC || !(op->info->print || op->info->format)) {
    put_generic(p, op);
  } else {
    tt_put(p, op->kind == op->module->op->kind ? "module" : op->info->name);
    if (op->info->print)
      op->info->print(p, (tt_op *)op);
    else
      tt_print_with_format(p, op);
  }
  if (p->flags & TT_PRINT_LOCATIONS)
    tt_put_location(p, location_of(op));
}

void tt_print_op(const tt_op *op, unsigned flags, tt_text *out) {
  tt_printer p;
  start_printer(&p, op->module, flags, out);
  put_op(&p, op);
  tt_arena_free(&p.arena);
}

static void move_text(tt_text *from, tt_text *to) {
  tt_text_append(to, from->chars, tt_text_length(from));
  tt_text_free(from);
}

/// The body may be very long, so it is moved once to make room for the aliases, and never copied.
static void insert_definitions(tt_printer *p, size_t start) {
  tt_text head = {0};
  for (int i = 0; i < TT_ALIAS_LOCATION; i++)
    move_text(&p->definitions[i], &head);
  size_t length = tt_text_length(&head), body = tt_text_length(p->out) - start;
  tt_put_chars(p, head.chars, length);
  memmove(p->out->chars + start + length, p->out->chars + start, body);
  memcpy(p->out->chars + start, head.chars, length);
  tt_text_free(&head);
  for (int i = 0; i < arrlen(p->bulk); i++)
    p->bulk[i].offset += length;
}

static tt_bulk *print_module(const tt_module *module, unsigned flags, tt_text *out, bool leaves_bulk) {
  size_t start = tt_text_length(out);
  tt_printer p;
  start_printer(&p, module, flags, out);
  p.use_aliases = true;
  p.leaves_bulk_out_of = leaves_bulk ? out : NULL;
  put_op(&p, module->op);
  tt_put(&p, "\n");
  insert_definitions(&p, start);
  move_text(&p.definitions[TT_ALIAS_LOCATION], out);
  tt_put_resources(&p);
  tt_arena_free(&p.arena);
  return p.bulk;
}

void tt_print_module(const tt_module *module, unsigned flags, tt_text *out) { print_module(module, flags, out, false); }

tt_bulk *tt_print_without_bulk(const tt_module *module, unsigned flags, tt_text *out) {
  return print_module(module, flags, out, true);
}

static void name_values(tt_printer *p, tt_values values, const char **names, tt_arena *arena) {
  for (int i = 0; i < values.count; i++) {
    size_t start = tt_text_length(p->out);
    tt_put_value(p, values.at[i]);
    names[values.at[i]->id] = tt_arena_string(arena, p->out->chars + start, tt_text_length(p->out) - start);
  }
}

const char **tt_value_names(const tt_module *module, tt_arena *arena) {
  const char **names = TT_NEW_ARRAY(arena, const char *, module->num_values);
  tt_text text = {0};
  tt_printer p;
  start_printer(&p, module, 0, &text);
  TT_FOR_NESTED_OPS (op, module->op) {
    name_values(&p, tt_results(op), names, arena);
    for (int r = 0; r < op->num_regions; r++)
      TT_FOR_BLOCKS (block, &op->regions[r])
        name_values(&p, tt_block_args(block), names, arena);
  }
  tt_text_free(&text);
  tt_arena_free(&p.arena);
  return names;
}
