#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/choice.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

struct Molecule;

/// Which qubits hold orbital p of n, under the Jordan-Wigner mapping.
enum class SpinOrder : std::uint8_t {
  interleaved,  ///< 2p with spin up, and 2p + 1 with spin down.
  blocked,      ///< p with spin up, and n + p with spin down.
};
inline constexpr Choices<SpinOrder, 2> kSpinOrders = {
    {{"interleaved", SpinOrder::interleaved}, {"blocked", SpinOrder::blocked}}};

/// The end of a label, such as `XZI`, that is qubit 0.
enum class FirstQubit : std::uint8_t { left, right };
inline constexpr Choices<FirstQubit, 2> kFirstQubits = {
    {{"left", FirstQubit::left}, {"right", FirstQubit::right}}};

/// What a file may leave unsaid.
struct HamiltonianConventions {
  std::optional<FirstQubit> first_qubit = {};     ///< Ignored where the format settles it.
  SpinOrder spin_order = SpinOrder::interleaved;  ///< For mapping an FCIDUMP.
};

/// A Pauli sum, with what else its file says.
struct Hamiltonian {
  PauliSum sum;
  /// The length of the labels, twice an FCIDUMP's orbitals, or else `sum.qubits()`. Never less than that.
  int qubits = 0;
  std::optional<int> electrons = {};  ///< Only an FCIDUMP gives it.
  /// The integrals of an FCIDUMP, and null for other formats. See <ketwarp/molecule.hpp>.
  std::shared_ptr<const Molecule> molecule = {};
  std::vector<std::string> warnings = {};         ///< Each starts with FILE:LINE:COLUMN.
  SpinOrder spin_order = SpinOrder::interleaved;  ///< In which `molecule` was mapped.
};

/// Reads any of the formats of observables, told apart by content. An FCIDUMP is mapped by Jordan-Wigner.
/// `source_name` is the FILE of messages. Throws InputError.
[[nodiscard]] Hamiltonian parse_hamiltonian(std::string_view text,
                                            std::string_view source_name = "<observable>",
                                            const HamiltonianConventions& conventions = {});
[[nodiscard]] Hamiltonian read_hamiltonian(const std::filesystem::path& path,
                                           const HamiltonianConventions& conventions = {});

/// The most by which the expectation values in two unit vectors differ, for each unit of their distance.
[[nodiscard]] double expectation_sensitivity(const PauliSum& observable);

/// What default tolerances are multiplied by: the largest coefficient, the constant aside, or 1 if that lies
/// between 0.1 and 100.
[[nodiscard]] double energy_unit(const PauliSum& hamiltonian);

}  // namespace ketwarp
