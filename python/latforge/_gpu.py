"""What sharing memory with other libraries needs from the CUDA driver."""

import ctypes
import functools

from .errors import DeviceError, UnavailableError

POINTER_DEVICE_ORDINAL = 9


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise UnavailableError(f"no GPU: {error}") from error


def _call(name: str, *arguments: object) -> None:
    code = _driver()[name](*arguments)
    if code:
        text = ctypes.c_char_p()
        _driver().cuGetErrorString(code, ctypes.byref(text))
        raise DeviceError(f"{name}: {(text.value or b'unknown error').decode()}")


def holding(address: int) -> int:
    """The number of the GPU that has this memory."""
    number = ctypes.c_int()
    _call("cuPointerGetAttribute", ctypes.byref(number), POINTER_DEVICE_ORDINAL, ctypes.c_uint64(address))
    return number.value


@functools.cache
def _primary_context(number: int) -> ctypes.c_void_p:
    device, context = ctypes.c_int(), ctypes.c_void_p()
    _call("cuDeviceGet", ctypes.byref(device), number)
    _call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    return context


def synchronise(number: int) -> None:
    """Waits for every stream of the GPU, whichever library made it."""
    _call("cuCtxPushCurrent_v2", _primary_context(number))
    try:
        _call("cuCtxSynchronize")
    finally:
        _call("cuCtxPopCurrent_v2", ctypes.byref(ctypes.c_void_p()))
