#include <algorithm>
#include <bit>
#include <span>

#include "kernels/cuda/queue.hpp"
#include "kernels/cuda/reduce.cuh"
#include "kernels/rows/kept_states.hpp"

namespace ketwarp::detail {
namespace {

constexpr u32 kWarp = 32;
constexpr u32 kWholeWarp = ~0U;
constexpr u32 kLeastThreads = 128;
constexpr u32 kMostThreads = 512;

// Part of a warp, or a whole block. The teams of a warp take the same way through the program.
template <class Scalar>
struct ThreadTeam {
  using Real = Scalar;
  using Number = Scalar;
  static constexpr int kLanes = 1;
  u32 rank;
  u32 size;
  u32 parts;

  __device__ void sync() const { size <= kWarp ? __syncwarp() : __syncthreads(); }
  __device__ bool all(bool holds) const {
    return (size <= kWarp ? __all_sync(kWholeWarp, holds) : __syncthreads_and(holds)) != 0;
  }
  __device__ void deposit(Number part, Number* sums) const {
    for (u32 step = min(size, kWarp) / 2; step != 0; step /= 2)
      part += __shfl_xor_sync(kWholeWarp, part, step);
    if (rank % kWarp == 0) sums[rank / kWarp] = part;
  }
  // Each of a warp's first three quarters adds up one of them, which takes 6 exchanges in place of 15.
  __device__ void deposit(const Overlaps<Number>& part, Number* sums) const {
    if (size < kWarp) {
      deposit(part.x, sums);
      deposit(part.y, sums + 1);
      return deposit(part.z, sums + 2);
    }
    const auto sum_of_one = [&](Number low, Number high, u32 step) {
      const bool is_high = (rank & step) != 0;
      return (is_high ? high : low) + __shfl_xor_sync(kWholeWarp, is_high ? low : high, step);
    };
    constexpr u32 kQuarter = kWarp / 4;
    Number own =
        sum_of_one(sum_of_one(part.x, part.z, kWarp / 2), sum_of_one(part.y, part.y, kWarp / 2), kQuarter);
    KW_UNROLL
    for (u32 step = kQuarter / 2; step != 0; step /= 2) own += __shfl_xor_sync(kWholeWarp, own, step);
    const u32 quarter = rank % kWarp / kQuarter;
    if (rank % kQuarter == 0 && quarter < 3) sums[(quarter * parts) + (rank / kWarp)] = own;
  }
};

// Without `workspaces`, they follow the vectors in shared memory.
template <class Real, bool kGoesBack>
__global__ void __launch_bounds__(kMostThreads, kGoesBack ? 1 : 2)
    run_rows(const __grid_constant__ RowWork work, u32 team_size, u8* workspaces, int* has_failed) {
  extern __shared__ Amplitude<double> shared[];
  const ThreadTeam<Real> team = {threadIdx.x % team_size, team_size, (team_size + kWarp - 1) / kWarp};
  const u32 in_block = blockDim.x / team_size;
  const u32 own = threadIdx.x / team_size;
  const u32 amplitudes = work.program.size() * (kGoesBack ? 2 : 1);
  auto* const vectors = reinterpret_cast<Amplitude<Real>*>(shared);
  u8* const of_block = workspaces == nullptr ? reinterpret_cast<u8*>(vectors + (in_block * amplitudes))
                                             : workspaces + (u64{blockIdx.x} * in_block * work.layout.bytes);
  for (u64 first = u64{blockIdx.x} * in_block; first < work.call.rows; first += u64{gridDim.x} * in_block) {
    RowJob job(team, work, of_block + (own * work.layout.bytes), vectors + (own * amplitudes), first + own);
    if (!job.template run<kGoesBack>()) *has_failed = 1;
  }
}

// A block for each weight and group.
__global__ void sum_over_rows(const double* by_weight, u64 sums, u64 groups, const RowArguments derivatives,
                              int* has_failed) {
  __shared__ double parts[kWarp];
  const ThreadTeam<double> team = {threadIdx.x, blockDim.x, blockDim.x / kWarp};
  for (u64 which = blockIdx.x; which < sums; which += gridDim.x) {
    double sum = 0;
    for (u64 row = team.rank; row < derivatives.rows_in_group; row += team.size)
      sum += by_weight[(which * derivatives.rows_in_group) + row];
    team.deposit(sum, parts);
    team.sync();
    if (team.rank == 0) {
      for (u32 part = 1; part < team.parts; ++part) parts[0] += parts[part];
      if (!isfinite(parts[0])) *has_failed = 1;
      derivatives.weights.set(which % groups, static_cast<u32>(which / groups), 0, parts[0]);
    }
    team.sync();
  }
}

template <class Real>
class GpuRowKernels final : public RowKernels {
 public:
  GpuRowKernels(const RowProgram& program, const DeviceInfo& gpu)
      : gpu_(gpu),
        view_(view_of(program,
                      [&, queue = Queue(gpu.device.index())](const auto& list) {
                        return tables_.emplace_back(queue.upload(std::span(list))).data();
                      })),
        team_size_(team_size(view_)),
        threads_(team_size_ <= kWarp ? kLeastThreads : team_size_),
        layout_(view_, sizeof(Real), 1, (team_size_ + kWarp - 1) / kWarp) {
    const DeviceScope scope(gpu_.device.index());
    has_failed_ = PinnedBuffer(sizeof(int));
    for (const auto kernel : {run_rows<Real, false>, run_rows<Real, true>}) {
      check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(gpu_.shared_memory_per_block)),
                 "giving rows their shared memory");
    }
  }

  bool run(const RowCall& call, void* given_stream) override {
    const auto stream = static_cast<cudaStream_t>(given_stream);
    const u64 in_block = threads_ / team_size_;
    constexpr u64 kMostWorkspaceBytes = u64{1} << 28;
    const u64 resident_blocks = kMostThreads * (call.goes_back ? 1 : 2) / threads_;
    const u64 blocks =
        std::min({(call.rows + in_block - 1) / in_block, gpu_.multiprocessors * resident_blocks,
                  (kMostWorkspaceBytes / (in_block * layout_.bytes)) + 1});
    const u64 vector_bytes = in_block * sizeof(Amplitude<Real>) * view_.size() * (call.goes_back ? 2 : 1);
    const u64 with_workspaces = vector_bytes + (in_block * layout_.bytes);
    constexpr u64 kReservedBytes = 1024;  // by CUDA, for each block
    const u64 side_by_side = (blocks + gpu_.multiprocessors - 1) / gpu_.multiprocessors;
    const bool all_on_chip =
        side_by_side * (with_workspaces + kReservedBytes) <= gpu_.shared_memory_per_block;
    if (!all_on_chip) make_room(workspaces_, gpu_.device, blocks * in_block * layout_.bytes);
    if (call.goes_back) make_room(by_weight_, gpu_.device, sizeof(double) * view_.weights * call.rows);
    u8* const kept = kept_.begin(view_, call, gpu_.device, sizeof(Real), 1);

    require_living_cuda();
    const DeviceScope scope(gpu_.device.index());
    static_cast<void>(cudaGetLastError());  // The host may have left one of its own.
    int* const has_failed = data_of<int>(has_failed_);
    *has_failed = 0;
    const RowWork work = {view_, layout_, call, data_of<double>(by_weight_), kept};
    const auto kernel = call.goes_back ? run_rows<Real, true> : run_rows<Real, false>;
    kernel<<<blocks, threads_, all_on_chip ? with_workspaces : vector_bytes, stream>>>(
        work, team_size_, all_on_chip ? nullptr : data_of<u8>(workspaces_), has_failed);
    if (call.goes_back && view_.weights != 0) {
      const u64 groups = call.rows / call.derivatives.rows_in_group;
      const u64 sums = groups * view_.weights;
      const u64 warps = std::clamp<u64>(call.derivatives.rows_in_group / (4 * kWarp), 1, kWarp);
      sum_over_rows<<<blocks_for(sums * kBlockSize), warps * kWarp, 0, stream>>>(
          work.by_weight, sums, groups, call.derivatives, has_failed);
    }
    const cudaError_t launched = cudaGetLastError();
    check_cuda(cudaStreamSynchronize(stream), "running rows");
    check_cuda(launched, "launching rows");
    kept_.end(work);
    return *has_failed == 0;
  }

 private:
  // A thread takes one pair or one cell, or a few angles.
  static u32 team_size(const RowView& program) {
    const u32 items = program.gives == RowOutputs::angles
                          ? std::bit_ceil(std::max(program.outputs, program.parameters.count))
                          : program.size();
    return std::max(std::clamp(items / 2, 1U, kWarp), std::min(items >> kMostCellBits, kMostThreads));
  }

  DeviceInfo gpu_;
  std::vector<Buffer> tables_;
  RowView view_;
  u32 team_size_;
  u32 threads_;
  RowWorkspace layout_;
  PinnedBuffer has_failed_;
  Buffer workspaces_;
  Buffer by_weight_;
  KeptStates kept_;
};

}  // namespace

std::unique_ptr<RowKernels> make_gpu_row_kernels(const RowProgram& program, DType dtype, int device) {
  const DeviceInfo gpu = describe(Device::gpu(device));
  if (2 * size_of(dtype) * (u64{1} << program.qubits) > gpu.shared_memory_per_block) return nullptr;
  if (dtype == DType::complex64) return std::make_unique<GpuRowKernels<float>>(program, gpu);
  return std::make_unique<GpuRowKernels<double>>(program, gpu);
}

}  // namespace ketwarp::detail
