#include "kernels/diagonal_cost.hpp"

namespace ketwarp::detail {

std::unique_ptr<DiagonalCost> make_diagonal_cost(const DeviceBackend& backend,
                                                 std::span<const SignedTerm> terms, int qubits) {
#if KETWARP_WITH_CUDA
  if (backend.device().is_gpu()) return make_gpu_diagonal_cost(backend, terms, qubits);
#endif
  return make_cpu_diagonal_cost(backend, terms, qubits);
}

}  // namespace ketwarp::detail
