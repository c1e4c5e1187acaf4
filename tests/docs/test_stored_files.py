"""Files that the program once wrote still open, as docs/compatibility.md promises. Never regenerate them."""

import json
import shutil

import numpy as np
import pytest

from tests.interop.program import ROOT

FIXTURES = ROOT / "tests/fixtures"


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-15), ("single", 1e-7)])
def test_a_state(precision, tolerance, shell):
    """Saved after `ry(1) q[0]; x q[1]; s q[0];`."""
    amplitudes = " ".join(f"--amplitude {index}" for index in range(4))
    command = f"ketwarp run - --initial-state '{FIXTURES}/state_{precision}.npy' {amplitudes} --json"
    found = json.loads(shell(command, "qubit[2] q;"))["amplitudes"]
    state = [complex(*found[str(index)]) for index in range(4)]
    np.testing.assert_allclose(state, [0, 0, np.cos(0.5), 1j * np.sin(0.5)], rtol=0, atol=tolerance)


def test_a_result_gives_its_parameters_and_keeps_its_fields(shell):
    path = FIXTURES / "result_format_1.json"
    stored = json.loads(path.read_text())
    search = "ketwarp vqe --hamiltonian examples/lih.fcidump --ansatz uccsd --compare-exact --json"
    again = json.loads(shell(f"{search} --params '{path}'"))
    assert again["iterations"] == 0
    assert again["energy"] == pytest.approx(stored["energy"], abs=1e-10)
    assert list(again["parameters"]) == list(stored["parameters"])
    assert again.keys() >= stored.keys()


@pytest.mark.parametrize(
    ("name", "search", "field"),
    [
        ("2", "vqe --hamiltonian examples/h2.fcidump --ansatz hea --layers 1 --starts 2", "energy"),
        ("1_adapt", "vqe --hamiltonian examples/lih.fcidump --ansatz adapt --max-excitations 3", "energy"),
        ("1_qaoa", "qaoa examples/petersen.edges --depth 2", "expected_cut"),
        ("1_single", "qaoa examples/petersen.edges --depth 3 --precision single", "expected_cut"),
        (
            "1_noisy",
            "vqe --hamiltonian 'Z0 + X0 X1' --circuit examples/rotation.qasm --noise examples/noise.json "
            "--method density --bounds=-2:2",
            "energy",
        ),
    ],
)
def test_a_checkpoint_is_replayed(name, search, field, shell, tmp_path):
    stored = FIXTURES / f"checkpoint_format_{name}.ckpt"
    copy = shutil.copyfile(stored, tmp_path / "saved.ckpt")
    before = copy.stat()
    resumed = json.loads(shell(f"ketwarp {search} --checkpoint saved.ckpt --resume --json"))
    after = copy.stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns), "it was simulated again"
    whole = json.loads(shell(f"ketwarp {search} --seed 1 --json"))
    assert resumed[field] == pytest.approx(whole[field], abs=1e-4 if "single" in search else 1e-8)
