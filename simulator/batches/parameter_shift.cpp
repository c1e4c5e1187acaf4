#include "simulator/batches/parameter_shift.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace ketwarp::detail {
namespace {

// A long circuit has as many shifts as angles, so their table is handed over in pieces.
constexpr std::size_t kMostNumbersHeld = std::size_t{1} << 22;

}  // namespace

std::vector<AngleShift> parameter_shifts(const AngleUses& uses) {
  using enum AngleUses::Spectrum;
  using std::numbers::pi;
  using std::numbers::sqrt2;
  std::vector<AngleShift> shifts;
  for (std::size_t slot = 0; slot < uses.size(); ++slot) {
    const auto add_difference = [&](double by, double weight) {
      shifts.push_back({slot, by, weight});
      shifts.push_back({slot, -by, -weight});
    };
    // The value has a frequency for half of each difference of eigenvalues, and each needs two shifts.
    switch (uses.spectrum(slot)) {
      case one: break;
      case plus_minus_one: add_difference(pi / 2, 0.5); break;
      case zero_one: add_difference(pi, 0.25); break;
      case all_three:
        add_difference(pi / 2, (sqrt2 + 1) / (4 * sqrt2));
        add_difference(3 * pi / 2, -(sqrt2 - 1) / (4 * sqrt2));
        break;
    }
  }
  return shifts;
}

ShiftEvaluator::ShiftEvaluator(AngleUses uses, std::unique_ptr<Evaluator> by_angles, std::uint64_t seed)
    : uses_(std::move(uses)),
      shifts_(parameter_shifts(uses_)),
      by_angles_(std::move(by_angles), seed),
      unshifted_(uses_.size()) {}

void ShiftEvaluator::evaluate(const Evaluation& evaluation) {
  const std::size_t observables = evaluation.observables();
  const std::size_t shifts = evaluation.wanted == Evaluation::Derivatives::none ? 0 : shifts_.size();
  const std::size_t results_per_row = (shifts + 1) * observables;
  const std::size_t most_rows = std::max<std::size_t>(kMostNumbersHeld / results_per_row, 1);
  for (std::size_t first = 0; first < evaluation.rows; first += most_rows) {
    const std::size_t rows = std::min(most_rows, evaluation.rows - first);
    estimate_rows(evaluation, first, rows, shifts);
    for (std::size_t row = first; row < first + rows; ++row) {
      const std::size_t own = (row - first) * results_per_row;
      for (std::size_t k = 0; k < observables; ++k)
        evaluation.set(row, k, {values_[own + k], standard_errors_[own + k]});
      if (evaluation.wanted != Evaluation::Derivatives::none)
        differentiate(evaluation, row, std::span(values_).subspan(own + observables));
    }
  }
}

void ShiftEvaluator::estimate_rows(const Evaluation& evaluation, std::size_t first, std::size_t rows,
                                   std::size_t shifts) {
  const std::size_t observables = evaluation.observables();
  const std::size_t slots = uses_.size();
  const std::size_t total = rows * (shifts + 1);
  const std::size_t most = std::max<std::size_t>(kMostNumbersHeld / (slots + 1), 1);
  values_.resize(total * observables);
  standard_errors_.assign(total * observables, 0);
  for (std::size_t begin = 0; begin < total; begin += most) {
    const std::size_t count = std::min(most, total - begin);
    angles_.resize(count * slots);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t shift = (begin + i) % (shifts + 1);
      if (shift == 0) uses_.evaluate(evaluation.point(first + ((begin + i) / (shifts + 1))), unshifted_);
      const std::span<double> angles = std::span(angles_).subspan(i * slots, slots);
      std::ranges::copy(unshifted_, angles.begin());
      if (shift != 0) angles[shifts_[shift - 1].slot] += shifts_[shift - 1].by;
    }
    const auto part = [&](std::span<double> table) {
      return table.subspan(begin * observables, count * observables);
    };
    by_angles_.evaluate({.rows = count,
                         .points = angles_,
                         .values = part(values_),
                         .standard_errors = part(standard_errors_)});
  }
}

void ShiftEvaluator::differentiate(const Evaluation& evaluation, std::size_t row,
                                   std::span<const double> shifted) {
  const std::size_t observables = evaluation.observables();
  uses_.evaluate(evaluation.point(row), unshifted_);
  angles_.resize(uses_.size());
  for (std::size_t which = 0; which < evaluation.gradients_per_row(); ++which) {
    std::ranges::fill(angles_, 0.0);
    for (std::size_t k = 0; k < observables; ++k) {
      const double weight = evaluation.weight(row, which, k);
      for (std::size_t s = 0; weight != 0 && s < shifts_.size(); ++s) {
        angles_[shifts_[s].slot] += weight * shifts_[s].weight * shifted[(s * observables) + k];
      }
    }
    uses_.pull_back(angles_, evaluation.gradient(row, which));
  }
}

}  // namespace ketwarp::detail
