#include "simulator/planner/waiting_phases.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "simulator/planner/bits.hpp"
#include "simulator/planner/operations.hpp"

namespace ketwarp::detail {
namespace {

// Turns that count where the thread's key meets a condition.
struct KeyTerm {
  Instruction condition;  // a scalar factor, but for its number
  std::vector<u32> turns;

  [[nodiscard]] u64 key_bits() const { return condition.mask | condition.parity; }
};

struct Factor {
  Instruction instruction;
  Recipe scalar;  // unless it is a table
};

void add_ingredients(const KeyTerm& term, int shift, std::vector<Ingredient>& ingredients) {
  for (const u32 turn : term.turns) {
    ingredients.push_back({turn, static_cast<u16>(term.condition.mask >> shift),
                           static_cast<u16>(term.condition.value >> shift)});
  }
}

// One look-up replaces all terms within a few neighbouring bits of the key, where they are enough to be
// worth the table. Takes them from `terms`, whose last has the lowest bit of all.
bool take_table(std::vector<KeyTerm>& terms, TableWriter& table, std::vector<Factor>& factors) {
  constexpr int kWidestTable = 7;
  constexpr std::size_t kFewestTerms = 3;
  constexpr std::size_t kEntriesPerTerm = 24;
  const int shift = std::countr_zero(terms.back().key_bits());
  const auto inside = [shift](const KeyTerm& term) {
    return term.condition.parity == 0 && term.key_bits() >> shift <= bits_below(kWidestTable);
  };
  if (!inside(terms.back())) return false;
  u64 used = 0;
  std::size_t count = 0;
  for (const KeyTerm& term : terms) {
    used |= inside(term) ? term.key_bits() : 0;
    count += inside(term) ? 1 : 0;
  }
  const auto width = static_cast<int>(std::bit_width(used >> shift));
  if (count < kFewestTerms || bit(width) > count * kEntriesPerTerm) return false;

  std::vector<Ingredient> ingredients;
  for (const KeyTerm& term : terms) {
    if (inside(term)) add_ingredients(term, shift, ingredients);
  }
  std::erase_if(terms, inside);
  factors.push_back({{.opcode = Opcode::table_factor,
                      .target = static_cast<u8>(shift),
                      .number = table.add_patterns(table.recipe(Combination::product, ingredients), width),
                      .mask = bits_below(width)}});
  return true;
}

Recipe product_of(std::span<const u32> turns, TableWriter& table) {
  std::vector<Ingredient> ingredients;
  for (const u32 turn : turns) ingredients.push_back({turn});
  return table.recipe(Combination::product, ingredients);
}

// Multiplies the amplitudes `active` by all of `terms`.
void write_phase(u16 active, std::vector<KeyTerm> terms, TableWriter& table, PassWriter& writer) {
  std::ranges::stable_sort(terms, std::greater{},
                           [](const KeyTerm& term) { return lowest_bit(term.key_bits()); });
  std::vector<u32> unconditional;
  std::vector<Factor> factors;
  while (!terms.empty()) {
    if (terms.back().key_bits() != 0 && take_table(terms, table, factors)) continue;
    const KeyTerm& term = terms.back();
    if (term.key_bits() == 0) {
      unconditional.insert(unconditional.end(), term.turns.begin(), term.turns.end());
    } else {
      factors.push_back({term.condition, product_of(term.turns, table)});
    }
    terms.pop_back();
  }

  constexpr std::size_t kMostFactors = 63;  // in one instruction, so that it fits a pass with room to spare
  std::span<Factor> left(factors);
  do {
    const std::size_t count = std::min(left.size(), kMostFactors);
    writer.make_room({.instructions = count + 1});
    writer.add({.opcode = Opcode::phase,
                .number = writer.add_scalar(product_of(std::exchange(unconditional, {}), table)),
                .active = active,
                .count = static_cast<u32>(count)});
    for (auto& [instruction, scalar] : left.first(count)) {
      if (instruction.opcode == Opcode::scalar_factor) instruction.number = writer.add_scalar(scalar);
      writer.add(instruction);
    }
    left = left.subspan(count);
  } while (!left.empty());
}

using TermsByAmplitudes = std::map<u16, std::vector<KeyTerm>>;

// Those that are the same for all threads multiply each amplitude once together, if that is less work.
void take_diagonal(TermsByAmplitudes& all, TableWriter& table, PassWriter& writer) {
  const auto suits = [](const auto& entry) {
    return !has_bit(entry.first, 0) &&
           std::ranges::all_of(entry.second, [](const KeyTerm& term) { return term.key_bits() == 0; });
  };
  const int count = 1 << writer.register_bits();
  int bits = 0;
  int products = 0;
  for (const auto& [active, terms] : all | std::views::filter(suits)) {
    products += std::popcount(active);
    for (int k = 0; k < count; ++k) {
      for (int flip = 1; flip < count; flip *= 2)
        bits |= has_bit(active, k) != has_bit(active, k ^ flip) ? flip : 0;
    }
  }
  const int patterns = 1 << std::popcount(static_cast<u32>(bits));
  if (products <= count - (count / patterns)) return;

  writer.make_room({.more_scalars = static_cast<std::size_t>(patterns - 2)});
  Instruction in = writer.locate(Opcode::diagonal);
  in.target = static_cast<u8>(bits);
  for (int pattern = 1; pattern < patterns; ++pattern) {
    std::vector<u32> turns;
    for (const auto& [active, terms] : all | std::views::filter(suits)) {
      if ((active & amplitudes_at(bits, pattern)) == 0) continue;
      for (const KeyTerm& term : terms) turns.insert(turns.end(), term.turns.begin(), term.turns.end());
    }
    in.number = writer.add_scalar(product_of(turns, table)) - (pattern - 1);
  }
  writer.add(in);
  std::erase_if(all, suits);
}

}  // namespace

void WaitingPhases::add(Controls controls, u64 parity, const Turn& turn) {
  Phase& phase = phases_[{controls.ones, controls.zeros, parity}];
  if (turn.is_constant()) {
    phase.constant *= std::complex<double>(turn.constant.re, turn.constant.im);
  } else {
    phase.turns.push_back(table_.add_turn(turn));
  }
  wires_ |= controls.qubits() | parity;
}

void WaitingPhases::flush(u64 wires, PassWriter& writer) {
  if (touch(wires)) flush_if(false, wires, writer);
}

void WaitingPhases::flush_all(PassWriter& writer) { flush_if(true, 0, writer); }

void WaitingPhases::flush_if(bool all, u64 wires, PassWriter& writer) {
  TermsByAmplitudes by_amplitudes;
  wires_ = 0;
  for (auto entry = phases_.begin(); entry != phases_.end();) {
    const auto [ones, zeros, parity] = entry->first;
    if (!all && ((ones | zeros | parity) & wires) == 0) {
      wires_ |= ones | zeros | parity;
      ++entry;
      continue;
    }
    Phase phase = std::move(entry->second);
    entry = phases_.erase(entry);
    if (phase.constant != 1.0) {
      phase.turns.push_back(table_.add_turn(constant_turn(phase.constant)));
    }
    if (phase.turns.empty()) continue;

    const Instruction located = writer.locate(Opcode::scalar_factor, {ones, zeros}, parity);
    const auto add_term = [&](u32 active, bool odd_key) {
      Instruction condition = located;
      condition.signs = odd_key ? 1 : 0;
      if (active != 0) by_amplitudes[static_cast<u16>(active)].push_back({condition, phase.turns});
    };
    // The whole parity is odd where that of the registers differs from that of the key.
    add_term(parity == 0 ? located.active : located.active & located.signs, false);
    if (located.parity != 0) add_term(located.active & ~located.signs, true);
  }
  take_diagonal(by_amplitudes, table_, writer);
  for (auto& [active, terms] : by_amplitudes) write_phase(active, std::move(terms), table_, writer);
}

}  // namespace ketwarp::detail
