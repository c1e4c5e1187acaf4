"""Arrays on any device, and their exchange with other libraries through DLPack."""

import re
from abc import ABC, abstractmethod
from typing import Any, Protocol, Self, TypeGuard

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core

# DLPack's numbers for kinds of device, and for CUDA's default stream.
_CPU = 1
_CUDA = 2
_DEFAULT_STREAM = 1

_ELEMENTS = tuple(map(np.dtype, (np.complex128, np.complex64, np.float64, np.float32)))


class _Tensor(Protocol):
    def __dlpack__(self, *, stream: int) -> object: ...


class Exporter(ABC):
    """Elements that other libraries can take without a copy."""

    __slots__ = ()

    @abstractmethod
    def _exported(self) -> _core.Array: ...

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._exported().gpu()
        return (_CPU, 0) if gpu is None else (_CUDA, gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Any `stream` may use the elements at once, since every call returns with its work done."""
        array = self._exported()
        gpu = array.gpu()
        if dl_device is not None:
            kind, index = dl_device
            if kind not in (_CPU, _CUDA):
                raise BufferError(f"cannot export to DLPack's device {dl_device}")
            gpu = index if kind == _CUDA else None
        if gpu != array.gpu() and copy is False:
            raise BufferError(
                f"the elements are on {_device_name(array.gpu())}, and only a copy can be elsewhere"
            )
        if gpu != array.gpu() or copy:
            array = _core.copy_to(array, gpu)
        return array.dlpack().__dlpack__(max_version=max_version)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        array = self._exported()
        if array.gpu() is None:
            return np.array(array.numpy(), dtype, copy=copy)
        if copy is False:
            raise ValueError(
                f"the elements are on {_device_name(array.gpu())}, so NumPy can only have a copy"
            )
        return np.asarray(_core.copy_to(array, None).numpy(), dtype)


class Array(Exporter):
    """A strided array of complex128, complex64, float64 or float32, on the CPU or a GPU.

    `source` is anything that NumPy takes, or a GPU array with DLPack. Its elements are shared, not copied,
    unless they are read-only or of another type. `numpy.asarray` and any `from_dlpack` give them back.
    """

    __slots__ = ("_native",)

    def __init__(self, source: object) -> None:
        if not _is_on_gpu(source) and not np.asarray(source).flags.writeable:
            source = np.array(source)
        self._native = native_array(source)

    @classmethod
    def _of(cls, native: _core.Array) -> Self:
        array = cls.__new__(cls)
        array._native = native
        return array

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""
        return tuple(self._native.shape())

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return np.dtype(self._native.dtype())

    @property
    def device(self) -> str:
        """Either "cpu", or "gpu:0" and so on."""
        return _device_name(self._native.gpu())

    def to(self, device: str) -> Self:
        """This very array if it is on `device` already, and otherwise a copy there. "gpu" means "gpu:0"."""
        if not re.fullmatch(r"cpu|gpu(:[0-9]{1,4})?", device):
            raise ValueError(f"a device is 'cpu', 'gpu' or the like of 'gpu:1', not {device!r}")
        gpu = None if device == "cpu" else int(device.partition(":")[2] or 0)
        return self if gpu == self._native.gpu() else self._of(_core.copy_to(self._native, gpu))

    def _exported(self) -> _core.Array:
        return self._native

    def __repr__(self) -> str:
        return f"<ketwarp.linalg.Array of {self.dtype}, of shape {self.shape}, on {self.device}>"


def native_array(source: object) -> _core.Array:
    """A view of `source` if there can be one."""
    if isinstance(source, Exporter):
        return source._exported()
    if _is_on_gpu(source):
        # The owner makes the default stream wait for its work, and the module waits for that stream.
        return _core.borrow_array(source.__dlpack__(stream=_DEFAULT_STREAM))
    array = np.asarray(source)
    dtype = np.dtype(np.float64) if array.dtype.kind in "biu" else array.dtype.newbyteorder("=")
    if dtype not in _ELEMENTS:
        raise TypeError(f"an array's elements must be complex128, complex64, float64 or float32, not {dtype}")
    if (
        dtype != array.dtype
        or not array.flags.aligned
        or any(step % dtype.itemsize for step in array.strides)
    ):
        array = array.astype(dtype, order="C")
    return _core.borrow_array(array)


def _is_on_gpu(source: object) -> TypeGuard[_Tensor]:
    return hasattr(source, "__dlpack_device__") and source.__dlpack_device__()[0] == _CUDA


def _device_name(gpu: int | None) -> str:
    return "cpu" if gpu is None else f"gpu:{gpu}"
