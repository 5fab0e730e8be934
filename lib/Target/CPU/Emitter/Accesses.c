// Loads, stores and atomics, through memrefs and through Triton's pointers.

#include "Emit.h"
#include "tt/Target/CPU/Target.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STEP = 4 }; // between lanes that are loaded in whole vectors

typedef struct access {
  tt_type *type; // a number, a pointer or a vector
  part address;  // of the first lane or, if `scattered`, of each
  bool scattered, is_volatile;
  part mask;  // or no text
  part first; // if `step` is not 0: the first lane's address, and the few elements between neighbouring lanes
  int step;
} access;

static int stored_bytes(const access *a) { return (int)tt_stored_size(tt_element_type(a->type)); }
static bool is_padded(const access *a) { return tt_element_bits(a->type) != 8 * stored_bytes(a); }

static const char *stored_type(emitter *e, const access *a) {
  return is_padded(a) ? tt_number_type(e, tt_lanes_of(a->type), 8 * stored_bytes(a))
                      : tt_parts_of_type(e, a->type).at->type;
}

static part to_stored(emitter *e, const access *a, part value) {
  return is_padded(a) ? tt_let(e, stored_type(e, a), "zext $p to $s", value, stored_type(e, a)) : value;
}

static part from_stored(emitter *e, const access *a, part value) {
  const char *type = tt_parts_of_type(e, a->type).at->type;
  if (tt_is_bool_like(a->type))
    return tt_let(e, type, "icmp ne $p, zeroinitializer", value);
  return is_padded(a) ? tt_let(e, type, "trunc $p to $s", value, type) : value;
}

static part all_lanes(emitter *e, const access *a) {
  return (part){tt_lanes_type(e, tt_lanes_of(a->type), "i1"), "splat (i1 true)"};
}

/// Where the processor has no such masked access, LLVM would branch for each lane. Sending the lanes that are masked
/// off to a spare word is much less code.
static bool redirects(emitter *e, const access *a) {
  if (!a->mask.text || !tt_lanes_of(a->type))
    return a->mask.text;
  if (a->scattered)
    return stored_bytes(a) < 4 || !tt_has_feature(e, "avx512f");
  return !tt_has_feature(e, stored_bytes(a) < 4 ? "avx512bw" : "avx2");
}

static access redirected(emitter *e, access a) {
  int lanes = tt_lanes_of(a.type);
  part spare = tt_stack_slot(e, WORD);
  if (lanes && !a.scattered)
    a.address = tt_let(e, tt_lanes_type(e, lanes, "ptr"), "getelementptr [$i x i8], $p, $p", stored_bytes(&a),
                       a.address, tt_lane_numbers(e, lanes));
  a.address =
      tt_let(e, a.address.type, "select $p, $p, $p", a.mask, a.address, lanes ? tt_splat(e, spare, lanes) : spare);
  a.scattered = lanes;
  a.mask.text = NULL;
  return a;
}

/// For AVX-512, LLVM 22 folds a truncation into the store. If it then knows that only one lane is stored, it writes
/// that at its former width. A second use, which costs no instruction, keeps the two apart.
static void store_masked(emitter *e, const access *a, part value, part mask) {
  tt_line(e, "call void @llvm.masked.$s($p, $t align $i $v, $p)", a->scattered ? "scatter" : "store", value, a->address,
          stored_bytes(a), a->address, mask);
  if (!a->scattered && stored_bytes(a) < (tt_is_float_like(a->type) ? 4 : 8) && tt_has_feature(e, "avx512f"))
    tt_line(e, "call void (...) @llvm.fake.use($p)", value);
}

/// Stores `value` or, without a `result`, loads with it as the lanes that are masked off.
static void transfer(emitter *e, const access *a, part value, part *result) {
  int align = stored_bytes(a);
  part mask = a->mask.text ? a->mask : all_lanes(e, a);
  const char *kind = a->is_volatile ? "volatile " : "";
  if (!a->scattered && !a->mask.text && result)
    *result = tt_let(e, value.type, "load $s$t, $p, align $i", kind, value, a->address, align);
  else if (!a->scattered && !a->mask.text)
    tt_line(e, "store $p, $p, align $i", value, a->address, align);
  else if (result)
    *result = tt_let(e, value.type, "call $t @llvm.masked.$s($t align $i $v, $p, $p)", value,
                     a->scattered ? "gather" : "load", a->address, align, a->address, mask, value);
  else
    store_masked(e, a, value, mask);
}

static void transfer_redirected(emitter *e, const access *a, part value, part *result) {
  access safe = redirected(e, *a);
  transfer(e, &safe, value, result);
  if (result)
    *result = tt_let(e, value.type, "select $p, $p, $p", a->mask, *result, value);
}

/// Most masks are all true, and then a run of elements needs no redirection.
static void transfer_run(emitter *e, const access *a, part value, part *result) {
  const char *labels[] = {tt_new_label(e), tt_new_label(e), tt_new_label(e)};
  part slot = tt_stack_slot(e, (int64_t)stored_bytes(a) * tt_lanes_of(a->type));
  part whole = tt_let(e, "i1", "call i1 @llvm.vector.reduce.and($p)", a->mask);
  tt_line(e, "br $p, label $s, label $s", whole, labels[0], labels[1]);
  for (int i = 0; i < 2; i++) {
    tt_enter_block(e, labels[i]);
    if (i)
      transfer_redirected(e, a, value, result);
    else
      transfer(e, &(access){.type = a->type, .address = a->address}, value, result);
    if (result)
      tt_line(e, "store $p, $p, align 1", *result, slot);
    tt_line(e, "br label $s", labels[2]);
  }
  tt_enter_block(e, labels[2]);
  if (result)
    *result = tt_let(e, value.type, "load $t, $p, align 1", value, slot);
}

/// Loads all from the first lane's element to the last's, in whole vectors, and picks the lanes. Where a mask may end
/// early, the vectors take only its elements. Otherwise the last one overlaps its neighbour.
static bool load_and_pick(emitter *e, const access *a, part other, part *result) {
  int lanes = tt_lanes_of(a->type);
  access run = {.type = a->type, .mask = a->mask};
  if (!a->step || lanes < a->step || redirects(e, &run))
    return false;
  const char *element = tt_parts_of_type(e, a->type->element).at->type;
  int64_t *picks = TT_NEW_ARRAY(e->arena, int64_t, lanes);
  *result = other;
  for (int k = 0; k < a->step; k++) {
    int start = k * lanes - (k == a->step - 1 && !a->mask.text ? a->step - 1 : 0);
    for (int i = 0; i < lanes; i++)
      picks[i] = (start + i) % a->step ? lanes : (start + i) / a->step;
    run.mask =
        a->mask.text ? tt_shuffle(e, a->mask, (part){a->mask.type, "zeroinitializer"}, "i1", lanes, picks) : a->mask;
    run.address = tt_bytes_after(e, a->first, (int64_t)start * stored_bytes(a));
    part loaded;
    transfer(e, &run, (part){other.type, "zeroinitializer"}, &loaded);
    for (int i = 0; i < lanes; i++)
      picks[i] = i * a->step / lanes == k ? lanes + i * a->step - start : i;
    *result = tt_shuffle(e, *result, loaded, element, lanes, picks);
  }
  if (a->mask.text)
    *result = tt_let(e, other.type, "select $p, $p, $p", a->mask, *result, other);
  return true;
}

/// Narrow elements take one masked load of several times their lanes, of which LLVM makes shifts.
static bool load_wide_and_pick(emitter *e, const access *a, part *result) {
  int lanes = tt_lanes_of(a->type), all = lanes * a->step;
  if (!a->step || a->mask.text || stored_bytes(a) >= 4 || !tt_is_power_of_two(all) || !tt_has_feature(e, "avx512bw"))
    return false;
  uint64_t *wanted = TT_NEW_ARRAY(e->arena, uint64_t, all);
  int64_t *picks = TT_NEW_ARRAY(e->arena, int64_t, lanes);
  for (int i = 0; i < lanes; i++)
    wanted[picks[i] = (int64_t)i * a->step] = 1;
  access run = {.type = tt_vector_type(all, a->type->element), .address = a->first};
  run.mask = (part){tt_lanes_type(e, all, "i1"), tt_constant_text(e, tt_bool_like(run.type), all, wanted)};
  transfer(e, &run, (part){stored_type(e, &run), "zeroinitializer"}, result);
  *result = tt_shuffle(e, *result, *result, tt_parts_of_type(e, a->type->element).at->type, lanes, picks);
  return true;
}

static void move(emitter *e, const access *a, part value, part *result) {
  if (result && !is_padded(a) && (load_wide_and_pick(e, a, result) || load_and_pick(e, a, value, result)))
    return;
  value = to_stored(e, a, value);
  (!redirects(e, a)                        ? transfer
   : a->scattered || !tt_lanes_of(a->type) ? transfer_redirected
                                           : transfer_run)(e, a, value, result);
  if (result)
    *result = from_stored(e, a, *result);
}

static part optional_part(emitter *e, const tt_value *value) { return value ? tt_part(e, value) : (part){0}; }
static part mask_part(emitter *e, const tt_value *mask) {
  return tt_is_int(mask, 1) ? (part){0} : optional_part(e, mask);
}

static void load(emitter *e, tt_value *result, access a, part other) {
  parts own = tt_parts_of_type(e, result->type);
  a.type = tt_is_complex(result->type) ? result->type->element : result->type;
  for (int i = 0; i < own.count; i++) {
    a.address = tt_bytes_after(e, a.address, i * stored_bytes(&a));
    move(e, &a, other.text ? other : (part){own.at->type, "zeroinitializer"}, &own.at[i]);
  }
  tt_define_parts(e, result, own.at);
}

static void store(emitter *e, tt_value *value, access a) {
  a.type = tt_is_complex(value->type) ? value->type->element : value->type;
  for (int i = 0; i < tt_parts(e, value).count; i++) {
    a.address = tt_bytes_after(e, a.address, i * stored_bytes(&a));
    move(e, &a, tt_parts(e, value).at[i], NULL);
  }
}

static part address_at(emitter *e, const tt_value *memref, tt_values indices) {
  return tt_element_address(e, memref, tt_each_part(e, indices));
}

static access each_after(emitter *e, part address, tt_type *element, part offsets, int lanes) {
  return (access){.address = tt_let(e, tt_lanes_type(e, lanes, "ptr"), "getelementptr [$i x i8], $p, $p",
                                    (int)tt_stored_size(element), address, offsets),
                  .scattered = true};
}

/// The lanes of a vector that runs along a dimension of a memref, or repeats one element if that is -1.
static access along(emitter *e, tt_type *vector, const tt_value *memref, tt_values indices, int dim, part mask) {
  access a = {.address = address_at(e, memref, indices)};
  int lanes = tt_lanes_of(vector);
  if (vector->rank > 1 && memref->type->element != vector)
    tt_refuse(e, "the CPU accesses vectors of one dimension: tt-opt --target=cpu lowers others");
  part stride = dim < 0 ? tt_index(e, 0) : tt_stride_part(tt_parts(e, memref), dim);
  if (lanes > 1 && !tt_is_vector(memref->type->element) && strcmp(stride.text, "1") != 0) {
    part first = a.address;
    a = each_after(e, first, vector->element, tt_multiply(e, tt_lane_numbers(e, lanes), tt_splat(e, stride, lanes)),
                   lanes);
    long step = strtol(stride.text, NULL, 10); // 0 for a name
    a.first = first;
    a.step = step > 0 && step <= LONGEST_STEP ? (int)step : 0;
  }
  a.mask = mask;
  return a;
}

/// For the ops whose operands are a memref and its indices from `group` on.
static access along_last(emitter *e, tt_op *op, int group, tt_type *vector, const tt_value *mask) {
  tt_value *memref = tt_operand_group(op, group).at[0];
  return along(e, vector, memref, tt_operand_group(op, group + 1), memref->type->rank - 1, mask_part(e, mask));
}

static access gathered(emitter *e, tt_op *op) {
  tt_value *memref = op->operands[0], *offsets = tt_operand_group(op, 2).at[0];
  access a = each_after(e, address_at(e, memref, tt_operand_group(op, 1)), memref->type->element, tt_part(e, offsets),
                        tt_lanes_of(offsets->type));
  a.mask = mask_part(e, tt_operand_group(op, 3).at[0]);
  return a;
}

static access transferred(emitter *e, tt_op *op, tt_type *vector) {
  tt_vector_transfer t = tt_vector_transfer_of(op);
  int lanes = tt_lanes_of(vector), dim = vector->rank && t.map->count ? tt_map_dim(t.map, 0) : -1;
  part mask = mask_part(e, t.mask);
  if (mask.text && tt_lanes_of(t.mask->type) != lanes)
    mask = tt_splat(e, tt_let(e, "i1", "extractelement $p, i32 0", mask), lanes);
  if (dim >= 0 && !(t.in_bounds & 1)) {
    part room = tt_let(e, "i64", "sub $p, $v", tt_size_part(tt_parts(e, t.base), dim), tt_part(e, t.indices.at[dim]));
    part inside = tt_first_lanes(e, room, lanes);
    mask = mask.text ? tt_let(e, mask.type, "and $p, $v", mask, inside) : inside;
  }
  return along(e, vector, t.base, t.indices, dim, mask);
}

static void emit_transfer_read(emitter *e, tt_op *op) {
  tt_value *result = tt_result(op), *padding = tt_vector_transfer_read_padding(op);
  access a = transferred(e, op, result->type);
  load(e, result, a,
       tt_is_vector(padding->type) ? tt_part(e, padding) : tt_splat(e, tt_part(e, padding), tt_lanes_of(result->type)));
}

static bool counts_up(const tt_value *offsets) {
  tt_attr *numbers = tt_constant_attr(offsets);
  bool counts = numbers && numbers->kind == TT_ATTR_DENSE && numbers->count == offsets->type->num_elements &&
                tt_element_bits(offsets->type) >= 32;
  for (int i = 0; counts && i < numbers->count; i++)
    counts = tt_dense_at(numbers, i) == (uint64_t)i;
  return counts;
}

tt_value *tt_start_of_run(const tt_value *pointers) {
  tt_op *sum = tt_defined_by(pointers, TT_TRITON_ADDPTR);
  bool is_run = sum && counts_up(sum->operands[1]) && tt_defined_by(sum->operands[0], TT_VECTOR_BROADCAST);
  return is_run ? sum->operands[0] : NULL;
}

static access pointed_at(emitter *e, tt_value *pointers, const tt_value *mask) {
  tt_value *first = tt_start_of_run(pointers);
  part address = tt_part(e, pointers);
  if (first)
    address = tt_let(e, "ptr", "extractelement $p, i32 0", tt_part(e, first));
  return (access){.address = address, .scattered = !first && tt_is_vector(pointers->type), .mask = mask_part(e, mask)};
}

/// x86's non-temporal stores do not first read the line. They take only whole, aligned vectors.
static void emit_pointer_store(emitter *e, tt_op *op) {
  enum { LEAST_BYTES = 16, MOST_ALIGNMENT = 64 };
  tt_value *value = tt_triton_store_value(op);
  access a = pointed_at(e, tt_triton_store_ptr(op), tt_triton_store_mask(op));
  a.type = value->type;
  int64_t programs = tt_attr_int_or(tt_op_attr(op, TT_BYPASS_ATTR), 0),
          bytes = (int64_t)tt_lanes_of(a.type) * stored_bytes(&a);
  const part *grid = e->frame->grid;
  if (!programs || a.scattered || is_padded(&a) || bytes < LEAST_BYTES || !tt_is_power_of_two(bytes) || !grid->text ||
      !tt_has_feature(e, "avx")) {
    store(e, value, a);
    return;
  }
  int alignment = (int)TT_MIN(bytes, MOST_ALIGNMENT);
  const char *past = tt_new_label(e), *plain = tt_new_label(e), *end = tt_new_label(e), *many = tt_new_label(e);
  part count = tt_multiply(e, tt_multiply(e, grid[0], grid[1]), grid[2]);
  tt_line(e, "br $p, label $s, label $s", tt_let(e, "i1", "icmp uge $p, $v", count, tt_index(e, programs)), many,
          plain);
  tt_enter_block(e, many);
  part offset = tt_let(e, "i64", "and $p, $i", tt_let(e, "i64", "ptrtoint $p to i64", a.address), alignment - 1);
  part fits = tt_let(e, "i1", "icmp eq $p, 0", offset);
  if (a.mask.text)
    fits = tt_let(e, "i1", "and $p, $v", fits, tt_let(e, "i1", "call i1 @llvm.vector.reduce.and($p)", a.mask));
  tt_line(e, "br $p, label $s, label $s", fits, past, plain);
  tt_enter_block(e, past);
  tt_line(e, "store $p, $p, align $i, !nontemporal !{i32 1}\n  br label $s", tt_part(e, value), a.address, alignment,
          end);
  tt_enter_block(e, plain);
  store(e, value, a);
  tt_line(e, "br label $s", end);
  tt_enter_block(e, end);
}

static void emit_addptr(emitter *e, tt_op *op) {
  int bytes = (int)tt_stored_size(tt_element_type(tt_result(op)->type)->element);
  part sum = tt_let(e, NULL, "getelementptr [$i x i8], $p, $p", bytes, tt_part(e, op->operands[0]),
                    tt_part(e, op->operands[1]));
  tt_define(e, tt_result(op), sum.text);
}

/// An atomic's element and, while it is updated by compare-and-swap, the bits that it is expected to hold.
typedef struct update {
  access a;
  const char *bits, *retry;
  part slot, expected;
} update;

static part recast(emitter *e, part value, const char *type) {
  return tt_let(e, type, "bitcast $p to $s", value, type);
}

static update find_update(emitter *e, tt_op *op, access a) {
  a.type = tt_result(op)->type;
  if (tt_has_elements(a.type) || !tt_is_number_like(a.type)) {
    tt_refuse(e, "the CPU has atomics on single numbers only");
    a.type = tt_i32(tt_op_context(op));
  }
  update u = {.a = a.mask.text ? redirected(e, a) : a, .bits = tt_number_type(e, 0, 8 * stored_bytes(&a))};
  u.a.mask = a.mask;
  return u;
}

/// Where the mask is false, the result is zero.
static void define_old(emitter *e, tt_op *op, const update *u, part bits) {
  if (u->a.mask.text)
    bits = tt_let(e, bits.type, "select $p, $p, $t 0", u->a.mask, bits, bits);
  tt_define(e, tt_result(op), from_stored(e, &u->a, recast(e, bits, stored_type(e, &u->a))).text);
}

/// Returns the element's value.
static part begin_update(emitter *e, update *u) {
  u->slot = tt_stack_slot(e, WORD);
  u->retry = tt_new_label(e);
  part first = tt_let(e, u->bits, "load atomic $s, $p monotonic, align $i", u->bits, u->a.address, stored_bytes(&u->a));
  tt_line(e, "store $p, $p\n  br label $s", first, u->slot, u->retry);
  tt_enter_block(e, u->retry);
  u->expected = tt_let(e, u->bits, "load $s, $p", u->bits, u->slot);
  return from_stored(e, &u->a, recast(e, u->expected, stored_type(e, &u->a)));
}

static part swap_if_expected(emitter *e, const update *u, part value) {
  part bits = recast(e, to_stored(e, &u->a, value), u->bits);
  part both = tt_let(e, NULL, "cmpxchg $p, $p, $p seq_cst seq_cst", u->a.address, u->expected, bits);
  return tt_let(e, u->bits, "extractvalue {$s, i1} $v, 0", u->bits, both);
}

static void end_update(emitter *e, tt_op *op, const update *u, part value) {
  const char *done = tt_new_label(e);
  part found = swap_if_expected(e, u, value), swapped = tt_let(e, "i1", "icmp eq $p, $v", found, u->expected);
  tt_line(e, "store $p, $p\n  br $p, label $s, label $s", found, u->slot, swapped, done, u->retry);
  tt_enter_block(e, done);
  define_old(e, op, u, found);
}

/// TT_EVAL_NONE exchanges.
static void emit_atomic(emitter *e, tt_op *op, access a, tt_scalar_op kind, const tt_value *value) {
  static const char *const native[TT_EVAL_BITCAST] = {
      [TT_EVAL_NONE] = "xchg", [TT_EVAL_ADDI] = "add",   [TT_EVAL_ANDI] = "and",
      [TT_EVAL_ORI] = "or",    [TT_EVAL_XORI] = "xor",   [TT_EVAL_MAXSI] = "max",
      [TT_EVAL_MINSI] = "min", [TT_EVAL_MAXUI] = "umax", [TT_EVAL_MINUI] = "umin"};
  update u = find_update(e, op, a);
  part operand = tt_part(e, value);
  if (native[kind] && (!kind || !is_padded(&u.a)))
    define_old(e, op, &u,
               tt_let(e, u.bits, "atomicrmw $s $p, $p seq_cst", native[kind], u.a.address,
                      recast(e, to_stored(e, &u.a, operand), u.bits)));
  else
    end_update(e, op, &u, tt_combine(e, kind, u.a.type->scalar, 0, begin_update(e, &u), operand));
}

static void emit_triton_atomic(emitter *e, tt_op *op) {
  static const tt_scalar_op kinds[] = {
      [TT_ATOMIC_AND] = TT_EVAL_ANDI,  [TT_ATOMIC_OR] = TT_EVAL_ORI,     [TT_ATOMIC_XOR] = TT_EVAL_XORI,
      [TT_ATOMIC_ADD] = TT_EVAL_ADDI,  [TT_ATOMIC_FADD] = TT_EVAL_ADDF,  [TT_ATOMIC_MAX] = TT_EVAL_MAXSI,
      [TT_ATOMIC_MIN] = TT_EVAL_MINSI, [TT_ATOMIC_UMAX] = TT_EVAL_MAXUI, [TT_ATOMIC_UMIN] = TT_EVAL_MINUI,
      [TT_ATOMIC_EXCH] = TT_EVAL_NONE};
  emit_atomic(e, op, pointed_at(e, tt_triton_atomic_rmw_ptr(op), tt_triton_atomic_rmw_mask(op)),
              kinds[tt_triton_atomic_rmw_atomic_rmw_op(op)], tt_triton_atomic_rmw_val(op));
}

static void emit_memref_atomic(emitter *e, tt_op *op) {
  static const tt_scalar_op kinds[] = {
      [TT_RMW_ADDF] = TT_EVAL_ADDF,       [TT_RMW_ADDI] = TT_EVAL_ADDI,         [TT_RMW_ANDI] = TT_EVAL_ANDI,
      [TT_RMW_ASSIGN] = TT_EVAL_NONE,     [TT_RMW_MAXIMUMF] = TT_EVAL_MAXIMUMF, [TT_RMW_MAXNUMF] = TT_EVAL_MAXNUMF,
      [TT_RMW_MAXS] = TT_EVAL_MAXSI,      [TT_RMW_MAXU] = TT_EVAL_MAXUI,        [TT_RMW_MINIMUMF] = TT_EVAL_MINIMUMF,
      [TT_RMW_MINNUMF] = TT_EVAL_MINNUMF, [TT_RMW_MINS] = TT_EVAL_MINSI,        [TT_RMW_MINU] = TT_EVAL_MINUI,
      [TT_RMW_MULF] = TT_EVAL_MULF,       [TT_RMW_MULI] = TT_EVAL_MULI,         [TT_RMW_ORI] = TT_EVAL_ORI,
      [TT_RMW_XORI] = TT_EVAL_XORI};
  access a = {.address = address_at(e, tt_memref_atomic_rmw_memref(op), tt_memref_atomic_rmw_indices(op))};
  emit_atomic(e, op, a, kinds[tt_memref_atomic_rmw_kind(op)], tt_memref_atomic_rmw_value(op));
}

static void emit_generic_atomic(emitter *e, tt_op *op) {
  tt_block *body = op->regions[0].first;
  update u = find_update(e, op, (access){.address = address_at(e, op->operands[0], tt_operand_group(op, 1))});
  tt_define(e, body->args[0], begin_update(e, &u).text);
  tt_emit_ops(e, body);
  if (!e->failed)
    end_update(e, op, &u, tt_part(e, body->last->operands[0]));
}

static void emit_compare_and_swap(emitter *e, tt_op *op) {
  update u = find_update(e, op, pointed_at(e, tt_triton_atomic_cas_ptr(op), NULL));
  u.expected = recast(e, to_stored(e, &u.a, tt_part(e, tt_triton_atomic_cas_cmp(op))), u.bits);
  define_old(e, op, &u, swap_if_expected(e, &u, tt_part(e, tt_triton_atomic_cas_val(op))));
}

static access element_of(emitter *e, tt_op *op, int group) {
  tt_values indices = tt_operand_group(op, group + 1);
  bool is_affine = op->kind == TT_AFFINE_LOAD || op->kind == TT_AFFINE_STORE;
  part *at = is_affine ? tt_map_parts(e, tt_op_attr(op, "map"), indices) : tt_each_part(e, indices);
  return (access){.address = tt_element_address(e, tt_operand_group(op, group).at[0], at)};
}

static void emit_pointer_load(emitter *e, tt_op *op) {
  access a = pointed_at(e, tt_triton_load_ptr(op), tt_triton_load_mask(op));
  a.is_volatile = tt_triton_load_is_volatile(op);
  load(e, tt_result(op), a, optional_part(e, tt_triton_load_other(op)));
}

bool tt_emit_access(emitter *e, tt_op *op) {
  tt_value *first = op->num_operands ? op->operands[0] : NULL,
           *last = first ? op->operands[op->num_operands - 1] : NULL;
  tt_value *result = op->num_results ? tt_result(op) : NULL;
  switch (op->kind) {
  case TT_MEMREF_LOAD:
  case TT_AFFINE_LOAD: load(e, result, element_of(e, op, 0), (part){0}); break;
  case TT_MEMREF_STORE:
  case TT_AFFINE_STORE: store(e, first, element_of(e, op, 1)); break;
  case TT_VECTOR_LOAD: load(e, result, along_last(e, op, 0, result->type, NULL), (part){0}); break;
  case TT_VECTOR_STORE: store(e, first, along_last(e, op, 1, first->type, NULL)); break;
  case TT_VECTOR_MASKEDLOAD:
    load(e, result, along_last(e, op, 0, result->type, tt_vector_maskedload_mask(op)), tt_part(e, last));
    break;
  case TT_VECTOR_MASKEDSTORE: store(e, last, along_last(e, op, 0, last->type, tt_vector_maskedstore_mask(op))); break;
  case TT_VECTOR_GATHER: load(e, result, gathered(e, op), tt_part(e, last)); break;
  case TT_VECTOR_SCATTER: store(e, last, gathered(e, op)); break;
  case TT_VECTOR_TRANSFER_READ: emit_transfer_read(e, op); break;
  case TT_VECTOR_TRANSFER_WRITE: store(e, first, transferred(e, op, first->type)); break;
  case TT_MEMREF_PREFETCH:
    tt_line(e, "call void @llvm.prefetch($p, i32 $i, i32 $i, i32 1)", element_of(e, op, 0).address,
            (int)tt_memref_prefetch_is_write(op), (int)tt_memref_prefetch_locality_hint(op) & 3);
    break;
  case TT_TRITON_ADDPTR: emit_addptr(e, op); break;
  case TT_TRITON_LOAD: emit_pointer_load(e, op); break;
  case TT_TRITON_STORE: emit_pointer_store(e, op); break;
  case TT_TRITON_PREFETCH: tt_line(e, "call void @llvm.prefetch($p, i32 0, i32 2, i32 1)", tt_part(e, first)); break;
  case TT_TRITON_ATOMIC_RMW: emit_triton_atomic(e, op); break;
  case TT_TRITON_ATOMIC_CAS: emit_compare_and_swap(e, op); break;
  case TT_MEMREF_ATOMIC_RMW: emit_memref_atomic(e, op); break;
  case TT_MEMREF_GENERIC_ATOMIC_RMW: emit_generic_atomic(e, op); break;
  default: return false;
  }
  return true;
}
