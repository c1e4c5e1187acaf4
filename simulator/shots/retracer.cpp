#include "simulator/shots/retracer.hpp"

#include <algorithm>
#include <bit>

#include "linalg/runtime/interruption.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

using Entries = std::array<HostComplex, 16>;

Detour detour_at(std::span<const Detour> detours, std::size_t step) {
  const auto found = std::ranges::lower_bound(detours, step, {}, &Detour::step);
  return found != detours.end() && found->step == step ? *found : Detour();
}

Entries scaled(const Matrix& matrix, double factor) {
  Entries entries;
  std::ranges::transform(matrix.entries, entries.begin(), [=](HostComplex entry) { return entry * factor; });
  return entries;
}

// After `for_psi` and `for_lambda` have acted on the qubit.
std::array<HostComplex, 4> moved(const std::array<HostComplex, 4>& crossing, const HostComplex* for_psi,
                                 const HostComplex* for_lambda) {
  std::array<HostComplex, 4> after;
  for (std::size_t row = 0; row < 4; row += 2) {
    const HostComplex left = (for_psi[row] * crossing[0]) + (for_psi[row + 1] * crossing[2]);
    const HostComplex right = (for_psi[row] * crossing[1]) + (for_psi[row + 1] * crossing[3]);
    after[row] = (left * std::conj(for_lambda[0])) + (right * std::conj(for_lambda[1]));
    after[row + 1] = (left * std::conj(for_lambda[2])) + (right * std::conj(for_lambda[3]));
  }
  return after;
}

// Im <lambda|P|psi>
double overlap(const PairForm& string, const std::array<HostComplex, 4>& crossing) {
  const HostComplex of_z = string.pairs.x == 0 ? crossing[0] : crossing[0] - crossing[3];
  return (string.x * (crossing[1] + crossing[2]).imag()) + (string.y * (crossing[1] - crossing[2]).real()) +
         (string.z * of_z.imag());
}

}  // namespace

Retracer::Retracer(const Placement& placement, int qubits, std::span<const PauliSum> observables,
                   std::size_t width)
    : backend_(placement.backend),
      most_growth_(backend_->dtype() == DType::complex64 ? 8 : 64),
      pairs_(allocate_vectors(placement.options, {static_cast<std::int64_t>(width), 2}, qubits)),
      members_(width),
      engine_(placement, qubits, {}, true) {
  const Layout layout = Layout::natural(stored_qubits(placement.options, qubits));
  for (const PauliSum& observable : observables)
    observables_.push_back(backend_->load(place_observable(observable, layout), layout.qubits, width));
  observables_.push_back(
      backend_->load(group_by_flips(std::array{PlacedPauli{.coefficient = 1}}), layout.qubits, width));
  for (std::size_t k = 0; k < width; ++k) {
    const Array pair = pairs_.at(0, static_cast<std::int64_t>(k));
    members_[k].psi.data = pair.data();
    members_[k].lambda.data = pair.at(0, 1).data();
    members_[k].crossings.resize(qubits);
  }
}

void Retracer::run(const RetracedCircuit& circuit, std::span<const Retracing> trajectories) {
  const auto is_variable = [](const StepBack& step) { return !step.angle.is_constant(); };
  const std::size_t first = std::ranges::find_if(circuit.back, is_variable) - circuit.back.begin();
  for (std::size_t k = 0; k < trajectories.size(); ++k) {
    run_forward(circuit, trajectories[k], circuit.steps.size(), members_[k]);
    engine_.queue_ending(members_[k].psi, {}, {}, nullptr);
  }
  engine_.run_queued();
  seed(circuit, trajectories);
  for (std::size_t step = circuit.steps.size(); step-- > first;) {
    if (is_variable(circuit.back[step])) differentiate(circuit, trajectories, step);
    for (std::size_t k = 0; k < trajectories.size(); ++k)
      undo(circuit.steps[step], circuit.back[step], detour_at(trajectories[k].detours, step), members_[k]);
  }
}

void Retracer::run_forward(const RetracedCircuit& circuit, const Retracing& trajectory, std::size_t end,
                           Member& member) {
  poll_progress();
  engine_.start(member.psi, nullptr);
  member.growth = 1;
  for (std::size_t k = 0; k < end; ++k) {
    const ShotStep& step = circuit.steps[k];
    if (step.kind == ShotStep::Kind::gate) {
      engine_.apply(member.psi, step.gate);
      continue;
    }
    const Detour detour = detour_at(trajectory.detours, k);
    const Unravelling::Outcome& outcome = step.channel->outcomes()[detour.outcome];
    if (!outcome.is_identity || detour.factor != 1) {
      engine_.apply(member.psi, step.targets,
                    std::span(scaled(outcome.matrix, detour.factor).data(), outcome.matrix.entries.size()),
                    outcome.is_unitary && detour.factor == 1);
    }
    engine_.pass_channel(member.psi);
  }
  engine_.release_all(member.psi);
}

void Retracer::seed(const RetracedCircuit& circuit, std::span<const Retracing> trajectories) {
  const Amplitudes states = members_of(pairs_, 0, trajectories.size());
  std::vector<double> weights;
  for (const Retracing& trajectory : trajectories) {
    Member& member = members_[weights.size()];
    member.lambda.forget_gates();
    member.crossed_qubits = 0;
    weights.push_back(-trajectory.baseline);
  }
  observables_.back()->measure_weighted(states, ProductUse::stored, weights);
  for (std::size_t k = 0; k < circuit.weights.size(); ++k) {
    if (circuit.weights[k] == 0) continue;
    std::ranges::fill(weights, circuit.weights[k]);
    observables_[k]->measure_weighted(states, ProductUse::added, weights);
  }
  backend_->synchronize();
}

void Retracer::differentiate(const RetracedCircuit& circuit, std::span<const Retracing> trajectories,
                             std::size_t step) {
  const StepBack& back = circuit.back[step];
  const Sweep& pairs = back.generator.pairs;
  // The qubit whose crossing serves, if the gate is an ordinary rotation of just one.
  const u64 qubit = std::has_single_bit(circuit.steps[step].qubits) ? pairs.x : 0;
  for (std::size_t k = 0; k < trajectories.size(); ++k) {
    Member& member = members_[k];
    member.is_queued = (member.crossed_qubits & qubit) == 0;
    if (!member.is_queued) continue;
    if (is_lost(member)) {
      run_forward(circuit, trajectories[k], step + 1, member);
      engine_.release_all(member.lambda);
    }
    engine_.queue_crossing(member.psi, member.lambda, pairs, member.entries);
  }
  engine_.run_queued();
  for (std::size_t k = 0; k < trajectories.size(); ++k) {
    Member& member = members_[k];
    Crossing passing;
    Crossing& crossing = qubit == 0 ? passing : member.crossings[std::countr_zero(qubit)];
    for (std::size_t i = 0; member.is_queued && i < crossing.size(); ++i)
      crossing[i] = {member.entries[2 * i], member.entries[(2 * i) + 1]};
    member.crossed_qubits |= qubit;
    trajectories[k].derivatives[back.angle.slot] += back.angle.factor * overlap(back.generator, crossing);
  }
}

void Retracer::undo(const ShotStep& step, const StepBack& back, Detour detour, Member& member) {
  const auto follow = [&](const HostComplex* for_psi, const HostComplex* for_lambda) {
    if (for_psi == nullptr || !std::has_single_bit(step.qubits)) {
      member.crossed_qubits &= ~step.qubits;
    } else if ((member.crossed_qubits & step.qubits) != 0) {
      Crossing& crossing = member.crossings[std::countr_zero(step.qubits)];
      crossing = moved(crossing, for_psi, for_lambda);
    }
  };
  if (step.kind == ShotStep::Kind::gate) {
    if (!is_lost(member)) engine_.apply(member.psi, back.inverse);
    engine_.apply(member.lambda, back.inverse);
    return follow(back.on_one_qubit.entries.data(), back.on_one_qubit.entries.data());
  }
  const Unravelling::Outcome& outcome = step.channel->outcomes()[detour.outcome];
  if (outcome.is_identity && detour.factor == 1) return;
  const OutcomeBack& own = back.outcomes[detour.outcome];
  const Entries for_psi = scaled(own.inverse, 1 / detour.factor);
  const Entries for_lambda = scaled(own.adjoint, detour.factor);
  const bool is_unitary = outcome.is_unitary && detour.factor == 1;
  const std::size_t size = own.adjoint.entries.size();
  member.growth *= own.growth;
  if (!is_lost(member)) engine_.apply(member.psi, step.targets, {for_psi.data(), size}, is_unitary);
  engine_.apply(member.lambda, step.targets, {for_lambda.data(), size}, is_unitary);
  follow(is_lost(member) && own.growth > 1 ? nullptr : for_psi.data(), for_lambda.data());
}

}  // namespace ketwarp::detail
