"""Expectation values."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from qiskit.primitives import BaseEstimatorV2, DataBin, EstimatorPubLike, PubResult
from qiskit.primitives.containers.estimator_pub import EstimatorPub

from .. import Circuit, PauliSum, plan, run_shots
from .._arguments import Reals
from .._frameworks.plans import MOST_WHOLE_QUBITS, draw_seed
from .._frameworks.recipes import Recipe, Step, Terms, nested, to_pauli_sum
from ._angles import angle_table
from ._primitive import FinishedJob, Primitive, PrimitiveOptions, Settings, metadata
from ._reader import NeedsValuesError, Reader

# Up to here a density matrix costs less than the usual 1,024 trajectories.
_FEWEST_DENSITY_QUBITS = 10
_MOST_DENSITY_QUBITS = 13  # 1 GiB


@dataclass
class EstimatorOptions(PrimitiveOptions):
    default_precision: float = 0.0


class _Request(NamedTuple):
    """Result k is observable `columns[k]` at the angles `table[rows[k]]`."""

    table: Reals
    observables: list[Terms]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]

    def places_by_row(self) -> Iterable[tuple[Reals, NDArray[np.intp]]]:
        places = np.argsort(self.rows, kind="stable").reshape(len(self.table), -1)
        return zip(self.table, places, strict=True)


class EstimatorV2(Primitive, BaseEstimatorV2):  # type: ignore[misc]
    """Expectation values, with the arguments and results of Aer's EstimatorV2.

    `options` may hold `default_precision`, `backend_options` and `run_options`. As in Aer, a precision
    above 0 adds Gaussian noise of that standard deviation to the values.
    """

    _options: EstimatorOptions

    def __init__(self, *, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(EstimatorOptions(**options or {}))

    @property
    def options(self) -> EstimatorOptions:
        """They are read at each run."""
        return self._options

    @property
    def default_precision(self) -> float:
        """For a pub that names none, in a run that names none."""
        return self._options.default_precision

    def run(self, pubs: Iterable[EstimatorPubLike], *, precision: float | None = None) -> FinishedJob:
        """Returns when the job is finished. Its `result` raises what went wrong."""
        precision = self._options.default_precision if precision is None else precision
        coerced = [EstimatorPub.coerce(pub, precision) for pub in pubs]
        return self._submit(lambda settings: [self._run_pub(pub, settings) for pub in coerced])

    def _run_pub(self, pub: EstimatorPub, settings: Settings) -> PubResult:
        try:
            values, errors, backend = self._estimates(pub, settings)
        except NeedsValuesError:
            values, errors, backend = self._estimates_by_binding(pub, settings)
        evs = values.reshape(pub.shape)
        if pub.precision > 0:
            # As in Aer, the back end's seed does not fix this noise.
            rng = np.random.default_rng(self._options.run_options.get("seed_simulator"))
            evs = rng.normal(evs, pub.precision, pub.shape)
        stds = np.hypot(errors, pub.precision).reshape(pub.shape)
        return PubResult(
            DataBin(evs=evs, stds=stds, shape=pub.shape),
            metadata={"target_precision": pub.precision, **metadata(pub, backend)},
        )

    def _estimates(self, pub: EstimatorPub, settings: Settings) -> tuple[Reals, Reals, str | None]:
        """The values and their standard errors, flattened, and the back end that ran."""
        reader = Reader(pub.circuit, settings.noise)
        static = reader.without_measurements()
        measured = set()
        if reader.recipe.bits:
            measured = {step.qubits[0] for step in nested(reader.recipe.steps) if step.name == "measure"}
        request = _request(pub, reader, measured if static else set())
        zeros = np.zeros(len(request.rows))
        if len(zeros) == 0:
            return zeros, zeros, None
        if not static:
            return self._averaged(reader, measured, request, settings)
        values, backend = self._exact(static[0], reader, request, settings)
        return values, zeros, backend

    def _estimates_by_binding(self, pub: EstimatorPub, settings: Settings) -> tuple[Reals, Reals, str | None]:
        bindings = pub.parameter_values
        rows = np.broadcast_to(np.arange(bindings.size).reshape(bindings.shape), pub.shape).ravel()
        observables = np.broadcast_to(pub.observables.sparse_observables_array(), pub.shape).ravel()
        values, errors = np.empty((2, pub.size))
        backend = None
        for row, circuit in enumerate(bindings.bind_all(pub.circuit).flat):
            single = EstimatorPub.coerce((circuit, observables[rows == row].tolist()))
            values[rows == row], errors[rows == row], backend = self._estimates(single, settings)
        return values, errors, backend

    def _exact(
        self, recipe: Recipe, reader: Reader, request: _Request, settings: Settings
    ) -> tuple[Reals, str]:
        table, observables, rows, columns = request
        recipe = self._plans.with_constants(recipe, reader.numbers)
        # A batch starts from zero, and takes every observable at every row.
        is_dense = len(table) * len(observables) <= 4 * len(rows)
        if reader.start is None and (is_dense or recipe.qubits > MOST_WHOLE_QUBITS):
            batch = self._plans.batch(recipe, observables, len(table), settings.engine)
            return batch.values(table)[rows, columns], batch.backend
        runner = self._plans.runner(recipe, settings.engine)
        sums = [to_pauli_sum(terms) for terms in observables]
        values = np.empty(len(rows))
        for angles, places in request.places_by_row():
            state = runner.run(angles, reader.start)
            values[places] = state.expectations([sums[column] for column in columns[places]])
        return values, state.backend

    def _averaged(
        self, reader: Reader, measured: Set[int], request: _Request, settings: Settings
    ) -> tuple[Reals, Reals, str]:
        recipe = self._plans.with_constants(reader.recipe, reader.numbers)
        # The engine ignores a measurement that nothing follows, and Aer does not.
        flips = tuple(Step("x", (qubit,)) for qubit in sorted(measured))
        circuit = self._plans.circuit(recipe._replace(steps=recipe.steps + flips + flips))
        sums = [to_pauli_sum(terms) for terms in request.observables]
        has_branches = any(step.name in ("if", "while") for step in recipe.steps)
        is_exact = not has_branches and (
            settings.method == "density_matrix"
            or (settings.method == "automatic" and _is_narrow(reader.used_qubits, circuit, sums, settings))
        )
        readout = settings.noise.readout(reader.physical) if settings.noise and has_branches else None

        rng = np.random.default_rng(settings.seed)
        values, errors = np.empty((2, len(request.rows)))
        for angles, places in request.places_by_row():
            found = run_shots(
                circuit,
                angles,
                shots=settings.shots,
                seed=draw_seed(rng),
                counts=False,
                observables=[sums[column] for column in request.columns[places]],
                noise=readout,
                noise_method="density" if is_exact else "trajectories",
                initial_state=reader.start,
                **settings.engine,
            )
            values[places], errors[places] = found.expectations, found.standard_errors
        return values, errors, found.backend


def _is_narrow(qubits: int, circuit: Circuit, observables: list[PauliSum], settings: Settings) -> bool:
    """Whether density matrices, of 2^n states each, cost about as little as the shots. Light cones count."""
    most = min(max(settings.shots.bit_length() - 1, _FEWEST_DENSITY_QUBITS), _MOST_DENSITY_QUBITS)
    if qubits <= most or qubits <= MOST_WHOLE_QUBITS:
        return qubits <= most
    try:
        summary = plan(circuit, observables=observables, **settings.engine)
    except MemoryError:
        return False  # Shots may yet do without some qubits, or will say why not.
    return bool(summary.widest) and summary.widest_qubits <= most


def _request(pub: EstimatorPub, reader: Reader, measured: Set[int]) -> _Request:
    table = angle_table(reader.angles, pub)
    distinct: dict[Terms, int] = {}
    columns = [
        distinct.setdefault(_terms(observable, reader.physical, measured), len(distinct))
        for observable in pub.observables.sparse_observables_array().flat
    ]
    row_grid, column_grid = np.broadcast_arrays(
        np.arange(len(table)).reshape(pub.parameter_values.shape),
        np.array(columns, np.intp).reshape(pub.observables.shape),
    )
    return _Request(table, list(distinct), row_grid.ravel(), column_grid.ravel())


def _terms(observable: Any, physical: Sequence[int], measured: Set[int]) -> Terms:
    """An idle qubit has Z = 1. X and Y average to 0 on it, and on a qubit that has been measured."""
    qubit_of = {number: qubit for qubit, number in enumerate(physical)}
    terms = []
    for word, numbers, weight in observable.as_paulis().to_sparse_list():
        factors = []
        for letter, number in zip(word, numbers, strict=True):
            qubit = qubit_of.get(number)
            if letter != "Z" and (qubit is None or qubit in measured):
                break
            if qubit is not None:
                factors.append(f"{letter}{qubit}")
        else:
            terms.append((" ".join(factors), weight.real))
    return tuple(terms)
