#if !KETWARP_WITH_CUDA

#include <ketwarp/error.hpp>

#include "kernels/backend.hpp"

namespace ketwarp::detail {

std::shared_ptr<DeviceBackend> make_gpu_backend(int /*device*/, DType /*dtype*/,
                                                std::optional<TileShape> /*shape*/) {
  throw Error(ErrorKind::no_device, "no GPU can be used: ketwarp was built without CUDA");
}

}  // namespace ketwarp::detail

#endif
