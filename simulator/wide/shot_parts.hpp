// The parts of a noisy or dynamic circuit on which its counts depend. No gate, channel or bit joins two.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/shots.hpp>

#include "simulator/shots/paths.hpp"
#include "simulator/wide/shot_circuit.hpp"

namespace ketwarp::detail {

class ShotParts {
 public:
  struct Part {
    Region region;            // of wires
    std::vector<int> qubits;  // They ascend.
    std::vector<ShotCircuit::Digit> digits = {};
  };

  // Nothing, if the circuit cannot be taken apart. It keeps a reference to that.
  [[nodiscard]] static std::optional<ShotParts> of(const Circuit& circuit, std::span<const double> parameters,
                                                   const NoiseModel& noise);
  // Nothing, too, if one final state serves, if the whole is small, or if a part is as wide.
  [[nodiscard]] static std::optional<ShotParts> if_narrower(const Circuit& circuit,
                                                            std::span<const double> parameters,
                                                            const ShotRequest& request,
                                                            const Options& options);

  // The widest first.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] static std::string name_of(const Part& part);
  // A key of the counts, with 0 for every digit of a part.
  [[nodiscard]] const std::string& blank() const { return circuit_.blank; }
  [[nodiscard]] u64 gate_count() const { return circuit_.gates; }
  [[nodiscard]] int qubits_in_use() const { return qubits_in_use_; }
  // About the noise model, once all parts have run.
  [[nodiscard]] std::vector<std::string> warnings() const { return noise_->rules().warnings(); }

  // Its keys have the part's digits, in their order. It has at most kMaxFullQubits qubits.
  [[nodiscard]] ShotProgram program_of(const Part& part) const;

 private:
  ShotParts(const CircuitTree& tree, std::shared_ptr<AttachedNoise> noise, ShotCircuit circuit);

  [[nodiscard]] std::vector<Part> find_parts() const;
  [[nodiscard]] std::optional<bool> certain_reading(const Part& part) const;
  void pass_over_the_rest();

  const CircuitTree* tree_;
  std::shared_ptr<AttachedNoise> noise_;
  ShotCircuit circuit_;
  std::vector<Part> parts_;
  int qubits_in_use_ = 0;
};

}  // namespace ketwarp::detail
