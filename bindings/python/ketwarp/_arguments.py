"""Turns what callers pass into what the compiled module takes, which converts nothing itself."""

import operator
import os
import pathlib
import secrets
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Path: TypeAlias = str | os.PathLike[str]
Reals: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Indices: TypeAlias = NDArray[np.uint64]
Parameters: TypeAlias = ArrayLike | Mapping[str, float]

_Scalar = TypeVar("_Scalar", bound=np.generic)
_Choice = TypeVar("_Choice")


def packed(values: ArrayLike, dtype: type[_Scalar], axes: int, what: str) -> NDArray[_Scalar]:
    """A row-major array, copied only if it must be. Imaginary parts are never dropped."""
    array: NDArray[Any] = np.asarray(values)
    if array.dtype != dtype or not array.flags.carray:
        if not np.can_cast(array.dtype, dtype, "same_kind"):
            raise TypeError(f"{what} must be {np.dtype(dtype)}, not {array.dtype}")
        array = array.astype(dtype, order="C")
    if array.ndim != axes:
        raise ValueError(
            f"{what} must have {axes} {'axis' if axes == 1 else 'axes'}, not the shape {array.shape}"
        )
    return array


def bound(parameters: Parameters, names: Sequence[str]) -> Reals:
    """The values in order of declaration. The library checks their number."""
    if type(parameters) is not np.ndarray and isinstance(parameters, Mapping):
        return np.array(_core.bind_parameters(names, dict(parameters)), np.float64)
    return packed(parameters, np.float64, 1, "the parameters")


def checked(value: _Choice, expected: type[_Choice]) -> _Choice:
    """Names the module too, since other libraries have a Circuit and a NoiseModel of their own."""
    if not isinstance(value, expected):
        found = type(value)
        raise TypeError(f"expected a ketwarp.{expected.__name__}, not {found.__module__}.{found.__name__}")
    return value


def existing(path: Path) -> Path:
    """Raises FileNotFoundError and its kin, where the library would call a missing file bad input."""
    pathlib.Path(path).stat()
    return path


def unsigned(value: int, what: str) -> int:
    value = operator.index(value)
    if not 0 <= value < 1 << 64:
        raise ValueError(f"{what} must be from 0 to 2**64 - 1, not {value}")
    return value


def chosen_seed(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else unsigned(seed, "the seed")


def chosen(name: str, choices: Mapping[str, _Choice], what: str) -> _Choice:
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(map(repr, choices))}, not {name!r}")
    return choices[name]


def warn(messages: Iterable[str]) -> None:
    """Attributes each message to the caller of the function that calls this."""
    for message in messages:
        warnings.warn(message, stacklevel=3)
