#!/usr/bin/env python3
"""Pulls N2 apart in an active space of six orbitals. It needs PySCF and Matplotlib, and writes a picture."""

import matplotlib.pyplot as plt
import numpy as np
from pyscf import gto, mcscf, scf

import ketwarp as kw

lengths = np.linspace(0.9, 2.2, 14)
curves: dict[str, list[float]] = {
    "Hartree-Fock": [],
    "UCCSD": [],
    "ADAPT-VQE": [],
    "exact": [],
    "PySCF's FCI": [],
}
density = None
for length in lengths:
    atoms = gto.M(atom=f"N 0 0 0; N 0 0 {length}", basis="sto-3g", symmetry="D2h", verbose=0)
    mean_field = scf.RHF(atoms).run(density)
    density = mean_field.make_rdm1()
    active = mcscf.CASCI(mean_field, 6, 6)
    molecule = kw.Molecule.from_pyscf(active)
    curves["Hartree-Fock"].append(mean_field.e_tot)
    curves["UCCSD"].append(kw.vqe(molecule, "uccsd").energy)
    curves["ADAPT-VQE"].append(kw.vqe(molecule, "adapt", pool="generalized").energy)
    curves["exact"].append(kw.exact(molecule)[0].energy)
    curves["PySCF's FCI"].append(active.kernel()[0])

errors = {name: np.subtract(energies, curves["PySCF's FCI"]) for name, energies in curves.items()}
for name in ("UCCSD", "ADAPT-VQE", "exact"):
    print(f"{name}: at most {abs(errors[name]).max():.1e} hartree from PySCF's FCI")
assert abs(errors["exact"]).max() < 1e-7
assert errors["UCCSD"].min() > 0
assert errors["UCCSD"].max() < 0.02
assert abs(errors["ADAPT-VQE"]).max() < 1.6e-3

figure, (above, below) = plt.subplots(2, sharex=True, figsize=(6.4, 6.4), layout="constrained")
for (name, energies), style in zip(curves.items(), ["C7:", "C0-", "C1--", "C2x", "k."], strict=True):
    above.plot(lengths, energies, style, label=name)
    if name in ("UCCSD", "ADAPT-VQE"):
        below.semilogy(lengths, abs(errors[name]), style, label=name)
above.set(title="N2 in STO-3G, six electrons in six orbitals", ylabel="energy in hartree")
below.axhline(1.6e-3, color="grey", linewidth=0.8, label="chemical accuracy")
below.set(xlabel="bond length in ångström", ylabel="distance from FCI in hartree")
above.legend()
below.legend()
figure.savefig("dissociation_curve.png")
