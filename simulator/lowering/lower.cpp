#include "simulator/lowering/lower.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

Controls controls_of(const Operation& operation) {
  Controls controls;
  for (const Control& control : operation.controls)
    (control.value ? controls.ones : controls.zeros) |= bit(control.qubit);
  return controls;
}

std::vector<std::shared_ptr<const Unravelling>> unravelled(const FlatCircuit& circuit) {
  std::vector<std::shared_ptr<const Unravelling>> channels;
  for (const std::vector<Matrix>& kraus : circuit.channels())
    channels.push_back(std::make_shared<Unravelling>(kraus));
  return channels;
}

class Lowering {
 public:
  explicit Lowering(AngleGraph& graph) : graph_(graph) {}

  Segment run(const Operation& operation) {
    add(operation);
    return std::exchange(segment_, {});
  }

  bool run_apart(Operation operation, const AddStep& add_step) {
    if (operation.targets.size() + operation.controls.size() > kMaxLoweredQubits) return false;
    operands_.assign(operation.targets.begin(), operation.targets.end());
    controls_.clear();
    for (const Control& control : operation.controls) {
      controls_.push_back({static_cast<int>(operands_.size()), control.value});
      operands_.push_back(control.qubit);
    }
    operation.targets = own_qubits(operation.targets.size());
    operation.controls = controls_;
    for (Primitive& primitive : run(operation)) add_step(operands_, gate_step(std::move(primitive)));
    return true;
  }

  LoweredCircuit run(const FlatCircuit& circuit) {
    LoweredCircuit lowered = {.qubits = circuit.qubits(), .gate_count = circuit.gate_count()};
    const auto channels = unravelled(circuit);
    segment_.reserve(circuit.gate_count());
    circuit.visit([this](const Operation& operation) { add(operation); },
                  [&](int channel, std::span<const int> qubits) {
                    lowered.events.emplace_back(segment_.size(), channel_step(channels[channel], qubits));
                  });
    lowered.segment = std::move(segment_);
    lowered.angles = angles();
    for (const int qubit : circuit.reset_qubits()) lowered.reset_qubits |= bit(qubit);
    return lowered;
  }

  // Of all that has been lowered.
  [[nodiscard]] AngleProgram angles() const { return {graph_, outputs_}; }

 private:
  void add(const Operation& operation) {
    const GateInfo* gate = operation.gate;
    if (operation.is_pauli_rotation()) {
      add_rotation(operation, operation.paulis, operation.angles[0], 1);
    } else if (gate == nullptr || (operation.is_constant() && gate->eigenvalues != Eigenvalues::rotation)) {
      add_fixed(operation, operation.constant_matrix());
    } else {
      const std::size_t count = gate->factors.size();
      for (std::size_t k = 0; k < count; ++k)
        add_factor(operation, gate->factors[operation.inverse ? count - 1 - k : k]);
    }
  }

  void add_fixed(const Operation& operation, Matrix matrix) {
    segment_.emplace_back(FixedGate{.targets = {operation.targets.begin(), operation.targets.end()},
                                    .matrix = std::move(matrix.entries),
                                    .controls = controls_of(operation)});
  }

  void add_factor(const Operation& operation, const Factor& factor) {
    if (!factor.fixed_gate.empty()) {
      const Operation fixed = {.gate = &gate_table()[gate_index(factor.fixed_gate)],
                               .inverse = operation.inverse};
      add_fixed(operation, fixed.constant_matrix());
      return;
    }
    const Value angle =
        factor.angle == Factor::kConstant ? Value::of_real(1) : operation.angles[factor.angle];
    // As in u(theta, 0, 0), which is one rotation.
    if (angle.is_constant() && angle.real == 0) return;
    add_rotation(operation, factor.rotation, angle, factor.weight);
  }

  void add_rotation(const Operation& operation, std::string_view letters, const Value& angle, double weight) {
    PauliRotation rotation = {.angle = angle_of(angle, operation.inverse ? -weight : weight),
                              .controls = controls_of(operation)};
    for (std::size_t k = 0; k < letters.size(); ++k) {
      const std::uint64_t qubit = bit(operation.targets[k]);
      if (letters[k] == 'X' || letters[k] == 'Y' || letters[k] == '+' || letters[k] == '-')
        rotation.x |= qubit;
      if (letters[k] == 'Z' || letters[k] == 'Y') rotation.z |= qubit;
      if (letters[k] == '1' || letters[k] == '-') rotation.controls.ones |= qubit;
      if (letters[k] == '0' || letters[k] == '+') rotation.controls.zeros |= qubit;
    }
    // On its pair of states, T - T^ is -i Y on any one qubit that T raises, and X on the others.
    if (const std::size_t first = letters.find_first_of("+-"); first != std::string_view::npos) {
      rotation.z |= bit(operation.targets[first]);
      if (letters[first] == '-') rotation.angle.factor = -rotation.angle.factor;
    }
    segment_.emplace_back(rotation);
  }

  Angle angle_of(const Value& value, double factor) {
    if (value.is_constant())
      return {.factor = graph_.combine(Op::multiply, value, Value::of_real(factor)).real};
    int node = value.node;
    // Constant factors move into the Angle, so that theta, -theta and theta / 2 share a slot.
    constexpr int kMostFactorsMoved = 8;
    for (int moved = 0; moved < kMostFactorsMoved; ++moved) {
      const auto [inner, scale] = split_constant_factor(node);
      if (inner == node || !std::isnormal(factor * scale)) break;
      node = inner;
      factor *= scale;
    }
    slot_of_node_.resize(graph_.nodes().size(), Angle::kConstant);
    int& slot = slot_of_node_[node];
    if (slot == Angle::kConstant) {
      slot = static_cast<int>(outputs_.size());
      outputs_.push_back({.node = node});
    }
    outputs_[slot].largest_factor = std::max(outputs_[slot].largest_factor, std::abs(factor));
    return {.slot = slot, .factor = factor};
  }

  [[nodiscard]] std::pair<int, double> split_constant_factor(int index) const {
    const std::vector<AngleGraph::Node>& nodes = graph_.nodes();
    const AngleGraph::Node& node = nodes[index];
    if (node.op == Op::negate) return {node.x, -1};
    if (node.op == Op::multiply && nodes[node.x].op == Op::real) return {node.y, nodes[node.x].real};
    if (node.op == Op::multiply && nodes[node.y].op == Op::real) return {node.x, nodes[node.y].real};
    if (node.op == Op::divide && nodes[node.y].op == Op::real) return {node.x, 1 / nodes[node.y].real};
    return {index, 1};
  }

  AngleGraph& graph_;
  Segment segment_;
  std::vector<AngleProgram::Output> outputs_;
  std::vector<int> slot_of_node_;
  std::vector<int> operands_;
  std::vector<Control> controls_;
};

}  // namespace

std::span<const int> own_qubits(std::size_t count) {
  static constexpr auto kAll = [] {
    std::array<int, kMaxLoweredQubits> all{};
    std::iota(all.begin(), all.end(), 0);
    return all;
  }();
  return std::span(kAll).first(count);
}

Segment lower_constant(const CircuitTree& tree, const Operation& operation) {
  AngleGraph graph(tree.sources, tree.parameter_names);
  return Lowering(graph).run(operation);
}

LoweredCircuit lower(FlatCircuit circuit) {
  if (circuit.qubits() > kMaxLoweredQubits) {
    throw Error(ErrorKind::out_of_memory,
                fmt::format("{0} qubits need 2^{0} amplitudes; no memory holds more than 2^{1}",
                            circuit.qubits(), kMaxFullQubits));
  }
  return Lowering(circuit.angles()).run(circuit);
}

bool lower_constant_apart(const CircuitTree& tree, const Operation& operation, const AddStep& add) {
  AngleGraph graph(tree.sources, tree.parameter_names);
  return Lowering(graph).run_apart(operation, add);
}

std::optional<AngleProgram> lower_each(FlatCircuit circuit, const AddStep& add) {
  Lowering lowering(circuit.angles());
  const auto channels = unravelled(circuit);
  bool fits = true;
  circuit.visit([&](const Operation& operation) { fits = fits && lowering.run_apart(operation, add); },
                [&](int channel, std::span<const int> targets) {
                  add(targets, channel_step(channels[channel], own_qubits(targets.size())));
                });
  return fits ? std::optional(lowering.angles()) : std::nullopt;
}

std::string describe_gate(FlatCircuit circuit, std::size_t primitive) {
  Lowering lowering(circuit.angles());
  std::size_t gates = 0;
  std::size_t primitives = 0;
  std::string description;
  const auto count = [&](const Operation& operation) {
    ++gates;
    if (primitives > primitive) return;
    primitives += lowering.run(operation).size();
    if (primitives <= primitive) return;
    std::vector<int> qubits;
    for (const Control& control : operation.controls) qubits.push_back(control.qubit);
    qubits.insert(qubits.end(), operation.targets.begin(), operation.targets.end());
    const std::string_view name = operation.gate != nullptr     ? operation.gate->name
                                  : operation.matrix != nullptr ? "unitary"
                                                                : "pauli_rotation";
    description = fmt::format("gate {} ({} on qubit{} {})", gates, name, qubits.size() == 1 ? "" : "s",
                              fmt::join(qubits, ", "));
  };
  circuit.visit(count, [](int /*channel*/, std::span<const int> /*qubits*/) {});
  return description;
}

std::vector<ShotStep> steps_of(const LoweredCircuit& circuit) {
  std::vector<ShotStep> steps;
  auto event = circuit.events.begin();
  for (std::size_t done = 0; done <= circuit.segment.size(); ++done) {
    for (; event != circuit.events.end() && event->first == done; ++event) steps.push_back(event->second);
    if (done == circuit.segment.size()) break;
    if (ShotStep step = gate_step(circuit.segment[done]); step.qubits != 0) steps.push_back(std::move(step));
  }
  return steps;
}

LoweredCircuit circuit_of(std::span<const ShotStep> steps, int qubits) {
  LoweredCircuit circuit = {.qubits = qubits};
  for (const ShotStep& step : steps) {
    if (step.kind == ShotStep::Kind::gate) {
      circuit.segment.push_back(step.gate);
    } else {
      circuit.events.emplace_back(circuit.segment.size(), step);
    }
  }
  circuit.gate_count = circuit.segment.size();
  return circuit;
}

}  // namespace ketwarp::detail
