#include <ketwarp/minimize.hpp>

#include <numbers>
#include <random>

#include "simulator/variational/lbfgs.hpp"

namespace ketwarp {

MinimizeResult minimize(Objective& objective, std::span<const double> start, const MinimizeOptions& options) {
  const auto function = [&objective](std::span<const double> parameters, std::span<double> gradient) {
    return objective.value_and_gradient(parameters, gradient);
  };
  return detail::minimize_lbfgs(function, start, options);
}

std::vector<double> random_angles(std::size_t count, std::uint64_t seed) {
  // The standard fixes this engine's output, but not that of its distributions.
  std::mt19937_64 engine(seed);
  std::vector<double> angles(count);
  for (double& angle : angles) angle = (static_cast<double>(engine() >> 11) * 0x1p-52 - 1) * std::numbers::pi;
  return angles;
}

}  // namespace ketwarp
