#!/usr/bin/env python3
"""Picks 3 of 12 assets for their return and risk, with a mixer that keeps the count. It writes a picture."""

import itertools

import matplotlib.pyplot as plt
import numpy as np

import ketwarp as kw

ASSETS, BUDGET, DEPTH = 12, 3, 8

rng = np.random.default_rng(3)
returns = rng.uniform(0, 1, ASSETS)
risk = np.cov(rng.normal(size=(ASSETS, 20))) / 4

held = [(1 - kw.PauliSum(f"Z{k}")) / 2 for k in range(ASSETS)]
cost = sum(risk[j, k] * held[j] * held[k] for j in range(ASSETS) for k in range(ASSETS))
cost -= sum(returns[k] * held[k] for k in range(ASSETS))
found = kw.qaoa(cost, DEPTH, mixer="xy", ones=BUDGET, seed=1)

choices = {
    choice: risk[np.ix_(choice, choice)].sum() - returns[list(choice)].sum()
    for choice in itertools.combinations(range(ASSETS), BUDGET)
}
best = min(choices, key=choices.__getitem__)
print(f"Assets {found.chosen} cost {found.best:.4f}; {found.optimal_probability:.0%} of the shots find them.")
assert tuple(found.chosen) == best
assert found.best is not None
assert found.optimal_probability is not None
assert np.isclose(found.best, choices[best])
assert found.optimal_probability > 10 / len(choices), "far likelier than by a blind draw"

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
found.plot(left)
right.plot(range(DEPTH + 1), [np.mean(list(choices.values())), *found.expected_by_depth], "o-", label="QAOA")
right.axhline(found.optimal, color="grey", linestyle=":", label="optimum")
right.set(xlabel="depth", ylabel="expected cost")
right.legend()
figure.suptitle(f"Choosing {BUDGET} of {ASSETS} assets")
figure.savefig("qaoa_with_a_budget.png")
