import functools

import pennylane as qml
import pytest
from qiskit import QuantumCircuit

import ketwarp as kw
from ketwarp._frameworks import plans
from ketwarp.pennylane import Device
from ketwarp.qiskit import EstimatorV2


@pytest.fixture(autouse=True)
def doubtful_batches(monkeypatch: pytest.MonkeyPatch) -> None:
    """Only a GPU gives the adapters' plans a reason to warn, so this lends them one that any machine has."""
    noise = kw.NoiseModel().add(kw.Channel.depolarizing(0.1), after="swap")
    monkeypatch.setattr(plans, "Batch", functools.partial(kw.Batch, noise=noise, noise_method="density"))


def test_the_estimator_warns_at_the_callers_line() -> None:
    circuit = QuantumCircuit(1)
    circuit.x(0)
    with pytest.warns(UserWarning, match="no such gate") as caught:
        assert EstimatorV2().run([(circuit, "Z")]).result()[0].data.evs == pytest.approx(-1)
    assert [each.filename for each in caught] == [__file__]


def test_the_device_warns_at_the_callers_line() -> None:
    tape = qml.tape.QuantumScript([qml.X(0)], [qml.expval(qml.Z(0))])
    with pytest.warns(UserWarning, match="no such gate") as caught:
        assert qml.execute([tape], Device())[0] == pytest.approx(-1)
    assert [each.filename for each in caught] == [__file__]
