"""State vectors, and circuits planned for them."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import (
    Complexes,
    Indices,
    Parameters,
    Reals,
    bound,
    checked,
    chosen,
    chosen_seed,
    packed,
    real,
    unsigned,
)
from ._arrays import Array, Exporter, native_array
from ._circuits import AnyCircuit, as_circuit, inputs_of, with_values
from ._devices import Options, Resident, native_options
from ._observables import Observable, SpinOrder, native_observable, native_observables


class Plan(Resident):
    """A circuit prepared once, to be applied to states many times with any parameter values."""

    __slots__ = ("_inputs", "_native")

    def __init__(self, circuit: AnyCircuit, **options: Unpack[Options]) -> None:
        own = as_circuit(circuit)
        self._native = _core.Plan(own._native, native_options(options))
        self._inputs = inputs_of(own)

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

    __slots__ = ("_native", "_spin_order")

    def __init__(self, qubits: int, **options: Unpack[Options]) -> None:
        self._native = _core.State(qubits, native_options(options))
        self._spin_order: SpinOrder | None = None  # Of the molecule that it was found for.

    @classmethod
    def _of(cls, native: _core.State, spin_order: SpinOrder | None = None) -> Self:
        state = cls.__new__(cls)
        state._native, state._spin_order = native, spin_order
        return state

    @classmethod
    def from_ci(
        cls,
        ci: ArrayLike,
        orbitals: int,
        electrons: tuple[int, int],
        *,
        spin_order: SpinOrder = "interleaved",
        **options: Unpack[Options],
    ) -> Self:
        """From a CI vector of PySCF's, of norm 1, with so many up and down electrons."""
        if np.shape(electrons) != (2,):
            raise TypeError(f"electrons must be a pair, up and down, not {electrons!r}")
        up, down = map(operator.index, electrons)
        order = chosen(spin_order, _core.SpinOrder.__members__, "spin_order")
        native = _core.from_ci(
            native_array(ci), operator.index(orbitals), up, down, order, native_options(options)
        )
        return cls._of(native, spin_order)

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

    def copy(self) -> Self:
        """Another with the same amplitudes, on the same device."""
        return self._of(self._native.copy(), self._spin_order)

    def reset(self) -> Self:
        """Returns to |0...0>."""
        self._native.reset()
        return self

    def assign(self, amplitudes: ArrayLike) -> Self:
        """Replaces all 2**n amplitudes from the host. Their norm must be 1, but for rounding."""
        self._native.assign(packed(amplitudes, np.complex128, 1, "the amplitudes"))
        return self

    def apply(self, circuit: AnyCircuit | Plan, parameters: Parameters = ()) -> Self:
        """Applies the gates. Final measurements are ignored.

        Wrong input leaves the state as it was; an interrupted call does too, or else leaves |0...0>.
        """
        if isinstance(circuit, Plan):
            self._native.apply_plan(circuit._native, bound(parameters, circuit._inputs))
        else:
            self._native.apply(*with_values(circuit, parameters))
        return self

    def expectation(self, observable: Observable) -> float:
        """The exact expectation value."""
        return self._native.expectation(native_observable(observable))

    def expectations(self, observables: Iterable[Observable]) -> Reals:
        """Quicker than one at a time: the terms that have only Z share their reads of the state."""
        return self._native.expectations(native_observables(observables))

    def overlap(self, other: "State") -> complex:
        """<self|other>. The states need the same size, device and precision."""
        return self._native.overlap(checked(other, State)._native)

    def reduced_density_matrix(self, qubits: Sequence[int]) -> Complexes:
        """Traces out all other qubits, on the state's device. `qubits[0]` is the indices' lowest bit."""
        return np.asarray(self._native.reduced_density_matrix(qubits).numpy(), np.complex128)

    def entropy(self, qubits: Iterable[int], order: float = 1) -> float:
        """Of these qubits with the rest, in bits: von Neumann's, or Renyi's of another order."""
        return self._native.entropy([operator.index(qubit) for qubit in qubits], real(order, "the order"))

    def rdm1(
        self, bra: "State | None" = None, *, by_spin: bool = False, spin_order: SpinOrder | None = None
    ) -> NDArray[Any]:
        """[p][q] is <a^(q) a(p)>, summed over spins, as in PySCF. It is real unless it has imaginary parts.

        bra: for a matrix between two states.
        by_spin: adds a first axis, for up and down.
        spin_order: by default that of the state's molecule, or else the one in which the state has a definite
            spin.
        """
        return self._rdms(bra, by_spin, spin_order, two_body=False)[0]

    def rdm2(
        self, bra: "State | None" = None, *, by_spin: bool = False, spin_order: SpinOrder | None = None
    ) -> NDArray[Any]:
        """[p][q][r][s] is <a^(p) a^(r) a(s) a(q)>, as `rdm1`.

        By spin, there are up-up, up-down and down-down.
        """
        return self._rdms(bra, by_spin, spin_order, two_body=True)[1]

    def _rdms(
        self, bra: "State | None", by_spin: bool, spin_order: SpinOrder | None, *, two_body: bool
    ) -> list[NDArray[Any]]:
        left = self if bra is None else checked(bra, State)
        keywords = {
            "by_spin": by_spin,
            "two_body": two_body,
            "spin_order": spin_order or self._spin_order or left._spin_order,
        }
        found = _core.density_matrices(left._native, self._native, keywords)
        return [_real_if_close(matrix) for matrix in found[: 1 + two_body]]

    def to_ci(self, *, spin_order: SpinOrder | None = None) -> NDArray[Any]:
        """PySCF's CI vector: a row for each string of up electrons, and a column for each of down ones."""
        name = spin_order or self._spin_order
        order = None if name is None else chosen(name, _core.SpinOrder.__members__, "spin_order")
        return _real_if_close(_core.to_ci(self._native, order))

    def amplitudes(self, indices: Iterable[int]) -> Complexes:
        """The amplitudes of these basis states."""
        return self._native.amplitudes([unsigned(index, "an index") for index in indices])

    def likeliest(self, count: int) -> dict[int, float]:
        """The probabilities of the `count` likeliest basis states, by index, most likely first."""
        return dict(self._native.likeliest(unsigned(count, "the count")))

    def probabilities(self, qubits: Sequence[int] | None = None) -> Reals:
        """Of each outcome of `qubits`, or of all, summed on the device. `qubits[0]` is the lowest bit."""
        kept = range(self.qubits) if qubits is None else map(operator.index, qubits)
        return self._native.probabilities(list(kept))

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


def _real_if_close(array: _core.Array) -> NDArray[Any]:
    return np.ascontiguousarray(np.real_if_close(array.numpy(), tol=1e-13))


def simulate(circuit: AnyCircuit, parameters: Parameters = (), **options: Unpack[Options]) -> State:
    """Runs `circuit` on |0...0>. `parameters` are in order of declaration, or a mapping from names."""
    return State._of(_core.simulate(*with_values(circuit, parameters), native_options(options)))
