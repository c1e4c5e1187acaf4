#include "kernels/shots/cuda/launch.hpp"

#include <algorithm>
#include <type_traits>

#include "kernels/cuda/reduce.cuh"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

// Gives every thread the sum, and leaves each thread's own value in `shared`.
__device__ double share_and_sum(double value, double* shared) {
  __syncthreads();
  shared[threadIdx.x] = value;
  const double sum = block_sum(value);
  if (threadIdx.x == 0) shared[kBlockSize] = sum;
  __syncthreads();
  return shared[kBlockSize];
}

// In sums and draws, only a block's first kBlockSize threads work.
__device__ u64 first_item() { return (u64{blockIdx.x} * kBlockSize) + threadIdx.x; }
__device__ u64 item_stride() { return u64{gridDim.x} * kBlockSize; }

template <int Order, class Real>
__device__ void apply_gate(const SmallGate& gate, Complex<Real>* state, u64 size) {
  for (u64 group = threadIdx.x; group < size / Order; group += blockDim.x)
    apply_to_group<Order>(gate, state, group);
}

template <int Order, class Real>
__device__ void weigh(BitPair bits, const Complex<Real>* state, u64 size, double* shared, double* result) {
  double density[16] = {};
  for (u64 group = first_item(); group < size / Order; group += item_stride())
    weigh_group<Order>(bits, state, group, density);
#pragma unroll
  for (int k = 0; k < 16; ++k) {
    const double sum = k / 4 < Order && k % 4 < Order ? share_and_sum(density[k], shared) : 0;
    if (threadIdx.x == 0) result[k] = sum;
  }
}

template <class Real>
__device__ void cross(const DeviceJob& job, u64 size, double* shared, double* result) {
  double entries[8] = {};
  for (u64 pair = first_item(); pair < size >> __popcll(job.crossed.mask); pair += item_stride()) {
    cross_pair(job.crossed, static_cast<const Complex<Real>*>(job.state),
               static_cast<const Complex<Real>*>(job.lambda), sweep_index(job.crossed, pair), entries);
  }
#pragma unroll
  for (int k = 0; k < 16; ++k) {
    const double sum = k < 8 ? share_and_sum(entries[k % 8], shared) : 0;
    if (threadIdx.x == 0) result[k] = sum;
  }
}

// Each gate reads and writes its state once; a batch of small states stays in the L2 cache meanwhile.
template <class Real, u32 kThreads>
__global__ void __launch_bounds__(kThreads) run_jobs(const JobBatch batch) {
  __shared__ double shared[kBlockSize + 1];
  const DeviceJob job = batch.jobs[blockIdx.y];
  auto* state = static_cast<Complex<Real>*>(job.state);
  for (u64 at = job.first_gate; at < job.end_lambda_gate; ++at) {
    // The wide block has no registers for a copy.
    std::conditional_t<kThreads == kBlockSize, const SmallGate, const SmallGate&> gate = batch.gates[at];
    auto* const own = at < job.end_gate ? state : static_cast<Complex<Real>*>(job.lambda);
    if (gate.targets.order() == 2) {
      apply_gate<2>(gate, own, batch.size);
    } else {
      apply_gate<4>(gate, own, batch.size);
    }
    __syncthreads();
  }
  if (job.copy_from != nullptr || job.copy_to != nullptr) {
    const auto* from = job.copy_from != nullptr ? static_cast<const Complex<Real>*>(job.copy_from) : state;
    auto* to = job.copy_from != nullptr ? state : static_cast<Complex<Real>*>(job.copy_to);
    for (u64 i = thread_in_grid(); i < batch.size; i += threads_in_grid()) to[i] = from[i];
  }
  if (threadIdx.x >= kBlockSize) return;
  if (job.weighs) {
    double* result = batch.densities + (16 * ((u64{blockIdx.y} * gridDim.x) + blockIdx.x));
    if (job.lambda != nullptr) {
      cross<Real>(job, batch.size, shared, result);
    } else if (job.weighed.order() == 2) {
      weigh<2>(job.weighed, state, batch.size, shared, result);
    } else {
      weigh<4>(job.weighed, state, batch.size, shared, result);
    }
  }
  if (job.first_draw == job.end_draw) return;
  double column = 0;
  for (u64 i = threadIdx.x; i < batch.size; i += kBlockSize) column += probability(state[i]);
  const double total = share_and_sum(column, shared);
  for (u64 at = job.first_draw + threadIdx.x; at < job.end_draw; at += kBlockSize)
    batch.drawn[at] = draw_by_columns(state, batch.size, shared, kBlockSize, total, batch.randoms[at]);
}

}  // namespace

template <class Real>
void launch_jobs(const JobBatch& batch, u32 jobs, u32 blocks, cudaStream_t stream) {
  // One block takes all gates of a state, and needs many reads in flight if that is large.
  constexpr u32 kWide = 1024;
  const bool is_wide = blocks == 1 && batch.size >= 8 * kWide;
  const auto kernel = is_wide ? run_jobs<Real, kWide> : run_jobs<Real, kBlockSize>;
  kernel<<<dim3(blocks, jobs), is_wide ? kWide : kBlockSize, 0, stream>>>(batch);
  check_cuda(cudaGetLastError(), "running a batch of shots");
}

template void launch_jobs<double>(const JobBatch&, u32, u32, cudaStream_t);
template void launch_jobs<float>(const JobBatch&, u32, u32, cudaStream_t);

}  // namespace ketwarp::detail
