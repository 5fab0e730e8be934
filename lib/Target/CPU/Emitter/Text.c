// Instructions, labels and functions as text.

#include "Emit.h"
#include "tt/Target/CPU/Target.h"

#include <inttypes.h>
#include <string.h>

static void format_into(tt_text *out, const char *format, va_list arguments) {
  for (const char *mark; (mark = strchr(format, '$')); format = mark + 2) {
    tt_text_append(out, format, (size_t)(mark - format));
    if (mark[1] == 's') {
      tt_text_puts(out, va_arg(arguments, const char *));
    } else if (mark[1] == 'i') {
      tt_text_printf(out, "%d", va_arg(arguments, int));
    } else {
      part p = va_arg(arguments, part);
      tt_text_puts(out, mark[1] == 'v' ? "" : p.type);
      tt_text_puts(out, mark[1] == 'p' ? " " : "");
      tt_text_puts(out, mark[1] == 't' ? "" : p.text);
    }
  }
  tt_text_puts(out, format);
  tt_text_puts(out, "\n");
}

void tt_line(emitter *e, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tt_text_puts(&e->frame->body, "  ");
  format_into(&e->frame->body, format, arguments);
  va_end(arguments);
}

static part new_name(emitter *e, const char *type) {
  return (part){type, tt_arena_printf(e->arena, "%%v%d", e->next_id++)};
}

part tt_let(emitter *e, const char *type, const char *format, ...) {
  part result = new_name(e, type);
  va_list arguments;
  va_start(arguments, format);
  tt_text_printf(&e->frame->body, "  %s = ", result.text);
  format_into(&e->frame->body, format, arguments);
  va_end(arguments);
  return result;
}

const char *tt_new_label(emitter *e) { return tt_arena_printf(e->arena, "%%b%d", e->next_id++); }
void tt_enter_block(emitter *e, const char *label) { tt_text_printf(&e->frame->body, "%s:\n", label + 1); }

void tt_leave_if(emitter *e, part condition) {
  const char *next = tt_new_label(e);
  tt_line(e, "br $p, label %exit, label $s", condition, next);
  tt_enter_block(e, next);
}

void tt_leave_if_failed(emitter *e) {
  part failed = tt_let(e, "i64", "call i64 @tt_cpu_has_failed(ptr %thread)");
  tt_leave_if(e, tt_let(e, "i1", "icmp ne $p, 0", failed));
}

/// Large slots come from the runtime's allocator, so that no tile size overflows a thread's stack.
part tt_stack_slot(emitter *e, int64_t bytes) {
  enum { SMALL = 256, MOST_STACK = 256 << 10 };
  frame *f = e->frame;
  part slot = new_name(e, "ptr");
  if (bytes <= SMALL || bytes <= MOST_STACK - f->stack_bytes) {
    f->stack_bytes += bytes;
    tt_text_printf(&f->prologue, "  %s = alloca [%" PRId64 " x i8], align %d\n", slot.text, bytes,
                   bytes < 64 ? 16 : 64);
  } else {
    tt_text_printf(&f->prologue, "  %s = call ptr @tt_cpu_allocate(ptr %%thread, i64 %" PRId64 ", i64 0)\n", slot.text,
                   bytes);
    tt_text_printf(&f->epilogue, "  call void @tt_cpu_free(ptr %%thread, ptr %s)\n", slot.text);
  }
  return slot;
}

part tt_string(emitter *e, const char *text) {
  tt_attr *key = tt_string_attr(tt_op_context(e->op), text);
  const char *name = tt_map_get(&e->defined, key);
  if (!name) {
    tt_map_put(&e->defined, key, name = tt_arena_printf(e->arena, "@text%d", e->next_symbol++));
    tt_text_printf(&e->module->text, "%s = private constant [%zu x i8] c\"", name, key->length + 1);
    tt_ll_escape(&e->module->text, text, key->length + 1);
    tt_text_puts(&e->module->text, "\"\n");
  }
  return (part){"ptr", name};
}

void tt_begin_frame(emitter *e, frame *f) {
  *f = (frame){.is_task = e->frame, .outer = e->frame, .outer_next_id = e->next_id};
  e->next_id = 0;
  e->frame = f;
}

static void move_text(tt_text *to, tt_text *from) {
  tt_text_append(to, from->chars, tt_text_length(from));
  tt_text_free(from);
}

static void end_body(emitter *e, tt_text *out) {
  frame *f = e->frame;
  move_text(out, &f->prologue);
  if (f->epilogue.chars)
    tt_text_puts(out, "  %failed = call i64 @tt_cpu_has_failed(ptr %thread)\n  %stops = icmp ne i64 %failed, 0\n"
                      "  br i1 %stops, label %exit, label %start\nstart:\n");
  move_text(out, &f->body);
  tt_text_puts(out, "exit:\n");
  move_text(out, &f->epilogue);
  tt_text_puts(out, "  ret void\n}\n");
  e->frame = f->outer;
  e->next_id = f->outer_next_id;
}

void tt_end_frame(emitter *e, const char *header) {
  tt_text_printf(&e->module->text, "\ndefine %s #0 {\n", header);
  end_body(e, &e->module->text);
}

/// The layers of a model repeat, and differ only in the addresses that their tasks are given.
const char *tt_end_task_frame(emitter *e) {
  tt_text body = {0};
  end_body(e, &body);
  tt_attr *key = tt_text_attr(tt_op_context(e->op), TT_ATTR_OPAQUE, body.chars, tt_text_length(&body));
  const char *name = tt_map_get(&e->defined, key);
  if (!name) {
    tt_map_put(&e->defined, key, name = tt_arena_printf(e->arena, "@task%d", e->next_symbol++));
    tt_text_printf(&e->module->text,
                   "\ndefine internal void %s(ptr %%thread, ptr noalias %%words, i64 %%begin, i64 %%end) #0 {\n", name);
    tt_text_append(&e->module->text, body.chars, tt_text_length(&body));
  }
  tt_text_free(&body);
  return name;
}

bool tt_has_feature(const emitter *e, const char *feature) { return tt_lists_feature(e->machine->features, feature); }

void tt_refuse(emitter *e, const char *format, ...) {
  if (e->failed)
    return;
  tt_text text = {0};
  va_list arguments;
  va_start(arguments, format);
  tt_text_vprintf(&text, format, arguments);
  va_end(arguments);
  e->failed = !tt_op_error(e->op, "%s", text.chars);
  tt_text_free(&text);
}

part tt_index(emitter *e, int64_t value) { return (part){"i64", tt_arena_printf(e->arena, "%" PRId64, value)}; }

static bool is(part p, const char *text) { return !strcmp(p.text, text); }

part tt_add(emitter *e, part a, part b) {
  return is(a, "0") ? b : is(b, "0") ? a : tt_let(e, a.type, "add $p, $v", a, b);
}

part tt_multiply(emitter *e, part a, part b) {
  return is(a, "1") || is(b, "0") ? b : is(b, "1") || is(a, "0") ? a : tt_let(e, a.type, "mul $p, $v", a, b);
}

part tt_bytes_after(emitter *e, part address, int64_t bytes) {
  return bytes ? tt_let(e, "ptr", "getelementptr i8, $p, $p", address, tt_index(e, bytes)) : address;
}

counted_loop tt_begin_loop(emitter *e, part begin, part end) {
  counted_loop loop = {.slot = tt_stack_slot(e, WORD), .head = tt_new_label(e)};
  loop.end = tt_new_label(e);
  const char *body = tt_new_label(e);
  tt_line(e, "store $p, $p\n  br label $s", begin, loop.slot, loop.head);
  tt_enter_block(e, loop.head);
  loop.counter = tt_let(e, "i64", "load i64, $p", loop.slot);
  tt_line(e, "br $p, label $s, label $s", tt_let(e, "i1", "icmp slt $p, $v", loop.counter, end), body, loop.end);
  tt_enter_block(e, body);
  return loop;
}

void tt_end_loop(emitter *e, counted_loop loop) {
  tt_line(e, "store $p, $p\n  br label $s", tt_let(e, "i64", "add nsw $p, 1", loop.counter), loop.slot, loop.head);
  tt_enter_block(e, loop.end);
}
