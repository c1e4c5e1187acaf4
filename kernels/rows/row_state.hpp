// What a team does with the states of its rows. The CPU's team is one thread with a row in each SIMD lane,
// and a GPU's is some threads that share one row. A team has:
//
//   Real, Number        a Number is kLanes Reals
//   rank, size, sync()  of its threads
//   deposit(n, sums)    adds up n over the team, and leaves the total spread over `parts` sums
//
// Nothing here waits for the team, unless it says so.
#pragma once

#include "kernels/rows/row_program.hpp"

// Highway's instruction set is that of the function into which all this is inlined.
#ifdef __CUDACC__
#define KW_ROW_INLINE __device__ __forceinline__
#else
#define KW_ROW_INLINE [[gnu::always_inline]] inline
#endif

namespace ketwarp::detail {

template <class Number>
struct alignas(sizeof(Number) <= 8 ? 2 * sizeof(Number) : sizeof(Number)) Amplitude {
  Number re;
  Number im;
};

// Im <lambda|P|psi>, for P = X, Y and Z.
template <class Number>
struct Overlaps {
  Number x;
  Number y;
  Number z;
};

template <class Number>
KW_ROW_INLINE Quaternion<Number> operator*(const Quaternion<Number>& a, const Quaternion<Number>& b) {
  return {(a.w * b.w) - (a.x * b.x) - (a.y * b.y) - (a.z * b.z),
          (a.w * b.x) + (a.x * b.w) + (a.y * b.z) - (a.z * b.y),
          (a.w * b.y) + (a.y * b.w) + (a.z * b.x) - (a.x * b.z),
          (a.w * b.z) + (a.z * b.w) + (a.x * b.y) - (a.y * b.x)};
}

// The overlaps before a gate, from those after it.
template <class Number>
KW_ROW_INLINE Overlaps<Number> before(const Quaternion<Number>& q, const Overlaps<Number>& v) {
  Overlaps<Number> t = {(q.y * v.z) - (q.z * v.y), (q.z * v.x) - (q.x * v.z), (q.x * v.y) - (q.y * v.x)};
  t = {t.x + t.x, t.y + t.y, t.z + t.z};
  return {v.x - (q.w * t.x) + (q.y * t.z) - (q.z * t.y), v.y - (q.w * t.y) + (q.z * t.x) - (q.x * t.z),
          v.z - (q.w * t.z) + (q.x * t.y) - (q.y * t.x)};
}

template <class Team>
class RowState {
 public:
  using Real = typename Team::Real;
  using Number = typename Team::Number;
  using Value = Amplitude<Number>;

  // lambda follows psi.
  KW_ROW_INLINE RowState(const Team& team, const RowView& program, Value* vectors)
      : team_(team), program_(program), psi_(vectors), lambda_(vectors + program.size()) {}

  [[nodiscard]] KW_ROW_INLINE Value psi(Slot slot) const { return signed_as(slot, psi_[slot.index()]); }
  [[nodiscard]] KW_ROW_INLINE Value lambda(Slot slot) const { return signed_as(slot, lambda_[slot.index()]); }
  KW_ROW_INLINE void set_psi(Slot slot, const Value& value) { psi_[slot.index()] = signed_as(slot, value); }
  KW_ROW_INLINE void set_lambda(Slot slot, const Value& value) {
    lambda_[slot.index()] = signed_as(slot, value);
  }

  KW_ROW_INLINE void apply(const RowStep step, const Quaternion<Number>& gate) {
    const Quaternion<Number> q = gate;
    const SlotPair* const pairs = program_.pairs.data;
    Value* const psi = psi_;
    if (step.is_phase) {
      for (u32 k = step.first_pair + team_.rank; k < step.end_pair; k += team_.size) {
        const Slot slot = pairs[k].first;
        psi[slot.index()] = phased(psi[slot.index()], q.w, q.z * sign_of(slot));
      }
      return;
    }
    for (u32 k = step.first_pair + team_.rank; k < step.end_pair; k += team_.size) {
      const SlotPair pair = pairs[k];
      const Real sign = sign_of(pair.first);
      const Value a = load(psi[pair.first.index()]);
      const Value b = load(psi[pair.second.bits]);
      turn({q.w, q.x * sign, q.y * sign, q.z}, a, b, psi[pair.first.index()], psi[pair.second.bits]);
    }
  }

  // Takes both vectors back through a step. Returns this thread's part of the overlaps after it.
  KW_ROW_INLINE Overlaps<Number> undo(const RowStep step, const Quaternion<Number>& gate) {
    const Quaternion<Number> q = {gate.w, -gate.x, -gate.y, -gate.z};
    const SlotPair* const pairs = program_.pairs.data;
    Value* const psi = psi_;
    Value* const lambda = lambda_;
    Overlaps<Number> sum = {};
    if (step.is_phase) {
      for (u32 k = step.first_pair + team_.rank; k < step.end_pair; k += team_.size) {
        const Slot slot = pairs[k].first;
        const Real sign = sign_of(slot);
        const Value a = load(psi[slot.index()]);
        const Value l = load(lambda[slot.index()]);
        sum.z += ((l.re * a.im) - (l.im * a.re)) * sign;
        psi[slot.index()] = phased(a, q.w, q.z * sign);
        lambda[slot.index()] = phased(l, q.w, q.z * sign);
      }
      return sum;
    }
    for (u32 k = step.first_pair + team_.rank; k < step.end_pair; k += team_.size) {
      const SlotPair pair = pairs[k];
      const u32 i = pair.first.index();
      const u32 j = pair.second.bits;
      const Real sign = sign_of(pair.first);
      const Value a = load(psi[i]);
      const Value b = load(psi[j]);
      const Value l = load(lambda[i]);
      const Value m = load(lambda[j]);
      sum.x += ((l.re * b.im) - (l.im * b.re) + (m.re * a.im) - (m.im * a.re)) * sign;
      sum.y += ((m.re * a.re) + (m.im * a.im) - (l.re * b.re) - (l.im * b.im)) * sign;
      sum.z += (l.re * a.im) - (l.im * a.re) - (m.re * b.im) + (m.im * b.re);
      const Quaternion<Number> own = {q.w, q.x * sign, q.y * sign, q.z};
      turn(own, a, b, psi[i], psi[j]);
      turn(own, l, m, lambda[i], lambda[j]);
    }
    return sum;
  }

  // One amplitude of the product of an observable with psi.
  [[nodiscard]] KW_ROW_INLINE Value product(u32 observable, u32 basis) const {
    Number re = {};
    Number im = {};
    for (u32 g = program_.first_groups[observable]; g < program_.first_groups[observable + 1]; ++g) {
      const FlipGroup group = program_.groups[g];
      const Slot partner = program_.exit[basis ^ static_cast<u32>(group.flips)];
      double factor = 0;
      for (u32 t = g == 0 ? 0 : program_.groups[g - 1].end; t < group.end; ++t) {
        const SignedTerm term = program_.terms[t];
        factor += term.coefficient * sign_of<double>(has_odd_parity(basis & term.signs));
      }
      const Real scale = static_cast<Real>(factor) * sign_of(partner);
      const Value z = load(psi_[partner.index()]);
      re += (group.imaginary != 0 ? -z.im : z.re) * scale;
      im += (group.imaginary != 0 ? z.re : z.im) * scale;
    }
    return {re, im};
  }

 private:
  // On the CPU, a branch on it would often be mispredicted.
  template <class T = Real>
  KW_ROW_INLINE static T sign_of(bool is_negative) {
#ifdef __CUDA_ARCH__
    return is_negative ? T{-1} : T{1};
#else
    static constexpr T kSigns[] = {1, -1};
    return kSigns[is_negative ? 1 : 0];
#endif
  }
  KW_ROW_INLINE static Real sign_of(Slot slot) { return sign_of(slot.is_negated()); }
  // g++ would copy the whole struct through the stack.
  KW_ROW_INLINE static Value load(const Value& z) { return {z.re, z.im}; }
  KW_ROW_INLINE static Value signed_as(Slot slot, const Value& z) {
    return {z.re * sign_of(slot), z.im * sign_of(slot)};
  }

  KW_ROW_INLINE static Value phased(const Value& a, const Number& w, const Number& z) {
    return {(w * a.re) + (z * a.im), (w * a.im) - (z * a.re)};
  }

  KW_ROW_INLINE static void turn(const Quaternion<Number>& q, const Value& a, const Value& b, Value& first,
                                 Value& second) {
    first = {(q.w * a.re) + (q.z * a.im) - (q.y * b.re) + (q.x * b.im),
             (q.w * a.im) - (q.z * a.re) - (q.y * b.im) - (q.x * b.re)};
    second = {(q.y * a.re) + (q.x * a.im) + (q.w * b.re) - (q.z * b.im),
              (q.y * a.im) - (q.x * a.re) + (q.w * b.im) + (q.z * b.re)};
  }

  const Team& team_;
  const RowView& program_;
  Value* psi_;
  Value* lambda_;
};

}  // namespace ketwarp::detail
