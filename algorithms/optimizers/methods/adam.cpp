// Adam (Kingma and Ba, 2015), with each step moved back into the bounds.
#include <cmath>

#include "algorithms/optimizers/methods/methods.hpp"
#include "algorithms/optimizers/methods/plateau.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kAdamRate = 0.05;
constexpr double kMeanDecay = 0.9;
constexpr double kSquareDecay = 0.999;
constexpr double kLeastScale = 1e-8;
// With sampled values the rate falls as 1 / (1 + iterations / this), or the noise would never average out.
constexpr double kAdamHalvingIterations = 100;

}  // namespace

StopReason run_adam(SearchProbe& probe) {
  std::vector<double> point = probe.start();
  std::vector<double> gradient(point.size());
  std::vector<double> mean(point.size());
  std::vector<double> square(point.size());
  double mean_bias = 1;
  double square_bias = 1;
  double rate = probe.options().learning_rate.value_or(kAdamRate);
  EnergyPlateau plateau(probe.is_sampled() ? 32 : 100, probe.is_sampled() ? probe.tolerance() : 0);
  for (std::uint64_t iteration = 0;; ++iteration) {
    const double value = probe.value_and_gradient(point, gradient);
    if (const std::optional reason = probe.report(point, value, gradient)) return *reason;
    if (plateau.is_reached(value)) {
      if (probe.is_sampled()) return StopReason::converged;
      // At a fixed rate Adam can circle a minimum for ever.
      rate /= 2;
      if (rate < kLeastScale) return StopReason::stalled;
      plateau = EnergyPlateau(32, 0);
    }
    mean_bias *= kMeanDecay;
    square_bias *= kSquareDecay;
    const double step =
        probe.is_sampled() ? rate / (1 + (static_cast<double>(iteration) / kAdamHalvingIterations)) : rate;
    for (std::size_t i = 0; i < point.size(); ++i) {
      mean[i] = (kMeanDecay * mean[i]) + ((1 - kMeanDecay) * gradient[i]);
      square[i] = (kSquareDecay * square[i]) + ((1 - kSquareDecay) * gradient[i] * gradient[i]);
      const double scale = std::sqrt(square[i] / (1 - square_bias)) + (kLeastScale * probe.energy_unit());
      point[i] = probe.box().clamp(i, point[i] - (step * (mean[i] / (1 - mean_bias) / scale)));
    }
  }
}

}  // namespace ketwarp::detail
