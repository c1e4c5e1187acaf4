"""The same work by PySCF and ffsim. Each function returns its seconds and its energy."""

import itertools
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LUCJ_LAYERS = 2


def write_hydrogen_chain(atoms: int, path: Path) -> None:
    """1 angstrom apart, in STO-3G."""
    from pyscf import gto, scf
    from pyscf.tools import fcidump

    molecule = gto.M(atom=[("H", (0, 0, z)) for z in range(atoms)], basis="sto-3g", verbose=0)
    fcidump.from_scf(scf.RHF(molecule).run(), str(path))


def pyscf_fci(path: Path) -> tuple[float, float]:
    """At its default tolerance, from the file on, without the time to import it."""
    from pyscf import fci
    from pyscf.tools import fcidump

    start = time.perf_counter()
    read = fcidump.read(str(path), verbose=False)
    solver = fci.direct_spin1.FCI()
    energy, _ = solver.kernel(read["H1"], read["H2"], read["NORB"], read["NELEC"], ecore=read["ECORE"])
    return time.perf_counter() - start, float(energy)


def _rotation(orbitals: int, angles: Iterator[float]) -> NDArray[np.complex128]:
    """The product of ketwarp's bricks, which take their parameters from `angles`."""
    product = np.eye(orbitals, dtype=complex)
    for row in range(orbitals):
        for p in range(row % 2, orbitals - 1, 2):
            theta, phi = next(angles), next(angles)
            sine = np.sin(theta) * np.exp(1j * phi)
            product[p : p + 2] = (
                np.array([[np.cos(theta), -sine.conjugate()], [sine, np.cos(theta)]]) @ product[p : p + 2]
            )
    return product


def ffsim_lucj(path: Path) -> tuple[float, float]:
    """The operator that ketwarp_chemistry_bench runs. Making it and the Hamiltonian is not timed."""
    import ffsim

    molecule = ffsim.MolecularData.from_fcidump(str(path))
    n, electrons = molecule.norb, molecule.nelec
    angles = (0.5 * np.sin(k) for k in itertools.count(1))
    rotations, couplings = [], []
    for _ in range(LUCJ_LAYERS):
        rotations.append(_rotation(n, angles))
        opposite = np.diag(list(itertools.islice(angles, n)))
        same = np.diag(list(itertools.islice(angles, n - 1)), 1)
        couplings.append([same + same.T, opposite])
    ansatz = ffsim.UCJOpSpinBalanced(np.array(couplings), np.array(rotations), _rotation(n, angles))
    hamiltonian = ffsim.linear_operator(molecule.hamiltonian, norb=n, nelec=electrons)

    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        state = ffsim.apply_unitary(ffsim.hartree_fock_state(n, electrons), ansatz, n, electrons, copy=False)
        energy = np.vdot(state, hamiltonian @ state).real
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), float(energy)
