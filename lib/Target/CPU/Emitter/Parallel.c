// Loops whose iterations may run at once, and the grid of a kernel. The body becomes a task, a function that runs a
// range of iterations and that the runtime calls on each thread. What the body uses from outside goes to it as words.

#include "Emit.h"

#include <math.h>

// Work is counted in ops.
static const double work_for_threads = 20000; // below this, waking another thread costs more than it saves
static const double work_per_iteration = 500; // below this, finding an iteration's counters by division is too slow
static const double unknown_trips = 100, enough_iterations = 64;

typedef struct nest {
  tt_op *op;
  tt_block *body;
  tt_mixed_list lower, upper, step;
  part trips[TT_MAX_DIMS];
} nest;

static nest nest_of(tt_op *op) {
  nest n = {.op = op, .body = op->regions[0].first};
  tt_mixed_list *lists[] = {&n.lower, &n.upper, &n.step};
  for (int i = 0; i < 3; i++)
    *lists[i] = op->kind == TT_SCF_FORALL ? tt_mixed_operands(op, i) : tt_mixed_values(tt_operand_group(op, i));
  return n;
}

static double estimate_trips(const nest *n, int dim) {
  tt_mixed lower = n->lower.at[dim], upper = n->upper.at[dim], step = n->step.at[dim];
  if (lower.value || upper.value || step.value || step.number < 1)
    return unknown_trips;
  return fmax(0, ceil(((double)upper.number - (double)lower.number) / (double)step.number));
}

static double estimate_work(tt_op *op);

static double block_work(tt_block *block) {
  double work = 0;
  TT_FOR_OPS (op, block)
    work += estimate_work(op);
  return work;
}

static double estimate_work(tt_op *op) {
  double work = op->kind == TT_FUNC_CALL || op->kind == TT_MEMREF_COPY ? work_per_iteration : 1;
  for (int i = 0; i < op->num_regions; i++)
    TT_FOR_BLOCKS (block, &op->regions[i])
      work += block_work(block);
  uint64_t trips;
  if (op->kind == TT_SCF_PARALLEL || op->kind == TT_SCF_FORALL) {
    nest n = nest_of(op);
    for (int dim = 0; dim < n.lower.count; dim++)
      work *= estimate_trips(&n, dim);
  } else if (tt_has_trait(op, TT_TRAIT_LOOP)) {
    work *= op->kind == TT_SCF_FOR && tt_scf_for_trips(op, &trips) ? (double)trips : unknown_trips;
  }
  return work;
}

/// How many of the outer loops the threads share. Loops that print stay in order.
static int shared_loops(const emitter *e, const nest *n) {
  if (e->frame->is_task || n->op->num_results)
    return 0;
  TT_FOR_NESTED_OPS (op, n->op)
    if (op->kind == TT_VECTOR_PRINT)
      return 0;
  double work = estimate_work(n->op), iterations = 1;
  int count = 0;
  while (count < n->lower.count && work >= work_for_threads &&
         (iterations < enough_iterations || work / (iterations * estimate_trips(n, count)) >= work_per_iteration))
    iterations *= estimate_trips(n, count++);
  return iterations > 1 ? count : 0;
}

static void count_trips(emitter *e, nest *n) {
  for (int dim = 0; dim < n->lower.count; dim++) {
    part step = tt_mixed_part(e, n->step.at[dim]);
    part span = tt_let(e, "i64", "sub $p, $v", tt_mixed_part(e, n->upper.at[dim]), tt_mixed_part(e, n->lower.at[dim]));
    span = tt_let(e, "i64", "call i64 @llvm.smax($p, i64 0)", span);
    step = tt_let(e, "i64", "call i64 @llvm.smax($p, i64 1)", step);
    n->trips[dim] = tt_let(e, "i64", "udiv $p, $v", tt_add(e, span, tt_add(e, step, tt_index(e, -1))), step);
  }
}

static void define_counter(emitter *e, const nest *n, int dim, part trip) {
  part distance = tt_multiply(e, trip, tt_mixed_part(e, n->step.at[dim]));
  tt_define(e, n->body->args[dim], tt_add(e, tt_mixed_part(e, n->lower.at[dim]), distance).text);
}

static void emit_reductions(emitter *e, tt_op *loop, tt_op *reduce) {
  for (int i = 0; i < loop->num_results && !e->failed; i++) {
    tt_values result = {loop->results + i, 1};
    tt_block *block = reduce->regions[i].first;
    tt_receive(e, result);
    e->values[block->args[0]->id] = tt_parts(e, loop->results[i]);
    e->values[block->args[1]->id] = tt_parts(e, reduce->operands[i]);
    tt_emit_ops(e, block);
    if (!e->failed)
      tt_assign(e, result, tt_operands(block->last));
  }
}

static void emit_loops(emitter *e, const nest *n, int dim) {
  if (dim == n->lower.count) {
    tt_emit_ops(e, n->body);
    emit_reductions(e, n->op, n->body->last);
    return;
  }
  counted_loop loop = tt_begin_loop(e, tt_index(e, 0), n->trips[dim]);
  define_counter(e, n, dim, loop.counter);
  emit_loops(e, n, dim + 1);
  tt_end_loop(e, loop);
}

void tt_find_inputs(tt_op *op, tt_map *seen, tt_value ***inputs) {
  for (tt_op *user = op; user; user = tt_next_nested_op(op, user))
    for (int i = 0; i < user->num_operands; i++) {
      tt_value *operand = user->operands[i];
      tt_value *reads[] = {operand, user->kind == TT_GPU_LAUNCH_FUNC ? tt_whole_of(operand) : tt_start_of_run(operand)};
      for (int r = 0; r < TT_COUNT(reads); r++)
        if (reads[r] && !tt_map_get(seen, reads[r]) && !tt_is_defined_within(reads[r], op)) {
          tt_map_put(seen, reads[r], op);
          arrput(*inputs, reads[r]);
        }
    }
}

/// Takes the last of several indices off their combination.
static part take_index(emitter *e, part *combined, part size) {
  part index = tt_let(e, "i64", "urem $p, $v", *combined, size);
  *combined = tt_let(e, "i64", "udiv $p, $v", *combined, size);
  return index;
}

static counted_loop begin_task(emitter *e) { return tt_begin_loop(e, (part){"i64", "%begin"}, (part){"i64", "%end"}); }

static part end_task(emitter *e, counted_loop loop) {
  tt_end_loop(e, loop);
  tt_line(e, "br label %exit");
  return (part){"ptr", tt_end_task_frame(e)};
}

/// What an op uses from outside, while it is emitted in a task.
typedef struct closure {
  tt_value **captured;
  parts *outside;
  part words;
  frame frame;
} closure;

static void enter_closure(emitter *e, tt_op *loop, closure *c) {
  *c = (closure){0};
  tt_value **inputs = NULL;
  tt_find_inputs(loop, &(tt_map){.arena = e->arena}, &inputs);
  for (int i = 0; i < arrlen(inputs); i++)
    if (!tt_is_literal(e, inputs[i]))
      arrput(c->captured, inputs[i]);
  arrfree(inputs);
  tt_values captured = tt_values_of(c->captured);
  c->words = tt_stack_slot(e, tt_packed_size(e, captured));
  tt_pack_open(e, c->words, 0, captured);
  c->outside = TT_NEW_ARRAY(e->arena, parts, captured.count);
  for (int i = 0; i < captured.count; i++)
    c->outside[i] = tt_parts(e, captured.at[i]);
  tt_begin_frame(e, &c->frame);
  tt_unpack(e, (part){"ptr", "%words"}, 0, captured);
}

static void leave_closure(emitter *e, closure *c) {
  for (int i = 0; i < arrlen(c->captured); i++)
    e->values[c->captured[i]->id] = c->outside[i];
  arrfree(c->captured);
}

static void call_task(emitter *e, part task, part words, int rank, const part *sizes, tt_cpu_schedule schedule) {
  part count = sizes[0];
  for (int dim = 1; dim < rank; dim++)
    count = tt_multiply(e, count, sizes[dim]);
  tt_line(e, "call void @tt_cpu_parallel(ptr %thread, $p, $p, $p, i64 $i)", task, words, count, (int)schedule);
  tt_leave_if_failed(e);
}

static void emit_on_threads(emitter *e, const nest *outer, int shared) {
  closure c;
  nest n = *outer;
  enter_closure(e, n.op, &c);
  count_trips(e, &n);
  counted_loop loop = begin_task(e);
  part rest = loop.counter;
  for (int dim = shared - 1; dim >= 0; dim--)
    define_counter(e, &n, dim, dim ? take_index(e, &rest, n.trips[dim]) : rest);
  emit_loops(e, &n, shared);
  leave_closure(e, &c);
  call_task(e, end_task(e, loop), c.words, shared, outer->trips, TT_CPU_IN_PARTS);
}

/// LLVM's time grows faster than a function's length.
bool tt_is_long(const tt_op *function) {
  enum { MOST_LOOPS = 64 };
  int loops = 0;
  TT_FOR_OPS (op, function->regions[0].first)
    loops += op->kind == TT_SCF_FOR || op->kind == TT_SCF_PARALLEL;
  return loops > MOST_LOOPS;
}

/// A task has no threads to share a loop among and no grid, and its stack ends with it.
static bool can_outline(const emitter *e, tt_op *loop) {
  if (!e->frame->outlines || loop->num_results || (loop->kind != TT_SCF_FOR && loop->kind != TT_SCF_PARALLEL))
    return false;
  for (tt_op *op = loop; op; op = tt_next_nested_op(loop, op)) {
    nest n = op->kind == TT_SCF_PARALLEL || op->kind == TT_SCF_FORALL ? nest_of(op) : (nest){0};
    if (op->kind == TT_MEMREF_ALLOCA || op->kind == TT_TRITON_GET_PROGRAM_ID ||
        op->kind == TT_TRITON_GET_NUM_PROGRAMS || (n.op && shared_loops(e, &n)))
      return false;
  }
  return true;
}

bool tt_outline_loop(emitter *e, tt_op *op) {
  if (!can_outline(e, op))
    return false;
  closure c;
  enter_closure(e, op, &c);
  if (!tt_emit_control_flow(e, op))
    tt_emit_parallel(e, op);
  tt_line(e, "br label %exit");
  leave_closure(e, &c);
  call_task(e, (part){"ptr", tt_end_task_frame(e)}, c.words, 1, (part[]){tt_index(e, 1)}, TT_CPU_IN_RUNS);
  return true;
}

static void emit_nest(emitter *e, tt_op *op) {
  nest n = nest_of(op);
  count_trips(e, &n);
  int shared = shared_loops(e, &n);
  if (shared) {
    emit_on_threads(e, &n, shared);
    return;
  }
  if (op->kind == TT_SCF_PARALLEL)
    tt_assign(e, tt_results(op), tt_scf_parallel_inits(op));
  emit_loops(e, &n, 0);
  tt_receive(e, tt_results(op));
}

static tt_cpu_schedule schedule_of(tt_op *kernel) {
  if (tt_attr_int_or(tt_inherited_attr(kernel, "ttg.cooperative"), 0))
    return TT_CPU_ALL_AT_ONCE;
  TT_FOR_NESTED_OPS (op, kernel)
    if (op->kind == TT_SCF_WHILE && tt_effects(op) & TT_TRAIT_ORDERED)
      return TT_CPU_ONE_BY_ONE;
  return TT_CPU_IN_RUNS;
}

static void load_grid(emitter *e, int64_t at) {
  for (int dim = 0; dim < 3; dim++)
    e->frame->grid[dim] = tt_let(e, "i64", "load i64, $p", tt_bytes_after(e, (part){"ptr", "%words"}, at + WORD * dim));
}

void tt_emit_launch(emitter *e, tt_op *kernel) {
  frame f;
  tt_begin_frame(e, &f);
  f.outlines = tt_is_long(kernel);
  int64_t end = tt_unpack(e, (part){"ptr", "%words"}, 0, tt_block_args(kernel->regions[0].first));
  load_grid(e, end);
  counted_loop loop = begin_task(e);
  part rest = loop.counter;
  for (int dim = 0; dim < 3; dim++)
    f.program[dim] = dim < 2 ? take_index(e, &rest, f.grid[dim]) : rest;
  const char *next = tt_new_label(e);
  tt_emit_region(e, &kernel->regions[0], TT_NO_VALUES, next);
  tt_enter_block(e, next);
  part task = end_task(e, loop);
  load_grid(e, end);
  call_task(e, task, (part){"ptr", "%words"}, 3, e->frame->grid, schedule_of(kernel));
  tt_line(e, "br label %exit");
}

static void emit_grid_query(emitter *e, tt_op *op, part answer) {
  if (answer.text)
    tt_define(e, tt_result(op), tt_let(e, "i32", "trunc nuw nsw $p to i32", answer).text);
  else
    tt_refuse(e, "%s needs to be in a kernel", op->info->name);
}

bool tt_emit_parallel(emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_SCF_PARALLEL:
  case TT_SCF_FORALL: emit_nest(e, op); break;
  case TT_TRITON_GET_PROGRAM_ID: emit_grid_query(e, op, e->frame->program[tt_triton_get_program_id_axis(op)]); break;
  case TT_TRITON_GET_NUM_PROGRAMS: emit_grid_query(e, op, e->frame->grid[tt_triton_get_num_programs_axis(op)]); break;
  default: return false;
  }
  return true;
}
