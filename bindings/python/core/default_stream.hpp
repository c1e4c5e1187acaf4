#pragma once

#include <ketwarp/device.hpp>

#include "linalg/runtime/gpu.hpp"

namespace ketwarp::python {

// PyTorch and CuPy queue their work on CUDA's default stream, which ketwarp's own streams do not wait for. So
// this comes before ketwarp reads, writes or frees memory that it shares with them. On the CPU it is nothing.
inline void wait_for_default_stream(Device device) {
  if (device.is_gpu()) detail::gpu_wait(device.index(), nullptr);
}

}  // namespace ketwarp::python
