// Regions, branches and the loops that run on one thread.

#include "Emit.h"

#include <string.h>

static const char *label_of(emitter *e, const tt_block *block) {
  const char *label = tt_map_get(&e->labels, block);
  if (!label)
    tt_map_put(&e->labels, block, label = tt_new_label(e));
  return label;
}

static void emit_op(emitter *e, tt_op *op) {
  e->op = op;
  for (int i = 0; i < op->num_results; i++)
    tt_parts_of_type(e, op->results[i]->type);
  if (!e->failed && !tt_outline_loop(e, op) && !tt_emit_arithmetic(e, op) && !tt_emit_access(e, op) &&
      !tt_emit_vector(e, op) && !tt_emit_memref(e, op) && !tt_emit_control_flow(e, op) && !tt_emit_parallel(e, op) &&
      !tt_emit_call(e, op) && !tt_emit_device_op(e, op))
    tt_refuse(e, "the CPU has no code for %s", op->info->name);
}

void tt_emit_range(emitter *e, tt_op *first, const tt_op *end) {
  for (tt_op *op = first; op != end && !e->failed; op = op->next)
    emit_op(e, op);
}

void tt_emit_ops(emitter *e, tt_block *block) {
  if (!tt_emit_in_stretches(e, block))
    tt_emit_range(e, block->first, block->last);
}

/// Each successor gets its arguments in a block of its own.
static void emit_branch(emitter *e, tt_op *op) {
  const char **edges = TT_NEW_ARRAY(e->arena, const char *, op->num_successors);
  for (int i = 0; i < op->num_successors; i++)
    edges[i] = tt_new_label(e);
  if (op->kind == TT_CF_BR) {
    tt_line(e, "br label $s", edges[0]);
  } else if (op->kind == TT_CF_COND_BR) {
    tt_line(e, "br $p, label $s, label $s", tt_part(e, op->operands[0]), edges[0], edges[1]);
  } else {
    part flag = tt_part(e, op->operands[0]);
    tt_line(e, "switch $p, label $s [", flag, edges[0]);
    for (int i = 1; i < op->num_successors; i++)
      tt_line(e, "$t $s, label $s", flag,
              tt_constant_text(e, op->operands[0]->type, 1, &(uint64_t){tt_cf_switch_case(op, i)}), edges[i]);
    tt_line(e, "]");
  }
  for (int i = 0; i < op->num_successors; i++) {
    tt_enter_block(e, edges[i]);
    tt_assign(e, tt_block_args(op->successors[i]), tt_cf_successor_operands(op, i));
    tt_line(e, "br label $s", label_of(e, op->successors[i]));
  }
}

/// A block is emitted only after one that leads to it, and so after all that dominate it.
void tt_emit_region(emitter *e, tt_region *region, tt_values results, const char *label) {
  tt_block **work = NULL;
  arrput(work, region->first);
  while (arrlen(work) && !e->failed) {
    tt_block *block = arrpop(work);
    if (block != region->first) {
      tt_enter_block(e, label_of(e, block));
      tt_receive(e, tt_block_args(block));
    }
    tt_emit_ops(e, block);
    tt_op *end = e->op = block->last;
    for (int i = 0; i < end->num_successors; i++)
      if (!tt_map_get(&e->labels, end->successors[i])) {
        label_of(e, end->successors[i]);
        arrput(work, end->successors[i]);
      }
    if (e->failed)
      break;
    if (tt_is_branch(end)) {
      emit_branch(e, end);
      continue;
    }
    if (tt_has_trait(region->op, TT_TRAIT_FUNCTION))
      tt_pack(e, (part){"ptr", "%results"}, 0, tt_operands(end));
    tt_assign(e, results, tt_operands(end));
    tt_line(e, "br label $s", label);
  }
  arrfree(work);
}

/// Emits each region at its label. They meet again with the op's results.
static void emit_alternatives(emitter *e, tt_op *op, const char *const *labels) {
  const char *end = tt_new_label(e);
  for (int i = 0; i < op->num_regions; i++) {
    tt_enter_block(e, labels[i]);
    if (op->regions[i].first)
      tt_emit_region(e, &op->regions[i], tt_results(op), end);
    else
      tt_line(e, "br label $s", end);
  }
  tt_enter_block(e, end);
  tt_receive(e, tt_results(op));
}

static const char **region_labels(emitter *e, const tt_op *op) {
  const char **labels = TT_NEW_ARRAY(e->arena, const char *, op->num_regions);
  for (int i = 0; i < op->num_regions; i++)
    labels[i] = tt_new_label(e);
  return labels;
}

static void emit_if(emitter *e, tt_op *op, part condition) {
  const char **labels = region_labels(e, op);
  tt_line(e, "br $p, label $s, label $s", condition, labels[0], labels[1]);
  emit_alternatives(e, op, labels);
}

static part lies_in_set(emitter *e, tt_attr *set, tt_values operands) {
  part *values = tt_map_parts(e, set, operands), all = {"i1", "true"};
  for (int i = 0; i < set->count; i++)
    all = tt_let(e, "i1", "and $p, $v", all,
                 tt_let(e, "i1", "icmp $s $p, 0", set->bits >> i & 1 ? "eq" : "sge", values[i]));
  return all;
}

static void emit_switch(emitter *e, tt_op *op) {
  const char **labels = region_labels(e, op);
  tt_line(e, "switch $p, label $s [", tt_part(e, tt_scf_index_switch_index(op)), labels[0]);
  for (int i = 1; i < op->num_regions; i++)
    tt_line(e, "$p, label $s", tt_index(e, tt_scf_index_switch_cases(op).at[i - 1]), labels[i]);
  tt_line(e, "]");
  emit_alternatives(e, op, labels);
}

static void emit_once(emitter *e, tt_op *op) {
  const char **labels = region_labels(e, op);
  bool frees = op->kind == TT_MEMREF_ALLOCA_SCOPE;
  part stack = frees ? tt_let(e, "ptr", "call ptr @llvm.stacksave()") : (part){0};
  tt_line(e, "br label $s", labels[0]);
  emit_alternatives(e, op, labels);
  if (frees)
    tt_line(e, "call void @llvm.stackrestore($p)", stack);
}

/// The reduction of a register tile that keeps the multipliers busy is unrolled: it then counts less often, and its
/// loads stride further, so that the hardware prefetches them earlier. LLVM overlaps the steps, and needs registers to
/// spare. With masked loads it spills sums.
static const char *unrolling_of(const emitter *e, const tt_op *loop) {
  enum { REGISTER_BITS = 512, LEAST_SUMS = 12, MOST_SUMS = 24, MOST_OPS = 100, WINDOW = 3, LEAST_TRIPS = 16 };
  int64_t bits = 0, ops = 0;
  for (int i = 0; i < loop->num_results; i++)
    if (tt_is_vector(loop->results[i]->type))
      bits += loop->results[i]->type->num_elements * tt_element_bits(loop->results[i]->type);
  if (loop->kind != TT_SCF_FOR || bits < LEAST_SUMS * REGISTER_BITS || bits > MOST_SUMS * REGISTER_BITS ||
      !tt_has_feature(e, "avx512f"))
    return "";
  TT_FOR_OPS (op, tt_scf_for_body(loop))
    if (op->num_regions || ++ops > MOST_OPS ||
        (op->kind == TT_VECTOR_TRANSFER_READ && !tt_vector_transfer_of(op).in_bounds))
      return "";
  uint64_t trips;
  if (!tt_scf_for_trips(loop, &trips) || trips >= LEAST_TRIPS)
    return ", !llvm.loop " TWICE;
  return trips <= WINDOW ? ", !llvm.loop " WHOLLY : "";
}

static void emit_for(emitter *e, tt_op *op, const part range[3], tt_values inits) {
  tt_block *block = op->regions[0].first;
  tt_values carried = {block->args + 1, inits.count};
  const char *head = tt_new_label(e), *body = tt_new_label(e), *end = tt_new_label(e);
  bool is_unsigned = op->kind == TT_SCF_FOR && tt_scf_for_unsigned_cmp(op);
  part slot = tt_stack_slot(e, WORD);
  tt_assign(e, carried, inits);
  tt_line(e, "store $p, $p\n  br label $s", range[0], slot, head);
  tt_enter_block(e, head);
  part counter = tt_let(e, range[0].type, "load $t, $p", range[0], slot);
  tt_define(e, block->args[0], counter.text);
  tt_receive(e, carried);
  part goes_on = tt_let(e, "i1", "icmp $s $p, $v", is_unsigned ? "ult" : "slt", counter, range[1]);
  tt_line(e, "br $p, label $s, label $s", goes_on, body, end);
  tt_enter_block(e, body);
  tt_emit_ops(e, block);
  if (e->failed)
    return;
  tt_assign(e, carried, tt_operands(block->last));
  bool may_wrap = is_unsigned || tt_element_bits(block->args[0]->type) < 64;
  part next = tt_let(e, counter.type, "add $s$p, $v", may_wrap ? "" : "nsw ", counter, range[2]);
  tt_line(e, "store $p, $p\n  br label $s$s", next, slot, head, unrolling_of(e, op));
  tt_enter_block(e, end);
  for (int i = 0; i < inits.count; i++)
    e->values[op->results[i]->id] = tt_parts(e, carried.at[i]);
}

static void emit_affine_for(emitter *e, tt_op *op) {
  part range[3] = {tt_map_bound(e, tt_affine_for_lower_bound_map(op), tt_affine_for_lower_bound_operands(op), false)};
  range[1] = tt_map_bound(e, tt_affine_for_upper_bound_map(op), tt_affine_for_upper_bound_operands(op), true);
  range[2] = tt_index(e, tt_affine_for_step(op));
  emit_for(e, op, range, tt_affine_for_inits(op));
}

static void emit_while(emitter *e, tt_op *op) {
  tt_block *before = tt_scf_while_before(op), *after = tt_scf_while_after(op);
  const char *head = tt_new_label(e), *body = tt_new_label(e), *end = tt_new_label(e);
  tt_assign(e, tt_block_args(before), tt_operands(op));
  tt_line(e, "br label $s", head);
  tt_enter_block(e, head);
  tt_receive(e, tt_block_args(before));
  tt_emit_ops(e, before);
  if (e->failed)
    return;
  for (int i = 0; i < op->num_results; i++)
    e->values[op->results[i]->id] = e->values[after->args[i]->id] =
        tt_parts(e, tt_scf_condition_args(before->last).at[i]);
  tt_line(e, "br $p, label $s, label $s", tt_part(e, tt_scf_condition_condition(before->last)), body, end);
  tt_enter_block(e, body);
  if (tt_effects(op) & TT_TRAIT_ORDERED) // it may be waiting for another program
    tt_leave_if(e, tt_let(e, "i1", "icmp ne $p, 0", tt_let(e, "i64", "call i64 @tt_cpu_poll(ptr %thread)")));
  tt_emit_region(e, &op->regions[1], tt_block_args(before), head);
  tt_enter_block(e, end);
}

static void emit_assert(emitter *e, tt_op *op) {
  const char *fails = tt_new_label(e), *holds = tt_new_label(e);
  tt_attr *at = tt_source_position(op->loc);
  const char *place = at ? tt_arena_printf(e->arena, " at %s:%d:%d", at->text, at->line, at->column) : "";
  part message = tt_string(e, tt_arena_printf(e->arena, "assertion failed%s: %s", place, tt_cf_assert_msg(op)));
  tt_line(e, "br $p, label $s, label $s", tt_part(e, tt_cf_assert_condition(op)), holds, fails);
  tt_enter_block(e, fails);
  tt_line(e, "call void @tt_cpu_fail(ptr %thread, $p)\n  br label %exit", message);
  tt_enter_block(e, holds);
}

bool tt_emit_control_flow(emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_SCF_IF: emit_if(e, op, tt_part(e, tt_scf_if_condition(op))); break;
  case TT_AFFINE_IF: emit_if(e, op, lies_in_set(e, tt_affine_if_condition(op), tt_operands(op))); break;
  case TT_SCF_INDEX_SWITCH: emit_switch(e, op); break;
  case TT_SCF_EXECUTE_REGION:
  case TT_MEMREF_ALLOCA_SCOPE: emit_once(e, op); break;
  case TT_SCF_FOR: emit_for(e, op, tt_each_part(e, (tt_values){op->operands, 3}), tt_scf_for_inits(op)); break;
  case TT_AFFINE_FOR: emit_affine_for(e, op); break;
  case TT_SCF_WHILE: emit_while(e, op); break;
  case TT_CF_ASSERT: emit_assert(e, op); break;
  default: return false;
  }
  return true;
}
