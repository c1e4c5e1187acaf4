#pragma once

#include <ketwarp/device.hpp>

namespace ketwarp::python {

// PyTorch and CuPy queue their work on CUDA's default stream, which ketwarp's own streams do not wait for. So
// this comes before ketwarp reads, writes or frees memory that it shares with them. On the CPU it is nothing.
#if KETWARP_WITH_CUDA
void wait_for_default_stream(Device device);
#else
inline void wait_for_default_stream(Device /*device*/) {}
#endif

}  // namespace ketwarp::python
