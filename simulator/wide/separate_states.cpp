#include "simulator/wide/separate_states.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "circuits/text/warnings.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/bits.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/basis_indices.hpp"
#include "simulator/states/state_access.hpp"
#include "simulator/wide/joined_counts.hpp"

namespace ketwarp::detail {
namespace {

bool is_one(u64 index, int qubit) { return qubit < 64 && has_bit(index, qubit); }

u64 narrowed(u64 index, const Region& part) {
  u64 own = 0;
  for (int place = 0; place < std::ssize(part.qubits); ++place)
    own |= is_one(index, part.qubits[place]) ? bit(place) : 0;
  return own;
}

u64 widened(u64 own, const Region& part) {
  u64 index = 0;
  for (const int place : positions_in(own)) index |= bit(part.qubits[place]);
  return index;
}

HostComplex global_phase(const WideCircuit& circuit, std::span<const double> angles) {
  HostComplex phase = 1;
  for (const WideStep& step : circuit.steps) {
    if (!step.qubits.empty()) continue;
    const Primitive gate = with_angles(step.local.gate, angles);
    const auto* fixed = std::get_if<FixedGate>(&gate);
    phase *= fixed != nullptr ? fixed->matrix.front()
                              : unit_complex(-std::get<PauliRotation>(gate).angle.factor / 2);
  }
  return phase;
}

}  // namespace

std::vector<int> measured_in(const FinalKeys& keys) {
  std::vector<int> qubits(keys.digits.size());
  std::ranges::transform(keys.digits, qubits.begin(), &FinalKeys::Digit::qubit);
  return qubits;
}

SeparateStates::SeparateStates(const Circuit& circuit, const Reduction& reduction, PlacedParts parts,
                               std::span<const double> parameters)
    : circuit_(circuit), wide_(reduction.circuit()), parts_(std::move(parts)), angles_(wide_.angles.size()) {
  AngleProgram(wide_.angles).evaluate(parameters, angles_);
}

State SeparateStates::run(const Region& part) {
  const auto qubits = static_cast<int>(part.qubits.size());
  ReducedCircuit reduced = {ActiveQubits(qubits), {.qubits = qubits, .gate_count = part.steps.size()}};
  for_each_step(wide_, part, [&](ShotStep step) {
    reduced.lowered.segment.push_back(with_angles(std::move(step.gate), angles_));
  });
  std::optional<State> state;
  for_region(name_of_part(part), qubits, [&] {
    state = StateAccess::run(
        place(circuit_, std::move(reduced), {.sector = SectorJob()}, only_polling(parts_.options)), {});
  });
  merge_warnings(warnings_, state.value().warnings());
  return std::move(state).value();
}

void SeparateStates::write_keys(std::span<std::string> shots,
                                const std::vector<std::vector<std::size_t>>& positions, u64 seed) {
  for (const Region& part : parts_.parts) {
    const std::vector<u64> drawn = run(part).sample(shots.size(), split_mix(seed, part.qubits.front()));
    for (std::size_t shot = 0; shot < shots.size(); ++shot) {
      for (u64 ones = drawn[shot]; ones != 0; ones &= ones - 1) {
        for (const std::size_t position : positions[part.qubits[std::countr_zero(ones)]])
          shots[shot][position] = '1';
      }
    }
  }
}

Counts SeparateStates::counts(const FinalKeys& keys, u64 shots, u64 seed) {
  std::string known = keys.blank;
  std::vector<std::vector<std::size_t>> positions(wide_.qubits);
  for (const auto& [qubit, position] : keys.digits) {
    positions[qubit].push_back(position);
    if (wide_.known[qubit].value_or(false)) known[position] = '1';
  }
  if (parts_.parts.empty()) return {{known, shots}};
  return count_in_rounds(known, shots, [&](std::span<std::string> drawn, u64 done) {
    report_progress(parts_.options, static_cast<double>(done) / static_cast<double>(shots));
    write_keys(drawn, positions, split_mix(seed, done));
  });
}

std::vector<std::complex<double>> SeparateStates::amplitudes(std::span<const u64> indices) {
  std::vector<std::complex<double>> products(indices.size(), global_phase(wide_, angles_));
  for (std::size_t k = 0; k < indices.size(); ++k) {
    check_index(indices[k], wide_.qubits);
    for (int qubit = 0; qubit < wide_.qubits; ++qubit) {
      if (wide_.known[qubit] == !is_one(indices[k], qubit)) products[k] = 0;
    }
  }
  std::vector<u64> own(indices.size());
  for (const Region& part : parts_.parts) {
    std::ranges::transform(indices, own.begin(), [&](u64 index) { return narrowed(index, part); });
    std::ranges::transform(run(part).amplitudes(own), products, products.begin(), std::multiplies());
  }
  return products;
}

u64 SeparateStates::known_ones() const {
  u64 ones = 0;
  for (int qubit = wide_.qubits; qubit-- > 0;) {
    if (wide_.known[qubit] != false) require_in_index(qubit);
    if (wide_.known[qubit] == true) ones |= bit(qubit);
  }
  return ones;
}

std::vector<u64> SeparateStates::sample(std::size_t shots, u64 seed) {
  std::vector<u64> indices(shots, known_ones());
  for (const Region& part : parts_.parts) {
    const std::vector<u64> drawn = run(part).sample(shots, split_mix(seed, part.qubits.front()));
    for (std::size_t shot = 0; shot < shots; ++shot) indices[shot] |= widened(drawn[shot], part);
  }
  return indices;
}

std::vector<double> SeparateStates::probabilities(std::span<const int> qubits) {
  std::vector<double> products(checked_outcomes(qubits, wide_.qubits), 1);
  for (int k = 0; k < std::ssize(qubits); ++k) {
    for (u64 outcome = 0; outcome < products.size(); ++outcome) {
      if (wide_.known[qubits[k]] == !has_bit(outcome, k)) products[outcome] = 0;
    }
  }
  for (const Region& part : parts_.parts) {
    std::vector<int> places;
    Region in_outcome;
    for (int k = 0; k < std::ssize(qubits); ++k) {
      const auto found = std::ranges::find(part.qubits, qubits[k]);
      if (found == part.qubits.end()) continue;
      places.push_back(static_cast<int>(found - part.qubits.begin()));
      in_outcome.qubits.push_back(k);
    }
    if (places.empty()) continue;
    const std::vector<double> own = run(part).probabilities(places);
    for (u64 outcome = 0; outcome < products.size(); ++outcome)
      products[outcome] *= own[narrowed(outcome, in_outcome)];
  }
  return products;
}

std::vector<BasisProbability> SeparateStates::likeliest(std::size_t count) {
  count = checked_count(count, wide_.qubits);
  std::vector<RankedState> best = {{known_ones(), 1}};
  for (const Region& part : parts_.parts) {
    const std::vector<BasisProbability> own = run(part).likeliest(count);
    std::vector<RankedState> pairs;
    for (std::size_t j = 0; j < own.size() && own[j].probability > 0; ++j) {
      const u64 index = widened(own[j].index, part);
      // So many pairs are at least as likely as this one.
      for (std::size_t i = 0; i < best.size() && (i + 1) * (j + 1) <= count; ++i)
        pairs.push_back({best[i].basis | index, best[i].probability * own[j].probability});
    }
    std::ranges::sort(pairs, &RankedState::comes_before);
    pairs.resize(std::min(pairs.size(), count));
    best = std::move(pairs);
  }
  std::vector<BasisProbability> states(best.size());
  std::ranges::transform(best, states.begin(), [](const RankedState& each) {
    return BasisProbability{each.basis, each.probability};
  });
  fill_with_impossible(states, count);
  return states;
}

}  // namespace ketwarp::detail
