// L-BFGS with the curvature model of LBFGS++. The loop and the line search are our own: those of LBFGS++ have
// no callback, and compare values alone, so they throw once a step gains less than the energy's rounding
// error.
#include "simulator/variational/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <LBFGSpp/BFGSMat.h>
#include <fmt/core.h>
#include <Eigen/Core>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

using Eigen::VectorXd;

// Circuit landscapes are badly conditioned, and a long memory costs little beside an evaluation.
constexpr int kHistory = 100;
// The constants of the strong Wolfe conditions.
constexpr double kSufficientDecrease = 1e-4;
constexpr double kSlopeReduction = 0.9;
constexpr int kTrialsPerLine = 25;
// Relative rounding error of a value: first that of double precision, then, once a search fails, of single.
constexpr double kFineNoise = 1e-14;
constexpr double kCoarseNoise = 1e-6;
// Iterations that may pass without a new lowest value or derivative.
constexpr std::uint64_t kPatience = 100;

struct Sample {
  VectorXd parameters;
  VectorXd gradient;
  double value = 0;

  [[nodiscard]] bool is_finite() const { return std::isfinite(value) && gradient.allFinite(); }
  [[nodiscard]] double largest_derivative() const {
    return gradient.size() == 0 ? 0 : gradient.cwiseAbs().maxCoeff();
  }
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

class Search {
 public:
  Search(const Differentiable& function, std::span<const double> start) : function_(function) {
    here_.parameters = Eigen::Map<const VectorXd>(start.data(), std::ssize(start));
    evaluate(here_);
    if (!here_.is_finite()) {
      throw Error(ErrorKind::invalid_input, "the energy or a derivative is not finite at the starting point");
    }
    lowest_ = here_;
    least_derivative_ = here_.largest_derivative();
    value_scale_ = std::abs(here_.value);
    forget();
  }

  MinimizeResult run(const MinimizeOptions& options) {
    while (true) {
      const bool stop_asked = options.callback && !options.callback(report(here_));
      if (here_.largest_derivative() <= options.gradient_tolerance)
        return {report(here_), StopReason::converged};
      if (stop_asked) return {report(lowest_), StopReason::callback};
      if (iterations_ >= options.max_iterations) return {report(lowest_), StopReason::iteration_limit};
      if (iterations_ - last_record_ >= kPatience || !iterate())
        return {report(lowest_), StopReason::stalled};
    }
  }

 private:
  void evaluate(Sample& sample) {
    const auto size = static_cast<std::size_t>(sample.parameters.size());
    sample.gradient.resize(sample.parameters.size());
    ++evaluations_;
    sample.value = function_({sample.parameters.data(), size}, {sample.gradient.data(), size});
  }

  // A step may leave the domain of an angle such as sqrt(theta); the line search then steps back.
  LinePoint try_step(double step) {
    trial_.parameters = here_.parameters + step * direction_;
    try {
      evaluate(trial_);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::invalid_input) throw;
      trial_.value = NAN;
    }
    if (!trial_.is_finite()) return {step, NAN, NAN};
    if (trial_.value < lowest_.value) {
      lowest_ = trial_;
      last_record_ = iterations_;
    }
    return {step, trial_.value, trial_.gradient.dot(direction_)};
  }

  // Leaves in `trial_` a point where the slope has flattened and the value has fallen, or is level to within
  // rounding.
  bool search_line(double step) {
    const LinePoint origin = {0, here_.value, here_.gradient.dot(direction_)};
    if (!std::isfinite(origin.slope) || origin.slope >= 0) return false;
    LinePoint low = origin;
    std::optional<LinePoint> high;
    for (int trial = 0; trial < kTrialsPerLine; ++trial) {
      const LinePoint point = try_step(step);
      const bool descends =
          point.value <= origin.value + kSufficientDecrease * step * origin.slope + noise_ * value_scale_;
      if (descends && std::abs(point.slope) <= -kSlopeReduction * origin.slope) return true;
      if (descends && point.slope < 0) {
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
    model_.apply_Hv(here_.gradient, -1.0, direction_);
    return search_line(model_is_empty_ ? 1 / direction_.stableNorm() : 1);
  }

  bool iterate() {
    while (!find_next_point()) {
      if (noise_ < kCoarseNoise) {
        noise_ = kCoarseNoise;
      } else if (!model_is_empty_) {
        forget();
      } else {
        return false;
      }
    }
    // The flattened slope makes the curvature positive, so the model stays positive definite.
    model_.add_correction(trial_.parameters - here_.parameters, trial_.gradient - here_.gradient);
    model_is_empty_ = false;
    std::swap(here_, trial_);
    ++iterations_;
    value_scale_ = std::max(value_scale_, std::abs(here_.value));
    if (here_.largest_derivative() < least_derivative_) {
      least_derivative_ = here_.largest_derivative();
      last_record_ = iterations_;
    }
    return true;
  }

  void forget() {
    model_.reset(static_cast<int>(here_.parameters.size()), kHistory);
    model_is_empty_ = true;
  }

  [[nodiscard]] SearchPoint report(const Sample& sample) const {
    return {.energy = sample.value,
            .parameters = {sample.parameters.begin(), sample.parameters.end()},
            .gradient = {sample.gradient.begin(), sample.gradient.end()},
            .largest_derivative = sample.largest_derivative(),
            .iterations = iterations_,
            .evaluations = evaluations_};
  }

  const Differentiable& function_;
  LBFGSpp::BFGSMat<double> model_;
  bool model_is_empty_ = true;
  Sample here_;
  Sample trial_;
  Sample lowest_;
  VectorXd direction_;
  double noise_ = kFineNoise;
  double value_scale_ = 0;
  double least_derivative_ = 0;
  std::uint64_t last_record_ = 0;
  std::uint64_t iterations_ = 0;
  std::uint64_t evaluations_ = 0;
};

}  // namespace

MinimizeResult minimize_lbfgs(const Differentiable& function, std::span<const double> start,
                              const MinimizeOptions& options) {
  if (!std::isfinite(options.gradient_tolerance) || options.gradient_tolerance < 0) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the gradient tolerance must be finite and at least 0, not {}",
                            options.gradient_tolerance));
  }
  return Search(function, start).run(options);
}

}  // namespace ketwarp::detail
