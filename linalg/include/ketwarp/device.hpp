#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ketwarp {

/// Names the CPU or one GPU. Making one checks nothing, and no question about the CPU starts CUDA.
class Device {
 public:
  /// The CPU.
  constexpr Device() = default;

  [[nodiscard]] static constexpr Device cpu() { return {}; }
  /// GPUs are numbered as CUDA numbers them, so CUDA_VISIBLE_DEVICES applies.
  [[nodiscard]] static constexpr Device gpu(int index = 0) { return Device(index); }

  [[nodiscard]] constexpr bool is_gpu() const { return is_gpu_; }
  /// 0 for the CPU.
  [[nodiscard]] constexpr int index() const { return index_; }

  friend constexpr bool operator==(Device, Device) = default;

 private:
  constexpr explicit Device(int index) : is_gpu_(true), index_(index) {}

  bool is_gpu_ = false;
  int index_ = 0;
};

struct DeviceInfo {
  Device device;
  std::string name;
  std::uint64_t total_bytes = 0;
  std::uint64_t free_bytes = 0;               ///< What available_bytes() gave at the time of asking.
  int compute_capability = 0;                 ///< 90 for sm_90; 0 for the CPU.
  int multiprocessors = 0;                    ///< For the CPU, the hardware threads this process may use.
  std::uint64_t shared_memory_per_block = 0;  ///< The most bytes a kernel can opt in to; 0 for the CPU.
};

struct DeviceList {
  std::vector<DeviceInfo> usable;     ///< The CPU, then each GPU that can be used.
  std::vector<std::string> problems;  ///< Why each other GPU cannot be used, or why none was found.
};

/// The memory that ketwarp holds on one device.
struct PoolStatistics {
  std::uint64_t bytes_in_use = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t allocations = 0;  ///< How many there have been since the process started.
};

/// "cpu", or "gpu:0" and so on.
[[nodiscard]] std::string to_string(Device device);

/// Throws ErrorKind::no_device, with the reason, if `device` cannot be used.
[[nodiscard]] DeviceInfo describe(Device device);

/// Starts CUDA on every GPU, which takes a fraction of a second for each.
[[nodiscard]] DeviceList list_devices();

/// How much more could be allocated now. On the CPU this respects the limits of a container.
[[nodiscard]] std::uint64_t available_bytes(Device device);

[[nodiscard]] PoolStatistics pool_statistics(Device device);

/// Hands the memory that is kept for reuse back to the driver. A GPU keeps 256 MiB of freed blocks up to 64
/// MiB; 3 GiB, or a sixteenth of its memory if that is less, of blocks below 2 GiB; 64 MiB of workspace; and
/// its last 16 FFT plans.
void trim_pool(Device device);

}  // namespace ketwarp
