// A Pauli sum on the CPU. Highway compiles this file once for each instruction set.
#include "kernels/cpu/simd.hpp"

#include <array>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_pauli.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMaxTileLanes>;
using Vector = hn::Vec<Tag>;
constexpr u64 kLanes = hn::MaxLanes(Tag());

// Real and imaginary parts are taken as they lie, in runs of so many vectors. In the place of such a real,
// the lowest bit tells the two parts apart.
constexpr u64 kVectors = kLanes == 1 ? 2 : kLanes;
constexpr u64 kRun = kVectors * kLanes;
using Run = Vector[kVectors];

struct RunTables {
  // Within a run, a term's signs are a row of this, and their negatives another.
  alignas(64) std::array<std::array<std::array<double, kRun>, kRun / 2>, 2> signs{};
  // Multiplying by i exchanges the parts, and then takes these signs.
  alignas(64) std::array<double, kRun> times_i{};
  alignas(64) std::array<std::array<std::int64_t, kLanes>, kLanes> flipped_lanes{};
};

constexpr RunTables kTables = [] {
  RunTables tables;
  for (u64 i = 0; i < kRun; ++i) {
    tables.times_i[i] = i % 2 == 0 ? -1 : 1;
    tables.flipped_lanes[i / kVectors][i % kLanes] = static_cast<std::int64_t>((i / kVectors) ^ (i % kLanes));
    for (u64 row = 0; row < kRun / 2; ++row) {
      tables.signs[0][row][i] = __builtin_parityll(row & (i / 2)) != 0 ? -1 : 1;
      tables.signs[1][row][i] = -tables.signs[0][row][i];
    }
  }
  return tables;
}();

HWY_INLINE Vector load(const double* reals) { return hn::LoadU(Tag(), reals); }
HWY_INLINE Vector load(const float* reals) {
  return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), reals));
}
HWY_INLINE void store(Vector values, double* reals) { hn::StoreU(values, Tag(), reals); }
HWY_INLINE void store(Vector values, float* reals) {
  const hn::Rebind<float, Tag> narrow;
  hn::StoreU(hn::DemoteTo(narrow, values), narrow, reals);
}

// The sum of the terms' signed coefficients, for each real of the run at amplitude `first`.
HWY_INLINE void weigh(const SignedTerm* term, const SignedTerm* end, u64 first, Run& weights) {
  KW_UNROLL_ALL
  for (Vector& weight : weights) weight = hn::Zero(Tag());
  for (; term != end; ++term) {
    const Vector coefficient = hn::Set(Tag(), term->coefficient);
    const double* signs =
        kTables.signs[has_odd_parity(first & term->signs) ? 1 : 0][term->signs % (kRun / 2)].data();
    KW_UNROLL_ALL
    for (u64 k = 0; k < kVectors; ++k)
      weights[k] = hn::MulAdd(coefficient, load(signs + (k * kLanes)), weights[k]);
  }
}

template <class Real>
HWY_INLINE void multiply_run(const PauliChunk<Real>& chunk, const Real* psi, u64 first, Run& product) {
  KW_UNROLL_ALL
  for (Vector& sum : product) sum = hn::Zero(Tag());
  u32 begin = 0;
  for (const FlipGroup& group : chunk.table->groups) {
    Run weights;
    weigh(chunk.terms + begin, chunk.terms + group.end, first, weights);
    begin = group.end;
    if (group.imaginary != 0) {
      KW_UNROLL_ALL
      for (u64 k = 0; k < kVectors; ++k) weights[k] = hn::Mul(weights[k], load(&kTables.times_i[k * kLanes]));
    }
    const u64 partners = (2 * (first ^ group.flips)) | group.imaginary;
    const auto lanes = hn::SetTableIndices(Tag(), kTables.flipped_lanes[partners % kLanes].data());
    KW_UNROLL_ALL
    for (u64 k = 0; k < kVectors; ++k) {
      const Vector partner = load(psi + ((partners & ~(kLanes - 1)) ^ (k * kLanes)));
      product[k] = hn::MulAdd(weights[k], hn::TableLookupLanes(partner, lanes), product[k]);
    }
  }
}

template <class Real>
double measure(const PauliChunk<Real>& chunk) {
  const Real* psi = &chunk.psi->re;
  const Vector weight = hn::Set(Tag(), chunk.weight);
  Vector value = hn::Zero(Tag());
  for (u64 first = chunk.first; first < chunk.first + (u64{1} << kPauliChunkBits); first += kRun / 2) {
    Run product;
    multiply_run(chunk, psi, first, product);
    KW_UNROLL_ALL
    for (u64 k = 0; k < kVectors; ++k) {
      const u64 at = (2 * first) + (k * kLanes);
      value = hn::MulAdd(load(psi + at), product[k], value);
      if (chunk.use == ProductUse::dropped) continue;
      Real* kept = &chunk.product->re + at;
      store(hn::MulAdd(weight, product[k], chunk.use == ProductUse::added ? load(kept) : hn::Zero(Tag())),
            kept);
    }
  }
  return hn::GetLane(hn::SumOfLanes(Tag(), value));
}

double measure_double(const PauliChunk<double>& chunk) { return measure(chunk); }
double measure_float(const PauliChunk<float>& chunk) { return measure(chunk); }

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(measure_double);
HWY_EXPORT(measure_float);

double measure_chunk(const PauliChunk<double>& chunk) { return HWY_DYNAMIC_DISPATCH(measure_double)(chunk); }
double measure_chunk(const PauliChunk<float>& chunk) { return HWY_DYNAMIC_DISPATCH(measure_float)(chunk); }

}  // namespace ketwarp::detail
#endif
