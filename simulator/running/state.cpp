#include <ketwarp/state.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "circuits/text/warnings.hpp"
#include "linalg/cpu/thread_limit.hpp"
#include "simulator/reference/reference.hpp"
#include "simulator/running/alive.hpp"
#include "simulator/running/observable.hpp"
#include "simulator/running/placement.hpp"
#include "simulator/running/plan_impl.hpp"
#include "simulator/running/resident_state.hpp"
#include "simulator/running/state_file.hpp"
#include "simulator/running/watch.hpp"
#include "simulator/running/whole_job.hpp"

namespace ketwarp {

using namespace detail;

struct State::Impl {
  ResidentState resident;
  std::vector<std::string> warnings;

  static std::unique_ptr<Impl> make(const Options& options, const Demand& demand) {
    const Options chosen = choose_backend(options, demand);
    require_memory(chosen, demand);
    return std::make_unique<Impl>(Impl{ResidentState({make_backend(chosen), chosen}, demand.qubits)});
  }

  [[nodiscard]] const Options& options() const { return resident.site().options; }
  [[nodiscard]] bool is_reference() const { return options().backend == Backend::reference; }
  [[nodiscard]] std::uint64_t size() const { return std::uint64_t{1} << resident.qubits(); }

  void warn(const std::vector<std::string>& more) { detail::merge_warnings(warnings, more); }

  Eigen::VectorXcd to_eigen() {
    Eigen::VectorXcd vector(static_cast<Eigen::Index>(size()));
    resident.copy_to({vector.data(), size()});
    return vector;
  }

  void apply_reference(const Circuit& circuit, std::span<const double> parameters) {
    Eigen::VectorXcd vector = to_eigen();
    reference::apply(circuit, parameters, vector);
    resident.assign({vector.data(), size()});
  }
};

namespace {

// For choosing a back end before any circuit is known.
constexpr double kTypicalGates = 1000;

bool same_place(const Options& a, const Options& b) {
  return a.backend == b.backend && dtype_of(a) == dtype_of(b) && is_spread(a) == is_spread(b) &&
         (!is_spread(a) || a.communicator == b.communicator) &&
         (a.backend != Backend::gpu || a.device == b.device);
}

std::string place_name(const Options& options) {
  const std::string index = options.backend == Backend::gpu ? fmt::format(" {}", options.device) : "";
  const std::string ranks =
      is_spread(options) ? fmt::format(" of {} ranks", 1 << share_of(options).rank_bits) : "";
  return fmt::format("{} on {}{}{}", to_string(dtype_of(options)), to_string(options.backend), index, ranks);
}

}  // namespace

ResidentState& StateAccess::resident(const State& state) { return alive(state.impl_, "state").resident; }

void StateAccess::apply(State& state, const Circuit& circuit, const LoweredCircuit& lowered,
                        std::span<const double> parameters) {
  State::Impl& self = alive(state.impl_, "state");
  if (self.is_reference()) return self.apply_reference(circuit, parameters);
  self.warn(self.resident.apply(lowered, parameters));
}

State::State(int qubits, const Options& options)
    : impl_(Impl::make(options, {.qubits = qubits, .gates = kTypicalGates})) {}

State::State(const Plan& plan) : State(plan.summary().qubits, alive(plan.impl_, "plan").options) {}

State::State(State&&) noexcept = default;
State& State::operator=(State&&) noexcept = default;
State::~State() = default;

int State::qubits() const { return alive(impl_, "state").resident.qubits(); }
Backend State::backend() const { return alive(impl_, "state").options().backend; }
std::vector<std::string> State::warnings() const { return alive(impl_, "state").warnings; }

void State::reset() { alive(impl_, "state").resident.reset(); }

void State::assign(std::span<const std::complex<double>> amplitudes) {
  Impl& self = alive(impl_, "state");
  if (amplitudes.size() != self.size()) {
    throw Error(ErrorKind::invalid_input, fmt::format("a state of {} qubits has {} amplitudes, not {}",
                                                      qubits(), self.size(), amplitudes.size()));
  }
  const auto bad =
      std::ranges::find_if(amplitudes, [](std::complex<double> z) { return !std::isfinite(std::norm(z)); });
  if (bad != amplitudes.end()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("amplitude {} is not finite", bad - amplitudes.begin()));
  }
  const ThreadLimit limit(self.options().threads);
  StateNorm norm;
  norm.add(Array::wrap(const_cast<std::complex<double>*>(amplitudes.data()), {std::ssize(amplitudes)},
                       DType::complex128));
  const double factor = norm.correction("the vector of amplitudes");
  self.resident.assign(amplitudes);
  if (factor != 1) linalg::scale_in_place(self.resident.own_part(true), factor);
}

void State::load(const std::filesystem::path& path) { load_state(alive(impl_, "state").resident, path); }
void State::save(const std::filesystem::path& path) { save_state(alive(impl_, "state").resident, path); }

void State::apply(const Circuit& circuit, std::span<const double> parameters) {
  Impl& self = alive(impl_, "state");
  const ProgressWatch watch = watch_progress(self.options());
  if (circuit.qubits() > qubits()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the circuit has {} qubits but the state only {}", circuit.qubits(), qubits()));
  }
  if (self.is_reference()) return self.apply_reference(circuit, parameters);
  self.warn(self.resident.apply(lower(circuit), parameters));
}

void State::apply(Plan& plan, std::span<const double> parameters) {
  Impl& self = alive(impl_, "state");
  const ProgressWatch watch = watch_progress(self.options());
  Plan::Impl& planned = alive(plan.impl_, "plan");
  if (planned.summary.qubits != qubits()) {
    throw Error(ErrorKind::invalid_input, fmt::format("the plan is for {} qubits but the state has {}",
                                                      planned.summary.qubits, qubits()));
  }
  if (!same_place(planned.options, self.options())) {
    if (!planned.chose_backend) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the plan is for {} but the state is {}", place_name(planned.options),
                              place_name(self.options())));
    }
    Options moved = planned.options;
    moved.backend = self.options().backend;
    moved.device = self.options().device;
    moved.precision = self.options().precision;
    moved.communicator = self.options().communicator;
    moved.distribution = self.options().distribution;
    planned.prepare(lower(planned.circuit), moved);
  }
  if (!planned.runner) return self.apply_reference(planned.circuit, parameters);
  self.resident.apply(*planned.runner, parameters);
}

std::vector<std::complex<double>> State::amplitudes(std::span<const std::uint64_t> indices) const {
  Impl& self = alive(impl_, "state");
  for (const std::uint64_t index : indices) {
    if (index < self.size()) continue;
    throw Error(ErrorKind::invalid_input,
                fmt::format("amplitude {} is out of range: {} qubits have indices 0 to {}", index, qubits(),
                            self.size() - 1));
  }
  return self.resident.amplitudes(indices);
}

std::vector<BasisProbability> State::likeliest(std::size_t count) const {
  Impl& self = alive(impl_, "state");
  count = std::min<std::uint64_t>(count, self.size());
  require_host_memory(2.0 * sizeof(BasisProbability) * static_cast<double>(count),
                      fmt::format("{} basis states", count));
  std::vector<BasisProbability> states;
  states.reserve(count);
  for (const RankedState& state : self.resident.likeliest(count))
    states.push_back({state.basis, state.probability});
  return states;
}

std::vector<std::uint64_t> State::sample(std::size_t shots, std::uint64_t seed) const {
  require_host_memory(sizeof(std::uint64_t) * static_cast<double>(shots), fmt::format("{} shots", shots));
  Impl& self = alive(impl_, "state");
  const ProgressWatch watch = watch_progress(self.options());
  return self.resident.sample(shots, seed);
}

double State::expectation(const PauliSum& observable) const {
  Impl& self = alive(impl_, "state");
  const ProgressWatch watch = watch_progress(self.options());
  check_observable(observable, qubits());
  return finite_result(self.is_reference() ? reference::expectation(self.to_eigen(), observable)
                                           : self.resident.expectation(observable));
}

Array State::view() { return alive(impl_, "state").resident.view(); }

std::vector<std::complex<double>> State::to_vector() {
  Impl& self = alive(impl_, "state");
  require_host_memory(sizeof(std::complex<double>) * static_cast<double>(self.size()),
                      fmt::format("{} amplitudes", self.size()));
  std::vector<std::complex<double>> amplitudes(self.size());
  self.resident.copy_to(amplitudes);
  return amplitudes;
}

State detail::begin_job(const WholeJob& job, const Circuit& circuit, std::span<const double> parameters,
                        const Options& options) {
  const ProgressWatch watch = watch_progress(options);
  const LoweredCircuit lowered = lower_for(circuit, options, 1);
  State state(lowered.qubits, choose_backend(options, {.qubits = lowered.qubits,
                                                       .vectors = job.vectors,
                                                       .gates = gates_in(lowered.segment),
                                                       .more = job.later}));
  if (job.initial_state) state.load(*job.initial_state);
  StateAccess::apply(state, circuit, lowered, parameters);
  return state;
}

State simulate(const Circuit& circuit, std::span<const double> parameters, const Options& options) {
  return begin_job({}, circuit, parameters, options);
}

}  // namespace ketwarp
