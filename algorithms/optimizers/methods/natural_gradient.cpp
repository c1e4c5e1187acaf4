// The quantum natural gradient (Stokes, Izaac, Killoran and Carleo, 2020): steepest descent as measured
// between states, by the Fubini-Study metric, and not between parameters.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/error.hpp>

#include "algorithms/optimizers/methods/methods.hpp"
#include "algorithms/optimizers/methods/plateau.hpp"
#include "linalg/runtime/thread_limit.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kDefaultRate = 0.2;
constexpr double kLongestStep = 1;  // In any one parameter; the metric says little about points further away.
constexpr double kRecovery = 1.25;
constexpr int kMostHalvings = 40;
constexpr double kRounding = 1e-14;
constexpr double kHalvingIterations = 50;  // As in Adam.

struct Iterate {
  std::vector<double> point;
  std::vector<double> gradient;
  double value = 0;
};

// (metric + regularization) direction = gradient, among the parameters that no bound holds.
void solve_direction(const SearchProbe& probe, const Iterate& here, const Array& tensor,
                     std::span<double> direction) {
  const std::size_t size = direction.size();
  const std::int64_t order = std::ssize(direction);
  if (tensor.shape() != std::vector{order, order}) {
    throw Error(ErrorKind::invalid_input, fmt::format("the geometric tensor must be {0} by {0}", size));
  }
  // Only the copies would take more, and an optimiser is not told how many it may.
  const ThreadLimit one_thread(1);
  std::vector<double> metric(size * size);
  const Array matrix = Array::wrap(metric.data(), {order, order}, DType::float64);
  matrix.assign(tensor);
  std::vector<double> gradient = here.gradient;
  for (std::size_t i = 0; i < size; ++i) {
    if (probe.box().blocks(i, here.point[i], gradient[i])) {
      for (std::size_t j = 0; j < size; ++j) metric[(i * size) + j] = metric[(j * size) + i] = 0;
      gradient[i] = 0;
    }
    metric[(i * size) + i] += probe.options().regularization;
  }
  linalg::solve(matrix, Array::wrap(gradient.data(), {order}, DType::float64))
      .copy_to_host(std::as_writable_bytes(direction));
}

void move(SearchProbe& probe, const Iterate& from, std::span<const double> direction, double rate,
          Iterate& to) {
  for (std::size_t i = 0; i < direction.size(); ++i) to.point[i] = from.point[i] - (rate * direction[i]);
  probe.box().clamp(to.point);
  to.value = probe.value_and_gradient(to.point, to.gradient);
}

}  // namespace

// The largest stable rate is about the reciprocal of the Hamiltonian's spread, so a rate that raises the
// energy is halved, and recovers afterwards.
StopReason run_natural_gradient(SearchProbe& probe) {
  Iterate here = {probe.start(), probe.start()};
  here.value = probe.value_and_gradient(here.point, here.gradient);
  const double noise = 4 * probe.standard_error(here.point);
  Iterate next = here;
  std::vector<double> direction(here.point.size());
  const TensorSolver solve = [&](const Array& tensor, std::span<double> solution) {
    solve_direction(probe, here, tensor, solution);
  };
  const double first_rate = probe.options().learning_rate.value_or(kDefaultRate / probe.energy_unit());
  double rate = first_rate;
  EnergyPlateau plateau(16, probe.is_sampled() ? probe.tolerance() : 0);
  for (std::uint64_t iteration = 0;; ++iteration) {
    if (const std::optional reason = probe.report(here.point, here.value, here.gradient)) return *reason;
    if (plateau.is_reached(here.value))
      return probe.is_sampled() ? StopReason::converged : StopReason::stalled;
    probe.direction(here.point, solve, direction);
    const double age = probe.is_sampled() ? 1 + (static_cast<double>(iteration) / kHalvingIterations) : 1;
    rate = std::min(rate * kRecovery, first_rate / age);
    for (const double component : direction) rate = std::min(rate, kLongestStep / std::abs(component));
    for (int halvings = 0;; ++halvings, rate /= 2) {
      if (halvings == kMostHalvings) return StopReason::stalled;
      move(probe, here, direction, rate, next);
      if (next.value <= here.value + noise + (kRounding * std::abs(here.value))) break;
    }
    std::swap(here, next);
  }
}

}  // namespace ketwarp::detail
