#include "simulator/shots/engine.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "simulator/placement/placement.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

// These bound the host's memory for a long shot.
constexpr std::size_t kMostReady = 512;
constexpr std::size_t kMostWaiting = std::size_t{1} << 16;
// Noisy branches share a planned state's work only up to the last run. Runs at fixed places also give the
// pieces without an error the same plan in every branch.
constexpr u64 kChannelsBetweenRuns = 128;

}  // namespace

ShotEngine::ShotEngine(const Placement& placement, int qubits, std::span<const PauliSum> observables,
                       bool global_phase)
    : backend_(placement.backend),
      options_(placement.options),
      qubits_(qubits),
      local_qubits_(local_qubits(options_, qubits)),
      is_planned_(!runs_unplanned(placement.options, qubits)),
      kernels_(backend_->load_shot_kernels(qubits)),
      segments_(placement, qubits, global_phase) {
  const Layout layout = Layout::natural(stored_qubits(options_, qubits));
  for (const PauliSum& observable : observables)
    observables_.push_back(backend_->load(place_observable(observable, layout), layout.qubits, 1));
}

Amplitudes ShotEngine::amplitudes(const ShotState& state) const {
  return {.data = state.data, .qubits = local_qubits_};
}

std::unique_ptr<ShotState> ShotEngine::allocate() {
  auto state = std::make_unique<ShotState>();
  on_every_share(options_, [&] {
    state->memory = Buffer(backend_->device(), size_of(backend_->dtype()) << local_qubits_);
  });
  state->data = state->memory.data();
  // Copies leave the padding out.
  if (local_qubits_ > qubits_) backend_->set_zero(amplitudes(*state));
  return state;
}

void ShotEngine::start(ShotState& state, const void* initial) {
  state.forget_gates();
  if (initial == nullptr) return backend_->set_zero(amplitudes(state));
  const StateJob job = {.state = state.data, .copy_from = initial};
  kernels_->run({&job, 1});
}

void ShotEngine::apply(ShotState& state, const Primitive& gate) {
  if (is_planned_) {
    state.waiting.push_back(gate);
    if (state.waiting.size() >= kMostWaiting) run_waiting(state);
    return;
  }
  const auto* fixed = std::get_if<FixedGate>(&gate);
  if (fixed == nullptr || fixed->targets.size() > 2) {
    state.fuser.release(~u64{0}, state.ready);
    run_ready(state);
    return segments_.run({gate}, amplitudes(state));
  }
  const BitPair targets = {fixed->targets.front(),
                           fixed->targets.size() == 2 ? fixed->targets.back() : BitPair::kNone};
  if (const u64 controls = fixed->controls.qubits(); controls == 0) {
    state.fuser.add(targets, fixed->matrix, true, state.ready);
  } else {
    state.fuser.release(targets.mask() | controls, state.ready);
    SmallGate& controlled = state.ready.emplace_back(small_gate(targets, fixed->matrix));
    controlled.mask = static_cast<u32>(controls);
    controlled.value = static_cast<u32>(fixed->controls.ones);
  }
  if (state.ready.size() >= kMostReady) run_ready(state);
}

void ShotEngine::apply(ShotState& state, BitPair targets, std::span<const HostComplex> matrix, bool unitary) {
  if (!is_planned_) return state.fuser.add(targets, matrix, unitary, state.ready);
  if ((targets.mask() >> local_qubits_) != 0 && targets.order() == 2 && matrix[1] == 0.0 &&
      matrix[2] == 0.0) {
    // As a factor for each value of the qubit, a projector on a rank bit needs no exchange.
    state.waiting.emplace_back(
        FixedGate{.matrix = {matrix[0]}, .controls = {.zeros = targets.mask()}, .unitary = unitary});
    state.waiting.emplace_back(
        FixedGate{.matrix = {matrix[3]}, .controls = {.ones = targets.mask()}, .unitary = unitary});
    return;
  }
  FixedGate gate = {.targets = {targets.first}, .matrix = {matrix.begin(), matrix.end()}, .unitary = unitary};
  if (targets.order() == 4) gate.targets.push_back(targets.second);
  state.waiting.emplace_back(std::move(gate));
}

void ShotEngine::pass_channel(ShotState& state) {
  if (is_planned_ && ++state.channels_passed % kChannelsBetweenRuns == 0) run_waiting(state);
}

void ShotEngine::run_ready(ShotState& state) {
  if (state.ready.empty()) return;
  batch_ = {{.state = state.data, .gates = state.ready}};
  run_batch();
  state.ready.clear();
}

void ShotEngine::run_batch() {
  kernels_->run(batch_);
  std::size_t longest = 0;
  for (const StateJob& job : batch_) longest = std::max(longest, job.gates.size());
  chained_gates_ += longest;
  batch_.clear();
}

void ShotEngine::run_waiting(ShotState& state) {
  if (!state.waiting.empty()) segments_.run(std::exchange(state.waiting, {}), amplitudes(state));
}

void ShotEngine::queue(ShotState& state, StateJob job, ShotState* second) {
  job.state = state.data;
  job.gates = state.ready;
  queued_.push_back({job, {&state, second != nullptr ? second : &state}});
  for (ShotState* involved : queued_.back().states) involved->is_queued = true;
}

// Before apply() would run them alone.
bool ShotEngine::queue_backlog(ShotState& state) {
  if (state.ready.size() < kMostReady / 2) return false;
  queue(state, {});
  return true;
}

void ShotEngine::queue_copy(ShotState& from, ShotState& to) {
  to.ready.clear();
  to.fuser = from.fuser;
  to.waiting = from.waiting;
  to.channels_passed = from.channels_passed;
  queue(from, {.copy_to = to.data}, &to);
}

void ShotEngine::queue_weighing(ShotState& state, BitPair qubits, bool diagonal_is_enough,
                                PackedHermitian& density) {
  run_waiting(state);
  state.fuser.release(qubits.mask() | state.fuser.not_unitary(), state.ready);
  queue(state, {.density = &density, .weighed = qubits, .diagonal_is_enough = diagonal_is_enough});
}

void ShotEngine::queue_ending(ShotState& state, std::span<const double> randoms, std::span<u64> drawn,
                              PackedHermitian* density) {
  release_all(state);
  StateJob job = {.density = density, .diagonal_is_enough = true};
  if (qubits_ <= kMaxSmallQubits && !is_spread(options_)) {
    job.randoms = randoms;
    job.drawn = drawn;
  } else if (!drawn.empty()) {
    // The back end's tree of sums takes one seed. Which shots end together is as fixed as their numbers.
    const u64 seed = std::bit_cast<u64>(randoms.front());
    std::ranges::copy(backend_->sample(amplitudes(state), drawn.size(), seed), drawn.begin());
  }
  queue(state, job);
}

void ShotEngine::queue_crossing(ShotState& psi, ShotState& lambda, const Sweep& pairs,
                                PackedHermitian& entries) {
  const u64 qubits = pairs.x | pairs.z | pairs.mask;
  for (ShotState* state : {&psi, &lambda}) {
    state->fuser.release(qubits, state->ready);
    if (std::ranges::any_of(state->waiting,
                            [&](const Primitive& gate) { return (gate_step(gate).qubits & qubits) != 0; }))
      run_waiting(*state);
  }
  queue(psi, {.density = &entries, .lambda = lambda.data, .lambda_gates = lambda.ready, .crossed = pairs},
        &lambda);
}

void ShotEngine::release_all(ShotState& state) {
  run_waiting(state);
  state.fuser.release(~u64{0}, state.ready);
}

void ShotEngine::run_queued(const ShotState* pace_setter) {
  std::size_t most = pace_setter == nullptr ? SIZE_MAX : 0;
  for (const auto& [job, states] : queued_) most = states.front() == pace_setter ? job.gates.size() : most;
  for (const auto& [job, states] : queued_) {
    if (job.gates.size() <= most) {
      batch_.push_back(job);
    } else if (most != 0) {
      batch_.push_back({.state = job.state, .gates = job.gates.first(most)});
    }
  }
  run_batch();
  for (auto& [job, states] : queued_) {
    if (job.gates.size() > most) {
      job.gates = job.gates.subspan(most);
      continue;
    }
    for (ShotState* state : states) {
      state->ready.clear();
      state->is_queued = false;
    }
  }
  std::erase_if(queued_, [](const QueuedJob& queued) { return !queued.states.front()->is_queued; });
}

std::vector<double> ShotEngine::measure_observables(const ShotState& state) {
  for (const auto& observable : observables_) observable->measure(amplitudes(state), false);
  backend_->synchronize();
  std::vector<double> values;
  values.reserve(observables_.size());
  for (const auto& observable : observables_) values.push_back(observable->values().front());
  return values;
}

}  // namespace ketwarp::detail
