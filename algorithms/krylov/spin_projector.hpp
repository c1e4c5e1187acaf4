#pragma once

#include <memory>
#include <vector>

#include <ketwarp/electrons.hpp>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// Keeps vectors, in the natural layout, to a sector's total spin, if it has one.
class SpinProjector {
 public:
  SpinProjector(const StateSpace& space, const ElectronSector& sector);

  [[nodiscard]] bool has_work() const { return !unwanted_.empty(); }
  // Overwrites `next`, which is quickest if it follows the vector in memory.
  void apply(const Array& vector, const Array& next);

 private:
  std::unique_ptr<LinearOperator> spin_squared_;
  double wanted_ = 0;
  std::vector<double> unwanted_;  // The other values of S^2, descending.
};

}  // namespace ketwarp::detail
