#include <ketwarp/plan.hpp>

#include "linalg/runtime/alive.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/prepare/cost_forecast.hpp"
#include "simulator/prepare/prepare.hpp"
#include "simulator/states/plan_impl.hpp"

namespace ketwarp {

using namespace detail;

void Plan::Impl::load(const Options& where) {
  // A plan is made to be reused; how often is not known.
  constexpr double kExpectedRuns = 100;
  const auto reused = [](const ReducedCircuit& /*circuit*/, Demand demand) {
    demand.runs = kExpectedRuns;
    return demand;
  };
  const PreparedCircuit prepared = prepare(circuit, {.needs_all_qubits = true, .demand = reused}, where);
  runner = prepared.space->load_circuit(prepared.lowered, {.runs = kExpectedRuns});
  CostForecast forecast(options(), demand_of(prepared.lowered));
  forecast.add(runner->cost());
  summary = forecast.summary(prepared.lowered.gate_count);
}

Plan::Plan(const Circuit& circuit, const Options& options)
    : impl_(std::make_unique<Impl>(Impl{circuit, options.backend == Backend::automatic})) {
  const ProgressWatch watch = watch_progress(options);
  impl_->load(options);
}

Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

PlanSummary Plan::summary() const { return alive(impl_, "plan").summary; }
std::vector<std::string> Plan::warnings() const { return alive(impl_, "plan").runner->warnings(); }

}  // namespace ketwarp
