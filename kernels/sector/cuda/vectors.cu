// The kernels of a sector that go straight through its vectors.
#include <algorithm>

#include "kernels/cuda/reduce.cuh"
#include "kernels/sector/cuda/launches.hpp"
#include "kernels/sector/cuda/warp.cuh"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

// Reads a partner of each amplitude for each group, most of them from the caches.
__global__ void multiply_paulis(const __grid_constant__ PauliProductJob job) {
  const SectorBasis& basis = job.basis;
  for (u64 index = thread_in_grid(); index < basis.size(); index += threads_in_grid()) {
    const StringPair state = basis.state_at(index);
    const u64 row_start = basis.rows.count == 1 ? 0 : basis.rows.rank(state.row) * basis.columns.count;
    Complex<double> sum = job.adds ? job.out.get(blockIdx.y, index) : Complex<double>{0, 0};
    u32 end = 0;
    for (u32 k = 0; k < job.group_count; ++k) {
      const StringGroup group = job.groups[k];
      const u32 first = end;
      end = group.end;
      const StringPair partner = state ^ group.flips;
      if (!basis.holds(partner)) continue;
      const u64 row = group.flips.row == 0 ? row_start : basis.rows.rank(partner.row) * basis.columns.count;
      const Complex<double> z = job.in.get(
          blockIdx.y,
          row + (group.flips.column == 0 ? index - row_start : basis.columns.rank(partner.column)));
      double weight = 0;
      for (u32 t = first; t < end; ++t) {
        const StringTerm term = job.terms[t];
        weight += (state & term.signs).is_odd() ? -term.coefficient : term.coefficient;
      }
      sum = {fused(weight, group.is_imaginary ? -z.im : z.re, sum.re),
             fused(weight, group.is_imaginary ? z.re : z.im, sum.im)};
    }
    job.out.set(blockIdx.y, index, sum);
  }
}

// A warp for each row.
__global__ void sum_rows(RowSumsJob job) {
  const u64 row = thread_in_grid() / kWarp;
  if (row >= job.rows) return;
  const double* const parts = job.parts + (blockIdx.y * job.parts_stride) + (row * job.length);
  double sum = 0;
  for (u32 i = threadIdx.x % kWarp; i < job.length; i += kWarp) sum += parts[i];
  for (int distance = kWarp / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(kAllLanes, sum, distance);
  if (threadIdx.x % kWarp == 0) job.sums[(blockIdx.y * job.sums_stride) + row] = sum;
}

// The blocks of one part run together, so a `b` that all members share is read from memory once.
template <class Real>
__global__ void sum_overlaps(OverlapsJob job) {
  const Real* const a = job.a.reals<Real>(blockIdx.x);
  const Real* const b = job.b.reals<Real>(blockIdx.x);
  const u64 reals = job.a.length * job.a.parts();
  const u64 each = (((reals + job.part_count - 1) / job.part_count) + kWarp - 1) / kWarp * kWarp;
  const u64 end = (blockIdx.y + 1) * each < reals ? (blockIdx.y + 1) * each : reals;
  double sum = 0;
  KW_UNROLL_4
  for (u64 i = (blockIdx.y * each) + threadIdx.x; i < end; i += kBlockSize)
    sum = fused(static_cast<double>(a[i]), static_cast<double>(b[i]), sum);
  sum = block_sum(sum);
  if (threadIdx.x == 0) job.parts[(u64{blockIdx.x} * job.part_count) + blockIdx.y] = sum;
}

// A thread combines so many reals, so that their reads overlap.
constexpr int kItems = 4;

// Reads each input once, and writes each output.
template <class Real>
__global__ void combine_vectors(const __grid_constant__ CombineJob job) {
  const u64 reals = job.in.length * job.in.parts();
  double norm = 0;
  for (u64 first = (u64{blockIdx.x} * kItems * kBlockSize) + threadIdx.x; first < reals;
       first += kItems * threads_in_grid()) {
    double sums[kItems][CombineJob::kMostOutputs] = {};
    for (u32 j = 0; j < job.in.members; ++j) {
      double values[kItems];
      unrolled<kItems>([&](auto item) {
        const u64 i = first + (item * kBlockSize);
        values[item] = i < reals ? job.in.reals<Real>(j)[i] : 0;
      });
      unrolled<kItems>([&](auto item) {
        for (u32 k = 0; k < CombineJob::kMostOutputs; ++k)
          sums[item][k] = fused(job.weights[j][k], values[item], sums[item][k]);
      });
    }
    unrolled<kItems>([&](auto item) {
      const u64 i = first + (item * kBlockSize);
      const double stored = static_cast<Real>(sums[item][0]);
      norm = fused(stored, stored, norm);
      for (u32 k = 0; k < CombineJob::kMostOutputs; ++k) {
        if (k < job.out.members && i < reals) job.out.reals<Real>(k)[i] = static_cast<Real>(sums[item][k]);
      }
    });
  }
  if (job.part_count == 0) return;
  norm = block_sum(norm);
  if (threadIdx.x == 0) job.parts[blockIdx.x] = norm;
}

template <class Job>
__global__ void for_each_element(const __grid_constant__ Job job, u64 count) {
  for (u64 i = thread_in_grid(); i < count; i += threads_in_grid()) job(i);
}

template <class Job>
void launch_each(const Job& job, cudaStream_t stream) {
  if (job.count() != 0)
    for_each_element<<<blocks_for(job.count()), kBlockSize, 0, stream>>>(job, job.count());
}

}  // namespace

void launch(const PauliProductJob& job, cudaStream_t stream) {
  multiply_paulis<<<dim3(blocks_for(job.basis.size()), job.in.members), kBlockSize, 0, stream>>>(job);
  check_cuda(cudaGetLastError(), "multiplying a sector by a Pauli sum");
}

void launch(const RowSumsJob& job, cudaStream_t stream) {
  constexpr u32 kRowsInBlock = kBlockSize / kWarp;
  sum_rows<<<dim3((job.rows + kRowsInBlock - 1) / kRowsInBlock, job.members), kBlockSize, 0, stream>>>(job);
  check_cuda(cudaGetLastError(), "adding up partial sums");
}

void launch(const OverlapsJob& job, cudaStream_t stream) {
  const auto kernel = job.a.is_single ? sum_overlaps<float> : sum_overlaps<double>;
  kernel<<<dim3(job.a.members, job.part_count), kBlockSize, 0, stream>>>(job);
  check_cuda(cudaGetLastError(), "taking overlaps in a sector");
}

void launch(const CombineJob& job, cudaStream_t stream) {
  const auto kernel = job.in.is_single ? combine_vectors<float> : combine_vectors<double>;
  const u32 blocks =
      job.part_count != 0 ? job.part_count : blocks_for((job.in.length * job.in.parts() / kItems) + 1);
  kernel<<<blocks, kBlockSize, 0, stream>>>(job);
  check_cuda(cudaGetLastError(), "combining vectors of a sector");
}

void launch_elements(const ElementJob& job, cudaStream_t stream) {
  std::visit([stream](const auto& work) { launch_each(work, stream); }, job);
  check_cuda(cudaGetLastError(), "going through a sector");
}

}  // namespace ketwarp::detail
