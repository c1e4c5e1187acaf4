#pragma once

#include <memory>
#include <utility>

#include "simulator/spaces/evaluator.hpp"

namespace ketwarp::detail {

// Gives each row of each call random numbers of its own.
class SeededEvaluator final : public Evaluator {
 public:
  SeededEvaluator(std::unique_ptr<Evaluator> inner, std::uint64_t seed)
      : inner_(std::move(inner)), seed_(seed) {}

  void evaluate(const Evaluation& evaluation) override {
    Evaluation seeded = evaluation;
    seeded.seed = seed_;
    seeded.first_row = rows_done_;
    inner_->evaluate(seeded);
    rows_done_ += evaluation.rows;
  }

  void reseed(std::uint64_t seed) override {
    seed_ = seed;
    rows_done_ = 0;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return inner_->warnings(); }

 private:
  std::unique_ptr<Evaluator> inner_;
  std::uint64_t seed_;
  std::uint64_t rows_done_ = 0;
};

}  // namespace ketwarp::detail
