#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <ketwarp/objective.hpp>

namespace ketwarp {

enum class StopReason : std::uint8_t {
  converged,  ///< No derivative is larger than the tolerance.
  iteration_limit,
  stalled,   ///< No step helps: the tolerance is below the rounding noise, or the objective has a kink.
  callback,  ///< The callback asked to stop.
};

/// Where a search stands. The energy and the gradient always belong to `parameters`.
struct SearchPoint {
  double energy = 0;
  std::vector<double> parameters;
  std::vector<double> gradient;
  double largest_derivative = 0;  ///< In magnitude.
  std::uint64_t iterations = 0;
  std::uint64_t evaluations = 0;  ///< Each is one value and one gradient.
};

struct MinimizeResult : SearchPoint {
  StopReason reason = StopReason::stalled;

  [[nodiscard]] bool converged() const { return reason == StopReason::converged; }
};

/// Set fields by name: later releases add more.
struct MinimizeOptions {
  std::uint64_t max_iterations = 20000;
  /// The search has converged when no derivative is larger than this in magnitude.
  double gradient_tolerance = 1e-5;
  /// Called at the start and after every iteration. Returning false ends the search.
  std::function<bool(const SearchPoint&)> callback = nullptr;
};

/// Searches for a local minimum by L-BFGS. A search that does not converge returns its lowest point.
[[nodiscard]] MinimizeResult minimize(Objective& objective, std::span<const double> start,
                                      const MinimizeOptions& options = {});

/// Angles drawn evenly from [-pi, pi). A seed gives the same angles on every platform.
[[nodiscard]] std::vector<double> random_angles(std::size_t count, std::uint64_t seed);

}  // namespace ketwarp
