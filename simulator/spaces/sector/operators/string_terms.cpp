#include "simulator/spaces/sector/operators/string_terms.hpp"

#include <algorithm>
#include <tuple>

namespace ketwarp::detail {

std::vector<FlippingTerm> terms_in_sector(const PauliSum& sum, const Sector& sector, bool is_complex) {
  const QubitKinds& kinds = sector.kinds;
  const auto can_stay = [](u64 flips, u64 kind, int ones) {
    const int flipped = count_ones(flips & kind);
    return flipped % 2 == 0 && flipped / 2 <= std::min(ones, count_ones(kind) - ones);
  };
  std::vector<FlippingTerm> terms;
  for (const auto& [x, z, coefficient] : sum.masks()) {
    const std::complex<double> factor =
        i_to_the(3 * count_ones(x & z)) * (kinds.is_negated(x) ? -coefficient : coefficient);
    const bool is_imaginary = has_odd_parity(x & z);
    if (coefficient == 0 || (is_imaginary && !is_complex) || !can_stay(x, kinds.rows, sector.row_ones) ||
        !can_stay(x, kinds.columns, sector.column_ones)) {
      continue;
    }
    terms.push_back({kinds.split(x),
                     {kinds.split(z ^ kinds.crossed_by(x)), factor.real() + factor.imag()},
                     is_imaginary});
  }
  std::ranges::stable_sort(terms, {}, [](const FlippingTerm& each) {
    return std::tuple(each.flips.row, each.flips.column, each.is_imaginary);
  });
  return terms;
}

bool is_real(const PauliSum& sum) {
  return std::ranges::none_of(sum.terms(), [](const PauliTerm& term) {
    return term.coefficient != 0 && has_odd_parity(term.string.x_mask() & term.string.z_mask());
  });
}

GroupedTerms::GroupedTerms(std::span<const FlippingTerm> sorted) {
  for (const FlippingTerm& each : sorted) {
    if (groups.empty() || groups.back().flips != each.flips ||
        groups.back().is_imaginary != each.is_imaginary)
      groups.push_back({each.flips, 0, each.is_imaginary});
    terms.push_back(each.term);
    groups.back().end = static_cast<u32>(terms.size());
  }
}

}  // namespace ketwarp::detail
