#include <ketwarp/qaoa.hpp>

#include <algorithm>
#include <memory>
#include <optional>

#include <fmt/core.h>
#include <ketwarp/checkpoint.hpp>
#include <ketwarp/error.hpp>

#include "algorithms/optimizers/defaults.hpp"
#include "algorithms/optimizers/landscape.hpp"
#include "algorithms/qaoa/fixed_ones.hpp"
#include "algorithms/qaoa/problem.hpp"
#include "algorithms/qaoa/scan.hpp"
#include "algorithms/qaoa/tail.hpp"
#include "circuits/text/warnings.hpp"
#include "simulator/placement/placement.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// For each depth; those that take gradients count several times over.
constexpr std::uint64_t kTypicalRuns = 100;
constexpr std::size_t kLayerAngles = 2;

void check_settings(const QaoaOptions& settings, const Options& options) {
  check_depth(settings.depth);
  if (!(settings.cvar > 0) || settings.cvar > 1) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the share for CVaR must be above 0 and at most 1, not {}", settings.cvar));
  }
  if (settings.shots == 0) throw Error(ErrorKind::invalid_input, "QAOA needs at least one shot");
  if (!settings.search.bounds.empty())
    throw Error(ErrorKind::unsupported, "QAOA takes no bounds on its angles");
  if (settings.cvar < 1 && !traits_of(options.backend).is_optimised)
    throw Error(ErrorKind::unsupported, "CVaR needs the cpu or gpu back end, not the reference");
}

Options place_mean(const QaoaLoss& loss, const QaoaOptions& settings, Options options) {
  options.backend = Objective(qaoa_circuit(loss.problem(), settings.depth), loss.problem().cost, options,
                              {.gradient = needs_gradient(settings.search.optimizer),
                               .evaluations = kTypicalRuns * (settings.depth + 1)})
                        .backend();
  return options;
}

struct Place {
  Options options;
  bool has_state = true;
};

Options place_state(const QaoaLoss& loss, const QaoaOptions& settings, const Options& options) {
  if (loss.qubits() > kMaxLoweredQubits) require_indexable(loss.qubits(), options, 1);
  if (loss.problem().ones && settings.cvar == 1) return place_mean(loss, settings, options);
  const Demand demand{
      .qubits = loss.qubits(),
      .vectors = needs_gradient(settings.search.optimizer) ? 2 : 1,
      .gates = kSimpleGate * static_cast<double>((loss.terms().size() + loss.qubits()) * settings.depth),
      .runs = static_cast<double>(kTypicalRuns * settings.depth)};
  Options chosen = choose_backend(options, demand);
  require_memory(chosen, demand);
  // Unless CVaR needs it throughout, the table of costs takes the place of the second vector.
  if (settings.cvar < 1 || demand.vectors == 1)
    require_memory(chosen, demand, diagonal_cost_bytes(local_qubits(chosen, loss.qubits())));
  return chosen;
}

// All depths run in one place, and a lack of memory shows before any of them.
Place place(const QaoaLoss& loss, const QaoaOptions& settings, const Options& options) {
  try {
    return {place_state(loss, settings, options)};
  } catch (const Error& error) {
    // The mean alone may need only light cones.
    if (error.kind() != ErrorKind::out_of_memory || settings.cvar < 1 || loss.problem().ones ||
        settings.search.optimizer == Optimizer::natural_gradient)
      throw;
  }
  return {place_mean(loss, settings, options), false};
}

// Stretches the schedules of gamma and beta over one more layer: INTERP of Zhou, Wang, Choi, Pichler and
// Lukin, Phys. Rev. X 10, 021067 (2020).
std::vector<double> interpolated(const std::vector<double>& angles) {
  std::vector<double> longer(angles.size() + 2);
  for (std::size_t i = 0; i < longer.size(); ++i) {
    const double share = static_cast<double>(i - (i % 2)) / static_cast<double>(angles.size());
    if (i >= 2) longer[i] += share * angles[i - 2];
    if (i < angles.size()) longer[i] += (1 - share) * angles[i];
  }
  return longer;
}

// A last layer with no mixing changes no probability. Unlike one of zeros, it is not a stationary point.
MinimizeResult with_idle_layer(const MinimizeResult& shallower) {
  MinimizeResult deeper;
  deeper.energy = shallower.energy;
  deeper.parameters = shallower.parameters;
  deeper.parameters.insert(deeper.parameters.end(), {deeper.parameters.rbegin()[1], 0});
  return deeper;
}

DepthOneScan scan_of(const QaoaLoss& loss, const Options& options) {
  return (loss.problem().ones ? scan_with_fixed_ones : scan_depth_one)(loss, options);
}

class QaoaRun {
 public:
  QaoaRun(const QaoaProblem& problem, const QaoaOptions& settings, const Options& options)
      : loss_(problem),
        settings_(settings),
        place_(place(loss_, settings, options)),
        // A search that moves starts from the global scan, or from the optimum of the depth before.
        search_(with_defaults(settings.search,
                              {.precision = options.precision, .check = MinimumCheck::at_start})) {
    if (search_.callback) search_.callback = [this](const SearchPoint& point) { return report(point); };
    if (search_.checkpoint == nullptr) return;
    search_.checkpoint->identify("cost", problem.cost)
        .identify("goal", problem.goal == Goal::maximize ? "maximize" : "minimize")
        .identify("number of qubits", std::to_string(loss_.qubits()))
        .identify("share for CVaR", std::span(&settings.cvar, 1))
        .identify("precision", to_string(dtype_of(options_)));
    if (problem.ones) search_.checkpoint->identify("number of ones", std::to_string(*problem.ones));
  }

  QaoaResult run() {
    result_.backend = options_.backend;
    result_.has_strings = place_.has_state;
    if (!place_.has_state) {
      warn({fmt::format(
          "the state of {} qubits does not fit, so there are no shots and no optimum; the expected "
          "value comes from light cones, and is exact",
          loss_.qubits())});
    }
    MinimizeResult found;
    for (int depth = 1;; ++depth) {
      const Circuit circuit = qaoa_circuit(loss_.problem(), depth);
      found = depth == 1 ? search(circuit, scan()) : deepen(circuit, found);
      result_.stages.push_back(stage_of(found));
      const bool is_last = depth == settings_.depth || found.reason == StopReason::callback;
      if (place_.has_state) {
        State state = simulate(circuit, found.parameters, options_);
        look_at(state, result_.stages.back());
        if (is_last) sample(state);
      }
      if (!is_last) continue;
      return std::move(result_);
    }
  }

 private:
  [[nodiscard]] bool report(SearchPoint point) const {
    point.energy = loss_.to_cost(point.energy);
    point.parameters = loss_.to_angles(point.parameters);
    point.gradient = loss_.to_gradient(point.gradient);
    return settings_.search.callback(point);
  }

  std::vector<double> scan() {
    DepthOneScan scan = scan_of(loss_, options_);
    result_.landscape = std::move(scan.landscape);
    if (!result_.landscape.is_global && !loss_.problem().ones) {
      warn({fmt::format(
          "these weights give gamma no period that can be scanned; depth 1 took the best gamma up to {:.6g}",
          result_.landscape.scanned_to)});
    }
    const auto summary = [&scan] {
      std::vector numbers = {scan.lowest.gamma, scan.lowest.beta};
      numbers.insert(numbers.end(), scan.curvatures.begin(), scan.curvatures.end());
      return numbers;
    };
    // Another back end may round the scan differently, and must still resume on the same path.
    std::vector<double> start =
        search_.checkpoint == nullptr ? summary() : search_.checkpoint->remember(summary);
    if (start.size() == 2 * kLayerAngles) {
      learnt_ = std::make_shared<GrowingCurvature>();
      for (std::size_t i = 0; i < kLayerAngles; ++i) learnt_->insert_parameter(i, start[kLayerAngles + i]);
      start.resize(kLayerAngles);
    }
    return start;
  }

  MinimizeResult search(const Circuit& circuit, const std::vector<double>& start) {
    const bool gradient = needs_gradient(search_.optimizer);
    const auto mean_loss = [&](bool with_gradient) {
      return Objective(circuit, loss_.problem().cost, options_,
                       {.gradient = with_gradient, .evaluations = kTypicalRuns});
    };
    if (settings_.cvar == 1) {
      Objective mean = mean_loss(gradient);
      SearchLandscape landscape = landscape_of(mean);
      if (learnt_) landscape.curvature_model = [this] { return learnt_; };
      MinimizeResult found = descend_and_save(landscape, {start}, search_);
      warn(mean.warnings());
      return found;
    }
    CvarObjective cvar(circuit, loss_, settings_.cvar, options_, gradient);
    CostFunction function = {
        .evaluate = std::ref(cvar), .has_gradient = gradient, .precision = options_.precision};
    std::optional<Objective> geometry;
    if (search_.optimizer == Optimizer::natural_gradient) {
      geometry = mean_loss(false);
      function.geometric_tensor = [&](std::span<const double> angles) {
        return geometry->geometric_tensor(angles);
      };
    }
    MinimizeResult found = minimize(function, start, search_);
    warn(cvar.warnings());
    return found;
  }

  MinimizeResult deepen(const Circuit& circuit, const MinimizeResult& shallower) {
    if (learnt_) learnt_->add_layer(kLayerAngles);
    MinimizeResult found = search(circuit, interpolated(shallower.parameters));
    // A tie is common once CVaR has reached the optimum, and may hide a worse state.
    if (found.energy < shallower.energy - loss_.rounding()) return found;
    MinimizeResult best = with_idle_layer(shallower);
    if (found.reason != StopReason::callback) {
      const MinimizeResult retried = search(circuit, best.parameters);
      if (retried.energy < best.energy) best = retried;
      found.iterations += retried.iterations;
      found.evaluations += retried.evaluations;
      found.reason = retried.reason;
    }
    found.energy = best.energy;
    found.parameters = best.parameters;
    return found;
  }

  [[nodiscard]] QaoaStage stage_of(const MinimizeResult& found) const {
    return {.parameters = loss_.to_angles(found.parameters),
            .expected = loss_.to_cost(found.energy),
            .cvar = loss_.to_cost(found.energy),
            .iterations = found.iterations,
            .evaluations = found.evaluations,
            .reason = found.reason};
  }

  void look_at(State& state, QaoaStage& stage) {
    if (settings_.cvar < 1) stage.expected = loss_.to_cost(state.expectation(loss_.problem().cost));
    const OptimalStrings optimal = loss_.problem().ones ? find_optimal_with_fixed_ones(state, loss_)
                                                        : find_optimal_strings(state, loss_);
    result_.space = state.space();
    result_.optimum_bits = optimal.first;
    result_.optimum = loss_.cost_of(optimal.first);
    stage.optimum_probability = optimal.probability;
    warn(state.warnings());
  }

  void sample(const State& state) {
    constexpr std::uint64_t kShotsAtOnce = 1 << 20;
    double lowest = HUGE_VAL;
    const double optimal = loss_.loss_of(result_.optimum_bits) + loss_.rounding();
    // No later shot can beat an optimal one.
    for (std::uint64_t done = 0; done < settings_.shots && lowest > optimal; done += kShotsAtOnce) {
      for (const std::uint64_t bits :
           state.sample(std::min(kShotsAtOnce, settings_.shots - done), settings_.seed + done)) {
        const double loss = loss_.loss_of(bits);
        if (loss >= lowest) continue;
        lowest = loss;
        result_.best_bits = bits;
      }
    }
    result_.best_sampled = lowest <= optimal ? result_.optimum : loss_.cost_of(result_.best_bits);
  }

  void warn(const std::vector<std::string>& warnings) { detail::merge_warnings(result_.warnings, warnings); }

  QaoaLoss loss_;
  const QaoaOptions& settings_;
  Place place_;
  const Options& options_ = place_.options;
  MinimizeOptions search_;
  std::shared_ptr<GrowingCurvature> learnt_;  // of the mean, handed from depth to depth; may be null
  QaoaResult result_;
};

}  // namespace

QaoaResult qaoa(const QaoaProblem& problem, const QaoaOptions& settings, const Options& options) {
  check_settings(settings, options);
  return QaoaRun(problem, settings, options).run();
}

QaoaLandscape qaoa_landscape(const QaoaProblem& problem, const Options& options) {
  return scan_of(QaoaLoss(problem), options).landscape;
}

}  // namespace ketwarp
