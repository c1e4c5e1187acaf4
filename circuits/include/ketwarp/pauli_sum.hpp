#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include <ketwarp/input_error.hpp>
#include <ketwarp/pauli_string.hpp>

namespace ketwarp {

struct PauliTerm {
  PauliString string;
  double coefficient = 0;

  bool operator==(const PauliTerm&) const = default;
};

/// A term on qubits 0 to 63, with the masks of PauliString::of_masks().
struct MaskedTerm {
  std::uint64_t x = 0;
  std::uint64_t z = 0;
  double coefficient = 0;

  bool operator==(const MaskedTerm&) const = default;
};

/// A Hermitian operator, as a real combination of Pauli strings.
class PauliSum {
 public:
  /// Each string once, in order of first appearance. Terms that cancel stay, with coefficient 0.
  [[nodiscard]] const std::vector<PauliTerm>& terms() const { return terms_; }
  /// The same as masks. Throws ErrorKind::unsupported if the sum acts on a qubit above 63.
  [[nodiscard]] std::vector<MaskedTerm> masks() const;
  /// The highest qubit that a term acts on, plus 1.
  [[nodiscard]] int qubits() const;

  PauliSum& add(const PauliString& string, double coefficient);
  PauliSum& add(const MaskedTerm& term) {
    return add(PauliString::of_masks(term.x, term.z), term.coefficient);
  }
  /// `add(0.5, "X0 Z3")`. With no factors it adds a constant.
  PauliSum& add(double coefficient, std::string_view factors);
  PauliSum& add(const PauliSum& other, double scale = 1);

 private:
  std::vector<PauliTerm> terms_;
  std::map<PauliString, std::size_t> index_;
};

/// real + i imaginary. The second has no terms if the factors commute.
struct PauliProduct {
  PauliSum real;
  PauliSum imaginary;
};

/// Leaves out the terms that cancel but for rounding.
[[nodiscard]] PauliProduct multiply(const PauliSum& left, const PauliSum& right);

/// Reads Pauli text, such as `0.5 Z0 Z1 - X2 + 1.25`, and the other formats of parse_hamiltonian.
/// `source_name` is the FILE of messages. Throws InputError.
[[nodiscard]] PauliSum parse_pauli_sum(std::string_view text, std::string_view source_name = "<observable>");
[[nodiscard]] PauliSum read_pauli_sum(const std::filesystem::path& path);

}  // namespace ketwarp
