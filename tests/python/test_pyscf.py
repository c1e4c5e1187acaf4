import numpy as np
import pytest
from pyscf import cc, fci, gto, mcscf, scf

import ketwarp as kw
from ketwarp.pyscf import Solver

CHAIN = "H 0 0 0; H 0 0 1; H 0 0.3 2.1; H 0.2 0 3.0; H 0 0 4.2"
TRIANGLE = "H 0 0 0; H 0 0 1; H 0 1.1 0.3"
WATER = "O 0 0 0; H 0 0.76 0.59; H 0 -0.76 0.59"


def mean_field(atoms, method=scf.RHF, **settings):
    return method(gto.M(atom=atoms, **{"basis": "sto-3g", "verbose": 0} | settings)).run(conv_tol=1e-12)


@pytest.mark.parametrize("spin_order", ["interleaved", "blocked"])
@pytest.mark.parametrize(
    ("method", "charge", "spin"), [(scf.RHF, 1, 0), (scf.ROHF, 0, 1), (scf.ROHF, 0, 3), (scf.UHF, 0, 1)]
)
def test_levels_vectors_and_density_matrices_are_pyscfs(method, charge, spin, spin_order, backend):
    field = mean_field(CHAIN, method, charge=charge, spin=spin)
    solver, shape = fci.FCI(field), (5, field.mol.nelec)
    energies, (first, second) = solver.kernel(nroots=2)
    levels = kw.exact(kw.Molecule.from_pyscf(field, spin_order=spin_order), 2, backend=backend)
    np.testing.assert_allclose(levels.energies, energies, atol=1e-9)
    assert abs(np.vdot(levels[1].state.to_ci(), second)) == pytest.approx(1)

    bra, ket = (
        kw.State.from_ci(each, *shape, spin_order=spin_order, backend=backend) for each in (first, second)
    )
    for ours, theirs in [
        ((ket.rdm1(), ket.rdm2()), fci.direct_spin1.make_rdm12(second, *shape)),
        ((ket.rdm1(by_spin=True), ket.rdm2(by_spin=True)), fci.direct_spin1.make_rdm12s(second, *shape)),
        ((ket.rdm1(bra), ket.rdm2(bra)), fci.direct_spin1.trans_rdm12(first, second, *shape)),
    ]:
        np.testing.assert_allclose(ours[0], theirs[0], atol=1e-12)
        np.testing.assert_allclose(ours[1], theirs[1], atol=1e-12)


@pytest.mark.parametrize(("method", "charge", "spin"), [(scf.RHF, 1, 0), (scf.UHF, 0, 1), (scf.ROHF, 0, 1)])
def test_a_search_starts_from_ccsd(method, charge, spin):
    field = mean_field(CHAIN, method, charge=charge, spin=spin)
    coupled = cc.CCSD(field).run()
    found = kw.vqe(field, "uccsd", start=coupled, max_iterations=0)
    assert abs(found.energy - coupled.e_tot) < 0.02 * abs(coupled.e_corr)
    with pytest.raises(ValueError, match="cluster amplitudes of float64 and shape"):
        kw.vqe(field, "uccsd", start=cc.CCSD(field, frozen=1).run())


def test_a_mean_field_must_have_run():
    with pytest.raises(ValueError, match="run"):
        kw.Molecule.from_pyscf(scf.RHF(gto.M(atom=WATER, verbose=0)))


def averaged(search):
    return search.state_average_([0.5, 0.5])


def singlets(search):
    return averaged(search.fix_spin_(ss=0))


def of_symmetry(search):
    search.fcisolver.wfnsym = "B1"
    return search


@pytest.mark.parametrize(
    ("solver", "change", "settings"),
    [
        ((), None, {}),
        ((), None, {"spin": 2}),
        ((), None, {"symmetry": True}),
        ((), averaged, {}),
        ((), singlets, {}),
        ((), of_symmetry, {"symmetry": True}),
        (("uccsd",), None, {}),
        (("adapt",), None, {}),
        (("uccsd",), averaged, {}),
    ],
)
def test_casscf_ends_where_pyscfs_own_solver_does(solver, change, settings):
    # Unless its symmetry is enforced, water starts towards a saddle, which rounding may or may not leave.
    # With two electrons, UCCSD is exact.
    ion = {"atoms": TRIANGLE if solver else CHAIN, "charge": 1, "basis": "6-31g"}
    field = mean_field(**({"atoms": WATER} if "symmetry" in settings else ion), **settings)
    active = (3, 2) if solver else (4, 4)
    theirs, ours = mcscf.CASSCF(field, *active), mcscf.CASSCF(field, *active)
    ours.fcisolver = Solver(*solver, mol=field.mol)
    theirs, ours = (search if change is None else change(search) for search in (theirs, ours))
    theirs.run(conv_tol=1e-9)
    ours.run(conv_tol=1e-9)
    assert ours.converged
    assert ours.e_tot == pytest.approx(theirs.e_tot, abs=2e-6)
    assert ours.fcisolver.results


def test_casci_of_several_roots_and_of_unrestricted_orbitals():
    for make in (
        lambda: mcscf.CASCI(mean_field(WATER), 5, 6),
        lambda: mcscf.UCASCI(mean_field(WATER, scf.UHF, spin=2), 5, (4, 2)),
    ):
        theirs, ours = make(), make()
        ours.fcisolver = Solver()
        assert kw.exact(theirs)[0].energy == pytest.approx(theirs.kernel()[0], abs=1e-8)
        assert ours.kernel()[0] == pytest.approx(theirs.e_tot, abs=1e-8)
    theirs, ours = mcscf.CASCI(mean_field(WATER), 5, 6), mcscf.CASCI(mean_field(WATER), 5, 6)
    ours.fcisolver = Solver()
    theirs.fcisolver.nroots = ours.fcisolver.nroots = 3
    np.testing.assert_allclose(ours.kernel()[0], theirs.kernel()[0], atol=1e-8)
