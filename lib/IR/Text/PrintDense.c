// Prints dense attributes: as lists, as hexadecimal bytes if they are long, or by the name of their resource.

#include "PrinterState.h"
#include "tt/Support/Hex.h"

#include <string.h>

enum { MAX_LISTED = 1024, RESOURCE_ALIGNMENT = 64 };

static int64_t put_dense_list(tt_printer *p, tt_attr *dense, int dim, int64_t next) {
  tt_type *type = dense->type;
  if (dim == type->rank && tt_is_complex(type->element)) {
    for (int part = 0; part < 2; part++) {
      tt_put(p, part ? "," : "(");
      tt_put_bits(p, type->element->element, tt_dense_at(dense, next++));
    }
    tt_put(p, ")");
    return next;
  }
  if (dim == type->rank) {
    tt_put_bits(p, type->element, tt_dense_at(dense, next));
    return next + 1;
  }
  tt_put(p, "[");
  for (int64_t i = 0; i < type->shape[dim]; i++) {
    tt_put(p, i ? ", " : "");
    next = put_dense_list(p, dense, dim + 1, next);
  }
  tt_put(p, "]");
  return next;
}

/// False if the name is taken by other data, or if no module is being printed to hold the data.
static bool claim_resource(tt_printer *p, tt_attr *dense) {
  if (!dense->length || !p->use_aliases)
    return false;
  tt_attr *name = tt_string_attr(dense->type->ctx, dense->text), *owner = tt_map_get(&p->resource_owners, name);
  if (owner)
    return owner->data == dense->data && tt_dense_size(owner) == tt_dense_size(dense);
  tt_map_put(&p->resource_owners, name, dense);
  arrput(p->resources, dense);
  return true;
}

void tt_put_elements(tt_printer *p, tt_attr *attr) {
  if (attr->kind != TT_ATTR_DENSE) {
    tt_put_attr(p, attr);
    return;
  }
  tt_type *element = attr->type->element;
  int width = (tt_is_complex(element) ? element->element : element)->scalar.width;
  bool named = claim_resource(p, attr);
  tt_put(p, named ? "dense_resource<" : "dense<");
  if (named) {
    tt_put_word_or_string(p, attr->text);
  } else if (attr->count > MAX_LISTED && width == 8 * attr->number_bytes) {
    tt_put(p, "\"0x");
    tt_put_bulk(p, attr->bytes, tt_dense_size(attr), true);
    tt_put(p, "\"");
  } else if (attr->count) {
    put_dense_list(p, attr, tt_dense_is_splat(attr) ? attr->type->rank : 0, 0);
  }
  tt_put(p, ">");
}

void tt_put_dense(tt_printer *p, tt_attr *attr) {
  tt_put_elements(p, attr);
  tt_put(p, " : ");
  tt_put_type(p, attr->type);
}

void tt_put_resources(tt_printer *p) {
  for (int i = 0; i < arrlen(p->resources); i++) {
    tt_put(p, i ? ",\n      " : "\n{-#\n  dialect_resources: {\n    builtin: {\n      ");
    tt_put_word_or_string(p, p->resources[i]->text);
    tt_put(p, ": \"0x");
    tt_append_hex(p->out, (const uint8_t[4]){RESOURCE_ALIGNMENT}, 4);
    tt_put_bulk(p, p->resources[i]->bytes, tt_dense_size(p->resources[i]), true);
    tt_put(p, "\"");
  }
  if (p->resources)
    tt_put(p, "\n    }\n  }\n#-}\n");
  arrfree(p->resources);
}
