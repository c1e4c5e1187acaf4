import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg

import ketwarp as kw

EXAMPLES = Path(__file__).parents[2] / "examples"
ISING = "Z0 Z1 + Z1 Z2 + 0.8 X0 + 0.8 X1 + 0.8 X2"
PAULIS = {"X": [[0, 1], [1, 0]], "Y": [[0, -1j], [1j, 0]], "Z": [[1, 0], [0, -1]]}


@pytest.fixture(scope="module")
def molecule():
    return kw.Molecule.read(EXAMPLES / "lih.fcidump")


def matrix_of(observable, qubits=3):
    """Of a sum that need not be Hermitian."""

    def of_hermitian(part):
        total = np.zeros((2**qubits,) * 2, complex)
        for factors, weight in part.terms:
            letters = {int(factor[1:]): factor[0] for factor in factors.split()}
            term = np.eye(1)
            for qubit in range(qubits):
                term = np.kron(PAULIS.get(letters.get(qubit), np.eye(2)), term)
            total += weight * term
        return total

    return of_hermitian((observable + observable.adjoint()) / 2) + 1j * of_hermitian(
        (observable - observable.adjoint()) / 2j
    )


def test_sums_have_the_arithmetic_of_their_matrices():
    a, b = kw.PauliSum("0.3 X0 Y1 + Z0 - 0.7 Y0 Z2 + 2"), kw.PauliSum("Y0 Y1 - 0.2 X2 + 0.5 Z0 Z1")
    x, y = matrix_of(a), matrix_of(b)
    np.testing.assert_allclose(matrix_of(a * b), x @ y, atol=1e-14)
    np.testing.assert_allclose(
        matrix_of((1 - 2j * a) @ (b * a + 1j) / 4),
        (np.eye(8) - 2j * x) @ (y @ x + 1j * np.eye(8)) / 4,
        atol=1e-14,
    )
    np.testing.assert_allclose(matrix_of(a**5 - b**0), np.linalg.matrix_power(x, 5) - np.eye(8), atol=1e-12)
    assert kw.State(3).expectation(1j * (a @ b - b @ a)) == pytest.approx((1j * (x @ y - y @ x))[0, 0].real)
    with pytest.raises(ValueError, match="Hermitian"):
        kw.State(3).expectation(a * b)
    assert kw.PauliSum("X100") * kw.PauliSum("Y100") == 1j * kw.PauliSum("Z100") != kw.PauliSum("Z100")
    assert len({a + b - b, a, np.float64(1) * a, pickle.loads(pickle.dumps(a * 1j)) / 1j}) == 1
    assert (a + 1e-13 * b).simplified() == a


def test_a_molecule_keeps_its_integrals_and_prints_briefly(molecule):
    again = kw.Molecule(molecule.one_body, molecule.two_body, (2, 2), core_energy=molecule.core_energy)
    assert again == molecule
    assert repr(molecule) == "<ketwarp.Molecule of 4 electrons with spin 0 in 6 orbitals, interleaved>"
    assert repr(2 * molecule) == "<ketwarp.PauliSum of 631 terms on 12 qubits>"
    cation = pickle.loads(
        pickle.dumps(kw.Molecule(molecule.one_body, molecule.two_body, 3, spin_order="blocked"))
    )
    assert (cation.electrons, cation.spin, cation.spin_order) == (3, 1, "blocked")
    assert np.trace(kw.exact(cation)[0].state.rdm1(by_spin=True), axis1=1, axis2=2) == pytest.approx([2, 1])


def test_results_print_briefly_and_draw(molecule, backend):
    from matplotlib.figure import Figure

    bell = kw.Circuit.read(EXAMPLES / "bell.qasm")
    results = [
        kw.vqe(molecule, "uccsd", compare_exact=True, backend=backend),
        kw.exact(molecule, 2, backend=backend),
        kw.qaoa([("a", "b"), ("b", "c", 2.0)], backend=backend),
        kw.time_series(kw.State(3, backend=backend), ISING, 1, ["Z0", "X0 X1"]),
        kw.run(bell, shots=10, backend=backend),
        kw.entropy(bell, backend=backend),
        kw.entropy(bell, part=[0], backend=backend),
        kw.sweep(kw.Circuit.read(EXAMPLES / "rotation.qasm"), ["Z0"], [[0.1], [0.2]], backend=backend),
    ]
    for result in results:
        assert len(repr(result)) < 200
        assert result.plot(Figure().subplots()).has_data()
    assert results[2].chosen in (["b"], ["a", "c"])
    assert results[0].state.expectation(molecule) == pytest.approx(results[0].energy, abs=1e-12)
    assert pickle.loads(pickle.dumps(results[0])).state.expectation(molecule) == pytest.approx(
        results[0].energy
    )


def test_a_callback_sees_each_iteration_and_may_end_the_search(molecule):
    seen = []
    found = kw.vqe(molecule, "uccsd", callback=lambda point: seen.append(point) or point.iterations < 3)
    assert [point.iterations for point in seen] == [0, 1, 2, 3]
    assert (found.stop_reason, found.is_interrupted, found.energy) == ("interrupted", False, seen[-1].energy)
    assert found.history[:, 1].tolist() == [point.energy for point in seen]
    with pytest.raises(ZeroDivisionError):
        kw.vqe(molecule, "uccsd", callback=lambda point: 1 / 0)


@pytest.mark.parametrize(
    "search",
    [
        lambda **more: kw.vqe(ISING, "hea", seed=1, **more),
        lambda **more: kw.qaoa("Z0 Z1 + Z1 Z2 + Z0 Z2 + 0.5 Z0", 3, seed=1, **more),
    ],
)
def test_ctrl_c_keeps_the_best_so_far_and_a_checkpoint_goes_on(search, tmp_path, request):
    # A job in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def interrupt(point):
        if point.iterations == 2:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(1)

    with pytest.warns(UserWarning, match="best result so far"):
        found = search(callback=interrupt, checkpoint=tmp_path / "search")
    assert (found.is_interrupted, found.converged) == (True, False)
    with pytest.raises(ValueError, match="add resume to go on"):
        search(checkpoint=tmp_path / "search")
    assert (
        search(checkpoint=tmp_path / "search", resume=True).parameters.tolist()
        == search().parameters.tolist()
    )


def test_a_bar_shows_only_on_long_work_that_is_watched(capsys):
    def slowly(point):
        time.sleep(0.15)
        return point.iterations < 5

    kw.vqe(ISING, "hea", seed=1, callback=slowly)
    kw.vqe(ISING, "hea", seed=1, progress=True, max_iterations=3)
    assert capsys.readouterr() == ("", "")
    kw.vqe(ISING, "hea", seed=1, callback=slowly, progress=True)
    assert "vqe: " in capsys.readouterr().err


def test_evolution_leaves_its_start_alone(backend):
    start, matrix = kw.State(3, backend=backend), matrix_of(kw.PauliSum(ISING))
    np.testing.assert_allclose(
        kw.evolve(start, ISING, 1.5).to_numpy(), scipy.linalg.expm(-1.5j * matrix)[0], atol=1e-10
    )
    ramped = kw.evolve(start, [(ISING, lambda t: t)], 1, start_time=1)
    np.testing.assert_allclose(ramped.to_numpy(), scipy.linalg.expm(-1.5j * matrix)[0], atol=1e-10)
    assert start.likeliest(1) == {0: 1}
    with pytest.raises(KeyError):
        kw.evolve(start, [("X0", lambda t: {}[t])], 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: kw.vqe(3, "uccsd"), "expected a ketwarp.PauliSum or Molecule"),
        (lambda: kw.vqe("Z0", "ucc"), "ansatz must be one of 'uccsd'"),
        (lambda: kw.vqe("Z0", None), "expected a ketwarp.Circuit"),
        (lambda: kw.vqe("Z0 Z1", "uccsd"), "electrons"),
        (lambda: kw.vqe("Z0", "hea", starts=-1), "starts must be an int from 0, not -1"),
        (lambda: kw.vqe("Z0", "hea", start="abc"), "start must be a list, each item a number"),
        (lambda: kw.vqe("Z0", "hea", start=[1]), "parameter"),
        (lambda: kw.vqe("Z0", "hea", maxiter=5), "unexpected keyword argument 'maxiter'"),
        (lambda: kw.vqe("Z0", "hea", pool="qubit"), "only ADAPT-VQE takes a pool"),
        (lambda: kw.vqe("Z0", "adapt", pool=[(0, 1)]), "two lists of as many modes"),
        (lambda: kw.vqe("Z0", "hea", bounds=3), "bounds must be"),
        (lambda: kw.vqe("Z0", "hea", callback=3), "callback must be a function"),
        (lambda: kw.vqe("Z0", "hea", orthogonal_to=kw.State(1)), "a list of states"),
        (lambda: kw.vqe("Z0", "hea", resume=True), "resume needs a checkpoint"),
        (lambda: kw.exact("Z0", count=1.5), "count must be an int"),
        (lambda: kw.exact("Z0", electrons="all"), "electrons must be an int"),
        (lambda: kw.qaoa("X0"), "only products of Z"),
        (lambda: kw.qaoa("Z0", mixer="xy"), "needs ones"),
        (lambda: kw.qaoa([1, 2]), "each edge must be"),
        (lambda: kw.evolve(kw.Circuit(1), "Z0", 1), "expected a ketwarp.State"),
        (lambda: kw.evolve(kw.State(1), "Z0", 1j), "the time must be a real number"),
        (lambda: kw.evolve(kw.State(1), [("Z0", None)], 1), "a function of time"),
        (lambda: kw.evolve(kw.State(1), [("Z0", lambda t: 1j)], 1), "must be a real number"),
        (lambda: kw.time_series(kw.State(1), "Z0", 1, "Z0"), "a list of observables"),
        (lambda: kw.fidelity_kernel(kw.Circuit(1), [1, 2]), "must have 2 axes"),
        (lambda: kw.State(3).rdm1(), "an orbital takes two qubits"),
        (lambda: kw.State.from_ci(np.eye(2), 2, 2), "a pair"),
        (lambda: kw.Molecule(np.eye(2), np.zeros((2, 2, 2, 3)), 2), "must have the shapes"),
        (lambda: kw.Molecule.read(EXAMPLES / "lih.pauli"), "is no FCIDUMP"),
        (lambda: kw.Molecule.from_pyscf("H 0 0 0"), "expected a mean field"),
    ],
)
def test_a_wrong_argument_says_what_is_taken(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_other_libraries_stay_unimported():
    script = "import sys, ketwarp; ketwarp.exact('Z0'); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {
        "matplotlib",
        "networkx",
        "openfermion",
        "pandas",
        "pennylane",
        "pyscf",
        "qiskit",
        "tqdm",
    } & set(imported)


@pytest.mark.parametrize("name", ["dissociation_curve", "hubbard_quench", "qaoa_with_a_budget"])
def test_an_example_checks_itself_and_draws(name, tmp_path):
    subprocess.run([sys.executable, EXAMPLES / f"python/{name}.py"], cwd=tmp_path, check=True)
    assert (tmp_path / f"{name}.png").stat().st_size > 10_000


def test_qaoa_on_a_large_graph_has_no_shots():
    with pytest.warns(UserWarning, match="no shots and no optimum"):
        found = kw.qaoa([(k, (k + 1) % 100) for k in range(100)], 2)
    assert found.expected == pytest.approx(100 * 5 / 6)
    assert (found.best, found.optimal_bits) == (None, None)
    assert "expected" in repr(found)
    summary = kw.plan(found.circuit, observables=["Z3 Z4 + Z70 Z71"])
    assert summary.widest_qubits == 6
