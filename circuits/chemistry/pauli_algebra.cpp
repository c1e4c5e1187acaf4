#include "circuits/chemistry/pauli_algebra.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace ketwarp::detail {
namespace {

struct Ends {
  std::uint64_t low;
  std::uint64_t high;
  std::uint64_t between;

  Ends(int p, int q)
      : low(std::uint64_t{1} << std::min(p, q)),
        high(std::uint64_t{1} << std::max(p, q)),
        between(high - (2 * low)) {}
};

}  // namespace

std::array<MaskedTerm, 2> hopping(int p, int q) {
  const auto [low, high, between] = Ends(p, q);
  if (p == q) return {{{0, 0, 0.5}, {0, high, -0.5}}};
  return {{{high | low, between, 0.5}, {high | low, between | high | low, 0.5}}};
}

std::array<MaskedTerm, 2> current(int p, int q) {
  const auto [low, high, between] = Ends(p, q);
  const double half = p > q ? 0.5 : -0.5;
  return {{{high | low, between | high, half}, {high | low, between | low, -half}}};
}

std::vector<MaskedTerm> add_equal_strings(std::vector<MaskedTerm> terms) {
  const auto string_of = [](const MaskedTerm& term) { return std::pair(term.x, term.z); };
  std::ranges::stable_sort(terms, {}, string_of);
  std::vector<MaskedTerm> totals;
  for (auto next = terms.begin(); next != terms.end();) {
    MaskedTerm total = {.x = next->x, .z = next->z};
    double magnitude = 0;
    for (; next != terms.end() && string_of(*next) == string_of(total); ++next) {
      total.coefficient += next->coefficient;
      magnitude += std::abs(next->coefficient);
    }
    if (std::abs(total.coefficient) > 4 * std::numeric_limits<double>::epsilon() * magnitude)
      totals.push_back(total);
  }
  return totals;
}

PauliSum to_sum(std::vector<MaskedTerm> terms) {
  PauliSum sum;
  for (const MaskedTerm& term : add_equal_strings(std::move(terms))) sum.add(term);
  return sum;
}

double commutator_size(std::span<const MaskedTerm> a, std::span<const MaskedTerm> b) {
  std::vector<MaskedTerm> terms;
  for (const MaskedTerm& left : a) {
    for (const MaskedTerm& right : b) {
      const int power = power_of_i(left, right);
      if (power % 2 == 0) continue;
      terms.push_back(
          {left.x ^ right.x, left.z ^ right.z, (2 - power) * left.coefficient * right.coefficient});
    }
  }
  double largest = 0;
  for (const MaskedTerm& term : add_equal_strings(std::move(terms)))
    largest = std::max(largest, std::abs(term.coefficient));
  return largest;
}

}  // namespace ketwarp::detail
