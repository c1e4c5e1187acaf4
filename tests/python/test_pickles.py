import copy
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pytest

import ketwarp as kw

Duplicate: TypeAlias = Callable[[Any], Any]


@pytest.fixture(params=[copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def duplicate(request: pytest.FixtureRequest) -> Any:
    return request.param


def noisy_z(circuit: kw.Circuit, noise: kw.NoiseModel) -> float:
    return kw.Objective(circuit, "Z0", noise=noise, noise_method="density", backend="cpu")()


def test_noise_still_follows_defined_gates_and_powers(duplicate: Duplicate, tmp_path: Path) -> None:
    (tmp_path / "own.inc").write_text("gate turn a { x a; }")
    (tmp_path / "main.qasm").write_text('include "own.inc"; qubit q; turn q; pow(2) @ y q;')
    circuit = kw.Circuit(1).append(kw.Circuit.read(tmp_path / "main.qasm")).gate("z", [0], power=0.3)
    (tmp_path / "own.inc").unlink()
    noise = kw.NoiseModel().add(kw.Channel.depolarizing(0.5), after=["turn", "y", "z"])
    assert noisy_z(duplicate(circuit), duplicate(noise)) == pytest.approx(-(0.5**3), abs=1e-12)


def test_programs_that_json_cannot_hold_survive(duplicate: Duplicate) -> None:
    circuit = kw.Circuit.parse(
        'qubit q; bit[3] c = "100"; def m(qubit r) -> bit { return measure r; } x q; c[1] = m(q);'
        "rx(pi * int(c[1])) q; c[0] = m(q);"
    )
    assert kw.run_shots(duplicate(circuit), shots=5).counts == {"110": 5}


def test_names_and_errors_stay_as_they_were(duplicate: Duplicate) -> None:
    circuit = kw.Circuit.parse("qubit q; bit c = measure q;\nx q;")
    circuit.append_if(
        circuit.add_register("my bits", 1), 0, kw.Circuit(1).gate("rx", [0], [circuit.parameter("a b")])
    )
    twin = duplicate(circuit)
    assert (twin.registers, twin.parameters) == (circuit.registers, ("a b",))
    with pytest.raises(NotImplementedError, match="<circuit>:2:1: "):
        twin.final_measurements()


def test_sums_and_readout_errors_survive_bit_for_bit(duplicate: Duplicate) -> None:
    observable = kw.PauliSum("0.1 Z0 + X63") + kw.PauliSum("0.2 Z0") - kw.PauliSum("X63")
    assert duplicate(observable).terms == [("Z0", 0.1 + 0.2), ("X63", 0)]
    channel = kw.Channel.thermal_relaxation(50, 70, 3)
    assert np.array_equal(duplicate(channel).kraus, channel.kraus)
    noise = duplicate(kw.NoiseModel().add_readout(1, 0, [1]))
    assert kw.run_shots(kw.Circuit(2).measure_all(), shots=5, noise=noise).counts == {"10": 5}


def test_a_pickle_of_another_release_is_refused() -> None:
    version = kw.__version__.encode()
    with pytest.raises(ValueError, match="was pickled by ketwarp"):
        pickle.loads(pickle.dumps(kw.Circuit(1)).replace(version, b"9" * len(version)))
