#include "kernels/cuda/launches.hpp"

#include <algorithm>

#include "kernels/cuda/reduce.cuh"
#include "kernels/random.hpp"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

template <class Real>
__device__ void fill_turns(const TableJob<Real>& job, Complex<double>* values) {
  for (u64 i = thread_in_grid(); i < job.turn_count; i += threads_in_grid())
    values[i] = evaluate_turn(job.turns[i], job.angles + (blockIdx.y * job.angle_count));
}

template <class Real>
__device__ void fill_entries(const TableJob<Real>& job, const Recipe* recipes, const Ingredient* ingredients,
                             const Complex<double>* values) {
  Complex<Real>* table = job.table + (u64{blockIdx.y} * job.entry_count);
  for (u64 i = thread_in_grid(); i < job.entry_count; i += threads_in_grid())
    table[i] = evaluate_recipe<Real>(recipes[i], ingredients, values);
}

template <class Real>
__global__ void fill_large_table(const TableJob<Real> job, bool has_turns) {
  Complex<double>* values = job.turn_values + (u64{blockIdx.y} * job.turn_count);
  has_turns ? fill_entries(job, job.recipes, job.ingredients, values) : fill_turns(job, values);
}

// One block for each member. It is bound by latency, so all that the entries read comes to shared memory
// together.
template <class Real>
__global__ void fill_small_table(const TableJob<Real> job) {
  extern __shared__ Complex<double> turn_values[];
  auto* const ingredients = reinterpret_cast<Ingredient*>(turn_values + job.turn_count);
  auto* const recipes = reinterpret_cast<Recipe*>(ingredients + job.ingredient_count);
  // The turns' angles come from the host, which takes longest, so other warps do the copying meanwhile.
  const u32 from_the_top = blockDim.x - 1 - threadIdx.x;
  for (u32 i = from_the_top; i < job.ingredient_count + job.entry_count; i += blockDim.x) {
    if (i < job.ingredient_count) {
      ingredients[i] = job.ingredients[i];
    } else {
      recipes[i - job.ingredient_count] = job.recipes[i - job.ingredient_count];
    }
  }
  fill_turns(job, turn_values);
  __syncthreads();
  fill_entries(job, recipes, ingredients, turn_values);
}

// Reads and writes each amplitude that changes once.
template <class Real>
__global__ void run_sweep(const Sweep sweep, const PassBuffers<Real> buffers, const SweepShares shares) {
  Complex<Real>* state = buffers.state + (blockIdx.y * buffers.state_stride);
  const Complex<Real> turn = buffers.table[(blockIdx.y * buffers.table_stride) + sweep.number];
  const u64 share = blockIdx.x < shares.blocks ? shares.pairs_each : 0;
  double overlap = 0;
  for (u64 i = threadIdx.x; i < share; i += kBlockSize) {
    overlap += sweep_pair(sweep, turn, state, sweep_index(sweep, (blockIdx.x * share) + i));
  }
  if (sweep.lambda_offset == 0) return;
  overlap = block_sum(overlap);
  if (threadIdx.x == 0) buffers.partial_sums[(blockIdx.y * buffers.partial_stride) + blockIdx.x] = overlap;
}

__global__ void add_rows(const SumJob job) {
  const double* row = job.parts + (blockIdx.y * job.part_stride) + (blockIdx.x * job.length);
  double sum = 0;
#pragma unroll 8
  for (u64 i = threadIdx.x; i < job.length; i += kBlockSize) sum += row[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) job.totals[(blockIdx.y * job.total_stride) + blockIdx.x] = sum;
}

template <class Real>
__global__ void set_zero(Complex<Real>* first, u64 size, u64 stride) {
  Complex<Real>* state = first + (blockIdx.y * stride);
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid()) state[i] = {i == 0 ? Real{1} : Real{0}, 0};
}

template <class Real>
__global__ void fill_random(Complex<Real>* state, u64 size, int qubits, u64 seed) {
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid())
    state[i] = random_amplitude<Real>(qubits, seed, i);
}

template <class Real>
__global__ void keep_sector(Complex<Real>* state, u64 size, SectorFilter filter) {
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid()) {
    if (!filter.admits(i)) state[i] = {0, 0};
  }
}

}  // namespace

template <class Real>
void launch_fill_table(const TableJob<Real>& job, u32 batch, cudaStream_t stream) {
  const u32 work = std::max(job.turn_count, job.entry_count);
  if (work == 0) return;
  constexpr u32 kThreads = 512;
  constexpr u64 kMostSharedBytes = 48 << 10;
  const u64 bytes = (job.turn_count * sizeof(Complex<double>)) + (job.ingredient_count * sizeof(Ingredient)) +
                    (job.entry_count * sizeof(Recipe));
  if (bytes <= kMostSharedBytes) {
    const u32 threads = batch > 1 && work <= kBlockSize ? kBlockSize : kThreads;
    fill_small_table<<<dim3(1, batch), threads, bytes, stream>>>(job);
  } else {
    for (const bool has_turns : {false, true})
      fill_large_table<<<dim3(blocks_for(work), batch), kBlockSize, 0, stream>>>(job, has_turns);
  }
  check_cuda(cudaGetLastError(), "filling a plan's table");
}

template <class Real>
void launch_sweep(const Sweep& sweep, const PassBuffers<Real>& buffers, SweepShares shares, dim3 blocks,
                  cudaStream_t stream) {
  run_sweep<<<blocks, kBlockSize, 0, stream>>>(sweep, buffers, shares);
  check_cuda(cudaGetLastError(), "launching a sweep");
}

void launch_sums(const SumJob& job, u32 rows, u32 batch, cudaStream_t stream) {
  add_rows<<<dim3(rows, batch), kBlockSize, 0, stream>>>(job);
  check_cuda(cudaGetLastError(), "adding partial sums");
}

template <class Real>
void launch_set_zero(const Amplitudes& state, cudaStream_t stream) {
  set_zero<<<dim3(blocks_for(state.size()), state.batch), kBlockSize, 0, stream>>>(
      state.as<Real>(), state.size(), state.stride);
  check_cuda(cudaGetLastError(), "clearing a state");
}

template <class Real>
void launch_fill_random(const Amplitudes& state, int qubits, u64 seed, cudaStream_t stream) {
  fill_random<<<blocks_for(state.size()), kBlockSize, 0, stream>>>(state.as<Real>(), state.size(), qubits,
                                                                   seed);
  check_cuda(cudaGetLastError(), "drawing a random vector");
}

template <class Real>
void launch_keep_sector(const Amplitudes& state, const SectorFilter& filter, cudaStream_t stream) {
  keep_sector<<<blocks_for(state.size()), kBlockSize, 0, stream>>>(state.as<Real>(), state.size(), filter);
  check_cuda(cudaGetLastError(), "projecting on a sector");
}

template void launch_set_zero<double>(const Amplitudes&, cudaStream_t);
template void launch_set_zero<float>(const Amplitudes&, cudaStream_t);
template void launch_fill_random<double>(const Amplitudes&, int, u64, cudaStream_t);
template void launch_fill_random<float>(const Amplitudes&, int, u64, cudaStream_t);
template void launch_keep_sector<double>(const Amplitudes&, const SectorFilter&, cudaStream_t);
template void launch_keep_sector<float>(const Amplitudes&, const SectorFilter&, cudaStream_t);
template void launch_fill_table(const TableJob<double>&, u32, cudaStream_t);
template void launch_fill_table(const TableJob<float>&, u32, cudaStream_t);
template void launch_sweep(const Sweep&, const PassBuffers<double>&, SweepShares, dim3, cudaStream_t);
template void launch_sweep(const Sweep&, const PassBuffers<float>&, SweepShares, dim3, cudaStream_t);

}  // namespace ketwarp::detail
