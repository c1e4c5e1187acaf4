"""Runs ketwarp and its peers on the same circuits. docs/benchmarks.md describes the method."""
