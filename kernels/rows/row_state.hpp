// What a team does with the states of its rows. The CPU's team is one thread with a row in each SIMD lane,
// and a GPU's is some threads that share one row. A team has:
//
//   Real, Number        a Number is kLanes Reals
//   rank, size, sync()  of its threads
//   all(b)              whether b holds in each of them
//   deposit(n, sums)    adds up n over the team, and leaves the total spread over `parts` sums; for Overlaps,
//                       over three such runs
//
// Nothing here waits for the team, unless it says so.
#pragma once

#include "kernels/rows/row_arithmetic.hpp"

namespace ketwarp::detail {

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

  // It waits for the team before it starts. `gates` are those of all steps.
  KW_ROW_INLINE void apply(const RowTrip trip, const Quaternion<Number>* gates) {
    const Quaternion<Number>* const own = gates + trip.first_step;
    if (trip.bits == 3) return apply_to_cells<3>(trip, own);
    if (trip.bits == 2) return apply_to_cells<2>(trip, own);
    team_.sync();
    trip.bits == 1 ? apply_to_pairs(trip, *own) : apply_phase(trip, *own);
  }

  // Likewise takes both vectors back. The overlaps after step k become the sums from 3k on.
  KW_ROW_INLINE void undo(const RowTrip trip, const Quaternion<Number>* gates, Number* sums) {
    const Quaternion<Number>* const own = gates + trip.first_step;
    Number* const own_sums = sums + (3 * trip.first_step * team_.parts);
    if (trip.bits == 3) return undo_on_cells<3>(trip, own, own_sums);
    if (trip.bits == 2) return undo_on_cells<2>(trip, own, own_sums);
    team_.sync();
    team_.deposit(trip.bits == 1 ? undo_on_pairs(trip, inverse(*own)) : undo_phase(trip, inverse(*own)),
                  own_sums);
  }

 private:
  KW_ROW_INLINE void apply_phase(const RowTrip trip, const Quaternion<Number>& gate) {
    const Quaternion<Number> q = gate;
    const RowPair* const pairs = program_.pairs.data;
    Value* const psi = psi_;
    for (u32 k = trip.first + team_.rank; k < trip.end; k += team_.size) {
      const Slot slot = pairs[k].first;
      psi[slot.index()] = phased(psi[slot.index()], q.w, q.z * sign_of(slot));
    }
  }

  KW_ROW_INLINE void apply_to_pairs(const RowTrip trip, const Quaternion<Number>& gate) {
    const Quaternion<Number> q = gate;
    const RowPair* const pairs = program_.pairs.data;
    Value* const psi = psi_;
    for (u32 k = trip.first + team_.rank; k < trip.end; k += team_.size) {
      const RowPair pair = pairs[k];
      const Real sign = sign_of(pair.first);
      const Value a = load(psi[pair.first.index()]);
      const Value b = load(psi[pair.second.bits]);
      turn({q.w, q.x * sign, q.y * sign, q.z}, a, b, psi[pair.first.index()], psi[pair.second.bits]);
    }
  }

  template <int kBits>
  KW_ROW_INLINE void apply_to_cells(const RowTrip trip, const Quaternion<Number>* gates) {
    constexpr int kSize = 1 << kBits;
    Value* const psi = psi_;
    u32 k = trip.first + team_.rank;
    SlotCell cell = cell_at(trip, k);  // on its way while the team waits
    team_.sync();
    for (; k < trip.end; k += team_.size, cell = cell_at(trip, k)) {
      Value a[kSize];
      KW_ROW_UNROLL
      for (int i = 0; i < kSize; ++i) a[i] = signed_as(cell.slots[i], psi[cell.slots[i].index()]);
      KW_ROW_UNROLL
      for (int step = 0; step < kBits; ++step) turn_all(gates[step], 1 << step, a);
      KW_ROW_UNROLL
      for (int i = 0; i < kSize; ++i) psi[cell.slots[i].index()] = load(a[i]);
    }
  }

  KW_ROW_INLINE Overlaps<Number> undo_phase(const RowTrip trip, const Quaternion<Number>& q) {
    const RowPair* const pairs = program_.pairs.data;
    Value* const psi = psi_;
    Value* const lambda = lambda_;
    Overlaps<Number> sum = {};
    for (u32 k = trip.first + team_.rank; k < trip.end; k += team_.size) {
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

  KW_ROW_INLINE Overlaps<Number> undo_on_pairs(const RowTrip trip, const Quaternion<Number>& q) {
    const RowPair* const pairs = program_.pairs.data;
    Value* const psi = psi_;
    Value* const lambda = lambda_;
    Overlaps<Number> sum = {};
    for (u32 k = trip.first + team_.rank; k < trip.end; k += team_.size) {
      const RowPair pair = pairs[k];
      const u32 i = pair.first.index();
      const u32 j = pair.second.bits;
      Value a = signed_as(pair.first, psi[i]);
      Value l = signed_as(pair.first, lambda[i]);
      const Value b = load(psi[j]);
      const Value m = load(lambda[j]);
      add_overlaps(sum, a, b, l, m);
      turn(q, load(a), b, a, psi[j]);
      turn(q, load(l), m, l, lambda[j]);
      psi[i] = signed_as(pair.first, a);
      lambda[i] = signed_as(pair.first, l);
    }
    return sum;
  }

  template <int kBits>
  KW_ROW_INLINE void undo_on_cells(const RowTrip trip, const Quaternion<Number>* gates, Number* sums) {
    constexpr int kSize = 1 << kBits;
    Value* const psi = psi_;
    Value* const lambda = lambda_;
    Overlaps<Number> own[kBits] = {};
    u32 k = trip.first + team_.rank;
    SlotCell cell = cell_at(trip, k);
    team_.sync();
    for (; k < trip.end; k += team_.size, cell = cell_at(trip, k)) {
      Value a[kSize];
      Value l[kSize];
      KW_ROW_UNROLL
      for (int i = 0; i < kSize; ++i) {
        a[i] = load(psi[cell.slots[i].index()]);
        l[i] = load(lambda[cell.slots[i].index()]);
      }
      KW_ROW_UNROLL
      for (int step = 0; step < kBits; ++step) {
        const int flip = 1 << step;
        KW_ROW_UNROLL
        for (int i = 0; i < kSize; ++i) {
          if ((i & flip) == 0) add_overlaps(own[step], a[i], a[i | flip], l[i], l[i | flip]);
        }
        turn_all(inverse(gates[step]), flip, a);
        turn_all(inverse(gates[step]), flip, l);
      }
      KW_ROW_UNROLL
      for (int i = 0; i < kSize; ++i) {
        psi[cell.slots[i].index()] = signed_as(cell.slots[i], a[i]);
        lambda[cell.slots[i].index()] = signed_as(cell.slots[i], l[i]);
      }
    }
    KW_ROW_UNROLL
    for (int step = 0; step < kBits; ++step) team_.deposit(own[step], sums + (3 * step * team_.parts));
  }

  [[nodiscard]] KW_ROW_INLINE SlotCell cell_at(const RowTrip trip, u32 k) const {
    return k < trip.end ? program_.cells[k] : SlotCell{};
  }

  KW_ROW_INLINE static Real sign_of(Slot slot) { return sign_for<Real>(slot.is_negated()); }
  // g++ would copy the whole struct through the stack.
  KW_ROW_INLINE static Value load(const Value& z) { return {z.re, z.im}; }
  KW_ROW_INLINE static Value signed_as(Slot slot, const Value& z) {
    return {negated_if(slot.is_negated(), z.re), negated_if(slot.is_negated(), z.im)};
  }
  KW_ROW_INLINE static Quaternion<Number> inverse(const Quaternion<Number>& q) {
    return {q.w, -q.x, -q.y, -q.z};
  }

  // Of psi's pair a, b and lambda's l, m. Each product is added by itself, so that it is one FMA.
  KW_ROW_INLINE static void add_overlaps(Overlaps<Number>& sum, const Value& a, const Value& b,
                                         const Value& l, const Value& m) {
    sum.x = sum.x + (l.re * b.im) - (l.im * b.re) + (m.re * a.im) - (m.im * a.re);
    sum.y = sum.y + (m.re * a.re) + (m.im * a.im) - (l.re * b.re) - (l.im * b.im);
    sum.z = sum.z + (l.re * a.im) - (l.im * a.re) - (m.re * b.im) + (m.im * b.re);
  }

  template <int kSize>
  KW_ROW_INLINE static void turn_all(const Quaternion<Number>& gate, int flip, Value (&cell)[kSize]) {
    const Quaternion<Number> q = {gate.w, gate.x, gate.y, gate.z};
    KW_ROW_UNROLL
    for (int i = 0; i < kSize; ++i) {
      if ((i & flip) == 0) turn(q, load(cell[i]), load(cell[i | flip]), cell[i], cell[i | flip]);
    }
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
