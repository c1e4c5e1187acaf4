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
    const ProductBasis own = {term.x, term.z};
    auto group =
        std::ranges::find_if(grouped.groups, [&](CommutingGroup& each) { return each.basis.take(own); });
    if (group == grouped.groups.end()) group = grouped.groups.insert(group, {own, {}});
    group->terms.push_back(term);
  }
  return grouped;
}

}  // namespace ketwarp::detail
