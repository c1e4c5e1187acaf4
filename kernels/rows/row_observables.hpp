// A row's observables, on a few of a thread's basis states at a time, which share each read of a term.
#pragma once

#include "kernels/rows/row_state.hpp"

namespace ketwarp::detail {

template <class Team>
class RowObservables {
 public:
  using Real = typename Team::Real;
  using Number = typename Team::Number;
  using Value = Amplitude<Number>;
  static constexpr int kAtOnce = 8;

  // For the states `first`, `first` + team.size, and so on, as far as there are any.
  KW_ROW_INLINE RowObservables(const Team& team, const RowView& program, RowState<Team>& state, u32 first)
      : program_(program), state_(state), first_(first), stride_(team.size) {
    KW_ROW_UNROLL
    for (int k = 0; k < kAtOnce; ++k) own_[k] = has(k) ? state.psi(program.exit[basis(k)]) : Value{};
  }

  // Their part of its expectation value.
  [[nodiscard]] KW_ROW_INLINE Number part_of(u32 observable) const {
    Number sum = {};
    for (u32 g = program_.first_groups[observable]; g < program_.first_groups[observable + 1]; ++g) {
      const FlipGroup group = program_.groups[g];
      double factors[kAtOnce];
      sum_terms(g, group.end, factors);
      KW_ROW_UNROLL
      for (int k = 0; k < kAtOnce; ++k) {
        const Value z = partner(group, k);
        sum += ((own_[k].re * z.re) + (own_[k].im * z.im)) * static_cast<Real>(factors[k]);
      }
    }
    return sum;
  }

  // lambda becomes the sum of the observables' products with psi, times their `weights`.
  KW_ROW_INLINE void seed(const Number* weights) {
    Value sums[kAtOnce] = {};
    for (u32 observable = 0, g = 0; observable < program_.outputs; ++observable) {
      const Number weight = weights[observable];
      for (; g < program_.first_groups[observable + 1]; ++g) {
        const FlipGroup group = program_.groups[g];
        double factors[kAtOnce];
        sum_terms(g, group.end, factors);
        KW_ROW_UNROLL
        for (int k = 0; k < kAtOnce; ++k) {
          const Value z = partner(group, k);
          const Number scale = weight * static_cast<Real>(factors[k]);
          sums[k] = {sums[k].re + (scale * z.re), sums[k].im + (scale * z.im)};
        }
      }
    }
    KW_ROW_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (has(k)) state_.set_lambda(program_.exit[basis(k)], sums[k]);
    }
  }

 private:
  [[nodiscard]] KW_ROW_INLINE u32 basis(int k) const { return first_ + (k * stride_); }
  [[nodiscard]] KW_ROW_INLINE bool has(int k) const { return basis(k) < program_.size(); }

  KW_ROW_INLINE void sum_terms(u32 group, u32 end, double (&factors)[kAtOnce]) const {
    KW_ROW_UNROLL
    for (double& factor : factors) factor = 0;
    for (u32 t = group == 0 ? 0 : program_.groups[group - 1].end; t < end; ++t) {
      const SignedTerm term = program_.terms[t];
      KW_ROW_UNROLL
      for (int k = 0; k < kAtOnce; ++k)
        factors[k] += negated_if(has_odd_parity(basis(k) & static_cast<u32>(term.signs)), term.coefficient);
    }
  }

  // What the group's terms multiply.
  [[nodiscard]] KW_ROW_INLINE Value partner(const FlipGroup& group, int k) const {
    if (group.flips == 0 || !has(k)) return {own_[k].re, own_[k].im};
    const Value z = state_.psi(program_.exit[basis(k) ^ static_cast<u32>(group.flips)]);
    return group.imaginary != 0 ? Value{-z.im, z.re} : Value{z.re, z.im};
  }

  const RowView& program_;
  RowState<Team>& state_;
  u32 first_;
  u32 stride_;
  Value own_[kAtOnce];
};

}  // namespace ketwarp::detail
