"""Whatever goes wrong ends the whole job, with one message."""

import json
import os
import signal

import pytest

from tests.ranks.launcher import attempt, finish, layers, results, start, wait_for

BELL = "examples/bell.qasm"


def assert_fails(outcome, status, words):
    """mpirun adds a report of its own, after ketwarp's."""
    assert (outcome.returncode, outcome.stdout) == (status, ""), outcome.stderr
    assert words in outcome.stderr.splitlines()[0]
    assert outcome.stderr.count(words) == 1


@pytest.mark.parametrize(
    ("ranks", "arguments", "words"),
    [
        (4, ["run", "-"], "-:2:1: "),
        (4, ["run", "missing.qasm"], "ketwarp: cannot read 'missing.qasm'"),
        (2, ["run", BELL, "--distribute=rows"], "is not one of auto, state, batch"),
        (2, ["run", BELL, "--plot=missing/counts.svg"], "cannot write"),
        (2, ["entropy", BELL, "--distribute=state"], "'entropy' does not work on a state that is spread"),
        (3, ["run", BELL, "--distribute=state"], "power of"),
        (1, ["plan", BELL, "--ranks=6"], "power of"),
        (1, ["plan", BELL, "--link-bandwidth=10"], "needs --ranks"),
    ],
)
def test_bad_input(ranks, arguments, words):
    assert_fails(attempt(ranks, *arguments, text="OPENQASM 3.0;\nnonsense q;\n"), 2, words)


def test_ranks_with_different_arguments():
    assert_fails(attempt(2, "run", BELL, shell='set -- "$@" --seed=$rank'), 2, "their arguments differ")


def test_a_launcher_that_mpi_does_not_know():
    outcome = attempt(1, "run", BELL, environment={"PMI_RANK": "0", "PMI_SIZE": "2"})
    assert_fails(outcome, 2, "MPI does not join them")


def test_a_file_that_some_ranks_lack_while_the_others_wait(tmp_path):
    for rank in range(4):
        (tmp_path / str(rank)).mkdir()
    for rank in range(2):
        (tmp_path / str(rank) / "gates.inc").write_text("gate flip a { U(pi, 0, pi) a; }\n")
    circuit = 'OPENQASM 3.0;\ninclude "gates.inc";\nqubit q;\nflip q;\n'
    outcome = attempt(
        4, "run", "-", "--shots=9", "--include-path=.", text=circuit, shell=f"cd {tmp_path}/$rank"
    )
    assert_fails(outcome, 2, "-:2:")
    assert outcome.stderr.count("that was on rank") == 1


def test_a_state_too_large_for_all():
    assert_fails(attempt(4, "run", "-", "--backend=cpu", text=layers(45, 1)), 3, "45 qubits need")


@pytest.mark.parametrize(("distribution", "qubits"), [("state", 28), ("batch", 26)])
def test_too_little_memory_on_one_rank(distribution, qubits):
    arguments = ["run", "-", "--backend=cpu", f"--distribute={distribution}"]
    outcome = attempt(4, *arguments, text=layers(qubits, 1), shell="[ $rank != 2 ] || ulimit -v 1000000")
    assert_fails(outcome, 3, f"{qubits} qubits need 1 GiB on each of 4 ranks")


SEARCH = ["vqe", "--hamiltonian=examples/lih.pauli", "--ansatz=hea", "--optimizer=adam", "--seed=3"]


def signal_a_search(folder, number, *options):
    """Sends the signal to rank 1 of 2, once a search that would not end has saved a few times."""
    checkpoint = folder / "search.ckpt"
    endless = ["--backend=cpu", "--json", "--tolerance=0", "--max-iterations=1000000"]
    job = start(
        2, *SEARCH, *endless, *options, "--checkpoint", checkpoint, shell=f"echo $$ >{folder}/$rank.pid"
    )
    wait_for(job, lambda: checkpoint.exists() and checkpoint.stat().st_size > 10_000)
    os.kill(int((folder / "1.pid").read_text()), number)
    return finish(job), checkpoint


@pytest.mark.parametrize(
    ("options", "tolerance"), [(["--starts=3"], 0), (["--distribute=state"], 1e-9)], ids=["batch", "state"]
)
def test_a_rank_that_dies_leaves_a_checkpoint_for_more_ranks(tmp_path, options, tolerance):
    outcome, checkpoint = signal_a_search(tmp_path, signal.SIGKILL, *options)
    assert (outcome.returncode, outcome.stdout) == (128 + signal.SIGKILL, "")
    assert outcome.stderr.count("rank 1") == 1

    # The first iterations are answered from the record, which would otherwise grow.
    search = [*SEARCH, *options, "--tolerance=0"]
    recorded = checkpoint.read_bytes()
    results(4, *search, "--max-iterations=2", "--checkpoint", checkpoint, "--resume")
    assert checkpoint.read_bytes() == recorded
    # An iteration takes over 500 bytes, so this goes past the record's end.
    limit = f"--max-iterations={len(recorded) // 500 + 5}"
    resumed = results(4, *search, limit, "--checkpoint", checkpoint, "--resume")
    assert checkpoint.stat().st_size > len(recorded)
    assert resumed["energy"] == pytest.approx(results(1, *search, limit)["energy"], rel=0, abs=tolerance)


def test_an_interrupt_of_one_rank_stops_the_search_of_all(tmp_path):
    outcome, _ = signal_a_search(tmp_path, signal.SIGINT, "--starts=3")
    assert outcome.returncode == 130
    assert json.loads(outcome.stdout)["stop_reason"] == "interrupted"
