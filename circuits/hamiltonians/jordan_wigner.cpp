// With E_pq the move of an electron of either spin from orbital q to p,
//   H = core + sum (h_pq - sum_r (pr|rq) / 2) E_pq + sum (pq|rs) E_pq E_rs / 2.
// The integrals are symmetric, so only the Hermitian E_pq + E_qp and E_pp occur, and their products only as
// anticommutators. All arithmetic is therefore real.
#include "circuits/hamiltonians/jordan_wigner.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace ketwarp::detail {
namespace {

using Hopping = std::array<PauliTerm, 4>;

// E_pq + E_qp for q < p, and E_pp for q = p.
Hopping hopping(std::size_t p, std::size_t q) {
  Hopping terms;
  for (std::size_t spin = 0; spin < 2; ++spin) {
    const std::uint64_t high = std::uint64_t{1} << ((2 * p) + spin);
    const std::uint64_t low = std::uint64_t{1} << ((2 * q) + spin);
    if (p == q) {
      terms[2 * spin] = {0, 0, 0.5};
      terms[(2 * spin) + 1] = {0, high, -0.5};
    } else {
      const std::uint64_t between = high - (2 * low);
      terms[2 * spin] = {high | low, between, 0.5};
      terms[(2 * spin) + 1] = {high | low, between | high | low, 0.5};
    }
  }
  return terms;
}

// Adds weight * (left right + right left) / 2.
void add_symmetric_product(std::vector<PauliTerm>& terms, const Hopping& left, const Hopping& right,
                           double weight) {
  for (const PauliTerm& a : left) {
    for (const PauliTerm& b : right) {
      const std::uint64_t x = a.x ^ b.x;
      const std::uint64_t z = a.z ^ b.z;
      // Each Y is i X Z, and each Z of `a` that passes an X of `b` gives -1.
      const int power_of_i = std::popcount(a.x & a.z) + std::popcount(b.x & b.z) +
                             (2 * std::popcount(a.z & b.x)) + (3 * std::popcount(x & z));
      if (power_of_i % 2 != 0) continue;  // They anticommute.
      terms.push_back({x, z, (power_of_i % 4 == 0 ? weight : -weight) * a.coefficient * b.coefficient});
    }
  }
}

// Drops the strings whose contributions cancel but for rounding.
PauliSum add_equal_strings(std::vector<PauliTerm> terms) {
  const auto string_of = [](const PauliTerm& term) { return std::pair(term.x, term.z); };
  std::ranges::stable_sort(terms, {}, string_of);
  PauliSum sum;
  for (auto next = terms.begin(); next != terms.end();) {
    PauliTerm total = {.x = next->x, .z = next->z};
    double magnitude = 0;
    for (; next != terms.end() && string_of(*next) == string_of(total); ++next) {
      total.coefficient += next->coefficient;
      magnitude += std::abs(next->coefficient);
    }
    if (std::abs(total.coefficient) > 4 * std::numeric_limits<double>::epsilon() * magnitude) sum.add(total);
  }
  return sum;
}

}  // namespace

PauliSum jordan_wigner(const MolecularIntegrals& integrals) {
  std::vector<PauliTerm> terms = {{.coefficient = integrals.core_energy}};
  std::vector<Hopping> hoppings;  // By pair_index.
  for (std::size_t p = 0; p < integrals.orbitals; ++p) {
    for (std::size_t q = 0; q <= p; ++q) {
      double weight = integrals.one_body[pair_index(p, q)];
      for (std::size_t r = 0; r < integrals.orbitals; ++r) {
        weight -= integrals.two_body[pair_index(pair_index(p, r), pair_index(r, q))] / 2;
      }
      for (const PauliTerm& term : hoppings.emplace_back(hopping(p, q))) {
        terms.push_back({term.x, term.z, weight * term.coefficient});
      }
    }
  }
  for (std::size_t pq = 0; pq < hoppings.size(); ++pq) {
    for (std::size_t rs = 0; rs <= pq; ++rs) {
      const double integral = integrals.two_body[pair_index(pq, rs)];
      if (integral == 0) continue;
      add_symmetric_product(terms, hoppings[pq], hoppings[rs], pq == rs ? integral / 2 : integral);
    }
  }
  return add_equal_strings(std::move(terms));
}

}  // namespace ketwarp::detail
