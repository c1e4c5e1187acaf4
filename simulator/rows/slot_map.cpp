#include "simulator/rows/slot_map.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

// A GPU reads so many amplitudes from shared memory at once, if their slots differ in the lowest bits.
constexpr int kBankBits = 3;
constexpr u64 kBanks = bit(kBankBits);

// Every qubit changes the bank.
Slot swizzled(u64 basis) {
  u64 slot = basis;
  for (const int position : positions_in(basis >> kBankBits)) slot ^= (position % (kBanks - 1)) + 1;
  return {static_cast<u16>(slot)};
}

// Nearly ascending, which suits the CPU's caches, with the banks in turn.
std::vector<SlotPair> in_turns(std::vector<SlotPair> pairs) {
  std::ranges::sort(pairs, {}, [](SlotPair pair) { return pair.first.index(); });
  std::array<std::vector<SlotPair>, kBanks> banks;
  for (const SlotPair pair : pairs) banks[pair.first.index() % kBanks].push_back(pair);
  for (std::size_t turn = 0, next = 0; next < pairs.size(); ++turn) {
    for (const std::vector<SlotPair>& bank : banks) {
      if (turn < bank.size()) pairs[next++] = bank[turn];
    }
  }
  return pairs;
}

template <class Visit>
void for_each_state(const Sweep& where, u64 size, const Visit& visit) {
  for (u64 basis = where.value; basis < size; basis = next_sweep_index(where, basis)) visit(basis);
}

}  // namespace

SlotMap::SlotMap(int qubits, bool from_zero) : slots_(bit(qubits)), is_reached_(bit(qubits), !from_zero) {
  for (u64 basis = 0; basis < slots_.size(); ++basis) slots_[basis] = swizzled(basis);
  is_reached_[slots_.front().index()] = true;
}

std::vector<SlotPair> SlotMap::take_pairs(const Sweep& where) {
  std::vector<SlotPair> pairs;
  for_each_state(where, slots_.size(), [&](u64 basis) {
    const Slot first = slots_[basis];
    const Slot second = slots_[basis ^ where.x];
    if (!is_reached_[first.index()] && !is_reached_[second.index()]) return;
    is_reached_[first.index()] = is_reached_[second.index()] = true;
    const bool negated = (first.is_negated() != second.is_negated()) != has_odd_parity(basis & where.z);
    pairs.push_back({{static_cast<u16>(first.index() | (negated ? Slot::kNegated : 0))},
                     {static_cast<u16>(second.index())}});
  });
  return in_turns(std::move(pairs));
}

void SlotMap::exchange(const Sweep& where) {
  for_each_state(where, slots_.size(), [&](u64 basis) { std::swap(slots_[basis], slots_[basis ^ where.x]); });
}

void SlotMap::negate(const Sweep& where) {
  for_each_state(where, slots_.size(), [&](u64 basis) { slots_[basis].bits ^= Slot::kNegated; });
}

}  // namespace ketwarp::detail
