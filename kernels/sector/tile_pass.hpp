// A pass over a sector: one read and write of the amplitudes that its gates touch.
//
// A tile is the states that agree outside the pass's inner bits. Tiles with as many ones inside are of one
// class: each gate pairs the same slots in all of them, so the planner lists those pairs, and a kernel needs
// to know nothing of strings.
#pragma once

#include "kernels/sector/basis.hpp"

namespace ketwarp::detail {

struct SectorTileShape {
  u32 most_slots = 0;    // that gates may make a tile grow to
  u32 useful_slots = 0;  // up to which a tile is padded
  u32 most_gates = 0;
  double cost_of_pass = 0;  // whatever its size, in amplitudes moved
  u32 banks = 1;            // So many pairs in a row should have slots that differ modulo this.
};

// Two slots below 2^15, and whether the gate has a minus sign between them. A phase has one slot, named
// twice.
struct SlotPair {
  u32 word = 0;

  static SlotPair of(u32 first, u32 second, bool is_negated) {
    return {first | (second << 16) | (is_negated ? 1U << 31 : 0)};
  }
  [[nodiscard]] KW_INLINE u32 first() const { return word & 0xffff; }
  [[nodiscard]] KW_INLINE u32 second() const { return (word >> 16) & 0x7fff; }
  [[nodiscard]] KW_INLINE bool is_negated() const { return (word >> 31) != 0; }
};

struct PairRange {
  u32 first = 0;
  u32 count = 0;
};

// The slots of a list of inner row strings times a list of inner column strings.
struct TileBlock {
  StringPair pinned;  // ones that all of them have
  u32 rows = 0;
  u32 columns = 0;
  u32 first_row = 0;  // in the program's strings
  u32 first_column = 0;

  [[nodiscard]] KW_INLINE u32 slots() const { return rows * columns; }
};

// Where all gates of a pass flip some bits alike, only two patterns of those bits are touched. Each is a
// block. Otherwise the second block is empty.
struct TileClass {
  TileBlock blocks[2];
  u64 first_tile = 0;  // within the pass
  u64 tiles = 0;
  u64 outer_columns = 0;  // tiles with one outer row string
  int outer_row_ones = 0;
  int outer_column_ones = 0;
  u32 first_range = 0;  // It has one for each gate.

  [[nodiscard]] KW_INLINE u32 slots() const { return blocks[0].slots() + blocks[1].slots(); }
};

// What a gate asks of a tile's outer bits.
struct TileGate {
  StringPair mask;
  StringPair value;
  StringPair signs;
  bool is_phase = false;
};

// The matrix [[a, -conj(b)], [b, conj(a)]], where a minus sign negates b. A phase is a, or with a minus sign
// its conjugate.
struct PairTurn {
  Complex<double> a = {1, 0};
  Complex<double> b = {0, 0};
};

struct SectorPass {
  StringPair outer;
  u32 first_gate = 0;
  u32 gates = 0;
  u32 first_class = 0;
  u32 classes = 0;
  u64 tiles = 0;
  u32 most_slots = 0;
  u32 most_pairs = 0;
};

// The way back sums, for each gate, Im <lambda|P|psi> just after it: for P = Y on its pairs if the vectors
// are real, and otherwise for X, Y and Z. A phase counts as Z.
KW_INLINE constexpr u32 overlaps_of_gate(bool is_complex) { return is_complex ? 3 : 1; }

struct TilePassJob {
  SectorPass pass;
  SectorBasis basis;
  const TileClass* classes = nullptr;
  const TileGate* gates = nullptr;
  const PairRange* ranges = nullptr;
  const SlotPair* pairs = nullptr;
  const u64* strings = nullptr;
  u32 all_gates = 0;
  const PairTurn* turns = nullptr;  // [member][gate]
  SectorVectors psi;

  // The way back undoes the gates in both vectors.
  bool is_backward = false;
  SectorVectors lambda = {};
  // Worker w takes every `workers`-th piece of the work, and writes sums[member][overlap of the pass][w].
  u32 workers = 1;
  double* sums = nullptr;
  u64 sums_stride = 0;  // between members
  u32 sums_pitch = 0;   // between overlaps

  [[nodiscard]] KW_INLINE StringPair outer_state(const TileClass& kind, u64 tile) const {
    const u64 row = kind.tiles == kind.outer_columns ? 0 : tile / kind.outer_columns;
    return {basis.rows.unrank_within(pass.outer.row, kind.outer_row_ones, row),
            basis.columns.unrank_within(pass.outer.column, kind.outer_column_ones,
                                        tile - (row * kind.outer_columns))};
  }

  // As it applies to the tile with those outer bits.
  [[nodiscard]] KW_INLINE PairTurn turn_in(StringPair outer, u32 member, u32 gate) const {
    PairTurn turn = turns[(u64{member} * all_gates) + pass.first_gate + gate];
    const TileGate& tests = gates[pass.first_gate + gate];
    const bool is_negated = (outer & tests.signs).is_odd();
    if (is_backward != (is_negated && tests.is_phase)) turn.a.im = -turn.a.im;
    if (is_backward != is_negated) turn.b = {-turn.b.re, -turn.b.im};
    return turn;
  }
};

}  // namespace ketwarp::detail
