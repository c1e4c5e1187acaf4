#include "kernels/cuda/readout.hpp"

#include <algorithm>

#include "kernels/cuda/reduce.cuh"
#include "kernels/marginals.hpp"
#include "kernels/sampling.hpp"

namespace ketwarp::detail {
namespace {

template <class Real>
__global__ void gather_amplitudes(const Complex<Real>* state, const u64* indices, u64 count,
                                  Complex<double>* amplitudes) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) {
    amplitudes[i] = convert<double>(state[indices[i]]);
  }
}

// A warp adds up the children of each node. Reads the level below once.
template <class Child>
__global__ void sum_level(const Child* below, u64 children, u64 nodes, double* sums) {
  const u32 lane = threadIdx.x % kWarpSize;
  for (u64 node = thread_in_grid() / kWarpSize; node < nodes; node += threads_in_grid() / kWarpSize) {
    double sum = 0;
#pragma unroll 4
    for (u64 child = lane; child < children; child += kWarpSize)
      sum += weight_of(below[(node * children) + child]);
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
      sum += __shfl_xor_sync(~0U, sum, distance);
    if (lane == 0) sums[node] = sum;
  }
}

template <class Real>
__global__ void draw_shots(const __grid_constant__ ProbabilityTree tree, const double* sums,
                           const Complex<Real>* state, u64 seed, u64 first_shot, u64 count, u64* indices) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) {
    indices[i] = draw_shot(tree, sums, state, seed, first_shot + i);
  }
}

// The likeliest states are found by radix selection on a key that no two states share: the bits of the
// probability, which order as it does, above the complement of the basis index.
using RankKey = unsigned __int128;
using Counter = unsigned long long;
constexpr int kDigitBits = 11;
constexpr u32 kDigits = 1U << kDigitBits;

// The basis index is costly, so it is filled in only where the probability alone does not tell the key
// from `threshold`.
__device__ RankKey rank_key(double chance, u64 stored, const Layout& layout, RankKey threshold) {
  const auto bits = static_cast<u64>(__double_as_longlong(chance));
  const RankKey key = RankKey{bits} << layout.qubits;
  if (bits != static_cast<u64>(threshold >> layout.qubits)) return key;
  return key | (layout.to_basis(stored) ^ ((u64{1} << layout.qubits) - 1));
}

// Among the keys that agree with `threshold` above the digit at `shift`, counts each value of that digit.
// Reads the state once.
template <class Real>
__global__ void count_digits(const Complex<Real>* state, const __grid_constant__ Layout layout,
                             RankKey threshold, int shift, int width, Counter* counts) {
  __shared__ u32 block_counts[kDigits];
  for (u32 digit = threadIdx.x; digit < kDigits; digit += blockDim.x) block_counts[digit] = 0;
  __syncthreads();
  for (u64 i = thread_in_grid(); i < u64{1} << layout.qubits; i += threads_in_grid()) {
    const RankKey key = rank_key(probability(state[i]), i, layout, threshold);
    if (key >> (shift + width) != threshold >> (shift + width)) continue;
    atomicAdd(&block_counts[static_cast<u32>(key >> shift) & ((1U << width) - 1)], 1U);
  }
  __syncthreads();
  for (u32 digit = threadIdx.x; digit < kDigits; digit += blockDim.x) {
    if (block_counts[digit] != 0) atomicAdd(&counts[digit], Counter{block_counts[digit]});
  }
}

template <class Real>
__global__ void collect_from(const Complex<Real>* state, const __grid_constant__ Layout layout,
                             RankKey threshold, Counter* found, RankedState* states) {
  for (u64 i = thread_in_grid(); i < u64{1} << layout.qubits; i += threads_in_grid()) {
    const double chance = probability(state[i]);
    if (rank_key(chance, i, layout, threshold) < threshold) continue;
    states[atomicAdd(found, Counter{1})] = {layout.to_basis(i), chance};
  }
}

void clear(const Queue& queue, const Buffer& buffer) {
  check_cuda(cudaMemsetAsync(buffer.data(), 0, buffer.size(), queue.stream()), "clearing counters");
}

}  // namespace

template <class Real>
std::vector<Complex<double>> GpuReadout<Real>::gather(const Queue& queue, const Amplitudes& state,
                                                      std::span<const u64> indices) {
  std::vector<Complex<double>> amplitudes(indices.size());
  if (indices.empty()) return amplitudes;
  const Buffer wanted = queue.upload(indices);
  const Buffer found = queue.allocate<Complex<double>>(indices.size());
  gather_amplitudes<<<blocks_for(indices.size()), kBlockSize, 0, queue.stream()>>>(
      state.as<Real>(), data_of<u64>(wanted), indices.size(), data_of<Complex<double>>(found));
  check_cuda(cudaGetLastError(), "reading amplitudes");
  queue.download(found, std::span(amplitudes));
  return amplitudes;
}

template <class Real>
std::vector<u64> GpuReadout<Real>::sample(const Queue& queue, const Amplitudes& state, std::size_t shots,
                                          u64 seed) {
  std::vector<u64> indices(shots);
  if (shots == 0) return indices;
  constexpr std::size_t kShotsAtOnce = std::size_t{1} << 22;
  const ProbabilityTree tree(state.qubits);
  const Buffer nodes = queue.allocate<double>(tree.nodes);
  const Buffer drawn = queue.allocate<u64>(std::min(shots, kShotsAtOnce));
  auto* sums = data_of<double>(nodes);
  for (int level = 0; level < tree.levels; ++level) {
    const u64 count = u64{1} << tree.size_bits[level];
    const auto launch = [&](const auto* below) {
      sum_level<<<blocks_for(count * kWarpSize), kBlockSize, 0, queue.stream()>>>(
          below, tree.children(level), count, sums + tree.start[level]);
    };
    level == 0 ? launch(state.as<Real>()) : launch(sums + tree.start[level - 1]);
    check_cuda(cudaGetLastError(), "summing probabilities");
  }
  for (std::size_t first = 0; first < shots; first += kShotsAtOnce) {
    const std::size_t count = std::min(shots - first, kShotsAtOnce);
    draw_shots<<<blocks_for(count), kBlockSize, 0, queue.stream()>>>(tree, sums, state.as<Real>(), seed,
                                                                     first, count, data_of<u64>(drawn));
    check_cuda(cudaGetLastError(), "drawing shots");
    queue.download(drawn, std::span(indices).subspan(first, count));
  }
  return indices;
}

template <class Real>
std::vector<RankedState> GpuReadout<Real>::likeliest(const Queue& queue, const Amplitudes& state,
                                                     const Layout& layout, std::size_t count) {
  constexpr u64 kSpareCandidates = 1024;  // cheaper to sort on the host than to read the state again
  const u32 blocks = blocks_for(state.size());
  const Buffer counters = queue.allocate<Counter>(kDigits);
  std::vector<Counter> counts(kDigits);

  RankKey threshold = 0;
  u64 above = 0;                 // keys that are certainly wanted
  u64 undecided = state.size();  // keys that agree with the threshold so far
  for (int shift = 64 + layout.qubits; shift > 0 && above + undecided > count + kSpareCandidates;) {
    // No digit straddles the probability and the index.
    const int width = std::min(kDigitBits, shift > layout.qubits ? shift - layout.qubits : shift);
    shift -= width;
    clear(queue, counters);
    count_digits<<<blocks, kBlockSize, 0, queue.stream()>>>(state.as<Real>(), layout, threshold, shift, width,
                                                            data_of<Counter>(counters));
    check_cuda(cudaGetLastError(), "ranking basis states");
    queue.download(counters, std::span(counts));
    u32 digit = kDigits - 1;
    for (; digit > 0 && above + counts[digit] < count; --digit) above += counts[digit];
    undecided = counts[digit];
    threshold |= RankKey{digit} << shift;
  }

  std::vector<RankedState> states(above + undecided);
  const Buffer found = queue.allocate<RankedState>(states.size());
  clear(queue, counters);
  collect_from<<<blocks, kBlockSize, 0, queue.stream()>>>(
      state.as<Real>(), layout, threshold, data_of<Counter>(counters), data_of<RankedState>(found));
  check_cuda(cudaGetLastError(), "collecting the likeliest states");
  queue.download(found, std::span(states));
  return states;
}

template struct GpuReadout<double>;
template struct GpuReadout<float>;

}  // namespace ketwarp::detail
