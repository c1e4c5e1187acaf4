#include <ketwarp/plan.hpp>

#include <algorithm>

#include <ketwarp/error.hpp>
#include <ketwarp/shots.hpp>

#include "simulator/running/alive.hpp"
#include "simulator/running/placement.hpp"
#include "simulator/running/plan_impl.hpp"
#include "simulator/running/watch.hpp"
#include "simulator/shots/shot_summary.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// A plan is made to be reused; how often is not known.
constexpr double kExpectedRuns = 100;

Demand demand_of(const LoweredCircuit& circuit, double runs) {
  return {.qubits = circuit.qubits, .gates = static_cast<double>(circuit.gate_count), .runs = runs};
}

// Without a program, as for the reference, each gate is a pass.
PlanSummary describe_plan(const LoweredCircuit& circuit, const Options& options, const Program* program) {
  PlanSummary summary{.backend = options.backend, .qubits = circuit.qubits, .gates = circuit.gate_count};
  const double bytes = state_bytes(options, demand_of(circuit, 1));
  summary.bytes = bytes < 0x1p64 ? static_cast<std::uint64_t>(bytes) : UINT64_MAX;
  summary.passes = circuit.gate_count;
  summary.estimated_seconds = static_cast<double>(summary.gates) * seconds_per_gate(options, circuit.qubits);
  if (program == nullptr) return summary;
  summary.bytes += std::min(table_bytes(*program), UINT64_MAX - summary.bytes);
  summary.passes = program->steps.size();
  summary.estimated_seconds +=
      static_cast<double>(summary.passes) * seconds_per_pass(options, circuit.qubits);
  return summary;
}

}  // namespace

PlanSummary summarize(const Circuit& circuit, const Options& options) {
  const ProgressWatch watch = watch_progress(options);
  if (!has_final_state(circuit)) return summarize_shot(circuit, options);
  const LoweredCircuit lowered = lower_for(circuit, options, 1);
  const Options chosen = choose_backend(options, demand_of(lowered, 1));
  if (chosen.backend == Backend::reference) return describe_plan(lowered, chosen, nullptr);
  PlanRequest request = request_for({make_backend(chosen), chosen}, lowered, lowered.qubits, 1);
  request.only_from_zero = true;
  return describe_plan(lowered, chosen, plan_segment(lowered.segment, request).program.get());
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
  summary = describe_plan(lowered, chosen, runner ? runner->plan().program.get() : nullptr);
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
