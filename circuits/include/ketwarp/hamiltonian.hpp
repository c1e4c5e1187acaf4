#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

/// A Pauli sum, with what else its file says.
struct Hamiltonian {
  PauliSum sum;
  /// The length of Qiskit's labels, twice an FCIDUMP's orbitals, or else `sum.qubits()`. Never less than
  /// that.
  int qubits = 0;
  std::optional<int> electrons = {};  ///< Only an FCIDUMP gives it.
};

/// Reads Pauli text, OpenFermion's printed form, a Qiskit list or an FCIDUMP, told apart by content. An
/// FCIDUMP is mapped by Jordan-Wigner: qubit 2p is orbital p with spin up, and 2p + 1 with spin down.
/// `source_name` is the FILE of messages. Throws InputError.
[[nodiscard]] Hamiltonian parse_hamiltonian(std::string_view text,
                                            std::string_view source_name = "<observable>");
[[nodiscard]] Hamiltonian read_hamiltonian(const std::filesystem::path& path);

/// The most by which the expectation values in two unit vectors differ, for each unit of their distance.
[[nodiscard]] double expectation_sensitivity(const PauliSum& observable);

}  // namespace ketwarp
