#include <ketwarp/plan.hpp>

#include <ketwarp/error.hpp>
#include <ketwarp/shots.hpp>

#include "simulator/running/alive.hpp"
#include "simulator/running/placement.hpp"
#include "simulator/running/plan_impl.hpp"
#include "simulator/running/projection.hpp"
#include "simulator/running/watch.hpp"
#include "simulator/shots/shot_summary.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// A plan is made to be reused; how often is not known.
constexpr double kExpectedRuns = 100;

Demand demand_of(const LoweredCircuit& circuit, double runs) {
  return {.qubits = circuit.qubits, .gates = gates_in(circuit.segment), .runs = runs};
}

}  // namespace

PlanSummary summarize(const Circuit& circuit, const Options& options, const Cluster& cluster) {
  const ProgressWatch watch = watch_progress(options);
  if (!has_final_state(circuit)) return summarize_shot(circuit, options, cluster);
  const LoweredCircuit lowered = lower_for(circuit, options, 1);
  Projection projection(options, demand_of(lowered, 1), cluster);
  if (projection.has_plans()) {
    PlanRequest request = projection.request(lowered.angles.size());
    request.only_from_zero = true;
    projection.add(plan_segment(lowered.segment, request));
  } else {
    projection.add_passes(lowered.gate_count);
  }
  return projection.summary(lowered.gate_count);
}

void Plan::Impl::prepare(const LoweredCircuit& lowered, const Options& chosen) {
  if (chosen.backend == Backend::reference) {
    runner.reset();
  } else {
    const Site site{make_backend(chosen), chosen};
    PlannedCircuit plan =
        plan_segment(lowered.segment, request_for(site, lowered, lowered.qubits, kExpectedRuns));
    Runner prepared(site, std::move(plan), lowered);
    runner.emplace(std::move(prepared));
  }
  options = chosen;
  Projection projection(chosen, demand_of(lowered, 1));
  runner ? projection.add(runner->plan()) : projection.add_passes(lowered.gate_count);
  summary = projection.summary(lowered.gate_count);
}

Plan::Plan(const Circuit& circuit, const Options& options)
    : impl_(std::make_unique<Impl>(Impl{circuit, options.backend == Backend::automatic})) {
  const ProgressWatch watch = watch_progress(options);
  const LoweredCircuit lowered = lower_for(circuit, options, 1);
  impl_->prepare(lowered, choose_backend(options, demand_of(lowered, kExpectedRuns)));
}

Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

PlanSummary Plan::summary() const { return alive(impl_, "plan").summary; }

std::vector<std::string> Plan::warnings() const {
  const Impl& plan = alive(impl_, "plan");
  return plan.runner ? plan.runner->warnings() : std::vector<std::string>{};
}

}  // namespace ketwarp
