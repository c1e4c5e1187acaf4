"""Time evolution."""

import numbers
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np

from . import _core, _plots
from ._arguments import Parameters, Reals, checked, real
from ._circuits import AnyCircuit, with_values
from ._devices import Options, native_options
from ._observables import (
    Observable,
    PauliSum,
    as_pauli_sum,
    listed,
    native_hamiltonian,
    native_observable,
    native_observables,
)
from ._states import State
from ._workflow import Result, emitted, take_options, working

Coefficient: TypeAlias = Callable[[float], float] | str | float
Driven: TypeAlias = Observable | Sequence[Observable | tuple[Observable, Coefficient]]

_LONGEST_NAME = 40


class _Keywords(Options, total=False):
    steps: int
    tolerance: float
    imaginary: bool
    trotter: Literal[1, 2, 4]
    trotter_steps: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimeSeries(Result):
    """`times` begin with 0, and `expectations` are [time][observable]. Other fields are the command's."""

    observables: list[str]
    times: Reals
    expectations: Reals
    tolerance: float | None = field(default=None, repr=False)
    products: int | None = field(default=None, repr=False)
    energy_drift: float | None = None

    def plot(self, axes: Any = None) -> Any:
        """Each expectation value against time."""
        series = [
            (name, self.times, values)
            for name, values in zip(self.observables, self.expectations.T, strict=True)
        ]
        return _plots.lines(axes, "time", "expectation value", series)


def evolve(
    state: State,
    hamiltonian: Driven,
    time: float,
    *,
    imaginary: bool = False,
    start_time: float = 0.0,
    tolerance: float | None = None,
    progress: bool | None = None,
) -> State:
    """A new state: this one after `time`.

    hamiltonian: an observable, or a list of its parts. A part may be (observable, coefficient), where the
        coefficient is a function of time or a formula such as "sin(0.8 * t)".
    imaginary: applies exp(-time H) instead, and normalises.
    start_time: at which the coefficients begin.
    tolerance: on the distance from the exact state; 1e-10, or 1e-5 in single precision.
    """
    constant, drives = _parts_of(hamiltonian)
    given = {"imaginary": imaginary, "start_time": start_time, "tolerance": tolerance}
    with working("evolve", progress) as bar:
        native = _core.evolve(
            checked(state, State)._native,
            native_observable(constant),
            drives,
            real(time, "the time"),
            given,
            bar,
        )
    return State._of(native, state._spin_order)


def time_series(
    start: State | AnyCircuit | None,
    hamiltonian: Driven,
    time: float,
    observables: Iterable[Observable] = (),
    *,
    parameters: Parameters = (),
    progress: bool | None = None,
    **keywords: Unpack[_Keywords],
) -> TimeSeries:
    """Follows expectation values, as `ketwarp evolve` does; by default those of Z on each qubit.

    start: a state, which stays as it is; a circuit, with its `parameters`; or None for |0...0>.
    hamiltonian: as in `evolve`.

    The keywords are as the command's options: steps, tolerance, imaginary, trotter and trotter_steps. Without
    a state, there are those of Options too.
    """
    constant, drives = _parts_of(hamiltonian)
    followed = listed(observables)
    sums, duration = native_observables(followed), real(time, "the time")
    with working("evolve", progress) as bar:
        if isinstance(start, State):
            report = _core.series_of_state(
                start._native, native_observable(constant), drives, duration, sums, dict(keywords), bar
            )
        else:
            options, given = take_options(keywords)
            circuit, values = (None, np.empty(0)) if start is None else with_values(start, parameters)
            report = _core.series_of_circuit(
                circuit,
                values,
                native_hamiltonian(constant),
                drives,
                duration,
                sums,
                given,
                native_options(options),
                bar,
            )
    names = [_name_of(each, k) for k, each in enumerate(followed)] or [
        f"Z{k}" for k in range(report["expectations"].shape[1])
    ]
    return TimeSeries(**emitted(report), observables=names)


def _name_of(observable: Observable, place: int) -> str:
    return (
        observable
        if isinstance(observable, str) and len(observable) <= _LONGEST_NAME
        else f"observable {place}"
    )


def _parts_of(hamiltonian: Driven) -> tuple[PauliSum, list[tuple[_core.PauliSum, Any]]]:
    if not isinstance(hamiltonian, list | tuple):
        return as_pauli_sum(hamiltonian), []
    constant, drives = PauliSum.from_terms([]), []
    for part in hamiltonian:
        if isinstance(part, list | tuple) and len(part) != 2:
            raise TypeError(f"a part is an observable or (observable, coefficient), not {part!r}")
        operator, coefficient = part if isinstance(part, list | tuple) else (part, 1)
        if isinstance(coefficient, numbers.Complex):
            constant += as_pauli_sum(operator) * complex(coefficient)
        else:
            drives.append((native_observable(operator), _checked_coefficient(coefficient)))
    return constant, drives


def _checked_coefficient(coefficient: object) -> str | Callable[[float], float]:
    if isinstance(coefficient, str):
        return coefficient
    if not callable(coefficient):
        raise TypeError(
            f"a coefficient is a function of time, a formula of t or a number, not {coefficient!r}"
        )
    return lambda time: real(np.asarray(coefficient(time))[()], "a coefficient's value")
