"""Turns what callers pass into what the compiled module takes, which converts nothing itself."""

import numbers
import operator
import os
import pathlib
import secrets
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Path: TypeAlias = str | os.PathLike[str]
Reals: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Indices: TypeAlias = NDArray[np.uint64]
Parameters: TypeAlias = ArrayLike | Mapping[str, ArrayLike]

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


class Inputs(NamedTuple):
    """A circuit's parameters, and its `input duration`s, which may be given values but need none."""

    parameters: tuple[str, ...]
    durations: Sequence[str]


def bound(parameters: Parameters, inputs: Inputs) -> Reals:
    """The values in order of declaration. The library checks their number."""
    if type(parameters) is not np.ndarray:
        if isinstance(parameters, Mapping):
            values = _core.bind_parameters(inputs.parameters, inputs.durations, by_element(parameters))
            return np.array(values, np.float64)
        if is_foreign(parameters, "pandas", "Series"):
            parameters = _by_label(parameters, inputs.parameters)
    return packed(parameters, np.float64, 1, "the parameters")


def bound_rows(points: ArrayLike, inputs: Inputs, what: str = "the points") -> Reals:
    """[row][parameter]."""
    if is_foreign(points, "pandas", "DataFrame"):
        points = _by_label(points, inputs.parameters)
    table = packed(points, np.float64, 2, what)
    if table.shape[1] != len(inputs.parameters):
        raise ValueError(
            f"the circuit has {len(inputs.parameters)} parameters, but a point has {table.shape[1]}"
        )
    return table


def is_foreign(value: object, module: str, *classes: str) -> bool:
    """Whether it is of one of another library's classes. That library would be imported already."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name, ()) for name in classes))


def _by_label(labelled: Any, names: Sequence[str]) -> Any:
    """A pandas row or table goes by position only if no label is a parameter's name."""
    missing = [name for name in names if name not in labelled]
    if len(missing) == len(names):
        return labelled
    if missing:
        raise ValueError(f"some labels are names of parameters, but none is {missing[0]!r}")
    return labelled[list(names)].infer_objects()


def by_element(parameters: Mapping[str, Any]) -> dict[str, float]:
    """An array under the name t gives t[0], t[1] and so on."""
    arrays = {name for name, value in parameters.items() if not isinstance(value, float) and np.ndim(value)}
    values = {name: value for name, value in parameters.items() if name not in arrays}
    for name in arrays:
        array = packed(parameters[name], np.float64, np.ndim(parameters[name]), f"the values of {name!r}")
        for indices, value in np.ndenumerate(array):
            element = name + "".join(f"[{index}]" for index in indices)
            if element in values:
                raise ValueError(f"parameter {element!r} is given twice: by itself, and within {name!r}")
            values[element] = float(value)
    return values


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


def real(value: object, what: str) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{what} must be a real number, not {value!r}")
    return float(value)


def chosen_seed(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else unsigned(seed, "the seed")


def chosen(name: str, choices: Mapping[str, _Choice], what: str) -> _Choice:
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(map(repr, choices))}, not {name!r}")
    return choices[name]


def square(matrix: ArrayLike) -> list[complex]:
    """The entries of a square matrix, row by row."""
    array = packed(matrix, np.complex128, 2, "a matrix")
    if array.shape[0] != array.shape[1]:
        raise ValueError(f"the matrix must be square, not of shape {array.shape}")
    return array.ravel().tolist()
