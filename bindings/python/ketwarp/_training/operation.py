"""A model's derivatives of every order, as one operation on real arrays, with the rules that link them.

A point is the inputs, [..., row, input], the weights, [..., weight], and perhaps the amplitudes' real and
imaginary parts, [..., row, part]. Axes in front come from `vmap`, and all arrays of a call share them.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self, TypeAlias, Unpack

import numpy as np

from .. import _core
from .._arguments import Reals
from .._circuits import Circuit
from .._objectives import Use, split_use
from .._observables import Observable, native_observables

Arrays: TypeAlias = tuple[Any, ...]


class Differentiable(Protocol):
    """Takes tables of two axes, and writes into the last argument, as `Model` does in C++."""

    arrays_in_point: int
    reals_in_row: int

    def forward(self, point: Arrays, directions: list[Arrays], outputs: Reals) -> None: ...

    def backward(
        self, point: Arrays, directions: list[Arrays], cotangents: Reals, derivatives: Arrays
    ) -> None: ...


class Model:
    """The library's. `native` also takes the frameworks' own arrays, with any axes, on any device."""

    def __init__(
        self,
        circuit: Circuit,
        inputs: Sequence[str],
        amplitudes: bool,
        observables: Iterable[Observable],
        probabilities: Sequence[int],
        state: bool,
        rows: int = 1,
        **use: Unpack[Use],
    ) -> None:
        signature = _core.ModelSignature(
            inputs, amplitudes, native_observables(observables), probabilities, state
        )
        self.native = _core.Model(circuit._native, signature, rows, *split_use(**use))
        self.weights = tuple(self.native.weight_names())
        self.arrays_in_point = 3 if amplitudes else 2
        self.gives_state = state
        self.reals_in_row = self.native.output_count() * (2 if state else 1)

    def forward(self, point: Arrays, directions: list[Arrays], outputs: Reals) -> None:
        self.native.run(False, sum(directions, point), [outputs], 0)

    def backward(
        self, point: Arrays, directions: list[Arrays], cotangents: Reals, derivatives: Arrays
    ) -> None:
        self.native.run(True, sum(directions, (*point, cotangents)), derivatives, 0)


@dataclass(frozen=True)
class Operation:
    """Its arguments are a point, a cotangent if it goes backward, and any number of directions.

    Forward, it gives the outputs' derivative along those directions. Backward, it gives the gradient of that
    times the cotangent.
    """

    model: Differentiable
    backward: bool = False

    def shapes(self, arguments: Arrays) -> list[tuple[int, ...]]:
        """Of its results."""
        if self.backward:
            return [tuple(each.shape) for each in arguments[: self.model.arrays_in_point]]
        return [(*arguments[0].shape[:-1], self.model.reals_in_row)]

    def __call__(self, *arguments: Any) -> list[Reals]:
        """On NumPy's arrays."""
        call = _Call.of(self, tuple(map(_table, arguments)))
        results = [np.empty(shape) for shape in self.shapes(arguments)]
        if call.cotangent is None:
            self.model.forward(call.point, call.directions, _table(results[0]))
        else:
            self.model.backward(call.point, call.directions, call.cotangent[0], tuple(map(_table, results)))
        return results

    def groups(self, count: int) -> list[slice]:
        """Where the point, any cotangent, and each direction lie among so many arguments."""
        size = self.model.arrays_in_point
        starts = [0, *([size] if self.backward else []), *range(size + self.backward, count + 1, size)]
        return list(map(slice, starts, starts[1:]))


# A framework's way to run an operation, so that it can differentiate the results again.
Apply: TypeAlias = Callable[[Operation, Arrays], Sequence[Any]]


class _Call(NamedTuple):
    point: Arrays
    cotangent: Arrays | None
    directions: list[Arrays]

    @classmethod
    def of(cls, operation: Operation, arguments: Arrays) -> Self:
        point, *others = (arguments[group] for group in operation.groups(len(arguments)))
        return cls(point, others.pop(0) if operation.backward else None, others)

    def run(self, apply: Apply, model: Differentiable) -> Sequence[Any]:
        arguments = sum(self.directions, self.point + (self.cotangent or ()))
        return apply(Operation(model, self.cotangent is not None), arguments)


def pull_back(
    apply: Apply, operation: Operation, arguments: Arrays, cotangents: Arrays, wanted: Sequence[bool]
) -> list[Any]:
    """The derivative by each argument that is wanted. Others may be None.

    The results times their cotangents add up to a number that is linear in the model's cotangent and in each
    direction. So its derivative by one of those is the call that leaves that one out.
    """
    if len(arguments) == operation.model.arrays_in_point:  # A first derivative, the usual case.
        return list(apply(Operation(operation.model, backward=True), arguments + cotangents))
    call = _Call.of(operation, arguments)
    if operation.backward:
        whole = call._replace(directions=[*call.directions, cotangents])
    else:
        whole = call._replace(cotangent=cotangents)
    calls = [whole, *([whole._replace(cotangent=None)] if operation.backward else [])]
    calls += [
        whole._replace(directions=whole.directions[:k] + whole.directions[k + 1 :])
        for k in range(len(call.directions))
    ]
    derivatives: list[Any] = [None] * len(arguments)
    for group, each in zip(operation.groups(len(arguments)), calls, strict=True):
        if any(wanted[group]):
            derivatives[group] = each.run(apply, operation.model)
    return derivatives


def push_forward(
    apply: Apply, operation: Operation, arguments: Arrays, tangents: Arrays, zeros_like: Callable[[Any], Any]
) -> Sequence[Any]:
    """The results' change. An argument that stays as it is has None for a tangent, but not all do."""
    terms = []
    for group in operation.groups(len(arguments)):
        if all(each is None for each in tangents[group]):
            continue
        pairs = zip(arguments[group], tangents[group], strict=True)
        change = tuple(zeros_like(argument) if each is None else each for argument, each in pairs)
        before, after = (
            (arguments, ()) if group.start == 0 else (arguments[: group.start], arguments[group.stop :])
        )
        terms.append(apply(operation, before + change + after))
    return [sum(parts[1:], parts[0]) for parts in zip(*terms, strict=True)]


def _table(array: Any) -> Reals:
    packed = np.ascontiguousarray(array, np.float64)
    return packed.reshape(math.prod(packed.shape[:-1]), packed.shape[-1])
