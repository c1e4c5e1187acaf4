// Simultaneous perturbation stochastic approximation (Spall, 1992). Besides the usual two points it evaluates
// the one between them. That gives the energy to report, and the curvature that limits the gain, so that the
// gain needs no tuning to the size of the Hamiltonian.
#include <algorithm>
#include <array>
#include <cmath>

#include "algorithms/optimizers/methods/methods.hpp"
#include "algorithms/optimizers/methods/plateau.hpp"
#include "kernels/random.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kSpsaStep = 0.2;
constexpr double kMostStretch = 3;  // As a multiple of that.
// Spall's exponents, by which the gain and the perturbation shrink.
constexpr double kGainExponent = 0.602;
constexpr double kPerturbationExponent = 0.101;
constexpr double kSlowStart = 100;  // Iterations before they shrink much.
constexpr double kAveragedIterations = 20;

// Noise asks for a wide perturbation, but its whole length must stay well below a turn.
double first_perturbation(const SearchProbe& probe) {
  if (!probe.is_sampled()) return 0.01;
  return std::min(0.25, 0.7 / std::sqrt(static_cast<double>(probe.start().size())));
}

}  // namespace

StopReason run_spsa(SearchProbe& probe) {
  const ParameterBox& box = probe.box();
  const std::size_t size = probe.start().size();
  std::vector<double> points = probe.start();
  points.resize(3 * size);
  const std::span<double> here = std::span(points).first(size);
  const std::span<double> ahead = std::span(points).subspan(size, size);
  const std::span<double> behind = std::span(points).last(size);
  std::vector<double> signs(size);
  const std::uint64_t seed = split_mix(probe.options().seed, probe.latest().start);
  const double typical_step = probe.options().learning_rate.value_or(kSpsaStep);
  // It takes about as many random directions as parameters to make one step of steepest descent.
  EnergyPlateau plateau(std::max<std::uint64_t>(64, 4 * size), probe.tolerance());
  double mean_slope = 0;
  double mean_curvature = 0;
  for (std::uint64_t iteration = 0;; ++iteration) {
    const auto count = static_cast<double>(iteration);
    const double age = 1 + (count / kSlowStart);
    const double width = first_perturbation(probe) / std::pow(age, kPerturbationExponent);
    for (std::size_t i = 0; i < size; ++i) {
      signs[i] = uniform(seed, (iteration * size) + i) < 0.5 ? -1 : 1;
      ahead[i] = box.clamp(i, here[i] + (width * signs[i]));
      behind[i] = box.clamp(i, here[i] - (width * signs[i]));
    }
    std::array<double, 3> values{};
    probe.values(points, values);
    if (const std::optional reason = probe.report(here, values[0])) return *reason;
    if (plateau.is_reached(values[0])) return StopReason::converged;

    const double slope = (values[1] - values[2]) / (2 * width);
    const double curvature = (values[1] + values[2] - (2 * values[0])) / (width * width);
    const double weight = 1 / std::min(count + 1, kAveragedIterations);
    mean_slope += weight * (std::abs(slope) - mean_slope);
    mean_curvature += weight * (std::abs(curvature) - mean_curvature);
    if (slope == 0) continue;
    const double shrinking = probe.is_sampled() || box.is_bounded ? std::pow(age, -kGainExponent) : 1;
    const double gain = shrinking / std::max(mean_slope / typical_step, mean_curvature);
    const double step = std::clamp(gain * slope, -kMostStretch * typical_step, kMostStretch * typical_step);
    for (std::size_t i = 0; i < size; ++i) here[i] = box.clamp(i, here[i] - (step * signs[i]));
  }
}

}  // namespace ketwarp::detail
