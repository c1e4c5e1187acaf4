#include "simulator/spaces/sector/tiles/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

// In every tile, so that its amplitudes lie in runs.
constexpr int kLowBits = 3;
// The most gates that a pass may leave behind to reach a later one.
constexpr std::size_t kMostPassedOver = 512;

class Scheduler {
 public:
  Scheduler(std::span<const StringGate> gates, const SectorBasis& basis, const SectorTileShape& shape)
      : gates_(gates),
        basis_(basis),
        shape_(shape),
        low_{0, bits_below(std::min(kLowBits, basis.columns.bits))},
        waiting_(gates.size()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
  }

  std::vector<TiledGates> run() {
    std::vector<TiledGates> passes;
    while (!waiting_.empty()) {
      TiledGates& pass = passes.emplace_back(next_pass());
      pad(pass.bits);
      const auto end = std::ranges::upper_bound(waiting_, pass.gates.back());
      waiting_.erase(std::remove_if(waiting_.begin(), end,
                                    [&](u32 gate) { return std::ranges::binary_search(pass.gates, gate); }),
                     end);
    }
    return passes;
  }

 private:
  [[nodiscard]] double largest_tile(const TileBits& bits) const {
    const OnesInside rows(basis_.rows, bits.inner.row);
    const OnesInside columns(basis_.columns, bits.inner.column);
    double largest = 0;
    for (int in_row = rows.fewest; in_row <= rows.most; ++in_row) {
      for (int in_column = columns.fewest; in_column <= columns.most; ++in_column) {
        double slots = 0;
        for (int block = 0; block < bits.blocks(); ++block) {
          slots += static_cast<double>(
              binomial(count_ones(bits.free().row), in_row - count_ones(bits.ones_of(block).row)) *
              binomial(count_ones(bits.free().column), in_column - count_ones(bits.ones_of(block).column)));
        }
        largest = std::max(largest, slots);
      }
    }
    return largest;
  }

  [[nodiscard]] static TileBits grown(TileBits bits, const StringGate& gate) {
    const StringPair shared = bits.pinned & gate.flips;
    const StringPair opposite = (bits.pattern ^ gate.value) & shared;
    bits.inner = bits.inner | gate.flips;
    bits.pinned = 2 * opposite.size() > shared.size() ? opposite : shared ^ opposite;
    if (bits.pinned.size() < 2) bits.pinned = {};
    bits.pattern = bits.pattern & bits.pinned;
    return bits;
  }

  // In amplitudes moved. Large tiles hide less of their trip through memory behind the work on others.
  [[nodiscard]] double cost_of(const TileBits& bits) const {
    const double touched =
        std::ldexp(static_cast<double>(basis_.size()), std::min(0, 1 - (bits.pinned & ~low_).size()));
    return shape_.cost_of_pass + (touched * (1 + (largest_tile(bits) / shape_.most_slots / 2)));
  }

  // Takes all gates that fit and may move so far forward, and then keeps as many as give most gates for the
  // cost.
  TiledGates next_pass() {
    const StringGate& first = gates_[waiting_.front()];
    TileBits bits = {low_ | first.flips, first.flips, first.value & first.flips};
    double cost = cost_of(bits);
    TiledGates pass;
    std::size_t best_count = 0;
    double best_rate = 0;
    StringPair flipped;  // by gates that were passed over
    StringPair read;
    for (std::size_t seen = 0; seen < waiting_.size() && pass.gates.size() < shape_.most_gates &&
                               seen - pass.gates.size() < kMostPassedOver;
         ++seen) {
      const StringGate& gate = gates_[waiting_[seen]];
      const TileBits wider = grown(bits, gate);
      const bool may_move = (gate.flips & read).is_empty() && ((gate.mask | gate.signs) & flipped).is_empty();
      if (!may_move || (wider != bits && largest_tile(wider) > shape_.most_slots)) {
        flipped = flipped | gate.flips;
        read = read | gate.mask | gate.signs;
        continue;
      }
      if (wider != bits) cost = cost_of(bits = wider);
      pass.gates.push_back(waiting_[seen]);
      if (const double rate = static_cast<double>(pass.gates.size()) / cost; rate >= best_rate) {
        best_rate = rate;
        best_count = pass.gates.size();
        pass.bits = bits;
      }
    }
    pass.gates.resize(best_count);
    return pass;
  }

  // The longest runs in memory come first.
  void pad(TileBits& bits) const {
    for (int k = 0; k < basis_.columns.bits + basis_.rows.bits; ++k) {
      TileBits wider = bits;
      wider.inner = bits.inner | (k < basis_.columns.bits ? StringPair{0, bit(k)}
                                                          : StringPair{bit(k - basis_.columns.bits), 0});
      if (wider != bits && largest_tile(wider) <= shape_.useful_slots) bits = wider;
    }
  }

  std::span<const StringGate> gates_;
  const SectorBasis& basis_;
  const SectorTileShape& shape_;
  StringPair low_;
  std::deque<u32> waiting_;  // ascending
};

}  // namespace

OnesInside::OnesInside(const Strings& strings, u64 inner)
    : fewest(std::max(0, strings.ones - (strings.bits - count_ones(inner)))),
      most(std::min(strings.ones, count_ones(inner))) {}

std::vector<TiledGates> schedule_passes(std::span<const StringGate> gates, const SectorBasis& basis,
                                        const SectorTileShape& shape) {
  return Scheduler(gates, basis, shape).run();
}

}  // namespace ketwarp::detail
