#include "algorithms/krylov/sector_projector.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include <ketwarp/operations.hpp>

#include "circuits/chemistry/determinants.hpp"

namespace ketwarp::detail {
namespace {

SectorFilter filter_of(const ElectronSector& sector) {
  SectorFilter filter;
  const u64 all = bits_below(sector.qubits);
  if (sector.electrons) filter.add({.mask = all, .count = *sector.electrons});
  if (sector.spin) {
    const u64 down = SpinLayout{sector.qubits, *sector.spin_order}.down_qubits();
    filter.add({.mask = all, .holes = down, .count = *sector.spin + std::popcount(down)});
  }
  for (const auto& [mask, is_odd] : parities_of(sector))
    filter.add({.mask = mask, .count = is_odd ? 1 : 0, .compared = 1});
  return filter;
}

}  // namespace

SectorProjector::SectorProjector(KrylovBasis& basis, const ElectronSector& sector)
    : basis_(basis), filter_(filter_of(sector)) {
  if (!sector.spin_squared) return;
  spin_squared_ = basis.space().load_operator(spin_squared(sector.qubits, *sector.spin_order),
                                              basis.space().natural_layout());
  wanted_ = *sector.spin_squared;
  ElectronSector other = sector;
  for (int twice = sector.qubits / 2; twice >= 0; --twice) {
    other.spin_squared = spin_squared_of(twice);
    if (other.spin_squared != wanted_ && dimension(other) > 0) unwanted_.push_back(*other.spin_squared);
  }
}

void SectorProjector::keep_counts(int index) const {
  if (filter_.size > 0) basis_.keep(index, filter_);
}

// Lowdin's projector: each factor (S^2 - x) / (wanted - x) removes the part with the value x.
void SectorProjector::keep_total_spin(int index) {
  for (const double value : unwanted_) {
    spin_squared_->apply(basis_[index], basis_[index + 1]);
    linalg::scale_in_place(basis_[index], value / (value - wanted_));
    linalg::add_scaled(basis_[index], 1 / (wanted_ - value), basis_[index + 1]);
  }
  if (!unwanted_.empty()) keep_counts(index);
}

}  // namespace ketwarp::detail
