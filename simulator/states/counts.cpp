#include <ketwarp/counts.hpp>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "circuits/expansion/outline.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/count_keys.hpp"
#include "simulator/states/factored_state.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

// Bounds the memory that any number of shots takes.
constexpr std::uint64_t kShotsPerBatch = std::uint64_t{1} << 22;
// Added to the seed for each batch. Large and odd, so that the batches of nearby seeds do not coincide.
constexpr std::uint64_t kSeedStride = 0x9e3779b97f4a7c15;

// Turns a basis index of the active qubits into a key.
class KeyWriter {
 public:
  KeyWriter(const Circuit& circuit, const detail::ActiveQubits& active) {
    detail::FinalKeys keys(circuit);
    blank_ = std::move(keys.blank);
    for (const auto& [qubit, position] : keys.digits) {
      const int place = active.places()[qubit];
      if (place == detail::ActiveQubits::kIdle) continue;
      const std::uint64_t mask = std::uint64_t{1} << place;
      digits_.push_back({mask, position});
    }
    std::ranges::sort(digits_, {}, &Digit::position);
    for (const Digit& digit : digits_) {
      if ((measured_ & digit.qubit_mask) == 0) by_weight_.push_back(digit.qubit_mask);
      measured_ |= digit.qubit_mask;
    }
  }

  // Indices that agree on these bits have the same key.
  [[nodiscard]] std::uint64_t measured() const { return measured_; }

  // It orders indices as their keys.
  [[nodiscard]] std::uint64_t rank(std::uint64_t index) const {
    std::uint64_t rank = 0;
    for (const std::uint64_t mask : by_weight_) rank = (2 * rank) + ((index & mask) != 0 ? 1 : 0);
    return rank;
  }

  [[nodiscard]] std::string key(std::uint64_t index) const {
    std::string key = blank_;
    for (const Digit& digit : digits_) {
      if ((index & digit.qubit_mask) != 0) key[digit.position] = '1';
    }
    return key;
  }

 private:
  struct Digit {
    std::uint64_t qubit_mask;
    std::size_t position;
  };
  std::string blank_;
  std::vector<Digit> digits_;
  std::vector<std::uint64_t> by_weight_;  // the measured qubits, as they first appear in a key
  std::uint64_t measured_ = 0;
};

}  // namespace

detail::KeyLayout detail::KeyLayout::of(const CircuitTree& tree) {
  return KeyLayout(counts_show_registers(tree) ? tree.classical_registers
                                               : std::vector<ClassicalRegister>{{.size = tree.qubits}});
}

detail::FinalKeys::FinalKeys(const Circuit& circuit) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  Expansion expansion = outline_of(tree);
  if (!counts_show_registers(tree)) {
    expansion.set_bits.clear();
    for (int qubit = 0; qubit < circuit.qubits(); ++qubit) expansion.measurements.push_back({qubit, qubit});
  }
  const KeyLayout layout = KeyLayout::of(tree);
  blank = layout.blank;
  for (const int bit : expansion.set_bits) blank[layout.positions[bit]] = '1';
  for (const Measurement& each : expansion.measurements)
    digits.push_back({each.qubit, layout.positions[each.bit]});
}

Counts sample_counts(const State& state, const Circuit& circuit, std::uint64_t shots, std::uint64_t seed) {
  if (circuit.qubits() > state.qubits()) {
    throw Error(ErrorKind::invalid_input, fmt::format("the circuit has {} qubits, but the state only {}",
                                                      circuit.qubits(), state.qubits()));
  }
  if (detail::FactoredState* parts = detail::StateAccess::factored(state))
    return parts->counts(circuit, shots, seed);
  detail::StateHolder& holder = detail::StateAccess::holder(state);
  const Options options = holder.options();
  const detail::ProgressWatch watch = detail::watch_progress(options);
  const KeyWriter writer(circuit, holder.active());
  std::unordered_map<std::uint64_t, std::uint64_t> tally;
  for (std::uint64_t left = shots; left > 0; seed += kSeedStride) {
    const std::uint64_t batch = std::min(left, kShotsPerBatch);
    for (const std::uint64_t index : holder.stored().sample(batch, seed)) ++tally[index & writer.measured()];
    left -= batch;
    if (left > 0)
      detail::report_progress(options, 1 - (static_cast<double>(left) / static_cast<double>(shots)));
  }
  // In the order of the keys, since a search of the map for each would take longer than the shots.
  std::vector<std::array<std::uint64_t, 3>> ordered;
  ordered.reserve(tally.size());
  for (const auto& [index, count] : tally) ordered.push_back({writer.rank(index), index, count});
  std::ranges::sort(ordered, {}, [](const auto& outcome) { return outcome.front(); });
  Counts counts;
  for (const auto& [rank, index, count] : ordered)
    counts.emplace_hint(counts.end(), writer.key(index), count);
  return counts;
}

}  // namespace ketwarp
