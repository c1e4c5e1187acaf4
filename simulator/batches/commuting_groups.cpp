#include "simulator/batches/commuting_groups.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace ketwarp::detail {

GroupedObservable group_commuting(const PauliSum& observable) {
  std::vector<MaskedTerm> terms = observable.masks();
  std::ranges::stable_sort(terms, std::greater{},
                           [](const MaskedTerm& term) { return std::abs(term.coefficient); });
  GroupedObservable grouped;
  for (const MaskedTerm& term : terms) {
    if ((term.x | term.z) == 0 || term.coefficient == 0) {
      grouped.constant += term.coefficient;
      continue;
    }
    auto group = std::ranges::find_if(grouped.groups, [&](const CommutingGroup& other) {
      const std::uint64_t shared = (term.x | term.z) & (other.x | other.z);
      return (((term.x ^ other.x) | (term.z ^ other.z)) & shared) == 0;
    });
    if (group == grouped.groups.end()) group = grouped.groups.emplace(group);
    group->x |= term.x;
    group->z |= term.z;
    group->terms.push_back(term);
  }
  return grouped;
}

}  // namespace ketwarp::detail
