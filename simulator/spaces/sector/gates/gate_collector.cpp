#include "simulator/spaces/sector/gates/gate_collector.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

bool is_one(std::complex<double> factor) { return std::abs(factor - 1.0) <= kGateRounding; }

// Multiplies the gate's entry from 0 to 1 by `factor`.
void turn_axes(SectorGate& gate, std::complex<double> factor) {
  for (auto& [axis, angle] : gate.turns) {
    const std::complex<double> turned = std::complex(axis[0], axis[1]) * factor;
    axis = {turned.real(), turned.imag(), axis[2]};
  }
}

// So that gates on the same pairs look alike, the lowest flipped qubit is 0 in the first state.
void orient(SectorGate& gate) {
  if ((gate.value & lowest_bit(gate.flips)) == 0) return;
  gate.value ^= gate.flips;
  for (auto& [axis, angle] : gate.turns) axis = {axis[0], -axis[1], -axis[2]};
}

// For a phase whose qubits are all settled by `state`: how it counts there.
double sense_at(const SectorGate& phase, u64 state) {
  if ((state & phase.mask) != phase.value) return 0;
  return has_odd_parity(state & phase.signs) ? -1 : 1;
}

double signed_factor(const AxisTurn& phase) { return phase.axis[2] * phase.angle.factor; }

}  // namespace

void GateCollector::add(SectorGate gate) {
  gate.settle_signs();
  if (gate.flips == 0 && gate.turns.front().angle.is_constant()) {
    const std::complex<double> factor = std::polar(1.0, -signed_factor(gate.turns.front()) / 2);
    if (gate.signs == 0) return add_phase(gate.mask, gate.value, factor);
    if (gate.mask == 0 && std::has_single_bit(gate.signs)) {
      add_phase(gate.signs, 0, factor);
      return add_phase(gate.signs, gate.signs, std::conj(factor));
    }
  }
  touched_ |= gate.mask | gate.signs;
  orient(gate);
  std::complex<double> passed = 1;
  for (u64 rest = gate.flips; rest != 0; rest &= rest - 1) {
    const std::complex<double> factor = waiting_[std::countr_zero(rest)];
    passed *= (gate.value & lowest_bit(rest)) != 0 ? factor : std::conj(factor);
  }
  turn_axes(gate, passed);
  if (!(gate.flips == 0 ? merge_conjugation(gate) : merge_with_equal(gate)))
    circuit_.gates.push_back(std::move(gate));
}

void GateCollector::add_phase(u64 mask, u64 value, std::complex<double> factor) {
  if (is_one(factor)) return;
  const auto multiply = [](std::complex<double>& product, std::complex<double> by) {
    product *= by;
    product /= std::abs(product);
  };
  if (std::popcount(mask) > 1) {
    touched_ |= mask;
    return circuit_.gates.push_back(constant_phase(mask, value, factor));
  }
  if (value == 0) multiply(circuit_.phase, factor);
  if (mask != 0) multiply(waiting_[std::countr_zero(mask)], value == 0 ? std::conj(factor) : factor);
}

void GateCollector::flip_start(int qubit, std::complex<double> up, std::complex<double> down) {
  circuit_.phase *= has_bit(circuit_.start, qubit) ? waiting_[qubit] * down : up;
  waiting_[qubit] = 1;
  circuit_.start ^= bit(qubit);
}

// Gates with the same flips and other values act on other states, so the search may pass them.
bool GateCollector::merge_with_equal(const SectorGate& gate) {
  constexpr std::ptrdiff_t kMostPassed = 64;
  std::vector<SectorGate>& gates = circuit_.gates;
  for (auto earlier = gates.rbegin(); earlier != gates.rend() && earlier - gates.rbegin() < kMostPassed;
       ++earlier) {
    if (earlier->flips != gate.flips || earlier->mask != gate.mask) return false;
    if (earlier->value != gate.value) continue;
    if (earlier->signs != gate.signs) return false;
    for (const AxisTurn& turn : gate.turns) {
      AxisTurn* const last = earlier->turns.empty() ? nullptr : &earlier->turns.back();
      const auto is_along = [&](double sense) {
        return std::ranges::equal(last->axis, turn.axis, [=](double a, double b) {
          return std::abs(a - (sense * b)) <= kGateRounding;
        });
      };
      if (last == nullptr || last->angle.slot != turn.angle.slot || !(is_along(1) || is_along(-1))) {
        earlier->turns.push_back(turn);
        continue;
      }
      last->angle.factor += is_along(1) ? turn.angle.factor : -turn.angle.factor;
      if (std::abs(last->angle.factor) <= kGateRounding * std::min(1.0, std::abs(turn.angle.factor)))
        earlier->turns.pop_back();
    }
    if (earlier->turns.empty()) gates.erase(std::next(earlier).base());
    return true;
  }
  return false;
}

// A phase and its inverse around a gate, as in xx_plus_yy, cancel on all states but the gate's own.
bool GateCollector::merge_conjugation(const SectorGate& phase) {
  std::vector<SectorGate>& gates = circuit_.gates;
  if (gates.size() < 2) return false;
  SectorGate& gate = gates.back();
  const SectorGate& first = gates[gates.size() - 2];
  const AxisTurn& undoing = phase.turns.front();
  if (gate.flips == 0 || first.flips != 0 || first.mask != phase.mask || first.value != phase.value ||
      first.signs != phase.signs || ((phase.mask | phase.signs) & ~gate.mask) != 0 ||
      first.turns.front().angle.slot != undoing.angle.slot ||
      signed_factor(first.turns.front()) != -signed_factor(undoing)) {
    return false;
  }
  const double factor =
      signed_factor(undoing) * (sense_at(phase, gate.value) - sense_at(phase, gate.value ^ gate.flips)) / 2;
  if (undoing.angle.is_constant()) {
    turn_axes(gate, std::polar(1.0, factor));
  } else {
    gate.turns.insert(gate.turns.begin(), {.angle = {undoing.angle.slot, -factor}});
    gate.turns.push_back({.angle = {undoing.angle.slot, factor}});
  }
  gates.erase(gates.end() - 2);
  return true;
}

ConservingCircuit GateCollector::finish(bool from_zero) {
  for (int qubit = 0; qubit < std::ssize(waiting_); ++qubit) {
    if (is_one(waiting_[qubit])) continue;
    if (!from_zero || !is_untouched(qubit)) {
      circuit_.gates.push_back(constant_phase(bit(qubit), bit(qubit), waiting_[qubit]));
    } else if (has_bit(circuit_.start, qubit)) {
      circuit_.phase *= waiting_[qubit];
    }
  }
  return std::move(circuit_);
}

}  // namespace ketwarp::detail
