#include "circuits/chemistry/mappings.hpp"

#include <algorithm>
#include <bit>

#include "circuits/chemistry/conservation.hpp"
#include "circuits/chemistry/pauli_algebra.hpp"

namespace ketwarp::detail {
namespace {

// The modes whose parity a qubit holds. The highest is the qubit's own.
using ModesOf = std::uint64_t (*)(int qubit);
std::uint64_t parity_modes(int qubit) { return bits_below(qubit + 1); }
std::uint64_t bravyi_kitaev_modes(int qubit) {
  return bits_below(qubit + 1) ^ bits_below(qubit & (qubit + 1));
}

// Under Jordan-Wigner, a flip is one Majorana operator, and a Z that no flip above accounts for is two.
bool is_two_body(const MaskedTerm& term) {
  std::uint64_t strings = 0;
  for (std::uint64_t flips = term.x; flips != 0; flips &= flips - 1)
    strings ^= bits_below(std::countr_zero(flips));
  return std::popcount(term.x) + (2 * std::popcount((term.z ^ strings) & ~term.x)) <= 4;
}

MaskedTerm to_jordan_wigner(const MaskedTerm& term, ModesOf modes_of, int qubits) {
  MaskedTerm mapped = {.coefficient = term.coefficient};
  for (int qubit = 0; qubit < qubits; ++qubit) {
    if ((term.z & bit(qubit)) != 0) mapped.z ^= modes_of(qubit);
    mapped.x |= (((term.x >> qubit) ^ std::popcount(mapped.x & modes_of(qubit))) & 1) << qubit;
  }
  if (((std::popcount(term.x & term.z) ^ std::popcount(mapped.x & mapped.z)) & 2) != 0)
    mapped.coefficient *= -1;
  return mapped;
}

bool describes_electrons(const PauliSum& hamiltonian, ModesOf modes_of, int qubits) {
  PauliSum mapped;
  for (const MaskedTerm& term : hamiltonian.masks()) {
    const MaskedTerm moved = to_jordan_wigner(term, modes_of, qubits);
    if (!is_two_body(moved)) return false;
    mapped.add(moved);
  }
  return number_leak(mapped, qubits) <= kLargestLeak;
}

}  // namespace

std::optional<std::string_view> find_other_mapping(const PauliSum& hamiltonian, int qubits) {
  const std::vector<MaskedTerm> terms = hamiltonian.masks();
  // A diagonal sum conserves everything, and so tells nothing.
  if (std::ranges::all_of(terms, is_two_body) ||
      std::ranges::all_of(terms, [](const MaskedTerm& term) { return term.x == 0; }))
    return std::nullopt;
  if (describes_electrons(hamiltonian, bravyi_kitaev_modes, qubits)) return "Bravyi-Kitaev";
  if (describes_electrons(hamiltonian, parity_modes, qubits)) return "parity";
  return std::nullopt;
}

}  // namespace ketwarp::detail
