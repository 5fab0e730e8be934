// A kernel's statements: stores and atomics, under conditions and in loops.

#include "Kernel.h"

static tile any_output_shape(kernel *k, const char *element) {
  writer *w = k->w;
  if (one_in(w, 4) && k->most >= 1024)
    return (tile){element, 2, {16 << below(w, 2 + (k->most > 1024)), 16 << below(w, 2 + (k->most > 1024))}};
  return one_in(w, 16) ? (tile){.element = element} : any_shape(k, element, any_extent(k, i32));
}

static struct output new_output(kernel *k, tile t, const char *values) {
  return (struct output){array_parameter(k->w, NULL, t.element, (int)k->w->grid[0] * size_of(t), values), t};
}

/// The program's own part of an output, in either order.
static const char *own_pointers(writer *w, struct output out) {
  const char *first = with_constant(w, "muli", "%pid", size_of(out.part), i32);
  return pointers_at(w, out.name, positions(w, out.part, first, one_in(w, 4)), out.part);
}

/// Perhaps with what this output or an earlier one holds, in another order: threads must see each other's stores.
static void write_store(kernel *k) {
  writer *w = k->w;
  struct output *earlier = k->output_count && one_in(w, 2) ? &k->outputs[below(w, k->output_count)] : NULL;
  tile stored = earlier ? earlier->part : any_output_shape(k, any_stored_element(k));
  tile t = of(stored, is_float(stored) && width_of(stored) == 8 ? "f32" : stored.element);
  struct output out = earlier && one_in(w, 2) ? *earlier : new_output(k, stored, ":any");
  const char *value = k->is_long ? write_for(k, t, between(w, 1, 2)) : write_value(k, t, between(w, 1, 4));
  if (earlier || one_in(w, 4)) {
    const char *old = load(w, own_pointers(w, earlier ? *earlier : out), NULL, NULL, stored);
    value = binary(w, is_float(t) ? "minimumf" : "subi", value, cast(w, old, stored, t.element), t);
  }
  if (one_in(w, 8)) { // the same load before and after a store
    const char *at = own_pointers(w, out), *before = cast(w, load(w, at, NULL, NULL, stored), stored, t.element);
    const char *elsewhere = own_pointers(w, out), *mask = edge_mask(w, t);
    store(w, elsewhere, cast(w, value, t, stored.element), mask, stored);
    value = any_binary(w, before, cast(w, load(w, at, NULL, NULL, stored), stored, t.element), t);
  }
  if (is_float(t) && one_in(w, 8) && !earlier)
    value = any_function(w, value, t);
  else if (k->output_count < MOST_OUTPUTS)
    k->outputs[k->output_count++] = out;
  const char *at = own_pointers(w, out), *mask = any_mask(k, t, 1);
  store(w, at, cast(w, value, t, stored.element), mask, stored);
}

/// Programs and elements meet at the same addresses, in any order.
static void write_shared_atomic(kernel *k) {
  writer *w = k->w;
  tile t = any_output_shape(k, ONE_OF(w, "i32", "i32", "i64", "f32", "f32", "f64", "f16", "bf16"));
  const char *value = is_float(t) ? write_small(k, t, 2) : write_value(k, t, 2);
  int places = width_of(t) == 16 ? size_of(t) : any_extent(k, i32);
  const char *base = array_parameter(w, NULL, t.element, places, ":1:4");
  const char *offsets = width_of(t) == 16 ? positions(w, t, "%zero", one_in(w, 2)) : write_offsets(k, t, 2);
  const char *at = pointers_at(w, base, with_constant(w, "andi", offsets, places - 1, of(t, "i32")), t);
  const char *mask = any_mask(k, t, 1);
  atomic(w, is_float(t) ? "fadd" : ONE_OF(w, "add", "add", "max", "min", "umax", "umin", "and", "or", "xor"), at, value,
         mask, t);
}

/// Each element has an address of its own, so the old values are known.
static void write_own_atomic(kernel *k) {
  writer *w = k->w;
  tile t = any_output_shape(k, ONE_OF(w, "i32", "i32", "i64", "f32", "f16"));
  const char *value = write_small(k, t, 2), *at = own_pointers(w, new_output(k, t, ":1:4")), *mask = NULL, *old;
  if (!is_float(t) && one_in(w, 3)) {
    old = define(w, "tt.atomic_cas acq_rel, gpu, %s, %s, %s : (%s, %s, %s) -> %s", at, write_small(k, t, 1), value,
                 type(w, pointers_to(w, t)), type(w, t), type(w, t), type(w, t));
  } else {
    mask = any_mask(k, t, 1);
    old = atomic(w, is_float(t) ? "fadd" : ONE_OF(w, "add", "exch", "max", "umin", "xor"), at, value, mask, t);
  }
  old = mask ? select_of(w, mask, old, value, t) : old;
  const char *mixed = any_binary(w, remember(k, old, t), write_value(k, t, 2), t);
  store(w, own_pointers(w, new_output(k, t, ":0:0")), mixed, NULL, t);
}

/// Each trip multiplies what the one before has stored.
static void write_recurrence(kernel *k) {
  writer *w = k->w;
  int size = k->most < 1024 ? 16 : NUMBER_OF(w, 16, 32);
  product p = any_product(w, (tile){"", 2, {size, size}}, size);
  struct output out = new_output(k, p.a, ":-3:4");
  const char *right = write_small(k, p.b, 0), *from = own_pointers(w, out), *to = own_pointers(w, out);
  WRITE(w, "scf.for %s = %s : i32 {\n", new_name(w), any_bounds(k));
  const char *left = load(w, from, NULL, NULL, p.a), *sum = dot(w, &p, left, right, constant(w, p.c, 0));
  tile ints = of(p.c, "i32");
  store(w, to, cast(w, with_constant(w, "remsi", cast(w, sum, p.c, "i32"), 4, ints), ints, p.a.element), NULL, p.a);
  WRITE(w, "}\n");
}

static void write_statement(kernel *k, int depth) {
  writer *w = k->w;
  int choice = below(w, 16), scope = k->known_count;
  if (choice > 3 || depth == 2) {
    (choice == 4                   ? write_shared_atomic
     : choice == 5                 ? write_own_atomic
     : choice == 6 && one_in(w, 3) ? write_recurrence
                                   : write_store)(k);
    return;
  }
  if (choice == 0)
    WRITE(w, "scf.if %s {\n", write_value(k, (tile){.element = "i1"}, 1));
  else
    WRITE(w, "scf.for %s = %s : i32 {\n", remember(k, new_name(w), i32), any_bounds(k));
  for (int i = one_in(w, 3); i >= 0; i--)
    write_statement(k, depth + 1);
  WRITE(w, "}\n");
  k->known_count = scope;
}

static void write_entry(kernel k, tt_text *out) {
  writer *w = k.w;
  k.most = k.is_crowded ? NUMBER_OF(w, 64, 256) : NUMBER_OF(w, 64, 256, 1024, 1024, 4096);
  k.is_finite = one_in(w, 2);
  w->grid[0] = k.is_crowded ? NUMBER_OF(w, 16, 27, 40, 48, 64) : NUMBER_OF(w, 1, 2, 2, 3);
  size_parameter(w, "%n", NUMBER_OF(w, 16, 32, MOST_N, MOST_N));
  size_parameter(w, "%m", between(w, 1, MOST_N));
  WRITE(w,
        "%%pid = tt.get_program_id x : i32\n%%zero = arith.constant 0 : i32\n%%sixteen = arith.constant 16 : i32\n"
        "%%twenty = arith.constant 20 : i32\n%%sixty_four = arith.constant 64 : i32\n"
        "%%minus_m = arith.subi %%zero, %%m : i32\n"
        "%%one64 = arith.constant 1 : i64\n%%n64 = arith.extsi %%n : i32 to i64\n"
        "%%size = arith.constant %d : i32\n%%start = arith.muli %%pid, %%size : i32\n",
        k.most);
  if (k.streams)
    WRITE(w, "%%two = arith.constant 2 : i32\n%%four = arith.constant 4 : i32\n%%eight = arith.constant 8 : i32\n");
  w->prologue = FORMAT(w, "%s", w->text.chars);
  for (int i = NUMBER_OF(w, 0, 0, 1, 1, 2); i >= 0; i--) {
    if (one_in(w, 12))
      WRITE(w, "cf.cond_br %s, ^leave%d, ^stay%d\n^leave%d:\ntt.return\n^stay%d:\n",
            write_value(&k, (tile){.element = "i1"}, 1), i, i, i, i);
    k.is_long = k.streams;
    write_statement(&k, 0);
  }
  WRITE(w, "tt.return\n");
  finish_module(w, "tt.func public @kernel", "", out);
}

void write_kernel(writer *w, tt_text *out) { write_entry((kernel){.w = w}, out); }
void write_calls(writer *w, tt_text *out) { write_entry((kernel){.w = w, .has_calls = true}, out); }
void write_crowds(writer *w, tt_text *out) { write_entry((kernel){.w = w, .is_crowded = true}, out); }
void write_streams(writer *w, tt_text *out) { write_entry((kernel){.w = w, .streams = true}, out); }
