#pragma once

#include <span>

#include <Eigen/Core>

#include <ketwarp/circuit.hpp>
#include <ketwarp/pauli_sum.hpp>

// A slow, plain simulator to check the others against. It applies the gate table's matrices one at a
// time, and shares no code with the planner or the kernels. Parameters are in order of declaration, and
// final measurements are ignored.
namespace ketwarp::reference {

// The state after `circuit` on |0...0>.
[[nodiscard]] Eigen::VectorXcd simulate(const Circuit& circuit, std::span<const double> parameters = {});

// Applies `circuit` to a state of at least as many qubits. Wrong input leaves the state as it was.
void apply(const Circuit& circuit, std::span<const double> parameters, Eigen::VectorXcd& state);

[[nodiscard]] double expectation(const Eigen::VectorXcd& state, const PauliSum& observable);

// The expectation value after `circuit` on |0...0>. Writes its derivative by each parameter into
// `gradient`, by the adjoint method. Takes two state vectors.
double value_and_gradient(const Circuit& circuit, const PauliSum& observable,
                          std::span<const double> parameters, std::span<double> gradient);

}  // namespace ketwarp::reference
