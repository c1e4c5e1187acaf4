#include "bindings/python/core/default_stream.hpp"

#include "linalg/cuda/runtime.hpp"

namespace ketwarp::python {

// Waiting for the whole device instead would spoil a graph that another thread is capturing.
void wait_for_default_stream(Device device) {
  if (!device.is_gpu()) return;
  const detail::DeviceScope scope(device.index());
  detail::check_cuda(cudaStreamSynchronize(cudaStreamLegacy), "waiting for the default stream");
}

}  // namespace ketwarp::python
