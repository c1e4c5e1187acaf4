#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "simulator/batches/angle_uses.hpp"
#include "simulator/batches/seeded_evaluator.hpp"

namespace ketwarp::detail {

// The derivative by a slot is the sum of its shifts' weights times the values there.
struct AngleShift {
  std::size_t slot = 0;
  double by = 0;
  double weight = 0;
};

[[nodiscard]] std::vector<AngleShift> parameter_shifts(const AngleUses& uses);

// Takes derivatives from values alone, which may be sampled or noisy.
class ShiftEvaluator final : public Evaluator {
 public:
  // `by_angles` evaluates the circuit that `uses` has separated.
  ShiftEvaluator(AngleUses uses, std::unique_ptr<Evaluator> by_angles, std::uint64_t seed);

  void evaluate(const Evaluation& evaluation) override;
  void reseed(std::uint64_t seed) override { by_angles_.reseed(seed); }
  [[nodiscard]] std::vector<std::string> warnings() const override { return by_angles_.warnings(); }

 private:
  // Into values_ and standard_errors_: for each row, its value and then those at the first `shifts` shifts.
  void estimate_rows(const Evaluation& evaluation, std::size_t first, std::size_t rows, std::size_t shifts);
  void differentiate(const Evaluation& evaluation, std::size_t row, std::span<const double> shifted);

  AngleUses uses_;
  std::vector<AngleShift> shifts_;
  SeededEvaluator by_angles_;
  std::vector<double> unshifted_;
  std::vector<double> angles_;
  std::vector<double> values_;
  std::vector<double> standard_errors_;
};

}  // namespace ketwarp::detail
