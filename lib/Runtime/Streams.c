// Streams and events for the gpu dialect's tokens. A task continues the stream of a token that nothing has followed
// yet, and else takes the next of a few. Work without a token goes to the main stream, and is ordered with all tasks.

#include "OffloadState.h"

/// Records an event after the work that a stream has so far.
static bool mark(tt_offload *o, int number, uint64_t *token, tt_error *error) {
  tt_runtime *r = o->runtime;
  stream *s = &o->streams[number];
  void **event = &s->events[++s->tasks % EVENTS];
  *token = s->tasks * STREAMS + (uint64_t)number;
  if (*event && r->calls->events_are_used_once) {
    r->calls->destroy_event(r, *event);
    *event = NULL;
  }
  return (*event || r->calls->create_event(r, event, error)) && r->calls->signal(r, *event, s->handle, error);
}

static bool follow(tt_offload *o, int number, uint64_t token, tt_error *error) {
  void *event = o->streams[token % STREAMS].events[token / STREAMS % EVENTS];
  return !event || token % STREAMS == (uint64_t)number ||
         o->runtime->calls->await(o->runtime, o->streams[number].handle, event, error);
}

static bool catch_up(tt_offload *o, int number, int with, tt_error *error) {
  uint64_t token;
  return mark(o, with, &token, error) && follow(o, number, token, error);
}

bool tt_offload_join(tt_offload *o, tt_error *error) {
  for (int i = 1; o->newest && i < STREAMS; i++) {
    if (o->streams[i].is_ahead && !catch_up(o, 0, i, error))
      return false;
    o->streams[i].is_ahead = false;
    o->streams[i].is_behind = true;
  }
  return true;
}

bool tt_use_current_stream(tt_offload *o, void **handle, tt_error *error) {
  stream *s = &o->streams[o->current];
  *handle = s->handle;
  if (!o->current)
    return tt_offload_join(o, error);
  bool ok = !s->is_behind || catch_up(o, o->current, 0, error);
  s->is_behind = false;
  s->is_ahead = true;
  return ok;
}

bool tt_offload_begin_task(tt_offload *o, int count, const uint64_t *tokens, tt_error *error) {
  tt_runtime *r = o->runtime;
  if (!r->calls->create_stream)
    return true;
  int number = 0;
  for (int i = 0; !number && i < count; i++)
    number = tokens[i] / STREAMS == o->streams[tokens[i] % STREAMS].tasks ? (int)(tokens[i] % STREAMS) : 0;
  if (!number)
    number = o->newest = o->newest % (STREAMS - 1) + 1;
  stream *s = &o->streams[number];
  s->is_behind |= !s->handle;
  bool ok = s->handle || r->calls->create_stream(r, &s->handle, error);
  for (int i = 0; ok && i < count; i++)
    ok = follow(o, number, tokens[i], error);
  o->current = ok ? number : 0;
  return ok;
}

bool tt_offload_end_task(tt_offload *o, uint64_t *token, tt_error *error) {
  int number = o->current;
  o->current = 0;
  *token = 0;
  return !number || mark(o, number, token, error);
}

bool tt_offload_wait(tt_offload *o, tt_error *error) {
  for (int i = 0; i < STREAMS; i++)
    o->streams[i].is_ahead = false;
  return tt_runtime_synchronize(o->runtime, error);
}

bool tt_offload_set_stream(tt_offload *o, void *handle, tt_error *error) {
  if (handle != o->streams->handle && arrlen(o->mirrors) && !tt_offload_wait(o, error))
    return false;
  o->streams->handle = handle;
  return true;
}

void tt_release_streams(tt_offload *o) {
  tt_runtime *r = o->runtime;
  for (stream *s = o->streams; s < o->streams + STREAMS; s++) {
    for (int i = 0; i < EVENTS; i++)
      if (s->events[i])
        r->calls->destroy_event(r, s->events[i]);
    if (s != o->streams && s->handle)
      r->calls->destroy_stream(r, s->handle);
  }
}
