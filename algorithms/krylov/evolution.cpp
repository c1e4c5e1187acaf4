// exp(-i t H) v from the Lanczos basis V of v, as V exp(-i t T) e1 with the tridiagonal T. If the next vector
// would have had length b, the error is at most b times the integral up to t of |last entry of exp(-i s T)
// e1|. That holds whether or not rounding has spoilt V's orthogonality, so the three-term recurrence is
// enough. In imaginary time, that error is relative to the result, and an estimate.
#include <ketwarp/evolution.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/krylov/driven_evolution.hpp"
#include "algorithms/krylov/evolution_work.hpp"
#include "algorithms/krylov/krylov_basis.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

using namespace detail;

constexpr int kMostVectors = 31;

// The space in which one step is taken.
struct Projection {
  ProjectedMatrix::Spectrum spectrum;
  int order = 0;
  double last_length = 0;
  double log_lengths = 0;  // of all the lengths' product
  double decay = 0;        // In imaginary time, the sign of that time.

  // Entry `row` of exp(-i time T) e1, or of exp(-time T) e1 with T's lowest level moved to 0.
  [[nodiscard]] std::complex<double> evolved(int row, double time) const {
    const double lowest = decay > 0 ? spectrum.values.front() : spectrum.values.back();
    std::complex<double> sum = 0;
    for (int k = 0; k < order; ++k) {
      sum += spectrum.vectors[k][row] * spectrum.vectors[k][0] *
             (decay == 0 ? std::polar(1.0, -time * spectrum.values[k])
                         : std::exp(-std::abs(time * (spectrum.values[k] - lowest))));
    }
    return sum;
  }

  // The length of that vector.
  [[nodiscard]] double length(double time) const {
    return decay == 0 ? 1 : std::sqrt(evolved(0, 2 * time).real());
  }

  // From the first term of the series alone: rigorous, and not held up by rounding, but too wary of long
  // steps.
  [[nodiscard]] double series_bound(double time) const {
    double log_bound = log_lengths + (2 * std::abs(decay) * time);
    for (int k = 1; k <= order; ++k) log_bound += std::log(time / k);
    return std::exp(log_bound);
  }

  [[nodiscard]] double error(double time) const {
    // The entry does not begin to oscillate before time = order, since T is no larger than 1.
    constexpr int kSamplesPerOrder = 16;
    const int samples = kSamplesPerOrder * static_cast<int>(std::ceil(time / order));
    double largest = 0;
    for (int i = 1; i <= samples; ++i)
      largest = std::max(largest, std::abs(evolved(order - 1, time * i / samples)));
    return std::min(series_bound(time), last_length * time * largest / length(time));
  }
};

// Grows the basis from its normalised first vector, until it is full or covers `time` at that rate of error.
Projection project(KrylovBasis& basis, double time, double error_rate, double decay) {
  ProjectedMatrix matrix(basis.capacity());
  Projection projection = {.spectrum = {}, .decay = decay};
  for (int newest = 0;; ++newest) {
    const double diagonal = basis.multiply(newest);
    matrix.set(newest, newest, diagonal);
    const std::array couplings = {projection.last_length, diagonal};
    projection.order = newest + 1;
    projection.last_length =
        basis.subtract_and_normalise(newest + 1, std::span(couplings).last(newest == 0 ? 1 : 2));
    projection.log_lengths += std::log(projection.last_length);
    if (projection.last_length <= error_rate || projection.series_bound(time) <= error_rate * time ||
        projection.order + 1 == basis.capacity()) {
      break;
    }
    matrix.set(newest, newest + 1, projection.last_length);
  }
  projection.spectrum = matrix.spectrum(projection.order);
  return projection;
}

struct KrylovStep {
  double time;
  double error;
};

KrylovStep longest_step(const Projection& projection, double time, double error_rate) {
  // The space is as good as closed under H.
  if (projection.last_length <= error_rate) return {time, projection.last_length * time};
  constexpr double kLongestPerOrder = 64;
  constexpr double kShrink = 0.9;
  for (time = std::min(time, kLongestPerOrder * projection.order);; time *= kShrink) {
    if (const double error = projection.error(time); error <= error_rate * time) return {time, error};
  }
}

}  // namespace

void detail::check_duration(double time, double size, double constant) {
  constexpr double kLongest = 1e9;
  if (std::abs(time) * size <= kLongest && std::isfinite(time * constant)) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("cannot evolve for a time of {}: times the size of H, it must be at most {}", time,
                          kLongest));
}

double detail::evolution_products(const PauliSum& hamiltonian, double time, std::uint64_t calls) {
  // A step takes some products to reach its accuracy, and then more in proportion to its length.
  constexpr double kProductsForCall = 10;
  constexpr double kProductsForUnitTime = 0.8;
  return (kProductsForCall * static_cast<double>(calls)) +
         (kProductsForUnitTime * std::abs(time) * NormalisedHamiltonian(hamiltonian).size);
}

Work detail::evolution_work(const PauliSum& hamiltonian, double time, std::uint64_t calls) {
  return evolution_products(hamiltonian, time, calls) *
         Work{.gates = gates_in(hamiltonian), .passes = 7, .waits = 8};
}

EvolutionReport evolve(State& state, const PauliSum& hamiltonian, double time,
                       const EvolutionOptions& options) {
  check_observable(hamiltonian, state.qubits());
  const double tolerance = checked_tolerance(options.tolerance, StateAccess::holder(state).options());
  if (!options.drives.empty()) return evolve_driven(state, hamiltonian, time, options, tolerance);
  const NormalisedHamiltonian normalised(hamiltonian);
  const double total = std::abs(time) * normalised.size;  // the time for the unit H
  check_duration(time, normalised.size, normalised.constant);
  const double constant = options.imaginary ? 0 : normalised.constant;

  const auto [space, vector, layout] = StateAccess::holder(state).vector_under(
      hamiltonian, /*is_complex=*/!options.imaginary, /*for_writing=*/true);
  const ThreadLimit limit(space->options().threads);
  const double length = norm_over_shares(space->options(), vector);
  EvolutionReport report;
  if (total == 0 || length == 0) {
    linalg::scale_in_place(vector, std::polar(1.0, -time * constant));
    return report;
  }

  KrylovBasis basis(space, space->load_operator(normalised.unit, layout), kMostVectors, kFewestKrylovVectors,
                    "a Krylov step");
  const double error_rate = tolerance / total / length;
  for (double left = total; left > 0;) {
    basis.assign(0, vector);
    basis.normalise(0);
    const Projection projection =
        project(basis, left, error_rate, options.imaginary ? std::copysign(1, time) : 0);
    const KrylovStep step = longest_step(projection, left, error_rate);

    const double signed_time = std::copysign(step.time, time);
    const std::complex<double> factor = std::polar(length, -time * (step.time / total) * constant);
    std::vector<std::complex<double>> weights(projection.order);
    for (int row = 0; row < projection.order; ++row)
      weights[row] = factor * projection.evolved(row, signed_time);
    basis.collapse(weights, vector);
    if (options.imaginary) linalg::scale_in_place(vector, length / basis.norm(vector));

    left -= step.time;
    ++report.steps;
    report.products += projection.order;
    report.error_estimate += step.error * length;
    if (left > 0) report_progress(space->options(), 1 - (left / total));
  }
  return report;
}

}  // namespace ketwarp
