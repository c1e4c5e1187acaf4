#include <algorithm>
#include <span>

#include "kernels/cuda/queue.hpp"
#include "kernels/cuda/reduce.cuh"
#include "kernels/rows/row_job.hpp"
#include "kernels/rows/row_kernels.hpp"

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
  __device__ void deposit(Number part, Number* sums) const {
    for (u32 step = min(size, kWarp) / 2; step != 0; step /= 2)
      part += __shfl_xor_sync(kWholeWarp, part, step);
    if (rank % kWarp == 0) sums[rank / kWarp] = part;
  }
};

template <class Real>
__global__ void __launch_bounds__(kMostThreads)
    run_rows(const __grid_constant__ RowWork work, u32 team_size, u8* workspaces, int* has_failed) {
  extern __shared__ Amplitude<double> shared[];
  const ThreadTeam<Real> team = {threadIdx.x % team_size, team_size, (team_size + kWarp - 1) / kWarp};
  const u32 in_block = blockDim.x / team_size;
  const u32 own = threadIdx.x / team_size;
  u8* const workspace = workspaces + (((u64{blockIdx.x} * in_block) + own) * work.layout.bytes);
  auto* const vectors = reinterpret_cast<Amplitude<Real>*>(shared) +
                        (own * work.program.size() * (work.call.goes_back ? 2 : 1));
  for (u64 first = u64{blockIdx.x} * in_block; first < work.call.rows; first += u64{gridDim.x} * in_block) {
    if (!RowJob<ThreadTeam<Real>>(team, work, workspace, vectors, first + own).run()) *has_failed = 1;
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
        team_size_(team_size(view_.size())),
        threads_(team_size_ <= kWarp ? kLeastThreads : team_size_),
        layout_(view_, sizeof(Real), 1, (team_size_ + kWarp - 1) / kWarp) {
    const DeviceScope scope(gpu_.device.index());
    has_failed_ = PinnedBuffer(sizeof(int));
    check_cuda(cudaFuncSetAttribute(run_rows<Real>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(gpu_.shared_memory_per_block)),
               "giving rows their shared memory");
  }

  bool run(const RowCall& call, void* given_stream) override {
    const auto stream = static_cast<cudaStream_t>(given_stream);
    const u64 in_block = threads_ / team_size_;
    constexpr u64 kResidentThreads = 1024;
    constexpr u64 kMostWorkspaceBytes = u64{1} << 28;
    const u64 blocks =
        std::min({(call.rows + in_block - 1) / in_block, gpu_.multiprocessors * kResidentThreads / threads_,
                  (kMostWorkspaceBytes / (in_block * layout_.bytes)) + 1});
    make_room(workspaces_, gpu_.device, blocks * in_block * layout_.bytes);
    if (call.goes_back) make_room(by_weight_, gpu_.device, sizeof(double) * view_.weights * call.rows);

    require_living_cuda();
    const DeviceScope scope(gpu_.device.index());
    static_cast<void>(cudaGetLastError());  // The host may have left one of its own.
    int* const has_failed = data_of<int>(has_failed_);
    *has_failed = 0;
    const RowWork work = {view_, layout_, call, data_of<double>(by_weight_)};
    const u64 shared_bytes = in_block * sizeof(Amplitude<Real>) * view_.size() * (call.goes_back ? 2 : 1);
    run_rows<Real>
        <<<blocks, threads_, shared_bytes, stream>>>(work, team_size_, data_of<u8>(workspaces_), has_failed);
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
    return *has_failed == 0;
  }

 private:
  // A thread takes one pair of a small state, and four of one that needs more than a warp.
  static u32 team_size(u32 amplitudes) {
    return std::max(std::clamp(amplitudes / 2, 1U, kWarp), std::min(amplitudes / 8, kMostThreads));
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
};

}  // namespace

std::unique_ptr<RowKernels> make_gpu_row_kernels(const RowProgram& program, DType dtype, int device) {
  const DeviceInfo gpu = describe(Device::gpu(device));
  if (2 * size_of(dtype) * (u64{1} << program.qubits) > gpu.shared_memory_per_block) return nullptr;
  if (dtype == DType::complex64) return std::make_unique<GpuRowKernels<float>>(program, gpu);
  return std::make_unique<GpuRowKernels<double>>(program, gpu);
}

}  // namespace ketwarp::detail
