// Products with a molecule's integrals on a GPU: the small matrix products of many lists at once, on the
// tensor cores, and then a kernel that collects their outputs. For each amplitude, the opposite spins write
// and read a double for each pair of orbitals, and each spin alone one for each pair of its electrons.
#include <algorithm>

#include "kernels/sector/cuda/launches.hpp"
#include "kernels/sector/cuda/warp.cuh"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

constexpr u32 kThreads = 256;
// A warp takes 16 columns, 8 outputs and 4 links in a step, and keeps all its links' amplitudes in registers.
constexpr u32 kWarpColumns = 16;
constexpr u32 kStepOutputs = 8;
constexpr u32 kStepLinks = 4;
constexpr u32 kMostSteps = 17;
constexpr u32 kRowsCollected = 4;
constexpr u64 kMostInGrid = 65535;

KW_INLINE constexpr u64 ceiling(u64 count, u64 each) { return (count + each - 1) / each; }
KW_INLINE constexpr u64 padded(u64 width) { return ceiling(width, kWarpColumns) * kWarpColumns; }
KW_INLINE constexpr u64 least(u64 a, u64 b) { return a < b ? a : b; }

// G is [member][list][output][padded width].
struct ListsJob {
  LinkedProducts products;
  u32 outputs = 0;
  bool outputs_are_links = false;
  SectorVectors in;  // [string][width], as reals
  u64 width = 0;
  double* g = nullptr;
  u64 g_stride = 0;

  // What one launch takes of the links, and one block of the outputs and columns.
  u32 first_link = 0;
  u32 links = 0;
  u32 block_outputs = 0;
  u32 block_columns = 0;
};

// The integrals, as fragments: [8 outputs][step][lane].
__device__ void gather_integrals(const ListsJob& job, const StringLink* links, u32 first_output, u32 steps,
                                 double* weights) {
  const u32 lane = threadIdx.x % kWarp;
  for (u32 step = threadIdx.x / kWarp; step < steps; step += blockDim.x / kWarp) {
    const u32 k = (step * kStepLinks) + (lane % kStepLinks);
    const double* row = job.products.integrals +
                        (k < job.links ? u64{links[job.first_link + k].signed_pair} * job.products.pitch : 0);
    KW_UNROLL_4
    for (u32 group = 0; group < job.block_outputs / kStepOutputs; ++group) {
      const u32 m = first_output + (group * kStepOutputs) + (lane / kStepLinks);
      double weight = 0;
      if (k < job.links && m < job.outputs) {
        const StringLink output = job.outputs_are_links ? links[m] : StringLink{0, 2 * m};
        weight = output.is_negated() ? -row[output.pair()] : row[output.pair()];
      }
      weights[(((group * steps) + step) * kWarp) + lane] = weight;
    }
  }
}

template <class Real, u32 kSteps>
__global__ __launch_bounds__(kThreads, 2) void multiply_lists(const __grid_constant__ ListsJob job) {
  extern __shared__ double weights[];
  __shared__ u64 sources[kMostSteps * kStepLinks];
  const u32 output_blocks = ceiling(job.outputs, job.block_outputs);
  const u32 first_output = blockIdx.y % output_blocks * job.block_outputs;
  const u64 first_column = u64{blockIdx.y / output_blocks} * job.block_columns;
  const StringLink* const links = job.products.links + (u64{blockIdx.x} * job.products.length);
  for (u32 k = threadIdx.x; k < kSteps * kStepLinks; k += blockDim.x)
    sources[k] = links[job.first_link + (k < job.links ? k : 0)].string * job.width;
  gather_integrals(job, links, first_output, kSteps, weights);
  __syncthreads();

  const u32 lane = threadIdx.x % kWarp;
  const Real* const in = job.in.reals<Real>(blockIdx.z);
  const u64 pitch = padded(job.width);
  double* const g = job.g + (blockIdx.z * job.g_stride) + (u64{blockIdx.x} * job.outputs * pitch);
  const u32 groups = ceiling(least(job.block_outputs, job.outputs - first_output), kStepOutputs);
  for (u64 corner = first_column + (threadIdx.x / kWarp * kWarpColumns);
       corner < least(first_column + job.block_columns, job.width);
       corner += blockDim.x / kWarp * kWarpColumns) {
    const u64 column = corner + (lane / kStepLinks * 2);
    double amplitudes[kSteps][2];
    KW_UNROLL
    for (u32 step = 0; step < kSteps; ++step) {
      const Real* const source = in + sources[(step * kStepLinks) + (lane % kStepLinks)];
      for (u32 i = 0; i < 2; ++i) amplitudes[step][i] = __ldg(source + least(column + i, job.width - 1));
    }
    for (u32 group = 0; group < groups; ++group) {
      double sums[2][2] = {};
      KW_UNROLL
      for (u32 step = 0; step < kSteps; ++step)
        multiply_fragments(sums, amplitudes[step], weights[(((group * kSteps) + step) * kWarp) + lane]);
      KW_UNROLL
      for (u32 j = 0; j < 2; ++j) {
        const u32 m = first_output + (group * kStepOutputs) + (lane % kStepLinks * 2) + j;
        if (m >= job.outputs) continue;
        auto& both = *reinterpret_cast<Complex<double>*>(g + (m * pitch) + column);
        both = job.first_link == 0 ? Complex<double>{sums[0][j], sums[1][j]}
                                   : Complex<double>{both.re + sums[0][j], both.im + sums[1][j]};
      }
    }
  }
}

// The steps are unrolled, so each of a few counts has a kernel of its own.
struct ListsKernel {
  u32 steps;
  void (*function)(ListsJob);
};

template <class Real, u32 kSteps = 1>
ListsKernel kernel_with(u32 steps) {
  if constexpr (kSteps < kMostSteps) {
    if (steps > kSteps) return kernel_with<Real, kSteps + (kSteps < 13 ? 3 : 4)>(steps);
  }
  return {kSteps, multiply_lists<Real, kSteps>};
}

void launch_lists(ListsJob job, u64 lists, u64 shared_bytes, cudaStream_t stream) {
  constexpr u64 kBlockColumns = 512;
  const u32 threads = job.width > 256 ? kThreads : kThreads / 2;
  const u32 at_once = ceiling(job.products.length, ceiling(job.products.length, kMostSteps * kStepLinks));
  for (; job.first_link < job.products.length; job.first_link += at_once) {
    job.links = std::min(at_once, job.products.length - job.first_link);
    const u32 steps = ceiling(job.links, kStepLinks);
    const ListsKernel kernel = job.in.is_single ? kernel_with<float>(steps) : kernel_with<double>(steps);
    // Two blocks should fit a multiprocessor.
    const u64 group_bytes = kernel.steps * kWarp * sizeof(double);
    const u64 groups = ceiling(job.outputs, kStepOutputs);
    const u64 output_blocks = ceiling(groups, ((shared_bytes / 2) - 2048) / group_bytes);
    job.block_outputs = ceiling(groups, output_blocks) * kStepOutputs;
    const u64 round = threads / kWarp * kWarpColumns;
    const u64 column_blocks = std::min(ceiling(job.width, kBlockColumns), kMostInGrid / output_blocks);
    job.block_columns = ceiling(ceiling(job.width, column_blocks), round) * round;
    const dim3 grid(lists, ceiling(job.outputs, job.block_outputs) * ceiling(job.width, job.block_columns),
                    job.in.members);
    check_cuda(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(shared_bytes / 2)),
               "loading the kernel for integrals");
    kernel.function<<<grid, threads, job.block_outputs / kStepOutputs * group_bytes, stream>>>(job);
  }
}

// A thread takes one real of several rows, which share their links.
__global__ void collect_columns(const __grid_constant__ IntegralProductJob job, u64 first_row, u32 rows,
                                u64 g_stride) {
  const OppositeSpinTerms& terms = job.opposite;
  const u32 shift = job.in.is_complex ? 1 : 0;
  const u64 width = job.columns << shift;
  const u64 at = (u64{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (at >= width) return;
  const u32 row = blockIdx.y * kRowsCollected;
  const double* g[kRowsCollected];
  for (u32 i = 0; i < kRowsCollected; ++i)
    g[i] = job.scratch + (blockIdx.z * g_stride) +
           (least(row + i, rows - 1) * terms.outputs * padded(width)) + (at & shift);
  double sums[kRowsCollected] = {};
  KW_UNROLL_4
  for (u32 k = 0; k < terms.links_of_column; ++k) {
    const StringLink link = terms.column_links[(k * job.columns) + (at >> shift)];
    const u64 place = (link.pair() * padded(width)) + (u64{link.string} << shift);
    for (u32 i = 0; i < kRowsCollected; ++i)
      sums[i] = fused(link.is_negated() ? -1.0 : 1.0, __ldg(g[i] + place), sums[i]);
  }
  for (u32 i = 0; i < kRowsCollected; ++i) {
    if (row + i < rows) job.out.set_real(blockIdx.z, ((first_row + row + i) * width) + at, sums[i]);
  }
}

// Some reals of each string of one kind. In the scratch memory they lie as [string][width], and G follows.
struct Panel {
  bool in_columns = false;
  u64 strings = 0;
  u64 first = 0;
  u64 width = 0;
  u64 stride = 0;  // between members in the scratch memory

  [[nodiscard]] KW_INLINE u64 size() const { return strings * padded(width); }
  [[nodiscard]] KW_INLINE u64 place(const IntegralProductJob& job, u64 string, u64 i) const {
    const u32 shift = job.in.is_complex ? 1 : 0;
    if (!in_columns) return ((string * job.columns) << shift) + first + i;
    return (((((first + i) >> shift) * job.columns) + string) << shift) + ((first + i) & shift);
  }
};

// In these two, a block takes 8 strings and 32 reals, so that it uses whole sectors of memory either way.
__global__ void pack_panel(const __grid_constant__ IntegralProductJob job, Panel panel) {
  const u64 string = (u64{blockIdx.x} * blockDim.y) + threadIdx.y;
  const u64 i = (u64{blockIdx.y} * blockDim.x) + threadIdx.x;
  if (string >= panel.strings || i >= panel.width) return;
  job.scratch[(blockIdx.z * panel.stride) + (string * panel.width) + i] =
      job.in.real(blockIdx.z, panel.place(job, string, i));
}

__global__ void collect_panel(const __grid_constant__ IntegralProductJob job, Panel panel) {
  const u64 string = (u64{blockIdx.x} * blockDim.y) + threadIdx.y;
  const u64 i = (u64{blockIdx.y} * blockDim.x) + threadIdx.x;
  if (string >= panel.strings || i >= panel.width) return;
  const SameSpinTerms& terms = panel.in_columns ? job.in_columns : job.in_rows;
  const double* const g = job.scratch + (blockIdx.z * panel.stride) + panel.size() + i;
  const u64 place = panel.place(job, string, i);
  double sum = job.out.real(blockIdx.z, place);
  KW_UNROLL_4
  for (u32 k = 0; k < terms.sources_of_string; ++k)
    sum += __ldg(g + (terms.sources[(string * terms.sources_of_string) + k] * padded(panel.width)));
  job.out.set_real(blockIdx.z, place, sum);
}

u64 scratch_of_row(const IntegralProductJob& job) {
  return job.opposite.outputs * padded(job.in.parts() * job.columns);
}

// For each real of a panel's width.
u64 scratch_of_real(const IntegralProductJob& job, bool in_columns) {
  const LinkedProducts& products = (in_columns ? job.in_columns : job.in_rows).products;
  return products.lists == 0
             ? 0
             : (u64{products.lists} * products.length) + (in_columns ? job.columns : job.rows);
}

u64 reals_of_string(const IntegralProductJob& job, bool in_columns) {
  return job.in.parts() * (in_columns ? job.rows : job.columns);
}

// Each member has `stride` doubles of the scratch memory.
void launch_opposite_spins(const IntegralProductJob& job, u64 stride, u64 shared_bytes, cudaStream_t stream) {
  const u64 width = job.in.parts() * job.columns;
  const u64 at_once =
      ceiling(job.rows, ceiling(job.rows, std::min(stride / scratch_of_row(job), kMostInGrid)));
  for (u64 first = 0; first < job.rows; first += at_once) {
    const auto rows = static_cast<u32>(std::min(at_once, job.rows - first));
    ListsJob lists = {job.opposite.products, job.opposite.outputs, false, job.in, width, job.scratch, stride};
    lists.products.links += first * lists.products.length;
    launch_lists(lists, rows, shared_bytes, stream);
    const dim3 grid(ceiling(width, kThreads / 2), ceiling(rows, kRowsCollected), job.in.members);
    collect_columns<<<grid, kThreads / 2, 0, stream>>>(job, first, rows, stride);
  }
}

void launch_same_spin(const IntegralProductJob& job, bool in_columns, u64 stride, u64 shared_bytes,
                      cudaStream_t stream) {
  const LinkedProducts& products = (in_columns ? job.in_columns : job.in_rows).products;
  if (products.lists == 0) return;
  const u64 reals = reals_of_string(job, in_columns);
  const u64 fitting = std::min(stride / scratch_of_real(job, in_columns), kMostInGrid * kWarp);
  const u64 step = fitting >= padded(reals) || fitting < 4 * kWarpColumns ? kWarpColumns : 4 * kWarpColumns;
  const u64 at_once = fitting / step * step;
  for (u64 first = 0; first < reals; first += at_once) {
    const Panel panel = {in_columns, in_columns ? job.columns : job.rows, first,
                         std::min(at_once, reals - first), stride};
    const dim3 block(kWarp, kThreads / kWarp);
    const dim3 grid(ceiling(panel.strings, block.y), ceiling(panel.width, block.x), job.in.members);
    pack_panel<<<grid, block, 0, stream>>>(job, panel);
    const SectorVectors packed = {.data = job.scratch, .stride = stride, .members = job.in.members};
    launch_lists({products, products.length, true, packed, panel.width, job.scratch + panel.size(), stride},
                 products.lists, shared_bytes, stream);
    collect_panel<<<grid, block, 0, stream>>>(job, panel);
  }
}

}  // namespace

ScratchNeed integral_scratch(const IntegralProductJob& job) {
  ScratchNeed need = {scratch_of_row(job), scratch_of_row(job) * job.rows};
  for (const bool in_columns : {false, true}) {
    need.least = std::max(need.least, scratch_of_real(job, in_columns) * kWarpColumns);
    need.most =
        std::max(need.most, scratch_of_real(job, in_columns) * padded(reals_of_string(job, in_columns)));
  }
  return need;
}

void launch(const IntegralProductJob& job, u64 shared_bytes, cudaStream_t stream) {
  const u64 stride = std::min(integral_scratch(job).most, job.scratch_size / kWarpColumns * kWarpColumns);
  const auto at_once = static_cast<u32>(std::min<u64>(job.scratch_size / stride, job.in.members));
  for (u32 first = 0; first < job.in.members; first += at_once) {
    IntegralProductJob some = job;
    some.in = job.in.some(first, std::min(at_once, job.in.members - first));
    some.out = job.out.some(first, some.in.members);
    launch_opposite_spins(some, stride, shared_bytes, stream);
    for (const bool in_columns : {false, true})
      launch_same_spin(some, in_columns, stride, shared_bytes, stream);
  }
  check_cuda(cudaGetLastError(), "multiplying by integrals");
}

}  // namespace ketwarp::detail
