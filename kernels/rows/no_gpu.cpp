#if !KETWARP_WITH_CUDA

#include "kernels/rows/row_kernels.hpp"

namespace ketwarp::detail {

std::unique_ptr<RowKernels> make_gpu_row_kernels(const RowProgram& /*program*/, DType /*dtype*/,
                                                 int /*device*/) {
  return nullptr;
}

}  // namespace ketwarp::detail

#endif
