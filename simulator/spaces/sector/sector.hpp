// The basis states with fixed numbers of ones on one or two sets of qubits.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/sector/basis.hpp"
#include "simulator/spaces/sector/gates/moves.hpp"
#include "simulator/spaces/sector/gates/sector_gate.hpp"

namespace ketwarp::detail {

// [n][k], for n and k up to 64.
[[nodiscard]] std::span<const u64> binomial_table();
// 0 unless k is from 0 to n.
[[nodiscard]] inline u64 binomial(int n, int k) {
  return k < 0 || k > n ? 0 : binomial_table()[(n * kBinomialsInRow) + k];
}

struct Sector {
  QubitKinds kinds;
  int row_ones = 0;
  int column_ones = 0;

  // That of `state`, with a count of its own for the qubits of `kind`, if there are any. The kind with more
  // strings makes the columns.
  [[nodiscard]] static Sector around(u64 state, int qubits, u64 kind);
  [[nodiscard]] static Sector with_ones(int qubits, u64 kind, int ones_of_kind, int other_ones);

  [[nodiscard]] int qubits() const { return count_ones(kinds.rows | kinds.columns); }
  [[nodiscard]] int ones() const { return row_ones + column_ones; }
  [[nodiscard]] u64 rows() const { return binomial(count_ones(kinds.rows), row_ones); }
  [[nodiscard]] u64 columns() const { return binomial(count_ones(kinds.columns), column_ones); }
  [[nodiscard]] u64 size() const { return rows() * columns(); }
  [[nodiscard]] bool is_kept_by(std::span<const Move> moves) const;
  [[nodiscard]] bool operator==(const Sector& other) const;
};

// Such as "7 + 7 ones on 28 qubits".
[[nodiscard]] std::string to_string(const Sector& sector);

[[nodiscard]] std::vector<Move> moves_of(const ConservingCircuit& circuit);

// The smallest that holds `state` and that the moves keep; each conserves the number of ones. Two counts may
// be those of the qubits on either side of any point, or of `alternate` and the others.
[[nodiscard]] Sector smallest_sector(u64 state, int qubits, u64 alternate, std::span<const Move> moves);

}  // namespace ketwarp::detail
