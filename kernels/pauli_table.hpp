// A Pauli sum as the kernels read it. Terms that flip the same bits share one read of the state:
//   (H psi)[i] = sum over groups of (sum over terms of coefficient (-1)^|i & signs|) psi[i ^ flips]
#pragma once

#include <span>
#include <vector>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

struct alignas(16) SignedTerm {
  u64 signs = 0;
  double coefficient = 0;
};

struct alignas(16) FlipGroup {
  u64 flips = 0;
  u32 end = 0;        // of its terms, which follow those of the group before
  u32 imaginary = 0;  // if 1, its coefficients are times i: these terms have an odd number of Y
};

// A table may hold several sums, which each member of a batch then weighs in its own way.
struct TermOwners {
  u32 sums = 1;
  std::vector<u32> of_term = {};  // empty for one sum

  // Writes `terms` for each member, times the `weights` [member][sum].
  void weigh(std::span<const SignedTerm> terms, std::span<const double> weights,
             std::span<SignedTerm> out) const;
};

struct PauliTable {
  std::vector<FlipGroup> groups;
  std::vector<SignedTerm> terms;
  TermOwners owners = {};
};

// What becomes of H psi.
enum class ProductUse : u8 { dropped, stored, added };

template <class Real>
KW_INLINE Complex<double> product_to_keep(ProductUse use, double weight, Complex<double> product,
                                          const Complex<Real>* place) {
  const Complex<double> before = use == ProductUse::added ? convert<double>(*place) : Complex<double>{0, 0};
  return {before.re + (weight * product.re), before.im + (weight * product.im)};
}

// X on the index bits only in `x`, Z on those only in `z`, Y on those in both.
struct PlacedPauli {
  u64 x = 0;
  u64 z = 0;
  double coefficient = 0;
  u32 owner = 0;
};

[[nodiscard]] PauliTable group_by_flips(std::span<const PlacedPauli> terms, u32 sums = 1);

}  // namespace ketwarp::detail
