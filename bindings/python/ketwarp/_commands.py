"""The commands that run one circuit, each in one call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _plots
from ._arguments import Parameters, Path, Reals, bound_rows, real
from ._circuits import AnyCircuit, as_circuit, inputs_of, native_circuit, with_values
from ._devices import Options, native_options
from ._noise import NoiseMethod, NoiseModel, native_noise
from ._objectives import Batch, Objective, Use
from ._observables import Observable, check_spin_order, listed, native_observables
from ._workflow import Result, emitted, take_options, working


class _RunKeywords(Options, total=False):
    shots: int
    seed: int | None
    top: int
    initial_state: Path
    save_state: Path


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RunResult(Result):
    """What `run` found. `probabilities` and `amplitudes` go by index. What was not asked for is empty."""

    counts: dict[str, int]
    probabilities: dict[int, float]
    amplitudes: dict[int, complex]
    expectations: Reals
    standard_errors: Reals = field(repr=False)
    shots: int = field(repr=False)
    seed: int | None = field(default=None, repr=False)
    qubits: int = field(repr=False)

    def plot(self, axes: Any = None) -> Any:
        """The most frequent outcomes or, without shots, the likeliest states."""
        if self.counts:
            return _plots.bars(axes, "count", self.counts)
        return _plots.bars(
            axes,
            "probability",
            {f"{index:0{self.qubits}b}": chance for index, chance in self.probabilities.items()},
        )


def run(
    circuit: AnyCircuit,
    parameters: Parameters = (),
    *,
    observables: Iterable[Observable] = (),
    amplitudes: Iterable[int] = (),
    noise: NoiseModel | None = None,
    noise_method: NoiseMethod = "trajectories",
    progress: bool | None = None,
    **keywords: Unpack[_RunKeywords],
) -> RunResult:
    """Runs any circuit, as `ketwarp run` does. `amplitudes` are indices.

    The keywords are those of Options, and as the command's options: shots, seed, top, initial_state and
    save_state.
    """
    options, given = take_options(keywords)
    native, values = with_values(circuit, parameters)
    sums, indices, where = listed(observables), list(amplitudes), native_options(options)
    model, method = native_noise(noise, noise_method)
    with working("run", progress) as bar:
        report = _core.run(
            native,
            values,
            native_observables(sums),
            None if noise is None else model,
            method,
            given | {"amplitudes": indices},
            where,
            bar,
        )
    for observable in sums:
        check_spin_order(native, observable, where)
    report["counts"] = dict(zip(report.pop("outcomes"), report["counts"], strict=True))
    report["probabilities"] = dict(zip(report.pop("indices"), report["probabilities"].tolist(), strict=True))
    report["amplitudes"] = {
        index: complex(*parts) for index, parts in zip(indices, report["amplitudes"], strict=True)
    }
    return RunResult(**emitted(report), qubits=native.qubits())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Verification(Result):
    """How far a back end is from the reference, with the command's fields."""

    agrees: bool
    max_error: float
    tolerance: float
    state_error: float = field(repr=False)
    fidelity: float = field(repr=False)
    value_error: float | None = field(default=None, repr=False)
    gradient_error: float | None = field(default=None, repr=False)


def verify(
    circuit: AnyCircuit,
    parameters: Parameters = (),
    *,
    observables: Iterable[Observable] = (),
    tolerance: float | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Verification:
    """Compares a back end with the reference, as `ketwarp verify` does."""
    allowed = None if tolerance is None else real(tolerance, "tolerance")
    with working("verify", progress) as bar:
        report = _core.verify(
            *with_values(circuit, parameters),
            native_observables(observables),
            allowed,
            native_options(options),
            bar,
        )
    return Verification(**emitted(report))


def gradient(
    circuit: AnyCircuit, observable: Observable, parameters: Parameters = (), **use: Unpack[Use]
) -> tuple[float, Reals]:
    """An expectation value and its derivatives, once.

    For a loop, make an Objective, whose keywords these are.
    """
    use.setdefault("evaluations", 1)
    return Objective(circuit, observable, **use).value_and_gradient(parameters)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sweep(Result):
    """Values and their errors are [row][observable], and `gradients` [row][observable][parameter]."""

    expectations: Reals
    standard_errors: Reals = field(repr=False)
    gradients: Reals | None

    def plot(self, axes: Any = None) -> Any:
        """Each expectation value against the row."""
        rows = np.arange(len(self.expectations))
        series = [(f"observable {k}", rows, values) for k, values in enumerate(self.expectations.T)]
        return _plots.lines(axes, "row", "expectation value", series, is_counted=True)


def sweep(
    circuit: AnyCircuit,
    observables: Iterable[Observable],
    points: ArrayLike,
    *,
    derivatives: bool = False,
    **use: Unpack[Use],
) -> Sweep:
    """Expectation values at each row of `points`, once.

    For a loop, make a Batch, whose keywords these are.
    """
    own = as_circuit(circuit)
    table = bound_rows(points, inputs_of(own))
    use.setdefault("evaluations", 1)
    use["gradient"] = derivatives
    batch = Batch(own, observables, len(table), **use)
    values, errors = batch.estimates(table)
    gradients = batch.jacobians(table)[1] if derivatives else None
    return Sweep(
        expectations=values,
        standard_errors=errors,
        gradients=gradients,
        backend=batch.backend,
        space=batch.space,
        warnings=batch.warnings,
    )


def fidelity_kernel(
    circuit: AnyCircuit,
    rows: ArrayLike,
    against: ArrayLike | None = None,
    *,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Reals:
    """The squared overlaps of the states that the rows make, as `ketwarp kernel` gives them.

    With `against`, such as the training data, the matrix has a column for each of its rows instead.
    """
    own = as_circuit(circuit)
    data = bound_rows(rows, inputs_of(own), "the rows")
    others = np.empty(0) if against is None else bound_rows(against, inputs_of(own), "against")
    if against is not None and len(others) == 0:
        raise ValueError("against has no rows")
    with working("kernel", progress) as bar:
        return _core.fidelity_kernel(own._native, data, others, native_options(options), bar).numpy()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Entanglement(Result):
    """In bits, for the one part or for each cut. `renyi` is [cut][order]. `schmidt` is there for one part."""

    entropies: Reals
    renyi: Reals = field(repr=False)
    resolutions: Reals = field(repr=False)
    schmidt: Reals | None = None

    def plot(self, axes: Any = None) -> Any:
        """The Schmidt values above the resolution, or the entropy at each cut."""
        if self.schmidt is None:
            series = [("", np.arange(1, len(self.entropies) + 1), self.entropies)]
            return _plots.lines(
                axes, "qubits below the cut", "entropy in bits", series, is_counted=True, marker="o"
            )
        values = self.schmidt[self.schmidt > self.resolutions[0]]
        return _plots.lines(
            axes,
            "index",
            "Schmidt value",
            [("", np.arange(len(values)), values)],
            is_counted=True,
            log=True,
            marker="o",
        )


def entropy(
    circuit: AnyCircuit,
    parameters: Parameters = (),
    *,
    part: Sequence[int] | None = None,
    renyi: Sequence[float] = (),
    method: Literal["auto", "svd", "gram"] = "auto",
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Entanglement:
    """Between `part` and the rest, or across every cut, as `ketwarp entropy` measures it."""
    given = {"part": part, "renyi": renyi, "method": method}
    with working("entropy", progress) as bar:
        return Entanglement(
            **emitted(_core.entropy(*with_values(circuit, parameters), given, native_options(options), bar))
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PlanSummary(Result):
    """What a circuit would take, with the command's fields."""

    active_qubits: int
    gates: int
    passes: int
    bytes: int
    estimated_seconds: float
    space_note: str
    parts: int
    cones: int
    widest_qubits: int
    widest: str = field(repr=False)
    one_shot: bool = field(repr=False)
    partial: bool = field(repr=False)
    exchanges: int = field(repr=False)
    bytes_sent: int = field(repr=False)


def plan(
    circuit: AnyCircuit,
    *,
    observables: Iterable[Observable] = (),
    noise: NoiseModel | None = None,
    ranks: int | None = None,
    link_bandwidth: float | None = None,
    **options: Unpack[Options],
) -> PlanSummary:
    """As `ketwarp plan`. It allocates no state."""
    given = {"ranks": ranks, "link_bandwidth": link_bandwidth}
    sums = native_observables(observables)
    model, _ = native_noise(noise, "trajectories")
    return PlanSummary(**_core.plan(native_circuit(circuit), sums, model, given, native_options(options)))
