// A Pauli sum on the CPU. Highway compiles this file once for each instruction set.
#include "kernels/cpu/simd.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_pauli.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Amplitudes are taken in runs. Within a run, a term's signs are a row of a fixed table.
constexpr u64 kRun = 32;
using RunValues = std::array<double, kRun>;

constexpr std::array<RunValues, kRun> kSigns = [] {
  std::array<RunValues, kRun> signs{};
  for (u64 row = 0; row < kRun; ++row) {
    for (u64 i = 0; i < kRun; ++i) signs[row][i] = __builtin_parityll(row & i) != 0 ? -1 : 1;
  }
  return signs;
}();

// The sum of the terms' signed coefficients, for each amplitude of the run at `first`.
HWY_INLINE RunValues weigh(const SignedTerm* term, const SignedTerm* end, u64 first) {
  const hn::CappedTag<double, kRun> tag;
  RunValues weights{};
  for (; term != end; ++term) {
    const auto weight =
        hn::Set(tag, term->coefficient * kSigns[1][has_odd_parity(first & term->signs) ? 1 : 0]);
    const RunValues& signs = kSigns[term->signs % kRun];
    for (u64 i = 0; i < kRun; i += hn::Lanes(tag)) {
      hn::StoreU(hn::MulAdd(weight, hn::LoadU(tag, &signs[i]), hn::LoadU(tag, &weights[i])), tag,
                 &weights[i]);
    }
  }
  return weights;
}

template <class Real>
double measure_run(const PauliChunk<Real>& chunk, u64 first) {
  // The parts with real and with imaginary coefficients.
  std::array<std::array<Complex<double>, kRun>, 2> parts{};
  const SignedTerm* terms = chunk.table->terms.data();
  u32 begin = 0;
  for (const FlipGroup& group : chunk.table->groups) {
    const RunValues weights = weigh(terms + begin, terms + group.end, first);
    begin = group.end;
    const Complex<Real>* partners = chunk.psi + ((first ^ group.flips) & ~(kRun - 1));
    const u64 flips = group.flips % kRun;
    auto& part = parts[group.imaginary];
    for (u64 i = 0; i < kRun; ++i) {
      const Complex<double> partner = convert<double>(partners[i ^ flips]);
      part[i] = {part[i].re + (weights[i] * partner.re), part[i].im + (weights[i] * partner.im)};
    }
  }
  double value = 0;
  for (u64 i = 0; i < kRun; ++i) {
    const Complex<double> product = {parts[0][i].re - parts[1][i].im, parts[0][i].im + parts[1][i].re};
    const Complex<double> own = convert<double>(chunk.psi[first + i]);
    value += (own.re * product.re) + (own.im * product.im);
    keep_product(chunk.use, chunk.weight, product, chunk.product + first + i);
  }
  return value;
}

template <class Real>
double measure(const PauliChunk<Real>& chunk) {
  double value = 0;
  for (u64 offset = 0; offset < u64{1} << kPauliChunkBits; offset += kRun) {
    value += measure_run(chunk, chunk.first + offset);
  }
  return value;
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
