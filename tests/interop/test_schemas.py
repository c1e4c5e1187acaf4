"""The JSON Schemas accept what ketwarp reads and writes, and refuse what it refuses."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from program import ROOT, attempt, ketwarp

SCHEMAS = {
    kind: Draft202012Validator(json.loads((ROOT / f"schemas/{kind}.schema.json").read_text()))
    for kind in ["circuit", "noise"]
}
EMPTY_CIRCUIT = {"format": 1, "qubits": 2, "registers": [{"name": "c", "size": 1}], "operations": []}


@pytest.mark.parametrize("kind", SCHEMAS)
def test_fixtures_and_examples_are_valid(kind):
    Draft202012Validator.check_schema(SCHEMAS[kind].schema)
    files = [*ROOT.glob(f"tests/fixtures/{kind}_format_*.json"), *ROOT.glob(f"examples/{kind}*.json")]
    texts = [file.read_text() for file in files]
    page = (ROOT / "docs" / {"circuit": "formats.md", "noise": "noise.md"}[kind]).read_text()
    texts += re.findall(r'```json\n(\{"format".*?)```', page, re.DOTALL)
    assert len(texts) >= 3
    for text in texts:
        SCHEMAS[kind].validate(json.loads(text))


@pytest.mark.parametrize(
    "file",
    [
        "examples/lih.hea.qasm",
        "examples/qclojure.json",
        "tests/fixtures/circuit_format_1.json",
        "tests/fixtures/circuit_format_1_dynamic.json",
        "tests/fixtures/pitfalls/modifiers-negctrl-inv-pow.qasm",
    ],
)
def test_converted_circuits_are_valid(file):
    SCHEMAS["circuit"].validate(json.loads(ketwarp("convert", (ROOT / file).read_text(), "--to=json")))


BAD_OPERATIONS = [
    {"qubits": [0]},
    {"gate": "h", "qubit": [0]},
    {"gate": "h", "qubits": [-1]},
    {"gate": "h", "qubits": [0.5]},
    {"gate": "cx", "qubits": [1, 1]},
    {"gate": "h", "qubits": [0], "inverse": 1},
    {"gate": "rx", "qubits": [0], "params": [None]},
    {"gate": "unitary", "qubits": [0], "matrix": [[[1, 0, 0], 0], [0, 1]]},
    {"gate": "pauli_rotation", "qubits": [0], "paulis": "Q", "params": [1]},
    {"gate": "excitation", "qubits": [0, 1], "ladder": "ZZ", "params": [1]},
    {"gate": "measure", "qubits": [0]},
    {"gate": "reset", "qubits": [0], "controls": [1]},
    {"gate": "channel", "qubits": [0], "kraus": []},
    {"gate": "if", "then": []},
    {"gate": "if", "condition": "c == 1", "then": [{"gate": "x", "qubits": 0}]},
    {"gate": "while", "condition": True, "body": []},
]


@pytest.mark.parametrize(
    "change",
    [
        {"format": 2},
        {"qubits": 0},
        {"extra": 1},
        {"parameters": ["a", "a"]},
        {"registers": [{"name": "c"}]},
        *({"operations": [operation]} for operation in BAD_OPERATIONS),
    ],
    ids=json.dumps,
)
def test_bad_circuits_fail_both(change):
    assert SCHEMAS["circuit"].is_valid(EMPTY_CIRCUIT)
    assert not SCHEMAS["circuit"].is_valid(EMPTY_CIRCUIT | change)
    outcome = attempt("run", json.dumps(EMPTY_CIRCUIT | change))
    assert outcome.returncode == 2
    assert outcome.stderr.startswith("-:1:")


BAD_CHANNELS = [
    {"kind": "depolarizing", "p": 0.1},
    {"after": [], "kind": "depolarizing", "p": 0.1},
    {"after": "h", "kind": "depolarising", "p": 0.1},
    {"after": "h", "kind": "depolarizing", "p": 1.4},
    {"after": "h", "kind": "amplitude_damping", "p": -0.1},
    {"after": "h", "kind": "phase_damping", "p": 0.1, "qubits": []},
    {"after": "h", "kind": "pauli", "p": 0.1},
    {"after": "h", "kind": "thermal_relaxation", "t1": 0, "t2": 1, "time": 1},
    {"after": "h", "kind": "kraus", "matrices": [[[1]]]},
]


@pytest.mark.parametrize(
    "change",
    [
        {"format": "1"},
        {"readout": [0.1]},
        {"readout": [{"p": [0.1, 2]}]},
        *({"channels": [channel]} for channel in BAD_CHANNELS),
    ],
    ids=json.dumps,
)
def test_bad_noise_models_fail_both(change, tmp_path):
    model = {"format": 1} | change
    assert not SCHEMAS["noise"].is_valid(model)
    file = tmp_path / "noise.json"
    file.write_text(json.dumps(model))
    outcome = attempt("run", json.dumps(EMPTY_CIRCUIT), f"--noise={file}")
    assert outcome.returncode == 2
    assert outcome.stderr.startswith(f"{file}:1:")
