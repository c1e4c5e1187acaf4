"""The lowest states of a Hamiltonian: by a variational search, and exactly."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np

from . import _core, _plots
from ._arguments import Parameters, Reals, bound, by_element, checked, is_foreign, real
from ._arrays import native_array
from ._circuits import AnyCircuit, Circuit, as_circuit, inputs_of
from ._devices import Options, native_options
from ._noise import NoiseMethod, NoiseModel
from ._objectives import split_use
from ._observables import Observable, SpinOrder, native_hamiltonian
from ._searches import Callback, Search, SearchResult, ended, native_callback
from ._states import State, simulate
from ._workflow import emitted, take_options, working

Interval: TypeAlias = tuple[float | None, float | None]
Pool: TypeAlias = (
    Literal["uccsd", "generalized", "qubit"] | Iterable[str | tuple[Sequence[int], Sequence[int]]]
)


class Sector(TypedDict, total=False):
    """Which states are meant. By default they are a molecule's own, and "any" drops that."""

    electrons: int | Literal["any"]
    spin: int | Literal["any"]
    symmetry: int | Literal["any"]
    spin_order: SpinOrder


class _VqeKeywords(Options, Sector, Search, total=False):
    starts: int
    seed: int | None
    level: int
    layers: int
    reference: Sequence[int]
    compare_exact: bool
    pool_tolerance: float
    max_excitations: int


class _ExactKeywords(Options, Sector, total=False):
    spin_squared: float
    tolerance: float
    max_products: int
    seed: int | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Energy:
    energy: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class VqeResult(SearchResult, _Energy):
    """What `vqe` found.

    The `circuit`, at the `parameters`, makes the `state`. Other fields are the command's.
    """

    exact_energy: float | None = None
    parameters: Reals
    circuit: Circuit = field(repr=False)
    standard_error: float = field(repr=False)
    optimizer: str = field(repr=False)
    largest_derivative: float | None = field(default=None, repr=False)
    best_start: int = field(repr=False)
    start_energies: Reals = field(repr=False)
    lower_energies: Reals = field(repr=False)
    electrons: float = field(repr=False)
    spin_z: float | None = field(default=None, repr=False)
    spin_squared: float | None = field(default=None, repr=False)
    spin_order: SpinOrder | None = field(default=None, repr=False)
    reference: list[int] | None = field(default=None, repr=False)
    reference_energy: float | None = field(default=None, repr=False)
    pool_norm: float | None = field(default=None, repr=False)
    seed: int | None = field(default=None, repr=False)
    _options: Options = field(repr=False)

    @property
    def named_parameters(self) -> dict[str, float]:
        """The parameters by name."""
        return dict(zip(self.circuit.parameters, self.parameters.tolist(), strict=True))

    @property
    def cx_count(self) -> int:
        """That of the circuit."""
        return self.circuit.cx_count

    @cached_property
    def state(self) -> State:
        """Without any noise. It is made when it is first asked for."""
        return State._of(simulate(self.circuit, self.parameters, **self._options)._native, self.spin_order)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "state"}

    def plot(self, axes: Any = None) -> Any:
        """The energy against the iterations or, if the exact one is known, the distance from that."""
        starts, energies = self.history.T
        values = energies if self.exact_energy is None else abs(energies - self.exact_energy)
        series = [
            ("", np.arange(np.sum(starts == start)), values[starts == start]) for start in np.unique(starts)
        ]
        name = "energy" if self.exact_energy is None else "distance from the exact energy"
        return _plots.lines(
            axes, "iteration", name, series, is_counted=True, log=self.exact_energy is not None
        )


def vqe(
    hamiltonian: Observable,
    ansatz: Literal["uccsd", "adapt", "lucj", "hea"] | AnyCircuit,
    *,
    start: Parameters | VqeResult | Any = None,
    orthogonal_to: Iterable[State] = (),
    pool: Pool | None = None,
    bounds: Interval | Sequence[Interval] | None = None,
    shots: int = 0,
    noise: NoiseModel | None = None,
    noise_method: NoiseMethod = "trajectories",
    differentiation: Literal["auto", "parameter_shift"] = "auto",
    callback: Callback | None = None,
    progress: bool | None = None,
    **keywords: Unpack[_VqeKeywords],
) -> VqeResult:
    """Minimises the energy, as `ketwarp vqe` does. Ctrl-C ends it with the best result so far, and a warning.

    start: parameters, an earlier result, or for "uccsd" a CCSD of PySCF's.
    orthogonal_to: for an excited state. `level=k` finds the k lower states itself.
    pool: for "adapt": a name, or excitations such as ((0, 1), (4, 5)) or "q_0_1_4_5".
    bounds: (low, high) for all parameters, or one such for each.
    callback: gets a SearchPoint after each iteration, and ends the search by returning False.
    progress: whether to show a bar; by default, in a terminal or a notebook.

    Other keywords are those of Options, Sector and Search, and as the command's options: starts, seed, level,
    layers, reference, compare_exact, pool_tolerance and max_excitations.
    """
    options, given = take_options(keywords)
    circuit = None if isinstance(ansatz, str) else as_circuit(ansatz)
    if circuit is None:
        given["ansatz"] = ansatz
    if pool is not None:
        given |= {"pool": pool} if isinstance(pool, str) else {"excitations": _names_of(pool)}
    singles, doubles = _cluster_amplitudes(start)
    if start is not None and not singles:
        given |= _start_keywords(start, circuit)
    where, use = split_use(
        differentiation=differentiation,
        shots=shots,
        seed=0,
        noise=noise,
        noise_method=noise_method,
        **options,
    )
    if isinstance(orthogonal_to, State):
        raise TypeError("orthogonal_to must be a list of states, not a single one")
    lower = [checked(state, State)._native for state in orthogonal_to]
    with working("vqe", progress) as bar:
        report = _core.vqe(
            native_hamiltonian(hamiltonian),
            None if circuit is None else circuit._native,
            use,
            lower,
            _intervals(bounds),
            singles,
            doubles,
            given,
            where,
            native_callback(callback),
            bar,
        )
    report["circuit"] = Circuit._of(report["circuit"])
    options["backend"] = report["backend"]
    return VqeResult(**ended(report), _options=options)


def _names_of(pool: Iterable[Any]) -> list[str]:
    names = []
    for each in pool:
        match each:
            case str():
                names.append(each)
            case [source, target] if np.ndim(source) == np.ndim(target) == 1 and len(source) == len(target):
                names.append("_".join(map(str, ["t", *source, *target])))
            case _:
                raise TypeError(f"an excitation is a name or two lists of as many modes, not {each!r}")
    if not names:
        raise ValueError("the pool is empty")
    return names


def _start_keywords(start: Any, circuit: Circuit | None) -> dict[str, Any]:
    if isinstance(start, VqeResult):
        return {"named_start": start.named_parameters}
    if circuit is not None:
        return {"start": bound(start, inputs_of(circuit)).tolist()}
    if isinstance(start, Mapping) or is_foreign(start, "pandas", "Series"):
        return {"named_start": by_element(dict(start))}
    return {"start": np.asarray(start).tolist()}


def _cluster_amplitudes(start: Any) -> tuple[list[_core.Array], list[_core.Array]]:
    if not (hasattr(start, "t1") and hasattr(start, "t2")) or is_foreign(start, "pandas", "Series"):
        return [], []
    if start.t1 is None:
        raise ValueError("the CCSD has not run")
    singles, doubles = (
        (start.t1, start.t2) if isinstance(start.t1, tuple | list) else ([start.t1], [start.t2])
    )
    return list(map(native_array, singles)), list(map(native_array, doubles))


def _intervals(bounds: Any) -> list[tuple[float, float]]:
    if bounds is None:
        return []
    pairs = np.array(bounds, object)
    if pairs.ndim not in (1, 2) or pairs.shape[-1] != 2:
        raise TypeError(f"bounds must be (low, high), or one such for each parameter, not {bounds!r}")
    return [
        (
            -math.inf if low is None else real(low, "a bound"),
            math.inf if high is None else real(high, "a bound"),
        )
        for low, high in pairs.reshape(-1, 2)
    ]


@dataclass(frozen=True, eq=False)
class Level:
    """An eigenvalue lies at most `residual` from `energy`. `spin_squared` is there if it is conserved."""

    energy: float
    spin_squared: float | None
    converged: bool
    residual: float = field(repr=False)
    products: int = field(repr=False)
    state: State = field(repr=False)


class Levels(list[Level]):
    """What `exact` found, ascending. `warnings` have been emitted."""

    def __init__(self, levels: Iterable[Level] = (), seed: int = 0, warnings: Sequence[str] = ()) -> None:
        super().__init__(levels)
        self.seed = seed
        self.warnings = list(warnings)

    @property
    def energies(self) -> Reals:
        """Of all levels."""
        return np.array([level.energy for level in self])

    def plot(self, axes: Any = None) -> Any:
        """Each level's energy."""
        series = [("", np.arange(len(self)), self.energies)]
        return _plots.lines(
            axes, "level", "energy", series, is_counted=True, marker="_", markersize=24, linestyle=""
        )

    def __repr__(self) -> str:
        return f"Levels(energies={np.array2string(self.energies, precision=10, separator=', ', threshold=8)})"


def exact(
    hamiltonian: Observable,
    count: int = 1,
    *,
    progress: bool | None = None,
    **keywords: Unpack[_ExactKeywords],
) -> Levels:
    """The `count` lowest eigenvalues and their states, as `ketwarp exact` finds them.

    The keywords are those of Options and Sector, and as the command's options: spin_squared, tolerance,
    max_products and seed.
    """
    options, given = take_options(keywords)
    with working("exact", progress) as bar:
        report = emitted(
            _core.exact(
                native_hamiltonian(hamiltonian), given | {"count": count}, native_options(options), bar
            )
        )
    spins = report.get("spins_squared")
    levels = [
        Level(
            float(report["energies"][k]),
            None if spins is None else float(spins[k]),
            bool(report["levels_converged"][k]),
            float(report["residuals"][k]),
            int(report["products"][k]),
            State._of(state, report.get("spin_order")),
        )
        for k, state in enumerate(report["states"])
    ]
    return Levels(levels, report["seed"], report["warnings"])
