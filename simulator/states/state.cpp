#include <ketwarp/state.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "circuits/text/warnings.hpp"
#include "linalg/runtime/alive.hpp"
#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/memory.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/plan_impl.hpp"
#include "simulator/states/state_access.hpp"
#include "simulator/states/state_file.hpp"

namespace ketwarp {

using namespace detail;

struct State::Impl {
  ResidentState resident;  // of the active qubits
  ActiveQubits active;
  std::vector<std::string> warnings = {};
  // What made the state, for as long as it lacks qubits.
  std::optional<Circuit> circuit = {};
  std::vector<double> parameters = {};

  static std::unique_ptr<Impl> make(const SharedSpace& space) {
    require_memory(space->options(), {.qubits = space->qubits()});
    return std::make_unique<Impl>(Impl{ResidentState(space), ActiveQubits(space->qubits())});
  }

  [[nodiscard]] const Options& options() const { return resident.options(); }
  [[nodiscard]] bool has_index(std::uint64_t index) const {
    return std::cmp_less_equal(std::bit_width(index), active.circuit_qubits());
  }
  void warn(const std::vector<std::string>& more) { merge_warnings(warnings, more); }

  [[nodiscard]] LoweredCircuit lowered(const Circuit& applied) const {
    return reduce(applied, {.needs_all_qubits = true}, options()).lowered;
  }

  // Gives the idle qubits their places. The state is as it was if that fails.
  ResidentState& whole() {
    if (active.are_all()) return resident;
    const std::unique_ptr<Impl> all =
        make(make_space(resident.space()->placement(), active.circuit_qubits()));
    const ProgressWatch watch = watch_progress(all->options());
    if (circuit) warn(all->resident.apply(lowered(*circuit), parameters));
    resident = std::move(all->resident);
    active = std::move(all->active);
    circuit.reset();
    return resident;
  }

  void require_indices() const {
    if (active.fit_an_index()) return;
    throw Error(
        ErrorKind::unsupported,
        fmt::format(
            "qubit {} is in use, so basis states have no index of 64 bits; take counts or expectation values",
            active.qubits().back()));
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

State StateAccess::run(const PreparedCircuit& circuit, std::span<const double> parameters,
                       const std::optional<std::filesystem::path>& initial_state) {
  State state(State::Impl::make(circuit.space));
  const ProgressWatch watch = watch_progress(circuit.space->options());
  if (initial_state) state.load(*initial_state);
  state.impl_->warn(state.impl_->resident.apply(circuit.lowered, parameters));
  return state;
}

void StateAccess::add_idle_qubits(State& state, const ActiveQubits& active, const Circuit& circuit,
                                  std::span<const double> parameters) {
  if (active.are_all()) return;
  State::Impl& self = alive(state.impl_, "state");
  self.circuit = circuit;
  self.parameters.assign(parameters.begin(), parameters.end());
  self.active = active;
}

ResidentState& StateAccess::resident(const State& state) { return alive(state.impl_, "state").whole(); }
const ActiveQubits& StateAccess::active(const State& state) { return alive(state.impl_, "state").active; }
ResidentState& StateAccess::active_part(const State& state) { return alive(state.impl_, "state").resident; }

State::State(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

State::State(int qubits, const Options& options)
    : State(Impl::make(
          make_space(choose_backend(options, {.qubits = qubits, .gates = kTypicalGates}), qubits))) {}

State::State(const Plan& plan) : State(plan.summary().qubits, alive(plan.impl_, "plan").options()) {}

State::State(State&&) noexcept = default;
State& State::operator=(State&&) noexcept = default;
State::~State() = default;

int State::qubits() const { return alive(impl_, "state").active.circuit_qubits(); }
Backend State::backend() const { return alive(impl_, "state").options().backend; }
std::vector<std::string> State::warnings() const { return alive(impl_, "state").warnings; }

void State::reset() {
  Impl& self = alive(impl_, "state");
  self.resident.reset();
  self.circuit.reset();
}

void State::assign(std::span<const std::complex<double>> amplitudes) {
  Impl& self = alive(impl_, "state");
  if (const std::uint64_t size = bit(self.whole().qubits()); amplitudes.size() != size) {
    throw Error(ErrorKind::invalid_input, fmt::format("a state of {} qubits has {} amplitudes, not {}",
                                                      qubits(), size, amplitudes.size()));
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

void State::load(const std::filesystem::path& path) { load_state(alive(impl_, "state").whole(), path); }
void State::save(const std::filesystem::path& path) { save_state(alive(impl_, "state").whole(), path); }

void State::apply(const Circuit& circuit, std::span<const double> parameters) {
  Impl& self = alive(impl_, "state");
  if (circuit.qubits() > qubits()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the circuit has {} qubits but the state only {}", circuit.qubits(), qubits()));
  }
  ResidentState& resident = self.whole();
  const ProgressWatch watch = watch_progress(self.options());
  self.warn(resident.apply(self.lowered(circuit), parameters));
}

void State::apply(Plan& plan, std::span<const double> parameters) {
  Impl& self = alive(impl_, "state");
  Plan::Impl& planned = alive(plan.impl_, "plan");
  if (planned.summary.qubits != qubits()) {
    throw Error(ErrorKind::invalid_input, fmt::format("the plan is for {} qubits but the state has {}",
                                                      planned.summary.qubits, qubits()));
  }
  ResidentState& resident = self.whole();
  const ProgressWatch watch = watch_progress(self.options());
  if (!same_place(planned.options(), self.options())) {
    if (!planned.chose_backend) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the plan is for {} but the state is {}", place_name(planned.options()),
                              place_name(self.options())));
    }
    Options moved = planned.options();
    moved.backend = self.options().backend;
    moved.device = self.options().device;
    moved.precision = self.options().precision;
    moved.communicator = self.options().communicator;
    moved.distribution = self.options().distribution;
    planned.load(moved);
  }
  resident.apply(*planned.runner, parameters);
}

std::vector<std::complex<double>> State::amplitudes(std::span<const std::uint64_t> indices) const {
  Impl& self = alive(impl_, "state");
  std::vector<std::uint64_t> held;
  for (const std::uint64_t index : indices) {
    if (!self.has_index(index)) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("amplitude {} is out of range: {} qubits have indices 0 to {}", index, qubits(),
                              bits_below(qubits())));
    }
    held.push_back(self.active.narrowed(index).value_or(0));
  }
  std::vector<std::complex<double>> amplitudes = self.resident.amplitudes(held);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (!self.active.narrowed(indices[i])) amplitudes[i] = 0;
  }
  return amplitudes;
}

std::vector<BasisProbability> State::likeliest(std::size_t count) const {
  Impl& self = alive(impl_, "state");
  self.require_indices();
  if (!self.has_index(count)) count = bit(qubits());
  require_host_memory(2.0 * sizeof(BasisProbability) * static_cast<double>(count),
                      fmt::format("{} basis states", count));
  std::vector<BasisProbability> states;
  states.reserve(count);
  for (const RankedState& state :
       self.resident.likeliest(std::min<std::uint64_t>(count, bit(self.active.size())))) {
    if (state.probability > 0 || self.active.are_all())
      states.push_back({self.active.widened(state.basis), state.probability});
  }
  if (states.size() == count) return states;
  // The impossible ones follow by index, whether or not an idle qubit is what makes them so.
  std::unordered_set<std::uint64_t> possible;
  for (const BasisProbability& state : states) possible.insert(state.index);
  for (std::uint64_t index = 0; states.size() < count; ++index) {
    if (!possible.contains(index)) states.push_back({index, 0});
  }
  return states;
}

std::vector<std::uint64_t> State::sample(std::size_t shots, std::uint64_t seed) const {
  require_host_memory(sizeof(std::uint64_t) * static_cast<double>(shots), fmt::format("{} shots", shots));
  Impl& self = alive(impl_, "state");
  self.require_indices();
  const ProgressWatch watch = watch_progress(self.options());
  std::vector<std::uint64_t> indices = self.resident.sample(shots, seed);
  if (self.active.are_all()) return indices;
  for (std::uint64_t& index : indices) index = self.active.widened(index);
  return indices;
}

double State::expectation(const PauliSum& observable) const {
  Impl& self = alive(impl_, "state");
  const ProgressWatch watch = watch_progress(self.options());
  check_observable(observable, qubits());
  return finite_result(self.active.are_all() ? self.resident.expectation(observable)
                                             : self.resident.expectation(self.active.narrowed(observable)));
}

Array State::view() { return alive(impl_, "state").whole().view(); }

std::vector<std::complex<double>> State::to_vector() {
  ResidentState& resident = alive(impl_, "state").whole();
  const std::uint64_t size = bit(resident.qubits());
  require_host_memory(sizeof(std::complex<double>) * static_cast<double>(size),
                      fmt::format("{} amplitudes", size));
  std::vector<std::complex<double>> amplitudes(size);
  resident.copy_to(amplitudes);
  return amplitudes;
}

State simulate(const Circuit& circuit, std::span<const double> parameters, const Options& options) {
  // The caller may yet need all qubits. Then the first run, and its memory, should count for little.
  constexpr int kFewestDropped = 4;
  // And the back end should suit them all, unless no device holds so many.
  constexpr int kMostOnADevice = 33;
  const auto as_whole = [&](const ReducedCircuit& /*reduced*/, Demand demand) {
    if (circuit.qubits() <= kMostOnADevice + batch_bits(rank_count(options)))
      demand.qubits = circuit.qubits();
    return demand;
  };
  const ProgressWatch watch = watch_progress(options);
  const PreparedCircuit prepared =
      prepare(circuit, {.fewest_dropped = kFewestDropped, .demand = as_whole}, options);
  State state = StateAccess::run(prepared, parameters);
  StateAccess::add_idle_qubits(state, prepared.active, circuit, parameters);
  return state;
}

}  // namespace ketwarp
