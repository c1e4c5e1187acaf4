// Matrices and Pauli strings on a state vector, written for clarity rather than speed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "circuits/model/gates/matrix.hpp"

namespace ketwarp::detail {

// The basis states whose bits under `mask` equal `value`: where an operation's controls hold.
struct Subspace {
  std::uint64_t mask = 0;
  std::uint64_t value = 0;
};

// X on the qubits only in `x`, Z on those only in `z`, Y on those in both.
struct PauliMasks {
  std::uint64_t x = 0;
  std::uint64_t z = 0;
};

// |1><0| on the qubits `raised`, and |0><1| on those `lowered`.
struct Ladders {
  std::uint64_t raised = 0;
  std::uint64_t lowered = 0;
};

// Each acts on the part of a state in `where`. Those that return <bra| operator |ket> sum over it alone.
void apply_matrix(Eigen::VectorXcd& state, const Matrix& matrix, std::span<const int> targets,
                  Subspace where);
[[nodiscard]] HostComplex matrix_element(const Eigen::VectorXcd& bra, const Matrix& matrix,
                                         std::span<const int> targets, Subspace where,
                                         const Eigen::VectorXcd& ket);
// exp(-i angle P / 2)
void apply_rotation(Eigen::VectorXcd& state, PauliMasks pauli, double angle, Subspace where);
[[nodiscard]] HostComplex pauli_element(const Eigen::VectorXcd& bra, PauliMasks pauli, Subspace where,
                                        const Eigen::VectorXcd& ket);
// exp(angle (T - T^) / 2), and the element of T - T^, where T is `ladders` times Z on the qubits `z`.
void apply_excitation(Eigen::VectorXcd& state, Ladders ladders, std::uint64_t z, double angle,
                      Subspace where);
[[nodiscard]] HostComplex excitation_element(const Eigen::VectorXcd& bra, Ladders ladders, std::uint64_t z,
                                             Subspace where, const Eigen::VectorXcd& ket);

// sum += coefficient P |ket>
void add_pauli_product(Eigen::VectorXcd& sum, double coefficient, PauliMasks pauli,
                       const Eigen::VectorXcd& ket);

}  // namespace ketwarp::detail
