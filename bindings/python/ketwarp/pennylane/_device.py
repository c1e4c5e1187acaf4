"""The device."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pennylane as qml
from pennylane.devices import ExecutionConfig
from pennylane.devices.modifiers import simulator_tracking, single_tape_support
from pennylane.exceptions import DeviceError
from pennylane.tape import QuantumScript

from .. import Batch, Options
from .._devices import native_options
from .._frameworks.plans import CacheInfo, Plans
from ._expectations import Expectations, bare, evaluate, values_alone
from ._measuring import Exact, Sampled
from ._preprocessing import is_traced, pipeline, suits_adjoint
from ._reader import Gates, is_differentiable, is_pauli_expectation, opening_amplitudes, opens_with_amplitudes

_ADJOINT = ("adjoint", "best", "device")


@simulator_tracking
@single_tape_support
class Device(qml.devices.Device):  # type: ignore[misc]
    """`qml.device("ketwarp.qubit")`: a state vector with adjoint derivatives and parameter broadcasting.

    seed: of the shots; anything that `numpy.random.default_rng` takes. "global" draws it from NumPy's global
        generator, as `default.qubit` does.
    options: those of `ketwarp.Options`, such as `backend="gpu"` or `precision="single"`.
    """

    name = "ketwarp.qubit"

    def __init__(
        self, wires: Any = None, shots: Any = None, seed: Any = "global", **options: Unpack[Options]
    ) -> None:
        super().__init__(wires=wires, shots=shots)
        native_options(options)
        is_global = isinstance(seed, str) and seed == "global"
        self._rng = np.random.default_rng(np.random.randint(1 << 31) if is_global else seed)
        self._options = options
        self._plans = Plans()

    def cache_info(self) -> CacheInfo:
        """How many runs found their plan (`hits`) or made it (`misses`), and how many `plans` are kept."""
        return self._plans.info()

    def setup_execution_config(
        self, config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> ExecutionConfig:
        config = config or ExecutionConfig()
        if config.mcm_config.mcm_method not in (None, "deferred"):
            raise DeviceError(
                f"mcm_method {config.mcm_config.mcm_method} is not supported on {self.name}: use deferred"
            )
        changes: dict[str, Any] = {"mcm_config": replace(config.mcm_config, mcm_method="deferred")}
        if config.gradient_method in _ADJOINT:
            changes["gradient_method"] = "adjoint"
            if config.use_device_gradient is None:
                changes["use_device_gradient"] = True
            if config.use_device_jacobian_product is None:
                changes["use_device_jacobian_product"] = True
            if config.grad_on_execution is None:
                changes["grad_on_execution"] = circuit is not None and any(
                    map(is_traced, circuit.get_parameters(trainable_only=False))
                )
        return replace(config, **changes)

    def preprocess_transforms(self, execution_config: ExecutionConfig | None = None) -> Any:
        adjoint = execution_config is not None and execution_config.gradient_method in _ADJOINT
        return pipeline(adjoint, self.wires, self.name)

    def supports_derivatives(
        self, execution_config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> bool:
        if execution_config is None:
            return True
        is_first_order = (
            execution_config.gradient_method in _ADJOINT and execution_config.derivative_order == 1
        )
        return is_first_order and (circuit is None or suits_adjoint(circuit))

    def supports_vjp(
        self, execution_config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> bool:
        return self.supports_derivatives(execution_config, circuit)

    def execute(
        self, circuits: Sequence[QuantumScript], execution_config: ExecutionConfig | None = None
    ) -> Any:
        # The product that follows then finds its plan, even if only one state fits.
        gradient = execution_config is not None and bool(execution_config.use_device_jacobian_product)
        batched = {
            place: Expectations(tape) for place, tape in enumerate(circuits) if _suits_batch(tape, gradient)
        }
        with self._plans.lock:
            found = evaluate(list(batched.values()), self._plans, self._options, gradient, values_alone)
            results = {
                place: tape.result(each[0])
                for (place, tape), each in zip(batched.items(), found, strict=True)
            }
            return tuple(
                results[k] if k in results else self._simulate(tape) for k, tape in enumerate(circuits)
            )

    def compute_derivatives(
        self, circuits: Sequence[QuantumScript], execution_config: ExecutionConfig | None = None
    ) -> Any:
        return self._jacobians(circuits)[1]

    def execute_and_compute_derivatives(
        self, circuits: Sequence[QuantumScript], execution_config: ExecutionConfig | None = None
    ) -> Any:
        return self._jacobians(circuits)

    def compute_vjp(
        self,
        circuits: Sequence[QuantumScript],
        cotangents: Sequence[Any],
        execution_config: ExecutionConfig | None = None,
    ) -> Any:
        return self._products(circuits, cotangents)[1]

    def execute_and_compute_vjp(
        self,
        circuits: Sequence[QuantumScript],
        cotangents: Sequence[Any],
        execution_config: ExecutionConfig | None = None,
    ) -> Any:
        return self._products(circuits, cotangents)

    def _jacobians(self, circuits: Sequence[QuantumScript]) -> tuple[Any, Any]:
        tapes = [Expectations(tape) for tape in circuits]
        with self._plans.lock:
            found = evaluate(tapes, self._plans, self._options, True, Batch.jacobians)
        results, jacobians = [], []
        for tape, (values, derivatives) in zip(tapes, found, strict=True):
            results.append(tape.result(values))
            jacobians.append(tape.jacobian(derivatives))
        return tuple(results), tuple(jacobians)

    def _products(self, circuits: Sequence[QuantumScript], cotangents: Sequence[Any]) -> tuple[Any, Any]:
        tapes = [Expectations(tape) for tape in circuits]
        weights = [tape.weights(each) for tape, each in zip(tapes, cotangents, strict=True)]
        with self._plans.lock:
            found = evaluate(tapes, self._plans, self._options, True, Batch.vector_jacobian_products, weights)
        results, products = [], []
        for tape, factors, (values, rows) in zip(tapes, weights, found, strict=True):
            results.append(tape.result(values))
            products.append(tape.product(rows.reshape(*factors.shape[:-1], rows.shape[-1])))
        return tuple(results), tuple(products)

    def _simulate(self, tape: QuantumScript) -> Any:
        tape = tape.map_to_standard_wires()
        starts = opening_amplitudes(tape) if opens_with_amplitudes(tape) else None
        gates = Gates(tape.operations[0 if starts is None else 1 :], tape.num_wires)
        runner = self._plans.runner(gates.recipe, self._options)
        measure = Sampled(tape, self._rng) if tape.shots else Exact(tape, gates)
        rows = [
            measure(runner.run(angles, None if starts is None else starts[row]))
            for row, angles in enumerate(gates.table(tape.batch_size or 1))
        ]
        if tape.batch_size is None:
            return bare([bare(results) for results in rows[0]])
        by_shots = [zip(*results, strict=True) for results in zip(*rows, strict=True)]
        return bare([bare([_stacked(each) for each in results]) for results in by_shots])


def _suits_batch(tape: QuantumScript, gradient: bool) -> bool:
    return (
        not tape.shots
        and not opens_with_amplitudes(tape)
        and len(tape.measurements) > 0
        and all(map(is_differentiable if gradient else is_pauli_expectation, tape.measurements))
    )


def _stacked(rows: Sequence[Any]) -> Any:
    return list(rows) if isinstance(rows[0], dict) else np.stack(rows)
