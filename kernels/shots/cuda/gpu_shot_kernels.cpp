#include <algorithm>
#include <vector>

#include "kernels/cuda/queue.hpp"
#include "kernels/shots/cuda/launch.hpp"
#include "kernels/shots/shot_kernels.hpp"

namespace ketwarp::detail {
namespace {

// Grows as needed, and loses its contents when it does.
template <class T>
T* room_for(PinnedBuffer& buffer, std::size_t count) {
  if (buffer.size() < count * sizeof(T)) buffer = PinnedBuffer(2 * count * sizeof(T));
  return data_of<T>(buffer);
}

// The kernel addresses the host's memory directly, except for the gates, which every warp reads.
class GpuShotKernels final : public ShotKernels {
 public:
  GpuShotKernels(const Queue& queue, DType dtype, int qubits)
      : queue_(queue),
        launch_(dtype == DType::complex64 ? launch_jobs<float> : launch_jobs<double>),
        size_(u64{1} << qubits),
        blocks_(qubits <= kMaxSmallQubits ? 1 : 1U << std::min(qubits - 12, 10)) {}
  GpuShotKernels(const GpuShotKernels&) = delete;
  GpuShotKernels& operator=(const GpuShotKernels&) = delete;
  ~GpuShotKernels() override { queue_.drain(); }

  void run(std::span<const StateJob> jobs) override {
    if (jobs.empty()) return;
    const DeviceScope scope = queue_.make_current();
    const JobBatch batch = pack(jobs);
    launch_(batch, static_cast<u32>(jobs.size()), blocks_, queue_.stream());
    queue_.synchronize();
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      const StateJob& job = jobs[k];
      std::copy_n(batch.drawn + batch.jobs[k].first_draw, job.drawn.size(), job.drawn.begin());
      if (job.density == nullptr) continue;
      PackedHermitian& density = *job.density = {};
      const double* parts = batch.densities + (k * blocks_ * density.size());
      for (std::size_t i = 0; i < blocks_ * density.size(); ++i) density[i % density.size()] += parts[i];
    }
  }

 private:
  JobBatch pack(std::span<const StateJob> jobs) {
    auto* packed = room_for<DeviceJob>(jobs_, jobs.size());
    u64 gate_count = 0;
    u64 draw_count = 0;
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      const StateJob& job = jobs[k];
      packed[k] = {.state = job.state,
                   .copy_from = job.copy_from,
                   .copy_to = job.copy_to,
                   .first_gate = gate_count,
                   .end_gate = gate_count + job.gates.size(),
                   .first_draw = draw_count,
                   .end_draw = draw_count + job.drawn.size(),
                   .weighed = job.weighed,
                   .weighs = job.density != nullptr,
                   .lambda = job.lambda,
                   .end_lambda_gate = gate_count + job.gates.size() + job.lambda_gates.size(),
                   .crossed = job.crossed};
      gate_count = packed[k].end_lambda_gate;
      draw_count = packed[k].end_draw;
    }
    auto* gates = room_for<SmallGate>(host_gates_, gate_count);
    auto* randoms = room_for<double>(randoms_, draw_count);
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      std::ranges::copy(jobs[k].gates, gates + packed[k].first_gate);
      std::ranges::copy(jobs[k].lambda_gates, gates + packed[k].end_gate);
      std::ranges::copy(jobs[k].randoms, randoms + packed[k].first_draw);
    }
    if (gate_count != 0) {
      if (gates_.size() < host_gates_.size()) gates_ = queue_.allocate<std::byte>(host_gates_.size());
      check_cuda(cudaMemcpyAsync(gates_.data(), gates, gate_count * sizeof(SmallGate), cudaMemcpyHostToDevice,
                                 queue_.stream()),
                 "copying gates to the GPU");
    }
    return {.jobs = packed,
            .gates = data_of<SmallGate>(gates_),
            .randoms = randoms,
            .drawn = room_for<u64>(drawn_, draw_count),
            .densities = room_for<double>(densities_, jobs.size() * blocks_ * PackedHermitian().size()),
            .size = size_};
  }

  const Queue& queue_;
  void (*launch_)(const JobBatch&, u32, u32, cudaStream_t);
  u64 size_;
  u32 blocks_;
  PinnedBuffer jobs_;
  PinnedBuffer host_gates_;
  PinnedBuffer randoms_;
  PinnedBuffer drawn_;
  PinnedBuffer densities_;
  Buffer gates_;
};

}  // namespace

std::unique_ptr<ShotKernels> make_gpu_shot_kernels(const Queue& queue, DType dtype, int qubits) {
  return std::make_unique<GpuShotKernels>(queue, dtype, qubits);
}

}  // namespace ketwarp::detail
