#pragma once

#include <span>
#include <vector>

#include "algorithms/krylov/krylov_basis.hpp"

namespace ketwarp::detail {

// How far rounding has carried a Lanczos basis from being orthogonal. The overlaps obey the same recurrence
// as the vectors (Simon, 1984), so following them reads no vector.
class OverlapEstimate {
 public:
  // `rounding` is that of one step, for an H of at most 1.
  OverlapEstimate(int capacity, double rounding);

  // Returns the largest overlap of the vector after `newest`, which had that length before it was normalised.
  // The matrix is filled in up to `newest`.
  double extend(const ProjectedMatrix& projected, int newest, double length);
  // That vector has been made orthogonal to those before it.
  void clear(int index);
  // The basis has become these combinations of the vectors before `last`, and then that one.
  void restart(std::span<const std::vector<double>> combinations, int last);

 private:
  void set(int row, int column, double overlap) { overlaps_[row][column] = overlaps_[column][row] = overlap; }

  double rounding_;
  std::vector<std::vector<double>> overlaps_;  // less the identity
};

}  // namespace ketwarp::detail
