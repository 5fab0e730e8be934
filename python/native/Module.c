// Programs, which Python holds as capsules, and the module itself.

#include "Native.h"

#define PROGRAM "tiletools.program"

PyObject *tt_python_raise(const tt_python *state, const tt_error *error) {
  PyErr_Format(state->error, "%s", error->message);
  return NULL;
}

const tt_entry *tt_python_entry(PyObject *capsule, int index) {
  const tt_program *program = PyCapsule_GetPointer(capsule, PROGRAM);
  const tt_entry *entry = program ? tt_program_entry(program, index) : NULL;
  if (program && !entry)
    PyErr_SetString(PyExc_IndexError, "the program has no such entry");
  return entry;
}

void *tt_python_stream(tt_python *state, PyObject *program, void *stream) {
  if (strcmp(tt_program_target(PyCapsule_GetPointer(program, PROGRAM)), "cpu"))
    return stream;
  if (state->cpu_process != getpid()) { // after a fork the old threads are gone, and their stream cannot be freed
    state->cpu_stream = tt_cpu_stream_create(0);
    state->cpu_process = getpid();
  }
  return state->cpu_stream;
}

static void free_program(PyObject *capsule) { tt_program_free(PyCapsule_GetPointer(capsule, PROGRAM)); }

static PyObject *wrap(PyObject *module, tt_program *program, const tt_error *error) {
  if (!program)
    return tt_python_raise(PyModule_GetState(module), error);
  PyObject *capsule = PyCapsule_New(program, PROGRAM, free_program);
  if (!capsule)
    tt_program_free(program);
  return capsule;
}

static PyObject *compile(PyObject *module, PyObject *arguments) {
  const char *text;
  Py_ssize_t size;
  PyObject *given;
  if (!PyArg_ParseTuple(arguments, "y#O!", &text, &size, &PyTuple_Type, &given))
    return NULL;
  const char **options = PyMem_Calloc((size_t)PyTuple_Size(given) + 1, sizeof *options);
  if (!options)
    return PyErr_NoMemory();
  bool ok = true;
  for (Py_ssize_t i = 0; ok && i < PyTuple_Size(given); i++)
    ok = PyArg_Parse(PyTuple_GetItem(given, i), "y", &options[i]);
  PyObject *result = NULL;
  if (ok) {
    tt_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tt_program *program = tt_compile(text, (size_t)size, options, &error);
    PyEval_RestoreThread(thread);
    result = Py_BuildValue("Ny", wrap(module, program, &error), error.message);
  }
  PyMem_Free(options);
  return result;
}

static PyObject *load(PyObject *module, PyObject *data) {
  char *bytes;
  Py_ssize_t size;
  tt_error error;
  if (PyBytes_AsStringAndSize(data, &bytes, &size))
    return NULL;
  return wrap(module, tt_program_load(bytes, (size_t)size, &error), &error);
}

static PyObject *save(PyObject *Py_UNUSED(module), PyObject *capsule) {
  const tt_program *program = PyCapsule_GetPointer(capsule, PROGRAM);
  if (!program)
    return NULL;
  size_t size = 0;
  const char *bytes = tt_program_bytes(program, &size);
  return Py_BuildValue("y#", bytes, (Py_ssize_t)size);
}

static PyObject *assembly(PyObject *Py_UNUSED(module), PyObject *capsule) {
  const tt_program *program = PyCapsule_GetPointer(capsule, PROGRAM);
  return program ? PyBytes_FromString(tt_program_assembly(program)) : NULL;
}

/// Takes over `item`. After a failure, `*list` is NULL.
static void append(PyObject **list, PyObject *item) {
  if (!item || PyList_Append(*list, item))
    Py_CLEAR(*list);
  Py_XDECREF(item);
}

static PyObject *describe_slots(const tt_entry *entry, const tt_slot *(*slot_at)(const tt_entry *, int)) {
  PyObject *slots = PyList_New(0);
  const tt_slot *slot;
  for (int i = 0; slots && (slot = slot_at(entry, i)); i++)
    append(&slots, Py_BuildValue("isii", slot->kind, slot->type, slot->divisibility, slot->rank));
  return slots;
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *capsule) {
  const tt_program *program = PyCapsule_GetPointer(capsule, PROGRAM);
  if (!program)
    return NULL;
  PyObject *entries = PyList_New(0);
  const tt_entry *entry;
  for (int i = 0; entries && (entry = tt_program_entry(program, i)); i++)
    append(&entries, Py_BuildValue("yiNii", entry->name, entry->is_kernel, describe_slots(entry, tt_entry_parameter),
                                   entry->threads, entry->shared_bytes));
  return Py_BuildValue("sN", tt_program_target(program), entries);
}

static PyObject *prepare(PyObject *module, PyObject *arguments) {
  PyObject *program;
  int index;
  const tt_entry *entry = PyArg_ParseTuple(arguments, "Oi", &program, &index) ? tt_python_entry(program, index) : NULL;
  if (!entry)
    return NULL;
  tt_error error;
  tt_usage usage;
  if (!tt_entry_usage(entry, &usage, &error))
    return tt_python_raise(PyModule_GetState(module), &error);
  return Py_BuildValue("ii", usage.registers, usage.local_bytes);
}

static int set_up(PyObject *module) {
  tt_python *s = PyModule_GetState(module);
  bool ok = (s->error = PyErr_NewExceptionWithDoc("tiletools.Error", "Tiletools refused an input, or a launch failed.",
                                                  PyExc_RuntimeError, NULL)) &&
            (s->launcher_type = tt_python_make_launcher_type(module)) &&
            (s->data_ptr = PyUnicode_InternFromString("data_ptr")) &&
            (s->dtype = PyUnicode_InternFromString("dtype")) && (s->is_cuda = PyUnicode_InternFromString("is_cuda")) &&
            !PyModule_AddObjectRef(module, "Error", s->error) &&
            !PyModule_AddObjectRef(module, "Launcher", s->launcher_type) &&
            !PyModule_AddStringConstant(module, "version", tt_version());
  return ok ? 0 : -1;
}

static int traverse(PyObject *module, visitproc visit, void *arg) {
  tt_python *s = PyModule_GetState(module);
  Py_VISIT(s->launcher_type);
  return 0;
}

static void tear_down(void *module) {
  tt_python *s = PyModule_GetState(module);
  PyObject *held[] = {s->error,   s->launcher_type,  s->data_ptr,      s->dtype,
                      s->is_cuda, s->plain_types[0], s->plain_types[1]};
  for (size_t i = 0; i < sizeof held / sizeof(PyObject *); i++)
    Py_XDECREF(held[i]);
}

static PyMethodDef functions[] = {
    {"compile", compile, METH_VARARGS, NULL},
    {"load", load, METH_O, NULL},
    {"save", save, METH_O, NULL},
    {"assembly", assembly, METH_O, NULL},
    {"describe", describe, METH_O, NULL},
    {"prepare", prepare, METH_VARARGS, NULL},
    {"set_plain_types", tt_python_set_plain_types, METH_VARARGS, NULL},
    {"call", tt_python_call, METH_VARARGS, NULL},
    {"bind", (PyCFunction)(void (*)(void))tt_python_bind, METH_FASTCALL, NULL},
    {0},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, set_up}, {0}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "tiletools._native", .m_size = sizeof(tt_python), .m_methods = functions,
    .m_slots = slots,      .m_traverse = traverse,        .m_free = tear_down};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
