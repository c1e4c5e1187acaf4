"""Exact expectation values and their derivatives. Tapes that differ only in angles run as one batch."""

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
        return bare(self._rows(values.T))

    def jacobian(self, derivatives: Reals) -> Any:
        by_observable = np.moveaxis(self._trainable(derivatives), 0, -1)
        return bare([bare([np.asarray(each) for each in self._rows(rows)]) for rows in by_observable])

    def weights(self, cotangents: Any) -> Reals:
        weights = np.empty((len(self.table), len(self.observables)))
        listed = [cotangents] if len(self.observables) == 1 else cotangents
        for column, cotangent in zip(weights.T, listed, strict=True):
            column[:] = np.ravel(cotangent)
        return weights

    def product(self, products: Reals) -> tuple[Any, ...]:
        """The rows add up, but for a parameter that has a value in each."""
        pairs = zip(self.tape.get_parameters(), self._trainable(products).T, strict=True)
        is_batch = self.tape.batch_size is not None
        return tuple(
            rows if is_batch and np.shape(value) == rows.shape else np.full(np.shape(value), rows.sum())
            for value, rows in pairs
        )

    def _rows(self, array: Reals) -> list[Any]:
        return list(array[:, 0] if self.tape.batch_size is None else array)

    def _trainable(self, derivatives: Reals) -> Reals:
        """NaN stands for what is trainable but is no angle. Preprocessing leaves none that is traced."""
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
        inputs = [np.concatenate([tapes[place].table for place in places])]
        if weights is not None:
            inputs.append(np.concatenate([weights[place] for place in places]))
        arrays = call(plans.batch(recipe, observables, len(inputs[0]), options, gradient), *inputs)
        first = 0
        for place in places:
            end = first + len(tapes[place].table)
            results[place], first = [array[first:end] for array in arrays], end
    return results


def values_alone(batch: Batch, table: Reals) -> tuple[Reals]:
    return (batch.values(table),)


def bare(items: Sequence[Any]) -> Any:
    """PennyLane puts no tuple around a single item."""
    return items[0] if len(items) == 1 else tuple(items)
