"""Molecules: their integrals, and the Pauli sums that those map to."""

import operator
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Path, Reals, chosen, is_foreign, packed, real
from ._observables import FirstQubit, PauliSum, SpinOrder


class Molecule(PauliSum):
    """A molecule's Hamiltonian, mapped by Jordan-Wigner. It knows which electrons and spin are meant.

    one_body: h[p][q] over spatial orbitals or, if they are unrestricted, one for up and one for down.
    two_body: (pq|rs) in chemists' order, with four axes; or three of those: up-up, up-down and down-down.
    electrons: their number, or those of each spin.
    spin: up electrons minus down ones. By default it is the least.
    symmetry, orbital_symmetries: from 1 to 8, as an FCIDUMP's ISYM and ORBSYM.
    """

    __slots__ = ()

    def __init__(
        self,
        one_body: ArrayLike,
        two_body: ArrayLike,
        electrons: int | tuple[int, int],
        *,
        core_energy: float = 0.0,
        spin: int | None = None,
        symmetry: int | None = None,
        orbital_symmetries: Sequence[int] = (),
        spin_order: SpinOrder = "interleaved",
    ) -> None:
        is_unrestricted = np.ndim(one_body) == 3
        one = packed(one_body, np.float64, 3 if is_unrestricted else 2, "one_body")
        two = packed(two_body, np.float64, 5 if is_unrestricted else 4, "two_body")
        n = one.shape[-1]
        shapes = ((2, n, n), (3, n, n, n, n)) if is_unrestricted else ((n, n), (n, n, n, n))
        if (one.shape, two.shape) != shapes:
            raise ValueError(f"the integrals must have the shapes {shapes}, not {one.shape, two.shape}")
        self._keep(
            _core.jordan_wigner(
                n,
                is_unrestricted,
                real(core_energy, "core_energy"),
                one,
                two,
                *_count_and_spin(electrons, spin),
                None if symmetry is None else operator.index(symmetry),
                [operator.index(label) for label in orbital_symmetries],
                chosen(spin_order, _core.SpinOrder.__members__, "spin_order"),
            )
        )

    @classmethod
    def read(
        cls, path: Path, *, first_qubit: FirstQubit | None = None, spin_order: SpinOrder = "interleaved"
    ) -> Self:
        """From an FCIDUMP file."""
        molecule = super().read(path, first_qubit=first_qubit, spin_order=spin_order)
        if not molecule._hamiltonian.is_molecule():
            raise ValueError(f"{path} is no FCIDUMP; PauliSum.read takes it")
        return molecule

    @classmethod
    def from_pyscf(cls, method: Any, *, spin_order: SpinOrder = "interleaved") -> Self:
        """From all orbitals of a mean field that has run, or from a CASCI's or CASSCF's active space."""
        if not (
            is_foreign(method, "pyscf.scf.hf", "SCF") or is_foreign(method, "pyscf.mcscf.casci", "CASBase")
        ):
            raise TypeError(f"expected a mean field, CASCI or CASSCF of PySCF, not {type(method).__name__}")
        from .pyscf import molecule_fields

        return cls(**molecule_fields(method), spin_order=spin_order)

    @property
    def _hamiltonian(self) -> _core.Hamiltonian:
        assert self._source is not None
        return self._source

    def _integrals(self, name: str, axes: int) -> Reals:
        fields = self._hamiltonian.molecule()
        blocks: Reals = fields[name].reshape(-1, *(self.orbitals,) * axes)
        return blocks if fields["unrestricted"] else blocks.reshape(blocks.shape[1:])

    @property
    def qubits(self) -> int:
        """Two for each orbital."""
        return self._hamiltonian.qubits()

    @property
    def orbitals(self) -> int:
        """How many spatial ones."""
        return self.qubits // 2

    @property
    def electrons(self) -> int | None:
        """Of both spins together."""
        count: int | None = self._hamiltonian.molecule()["electrons"]
        return count

    @property
    def spin(self) -> int | None:
        """Up electrons minus down ones."""
        excess: int | None = self._hamiltonian.molecule()["spin"]
        return excess

    @property
    def spin_order(self) -> str:
        """Either "interleaved" or "blocked"."""
        return self._hamiltonian.spin_order().name

    @property
    def core_energy(self) -> float:
        """Of the nuclei and any frozen orbitals."""
        return float(self._hamiltonian.molecule()["core_energy"])

    @property
    def one_body(self) -> Reals:
        """A copy, as the constructor takes it."""
        return self._integrals("one_body", 2)

    @property
    def two_body(self) -> Reals:
        """A copy, as the constructor takes it."""
        return self._integrals("two_body", 4)

    def __repr__(self) -> str:
        electrons = f"{self.electrons} electrons with spin {self.spin}"
        return f"<ketwarp.Molecule of {electrons} in {self.orbitals} orbitals, {self.spin_order}>"


def _count_and_spin(electrons: Any, spin: int | None) -> tuple[int, int]:
    if np.ndim(electrons) == 0:
        count = operator.index(electrons)
        return count, count % 2 if spin is None else operator.index(spin)
    up, down = map(operator.index, electrons)
    if spin not in (None, up - down):
        raise ValueError(f"{up} up and {down} down electrons have the spin {up - down}, not {spin}")
    return up + down, up - down
