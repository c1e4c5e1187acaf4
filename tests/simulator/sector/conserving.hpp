// Seeded circuits that conserve the number of ones, and observables to measure on them.
#pragma once

#include <complex>
#include <cstdint>
#include <random>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/molecule.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::test {

// The qubits of each kind, and how many of them start at 1.
struct Filling {
  std::vector<std::vector<int>> kinds;
  std::vector<int> ones;

  [[nodiscard]] static Filling of_spins(int orbitals, SpinOrder order, int up, int down);
  [[nodiscard]] static Filling of_chain(int qubits, int ones);
  [[nodiscard]] int qubits() const;
};

class ConservingInputs {
 public:
  static constexpr int kParameters = 5;

  explicit ConservingInputs(std::uint64_t seed) : random_(seed) {}

  // With kParameters parameters.
  [[nodiscard]] Circuit circuit(const Filling& filling, int gates, bool is_real);
  [[nodiscard]] std::vector<double> parameters();
  // Of any strings, most of which can stay in a sector. The coefficients' magnitudes add up to about 1.
  [[nodiscard]] PauliSum observable(const Filling& filling, int terms);
  // Its integrals have the symmetries of real orbitals, or only those that make it Hermitian.
  [[nodiscard]] Molecule molecule(int orbitals, bool has_real_orbitals);

 private:
  [[nodiscard]] int below(std::size_t count) { return static_cast<int>(random_() % count); }
  [[nodiscard]] double number() { return std::uniform_real_distribution(-1.0, 1.0)(random_); }
  // So many pairs of qubits, each of one kind, or as many as there are; then all the other qubits.
  [[nodiscard]] std::vector<int> draw_pairs(const Filling& filling, int& pairs);
  [[nodiscard]] std::vector<std::complex<double>> conserving_matrix(int qubits, bool is_real);
  void add_mixing_gate(Circuit& circuit, const Filling& filling, const Expression& angle, bool is_real);
  void add_diagonal_gate(Circuit& circuit, const Filling& filling, const Expression& angle, bool is_real);

  std::mt19937_64 random_;
};

}  // namespace ketwarp::test
