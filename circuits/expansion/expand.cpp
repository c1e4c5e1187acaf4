#include "circuits/expansion/expand.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/dynamic/interpreter.hpp"
#include "circuits/expansion/dynamic/machine.hpp"
#include "circuits/expansion/forecast.hpp"

namespace ketwarp::detail {
namespace {

// Drops the operations. A qubit stands for the outcome of measuring it: as long as nothing else touches it,
// a second measurement repeats the first.
class IdleListener : public QuantumListener {
 public:
  void gate(const Operation& /*operation*/, Position /*position*/) override {}
  void after_call(const FinishedCall& /*call*/) override {}
  void channel(const ChannelCall& /*channel*/, Position /*position*/) override {}
  ShotMemory::Outcome measure(int qubit, Position /*position*/) override { return qubit; }
  void reset(int /*qubit*/, Position /*position*/) override {}
};

// Passes the operations on, and throws NotStatic at the first that leaves no single final state.
class StaticRun final : public QuantumListener {
 public:
  StaticRun(const CircuitTree& tree, const OperationSink& sink, const CallSink& calls)
      : tree_(&tree), sink_(&sink), calls_(&calls), uses_(tree.qubits), measured_at_(tree.qubits) {}

  Expansion run(AngleGraph& angles) {
    TreeInterpreter interpreter(*tree_, angles);
    ShotProgress& progress = interpreter.progress() = ShotProgress::at_start(*tree_);
    if (const std::optional<ShotMemory::Outcome> qubit = interpreter.run(*this)) {
      const ShotProgress::OpenBlock& top = progress.stack.back();
      const Statement& reader = top.next < top.block->size() ? (*top.block)[top.next] : *top.owner;
      throw NotStatic(reader.position,
                      "this reads the mid-circuit measurement of " + measured(static_cast<int>(*qubit)));
    }
    for (int bit = 0; bit < tree_->bits; ++bit) {
      if (const auto qubit = progress.memory.outcome_in(bit))
        result_.measurements.push_back({.qubit = static_cast<int>(*qubit), .bit = bit});
      if (progress.memory.bit(bit)) result_.set_bits.push_back(bit);
    }
    result_.truncations = interpreter.truncations();
    return std::move(result_);
  }

  void gate(const Operation& operation, Position position) override {
    for (const int qubit : operation.targets) use(qubit, position);
    for (const Control& control : operation.controls) use(control.qubit, position);
    ++result_.gate_count;
    (*sink_)(operation);
  }

  void after_call(const FinishedCall& call) override {
    if (calls_->after_call) calls_->after_call(call);
  }

  void channel(const ChannelCall& channel, Position position) override {
    if (!calls_->channel) throw NotStatic(position, "this noise pragma makes it a mixture of states");
    for (const int qubit : channel.qubits) use(qubit, position);
    calls_->channel(channel);
  }

  ShotMemory::Outcome measure(int qubit, Position position) override {
    use(qubit, position);
    uses_[qubit] = Use::measurement;
    measured_at_[qubit] = position;
    return qubit;
  }

  void reset(int qubit, Position position) override {
    if (uses_[qubit] > Use::reset)
      throw NotStatic(position,
                      fmt::format("this is a reset of a used qubit, {}", tree_->name_of_qubit(qubit)));
    if (std::exchange(uses_[qubit], Use::reset) == Use::none) result_.reset_qubits.push_back(qubit);
  }

 private:
  enum class Use : std::uint8_t { none, reset, gate, measurement };

  void use(int qubit, Position position) {
    if (uses_[qubit] == Use::measurement)
      throw NotStatic(position, "this follows the mid-circuit measurement of " + measured(qubit));
    uses_[qubit] = Use::gate;
  }

  [[nodiscard]] std::string measured(int qubit) const {
    const Position position = measured_at_[qubit];
    return tree_->name_of_qubit(qubit) +
           (position.is_known() ? " at " + tree_->sources.locate(position) : "");
  }

  const CircuitTree* tree_;
  const OperationSink* sink_;
  const CallSink* calls_;
  Expansion result_;
  std::vector<Use> uses_;
  std::vector<Position> measured_at_;
};

}  // namespace

bool Operation::is_constant() const { return std::ranges::all_of(angles, &Value::is_constant); }

Matrix Operation::constant_matrix() const {
  std::array<double, kMaxGateAngles> numbers = {};
  std::ranges::transform(angles, numbers.begin(), &Value::real);
  Matrix result = gate != nullptr ? gate->matrix(numbers) : *matrix;
  if (inverse) return adjoint(std::move(result));
  return result;
}

Expansion expand(const CircuitTree& tree, AngleGraph& angles, const OperationSink& sink,
                 const CallSink& calls) {
  try {
    return StaticRun(tree, sink, calls).run(angles);
  } catch (const NotStatic& obstacle) {
    tree.sources.fail(obstacle.position,
                      fmt::format("the circuit has no single final state, and can only be run in shots: {}",
                                  obstacle.reason),
                      ErrorKind::unsupported);
  }
}

bool is_static(const CircuitTree& tree) {
  AngleGraph angles(tree.sources, tree.parameter_names);
  const OperationSink drop = [](const Operation& /*dropped*/) {};
  const CallSink calls = {.channel = [](const ChannelCall& /*dropped*/) {}};
  try {
    StaticRun(tree, drop, calls).run(angles);
    return true;
  } catch (const NotStatic&) {
    return false;
  }
}

Expansion check(const CircuitTree& tree) {
  refuse_if_too_many_gates(tree);
  AngleGraph angles(tree.sources, tree.parameter_names);
  IdleListener listener;
  const auto ends = [](const auto& work) {
    try {
      return work();
    } catch (const NotStatic&) {
      return false;
    }
  };
  TreeInterpreter run(tree, angles);
  run.progress() = ShotProgress::at_start(tree);
  if (ends([&] { return !run.run(listener); })) return {.truncations = run.truncations()};

  TreeInterpreter rehearsal(tree, angles);
  rehearsal.progress() = ShotProgress::at_start(tree);
  ends([&] {
    rehearsal.rehearse(std::max<std::size_t>(run.progress().stack.front().next, 1) - 1, listener);
    return true;
  });
  Expansion result = {.truncations = run.truncations()};
  for (const Position position : rehearsal.truncations()) {
    if (std::ranges::count(run.truncations(), position) == 0) result.truncations.push_back(position);
  }
  return result;
}

}  // namespace ketwarp::detail
