#include <ketwarp/plan.hpp>

#include "linalg/runtime/alive.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/prepare/cost_forecast.hpp"
#include "simulator/prepare/prepare.hpp"
#include "simulator/states/plan_impl.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// A plan is made to be reused; how often is not known.
constexpr double kExpectedRuns = 100;

Demand reused(const ReducedCircuit& /*circuit*/, Demand demand) {
  demand.runs = kExpectedRuns;
  return demand;
}

}  // namespace

void Plan::Impl::load(ReducedCircuit reduced, const Options& where) {
  Options full = where;
  full.space = Space::full;
  require_indexable(reduced.lowered.qubits, full, 1);
  const PreparedCircuit prepared = place(circuit, std::move(reduced), {.demand = reused}, full);
  runner = prepared.space->load_circuit(prepared.lowered, {.runs = kExpectedRuns});
  CostForecast forecast(prepared.space->options(), demand_of(prepared.lowered));
  forecast.add(runner->cost());
  summary = forecast.summary(prepared.lowered.gate_count);
  const Space asked = where.space;
  options = prepared.space->options();
  options.space = asked;
}

Plan::Plan(const Circuit& circuit, const Options& options)
    : impl_(std::make_unique<Impl>(Impl{circuit, options, options.backend == Backend::automatic})) {
  const ProgressWatch watch = watch_progress(options);
  const SectorJob job = {.may_widen = true};
  ReducedCircuit reduced = reduce(circuit, {.needs_all_qubits = true, .sector = job}, options);
  const SpaceChoice choice =
      choose_space(circuit, reduced, job, reused(reduced, demand_of(reduced.lowered)), options);
  // A circuit that leaves |0...0> alone is meant for other states.
  if (choice.sector &&
      (choice.sector->size() > 1 || options.space == Space::sector || circuit.qubits() > kMaxFullQubits)) {
    impl_->summary = summarize_sector(reduced.lowered, choice);
    impl_->options.backend = choice.options.backend;
    return;
  }
  impl_->load(std::move(reduced), options);
}

Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

PlanSummary Plan::summary() const { return alive(impl_, "plan").summary; }
std::vector<std::string> Plan::warnings() const {
  const Impl& self = alive(impl_, "plan");
  return self.runner ? self.runner->warnings() : std::vector<std::string>();
}

}  // namespace ketwarp
