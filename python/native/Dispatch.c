// Launches a @triton.jit function without Triton's help, if it has been launched with like arguments before.
//
// Arguments are alike if they give the same key. It tells apart at least what Triton specializes on, so Triton alone
// decides which kernel a key gets. Whatever is unusual or wrong has no key, and is left to Triton.

#include "Native.h"

/// The fields of _native.Table.
enum { NAMES, POSITIONS, DEFAULTS, CONSTEXPRS, KERNELS, TABLE_FIELDS };

typedef struct call {
  const tt_python *state;
  PyObject *table;
  Py_ssize_t count, options;
  tt_python_argument arguments[TT_PYTHON_STACK_ARGUMENTS];
  PyObject *option_names[TT_PYTHON_STACK_ARGUMENTS], *option_values[TT_PYTHON_STACK_ARGUMENTS];
} call;

/// A call as Python's vectorcall passes it: the values of the keywords follow the positional arguments.
typedef struct given {
  PyObject *const *values, *keywords;
  Py_ssize_t positional, named;
} given;

static bool bind_keywords(call *c, const given *g) {
  PyObject *positions = PyTuple_GetItem(c->table, POSITIONS);
  for (Py_ssize_t k = 0; k < g->named; k++) {
    PyObject *name = PyTuple_GetItem(g->keywords, k), *value = g->values[g->positional + k];
    PyObject *position = PyDict_GetItem(positions, name);
    size_t i = position ? PyLong_AsSize_t(position) : 0;
    if (position ? i >= (size_t)c->count || c->arguments[i].object : c->options == TT_PYTHON_STACK_ARGUMENTS)
      return false;
    if (position) {
      c->arguments[i].object = value;
    } else {
      c->option_names[c->options] = name;
      c->option_values[c->options++] = value;
    }
  }
  return true;
}

static bool bind(call *c, const given *g) {
  PyObject *names = PyTuple_GetItem(c->table, NAMES), *defaults = PyTuple_GetItem(c->table, DEFAULTS);
  c->count = PyTuple_Size(names);
  c->options = 0;
  if (g->positional > c->count || c->count > TT_PYTHON_STACK_ARGUMENTS)
    return false;
  for (Py_ssize_t i = 0; i < c->count; i++)
    c->arguments[i] = (tt_python_argument){.object = i < g->positional ? g->values[i] : NULL};
  if (!bind_keywords(c, g))
    return false;
  for (Py_ssize_t i = g->positional; i < c->count; i++)
    if (!c->arguments[i].object && !(c->arguments[i].object = PyDict_GetItem(defaults, PyTuple_GetItem(names, i))))
      return false;
  return true;
}

/// What Triton may assume of an integer, and the type that it gives it. Negative if it has more than 63 bits.
static long integer_class(PyObject *number) {
  int overflow;
  long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
  return overflow ? -1 : (value == 1) | (value % 16 == 0) << 1 | (value != (int32_t)value) << 2;
}

/// Gives an argument's two items of the key, as new references.
static bool classify(const tt_python *state, tt_python_argument *argument, bool is_constexpr, PyObject **kind,
                     PyObject **detail) {
  PyObject *object = argument->object;
  long number = 0;
  if (is_constexpr || object == Py_None || PyBool_Check(object)) {
    *kind = Py_NewRef((PyObject *)Py_TYPE(object)); // 1, 1.0 and True are equal
    *detail = Py_NewRef(object);
    return true;
  }
  if (PyLong_Check(object) || PyFloat_Check(object)) {
    if (PyLong_Check(object) && (number = integer_class(object)) < 0)
      return false;
    *kind = Py_NewRef((PyObject *)Py_TYPE(object));
  } else {
    if (!tt_python_read_tensor(state, argument))
      return false;
    if (!(*kind = argument->element ? PyLong_FromLong(argument->element) : PyObject_GetAttr(object, state->dtype)))
      return false;
    number = (uintptr_t)argument->address % 16 == 0;
  }
  *detail = PyLong_FromLong(number);
  return true;
}

static PyObject *make_key(call *c) {
  const char *constexprs = PyBytes_AsString(PyTuple_GetItem(c->table, CONSTEXPRS));
  PyObject *key = constexprs ? PyTuple_New(2 * (c->count + c->options)) : NULL;
  Py_ssize_t next = 0;
  for (Py_ssize_t i = 0; key && i < c->count; i++) {
    PyObject *kind, *detail;
    if (classify(c->state, &c->arguments[i], constexprs[i], &kind, &detail)) {
      PyTuple_SetItem(key, next++, kind);
      PyTuple_SetItem(key, next++, detail);
    } else {
      Py_CLEAR(key);
    }
  }
  for (Py_ssize_t i = 0; key && i < c->options; i++) {
    PyTuple_SetItem(key, next++, Py_NewRef(c->option_names[i]));
    PyTuple_SetItem(key, next++, Py_NewRef(c->option_values[i]));
  }
  return key;
}

/// A grid that is a function gets the arguments by name.
static bool read_grid(const call *c, PyObject *given, int64_t grid[3]) {
  if (!PyCallable_Check(given))
    return tt_python_read_grid(given, grid);
  PyObject *names = PyTuple_GetItem(c->table, NAMES), *named = PyDict_New();
  for (Py_ssize_t i = 0; named && i < c->count; i++)
    if (PyDict_SetItem(named, PyTuple_GetItem(names, i), c->arguments[i].object))
      Py_CLEAR(named);
  PyObject *sizes = named ? PyObject_CallFunctionObjArgs(given, named, NULL) : NULL;
  bool ok = sizes && tt_python_read_grid(sizes, grid);
  Py_XDECREF(named);
  Py_XDECREF(sizes);
  return ok;
}

/// `found` is a kernel and its launcher. Returns the kernel.
static PyObject *launch_found(call *c, PyObject *found, PyObject *sizes, PyObject *handle) {
  PyObject *launcher = PyTuple_GetItem(found, 1);
  if (!launcher || (PyObject *)Py_TYPE(launcher) != c->state->launcher_type)
    return PyErr_Format(PyExc_TypeError, "%R holds no launcher", found);
  int64_t grid[3];
  void *stream;
  Py_INCREF(found); // the grid's function may change the table
  bool ok = read_grid(c, sizes, grid) && tt_python_read_address(handle, &stream) &&
            tt_python_launch(launcher, grid, stream, c->arguments, c->count);
  PyObject *kernel = ok ? Py_NewRef(PyTuple_GetItem(found, 0)) : NULL;
  Py_DECREF(found);
  return kernel;
}

/// What a function and its grid are bound with. All but the module are the arguments of _native.bind.
enum { MODULE, READY, FALLBACK, FUNCTION, GRID, BOUND_FIELDS };

static PyObject *fall_back(PyObject *bound, PyObject *key, const given *g) {
  PyObject *positional = PyTuple_New(g->positional), *named = positional ? PyDict_New() : NULL;
  for (Py_ssize_t i = 0; named && i < g->positional; i++)
    PyTuple_SetItem(positional, i, Py_NewRef(g->values[i]));
  for (Py_ssize_t k = 0; named && k < g->named; k++)
    if (PyDict_SetItem(named, PyTuple_GetItem(g->keywords, k), g->values[g->positional + k]))
      Py_CLEAR(named);
  PyObject *kernel =
      named ? PyObject_CallFunctionObjArgs(PyTuple_GetItem(bound, FALLBACK), PyTuple_GetItem(bound, FUNCTION),
                                           PyTuple_GetItem(bound, GRID), key, positional, named, NULL)
            : NULL;
  Py_XDECREF(positional);
  Py_XDECREF(named);
  return kernel;
}

static PyObject *dispatch(PyObject *bound, PyObject *table, PyObject *stream, const given *g) {
  if (!PyTuple_Check(table) || PyTuple_Size(table) != TABLE_FIELDS)
    return PyErr_Format(PyExc_TypeError, "%R is no table", table);
  call c;
  c.state = PyModule_GetState(PyTuple_GetItem(bound, MODULE));
  c.table = table;
  PyObject *key = bind(&c, g) ? make_key(&c) : NULL;
  PyObject *found = key ? PyDict_GetItemWithError(PyTuple_GetItem(table, KERNELS), key) : NULL, *kernel = NULL;
  if (found) {
    kernel = launch_found(&c, found, PyTuple_GetItem(bound, GRID), stream);
  } else if (!PyErr_Occurred() || PyErr_ExceptionMatches(PyExc_Exception)) {
    bool has_key = key && !PyErr_Occurred();
    PyErr_Clear();
    kernel = fall_back(bound, has_key ? key : Py_None, g);
  }
  Py_XDECREF(key);
  return kernel;
}

static PyObject *call_bound(PyObject *bound, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  given g = {values, keywords, count, keywords ? PyTuple_Size(keywords) : 0};
  PyObject *ready = PyObject_CallFunctionObjArgs(PyTuple_GetItem(bound, READY), PyTuple_GetItem(bound, FUNCTION), NULL);
  if (!ready)
    return NULL;
  PyObject *kernel = PyTuple_Check(ready) && PyTuple_Size(ready) == 2
                         ? dispatch(bound, PyTuple_GetItem(ready, 0), PyTuple_GetItem(ready, 1), &g)
                         : fall_back(bound, Py_None, &g);
  Py_DECREF(ready);
  return kernel;
}

PyObject *tt_python_bind(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  static const PyMethodDef launch = {"launch", (PyCFunction)(void (*)(void))call_bound, METH_FASTCALL | METH_KEYWORDS,
                                     NULL};
  if (count != BOUND_FIELDS - 1)
    return PyErr_Format(PyExc_TypeError, "bind takes two callbacks, a function and a grid");
  PyObject *bound = PyTuple_Pack(BOUND_FIELDS, module, arguments[0], arguments[1], arguments[2], arguments[3]);
  PyObject *callable = bound ? PyCFunction_New((PyMethodDef *)&launch, bound) : NULL;
  Py_XDECREF(bound);
  return callable;
}
