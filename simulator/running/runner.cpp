#include "simulator/running/runner.hpp"

#include <algorithm>
#include <utility>

#include "linalg/interruption.hpp"
#include "simulator/running/placement.hpp"
#include "simulator/spread/spread_backend.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kSecondsBetweenReports = 0.02;

// The way back works on two vectors and takes overlaps.
constexpr double kBackwardCost = 2.5;

// Compiling starts once the runs so far, or a first run alone, take this long. A first run must be long
// enough for its own compiled passes to repay the wait, of up to a second, for the compiler to stop.
constexpr double kReusedSeconds = 0.05;
constexpr double kLongRunSeconds = 3;
constexpr double kSecondsForEachStep = 0.01;

}  // namespace

void report_progress(const Options& options, double done) {
  on_every_share(options, [&] { ask_progress(options.progress, done); });
}

PlanRequest request_for(const Site& site, const LoweredCircuit& circuit, int qubits, double runs) {
  return {.entry = Layout::natural(stored_qubits(site.options, qubits)),
          .share = share_of(site.options),
          .tile_shape = [backend = site.backend](int size) { return backend->tile_shape(size); },
          .dtype = site.backend->dtype(),
          .angle_count = circuit.angles.size(),
          .seconds_per_pass = runs * planning_seconds_per_pass(site.options, qubits)};
}

Runner::Runner(Site site, PlannedCircuit plan, const LoweredCircuit& circuit, u32 batch)
    : site_(std::move(site)),
      plan_(std::move(plan)),
      angles_(batch, circuit.angles),
      angle_derivatives_(circuit.angles.size()),
      resets_qubits_(circuit.reset_qubits != 0),
      gate_seconds_(static_cast<double>(circuit.gate_count) *
                    seconds_per_gate(site_.options, plan_.entry.qubits + batch_bits(batch))),
      pass_seconds_(seconds_per_pass(site_.options, plan_.entry.qubits + batch_bits(batch))),
      loaded_(site_.backend->load(plan_.program, batch)) {
  if (site_.options.backend != Backend::gpu) return;
  if (site_.options.compilation == Compilation::always) {
    loaded_->compile_now();
    tier_ = Tier::compiled;
  }
  if (site_.options.compilation == Compilation::automatic) tier_ = Tier::waiting;
}

double Runner::estimated_seconds(bool backward) const {
  const double forward = gate_seconds_ + (static_cast<double>(plan_.forward_steps) * pass_seconds_);
  return backward ? forward * (1 + kBackwardCost) : forward;
}

bool Runner::is_long(bool backward) const { return estimated_seconds(backward) > 2 * kSecondsBetweenReports; }

void Runner::set_parameters(std::span<const double> parameters, u32 member) {
  const std::size_t count = angles_[member].size();
  angles_[member].evaluate(parameters, loaded_->angles().subspan(member * count, count));
}

void Runner::set_angles(std::span<const double> angles) {
  std::ranges::copy(angles, loaded_->angles().begin());
}

void Runner::in_turns(std::size_t rows, const std::function<void(std::size_t, u32)>& work) {
  const std::size_t turns = (rows + capacity() - 1) / capacity();
  turn_count_ = static_cast<double>(std::max<std::size_t>(turns, 1));
  for (std::size_t turn = 0; turn < turns; ++turn) {
    turns_done_ = static_cast<double>(turn);
    if (turn != 0) report_progress(site_.options, turns_done_ / turn_count_);
    const std::size_t first = turn * capacity();
    work(first, static_cast<u32>(std::min<std::size_t>(capacity(), rows - first)));
  }
}

bool Runner::count_run(bool backward) {
  if (tier_ == Tier::waiting) {
    const double enough = std::max(seconds_so_far_ == 0 ? kLongRunSeconds : kReusedSeconds,
                                   kSecondsForEachStep * static_cast<double>(plan_.program->steps.size()));
    seconds_so_far_ += estimated_seconds(backward);
    if (seconds_so_far_ < enough) return false;
    loaded_->compile_in_background();
    tier_ = Tier::compiling;
  }
  if (tier_ != Tier::compiling || !loaded_->adopt_compiled()) return false;
  tier_ = Tier::compiled;
  return true;
}

bool Runner::first_step_makes_zero() const {
  const std::vector<Exchange>& exchanges = plan_.forward_exchanges;
  return plan_.forward_steps != 0 && std::holds_alternative<Pass>(plan_.program->steps.front().work) &&
         share_of(site_.options).rank == 0 && (exchanges.empty() || exchanges.front().before_step != 0);
}

void Runner::run_forward(const Amplitudes& state, bool from_zero, bool then_backward) {
  bind(state.batch);
  if (from_zero && !first_step_makes_zero()) {
    site_.backend->set_zero(state);
    from_zero = false;
  }
  if (!is_spread(site_.options)) return run_steps(0, plan_.forward_steps, state, from_zero, then_backward);
  run_legs(Half::forward, state, from_zero, then_backward);
}

void Runner::run_backward(const Amplitudes& state) {
  if (is_spread(site_.options)) return run_legs(Half::backward, state, false, true);
  run_steps(plan_.forward_steps, plan_.program->steps.size(), state, false, true);
}

// Ranks differ in their steps, so only the end of a leg tells them whether one has failed or cancelled.
void Runner::run_legs(Half half, const Amplitudes& state, bool from_zero, bool backward) {
  const bool goes_forward = half == Half::forward;
  std::size_t first = goes_forward ? 0 : plan_.forward_steps;
  Amplitudes traded = state;
  if (!goes_forward) ++traded.qubits;
  const auto run_up_to = [&](std::size_t step) {
    on_every_share(site_.options, [&] {
      run_steps(std::exchange(first, step), step, state, std::exchange(from_zero, false), backward);
      site_.backend->synchronize();
    });
  };
  for (const Exchange& exchange : goes_forward ? plan_.forward_exchanges : plan_.backward_exchanges) {
    run_up_to(exchange.before_step);
    exchange_bits(*site_.backend, *site_.options.communicator, exchange.trades, traded);
  }
  run_up_to(goes_forward ? plan_.forward_steps : plan_.program->steps.size());
}

void Runner::run_steps(std::size_t first, std::size_t end, const Amplitudes& state, bool from_zero,
                       bool backward) {
  const auto total = static_cast<double>(backward ? plan_.program->steps.size() : plan_.forward_steps);
  const bool pauses = is_long(backward) && (site_.options.progress || tier_ == Tier::compiling);
  if (first == 0 || first == plan_.forward_steps) unreported_seconds_ = 0;
  for (std::size_t step = first; step < end; ++step) {
    loaded_->run_step(step, state, from_zero && step == first);
    unreported_seconds_ += estimated_seconds(backward) / total;
    if (!pauses || unreported_seconds_ < kSecondsBetweenReports) continue;
    unreported_seconds_ = 0;
    if (tier_ == Tier::compiling) loaded_->adopt_compiled();
    site_.backend->synchronize();
    ask_progress(site_.options.progress,
                 (turns_done_ + (static_cast<double>(step + 1) / total)) / turn_count_);
  }
}

void Runner::read_gradient(std::span<double> gradient, u32 member) {
  const std::span<const double> overlaps = loaded_->overlaps().subspan(member * plan_.derivatives.size());
  std::ranges::fill(angle_derivatives_, 0.0);
  for (std::size_t i = 0; i < plan_.derivatives.size(); ++i) {
    angle_derivatives_[plan_.derivatives[i].slot] += plan_.derivatives[i].factor * overlaps[i];
  }
  sum_over_shares(site_.options, angle_derivatives_);
  angles_[member].pull_back(angle_derivatives_, gradient);
}

}  // namespace ketwarp::detail
