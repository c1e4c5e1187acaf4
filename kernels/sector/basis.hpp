// Where a sector keeps each basis state. Its qubits are of two kinds, each with a fixed number of ones, and a
// vector is the matrix [string of the first kind][string of the second], with the strings in ascending order.
// A sector with a single count has one row.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

KW_INLINE int count_ones(u64 bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

// `bits` is not 0.
KW_INLINE u64 highest_bit(u64 bits) {
#ifdef __CUDA_ARCH__
  return u64{1} << (63 - __clzll(static_cast<long long>(bits)));
#else
  return u64{1} << (63 - __builtin_clzll(bits));
#endif
}

// The next larger number with as many ones. `bits` is not 0.
KW_INLINE u64 next_string(u64 bits) {
#ifdef __CUDA_ARCH__
  const int low_zeros = __ffsll(static_cast<long long>(bits)) - 1;
#else
  const int low_zeros = __builtin_ctzll(bits);
#endif
  const u64 filled = bits | (bits - 1);
  return (filled + 1) | (((~filled & (filled + 1)) - 1) >> 1 >> low_zeros);
}

// A basis state, or a set of its bits.
struct StringPair {
  u64 row = 0;
  u64 column = 0;

  KW_INLINE StringPair operator&(StringPair other) const { return {row & other.row, column & other.column}; }
  KW_INLINE StringPair operator|(StringPair other) const { return {row | other.row, column | other.column}; }
  KW_INLINE StringPair operator^(StringPair other) const { return {row ^ other.row, column ^ other.column}; }
  KW_INLINE StringPair operator~() const { return {~row, ~column}; }
  KW_INLINE bool operator==(StringPair other) const { return row == other.row && column == other.column; }
  [[nodiscard]] KW_INLINE bool is_empty() const { return (row | column) == 0; }
  [[nodiscard]] KW_INLINE bool is_odd() const { return has_odd_parity(row ^ column); }
  [[nodiscard]] KW_INLINE int size() const { return count_ones(row) + count_ones(column); }
};

inline constexpr int kBinomialsInRow = 65;

// The strings of `bits` bits with `ones` ones. It does not own its tables.
struct Strings {
  int bits = 0;
  int ones = 0;
  u64 count = 1;
  // A rank is a sum over chunks of the string. A middle chunk has a table for each number of ones below it.
  int chunk_bits = 0;
  int chunks = 1;
  const u64* ranks = nullptr;
  const u64* binomials = nullptr;  // [n][k]

  [[nodiscard]] KW_INLINE u64 chunk_mask() const { return (u64{1} << chunk_bits) - 1; }
  [[nodiscard]] KW_INLINE u64 table_of(int chunk, int ones_below) const {
    return static_cast<u64>(1 + ((chunk - 1) * (ones + 1)) + ones_below) << chunk_bits;
  }

  // The part of a rank that all but the lowest chunk give.
  [[nodiscard]] KW_INLINE u64 upper_rank(u64 string, int ones_below) const {
    u64 sum = 0;
    KW_NO_UNROLL
    for (int chunk = 1; chunk < chunks; ++chunk) {
      string >>= chunk_bits;
      sum += ranks[table_of(chunk, chunk + 1 == chunks ? 0 : ones_below) + (string & chunk_mask())];
      ones_below += count_ones(string & chunk_mask());
    }
    return sum;
  }

  [[nodiscard]] KW_INLINE u64 rank(u64 string) const {
    const u64 lowest = string & chunk_mask();
    return ranks[lowest] + (chunks == 1 ? 0 : upper_rank(string, count_ones(lowest)));
  }

  // Of the strings that have `left` ones, all within `mask`.
  [[nodiscard]] KW_INLINE u64 unrank_within(u64 mask, int left, u64 rank) const {
    u64 string = 0;
    KW_NO_UNROLL
    for (int below = count_ones(mask) - 1; left > 0; --below) {
      const u64 top = highest_bit(mask);
      mask ^= top;
      if (const u64 without = binomials[(below * kBinomialsInRow) + left]; rank >= without) {
        rank -= without;
        string |= top;
        --left;
      }
    }
    return string;
  }

  [[nodiscard]] KW_INLINE u64 unrank(u64 rank) const {
    return unrank_within(bits == 64 ? ~u64{0} : (u64{1} << bits) - 1, ones, rank);
  }
};

struct SectorBasis {
  Strings rows;
  Strings columns;

  [[nodiscard]] KW_INLINE u64 size() const { return rows.count * columns.count; }
  [[nodiscard]] KW_INLINE bool holds(StringPair state) const {
    return count_ones(state.row) == rows.ones && count_ones(state.column) == columns.ones;
  }
  [[nodiscard]] KW_INLINE u64 index_of(StringPair state) const {
    return (rows.rank(state.row) * columns.count) + columns.rank(state.column);
  }
  [[nodiscard]] KW_INLINE StringPair state_at(u64 index) const {
    if (rows.count == 1) return {rows.unrank(0), columns.unrank(index)};
    return {rows.unrank(index / columns.count), columns.unrank(index % columns.count)};
  }
};

// Which qubits are of each kind. The highest of a kind is bit 0 of its strings, so that a molecule's empty
// orbitals, which most gates in a row share, vary fastest in memory.
struct QubitKinds {
  u64 rows = 0;
  u64 columns = 0;

  [[nodiscard]] KW_INLINE StringPair split(u64 qubits) const {
    return {pack(qubits, rows), pack(qubits, columns)};
  }
  [[nodiscard]] KW_INLINE u64 join(StringPair strings) const {
    return unpack(strings.row, rows) | unpack(strings.column, columns);
  }

  // An amplitude is stored with the sign of moving all electrons of the first kind before the others. Then
  // the Jordan-Wigner string of a hop stays within its own kind, whatever the order of the qubits.
  [[nodiscard]] KW_INLINE bool is_negated(u64 state) const {
    return has_odd_parity(state & rows & odd_below(state & columns));
  }
  // Flipping `flips` changes that sign by is_negated(flips), and by the state's parity on these qubits.
  [[nodiscard]] KW_INLINE u64 crossed_by(u64 flips) const {
    const u64 flipped_rows = flips & rows;
    const u64 odd_above = odd_below(flipped_rows) ^ (has_odd_parity(flipped_rows) ? ~u64{0} : 0);
    return (rows & odd_below(flips & columns)) | (columns & odd_above);
  }

  // The positions below which `bits` has an odd number of ones.
  static KW_INLINE u64 odd_below(u64 bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits << 1;
  }

 private:
  static KW_INLINE u64 pack(u64 qubits, u64 kind) {
    u64 string = 0;
    for (qubits &= kind; qubits != 0; qubits &= qubits - 1)
      string |= u64{1} << count_ones(kind & ~(qubits ^ (qubits - 1)));
    return string;
  }
  static KW_INLINE u64 unpack(u64 string, u64 kind) {
    u64 qubits = 0;
    for (; string != 0; string >>= 1) {
      const u64 top = highest_bit(kind);
      kind ^= top;
      if ((string & 1) != 0) qubits |= top;
    }
    return qubits;
  }
};

// Vectors of one length in a device's memory. It does not own them.
struct SectorVectors {
  void* data = nullptr;
  u64 length = 0;  // in amplitudes
  u64 stride = 0;  // from one member to the next
  u32 members = 1;
  bool is_single = false;
  bool is_complex = false;

  // Reals in an amplitude.
  [[nodiscard]] KW_INLINE u32 parts() const { return is_complex ? 2 : 1; }
  template <class Real>
  [[nodiscard]] KW_INLINE Real* reals(u64 member) const {
    return static_cast<Real*>(data) + (member * stride * parts());
  }
  [[nodiscard]] SectorVectors some(u64 first, u32 count) const {
    SectorVectors part = *this;
    part.data = is_single ? static_cast<void*>(reals<float>(first)) : reals<double>(first);
    part.members = count;
    return part;
  }

  [[nodiscard]] KW_INLINE double real(u64 member, u64 at) const {
    return is_single ? reals<float>(member)[at] : reals<double>(member)[at];
  }
  KW_INLINE void set_real(u64 member, u64 at, double value) const {
    if (is_single) {
      reals<float>(member)[at] = static_cast<float>(value);
    } else {
      reals<double>(member)[at] = value;
    }
  }
  [[nodiscard]] KW_INLINE Complex<double> get(u64 member, u64 index) const {
    if (!is_complex) return {real(member, index), 0};
    return {real(member, 2 * index), real(member, (2 * index) + 1)};
  }
  KW_INLINE void set(u64 member, u64 index, Complex<double> value) const {
    set_real(member, parts() * index, value.re);
    if (is_complex) set_real(member, (2 * index) + 1, value.im);
  }
};

}  // namespace ketwarp::detail
