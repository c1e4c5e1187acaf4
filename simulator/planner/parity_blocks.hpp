// A matrix on two qubits that conserves their parity is two matrices of order 2, each on half of the
// amplitudes. That covers exchange and hopping terms, XX + YY + ZZ, fSim, and most channels on a density
// matrix.
#pragma once

#include <optional>

#include "simulator/planner/givens.hpp"

namespace ketwarp::detail {

struct ParityBlocks {
  Matrix2 even;  // on 00 and 11
  Matrix2 odd;   // on 01 and 10

  // Nothing unless all other entries are exactly 0.
  [[nodiscard]] static std::optional<ParityBlocks> of(const Matrix4& matrix);
  // Whether `block` is diag(1, z), which costs a quarter as much.
  [[nodiscard]] static bool is_phase(const Matrix2& block) {
    return block[0] == 1.0 && block[1] == 0.0 && block[2] == 0.0;
  }
  // In FMAs an amplitude.
  [[nodiscard]] int cost() const;
};

// A unitary as `phase` times a matrix whose entries are exact where they are 0 or 1 to within rounding.
struct TidyUnitary {
  std::complex<double> phase = 1;
  Matrix4 matrix;
};
// Nothing unless the unitary conserves parity.
[[nodiscard]] std::optional<TidyUnitary> tidied_into_blocks(Matrix4 unitary);

}  // namespace ketwarp::detail
