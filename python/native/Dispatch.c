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

static bool bind_keywords(call *c, PyObject *keywords) {
  PyObject *positions = PyTuple_GetItem(c->table, POSITIONS), *name, *value;
  for (Py_ssize_t next = 0; PyDict_Next(keywords, &next, &name, &value);) {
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

static bool bind(call *c, PyObject *positional, PyObject *keywords) {
  PyObject *names = PyTuple_GetItem(c->table, NAMES), *defaults = PyTuple_GetItem(c->table, DEFAULTS);
  Py_ssize_t given = PyTuple_Size(positional);
  c->count = PyTuple_Size(names);
  c->options = 0;
  if (given > c->count || c->count > TT_PYTHON_STACK_ARGUMENTS)
    return false;
  for (Py_ssize_t i = 0; i < c->count; i++)
    c->arguments[i] = (tt_python_argument){.object = i < given ? PyTuple_GetItem(positional, i) : NULL};
  if (!bind_keywords(c, keywords))
    return false;
  for (Py_ssize_t i = given; i < c->count; i++)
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

PyObject *tt_python_dispatch(PyObject *module, PyObject *const *given, Py_ssize_t count) {
  if (count != 5 || !PyTuple_Check(given[0]) || PyTuple_Size(given[0]) != TABLE_FIELDS || !PyTuple_Check(given[3]) ||
      !PyDict_Check(given[4]))
    return PyErr_Format(PyExc_TypeError, "dispatch takes a table, a grid, a stream, a tuple and a dict");
  call c;
  c.state = PyModule_GetState(module);
  c.table = given[0];
  PyObject *key = bind(&c, given[3], given[4]) ? make_key(&c) : NULL;
  PyObject *found = key ? PyDict_GetItemWithError(PyTuple_GetItem(c.table, KERNELS), key) : NULL;
  if (found) {
    Py_DECREF(key);
    return launch_found(&c, found, given[1], given[2]);
  }
  if (key && !PyErr_Occurred())
    return key;
  Py_XDECREF(key);
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))
    return NULL;
  PyErr_Clear();
  return PyTuple_New(0);
}
