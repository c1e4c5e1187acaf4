// Finds the GPUs, or the reason why there are none.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/runtime/cuda/runtime.hpp"
#include "linalg/runtime/fork.hpp"
#include "linalg/runtime/gpu.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kOldestCapability = 75;
// CUDA 12.1, or R530: the runtime starts on any driver of its major version, but older ones refuse the
// arguments of a pass, which exceed 4 KB.
constexpr int kOldestDriver = std::max(12010, CUDART_VERSION / 1000 * 1000);

constexpr const char* kAfterFork =
    "no GPU can be used: this process was forked from one that had started CUDA, which does not survive "
    "that; start a new process, as multiprocessing's 'spawn' method does, or use the CPU";

constexpr std::uint64_t kNever = UINT64_MAX;
std::atomic<std::uint64_t> started_in_generation = kNever;

struct Inventory {
  std::string problem;           // Why there is no GPU.
  std::vector<DeviceInfo> gpus;  // All but the free bytes, which change.
};

// 0 if there is no driver.
int driver_version() {
  int version = 0;
  return tolerate_cuda(cudaDriverGetVersion(&version)) ? version : 0;
}

std::string explain(cudaError_t status, int driver) {
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver || driver < kOldestDriver) {
    return fmt::format(
        "the NVIDIA driver is too old: it supports CUDA {}.{}, and this build needs CUDA {}.{}",
        driver / 1000, driver % 1000 / 10, kOldestDriver / 1000, kOldestDriver % 1000 / 10);
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    return "the NVIDIA driver finds no GPU (CUDA_VISIBLE_DEVICES can hide them)";
  }
  return fmt::format("CUDA did not start: {} ({}){}", cudaGetErrorString(status), cudaGetErrorName(status),
                     status == cudaErrorMemoryAllocation
                         ? "; it needs far more address space than memory, so lift any 'ulimit -v'"
                         : "");
}

Inventory take_inventory() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  const int driver = driver_version();
  const bool has_started = tolerate_cuda(status);
  // Another library of the parent may have started it.
  if (status == cudaErrorInitializationError && fork_generation() != 0)
    throw Error(ErrorKind::no_device, kAfterFork);
  if (!has_started || count == 0 || driver < kOldestDriver) return {.problem = explain(status, driver)};
  started_in_generation = fork_generation();
  Inventory inventory;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, index), "reading a GPU's properties");
    inventory.gpus.push_back({.device = Device::gpu(index),
                              .name = properties.name,
                              .total_bytes = properties.totalGlobalMem,
                              .compute_capability = properties.major * 10 + properties.minor,
                              .multiprocessors = properties.multiProcessorCount,
                              .shared_memory_per_block = properties.sharedMemPerBlockOptin});
  }
  return inventory;
}

// Never destroyed, so that it can be asked during static destruction.
const std::vector<DeviceInfo>& gpus() {
  require_living_cuda();
  static const auto* const inventory = new Inventory(take_inventory());
  if (inventory->gpus.empty()) throw Error(ErrorKind::no_device, "no GPU can be used: " + inventory->problem);
  return inventory->gpus;
}

}  // namespace

void require_living_cuda() {
  const std::uint64_t started = started_in_generation;
  if (started != kNever && started != fork_generation()) throw Error(ErrorKind::no_device, kAfterFork);
}

int gpu_count() { return static_cast<int>(gpus().size()); }

void require_gpu(int index) {
  const int count = gpu_count();
  if (index < 0 || index >= count) {
    throw Error(ErrorKind::no_device,
                count == 1 ? fmt::format("there is no GPU {}: the only one is GPU 0", index)
                           : fmt::format("there is no GPU {}: they are numbered 0 to {}", index, count - 1));
  }
  const DeviceInfo& gpu = gpus()[static_cast<std::size_t>(index)];
  if (gpu.compute_capability < kOldestCapability) {
    throw Error(ErrorKind::no_device,
                fmt::format("GPU {} ({}) is sm_{}, and ketwarp needs sm_{} or later", index, gpu.name,
                            gpu.compute_capability, kOldestCapability));
  }
}

DeviceInfo describe_gpu(int index) {
  require_gpu(index);
  DeviceInfo gpu = gpus()[static_cast<std::size_t>(index)];
  try {
    gpu.free_bytes = gpu_available_bytes(index);
  } catch (const Error& error) {
    throw Error(ErrorKind::no_device,
                fmt::format("GPU {} ({}) cannot be used: {}", index, gpu.name, error.what()));
  }
  return gpu;
}

}  // namespace ketwarp::detail
