#include "kernels/pauli_table.hpp"

#include <bit>
#include <map>
#include <utility>

namespace ketwarp::detail {

void TermOwners::weigh(std::span<const SignedTerm> terms, std::span<const double> weights,
                       std::span<SignedTerm> out) const {
  auto next = out.begin();
  for (; !weights.empty(); weights = weights.subspan(sums)) {
    for (std::size_t k = 0; k < terms.size(); ++k)
      *next++ = {terms[k].signs, weights[of_term[k]] * terms[k].coefficient};
  }
}

PauliTable group_by_flips(std::span<const PlacedPauli> terms, u32 sums) {
  std::map<std::pair<u64, bool>, std::vector<PlacedPauli>> groups;
  for (PlacedPauli term : terms) {
    // Each Y is -i Z X, so a string carries (-i)^count: 1, -i, -1, i.
    const int count = std::popcount(term.x & term.z) % 4;
    if (count == 1 || count == 2) term.coefficient = -term.coefficient;
    groups[{term.x, count % 2 == 1}].push_back(term);
  }
  PauliTable table = {.owners = {sums}};
  for (const auto& [key, members] : groups) {
    for (const PlacedPauli& term : members) {
      table.terms.push_back({term.z, term.coefficient});
      if (sums > 1) table.owners.of_term.push_back(term.owner);
    }
    table.groups.push_back({key.first, static_cast<u32>(table.terms.size()), key.second ? 1U : 0U});
  }
  return table;
}

}  // namespace ketwarp::detail
