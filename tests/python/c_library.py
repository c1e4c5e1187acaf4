"""The C interface through ctypes, from the library that scripts/test built."""

import ctypes
from pathlib import Path

import numpy as np

LIBRARY = ctypes.CDLL(str(Path(__file__).parents[2] / "build/lib/libketwarp.so"))
LIBRARY.kw_last_error.restype = ctypes.c_char_p


def native(value):
    """An int is an int64_t. A list of handles, formulas or numbers becomes a pointer."""
    match value:
        case str():
            return value.encode()
        case int():
            return ctypes.c_int64(value)
        case float():
            return ctypes.c_double(value)
        case np.ndarray():
            return value.ctypes.data_as(ctypes.c_void_p)
        case [ctypes.c_void_p(), *_]:
            return (ctypes.c_void_p * len(value))(*value)
        case list():
            return (ctypes.c_char_p * len(value))(*map(native, value))
    return value


def call(name, *arguments):
    if status := getattr(LIBRARY, f"kw_{name}")(*map(native, arguments)):
        raise RuntimeError(f"status {status}: {LIBRARY.kw_last_error().decode()}")


def get(kind, name, *arguments):
    result = kind()
    call(name, *arguments, ctypes.byref(result))
    return result


def handle(name, *arguments):
    return get(ctypes.c_void_p, name, *arguments)


def text(name, *arguments):
    buffer = ctypes.create_string_buffer(get(ctypes.c_int64, name, *arguments, None, 0).value + 1)
    get(ctypes.c_int64, name, *arguments, buffer, len(buffer))
    return buffer.value.decode()


def numbers(result, field):
    values = np.empty(get(ctypes.c_int64, "result_count", result, field).value)
    call("result_numbers", result, field, values, len(values))
    return values
