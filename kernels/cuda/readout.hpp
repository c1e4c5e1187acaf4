#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cuda/queue.hpp"

namespace ketwarp::detail {

// Reads results off a state on the GPU, as DeviceBackend describes. Only the results travel to the host.
template <class Real>
struct GpuReadout {
  static std::vector<Complex<double>> gather(const Queue& queue, const Amplitudes& state,
                                             std::span<const u64> indices);
  static std::vector<u64> sample(const Queue& queue, const Amplitudes& state, std::size_t shots, u64 seed);
  static std::vector<RankedState> likeliest(const Queue& queue, const Amplitudes& state, const Layout& layout,
                                            std::size_t count);
};

}  // namespace ketwarp::detail
