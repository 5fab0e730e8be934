// Calls. A callee is inlined when it is decoded, unless it is recursive: then each call runs an actor of its own. A
// function without a body may be one of the runner's.

#include "Decoder.h"
#include "Heap.h"

#include "tt/Support/Memory.h"

enum { MAX_CALL_DEPTH = 10000 };

bool tt_decode_scope(decoder *d, tt_op *op, tt_region *region, tt_values arguments) {
  bool is_tracked = d->level == HOST_LEVEL;
  region_exit exit = exit_of(d, op);
  if (is_tracked)
    emit(d, tt_run_enter_scope, op);
  bool ok = tt_decode_region(d, op, region, arguments, exit);
  place(d, exit.label);
  if (is_tracked)
    emit(d, tt_run_leave_scope, op);
  return ok;
}

static void run_callee(actor *a, actor *inner) {
  for (int i = 0; i < a->ins->op->num_operands; i++)
    memcpy(argument(inner, i), operand_at(a, i), sizeof(uint64_t) * (size_t)a->ins->in[i].size);
  tt_start_actor(inner, a->lanes);
  inner->started = inner->live = inner->active = a->active;
  if (a->lanes == 1)
    tt_run_enter_scope(a, NULL);
  do
    tt_resume_actor(inner);
  while (inner->state == POLLING);
  if (a->lanes == 1)
    tt_run_leave_scope(a, NULL);
  if (inner->state == BLOCKED)
    tt_fault(inner, ALL_LANES, "the interpreter cannot wait in a recursive call");
  for (int i = 0; i < a->ins->num_out; i++)
    memcpy(result_at(a, i), returned(inner, i), sizeof(uint64_t) * (size_t)a->ins->out[i].size);
}

static bool run_recursion(actor *a, tt_op *op) {
  machine *m = a->machine;
  if (m->call_depth == MAX_CALL_DEPTH)
    return tt_fault(a, ALL_LANES, "calls of @%s nest more than %d deep", tt_func_call_callee(op), MAX_CALL_DEPTH);
  const code *callee = tt_decode_callee(m, (tt_op *)a->ins->data, a->code->level, a->lanes);
  if (!callee)
    return stop(a, FAILED);
  actor *inner = tt_allocated(malloc(sizeof(actor)));
  *inner = *a;
  inner->code = callee;
  inner->frame = tt_new_frame(m, callee->frame_size);
  m->call_depth++;
  run_callee(a, inner);
  m->call_depth--;
  bool ok = tt_finish_combiner(a, inner);
  free(inner);
  return ok;
}

static bool call_runner(actor *a, tt_op *op, int lane) {
  const tt_runner_function *function = a->ins->data;
  tt_host_value arguments[TT_RUNNER_MAX_PARAMETERS];
  for (int i = 0; i < op->num_operands; i++) {
    arguments[i] = (tt_host_value){.type = op->operands[i]->type->scalar, .bits = operand_at(a, i)[lane]};
    if (function->parameters[i] == 'n')
      continue;
    array *x = tt_open_array(a, lane, arguments[i].bits);
    if (!x || !tt_as_host_value(a, lane, x, function->parameters[i] == 'w' ? WRITE : READ, &arguments[i]))
      return false;
  }
  tt_error error;
  if (!tt_check_runner_call(function, arguments, &error))
    return tt_fault(a, lane, "%s", error.message);
  uint64_t bits = function->call(&a->machine->runner, arguments);
  if (op->num_results)
    result_at(a, 0)[lane] = tt_truncate_bits(bits, tt_result(op)->type->scalar.width);
  return true;
}
PER_LANE(run_runner, call_runner)

static bool fits_runner(const tt_op *op, const tt_runner_function *function) {
  bool fits = (int)strlen(function->parameters) == op->num_operands && op->num_results <= function->has_result;
  for (int i = 0; fits && i < op->num_operands; i++)
    fits = function->parameters[i] == 'n' ? is_number(op->operands[i]->type) : is_array(op->operands[i]->type);
  return fits && (!op->num_results || is_number(tt_result(op)->type));
}

bool tt_decode_with_data(decoder *d, tt_op *op, handler *run, const void *data) {
  instruction ins = {.run = run, .op = op, .num_out = op->num_results, .data = data};
  ins.in = slots_of(d, tt_operands(op));
  ins.out = slots_of(d, tt_results(op));
  arrput(d->instructions, ins);
  return true;
}

bool tt_decode_call(decoder *d, tt_op *op) {
  const char *name = tt_op_attr(op, "callee")->text;
  tt_op *callee = tt_lookup_symbol(op, name);
  if (!callee || !callee->num_regions || !callee->regions->first) {
    const tt_runner_function *function = d->has_arrays ? tt_find_runner_function(name) : NULL;
    if (!function)
      return tt_op_error(op, "cannot run @%s, which has no body", name);
    return fits_runner(op, function) ? tt_decode_with_data(d, op, run_runner, function)
                                     : tt_op_error(op, "these types are not those of the runner's @%s", name);
  }
  for (int i = 0; i < arrlen(d->module->calls); i++)
    if (d->module->calls[i] == callee)
      return op->kind == TT_FUNC_CALL && d->has_arrays ? tt_decode_with_data(d, op, run_recursion, callee)
                                                       : tt_op_error(op, "cannot run the recursive call of @%s", name);
  arrput(d->module->calls, callee);
  bool ok = tt_decode_scope(d, op, callee->regions, tt_operands(op));
  (void)arrpop(d->module->calls);
  return ok;
}
