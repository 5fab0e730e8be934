// Writes a module to a file. A model's weights go there piece by piece, since their text is twice their size.

#include "PrinterState.h"
#include "tt/Support/File.h"
#include "tt/Support/Hex.h"

enum { PIECE_BYTES = 64 * 1024 };

void tt_put_bulk(tt_printer *p, const void *bytes, size_t size, bool as_hex) {
  if (p->out == p->leaves_bulk_out_of && size >= PIECE_BYTES)
    arrput(p->bulk, ((tt_bulk){tt_text_length(p->out), size, bytes, as_hex}));
  else if (as_hex)
    tt_append_hex(p->out, bytes, size);
  else
    tt_put_chars(p, bytes, size);
}

typedef struct printout {
  tt_text text;
  tt_bulk *bulk;
} printout;

static bool write_bytes(FILE *file, const char *bytes, size_t size) { return fwrite(bytes, 1, size, file) == size; }

static bool write_hex(FILE *file, const tt_bulk *bulk) {
  tt_text piece = {0};
  bool ok = true;
  for (size_t done = 0; ok && done < bulk->size; done += PIECE_BYTES) {
    arrsetlen(piece.chars, 0);
    tt_append_hex(&piece, bulk->bytes + done, TT_MIN(bulk->size - done, PIECE_BYTES));
    ok = write_bytes(file, piece.chars, tt_text_length(&piece));
  }
  tt_text_free(&piece);
  return ok;
}

static bool write_printout(FILE *file, const void *data) {
  const printout *p = data;
  size_t done = 0;
  for (int i = 0; i < arrlen(p->bulk); done = p->bulk[i++].offset) {
    const tt_bulk *bulk = &p->bulk[i];
    if (!write_bytes(file, p->text.chars + done, bulk->offset - done) ||
        !(bulk->as_hex ? write_hex(file, bulk) : write_bytes(file, bulk->bytes, bulk->size)))
      return false;
  }
  return write_bytes(file, p->text.chars + done, tt_text_length(&p->text) - done);
}

bool tt_write_module(const tt_module *module, unsigned flags, const char *path, tt_error *error) {
  printout p = {0};
  p.bulk = tt_print_without_bulk(module, flags, &p.text);
  bool ok = tt_write_with(path, write_printout, &p, error);
  tt_text_free(&p.text);
  arrfree(p.bulk);
  return ok;
}
