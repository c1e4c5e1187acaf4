"""What the engine computes from angles, as a function that the frameworks differentiate to any order."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pennylane as qml

from .._arguments import Reals
from .._frameworks.plans import checked_angles
from ._reader import Gates
from ._tracing import in_framework, is_traced

# From a table of angles to an array with the same rows.
OfTable: TypeAlias = Callable[[Reals], Reals]

# (shift, weight). A column is one angle of one gate, in which amplitudes and expectation values have only
# the frequencies 0, 1/2 and 1. The rule is exact for those, and so also for its own results.
SHIFT_RULE = [
    (sign * turns * math.pi / 2, sign * (math.sqrt(0.5) + offset) / 4)
    for turns, offset in ((1, 1), (3, -1))
    for sign in (1, -1)
]


@dataclass(frozen=True, eq=False)
class Function:
    """Maps [..., row, traced angle] to [..., row, size]. Axes in front come from `vmap`.

    table: the angles of each row, of which the `columns` are replaced by the argument.
    values: gives [row, size].
    jacobians: gives [row, size, column of the table], if there is a faster way than shifts.
    products: from a table and [row, size] weights to [row, column of the table], if that is to be used.
    """

    table: Reals
    columns: list[int]
    size: int
    values: OfTable
    jacobians: OfTable | None = None
    products: Callable[[Reals, Reals], Reals] | None = None

    def __call__(self, angles: Any) -> Reals:
        return self.values(self._filled(angles)).reshape(*angles.shape[:-1], self.size)

    def product(self, angles: Any, weights: Any) -> Reals:
        assert self.products is not None
        found = self.products(self._filled(angles), np.reshape(weights, (-1, self.size)))
        return found[:, self.columns].reshape(angles.shape)

    def derivative(self) -> Self:
        """Its entries are [entry of this function, traced angle], flattened."""
        size = self.size * len(self.columns)
        return replace(self, size=size, values=self._slopes, jacobians=None, products=None)

    def _filled(self, angles: Any) -> Reals:
        table = np.tile(self.table, (math.prod(angles.shape[:-2]), 1))
        table[:, self.columns] = np.reshape(angles, (len(table), -1))
        return checked_angles(table)

    def _slopes(self, table: Reals) -> Reals:
        if self.jacobians is not None:
            return self.jacobians(table)[..., self.columns].reshape(len(table), -1)
        slopes = np.zeros((len(table), self.size, len(self.columns)))
        for place, column in enumerate(self.columns):
            for shift, weight in SHIFT_RULE:
                shifted = table.copy()
                shifted[:, column] += shift
                slopes[..., place] += weight * self.values(shifted)
        return slopes.reshape(len(table), -1)


def of_angles(gates: Gates, rows: int, size: int, values: OfTable, **faster: Any) -> Any:
    """[row, size], in the framework that traces any of the gates' angles, or else in NumPy."""
    columns = [column for column, angle in enumerate(gates.angles) if is_traced(angle)]
    table = gates.table(rows, set(columns))
    if not columns:
        return values(table)
    zeros = in_framework(np.zeros(rows), gates.angles[columns[0]])
    angles = qml.math.stack([_real(zeros + gates.angles[column]) for column in columns], axis=-1)
    return applied(Function(table, columns, size, values, **faster), angles)


def applied(function: Function, angles: Any) -> Any:
    interface = qml.math.get_interface(angles)
    if interface == "autograd":
        from ._autograd import apply
    elif interface == "torch":
        from ._torch import apply
    elif interface == "jax":
        from ._jax import apply
    else:
        raise NotImplementedError(f"ketwarp.qubit works with Autograd, PyTorch and JAX, not with {interface}")
    return apply(function, angles)


def _real(angle: Any) -> Any:
    if "complex" not in str(angle.dtype):
        return angle
    if not qml.math.is_abstract(angle) and not qml.math.allclose(qml.math.imag(angle), 0):
        raise ValueError("a gate's angle must be real")
    return qml.math.real(angle)
