"""Where and how to simulate."""

from dataclasses import dataclass
from typing import Literal, NoReturn, TypedDict

from . import _core
from ._arguments import chosen


class Options(TypedDict, total=False):
    """The keywords of every call that simulates.

    backend: "auto" (the default) takes the GPU or the CPU, whichever is expected to finish first. "gpu" never
        falls back. "reference" is slow, and is there for checking.
    precision: "double" (the default) is complex128, and "single" is complex64.
    device: which GPU.
    threads: how many CPU threads; 0 takes OpenMP's default. Results do not depend on it.
    compilation: whether GPU passes are compiled at run time. Results do not depend on it.
    space: "auto" (the default) stores only a sector's amplitudes where the circuit conserves the number of
        ones and that is cheaper. "full" never does, and "sector" never falls back.
    """

    backend: Literal["auto", "gpu", "cpu", "reference"]
    precision: Literal["double", "single"]
    device: int
    threads: int
    compilation: Literal["auto", "never", "always"]
    space: Literal["auto", "full", "sector"]


def native_options(options: Options) -> _core.Options:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return _core.Options(
        chosen(options.get("backend", "auto"), _core.Backend.__members__, "backend"),
        chosen(options.get("precision", "double"), _core.Precision.__members__, "precision"),
        options.get("device", 0),
        options.get("threads", 0),
        chosen(options.get("compilation", "auto"), _core.Compilation.__members__, "compilation"),
        chosen(options.get("space", "auto"), _core.Space.__members__, "space"),
    )


class Resident:
    """An object that lives on a device. Python's default copy of it would be the same object in disguise."""

    __slots__ = ()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a ketwarp.{type(self).__name__} cannot be copied or pickled; make another")


@dataclass(frozen=True)
class DeviceInfo:
    """One usable device. `device` is "cpu", or "gpu:0" and so on."""

    device: str
    name: str
    total_bytes: int
    free_bytes: int


def list_devices() -> list[DeviceInfo]:
    """The CPU, then each GPU that can be used. The command `ketwarp devices` says why another cannot."""
    return [DeviceInfo(*fields) for fields in _core.list_devices()]
