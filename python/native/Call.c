// Calls an entry with numbers and arrays, which tt_call checks against its parameters.

#include "Native.h"

/// DLManagedTensorVersioned. The older DLManagedTensor starts with its tensor.
typedef struct versioned_tensor {
  uint32_t major, minor;
  void *manager, *deleter;
  uint64_t flags;
  tt_tensor tensor;
} versioned_tensor;

bool tt_python_read_grid(PyObject *sizes, int64_t grid[3]) {
  Py_ssize_t rank = PySequence_Size(sizes);
  if (rank < 1 || rank > 3) {
    PyErr_Format(PyExc_TypeError, "a grid is a sequence of one to three integers, not %R", sizes);
    return false;
  }
  for (int d = 0; d < 3; d++) {
    PyObject *size = d < rank ? PySequence_GetItem(sizes, d) : PyLong_FromLong(1);
    grid[d] = size ? PyLong_AsLongLong(size) : -1;
    Py_XDECREF(size);
    if (grid[d] == -1 && PyErr_Occurred())
      return false;
  }
  return true;
}

bool tt_python_read_address(PyObject *number, void **address) {
  *address = number == Py_None ? NULL : PyLong_AsVoidPtr(number);
  return *address || !PyErr_Occurred();
}

bool tt_python_read_integer(PyObject *number, int64_t *integer) {
  int overflow;
  *integer = PyLong_AsLongLongAndOverflow(number, &overflow);
  if (overflow)
    *integer = (int64_t)PyLong_AsUnsignedLongLong(number);
  return *integer != -1 || !PyErr_Occurred();
}

/// The capsule is only borrowed: its own destructor releases the tensor.
static bool read_capsule(PyObject *capsule, tt_arg *argument) {
  *argument = (tt_arg){.kind = TT_GIVEN_TENSOR};
  if (PyCapsule_IsValid(capsule, "dltensor"))
    return (argument->tensor = PyCapsule_GetPointer(capsule, "dltensor"));
  const versioned_tensor *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
  if (versioned && versioned->major != 1)
    PyErr_Format(PyExc_BufferError, "cannot read a tensor of DLPack %u", versioned->major);
  else if (versioned)
    argument->tensor = &versioned->tensor;
  return argument->tensor;
}

/// Reads the fields of _native.Array into `tensor`, which points into its bytes.
static bool read_array(PyObject *array, tt_tensor *tensor) {
  unsigned long long address;
  const char *shape, *strides;
  Py_ssize_t shape_bytes, stride_bytes;
  *tensor = (tt_tensor){.lanes = 1};
  if (!PyArg_ParseTuple(array, "Kiibby#y#", &address, &tensor->device_type, &tensor->device_id, &tensor->type_code,
                        &tensor->bits, &shape, &shape_bytes, &strides, &stride_bytes))
    return false;
  if (shape_bytes != stride_bytes) {
    PyErr_SetString(PyExc_ValueError, "an array needs a stride for each size");
    return false;
  }
  tensor->data = (void *)(uintptr_t)address;
  tensor->rank = (int32_t)((size_t)shape_bytes / sizeof(int64_t));
  tensor->shape = (const void *)shape;
  tensor->strides = (const void *)strides;
  return true;
}

static bool read_argument(PyObject *object, tt_arg *argument, tt_tensor *space) {
  if (PyCapsule_CheckExact(object))
    return read_capsule(object, argument);
  if (PyTuple_Check(object)) {
    *argument = (tt_arg){TT_GIVEN_TENSOR, .tensor = space};
    return read_array(object, space);
  }
  if (PyFloat_Check(object)) {
    *argument = (tt_arg){TT_GIVEN_FLOAT, .real = PyFloat_AsDouble(object)};
    return true;
  }
  *argument = (tt_arg){.kind = object == Py_None ? TT_GIVEN_POINTER : TT_GIVEN_INTEGER};
  return object == Py_None || tt_python_read_integer(object, &argument->integer);
}

typedef struct placer {
  PyObject *place;
  PyThreadState *thread;
} placer;

static void *place_result(void *user, int index, const tt_tensor *result) {
  placer *p = user;
  PyEval_RestoreThread(p->thread);
  PyObject *number = PyObject_CallFunction(p->place, "iiiiiy#", index, result->device_type, result->device_id,
                                           result->type_code, result->bits, result->rank ? (char *)result->shape : "",
                                           (Py_ssize_t)(result->rank * sizeof(int64_t)));
  void *address = NULL;
  if (number)
    tt_python_read_address(number, &address);
  Py_XDECREF(number);
  p->thread = PyEval_SaveThread();
  return address;
}

PyObject *tt_python_call(PyObject *module, PyObject *arguments) {
  PyObject *program, *sizes, *given, *handle;
  placer p;
  int index;
  int64_t grid[3];
  void *stream;
  const tt_entry *entry;
  if (!PyArg_ParseTuple(arguments, "OiOO!OO", &program, &index, &sizes, &PyTuple_Type, &given, &p.place, &handle) ||
      !(entry = tt_python_entry(program, index)) || (entry->is_kernel && !tt_python_read_grid(sizes, grid)) ||
      !tt_python_read_address(handle, &stream))
    return NULL;

  int count = (int)PyTuple_Size(given);
  tt_arg *values = PyMem_Calloc((size_t)count, sizeof *values);
  tt_tensor *tensors = PyMem_Calloc((size_t)count, sizeof *tensors);
  bool ok = (values && tensors) || PyErr_NoMemory();
  for (int i = 0; ok && i < count; i++)
    ok = read_argument(PyTuple_GetItem(given, i), &values[i], &tensors[i]);
  if (ok) {
    tt_error error;
    tt_outputs outputs = {place_result, &p};
    stream = tt_python_stream(PyModule_GetState(module), program, stream);
    p.thread = PyEval_SaveThread();
    ok = tt_call(entry, entry->is_kernel ? grid : NULL, values, count, entry->is_kernel ? NULL : &outputs, stream,
                 &error);
    PyEval_RestoreThread(p.thread);
    if (!ok && !PyErr_Occurred())
      tt_python_raise(PyModule_GetState(module), &error);
  }
  PyMem_Free(values);
  PyMem_Free(tensors);
  return ok ? Py_NewRef(Py_None) : NULL;
}
