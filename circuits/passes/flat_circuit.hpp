// A circuit as a stored list of operations on numbered qubits, of any width. Passes rewrite one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/noise.hpp>

#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

class FlatCircuit {
 public:
  // Unfolds `circuit`, which must outlive this and have a single final state. The global phase is exact, and
  // final measurements are left out. With `noise`, the model's channels and the circuit's own are among the
  // steps; without it, a channel is refused.
  explicit FlatCircuit(const Circuit& circuit, const NoiseModel* noise = nullptr);

  [[nodiscard]] int qubits() const { return qubits_; }
  [[nodiscard]] std::uint64_t gate_count() const { return gate_count_; }
  // The nodes that variable angles name.
  [[nodiscard]] AngleGraph& angles() { return graph_; }
  // Reset before any use. No step does that, which is right only for a state in which they are 0.
  [[nodiscard]] const std::vector<int>& reset_qubits() const { return reset_qubits_; }
  // Each channel's Kraus matrices.
  [[nodiscard]] const std::vector<std::vector<Matrix>>& channels() const { return channels_; }
  // About the parts of the noise model that have no effect.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  // Calls `on_gate(operation)` or `on_channel(number, qubits)` for each step in turn.
  template <class OnGate, class OnChannel>
  void visit(const OnGate& on_gate, const OnChannel& on_channel) const {
    Ends done;
    for (const Step& step : steps_) {
      const auto part = [&](const auto& pool, std::size_t Ends::* end) {
        return std::span(pool).subspan(done.*end, step.ends.*end - done.*end);
      };
      if (step.channel != kNone) {
        on_channel(step.channel, part(targets_, &Ends::targets));
      } else {
        const std::span<const char> letters = part(letters_, &Ends::letters);
        on_gate(Operation{.gate = step.gate,
                          .matrix = step.matrix == kNone ? nullptr : &matrices_[step.matrix],
                          .paulis = {letters.data(), letters.size()},
                          .angles = part(values_, &Ends::values),
                          .targets = part(targets_, &Ends::targets),
                          .controls = part(controls_, &Ends::controls),
                          .inverse = step.inverse});
      }
      done = step.ends;
    }
  }

  // Qubit q becomes places[q], of `qubits`. One that no step acts on may have a negative place.
  void renumber(std::span<const int> places, int qubits);

 private:
  static constexpr int kNone = -1;

  // The steps' lists lie one after another in pools, so that a step allocates nothing.
  struct Ends {
    std::size_t targets = 0;
    std::size_t controls = 0;
    std::size_t values = 0;
    std::size_t letters = 0;
  };
  struct Step {
    const GateInfo* gate = nullptr;
    int matrix = kNone;
    int channel = kNone;
    bool inverse = false;
    Ends ends = {};
  };

  void add_gate(const Operation& operation);
  void add_step(Step step, std::span<const int> targets);
  void expand_with_noise(const CircuitTree& tree, const NoiseModel& noise);

  int qubits_;
  std::uint64_t gate_count_ = 0;
  AngleGraph graph_;
  std::vector<Step> steps_;
  std::vector<int> targets_;
  std::vector<Control> controls_;
  std::vector<Value> values_;
  std::vector<char> letters_;
  std::vector<Matrix> matrices_;
  std::vector<std::vector<Matrix>> channels_;
  std::vector<int> reset_qubits_;
  std::vector<std::string> warnings_;
};

}  // namespace ketwarp::detail
