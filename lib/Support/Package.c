// The fields of a package.

#include "tt/Support/Package.h"

#include "Codec.h"

static void code_size(codec *c, int64_t *size) { *size = (int64_t)tt_code_word(c, (uint64_t)*size, 8); }

static void code_value_type(codec *c, tt_value_type *value) {
  CODE(value->form, TT_FORM_NUMBER, TT_FORM_PACKED);
  tt_code_type(c, &value->type, 1);
  CODE(value->is_complex, 0, value->form != TT_FORM_NUMBER);
  CODE(value->is_unsigned, 0, 1);
  CODE(value->is_strided, 0, value->form == TT_FORM_MEMREF);
  CODE(value->rank, 0, value->form == TT_FORM_MEMREF || value->form == TT_FORM_PACKED ? TT_PACKAGE_MAX_RANK : 0);
  if (!c->output) {
    value->shape = TT_NEW_ARRAY(c->arena, int64_t, value->rank);
    value->strides = TT_NEW_ARRAY(c->arena, int64_t, value->rank);
  }
  int64_t count = 1;
  for (int d = 0; d < value->rank; d++) {
    code_size(c, &value->shape[d]);
    bool is_any = value->shape[d] == TT_ANY && value->form == TT_FORM_MEMREF;
    if ((value->shape[d] < 0 && !is_any) ||
        (value->form == TT_FORM_PACKED &&
         (__builtin_mul_overflow(count, value->shape[d], &count) || count > INT32_MAX)))
      tt_code_reject(c, "size");
    if (value->is_strided)
      code_size(c, &value->strides[d]);
  }
  if (value->is_strided)
    code_size(c, &value->offset);
}

static void code_function(codec *c, tt_host_function *function) {
  function->name = tt_code_string(c, function->name);
  function->symbol = tt_code_string(c, function->symbol);
  CODE(function->is_kernel, 0, 1);
  CODE_ARRAY(function->parameters, function->parameter_count);
  for (int i = 0; i < function->parameter_count; i++)
    code_value_type(c, &function->parameters[i]);
  CODE_ARRAY(function->results, function->result_count);
  for (int i = 0; i < function->result_count; i++)
    code_value_type(c, &function->results[i]);
}

/// A binary keeps its own version and checksum.
static void code_binary(codec *c, tt_binary *binary) {
  tt_text bytes = {0};
  if (c->output)
    tt_binary_write(binary, &bytes);
  size_t size = (size_t)tt_code_count(c, (int)tt_text_length(&bytes), 1);
  if (c->output) {
    tt_text_append(c->output, bytes.chars, size);
    tt_text_free(&bytes);
    return;
  }
  tt_error error;
  const tt_binary *read = tt_binary_read(c->arena, c->next, size, &error);
  c->next += size;
  if (read)
    *binary = *read;
  else
    tt_code_reject(c, tt_arena_printf(c->arena, "binary (%s)", error.message));
}

static void code_target(codec *c, tt_target_code *code) {
  CODE_ARRAY(code->binaries, code->binary_count);
  for (int i = 0; i < code->binary_count; i++)
    code_binary(c, &code->binaries[i]);
  if (!tt_code_number(c, code->host != NULL, !code->binary_count, 1, "host code"))
    return;
  if (!c->output)
    code->host = TT_NEW(c->arena, tt_binary);
  code_binary(c, code->host);
}

static void code_package(codec *c, void *root) {
  tt_package *package = root;
  CODE_ARRAY(package->codes, package->code_count);
  if (!package->code_count)
    tt_code_reject(c, "number of targets");
  for (int i = 0; i < package->code_count; i++)
    code_target(c, &package->codes[i]);
  CODE_ARRAY(package->functions, package->function_count);
  for (int i = 0; i < package->function_count; i++)
    code_function(c, &package->functions[i]);
}

static const stored_format format = {"TILEPROG", "program", TT_PACKAGE_VERSION, code_package};

void tt_package_write(const tt_package *package, tt_text *bytes) {
  tt_package copy = *package;
  tt_write_stored(&format, &copy, bytes);
}

tt_package *tt_package_read(tt_arena *arena, const void *bytes, size_t size, tt_error *error) {
  tt_package *package = TT_NEW(arena, tt_package);
  if (size < MAGIC_SIZE || memcmp(bytes, BINARY_MAGIC, MAGIC_SIZE) != 0)
    return tt_read_stored(&format, package, arena, bytes, size, error) ? package : NULL;
  *package = (tt_package){.code_count = 1, .codes = TT_NEW(arena, tt_target_code)};
  *package->codes = (tt_target_code){1, tt_binary_read(arena, bytes, size, error), NULL};
  return package->codes->binaries ? package : NULL;
}
