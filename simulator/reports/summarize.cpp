#include <ketwarp/plan.hpp>
#include <ketwarp/shots.hpp>

#include "simulator/placement/watch.hpp"
#include "simulator/prepare/choose_space.hpp"
#include "simulator/prepare/cost_forecast.hpp"
#include "simulator/prepare/prepare.hpp"
#include "simulator/shots/shot_demand.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/wide/separate_states.hpp"
#include "simulator/wide/shot_parts.hpp"

namespace ketwarp {
namespace {

using namespace detail;

PlanSummary summarize_state(const Circuit& circuit, const ReducedCircuit& reduced, const Options& options,
                            const Cluster& cluster) {
  const LoweredCircuit& lowered = reduced.lowered;
  SpaceChoice choice = {.reason = [] { return kSpreadSector; }};
  if (cluster.ranks == 1) choice = choose_space(circuit, reduced, {}, demand_of(lowered), options);
  if (choice.sector) return summarize_sector(lowered, choice);
  allow_full_space(options, choice.reason);
  require_indexable(lowered.qubits, options, 1);
  CostForecast forecast(options, demand_of(lowered), cluster);
  forecast.add(lowered, /*from_zero=*/true);
  PlanSummary summary = forecast.summary(lowered.gate_count);
  // The reason names a gate by its place in the whole circuit.
  if (reduced.active.circuit_qubits() == circuit.qubits()) summary.space_note = choice.reason();
  return summary;
}

// A plan holds for any values.
std::vector<double> some_parameters(const Circuit& circuit) {
  return std::vector<double>(circuit.parameter_names().size(), 1);
}

PlanSummary summarize_shot(const ShotPaths& paths, int qubits, const Options& options,
                           const Cluster& cluster) {
  const Stretch& stretch = *paths.first();
  CostForecast forecast(options, demand_of_shots(options, stretch, {.qubits = qubits}), cluster);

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

constexpr const char* kNoPiece = "no qubit leaves its basis state";

std::optional<PlanSummary> summarize_shot_parts(const Circuit& circuit, const ShotRequest& request,
                                                const Options& options) {
  const std::vector<double> parameters = some_parameters(circuit);
  const std::optional<ShotParts> found =
      (request.observables.empty() ? ShotParts::if_narrower : ShotParts::cones_if_cheaper)(
          circuit, parameters, request, options);
  if (!found) return std::nullopt;
  const auto summarize_part = [&](const ShotPart& part) {
    PlanSummary own;
    for_region(ShotParts::name_of(part), part.qubits.size(), [&] {
      require_indexable(static_cast<int>(part.qubits.size()), options, 1);
      ShotProgram program = found->program_of(part);
      const int qubits = program.active.size();
      own = summarize_shot(ShotPaths(circuit, parameters, std::move(program), false), qubits, options, {});
    });
    return own;
  };
  const std::span<const ShotPart> parts = found->parts();
  const ShotPart widest = parts.empty() ? ShotPart() : parts.front();
  PlanSummary summary = summarize_part(widest);
  for (const ShotPart& part : parts.subspan(parts.empty() ? 0 : 1)) {
    const PlanSummary own = summarize_part(part);
    summary.estimated_seconds += own.estimated_seconds;
    summary.is_partial = summary.is_partial || own.is_partial;
  }
  summary.active_qubits = found->qubits_in_use();
  summary.gates = found->gate_count();
  summary.parts = parts.size();
  if (!request.observables.empty()) summary.cones = parts.size();
  summary.widest_qubits = static_cast<int>(widest.qubits.size());
  summary.widest = parts.empty() ? kNoPiece : ShotParts::name_of(widest);
  return summary;
}

PlanSummary summarize_widest(const Circuit& circuit, const Reduction& reduction, const PiecePlace& place,
                             LoweredCircuit widest, const std::string& name) {
  const int qubits = widest.qubits;
  PlanSummary summary;
  for_region(name, qubits, [&] {
    widest.events.clear();
    summary = summarize_state(circuit, {ActiveQubits(qubits), std::move(widest)}, place.options, {});
  });
  if (summary.space == Space::full) summary.space_note = "the circuit runs in pieces";
  summary.active_qubits = reduction.qubits_in_use();
  summary.gates = reduction.gate_count();
  summary.estimated_seconds = place.seconds;
  summary.widest_qubits = qubits;
  summary.widest = name;
  return summary;
}

std::optional<PlanSummary> summarize_pieces(const Circuit& circuit, std::span<const PauliSum> observables,
                                            const NoiseModel& noise, const Options& options) {
  const bool is_noisy = has_channels(circuit, noise);
  const WideJob job = {.noise = is_noisy ? &noise : nullptr, .has_trajectories = is_noisy};
  if ((observables.empty() && !has_final_state(circuit, {.noise = noise})) ||
      (!has_final_state(circuit) && is_dynamic(circuit)))
    return summarize_shot_parts(
        circuit, {.observables = {observables.begin(), observables.end()}, .noise = noise}, options);
  if (!Reduction::may_pay(circuit.qubits(), job, options)) return std::nullopt;
  const std::optional<Reduction> reduction = Reduction::of(circuit, job, options);
  if (!reduction) return std::nullopt;
  if (!observables.empty()) {
    const std::optional<PlacedPieces> found = reduction->for_observables(observables);
    if (!found) return std::nullopt;
    const Piece widest = found->pieces.empty() ? Piece{.name = kNoPiece} : found->pieces.front();
    PlanSummary summary = summarize_widest(circuit, *reduction, *found, widest.circuit, widest.name);
    summary.parts = found->parts;
    summary.cones = found->cones;
    return summary;
  }
  const std::optional<PlacedParts> found = reduction->for_samples(measured_in(FinalKeys(circuit)));
  if (!found) return std::nullopt;
  const Region widest = found->parts.empty() ? Region() : found->parts.front();
  std::vector<ShotStep> steps;
  for_each_step(reduction->circuit(), widest, [&](ShotStep step) { steps.push_back(std::move(step)); });
  LoweredCircuit lowered = circuit_of(steps, static_cast<int>(widest.qubits.size()));
  lowered.angles = reduction->circuit().angles;
  PlanSummary summary = summarize_widest(circuit, *reduction, *found, std::move(lowered),
                                         widest.qubits.empty() ? kNoPiece : name_of_part(widest));
  summary.parts = found->parts.size();
  return summary;
}

PlanSummary summarize_whole(const Circuit& circuit, const NoiseModel& noise, const Options& options,
                            const Cluster& cluster) {
  if (has_final_state(circuit, {.noise = noise}))
    return summarize_state(circuit, reduce(circuit, {.sector = SectorJob()}, options), options, cluster);
  const ActiveQubits active =
      active_in_shots(circuit, noise, std::vector<bool>(circuit.qubits(), true), options);
  require_indexable(active.size(), options, 1);
  return summarize_shot(ShotPaths(circuit, some_parameters(circuit), noise, active, false), active.size(),
                        options, cluster);
}

}  // namespace

PlanSummary summarize(const Circuit& circuit, const Options& options, const Cluster& cluster) {
  return summarize(circuit, options, cluster, {});
}

PlanSummary summarize(const Circuit& circuit, const Options& options, const Cluster& cluster,
                      std::span<const PauliSum> observables, const NoiseModel& noise) {
  const ProgressWatch watch = watch_progress(options);
  for (const PauliSum& observable : observables) check_observable(observable, circuit.qubits());
  std::optional<PlanSummary> pieces =
      cluster.ranks == 1 ? summarize_pieces(circuit, observables, noise, options) : std::nullopt;
  PlanSummary summary = pieces ? std::move(*pieces) : summarize_whole(circuit, noise, options, cluster);
  summary.qubits = circuit.qubits();
  return summary;
}

}  // namespace ketwarp
