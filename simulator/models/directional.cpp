#include "simulator/models/directional.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMostNumbersAtOnce = std::size_t{1} << 20;

// An amplitude has the frequencies 0 and 1/2 in any angle, that of a global phase included.
std::vector<AngleShift> shifts_of_amplitudes(std::size_t slots) {
  std::vector<AngleShift> shifts;
  for (std::size_t slot = 0; slot < slots; ++slot)
    shifts.insert(shifts.end(), {{slot, std::numbers::pi, 0.25}, {slot, -std::numbers::pi, -0.25}});
  return shifts;
}

double largest_in(std::span<const double> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0,
                         [](double most, double each) { return std::max(most, std::abs(each)); });
}

}  // namespace

DirectionalEvaluator::DirectionalEvaluator(std::unique_ptr<Evaluator> by_angles, AngleUses uses,
                                           std::size_t parts, bool gives_state)
    : by_angles_(std::move(by_angles)),
      uses_(std::move(uses)),
      parts_(parts),
      shifts_(gives_state ? shifts_of_amplitudes(uses_.size()) : parameter_shifts(uses_)) {}

void DirectionalEvaluator::evaluate(const Evaluation& evaluation, std::span<const Table> directions) {
  const bool of_products = evaluation.wanted == Evaluation::Derivatives::products;
  const bool is_bent = !uses_.is_linear();
  if (is_bent && directions.size() + static_cast<std::size_t>(of_products) > 2) {
    throw Error(ErrorKind::unsupported,
                "derivatives beyond the second need angles that are linear in the parameters");
  }
  const std::size_t width = of_products ? uses_.size() + parts_ : evaluation.observables();
  const std::size_t plain_width = of_products && is_bent ? width : 0;
  Table sums(evaluation.rows * width);
  Table plain(evaluation.rows * plain_width);
  // A call that threw may have left some.
  terms_.clear();
  points_.clear();
  for (std::size_t row = 0; row < evaluation.rows; ++row)
    add_row(evaluation, row, directions, row_of(sums, row, width), row_of(plain, row, plain_width));
  flush(evaluation);
  if (!of_products) std::ranges::copy(sums, evaluation.values.begin());
  for (std::size_t row = 0; of_products && row < evaluation.rows; ++row)
    finish_products(evaluation, row, directions, row_of(sums, row, width), row_of(plain, row, plain_width));
}

// `plain`, unless empty, gets the result at the point itself.
void DirectionalEvaluator::add_row(const Evaluation& evaluation, std::size_t row,
                                   std::span<const Table> directions, std::span<double> sum,
                                   std::span<double> plain) {
  const std::size_t parameters = evaluation.parameters() - parts_;
  const auto own = [&](const Table& direction) { return row_of(direction, row, evaluation.parameters()); };
  const auto with_parts_of = [&](std::span<const double> numbers) {
    Table by_angles(uses_.size() + parts_);
    std::ranges::copy(numbers.last(parts_), std::span(by_angles).last(parts_).begin());
    return by_angles;
  };
  Table point = with_parts_of(evaluation.point(row));
  uses_.evaluate(evaluation.point(row).first(parameters), point);
  std::vector<Table> changes;
  for (const Table& direction : directions) {
    changes.push_back(with_parts_of(own(direction)));
    uses_.push_forward(own(direction).first(parameters), {}, changes.back());
  }
  add_terms(evaluation, point, changes, {row, 1, sum.data()});
  if (!plain.empty()) add_terms(evaluation, point, {}, {row, 1, plain.data()});
  if (directions.size() != 2 || uses_.is_linear()) return;
  Table bend(point.size());
  uses_.push_forward(own(directions[0]).first(parameters), own(directions[1]).first(parameters), bend);
  add_terms(evaluation, point, std::span(&bend, 1), {row, 1, sum.data()});
}

// The chain rule, and with `plain` the change of its own factors along the one direction.
void DirectionalEvaluator::finish_products(const Evaluation& evaluation, std::size_t row,
                                           std::span<const Table> directions, std::span<double> sum,
                                           std::span<const double> plain) {
  const std::span<double> gradient = evaluation.gradient(row, 0);
  const std::size_t parameters = gradient.size() - parts_;
  Table angles(uses_.size());
  uses_.evaluate(evaluation.point(row).first(parameters), angles);
  uses_.pull_back(sum, gradient.first(parameters));
  std::ranges::copy(sum.last(parts_), gradient.last(parts_).begin());
  Table unit(parameters);
  for (std::size_t k = 0; !plain.empty() && k < parameters; ++k) {
    unit[k] = 1;
    uses_.push_forward(row_of(directions[0], row, gradient.size()).first(parameters), unit, angles);
    gradient[k] += std::inner_product(angles.begin(), angles.end(), plain.begin(), 0.0);
    unit[k] = 0;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): once for each direction.
void DirectionalEvaluator::add_terms(const Evaluation& evaluation, const Table& point,
                                     std::span<const Table> directions, Term term) {
  if (directions.empty()) {
    terms_.push_back(term);
    points_.insert(points_.end(), point.begin(), point.end());
    if (terms_.size() * (point.size() + evaluation.observables()) > kMostNumbersAtOnce) flush(evaluation);
    return;
  }
  const Table& direction = directions.front();
  Table shifted = point;
  for (const auto& [slot, by, weight] : shifts_) {
    if (direction[slot] == 0) continue;
    shifted[slot] += by;
    add_terms(evaluation, shifted, directions.subspan(1),
              {term.row, term.weight * weight * direction[slot], term.sum});
    shifted[slot] = point[slot];
  }
  // A central difference is exact for the amplitudes. A step of their own size loses the fewest digits.
  const double change = largest_in(std::span(direction).last(parts_));
  if (change == 0) return;
  const double size = largest_in(std::span(point).last(parts_));
  const double step = (size == 0 ? 1 : size) / change;
  for (const double by : {step, -step}) {
    for (std::size_t k = uses_.size(); k < point.size(); ++k) shifted[k] = point[k] + (by * direction[k]);
    add_terms(evaluation, shifted, directions.subspan(1), {term.row, term.weight / (2 * by), term.sum});
  }
}

void DirectionalEvaluator::flush(const Evaluation& evaluation) {
  if (terms_.empty()) return;
  const bool of_products = evaluation.wanted == Evaluation::Derivatives::products;
  const std::size_t outputs = evaluation.observables();
  Table values(terms_.size() * outputs);
  Table products(of_products ? points_.size() : 0);
  Table weights;
  for (std::size_t k = 0; of_products && k < terms_.size(); ++k)
    std::ranges::copy(row_of(evaluation.weights, terms_[k].row, outputs), std::back_inserter(weights));
  by_angles_->evaluate({.rows = terms_.size(),
                        .points = points_,
                        .values = values,
                        .wanted = evaluation.wanted,
                        .weights = weights,
                        .derivatives = products});
  const Table& results = of_products ? products : values;
  const std::size_t width = results.size() / terms_.size();
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    for (std::size_t i = 0; i < width; ++i) terms_[k].sum[i] += terms_[k].weight * results[(k * width) + i];
  }
  terms_.clear();
  points_.clear();
}

}  // namespace ketwarp::detail
