#include "simulator/spaces/sector/tiles/pair_lists.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "kernels/masked_bits.hpp"
#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

struct StringMove {
  u32 from = 0;
  u32 to = 0;
  bool is_negated = false;
};

std::vector<StringMove> moves_on(const FreeBits& kind, const FreeMasks& gate, int from_block) {
  std::vector<StringMove> moves;
  const std::vector<u64> strings = list_strings(kind.bits, kind.ones[from_block]);
  for (u32 from = 0; from < strings.size(); ++from) {
    if ((strings[from] & gate.mask) != gate.value) continue;
    u64 to = 0;
    int k = 0;
    for (u64 rest = strings[from] ^ gate.flips; rest != 0; rest &= rest - 1)
      to += binomial(std::countr_zero(rest), ++k);
    moves.push_back({from, static_cast<u32>(to), has_odd_parity(strings[from] & gate.signs)});
  }
  return moves;
}

// Deals up to 64 groups of `banks` pairs anew, so that few slots in a group share a bank.
void avoid_conflicts(std::span<SlotPair> pairs, u32 banks) {
  constexpr std::size_t kMostBanks = 32;
  const std::size_t groups = (pairs.size() + banks - 1) / banks;
  std::array<u64, kMostBanks> first_taken = {};
  std::array<u64, kMostBanks> second_taken = {};
  std::array<u32, 64> filled = {};
  u64 open = bits_below(static_cast<int>(groups));
  for (const SlotPair pair : std::vector(pairs.begin(), pairs.end())) {
    u64& first = first_taken[pair.first() & (banks - 1)];
    u64& second = second_taken[pair.second() & (banks - 1)];
    u64 suitable = open & ~first & ~second;
    if (suitable == 0) suitable = open & ~(first & second);
    const std::size_t group = std::countr_zero(suitable == 0 ? open : suitable);
    first |= u64{1} << group;
    second |= u64{1} << group;
    const std::size_t place = (group * banks) + filled[group]++;
    pairs[place] = pair;
    if (filled[group] == banks || place + 1 == pairs.size()) open ^= u64{1} << group;
  }
}

FreeMasks on_free_bits(const StringGate& gate, const TileBits& bits, u64 StringPair::* kind) {
  const auto free = [&](StringPair mask) { return extract_bits(mask.*kind, bits.free().*kind); };
  return {free(gate.flips), free(gate.mask), free(gate.value), free(gate.signs)};
}

template <class Key>
u32 number_in(std::map<Key, u32>& numbers, std::vector<Key>& keys, const Key& key) {
  const auto [entry, is_new] = numbers.emplace(key, static_cast<u32>(keys.size()));
  if (is_new) keys.push_back(key);
  return entry->second;
}

}  // namespace

std::vector<u64> list_strings(int bits, int ones) {
  std::vector<u64> strings(binomial(bits, ones));
  for (std::size_t i = 0; i < strings.size(); ++i)
    strings[i] = i == 0 ? bits_below(ones) : next_string(strings[i - 1]);
  return strings;
}

LocalGate::LocalGate(const StringGate& gate, const TileBits& bits)
    : rows(on_free_bits(gate, bits, &StringPair::row)),
      columns(on_free_bits(gate, bits, &StringPair::column)),
      from_block((gate.value & bits.pinned) == bits.pattern ? 0 : 1),
      to_block(bits.blocks() - 1 - from_block) {}

u32 PairLists::number_of(const TileGeometry& geometry) {
  return number_in(geometry_numbers_, geometries_, geometry);
}
u32 PairLists::number_of(const LocalGate& gate) { return number_in(gate_numbers_, gates_, gate); }

PairRange PairLists::range_of(u32 geometry, u32 gate) {
  const auto [entry, is_new] = ranges_.try_emplace((u64{geometry} << 32) | gate);
  if (!is_new) return entry->second;
  const std::size_t first = pairs_.size();
  append(geometries_[geometry], gates_[gate]);
  const std::size_t at_once = 64 * std::size_t{banks_};
  for (std::size_t done = first; banks_ > 1 && done < pairs_.size(); done += at_once)
    avoid_conflicts(std::span(pairs_).subspan(done, std::min(at_once, pairs_.size() - done)), banks_);
  return entry->second = {static_cast<u32>(first), static_cast<u32>(pairs_.size() - first)};
}

void PairLists::append(const TileGeometry& geometry, const LocalGate& gate) {
  if (geometry.rows.strings(gate.from_block) == 0 || geometry.columns.strings(gate.from_block) == 0) return;
  const auto slot = [&](int block, u32 row, u32 column) {
    return (block * geometry.rows.strings(0) * geometry.columns.strings(0)) +
           (row * geometry.columns.strings(block)) + column;
  };
  const std::vector<StringMove> columns = moves_on(geometry.columns, gate.columns, gate.from_block);
  for (const StringMove& row : moves_on(geometry.rows, gate.rows, gate.from_block)) {
    const u32 from = slot(gate.from_block, row.from, 0);
    const u32 to = slot(gate.to_block, row.to, 0);
    for (const StringMove& column : columns)
      pairs_.push_back(SlotPair::of(from + column.from, to + column.to, row.is_negated != column.is_negated));
  }
}

}  // namespace ketwarp::detail
