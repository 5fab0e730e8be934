"""Prints the kernels of a code object as ROCm's comgr reads them. Usage: read_back.py LIBRARY < CODE_OBJECT"""

import ctypes
import sys

EXECUTABLE = 8  # AMD_COMGR_DATA_KIND_EXECUTABLE
comgr = ctypes.CDLL(sys.argv[1])


def call(name, *arguments):
    assert getattr(comgr, f"amd_comgr_{name}")(*arguments) == 0, name


def get(name, *arguments):
    handle = ctypes.c_uint64()
    call(name, *arguments, ctypes.byref(handle))
    return handle


def text(function, handle):
    size = ctypes.c_size_t()
    call(function, handle, ctypes.byref(size), None)
    buffer = ctypes.create_string_buffer(size.value)
    call(function, handle, ctypes.byref(size), buffer)
    return buffer.value.decode()


def field(node, key):
    return text("get_metadata_string", get("metadata_lookup", node, key.encode()))


def items(node, key):
    found = get("metadata_lookup", node, key.encode())
    count = get("get_metadata_list_size", found).value
    return [get("index_list_metadata", found, ctypes.c_size_t(i)) for i in range(count)]


code = sys.stdin.buffer.read()
data = get("create_data", EXECUTABLE)
call("set_data", data, ctypes.c_size_t(len(code)), code)
print(text("get_data_isa_name", data))
for kernel in items(get("get_data_metadata", data), "amdhsa.kernels"):
    keys = "symbol", "wavefront_size", "max_flat_workgroup_size", "group_segment_fixed_size"
    print(*(f"{key} {field(kernel, '.' + key)}" for key in keys), sep=", ")
    for argument in items(kernel, ".args"):
        print(f"  {field(argument, '.value_kind')} of {field(argument, '.size')} at {field(argument, '.offset')}")
