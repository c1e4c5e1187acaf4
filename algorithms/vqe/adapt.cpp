// ADAPT-VQE (Grimsley, Economou, Barnes and Mayhall, 2019).
#include <ketwarp/adapt.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/error.hpp>
#include <ketwarp/state.hpp>

#include "algorithms/chemistry/perturbation.hpp"
#include "algorithms/chemistry/pool_gradients.hpp"
#include "algorithms/optimizers/checkpoints/journal.hpp"
#include "algorithms/optimizers/landscape.hpp"
#include "algorithms/optimizers/probe.hpp"
#include "algorithms/optimizers/progress.hpp"
#include "algorithms/vqe/deflation.hpp"
#include "algorithms/vqe/pools.hpp"
#include "circuits/text/warnings.hpp"
#include "simulator/batches/batch_access.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

using detail::ansatz_of;

// Rough figures, which only choose the back end and the planning effort.
constexpr std::uint64_t kEvaluationsPerSearch = 5;
constexpr double kSearchesPerPoolMember = 0.3;

// How much steeper the pool must be at the front than at the end, for the end to count as a trap.
constexpr double kTrapRatio = 100;

struct PoolChoice {
  std::size_t index = 0;
  bool at_front = false;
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
  AdaptRun(const PauliSum& hamiltonian, const Reference& reference, const AdaptOptions& adapt,
           const Options& options)
      : hamiltonian_(hamiltonian),
        reference_(reference),
        adapt_(adapt),
        unit_(energy_unit(hamiltonian)),
        pool_(detail::pool_of(reference, adapt)),
        found_(detail::read_ansatz(adapt.start)) {
    found_.circuit = ansatz_of(reference, found_.excitations);
    if (has_usual_pool()) curvatures_ = detail::excitation_curvatures(hamiltonian, reference, pool_);
    for (std::size_t k = 0; k < found_.excitations.size(); ++k) learnt_->insert_parameter(k, 2 * unit_);
    space_ = choose_space(options);
    if (!adapt.orthogonal_to.empty())
      deflated_ = std::make_shared<detail::DeflatedHamiltonian>(space_, hamiltonian, adapt.orthogonal_to);
    options_ = space_->options();
    found_.backend = options_.backend;
    found_.space = space_->kind();
    if (Checkpoint* checkpoint = adapt.search.checkpoint) {
      const Interval bounds = adapt.search.bounds.empty() ? Interval() : adapt.search.bounds.front();
      checkpoint->identify("ansatz", "adapt");
      checkpoint->identify("number of qubits or electrons", found_.circuit);
      checkpoint->identify("bounds", std::vector{bounds.lower, bounds.upper});
      if (!has_usual_pool()) checkpoint->identify("pool", ansatz_of(reference, pool_));
      if (deflated_) deflated_->identify(*checkpoint);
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
      const std::uint64_t iterations = found_.iterations;
      grow(choice);
      optimize();
      // A gain may be lost in the energy's rounding, and still show in its derivatives.
      const bool has_levelled =
          needs_gradient(adapt_.search.optimizer) && found_.converged() && found_.iterations > iterations;
      has_stalled_ = found_.energy >= before && !has_levelled;
    }
    if (Checkpoint* checkpoint = adapt_.search.checkpoint)
      detail::CheckpointAccess::journal(checkpoint)->save();
    if (deflated_) deflated_->settle(found_, found_.circuit, found_.warnings);
    if (found_.converged()) require_eigenstate();
    return found_;
  }

 private:
  [[nodiscard]] bool has_usual_pool() const { return adapt_.pool == Pool::uccsd && adapt_.own_pool.empty(); }

  // One that every ansatz from the pool keeps. On average, an ansatz has half of its final length.
  [[nodiscard]] detail::SharedSpace choose_space(const Options& options) const {
    const double searches = 1 + (kSearchesPerPoolMember * static_cast<double>(pool_.size()));
    const auto demand = [&](const detail::ReducedCircuit& /*pool*/, detail::Demand run) {
      run.gates = (kSearchesPerPoolMember * 2 * run.gates) + detail::gates_in(hamiltonian_);
      run.runs = searches * kEvaluationsPerSearch;
      return run;
    };
    const detail::Job job = {
        .observables = {&hamiltonian_, 1},
        .needs_all_qubits = true,
        .vectors = 2,
        .demand = demand,
        .sector = detail::SectorJob{
            .backward = true,
            .is_complex = detail::need_complex(adapt_.orthogonal_to, reference_.sector.qubits)}};
    return detail::prepare(pool_and_ansatz(), job, options).space;
  }

  [[nodiscard]] Circuit pool_and_ansatz() const {
    std::vector<Excitation> excitations = pool_;
    excitations.insert(excitations.end(), found_.excitations.begin(), found_.excitations.end());
    return ansatz_of(reference_, excitations);
  }

  void with_energy_of(const Circuit& circuit, const EvaluationOptions& use,
                      const std::function<void(detail::SearchLandscape)>& work) {
    if (deflated_) {
      const CostFunction cost = deflated_->cost_of(circuit, static_cast<double>(use.evaluations));
      return work(detail::landscape_of(cost, circuit.parameter_names().size()));
    }
    Batch energy = detail::BatchAccess::make({circuit, {hamiltonian_}, options_, use}, 1, space_);
    work(detail::landscape_of(energy));
    detail::merge_warnings(found_.warnings, energy.warnings());
  }

  [[nodiscard]] State final_state() const {
    const detail::Job job = {.needs_all_qubits = true, .sector = detail::SectorJob()};
    return detail::StateAccess::run({detail::reduce(found_.circuit, job, options_), space_},
                                    found_.parameters);
  }

  [[nodiscard]] std::vector<double> derivatives_at_end() {
    if (!pool_gradients_) {
      std::shared_ptr<detail::LinearOperator> energy = deflated_;
      if (!energy) energy = space_->load_operator(hamiltonian_, space_->natural_layout());
      pool_gradients_.emplace(space_, space_->natural_layout(), std::move(energy), pool_);
    }
    const State state = final_state();
    detail::StateHolder& holder = detail::StateAccess::holder(state);
    return pool_gradients_->at(found_.space == Space::sector
                                   ? holder.stored().vector(false).vector
                                   : holder.full().stored(space_->natural_layout(), false));
  }

  [[nodiscard]] double pool_tolerance() const {
    return adapt_.pool_tolerance.value_or(kPoolTolerance * unit_);
  }

  [[nodiscard]] std::optional<StopReason> reason_to_stop(const PoolChoice& choice) const {
    const MinimizeOptions& search = adapt_.search;
    if (choice.norm <= pool_tolerance()) return StopReason::converged;
    // The optimiser would call any new parameter converged at 0.
    if (needs_gradient(search.optimizer) && choice.steepest <= detail::energy_tolerance(search, unit_))
      return StopReason::converged;
    if (has_stalled_) return StopReason::stalled;
    if (found_.excitations.size() >= adapt_.max_excitations || found_.iterations >= *search.max_iterations) {
      return StopReason::iteration_limit;
    }
    if (found_.evaluations >= search.max_evaluations) return StopReason::evaluation_limit;
    return std::nullopt;
  }

  // Only where the pool is flat by the default tolerance: a loose one is the caller's own choice.
  void require_eigenstate() {
    if (pool_.empty() || found_.pool_norm > kPoolTolerance * unit_) return;
    const double spread = energy_spread(final_state(), hamiltonian_);
    if (const std::optional warning = check_eigenstate(spread, reference_)) {
      found_.warnings.push_back(*warning);
      found_.reason = StopReason::stalled;
    }
  }

  [[nodiscard]] std::vector<double> derivatives_at_front() {
    std::vector<double> point(pool_.size());
    point.insert(point.end(), found_.parameters.begin(), found_.parameters.end());
    std::vector<double> gradient(point.size());
    double energy = 0;
    with_energy_of(pool_and_ansatz(), {.evaluations = 1}, [&](const detail::SearchLandscape& landscape) {
      landscape.gradients(point, {&energy, 1}, gradient);
    });
    gradient.resize(pool_.size());
    return gradient;
  }

  // Once singles have turned the reference into a mean field, its doubles may no longer lead down from the
  // circuit's end. They still do from its front. Such a choice has an index past the pool's. No tolerance of
  // the caller's has a say in it, since those may change when a checkpoint is resumed.
  [[nodiscard]] std::vector<double> find_steepest() {
    std::vector<double> at_end = summarize(derivatives_at_end());
    if (found_.excitations.empty() || at_end[2] > kPoolTolerance * unit_) return at_end;
    std::vector<double> at_front = summarize(derivatives_at_front());
    at_front[0] += static_cast<double>(pool_.size());
    return at_front[2] > std::max(kTrapRatio * at_end[2], kPoolTolerance * unit_) ? at_front : at_end;
  }

  PoolChoice measure_pool() {
    if (pool_.empty()) return {};
    const auto measure = [this] { return find_steepest(); };
    Checkpoint* checkpoint = adapt_.search.checkpoint;
    const std::vector<double> summary = checkpoint != nullptr ? checkpoint->remember(measure) : measure();
    if (summary.size() != 3 || !(summary[0] >= 0 && summary[0] < 2 * static_cast<double>(pool_.size()))) {
      throw Error(ErrorKind::invalid_input, "the checkpoint is damaged: it names no excitation of the pool");
    }
    found_.pool_norm = summary[2];
    if (first_pool_norm_ == 0) first_pool_norm_ = found_.pool_norm;
    if (adapt_.on_pool) adapt_.on_pool(found_.excitations.size(), found_.pool_norm);
    const auto index = static_cast<std::size_t>(summary[0]);
    return {index % pool_.size(), index >= pool_.size(), summary[1], summary[2]};
  }

  void grow(const PoolChoice& choice) {
    const std::ptrdiff_t place = choice.at_front ? 0 : std::ssize(found_.excitations);
    found_.excitations.insert(found_.excitations.begin() + place, pool_[choice.index]);
    found_.parameters.insert(found_.parameters.begin() + place, 0);
    found_.circuit = ansatz_of(reference_, found_.excitations);
    learnt_->insert_parameter(place, curvatures_.empty() ? 2 * unit_ : curvatures_[choice.index]);
  }

  void optimize() {
    const std::uint64_t iterations = found_.iterations;
    const std::uint64_t evaluations = found_.evaluations;
    const bool is_first = found_.excitations.size() == adapt_.start.size();
    MinimizeOptions search = adapt_.search;
    *search.max_iterations -= iterations;
    search.max_evaluations -= evaluations;
    search.check = MinimumCheck::never;  // The pool and the energy's spread check the end instead.
    bool is_stopped = false;
    search.callback = [&](SearchPoint point) {
      // A later search starts where the last one ended.
      if (!adapt_.search.callback || (point.iterations == 0 && !is_first)) return true;
      point.iterations += iterations;
      point.evaluations += evaluations;
      point.progress = detail::decades_covered(first_pool_norm_, found_.pool_norm, pool_tolerance());
      is_stopped = !adapt_.search.callback(point);
      return !is_stopped;
    };
    with_energy_of(
        found_.circuit, {.gradient = needs_gradient(search.optimizer), .evaluations = kEvaluationsPerSearch},
        [&](detail::SearchLandscape landscape) {
          landscape.curvature_model = [this] { return learnt_; };
          static_cast<MinimizeResult&>(found_) = detail::descend(landscape, {found_.parameters}, search);
        });
    found_.iterations += iterations;
    found_.evaluations += evaluations;
    if (is_stopped) found_.reason = StopReason::callback;
  }

  const PauliSum& hamiltonian_;
  const Reference& reference_;
  const AdaptOptions& adapt_;
  double unit_;
  std::vector<Excitation> pool_;
  std::vector<double> curvatures_;  // of the pool, if perturbation theory has them
  std::shared_ptr<detail::GrowingCurvature> learnt_ = std::make_shared<detail::GrowingCurvature>();
  detail::SharedSpace space_;
  Options options_;
  std::shared_ptr<detail::DeflatedHamiltonian> deflated_;  // or null
  std::optional<detail::PoolGradients> pool_gradients_;
  AdaptResult found_;
  double first_pool_norm_ = 0;
  bool has_stalled_ = false;
};

}  // namespace

AdaptResult adapt_vqe(const PauliSum& hamiltonian, const Reference& reference, const AdaptOptions& adapt,
                      const Options& options) {
  if (const double tolerance = adapt.pool_tolerance.value_or(0); !std::isfinite(tolerance) || tolerance < 0) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the pool's tolerance must be finite and at least 0, not {}", tolerance));
  }
  if (adapt.search.bounds.size() > 1) {
    throw Error(ErrorKind::invalid_input, "ADAPT-VQE takes one interval as the bounds of all its parameters");
  }
  AdaptOptions settled = adapt;
  settled.search = detail::with_defaults(adapt.search);
  AdaptResult found = AdaptRun(hamiltonian, reference, settled, options).run();
  detail::merge_warnings(found.warnings, reference.sector.warnings);
  return found;
}

AdaptResult adapt_vqe(const PauliSum& hamiltonian, int electrons, const AdaptOptions& adapt,
                      const Options& options) {
  const Reference reference =
      find_reference({.sum = hamiltonian}, {.electrons = electrons, .qubits = std::max(adapt.qubits, 1)});
  return adapt_vqe(hamiltonian, reference, adapt, options);
}

}  // namespace ketwarp
