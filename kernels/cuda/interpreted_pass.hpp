#pragma once

#include <cuda_runtime_api.h>

#include "kernels/program.hpp"

namespace ketwarp::detail {

// Queues `pass` on the interpreting kernel, with a block for each tile (x) and member of the batch (y).
template <class Real>
void launch_interpreted(const Pass& pass, const PassBuffers<Real>& buffers, dim3 grid, cudaStream_t stream);

// Lets the interpreting kernels on the current device ask for this much shared memory.
template <class Real>
void allow_interpreter_shared_bytes(int bytes);

}  // namespace ketwarp::detail
