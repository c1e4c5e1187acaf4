#pragma once

#include <functional>
#include <memory>

#include "kernels/backend.hpp"

namespace ketwarp::detail {

// Runs one pass on every tile of one member of a batch.
template <class Real>
using PassRunner = std::function<void(const Pass&, const PassBuffers<Real>&, u64 tiles)>;

// The CPU back end with other tiles and another way to run them. With the GPU's, it lets a machine without
// one check the kernel body.
template <class Real>
[[nodiscard]] std::shared_ptr<DeviceBackend> make_host_backend(std::function<TileShape(int qubits)> shape,
                                                               PassRunner<Real> runner);

}  // namespace ketwarp::detail
