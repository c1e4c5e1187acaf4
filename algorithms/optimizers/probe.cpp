#include "algorithms/optimizers/probe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "algorithms/optimizers/methods/methods.hpp"
#include "algorithms/optimizers/stationary.hpp"

namespace ketwarp::detail {
namespace {

using Kind = SearchQuestion::Kind;

StopReason optimize(SearchProbe& probe) {
  if (probe.start().empty()) {
    double value = 0;
    probe.values({}, {&value, 1});
    static_cast<void>(probe.report({}, value));
    return StopReason::converged;
  }
  return run_optimizer(probe);
}

}  // namespace

SearchProbe::SearchProbe(std::span<const double> start, std::size_t index, const ParameterBox& box,
                         const MinimizeOptions& options, const SearchLandscape& landscape)
    : start_(start.begin(), start.end()),
      box_(box),
      options_(options),
      landscape_(landscape),
      answer_(1 + start.size()),
      latest_{.energy = INFINITY, .start = index},
      lowest_(latest_) {
  box.clamp(start_);
}

void SearchProbe::ask(const SearchQuestion& question) {
  question_ = question;
  await_answer_(*this);
}

void SearchProbe::describe(SearchPoint& target, std::span<const double> point, double value,
                           std::span<const double> gradient) const {
  target.energy = value;
  target.parameters.assign(point.begin(), point.end());
  target.gradient.assign(gradient.begin(), gradient.end());
  if (needs_gradient(options_.optimizer)) {
    target.largest_derivative = box_.largest_free_derivative(point, gradient);
  }
}

void SearchProbe::values(std::span<const double> points, std::span<double> values) {
  ask({.kind = Kind::values, .points = points, .answer = values});
  evaluations_ += values.size();
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] < lowest_.energy) {
      describe(lowest_, points.subspan(row * start_.size(), start_.size()), values[row], {});
    }
  }
}

double SearchProbe::evaluate(SearchQuestion question, std::span<double> gradient) {
  question.kind = gradient.empty() ? Kind::values : Kind::gradient;
  question.answer = std::span(answer_).first(1 + gradient.size());
  ask(question);
  ++evaluations_;
  std::ranges::copy(question.answer.subspan(1), gradient.begin());
  if (answer_[0] < lowest_.energy) describe(lowest_, question.points, answer_[0], gradient);
  return answer_[0];
}

double SearchProbe::value_and_gradient(std::span<const double> point, std::span<double> gradient,
                                       bool may_leave_domain) {
  return evaluate({.points = point, .may_leave_domain = may_leave_domain}, gradient);
}

double SearchProbe::check(std::span<const double> point, std::span<double> gradient) {
  return evaluate({.points = point, .may_leave_domain = true, .is_check = true}, gradient);
}

double SearchProbe::standard_error(std::span<const double> point) {
  if (!is_sampled()) return 0;
  std::array<double, 2> estimate{};
  ask({.kind = Kind::estimate, .points = point, .answer = estimate});
  ++evaluations_;
  return estimate[1];
}

void SearchProbe::direction(std::span<const double> point, const TensorSolver& solve,
                            std::span<double> direction) {
  ask({.kind = Kind::direction, .points = point, .answer = direction, .solve = &solve});
}

std::optional<StopReason> SearchProbe::report(std::span<const double> point, double value,
                                              std::span<const double> gradient) {
  describe(latest_, point, value, gradient);
  latest_.iterations = reports_++;
  latest_.evaluations = evaluations_;
  has_news_ = true;
  // A sampled derivative can be 0 by chance.
  if (!is_sampled() && latest_.largest_derivative && *latest_.largest_derivative <= tolerance()) {
    return StopReason::converged;
  }
  return limit_reached();
}

std::optional<StopReason> SearchProbe::limit_reached() const {
  if (latest_.iterations >= *options_.max_iterations) return StopReason::iteration_limit;
  if (evaluations_ >= options_.max_evaluations) return StopReason::evaluation_limit;
  return std::nullopt;
}

bool SearchProbe::needs_check() const {
  if (is_sampled() || options_.check == MinimumCheck::never) return false;
  return options_.check == MinimumCheck::always || latest_.parameters == start_;
}

StopReason SearchProbe::optimize_and_check() {
  for (;;) {
    const StopReason reason = optimize(*this);
    if (reason != StopReason::converged || !needs_check()) return reason;
    std::optional lower = find_lower_point(*this);
    if (!lower) return reason;
    if (const std::optional limit = limit_reached()) return *limit;
    start_ = std::move(*lower);
  }
}

void SearchProbe::run(std::function<void(SearchProbe&)> await_answer) {
  await_answer_ = std::move(await_answer);
  try {
    reason_ = optimize_and_check();
  } catch (const SearchStopped&) {
    reason_ = StopReason::callback;
  }
}

bool SearchProbe::take_news() { return std::exchange(has_news_, false); }

MinimizeResult SearchProbe::result() const {
  const bool takes_latest = reports_ > 0 && (is_sampled() || reason_ == StopReason::converged);
  MinimizeResult result = {takes_latest ? latest_ : lowest_, reason_};
  result.iterations = latest_.iterations;
  result.evaluations = evaluations_;
  return result;
}

}  // namespace ketwarp::detail
