#include "algorithms/optimizers/stationary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/dot.hpp"
#include "algorithms/krylov/krylov_basis.hpp"
#include "kernels/random.hpp"

namespace ketwarp::detail {
namespace {

using Numbers = std::vector<double>;

constexpr int kMostCurvatureSteps = 20;
constexpr double kNear = 1e-3;  // Both in radians.
constexpr double kFar = 0.3;

void add_scaled(Numbers& sum, double weight, const Numbers& other) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * other[i];
}

// Returns the length that it had.
double normalise(Numbers& vector) {
  const double length = std::accumulate(vector.begin(), vector.end(), 0.0,
                                        [](double sum, double x) { return std::hypot(sum, x); });
  for (double& x : vector) x = length > 0 ? x / length : 0;
  return length;
}

class Neighbourhood {
 public:
  explicit Neighbourhood(SearchProbe& probe)
      : probe_(probe),
        box_(probe.box()),
        here_(probe.latest()),
        gradient_(here_.gradient.size()),
        step_(std::max(1e-4, 10 * std::sqrt(probe.rounding()))) {
    for (std::size_t i = 0; i < here_.parameters.size(); ++i) {
      const bool is_held = !gradient_.empty() && box_.blocks(i, here_.parameters[i], here_.gradient[i]) &&
                           std::abs(here_.gradient[i]) > probe.tolerance();
      if (!is_held && box_.upper[i] - box_.lower[i] > 4 * step_) free_.push_back(i);
    }
  }

  std::optional<Numbers> search() {
    if (free_.empty()) return std::nullopt;
    if (!gradient_.empty()) {
      follow_least_curvature();
      return lowest_;
    }
    // SPSA ends near its minimum and never on it, so only a long step tells anything.
    if (probe_.options().optimizer == Optimizer::spsa) {
      static_cast<void>(try_axes(kFar));
    } else {
      try_line(try_axes(kNear), {kNear, 0.01, 0.1, kFar});
    }
    for (const u64 seed : {0, 1}) try_line(random_direction(seed), {kFar, -kFar});
    return lowest_;
  }

 private:
  // NaN outside the domain. Also fills `gradient_`, if the optimiser takes one.
  double try_point(const Numbers& from, const Numbers& direction, double length) {
    Numbers point = from;
    add_scaled(point, length, direction);
    box_.clamp(point);
    double distance = 0;
    for (std::size_t i = 0; i < point.size(); ++i) distance += std::abs(point[i] - here_.parameters[i]);
    if (distance == 0 && gradient_.empty()) return here_.energy;
    const double value = probe_.check(point, gradient_);
    constexpr double kLeastDistance = 0.01;
    const double explained = (probe_.tolerance() * std::max(distance, kLeastDistance)) +
                             (probe_.rounding() * std::max(std::abs(here_.energy), probe_.energy_unit()));
    // Noisy values may still have good derivatives, so those must show the fall too.
    double rise = 0;
    for (std::size_t i = 0; i < gradient_.size(); ++i)
      rise += (gradient_[i] + here_.gradient[i]) * (point[i] - here_.parameters[i]) / 2;
    const bool slopes_agree = gradient_.empty() || rise < -probe_.tolerance() * distance;
    if (slopes_agree && value < here_.energy - explained && value < lowest_value_) {
      lowest_value_ = value;
      lowest_ = std::move(point);
    }
    return value;
  }

  void try_line(const Numbers& direction, std::initializer_list<double> lengths) {
    for (const double length : lengths) try_point(here_.parameters, direction, length);
  }

  // Returns the direction of steepest descent, as far as those values show it.
  Numbers try_axes(double length) {
    Numbers axis(here_.parameters.size());
    Numbers descent = axis;
    for (const std::size_t i : free_) {
      axis[i] = 1;
      const double ahead = try_point(here_.parameters, axis, length);
      const double fall = try_point(here_.parameters, axis, -length) - ahead;
      axis[i] = 0;
      if (std::isfinite(fall) && !box_.blocks(i, here_.parameters[i], -fall)) descent[i] = fall;
    }
    normalise(descent);
    return descent;
  }

  [[nodiscard]] Numbers random_direction(u64 seed) const {
    Numbers direction(here_.parameters.size());
    for (const std::size_t i : free_) direction[i] = uniform(seed, i) - 0.5;
    normalise(direction);
    return direction;
  }

  // Lanczos iteration on the Hessian, whose products are differences of gradients.
  void follow_least_curvature() {
    Numbers centre = here_.parameters;
    for (const std::size_t i : free_)
      centre[i] = std::clamp(centre[i], box_.lower[i] + step_, box_.upper[i] - step_);
    gradient_ = here_.gradient;
    if (centre != here_.parameters && !std::isfinite(try_point(centre, centre, 0))) return;
    const Numbers at_centre = gradient_;

    const int most = std::min(kMostCurvatureSteps, static_cast<int>(free_.size()));
    ProjectedMatrix hessian(most + 1);
    std::vector<Numbers> basis = {random_direction(0)};
    int order = 0;
    while (order < most && std::isfinite(try_point(centre, basis.back(), step_))) {
      Numbers product(centre.size());
      for (const std::size_t i : free_) product[i] = (gradient_[i] - at_centre[i]) / step_;
      hessian.set(order, order, dot(product, basis.back()));
      for (int sweep = 0; sweep < 2; ++sweep) {
        for (const Numbers& earlier : basis) add_scaled(product, -dot(product, earlier), earlier);
      }
      const double length = normalise(product);
      ++order;
      if (!(length > probe_.tolerance()) || !std::isfinite(length)) break;
      hessian.set(order, order - 1, length);
      basis.push_back(std::move(product));
    }
    if (order == 0) return;

    const ProjectedMatrix::Spectrum spectrum = hessian.spectrum(order);
    // A flat direction is tried too: the third or fourth derivative may lead down.
    constexpr double kFlat = 1e-3;
    if (spectrum.values.front() > kFlat * std::max(spectrum.values.back(), probe_.energy_unit())) return;
    Numbers direction(centre.size());
    for (int k = 0; k < order; ++k) add_scaled(direction, spectrum.vectors.front()[k], basis[k]);
    try_line(direction, {kFar, -kFar, kFar / 10, -kFar / 10});
  }

  SearchProbe& probe_;
  const ParameterBox& box_;
  SearchPoint here_;
  Numbers gradient_;
  double step_;  // Of the differences.
  std::vector<std::size_t> free_;
  std::optional<Numbers> lowest_;
  double lowest_value_ = INFINITY;
};

}  // namespace

std::optional<std::vector<double>> find_lower_point(SearchProbe& probe) {
  return Neighbourhood(probe).search();
}

}  // namespace ketwarp::detail
