"""ketwarp as the solver of PySCF's CASCI and CASSCF: `search.fcisolver = ketwarp.pyscf.Solver()`."""

from typing import Any

import numpy as np
from pyscf import ao2mo, mcscf, symm
from pyscf.fci import addons, direct_spin1

from ._molecules import Molecule
from ._states import State
from ._vqe import VqeResult, exact, vqe
from ._workflow import take_options

__all__ = ["Solver"]

# PySCF asks for a rough answer between its steps of the orbitals.
_ROUGH_TOLERANCE = 1e-7
# Beyond this, PySCF's numbers for a linear molecule's symmetries count its Lz too.
_ABELIAN_LABELS = 10


def molecule_fields(method: Any) -> dict[str, Any]:
    """What Molecule takes, from a mean field or an active space."""
    if method.mo_coeff is None:
        raise ValueError("the mean field has no orbitals yet: run() it first")
    is_unrestricted = np.ndim(method.mo_coeff) == 3
    if np.shape(method.mo_coeff)[-2] != method.mol.nao or np.iscomplexobj(method.mo_coeff):
        raise NotImplementedError("only real orbitals, each of one spin, can be taken")
    if not hasattr(method, "ncas"):
        electrons = getattr(method, "nelec", method.mol.nelec)
        method = (mcscf.UCASCI if is_unrestricted else mcscf.CASCI)(
            method, np.shape(method.mo_coeff)[-1], electrons
        )
    one_body, core_energy = method.get_h1eff()
    fields = _integrals(one_body, method.get_h2eff(), method.ncas)
    return fields | {"electrons": method.nelecas, "core_energy": core_energy} | _symmetry_of_active(method)


def _integrals(one_body: Any, two_body: Any, orbitals: int) -> dict[str, Any]:
    if np.ndim(one_body) == 3:
        return {"one_body": one_body, "two_body": [ao2mo.restore(1, block, orbitals) for block in two_body]}
    return {"one_body": one_body, "two_body": ao2mo.restore(1, two_body, orbitals)}


def _symmetry_of_active(method: Any) -> dict[str, Any]:
    """Only a symmetry that the caller asked for is kept to."""
    if (wanted := getattr(method.fcisolver, "wfnsym", None)) is None or not method.mol.symmetry:
        return {}
    active = method.mo_coeff[:, method.ncore : method.ncore + method.ncas]
    return _symmetry(
        method.mol, symm.label_orb_symm(method.mol, method.mol.irrep_id, method.mol.symm_orb, active), wanted
    )


def _symmetry(mol: Any, of_orbitals: Any, wanted: Any) -> dict[str, Any]:
    if isinstance(wanted, str):
        if mol is None:
            raise ValueError(f"the solver needs its `mol` to know the symmetry {wanted!r}")
        wanted = symm.irrep_name2id(mol.groupname, wanted)
    if wanted >= _ABELIAN_LABELS:
        raise NotImplementedError("only the symmetries of D2h and its subgroups can be kept to")
    # In both numberings, a product is an exclusive or.
    return {
        "symmetry": wanted + 1,
        "orbital_symmetries": [label % _ABELIAN_LABELS + 1 for label in of_orbitals],
    }


class Solver(direct_spin1.FCISolver):  # type: ignore[misc]
    """Solves an active space exactly or, with an `ansatz` of `ketwarp.vqe`, variationally.

    The keywords go to `ketwarp.exact` or `ketwarp.vqe`. PySCF's `nroots`, `spin`, `wfnsym` and `fix_spin_`
    are heeded. Its CI vectors are PySCF's. `results` holds what the last call found; a search starts from the
    one before.
    """

    _keys = frozenset(("ansatz", "keywords", "results"))

    def __init__(self, ansatz: Any = None, *, mol: Any = None, **keywords: Any) -> None:
        super().__init__(mol)
        self.ansatz = ansatz
        self.keywords = keywords
        self.results: list[Any] = []

    def kernel(
        self, h1e: Any, eri: Any, norb: int, nelec: Any, ci0: Any = None, *, ecore: float = 0, **asked: Any
    ) -> tuple[Any, Any]:
        """The energy and the CI vector, or one of each for every root."""
        return self._solve(self._molecule(h1e, eri, norb, nelec, ecore, asked), asked, {})

    def approx_kernel(
        self, h1e: Any, eri: Any, norb: int, nelec: Any, ci0: Any = None, *, ecore: float = 0, **asked: Any
    ) -> tuple[Any, Any]:
        """The same, less exactly."""
        molecule = self._molecule(h1e, eri, norb, nelec, ecore, asked)
        return self._solve(
            molecule,
            asked,
            {}
            if self.ansatz is not None or "precision" in self.keywords
            else {"tolerance": _ROUGH_TOLERANCE},
        )

    def _molecule(
        self, h1e: Any, eri: Any, norb: int, nelec: Any, ecore: float, asked: dict[str, Any]
    ) -> Molecule:
        self.norb, self.nelec = norb, addons._unpack_nelec(nelec, self.spin)
        fields = _integrals(h1e, eri, norb)
        orbsym, wfnsym = (
            getattr(self, name) if asked.get(name) is None else asked[name] for name in ("orbsym", "wfnsym")
        )
        if wfnsym is not None:
            if orbsym is None:
                raise ValueError(
                    "wfnsym needs orbitals with symmetries: build the molecule with symmetry=True"
                )
            fields |= _symmetry(self.mol, orbsym, wfnsym)
        return Molecule(**fields, electrons=self.nelec, core_energy=ecore)

    def _solve(self, molecule: Molecule, asked: dict[str, Any], defaults: dict[str, Any]) -> tuple[Any, Any]:
        roots = asked.get("nroots") or self.nroots
        keywords: dict[str, Any] = {"seed": 0, "progress": False} | defaults | self.keywords
        if hasattr(self, "ss_value"):
            if self.ansatz is not None:
                raise NotImplementedError("fix_spin_ needs the exact solver")
            least = abs(self.nelec[0] - self.nelec[1]) / 2
            keywords["spin_squared"] = least * (least + 1) if self.ss_value is None else self.ss_value
        self.results = (
            exact(molecule, roots, **keywords)
            if self.ansatz is None
            else self._search(molecule, roots, keywords)
        )
        energies = np.array([found.energy for found in self.results])
        vectors = [_real(found.state.to_ci()).view(direct_spin1.FCIvector) for found in self.results]
        converged = [found.converged for found in self.results]
        solved: Any = (energies, vectors, converged)
        self.eci, self.ci, self.converged = solved if roots > 1 else [each[0] for each in solved]
        return self.eci, self.ci

    def _search(self, molecule: Molecule, roots: int, keywords: dict[str, Any]) -> list[VqeResult]:
        found: list[VqeResult] = []
        for root in range(roots):
            earlier = self.results[root] if root < len(self.results) else None
            is_alike = earlier is not None and (
                earlier.circuit.qubits,
                round(earlier.electrons),
                round(2 * earlier.spin_z),
            ) == (molecule.qubits, molecule.electrons, molecule.spin)
            start = (
                {"start": earlier, "reference": earlier.reference} if earlier is not None and is_alike else {}
            )
            found.append(
                vqe(
                    molecule,
                    self.ansatz,
                    orthogonal_to=[lower.state for lower in found],
                    **(keywords | start),
                )
            )
            if found[-1].is_interrupted:
                raise KeyboardInterrupt
        return found

    def _rdms(self, bra: Any, ket: Any, norb: int, nelec: Any, *, by_spin: bool, two_body: bool) -> list[Any]:
        """PySCF's vectors need not have norm 1."""
        electrons, options = addons._unpack_nelec(nelec, self.spin), take_options(self.keywords)[0]

        def split(vector: Any) -> tuple[State, float]:
            norm = float(np.linalg.norm(vector))
            unit = np.asarray(vector) / norm if norm else np.eye(1, np.size(vector))[0]
            return State.from_ci(unit, norb, electrons, **options), norm

        right, right_norm = split(ket)
        left, left_norm = (right, right_norm) if bra is ket else split(bra)
        return [
            left_norm * right_norm * matrix for matrix in right._rdms(left, by_spin, None, two_body=two_body)
        ]

    def trans_rdm1(self, cibra: Any, ciket: Any, norb: int, nelec: Any, link_index: Any = None) -> Any:
        """As PySCF's, on ketwarp's device."""
        return self._rdms(cibra, ciket, norb, nelec, by_spin=False, two_body=False)[0]

    def make_rdm1(self, fcivec: Any, norb: int, nelec: Any, link_index: Any = None) -> Any:
        """Likewise."""
        return self.trans_rdm1(fcivec, fcivec, norb, nelec)

    def make_rdm1s(self, fcivec: Any, norb: int, nelec: Any, link_index: Any = None) -> Any:
        """Likewise."""
        return tuple(self._rdms(fcivec, fcivec, norb, nelec, by_spin=True, two_body=False)[0])

    def make_rdm12(
        self, fcivec: Any, norb: int, nelec: Any, link_index: Any = None, reorder: bool = True
    ) -> Any:
        """Likewise."""
        if not reorder:
            return super().make_rdm12(fcivec, norb, nelec, link_index, reorder)
        return tuple(self._rdms(fcivec, fcivec, norb, nelec, by_spin=False, two_body=True))

    def make_rdm12s(
        self, fcivec: Any, norb: int, nelec: Any, link_index: Any = None, reorder: bool = True
    ) -> Any:
        """Likewise."""
        if not reorder:
            return super().make_rdm12s(fcivec, norb, nelec, link_index, reorder)
        return tuple(map(tuple, self._rdms(fcivec, fcivec, norb, nelec, by_spin=True, two_body=True)))


def _real(vector: Any) -> Any:
    """Without its global phase, so that the largest coefficient is positive."""
    largest = vector.flat[np.argmax(abs(vector))]
    turned = vector * (abs(largest) / largest)
    if np.linalg.norm(turned.imag) > 1e-6:
        raise NotImplementedError("PySCF takes real CI vectors, and this ansatz made a complex one")
    return np.ascontiguousarray(turned.real)
