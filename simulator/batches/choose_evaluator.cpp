#include "simulator/batches/choose_evaluator.hpp"

#include <utility>

#include <ketwarp/error.hpp>
#include <ketwarp/shots.hpp>

#include "simulator/batches/commuting_groups.hpp"
#include "simulator/batches/sampled_estimator.hpp"
#include "simulator/gradients/parameter_shift.hpp"
#include "simulator/gradients/reference_evaluator.hpp"
#include "simulator/gradients/resident_objective.hpp"
#include "simulator/noise/noisy_estimator.hpp"
#include "simulator/ranks/batch_sharing.hpp"
#include "simulator/running/placement.hpp"

namespace ketwarp::detail {
namespace {

// Those that share out the rows, each with options of its own; or null.
using Sharers = std::shared_ptr<Communicator>;

// Each group of terms takes a copy of the state, turned into its basis and sampled, a row at a time.
Work work_of_sampling(const PauliSum& observable, int qubits, std::size_t rows) {
  const auto groups = static_cast<double>(group_commuting(observable).groups.size());
  return groups * Work{.gates = kSimpleGate * qubits, .passes = 2, .waits = 5 * static_cast<double>(rows)};
}

Demand demand_of(const LoweredCircuit& circuit, const std::vector<PauliSum>& observables, std::size_t rows,
                 const ObjectiveUse& use) {
  // The way back takes two vectors and their overlaps, once for each observable.
  constexpr double kBackwardCost = 3;
  const double gates = gates_in(circuit.segment);
  Work more;
  for (const PauliSum& observable : observables) {
    more += use.shots != 0 ? work_of_sampling(observable, circuit.qubits, rows)
                           : Work{.gates = gates_in(observable), .passes = 0.5, .waits = 1};
    if (use.gradient) more.gates += kBackwardCost * gates;
  }
  return {.qubits = circuit.qubits,
          .vectors = use.gradient ? 2 : 1,
          .gates = gates,
          .runs = static_cast<double>(use.evaluations),
          .rows = rows,
          .more = more};
}

ChosenEvaluator by_adjoint(const Circuit& circuit, const std::vector<PauliSum>& observables, std::size_t rows,
                           const Options& options, const ObjectiveUse& use) {
  const LoweredCircuit lowered = lower_for(circuit, options, use.gradient ? 2 : 1);
  const Demand demand = demand_of(lowered, observables, rows, use);
  const Options chosen = choose_backend(options, demand);
  if (chosen.backend == Backend::reference) {
    require_memory(chosen, demand);
    return {chosen, std::make_unique<ReferenceEvaluator>(circuit, observables)};
  }
  return {chosen, std::make_unique<ResidentObjective>(Site{make_backend(chosen), chosen}, lowered,
                                                      observables, use, rows)};
}

ChosenEvaluator by_shifts(const Circuit& circuit, const std::vector<PauliSum>& observables, std::size_t rows,
                          const Options& options, ObjectiveUse use, const Sharers& sharers) {
  if (options.backend == Backend::reference) {
    throw Error(ErrorKind::unsupported,
                "the reference takes only exact values and adjoint gradients; use the CPU or a GPU");
  }
  LoweredCircuit lowered = lower_for(circuit, options, 1);
  AngleUses uses(lowered);
  if (std::exchange(use.gradient, false)) rows *= parameter_shifts(uses).size() + 1;
  const Options chosen = choose_backend(options, demand_of(lowered, observables, rows, use));
  const Site site{make_backend(chosen), chosen};
  std::unique_ptr<Estimator> estimator;
  if (use.shots != 0) {
    estimator = std::make_unique<SampledEstimator>(site, lowered, observables, use, rows);
  } else {
    estimator = std::make_unique<ResidentObjective>(site, lowered, observables, use, rows);
  }
  estimator = share_rows(std::move(estimator), observables.size(), sharers);
  return {chosen, std::make_unique<ShiftEvaluator>(std::move(uses), std::move(estimator), use.seed)};
}

ChosenEvaluator under_noise(const Circuit& circuit, const std::vector<PauliSum>& observables,
                            std::size_t rows, const Options& options, const ObjectiveUse& use,
                            const Sharers& sharers) {
  require_lowerable(circuit.qubits(), options, 1);
  NoisyCircuit noisy = lower_with_noise(circuit, use.noise);
  AngleUses uses(noisy.lowered);
  if (use.gradient) rows *= parameter_shifts(uses).size() + 1;
  auto [chosen, estimator] =
      make_noisy_estimator(noisy, observables, options, use,
                           static_cast<double>(rows) * static_cast<double>(use.evaluations), sharers);
  return {chosen, std::make_unique<ShiftEvaluator>(std::move(uses), std::move(estimator), use.seed)};
}

}  // namespace

ChosenEvaluator choose_evaluator(const Circuit& circuit, const std::vector<PauliSum>& observables,
                                 std::size_t rows, const Options& options, const ObjectiveUse& use) {
  if (use.shots == 1) throw Error(ErrorKind::invalid_input, "a standard error needs at least 2 shots");
  const bool is_noisy = has_channels(circuit, use.noise);
  const bool shifts =
      use.shots != 0 || (use.gradient && use.differentiation == Differentiation::parameter_shift);
  ChosenEvaluator chosen;
  const auto choose = [&](const Options& where, const Sharers& sharers) {
    chosen = {};  // frees the states of an earlier try
    if (is_noisy) {
      chosen = under_noise(circuit, observables, rows, where, use, sharers);
    } else if (shifts) {
      chosen = by_shifts(circuit, observables, rows, where, use, sharers);
    } else {
      chosen = by_adjoint(circuit, observables, rows, where, use);
      chosen.evaluator = share_rows(std::move(chosen.evaluator), sharers);
    }
    return chosen.options.backend;
  };
  const auto choose_own = [&](const Options& own) { return choose(own, options.communicator); };
  if (!prepare_whole_states(options, rows > 1 || is_noisy || shifts, choose_own)) choose(options, nullptr);
  return chosen;
}

}  // namespace ketwarp::detail
