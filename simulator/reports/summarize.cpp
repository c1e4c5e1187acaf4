#include <ketwarp/plan.hpp>
#include <ketwarp/shots.hpp>

#include "simulator/placement/watch.hpp"
#include "simulator/prepare/choose_space.hpp"
#include "simulator/prepare/cost_forecast.hpp"
#include "simulator/prepare/prepare.hpp"
#include "simulator/shots/shot_demand.hpp"

namespace ketwarp {
namespace {

using namespace detail;

PlanSummary summarize_state(const Circuit& circuit, const Options& options, const Cluster& cluster) {
  const ReducedCircuit reduced = reduce(circuit, {.sector = SectorJob()}, options);
  const LoweredCircuit& lowered = reduced.lowered;
  SpaceChoice choice = {.reason = [] { return kSpreadSector; }};
  if (cluster.ranks == 1) choice = choose_space(circuit, reduced, {}, demand_of(lowered), options);
  if (choice.sector) return summarize_sector(lowered, choice);
  allow_full_space(options, choice.reason);
  require_indexable(lowered.qubits, options, 1);
  CostForecast forecast(options, demand_of(lowered), cluster);
  forecast.add(lowered, /*from_zero=*/true);
  PlanSummary summary = forecast.summary(lowered.gate_count);
  summary.space_note = choice.reason();
  return summary;
}

PlanSummary summarize_shot(const Circuit& circuit, const Options& options, const Cluster& cluster) {
  const ActiveQubits active = active_in_shots(circuit, {}, options);
  require_indexable(active.size(), options, 1);
  const ShotPaths paths(circuit, std::vector<double>(circuit.parameter_names().size(), 1), {}, active, false);
  const Stretch& stretch = *paths.first();
  CostForecast forecast(options, demand_of_shots(options, stretch, {.qubits = active.size()}), cluster);

  // Each collapse ends a segment, and reads the state once.
  Segment segment;
  const auto end_segment = [&] {
    if (!segment.empty())
      forecast.add({.gate_count = segment.size(), .segment = std::exchange(segment, {})},
                   /*from_zero=*/false);
  };
  CollapseCounter collapses;
  for (const ShotStep& step : stretch.steps) {
    if (const u64 count = collapses.before(step); count != 0) {
      end_segment();
      forecast.add({.passes = count});
    }
    if (step.kind == ShotStep::Kind::gate) segment.push_back(step.gate);
  }
  end_segment();
  PlanSummary summary = forecast.summary(stretch.gates);
  summary.space_note = "the circuit runs shot by shot";
  summary.is_one_shot = true;
  summary.is_partial = stretch.awaits.has_value();
  return summary;
}

}  // namespace

PlanSummary summarize(const Circuit& circuit, const Options& options, const Cluster& cluster) {
  const ProgressWatch watch = watch_progress(options);
  PlanSummary summary =
      (has_final_state(circuit) ? summarize_state : summarize_shot)(circuit, options, cluster);
  summary.qubits = circuit.qubits();
  return summary;
}

}  // namespace ketwarp
