"""What `ketwarp.torch.function` and `ketwarp.jax.function` have in common."""

import abc
import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Unpack

from .._arguments import unsigned
from .._circuits import AnyCircuit, as_circuit
from .._objectives import Use
from .._observables import Observable, as_pauli_sum, listed
from .operation import Apply, Arrays, Model, Operation


class Signature(Use, total=False):
    """The keywords of a function, which documents them."""

    inputs: Iterable[Any]
    amplitudes: bool
    observables: Iterable[Observable]
    probabilities: Iterable[int]
    state: bool


class Function(abc.ABC):
    """A circuit as a function of rows of data and of weights that all rows share.

    It gives one of:
        observables: their expectation values.
        probabilities: those of the outcomes of these qubits, of which the first is the lowest bit.
        state: if True, all amplitudes.
    The data are one of:
        inputs: the values of these parameters. An array's name, or a ParameterVector, names all in it.
        amplitudes: if True, the real or complex amplitudes that each row starts from. They are normalised.
    The other parameters are the weights, in order of declaration. The other keywords are those of
    `ketwarp.Objective`.
    """

    _apply: ClassVar[Apply]
    _arrays: ClassVar[Any]  # The framework's module of NumPy's functions.

    def __init__(
        self,
        circuit: AnyCircuit,
        *,
        inputs: Iterable[Any] = (),
        amplitudes: bool = False,
        observables: Iterable[Observable] = (),
        probabilities: Iterable[int] = (),
        state: bool = False,
        **use: Unpack[Use],
    ) -> None:
        own = copy.copy(as_circuit(circuit))
        self.inputs = _names(inputs, own.parameters)
        if amplitudes and self.inputs:
            raise ValueError("the data are inputs or amplitudes, not both")
        sums = [as_pauli_sum(each) for each in listed(observables)]
        qubits = [unsigned(qubit, "a qubit") for qubit in probabilities]
        self._definition = (own, self.inputs, bool(amplitudes), sums, qubits, bool(state)), use
        self._plan()

    def __getstate__(self) -> Any:
        return self._definition

    def __setstate__(self, definition: Any) -> None:
        self._definition = definition
        self._plan()

    def _plan(self) -> None:
        (circuit, self.inputs, self._takes_amplitudes, *_), use = self._definition
        self._model = Model(*self._definition[0], **use)
        self.weights = self._model.weights
        self._columns = 1 << circuit.qubits if self._takes_amplitudes else len(self.inputs)

    def __call__(self, data: Any = None, weights: Any = None) -> Any:
        """From [..., column] and [weight] to [..., output]. Either may be None if the circuit takes none."""
        arrays = self._arrays
        data, weights = self._converted(data, weights)
        if data.shape[-1:] != (self._columns,):
            what = "amplitudes" if self._takes_amplitudes else "inputs"
            raise ValueError(
                f"the data's last axis must hold {self._columns} {what}, not be of {tuple(data.shape)}"
            )
        if weights.shape != (len(self.weights),):
            raise ValueError(
                f"the weights must have the shape ({len(self.weights)},), not {tuple(weights.shape)}"
            )
        is_complex = "complex" in str(data.dtype)
        if "complex" in str(weights.dtype) or (is_complex and not self._takes_amplitudes):
            raise TypeError("inputs and weights must be real")

        leading = data.shape[:-1]
        rows = data if len(leading) == 1 else data.reshape(math.prod(leading), self._columns)
        point: Arrays = (rows, weights)
        if self._takes_amplitudes:
            parts = arrays.stack([rows.real, rows.imag if is_complex else 0 * rows], -1)
            parts = parts.reshape(len(rows), 2 * self._columns)
            point = (parts[:, :0], weights, parts / arrays.sqrt((parts * parts).sum(-1))[:, None])
        (outputs,) = type(self)._apply(Operation(self._model), point)
        if self._model.gives_state:
            outputs = outputs[:, 0::2] + 1j * outputs[:, 1::2]
        return outputs if len(leading) == 1 else outputs.reshape(*leading, outputs.shape[-1])

    def __repr__(self) -> str:
        return (
            f"<{type(self).__module__} function of {self._columns} columns and {len(self.weights)} weights>"
        )

    @abc.abstractmethod
    def _converted(self, data: Any, weights: Any) -> tuple[Any, Any]:
        """As the framework's arrays, of one precision. None is an array without elements."""


def _names(inputs: Iterable[Any], parameters: Sequence[str]) -> tuple[str, ...]:
    known = set(parameters)
    names: list[str] = []
    for each in [inputs] if isinstance(inputs, str) else inputs:
        name = getattr(each, "name", each)
        if not isinstance(name, str):
            raise TypeError(f"an input is given by its name, not by {type(each).__name__}")
        elements = [] if name in known else [other for other in parameters if other.startswith(f"{name}[")]
        names += elements or [name]
    return tuple(names)
