#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace ketwarp::test {

// A back end that runs the GPU's kernel body on the host, one thread after another between barriers.
[[nodiscard]] std::shared_ptr<detail::DeviceBackend> make_body_on_host(DType dtype, detail::TileShape shape);

}  // namespace ketwarp::test
