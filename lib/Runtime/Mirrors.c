// Copies of the host's buffers on the device, and which side holds their bytes.

#include "OffloadState.h"

#include <string.h>

static size_t size_of(span s) { return s.end - s.begin; }
static bool contains(span whole, span part) { return whole.begin <= part.begin && part.end <= whole.end; }

static span elements_of(const tt_host_value *array) {
  int64_t first = array->offset, last = first, bytes = (int64_t)tt_stored_bytes(array->type) << array->is_complex;
  for (int d = 0; d < array->rank; d++) {
    if (array->sizes[d] <= 0)
      return (span){0};
    *(array->strides[d] < 0 ? &first : &last) += (array->sizes[d] - 1) * array->strides[d];
  }
  uintptr_t data = (uintptr_t)array->data;
  return array->sizes ? (span){data + (uintptr_t)(first * bytes), data + (uintptr_t)((last + 1) * bytes)} : (span){0};
}

span tt_span_of(const tt_host_value *array) {
  span s = elements_of(array);
  return size_of(s) ? (span){TT_MIN(s.begin, (uintptr_t)array->data), s.end} : s;
}

/// The number of the first mirror that ends after `address`.
static int first_after(const tt_offload *o, uintptr_t address) {
  int low = 0, high = (int)arrlen(o->mirrors);
  while (low < high) {
    int middle = (low + high) / 2;
    if (o->mirrors[middle].host.end > address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static bool reaches(const tt_offload *o, int number, span s) {
  return size_of(s) && number < arrlen(o->mirrors) && o->mirrors[number].host.begin < s.end;
}

static mirror *mirror_around(const tt_offload *o, span s) {
  int number = first_after(o, s.begin);
  return reaches(o, number, s) && contains(o->mirrors[number].host, s) ? &o->mirrors[number] : NULL;
}

static void release(tt_offload *o, mirror *m) {
  if (m->capacity && !m->is_borrowed)
    o->runtime->calls->free(o->runtime, m->address);
  m->capacity = 0;
}

void tt_release_mirrors(tt_offload *o) {
  for (int i = 0; i < arrlen(o->mirrors); i++)
    release(o, &o->mirrors[i]);
  arrfree(o->mirrors);
}

/// Drops the mirrors that overlap `s`. The new one takes over the device memory of the first.
static mirror *replace(tt_offload *o, span s, validity valid) {
  int number = first_after(o, s.begin);
  if (!reaches(o, number, s))
    arrins(o->mirrors, (size_t)number, (mirror){0});
  for (; reaches(o, number + 1, s); arrdel(o->mirrors, (size_t)number + 1))
    release(o, &o->mirrors[number + 1]);
  mirror *m = &o->mirrors[number];
  *m = (mirror){s, m->address, m->is_borrowed ? 0 : m->capacity, valid, false, false};
  return m;
}

static bool reserve(tt_offload *o, mirror *m, tt_error *error) {
  size_t size = size_of(m->host);
  if (size <= m->capacity)
    return true;
  release(o, m);
  tt_error reason;
  if (!o->runtime->calls->allocate(o->runtime, size, &m->address, &reason))
    return tt_fail(error, "cannot allocate %zu bytes on the device: %s", size, reason.message);
  m->capacity = size;
  return true;
}

static uint64_t address_in(const mirror *m, span s) { return m->address + (s.begin - m->host.begin); }

/// A vendor's copies to and from the host are in order only with its default stream.
static bool settle(tt_offload *o, tt_error *error) {
  return tt_offload_join(o, error) && (!o->streams->handle || tt_runtime_synchronize(o->runtime, error));
}

static bool upload(tt_offload *o, uint64_t address, span s, tt_error *error) {
  return settle(o, error) && tt_runtime_upload(o->runtime, address, (void *)s.begin, size_of(s), error) &&
         settle(o, error);
}

static bool download(tt_offload *o, span s, uint64_t address, tt_error *error) {
  return settle(o, error) && tt_runtime_download(o->runtime, (void *)s.begin, address, size_of(s), error);
}

static bool bring_back(tt_offload *o, span s, use how, tt_error *error) {
  for (int i = first_after(o, s.begin); reaches(o, i, s); i++) {
    mirror *m = &o->mirrors[i];
    if (m->valid == ON_DEVICE && !(how == OVERWRITES && contains(s, m->host)) &&
        !download(o, m->host, m->address, error))
      return false;
    m->valid = how != READS ? ON_HOST : m->valid == ON_DEVICE ? ON_BOTH : m->valid;
  }
  return true;
}

bool tt_cover(tt_offload *o, span s, tt_error *error) {
  if (!size_of(s) || mirror_around(o, s))
    return true;
  for (int i = first_after(o, s.begin); reaches(o, i, s); i++)
    s = (span){TT_MIN(s.begin, o->mirrors[i].host.begin), TT_MAX(s.end, o->mirrors[i].host.end)};
  return bring_back(o, s, READS, error) && replace(o, s, ON_HOST);
}

bool tt_bring_to_device(tt_offload *o, span s, use how, uint64_t *shift, tt_error *error) {
  mirror *m = mirror_around(o, s);
  *shift = 0;
  if (!m)
    return true;
  bool is_stale = m->valid == ON_HOST && !(how == OVERWRITES && contains(s, m->host));
  if (!reserve(o, m, error) || (is_stale && !upload(o, m->address, m->host, error)))
    return false;
  m->valid = how != READS ? ON_DEVICE : is_stale ? ON_BOTH : m->valid;
  *shift = m->address - m->host.begin;
  return true;
}

bool tt_offload_allocate(tt_offload *o, void *data, size_t size, bool on_device, tt_error *error) {
  if (!size)
    return true;
  mirror *m = replace(o, (span){(uintptr_t)data, (uintptr_t)data + size}, NOWHERE);
  m->is_resident = on_device;
  // Another stream may still be using the memory for the buffer that had it.
  return (!m->capacity || tt_offload_join(o, error)) && (!on_device || reserve(o, m, error));
}

void tt_offload_free(tt_offload *o, void *data) {
  mirror *m = mirror_around(o, (span){(uintptr_t)data, (uintptr_t)data + 1});
  if (m)
    m->valid = NOWHERE;
}

bool tt_offload_access(tt_offload *o, const tt_host_value *array, bool writes, tt_error *error) {
  return bring_back(o, elements_of(array), writes ? UPDATES : READS, error);
}

bool tt_offload_copy(tt_offload *o, const tt_host_value *to_array, const tt_host_value *from_array, tt_error *error) {
  span to = elements_of(to_array), from = elements_of(from_array);
  if (size_of(to) != size_of(from))
    return tt_fail(error, "cannot copy %zu bytes to a buffer of %zu", size_of(from), size_of(to));
  const mirror *target = mirror_around(o, to), *source = mirror_around(o, from);
  bool from_device = source && source != target && source->valid >= ON_DEVICE;
  bool is_fresh = from_device && target && contains(to, target->host) && target->valid != ON_HOST;
  uint64_t shift;
  void *stream;
  if (!target || source == target || !(target->is_resident || is_fresh)) {
    if (from_device && source->valid == ON_DEVICE)
      return bring_back(o, to, OVERWRITES, error) && download(o, to, address_in(source, from), error);
    return bring_back(o, from, READS, error) && bring_back(o, to, OVERWRITES, error) &&
           (!size_of(to) || memmove((void *)to.begin, (void *)from.begin, size_of(to)));
  }
  if (!from_device)
    return bring_back(o, from, READS, error) && tt_bring_to_device(o, to, OVERWRITES, &shift, error) &&
           upload(o, to.begin + shift, from, error);
  return tt_bring_to_device(o, to, OVERWRITES, &shift, error) && tt_use_current_stream(o, &stream, error) &&
         o->runtime->calls->copy(o->runtime, to.begin + shift, address_in(source, from), size_of(to), stream, error);
}

void tt_offload_borrow(tt_offload *o, const tt_host_value *array, uint64_t address) {
  span s = elements_of(array);
  if (!size_of(s))
    return;
  mirror *m = replace(o, s, ON_DEVICE);
  release(o, m);
  *m = (mirror){s, address + (s.begin - (uintptr_t)array->data), size_of(s), ON_DEVICE, true, true};
}

bool tt_offload_give_back(tt_offload *o, const tt_host_value *array, bool keeps, tt_error *error) {
  span s = elements_of(array);
  bool ok = true;
  for (int i = first_after(o, s.begin); reaches(o, i, s); arrdel(o->mirrors, (size_t)i)) {
    mirror *m = &o->mirrors[i];
    if (ok && keeps && m->valid == (m->is_borrowed ? ON_HOST : ON_DEVICE))
      ok = m->is_borrowed ? upload(o, m->address, m->host, error) : download(o, m->host, m->address, error);
    release(o, m);
  }
  return ok;
}

bool tt_offload_export(tt_offload *o, const tt_host_value *array, uint64_t address, tt_error *error) {
  span s = elements_of(array);
  const mirror *m = mirror_around(o, s);
  void *stream;
  if (!m || m->valid < ON_DEVICE)
    return !size_of(s) || (bring_back(o, s, READS, error) && upload(o, address, s, error));
  return tt_use_current_stream(o, &stream, error) &&
         o->runtime->calls->copy(o->runtime, address, address_in(m, s), size_of(s), stream, error);
}
