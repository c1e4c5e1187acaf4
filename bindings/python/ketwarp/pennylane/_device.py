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
from ._dynamic import is_dynamic, run_dynamic
from ._expectations import Expectations, evaluate, values_alone
from ._preprocessing import pipeline
from ._reader import is_differentiable, is_pauli_expectation, opens_with_amplitudes
from ._shifts import parameter_shift, suits_shifts
from ._simulation import Simulation, suits_batch
from ._tracing import traced_in, with_plain_constants

_ADJOINT = ("adjoint", "device")
_OWN_METHODS = ("best", "backprop", *_ADJOINT)
_MCM_METHODS = (None, "deferred", "one-shot", "tree-traversal", "device")


@simulator_tracking
@single_tape_support
class Device(qml.devices.Device):  # type: ignore[misc]
    """`qml.device("ketwarp.qubit")`: a simulator with derivatives, broadcasting and noise.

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
        if config.mcm_config.mcm_method not in _MCM_METHODS:
            raise DeviceError(
                f"mcm_method {config.mcm_config.mcm_method} is not supported on {self.name}: leave it out"
            )
        is_shifted = config.gradient_method is qml.gradients.param_shift
        if is_shifted and (circuit is None or circuit.shots or suits_shifts(circuit)):
            return replace(config, gradient_method=parameter_shift)
        if not is_shifted and config.gradient_method not in _OWN_METHODS:
            return config
        # Under any other name PennyLane splits batches, and takes second derivatives to be 0. The adjoint
        # method still runs, as the derivative of an operation in the user's framework.
        return replace(config, gradient_method="backprop", use_device_gradient=True)

    def preprocess_transforms(self, execution_config: ExecutionConfig | None = None) -> Any:
        by_backprop = execution_config is not None and execution_config.gradient_method == "backprop"
        return pipeline(self.wires, self.name, by_backprop)

    def supports_derivatives(
        self, execution_config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> bool:
        if execution_config is None:
            return True
        method = execution_config.gradient_method
        if method not in _OWN_METHODS or circuit is None:
            return method in _OWN_METHODS
        return not circuit.shots and (
            method not in _ADJOINT or all(map(is_differentiable, circuit.measurements))
        )

    def supports_vjp(
        self, execution_config: ExecutionConfig | None = None, circuit: QuantumScript | None = None
    ) -> bool:
        return self.supports_derivatives(execution_config, circuit)

    def execute(
        self, circuits: Sequence[QuantumScript], execution_config: ExecutionConfig | None = None
    ) -> Any:
        config = execution_config or ExecutionConfig()
        circuits = list(map(with_plain_constants, circuits))
        batched = {place: Expectations(tape) for place, tape in enumerate(circuits) if _joins_others(tape)}
        with self._plans.lock:
            found = evaluate(list(batched.values()), self._plans, self._options, False, values_alone)
        known = {
            place: tape.result(each[0]) for (place, tape), each in zip(batched.items(), found, strict=True)
        }
        results = tuple(
            known[k] if k in known else self._run(tape, config) for k, tape in enumerate(circuits)
        )
        return _in_interface(results, config.interface) if config.gradient_method == "backprop" else results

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

    def _run(self, tape: QuantumScript, config: ExecutionConfig) -> Any:
        traced = bool(traced_in(tape))
        if tape.shots and traced:
            raise DeviceError(
                "shots have no derivative by backpropagation; run this circuit by itself, or without shots"
            )
        if is_dynamic(tape):
            # A compiled function needs to know the shapes of its results.
            fills_shots = (
                config.mcm_config.postselect_mode == "fill-shots"
                or config.interface == qml.math.Interface.JAX_JIT
            )
            with self._plans.lock:
                return run_dynamic(tape, self._plans, self._options, self._rng, fills_shots)
        simulation = Simulation(tape, self._plans, self._options)
        if tape.shots:
            return simulation.sampled(self._rng)
        with qml.QueuingManager.stop_recording():
            return simulation.exact(traced)


def _joins_others(tape: QuantumScript) -> bool:
    """Whether it can share a batch with the tapes that differ from it only in angles."""
    return (
        not traced_in(tape)
        and all(map(is_pauli_expectation, tape.measurements))
        and not opens_with_amplitudes(tape)
        and suits_batch(tape)
    )


def _in_interface(result: Any, interface: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(_in_interface(each, interface) for each in result)
    like = qml.math.Interface(interface).get_like()
    is_plain = isinstance(result, np.ndarray | np.generic)
    return qml.math.asarray(result, like=like) if is_plain and like not in (None, "numpy") else result
