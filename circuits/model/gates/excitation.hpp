// Fermionic excitations as operators on qubits.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ketwarp::detail {

// An operator T with a letter for each qubit: + for |1><0|, - for |0><1|, or Z. It takes the place of a Pauli
// string in a rotation, which then means exp(angle (T - T^) / 2).
struct LadderString {
  std::vector<int> qubits;
  std::string letters;

  // Where a control has fixed the value of a qubit, its Z is only a sign. This drops it, if there is one.
  void fix_parity_qubit(int qubit, bool value);
};

[[nodiscard]] inline bool is_ladder_string(std::string_view letters) {
  return letters.find_first_of("+-") != std::string_view::npos;
}

// The T of Circuit::excitation. The modes must all differ, and none be negative.
[[nodiscard]] LadderString excitation_string(std::span<const int> from, std::span<const int> to);

}  // namespace ketwarp::detail
