#include "linalg/cuda/runtime.hpp"
#include "linalg/gpu.hpp"

namespace ketwarp::detail {

void gpu_copy(int index, void* destination, const void* source, std::size_t bytes) {
  const DeviceScope scope(index);
  const char* what = "copying between the host and the GPU";
  check_cuda(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, cudaStreamPerThread), what);
  check_cuda(cudaStreamSynchronize(cudaStreamPerThread), what);
}

}  // namespace ketwarp::detail
