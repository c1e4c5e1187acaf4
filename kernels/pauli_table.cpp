#include "kernels/pauli_table.hpp"

#include <bit>
#include <map>
#include <utility>

namespace ketwarp::detail {

PauliTable group_by_flips(std::span<const PlacedPauli> terms) {
  std::map<std::pair<u64, bool>, std::vector<SignedTerm>> groups;
  for (const PlacedPauli& term : terms) {
    // Each Y is -i Z X, so a string carries (-i)^count: 1, -i, -1, i.
    const int count = std::popcount(term.x & term.z) % 4;
    const double sign = count == 1 || count == 2 ? -1 : 1;
    groups[{term.x, count % 2 == 1}].push_back({term.z, sign * term.coefficient});
  }
  PauliTable table;
  for (const auto& [key, members] : groups) {
    table.terms.insert(table.terms.end(), members.begin(), members.end());
    table.groups.push_back({key.first, static_cast<u32>(table.terms.size()), key.second ? 1U : 0U});
  }
  return table;
}

}  // namespace ketwarp::detail
