// Derivatives of a model's values or products along directions, exactly, from shifts of single angles.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simulator/batches/choose_evaluator.hpp"
#include "simulator/batches/parameter_shift.hpp"

namespace ketwarp::detail {

class DirectionalEvaluator {
 public:
  using Table = std::vector<double>;

  // `by_angles` is of Variables::angles. Its rows end in `parts` numbers, on which its results depend at most
  // quadratically: those of the amplitudes.
  DirectionalEvaluator(std::unique_ptr<Evaluator> by_angles, AngleUses uses, std::size_t parts,
                       bool gives_state);

  // Each direction has the shape of the points. It writes the derivative of the values, or if products are
  // wanted, of those alone.
  void evaluate(const Evaluation& evaluation, std::span<const Table> directions);

 private:
  // One evaluation by angles, and where its result goes.
  struct Term {
    std::size_t row = 0;
    double weight = 0;
    double* sum = nullptr;
  };

  void add_row(const Evaluation& evaluation, std::size_t row, std::span<const Table> directions,
               std::span<double> sum, std::span<double> plain);
  void finish_products(const Evaluation& evaluation, std::size_t row, std::span<const Table> directions,
                       std::span<double> sum, std::span<const double> plain);
  void add_terms(const Evaluation& evaluation, const Table& point, std::span<const Table> directions,
                 Term term);
  void flush(const Evaluation& evaluation);

  std::unique_ptr<Evaluator> by_angles_;
  AngleUses uses_;
  std::size_t parts_;
  std::vector<AngleShift> shifts_;
  std::vector<Term> terms_;
  Table points_;  // of the terms
};

}  // namespace ketwarp::detail
