"""Exact expectation values and their derivatives. Tapes that differ only in angles run as one batch."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pennylane.exceptions import DeviceError
from pennylane.tape import QuantumScript

from .. import Batch, Options
from .._arguments import Reals
from .._frameworks.plans import Plans
from .._frameworks.recipes import Recipe, Terms
from ._reader import Gates, is_differentiable, terms_of


class Expectations:
    """A tape that measures only expectation values. The arrays given to it have a row for each of its own."""

    def __init__(self, tape: QuantumScript) -> None:
        if tape.shots or not tape.measurements or not all(map(is_differentiable, tape.measurements)):
            raise DeviceError(f"the adjoint method is supported for exact expectation values, not for {tape}")
        standard = tape.map_to_standard_wires()
        gates = Gates(standard.operations, standard.num_wires)
        self.tape = tape
        self.recipe = gates.recipe
        self.observables = tuple(terms_of(each.obs, gates.qubit_of) for each in standard.measurements)
        self.table = gates.table(tape.batch_size or 1)
        self._columns = gates.columns

    def result(self, values: Reals) -> Any:
        return bare(self._rows(values[: len(self.table)].T))

    def jacobian(self, derivatives: Reals) -> Any:
        by_observable = np.moveaxis(self._trainable(derivatives), 0, -1)
        return bare([bare([np.asarray(each) for each in self._rows(rows)]) for rows in by_observable])

    def weights(self, cotangents: Any) -> Reals:
        """[..., row, observable]. JAX puts an axis in front, to get many products at once."""
        listed = [cotangents] if len(self.observables) == 1 else cotangents
        rows = () if self.tape.batch_size is None else (self.tape.batch_size,)
        weights = np.stack(np.broadcast_arrays(*listed, np.empty(rows))[:-1], axis=-1, dtype=np.float64)
        return weights if rows else weights[..., None, :]

    def product(self, products: Reals) -> tuple[Any, ...]:
        """The rows add up, but for a parameter that has a value in each."""
        by_parameter = np.moveaxis(self._trainable(products), -1, 0)
        results = []
        for value, rows in zip(self.tape.get_parameters(), by_parameter, strict=True):
            shape = np.shape(value)
            is_broadcast = shape == (self.tape.batch_size,)
            results.append(rows if is_broadcast else np.multiply.outer(rows.sum(axis=-1), np.ones(shape)))
        return tuple(results)

    def _rows(self, array: Reals) -> list[Any]:
        return list(array[:, 0] if self.tape.batch_size is None else array)

    def _trainable(self, derivatives: Reals) -> Reals:
        """NaN stands for what is trainable but is no angle."""
        known = self._columns
        columns = [known[k] if k < len(known) else None for k in self.tape.trainable_params]
        padded = np.concatenate([derivatives, np.full((*derivatives.shape[:-1], 1), np.nan)], axis=-1)
        return padded[..., [-1 if column is None else column for column in columns]]


def evaluate(
    tapes: Sequence[Expectations],
    plans: Plans,
    options: Options,
    gradient: bool,
    call: Callable[..., Sequence[Reals]],
    weights: Sequence[Reals] | None = None,
) -> list[Sequence[Reals]]:
    """For each tape, its rows of the arrays that `call(batch, table[, weights])` gives."""
    groups: dict[tuple[Recipe, tuple[Terms, ...]], list[int]] = {}
    for place, tape in enumerate(tapes):
        groups.setdefault((tape.recipe, tape.observables), []).append(place)

    results: list[Sequence[Reals]] = [()] * len(tapes)
    for (recipe, observables), places in groups.items():
        tables = [tapes[place].table for place in places]
        factors = []
        if weights is not None:
            tables = [np.tile(tapes[k].table, (math.prod(weights[k].shape[:-2]), 1)) for k in places]
            factors = [np.concatenate([weights[k].reshape(-1, len(observables)) for k in places])]
        points = np.concatenate(tables)
        arrays = call(plans.batch(recipe, observables, len(points), options, gradient), points, *factors)
        first = 0
        for place, table in zip(places, tables, strict=True):
            results[place] = [array[first : first + len(table)] for array in arrays]
            first += len(table)
    return results


def values_alone(batch: Batch, table: Reals) -> tuple[Reals]:
    return (batch.values(table),)


def bare(items: Sequence[Any]) -> Any:
    """PennyLane puts no tuple around a single item."""
    return items[0] if len(items) == 1 else tuple(items)
