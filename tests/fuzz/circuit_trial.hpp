// Reads a circuit and follows a shot of it, since many faults show only then.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "circuits/expansion/dynamic/machine.hpp"
#include "tests/fuzz/target.hpp"

namespace ketwarp::fuzz {

// Checks what a simulator relies on before it touches amplitudes.
class CheckingSink : public detail::MachineSink {
 public:
  explicit CheckingSink(int qubits) : qubits_(qubits) {}

  void gate(const detail::Operation& operation) override {
    std::vector<int> used(operation.targets.begin(), operation.targets.end());
    for (const detail::Control& control : operation.controls) used.push_back(control.qubit);
    check(used);
    require(operation.is_constant(), "a shot's angles are known");
  }
  void after_call(const detail::FinishedCall& call) override {
    for (const int qubit : call.qubits) check({qubit});
  }
  void channel(const detail::ChannelCall& channel) override {
    check({channel.qubits.begin(), channel.qubits.end()});
  }
  void measure(int qubit, detail::MeasurementId /*id*/) override { check({qubit}); }
  void reset(int qubit) override { check({qubit}); }

 private:
  void check(std::vector<int> used) const {
    std::ranges::sort(used);
    require(used.empty() || (used.front() >= 0 && used.back() < qubits_), "qubits are in range");
    require(std::ranges::adjacent_find(used) == used.end(), "an operation's qubits differ");
  }

  int qubits_;
};

inline void try_circuit(std::string_view bytes) {
  const Circuit circuit = parse_circuit(bytes, "circuit", {.allow_includes = false});
  const std::vector<double> parameters(circuit.parameter_names().size(), 0.75);
  detail::Machine machine(detail::CircuitAccess::tree(circuit), parameters);
  CheckingSink sink(circuit.qubits());
  // The input's own bytes choose the outcomes.
  constexpr std::size_t kMostOutcomes = 256;
  for (std::size_t drawn = 0; drawn < kMostOutcomes; ++drawn) {
    const std::optional<detail::MeasurementId> needed = machine.run(sink);
    if (!needed) break;
    if (drawn == 0) machine = detail::Machine(machine);  // As when shots branch.
    machine.resolve(*needed, (bytes[drawn % bytes.size()] & 1) != 0);
  }
  for (int bit = 0; bit < detail::CircuitAccess::tree(circuit).bits; ++bit)
    static_cast<void>(machine.bit(bit));
}

}  // namespace ketwarp::fuzz
