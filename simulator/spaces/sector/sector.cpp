#include "simulator/spaces/sector/sector.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {

std::span<const u64> binomial_table() {
  static constexpr auto kTable = [] {
    std::array<u64, kBinomialsInRow * kBinomialsInRow> table = {1};
    for (std::size_t at = kBinomialsInRow; at < table.size(); ++at)
      table[at] =
          table[at - kBinomialsInRow] + (at % kBinomialsInRow == 0 ? 0 : table[at - kBinomialsInRow - 1]);
    return table;
  }();
  return kTable;
}

Sector Sector::around(u64 state, int qubits, u64 kind) {
  return with_ones(qubits, kind, count_ones(state & kind), count_ones(state & ~kind));
}

Sector Sector::with_ones(int qubits, u64 kind, int ones_of_kind, int other_ones) {
  const u64 others = bits_below(qubits) & ~kind;
  const Sector sector = {{kind, others}, ones_of_kind, other_ones};
  return sector.rows() > sector.columns() || others == 0 ? Sector{{others, kind}, other_ones, ones_of_kind}
                                                         : sector;
}

bool Sector::is_kept_by(std::span<const Move> moves) const {
  return std::ranges::all_of(moves, [this](const Move& move) { return move.conserves(kinds.rows); });
}

bool Sector::operator==(const Sector& other) const {
  return kinds.rows == other.kinds.rows && kinds.columns == other.kinds.columns &&
         row_ones == other.row_ones && column_ones == other.column_ones;
}

std::string to_string(const Sector& sector) {
  if (sector.kinds.rows == 0) return fmt::format("{} of {} qubits at 1", sector.ones(), sector.qubits());
  const bool rows_are_first = (sector.kinds.rows & 1) != 0;
  return fmt::format("{} + {} of {} qubits at 1", rows_are_first ? sector.row_ones : sector.column_ones,
                     rows_are_first ? sector.column_ones : sector.row_ones, sector.qubits());
}

std::vector<Move> moves_of(const ConservingCircuit& circuit) {
  std::vector<Move> moves;
  for (const SectorGate& gate : circuit.gates) {
    if (gate.flips != 0) moves.push_back({gate.flips, gate.value & gate.flips});
  }
  return moves;
}

Sector smallest_sector(u64 state, int qubits, u64 alternate, std::span<const Move> moves) {
  Sector best = Sector::around(state, qubits, 0);
  for (int point = 0; point < qubits; ++point) {
    const Sector finer =
        Sector::around(state, qubits, point == 0 ? alternate & bits_below(qubits) : bits_below(point));
    if (finer.size() < best.size() && finer.is_kept_by(moves)) best = finer;
  }
  return best;
}

}  // namespace ketwarp::detail
