import warnings

import pytest

import ketwarp as kw


def after(name: str) -> kw.NoiseModel:
    return kw.NoiseModel().add(kw.Channel.depolarizing(0.1), after=name)


def test_an_evaluator_warns_once_at_the_callers_line() -> None:
    circuit = kw.Circuit(1).gate("h", [0])
    with warnings.catch_warnings(record=True, action="always") as caught:
        objective = kw.Objective(circuit, "X0", noise=after("cx"))
        batch = kw.Batch(circuit, ["X0"], rows=1, noise=after("cx"))
        assert objective() == pytest.approx(1)
        assert batch.values([[]])[0, 0] == pytest.approx(1)
    assert [each.filename for each in caught] == [__file__] * 2
    assert objective.warnings == [str(caught[0].message)]
    assert "'cx', but no such gate" in objective.warnings[0]


def test_a_warning_may_be_an_error() -> None:
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="no such gate"):
        kw.Objective(kw.Circuit(1), "Z0", noise=after("cx"))


def test_noise_after_no_gate_at_all_is_an_error() -> None:
    circuit, noise = kw.Circuit(1).gate("h", [0]), after("hadamrd")
    with pytest.raises(ValueError, match=r"'hadamrd'.*did you mean 'h'"):
        kw.Objective(circuit, "X0", noise=noise)
    with pytest.raises(ValueError, match="hadamrd"):
        kw.Batch(circuit, ["X0"], rows=1, noise=noise, noise_method="density")
    with pytest.raises(ValueError, match="hadamrd"):
        kw.run_shots(circuit, noise=noise)


def test_the_readers_of_observables_warn() -> None:
    with pytest.warns(UserWarning, match="<observable>:1:1: .*title") as caught:
        assert kw.State(1).expectation("Ising model\n2 Z0") == 2
    assert [each.filename for each in caught] == [__file__]


def test_the_order_of_labels_reaches_the_reader() -> None:
    with warnings.catch_warnings(action="error"):
        assert kw.PauliSum("2 XZI", first_qubit="left").terms == [("X0 Z1", 2)]
        assert kw.PauliSum("2 XZI", first_qubit="right").terms == [("Z1 X2", 2)]


def test_the_spin_order_reaches_the_reader() -> None:
    one_level = "&FCI NORB=2,NELEC=2,MS2=0 &END\n-2.0 1 1 0 0\n0.0 0 0 0 0\n"
    for observable, down in (
        (kw.PauliSum(one_level), "Z1"),
        (kw.PauliSum(one_level, spin_order="blocked"), "Z2"),
    ):
        assert {name: weight for name, weight in observable.terms if weight} == {"": -2, "Z0": 1, down: 1}
