// A Pauli sum on a sector's strings.
#pragma once

#include <span>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "kernels/sector/products.hpp"
#include "simulator/spaces/sector/sector.hpp"

namespace ketwarp::detail {

// Its entry in row s and column s ^ flips is the coefficient, negated where s has odd parity on `signs`, and
// perhaps times i.
struct FlippingTerm {
  StringPair flips;
  StringTerm term;
  bool is_imaginary = false;
};

// Those that can stay in the sector, with equal flips together. Between real vectors, imaginary ones count
// for nothing, and are left out.
[[nodiscard]] std::vector<FlippingTerm> terms_in_sector(const PauliSum& sum, const Sector& sector,
                                                        bool is_complex);
// Whether it takes real vectors to real ones.
[[nodiscard]] bool is_real(const PauliSum& sum);

struct GroupedTerms {
  std::vector<StringGroup> groups;
  std::vector<StringTerm> terms;

  explicit GroupedTerms(std::span<const FlippingTerm> sorted);
};

}  // namespace ketwarp::detail
