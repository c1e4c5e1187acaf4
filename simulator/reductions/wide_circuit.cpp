#include "simulator/reductions/wide_circuit.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {
namespace {

u64 moved(u64 mask, std::span<const int> places) {
  u64 result = 0;
  for (; mask != 0; mask &= mask - 1) result |= bit(places[std::countr_zero(mask)]);
  return result;
}

}  // namespace

WideStep::WideStep(std::span<const int> operands, ShotStep step) {
  std::array<int, kMaxLoweredQubits> places{};
  qubits.reserve(std::popcount(step.qubits));
  for (u64 rest = step.qubits; rest != 0; rest &= rest - 1) {
    places[std::countr_zero(rest)] = static_cast<int>(qubits.size());
    qubits.push_back(operands[std::countr_zero(rest)]);
  }
  local = renumbered(std::move(step), places);
}

std::optional<WideCircuit> widen(FlatCircuit circuit) {
  WideCircuit wide = {.qubits = circuit.qubits(),
                      .known = std::vector<std::optional<bool>>(circuit.qubits(), false)};
  wide.steps.reserve(circuit.gate_count());
  std::optional<AngleProgram> angles =
      lower_each(std::move(circuit), [&](std::span<const int> operands, ShotStep step) {
        poll_progress();
        for (const int qubit : wide.steps.emplace_back(operands, std::move(step)).qubits)
          wide.known[qubit].reset();
      });
  if (!angles) return std::nullopt;
  wide.angles = std::move(*angles);
  return wide;
}

ShotStep renumbered(ShotStep step, std::span<const int> places) {
  step.qubits = moved(step.qubits, places);
  step.mixes = moved(step.mixes, places);
  if (step.kind == ShotStep::Kind::channel) {
    const auto [first, second] = step.targets;
    step.targets = {places[first], second == BitPair::kNone ? second : places[second]};
    return step;
  }
  std::visit(
      [&](auto& gate) {
        gate.controls = {moved(gate.controls.ones, places), moved(gate.controls.zeros, places)};
      },
      step.gate);
  if (auto* fixed = std::get_if<FixedGate>(&step.gate)) {
    for (int& target : fixed->targets) target = places[target];
  } else {
    auto& rotation = std::get<PauliRotation>(step.gate);
    rotation.x = moved(rotation.x, places);
    rotation.z = moved(rotation.z, places);
  }
  return step;
}

void for_each_step(const WideCircuit& circuit, const Region& region,
                   const std::function<void(ShotStep)>& visit) {
  std::array<int, kMaxLoweredQubits> places{};
  for (const std::size_t index : region.steps) {
    const WideStep& step = circuit.steps[index];
    for (std::size_t k = 0; k < step.qubits.size(); ++k)
      places[k] = static_cast<int>(std::ranges::find(region.qubits, step.qubits[k]) - region.qubits.begin());
    visit(renumbered(step.local, places));
  }
}

}  // namespace ketwarp::detail
