#include "simulator/spaces/full/spread/spread_pauli_sum.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "simulator/planner/bits.hpp"
#include "simulator/planner/schedule.hpp"
#include "simulator/ranks/shares.hpp"
#include "simulator/spaces/full/spread/spread_backend.hpp"

namespace ketwarp::detail {
namespace {

// CX from one qubit onto some others. A term that flips them all then flips only the first, which is how one
// that is wider than a share comes to fit.
struct FanOut {
  u64 pivot = 0;
  u64 targets = 0;

  [[nodiscard]] u64 flips_after(u64 flips) const { return (flips & pivot) != 0 ? flips ^ targets : flips; }
  [[nodiscard]] u64 signs_after(u64 signs) const {
    return has_odd_parity(signs & targets) ? signs ^ pivot : signs;
  }
  // It is its own inverse.
  void append_to(Segment& segment) const {
    for (const int target : positions_in(targets))
      segment.emplace_back(
          FixedGate{.targets = {target}, .matrix = {0, 1, 1, 0}, .controls = {.ones = pivot}});
  }
};

// `count` qubits that the first of `flips` spares, and as many of the others as a greedy choice finds.
u64 spared_qubits(std::vector<u64> flips, const Layout& layout, int count) {
  const u64 pool = bits_below(layout.qubits) & ~flips.front();
  u64 spared = 0;
  while (std::popcount(spared) < count) {
    // Among equals, one in a high place is in a rank bit already, or near at hand.
    const auto cost = [&](int qubit) {
      return std::pair(std::ranges::count_if(flips, [qubit](u64 each) { return has_bit(each, qubit); }),
                       -layout.position[qubit]);
    };
    spared |= bit(std::ranges::min(positions_in(pool & ~spared), {}, cost));
    std::erase_if(flips, [spared](u64 each) { return (each & spared) != 0; });
  }
  return spared;
}

// The table's index bits count as qubits here.
class SpreadPauliSum final : public LoadedPauliSum {
 public:
  SpreadPauliSum(Placement placement, DeviceBackend& local, const PauliTable& table, int qubits)
      : placement_(std::move(placement)),
        share_(share_of(placement_.options)),
        local_bits_(qubits - share_.rank_bits),
        layout_(Layout::natural(qubits)) {
    std::vector<u32> left(table.groups.size());
    std::iota(left.begin(), left.end(), 0);
    do {
      Round& round = rounds_.emplace_back();
      PauliTable own = take_local_groups(table, left);
      if (own.groups.empty() && !left.empty()) {
        round.arrival = prepare_for(table, left);
        own = take_local_groups(table, left);
      }
      on_every_share(placement_.options, [&] { round.terms = local.load(own, local_bits_, 1); });
    } while (!left.empty());
    way_back_ = move_to(Layout::natural(qubits), {});
  }

  void measure_weighted(const Amplitudes& state, ProductUse product,
                        std::span<const double> weights) override {
    const auto move = [&](const std::unique_ptr<PlannedRunner>& runner) {
      const u32 vectors = product == ProductUse::added ? 2 : 1;
      if (runner) runner->run_forward({state.data, state.qubits, vectors, state.size()}, false);
    };
    for (Round& round : rounds_) {
      move(round.arrival);
      round.terms->measure_weighted(state, product, weights);
      if (product == ProductUse::stored) product = ProductUse::added;
    }
    move(way_back_);
    placement_.backend->synchronize();
    value_ = 0;
    for (const Round& round : rounds_) value_ += round.terms->values().front();
    sum_over_shares(placement_.options, {&value_, 1});
  }

  [[nodiscard]] std::span<const double> values() const override { return {&value_, 1}; }

 private:
  struct Round {
    std::unique_ptr<PlannedRunner> arrival;
    std::unique_ptr<LoadedPauliSum> terms;
  };

  // Removes from `left` the groups that flip no rank bit just now.
  PauliTable take_local_groups(const PauliTable& table, std::vector<u32>& left) const {
    PauliTable own;
    std::vector<u32> others;
    for (const u32 index : left) {
      const FlipGroup& group = table.groups[index];
      const u64 flips = layout_.to_stored(fan_.flips_after(group.flips));
      if (flips >> local_bits_ != 0) {
        others.push_back(index);
        continue;
      }
      for (u32 k = index == 0 ? 0 : table.groups[index - 1].end; k < group.end; ++k)
        own.terms.push_back(
            {layout_.to_stored(fan_.signs_after(table.terms[k].signs)), table.terms[k].coefficient});
      own.groups.push_back({flips, static_cast<u32>(own.terms.size()), group.imaginary});
    }
    left = std::move(others);
    keep_local_signs(own.terms, local_bits_, share_.rank);
    return own;
  }

  // A move after which at least the narrowest group is local.
  std::unique_ptr<PlannedRunner> prepare_for(const PauliTable& table, std::span<const u32> left) {
    std::vector<u64> flips;
    for (const u32 index : left) flips.push_back(table.groups[index].flips);
    std::iter_swap(flips.begin(), std::ranges::min_element(flips, {}, std::popcount<u64>));
    FanOut fan;
    if (std::popcount(flips.front()) > local_bits_) {
      fan = {lowest_bit(flips.front()), flips.front() & ~fill_up(0, flips.front(), local_bits_)};
      for (u64& each : flips) each = fan.flips_after(each);
    }
    const u64 wanted = spared_qubits(std::move(flips), layout_, share_.rank_bits);
    const u64 present = layout_.to_basis(~bits_below(local_bits_));
    Layout target = layout_;
    trade_places(target, wanted & ~present, present & ~wanted);
    return move_to(target, fan);
  }

  std::unique_ptr<PlannedRunner> move_to(const Layout& target, FanOut fan) {
    LoweredCircuit flips;
    std::exchange(fan_, fan).append_to(flips.segment);
    fan.append_to(flips.segment);
    if (flips.segment.empty() && target == layout_) return nullptr;
    return plan_circuit(
        placement_, flips, target.qubits,
        {.entry = std::exchange(layout_, target), .exit = target, .only_moves_data = true, .capacity = 2});
  }

  Placement placement_;
  Share share_;
  int local_bits_;
  Layout layout_;  // this and the next are as the rounds made so far leave them
  FanOut fan_;
  std::vector<Round> rounds_;
  std::unique_ptr<PlannedRunner> way_back_;
  double value_ = 0;
};

}  // namespace

std::unique_ptr<LoadedPauliSum> load_spread_pauli_sum(Placement placement, DeviceBackend& local,
                                                      const PauliTable& table, int qubits) {
  return std::make_unique<SpreadPauliSum>(std::move(placement), local, table, qubits);
}

}  // namespace ketwarp::detail
