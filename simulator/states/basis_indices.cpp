#include "simulator/states/basis_indices.hpp"

#include <bit>
#include <string>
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

std::size_t checked_outcomes(std::span<const int> chosen, int qubits) {
  std::unordered_set<int> seen;
  for (const int qubit : chosen) {
    if (qubit >= 0 && qubit < qubits && seen.insert(qubit).second) continue;
    throw Error(ErrorKind::invalid_input,
                fmt::format("probabilities are of distinct qubits from 0 to {}, so not of qubit {}{}",
                            qubits - 1, qubit, seen.contains(qubit) ? " twice" : ""));
  }
  const std::string what = fmt::format("the probabilities of {} qubits", chosen.size());
  const auto count = static_cast<int>(chosen.size());
  if (count >= 60) throw Error(ErrorKind::out_of_memory, what + " fit no memory; name fewer qubits");
  require_host_memory(sizeof(double) * static_cast<double>(bit(count)), what);
  return bit(count);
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
