#include "bench/peers/cuda/ising_product.hpp"

#include <algorithm>
#include <cstdint>

namespace ketwarp::bench {
namespace {

__global__ void multiply_by_ising(const double2* state, double2* product, int qubits) {
  const std::uint64_t index = (std::uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  const std::uint64_t bonds = (std::uint64_t{1} << (qubits - 1)) - 1;
  const int broken = __popcll((index ^ (index >> 1)) & bonds);
  const double energy = qubits - 1 - (2 * broken);
  double2 sum = state[index];
  sum.x *= energy;
  sum.y *= energy;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    const double2 flipped = state[index ^ (std::uint64_t{1} << qubit)];
    sum.x += flipped.x;
    sum.y += flipped.y;
  }
  product[index] = sum;
}

}  // namespace

void ising_product(const double2* state, double2* product, int qubits) {
  const int block_bits = std::min(qubits, 8);
  multiply_by_ising<<<1U << (qubits - block_bits), 1U << block_bits>>>(state, product, qubits);
}

}  // namespace ketwarp::bench
