// The extension module tiletools._native, on Python's stable ABI. _native.pyi describes it from Python's side.

#ifndef TT_PYTHON_NATIVE_H
#define TT_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "tt/tt.h"

enum { TT_PYTHON_PLAIN_TYPES = 2 };

/// The module's state.
typedef struct tt_python {
  PyObject *error, *launcher_type;
  PyObject *data_ptr, *dtype, *is_cuda;         // names of attributes
  void *cpu_stream;                             // for all programs, or NULL
  pid_t cpu_process;                            // the one that has its threads
  PyObject *plain_types[TT_PYTHON_PLAIN_TYPES]; // tensors that `describe` reads, faster than their attributes could be
  int (*describe)(void *object, tt_tensor *tensor);
} tt_python;

/// A launch of at most this many arguments allocates nothing.
enum { TT_PYTHON_STACK_ARGUMENTS = 128 };

/// Raises tiletools.Error, and returns NULL.
PyObject *tt_python_raise(const tt_python *state, const tt_error *error);
/// The entry with that number of a program's capsule, or NULL with an exception.
const tt_entry *tt_python_entry(PyObject *program, int index);

/// `stream`, or the module's own if the program is for the CPU.
void *tt_python_stream(tt_python *state, PyObject *program, void *stream);

// These three return false with an exception.
bool tt_python_read_grid(PyObject *sizes, int64_t grid[3]);
bool tt_python_read_address(PyObject *number, void **address);
/// Takes the range of both signed and unsigned 64-bit integers.
bool tt_python_read_integer(PyObject *number, int64_t *integer);

/// One of the arguments that Triton passes to a kernel.
typedef struct tt_python_argument {
  PyObject *object;
  bool is_read; // the fields below are known
  bool is_on_gpu;
  void *address;
  int element; // DLPack's code and bits, or 0 if only the object's dtype tells
} tt_python_argument;

PyObject *tt_python_set_plain_types(PyObject *module, PyObject *arguments);
/// Asks the object for its address and device.
bool tt_python_read_tensor(const tt_python *state, tt_python_argument *argument);
bool tt_python_launch(PyObject *launcher, const int64_t grid[3], void *stream, tt_python_argument *arguments,
                      Py_ssize_t count);

PyObject *tt_python_make_launcher_type(PyObject *module);
PyObject *tt_python_call(PyObject *module, PyObject *arguments);
PyObject *tt_python_bind(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

#endif
