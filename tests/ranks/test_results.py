"""Under mpirun, each command gives what it gives alone, and gives it once."""

import json

import numpy as np
import pytest

from tests.ranks.launcher import attempt, layers, results

SPREAD = "--distribute=state"
CHAIN = " + ".join(f"Z{q} Z{q + 1} + 0.7 X{q + 1}" for q in range(11))


def assert_close(found, expected, tolerance=1e-12):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    "command",
    [
        "sweep examples/feature_map.qasm --observable Z1 --points examples/samples.csv --param scale=1"
        " --derivatives --shots 100",
        "vqe --hamiltonian examples/h2.fcidump --ansatz hea --starts 5 --compare-exact",
        "run examples/teleport.qasm --noise examples/noise.json --shots 3000 --observable Z2",
        "qaoa examples/petersen.edges --depth 2",
    ],
    ids=lambda command: command.split()[0],
)
def test_a_batch_on_three_ranks_is_that_of_one_process(command):
    arguments = [*command.split(), "--seed=5"]
    assert results(3, *arguments) == results(1, *arguments)


def test_the_seed_reported_is_that_of_all_ranks():
    arguments = ["run", "examples/teleport.qasm", "--noise=examples/noise.json", "--shots=3000"]
    found = results(4, *arguments)
    assert found == results(1, *arguments, f"--seed={found['seed']}")


@pytest.mark.parametrize("ranks", [2, 4])
def test_a_spread_state_is_read_from_standard_input_saved_and_loaded(ranks, tmp_path):
    def run(ranks, *more):
        arguments = ["run", "-", SPREAD, "--observable", CHAIN, "--amplitude=4000", "--top=3", *more]
        return results(ranks, *arguments, text=layers(13))

    run(ranks, "--save-state", tmp_path / "spread.npy")
    run(1, "--save-state", tmp_path / "whole.npy")
    assert_close(np.load(tmp_path / "spread.npy"), np.load(tmp_path / "whole.npy"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["spread.npy", "whole.npy"]
    found, expected = (run(each, "--initial-state", tmp_path / "spread.npy") for each in (ranks, 1))
    assert_close(found["expectations"], expected["expectations"])
    assert_close(found["amplitudes"]["4000"], expected["amplitudes"]["4000"])
    assert found["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "field", "tolerance"),
    [
        (["gradient", "-", "--observable", CHAIN, "--param=a=0.3"], "value", 1e-12),
        (["vqe", "--circuit=-", "--hamiltonian", CHAIN, "--param=a=0.3"], "energy", 1e-9),
        (["exact", "--hamiltonian", CHAIN], "energy", 1e-9),
        (["evolve", "--hamiltonian", CHAIN, "--time=0.5", "--steps=2"], "expectations", 1e-9),
        (["qaoa", "examples/petersen.edges", "--depth=2"], "expected_cut", 1e-8),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_commands_work_on_a_spread_state(arguments, field, tolerance):
    found, expected = (
        results(each, *arguments, SPREAD, "--seed=1", text=layers(12, angle="a")) for each in (4, 1)
    )
    assert_close(found[field], expected[field], tolerance)


def test_only_the_first_rank_prints_and_writes(tmp_path):
    files = [f"--{option}" for option in ("log=log.csv", "plot=plot.svg", "checkpoint=search.ckpt")]
    arguments = ["vqe", "--hamiltonian=3 Z0 + 4 X0 X1", "--ansatz=hea", "--starts=3", "--resume", *files]
    outcome = attempt(2, *arguments, shell=f"mkdir {tmp_path}/$rank; cd {tmp_path}/$rank")
    assert outcome.returncode == 0, outcome.stderr
    assert outcome.stdout.count("back end on 2 ranks") == 1
    assert outcome.stderr.count("began afresh") == 1
    written = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.glob("*/*"))
    assert written == ["0/log.csv", "0/plot.svg", "0/search.ckpt"]


def test_a_command_without_shared_work_runs_once():
    arguments = ["convert", "examples/bell.qasm", "--to=qasm3"]
    outcome = attempt(2, *arguments)
    assert (outcome.returncode, outcome.stdout) == (0, attempt(1, *arguments).stdout)
    assert outcome.stderr.count("'convert' has no work") == 1


def test_mpi_is_not_started_without_a_launcher():
    # With no such component MPI cannot start, as the launched run shows.
    settings = {"environment": {"OMPI_MCA_pml": "missing", "SLURM_NTASKS": "4", "SLURM_PROCID": "0"}}
    assert attempt(1, "run", "examples/bell.qasm", **settings).returncode == 0
    assert attempt(2, "run", "examples/bell.qasm", **settings).returncode != 0


def test_ranks_can_be_told_to_work_apart():
    outcome = attempt(2, "run", "examples/bell.qasm", environment={"KETWARP_NO_MPI": "1"})
    assert (outcome.returncode, outcome.stdout.count("back end,")) == (0, 2)


def test_a_plan_for_a_cluster_runs_nothing():
    def plan(*options):
        outcome = attempt(1, "plan", "-", "--json", "--backend=gpu", *options, text=layers(50))
        assert outcome.returncode == 0, outcome.stderr
        return json.loads(outcome.stdout)

    slow, fast = (plan("--ranks=262144", f"--link-bandwidth={speed}") for speed in (10, 100))
    assert slow["ranks"] == 2**18
    assert 2**36 <= slow["bytes"] <= 1.05 * 2**36
    assert 0 < slow["bytes_sent"] <= slow["exchanges"] * 2**36
    saved = slow["bytes_sent"] * (1 / 10e9 - 1 / 100e9)
    assert slow["estimated_seconds"] - fast["estimated_seconds"] == pytest.approx(saved, rel=0.01)
