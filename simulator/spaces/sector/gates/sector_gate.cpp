#include "simulator/spaces/sector/gates/sector_gate.hpp"

#include <algorithm>
#include <cmath>

namespace ketwarp::detail {

bool SectorGate::is_real() const {
  return std::ranges::all_of(turns, [this](const AxisTurn& turn) {
    if (flips != 0 && std::hypot(turn.axis[0], turn.axis[2]) <= kGateRounding) return true;
    return turn.angle.is_constant() && std::abs(std::sin(turn.angle.factor / 2)) <= kGateRounding;
  });
}

void SectorGate::negate() {
  for (auto& [axis, angle] : turns) axis = {-axis[0], -axis[1], flips == 0 ? -axis[2] : axis[2]};
}

void SectorGate::settle_signs() {
  if (has_odd_parity(signs & value)) negate();
  signs &= ~mask;
}

SectorGate constant_phase(u64 mask, u64 value, std::complex<double> factor) {
  return {.mask = mask, .value = value, .turns = {{.angle = {.factor = -2 * std::arg(factor)}}}};
}

bool ConservingCircuit::is_real(bool with_global_phase) const {
  return (!with_global_phase || std::abs(phase.imag()) <= kGateRounding) &&
         std::ranges::all_of(gates, [=](const SectorGate& gate) {
           return gate.is_real() || (gate.is_global_phase() && !with_global_phase);
         });
}

}  // namespace ketwarp::detail
