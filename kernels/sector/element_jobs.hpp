// Work on a sector that is done one element at a time, by the same code on every device.
#pragma once

#include <variant>

#include "kernels/sampling.hpp"
#include "kernels/sector/basis.hpp"

namespace ketwarp::detail {

// Elements are the reals of all members.
struct FillJob {
  enum class Kind : u8 { basis_state, zeros, ones, noise };
  SectorVectors out;
  Kind kind = Kind::basis_state;
  u64 index_or_seed = 0;

  [[nodiscard]] u64 count() const { return out.members * out.length * out.parts(); }
  KW_INLINE void operator()(u64 element) const {
    const u64 member = out.members == 1 ? 0 : element / (out.length * out.parts());
    const u64 at = element - (member * out.length * out.parts());
    const bool is_one = kind == Kind::basis_state ? at == index_or_seed * out.parts() : kind == Kind::ones;
    out.set_real(member, at, kind == Kind::noise ? uniform(index_or_seed, at) - 0.5 : is_one ? 1 : 0);
  }
};

// out = weights[member] * in, or with `adds`, out += that.
struct WeighJob {
  SectorVectors in;
  SectorVectors out;
  const double* weights = nullptr;
  bool adds = false;

  [[nodiscard]] u64 count() const { return out.members * out.length * out.parts(); }
  KW_INLINE void operator()(u64 element) const {
    const u64 member = element / (out.length * out.parts());
    const u64 at = element % (out.length * out.parts());
    out.set_real(member, at, (weights[member] * in.real(member, at)) + (adds ? out.real(member, at) : 0));
  }
};

// Divides each real by the larger of `least` and its diagonal entry less `shift`.
struct PreconditionJob {
  SectorVectors vector;
  SectorVectors diagonal;
  double shift = 0;
  double least = 0;

  [[nodiscard]] u64 count() const { return vector.length * vector.parts(); }
  KW_INLINE void operator()(u64 at) const {
    const double gap = diagonal.real(0, at) - shift;
    vector.set_real(0, at, vector.real(0, at) / (gap > least ? gap : least));
  }
};

// A vector of a sector or, with no qubit of either kind, the full state's from the basis state `first` on.
struct PlacedVector {
  SectorVectors vector;
  QubitKinds kinds = {};
  SectorBasis basis = {};
  u64 first = 0;

  [[nodiscard]] KW_INLINE bool is_full() const { return (kinds.rows | kinds.columns) == 0; }
  [[nodiscard]] KW_INLINE u64 state_at(u64 index) const {
    return is_full() ? first + index : kinds.join(basis.state_at(index));
  }
  [[nodiscard]] KW_INLINE Complex<double> signed_for(u64 state, Complex<double> amplitude) const {
    // Subtracting, unlike negating, makes no -0.
    return kinds.is_negated(state) ? Complex<double>{0 - amplitude.re, 0 - amplitude.im} : amplitude;
  }
  // 0 for a state that it does not hold.
  [[nodiscard]] KW_INLINE Complex<double> amplitude(u64 state) const {
    if (is_full())
      return state - first < vector.length ? vector.get(0, state - first) : Complex<double>{0, 0};
    // A small full state is padded with further qubits.
    if ((state & ~(kinds.rows | kinds.columns)) != 0 ||
        !basis.holds({state & kinds.rows, state & kinds.columns}))
      return {0, 0};
    return signed_for(state, vector.get(0, basis.index_of(kinds.split(state))));
  }
};

// Gives `to` the amplitudes that `from` has for its states.
struct TransferJob {
  PlacedVector from;
  PlacedVector to;

  [[nodiscard]] u64 count() const { return to.vector.length; }
  KW_INLINE void operator()(u64 index) const {
    const u64 state = to.state_at(index);
    to.vector.set(0, index, to.signed_for(state, from.amplitude(state)));
  }
};

struct GatherJob {
  PlacedVector from;
  const u64* states = nullptr;
  u64 size = 0;
  Complex<double>* amplitudes = nullptr;

  [[nodiscard]] u64 count() const { return size; }
  KW_INLINE void operator()(u64 i) const { amplitudes[i] = from.amplitude(states[i]); }
};

// The probability of each run of amplitudes.
struct RunWeightsJob {
  static constexpr u64 kRun = 256;
  SectorVectors vector;
  double* weights = nullptr;

  [[nodiscard]] u64 count() const { return (vector.length + kRun - 1) / kRun; }
  [[nodiscard]] KW_INLINE u64 length_of(u64 run) const {
    return vector.length - (run * kRun) < kRun ? vector.length - (run * kRun) : kRun;
  }
  KW_INLINE void operator()(u64 run) const {
    double sum = 0;
    for (u64 i = 0; i < length_of(run); ++i) sum += probability(vector.get(0, (run * kRun) + i));
    weights[run] = sum;
  }
};

// sums[run][outcome] becomes the probability of that outcome within a run of amplitudes.
struct OutcomeSumsJob {
  // [byte of a string][its value] gives bits of the outcome. The rows' table comes first, then the columns'.
  static constexpr u64 kTableSize = u64{8} * 256;
  SectorBasis basis;
  SectorVectors vector;
  u64 first = 0;  // of the sector's amplitudes, the one that `vector` starts with
  const u64* tables = nullptr;
  u64 outcomes = 1;
  u64 run_length = 1;
  double* sums = nullptr;

  [[nodiscard]] u64 count() const { return (vector.length + run_length - 1) / run_length; }
  KW_INLINE void operator()(u64 run) const {
    double* const own = sums + (run * outcomes);
    for (u64 outcome = 0; outcome < outcomes; ++outcome) own[outcome] = 0;
    const u64 end = (run + 1) * run_length < vector.length ? (run + 1) * run_length : vector.length;
    for (u64 index = run * run_length; index < end;) {
      StringPair state = basis.state_at(first + index);
      const u64 row_end = index + basis.columns.count - ((first + index) % basis.columns.count);
      const u64 stop = row_end < end ? row_end : end;
      const u64 of_row = outcome_of(state.row, basis.rows.bits, tables);
      for (;; state.column = next_string(state.column)) {
        own[of_row | outcome_of(state.column, basis.columns.bits, tables + kTableSize)] +=
            probability(vector.get(0, index));
        if (++index == stop) break;
      }
    }
  }

  static KW_INLINE u64 outcome_of(u64 string, int bits, const u64* table) {
    u64 outcome = 0;
    for (; bits > 0; bits -= 8, string >>= 8, table += 256) outcome |= table[string % 256];
    return outcome;
  }
};

// Each row of `out` becomes the sum of up to kRowsInSum rows of `in`.
struct ColumnSumsJob {
  static constexpr u64 kRowsInSum = 32;
  const double* in = nullptr;
  u64 rows = 0;
  u64 columns = 0;
  double* out = nullptr;

  [[nodiscard]] u64 count() const { return (rows + kRowsInSum - 1) / kRowsInSum * columns; }
  KW_INLINE void operator()(u64 at) const {
    const u64 first = at / columns * kRowsInSum;
    const u64 column = at % columns;
    double sum = 0;
    for (u64 row = first; row < first + kRowsInSum && row < rows; ++row) sum += in[(row * columns) + column];
    out[at] = sum;
  }
};

struct DrawShotsJob {
  PlacedVector from;
  const double* sums = nullptr;  // Of the runs up to and including each.
  u64 runs = 0;                  // Up to the last that has any weight.
  u64 seed = 0;
  u64 shots = 0;
  u64* states = nullptr;

  [[nodiscard]] u64 count() const { return shots; }
  KW_INLINE void operator()(u64 shot) const {
    double remaining = uniform(seed, shot) * sums[runs - 1];
    u64 run = 0;
    for (u64 last = runs - 1; run < last;) {
      const u64 middle = (run + last) / 2;
      sums[middle] > remaining ? last = middle : run = middle + 1;
    }
    if (run != 0) remaining -= sums[run - 1];
    const SectorVectors& vector = from.vector;
    states[shot] =
        from.state_at(pick_child(run * RunWeightsJob::kRun, RunWeightsJob{vector}.length_of(run), remaining,
                                 [&vector](u64 index) { return probability(vector.get(0, index)); }));
  }
};

// With E_pq the hop of an electron of the chosen kinds from orbital q to p, member p n + q of `out` becomes a
// piece of E_pq `in`, and the last member that piece of `in` itself. Both kinds have n bits.
struct HopsJob {
  SectorBasis basis;
  SectorVectors in;
  SectorVectors out;
  u64 first = 0;
  bool in_rows = true;
  bool in_columns = true;

  [[nodiscard]] u64 count() const { return out.length; }
  KW_INLINE void operator()(u64 at) const {
    const int n = basis.rows.bits;
    const u64 index = first + at;
    const u64 column = index % basis.columns.count;
    const StringPair state = basis.state_at(index);
    for (int pq = 0; pq < n * n; ++pq) {
      const u64 to = u64{1} << (n - 1 - (pq / n));
      const u64 from = u64{1} << (n - 1 - (pq % n));
      Complex<double> sum = {0, 0};
      if (in_rows) add_hop(sum, basis.rows, state.row, to, from, column, basis.columns.count);
      if (in_columns) add_hop(sum, basis.columns, state.column, to, from, index - column, 1);
      out.set(pq, at, sum);
    }
    out.set(n * n, at, in.get(0, index));
  }

  KW_INLINE void add_hop(Complex<double>& sum, const Strings& strings, u64 string, u64 to, u64 from,
                         u64 offset, u64 step) const {
    const u64 others = string ^ to;
    if ((string & to) == 0 || (others & from) != 0) return;
    const Complex<double> source = in.get(0, offset + (step * strings.rank(others | from)));
    const double sign = has_odd_parity(others & ((to - 1) ^ (from - 1))) ? -1 : 1;
    sum = {sum.re + (sign * source.re), sum.im + (sign * source.im)};
  }
};

using ElementJob = std::variant<FillJob, WeighJob, PreconditionJob, TransferJob, GatherJob, RunWeightsJob,
                                OutcomeSumsJob, ColumnSumsJob, DrawShotsJob, HopsJob>;

}  // namespace ketwarp::detail
