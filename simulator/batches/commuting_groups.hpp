#pragma once

#include <cstdint>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::detail {

// Terms that agree on every qubit they share, so that one shot measures them all.
struct CommutingGroup {
  std::uint64_t x = 0;  // the basis of each qubit, written as a MaskedTerm's factors are
  std::uint64_t z = 0;
  std::vector<MaskedTerm> terms;
};

struct GroupedObservable {
  double constant = 0;
  std::vector<CommutingGroup> groups;
};

// Each term, largest first, joins the first group that takes it, which keeps the variance low.
[[nodiscard]] GroupedObservable group_commuting(const PauliSum& observable);

}  // namespace ketwarp::detail
