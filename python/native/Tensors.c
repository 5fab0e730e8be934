// Reads the address, device and element type of a tensor that Triton passes to a kernel.

#include "Native.h"

/// The start of DLPackExchangeAPI, of DLPack 1.2 and later.
typedef struct exchange_api {
  uint32_t major, minor;
  void *older, *allocate, *export_managed, *import_managed;
  int (*describe)(void *object, tt_tensor *tensor); // may be NULL
} exchange_api;

PyObject *tt_python_set_plain_types(PyObject *module, PyObject *arguments) {
  tt_python *state = PyModule_GetState(module);
  PyObject *capsule, *types[TT_PYTHON_PLAIN_TYPES];
  if (!PyArg_ParseTuple(arguments, "OOO", &capsule, &types[0], &types[1]))
    return NULL;
  const exchange_api *api = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
  if (!api)
    return NULL;
  if (!state->describe && api->major == 1 && (state->describe = api->describe))
    for (int i = 0; i < TT_PYTHON_PLAIN_TYPES; i++)
      state->plain_types[i] = Py_NewRef(types[i]);
  return Py_NewRef(Py_None);
}

static bool read_plain_tensor(const tt_python *state, tt_python_argument *argument) {
  PyObject *type = (PyObject *)Py_TYPE(argument->object);
  tt_tensor tensor;
  if (type != state->plain_types[0] && type != state->plain_types[1])
    return false;
  if (state->describe(argument->object, &tensor)) {
    PyErr_Clear(); // DLPack lacks some of PyTorch's types
    return false;
  }
  argument->address = (char *)tensor.data + tensor.byte_offset;
  argument->is_on_gpu = tensor.device_type == TT_DL_CUDA;
  argument->element = tensor.type_code << 8 | tensor.bits;
  return argument->is_read = true;
}

bool tt_python_read_tensor(const tt_python *state, tt_python_argument *argument) {
  if (read_plain_tensor(state, argument))
    return true;
  PyObject *address = PyObject_CallMethodObjArgs(argument->object, state->data_ptr, NULL);
  argument->is_read = address && tt_python_read_address(address, &argument->address);
  Py_XDECREF(address);
  if (!argument->is_read)
    return false;
  PyObject *is_cuda = PyObject_GetAttr(argument->object, state->is_cuda);
  if (!is_cuda)
    PyErr_Clear();
  argument->is_on_gpu = is_cuda == Py_True;
  Py_XDECREF(is_cuda);
  return true;
}
