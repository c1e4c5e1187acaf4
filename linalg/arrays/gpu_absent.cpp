// In a build without the CUDA toolkit, no array is on a GPU.
#include "linalg/arrays/routines.hpp"
#include "linalg/runtime/gpu.hpp"

#if !KETWARP_WITH_CUDA
namespace ketwarp::detail {

void gpu_map(int index, element::Map /*map*/, const element::Walk& /*walk*/,
             const element::Operands& /*operands*/) {
  require_gpu(index);
}
element::Number gpu_reduce(int index, element::Reduction /*reduction*/, const element::Walk& /*walk*/,
                           const element::Operands& /*operands*/) {
  require_gpu(index);
  return {};
}
void gpu_multiply(int index, const BlasProduct& /*product*/) { require_gpu(index); }
void gpu_fourier(int index, const FourierRows& /*job*/) { require_gpu(index); }

}  // namespace ketwarp::detail
#endif
