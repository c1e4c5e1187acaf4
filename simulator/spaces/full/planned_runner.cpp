#include "simulator/spaces/full/planned_runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulator/placement/watch.hpp"
#include "simulator/spaces/full/spread/spread_backend.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kSecondsBetweenReports = 0.02;

// The way back works on two vectors and takes overlaps.
constexpr double kBackwardCost = 2.5;

// Compiling starts once the runs so far, or a first run alone, take this long. A first run must be long
// enough for its own compiled passes to repay the wait for the compiler to stop, and so must the runs that
// are still expected.
constexpr double kSecondsToStop = 1;
constexpr double kMostOverrun = 3;
constexpr double kReusedSeconds = 0.05;
constexpr double kLongRunSeconds = 3;
constexpr double kSecondsForEachStep = 0.01;

}  // namespace

PlanRequest request_for(const Placement& placement, const LoweredCircuit& circuit, int qubits,
                        const LoadRequest& request) {
  const int stored = stored_qubits(placement.options, qubits);
  const int weighed = request.rows ? stored + batch_bits(*request.rows) : qubits;
  const auto tile_shape = [backend = placement.backend, rows = request.rows](int size) {
    return rows ? backend->batch_tile_shape(size, *rows) : backend->tile_shape(size);
  };
  return {.entry = request.entry.value_or(Layout::natural(stored)),
          .share = share_of(placement.options),
          .tile_shape = tile_shape,
          .dtype = placement.backend->dtype(),
          .angle_count = circuit.angles.size(),
          .only_from_zero = request.from_zero,
          .global_phase = request.global_phase,
          .backward = request.backward,
          .exit = request.exit,
          .seconds_per_pass = request.runs * planning_seconds_per_pass(placement.options, weighed)};
}

RunCost cost_of(const PlannedCircuit& plan) {
  RunCost cost = {plan.forward_steps, table_bytes(*plan.program), plan.forward_exchanges.size()};
  for (const Exchange& exchange : plan.forward_exchanges)
    cost.shares_sent += 1 - std::ldexp(1, -static_cast<int>(exchange.trades.size()));
  return cost;
}

std::unique_ptr<PlannedRunner> plan_circuit(Placement placement, const LoweredCircuit& circuit, int qubits,
                                            const LoadRequest& request) {
  Options& options = placement.options;
  if (request.only_moves_data) {
    options.compilation = Compilation::never;
    options.progress = nullptr;
  }
  const Demand demand{.qubits = qubits, .vectors = request.backward ? 2 : 1};
  if (request.rows) require_memory(options, demand);
  PlannedCircuit plan = plan_segment(circuit.segment, request_for(placement, circuit, qubits, request));
  u32 capacity = request.capacity;
  if (request.rows) {
    const u64 tables = table_bytes(*plan.program);
    require_memory(options, demand, tables);
    capacity =
        capacity_for(placement, *request.rows, state_bytes(options, demand) + static_cast<double>(tables),
                     request.other_vectors * amplitude_bytes(options, qubits));
  }
  return std::make_unique<PlannedRunner>(std::move(placement), std::move(plan), circuit, capacity,
                                         request.runs);
}

PlannedRunner::PlannedRunner(Placement where, PlannedCircuit plan, const LoweredCircuit& circuit,
                             u32 capacity, double runs)
    : CircuitRunner(std::move(where), circuit, capacity),
      plan_(std::move(plan)),
      angles_(capacity, circuit.angles),
      angle_derivatives_(circuit.angles.size()),
      gate_seconds_(static_cast<double>(circuit.gate_count) *
                    seconds_per_gate(placement().options, plan_.entry.qubits + batch_bits(capacity))),
      pass_seconds_(seconds_per_pass(placement().options, plan_.entry.qubits + batch_bits(capacity))),
      loaded_(placement().backend->load(plan_.program, capacity)),
      expected_runs_(runs) {
  if (placement().options.backend != Backend::gpu) return;
  if (placement().options.compilation == Compilation::always) {
    loaded_->compile_now();
    tier_ = Tier::compiled;
  }
  if (placement().options.compilation == Compilation::automatic) tier_ = Tier::waiting;
}

double PlannedRunner::estimated_seconds(bool backward) const {
  const double forward = gate_seconds_ + (static_cast<double>(plan_.forward_steps) * pass_seconds_);
  return backward ? forward * (1 + kBackwardCost) : forward;
}

bool PlannedRunner::is_long(bool backward) const {
  return estimated_seconds(backward) > 2 * kSecondsBetweenReports;
}

void PlannedRunner::set_parameters(std::span<const double> parameters, u32 member) {
  const std::size_t count = angles_[member].size();
  angles_[member].evaluate(parameters, loaded_->angles().subspan(member * count, count));
}

void PlannedRunner::run(const Amplitudes& states, bool from_zero) {
  count_run(false);
  run_forward(states, from_zero);
}

bool PlannedRunner::count_run(bool backward) {
  if (tier_ == Tier::waiting) {
    const double enough = std::max(seconds_so_far_ == 0 ? kLongRunSeconds : kReusedSeconds,
                                   kSecondsForEachStep * static_cast<double>(plan_.program->steps.size()));
    seconds_so_far_ += estimated_seconds(backward);
    const bool ends_soon = ++runs_so_far_ <= kMostOverrun * expected_runs_ &&
                           expected_runs_ * estimated_seconds(backward) < kSecondsToStop;
    if (seconds_so_far_ < enough || ends_soon) return false;
    loaded_->compile_in_background();
    tier_ = Tier::compiling;
  }
  if (tier_ != Tier::compiling || !loaded_->adopt_compiled()) return false;
  tier_ = Tier::compiled;
  return true;
}

bool PlannedRunner::first_step_makes_zero() const {
  const std::vector<Exchange>& exchanges = plan_.forward_exchanges;
  return plan_.forward_steps != 0 && std::holds_alternative<Pass>(plan_.program->steps.front().work) &&
         share_of(placement().options).rank == 0 && (exchanges.empty() || exchanges.front().before_step != 0);
}

void PlannedRunner::run_forward(const Amplitudes& state, bool from_zero, bool then_backward) {
  bind(state.batch);
  if (from_zero && !first_step_makes_zero()) {
    placement().backend->set_zero(state);
    from_zero = false;
  }
  if (!is_spread(placement().options))
    return run_steps(0, plan_.forward_steps, state, from_zero, then_backward);
  run_legs(Half::forward, state, from_zero, then_backward);
}

void PlannedRunner::pull_back(const Array& pair, std::span<double> gradient) {
  const std::int64_t members = pair.size() / (2 * pair.extent(-1));
  bind(static_cast<u32>(members));
  run_backward(members_of(pair.reshape({members, 2, pair.extent(-1)}), 0, static_cast<u32>(members)));
  placement().backend->synchronize();
  const std::size_t length = gradient.size() / members;
  for (u32 member = 0; member < members; ++member)
    read_gradient(gradient.subspan(member * length, length), member);
}

void PlannedRunner::run_backward(const Amplitudes& state) {
  if (is_spread(placement().options)) return run_legs(Half::backward, state, false, true);
  run_steps(plan_.forward_steps, plan_.program->steps.size(), state, false, true);
}

// Ranks differ in their steps, so only the end of a leg tells them whether one has failed or cancelled.
void PlannedRunner::run_legs(Half half, const Amplitudes& state, bool from_zero, bool backward) {
  const bool goes_forward = half == Half::forward;
  std::size_t first = goes_forward ? 0 : plan_.forward_steps;
  Amplitudes traded = state;
  if (!goes_forward) ++traded.qubits;
  const auto run_up_to = [&](std::size_t step) {
    on_every_share(placement().options, [&] {
      run_steps(std::exchange(first, step), step, state, std::exchange(from_zero, false), backward);
      placement().backend->synchronize();
    });
  };
  for (const Exchange& exchange : goes_forward ? plan_.forward_exchanges : plan_.backward_exchanges) {
    run_up_to(exchange.before_step);
    exchange_bits(*placement().backend, *placement().options.communicator, exchange.trades, traded);
  }
  run_up_to(goes_forward ? plan_.forward_steps : plan_.program->steps.size());
}

void PlannedRunner::run_steps(std::size_t first, std::size_t end, const Amplitudes& state, bool from_zero,
                              bool backward) {
  const auto total = static_cast<double>(backward ? plan_.program->steps.size() : plan_.forward_steps);
  const bool pauses = is_long(backward) && (placement().options.progress || tier_ == Tier::compiling);
  if (first == 0 || first == plan_.forward_steps) unreported_seconds_ = 0;
  for (std::size_t step = first; step < end; ++step) {
    loaded_->run_step(step, state, from_zero && step == first);
    unreported_seconds_ += estimated_seconds(backward) / total;
    if (!pauses || unreported_seconds_ < kSecondsBetweenReports) continue;
    unreported_seconds_ = 0;
    if (tier_ == Tier::compiling) loaded_->adopt_compiled();
    placement().backend->synchronize();
    ask_progress(placement().options.progress, progress_at(static_cast<double>(step + 1) / total));
  }
}

void PlannedRunner::read_gradient(std::span<double> gradient, u32 member) {
  const std::span<const double> overlaps = loaded_->overlaps().subspan(member * plan_.derivatives.size());
  std::ranges::fill(angle_derivatives_, 0.0);
  for (std::size_t i = 0; i < plan_.derivatives.size(); ++i) {
    angle_derivatives_[plan_.derivatives[i].slot] += plan_.derivatives[i].factor * overlaps[i];
  }
  sum_over_shares(placement().options, angle_derivatives_);
  angles_[member].pull_back(angle_derivatives_, gradient);
}

}  // namespace ketwarp::detail
