#pragma once

#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "simulator/spaces/product_basis.hpp"

namespace ketwarp::detail {

// Terms that agree on every qubit they share, so that one shot measures them all.
struct CommutingGroup {
  ProductBasis basis;
  std::vector<MaskedTerm> terms;
};

struct GroupedObservable {
  double constant = 0;
  std::vector<CommutingGroup> groups;
};

// Each term, largest first, joins the first group that takes it, which keeps the variance low.
[[nodiscard]] GroupedObservable group_commuting(const PauliSum& observable);

}  // namespace ketwarp::detail
