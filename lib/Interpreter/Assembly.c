// Inline PTX: straight-line arithmetic, logic, comparisons and conversions on registers, with optional predicates.
// Anything else, such as a memory access or a branch, is refused.

#include "Decoder.h"
#include "Ptx.h"

#include <ctype.h>

enum { MAX_REGISTERS = 1024 };

typedef struct step {
  ptx_guard guard;
  ptx_statement statement;
} step;

typedef struct assembly {
  int num_steps, num_registers;
  step *steps;
  const uint64_t *initial;
  int tied[MAX_REGISTERS]; // the register behind each $n
} assembly;

/// How a value's `pack` elements fill registers: narrow ones share 32 bits.
typedef struct packing {
  int width, per_register, registers;
} packing;

static packing packing_of(const tt_op *op, const tt_value *value) {
  int pack = (int)tt_triton_elementwise_inline_asm_packed_element(op), width = tt_element_bits(value->type);
  int per_register = TT_MIN(TT_MAX(32 / TT_MAX(width, 1), 1), pack);
  return (packing){width, per_register, (pack + per_register - 1) / per_register};
}

static bool bind_registers(ptx_reader *r, tt_op *op, assembly *code) {
  int64_t expected = 0, pack = tt_triton_elementwise_inline_asm_packed_element(op);
  if (pack < 1 || pack > MAX_REGISTERS || !op->num_results)
    return false;
  for (int i = 0; i < op->num_results + op->num_operands; i++)
    expected += packing_of(op, i < op->num_results ? op->results[i] : op->operands[i - op->num_results]).registers;
  int bound = 0;
  for (const char *at = tt_triton_elementwise_inline_asm_constraints(op); *at; at += *at == ',') {
    at += strspn(at, " ");
    if (*at != '~') {
      int own = tt_ptx_add_register(r, 0);
      long tied = isdigit((unsigned char)*at) ? strtol(at, NULL, 10) : bound;
      if (own < 0 || tied > bound)
        return false;
      code->tied[bound] = tied < bound ? code->tied[tied] : own;
      tt_ptx_bind(r, tt_arena_printf(r->arena, "$%d", bound), code->tied[bound]);
      bound++;
    }
    at += strcspn(at, ",");
  }
  return bound == expected;
}

/// Launches run one after another here, so none has another to wait for.
static bool skip_grid_dependency(ptx_reader *r) {
  bool found = !strncmp(r->at, "griddepcontrol.", strlen("griddepcontrol."));
  r->at += found ? strcspn(r->at, ";") : 0;
  return found;
}

static bool read_statement(ptx_reader *r, assembly *code) {
  if (!strncmp(r->at, ".reg", 4)) {
    r->at += 4;
    return tt_ptx_read_declaration(r);
  }
  if (tt_ptx_accept(r, '{'))
    tt_ptx_open_scope(r);
  else if (tt_ptx_accept(r, '}'))
    tt_ptx_close_scope(r);
  else if (!tt_ptx_accept(r, ';') && !skip_grid_dependency(r)) {
    step *next = &code->steps[code->num_steps++];
    return tt_ptx_read_guard(r, &next->guard) && tt_ptx_read_arithmetic(r, &next->statement);
  }
  return true;
}

static bool read_assembly(ptx_reader *r, tt_op *op, assembly *code) {
  if (!bind_registers(r, op, code))
    return tt_op_error(op, "the constraints do not fit the operands and results of this assembly");
  size_t room = 1;
  for (const char *at = r->at; *at; at++)
    room += *at == ';';
  code->steps = TT_NEW_ARRAY(r->arena, step, room);
  for (tt_ptx_skip_space(r); *r->at; tt_ptx_skip_space(r)) {
    const char *start = r->at;
    if (!read_statement(r, code))
      return tt_op_error(op, "the interpreter cannot run the PTX \"%.*s\"; it runs only arithmetic on registers",
                         (int)TT_MIN(strcspn(start, ";\n"), 100), start);
  }
  code->num_registers = (int)arrlen(r->initial);
  code->initial = tt_arena_copy(r->arena, r->initial, sizeof *r->initial * arrlenu(r->initial));
  return true;
}

static bool prepare_assembly(decoder *d, instruction *ins) {
  ptx_reader r = tt_ptx_begin(&d->machine->arena, tt_triton_elementwise_inline_asm_asm_string(ins->op), MAX_REGISTERS);
  assembly *code = tt_decoder_alloc(d, sizeof(assembly));
  ins->data = code;
  bool ok = read_assembly(&r, ins->op, code);
  arrfree(r.initial);
  return ok;
}

/// Moves a group's elements into the registers of the operands, or out of those of the results.
static void exchange(actor *a, tt_op *op, uint64_t *registers, int first_word, bool inward) {
  const assembly *code = a->ins->data;
  int pack = (int)tt_triton_elementwise_inline_asm_packed_element(op);
  for (int i = 0, bound = 0; i < op->num_results + op->num_operands; i++) {
    bool is_operand = i >= op->num_results;
    packing p = packing_of(op, is_operand ? op->operands[i - op->num_results] : op->results[i]);
    uint64_t *words = is_operand ? operand_at(a, i - op->num_results) : result_at(a, i);
    for (int j = 0, word = first_word; is_operand == inward && j < pack && word < a->ins->out->size;
         j++, word += a->lanes) {
      uint64_t *bits = &registers[code->tied[bound + j / p.per_register]];
      if (inward)
        *bits |= words[word] << j % p.per_register * p.width;
      else
        words[word] = tt_truncate_bits(*bits >> j % p.per_register * p.width, TT_MAX(p.width, 1));
    }
    bound += p.registers;
  }
}

static bool run_assembly(actor *a, tt_op *op) {
  const assembly *code = a->ins->data;
  int group = (int)tt_triton_elementwise_inline_asm_packed_element(op) * a->lanes;
  uint64_t registers[MAX_REGISTERS];
  for (int first = 0; first < a->ins->out->size; first += group) {
    FOR_ACTIVE_LANES (lane, a) {
      memcpy(registers, code->initial, sizeof(uint64_t) * (size_t)code->num_registers);
      exchange(a, op, registers, first + (int)lane, true);
      for (int i = 0; i < code->num_steps; i++)
        if (ptx_passes(code->steps[i].guard, registers))
          tt_ptx_compute(&code->steps[i].statement, registers);
      exchange(a, op, registers, first + (int)lane, false);
    }
  }
  return true;
}

const meaning tt_assembly_meanings[] = {
    {TT_TRITON_ELEMENTWISE_INLINE_ASM, run_assembly, ANY_LEVEL, prepare_assembly},
    {0},
};
