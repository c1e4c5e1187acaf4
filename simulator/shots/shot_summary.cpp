#include "simulator/shots/shot_summary.hpp"

#include <algorithm>
#include <utility>

#include "simulator/shots/trajectories.hpp"

namespace ketwarp::detail {

PlanSummary summarize_shot(const Circuit& circuit, const Options& options) {
  const int qubits = circuit.qubits();
  require_lowerable(qubits, options, 1);
  const ShotPaths paths(circuit, std::vector<double>(circuit.parameter_names().size(), 1), {}, false);
  const Stretch& stretch = *paths.first();
  const Options chosen = choose_backend(options, demand_of_shots(options, stretch, qubits, 1));
  const double bytes = state_bytes(chosen, {.qubits = qubits});
  PlanSummary summary = {.backend = chosen.backend,
                         .qubits = qubits,
                         .gates = stretch.gates,
                         .bytes = bytes < 0x1p64 ? static_cast<u64>(bytes) : UINT64_MAX,
                         .is_one_shot = true,
                         .is_partial = stretch.awaits.has_value()};

  // Each collapse ends a segment, and reads the state once.
  const Site site = {make_backend(chosen), chosen};
  Segment segment;
  const auto end_segment = [&] {
    if (chosen.backend == Backend::reference || segment.empty()) {
      summary.passes += segment.size();
    } else {
      summary.passes += plan_segment(segment, request_for(site, {}, qubits, 1)).program->steps.size();
    }
    segment.clear();
  };
  CollapseCounter collapses;
  for (const ShotStep& step : stretch.steps) {
    if (const int count = collapses.before(step); count != 0) {
      end_segment();
      summary.passes += count;
    }
    if (step.kind == ShotStep::Kind::gate) segment.push_back(step.gate);
  }
  end_segment();
  summary.estimated_seconds = (static_cast<double>(summary.gates) * seconds_per_gate(chosen, qubits)) +
                              (static_cast<double>(summary.passes) * seconds_per_pass(chosen, qubits));
  return summary;
}

}  // namespace ketwarp::detail
