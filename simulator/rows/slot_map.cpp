#include "simulator/rows/slot_map.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/swizzle.hpp"
#include "linalg/runtime/bits.hpp"
#include "simulator/lowering/steps.hpp"

namespace ketwarp::detail {
namespace {

// A GPU reads so many amplitudes from shared memory at once, if their slots differ in the lowest bits.
constexpr int kBankBits = 3;
constexpr u64 kBanks = bit(kBankBits);

Slot swizzled(u64 basis) {
  u32 slot = 0;
  for (const int position : positions_in(basis)) slot ^= slot_of_bit(position, kBankBits);
  return {static_cast<u16>(slot)};
}

u32 first_index(const RowPair& pair) { return pair.first.index(); }
u32 first_index(const SlotCell& cell) { return cell.slots[0].index(); }

// Nearly ascending, which suits the CPU's caches, with the banks in turn.
template <class Slots>
std::vector<Slots> in_turns(std::vector<Slots> list) {
  std::ranges::sort(list, {}, [](const Slots& each) { return first_index(each); });
  std::array<std::vector<Slots>, kBanks> banks;
  for (const Slots& each : list) banks[first_index(each) % kBanks].push_back(each);
  for (std::size_t turn = 0, next = 0; next < list.size(); ++turn) {
    for (const std::vector<Slots>& bank : banks) {
      if (turn < bank.size()) list[next++] = bank[turn];
    }
  }
  return list;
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

std::vector<RowPair> SlotMap::take_pairs(const Sweep& where) {
  std::vector<RowPair> pairs;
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

std::vector<SlotCell> SlotMap::take_cells(const std::vector<int>& qubits) {
  std::vector<u64> offsets(bit(static_cast<int>(qubits.size())));
  for (std::size_t k = 0; k < offsets.size(); ++k) offsets[k] = spread_over(qubits, k);
  std::vector<SlotCell> cells;
  for_each_state({.mask = offsets.back()}, slots_.size(), [&](u64 basis) {
    if (std::ranges::none_of(offsets,
                             [&](u64 offset) { return is_reached_[slots_[basis | offset].index()]; }))
      return;
    SlotCell& cell = cells.emplace_back();
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      Slot& slot = slots_[basis | offsets[k]];
      cell.slots[k] = std::exchange(slot, {static_cast<u16>(slot.index())});
      is_reached_[slot.index()] = true;
    }
  });
  return in_turns(std::move(cells));
}

void SlotMap::exchange(const Sweep& where) {
  for_each_state(where, slots_.size(), [&](u64 basis) { std::swap(slots_[basis], slots_[basis ^ where.x]); });
}

void SlotMap::negate(const Sweep& where) {
  for_each_state(where, slots_.size(), [&](u64 basis) { slots_[basis].bits ^= Slot::kNegated; });
}

}  // namespace ketwarp::detail
