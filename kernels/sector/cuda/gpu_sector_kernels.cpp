#include <algorithm>

#include "kernels/cuda/queue.hpp"
#include "kernels/sector/cuda/launches.hpp"

namespace ketwarp::detail {
namespace {

class GpuSectorKernels final : public SectorKernels {
 public:
  GpuSectorKernels(const Queue& queue, DeviceInfo gpu) : queue_(queue), gpu_(std::move(gpu)) {}

  // A sector that is more than one tile should be enough of them for all multiprocessors.
  [[nodiscard]] SectorTileShape tile_shape(u64 size, const SectorVectors& like,
                                           bool is_backward) const override {
    constexpr u32 kBankBytes = 128;
    constexpr u64 kTilesWanted = 128;
    constexpr u64 kFewestSlots = 1024;
    constexpr u32 kUsefulSlots = 2560;
    const u32 amplitude_bytes = like.parts() * (like.is_single ? sizeof(float) : sizeof(double));
    const u64 fitting = std::min<u64>(
        (gpu_.shared_memory_per_block - kBytesBesideTile) / amplitude_bytes / (is_backward ? 2 : 1), 8192);
    const auto most = static_cast<u32>(
        size <= fitting ? fitting
                        : std::clamp<u64>(size / kTilesWanted, std::min(kFewestSlots, fitting), fitting));
    return {.most_slots = most,
            .useful_slots = size <= fitting ? most : std::min(most, kUsefulSlots),
            .most_gates = most_gates_in_pass(like.is_complex),
            .cost_of_pass = 1e6,
            .banks = kBankBytes / amplitude_bytes};
  }

  [[nodiscard]] u32 prepare(const TilePassJob& job) const override {
    const DeviceScope scope = queue_.make_current();
    allow_tile_shared_bytes(job, static_cast<int>(gpu_.shared_memory_per_block));
    return static_cast<u32>(std::min<u64>(job.pass.tiles, tile_blocks_at_once(job) * gpu_.multiprocessors));
  }

  [[nodiscard]] ScratchNeed scratch_for(const IntegralProductJob& job) const override {
    return integral_scratch(job);
  }

  void copy(void* to, const void* from, std::size_t bytes) override { queue_.copy(to, from, bytes); }

  void run(const TilePassJob& job) override { queue(job); }
  void run(const PauliProductJob& job) override { queue(job); }
  void run(const IntegralProductJob& job) override { queue(job, gpu_.shared_memory_per_block); }
  void run(const RowSumsJob& job) override { queue(job); }
  void run(const OverlapsJob& job) override { queue(job); }
  void run(const CombineJob& job) override { queue(job); }
  void run_elements(const ElementJob& job) override {
    const DeviceScope scope = queue_.make_current();
    launch_elements(job, queue_.stream());
  }

  void drain() const noexcept override { queue_.drain(); }

 private:
  template <class... Arguments>
  void queue(const Arguments&... arguments) const {
    const DeviceScope scope = queue_.make_current();
    launch(arguments..., queue_.stream());
  }

  const Queue& queue_;
  DeviceInfo gpu_;
};

}  // namespace

std::unique_ptr<SectorKernels> make_gpu_sector_kernels(const Queue& queue, const DeviceInfo& gpu) {
  return std::make_unique<GpuSectorKernels>(queue, gpu);
}

}  // namespace ketwarp::detail
