#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <ketwarp/error.hpp>
#include <ketwarp/evolution.hpp>
#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/trotter.hpp>

#include "algorithms/krylov/driven_evolution.hpp"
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
  if (settings.imaginary || !settings.drives.empty())
    throw Error(ErrorKind::unsupported, "Trotter steps take neither imaginary time nor drives");
  const std::uint64_t steps = settings.steps.value_or(std::gcd(kDefaultSteps, settings.trotter_steps));
  if (settings.trotter_steps % steps == 0) return steps;
  throw Error(ErrorKind::invalid_input, fmt::format("--steps {} must divide --trotter-steps, which is {}",
                                                    steps, settings.trotter_steps));
}

std::vector<PauliSum> observables_of(const TimeSeriesOptions& settings, int qubits) {
  std::vector<PauliSum> sums = settings.observables;
  for (int qubit = 0; settings.observables.empty() && qubit < qubits; ++qubit)
    sums.emplace_back().add(PauliString().set({qubit, 'Z'}), 1);
  return sums;
}

Circuit trotter_step(const PauliSum& hamiltonian, double time, const TimeSeriesOptions& settings,
                     int qubits) {
  return trotter_circuit(hamiltonian, time / static_cast<double>(settings.trotter_steps),
                         {.order = settings.trotter_order, .qubits = qubits});
}

// Its observables are those to follow, then a stand-in for all that acts on the state.
PreparedCircuit prepare_start(const Circuit& start, const PauliSum& hamiltonian, double time,
                              const TimeSeriesOptions& settings, const Options& options) {
  // A step with drives takes about so many times the products.
  constexpr double kCostOfDrives = 10;
  const PauliSum evolver = stand_in_for(hamiltonian, settings.drives);
  check_observable(evolver, start.qubits());
  const std::uint64_t steps = count_steps(settings);
  const double times = settings.drives.empty() ? 1 : kCostOfDrives;
  std::vector<PauliSum> sums = observables_of(settings, start.qubits());
  sums.push_back(evolver);
  Job job = {.observables = sums, .vectors = settings.trotter_order == 0 ? 1 + kFewestKrylovVectors : 1};
  for (const PauliTerm& term : evolver.terms()) {
    for (const PauliFactor& factor : term.string.factors()) job.needed_qubits.push_back(factor.qubit);
  }
  job.demand = [&](const ReducedCircuit& circuit, Demand run) {
    const PauliSum& narrowed = circuit.observables.back();
    run.more = settings.trotter_order == 0
                   ? times * evolution_work(narrowed, time, steps)
                   : static_cast<double>(settings.trotter_steps) *
                         work_of(reduce(trotter_step(narrowed, time, settings, circuit.active.size()),
                                        {.sector = SectorJob()}, {})
                                     .lowered.segment);
    for (const PauliSum& each : std::span(circuit.observables).first(sums.size() - 1))
      run.more += static_cast<double>(steps + 1) * work_of(each);
    return run;
  };
  // A Trotter step costs about as much as a product for each of its sweeps.
  const double products = settings.trotter_order == 0
                              ? times * evolution_products(evolver, time, steps)
                              : static_cast<double>(settings.trotter_steps) * settings.trotter_order;
  job.sector = SectorJob{
      .readings = static_cast<double>(steps + 1), .products = products, .is_complex = !settings.imaginary};
  return prepare(start, job, options);
}

class Evolution {
 public:
  // `begin_stage` is called before each call of evolve(), or each Trotter step.
  Evolution(State& state, const PauliSum& hamiltonian, double time, const TimeSeriesOptions& settings,
            std::function<void()> begin_stage)
      : state_(state),
        hamiltonian_(hamiltonian),
        time_(time),
        settings_(settings),
        steps_(count_steps(settings)),
        observables_(observables_of(settings, state.qubits())),
        begin_stage_(std::move(begin_stage)) {}

  TimeSeries run() {
    settings_.trotter_order == 0 ? by_krylov_steps() : by_trotter_steps();
    series_.backend = state_.backend();
    series_.space = state_.space();
    merge_warnings(series_.warnings, state_.warnings());
    return std::move(series_);
  }

 private:
  [[nodiscard]] Options options() const { return StateAccess::holder(state_).options(); }

  // `advance` goes from one reported time to the next.
  void record(const std::function<void()>& advance) {
    for (std::uint64_t step = 0; step <= steps_; ++step) {
      if (step > 0) advance();
      const double time = time_ * static_cast<double>(step) / static_cast<double>(steps_);
      series_.times.push_back(step == steps_ ? time_ : time + 0.0);  // Never -0.
      series_.expectations.push_back(state_.expectations(observables_));
    }
  }

  void by_krylov_steps() {
    series_.tolerance =
        settings_.tolerance.value_or(options().precision == Precision::complex64 ? 1e-4 : 1e-9);
    if (!(series_.tolerance > 0))
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the tolerance must be above 0, not {}", series_.tolerance));
    // The errors of the steps add up, and a large observable magnifies them.
    double sensitivity = 1;
    for (const PauliSum& each : observables_)
      sensitivity = std::max(sensitivity, expectation_sensitivity(each));
    constexpr double kFarBelowRounding = 1e-18;
    const auto steps = static_cast<double>(steps_);
    EvolutionOptions each = {
        .tolerance = std::max(kFarBelowRounding, series_.tolerance / sensitivity / steps),
        .imaginary = settings_.imaginary,
        .drives = settings_.drives};
    record([&] {
      begin_stage_();
      each.start_time = series_.times.back();
      series_.products += evolve(state_, hamiltonian_, time_ / steps, each).products;
    });
  }

  void by_trotter_steps() {
    Plan plan(trotter_step(hamiltonian_, time_, settings_, state_.qubits()), options());
    const double first_energy = state_.expectation(hamiltonian_);
    record([&] {
      for (std::uint64_t i = 0; i < settings_.trotter_steps / steps_; ++i) {
        begin_stage_();
        state_.apply(plan);
      }
    });
    series_.energy_drift = state_.expectation(hamiltonian_) - first_energy;
    series_.warnings = plan.warnings();
  }

  State& state_;
  const PauliSum& hamiltonian_;
  double time_;
  const TimeSeriesOptions& settings_;
  std::uint64_t steps_;
  std::vector<PauliSum> observables_;
  std::function<void()> begin_stage_;
  TimeSeries series_;
};

}  // namespace

TimeSeries evolve(const Circuit& start, std::span<const double> parameters, const PauliSum& hamiltonian,
                  double time, const TimeSeriesOptions& settings, const Options& options) {
  StagedProgress progress(options,
                          settings.trotter_order == 0 ? count_steps(settings) : settings.trotter_steps);
  const PreparedCircuit circuit = prepare_start(start, hamiltonian, time, settings, progress.options());
  TimeSeriesOptions narrowed = settings;
  narrowed.observables.assign(circuit.observables.begin(), circuit.observables.end() - 1);
  for (Drive& drive : narrowed.drives) drive.sum = circuit.active.narrowed(drive.sum);
  State state = StateAccess::run(circuit, parameters);
  const auto begin_stage = [&] { progress.begin_next(circuit.space->options()); };
  return Evolution(state, circuit.active.narrowed(hamiltonian), time, narrowed, begin_stage).run();
}

TimeSeries follow(State& state, const PauliSum& hamiltonian, double time, const TimeSeriesOptions& settings) {
  const Options options = StateAccess::holder(state).options();
  return Evolution(state, hamiltonian, time, settings, [&options] { report_progress(options, 0); }).run();
}

}  // namespace ketwarp
