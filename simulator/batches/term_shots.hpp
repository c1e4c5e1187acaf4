// Shots without a whole state. A shot of one term gives 1 or -1, so the term's exact mean decides them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "circuits/noise/noise_rules.hpp"
#include "simulator/spaces/evaluator.hpp"

namespace ketwarp::detail {

struct MeasuredTerms {
  struct Sum {
    double constant = 0;
    std::vector<double> coefficients = {};  // of its own run of `means`
  };

  // Nothing, if readout error makes one term a sum of too many.
  [[nodiscard]] static std::optional<MeasuredTerms> of(std::span<const PauliSum> observables,
                                                       const NoiseRules& noise);

  std::vector<Sum> sums;
  std::vector<PauliSum> means;  // For each term, the observable whose value is the mean of its shots.
};

class TermShotsEvaluator final : public Evaluator {
 public:
  // `exact` gives the values of the terms' `means`.
  TermShotsEvaluator(MeasuredTerms terms, std::unique_ptr<Evaluator> exact, std::uint64_t shots);

  void evaluate(const Evaluation& evaluation) override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return exact_->warnings(); }

 private:
  void draw_row(const Evaluation& evaluation, std::size_t row, std::span<const double> means) const;

  std::vector<MeasuredTerms::Sum> sums_;
  std::size_t term_count_;
  std::unique_ptr<Evaluator> exact_;
  std::uint64_t shots_;
};

}  // namespace ketwarp::detail
