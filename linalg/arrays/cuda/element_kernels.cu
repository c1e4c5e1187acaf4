#include "linalg/arrays/cuda/element_kernels.hpp"

#include <algorithm>

#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

using element::Map;
using element::Number;
using element::Operands;
using element::Reduction;
using element::Walk;

constexpr int kThreads = 256;

__device__ std::int64_t first_index() { return std::int64_t{blockIdx.x} * kThreads + threadIdx.x; }
__device__ std::int64_t grid_size() { return std::int64_t{gridDim.x} * kThreads; }

// Reads and writes each element once. All threads branch alike on the kind and the types, which costs
// little beside the memory traffic.
__global__ void __launch_bounds__(kThreads)
    map_kernel(Map map, const __grid_constant__ Walk walk, const __grid_constant__ Operands operands) {
  for (std::int64_t index = first_index(); index < walk.count; index += grid_size()) {
    element::apply(map, operands.types, operands, element::locate(walk, index));
  }
}

// Reads each element once. Without atomics, the order of the sum depends on the count alone.
__global__ void __launch_bounds__(kThreads)
    reduction_kernel(Reduction reduction, const __grid_constant__ Walk walk,
                     const __grid_constant__ Operands operands, Number* parts) {
  __shared__ double re[kThreads];
  __shared__ double im[kThreads];
  Number total;
  for (std::int64_t index = first_index(); index < walk.count; index += grid_size()) {
    const Number term = element::term(reduction, operands.types, operands, element::locate(walk, index));
    total = element::combine(reduction, total, term);
  }
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    // Each round writes slots that no earlier round reads, so one barrier is enough.
    if (threadIdx.x >= half && threadIdx.x < 2 * half) {
      re[threadIdx.x] = total.re;
      im[threadIdx.x] = total.im;
    }
    __syncthreads();
    if (threadIdx.x < half) {
      total = element::combine(reduction, total, {re[threadIdx.x + half], im[threadIdx.x + half]});
    }
  }
  if (threadIdx.x == 0) parts[blockIdx.x] = total;
}

// Unlike the <<<>>> form, this returns the launch's own status, and not an earlier one of the host program.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), std::int64_t blocks, cudaStream_t stream,
            const Parameters&... arguments) {
  void* addresses[] = {static_cast<void*>(const_cast<Parameters*>(&arguments))...};
  check_cuda(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(static_cast<unsigned>(blocks)),
                              dim3(kThreads), addresses, 0, stream),
             "launching an array operation");
}

}  // namespace

void launch_map(cudaStream_t stream, Map map, const Walk& walk, const Operands& operands) {
  constexpr std::int64_t kMostBlocks = 1 << 16;
  launch(map_kernel, std::min((walk.count + kThreads - 1) / kThreads, kMostBlocks), stream, map, walk,
         operands);
}

void launch_reduction(cudaStream_t stream, Reduction reduction, const Walk& walk, const Operands& operands,
                      Number* parts, int blocks) {
  launch(reduction_kernel, blocks, stream, reduction, walk, operands, parts);
}

}  // namespace ketwarp::detail
