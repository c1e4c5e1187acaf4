// L-BFGS with the curvature models of LBFGS++. The loop and the line search are our own: those of LBFGS++
// have no callback, and compare values alone, so they throw once a step gains less than the energy's rounding
// error.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "algorithms/dot.hpp"
#include "algorithms/optimizers/methods/curvature.hpp"
#include "algorithms/optimizers/methods/methods.hpp"
#include "algorithms/optimizers/methods/plateau.hpp"

namespace ketwarp::detail {
namespace {

using Numbers = std::vector<double>;

// The constants of the strong Wolfe conditions.
constexpr double kSufficientDecrease = 1e-4;
constexpr double kSlopeReduction = 0.9;
constexpr int kTrialsPerLine = 25;
constexpr int kSampledTrialsPerLine = 6;
// Relative rounding error of a value: first that of double precision, then a larger one once a search fails.
constexpr double kFineNoise = 1e-14;
constexpr double kCoarseNoise = 1e-6;
// That of a deep circuit in single precision. Its slopes stay accurate, and decide the last steps.
constexpr double kSingleNoise = 1e-5;
// Iterations that may pass without a new lowest value or derivative.
constexpr std::uint64_t kPatience = 100;

struct Sample {
  Numbers parameters;
  Numbers gradient;
  double value = 0;
};

// The function along a line. Outside the domain, the value and slope are NaN.
struct LinePoint {
  double step = 0;
  double value = 0;
  double slope = 0;
};

// A guess at the minimum between `low`, which slopes down, and `high`, kept away from both.
double interpolate(const LinePoint& low, const LinePoint& high) {
  const double width = high.step - low.step;
  const double drop = -low.slope * width;
  // Slopes stay accurate where values have become noise, so they are used if they enclose a zero.
  const double fraction =
      high.slope > 0 ? low.slope / (low.slope - high.slope) : drop / (2 * (high.value - low.value + drop));
  return low.step + width * (std::isfinite(fraction) ? std::clamp(fraction, 0.1, 0.9) : 0.5);
}

class LbfgsSearch {
 public:
  explicit LbfgsSearch(SearchProbe& probe)
      : probe_(probe),
        box_(probe.box()),
        model_(probe.curvature_model()),
        here_{probe.start(), probe.start()},
        trial_(here_),
        direction_(probe.start().size()) {}

  StopReason run() {
    here_.value = probe_.value_and_gradient(here_.parameters, here_.gradient);
    sampling_noise_ = 2 * probe_.standard_error(here_.parameters);
    EnergyPlateau plateau(8, 0);
    while (true) {
      if (const std::optional reason = probe_.report(here_.parameters, here_.value, here_.gradient))
        return *reason;
      note_records();
      if (probe_.is_sampled() && plateau.is_reached(here_.value)) return StopReason::converged;
      if (++since_record_ > kPatience || !iterate()) return StopReason::stalled;
    }
  }

 private:
  void note_records() {
    value_scale_ = std::max(value_scale_, std::abs(here_.value));
    const double derivative = *probe_.latest().largest_derivative;
    if (derivative < least_derivative_ || here_.value < least_value_) since_record_ = 0;
    least_derivative_ = std::min(least_derivative_, derivative);
    least_value_ = std::min(least_value_, here_.value);
  }

  [[nodiscard]] double step_to_bound(std::size_t i) const {
    if (direction_[i] == 0) return INFINITY;
    return ((direction_[i] > 0 ? box_.upper[i] : box_.lower[i]) - here_.parameters[i]) / direction_[i];
  }

  // Outside the domain of an angle such as sqrt(theta), the line search steps back.
  LinePoint try_step(double step) {
    for (std::size_t i = 0; i < direction_.size(); ++i) {
      // A parameter that reaches its bound must lie exactly on it, in spite of rounding.
      const double reach = step >= step_to_bound(i) * (1 - kFineNoise) ? 2 * step : step;
      trial_.parameters[i] = box_.clamp(i, here_.parameters[i] + (reach * direction_[i]));
    }
    trial_.value = probe_.value_and_gradient(trial_.parameters, trial_.gradient, /*may_leave_domain=*/true);
    return {step, trial_.value, dot(trial_.gradient, direction_)};
  }

  // Leaves in `trial_` a point where the value has fallen, or is level to within noise, and where the slope
  // has flattened or a bound is in the way.
  bool search_line(double step) {
    const LinePoint origin = {0, here_.value, dot(here_.gradient, direction_)};
    double longest = INFINITY;
    for (std::size_t i = 0; i < direction_.size(); ++i) longest = std::min(longest, step_to_bound(i));
    if (!std::isfinite(origin.slope) || origin.slope >= 0 || longest <= 0) return false;
    const double slack = (noise_ * value_scale_) + sampling_noise_;
    LinePoint low = origin;
    std::optional<LinePoint> high;
    for (int left = probe_.is_sampled() ? kSampledTrialsPerLine : kTrialsPerLine; left > 0; --left) {
      step = std::min(step, longest);
      const LinePoint point = try_step(step);
      const bool descends = point.value <= origin.value + (kSufficientDecrease * step * origin.slope) + slack;
      if (descends && std::abs(point.slope) <= -kSlopeReduction * origin.slope) return true;
      if (descends && point.slope < 0) {
        if (step == longest) return true;
        low = point;
      } else {
        high = point;
      }
      step = high ? interpolate(low, *high) : 4 * step;
    }
    return false;
  }

  // With no curvature known, the direction is that of steepest descent, and the first trial moves one radian.
  bool find_next_point() {
    if (!model_->is_empty()) {
      model_->propose(here_.parameters, here_.gradient, direction_);
      return search_line(1);
    }
    double length = 0;
    for (std::size_t i = 0; i < direction_.size(); ++i) {
      direction_[i] = box_.blocks(i, here_.parameters[i], here_.gradient[i]) ? 0 : -here_.gradient[i];
      length = std::hypot(length, direction_[i]);
    }
    return search_line(1 / length);
  }

  bool iterate() {
    while (!find_next_point()) {
      if (noise_ < kCoarseNoise) {
        noise_ = kCoarseNoise;
      } else if (!model_->is_empty()) {
        model_->forget();
      } else {
        return false;
      }
    }
    std::swap(here_, trial_);
    Numbers& step = trial_.parameters;
    Numbers& change = trial_.gradient;
    std::ranges::transform(here_.parameters, step, step.begin(), std::minus());
    std::ranges::transform(here_.gradient, change, change.begin(), std::minus());
    // A flattened slope makes the curvature positive, but a step that a bound cut short need not.
    if (dot(step, change) > 0) model_->learn(step, change);
    return true;
  }

  SearchProbe& probe_;
  const ParameterBox& box_;
  std::shared_ptr<CurvatureModel> model_;
  Sample here_;
  Sample trial_;
  Numbers direction_;
  double noise_ = probe_.is_coarse() ? kSingleNoise : kFineNoise;
  double sampling_noise_ = 0;
  double value_scale_ = 0;
  double least_value_ = INFINITY;
  double least_derivative_ = INFINITY;
  std::uint64_t since_record_ = 0;
};

}  // namespace

StopReason run_lbfgs(SearchProbe& probe) { return LbfgsSearch(probe).run(); }

}  // namespace ketwarp::detail
