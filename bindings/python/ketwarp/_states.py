"""State vectors, and circuits planned for them."""

import operator
from collections.abc import Iterable, Sequence
from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Complexes, Indices, Parameters, Reals, bound, checked, chosen_seed, packed, unsigned
from ._arrays import Array, Exporter
from ._circuits import Circuit, inputs_of, native_circuit
from ._devices import Options, Resident, native_options
from ._observables import Observable, native_observable


class Plan(Resident):
    """A circuit prepared once, to be applied to states many times with any parameter values."""

    __slots__ = ("_inputs", "_native")

    def __init__(self, circuit: Circuit, **options: Unpack[Options]) -> None:
        self._native = _core.Plan(native_circuit(circuit), native_options(options))
        self._inputs = inputs_of(circuit)

    def new_state(self) -> "State":
        """|0...0> on the back end, device and precision that this plan was made for."""
        return State._of(self._native.new_state())

    @property
    def warnings(self) -> list[str]:
        """Trouble that did not stop the work, such as a missing NVRTC."""
        return self._native.warnings()


class State(Resident, Exporter):
    """A state vector that stays on its device. It starts as |0...0>.

    `torch.from_dlpack(state)`, `cupy.from_dlpack(state)` and, on the CPU, `numpy.from_dlpack(state)` show
    its amplitudes without a copy, as `view` does.
    """

    __slots__ = ("_native",)

    def __init__(self, qubits: int, **options: Unpack[Options]) -> None:
        self._native = _core.State(qubits, native_options(options))

    @classmethod
    def _of(cls, native: _core.State) -> Self:
        state = cls.__new__(cls)
        state._native = native
        return state

    @property
    def qubits(self) -> int:
        """How many there are."""
        return self._native.qubits()

    @property
    def backend(self) -> str:
        """The one in use: "gpu", "cpu" or "reference"."""
        return self._native.backend().name

    @property
    def space(self) -> str:
        """Which amplitudes are stored: "full" or "sector"."""
        return self._native.space().name

    @property
    def warnings(self) -> list[str]:
        """Trouble that did not stop the work, such as a missing NVRTC."""
        return self._native.warnings()

    def reset(self) -> Self:
        """Returns to |0...0>."""
        self._native.reset()
        return self

    def assign(self, amplitudes: ArrayLike) -> Self:
        """Replaces all 2**n amplitudes from the host. Their norm must be 1, but for rounding."""
        self._native.assign(packed(amplitudes, np.complex128, 1, "the amplitudes"))
        return self

    def apply(self, circuit: Circuit | Plan, parameters: Parameters = ()) -> Self:
        """Applies the gates. Final measurements are ignored.

        Wrong input leaves the state as it was; an interrupted call does too, or else leaves |0...0>.
        """
        if isinstance(circuit, Plan):
            self._native.apply_plan(circuit._native, bound(parameters, circuit._inputs))
        else:
            self._native.apply(native_circuit(circuit), bound(parameters, inputs_of(circuit)))
        return self

    def expectation(self, observable: Observable) -> float:
        """The exact expectation value."""
        return self._native.expectation(native_observable(observable))

    def overlap(self, other: "State") -> complex:
        """<self|other>. The states need the same size, device and precision."""
        return self._native.overlap(checked(other, State)._native)

    def reduced_density_matrix(self, qubits: Sequence[int]) -> Complexes:
        """Traces out all other qubits, on the state's device. `qubits[0]` is the indices' lowest bit."""
        return np.asarray(self._native.reduced_density_matrix(qubits).numpy(), np.complex128)

    def amplitudes(self, indices: Iterable[int]) -> Complexes:
        """The amplitudes of these basis states."""
        return self._native.amplitudes([unsigned(index, "an index") for index in indices])

    def likeliest(self, count: int) -> dict[int, float]:
        """The probabilities of the `count` likeliest basis states, by index, most likely first."""
        return dict(self._native.likeliest(unsigned(count, "the count")))

    def probabilities(self, qubits: Sequence[int] | None = None) -> Reals:
        """Of each outcome of `qubits`, or of all, summed on the host. `qubits[0]` is the lowest bit."""
        count = self.qubits
        kept = list(range(count) if qubits is None else map(operator.index, qubits))
        if len(set(kept) & set(range(count))) != len(kept):
            raise ValueError(f"the qubits must be distinct, and from 0 to {count - 1}, not {kept}")
        amplitudes = self.to_numpy()
        by_qubit = (amplitudes.real**2 + amplitudes.imag**2).reshape((2,) * count).T
        others = [qubit for qubit in range(count) if qubit not in kept]
        table = by_qubit.transpose((kept + others)[::-1]).reshape(-1, 1 << len(kept))
        return np.asarray(table.sum(axis=0))

    def sample(self, shots: int, seed: int | None = None) -> Indices:
        """One basis index a shot, drawn independently. The state is unchanged."""
        return self._native.sample(unsigned(shots, "shots"), chosen_seed(seed))

    def to_numpy(self) -> Complexes:
        """A complex128 copy of the amplitudes on the host, in index order."""
        return self._native.to_numpy()

    def view(self) -> Array:
        """The amplitudes in index order, on the state's device, without a copy.

        The view keeps the memory alive, and shows this state until the state is next changed.
        """
        return Array._of(self._exported())

    def _exported(self) -> _core.Array:
        return self._native.view()

    def __repr__(self) -> str:
        return f"<ketwarp.State of {self.qubits} qubits on the {self.backend} back end>"


def simulate(circuit: Circuit, parameters: Parameters = (), **options: Unpack[Options]) -> State:
    """Runs `circuit` on |0...0>. `parameters` are in order of declaration, or a mapping from names."""
    native = native_circuit(circuit)
    return State._of(_core.simulate(native, bound(parameters, inputs_of(circuit)), native_options(options)))
