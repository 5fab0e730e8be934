// Takes a gpu.module through LLVM IR and PTX to a cubin and a binary, as far as the format asks.

#include "tt/Target/NVIDIA/Translate.h"

#include "Emit.h"
#include "Ptxas.h"
#include "tt/Target/LLVM/Compile.h"
#include "tt/Target/LLVM/Launch.h"

#include <string.h>
#include <sys/stat.h>

typedef struct chip {
  const char *name;
  int number;
  const char *ptx; // the oldest version with all that we emit for it, so that older drivers read it
} chip;

static const chip chips[] = {{"sm_70", 70, "+ptx80"},   {"sm_75", 75, "+ptx80"},  {"sm_80", 80, "+ptx80"},
                             {"sm_86", 86, "+ptx80"},   {"sm_89", 89, "+ptx84"},  {"sm_90a", 90, "+ptx84"},
                             {"sm_100", 100, "+ptx87"}, {"sm_120", 120, "+ptx87"}};

typedef struct job {
  tt_op *module;
  const chip *chip;
  const char *architecture; // as PTX names it
  const tt_vendor_tools *tools;
  const char *toolkit, *ptxas; // or NULL
  tt_arena arena;
} job;

static const chip *find_chip(tt_op *module) {
  tt_attr *target = tt_inherited_attr(module, TT_TARGET_ATTR);
  if (!target || target->kind != TT_ATTR_STRING) {
    tt_op_error(module, "the module records no target: compile it with tt-opt --target");
    return NULL;
  }
  for (int i = 0; i < TT_COUNT(chips); i++)
    if (!strcmp(chips[i].name, target->text))
      return &chips[i];
  tt_op_error(module, "'%s' is not an NVIDIA target that code can be made for", target->text);
  return NULL;
}

/// Blackwell converts floats of 4 and 6 bits, and their scales, only in code that is for exactly one chip.
static bool needs_exact_chip(const tt_op *module) {
  static const char *const types[] = {".e2m1", ".e2m3", ".e3m2", ".ue8m0"};
  TT_FOR_NESTED_OPS (op, module)
    for (int i = 0; op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM && i < TT_COUNT(types); i++)
      if (strstr(tt_triton_elementwise_inline_asm_asm_string(op), types[i]))
        return true;
  return false;
}

/// In place of a toolkit, the caller may name just a ptxas, as Python's packages ship it.
static void find_tools(job *j) {
  const char *path = j->tools->toolkit;
  struct stat status;
  if (!path || !*path)
    return;
  j->toolkit = !stat(path, &status) && S_ISREG(status.st_mode) ? NULL : path;
  j->ptxas = j->toolkit ? tt_arena_printf(&j->arena, "%s/bin/ptxas", path) : path;
}

static bool write_ptx(job *j, const tt_llvm_module *module, tt_text *ptx) {
  // A library or a toolkit of the user's may replace a function of libdevice that has a form in PtxForms.c.
  bool may_link = arrlen(module->imports) && (j->toolkit || (j->tools->libraries && *j->tools->libraries));
  if (!module->needs_llvm && !may_link) {
    const char *version = j->chip->ptx + strlen("+ptx");
    tt_text_printf(ptx, ".version %c.%c\n.target %s\n.address_size 64\n\n.extern .shared .align 1024 .b8 $shared[];\n",
                   version[0], version[1], j->architecture);
    tt_text_append(ptx, module->assembly.chars, tt_text_length(&module->assembly));
    return true;
  }
  char **libraries = tt_split_list(&j->arena, j->tools->libraries, ",");
  const char *libdevice = j->toolkit ? tt_arena_printf(&j->arena, "%s/nvvm/libdevice/libdevice.10.bc", j->toolkit)
                                     : tt_installed_file(&j->arena, "libdevice.10.bc");
  arrput(libraries, (char *)libdevice);
  tt_llvm_machine machine = {.triple = "nvptx64-nvidia-cuda",
                             .chip = j->architecture,
                             .features = j->chip->ptx,
                             .library_count = (int)arrlen(libraries),
                             .libraries = (const char **)libraries,
                             // libdevice asks for the chip and for its rounding modes by calls, which decide branches.
                             .library_passes = "nvvm-reflect,function(sroa,simplifycfg)",
                             .library_advice = "libdevice is part of the CUDA Toolkit",
                             .is_ptx = true};
  bool ok = tt_llvm_compile(module, &machine, ptx);
  arrfree(libraries);
  return ok;
}

static bool make_ptx(job *j, const tt_llvm_module *module, tt_text *ptx) {
  tt_text written = {0};
  bool ok = write_ptx(j, module, &written);
  if (ok)
    tt_keep_masks(written.chars, ptx);
  tt_text_free(&written);
  return ok;
}

static bool make_cubin(job *j, const tt_text *ptx, bool required, tt_text *cubin) {
  tt_ptxas_job ptxas = {j->ptxas, j->architecture, tt_split_list(&j->arena, j->tools->options, " "), required};
  bool ok = tt_run_ptxas(j->module, &ptxas, ptx, cubin);
  arrfree(ptxas.options);
  return ok;
}

static bool make_binary(job *j, const tt_text *ptx, tt_text *code) {
  tt_binary binary = {.target = j->chip->name, .assembly = ptx->chars};
  tt_text cubin = {0};
  bool ok = tt_describe_kernels(j->module, &j->arena, &binary) && make_cubin(j, ptx, false, &cubin);
  binary.object = cubin.chars;
  binary.object_size = tt_text_length(&cubin);
  if (ok)
    tt_binary_write(&binary, code);
  tt_text_free(&cubin);
  return ok;
}

bool tt_nvidia_translate(tt_op *gpu_module, tt_code_format format, const tt_vendor_tools *tools, tt_text *code) {
  job j = {gpu_module, find_chip(gpu_module), .tools = tools};
  if (!j.chip)
    return false;
  bool is_exact = j.chip->number >= 100 && needs_exact_chip(gpu_module);
  j.architecture = is_exact ? tt_arena_printf(&j.arena, "%sa", j.chip->name) : j.chip->name;
  find_tools(&j);
  tt_llvm_target target = tt_nvidia_llvm_target(j.chip->number);
  tt_llvm_module module;
  tt_text ptx = {0};
  bool ok = tt_llvm_emit(gpu_module, &target, &module);
  switch (ok ? (int)format : -1) {
  case TT_CODE_LLVM: tt_text_puts(code, module.text.chars); break;
  case TT_CODE_ASSEMBLY: ok = make_ptx(&j, &module, code); break;
  case TT_CODE_OBJECT: ok = make_ptx(&j, &module, &ptx) && make_cubin(&j, &ptx, true, code); break;
  case TT_CODE_BINARY: ok = make_ptx(&j, &module, &ptx) && make_binary(&j, &ptx, code); break;
  }
  tt_text_free(&ptx);
  tt_llvm_module_free(&module);
  tt_arena_free(&j.arena);
  return ok;
}
