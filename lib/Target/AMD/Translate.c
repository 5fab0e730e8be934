// Takes a gpu.module through LLVM IR to AMDGCN assembly, or to an object that ld.lld links into a code object.

#include "tt/Target/AMD/Translate.h"

#include "Emit.h"
#include "tt/Target/LLVM/Compile.h"
#include "tt/Target/LLVM/Launch.h"

#include <string.h>
#include <unistd.h>

enum { MAX_WAVES = 16 };

typedef struct job {
  tt_op *module;
  const char *chip;
  const tt_vendor_tools *tools;
  const char *toolkit; // or NULL
  tt_llvm_module llvm;
  tt_arena arena;
} job;

static char *device_library(job *j, const char *name) {
  return j->toolkit ? tt_arena_printf(&j->arena, "%s/amdgcn/bitcode/%s", j->toolkit, name)
                    : (char *)tt_installed_file(&j->arena, name);
}

static bool imports(const job *j, const char *prefix) {
  for (int i = 0; i < arrlen(j->llvm.imports); i++)
    if (!strncmp(j->llvm.imports[i].name, prefix, strlen(prefix)))
      return true;
  return false;
}

static bool compile(job *j, bool object, tt_text *code) {
  char **libraries = tt_split_list(&j->arena, j->tools->libraries, ",");
  if (imports(j, "__ocml_"))
    arrput(libraries, device_library(j, "ocml.bc"));
  if (imports(j, "__ockl_"))
    arrput(libraries, device_library(j, "ockl.bc"));
  tt_llvm_machine machine = {
      .triple = "amdgcn-amd-amdhsa",
      .chip = j->chip,
      .features = "",
      .library_count = (int)arrlen(libraries),
      .libraries = (const char **)libraries,
      // The libraries' branches on the __oclc constants fold. Their functions are not marked for inlining.
      .library_passes = "cgscc(function(instsimplify,simplifycfg),inline)",
      .library_advice =
          "install ROCm's device libraries, version 6 or later (conda-forge's rocm-device-libs), and rebuild",
      // Finds the ids and hidden arguments that a kernel does without, so that the runtime need not set them up.
      .final_passes = "globaldce,amdgpu-attributor",
      .object = object};
  bool ok = tt_llvm_compile(&j->llvm, &machine, code);
  arrfree(libraries);
  return ok;
}

static bool link_object(job *j, const tt_text *object, tt_text *code) {
  char *program = j->toolkit              ? tt_arena_printf(&j->arena, "%s/llvm/bin/ld.lld", j->toolkit)
                  : !access(TT_LLD, X_OK) ? TT_LLD // the one that the build found
                                          : "ld.lld";
  char **command = tt_split_list(&j->arena, j->tools->options, " ");
  char *fixed[] = {program, "-shared", "--no-undefined", "--threads=1"};
  arrinsn(command, 0, TT_COUNT(fixed));
  memcpy(command, fixed, sizeof fixed);
  tt_tool_run run;
  bool ok = tt_run_tool(j->module, command, "kernel.o", object, code, &run);
  if (ok && run.start_error)
    ok =
        tt_op_error(j->module, "cannot run %s: %s; a code object needs LLVM's lld", program, strerror(run.start_error));
  else if (ok && !run.succeeded)
    ok = tt_op_error(j->module, "ld.lld failed:\n%s", run.log.chars);
  tt_text_free(&run.log);
  arrfree(command);
  return ok;
}

static bool make_code_object(job *j, tt_text *code) {
  tt_text object = {0};
  bool ok = compile(j, true, &object) && link_object(j, &object, code);
  tt_text_free(&object);
  return ok;
}

static bool make_binary(job *j, tt_text *code) {
  tt_binary binary = {.target = j->chip, .assembly = ""};
  tt_text object = {0};
  bool ok = tt_describe_kernels(j->module, &j->arena, &binary) && make_code_object(j, &object);
  binary.object = object.chars;
  binary.object_size = tt_text_length(&object);
  if (ok)
    tt_binary_write(&binary, code);
  tt_text_free(&object);
  return ok;
}

static bool check_blocks(tt_op *module) {
  TT_FOR_OPS (op, tt_gpu_module_body(module))
    if (op->kind == TT_GPU_FUNC && (tt_num_warps(op) > MAX_WAVES || tt_cluster_size_of(op) > 1))
      return tt_op_error(op, "on AMD's GPUs a block has at most %d warps, and belongs to no cluster", MAX_WAVES);
  return true;
}

bool tt_amd_translate(tt_op *gpu_module, tt_code_format format, const tt_vendor_tools *tools, tt_text *code) {
  job j = {gpu_module, tt_inherited_attr(gpu_module, TT_TARGET_ATTR)->text, tools,
           .toolkit = tools->toolkit && *tools->toolkit ? tools->toolkit : NULL};
  tt_llvm_target target = tt_amd_llvm_target(strcmp(j.chip, "gfx90a") ? TT_GFX942 : TT_GFX90A, &j.arena);
  bool ok = check_blocks(gpu_module) && tt_llvm_emit(gpu_module, &target, &j.llvm);
  switch (ok ? (int)format : -1) {
  case TT_CODE_LLVM: tt_text_puts(code, j.llvm.text.chars); break;
  case TT_CODE_ASSEMBLY: ok = compile(&j, false, code); break;
  case TT_CODE_OBJECT: ok = make_code_object(&j, code); break;
  case TT_CODE_BINARY: ok = make_binary(&j, code); break;
  }
  tt_llvm_module_free(&j.llvm);
  tt_arena_free(&j.arena);
  return ok;
}
