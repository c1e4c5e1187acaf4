#include "algorithms/krylov/spin_projector.hpp"

#include <ketwarp/operations.hpp>

#include "circuits/chemistry/spin.hpp"

namespace ketwarp::detail {

SpinProjector::SpinProjector(const StateSpace& space, const ElectronSector& sector) {
  if (!sector.spin_squared) return;
  spin_squared_ =
      space.load_operator(spin_squared(sector.qubits, *sector.spin_order), space.natural_layout());
  wanted_ = *sector.spin_squared;
  ElectronSector other = sector;
  for (int twice = sector.qubits / 2; twice >= 0; --twice) {
    other.spin_squared = spin_squared_of(twice);
    if (other.spin_squared != wanted_ && dimension(other) > 0) unwanted_.push_back(*other.spin_squared);
  }
}

// Lowdin's projector: each factor (S^2 - x) / (wanted - x) removes the part with the value x.
void SpinProjector::apply(const Array& vector, const Array& next) {
  for (const double value : unwanted_) {
    spin_squared_->apply(vector, next);
    linalg::scale_in_place(vector, value / (value - wanted_));
    linalg::add_scaled(vector, 1 / (wanted_ - value), next);
  }
}

}  // namespace ketwarp::detail
