// Drives LLVM: reads the emitter's text, links and inlines the library functions that it calls, and generates code.
// The graph has already folded, shared and pruned the code, so no optimization pipeline runs.

#include "tt/Target/LLVM/Compile.h"

#include <dlfcn.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

#include "Library/Initialize.h"

#define LIBRARY "libTTLLVM.so"

typedef struct compiler {
#define X(name) __typeof__(name) *name;
#include "Functions.def"
#undef X
  const tt_llvm_module *source;
  tt_arena arena;
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMTargetMachineRef machine;
  bool failed;
} compiler;

static bool open_llvm(compiler *c, tt_arena *arena, tt_error *error) {
  void *library = dlopen(tt_installed_file(arena, LIBRARY), RTLD_LAZY);
  if (!library)
    return tt_fail(error, "cannot load the code generator: %s", dlerror());
#define X(name)                                                                                                        \
  if (!(c->name = dlsym(library, #name)))                                                                              \
    return tt_fail(error, LIBRARY " lacks " #name ": it comes from another build");
#include "Functions.def"
#undef X
  c->tt_initialize_llvm();
  return true;
}

static const char *keep(const compiler *c, tt_arena *arena, char *text) {
  const char *copy = tt_arena_printf(arena, "%s", text);
  c->LLVMDisposeMessage(text);
  return copy;
}

bool tt_llvm_describe_host(tt_arena *arena, tt_llvm_machine *machine, tt_error *error) {
  compiler c = {0};
  if (!open_llvm(&c, arena, error))
    return false;
  *machine = (tt_llvm_machine){keep(&c, arena, c.LLVMGetDefaultTargetTriple()), keep(&c, arena, c.LLVMGetHostCPUName()),
                               keep(&c, arena, c.LLVMGetHostCPUFeatures()), .is_host = true};
  return true;
}

/// Reports and frees a message of LLVM's.
static bool fail(compiler *c, const char *what, char *message) {
  c->failed = true;
  tt_op_error(c->source->op, "%s: %s", what, message);
  c->LLVMDisposeMessage(message);
  return false;
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *data) {
  compiler *c = data;
  if (c->LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    fail(c, "LLVM", c->LLVMGetDiagInfoDescription(diagnostic));
}

static bool create_machine(compiler *c, const tt_llvm_machine *machine) {
  LLVMTargetRef target;
  char *message;
  if (c->LLVMGetTargetFromTriple(machine->triple, &target, &message))
    return fail(c, machine->triple, message);
  // For PTX, the lowest level that coalesces copies. Copies of accumulators in flight make ptxas serialize wgmmas.
  c->machine = c->LLVMCreateTargetMachine(target, machine->triple, machine->chip, machine->features,
                                          machine->is_ptx ? LLVMCodeGenLevelLess : LLVMCodeGenLevelDefault,
                                          machine->is_host ? LLVMRelocPIC : LLVMRelocDefault, LLVMCodeModelDefault);
  return true;
}

static bool parse(compiler *c) {
  const tt_text *text = &c->source->text;
  LLVMMemoryBufferRef buffer = c->LLVMCreateMemoryBufferWithMemoryRange(text->chars, tt_text_length(text), "", true);
  char *message;
  bool ok = !c->LLVMParseIRInContext2(c->context, buffer, &c->module, &message) || fail(c, "invalid LLVM IR", message);
  c->LLVMDisposeMemoryBuffer(buffer);
  if (!ok)
    return false;
  if (c->LLVMVerifyModule(c->module, LLVMReturnStatusAction, &message))
    return fail(c, "invalid LLVM IR", message);
  c->LLVMDisposeMessage(message);
  return true;
}

static const tt_llvm_import *missing_import(compiler *c) {
  for (int i = 0; i < arrlen(c->source->imports); i++)
    if (c->LLVMIsDeclaration(c->LLVMGetNamedFunction(c->module, c->source->imports[i].name)))
      return &c->source->imports[i];
  return NULL;
}

static bool check_signatures(compiler *c, LLVMModuleRef library) {
  for (int i = 0; i < arrlen(c->source->imports); i++) {
    const tt_llvm_import *import = &c->source->imports[i];
    LLVMValueRef theirs = c->LLVMGetNamedFunction(library, import->name);
    LLVMValueRef ours = c->LLVMGetNamedFunction(c->module, import->name);
    if (theirs && c->LLVMGlobalGetValueType(theirs) != c->LLVMGlobalGetValueType(ours)) {
      char *type = c->LLVMPrintTypeToString(c->LLVMGlobalGetValueType(theirs));
      tt_op_error(import->op, "%s is called with other types than the library gives it: %s", import->name, type);
      c->LLVMDisposeMessage(type);
      return false;
    }
  }
  return true;
}

static bool link_library(compiler *c, const char *path, const char *advice) {
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef library;
  char *message;
  if (c->LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
    const tt_llvm_import *import = missing_import(c);
    tt_op_error(import->op, "%s needs the library %s: %s; %s", import->name, path, message, advice);
    c->LLVMDisposeMessage(message);
    return false;
  }
  if (c->LLVMGetBitcodeModuleInContext2(c->context, buffer, &library)) {
    c->LLVMDisposeMemoryBuffer(buffer);
    return tt_op_error(c->source->op, "%s is not LLVM bitcode", path);
  }
  if (!check_signatures(c, library)) {
    c->LLVMDisposeModule(library);
    return false;
  }
  // The linker reads a function of this linkage only if something calls it.
  for (LLVMValueRef f = c->LLVMGetFirstFunction(library); f; f = c->LLVMGetNextFunction(f))
    if (!c->LLVMIsDeclaration(f) && c->LLVMGetLinkage(f) == LLVMExternalLinkage)
      c->LLVMSetLinkage(f, LLVMLinkOnceODRLinkage);
  return !c->LLVMLinkModules2(c->module, library);
}

static bool run_passes(compiler *c, const char *passes) {
  LLVMPassBuilderOptionsRef options = c->LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = c->LLVMRunPasses(c->module, passes, c->machine, options);
  c->LLVMDisposePassBuilderOptions(options);
  if (!error)
    return true;
  char *message = c->LLVMGetErrorMessage(error);
  tt_op_error(c->source->op, "LLVM: %s", message);
  c->LLVMDisposeErrorMessage(message);
  return false;
}

static bool link_libraries(compiler *c, const tt_llvm_machine *machine) {
  if (!missing_import(c))
    return true;
  for (int i = 0; i < machine->library_count && missing_import(c); i++)
    if (!link_library(c, machine->libraries[i], machine->library_advice))
      return false;
  const tt_llvm_import *missing = missing_import(c);
  if (missing)
    return tt_op_error(missing->op, "no library defines %s: name its bitcode file in gpu-module-to-binary's option l",
                       missing->name);
  return run_passes(c, tt_arena_printf(&c->arena, "%s,always-inline,globaldce", machine->library_passes));
}

static void define_data(compiler *c) {
  for (int i = 0; i < arrlen(c->source->data); i++) {
    const tt_llvm_data *data = &c->source->data[i];
    LLVMValueRef global = c->LLVMGetNamedGlobal(c->module, data->name);
    if (global) {
      c->LLVMSetInitializer(global, c->LLVMConstStringInContext2(c->context, data->bytes, data->size, true));
      c->LLVMSetLinkage(global, LLVMPrivateLinkage);
    }
  }
}

static bool generate(compiler *c, const tt_llvm_machine *machine, tt_text *code) {
  if (machine->final_passes && !run_passes(c, machine->final_passes))
    return false;
  define_data(c);
  LLVMMemoryBufferRef buffer;
  char *message;
  if (c->LLVMTargetMachineEmitToMemoryBuffer(c->machine, c->module, machine->object ? LLVMObjectFile : LLVMAssemblyFile,
                                             &message, &buffer))
    return fail(c, "LLVM", message);
  tt_text_append(code, c->LLVMGetBufferStart(buffer), c->LLVMGetBufferSize(buffer));
  c->LLVMDisposeMemoryBuffer(buffer);
  return !c->failed;
}

bool tt_llvm_compile(const tt_llvm_module *module, const tt_llvm_machine *machine, tt_text *code) {
  compiler c = {.source = module};
  tt_error error;
  bool ok =
      (open_llvm(&c, &c.arena, &error) || tt_op_error(module->op, "%s", error.message)) && create_machine(&c, machine);
  if (ok) {
    c.context = c.LLVMContextCreate();
    if (machine->is_ptx)
      c.tt_skip_passes_for_ptx(c.context);
    c.LLVMContextSetDiagnosticHandler(c.context, on_diagnostic, &c);
    ok = parse(&c) && link_libraries(&c, machine) && generate(&c, machine, code);
    c.LLVMContextDispose(c.context); // with its modules
    c.LLVMDisposeTargetMachine(c.machine);
  }
  tt_arena_free(&c.arena);
  return ok;
}
