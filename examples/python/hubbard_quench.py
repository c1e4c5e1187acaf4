#!/usr/bin/env python3
"""Switches on the repulsion in a half-filled Hubbard ring, at once and slowly. It writes a picture."""

import matplotlib.pyplot as plt
import numpy as np

import ketwarp as kw

SITES, REPULSION, TIME = 6, 4.0, 8.0


def ring(hopping: float, repulsion: float) -> kw.Molecule:
    forwards = np.roll(np.eye(SITES), 1, axis=0)
    on_site = np.zeros((SITES,) * 4)
    np.fill_diagonal(on_site, repulsion)
    return kw.Molecule(-hopping * (forwards + forwards.T), on_site, SITES)


free, pairs, final = ring(1, 0), ring(0, 1), ring(1, REPULSION)
start = kw.exact(free)[0].state
ground = kw.exact(final)[0]
followed = [pairs / SITES, final]

sudden = kw.time_series(start, final, TIME, followed, steps=160)
ramp = [free, (pairs, lambda t: REPULSION * np.sin(np.pi / 2 * t / TIME) ** 2)]
slow = kw.time_series(start, ramp, TIME, followed, steps=160)

excess = [series.expectations[-1, 1] - ground.energy for series in (sudden, slow)]
print(f"Energy above the ground state: {excess[0]:.4f} after the quench, {excess[1]:.4f} after the ramp")
assert np.isclose(sudden.expectations[0, 0], 1 / 4), "free spins share a site by chance"
assert np.ptp(sudden.expectations[:, 1]) < 1e-8, "a constant Hamiltonian conserves the energy"
assert 0 < excess[1] < excess[0] / 100

figure, axes = plt.subplots(layout="constrained")
axes.plot(sudden.times, sudden.expectations[:, 0], label="quench")
axes.plot(slow.times, slow.expectations[:, 0], label="slow ramp")
axes.axhline(ground.state.expectation(pairs / SITES), color="grey", linestyle=":", label="ground state")
axes.set(
    title=f"A ring of {SITES} sites, from U = 0 to {REPULSION:g}", xlabel="time", ylabel="double occupancy"
)
axes.legend()
figure.savefig("hubbard_quench.png")
