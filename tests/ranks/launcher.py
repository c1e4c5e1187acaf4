"""Runs the ketwarp program alone or under mpirun. scripts/test-ranks sets what mpirun needs."""

import json
import os
import subprocess
import time

from tests.interop.program import PROGRAM, ROOT

# A job that takes longer is taken to hang.
SECONDS = 120


def start(ranks, *arguments, shell="", environment=None):
    """`shell` is run by each rank before it becomes the program, with its number in $rank."""
    command = [PROGRAM, *map(str, arguments)]
    if shell:
        command = ["sh", "-c", f'rank=$OMPI_COMM_WORLD_RANK; {shell}; exec "$@"', "sh", *command]
    if ranks > 1:
        command = ["mpirun", "--oversubscribe", "-n", str(ranks), *command]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, cwd=ROOT, env=os.environ | (environment or {}), text=True, **pipes)


def finish(job, text=""):
    try:
        out, err = job.communicate(text, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        job.terminate()
        raise
    return subprocess.CompletedProcess(job.args, job.returncode, out, err)


def attempt(ranks, *arguments, text="", **settings):
    return finish(start(ranks, *arguments, **settings), text)


def results(ranks, *arguments, text=""):
    """The JSON, without the fields that differ from one launch to another."""
    outcome = attempt(ranks, *arguments, "--backend=cpu", "--json", text=text)
    assert outcome.returncode == 0, outcome.stderr
    found = json.loads(outcome.stdout)
    assert found.pop("ranks", 1) == ranks
    del found["seconds"]
    return found


def wait_for(job, condition):
    deadline = time.monotonic() + SECONDS
    while not condition():
        if job.poll() is not None or time.monotonic() > deadline:
            job.terminate()
            raise AssertionError(finish(job))
        time.sleep(0.01)


def layers(qubits, count=2, angle="0.1"):
    """A circuit that mixes every qubit in each layer. It has the parameter `a`, if `angle` names that."""
    lines = [
        'OPENQASM 3.0;\ninclude "stdgates.inc";',
        "input float a;" * ("a" in angle),
        f"qubit[{qubits}] q;",
    ]
    for layer in range(count):
        lines += [f"ry({angle} * {1 + q + layer}) q[{q}]; t q[{q}];" for q in range(qubits)]
        lines += [f"cx q[{q}], q[{(q + 1) % qubits}];" for q in range(qubits)]
    return "\n".join(lines) + "\n"
