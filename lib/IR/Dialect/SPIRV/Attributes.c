// Reads and writes the text of #spirv.vce and #spirv.entry_point_abi.

#include "tt/IR/Dialect/SPIRV.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_MINOR_VERSION = 6 };

/// The reader has made all space within an attribute single blanks.
static bool accept(const char **at, const char *token) {
  *at += **at == ' ';
  bool found = !strncmp(*at, token, strlen(token));
  *at += found ? strlen(token) : 0;
  return found;
}

static bool read_number(const char **at, int least, int most, int *number) {
  char *end;
  long value = strtol(*at, &end, 10);
  bool found = end != *at && value >= least && value <= most;
  *at = end;
  *number = (int)value;
  return found;
}

static bool read_names(tt_context *ctx, const char **at, const char ***names) {
  if (!accept(at, ",") || !accept(at, "["))
    return false;
  for (bool more = !accept(at, "]"); more; more = !accept(at, "]")) {
    if (*names && !accept(at, ","))
      return false;
    const char *start = *at += **at == ' ';
    while (isalnum((unsigned char)**at) || **at == '_')
      ++*at;
    if (*at == start)
      return false;
    arrput(*names, tt_text_attr(ctx, TT_ATTR_STRING, start, (size_t)(*at - start))->text);
  }
  return true;
}

bool tt_read_spirv_vce(tt_context *ctx, tt_attr *attr, tt_spirv_vce *vce) {
  *vce = (tt_spirv_vce){0};
  const char *at = attr && attr->kind == TT_ATTR_OPAQUE ? attr->text : "";
  accept(&at, "#spirv.target_env<");
  bool ok = accept(&at, "#spirv.vce<") && accept(&at, "v1.") &&
            read_number(&at, 0, NEWEST_MINOR_VERSION, &vce->minor_version) &&
            read_names(ctx, &at, &vce->capabilities) && read_names(ctx, &at, &vce->extensions) && accept(&at, ">");
  if (!ok)
    tt_free_spirv_vce(vce);
  return ok;
}

static void print_names(const char **names, tt_text *out) {
  tt_text_puts(out, ", [");
  for (int i = 0; i < arrlen(names); i++)
    tt_text_printf(out, "%s%s", i ? ", " : "", names[i]);
  tt_text_puts(out, "]");
}

void tt_print_spirv_vce(const tt_spirv_vce *vce, tt_text *out) {
  tt_text_printf(out, "#spirv.vce<v1.%d", vce->minor_version);
  print_names(vce->capabilities, out);
  print_names(vce->extensions, out);
  tt_text_puts(out, ">");
}

void tt_free_spirv_vce(tt_spirv_vce *vce) {
  arrfree(vce->capabilities);
  arrfree(vce->extensions);
}

bool tt_spirv_lists(const char **list, const char *name) {
  for (int i = 0; i < arrlen(list); i++)
    if (!strcmp(list[i], name))
      return true;
  return false;
}

void tt_add_spirv_capability(tt_spirv_vce *vce, const char *name) {
  if (tt_spirv_lists(vce->capabilities, name))
    return;
  arrput(vce->capabilities, name);
  const char *extension = tt_spirv_named("Capability", name).extension;
  if (extension && *extension && !tt_spirv_lists(vce->extensions, extension))
    arrput(vce->extensions, extension);
  if (!strcmp(name, "SubgroupDispatch"))
    vce->minor_version = TT_MAX(vce->minor_version, 1);
}

static bool read_field(const char **at, tt_spirv_abi *abi) {
  if (accept(at, "subgroup_size"))
    return accept(at, "=") && read_number(at, 1, INT32_MAX, &abi->subgroup_size);
  bool ok = accept(at, "workgroup_size") && accept(at, "=");
  for (int d = 0; ok && d < 3; d++)
    ok = accept(at, d ? "," : "[") && read_number(at, 1, INT32_MAX, &abi->workgroup_size[d]);
  return ok && accept(at, "]");
}

bool tt_read_spirv_abi(tt_attr *attr, tt_spirv_abi *abi) {
  *abi = (tt_spirv_abi){0};
  const char *at = attr && attr->kind == TT_ATTR_OPAQUE ? attr->text : "";
  bool ok = accept(&at, "#spirv.entry_point_abi<");
  for (bool first = true; ok && !accept(&at, ">"); first = false)
    ok = (first || accept(&at, ",")) && read_field(&at, abi);
  return ok;
}

tt_attr *tt_spirv_abi_attr(tt_context *ctx, const tt_spirv_abi *abi) {
  tt_text text = {0};
  const int *size = abi->workgroup_size;
  tt_text_puts(&text, "#spirv.entry_point_abi<");
  if (*size)
    tt_text_printf(&text, "workgroup_size = [%d, %d, %d]", size[0], size[1], size[2]);
  if (abi->subgroup_size)
    tt_text_printf(&text, "%ssubgroup_size = %d", *size ? ", " : "", abi->subgroup_size);
  tt_text_puts(&text, ">");
  tt_attr *attr = tt_text_attr(ctx, TT_ATTR_OPAQUE, text.chars, tt_text_length(&text));
  tt_text_free(&text);
  return attr;
}
