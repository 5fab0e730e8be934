// The options of tt_compile.

#include "Compile.h"

#include <stdlib.h>

typedef enum option_kind { TEXT, COUNT, SWITCH, SWITCH_OFF } option_kind;

#define AT(field) offsetof(tt_compile_options, field)
static const struct option {
  const char *name;
  option_kind kind;
  size_t offset;
  bool in_key;
} known[] = {
    {"target", TEXT, AT(target.target), true},
    {"cpu", TEXT, AT(target.cpu), true},
    {"interpret", SWITCH, AT(interpret), true},
    {"num-warps", COUNT, AT(target.num_warps), true},
    {"num-stages", COUNT, AT(target.num_stages), true},
    {"num-ctas", COUNT, AT(target.num_ctas), true},
    {"maxnreg", COUNT, AT(target.maxnreg), true},
    {"fp-fusion", SWITCH_OFF, AT(target.no_fp_fusion), true},
    {"cooperative", SWITCH, AT(target.cooperative), true},
    {"pdl", SWITCH, AT(target.pdl), true},
    {"name", TEXT, AT(name), true},
    {"toolkit", TEXT, AT(tools.toolkit), true},
    {"libraries", TEXT, AT(tools.libraries), true},
    {"tool-options", TEXT, AT(tools.options), true},
    {"cache", TEXT, AT(cache), false},
    {"cache-size", COUNT, AT(cache_megabytes), false},
};

static bool read_count(const char *name, const char *value, int *count, tt_error *error) {
  char *end;
  long number = strtol(value, &end, 10);
  *count = (int)number;
  return (end != value && !*end && number >= 0 && number <= INT32_MAX) ||
         tt_fail(error, "%s takes a count, not '%s'", name, value);
}

static bool read_value(const struct option *option, const char *value, void *field, tt_error *error) {
  switch (option->kind) {
  case TEXT: *(const char **)field = *value ? value : NULL; return true;
  case COUNT: return read_count(option->name, value, field, error);
  default:
    *(bool *)field = !strcmp(value, option->kind == SWITCH ? "on" : "off");
    return !strcmp(value, "on") || !strcmp(value, "off") ||
           tt_fail(error, "%s takes on or off, not '%s'", option->name, value);
  }
}

/// A switch alone is on.
static bool read_option(const char *text, tt_compile_options *options, tt_error *error) {
  size_t length = strcspn(text, "=");
  for (const struct option *option = known; option < known + TT_COUNT(known); option++) {
    if (strlen(option->name) != length || strncmp(option->name, text, length) != 0)
      continue;
    if (!text[length] && option->kind < SWITCH)
      return tt_fail(error, "the option %s needs a value, as in %s=VALUE", text, text);
    return read_value(option, text[length] ? text + length + 1 : "on", (char *)options + option->offset, error);
  }
  return tt_fail(error, "there is no option '%.*s'; tt.h lists the options", (int)length, text);
}

bool tt_read_compile_options(const char *const *list, tt_compile_options *options, tt_error *error) {
  const char *folder = getenv("TILETOOLS_CACHE"), *size = getenv("TILETOOLS_CACHE_SIZE");
  *options = (tt_compile_options){.cache = folder && *folder ? folder : NULL, .cache_megabytes = 1024};
  bool ok = !size || !*size || read_count("TILETOOLS_CACHE_SIZE", size, &options->cache_megabytes, error);
  for (; ok && list && *list; list++)
    ok = read_option(*list, options, error);
  return ok;
}

void tt_print_compile_options(const tt_compile_options *options, tt_text *out) {
  for (const struct option *option = known; option < known + TT_COUNT(known); option++) {
    const void *field = (const char *)options + option->offset;
    const char *text = option->kind == TEXT ? *(const char *const *)field : NULL;
    if (option->in_key && text)
      tt_text_printf(out, "%s=%zu:%s\n", option->name, strlen(text), text);
    else if (option->in_key && option->kind != TEXT)
      tt_text_printf(out, "%s=%d\n", option->name, option->kind == COUNT ? *(const int *)field : *(const bool *)field);
  }
}
