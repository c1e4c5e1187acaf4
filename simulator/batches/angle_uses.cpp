#include "simulator/batches/angle_uses.hpp"

namespace ketwarp::detail {
namespace {

AngleUses::Spectrum spectrum_of(const PauliRotation& rotation) {
  using enum AngleUses::Spectrum;
  const bool controlled = rotation.controls.qubits() != 0;
  if ((rotation.x | rotation.z) == 0) return controlled ? zero_one : one;
  return controlled ? all_three : plus_minus_one;
}

}  // namespace

AngleUses::AngleUses(const LoweredCircuit& circuit) {
  std::vector<int> slots;
  for (const Primitive& primitive : circuit.segment) {
    const auto* rotation = std::get_if<PauliRotation>(&primitive);
    if (rotation == nullptr || rotation->angle.is_constant()) continue;
    factors_.push_back(rotation->angle.factor);
    spectra_.push_back(spectrum_of(*rotation));
    slots.push_back(rotation->angle.slot);
  }
  program_ = circuit.angles.with_slots(slots);
}

LoweredCircuit AngleUses::separated(LoweredCircuit circuit) const {
  int slot = 0;
  for (Primitive& primitive : circuit.segment) {
    auto* rotation = std::get_if<PauliRotation>(&primitive);
    if (rotation != nullptr && !rotation->angle.is_constant())
      rotation->angle = {.slot = slot++, .factor = 1};
  }
  circuit.angles = AngleProgram::identity(size());
  circuit.source = nullptr;
  return circuit;
}

AngleUses AngleUses::as_parameters() const {
  AngleUses own = *this;
  own.program_ = AngleProgram::identity(size());
  own.factors_.assign(size(), 1);
  return own;
}

void AngleUses::evaluate(std::span<const double> parameters, std::span<double> angles) {
  program_.evaluate(parameters, angles);
  for (std::size_t slot = 0; slot < size(); ++slot) angles[slot] *= factors_[slot];
}

void AngleUses::pull_back(std::span<double> angle_derivatives, std::span<double> gradient) {
  for (std::size_t slot = 0; slot < size(); ++slot) angle_derivatives[slot] *= factors_[slot];
  program_.pull_back(angle_derivatives, gradient);
}

void AngleUses::push_forward(std::span<const double> first, std::span<const double> second,
                             std::span<double> angle_derivatives) const {
  program_.push_forward(first, second, angle_derivatives);
  for (std::size_t slot = 0; slot < size(); ++slot) angle_derivatives[slot] *= factors_[slot];
}

}  // namespace ketwarp::detail
