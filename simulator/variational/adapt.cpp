// ADAPT-VQE (Grimsley, Economou, Barnes and Mayhall, 2019).
#include <ketwarp/adapt.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/error.hpp>
#include <ketwarp/state.hpp>

#include "circuits/text/warnings.hpp"
#include "simulator/running/placement.hpp"
#include "simulator/variational/checkpoints/journal.hpp"
#include "simulator/variational/landscape.hpp"

namespace ketwarp {
namespace {

// Rough figures, which only choose the back end and the planning effort.
constexpr std::uint64_t kEvaluationsPerSearch = 25;
constexpr double kGatesPerExcitation = 4;
constexpr double kSearchesPerPoolMember = 0.3;

struct PoolChoice {
  std::size_t index = 0;
  double steepest = 0;
  double norm = 0;
};

// Symmetry makes derivatives equal, and rounding must not decide between them.
std::vector<double> summarize(const std::vector<double>& derivatives) {
  constexpr double kTie = 1e-6;
  double steepest = 0;
  double norm = 0;
  for (const double derivative : derivatives) {
    steepest = std::max(steepest, std::abs(derivative));
    norm = std::hypot(norm, derivative);
  }
  if (!std::isfinite(norm)) throw Error(ErrorKind::invalid_input, "a derivative of the pool is not finite");
  const auto first =
      std::ranges::find_if(derivatives, [&](double each) { return std::abs(each) >= steepest * (1 - kTie); });
  return {static_cast<double>(first - derivatives.begin()), steepest, norm};
}

class AdaptRun {
 public:
  AdaptRun(const PauliSum& hamiltonian, int electrons, const AdaptOptions& adapt, const Options& options)
      : hamiltonian_(hamiltonian), adapt_(adapt) {
    const int qubits = std::max({adapt.qubits, hamiltonian.qubits(), 1});
    pool_ = singles_and_doubles(qubits, electrons);
    found_.circuit = hartree_fock(qubits, electrons);
    const double searches = 1 + (kSearchesPerPoolMember * static_cast<double>(pool_.size()));
    options_ = detail::choose_backend(options, {.qubits = qubits,
                                                .vectors = 2,
                                                .gates = (kGatesPerExcitation * searches / 2) +
                                                         static_cast<double>(hamiltonian.terms().size()),
                                                .runs = searches * kEvaluationsPerSearch});
    found_.backend = options_.backend;
    if (Checkpoint* checkpoint = adapt.search.checkpoint) {
      const Interval bounds = adapt.search.bounds.empty() ? Interval() : adapt.search.bounds.front();
      checkpoint->identify("ansatz", "adapt").identify("Hamiltonian", hamiltonian);
      checkpoint->identify("number of qubits or electrons", found_.circuit);
      checkpoint->identify("bounds", std::vector{bounds.lower, bounds.upper});
    }
  }

  AdaptResult run() {
    optimize();
    while (found_.converged() || found_.reason == StopReason::stalled) {
      const PoolChoice choice = measure_pool();
      if (const std::optional reason = reason_to_stop(choice)) {
        found_.reason = *reason;
        break;
      }
      const double before = found_.energy;
      append(pool_[choice.index]);
      optimize();
      has_stalled_ = found_.energy >= before;
    }
    if (Checkpoint* checkpoint = adapt_.search.checkpoint)
      detail::CheckpointAccess::journal(checkpoint)->save();
    return found_;
  }

 private:
  [[nodiscard]] std::optional<StopReason> reason_to_stop(const PoolChoice& choice) const {
    const MinimizeOptions& search = adapt_.search;
    if (choice.norm <= adapt_.pool_tolerance) return StopReason::converged;
    // The optimiser would call any new parameter converged at 0.
    if (needs_gradient(search.optimizer) && choice.steepest <= search.tolerance) return StopReason::converged;
    if (has_stalled_) return StopReason::stalled;
    if (found_.excitations.size() >= adapt_.max_excitations || found_.iterations >= search.max_iterations) {
      return StopReason::iteration_limit;
    }
    if (found_.evaluations >= search.max_evaluations) return StopReason::evaluation_limit;
    return std::nullopt;
  }

  PoolChoice measure_pool() {
    if (pool_.empty()) return {};
    const auto measure = [this] {
      return summarize(
          excitation_gradients(simulate(found_.circuit, found_.parameters, options_), hamiltonian_, pool_));
    };
    Checkpoint* checkpoint = adapt_.search.checkpoint;
    const std::vector<double> summary = checkpoint != nullptr ? checkpoint->remember(measure) : measure();
    if (summary.size() != 3 || !(summary[0] >= 0 && summary[0] < static_cast<double>(pool_.size()))) {
      throw Error(ErrorKind::invalid_input, "the checkpoint is damaged: it names no excitation of the pool");
    }
    found_.pool_norm = summary[2];
    if (adapt_.on_pool) adapt_.on_pool(found_.excitations.size(), found_.pool_norm);
    return {static_cast<std::size_t>(summary[0]), summary[1], summary[2]};
  }

  void append(const Excitation& excitation) {
    found_.excitations.push_back(excitation);
    found_.parameters.push_back(0);
    const Expression angle =
        found_.circuit.parameter(fmt::format("k{}_{}", found_.excitations.size(), to_string(excitation)));
    found_.circuit.excitation(excitation.from, excitation.to, 2 * angle);
  }

  void optimize() {
    const std::uint64_t iterations = found_.iterations;
    const std::uint64_t evaluations = found_.evaluations;
    const bool is_first = found_.excitations.empty();
    MinimizeOptions search = adapt_.search;
    search.max_iterations -= iterations;
    search.max_evaluations -= evaluations;
    bool is_stopped = false;
    search.callback = [&](SearchPoint point) {
      // A later search starts where the last one ended.
      if (!adapt_.search.callback || (point.iterations == 0 && !is_first)) return true;
      point.iterations += iterations;
      point.evaluations += evaluations;
      is_stopped = !adapt_.search.callback(point);
      return !is_stopped;
    };
    Objective objective(found_.circuit, hamiltonian_, options_,
                        {.gradient = needs_gradient(search.optimizer), .evaluations = kEvaluationsPerSearch});
    const CostFunction cost = detail::cost_of(objective);
    static_cast<MinimizeResult&>(found_) =
        detail::descend(detail::landscape_of(cost, objective.parameter_count()), {found_.parameters}, search);
    found_.iterations += iterations;
    found_.evaluations += evaluations;
    if (is_stopped) found_.reason = StopReason::callback;
    detail::merge_warnings(found_.warnings, objective.warnings());
  }

  const PauliSum& hamiltonian_;
  const AdaptOptions& adapt_;
  Options options_;
  std::vector<Excitation> pool_;
  AdaptResult found_;
  bool has_stalled_ = false;
};

}  // namespace

AdaptResult adapt_vqe(const PauliSum& hamiltonian, int electrons, const AdaptOptions& adapt,
                      const Options& options) {
  if (!std::isfinite(adapt.pool_tolerance) || adapt.pool_tolerance < 0) {
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("the pool's tolerance must be finite and at least 0, not {}", adapt.pool_tolerance));
  }
  if (adapt.search.bounds.size() > 1) {
    throw Error(ErrorKind::invalid_input, "ADAPT-VQE takes one interval as the bounds of all its parameters");
  }
  return AdaptRun(hamiltonian, electrons, adapt, options).run();
}

}  // namespace ketwarp
