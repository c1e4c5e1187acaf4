#include "simulator/shots/shot_summary.hpp"

#include "simulator/running/projection.hpp"
#include "simulator/shots/shot_demand.hpp"

namespace ketwarp::detail {

PlanSummary summarize_shot(const Circuit& circuit, const Options& options, const Cluster& cluster) {
  const int qubits = circuit.qubits();
  require_lowerable(qubits, options, 1);
  const ShotPaths paths(circuit, std::vector<double>(circuit.parameter_names().size(), 1), {}, false);
  const Stretch& stretch = *paths.first();
  Projection projection(options, demand_of_shots(options, stretch, {.qubits = qubits}), cluster);

  // Each collapse ends a segment, and reads the state once.
  Segment segment;
  const auto end_segment = [&] {
    if (!projection.has_plans() || segment.empty()) {
      projection.add_passes(segment.size());
    } else {
      PlanRequest request = projection.request(0);
      // The way back to natural order is small beside a segment, unless it takes an exchange.
      if (projection.is_spread()) request.exit = request.entry;
      projection.add(plan_segment(segment, request));
    }
    segment.clear();
  };
  CollapseCounter collapses;
  for (const ShotStep& step : stretch.steps) {
    if (const int count = collapses.before(step); count != 0) {
      end_segment();
      projection.add_passes(count);
    }
    if (step.kind == ShotStep::Kind::gate) segment.push_back(step.gate);
  }
  end_segment();
  PlanSummary summary = projection.summary(stretch.gates);
  summary.is_one_shot = true;
  summary.is_partial = stretch.awaits.has_value();
  return summary;
}

}  // namespace ketwarp::detail
