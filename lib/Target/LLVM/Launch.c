// Describes kernels for the binary. The launch functions of a kernel's variants become one integer program, in which
// pointers are 64-bit integers.

#include "tt/Target/LLVM/Launch.h"

#include "tt/IR/Dialect/All.h"
#include "tt/Target/LLVM/Emitter.h"

#include <string.h>

enum { MAX_WARPS = 32, MAX_BOX = 256 };
enum { REACH = 1024 }; // of the searches for like steps and ops

typedef struct program {
  tt_arena *arena;
  tt_launch_step *steps; // stb_ds; the first ones read the caller's arguments, in order
  int *step_of;          // by value id
  bool *is_translated;   // by op id
} program;

static bool is_kernel(const tt_op *op) { return op->kind == TT_GPU_FUNC && tt_gpu_func_kernel(op); }

bool tt_is_entry(const tt_op *op) {
  if (op->kind == TT_TRITON_FUNC)
    return tt_function_is_public(op) && op->regions[0].first;
  return is_kernel(op) && !tt_op_attr(op, TT_VARIANT_OF_ATTR);
}

static tt_types parameter_types(tt_op *function) {
  tt_attr *signature = tt_op_attr(function, TT_SIGNATURE_ATTR);
  bool has_one = signature && signature->kind == TT_ATTR_TYPE && signature->type->kind == TT_TYPE_FUNCTION;
  return (has_one ? signature->type : tt_function_signature(function))->inputs;
}

static bool describe_parameter(tt_op *function, tt_types types, int index, tt_parameter *parameter) {
  tt_type *type = types.at[index];
  int64_t divisor = tt_attr_int_or(tt_function_arg_attr(function, index, "tt.divisibility"), 1);
  *parameter =
      (tt_parameter){.divisibility = tt_is_float_like(type) || divisor < 1 || divisor > INT32_MAX ? 1 : (int)divisor};
  if (tt_is_descriptor(type)) {
    parameter->kind = TT_PARAMETER_DESCRIPTOR;
    parameter->type = tt_element_type(type->element)->scalar;
    parameter->rank = index + 2 * type->element->rank < types.count ? type->element->rank : 0;
  } else if (type->kind == TT_TYPE_POINTER || type->kind == TT_TYPE_ADDRESS) {
    parameter->kind = TT_PARAMETER_POINTER;
    if (type->kind == TT_TYPE_POINTER)
      parameter->type = tt_element_type(type->element)->scalar;
  } else if (tt_is_number_like(type) && !tt_is_shaped(type)) {
    parameter->type = type->scalar;
  } else {
    return tt_op_error(function, "parameter %d is no number, pointer or descriptor, so a caller cannot pass it", index);
  }
  return true;
}

bool tt_describe_parameters(tt_op *function, tt_arena *arena, tt_kernel *kernel) {
  tt_types types = parameter_types(function);
  if (types.count > tt_function_signature(function)->inputs.count)
    return tt_op_error(function, TT_SIGNATURE_ATTR " lists more parameters than the kernel has");
  *kernel = (tt_kernel){.name = tt_symbol_name(function),
                        .parameter_count = types.count,
                        .parameters = TT_NEW_ARRAY(arena, tt_parameter, types.count)};
  for (int i = 0; i < types.count; i++)
    if (!describe_parameter(function, types, i, &kernel->parameters[i]))
      return false;
  return true;
}

/// Finds an equal step if it can, since variants share most of their guards.
static int add_step(program *p, tt_launch_step step) {
  int count = (int)arrlen(p->steps), lowest = TT_MAX(count - REACH, TT_MAX(step.operands[0], step.operands[1]));
  for (int i = count - 1; i >= lowest; i--) {
    const tt_launch_step *old = &p->steps[i];
    if (old->opcode == step.opcode && old->width == step.width && old->immediate == step.immediate &&
        !memcmp(old->operands, step.operands, sizeof step.operands))
      return i;
  }
  arrput(p->steps, step);
  return count;
}

static int add_source(program *p, tt_launch_opcode opcode, int width, int64_t immediate) {
  return add_step(p, (tt_launch_step){opcode, width, .immediate = immediate});
}

static int scaled(program *p, tt_value *count, int64_t bytes) {
  int wide = add_step(p, (tt_launch_step){TT_LAUNCH_EXTSI, 64, .operands = {p->step_of[count->id]}});
  int factor = add_source(p, TT_LAUNCH_CONSTANT, 64, bytes);
  return add_step(p, (tt_launch_step){TT_LAUNCH_MULI, 64, .operands = {wide, factor}});
}

/// The step for an op of integer arithmetic, or -1.
static int translate_arithmetic(program *p, tt_op *op) {
  tt_scalar_fn fn;
  if (!tt_scalar_fn_of(op, &fn) || (fn.operand.format != TT_INTEGER && fn.op != TT_EVAL_BITCAST) ||
      fn.result.format != TT_INTEGER)
    return -1;
  tt_scalar_op meaning = fn.op == TT_EVAL_TRUNCI || fn.op == TT_EVAL_BITCAST ? TT_EVAL_EXTUI : fn.op;
  tt_launch_step step = {.width = fn.result.width, .immediate = fn.mode};
  for (int i = 0; i < op->num_operands; i++)
    step.operands[i] = p->step_of[op->operands[i]->id];
  for (; step.opcode < TT_LAUNCH_OPCODE_COUNT; step.opcode++)
    if (tt_launch_opcode_meaning(step.opcode) == meaning)
      return add_step(p, step);
  return -1;
}

static int translate(program *p, tt_op *op) {
  uint64_t bits;
  if (op->num_results != 1 || tt_is_shaped(tt_result(op)->type))
    return -1;
  if (tt_match_bits(tt_result(op), &bits))
    return add_source(p, TT_LAUNCH_CONSTANT, tt_element_bits(tt_result(op)->type), (int64_t)bits);
  switch (op->kind) {
  case TT_TRITON_GET_NUM_PROGRAMS: return add_source(p, TT_LAUNCH_GRID, 32, tt_triton_get_num_programs_axis(op));
  case TT_TTG_NUM_MULTIPROCESSORS: return add_source(p, TT_LAUNCH_MULTIPROCESSORS, 32, 0);
  case TT_TTNG_WORKSPACE: return p->step_of[tt_ttng_workspace_bytes(op)->id];
  case TT_TRITON_ADDPTR: {
    int offset = scaled(p, tt_triton_addptr_offset(op), tt_element_bytes(tt_result(op)->type->element));
    return add_step(p, (tt_launch_step){TT_LAUNCH_ADDI, 64, .operands = {p->step_of[op->operands[0]->id], offset}});
  }
  default: return translate_arithmetic(p, op);
  }
}

static bool describe_tensor_map(program *p, tt_op *op, tt_tensor_map *map) {
  tt_values sizes = tt_ttng_make_tensor_map_shape(op), strides = tt_ttng_make_tensor_map_strides(op);
  tt_ints box = tt_ttng_make_tensor_map_box(op);
  tt_value *base = tt_ttng_make_tensor_map_base(op);
  int64_t swizzle = tt_ttng_make_tensor_map_swizzle(op);
  int rank = sizes.count, bytes = tt_element_bytes(base->type->element);
  *map = (tt_tensor_map){rank, p->step_of[base->id], .element = {base->type->element->scalar.format, 8 * bytes},
                         .swizzle = (int)swizzle};
  bool fits = rank >= 1 && rank <= TT_TENSOR_MAP_MAX_RANK && strides.count == rank && box.count == rank &&
              tt_is_power_of_two(bytes) && (!swizzle || swizzle == 32 || swizzle == 64 || swizzle == 128);
  for (int d = 0; fits && d < rank; d++) {
    int outer = rank - 1 - d;
    map->sizes[d] = p->step_of[sizes.at[outer]->id];
    if (d)
      map->strides[d - 1] = scaled(p, strides.at[outer], bytes);
    map->box[d] = (int)box.at[outer];
    map->edge = tt_ttng_make_tensor_map_edge(op) == outer ? d + 1 : map->edge;
    fits = box.at[outer] >= 1 && box.at[outer] <= MAX_BOX;
  }
  return fits || tt_op_error(op,
                             "a tensor map has 1 to %d dimensions, a box of at most %d along each, and a swizzle "
                             "of 0, 32, 64 or 128",
                             TT_TENSOR_MAP_MAX_RANK, MAX_BOX);
}

static bool describe_results(program *p, tt_op *results, int first_extra, tt_variant *variant) {
  for (int i = 0; i < results->num_operands; i++) {
    tt_value *value = results->operands[i];
    tt_op *map = tt_defined_by(value, TT_TTNG_MAKE_TENSOR_MAP);
    if (i < TT_LAUNCH_EXTRAS ? !tt_is_scalar_integer(value->type) : !map && !tt_element_bits(value->type))
      return tt_op_error(results, "result %d of a launch function has a type that it cannot have", i);
    if (i < TT_LAUNCH_EXTRAS) {
      *(i == TT_LAUNCH_APPLIES ? &variant->applies : &variant->blocks[i - TT_LAUNCH_BLOCKS]) = p->step_of[value->id];
      continue;
    }
    tt_kernel_argument *argument = &variant->arguments[first_extra + i - TT_LAUNCH_EXTRAS];
    *argument = (tt_kernel_argument){map ? TT_ARGUMENT_TENSOR_MAP : TT_ARGUMENT_VALUE, .value = p->step_of[value->id]};
    if (tt_defined_by(value, TT_TTNG_WORKSPACE))
      argument->kind = TT_ARGUMENT_WORKSPACE;
    if (map && !describe_tensor_map(p, map, &argument->map))
      return false;
  }
  return true;
}

static bool is_ready(const program *p, const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (op->operands[i]->op && !p->is_translated[op->operands[i]->op->id])
      return false;
  return true;
}

/// Translates an op, and with it the later ones of its kind that are ready. A launch is quickest on runs of like steps.
static bool translate_run(program *p, tt_op *first) {
  tt_op *op = first;
  for (int i = 0; i < REACH && op; i++, op = op->next) {
    if (op->kind != first->kind || p->is_translated[op->id] || !is_ready(p, op))
      continue;
    int step = op->kind == TT_TTNG_MAKE_TENSOR_MAP ? 0 : translate(p, op);
    if (step < 0)
      return tt_op_error(op, "a launch function cannot compute this %s", op->info->name);
    p->step_of[tt_result(op)->id] = step;
    p->is_translated[op->id] = true;
  }
  return true;
}

static bool translate_launch_function(program *p, tt_op *function, int parameter_count, tt_variant *variant) {
  tt_block *body = tt_has_trait(function, TT_TRAIT_FUNCTION) ? function->regions[0].first : NULL;
  if (!body || body->next || body->num_args != parameter_count ||
      body->last->num_operands != TT_LAUNCH_EXTRAS + variant->argument_count - parameter_count)
    return tt_op_error(function, "a launch function is one block with its kernel's parameters, and gives a condition, "
                                 "three sizes and its variant's extra arguments");
  for (int i = 0; i < parameter_count; i++)
    p->step_of[body->args[i]->id] = i;
  TT_FOR_OPS (op, body)
    p->is_translated[op->id] = false;
  for (tt_op *op = body->first; op != body->last; op = op->next) {
    if (op->kind == TT_TTG_SPARE_SHARED) {
      variant->spares_shared = true;
      variant->spare_bytes = p->step_of[tt_ttg_spare_shared_bytes(op)->id];
    } else if (!p->is_translated[op->id] && !translate_run(p, op)) {
      return false;
    }
  }
  return describe_results(p, body->last, parameter_count, variant);
}

static int64_t option(tt_op *function, const char *name, int64_t otherwise) {
  tt_attr *attr = tt_inherited_attr(function, name);
  return attr && attr->kind == TT_ATTR_UNIT ? 1 : tt_attr_int_or(attr, otherwise);
}

static bool describe_variant(program *p, tt_op *function, int parameter_count, tt_variant *variant) {
  int64_t warps = tt_num_warps(function), shared = option(function, TT_SHARED_ATTR, 0);
  int64_t cluster = option(function, TT_CLUSTER_ATTR, 1);
  if (warps < 1 || warps > MAX_WARPS || shared < 0 || shared > INT32_MAX || cluster < 1 || cluster > INT32_MAX)
    return tt_op_error(function, "a kernel has 1 to %d warps, a positive cluster size and no negative shared memory",
                       MAX_WARPS);
  int count = tt_function_signature(function)->inputs.count;
  tt_op *launch = tt_launch_function_of(function);
  if (launch ? count < parameter_count : count != parameter_count)
    return tt_op_error(function, "this kernel takes %d arguments, and its caller gives %d", count, parameter_count);
  *variant = (tt_variant){tt_llvm_symbol(p->arena, tt_symbol_name(function)),
                          tt_warp_size(function) * (int)warps,
                          (int)shared,
                          (int)cluster,
                          .argument_count = count,
                          .arguments = TT_NEW_ARRAY(p->arena, tt_kernel_argument, count),
                          .most_packed = (int)tt_attr_int_or(tt_op_attr(function, TT_PACKS_ATTR), 0)};
  for (int i = 0; i < parameter_count; i++)
    variant->arguments[i].value = i;
  if (launch)
    return translate_launch_function(p, launch, parameter_count, variant);
  variant->applies = add_source(p, TT_LAUNCH_CONSTANT, 1, 1);
  for (int d = 0; d < 3; d++)
    variant->blocks[d] = add_source(p, TT_LAUNCH_GRID, 32, d);
  return true;
}

static bool describe_kernel(program *p, tt_op *function, tt_kernel *kernel) {
  if (!tt_describe_parameters(function, p->arena, kernel))
    return false;
  kernel->cooperative = option(function, "ttg.cooperative", 0);
  kernel->pdl = option(function, "ttg.pdl", 0);
  for (int i = 0; i < kernel->parameter_count; i++) {
    const tt_parameter *parameter = &kernel->parameters[i];
    add_source(p, TT_LAUNCH_ARGUMENT, parameter->kind == TT_PARAMETER_SCALAR ? parameter->type.width : 64, i);
  }
  tt_op **variants = NULL;
  TT_FOR_OPS (op, function->block)
    if (is_kernel(op) && tt_op_attr(op, TT_VARIANT_OF_ATTR) == tt_symbol_attr(tt_op_context(op), kernel->name))
      arrput(variants, op);
  arrput(variants, function);
  kernel->variant_count = (int)arrlen(variants);
  kernel->variants = TT_NEW_ARRAY(p->arena, tt_variant, kernel->variant_count);
  bool ok = true;
  for (int i = 0; ok && i < kernel->variant_count; i++)
    ok = describe_variant(p, variants[i], kernel->parameter_count, &kernel->variants[i]);
  kernel->step_count = (int)arrlen(p->steps);
  kernel->steps = ok ? tt_arena_copy(p->arena, p->steps, sizeof *p->steps * arrlenu(p->steps)) : NULL;
  arrfree(variants);
  arrfree(p->steps);
  return ok;
}

bool tt_describe_kernels(tt_op *gpu_module, tt_arena *arena, tt_binary *binary) {
  program p = {arena, .step_of = TT_NEW_ARRAY(arena, int, gpu_module->module->num_values),
               .is_translated = TT_NEW_ARRAY(arena, bool, gpu_module->module->num_ops)};
  int count = 0;
  TT_FOR_OPS (op, tt_gpu_module_body(gpu_module))
    count += is_kernel(op);
  binary->kernels = TT_NEW_ARRAY(arena, tt_kernel, count);
  binary->kernel_count = 0;
  TT_FOR_OPS (op, tt_gpu_module_body(gpu_module))
    if (is_kernel(op) && tt_is_entry(op) && !describe_kernel(&p, op, &binary->kernels[binary->kernel_count++]))
      return false;
  return true;
}
