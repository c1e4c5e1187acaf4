#include "simulator/spaces/sector/gates/moves.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/sector/gates/sector_gate.hpp"

namespace ketwarp::detail {

std::optional<std::vector<Move>> conserving_moves(std::span<const MaskedTerm> strings, double negligible) {
  constexpr int kMostFlips = 12;
  const u64 flips = strings.front().x;
  if (count_ones(flips) > kMostFlips) return std::nullopt;
  std::vector<Move> moves;
  const u64 varied = flips ^ lowest_bit(flips);
  u64 value = 0;
  do {
    Move move = {flips, value};
    for (const MaskedTerm& string : strings)
      move.weight +=
          string.coefficient * i_to_the(count_ones(flips & string.z) + (2 * count_ones(value & string.z)));
    if (std::abs(move.weight) > negligible) {
      if (!move.conserves(flips)) return std::nullopt;
      moves.push_back(move);
    }
    value = (value - varied) & varied;
  } while (value != 0);
  return moves;
}

std::optional<std::vector<Move>> conserving_moves(const PauliSum& sum) {
  std::vector<MaskedTerm> terms = sum.masks();
  double largest = 0;
  std::erase_if(terms, [](const MaskedTerm& term) { return term.x == 0 || term.coefficient == 0; });
  for (const MaskedTerm& term : terms) largest = std::max(largest, std::abs(term.coefficient));
  const auto family = [](const MaskedTerm& term) { return std::pair(term.x, term.z & ~term.x); };
  std::ranges::stable_sort(terms, {}, family);
  std::vector<Move> all;
  for (auto first = terms.begin(); first != terms.end();) {
    const auto end = std::find_if(first, terms.end(),
                                  [&](const MaskedTerm& term) { return family(term) != family(*first); });
    const std::optional moves = conserving_moves({first, end}, kGateRounding * largest);
    if (!moves) return std::nullopt;
    all.insert(all.end(), moves->begin(), moves->end());
    first = end;
  }
  return all;
}

}  // namespace ketwarp::detail
