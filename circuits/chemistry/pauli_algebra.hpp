// Products of Pauli strings, and the strings of fermions that hop.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

namespace ketwarp::detail {

// The product of two strings is i to this power, times the string of their masks' exclusive or. It is odd
// where they anticommute.
constexpr int power_of_i(const MaskedTerm& a, const MaskedTerm& b) {
  // Each Y is i X Z, and each Z of `a` that passes an X of `b` gives -1.
  return (std::popcount(a.x & a.z) + std::popcount(b.x & b.z) + (2 * std::popcount(a.z & b.x)) +
          (3 * std::popcount((a.x ^ b.x) & (a.z ^ b.z)))) %
         4;
}

// a^(p) a(q) + a^(q) a(p) for different modes, and a^(p) a(p) for equal ones.
[[nodiscard]] std::array<MaskedTerm, 2> hopping(int p, int q);
// i (a^(p) a(q) - a^(q) a(p)), for different modes.
[[nodiscard]] std::array<MaskedTerm, 2> current(int p, int q);

// Adds weight * (a b + b a) / 2.
inline void add_symmetric_product(std::vector<MaskedTerm>& terms, const MaskedTerm& a, const MaskedTerm& b,
                                  double weight) {
  const int power = power_of_i(a, b);
  if (power % 2 == 0)
    terms.push_back({a.x ^ b.x, a.z ^ b.z, (power == 0 ? weight : -weight) * a.coefficient * b.coefficient});
}

// Each string once, ordered by its masks. Drops those whose contributions cancel but for rounding.
[[nodiscard]] std::vector<MaskedTerm> add_equal_strings(std::vector<MaskedTerm> terms);
[[nodiscard]] PauliSum to_sum(std::vector<MaskedTerm> terms);

// The largest coefficient of (a b - b a) / 2i, in magnitude.
[[nodiscard]] double commutator_size(std::span<const MaskedTerm> a, std::span<const MaskedTerm> b);

}  // namespace ketwarp::detail
