// Highway compiles this file once for each instruction set.
#include "kernels/shots/simd_gates.hpp"

#include <bit>

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shots/simd_gates.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

template <class Real>
HWY_INLINE void apply_each(std::span<const SmallGate> gates, std::span<Complex<Real>> state) {
  for (const SmallGate& gate : gates) apply_plainly(gate, state);
}

#else

// Runs a gate as out[i] = sum over x of c(i, x) in[i ^ x], where x ranges over the sets of targets that the
// matrix mixes. A vector holds neighbouring amplitudes, so an x within it is a shuffle, and a target or a
// control within it gives each lane its own c. A target that is not mixed costs no arithmetic.
template <class Real>
class GateRunner {
  using Tag = hn::CappedTag<Real, 64 / sizeof(Real)>;
  using Vector = hn::Vec<Tag>;
  static constexpr u64 kLanes = hn::MaxLanes(Tag());
  static constexpr u64 kInner = (kLanes / 2) - 1;  // the index bits within a vector

 public:
  // Going `backwards` after a gate that went forwards starts with what is still in the nearest cache.
  GateRunner(const SmallGate& gate, std::span<Complex<Real>> state, bool backwards)
      : gate_(gate), state_(&state.front().re), size_(state.size()), backwards_(backwards) {
    const int order = gate.targets.order();
    for (int row = 0; row < order; ++row) {
      for (int column = 0; column < order; ++column) {
        const Complex<double> entry = gate.entries[(4 * row) + column];
        if (entry.re != 0 || entry.im != 0) mixed_ |= gate.targets.spread(row ^ column);
      }
    }
  }

  void run() const {
    const u64 selectors = gate_.targets.mask() & ~mixed_ & ~kInner;
    u64 selection = 0;
    do {
      run_where((gate_.value & ~kInner) | selection);
      selection = (selection - selectors) & selectors;
    } while (selection != 0);
  }

 private:
  void run_where(u64 base) const {
    switch ((3 * std::popcount(mixed_ & ~kInner)) + std::popcount(mixed_ & kInner)) {
      case 0: return mix<1, 1>(base);
      case 1: return mix<1, 2>(base);
      case 2: return mix<1, 4>(base);
      case 3: return mix<2, 1>(base);
      case 4: return mix<2, 2>(base);
      default: return mix<4, 1>(base);
    }
  }

  // Subset `k` of up to two bits.
  static HWY_INLINE u64 subset(u64 bits, int k) {
    const u64 upper = bits & (bits - 1);
    return (has_bit(k, 0) ? bits ^ upper : 0) | (has_bit(k, 1) ? upper : 0);
  }

  [[nodiscard]] HWY_INLINE int matrix_index(u64 index) const {
    const BitPair targets = gate_.targets;
    return static_cast<int>(has_bit(index, targets.first)) +
           ((index & targets.spread(targets.order() - 2)) != 0 ? 2 : 0);
  }

  struct Coefficient {
    Vector direct;   // times (re, im)
    Vector crossed;  // times (im, re)
  };

  // For the vector at `index`. Clears `is_identity` unless it leaves that vector alone.
  HWY_INLINE Coefficient coefficient(u64 index, u64 x, bool& is_identity) const {
    HWY_ALIGN Real direct[kLanes];
    HWY_ALIGN Real crossed[kLanes];
    const Complex<double> unit = {x == 0 ? 1.0 : 0.0, 0};
    const int flips = matrix_index(x);
    for (u64 lane = 0; lane <= kInner; ++lane) {
      const int row = matrix_index(index | lane);
      const bool acts = ((index | lane) & gate_.mask) == gate_.value;
      const Complex<double> c = acts ? gate_.entries[(4 * row) + (row ^ flips)] : unit;
      is_identity = is_identity && c.re == unit.re && c.im == 0;
      direct[2 * lane] = direct[(2 * lane) + 1] = static_cast<Real>(c.re);
      crossed[2 * lane] = static_cast<Real>(-c.im);
      crossed[(2 * lane) + 1] = static_cast<Real>(c.im);
    }
    return {hn::Load(Tag(), direct), hn::Load(Tag(), crossed)};
  }

  template <int Vectors, int Shuffles>
  void mix(u64 base) const {
    u64 offsets[Vectors];
    for (int v = 0; v < Vectors; ++v) offsets[v] = subset(mixed_ & ~kInner, v);
    decltype(hn::SetTableIndices(Tag(),
                                 static_cast<const hwy::MakeSigned<Real>*>(nullptr))) shuffles[Shuffles];
    Coefficient c[Vectors][Shuffles][Vectors];  // [from][shuffle][to]
    bool is_identity = true;
    for (int s = 0; s < Shuffles; ++s) {
      const u64 x = subset(mixed_ & kInner, s);
      HWY_ALIGN hwy::MakeSigned<Real> lanes[kLanes];
      for (u64 lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<int>(lane ^ (2 * x));
      shuffles[s] = hn::SetTableIndices(Tag(), lanes);
      for (int from = 0; from < Vectors; ++from) {
        for (int to = 0; to < Vectors; ++to)
          c[from][s][to] = coefficient(base | offsets[to], x | offsets[from ^ to], is_identity);
      }
    }
    if (is_identity) return;

    const u64 fixed = gate_.targets.mask() | gate_.mask | kInner;
    const u64 mirror = base | (backwards_ ? (size_ - 1) & ~fixed : 0);
    Real* const state = state_;
    // Setting the fixed bits before adding 1 carries the count across them.
    for (u64 free = 0, size = size_; free < size; free = ((free | fixed) + 1) & ~fixed) {
      Real* const at = state + (2 * (free ^ mirror));
      Vector sums[Vectors];
      HWY_UNROLL(4)
      for (int from = 0; from < Vectors; ++from) {
        const Vector loaded = hn::Load(Tag(), at + (2 * offsets[from]));
        HWY_UNROLL(4)
        for (int s = 0; s < Shuffles; ++s) {
          const Vector in = s == 0 ? loaded : hn::TableLookupLanes(loaded, shuffles[s]);
          const Vector crossed = hn::Reverse2(Tag(), in);
          HWY_UNROLL(4)
          for (int to = 0; to < Vectors; ++to) {
            const Coefficient& factor = c[from][s][to];
            sums[to] = from + s == 0 ? hn::Mul(factor.direct, in) : hn::MulAdd(factor.direct, in, sums[to]);
            sums[to] = hn::MulAdd(factor.crossed, crossed, sums[to]);
          }
        }
      }
      HWY_UNROLL(4)
      for (int to = 0; to < Vectors; ++to) hn::Store(sums[to], Tag(), at + (2 * offsets[to]));
    }
  }

  const SmallGate& gate_;
  Real* state_;
  u64 size_;
  bool backwards_;
  u64 mixed_ = 0;
};

template <class Real>
HWY_INLINE void apply_each(std::span<const SmallGate> gates, std::span<Complex<Real>> state) {
  for (std::size_t k = 0; k < gates.size(); ++k) GateRunner<Real>(gates[k], state, k % 2 != 0).run();
}

#endif

// Plain loops, which the compiler turns into this instruction set's vectors.
template <class Real>
HWY_INLINE ColumnSums sum_squares(std::span<const Complex<Real>> state, u64 mask, u64 value) {
  std::array<double, 2 * kRowLength> squares{};
  for (u64 first = 0; first < state.size(); first += kRowLength) {
    if ((first & mask) != value) continue;
    const Real* row = &state[first].re;
    for (u64 k = 0; k < squares.size(); ++k) squares[k] += double{row[k]} * double{row[k]};
  }
  ColumnSums sums;
  for (u64 k = 0; k < kRowLength; ++k) sums[k] = squares[2 * k] + squares[(2 * k) + 1];
  return sums;
}

void gates_double(std::span<const SmallGate> gates, std::span<Complex<double>> state) {
  apply_each(gates, state);
}
void gates_float(std::span<const SmallGate> gates, std::span<Complex<float>> state) {
  apply_each(gates, state);
}
ColumnSums columns_double(std::span<const Complex<double>> state, u64 mask, u64 value) {
  return sum_squares(state, mask, value);
}
ColumnSums columns_float(std::span<const Complex<float>> state, u64 mask, u64 value) {
  return sum_squares(state, mask, value);
}

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(gates_double);
HWY_EXPORT(gates_float);
HWY_EXPORT(columns_double);
HWY_EXPORT(columns_float);

void apply_small_gates(std::span<const SmallGate> gates, std::span<Complex<double>> state) {
  HWY_DYNAMIC_DISPATCH(gates_double)(gates, state);
}
void apply_small_gates(std::span<const SmallGate> gates, std::span<Complex<float>> state) {
  HWY_DYNAMIC_DISPATCH(gates_float)(gates, state);
}
ColumnSums sum_columns(std::span<const Complex<double>> state, u64 mask, u64 value) {
  return HWY_DYNAMIC_DISPATCH(columns_double)(state, mask, value);
}
ColumnSums sum_columns(std::span<const Complex<float>> state, u64 mask, u64 value) {
  return HWY_DYNAMIC_DISPATCH(columns_float)(state, mask, value);
}

}  // namespace ketwarp::detail
#endif
