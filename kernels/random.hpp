// Random numbers addressed by a counter, the same on every device and for any division of the work.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

// SplitMix64.
KW_INLINE u64 split_mix(u64 start, u64 counter) {
  u64 bits = start + ((counter + 1) * 0x9e3779b97f4a7c15U);
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

// At least 0, and below 1.
KW_INLINE double uniform(u64 seed, u64 counter) {
  return static_cast<double>(split_mix(split_mix(seed, 0), counter) >> 11) * 0x1p-53;
}

// Amplitude `index` of what DeviceBackend::fill_random writes.
template <class Real>
KW_INLINE Complex<Real> random_amplitude(int qubits, u64 seed, u64 index) {
  if (index >> qubits != 0) return {0, 0};
  return convert<Real>(Complex<double>{uniform(seed, 2 * index) - 0.5, uniform(seed, (2 * index) + 1) - 0.5});
}

}  // namespace ketwarp::detail
