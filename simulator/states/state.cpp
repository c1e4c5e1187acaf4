#include <ketwarp/state.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "linalg/runtime/alive.hpp"
#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/host.hpp"
#include "linalg/runtime/memory.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/prepare/choose_space.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/basis_indices.hpp"
#include "simulator/states/factored_state.hpp"
#include "simulator/states/plan_impl.hpp"
#include "simulator/states/state_access.hpp"
#include "simulator/states/state_file.hpp"

namespace ketwarp {

using namespace detail;

struct State::Impl {
  std::optional<StateHolder> holder;  // One of these two is set.
  std::unique_ptr<FactoredState> factored = nullptr;
};

namespace {

// For choosing a back end before any circuit is known.
constexpr double kTypicalGates = 1000;

// |0...0> in a sector takes no memory, so the back end is the one that would suit the full state.
SharedSpace empty_sector(int qubits, const Options& options) {
  Options typical = options;
  typical.space = Space::full;
  typical.backend = choose_backend(typical, {.qubits = qubits, .gates = kTypicalGates}).backend;
  typical.space = options.space;
  const Sector empty = Sector::around(0, qubits, 0);
  return make_sector_space(make_placement(choose_backend(typical, sector_demand(empty, false))), empty,
                           false);
}

StateHolder zero_state(int qubits, const Options& options, Space space) {
  if (space != Space::sector)
    return {make_space(choose_backend(options, {.qubits = qubits, .gates = kTypicalGates}), qubits),
            options.distribution};
  if (const std::optional reason = rules_out_sectors(options, qubits))
    allow_full_space(options, [&] { return *reason; });
  return {empty_sector(qubits, options), options.distribution};
}

void require_indices(const ActiveQubits& active) {
  if (active.size() != 0) require_in_index(active.qubits().back());
}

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
  State state = adopt(StateHolder(circuit.space, circuit.distribution));
  const ProgressWatch watch = watch_progress(circuit.space->options());
  if (initial_state) state.load(*initial_state);
  holder(state).start(circuit.lowered, parameters);
  return state;
}

State StateAccess::adopt(StateHolder holder) {
  return State(std::make_unique<State::Impl>(std::move(holder)));
}

State StateAccess::adopt(std::unique_ptr<FactoredState> factored) {
  return State(std::make_unique<State::Impl>(std::nullopt, std::move(factored)));
}

FactoredState* StateAccess::factored(const State& state) {
  return alive(state.impl_, "state").factored.get();
}

StateHolder& StateAccess::holder(const State& state) {
  if (const FactoredState* parts = factored(state)) parts->refuse_whole();
  return state.impl_->holder.value();
}

State::State(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

State::State(int qubits, const Options& options)
    : impl_(std::make_unique<Impl>(zero_state(qubits, options, options.space))) {}

State::State(const Plan& plan)
    : impl_(std::make_unique<Impl>(
          zero_state(plan.summary().qubits, alive(plan.impl_, "plan").options, plan.summary().space))) {}

State::State(State&&) noexcept = default;
State& State::operator=(State&&) noexcept = default;
State::~State() = default;

int State::qubits() const {
  if (const FactoredState* parts = StateAccess::factored(*this)) return parts->qubits();
  return StateAccess::holder(*this).active().circuit_qubits();
}
Backend State::backend() const {
  if (const FactoredState* parts = StateAccess::factored(*this)) return parts->backend();
  return StateAccess::holder(*this).options().backend;
}
Space State::space() const {
  return StateAccess::factored(*this) != nullptr ? Space::full
                                                 : StateAccess::holder(*this).stored().space()->kind();
}
std::vector<std::string> State::warnings() const {
  if (const FactoredState* parts = StateAccess::factored(*this)) return parts->warnings();
  return StateAccess::holder(*this).warnings();
}

State State::copy() const {
  if (const FactoredState* parts = StateAccess::factored(*this)) return parts->copy();
  return StateAccess::adopt(StateAccess::holder(*this).copy());
}

void State::reset() {
  if (const FactoredState* parts = StateAccess::factored(*this)) {
    *this = parts->zeroed();
  } else {
    StateAccess::holder(*this).reset();
  }
}

void State::assign(std::span<const std::complex<double>> amplitudes) {
  StateHolder& self = StateAccess::holder(*this);
  if (const std::uint64_t size = bit(self.full().qubits()); amplitudes.size() != size) {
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
  self.full().assign(amplitudes);
  if (factor != 1) linalg::scale_in_place(self.full().own_part(true), factor);
}

void State::load(const std::filesystem::path& path) { load_state(StateAccess::holder(*this).full(), path); }
void State::save(const std::filesystem::path& path) { save_state(StateAccess::holder(*this).full(), path); }

void State::apply(const Circuit& circuit, std::span<const double> parameters) {
  StateHolder& self = StateAccess::holder(*this);
  if (circuit.qubits() > qubits()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the circuit has {} qubits but the state only {}", circuit.qubits(), qubits()));
  }
  const Options options = self.options();
  const ProgressWatch watch = watch_progress(options);
  self.apply(circuit, parameters);
}

void State::apply(Plan& plan, std::span<const double> parameters) {
  StateHolder& self = StateAccess::holder(*this);
  Plan::Impl& planned = alive(plan.impl_, "plan");
  if (planned.summary.qubits != qubits()) {
    throw Error(ErrorKind::invalid_input, fmt::format("the plan is for {} qubits but the state has {}",
                                                      planned.summary.qubits, qubits()));
  }
  const Options asked = self.options();
  const ProgressWatch watch = watch_progress(asked);
  const auto require_same_place = [&] {
    if (planned.chose_backend || same_place(planned.options, self.options())) return;
    throw Error(ErrorKind::invalid_input,
                fmt::format("the plan is for {} but the state is {}", place_name(planned.options),
                            place_name(self.options())));
  };
  if (!is_spread(planned.options) && !is_spread(asked)) require_same_place();
  if (self.apply_in_sector(planned.circuit, parameters, planned.in_sector)) return;
  ResidentState& resident = self.full();
  if (planned.runner) require_same_place();
  if (!planned.runner || !same_place(planned.options, self.options())) {
    Options moved = planned.options;
    moved.backend = self.options().backend;
    moved.device = self.options().device;
    moved.precision = self.options().precision;
    moved.communicator = self.options().communicator;
    moved.distribution = self.options().distribution;
    planned.load(reduce(planned.circuit, {.needs_all_qubits = true}, moved), moved);
  }
  resident.apply(*planned.runner, parameters);
}

std::vector<std::complex<double>> State::amplitudes(std::span<const std::uint64_t> indices) const {
  if (FactoredState* parts = StateAccess::factored(*this)) return parts->amplitudes(indices);
  StateHolder& self = StateAccess::holder(*this);
  std::vector<std::uint64_t> held;
  for (const std::uint64_t index : indices) {
    check_index(index, qubits());
    held.push_back(self.active().narrowed(index).value_or(0));
  }
  std::vector<std::complex<double>> amplitudes = self.stored().amplitudes(held);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (!self.active().narrowed(indices[i])) amplitudes[i] = 0;
  }
  return amplitudes;
}

std::vector<BasisProbability> State::likeliest(std::size_t count) const {
  if (FactoredState* parts = StateAccess::factored(*this)) return parts->likeliest(count);
  StateHolder& self = StateAccess::holder(*this);
  require_indices(self.active());
  count = checked_count(count, qubits());
  std::vector<BasisProbability> states;
  states.reserve(count);
  for (const RankedState& state : self.stored().likeliest(
           std::min<std::uint64_t>(count, bit(std::min(self.active().size(), kMaxFullQubits))))) {
    if (state.probability > 0 || self.active().are_all())
      states.push_back({self.active().widened(state.basis), state.probability});
  }
  fill_with_impossible(states, count);
  return states;
}

std::vector<std::uint64_t> State::sample(std::size_t shots, std::uint64_t seed) const {
  require_host_memory(sizeof(std::uint64_t) * static_cast<double>(shots), fmt::format("{} shots", shots));
  if (FactoredState* parts = StateAccess::factored(*this)) return parts->sample(shots, seed);
  StateHolder& self = StateAccess::holder(*this);
  require_indices(self.active());
  const Options options = self.options();
  const ProgressWatch watch = watch_progress(options);
  std::vector<std::uint64_t> indices = self.stored().sample(shots, seed);
  if (self.active().are_all()) return indices;
  for (std::uint64_t& index : indices) index = self.active().widened(index);
  return indices;
}

std::vector<double> State::probabilities(std::span<const int> qubits) const {
  if (FactoredState* parts = StateAccess::factored(*this)) return parts->probabilities(qubits);
  StateHolder& self = StateAccess::holder(*this);
  const Options options = self.options();
  const ProgressWatch watch = watch_progress(options);
  std::vector<double> probabilities;
  on_every_share(options,
                 [&] { probabilities = large_vector<double>(checked_outcomes(qubits, this->qubits())); });
  std::vector<int> places;
  for (const int qubit : qubits) places.push_back(self.active().places()[qubit]);
  self.stored().read_marginal(places, probabilities);
  return probabilities;
}

double State::expectation(const PauliSum& observable) const { return expectations({&observable, 1}).front(); }

std::vector<double> State::expectations(std::span<const PauliSum> observables) const {
  if (FactoredState* parts = StateAccess::factored(*this)) return parts->expectations(observables);
  StateHolder& self = StateAccess::holder(*this);
  const Options options = self.options();
  const ProgressWatch watch = watch_progress(options);
  if (observables.empty()) return {};
  std::vector<PauliSum> narrowed;
  for (const PauliSum& observable : observables) {
    check_observable(observable, qubits());
    if (!self.active().are_all()) narrowed.push_back(self.active().narrowed(observable));
  }
  std::vector<double> values = self.stored().expectations(self.active().are_all() ? observables : narrowed);
  std::ranges::for_each(values, finite_result);
  return values;
}

Array State::view() { return StateAccess::holder(*this).full().view(); }

std::vector<std::complex<double>> State::to_vector() {
  ResidentState& resident = StateAccess::holder(*this).full();
  const std::uint64_t size = bit(resident.qubits());
  require_host_memory(sizeof(std::complex<double>) * static_cast<double>(size),
                      fmt::format("{} amplitudes", size));
  auto amplitudes = large_vector<std::complex<double>>(size);
  resident.copy_to(amplitudes);
  return amplitudes;
}

}  // namespace ketwarp
