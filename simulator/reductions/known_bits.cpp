#include "simulator/reductions/known_bits.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

// As in the cosine of a half turn.
constexpr double kRounding = 5e-16;

// The bits of `mask` have those of `values`.
struct Bits {
  u64 mask = 0;
  u64 values = 0;
};

// What the matrices make of those bits of an index, if that is certain.
std::optional<u64> image_of(std::span<const Matrix> matrices, Bits bits) {
  std::optional<u64> image;
  for (const Matrix& matrix : matrices) {
    for (std::size_t entry = 0; entry < matrix.entries.size(); ++entry) {
      if (((entry % matrix.order) & bits.mask) != bits.values || std::abs(matrix.entries[entry]) < kRounding)
        continue;
      const u64 found = (entry / matrix.order) & bits.mask;
      if (image.value_or(found) != found) return std::nullopt;
      image = found;
    }
  }
  return image;
}

// The bits of a matrix's index, for those of its targets.
u64 index_of(u64 qubits, std::span<const int> targets) {
  u64 index = 0;
  for (std::size_t k = 0; k < targets.size(); ++k) index |= ((qubits >> targets[k]) & 1) << k;
  return index;
}

class Decider {
 public:
  Decider(int qubits, Flips flips) : known_(qubits, false), flips_(flips) {}

  void add(WideStep step) {
    if (step.opaque) return emit(std::move(step));
    Bits bits;
    for (int k = 0; k < std::ssize(step.qubits); ++k) {
      const std::optional<bool> value = known_[step.qubits[k]];
      bits.mask |= value ? bit(k) : 0;
      bits.values |= value.value_or(false) ? bit(k) : 0;
    }
    if (bits.mask == 0) return steps_.push_back(std::move(step));
    if (step.local.kind == ShotStep::Kind::channel) return add_channel(step, bits);
    std::visit([&](auto gate) { add_gate(step.qubits, std::move(gate), bits); }, std::move(step.local.gate));
  }

  void finish(WideCircuit& circuit) && {
    circuit.steps = std::move(first_steps_);
    std::ranges::move(steps_, std::back_inserter(circuit.steps));
    circuit.known = std::move(known_);
  }

 private:
  void add_channel(const WideStep& step, Bits bits) {
    const std::array pair = {step.local.targets.first, step.local.targets.second};
    const auto targets = std::span(pair).first(step.qubits.size());
    const std::optional<u64> image =
        bits.mask == step.local.qubits
            ? image_of(step.local.channel->kraus(), {bits.mask, index_of(bits.values, targets)})
            : std::nullopt;
    if (!image) return emit(step.qubits, step.local);
    for (int k = 0; k < std::ssize(targets); ++k) known_[step.qubits[targets[k]]] = has_bit(*image, k);
  }

  // Whether the gate may act. The known controls then go.
  static bool decide(Controls& controls, Bits bits) {
    if ((((controls.ones & ~bits.values) | (controls.zeros & bits.values)) & bits.mask) != 0) return false;
    controls = {controls.ones & ~bits.mask, controls.zeros & ~bits.mask};
    return true;
  }

  void add_gate(std::span<const int> qubits, PauliRotation rotation, Bits bits) {
    const u64 unflipped = bits.mask & ~rotation.x;
    if (!decide(rotation.controls, {unflipped, bits.values})) return;
    if (has_odd_parity(rotation.z & unflipped & bits.values)) rotation.angle.factor *= -1;
    rotation.z &= ~unflipped;
    if (rotation.angle.is_constant() && (rotation.x & bits.mask) != 0 && rotation.controls.qubits() == 0) {
      const Primitive small = as_small_matrix(rotation);
      if (const auto* fixed = std::get_if<FixedGate>(&small);
          fixed != nullptr && keeps_known(qubits, *fixed, bits))
        return;
    }
    emit(qubits, gate_step(rotation));
  }

  void add_gate(std::span<const int> qubits, FixedGate gate, Bits bits) {
    if (decide(gate.controls, bits) && !keeps_known(qubits, gate, bits))
      emit(qubits, gate_step(std::move(gate)));
  }

  // If its known targets stay known, it adds what the gate does to the others.
  bool keeps_known(std::span<const int> qubits, const FixedGate& gate, Bits bits) {
    const Matrix matrix = {std::size_t{1} << gate.targets.size(), gate.matrix};
    const Bits columns = {index_of(bits.mask, gate.targets), index_of(bits.values, gate.targets)};
    const std::optional<u64> rows = image_of({&matrix, 1}, columns);
    if (!rows || (*rows != columns.values && gate.controls.qubits() != 0)) return false;
    FixedGate rest = {.controls = gate.controls};
    for (int k = 0; k < std::ssize(gate.targets); ++k) {
      if (has_bit(columns.mask, k)) {
        known_[qubits[gate.targets[k]]] = has_bit(*rows, k);
      } else {
        rest.targets.push_back(gate.targets[k]);
      }
    }
    for (std::size_t entry = 0; entry < matrix.entries.size(); ++entry) {
      if (((entry / matrix.order) & columns.mask) == *rows &&
          ((entry % matrix.order) & columns.mask) == columns.values)
        rest.matrix.push_back(matrix.entries[entry]);
    }
    if (rest.matrix != Matrix::identity(std::size_t{1} << rest.targets.size()).entries)
      emit(qubits, gate_step(std::move(rest)));
    return true;
  }

  void emit(std::span<const int> qubits, ShotStep step) { emit(WideStep(qubits, std::move(step))); }

  void emit(WideStep step) {
    for (const int& qubit : step.qubits) {
      if (!std::exchange(known_[qubit], std::nullopt).value_or(false)) continue;
      (flips_ == Flips::first ? first_steps_ : steps_)
          .emplace_back(std::span(&qubit, 1), gate_step(FixedGate{.targets = {0}, .matrix = {0, 1, 1, 0}}));
    }
    steps_.push_back(std::move(step));
  }

  std::vector<std::optional<bool>> known_;
  Flips flips_;
  std::vector<WideStep> first_steps_;
  std::vector<WideStep> steps_;
};

}  // namespace

WideCircuit decide_known_bits(WideCircuit circuit, Flips flips) {
  Decider decider(circuit.qubits, flips);
  for (WideStep& step : circuit.steps) decider.add(std::move(step));
  std::move(decider).finish(circuit);
  return circuit;
}

PauliTerm without_known_bits(const PauliTerm& term, const WideCircuit& circuit) {
  PauliTerm rest = {.coefficient = term.coefficient};
  for (const PauliFactor& factor : term.string.factors()) {
    const std::optional<bool> value = circuit.known[factor.qubit];
    if (!value) {
      rest.string.set(factor);
    } else if (factor.letter != 'Z') {
      return {};
    } else if (*value) {
      rest.coefficient *= -1;
    }
  }
  return rest;
}

}  // namespace ketwarp::detail
