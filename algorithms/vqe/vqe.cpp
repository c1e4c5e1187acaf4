#include <ketwarp/vqe.hpp>

#include <algorithm>
#include <deque>

#include <fmt/core.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/checkpoint.hpp>
#include <ketwarp/error.hpp>

#include "algorithms/chemistry/perturbation.hpp"
#include "algorithms/optimizers/defaults.hpp"
#include "algorithms/optimizers/landscape.hpp"
#include "algorithms/vqe/deflation.hpp"
#include "algorithms/vqe/examine.hpp"
#include "circuits/text/warnings.hpp"

namespace ketwarp {
namespace {

using namespace detail;
using Starts = std::vector<std::vector<double>>;

constexpr double kUccsdTolerance = 1e-7;
// Far from Hartree-Fock, UCCSD is a poor ansatz.
constexpr Interval kNearHartreeFock = {-0.1, 0.1};

class VqeRun {
 public:
  VqeRun(const VqeProblem& problem, const VqeOptions& settings, const Options& options)
      : problem_(problem),
        settings_(settings),
        evaluation_(settings.evaluation),
        options_(options),
        start_(settings.start) {
    options_.progress = nullptr;  // Its callback follows the search, not each evaluation.
    evaluation_.shots = shots_for(problem.circuit, evaluation_);
    SearchDefaults defaults = {.evaluation = evaluation_, .precision = options.precision};
    if (settings.named_start && problem.ansatz != Ansatz::adapt)
      start_ = bind_parameters(problem.circuit, *settings.named_start);
    if (is_uccsd() && settings.orthogonal_to.empty()) {
      defaults.lbfgs_tolerance = kUccsdTolerance;
      // The way down from a symmetric end leads to a state of another spin or symmetry, which is not meant.
      defaults.check = start_ ? MinimumCheck::never : MinimumCheck::at_start;
    }
    search_ = with_defaults(settings.search, defaults);
    if (evaluation_.shots != 0 || search_.optimizer == Optimizer::spsa) search_.seed = seed();
    found_.optimizer = search_.optimizer;
    found_.shots = evaluation_.shots;
    found_.warnings = problem.sector.warnings;
  }

  VqeResult run() {
    if (!problem_.ansatz) {
      if (const std::optional warning = check_spin_order(problem_.circuit, problem_.hamiltonian, options_))
        found_.warnings.push_back(*warning);
    }
    problem_.ansatz == Ansatz::adapt ? grow_circuit() : optimize_circuit();
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool is_uccsd() const { return problem_.ansatz == Ansatz::uccsd; }
  [[nodiscard]] std::size_t parameters() const { return problem_.circuit.parameter_names().size(); }

  std::uint64_t seed() {
    if (!found_.seed) found_.seed = settings_.seed;
    if (!found_.seed)
      found_.seed = search_.checkpoint != nullptr ? search_.checkpoint->seed() : draw_seed(options_);
    return *found_.seed;
  }

  // With no Jastrow factor, a layer's two rotations cancel. But they decide how it first leads down.
  void leave_reference_alone(Starts& starts) const {
    const std::vector<std::string>& names = problem_.circuit.parameter_names();
    bool is_last_rotation = true;
    for (std::size_t k = names.size(); k-- > 0;) {
      const bool is_jastrow = !names[k].starts_with("theta") && !names[k].starts_with("phi");
      is_last_rotation = is_last_rotation && !is_jastrow;
      for (std::vector<double>& start : starts) {
        if (!start.empty() && (is_jastrow || is_last_rotation)) start[k] = 0;
      }
    }
  }

  Starts choose_starts() {
    const bool first_is_random = !is_uccsd() && !start_;
    Starts starts(1);
    if (first_is_random || settings_.starts > 1)
      starts = random_starts(settings_.starts, parameters(), seed(),
                             is_uccsd() ? std::vector{kNearHartreeFock} : search_.bounds);
    if (problem_.ansatz == Ansatz::lucj) leave_reference_alone(starts);
    if (!first_is_random) starts[0] = start_.value_or(std::vector(parameters(), 0.0));
    return starts;
  }

  // This decides the planning effort, and whether the GPU is worth starting.
  [[nodiscard]] std::uint64_t guess_evaluations() const {
    if (parameters() == 0) return 1;
    std::uint64_t iterations = 100 * parameters();
    if (needs_gradient(search_.optimizer)) iterations = 1000;
    if (search_.optimizer == Optimizer::lbfgs)
      iterations = is_uccsd() ? 40 : std::min<std::uint64_t>(iterations, 10 * parameters());
    const std::uint64_t per_iteration = search_.optimizer == Optimizer::spsa && settings_.starts == 1 ? 3 : 1;
    // A geometric tensor takes a run for each parameter, and their overlaps.
    const std::uint64_t with_tensor =
        search_.optimizer == Optimizer::natural_gradient ? 1 + (3 * parameters() / 2) : 1;
    return with_tensor * std::min(per_iteration * (std::min(iterations - 1, *search_.max_iterations) + 1),
                                  search_.max_evaluations);
  }

  void optimize_circuit() {
    found_.circuit = problem_.circuit;
    const Starts starts = choose_starts();
    evaluation_.gradient = needs_gradient(search_.optimizer);
    evaluation_.evaluations = guess_evaluations();
    if (!settings_.orthogonal_to.empty()) return optimize_deflated(starts);
    evaluation_.evaluations *= (starts.size() + kStartsAtOnce - 1) / kStartsAtOnce;
    const std::size_t rows = starts.size() == 1 ? 1
                                                : std::min(starts.size(), kStartsAtOnce) *
                                                      (search_.optimizer == Optimizer::spsa ? 3 : 1);
    const auto search = [&](auto energy) {
      SearchLandscape landscape = landscape_of(energy);
      landscape.curvature_model = curvature_model();
      const MinimizeResult result = descend_and_save(landscape, starts, search_);
      keep(result, energy.backend(), energy.space(), energy.warnings());
    };
    if (rows == 1)
      return search(Objective(problem_.circuit, problem_.hamiltonian.sum, options_, evaluation_));
    search(Batch(problem_.circuit, {problem_.hamiltonian.sum}, rows, options_, evaluation_));
  }

  void optimize_deflated(const Starts& starts) {
    if (evaluation_.shots != 0 || !evaluation_.noise.empty() ||
        evaluation_.differentiation != Differentiation::automatic)
      throw Error(ErrorKind::unsupported,
                  "a search for an excited state takes no shots, noise or parameter shifts");
    const Circuit& circuit = problem_.circuit;
    const PauliSum& hamiltonian = problem_.hamiltonian.sum;
    const auto evaluations = static_cast<double>(evaluation_.evaluations * starts.size());
    const auto demand = [&](const ReducedCircuit& /*reduced*/, Demand run) {
      run.gates = (4 * run.gates) + gates_in(hamiltonian);
      run.runs = evaluations;
      return run;
    };
    const Job job = {
        .observables = {&hamiltonian, 1},
        .needs_all_qubits = true,
        .vectors = 2 + static_cast<int>(settings_.orthogonal_to.size()),
        .demand = demand,
        .sector = SectorJob{.backward = true,
                            .global_phase = false,
                            .is_complex = need_complex(settings_.orthogonal_to, circuit.qubits())}};
    const SharedSpace space = prepare(circuit, job, options_).space;
    DeflatedHamiltonian deflated(space, hamiltonian, settings_.orthogonal_to);
    if (search_.checkpoint != nullptr) deflated.identify(search_.checkpoint->identify("circuit", circuit));
    keep(
        descend_and_save(landscape_of(deflated.cost_of(circuit, evaluations), parameters()), starts, search_),
        space->options().backend, space->kind(), {});
    deflated.settle(found_, circuit, found_.warnings);
  }

  [[nodiscard]] std::function<std::shared_ptr<CurvatureModel>()> curvature_model() const {
    if (!is_uccsd() || evaluation_.shots != 0) return nullptr;
    const Reference& reference = *problem_.reference;
    std::vector<double> curvatures =
        excitation_curvatures(problem_.hamiltonian.sum, reference, singles_and_doubles(reference));
    if (curvatures.empty() || curvatures.size() != parameters()) return nullptr;
    return [curvatures = std::move(curvatures)] { return make_curvature_model(curvatures); };
  }

  void grow_circuit() {
    if (settings_.start || settings_.starts > 1 || evaluation_.shots != 0 || !evaluation_.noise.empty()) {
      throw Error(
          ErrorKind::invalid_input,
          "ADAPT-VQE grows from Hartree-Fock by exact derivatives, so it takes no starts, shots or noise");
    }
    const AdaptResult grown =
        adapt_vqe(problem_.hamiltonian.sum, *problem_.reference,
                  {.pool_tolerance = settings_.pool_tolerance,
                   .max_excitations = settings_.max_excitations,
                   .search = search_,
                   .pool = settings_.pool,
                   .own_pool = settings_.own_pool,
                   .start = settings_.named_start.value_or(std::map<std::string, double>()),
                   .orthogonal_to = settings_.orthogonal_to},
                  options_);
    keep(grown, grown.backend, grown.space, grown.warnings);
    found_.circuit = grown.circuit;
    found_.pool_norm = grown.pool_norm;
    found_.excitations = grown.excitations;
  }

  void keep(const MinimizeResult& result, Backend backend, Space space,
            const std::vector<std::string>& warnings) {
    static_cast<MinimizeResult&>(found_) = result;
    found_.backend = backend;
    found_.space = space;
    merge_warnings(found_.warnings, warnings);
  }

  const VqeProblem& problem_;
  const VqeOptions& settings_;
  EvaluationOptions evaluation_;
  Options options_;
  std::optional<std::vector<double>> start_;
  MinimizeOptions search_;
  VqeResult found_;
};

void check_settings(const VqeProblem& problem, const VqeOptions& settings) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw Error(ErrorKind::invalid_input, message);
  };
  require(settings.starts != 0, "a search needs at least one start");
  require(!settings.start || !settings.named_start, "a start is given either by name or in order");
  require(problem.ansatz == Ansatz::adapt || (settings.pool == Pool::uccsd && settings.own_pool.empty()),
          "only ADAPT-VQE takes a pool");
  require(settings.level == 0 || settings.search.checkpoint == nullptr,
          "a search through several levels takes no checkpoint");
  require(static_cast<double>(settings.level) + static_cast<double>(settings.orthogonal_to.size()) <
              dimension(problem.sector),
          "there are not so many levels");
}

}  // namespace

State final_state(const VqeResult& result, Options options) {
  options.backend = result.backend;
  return simulate(result.circuit, result.parameters, options);
}

VqeResult vqe(const VqeProblem& problem, const VqeOptions& settings, const Options& options) {
  check_settings(problem, settings);
  VqeOptions own = settings;
  std::deque<State> lower;
  std::vector<double> energies;
  std::vector<std::string> warnings;
  while (true) {
    VqeResult found = VqeRun(problem, own, options).run();
    if (lower.size() == settings.level || found.reason == StopReason::callback) {
      found.lower_energies = std::move(energies);
      merge_warnings(found.warnings, warnings);
      examine(found, problem, own, options);
      return found;
    }
    if (!found.converged())
      warnings.push_back(fmt::format("the search for level {} did not converge", lower.size()));
    if (!energies.empty() && found.energy < energies.back() - (1e-6 * energy_unit(problem.hamiltonian.sum)))
      warnings.emplace_back("the levels were not found in order; try more starts");
    energies.push_back(found.energy);
    own.orthogonal_to.push_back(&lower.emplace_back(final_state(found, options)));
    own.seed = own.seed ? own.seed : found.seed;
  }
}

}  // namespace ketwarp
