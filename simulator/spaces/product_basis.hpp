#pragma once

#include <cstdint>

namespace ketwarp::detail {

// X, Y or Z for each qubit that has a letter, written as a MaskedTerm's factors are.
struct ProductBasis {
  std::uint64_t x = 0;
  std::uint64_t z = 0;

  // Adds the other's letters. False, and unchanged, if a qubit would have two.
  bool take(ProductBasis other) {
    if ((((x ^ other.x) | (z ^ other.z)) & (x | z) & (other.x | other.z)) != 0) return false;
    x |= other.x;
    z |= other.z;
    return true;
  }
};

}  // namespace ketwarp::detail
