// Turns the live nodes of a graph into ops of the spirv dialect. An integer of a width that SPIR-V lacks is held in the
// next that it has, with zeros above. An i1 is a bool, which is widened for all but the logical operations.

#include "Emit.h"

#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/Support/Chip.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct builder {
  tt_emitter *e;
  tt_conversion *conversion;
  tt_context *ctx;
  tt_op *function;
  tt_builder b;
  tt_op *preamble;   // constants and addresses go before this op, at the function's start
  tt_value **values; // by node id
  tt_map named;      // a constant's attribute, a name or a label -> its value or block
  tt_map phis;       // a label -> the first node of its block
  tt_attr ***inputs;
  int parameters; // the kernel's own
  bool failed;
} builder;

tt_type *tt_intel_type(tt_context *ctx, tt_ll_type element, int length) {
  int width = tt_ll_width(element);
  tt_type *type = element == TT_LL_HALF     ? tt_float_type(ctx, TT_F16)
                  : element == TT_LL_FLOAT  ? tt_f32(ctx)
                  : element == TT_LL_DOUBLE ? tt_float_type(ctx, TT_F64)
                                            : tt_int_type(ctx, width == 1 ? 1 : tt_container_bits(width));
  return length > 1 ? tt_vector_type(length, type) : type;
}

tt_op *tt_build_spirv(tt_builder *b, int kind, tt_op_state state) {
  state.info = tt_op_info_of(b->ctx, kind);
  state.num_regions = state.info->num_regions;
  return tt_build(b, &state);
}

static tt_type *read_type(tt_context *ctx, const char *text) {
  if (*text == '!')
    return tt_read_attribute(ctx, "<type>", text)->type;
  char *end;
  int length = (int)strtol(text + 1, &end, 10);
  const char *name = end + strlen(" x ");
  tt_ll_type element = *name == 'i'   ? (int)strtol(name + 1, NULL, 10)
                       : *name == 'h' ? TT_LL_HALF
                       : *name == 'b' ? TT_LL_BFLOAT
                       : *name == 'f' ? TT_LL_FLOAT
                                      : TT_LL_DOUBLE;
  return tt_intel_type(ctx, element, length);
}

/// NULL for void.
static tt_type *type_of(builder *t, const tt_node *node) {
  if (node->type != TT_LL_STRUCT)
    return node->type ? tt_intel_type(t->ctx, node->type, 1) : NULL;
  tt_attr *text = tt_string_attr(t->ctx, node->members);
  tt_type *type = tt_map_get(&t->conversion->spelled, text);
  if (!type)
    tt_map_put(&t->conversion->spelled, text, type = read_type(t->ctx, node->members));
  return type;
}

/// Operands fill the op's groups one by one, and its last group takes the rest.
static tt_value *build_with(builder *t, tt_op_state *state, tt_type *type, tt_values operands) {
  for (int i = 0, count = state->info->num_operand_groups; i < count; i++)
    state->groups[i] = (tt_values){operands.at + i, i + 1 < count ? 1 : operands.count - i};
  state->results = (tt_types){&type, type != NULL};
  tt_op *op = tt_build(&t->b, state);
  return type ? tt_result(op) : NULL;
}

static tt_value *build(builder *t, int kind, tt_type *type, tt_values operands) {
  return build_with(t, &(tt_op_state){.info = tt_op_info_of(t->ctx, kind)}, type, operands);
}

static tt_value *build_first(builder *t, int kind, tt_type *type, tt_attr *attr) {
  tt_builder b = tt_builder_before(t->preamble);
  return tt_result(tt_build_spirv(&b, kind, (tt_op_state){.results = TT_TYPES(type), .props = {attr}}));
}

static tt_value *constant(builder *t, tt_type *type, uint64_t bits) {
  tt_attr *number = tt_number_attr(type, bits);
  tt_value *value = tt_map_get(&t->named, number);
  if (!value)
    tt_map_put(&t->named, number, value = build_first(t, TT_SPIRV_CONSTANT, type, number));
  return value;
}

static tt_value *define_name(builder *t, const tt_node *node) {
  tt_block *entry = tt_spirv_func_body(t->function);
  tt_type *type = type_of(t, node);
  if (!strcmp(node->text, TT_ASSERTION_NAME) || !strcmp(node->text, TT_SHARED_NAME)) {
    if (entry->num_args == t->parameters)
      tt_add_block_arg(entry, tt_spirv_pointer_type(tt_i8(t->ctx), "CrossWorkgroup"));
    return strcmp(node->text, TT_SHARED_NAME) ? entry->args[t->parameters] : tt_add_block_arg(entry, type);
  }
  if (tt_is_spirv_pointer(type) && !strcmp(tt_as_spirv_type(type)->storage_class, "Function")) {
    tt_value *variable = build_first(t, TT_SPIRV_VARIABLE, type, NULL);
    tt_builder b = tt_builder_before(t->preamble);
    if (!strcmp(node->text, TT_SOUND_NAME))
      tt_build_spirv(&b, TT_SPIRV_STORE,
                     (tt_op_state){.groups = {TT_VALUES(variable), TT_VALUES(constant(t, tt_i32(t->ctx), 1))}});
    return variable;
  }
  if (*node->text == '%') { // %a0, %a1, ...
    tt_value *argument = entry->args[strtol(node->text + 2, NULL, 10)];
    tt_builder outer = t->b;
    t->b = tt_builder_before(t->preamble);
    if (node->type == 1)
      argument = build(t, TT_SPIRV_INOT_EQUAL, type, TT_VALUES(argument, constant(t, argument->type, 0)));
    else if (argument->type != type)
      argument = build(t, TT_SPIRV_BITCAST, type, TT_VALUES(argument));
    t->b = outer;
    return argument;
  }
  if (!strcmp(node->text, "poison"))
    return build_first(t, TT_SPIRV_UNDEF, type, NULL);
  if (!strcmp(tt_as_spirv_type(type)->storage_class, "Input"))
    arrput(*t->inputs, tt_symbol_attr(t->ctx, node->text));
  return build_first(t, TT_SPIRV_MLIR_ADDRESSOF, type, tt_symbol_attr(t->ctx, node->text));
}

static tt_value *value_of(builder *t, const tt_node *node) {
  if (tt_ll_is_constant(node))
    return constant(t, type_of(t, node), node->bits);
  if (node->kind != TT_NODE_NAME)
    return t->values[node->id];
  tt_value *value = tt_map_get(&t->named, node);
  if (!value)
    tt_map_put(&t->named, node, value = define_name(t, node));
  return value;
}

// Integers

static tt_value *with_number(builder *t, int kind, tt_value *a, uint64_t number) {
  return build(t, kind, a->type, TT_VALUES(a, constant(t, a->type, number)));
}

static tt_value *resize(builder *t, tt_value *a, int bits, bool is_signed) {
  tt_type *type = tt_int_type(t->ctx, bits);
  return a->type == type ? a : build(t, is_signed ? TT_SPIRV_SCONVERT : TT_SPIRV_UCONVERT, type, TT_VALUES(a));
}

/// A node's number, in the integer that holds `width` bits.
static tt_value *widened(builder *t, const tt_node *node, int width, bool is_signed) {
  int own = tt_ll_width(node->type), bits = tt_container_bits(width), spare = tt_container_bits(own) - own;
  tt_value *a = value_of(t, node);
  if (own == 1) {
    tt_type *type = tt_int_type(t->ctx, bits);
    tt_value *one = constant(t, type, is_signed ? ~UINT64_C(0) : 1);
    return build(t, TT_SPIRV_SELECT, type, TT_VALUES(a, one, constant(t, type, 0)));
  }
  if (is_signed && spare)
    a = with_number(t, TT_SPIRV_SHIFT_RIGHT_ARITHMETIC, with_number(t, TT_SPIRV_SHIFT_LEFT_LOGICAL, a, (uint64_t)spare),
                    (uint64_t)spare);
  return resize(t, a, bits, is_signed);
}

/// The low bits of any integer, as a node of that width holds them.
static tt_value *narrowed(builder *t, tt_value *a, int width) {
  a = width > 1 ? resize(t, a, tt_container_bits(width), false) : a;
  if (width < tt_element_bits(a->type))
    a = with_number(t, TT_SPIRV_BITWISE_AND, a, tt_truncate_bits(~UINT64_C(0), width));
  return width > 1 ? a : build(t, TT_SPIRV_INOT_EQUAL, tt_i1(t->ctx), TT_VALUES(a, constant(t, a->type, 0)));
}

typedef struct opcode {
  const char *text;
  int kind;
  bool is_signed;
  int logical; // the op for bools, if there is one
} opcode;

// clang-format off
static const opcode opcodes[] = {
    {"add", TT_SPIRV_IADD, false, TT_SPIRV_LOGICAL_NOT_EQUAL}, {"fadd", TT_SPIRV_FADD, false, 0},
    {"sub", TT_SPIRV_ISUB, false, TT_SPIRV_LOGICAL_NOT_EQUAL}, {"fsub", TT_SPIRV_FSUB, false, 0},
    {"mul", TT_SPIRV_IMUL, false, TT_SPIRV_LOGICAL_AND}, {"fmul", TT_SPIRV_FMUL, false, 0},
    {"and", TT_SPIRV_BITWISE_AND, false, TT_SPIRV_LOGICAL_AND}, {"or", TT_SPIRV_BITWISE_OR, false, TT_SPIRV_LOGICAL_OR},
    {"xor", TT_SPIRV_BITWISE_XOR, false, TT_SPIRV_LOGICAL_NOT_EQUAL}, {"shl", TT_SPIRV_SHIFT_LEFT_LOGICAL, false, 0},
    {"lshr", TT_SPIRV_SHIFT_RIGHT_LOGICAL, false, 0}, {"ashr", TT_SPIRV_SHIFT_RIGHT_ARITHMETIC, true, 0},
    {"sdiv", TT_SPIRV_SDIV, true, 0}, {"udiv", TT_SPIRV_UDIV, false, 0}, {"fdiv", TT_SPIRV_FDIV, false, 0},
    {"srem", TT_SPIRV_SREM, true, 0}, {"urem", TT_SPIRV_UMOD, false, 0},
    {"icmp eq", TT_SPIRV_IEQUAL, false, TT_SPIRV_LOGICAL_EQUAL},
    {"icmp ne", TT_SPIRV_INOT_EQUAL, false, TT_SPIRV_LOGICAL_NOT_EQUAL},
    {"icmp slt", TT_SPIRV_SLESS_THAN, true, 0}, {"icmp sle", TT_SPIRV_SLESS_THAN_EQUAL, true, 0},
    {"icmp sgt", TT_SPIRV_SGREATER_THAN, true, 0}, {"icmp sge", TT_SPIRV_SGREATER_THAN_EQUAL, true, 0},
    {"icmp ult", TT_SPIRV_ULESS_THAN, false, 0}, {"icmp ule", TT_SPIRV_ULESS_THAN_EQUAL, false, 0},
    {"icmp ugt", TT_SPIRV_UGREATER_THAN, false, 0}, {"icmp uge", TT_SPIRV_UGREATER_THAN_EQUAL, false, 0},
    {"fcmp oeq", TT_SPIRV_FORD_EQUAL, false, 0}, {"fcmp ueq", TT_SPIRV_FUNORD_EQUAL, false, 0},
    {"fcmp one", TT_SPIRV_FORD_NOT_EQUAL, false, 0}, {"fcmp une", TT_SPIRV_FUNORD_NOT_EQUAL, false, 0},
    {"fcmp olt", TT_SPIRV_FORD_LESS_THAN, false, 0}, {"fcmp ult", TT_SPIRV_FUNORD_LESS_THAN, false, 0},
    {"fcmp ole", TT_SPIRV_FORD_LESS_THAN_EQUAL, false, 0}, {"fcmp ule", TT_SPIRV_FUNORD_LESS_THAN_EQUAL, false, 0},
    {"fcmp ogt", TT_SPIRV_FORD_GREATER_THAN, false, 0}, {"fcmp ugt", TT_SPIRV_FUNORD_GREATER_THAN, false, 0},
    {"fcmp oge", TT_SPIRV_FORD_GREATER_THAN_EQUAL, false, 0}, {"fcmp uge", TT_SPIRV_FUNORD_GREATER_THAN_EQUAL, false, 0},
    {"fcmp ord", TT_SPIRV_ORDERED, false, 0}, {"fcmp uno", TT_SPIRV_UNORDERED, false, 0},
    {"select", TT_SPIRV_SELECT, false, 0}, {"fneg", TT_SPIRV_FNEGATE, false, 0},
    {"fpext", TT_SPIRV_FCONVERT, false, 0}, {"fptrunc", TT_SPIRV_FCONVERT, false, 0},
    {"fptosi", TT_SPIRV_CONVERT_FTO_S, false, 0}, {"fptoui", TT_SPIRV_CONVERT_FTO_U, false, 0},
    {"sitofp", TT_SPIRV_CONVERT_STO_F, false, 0}, {"uitofp", TT_SPIRV_CONVERT_UTO_F, false, 0},
    {"bitcast", TT_SPIRV_BITCAST, false, 0}, {"ptrtoint", TT_SPIRV_CONVERT_PTR_TO_U, false, 0},
    {"ret void", TT_SPIRV_RETURN, false, 0},
};
// clang-format on

static bool is(const tt_node *node, const char *text) { return *node->text == *text && !strcmp(node->text, text); }

static const opcode *opcode_of(const tt_node *node) {
  const opcode *o = opcodes;
  while (!is(node, o->text)) {
    o++;
    assert(o < opcodes + TT_COUNT(opcodes) && "the graph has an instruction that SPIR-V's table lacks");
  }
  return o;
}

static tt_values operands_of(builder *t, const tt_node *node) {
  tt_value **values = TT_NEW_ARRAY(t->e->arena, tt_value *, node->count);
  for (int i = 0; i < node->count; i++)
    values[i] = value_of(t, node->operands[i]);
  return (tt_values){values, node->count};
}

/// A shift by the width or more must give some value, where a driver's LLVM would make poison of it.
static tt_value *integer_binary(builder *t, const tt_node *node) {
  const opcode *o = opcode_of(node);
  int width = node->operands[0]->type, bits = tt_container_bits(width);
  if (width == 1 && o->logical)
    return build(t, o->logical, tt_i1(t->ctx), operands_of(t, node));
  bool shifts = o->kind >= TT_SPIRV_SHIFT_LEFT_LOGICAL && o->kind <= TT_SPIRV_SHIFT_RIGHT_ARITHMETIC;
  tt_value *a = widened(t, node->operands[0], width, o->is_signed),
           *b = widened(t, node->operands[1], width, o->is_signed && !shifts);
  if (shifts && node->operands[1]->ones >= (uint64_t)bits)
    b = with_number(t, TT_SPIRV_BITWISE_AND, b, (uint64_t)bits - 1);
  if (*node->text == 'i')
    return build(t, o->kind, tt_i1(t->ctx), TT_VALUES(a, b));
  return narrowed(t, build(t, o->kind, a->type, TT_VALUES(a, b)), width);
}

/// The graph has an integer of more than 64 bits only on the way to a product's high half.
static tt_value *high_product(builder *t, const tt_node *node) {
  tt_node *const *factors = node->operands[0]->operands[0]->operands;
  bool is_signed = is(factors[0], "sext");
  tt_value *a = widened(t, factors[0]->operands[0], 64, is_signed),
           *b = widened(t, factors[1]->operands[0], 64, is_signed);
  tt_value *high = build(t, is_signed ? TT_SPIRV_CL_S_MUL_HI : TT_SPIRV_CL_U_MUL_HI, a->type, TT_VALUES(a, b));
  if (node->type == 64)
    return high;
  tt_value *low = with_number(t, TT_SPIRV_SHIFT_RIGHT_LOGICAL, build(t, TT_SPIRV_IMUL, a->type, TT_VALUES(a, b)),
                              (uint64_t)node->type);
  high = with_number(t, TT_SPIRV_SHIFT_LEFT_LOGICAL, high, (uint64_t)(64 - node->type));
  return narrowed(t, build(t, TT_SPIRV_BITWISE_OR, a->type, TT_VALUES(low, high)), node->type);
}

static tt_value *half(builder *t, const tt_node *node) {
  tt_value *whole = value_of(t, node->operands[0]);
  return narrowed(t, node->bits ? with_number(t, TT_SPIRV_SHIFT_RIGHT_LOGICAL, whole, (uint64_t)node->type) : whole,
                  node->type);
}

static tt_value *join(builder *t, const tt_node *node) {
  tt_value *low = widened(t, node->operands[0], node->type, false),
           *high = widened(t, node->operands[1], node->type, false);
  high = with_number(t, TT_SPIRV_SHIFT_LEFT_LOGICAL, high, (uint64_t)node->type / 2);
  return build(t, TT_SPIRV_BITWISE_OR, low->type, TT_VALUES(low, high));
}

// Calls and branches

static void import(builder *t, const tt_node *call, tt_type *signature) {
  tt_attr *name = tt_string_attr(t->ctx, call->text + 1);
  tt_op *function = tt_map_get(&t->conversion->symbols, name);
  if (!function) {
    tt_builder b = tt_builder_at_end(tt_spirv_module_body(t->conversion->module));
    function =
        tt_build_spirv(&b, TT_SPIRV_FUNC,
                       (tt_op_state){.props = {name, tt_type_attr(signature), [4] = tt_string_attr(t->ctx, "None")}});
    tt_map_put(&t->conversion->symbols, name, function);
  }
  if (!t->failed &&
      (function->kind != TT_SPIRV_FUNC || function->regions->first || tt_function_signature(function) != signature))
    t->failed = !tt_op_error(call->importer ? call->importer : t->e->function,
                             "%s is defined, or called with other types, elsewhere in this module", name->text);
}

static tt_value *call(builder *t, const tt_node *node) {
  tt_values operands = operands_of(t, node);
  tt_type *type = type_of(t, node);
  tt_op_state state = {.info = strncmp(node->text, "@spirv.", 7)
                                   ? NULL
                                   : tt_find_op_info(t->ctx, node->text + 1, strlen(node->text + 1))};
  if (!state.info) {
    import(t, node, tt_function_type(t->ctx, tt_value_types(t->b.module, operands), (tt_types){&type, type != NULL}));
    state =
        (tt_op_state){tt_op_info_of(t->ctx, TT_SPIRV_FUNCTION_CALL), .props = {tt_symbol_attr(t->ctx, node->text + 1)}};
  }
  const char *word = node->suffix ? node->suffix : "";
  for (int i = 0; *word; i++) {
    size_t length = strcspn(word, " ");
    state.props[i] = state.info->props[i].kind == TT_ATTR_NUMBER ? tt_i32_attr(t->ctx, strtol(word, NULL, 10))
                                                                 : tt_text_attr(t->ctx, TT_ATTR_STRING, word, length);
    word += length + (word[length] != 0);
  }
  return build_with(t, &state, type, operands);
}

/// What the phis of the block `to` take from the block `from`.
static tt_values passed_values(builder *t, const tt_node *from, const tt_node *to) {
  tt_block *block = tt_map_get(&t->named, to);
  tt_value **values = TT_NEW_ARRAY(t->e->arena, tt_value *, block->num_args), **end = values;
  for (const tt_node *phi = tt_map_get(&t->phis, to); phi && phi->kind == TT_NODE_PHI; phi = phi->next) {
    int i = 0;
    while (phi->live && phi->operands[i + 1] != from)
      i += 2;
    if (phi->live)
      *end++ = value_of(t, phi->operands[i]);
  }
  return (tt_values){values, block->num_args};
}

static void branch(builder *t, const tt_node *node, const tt_node *label) {
  int conditions = node->count > 1;
  tt_block *successors[2];
  tt_value *condition = conditions ? value_of(t, node->operands[0]) : NULL;
  tt_op_state state = {.groups = {{&condition, 1}}, .num_successors = 1 + conditions, .successors = successors};
  for (int i = conditions; i < node->count; i++) {
    successors[i - conditions] = tt_map_get(&t->named, node->operands[i]);
    state.groups[i] = passed_values(t, label, node->operands[i]);
  }
  tt_build_spirv(&t->b, conditions ? TT_SPIRV_BRANCH_CONDITIONAL : TT_SPIRV_BRANCH, state);
}

/// The last operand is the element's index.
static tt_value *access_element(builder *t, const tt_node *node) {
  bool inserts = node->count == 3;
  tt_attr *index = tt_i32_attr(t->ctx, (int64_t)node->operands[node->count - 1]->bits);
  tt_op_state state = {tt_op_info_of(t->ctx, inserts ? TT_SPIRV_COMPOSITE_INSERT : TT_SPIRV_COMPOSITE_EXTRACT),
                       .props = {tt_list_attr(t->ctx, TT_ATTR_ARRAY, 1, &index)}};
  tt_value *vector = value_of(t, node->operands[0]);
  return build_with(t, &state, type_of(t, node),
                    inserts ? TT_VALUES(value_of(t, node->operands[1]), vector) : TT_VALUES(vector));
}

/// Intel's runtime for CPUs (2026.2) takes the result of LLVM's fneg to be the same in all threads, if it is kept
/// across a barrier. LLVM would make an fneg of any plainer way to flip the sign.
static tt_value *disguised_negation(builder *t, const tt_node *node) {
  tt_value *a = value_of(t, node->operands[0]);
  tt_value *bits = build(t, TT_SPIRV_BITCAST, tt_int_type(t->ctx, tt_ll_width(node->type)), TT_VALUES(a));
  bits = build(t, TT_SPIRV_NOT, bits->type, TT_VALUES(bits));
  return build(t, TT_SPIRV_CL_COPYSIGN, a->type, TT_VALUES(a, build(t, TT_SPIRV_BITCAST, a->type, TT_VALUES(bits))));
}

static tt_value *instruction(builder *t, const tt_node *node) {
  const tt_node *first = node->count ? node->operands[0] : node;
  if (is(node, "zext") || is(node, "sext")) {
    tt_value *wide = widened(t, first, node->type, is(node, "sext"));
    return is(node, "sext") ? narrowed(t, wide, node->type) : wide;
  }
  if (is(node, "trunc"))
    return first->type > 64 ? high_product(t, node) : narrowed(t, value_of(t, first), node->type);
  if (is(node, "extractelement") || is(node, "insertelement"))
    return access_element(t, node);
  if (is(node, "fcmp true") || is(node, "fcmp false"))
    return constant(t, tt_i1(t->ctx), is(node, "fcmp true"));
  if (is(node, "fneg") && t->e->g->chip == TT_ANY_SPIRV)
    return disguised_negation(t, node);
  if (is(node, "freeze") || (is(node, "bitcast") && type_of(t, node) == type_of(t, first)))
    return value_of(t, first);
  if (node->kind == TT_NODE_BINARY && first->type > 0)
    return integer_binary(t, node);
  return build(t, opcode_of(node)->kind, type_of(t, node), operands_of(t, node));
}

static void build_block(builder *t, const tt_ll_block *block) {
  tt_block *target = tt_map_get(&t->named, block->label);
  t->b = tt_builder_at_end(target);
  for (const tt_node *node = block->first; node; node = node->next) {
    if (!node->live || node->kind == TT_NODE_PHI || node->type > 64)
      continue;
    if (node->kind == TT_NODE_LIST && is(node, "br"))
      branch(t, node, block->label);
    else
      t->values[node->id] = node->kind == TT_NODE_HALF   ? half(t, node)
                            : node->kind == TT_NODE_JOIN ? join(t, node)
                            : node->kind == TT_NODE_CALL ? call(t, node)
                                                         : instruction(t, node);
  }
}

bool tt_build_instructions(tt_emitter *e, tt_op *function, tt_attr ***inputs) {
  builder t = {e,
               tt_conversion_of(e),
               tt_op_context(function),
               function,
               .values = TT_NEW_ARRAY(e->arena, tt_value *, e->g->next_id),
               .named = {.arena = e->arena},
               .phis = {.arena = e->arena},
               .inputs = inputs,
               .parameters = tt_spirv_func_body(function)->num_args};
  tt_ll_mark_live(e->g);
  t.b = tt_builder_at_end(tt_spirv_func_body(function));
  t.preamble = build(&t, TT_SPIRV_UNDEF, tt_i32(t.ctx), TT_NO_VALUES)->op;
  for (const tt_ll_block *block = e->g->entry; block; block = block->next) {
    tt_block *target =
        block == e->g->entry ? tt_spirv_func_body(function) : tt_add_block(function->regions, TT_NO_TYPES);
    tt_map_put(&t.named, block->label, target);
    tt_map_put(&t.phis, block->label, block->first);
    for (const tt_node *phi = block->first; phi && phi->kind == TT_NODE_PHI; phi = phi->next)
      if (phi->live)
        t.values[phi->id] = tt_add_block_arg(target, type_of(&t, phi));
  }
  for (const tt_ll_block *block = e->g->entry; block; block = block->next)
    build_block(&t, block);
  tt_erase_op(t.preamble);
  tt_update_function_signature(function, TT_NO_TYPES);
  return !t.failed;
}
