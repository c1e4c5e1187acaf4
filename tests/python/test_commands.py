"""Holds each command against its Python function and its C function."""

import ctypes
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ketwarp as kw
from tests.python import c_library as c

EXAMPLES = Path(__file__).parents[2] / "examples"
LIH, PETERSEN, FEATURES = (EXAMPLES / name for name in ("lih.fcidump", "petersen.edges", "feature_map.qasm"))
NAMES = kw.Circuit.read(FEATURES).parameters
POINT = np.linspace(0.3, 1.2, len(NAMES))
ROWS = np.array([POINT, POINT[::-1], -POINT])
BOUND = [f"--param={name}={value!r}" for name, value in zip(NAMES, POINT.tolist(), strict=True)]


def output(*words):
    return subprocess.check_output(["ketwarp", *map(str, words)], text=True)


def command(*words, **settings):
    for name, value in settings.items():
        words += (f"--{name.replace('_', '-')}", *([] if value is True else [value]))
    return json.loads(output(*words, "--json"))


def options(**settings):
    return " ".join(f"{name}={'yes' if value is True else value}" for name, value in settings.items())


def assert_same(printed, python, result, field):
    assert np.size(printed) > 0
    np.testing.assert_allclose(np.ravel(python), np.ravel(printed), rtol=0, atol=1e-12, err_msg=field)
    np.testing.assert_allclose(c.numbers(result, field), np.ravel(printed), rtol=0, atol=1e-12, err_msg=field)


def assert_same_fields(printed, python, result, fields):
    for field in fields.split():
        values = list(printed[field].values()) if isinstance(printed[field], dict) else printed[field]
        assert_same(np.array(values, float), np.array(getattr(python, field), float), result, field)
    assert printed["space"] == python.space == c.text("result_text", result, "space")


@pytest.fixture(autouse=True)
def scope():
    opened = c.handle("scope_open")
    yield
    c.call("scope_close", opened)


@pytest.fixture
def circuit():
    return kw.Circuit.read(FEATURES)


@pytest.fixture
def in_c(scope):
    return c.handle("circuit_read", str(FEATURES), None)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(",".join(map(str, row)) for row in [NAMES, *ROWS.tolist()]))
    return path


def test_each_command_is_held_here():
    listed = re.findall(r"^  ([a-z]+)  ", output("--help"), re.MULTILINE)
    assert len(listed) > 10
    assert [name for name in listed if f"test_{name}" not in globals()] == []


@pytest.mark.parametrize("settings", [{}, {"shots": 100, "seed": 3, "top": 2}])
def test_run(circuit, in_c, settings):
    printed = command("run", FEATURES, *BOUND, observable="X0", **settings)
    found = kw.run(circuit, POINT, observables=["X0"], **settings)
    result = c.handle(
        "run", in_c, POINT, len(POINT), [c.handle("observable_parse", "X0")], 1, None, options(**settings)
    )
    assert_same_fields(printed, found, result, "expectations")
    counts = zip(c.text("result_text", result, "outcomes").split(), c.numbers(result, "counts"), strict=True)
    assert printed.get("counts", {}) == found.counts == dict(counts)
    assert {
        int(index): value for index, value in printed.get("probabilities", {}).items()
    } == found.probabilities


def test_verify(circuit, in_c):
    printed = command("verify", FEATURES, *BOUND, observable="X0", precision="single")
    found = kw.verify(circuit, POINT, observables=["X0"], precision="single")
    result = c.handle(
        "verify", in_c, POINT, len(POINT), [c.handle("observable_parse", "X0")], 1, "precision=single"
    )
    assert_same_fields(printed, found, result, "agrees tolerance max_error fidelity gradient_error")


def test_gradient(circuit, in_c):
    printed = command("gradient", FEATURES, *BOUND, observable="X0")
    value, gradient = kw.gradient(circuit, "X0", POINT)
    result = c.handle("gradient", in_c, POINT, len(POINT), c.handle("observable_parse", "X0"), None, None)
    assert_same(printed["value"], value, result, "value")
    assert_same(list(printed["gradient"].values()), gradient, result, "gradient")


@pytest.mark.parametrize("settings", [{"derivatives": True}, {"shots": 50, "seed": 2}])
def test_sweep(circuit, in_c, table, settings):
    printed = command("sweep", FEATURES, observable="X0", points=table, **settings)
    found = kw.sweep(circuit, ["X0"], ROWS, **settings)
    result = c.handle(
        "sweep", in_c, ROWS, len(ROWS), [c.handle("observable_parse", "X0")], 1, None, options(**settings)
    )
    assert_same_fields(
        printed, found, result, "expectations standard_errors" if "shots" in settings else "expectations"
    )
    if "derivatives" in settings:
        assert_same(
            [list(row[0].values()) for row in printed["gradients"]], found.gradients, result, "gradients"
        )


def test_kernel(circuit, in_c, table):
    result = c.handle("kernel", in_c, ROWS, len(ROWS), None, 0, None)
    assert_same(
        command("kernel", FEATURES, data=table)["kernel"], kw.fidelity_kernel(circuit, ROWS), result, "kernel"
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "settings",
    [
        {"ansatz": "uccsd"},
        {"ansatz": "uccsd", "spin": 2, "compare_exact": True},
        {"ansatz": "uccsd", "level": 1},
        {"ansatz": "adapt", "pool": "qubit", "max_excitations": 5},
        {"ansatz": "lucj", "layers": 1, "seed": 4, "max_iterations": 10},
        {
            "ansatz": "hea",
            "starts": 2,
            "seed": 4,
            "optimizer": "adam",
            "learning_rate": 0.1,
            "max_iterations": 5,
        },
        {"ansatz": "hea", "layers": 0, "seed": 4, "shots": 20, "max_iterations": 2},
    ],
)
def test_vqe(settings):
    printed = command("vqe", hamiltonian=LIH, **settings)
    found = kw.vqe(kw.Molecule.read(LIH), **settings)
    result = c.handle(
        "vqe", c.handle("observable_read", str(LIH)), None, None, None, None, 0, options(**settings)
    )
    assert_same_fields(
        printed, found, result, "energy parameters converged iterations evaluations spin_squared"
    )
    assert printed["stop_reason"] == found.stop_reason == c.text("result_text", result, "stop_reason")
    assert list(printed["parameters"]) == list(found.named_parameters)
    assert (
        printed["cx_count"]
        == found.cx_count
        == c.get(ctypes.c_int64, "circuit_cx_count", c.handle("result_circuit", result)).value
    )


def test_a_search_goes_on_from_an_earlier_result_and_saves_its_circuit(tmp_path):
    earlier, saved = tmp_path / "earlier.json", tmp_path / "found.qasm"
    earlier.write_text(json.dumps(command("vqe", hamiltonian=LIH, ansatz="adapt", max_excitations=3)))
    printed = command("vqe", hamiltonian=LIH, ansatz="adapt", params=earlier, save_circuit=saved)
    molecule, in_c = kw.Molecule.read(LIH), c.handle("observable_read", str(LIH))
    found = kw.vqe(molecule, "adapt", start=kw.vqe(molecule, "adapt", max_excitations=3))
    begun = c.handle("vqe", in_c, None, None, None, None, 0, "ansatz=adapt max_excitations=3")
    result = c.handle(
        "vqe", in_c, None, None, begun, None, 0, f'ansatz=adapt checkpoint="{tmp_path}/with a space"'
    )
    assert_same_fields(printed, found, result, "energy parameters evaluations")
    assert (tmp_path / "with a space").exists()
    state = c.handle("result_state", result, 0)
    assert c.get(ctypes.c_double, "state_expectation", state, in_c).value == pytest.approx(
        found.energy, abs=1e-12
    )
    assert kw.Objective(kw.Circuit.read(saved), molecule)() == pytest.approx(found.energy, abs=1e-12)

    command("vqe", hamiltonian=LIH, ansatz="uccsd", save_circuit=saved)
    saved.write_text("OPENQASM 3; // mine")
    with pytest.raises(subprocess.CalledProcessError):
        command("vqe", hamiltonian=LIH, ansatz="uccsd", save_circuit=saved)
    assert saved.read_text() == "OPENQASM 3; // mine"


@pytest.mark.parametrize(
    "settings", [{"seed": 1}, {"seed": 1, "depth": 2, "ones": 3, "mixer": "xy", "shots": 5}]
)
def test_qaoa(settings):
    printed = command("qaoa", PETERSEN, **settings)
    found = kw.qaoa(PETERSEN, **settings)
    result = c.handle(
        "qaoa", c.handle("observable_of_cut", PETERSEN.read_text(), None), options(maximize=True, **settings)
    )
    printed |= {name: printed[f"{name}_cut"] for name in ("expected", "best", "optimal")}
    assert_same_fields(
        printed, found, result, "expected best optimal optimal_probability parameters evaluations"
    )
    assert printed["best_bits"] == found.best_bits == c.text("result_text", result, "best_bits")


@pytest.mark.parametrize(
    "settings", [{}, {"count": 3, "spin": "any"}, {"electrons": 3, "spin_squared": 3.75}]
)
def test_exact(settings):
    printed = command("exact", hamiltonian=LIH, seed=1, **settings)["levels"]
    found = kw.exact(kw.PauliSum.read(LIH), seed=1, **settings)
    result = c.handle("exact", c.handle("observable_read", str(LIH)), options(seed=1, **settings))
    assert_same([level["energy"] for level in printed], found.energies, result, "energies")
    assert_same(
        [level["products"] for level in printed], [level.products for level in found], result, "products"
    )


@pytest.mark.parametrize(
    ("formula", "settings"),
    [(None, {}), (None, {"trotter": 2}), (None, {"imaginary": True, "steps": 3}), ("sin(t)", {})],
)
def test_evolve(formula, settings):
    if formula is None:
        printed = command("evolve", hamiltonian="Z0 Z1 + X0 + X1", time=2, **settings)
    else:
        printed = command("evolve", hamiltonian="Z0 Z1", drive="X0 + X1", by=formula, time=2, **settings)
    found = kw.time_series(None, ["Z0 Z1", ("X0 + X1", formula or 1)], 2, **settings)
    terms = [c.handle("observable_parse", text) for text in ("Z0 Z1", "X0 + X1")]
    result = c.handle("evolve", None, terms, [None, formula], 2, 2.0, None, 0, options(**settings))
    assert_same(
        [printed["initial_expectations"], *printed["expectations"]],
        found.expectations,
        result,
        "expectations",
    )
    assert_same([0, *printed["times"]], found.times, result, "times")
    assert printed["observables"] == found.observables


def test_entropy(circuit, in_c):
    printed = command("entropy", FEATURES, *BOUND, part=0, renyi=2)
    found = kw.entropy(circuit, POINT, part=[0], renyi=[2])
    result = c.handle("entropy", in_c, POINT, len(POINT), "part=0 renyi=2")
    assert_same_fields(printed | {"entropies": printed["entropy"]}, found, result, "entropies renyi schmidt")
    assert kw.simulate(circuit, POINT).entropy([0], order=2) == pytest.approx(printed["renyi"]["2"])


def test_plan(circuit, in_c):
    result = c.handle("plan", in_c, None, 0, None)
    assert_same_fields(
        command("plan", FEATURES), kw.plan(circuit), result, "gates passes bytes estimated_seconds"
    )


def test_convert(circuit, in_c):
    assert (
        output("convert", FEATURES, "--to", "qasm3")
        == circuit.to_text()
        == c.text("circuit_write", in_c, "qasm3")
    )


def test_draw(circuit, in_c):
    assert output("draw", FEATURES) == circuit.draw() == c.text("circuit_draw", in_c, None)


def test_devices():
    gpus = c.get(ctypes.c_int32, "device_count").value
    assert len(command("devices")["devices"]) == len(kw.list_devices()) == 1 + gpus


@pytest.mark.parametrize(
    "wrong", ["count=two", "count=-1", "electrons=1.5", "spin_order=up", "ansatz=uccsd", 'seed="1']
)
def test_c_refuses_wrong_options(wrong):
    with pytest.raises(RuntimeError, match="status 2"):
        c.handle("exact", c.handle("observable_parse", "Z0"), wrong)
