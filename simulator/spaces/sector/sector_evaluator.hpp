#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "simulator/spaces/sector/operators/sector_operator.hpp"
#include "simulator/spaces/sector/sector_observable_set.hpp"
#include "simulator/spaces/sector/sector_runner.hpp"

namespace ketwarp::detail {

// Exact values and adjoint gradients in a sector. Each member has psi and H psi.
class SectorEvaluator final : public Evaluator {
 public:
  using Operators = std::vector<std::shared_ptr<const SectorOperator>>;

  SectorEvaluator(SharedStorage storage, std::unique_ptr<SectorRunner> runner, Operators observables,
                  SectorObservableSet together, const LoadRequest& request);
  SectorEvaluator(const SectorEvaluator&) = delete;
  SectorEvaluator& operator=(const SectorEvaluator&) = delete;
  ~SectorEvaluator() override { storage_->kernels().drain(); }

  // A weighted sum of several products takes a third.
  [[nodiscard]] static int vectors_for(std::size_t observables, bool backward) {
    return backward && observables > 1 ? 3 : 2;
  }

  void evaluate(const Evaluation& evaluation) override;

 private:
  [[nodiscard]] SectorVectors vectors(int which, u32 members) const {
    return storage_->vectors(vectors_.at(0, which)).some(0, members);
  }
  void queue_value(std::size_t observable, u32 members, int product);
  // With a gradient, it is that of observable `only`.
  void queue(u32 members, bool with_gradient, std::size_t only);
  void run(u32 members, bool with_gradient, std::size_t only);
  void run_together(const Evaluation& evaluation, std::size_t first, u32 members);
  void run_weighted(const Evaluation& evaluation, std::size_t first, u32 members);

  SharedStorage storage_;
  std::unique_ptr<SectorRunner> runner_;
  Operators observables_;
  SectorObservableSet together_;  // for values alone
  Array vectors_;                 // [which][member]
  DeviceTables tables_;
  std::span<double> scratch_;
  double* parts_;
  double* values_;  // [observable][member], as are the weights
  double* weights_;
  bool records_;
  std::array<std::function<void()>, 2> replays_;  // of a full batch, without and with its gradient
};

}  // namespace ketwarp::detail
