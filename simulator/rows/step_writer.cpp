#include "simulator/rows/step_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "linalg/runtime/bits.hpp"
#include "simulator/lowering/pair_form.hpp"
#include "simulator/lowering/steps.hpp"

namespace ketwarp::detail {
namespace {

// The states in which the gate's targets have that index.
Sweep states_of(const FixedGate& gate, std::size_t index, std::size_t partner) {
  const std::size_t all = bits_below(static_cast<int>(gate.targets.size()));
  return {.x = spread_over(gate.targets, index ^ partner),
          .mask = gate.controls.qubits() | spread_over(gate.targets, all),
          .value = gate.controls.ones | spread_over(gate.targets, index)};
}

// The matrix of determinant 1 whose first column this is.
RowFactor with_column(HostComplex top, HostComplex bottom) {
  return {.value = {top.real(), -bottom.imag(), bottom.real(), -top.imag()}};
}

bool only_moves_and_negates(const FixedGate& gate) {
  return std::ranges::all_of(gate.matrix,
                             [](HostComplex entry) { return entry == 0.0 || entry == 1.0 || entry == -1.0; });
}

}  // namespace

StepWriter::StepWriter(RowProgram& program, std::vector<u32> values)
    : program_(program), values_(std::move(values)), trips_(program), held_(program.qubits) {}

void StepWriter::add(const FixedGate& gate) {
  const u64 controls = gate.controls.qubits();
  if (controls == 0 && gate.targets.empty()) {
    global_phase_ *= gate.matrix.front();
    return;
  }
  const bool is_alone = controls == 0 && gate.targets.size() == 1;
  if (is_alone && (!held_[gate.targets.front()].empty() || !only_moves_and_negates(gate)))
    return hold(gate.targets.front(), {2, gate.matrix});
  release(states_of(gate, 0, 0).mask);
  add_by_pairs(gate);
}

void StepWriter::hold(int qubit, const Matrix& matrix) {
  const HostComplex phase = std::sqrt((matrix(0, 0) * matrix(1, 1)) - (matrix(0, 1) * matrix(1, 0)));
  global_phase_ *= phase;
  held_[qubit].push_back(with_column(matrix(0, 0) / phase, matrix(1, 0) / phase));
}

// Givens rotations make the matrix diagonal. So it is that diagonal, followed by their inverses, last first.
void StepWriter::add_by_pairs(const FixedGate& gate) {
  struct Turn {
    Sweep where;
    RowFactor factor;
    bool is_exchange = false;
  };
  std::vector<Turn> turns;
  Matrix rest = {bit(static_cast<int>(gate.targets.size())), gate.matrix};
  for (std::size_t column = 0; column < rest.order; ++column) {
    for (std::size_t row = column + 1; row < rest.order; ++row) {
      if (rest(row, column) == 0.0) continue;
      const double length = std::hypot(std::abs(rest(column, column)), std::abs(rest(row, column)));
      const HostComplex a = rest(column, column) / length;
      const HostComplex b = rest(row, column) / length;
      turns.push_back({states_of(gate, column, row), with_column(a, b), a == 0.0});
      for (std::size_t k = column; k < rest.order; ++k) {
        const HostComplex upper = rest(column, k);
        const HostComplex lower = rest(row, k);
        rest(column, k) = a == 0.0 ? lower : (std::conj(a) * upper) + (std::conj(b) * lower);
        rest(row, k) = a == 0.0 ? upper : (a * lower) - (b * upper);
      }
    }
  }
  for (std::size_t k = 0; k < rest.order; ++k) add_phase(states_of(gate, k, k), rest(k, k));
  for (auto turn = turns.rbegin(); turn != turns.rend(); ++turn)
    turn->is_exchange ? trips_.exchange(turn->where) : trips_.turn(turn->where, {turn->factor});
}

void StepWriter::add_phase(const Sweep& where, HostComplex phase) {
  constexpr double kRounding = 5e-16;
  if (std::abs(phase + 1.0) < kRounding) {
    trips_.negate(where);
  } else if (std::abs(phase - 1.0) >= kRounding) {
    trips_.turn(where, {with_column(phase, 0)});
  }
}

void StepWriter::add(const PauliRotation& rotation) {
  const u64 letters = rotation.x | rotation.z;
  const u64 controls = rotation.controls.qubits();
  if ((letters | controls) == 0 && program_.gives != RowOutputs::state) return;

  const PairForm form = pair_form(rotation);
  const RowFactor factor = factor_of(rotation.angle, {.x = form.x, .y = form.y, .z = form.z});
  if (controls == 0 && std::has_single_bit(letters))
    return held_[std::countr_zero(letters)].push_back(factor);
  release(letters | controls);
  trips_.turn(form.pairs, {factor});
}

RowFactor StepWriter::factor_of(const Angle& angle, Quaternion<double> axis) {
  if (angle.is_constant()) {
    const double sine = std::sin(angle.factor / 2);
    return {.value = {std::cos(angle.factor / 2), sine * axis.x, sine * axis.y, sine * axis.z}};
  }
  const auto [found, is_new] = angles_.try_emplace({values_[angle.slot], angle.factor}, angles_.size());
  if (is_new) program_.angles.push_back({values_[angle.slot], angle.factor});
  return {.value = axis, .angle = found->second};
}

void StepWriter::release(u64 qubits) {
  for (const int qubit : positions_in(qubits)) {
    if (!held_[qubit].empty()) trips_.turn(qubit, std::exchange(held_[qubit], {}));
  }
}

std::vector<Slot> StepWriter::finish() {
  release(bits_below(program_.qubits));
  if (program_.gives == RowOutputs::state) add_phase({}, global_phase_);
  return trips_.finish();
}

}  // namespace ketwarp::detail
