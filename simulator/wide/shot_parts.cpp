#include "simulator/wide/shot_parts.hpp"

#include <algorithm>
#include <utility>

#include "circuits/expansion/outline.hpp"
#include "simulator/reductions/known_bits.hpp"
#include "simulator/reductions/parity_rotations.hpp"
#include "simulator/reductions/reduction.hpp"
#include "simulator/shots/whole_shots.hpp"

namespace ketwarp::detail {

std::optional<ShotParts> ShotParts::widened(const Circuit& circuit, std::span<const double> parameters,
                                            const NoiseModel& noise, ShotsFor purpose) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  auto attached = std::make_shared<AttachedNoise>(noise, tree);
  std::optional<ShotCircuit> found = widen_shots(tree, parameters, *attached, purpose);
  if (!found) return std::nullopt;
  return ShotParts(tree, std::move(attached), std::move(*found));
}

std::optional<ShotParts> ShotParts::of(const Circuit& circuit, std::span<const double> parameters,
                                       const NoiseModel& noise) {
  std::optional<ShotParts> found = widened(circuit, parameters, noise, ShotsFor::counts);
  if (found) found->split_counts();
  return found;
}

std::optional<ShotParts> ShotParts::if_narrower(const Circuit& circuit, std::span<const double> parameters,
                                                const ShotRequest& request, const Options& options) {
  const WideJob job = {.is_density = request.method == NoiseMethod::density};
  if (request.initial_state || !Reduction::may_pay(circuit.qubits(), job, options)) return std::nullopt;
  if (!job.is_density && has_final_state(circuit, request)) return std::nullopt;
  const std::vector<bool> is_read(circuit.qubits(), !counts_show_registers(CircuitAccess::tree(circuit)));
  const int in_use = active_in_shots(circuit, request.noise, is_read, options).size();
  if (!Reduction::may_pay(in_use, job, options)) return std::nullopt;
  std::optional<ShotParts> found = of(circuit, parameters, request.noise);
  if (!found || (!found->parts_.empty() && std::ssize(found->parts_.front().qubits) >= in_use))
    return std::nullopt;
  found->qubits_in_use_ = in_use;
  return found;
}

std::optional<ShotParts> ShotParts::cones_of(const Circuit& circuit, std::span<const double> parameters,
                                             const ShotRequest& request, int whole_qubits) {
  std::optional<ShotParts> found = widened(circuit, parameters, request.noise, ShotsFor::values);
  if (!found) return std::nullopt;
  std::optional<ShotCones> cones = find_shot_cones(found->circuit_, request.observables, whole_qubits);
  if (!cones) return std::nullopt;
  found->parts_ = std::move(cones->parts);
  found->sums_ = std::move(cones->sums);
  found->qubits_in_use_ = whole_qubits;
  found->pass_over_the_rest();
  return found;
}

std::optional<ShotParts> ShotParts::cones_if_cheaper(const Circuit& circuit,
                                                     std::span<const double> parameters,
                                                     const ShotRequest& request, const Options& options) {
  const bool is_density = request.method == NoiseMethod::density;
  const WideJob job = {.is_density = is_density, .has_trajectories = !is_density};
  if (request.observables.empty() || request.initial_state ||
      !Reduction::may_pay(circuit.qubits(), job, options) || !is_dynamic(circuit))
    return std::nullopt;
  const int in_use =
      active_in_shots(circuit, request.noise, observed_by(request.observables, circuit), options).size();
  if (!Reduction::may_pay(in_use, job, options)) return std::nullopt;
  return cones_of(circuit, parameters, request, in_use);
}

ShotParts::ShotParts(const CircuitTree& tree, std::shared_ptr<AttachedNoise> noise, ShotCircuit circuit)
    : tree_(&tree), noise_(std::move(noise)), circuit_(std::move(circuit)) {
  circuit_.wide = join_parity_rotations(decide_known_bits(std::move(circuit_.wide), Flips::in_place));
}

void ShotParts::split_counts() {
  for (ShotPart& part : find_parts()) {
    if (const std::optional<bool> reading = certain_reading(part)) {
      circuit_.blank[part.digits.front().position] = *reading ? '1' : '0';
    } else {
      parts_.push_back(std::move(part));
    }
  }
  std::ranges::stable_sort(parts_, std::greater(), [](const ShotPart& part) { return part.qubits.size(); });
  pass_over_the_rest();
}

std::vector<ShotPart> ShotParts::find_parts() const {
  Support support;
  for (const KeyDigit& digit : circuit_.digits) support[digit.wire] = kLetterZ;
  std::vector<ShotPart> parts;
  std::vector<std::size_t> part_of_wire(circuit_.wide.qubits);
  for (Region& region : LightCones(circuit_.wide).of(support)) {
    for (const int wire : region.qubits) part_of_wire[wire] = parts.size();
    parts.push_back(circuit_.part_of(std::move(region)));
  }
  for (const KeyDigit& digit : circuit_.digits) parts[part_of_wire[digit.wire]].digits.push_back(digit);
  return parts;
}

// If all that the part does is to read a known bit without error.
std::optional<bool> ShotParts::certain_reading(const ShotPart& part) const {
  const std::vector<std::size_t>& steps = part.region.steps;
  const WideStep& first = circuit_.wide.steps[steps.front()];
  const bool is_one = first.is_x() && first.qubits.size() == 1;
  const std::optional<OpaqueStep>& last = circuit_.wide.steps[steps.back()].opaque;
  if (steps.size() != (is_one ? 2 : 1) || !last || !last->is_one_measurement ||
      noise_->rules().misreading(part.qubits.front(), is_one) != 0)
    return std::nullopt;
  return is_one;
}

void ShotParts::pass_over_the_rest() {
  std::vector<bool> is_run(circuit_.deferred.size());
  for (const ShotPart& part : parts_) {
    for (const std::size_t step : part.region.steps) {
      if (const std::optional<OpaqueStep>& opaque = circuit_.wide.steps[step].opaque)
        is_run[opaque->number] = true;
    }
  }
  Block rest;
  for (std::size_t number = 0; number < is_run.size(); ++number) {
    if (std::optional<Statement>& statement = circuit_.deferred[number]; statement && !is_run[number])
      rest.push_back(std::move(*statement));
  }
  noise_->rules().pass_over(*tree_, rest);
}

std::string ShotParts::name_of(const ShotPart& part) {
  if (!part.name.empty()) return part.name;
  return part.qubits.empty() ? "a classical part" : name_of_part({.qubits = part.qubits});
}

ShotProgram ShotParts::program_of(const ShotPart& part) const {
  std::vector<bool> in_use(tree_->qubits);
  for (const int qubit : part.qubits) in_use[qubit] = true;
  ShotProgram program = {.active = ActiveQubits(in_use),
                         .noise = noise_,
                         .shows_registers = circuit_.shows_registers,
                         .preludes = {{}}};
  for (const KeyDigit& digit : part.digits) program.shown.push_back(digit.source);
  const auto add_statement = [&](const Statement& statement) {
    program.body.push_back(statement);
    program.preludes.emplace_back();
  };

  std::vector<std::optional<int>> wire_in_place(part.qubits.size());
  std::vector<int> places;
  // A plain measurement reads nothing, so the classical statements matter only up to the last other one.
  std::size_t readers_end = 0;
  for (const std::size_t index : part.region.steps) {
    if (const std::optional<OpaqueStep>& opaque = circuit_.wide.steps[index].opaque;
        opaque && !opaque->is_one_measurement)
      readers_end = index + 1;
  }
  auto kept = circuit_.kept.begin();
  for (const std::size_t index : part.region.steps) {
    const WideStep& step = circuit_.wide.steps[index];
    places.clear();
    for (const int wire : step.qubits) {
      if (circuit_.qubit_of_wire[wire] == ShotCircuit::kClassical) continue;
      const int place = places.emplace_back(program.active.places()[circuit_.qubit_of_wire[wire]]);
      if (std::exchange(wire_in_place[place], wire).value_or(wire) != wire)
        program.preludes.back().push_back(reset_step(place));
    }
    if (!step.opaque) {
      program.preludes.back().push_back(renumbered(step.local, places));
      continue;
    }
    const OpaqueStep opaque = *step.opaque;
    for (; index < readers_end && kept != circuit_.kept.end() && kept->deferred_before <= opaque.number;
         ++kept)
      add_statement(kept->statement);
    if (const std::optional<Statement>& statement = circuit_.deferred[opaque.number])
      add_statement(*statement);
  }
  for (const int qubit : part.touched_later)
    program.preludes.back().push_back(touching_step(program.active.places()[qubit]));
  return program;
}

}  // namespace ketwarp::detail
