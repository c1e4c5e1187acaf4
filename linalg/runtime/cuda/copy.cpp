#include "linalg/runtime/cuda/runtime.hpp"
#include "linalg/runtime/gpu.hpp"

namespace ketwarp::detail {

void gpu_copy(int index, void* destination, const void* source, std::size_t bytes) {
  const DeviceScope scope(index);
  const char* what = "copying between the host and the GPU";
  check_cuda(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, cudaStreamPerThread), what);
  check_cuda(cudaStreamSynchronize(cudaStreamPerThread), what);
}

// Waiting for the whole device instead would spoil a graph that another thread is capturing.
void gpu_wait(int index, void* stream) {
  const DeviceScope scope(index);
  check_cuda(cudaStreamSynchronize(stream == nullptr ? cudaStreamLegacy : static_cast<cudaStream_t>(stream)),
             "waiting for the caller's stream");
}

}  // namespace ketwarp::detail
