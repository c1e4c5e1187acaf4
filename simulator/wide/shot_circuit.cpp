#include "simulator/wide/shot_circuit.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "circuits/expansion/outline.hpp"
#include "simulator/states/count_keys.hpp"

namespace ketwarp::detail {
namespace {

// More may be a runaway loop, which should meet its limit before it has filled the memory.
constexpr std::size_t kMostSteps = std::size_t{1} << 21;

class Widener final : public SkeletonSink {
 public:
  Widener(const CircuitTree& tree, AttachedNoise& noise)
      : tree_(tree), noise_(noise), circuit_{.shows_registers = counts_show_registers(tree)} {
    for (int qubit = 0; qubit < tree.qubits; ++qubit) circuit_.ends.push_back({new_wire(qubit)});
  }

  void gate(const Operation& operation) override {
    if (!wants_more()) return;
    ++circuit_.gates;
    for (const int qubit : operation.targets) touch(qubit);
    for (const Control& control : operation.controls) touch(control.qubit);
    can_go_on_ = lower_constant_apart(tree_, operation, [&](std::span<const int> qubits, ShotStep step) {
      if (step.qubits != 0) add(qubits, std::move(step));  // no shot can see a global phase
    });
  }

  void after_call(const FinishedCall& call) override {
    noise_.follow(call, [this](const auto& channel, std::span<const int> qubits) { add(channel, qubits); });
  }

  void channel(const ChannelCall& channel) override { add(noise_.channel_of(channel), channel.qubits); }

  void reset(int qubit) override {
    circuit_.ends[qubit] = {new_wire(qubit)};
    after_call({.name = "reset", .qubits = {&qubit, 1}});
  }

  void defer(Deferred deferred) override {
    // There, noise follows a measurement only if some later step does, even one that changes nothing.
    if (deferred.measures && !circuit_.shows_registers && !noise_.rules().model().channels.empty())
      can_go_on_ = false;
    note_endings(deferred);
    std::vector<int> wires = wires_of(deferred.qubits);
    for (const int value : deferred.changed_values) wires.push_back(wire_of_value(value));
    const std::size_t changed = wires.size();
    for (const int value : deferred.read_values) wires.push_back(wire_of_value(value));
    add_deferred(std::move(deferred.statement), std::move(wires), changed, deferred.is_one_measurement);
  }

  void keep(Statement statement) override {
    circuit_.kept.push_back({std::move(statement), circuit_.deferred.size()});
  }

  [[nodiscard]] bool wants_more() const override {
    return can_go_on_ &&
           circuit_.wide.steps.size() + circuit_.kept.size() + circuit_.qubit_of_wire.size() < kMostSteps;
  }

  void add_digits(std::span<const FinalBit> bits) {
    const KeyLayout layout = KeyLayout::of(tree_);
    circuit_.blank = layout.blank;
    for (int source = 0; source < std::ssize(layout.positions); ++source) {
      const std::size_t position = layout.positions[source];
      if (!circuit_.shows_registers) {
        const int wire = new_wire(ShotCircuit::kClassical);
        add_deferred(std::nullopt, {circuit_.ends[source].wire, wire}, 2, /*is_one_measurement=*/true);
        circuit_.digits.push_back({wire, source, position});
      } else if (const std::optional<int> value = bits[source].value) {
        circuit_.digits.push_back({wire_of_value(*value), source, position});
      } else if (bits[source].constant) {
        circuit_.blank[position] = '1';
      }
    }
  }

  ShotCircuit finish() && {
    circuit_.wide.qubits = static_cast<int>(circuit_.qubit_of_wire.size());
    return std::move(circuit_);
  }

 private:
  using Ending = ShotCircuit::Ending;

  void touch(int qubit) {
    if (Ending& ending = circuit_.ends[qubit].ending; ending != Ending::unmeasured) ending = Ending::touched;
  }

  void may_touch(int qubit) {
    if (Ending& ending = circuit_.ends[qubit].ending; ending == Ending::final) ending = Ending::undecided;
  }

  void note_endings(const Deferred& deferred) {
    // To read an outcome is to collapse its qubit.
    for (const std::vector<int>* values : {&deferred.changed_values, &deferred.read_values}) {
      for (const int value : *values) {
        if (const auto measured = measured_into_.find(value); measured != measured_into_.end())
          may_touch(measured->second);
      }
    }
    for (const int qubit : deferred.qubits) {
      may_touch(qubit);
      if (!deferred.measures) continue;
      ShotCircuit::End& end = circuit_.ends[qubit];
      end.ending = deferred.is_one_measurement ? Ending::final : Ending::undecided;
      noise_.follow({.name = "measure", .qubits = {&qubit, 1}},
                    [&](const auto& /*channel*/, std::span<const int> /*qubits*/) { end.has_noise = true; });
    }
    if (!deferred.is_one_measurement) return;
    for (const int value : deferred.changed_values) measured_into_[value] = deferred.qubits.front();
  }

  int new_wire(int qubit) {
    circuit_.qubit_of_wire.push_back(qubit);
    return static_cast<int>(circuit_.qubit_of_wire.size()) - 1;
  }

  int wire_of_value(int value) {
    while (std::ssize(wire_of_value_) <= value) wire_of_value_.push_back(new_wire(ShotCircuit::kClassical));
    return wire_of_value_[value];
  }

  [[nodiscard]] std::vector<int> wires_of(std::span<const int> qubits) const {
    std::vector<int> wires(qubits.begin(), qubits.end());
    for (int& wire : wires) wire = circuit_.ends[wire].wire;
    return wires;
  }

  void add(std::span<const int> qubits, ShotStep step) {
    if (wants_more()) circuit_.wide.steps.emplace_back(wires_of(qubits), std::move(step));
  }

  void add(const AttachedNoise::SharedChannel& channel, std::span<const int> qubits) {
    for (const int qubit : qubits) touch(qubit);
    add(qubits, channel_step(channel, own_qubits(qubits.size())));
  }

  void add_deferred(std::optional<Statement> statement, std::vector<int> wires, std::size_t changed,
                    bool is_one_measurement) {
    circuit_.wide.steps.emplace_back(std::move(wires),
                                     OpaqueStep{circuit_.deferred.size(), changed, is_one_measurement});
    circuit_.deferred.push_back(std::move(statement));
  }

  const CircuitTree& tree_;
  AttachedNoise& noise_;
  ShotCircuit circuit_;
  std::vector<int> wire_of_value_;
  std::map<int, int> measured_into_;  // the qubit, by the value
  bool can_go_on_ = true;
};

}  // namespace

ShotPart ShotCircuit::part_of(Region region) const {
  std::vector<int> qubits;
  for (const int wire : region.qubits) {
    if (const int qubit = qubit_of_wire[wire]; qubit != kClassical) qubits.push_back(qubit);
  }
  std::ranges::sort(qubits);
  qubits.erase(std::unique(qubits.begin(), qubits.end()), qubits.end());
  return {std::move(region), std::move(qubits)};
}

std::optional<ShotCircuit> widen_shots(const CircuitTree& tree, std::span<const double> parameters,
                                       AttachedNoise& noise, ShotsFor purpose) {
  Widener widener(tree, noise);
  const std::optional<std::vector<FinalBit>> bits = run_skeleton(tree, parameters, widener);
  if (!bits) return std::nullopt;
  if (purpose == ShotsFor::counts) widener.add_digits(*bits);
  return std::move(widener).finish();
}

}  // namespace ketwarp::detail
