#include "simulator/batches/sampled_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/warnings.hpp"
#include "kernels/random.hpp"
#include "simulator/running/batch_runner.hpp"
#include "simulator/running/running_mean.hpp"
#include "simulator/running/watch.hpp"

namespace ketwarp::detail {
namespace {

// On each qubit: ry to undo the last basis, rz from its meridian to that of the next, and ry to the pole.
Runner make_turn(const Runner& prepare, int qubits, double runs) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) {
    int part = 0;
    for (const char* gate : {"ry", "rz", "ry"})
      circuit.gate(gate, {qubit}, {circuit.parameter(fmt::format("a{}_{}", qubit, part++))});
  }
  const LoweredCircuit lowered = lower(circuit);
  PlanRequest request = request_for(prepare.site(), lowered, qubits, runs);
  request.entry = prepare.plan().exit;
  request.exit = request.entry;
  request.global_phase = false;
  Site site = prepare.site();
  site.options = only_polling(site.options);
  return {site, plan_segment(lowered.segment, request), lowered, prepare.capacity()};
}

// Of the axis along which a group measures a qubit, on the Bloch sphere.
double polar_angle(const CommutingGroup& group, int qubit) {
  return has_bit(group.x, qubit) ? std::numbers::pi / 2 : 0;
}
double azimuth(const CommutingGroup& group, int qubit) {
  return has_bit(group.x & group.z, qubit) ? std::numbers::pi / 2 : 0;
}

}  // namespace

SampledEstimator::SampledEstimator(const Site& site, const LoweredCircuit& circuit,
                                   std::span<const PauliSum> observables, const ObjectiveUse& use,
                                   std::size_t rows)
    : qubits_(circuit.qubits),
      shots_(use.shots),
      noise_(use.noise, qubits_),
      prepare_(
          make_batch_runner(site, circuit, {.rows = rows, .calls = static_cast<double>(use.evaluations)})),
      turn_(make_turn(prepare_, qubits_, static_cast<double>(use.evaluations))),
      states_(allocate_states(prepare_, prepare_.capacity())) {
  for (const PauliSum& observable : observables) observables_.push_back(group_commuting(observable));
}

void SampledEstimator::estimate(std::span<const double> angles, std::span<Estimate> results,
                                std::uint64_t seed, std::uint64_t first_row) {
  const std::size_t slots = prepare_.plan().program->angle_count;
  const std::size_t count = observables_.size();
  prepare_.in_turns(results.size() / count, [&](std::size_t first, u32 members) {
    prepare_.set_angles(angles.subspan(first * slots, members * slots));
    prepare_.count_run(false);
    prepare_.run_forward(members_of(states_, 0, members), true);
    const CommutingGroup computational;
    const CommutingGroup* basis = &computational;
    std::uint64_t groups_done = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const auto result = [&](u32 member) -> Estimate& { return results[((first + member) * count) + k]; };
      for (u32 member = 0; member < members; ++member) result(member) = {observables_[k].constant};
      for (const CommutingGroup& group : observables_[k].groups) {
        change_basis(*std::exchange(basis, &group), group, members);
        for (u32 member = 0; member < members; ++member) {
          const u64 row_seed = split_mix(split_mix(seed, 0), first_row + first + member);
          const Estimate part = sample(group, member, split_mix(row_seed, groups_done));
          result(member) = {result(member).value + part.value,
                            std::hypot(result(member).standard_error, part.standard_error)};
        }
        ++groups_done;
      }
    }
    prepare_.site().backend->synchronize();
  });
}

std::vector<std::string> SampledEstimator::warnings() const {
  std::vector<std::string> all = noise_.warnings();
  merge_warnings(all, prepare_.warnings());
  return all;
}

void SampledEstimator::change_basis(const CommutingGroup& from, const CommutingGroup& to, u32 members) {
  if (from.x == to.x && (from.x & from.z) == (to.x & to.z)) return;
  std::vector<double> angles;
  for (int qubit = 0; qubit < qubits_; ++qubit) {
    angles.insert(angles.end(), {polar_angle(from, qubit), azimuth(from, qubit) - azimuth(to, qubit),
                                 -polar_angle(to, qubit)});
  }
  for (u32 member = 0; member < members; ++member) turn_.set_parameters(angles, member);
  turn_.count_run(false);
  turn_.run_forward(members_of(states_, 0, members), false);
}

u64 SampledEstimator::read_out(u64 index, std::uint64_t seed) const {
  for (int qubit = 0; qubit < qubits_; ++qubit) {
    const u64 bit = prepare_.plan().exit.to_stored(u64{1} << qubit);
    if (uniform(seed, qubit) < noise_.misreading(qubit, (index & bit) != 0)) index ^= bit;
  }
  return index;
}

Estimate SampledEstimator::sample(const CommutingGroup& group, u32 member, std::uint64_t seed) const {
  // The first term is the largest. In its units, squares neither overflow nor vanish.
  const double unit = std::abs(group.terms.front().coefficient);
  std::vector<SignedTerm> terms;
  terms.reserve(group.terms.size());
  for (const PauliTerm& term : group.terms)
    terms.push_back({prepare_.plan().exit.to_stored(term.x | term.z), term.coefficient / unit});

  constexpr std::uint64_t kShotsHeld = 1 << 20;
  RunningMean mean;
  for (std::uint64_t done = 0; done < shots_; done += kShotsHeld) {
    poll_progress();
    const std::uint64_t shots = std::min(kShotsHeld, shots_ - done);
    u64 shot = done;
    for (u64 index :
         prepare_.site().backend->sample(members_of(states_, member, 1), shots, split_mix(seed, done))) {
      if (!noise_.model().readout.empty()) index = read_out(index, split_mix(~seed, shot++));
      double value = 0;
      for (const SignedTerm& term : terms)
        value += has_odd_parity(index & term.signs) ? -term.coefficient : term.coefficient;
      mean.add(value);
    }
  }
  const Estimate found = mean.estimate();
  return {unit * found.value, unit * found.standard_error};
}

}  // namespace ketwarp::detail
