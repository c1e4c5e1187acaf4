#include "simulator/states/basis_indices.hpp"

#include <bit>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {
namespace {

bool has_index(std::uint64_t index, int qubits) { return std::cmp_less_equal(std::bit_width(index), qubits); }

}  // namespace

void check_index(std::uint64_t index, int qubits) {
  if (has_index(index, qubits)) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("amplitude {} is out of range: {} qubits have indices 0 to {}", index, qubits,
                          bits_below(qubits)));
}

void require_in_index(int qubit) {
  if (qubit < 64) return;
  throw Error(
      ErrorKind::unsupported,
      fmt::format(
          "qubit {} is in use, so basis states have no index of 64 bits; take counts or expectation values",
          qubit));
}

std::size_t checked_count(std::size_t count, int qubits) {
  if (!has_index(count, qubits)) count = bit(qubits);
  require_host_memory(2.0 * sizeof(BasisProbability) * static_cast<double>(count),
                      fmt::format("{} basis states", count));
  return count;
}

void fill_with_impossible(std::vector<BasisProbability>& states, std::size_t count) {
  if (states.size() >= count) return;
  std::unordered_set<std::uint64_t> possible;
  for (const BasisProbability& state : states) possible.insert(state.index);
  for (std::uint64_t index = 0; states.size() < count; ++index) {
    if (!possible.contains(index)) states.push_back({index, 0});
  }
}

}  // namespace ketwarp::detail
