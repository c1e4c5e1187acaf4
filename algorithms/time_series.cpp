#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <ketwarp/error.hpp>
#include <ketwarp/evolution.hpp>
#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/trotter.hpp>

#include "algorithms/krylov/evolution_work.hpp"
#include "algorithms/staged_progress.hpp"
#include "circuits/text/warnings.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

using namespace detail;

std::uint64_t count_steps(const TimeSeriesOptions& settings) {
  constexpr std::uint64_t kDefaultSteps = 10;
  if (settings.steps == 0 || settings.trotter_steps == 0)
    throw Error(ErrorKind::invalid_input, "an evolution needs at least 1 step");
  if (settings.trotter_order == 0) return settings.steps.value_or(kDefaultSteps);
  const std::uint64_t steps = settings.steps.value_or(std::gcd(kDefaultSteps, settings.trotter_steps));
  if (settings.trotter_steps % steps == 0) return steps;
  throw Error(ErrorKind::invalid_input, fmt::format("--steps {} must divide --trotter-steps, which is {}",
                                                    steps, settings.trotter_steps));
}

class Evolution {
 public:
  Evolution(const Circuit& start, const PauliSum& hamiltonian, double time, const TimeSeriesOptions& settings,
            const Options& options)
      : settings_(settings),
        time_(time),
        steps_(count_steps(settings)),
        progress_(options, settings.trotter_order == 0 ? steps_ : settings.trotter_steps),
        circuit_(prepare_start(start, hamiltonian)) {}

  TimeSeries run(std::span<const double> parameters) {
    State state = StateAccess::run(circuit_, parameters);
    settings_.trotter_order == 0 ? by_krylov_steps(state) : by_trotter_steps(state);
    series_.backend = state.backend();
    series_.space = state.space();
    merge_warnings(series_.warnings, state.warnings());
    return std::move(series_);
  }

 private:
  // The Hamiltonian follows the observables.
  static std::span<const PauliSum> observables_of(const ReducedCircuit& circuit) {
    return std::span(circuit.observables).first(circuit.observables.size() - 1);
  }
  [[nodiscard]] const PauliSum& hamiltonian() const { return circuit_.observables.back(); }

  [[nodiscard]] PreparedCircuit prepare_start(const Circuit& start, const PauliSum& evolver) const {
    check_observable(evolver, start.qubits());
    std::vector<PauliSum> sums = settings_.observables;
    for (int qubit = 0; settings_.observables.empty() && qubit < start.qubits(); ++qubit)
      sums.emplace_back().add(PauliString().set({qubit, 'Z'}), 1);
    sums.push_back(evolver);
    Job job = {.observables = sums, .vectors = settings_.trotter_order == 0 ? 1 + kFewestKrylovVectors : 1};
    for (const PauliTerm& term : evolver.terms()) {
      for (const PauliFactor& factor : term.string.factors()) job.needed_qubits.push_back(factor.qubit);
    }
    job.demand = [this](const ReducedCircuit& circuit, Demand run) {
      run.more =
          settings_.trotter_order == 0
              ? evolution_work(circuit.observables.back(), time_, steps_)
              : static_cast<double>(settings_.trotter_steps) *
                    work_of(reduce(trotter_step(circuit), {.sector = SectorJob()}, {}).lowered.segment);
      for (const PauliSum& each : observables_of(circuit))
        run.more += static_cast<double>(steps_ + 1) * work_of(each);
      return run;
    };
    // A Trotter step costs about as much as a product for each of its sweeps.
    const double products = settings_.trotter_order == 0
                                ? evolution_products(evolver, time_, steps_)
                                : static_cast<double>(settings_.trotter_steps) * settings_.trotter_order;
    job.sector = SectorJob{.readings = static_cast<double>(steps_ + 1), .products = products};
    return prepare(start, job, progress_.options());
  }

  [[nodiscard]] Circuit trotter_step(const ReducedCircuit& circuit) const {
    return trotter_circuit(circuit.observables.back(), time_ / static_cast<double>(settings_.trotter_steps),
                           {.order = settings_.trotter_order, .qubits = circuit.active.size()});
  }

  // `advance` goes from one reported time to the next.
  void follow(const State& state, const std::function<void()>& advance) {
    for (std::uint64_t step = 0; step <= steps_; ++step) {
      if (step > 0) advance();
      const double time = time_ * static_cast<double>(step) / static_cast<double>(steps_);
      series_.times.push_back(step == steps_ ? time_ : time + 0.0);  // Never -0.
      std::vector<double>& values = series_.expectations.emplace_back();
      for (const PauliSum& each : observables_of(circuit_)) values.push_back(state.expectation(each));
    }
  }

  void by_krylov_steps(State& state) {
    const Options& options = circuit_.space->options();
    series_.tolerance = settings_.tolerance.value_or(options.precision == Precision::complex64 ? 1e-4 : 1e-9);
    if (!(series_.tolerance > 0))
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the tolerance must be above 0, not {}", series_.tolerance));
    // The errors of the steps add up, and a large observable magnifies them.
    double sensitivity = 1;
    for (const PauliSum& each : observables_of(circuit_))
      sensitivity = std::max(sensitivity, expectation_sensitivity(each));
    constexpr double kFarBelowRounding = 1e-18;
    const auto steps = static_cast<double>(steps_);
    const EvolutionOptions each = {.tolerance =
                                       std::max(kFarBelowRounding, series_.tolerance / sensitivity / steps)};
    follow(state, [&] {
      progress_.begin_next(options);
      series_.products += evolve(state, hamiltonian(), time_ / steps, each).products;
    });
  }

  void by_trotter_steps(State& state) {
    const Options& options = circuit_.space->options();
    Plan plan(trotter_step(circuit_), options);
    const double first_energy = state.expectation(hamiltonian());
    follow(state, [&] {
      for (std::uint64_t i = 0; i < settings_.trotter_steps / steps_; ++i) {
        progress_.begin_next(options);
        state.apply(plan);
      }
    });
    series_.energy_drift = state.expectation(hamiltonian()) - first_energy;
    series_.warnings = plan.warnings();
  }

  const TimeSeriesOptions& settings_;
  double time_;
  std::uint64_t steps_;
  StagedProgress progress_;
  PreparedCircuit circuit_;
  TimeSeries series_;
};

}  // namespace

TimeSeries evolve(const Circuit& start, std::span<const double> parameters, const PauliSum& hamiltonian,
                  double time, const TimeSeriesOptions& settings, const Options& options) {
  return Evolution(start, hamiltonian, time, settings, options).run(parameters);
}

}  // namespace ketwarp
