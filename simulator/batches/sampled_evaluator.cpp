#include "simulator/batches/sampled_evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/warnings.hpp"
#include "kernels/random.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/shots/running_mean.hpp"

namespace ketwarp::detail {
namespace {

// On each qubit: ry to undo the last basis, rz from its meridian to that of the next, and ry to the pole.
std::unique_ptr<CircuitRunner> make_turn(const CircuitRunner& before, int qubits, double runs) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) {
    int part = 0;
    for (const char* gate : {"ry", "rz", "ry"})
      circuit.gate(gate, {qubit}, {circuit.parameter(fmt::format("a{}_{}", qubit, part++))});
  }
  const auto& [backend, options] = before.placement();
  return make_space({backend, only_polling(options)}, qubits)
      ->load_circuit(reduce(circuit, {}, options).lowered, {.runs = runs,
                                                            .entry = before.exit(),
                                                            .exit = before.exit(),
                                                            .global_phase = false,
                                                            .capacity = before.capacity()});
}

// Of the axis along which a qubit is measured, on the Bloch sphere.
double polar_angle(ProductBasis basis, int qubit) {
  return has_bit(basis.x, qubit) ? std::numbers::pi / 2 : 0;
}
double azimuth(ProductBasis basis, int qubit) {
  return has_bit(basis.x & basis.z, qubit) ? std::numbers::pi / 2 : 0;
}

}  // namespace

std::vector<int> qubits_to_sample(std::span<const PauliSum> observables, const NoiseModel& noise) {
  std::set<int> qubits;
  for (const PauliSum& observable : observables) {
    for (const PauliTerm& term : observable.terms()) {
      for (const auto& [qubit, letter] : term.string.factors()) {
        if (letter != 'Z' || !noise.readout.empty()) qubits.insert(qubit);
      }
    }
  }
  return {qubits.begin(), qubits.end()};
}

SampledEvaluator::SampledEvaluator(const PreparedCircuit& circuit, const EvaluationOptions& use,
                                   std::size_t rows)
    : active_(circuit.active), shots_(use.shots), noise_(use.noise, active_.circuit_qubits()) {
  const auto runs = static_cast<double>(use.evaluations);
  prepare_ = circuit.space->load_circuit(
      circuit.lowered, {.runs = runs, .from_zero = true, .global_phase = false, .rows = rows});
  turn_ = make_turn(*prepare_, active_.size(), runs);
  states_ = circuit.space->allocate({prepare_->capacity()});
  for (const PauliSum& observable : circuit.observables) observables_.push_back(group_commuting(observable));
}

void SampledEvaluator::evaluate(const Evaluation& evaluation) {
  prepare_->in_turns(evaluation.rows, [&](std::size_t first, u32 members) {
    for (u32 member = 0; member < members; ++member)
      prepare_->set_parameters(evaluation.point(first + member), member);
    prepare_->run(members_of(states_, 0, members), true);
    ProductBasis basis;
    std::uint64_t groups_done = 0;
    for (std::size_t k = 0; k < observables_.size(); ++k) {
      std::vector<Estimate> sums(members, {observables_[k].constant});
      for (const CommutingGroup& group : observables_[k].groups) {
        change_basis(std::exchange(basis, group.basis), group.basis, members);
        for (u32 member = 0; member < members; ++member) {
          const u64 row_seed = evaluation.seed_of(first + member);
          const Estimate part = sample(group, member, split_mix(row_seed, groups_done));
          sums[member] = {sums[member].value + part.value,
                          std::hypot(sums[member].standard_error, part.standard_error)};
        }
        ++groups_done;
      }
      for (u32 member = 0; member < members; ++member) evaluation.set(first + member, k, sums[member]);
    }
    prepare_->placement().backend->synchronize();
  });
}

std::vector<std::string> SampledEvaluator::warnings() const {
  std::vector<std::string> all = noise_.warnings();
  merge_warnings(all, prepare_->warnings());
  return all;
}

void SampledEvaluator::change_basis(ProductBasis from, ProductBasis to, u32 members) {
  if (from.x == to.x && (from.x & from.z) == (to.x & to.z)) return;
  std::vector<double> angles;
  for (int qubit = 0; qubit < active_.size(); ++qubit) {
    angles.insert(angles.end(), {polar_angle(from, qubit), azimuth(from, qubit) - azimuth(to, qubit),
                                 -polar_angle(to, qubit)});
  }
  for (u32 member = 0; member < members; ++member) turn_->set_parameters(angles, member);
  turn_->run(members_of(states_, 0, members), false);
}

u64 SampledEvaluator::read_out(u64 index, std::uint64_t seed) const {
  for (int qubit = 0; qubit < active_.size(); ++qubit) {
    const u64 bit = prepare_->exit().to_stored(u64{1} << qubit);
    if (uniform(seed, qubit) < noise_.misreading(active_.qubits()[qubit], (index & bit) != 0)) index ^= bit;
  }
  return index;
}

Estimate SampledEvaluator::sample(const CommutingGroup& group, u32 member, std::uint64_t seed) const {
  // The first term is the largest. In its units, squares neither overflow nor vanish.
  const double unit = std::abs(group.terms.front().coefficient);
  std::vector<SignedTerm> terms;
  terms.reserve(group.terms.size());
  for (const MaskedTerm& term : group.terms)
    terms.push_back({prepare_->exit().to_stored(term.x | term.z), term.coefficient / unit});

  constexpr std::uint64_t kShotsHeld = 1 << 20;
  RunningMean mean;
  for (std::uint64_t done = 0; done < shots_; done += kShotsHeld) {
    poll_progress();
    const std::uint64_t shots = std::min(kShotsHeld, shots_ - done);
    u64 shot = done;
    for (u64 index : prepare_->placement().backend->sample(members_of(states_, member, 1), shots,
                                                           split_mix(seed, done))) {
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
