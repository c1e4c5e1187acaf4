import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import ketwarp as kw

CPU = {"backend": "cpu", "threads": 1}


@contextmanager
def signal_from_another_thread(handler=signal.default_int_handler):
    """Sends SIGINT soon. The sender needs the GIL, and the handler must run inside a call into the module."""
    inside = []

    def handle(number, frame):
        inside.append("ketwarp" in frame.f_globals["__name__"])
        handler(number, frame)

    before = signal.signal(signal.SIGINT, handle)
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        yield
    finally:
        timer.join()
        signal.signal(signal.SIGINT, before)
    assert inside == [True]


@pytest.fixture
def long_run(layers):
    """A circuit and a point, which take several seconds."""
    circuit = layers(22, 200)
    return circuit, np.full(len(circuit.parameters), 0.3)


def test_ctrl_c_cuts_a_run_short(long_run):
    circuit, point = long_run
    plan = kw.Plan(circuit, **CPU)
    state = plan.new_state()
    with signal_from_another_thread(), pytest.raises(KeyboardInterrupt):
        state.apply(plan, point)
    assert state.likeliest(1) == {0: 1}


def test_ctrl_c_cuts_a_batch_short_and_leaves_it_usable(layers):
    batch = kw.Batch(layers(16, 1), ["Z0"], 8, **CPU)
    points = np.zeros((200_000, 32))
    with signal_from_another_thread(), pytest.raises(KeyboardInterrupt):
        batch.jacobians(points)
    assert batch.values(points[:2]) == pytest.approx(1)


def test_ctrl_c_ends_shots_that_would_take_days():
    circuit = kw.Circuit(12)
    bit = circuit.add_register("c", 1)[0]
    for step in range(100):
        circuit.gate("h", [step % 12]).measure(step % 12, bit)
    with signal_from_another_thread(), pytest.raises(KeyboardInterrupt):
        kw.run_shots(circuit, shots=10**10, **CPU)


def test_a_handler_may_use_other_objects_but_not_the_busy_one(long_run):
    circuit, point = long_run
    plan = kw.Plan(circuit, **CPU)
    state = plan.new_state()
    seen = []

    def handler(number, frame):
        seen.append(kw.State(1).expectation("Z0"))
        state.reset()

    with signal_from_another_thread(handler), pytest.raises(RuntimeError, match="signal handler"):
        state.apply(plan, point)
    assert seen == [1]


def test_threads_take_turns_on_one_objective(backend, layers, rng):
    objective = kw.Objective(layers(10, 2), "Z0 X3 + Y9", backend=backend, threads=1)
    points = rng.normal(size=(300, 40))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(objective.gradient, points))
    np.testing.assert_array_equal(found, [objective.gradient(point) for point in points])


def test_threads_share_states_and_a_plan(backend):
    plan = kw.Plan(kw.Circuit(12).gate("rx", [11], [0.01]), backend=backend, threads=1)
    states = [plan.new_state(), plan.new_state()]

    def step(index):
        return states[index % 2].apply(plan).overlap(states[1 - index % 2])

    with ThreadPoolExecutor(4) as pool:
        assert max(map(abs, pool.map(step, range(400)))) == pytest.approx(1, abs=1e-4)
    assert [state.expectation("Z11") for state in states] == pytest.approx([np.cos(2)] * 2, abs=1e-12)


def test_a_circuit_may_grow_while_other_threads_run_it():
    circuit = kw.Circuit(2)

    def step(_):
        circuit.gate("h", [0]).gate("cx", [0, 1])
        return kw.simulate(circuit, **CPU).probabilities().sum()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(step, range(300))) == pytest.approx([1] * 300)


def test_python_exits_cleanly_while_daemon_threads_are_at_work():
    script = """
import threading, time, ketwarp as kw
objective = kw.Objective(kw.Circuit(14).gate("h", [0]), "X0", backend="cpu", threads=1)
def work():
    while True:
        objective()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, "")
