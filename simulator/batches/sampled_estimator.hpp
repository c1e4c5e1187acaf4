#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>

#include "circuits/noise/noise_rules.hpp"
#include "simulator/batches/commuting_groups.hpp"
#include "simulator/gradients/estimator.hpp"
#include "simulator/running/runner.hpp"

namespace ketwarp::detail {

// Means over real shots. Each state is prepared once, then turned from the basis of one group to that of the
// next, all by one plan with variable angles.
class SampledEstimator final : public Estimator {
 public:
  SampledEstimator(const Site& site, const LoweredCircuit& circuit, std::span<const PauliSum> observables,
                   const ObjectiveUse& use, std::size_t rows);

  void estimate(std::span<const double> angles, std::span<Estimate> results, std::uint64_t seed,
                std::uint64_t first_row) override;
  [[nodiscard]] std::vector<std::string> warnings() const override;

 private:
  void change_basis(const CommutingGroup& from, const CommutingGroup& to, u32 members);
  [[nodiscard]] u64 read_out(u64 index, std::uint64_t seed) const;
  [[nodiscard]] Estimate sample(const CommutingGroup& group, u32 member, std::uint64_t seed) const;

  int qubits_;
  std::uint64_t shots_;
  NoiseRules noise_;  // Only its readout errors: channels take trajectories.
  std::vector<GroupedObservable> observables_;
  Runner prepare_;
  Runner turn_;
  Array states_;
};

}  // namespace ketwarp::detail
