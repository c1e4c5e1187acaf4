#include <array>
#include <utility>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/density/density_space.hpp"

namespace ketwarp::detail {
namespace {

// The sum of K on the rows times its conjugate on the columns, whose qubits are the higher bits.
Matrix superoperator(std::span<const Matrix> kraus) {
  const std::size_t order = kraus.front().order;
  Matrix sum = {order * order, std::vector<HostComplex>(order * order * order * order)};
  for (const Matrix& k : kraus) {
    for (std::size_t row = 0; row < sum.order; ++row) {
      for (std::size_t column = 0; column < sum.order; ++column)
        sum(row, column) += k(row % order, column % order) * std::conj(k(row / order, column / order));
    }
  }
  return sum;
}

Primitive on_columns(Primitive gate, int qubits) {
  std::visit(
      [&](auto& each) { each.controls = {each.controls.ones << qubits, each.controls.zeros << qubits}; },
      gate);
  if (auto* fixed = std::get_if<FixedGate>(&gate)) {
    for (int& target : fixed->targets) target += qubits;
    for (HostComplex& entry : fixed->matrix) entry = std::conj(entry);
  } else {
    auto& rotation = std::get<PauliRotation>(gate);
    // Conjugating changes the sign of i, and that of each Y.
    if (!has_odd_parity(rotation.x & rotation.z)) rotation.angle.factor = -rotation.angle.factor;
    rotation.x <<= qubits;
    rotation.z <<= qubits;
  }
  return gate;
}

// A channel on one qubit waits, and takes in the channels and constant gates that follow on that qubit.
class DensityWriter {
 public:
  explicit DensityWriter(int qubits) : qubits_(qubits), held_(qubits) {}

  void add(const ShotStep& step) {
    for (const int qubit : positions_in(step.qubits & measured_))
      hold(qubit, Unravelling::measurement().kraus());
    measured_ &= ~step.qubits;
    switch (step.kind) {
      case ShotStep::Kind::gate: return add_gate(step);
      case ShotStep::Kind::channel: return add_channel(step);
      case ShotStep::Kind::measure: measured_ |= step.qubits; return;
      case ShotStep::Kind::reset:
        return hold(step.targets.first, std::array{Matrix{2, {1, 0, 0, 0}}, Matrix{2, {0, 1, 0, 0}}});
    }
  }

  Segment finish() && {
    release(bits_below(qubits_));
    return std::move(segment_);
  }

 private:
  void add_gate(const ShotStep& step) {
    const auto* rotation = std::get_if<PauliRotation>(&step.gate);
    const int qubit = std::countr_zero(step.qubits);
    if (std::has_single_bit(step.qubits) && held_[qubit].order != 0 &&
        (rotation == nullptr || rotation->angle.is_constant())) {
      return hold(qubit, std::array{Matrix{2, std::get<FixedGate>(as_small_matrix(step.gate)).matrix}});
    }
    release(step.qubits);
    segment_.push_back(step.gate);
    segment_.push_back(on_columns(step.gate, qubits_));
  }

  void add_channel(const ShotStep& step) {
    const auto [first, second] = step.targets;
    if (second == BitPair::kNone) return hold(first, step.channel->kraus());
    release(step.qubits);
    emit({first, second, first + qubits_, second + qubits_}, superoperator(step.channel->kraus()));
  }

  void hold(int qubit, std::span<const Matrix> kraus) {
    Matrix& held = held_[qubit];
    held = held.order == 0 ? superoperator(kraus) : superoperator(kraus) * held;
  }

  void release(u64 qubits) {
    for (const int qubit : positions_in(qubits)) {
      if (held_[qubit].order != 0) emit({qubit, qubit + qubits_}, std::exchange(held_[qubit], {}));
    }
  }

  void emit(std::vector<int> targets, Matrix matrix) {
    segment_.emplace_back(
        FixedGate{.targets = std::move(targets), .matrix = std::move(matrix.entries), .unitary = false});
  }

  int qubits_;
  std::vector<Matrix> held_;  // of order 0 where there is none
  u64 measured_ = 0;          // and not touched since
  Segment segment_;
};

}  // namespace

Segment density_segment(std::span<const ShotStep> steps, int qubits) {
  DensityWriter writer(qubits);
  for (const ShotStep& step : steps) writer.add(step);
  return std::move(writer).finish();
}

}  // namespace ketwarp::detail
