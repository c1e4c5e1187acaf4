#include <ketwarp/minimize.hpp>

#include <algorithm>
#include <numbers>
#include <random>

#include "algorithms/optimizers/box.hpp"
#include "algorithms/optimizers/checkpoints/journal.hpp"
#include "algorithms/optimizers/landscape.hpp"

namespace ketwarp {

std::string_view to_string(StopReason reason) {
  switch (reason) {
    case StopReason::converged: return "converged";
    case StopReason::iteration_limit: return "iteration_limit";
    case StopReason::evaluation_limit: return "evaluation_limit";
    case StopReason::callback: return "interrupted";
    case StopReason::stalled: break;
  }
  return "stalled";
}

MinimizeResult detail::descend_and_save(const SearchLandscape& landscape,
                                        const std::vector<std::vector<double>>& starts,
                                        const MinimizeOptions& options) {
  MinimizeResult result = detail::descend(landscape, starts, options);
  if (options.checkpoint != nullptr) detail::CheckpointAccess::journal(options.checkpoint)->save();
  return result;
}

MinimizeResult minimize(Objective& objective, std::span<const double> start, const MinimizeOptions& options) {
  return descend_and_save(detail::landscape_of(objective), {{start.begin(), start.end()}}, options);
}

MinimizeResult minimize(const CostFunction& function, std::span<const double> start,
                        const MinimizeOptions& options) {
  return descend_and_save(detail::landscape_of(function, start.size()), {{start.begin(), start.end()}},
                          options);
}

MinimizeResult minimize(Batch& batch, const std::vector<std::vector<double>>& starts,
                        const MinimizeOptions& options) {
  return descend_and_save(detail::landscape_of(batch), starts, options);
}

std::vector<double> random_angles(std::size_t count, std::uint64_t seed) {
  return random_starts(1, count, seed).front();
}

std::vector<std::vector<double>> random_starts(std::size_t count, std::size_t parameters, std::uint64_t seed,
                                               const std::vector<Interval>& bounds) {
  using std::numbers::pi;
  const detail::ParameterBox box(bounds, parameters);
  // The standard fixes this engine's output, but not that of its distributions.
  std::mt19937_64 engine(seed);
  std::vector<std::vector<double>> starts(count, std::vector<double>(parameters));
  for (std::vector<double>& start : starts) {
    for (std::size_t i = 0; i < parameters; ++i) {
      // One turn, or as much of it as fits, as near to 0 as the bounds allow.
      const double reach = std::min(pi, (box.upper[i] - box.lower[i]) / 2);
      const double middle = std::min(std::max(0.0, box.lower[i] + reach), box.upper[i] - reach);
      start[i] = box.clamp(i, middle + (((static_cast<double>(engine() >> 11) * 0x1p-52) - 1) * reach));
    }
  }
  return starts;
}

}  // namespace ketwarp
