import importlib
import os

import numpy as np
import pytest

import ketwarp as kw


def missing(reason):
    if os.environ.get("KETWARP_REQUIRE_GPU"):
        pytest.fail(f"KETWARP_REQUIRE_GPU is set, but {reason}")
    pytest.skip(reason)


@pytest.fixture(scope="session")
def gpu():
    if len(kw.list_devices()) < 2:
        missing("there is no usable GPU")


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def gpu_library(gpu):
    def load(name):
        try:
            return importlib.import_module(name)
        except ImportError:
            missing(f"{name} is not installed")

    return load


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def layers():
    """Makes circuits in which every rotation has its own parameter."""

    def make(qubits, depth):
        circuit = kw.Circuit(qubits)
        for layer in range(depth):
            for qubit in range(qubits):
                for name in ("ry", "rz"):
                    circuit.gate(name, [qubit], [circuit.parameter(f"{name}_{layer}_{qubit}")])
            for qubit in range(qubits - 1):
                circuit.gate("cx", [qubit, qubit + 1])
        return circuit

    return make
