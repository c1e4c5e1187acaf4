#include "simulator/reductions/parity_rotations.hpp"

#include <algorithm>
#include <utility>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

// Its control and its target.
std::optional<std::pair<int, int>> as_cx(const WideStep& step) {
  const FixedGate* gate = step.fixed_gate();
  if (!step.is_x() || step.qubits.size() != 2 || gate->controls.ones == 0) return std::nullopt;
  return std::pair(step.qubits[1 - gate->targets[0]], step.qubits[gate->targets[0]]);
}

// A rotation about a product of Z, and the global phase that the step has beside it.
struct ZTurn {
  PauliRotation rotation;
  HostComplex phase = 1;
};

std::optional<ZTurn> as_turn(const WideStep& step) {
  if (const FixedGate* gate = step.fixed_gate()) {
    if (step.qubits.size() != 1 || gate->targets.size() != 1 || step.local.mixes != 0) return std::nullopt;
    const double angle = std::arg(gate->matrix[3] / gate->matrix[0]);
    return ZTurn{{.z = 1, .angle = {.factor = angle}}, gate->matrix[0] * std::polar(1.0, angle / 2)};
  }
  const auto* rotation = std::get_if<PauliRotation>(&step.local.gate);
  if (rotation == nullptr || rotation->x != 0 || rotation->controls.qubits() != 0) return std::nullopt;
  return ZTurn{*rotation};
}

class Joiner {
 public:
  explicit Joiner(int qubits) : on_qubit_(qubits) {}

  void add(WideStep step) {
    if (const auto cx = as_cx(step); cx && closes(cx->first, cx->second)) return;
    for (const int qubit : step.qubits) on_qubit_[qubit].push_back(steps_.size());
    steps_.emplace_back(std::move(step));
  }

  std::vector<WideStep> finish() && {
    std::vector<WideStep> left;
    for (std::optional<WideStep>& step : steps_) {
      if (step) left.push_back(std::move(*step));
    }
    return left;
  }

 private:
  // If the same cx came before, with only a turn between, that turn takes the control in, and both go.
  bool closes(int control, int target) {
    std::vector<std::size_t>& controls = on_qubit_[control];
    std::vector<std::size_t>& targets = on_qubit_[target];
    if (controls.empty() || targets.size() < 2 || controls.back() != targets.end()[-2]) return false;
    std::optional<WideStep>& opening = steps_[controls.back()];
    WideStep& between = steps_[targets.back()].value();
    std::optional<ZTurn> turn = as_turn(between);
    if (!turn || as_cx(opening.value()) != std::pair(control, target) ||
        between.qubits.size() == kMaxLoweredQubits)
      return false;
    turn->rotation.z |= bit(static_cast<int>(between.qubits.size()));
    between.qubits.push_back(control);
    between.local = gate_step(turn->rotation);
    opening.reset();
    controls.back() = targets.back();
    targets.erase(targets.end() - 2);
    if (turn->phase != 1.0) steps_.emplace_back(WideStep({}, gate_step(FixedGate{.matrix = {turn->phase}})));
    return true;
  }

  std::vector<std::optional<WideStep>> steps_;
  std::vector<std::vector<std::size_t>> on_qubit_;
};

}  // namespace

WideCircuit join_parity_rotations(WideCircuit circuit) {
  Joiner joiner(circuit.qubits);
  for (WideStep& step : circuit.steps) joiner.add(std::move(step));
  circuit.steps = std::move(joiner).finish();
  return circuit;
}

}  // namespace ketwarp::detail
