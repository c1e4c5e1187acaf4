#include "kernels/cuda/launches.hpp"

#include "kernels/cuda/reduce.cuh"
#include "linalg/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

// Where there is plenty of work, a thread takes several amplitudes, which share the decoding of each term.
constexpr int kItemBits = 2;

// Reads the state once for each group; caches serve the groups that flip only low bits.
template <class Real, int Items>
__global__ void __launch_bounds__(kBlockSize) pauli_sum(const PauliJob job, const Amplitudes state) {
  constexpr int kAhead = Items == 1 ? 8 : 2;  // groups whose reads are in flight together
  Complex<Real>* psi = static_cast<Complex<Real>*>(state.data) + (blockIdx.y * state.stride);
  const u64 first = (u64{blockIdx.x} * Items * kBlockSize) + threadIdx.x;
  const auto index = [first](int item) { return first + (static_cast<u64>(item) * kBlockSize); };

  Complex<double> product[Items] = {};
  u32 term = 0;
  for (u32 start = 0; start < job.group_count; start += kAhead) {
    FlipGroup groups[kAhead];
    Complex<Real> partners[kAhead][Items];
    KW_UNROLL
    for (int g = 0; g < kAhead; ++g) {
      // Repeating the last group adds nothing, since its terms are used up by then.
      groups[g] = job.groups[min(start + g, job.group_count - 1)];
      KW_UNROLL
      for (int item = 0; item < Items; ++item) partners[g][item] = psi[index(item) ^ groups[g].flips];
    }
    KW_UNROLL
    for (int g = 0; g < kAhead; ++g) {
      double weights[Items] = {};
      for (; term < groups[g].end; ++term) {
        const SignedTerm signed_term = job.terms[term];
        const double weight =
            has_odd_parity(first & signed_term.signs) ? -signed_term.coefficient : signed_term.coefficient;
        const auto item_signs = static_cast<u32>(signed_term.signs >> kBlockBits);
        KW_UNROLL
        for (int item = 0; item < Items; ++item) {
          weights[item] += has_odd_parity(item_signs & item) ? -weight : weight;
        }
      }
      KW_UNROLL
      for (int item = 0; item < Items; ++item) {
        Complex<double> partner = convert<double>(partners[g][item]);
        if (groups[g].imaginary != 0) partner = {-partner.im, partner.re};
        product[item] = {fused(weights[item], partner.re, product[item].re),
                         fused(weights[item], partner.im, product[item].im)};
      }
    }
  }

  const double weight = job.weights == nullptr ? 1 : job.weights[blockIdx.y];
  double value = 0;
  KW_UNROLL
  for (int item = 0; item < Items; ++item) {
    const Complex<double> own = convert<double>(psi[index(item)]);
    value = fused(own.re, product[item].re, fused(own.im, product[item].im, value));
    keep_product(job.product, weight, product[item], psi + (u64{1} << state.qubits) + index(item));
  }
  value = block_sum(value);
  if (threadIdx.x == 0) job.parts[(u64{blockIdx.y} * gridDim.x) + blockIdx.x] = value;
}

}  // namespace

u64 pauli_blocks(int qubits, u32 batch) {
  constexpr u64 kPlenty = u64{1} << 19;
  const bool several = qubits >= kBlockBits + kItemBits && (u64{batch} << qubits) >= kPlenty;
  return u64{1} << (qubits - kBlockBits - (several ? kItemBits : 0));
}

template <class Real>
void launch_pauli_sum(const PauliJob& job, const Amplitudes& state, cudaStream_t stream) {
  const bool several = job.blocks * kBlockSize < u64{1} << state.qubits;
  const auto kernel = several ? pauli_sum<Real, 1 << kItemBits> : pauli_sum<Real, 1>;
  kernel<<<dim3(static_cast<u32>(job.blocks), state.batch), kBlockSize, 0, stream>>>(job, state);
  check_cuda(cudaGetLastError(), "launching a Pauli sum");
}

template void launch_pauli_sum<double>(const PauliJob&, const Amplitudes&, cudaStream_t);
template void launch_pauli_sum<float>(const PauliJob&, const Amplitudes&, cudaStream_t);

}  // namespace ketwarp::detail
