"""What the Qiskit and PennyLane adapters share. It imports neither.

An adapter reads its framework's circuit afresh in every call, into a `Recipe` and a table of angles. A recipe
is an immutable value, and is all that a plan is made from, so a plan that is kept under it cannot be stale.
"""
