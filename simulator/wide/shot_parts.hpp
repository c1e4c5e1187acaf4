// The parts of a noisy or dynamic circuit on which its counts depend, no two of which a gate, a channel or a
// bit joins. Or else the light cones of its observables.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/shots.hpp>

#include "simulator/shots/paths.hpp"
#include "simulator/wide/shot_cones.hpp"

namespace ketwarp::detail {

class ShotParts {
 public:
  // Nothing, if the circuit cannot be taken apart. It keeps a reference to that.
  [[nodiscard]] static std::optional<ShotParts> of(const Circuit& circuit, std::span<const double> parameters,
                                                   const NoiseModel& noise);
  // Nothing, too, if one final state serves, if the whole is small, or if a part is as wide.
  [[nodiscard]] static std::optional<ShotParts> if_narrower(const Circuit& circuit,
                                                            std::span<const double> parameters,
                                                            const ShotRequest& request,
                                                            const Options& options);
  // The same two for the request's observables. The first is as find_shot_cones().
  [[nodiscard]] static std::optional<ShotParts> cones_of(const Circuit& circuit,
                                                         std::span<const double> parameters,
                                                         const ShotRequest& request, int whole_qubits);
  [[nodiscard]] static std::optional<ShotParts> cones_if_cheaper(const Circuit& circuit,
                                                                 std::span<const double> parameters,
                                                                 const ShotRequest& request,
                                                                 const Options& options);

  // The widest first.
  [[nodiscard]] const std::vector<ShotPart>& parts() const { return parts_; }
  [[nodiscard]] static std::string name_of(const ShotPart& part);
  // For each observable.
  [[nodiscard]] const std::vector<std::vector<ValueProduct>>& sums() const { return sums_; }
  // A key of the counts, with 0 for every digit of a part.
  [[nodiscard]] const std::string& blank() const { return circuit_.blank; }
  [[nodiscard]] u64 gate_count() const { return circuit_.gates; }
  [[nodiscard]] int qubits_in_use() const { return qubits_in_use_; }
  // About the noise model, once all parts have run.
  [[nodiscard]] std::vector<std::string> warnings() const { return noise_->rules().warnings(); }

  // Its keys have the part's digits, in their order. It has at most kMaxFullQubits qubits.
  [[nodiscard]] ShotProgram program_of(const ShotPart& part) const;

 private:
  ShotParts(const CircuitTree& tree, std::shared_ptr<AttachedNoise> noise, ShotCircuit circuit);
  // With no parts yet.
  [[nodiscard]] static std::optional<ShotParts> widened(const Circuit& circuit,
                                                        std::span<const double> parameters,
                                                        const NoiseModel& noise, ShotsFor purpose);

  void split_counts();
  [[nodiscard]] std::vector<ShotPart> find_parts() const;
  [[nodiscard]] std::optional<bool> certain_reading(const ShotPart& part) const;
  void pass_over_the_rest();

  const CircuitTree* tree_;
  std::shared_ptr<AttachedNoise> noise_;
  ShotCircuit circuit_;
  std::vector<ShotPart> parts_;
  std::vector<std::vector<ValueProduct>> sums_;
  int qubits_in_use_ = 0;
};

}  // namespace ketwarp::detail
