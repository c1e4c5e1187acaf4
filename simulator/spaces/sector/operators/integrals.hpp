// A molecule's integrals, read back from its Pauli terms. So any source of those gets their speed.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "simulator/spaces/sector/operators/string_terms.hpp"

namespace ketwarp::detail {

// Whether it is a real product of at most four fermionic operators, with each kind of qubit as a spin.
[[nodiscard]] bool is_two_body(const FlippingTerm& term);

// Of the two bits of a mask.
[[nodiscard]] u32 pair_number(u64 two_bits);
// The bits between the first and the second of `bits`, the third and the fourth, and so on.
[[nodiscard]] inline u64 bits_between(u64 bits) { return QubitKinds::odd_below(bits) & ~bits; }

// With E_pq the hop from bit q to bit p of a string, the operator is
//   sum opposite[p n + q][r m + s] E_pq(rows) E_rs(columns) + for each kind, sum same[P][Q] A^(P) A(Q),
// where A(Q) takes a pair of ones out of a string, with the sign of the ones between them. Constants and
// single hops are in the first sum, since the E_pp of a kind add up to its number of ones.
struct SectorIntegrals {
  std::vector<double> opposite;
  std::array<std::vector<double>, 2> same;  // Of the rows and the columns. Empty if all would be 0.

  // Each kind has a one, and the terms are all is_two_body().
  SectorIntegrals(std::span<const FlippingTerm> terms, const Sector& sector);
};

}  // namespace ketwarp::detail
