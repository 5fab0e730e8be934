// tt.elementwise_inline_asm. As in Triton, the assembly runs on `packed_element` lanes of each operand at a time, and
// lanes narrower than 32 bits share registers. LLVM stops the process on malformed assembly, so it is checked here.

#include "Emit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct registers {
  tt_ll_type *types; // stb_ds: the results, then the inputs
  int results;
} registers;

static tt_ll_type register_type(char letter) {
  static const char letters[] = "bchrlfd";
  static const tt_ll_type types[] = {1, 16, 16, 32, 64, TT_LL_FLOAT, TT_LL_DOUBLE};
  const char *found = letter ? strchr(letters, letter) : NULL;
  return found ? types[found - letters] : TT_LL_VOID;
}

/// Also writes the constraints without spaces and clobbers, which mean nothing in PTX.
static bool parse_constraints(tt_op *op, registers *r, tt_text *clean) {
  tt_text_puts(clean, "");
  for (const char *item = tt_triton_elementwise_inline_asm_constraints(op); *item; item += *item == ',') {
    item += strspn(item, " ");
    size_t length = strcspn(item, ", "), marks = *item == '=' ? 1 + (item[1] == '&') : 0;
    tt_ll_type type = length == marks + 1 ? register_type(item[marks]) : TT_LL_VOID;
    char *end;
    long tied = isdigit((unsigned char)*item) ? strtol(item, &end, 10) : -1;
    if (tied >= 0 && tied < r->results && end == item + length)
      type = r->types[tied];
    if (*item != '~') {
      if (type == TT_LL_VOID || (marks && r->results != arrlen(r->types)))
        return tt_op_error(op,
                           "bad constraint '%.*s': list results (=r), then inputs (r); the registers are b, h, r, "
                           "l, f and d",
                           (int)length, item);
      tt_text_printf(clean, "%s%.*s", arrlen(r->types) ? "," : "", (int)length, item);
      arrput(r->types, type);
      r->results += marks != 0;
    }
    item += length + strspn(item + length, " ");
  }
  return true;
}

static bool check_references(tt_op *op, const char *text, int count) {
  for (const char *mark = text; (mark = strchr(mark, '$'));) {
    if (mark[1] == '$' || !strncmp(mark + 1, "{:uid}", 6)) {
      mark += 2;
      continue;
    }
    bool braced = mark[1] == '{';
    const char *digits = mark + 1 + braced;
    char *end;
    if (!isdigit((unsigned char)*digits) || strtol(digits, &end, 10) >= count || (braced && *end != '}'))
      return tt_op_error(op, "'%.4s' in the assembly names none of its %d operands; write $$ for a dollar sign", mark,
                         count);
    mark = end;
  }
  return true;
}

static int lanes_per_register(const tt_value *value, int pack) {
  int width = tt_lane_scalar(value->type).width;
  return width < 8 ? 1 : TT_MIN(TT_MAX(32 / width, 1), pack);
}

static bool check_count(tt_op *op, tt_values values, int pack, int constraints, const char *what) {
  int count = 0;
  for (int i = 0; i < values.count; i++) {
    int lanes = lanes_per_register(values.at[i], pack);
    if (pack % lanes || !tt_is_power_of_two(lanes))
      return tt_op_error(op, "%d packed elements do not fill whole registers", pack);
    count += pack / lanes;
  }
  return count == constraints ||
         tt_op_error(op, "the %s take %d registers, but have %d constraints", what, count, constraints);
}

static tt_node *fit(tt_graph *g, tt_node *node, tt_ll_type type) {
  return tt_ll_as(
      g, tt_ll_width(node->type) == tt_ll_width(type) ? node : tt_ll_resize(g, node, tt_ll_width(type), false), type);
}

/// Runs the assembly on the lanes from `first`. A thread with fewer lanes than a pack repeats them.
static void emit_pack(tt_emitter *e, tt_op *op, const registers *r, const char *callee, int first, int pack) {
  int count = (int)arrlen(r->types), next = r->results;
  tt_node **nodes = TT_NEW_ARRAY(e->arena, tt_node *, count), *lanes[4];
  for (int i = 0; i < op->num_operands; i++)
    for (int lane = 0, step = lanes_per_register(op->operands[i], pack); lane < pack; lane += step, next++) {
      for (int j = 0; j < step; j++)
        lanes[j] = tt_lane(e, op->operands[i], (first + lane + j) % tt_lane_count(op->operands[i]));
      nodes[next] = fit(e->g, step > 1 ? tt_ll_pack(e->g, lanes, step) : lanes[0], r->types[next]);
    }
  tt_ll_effect effect = tt_triton_elementwise_inline_asm_pure(op) ? TT_LL_PURE : TT_LL_WRITES;
  tt_ll_call_many(e->g, r->results, r->types, nodes, effect, callee, count - r->results, nodes + r->results);
  for (int i = 0; i < op->num_results; i++) {
    tt_value *result = op->results[i];
    for (int lane = first, step = lanes_per_register(result, pack); lane < first + pack; lane += step) {
      tt_ll_type type = step > 1 ? step * tt_lane_scalar(result->type).width : tt_lane_type(result);
      tt_ll_unpack(e->g, fit(e->g, *nodes++, type), lanes, step);
      for (int j = 0; j < step && lane + j < tt_lane_count(result); j++)
        tt_lanes(e, result)[lane + j] = lanes[j];
    }
  }
}

bool tt_nvidia_emit_inline_asm(tt_emitter *e, tt_op *op) {
  const char *text = tt_triton_elementwise_inline_asm_asm_string(op);
  int pack = (int)tt_triton_elementwise_inline_asm_packed_element(op), lanes = 1;
  registers r = {0};
  tt_text constraints = {0};
  bool ok = (pack > 0 || tt_op_error(op, "packed_element must be positive")) &&
            parse_constraints(op, &r, &constraints) && check_references(op, text, (int)arrlen(r.types)) &&
            check_count(op, tt_results(op), pack, r.results, "results") &&
            check_count(op, tt_operands(op), pack, (int)arrlen(r.types) - r.results, "operands");
  if (ok) {
    for (int i = 0; i < op->num_operands; i++)
      lanes = TT_MAX(lanes, tt_lane_count(op->operands[i]));
    for (int i = 0; i < op->num_results; i++) {
      tt_define_lanes(e, op->results[i]);
      lanes = TT_MAX(lanes, tt_lane_count(op->results[i]));
    }
    tt_ll_effect effect = tt_triton_elementwise_inline_asm_pure(op) ? TT_LL_PURE : TT_LL_WRITES;
    const char *callee = tt_asm_callee(e->g, effect, text, constraints.chars);
    for (int first = 0; first < lanes; first += pack)
      emit_pack(e, op, &r, callee, first, pack);
  }
  arrfree(r.types);
  tt_text_free(&constraints);
  return ok;
}
