// What a sector asks of a device. Work is queued with that of the back end which made these kernels, and
// pointers are to that device's memory. Every sum has a fixed order.
#pragma once

#include <cstddef>
#include <memory>

#include <ketwarp/device.hpp>

#include "kernels/sector/element_jobs.hpp"
#include "kernels/sector/products.hpp"
#include "kernels/sector/tile_pass.hpp"

namespace ketwarp::detail {

// sums[member * sums_stride + row] is the sum of the `length` parts of that row.
struct RowSumsJob {
  const double* parts = nullptr;
  u64 parts_stride = 0;  // between members
  u32 members = 1;
  u32 rows = 0;
  u32 length = 0;
  double* sums = nullptr;
  u64 sums_stride = 0;
};

// parts[member][part] add up to the real part of <a|b>. A stride of 0 gives all members one `b`.
struct OverlapsJob {
  SectorVectors a;
  SectorVectors b;
  u32 part_count = 1;
  double* parts = nullptr;
};

// Member k of `out` becomes the sum of weights[j][k] times member j of `in`. They may be the same vectors.
struct CombineJob {
  static constexpr u32 kMostInputs = 32;
  static constexpr u32 kMostOutputs = 3;
  SectorVectors in;
  SectorVectors out;
  double weights[kMostInputs][kMostOutputs] = {};
  // If there are any, they add up to the squared norm of the first output.
  u32 part_count = 0;
  double* parts = nullptr;
};

// In doubles: the least that an integral product can work with, and the most that it gains from.
struct ScratchNeed {
  u64 least = 0;
  u64 most = 0;
};

class SectorKernels {
 public:
  virtual ~SectorKernels() = default;

  // For a sector of `size` amplitudes, in vectors like these.
  [[nodiscard]] virtual SectorTileShape tile_shape(u64 size, const SectorVectors& like,
                                                   bool is_backward) const = 0;
  // Before a pass first runs. Returns its workers, which depend neither on the members nor on the threads.
  [[nodiscard]] virtual u32 prepare(const TilePassJob& job) const = 0;
  [[nodiscard]] virtual ScratchNeed scratch_for(const IntegralProductJob& job) const = 0;

  // Between the host and the device, either way. It returns with all queued work done.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  virtual void run(const TilePassJob& job) = 0;
  virtual void run(const PauliProductJob& job) = 0;
  virtual void run(const IntegralProductJob& job) = 0;
  virtual void run(const RowSumsJob& job) = 0;
  virtual void run(const OverlapsJob& job) = 0;
  virtual void run(const CombineJob& job) = 0;
  virtual void run_elements(const ElementJob& job) = 0;

  // For destructors: memory must not be freed under work that an exception left queued.
  virtual void drain() const noexcept {}
};

// For the back ends' load_sector_kernels().
class Queue;
[[nodiscard]] std::unique_ptr<SectorKernels> make_cpu_sector_kernels(int threads);
[[nodiscard]] std::unique_ptr<SectorKernels> make_gpu_sector_kernels(const Queue& queue,
                                                                     const DeviceInfo& gpu);

}  // namespace ketwarp::detail
