#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>

#include "circuits/noise/noise_rules.hpp"
#include "simulator/batches/commuting_groups.hpp"
#include "simulator/prepare/prepare.hpp"

namespace ketwarp::detail {

// The idle qubits that shots must have: those whose outcomes are not always 0.
[[nodiscard]] std::vector<int> qubits_to_sample(std::span<const PauliSum> observables,
                                                const NoiseModel& noise);

// Means over real shots. Each state is prepared once, then turned from the basis of one group to that of the
// next, all by one plan with variable angles.
class SampledEvaluator final : public Evaluator {
 public:
  SampledEvaluator(const PreparedCircuit& circuit, const EvaluationOptions& use, std::size_t rows);

  void evaluate(const Evaluation& evaluation) override;
  [[nodiscard]] std::vector<std::string> warnings() const override;

 private:
  void change_basis(ProductBasis from, ProductBasis to, u32 members);
  [[nodiscard]] u64 read_out(u64 index, std::uint64_t seed) const;
  [[nodiscard]] Estimate sample(const CommutingGroup& group, u32 member, std::uint64_t seed) const;

  ActiveQubits active_;
  std::uint64_t shots_;
  NoiseRules noise_;  // Only its readout errors: channels take trajectories.
  std::vector<GroupedObservable> observables_;
  std::unique_ptr<CircuitRunner> prepare_;
  std::unique_ptr<CircuitRunner> turn_;
  Array states_;
};

}  // namespace ketwarp::detail
