#include "kernels/cuda/launches.hpp"

#include "kernels/cuda/reduce.cuh"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

// Where there is plenty of work, a thread takes several amplitudes, which share the decoding of each term.
constexpr int kItemBits = 2;

// Reads the state once for each group; caches serve the groups that flip only low bits.
template <class Real, int Items>
__global__ void __launch_bounds__(kBlockSize)
    pauli_sum(const PauliJob job, const FlipGroup* all_groups, u32 group_count, const Amplitudes state) {
  constexpr int kAhead = Items == 1 ? 8 : 2;  // groups whose reads are in flight together
  Complex<Real>* psi = static_cast<Complex<Real>*>(state.data) + (blockIdx.y * state.stride);
  const u64 first = (u64{blockIdx.x} * Items * kBlockSize) + threadIdx.x;
  const auto index = [first](int item) { return first + (static_cast<u64>(item) * kBlockSize); };

  const SignedTerm* terms = job.terms + (blockIdx.y * job.term_stride);
  // Little work is bound by latency, and each term would miss the cache in turn.
  if (Items == 1 && job.term_count <= kBlockSize && group_count <= kBlockSize) {
    static_assert(sizeof(SignedTerm) == sizeof(uint4) && sizeof(FlipGroup) == sizeof(uint4));
    __shared__ uint4 lists[2][kBlockSize];
    if (threadIdx.x < job.term_count)
      lists[0][threadIdx.x] = reinterpret_cast<const uint4*>(terms)[threadIdx.x];
    if (threadIdx.x < group_count)
      lists[1][threadIdx.x] = reinterpret_cast<const uint4*>(all_groups)[threadIdx.x];
    __syncthreads();
    terms = reinterpret_cast<const SignedTerm*>(lists[0]);
    all_groups = reinterpret_cast<const FlipGroup*>(lists[1]);
  }
  Complex<double> product[Items] = {};
  u32 term = 0;
  for (u32 start = 0; start < group_count; start += kAhead) {
    FlipGroup groups[kAhead];
    Complex<Real> partners[kAhead][Items];
    KW_UNROLL
    for (int g = 0; g < kAhead; ++g) {
      // Repeating the last group adds nothing, since its terms are used up by then.
      groups[g] = all_groups[min(start + g, group_count - 1)];
      KW_UNROLL
      for (int item = 0; item < Items; ++item) partners[g][item] = psi[index(item) ^ groups[g].flips];
    }
    KW_UNROLL
    for (int g = 0; g < kAhead; ++g) {
      double weights[Items] = {};
      for (; term < groups[g].end; ++term) {
        const SignedTerm signed_term = terms[term];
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
    if (job.product == ProductUse::dropped) continue;
    Complex<Real>* kept = psi + (u64{1} << state.qubits) + index(item);
    *kept = convert<Real>(product_to_keep(job.product, weight, product[item], kept));
  }
  value = block_sum(value);
  if (threadIdx.x == 0) job.parts[(u64{blockIdx.y} * gridDim.x) + blockIdx.x] = value;
}

constexpr u32 kTripThreads = 1U << kTripThreadBits;
// All that the smallest supported GPU has, so the sums reuse it.
constexpr int kTripSharedBytes = sizeof(Complex<double>) << kTripTileBits;

__device__ void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

// Reads the state once, and once more for each far group.
template <class Real>
__global__ void __launch_bounds__(kTripThreads, 2)
    pauli_trip(const PauliJob job, const TripGroup* groups, const __grid_constant__ PauliTrip trip,
               const Amplitudes state) {
  extern __shared__ Complex<double> tile[];
  Complex<Real>* psi = static_cast<Complex<Real>*>(state.data) + (blockIdx.y * state.stride);
  const u64 first = trip.index_of(blockIdx.x, threadIdx.x);
  const auto own = [&](int k) -> Complex<double>& { return tile[threadIdx.x + (k * kTripThreads)]; };
  Complex<double> product[kTripItems];
  unrolled<kTripItems>([&](auto k) { product[k] = convert<double>(psi[first | trip.offset_of(k)]); });
  unrolled<kTripItems>([&](auto k) {
    own(k) = product[k];
    product[k] = {0, 0};
  });
  __syncthreads();
  if (job.product == ProductUse::added) {
    unrolled<kTripItems>(
        [&](auto k) { prefetch(psi + (u64{1} << state.qubits) + first + trip.offset_of(k)); });
  }
  multiply_in_trip(trip, groups, job.terms + (blockIdx.y * job.term_stride), psi, tile, first, threadIdx.x,
                   product);

  double value = 0;
  unrolled<kTripItems>(
      [&](auto k) { value = fused(own(k).re, product[k].re, fused(own(k).im, product[k].im, value)); });
  if (job.product != ProductUse::dropped) {
    const double weight = job.weights == nullptr ? 1 : job.weights[blockIdx.y];
    Complex<Real>* kept = psi + (u64{1} << state.qubits) + first;
    // All loads come before the first store, which might alias them.
    unrolled<kTripItems>([&](auto k) {
      product[k] = product_to_keep(job.product, weight, product[k], kept + trip.offset_of(k));
    });
    unrolled<kTripItems>([&](auto k) { kept[trip.offset_of(k)] = convert<Real>(product[k]); });
  }
  __syncthreads();
  using Reduce = cub::BlockReduce<double, kTripThreads>;
  value = Reduce(*reinterpret_cast<typename Reduce::TempStorage*>(tile)).Sum(value);
  double& part = job.parts[(u64{blockIdx.y} * gridDim.x) + blockIdx.x];
  if (threadIdx.x == 0) part = trip.first_group == 0 ? value : part + value;
}

}  // namespace

u64 pauli_blocks(int qubits, u32 batch) {
  constexpr u64 kPlenty = u64{1} << 19;
  const bool several = qubits >= kBlockBits + kItemBits && (u64{batch} << qubits) >= kPlenty;
  return u64{1} << (qubits - kBlockBits - (several ? kItemBits : 0));
}

template <class Real>
void launch_pauli_sum(const PauliJob& job, const FlipGroup* groups, u32 group_count, const Amplitudes& state,
                      cudaStream_t stream) {
  const bool several = job.blocks * kBlockSize < u64{1} << state.qubits;
  const auto kernel = several ? pauli_sum<Real, 1 << kItemBits> : pauli_sum<Real, 1>;
  kernel<<<dim3(static_cast<u32>(job.blocks), state.batch), kBlockSize, 0, stream>>>(job, groups, group_count,
                                                                                     state);
  check_cuda(cudaGetLastError(), "launching a Pauli sum");
}

template <class Real>
void launch_pauli_trip(const PauliJob& job, const TripGroup* groups, const PauliTrip& trip,
                       const Amplitudes& state, cudaStream_t stream) {
  const dim3 grid(static_cast<u32>(job.blocks), state.batch);
  pauli_trip<Real><<<grid, kTripThreads, kTripSharedBytes, stream>>>(job, groups, trip, state);
  check_cuda(cudaGetLastError(), "launching a Pauli sum");
}

template <class Real>
void allow_trip_shared_bytes() {
  check_cuda(
      cudaFuncSetAttribute(pauli_trip<Real>, cudaFuncAttributeMaxDynamicSharedMemorySize, kTripSharedBytes),
      "loading the kernel of Pauli sums");
}

template void allow_trip_shared_bytes<double>();
template void allow_trip_shared_bytes<float>();
template void launch_pauli_trip<double>(const PauliJob&, const TripGroup*, const PauliTrip&,
                                        const Amplitudes&, cudaStream_t);
template void launch_pauli_trip<float>(const PauliJob&, const TripGroup*, const PauliTrip&, const Amplitudes&,
                                       cudaStream_t);
template void launch_pauli_sum<double>(const PauliJob&, const FlipGroup*, u32, const Amplitudes&,
                                       cudaStream_t);
template void launch_pauli_sum<float>(const PauliJob&, const FlipGroup*, u32, const Amplitudes&,
                                      cudaStream_t);

}  // namespace ketwarp::detail
