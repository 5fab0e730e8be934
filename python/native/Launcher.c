// What a compiled Triton kernel has as its `run`. It turns Triton's arguments into tt_call's, and leaves the choice of
// a variant, its guards and its tensor maps to the runtime.

#include "Native.h"

enum { LEADING_ARGUMENTS = 9 }; // the grid, stream, function, two kinds of metadata and two hooks

typedef struct launcher {
  PyObject ob_base;
  tt_python *state;
  PyObject *program;
  const tt_entry *entry;
  PyObject *plan;      // bytes, one for each argument: p, i or f for a pointer, integer or float; - for a constant
  PyObject *elsewhere; // None on the host; else what is asked first if a tensor may not be on the GPU
} launcher;

static bool read_pointer(const tt_python *state, tt_python_argument *argument) {
  if (argument->is_read)
    return true;
  if (argument->object != Py_None && !PyLong_Check(argument->object))
    return tt_python_read_tensor(state, argument);
  argument->is_on_gpu = true;
  return tt_python_read_address(argument->object, &argument->address);
}

static bool convert(const tt_python *state, char kind, tt_python_argument *from, tt_arg *to) {
  switch (kind) {
  case 'p':
    if (!read_pointer(state, from))
      return false;
    *to = (tt_arg){TT_GIVEN_POINTER, .pointer = from->address};
    return true;
  case 'i': to->kind = TT_GIVEN_INTEGER; return tt_python_read_integer(from->object, &to->integer);
  default:
    *to = (tt_arg){TT_GIVEN_FLOAT, .real = PyFloat_AsDouble(from->object)};
    return to->real != -1 || !PyErr_Occurred();
  }
}

/// Returns 1 if the launch was made elsewhere, 0 if it belongs here after all, and -1 with an exception.
static int offer_elsewhere(const launcher *l, const int64_t grid[3], const tt_python_argument *arguments,
                           Py_ssize_t count) {
  PyObject *objects = PyTuple_New(count);
  for (Py_ssize_t i = 0; objects && i < count; i++)
    PyTuple_SetItem(objects, i, Py_NewRef(arguments[i].object));
  PyObject *answer = PyObject_CallFunction(l->elsewhere, "(LLL)N", (long long)grid[0], (long long)grid[1],
                                           (long long)grid[2], objects);
  int outcome = answer ? answer == Py_True : -1;
  Py_XDECREF(answer);
  return outcome;
}

static bool launch(const launcher *l, const int64_t grid[3], void *stream, tt_python_argument *arguments,
                   Py_ssize_t count, tt_arg *values) {
  const char *plan = PyBytes_AsString(l->plan);
  int used = 0;
  bool is_on_gpu = true;
  for (Py_ssize_t i = 0; i < count; i++) {
    if (plan[i] != '-' && !convert(l->state, plan[i], &arguments[i], &values[used++]))
      return false;
    is_on_gpu &= plan[i] != 'p' || arguments[i].is_on_gpu;
  }
  int outcome = is_on_gpu || l->elsewhere == Py_None ? 0 : offer_elsewhere(l, grid, arguments, count);
  if (outcome)
    return outcome > 0;
  if (l->elsewhere == Py_None)
    stream = tt_python_stream(l->state, l->program, NULL);
  tt_error error;
  PyThreadState *thread = PyEval_SaveThread();
  bool ok = tt_call(l->entry, grid, values, used, NULL, stream, &error);
  PyEval_RestoreThread(thread);
  return ok || tt_python_raise(l->state, &error);
}

bool tt_python_launch(PyObject *self, const int64_t grid[3], void *stream, tt_python_argument *arguments,
                      Py_ssize_t count) {
  const launcher *l = (launcher *)self;
  if (count != PyBytes_Size(l->plan))
    return PyErr_Format(PyExc_TypeError, "%s takes %zd arguments, not %zd", l->entry->name, PyBytes_Size(l->plan),
                        count);
  tt_arg stack[TT_PYTHON_STACK_ARGUMENTS];
  tt_arg *values = count <= TT_PYTHON_STACK_ARGUMENTS ? stack : PyMem_Calloc((size_t)count, sizeof *values);
  bool ok = values ? launch(l, grid, stream, arguments, count, values) : PyErr_NoMemory() != NULL;
  if (values != stack)
    PyMem_Free(values);
  return ok;
}

static bool call_hook(PyObject *hook, PyObject *metadata) {
  if (hook == Py_None || metadata == Py_None)
    return true;
  PyObject *result = PyObject_CallFunctionObjArgs(hook, metadata, NULL);
  Py_XDECREF(result);
  return result;
}

static PyObject *call(PyObject *self, PyObject *given, PyObject *keywords) {
  Py_ssize_t count = PyTuple_Size(given) - LEADING_ARGUMENTS;
  if (count < 0 || (keywords && PyDict_Size(keywords)))
    return PyErr_Format(PyExc_TypeError, "a launcher takes at least %d arguments, by position", LEADING_ARGUMENTS);
  int64_t grid[3];
  for (int d = 0; d < 3; d++)
    if ((grid[d] = PyLong_AsLongLong(PyTuple_GetItem(given, d))) == -1 && PyErr_Occurred())
      return NULL;
  void *stream;
  if (!tt_python_read_address(PyTuple_GetItem(given, 3), &stream))
    return NULL;

  tt_python_argument stack[TT_PYTHON_STACK_ARGUMENTS];
  tt_python_argument *arguments =
      count <= TT_PYTHON_STACK_ARGUMENTS ? stack : PyMem_Calloc((size_t)count, sizeof *arguments);
  if (!arguments)
    return PyErr_NoMemory();
  for (Py_ssize_t i = 0; i < count; i++)
    arguments[i] = (tt_python_argument){.object = PyTuple_GetItem(given, LEADING_ARGUMENTS + i)};
  PyObject *metadata = PyTuple_GetItem(given, 6);
  bool ok = call_hook(PyTuple_GetItem(given, 7), metadata) && tt_python_launch(self, grid, stream, arguments, count) &&
            call_hook(PyTuple_GetItem(given, 8), metadata);
  if (arguments != stack)
    PyMem_Free(arguments);
  return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  PyObject *program, *plan, *elsewhere;
  if (!PyArg_ParseTuple(arguments, "OSO", &program, &plan, &elsewhere))
    return NULL;
  const tt_entry *entry = tt_python_entry(program, 0);
  launcher *l = entry ? (launcher *)PyType_GenericAlloc(type, 0) : NULL;
  if (l) {
    l->state = PyType_GetModuleState(type);
    l->program = Py_NewRef(program);
    l->entry = entry;
    l->plan = Py_NewRef(plan);
    l->elsewhere = Py_NewRef(elsewhere);
  }
  return (PyObject *)l;
}

static void destroy(PyObject *self) {
  launcher *l = (launcher *)self;
  PyObject *held[] = {l->program, l->plan, l->elsewhere, (PyObject *)Py_TYPE(self)};
  PyObject_Free(self);
  for (size_t i = 0; i < sizeof held / sizeof(PyObject *); i++)
    Py_DECREF(held[i]);
}

PyObject *tt_python_make_launcher_type(PyObject *module) {
  PyType_Slot slots[] = {{Py_tp_new, create}, {Py_tp_call, call}, {Py_tp_dealloc, destroy}, {0}};
  PyType_Spec spec = {"tiletools._native.Launcher", sizeof(launcher), .flags = Py_TPFLAGS_DEFAULT, .slots = slots};
  return PyType_FromModuleAndSpec(module, &spec, NULL);
}
