"""Keeps the plans of the recipes that were last run."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from .. import Batch, Circuit, Options, Plan, State
from .._arguments import Complexes, Reals
from .._noise import NoiseMethod
from .._objectives import Use
from .._training.operation import Model
from .recipes import Recipe, Terms, to_pauli_sum

MOST_WHOLE_QUBITS = 20  # Beyond these, adapters take the calls that can do without a whole state.
MOST_PLANS = 32
MOST_BYTES = 2 << 30  # A plan that takes more is kept alone.

_STEP_BYTES = 1024
_MOST_BATCH_BYTES = 2 << 30  # What a GPU holds of a batch at a time.
# Between a single call, which repays no planning, and a long optimisation.
_EXPECTED_CALLS = 100

_Made = TypeVar("_Made")


class CacheInfo(NamedTuple):
    """How many runs found their plan, how many had to make it, and how many plans are kept."""

    hits: int
    misses: int
    plans: int


class Outputs(NamedTuple):
    """What a model gives: one of these."""

    observables: tuple[Terms, ...] = ()
    probabilities: tuple[int, ...] = ()
    state: bool = False


class Runner:
    """A plan, and the state that it runs on."""

    def __init__(self, recipe: Recipe, options: Options) -> None:
        self._plan = Plan(recipe.to_circuit(), **options)
        self._state = self._plan.new_state()

    def run(self, angles: Reals, start: Complexes | None) -> State:
        """The state is the caller's until the next run."""
        state = self._state.reset() if start is None else self._state.assign(start)
        return state.apply(self._plan, angles)


class Plans:
    """Drops the plans that were least recently used. Hold `lock` while using one."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._kept: dict[Hashable, tuple[Any, int]] = {}
        self._constants: dict[int, tuple[float | None, ...]] = {}
        self._hits = 0
        self._misses = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty, since a plan belongs to a device of this process."""
        return Plans, ()

    def info(self) -> CacheInfo:
        return CacheInfo(self._hits, self._misses, len(self._kept))

    def with_constants(self, recipe: Recipe, numbers: tuple[float | None, ...]) -> Recipe:
        """Constant gates fuse, so `numbers` are built in, unless these gates have been seen with others."""
        if numbers.count(None) == len(numbers):
            return recipe
        key = hash(recipe)  # A collision only leaves numbers out.
        constants = numbers if self._constants.pop(key, numbers) == numbers else ()
        self._constants[key] = constants
        if len(self._constants) > MOST_PLANS:
            del self._constants[next(iter(self._constants))]
        return recipe._replace(constants=constants)

    def circuit(self, recipe: Recipe) -> Circuit:
        return self._find(recipe, recipe, 0, recipe.to_circuit)

    def runner(self, recipe: Recipe, options: Options) -> Runner:
        key = (recipe, *options.items())
        return self._find(key, recipe, _state_bytes(recipe, options), lambda: Runner(recipe, options))

    def batch(
        self,
        recipe: Recipe,
        observables: Sequence[Terms],
        rows: int,
        options: Options,
        gradient: bool = False,
    ) -> Batch:
        """It runs a noisy recipe as a density matrix."""
        rows = _planned_rows(rows)

        def make() -> Batch:
            sums = [to_pauli_sum(terms) for terms in observables]
            return Batch(recipe.to_circuit(), sums, rows, **_use(recipe, options, gradient))

        key = (recipe, tuple(observables), rows, gradient, *options.items())
        return self._find(key, recipe, _batch_bytes(recipe, options, rows, gradient), make)

    def model(
        self,
        recipe: Recipe,
        inputs: tuple[int, ...],
        amplitudes: bool,
        outputs: Outputs,
        rows: int,
        options: Options,
        gradient: bool,
    ) -> Model:
        """Likewise. The `inputs` are columns of the table of angles. Using it takes no lock."""
        rows = _planned_rows(rows)

        def make() -> Model:
            circuit = recipe.to_circuit()
            parameters = circuit.parameters
            names = [parameters[column] for column in inputs]
            sums = [to_pauli_sum(terms) for terms in outputs.observables]
            use = _use(recipe, options, gradient)
            return Model(circuit, names, amplitudes, sums, outputs.probabilities, outputs.state, rows, **use)

        key = (recipe, inputs, amplitudes, outputs, rows, gradient, *options.items())
        return self._find(key, recipe, _batch_bytes(recipe, options, rows, gradient), make)

    def _find(self, key: Hashable, recipe: Recipe, size: int, make: Callable[[], _Made]) -> _Made:
        entry = self._kept.pop(key, None)
        if entry is None:
            size += _STEP_BYTES * len(recipe.steps)
            self._make_room(size)
            entry = (make(), size)
            self._misses += 1
        else:
            self._hits += 1
        self._kept[key] = entry
        found: _Made = entry[0]
        return found

    def _make_room(self, size: int) -> None:
        size += sum(held for _, held in self._kept.values())
        while self._kept and (len(self._kept) >= MOST_PLANS or size > MOST_BYTES):
            size -= self._kept.pop(next(iter(self._kept)))[1]


def checked_angles(table: Reals) -> Reals:
    if not np.isfinite(table).all():
        raise ValueError(f"a gate's angle must be finite, not {table[~np.isfinite(table)][0]}")
    return table


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 63))


def _planned_rows(rows: int) -> int:
    """Any number of rows runs on any plan, but a plan is tuned for about so many."""
    return 1 << 3 * round(rows.bit_length() / 3)


def _use(recipe: Recipe, options: Options, gradient: bool) -> Use:
    method: NoiseMethod = "density" if recipe.is_noisy else "trajectories"
    use = Use(gradient=gradient, evaluations=_EXPECTED_CALLS, noise_method=method)
    return cast(Use, {**use, **options})


def _batch_bytes(recipe: Recipe, options: Options, rows: int, gradient: bool) -> int:
    one_row = _state_bytes(recipe, options) * (2 if gradient else 1)
    one_row <<= recipe.qubits if recipe.is_noisy else 0
    return max(one_row, min(rows * one_row, _MOST_BATCH_BYTES))


def _state_bytes(recipe: Recipe, options: Options) -> int:
    return (8 if options.get("precision") == "single" else 16) << recipe.qubits
