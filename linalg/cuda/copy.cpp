#include <algorithm>
#include <limits>

#include "linalg/cuda/runtime.hpp"
#include "linalg/gpu.hpp"

namespace ketwarp::detail {

void gpu_copy(int index, const RowCopy& copy) {
  constexpr std::size_t kLargestPitch = std::numeric_limits<int>::max();  // Of a two-dimensional transfer.
  const DeviceScope scope(index);
  cudaError_t status = cudaSuccess;
  if (copy.rows > 1 && std::max(copy.destination_pitch, copy.source_pitch) <= kLargestPitch) {
    status = cudaMemcpy2DAsync(copy.destination, copy.destination_pitch, copy.source, copy.source_pitch,
                               copy.row_bytes, copy.rows, cudaMemcpyDefault, cudaStreamPerThread);
  } else {
    for (std::size_t row = 0; row < copy.rows && status == cudaSuccess; ++row) {
      status = cudaMemcpyAsync(copy.destination + row * copy.destination_pitch,
                               copy.source + row * copy.source_pitch, copy.row_bytes, cudaMemcpyDefault,
                               cudaStreamPerThread);
    }
  }
  // Wait even after a failure: earlier rows may still be on their way to the caller's memory.
  const cudaError_t waited = cudaStreamSynchronize(cudaStreamPerThread);
  check_cuda(status != cudaSuccess ? status : waited, "copying between the host and the GPU");
}

}  // namespace ketwarp::detail
