#if !KETWARP_WITH_CUDA

#include <ketwarp/error.hpp>

#include "kernels/backend.hpp"
#include "kernels/rows/row_kernels.hpp"

namespace ketwarp::detail {
namespace {

[[noreturn]] void refuse() {
  throw Error(ErrorKind::no_device, "no GPU can be used: ketwarp was built without CUDA");
}

}  // namespace

std::shared_ptr<DeviceBackend> make_gpu_backend(int /*device*/, DType /*dtype*/,
                                                std::optional<TileShape> /*shape*/) {
  refuse();
}

std::unique_ptr<RowKernels> make_gpu_row_kernels(const RowProgram& /*program*/, DType /*dtype*/,
                                                 int /*device*/) {
  refuse();
}

}  // namespace ketwarp::detail

#endif
