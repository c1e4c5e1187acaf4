// Gragg's midpoint rule with 2, 4, 6 and more substeps, extrapolated to none (Bulirsch and Stoer, 1966). It
// needs only products with each part of H, and reaches any order. A step is short enough that a polynomial
// follows each coefficient, which is how jumps and brief pulses are found.
#include "algorithms/krylov/driven_evolution.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/core.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/krylov/evolution_work.hpp"
#include "algorithms/krylov/krylov_basis.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/spaces/sector/operators/string_terms.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kLevels = 7;
constexpr int kMostJumps = 100'000;
constexpr double kLooks = 4096;  // at each coefficient, over the whole time
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

struct Part {
  std::function<double(double)> coefficient;
  NormalisedHamiltonian sum;
  std::unique_ptr<LinearOperator> unit;

  [[nodiscard]] double at(double time) const {
    const double value = coefficient(time);
    if (std::isfinite(value)) return value;
    throw Error(ErrorKind::invalid_input,
                fmt::format("a drive's coefficient is {} at the time {}", value, time));
  }

  // How far the coefficient strays from the polynomial through its values at Chebyshev's points.
  [[nodiscard]] double roughness(double start, double step, int looks) const {
    constexpr int kDegree = (2 * kLevels) - 2;
    std::array<double, kDegree + 1> places = {};
    std::array<double, kDegree + 1> values = {};
    double size = 0;
    for (int k = 0; k <= kDegree; ++k) {
      places[k] = (1 - std::cos(std::numbers::pi * k / kDegree)) / 2;
      values[k] = at(start + (step * places[k]));
      size = std::max(size, std::abs(values[k]));
    }
    double worst = 0;
    for (int look = 0; look < looks; ++look) {
      const double place = (look + std::numbers::inv_pi) / looks;
      double sum_of_values = 0;
      double sum_of_weights = 0;
      for (int k = 0; k <= kDegree; ++k) {
        const double weight = (k % 2 == 0 ? 1 : -1) * (k % kDegree == 0 ? 0.5 : 1) / (place - places[k]);
        sum_of_values += weight * values[k];
        sum_of_weights += weight;
      }
      worst = std::max(worst, std::abs(at(start + (step * place)) - (sum_of_values / sum_of_weights)));
    }
    return std::max(0.0, worst - (64 * kEpsilon * size)) * (sum.size + std::abs(sum.constant));
  }
};

class DrivenEvolution {
 public:
  DrivenEvolution(const VectorInSpace& state, const PauliSum& hamiltonian, const EvolutionOptions& options)
      : space_(state.space), state_(state.vector), is_imaginary_(options.imaginary) {
    std::vector<Drive> all = options.drives;
    all.push_back({hamiltonian, [](double /*time*/) { return 1.0; }});
    for (const Drive& drive : all) {
      Part& part = parts_.emplace_back(drive.coefficient, NormalisedHamiltonian(drive.sum));
      if (part.sum.size > 0) part.unit = space_->load_operator(part.sum.unit, state.layout);
    }
    require_memory(space_->options(), space_->demand(kLevels + 4, "a driven step"));
    const Array vectors = space_->allocate({kLevels + 4});
    for (int k = 0; k < kLevels; ++k) table_[k] = vectors.at(0, k);
    before_ = vectors.at(0, kLevels);
    now_ = vectors.at(0, kLevels + 1);
    product_ = vectors.at(0, kLevels + 2);
    slope_ = vectors.at(0, kLevels + 3);
  }

  EvolutionReport run(double start, double time, double tolerance) {
    const double length = norm(state_);
    const double rounding =
        32 *
        (dtype_of(space_->options()) == DType::complex64 ? std::numeric_limits<float>::epsilon() : kEpsilon);
    int jumps = 0;
    double share = 1;  // of the whole time, in a step
    for (double done = 0; done < 1;) {
      poll_progress();
      const double now = start + (time * done);
      share = std::min({share, 1 - done, longest_step(now, time) / std::abs(time)});
      const double step = time * share;
      const bool is_shortest = std::abs(step) <= 8 * kEpsilon * std::max(std::abs(now), std::abs(time));
      const double allowed = std::max(tolerance * std::max(share, 1 / kLooks), rounding);
      const auto is_rough = [&](const Part& part) {
        return std::abs(step) * part.roughness(now, step, 8 + static_cast<int>(share * kLooks)) > allowed;
      };
      // A jump ends up within a step that time's rounding cannot shorten.
      const int levels = is_shortest ? try_step(now, step, std::numeric_limits<double>::max())
                         : std::ranges::any_of(parts_, is_rough) ? 0
                                                                 : try_step(now, step, allowed * length);
      if (is_shortest && (levels == 0 || ++jumps > kMostJumps))
        throw Error(ErrorKind::numerical, fmt::format("a drive changes too wildly at the time {}", now));
      if (levels != 0) {
        linalg::scale_in_place(state_, length / norm(state_));
        done = share == 1 - done ? 1 : done + share;
        ++report_.steps;
        report_progress(space_->options(), done);
      }
      share *= levels == 0 ? 0.5 : levels < kLevels - 1 ? 2 : levels < kLevels ? 1.2 : 1;
    }
    return report_;
  }

 private:
  [[nodiscard]] double norm(const Array& vector) const { return norm_over_shares(space_->options(), vector); }

  // Far beyond this, the rule's early levels could overflow.
  [[nodiscard]] double longest_step(double now, double time) const {
    constexpr double kMostPhase = 32;
    double size = 0;
    for (const Part& part : parts_) size += std::abs(part.at(now)) * part.sum.size;
    check_duration(time, size, 0);
    return kMostPhase / size;
  }

  // Adds `step` times the derivative of `in` to `out`. The constant terms only turn the phase, and are left
  // to the caller, who is told their sum.
  double advance(const Array& in, double time, double step, const Array& out) {
    const std::complex<double> factor = is_imaginary_ ? std::complex(-step, 0.0) : std::complex(0.0, -step);
    double constant = 0;
    for (const Part& part : parts_) {
      const double coefficient = part.at(time);
      constant += coefficient * part.sum.constant;
      if (coefficient == 0 || !part.unit) continue;
      part.unit->apply(in, product_);
      ++report_.products;
      linalg::add_scaled(out, factor * coefficient * part.sum.size, product_);
    }
    return constant;
  }

  // Returns the levels that it took, or 0 if they did not reach that error.
  int try_step(double start, double step, double allowed) {
    slope_.assign(state_);
    linalg::scale_in_place(slope_, 0);
    advance(state_, start, 1, slope_);
    std::array<double, kLevels> phases = {};
    for (int level = 0; level < kLevels; ++level) {
      const int substeps = 2 * (level + 1);
      const double substep = step / substeps;
      before_.assign(state_);
      now_.assign(state_);
      linalg::add_scaled(now_, substep, slope_);
      double phase = 0;
      for (int k = 1; k < substeps; ++k) {
        const double constant = advance(now_, start + (k * substep), 2 * substep, before_);
        if (k % 2 != 0 && !is_imaginary_) phase -= 2 * substep * constant;
        std::swap(before_, now_);
      }
      // Neville's scheme, in place: entry k of the table is extrapolated k times.
      double error = 0;
      for (int k = 0; k < level; ++k) {
        const double gain = 1 / (std::pow((level + 1.0) / (level - k), 2) - 1);
        linalg::add_scaled(table_[k], -1, now_);
        const double phase_change = gain * (phase - phases[k]);
        if (k + 1 == level)
          error = (gain * norm(table_[k])) +
                  std::max(0.0, std::abs(phase_change) - (8 * kEpsilon * std::abs(phase)));
        linalg::scale_in_place(table_[k], -gain);
        linalg::add_scaled(table_[k], 1, now_);
        std::swap(table_[k], now_);
        phases[k] = std::exchange(phase, phase + phase_change);
      }
      std::swap(table_[level], now_);
      phases[level] = phase;
      if (level < 2 || !(error <= allowed * (is_imaginary_ ? norm(table_[level]) : 1))) continue;
      state_.assign(table_[level]);
      if (phase != 0) linalg::scale_in_place(state_, std::polar(1.0, phase));
      report_.error_estimate += error;
      return level + 1;
    }
    return 0;
  }

  SharedSpace space_;
  Array state_;
  bool is_imaginary_;
  std::vector<Part> parts_;
  std::array<Array, kLevels> table_;
  Array before_;
  Array now_;
  Array product_;
  Array slope_;
  EvolutionReport report_;
};

}  // namespace

PauliSum stand_in_for(const PauliSum& hamiltonian, const std::vector<Drive>& drives) {
  // With weights that have no common measure, no terms cancel.
  PauliSum sum = hamiltonian;
  double count = 0;
  for (const Drive& drive : drives) sum.add(drive.sum, 1 + (std::sin(++count) / std::numbers::pi));
  return sum;
}

EvolutionReport evolve_driven(State& state, const PauliSum& hamiltonian, double time,
                              const EvolutionOptions& options, double tolerance) {
  for (const Drive& drive : options.drives) {
    check_observable(drive.sum, state.qubits());
    if (!drive.coefficient) throw Error(ErrorKind::invalid_input, "a drive needs a coefficient");
  }
  check_duration(time, 0, NormalisedHamiltonian(hamiltonian).constant + options.start_time);
  if (time == 0) return {};
  const VectorInSpace held = StateAccess::holder(state).vector_under(
      stand_in_for(hamiltonian, options.drives), !options.imaginary, /*for_writing=*/true);
  const ThreadLimit limit(held.space->options().threads);
  const ProgressWatch watch = watch_progress(held.space->options());
  return DrivenEvolution(held, hamiltonian, options).run(options.start_time, time, tolerance);
}

}  // namespace ketwarp::detail
