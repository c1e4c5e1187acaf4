// GPU memory. Small blocks come from a stream-ordered pool of our own, so that the host program's default
// pool keeps its settings; large ones come from the driver, and the last few are kept for reuse.
#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "linalg/runtime/cuda/context.hpp"
#include "linalg/runtime/cuda/runtime.hpp"
#include "linalg/runtime/gpu.hpp"

namespace ketwarp::detail {
namespace {

// A pool maps memory in small pieces, which takes seconds for a large state. cudaMalloc takes milliseconds.
constexpr std::size_t kLargestPooledBytes = std::size_t{64} << 20;
// What the pool holds beyond this goes back to the driver as soon as it is unused.
constexpr std::uint64_t kRetainedBytes = std::uint64_t{256} << 20;

// Freed blocks from the driver. Asking it anew for each result would take as long as a large FFT does.
class SpareBlocks {
 public:
  SpareBlocks() {
    constexpr std::size_t kMostBytes = std::size_t{3} << 30;
    constexpr std::size_t kShareOfDevice = 16;
    std::size_t free = 0;
    std::size_t total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "asking for the GPU's memory");
    capacity_ = std::min(kMostBytes, total / kShareOfDevice);
  }

  // Null if there is none of just this size.
  [[nodiscard]] void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(blocks_, bytes, &Block::bytes);
    if (found == blocks_.end()) return nullptr;
    void* data = found->data;
    bytes_ -= bytes;
    blocks_.erase(found);
    return data;
  }

  // Keeps the block in place of the oldest ones, or frees it.
  void give(void* data, std::size_t bytes) {
    constexpr std::size_t kNeverKept = std::size_t{2} << 30;
    const std::scoped_lock lock(mutex_);
    if (bytes <= kLargestPooledBytes || bytes >= kNeverKept || bytes > capacity_) {
      tolerate_cuda(cudaFree(data));
      return;
    }
    shrink_to(capacity_ - bytes);
    blocks_.push_front({data, bytes});
    bytes_ += bytes;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    shrink_to(0);
  }

  [[nodiscard]] std::size_t bytes() {
    const std::scoped_lock lock(mutex_);
    return bytes_;
  }

 private:
  struct Block {
    void* data;
    std::size_t bytes;
  };

  void shrink_to(std::size_t limit) {
    for (; bytes_ > limit; blocks_.pop_back()) {
      tolerate_cuda(cudaFree(blocks_.back().data));
      bytes_ -= blocks_.back().bytes;
    }
  }

  std::mutex mutex_;
  std::list<Block> blocks_;  // The newest first.
  std::size_t bytes_ = 0;
  std::size_t capacity_ = 0;
};

// Every member needs the pool's device to be current.
class Pool {
 public:
  explicit Pool(int device) : stream_(device) {
    int supported = 0;
    check_cuda(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device),
               "reading a GPU's properties");
    if (supported == 0) return;  // Some virtual GPUs have no pools; then every block comes from the driver.
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    check_cuda(cudaMemPoolCreate(&pool_, &properties), "creating a memory pool");
    std::uint64_t retained = kRetainedBytes;
    const cudaError_t status = cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &retained);
    if (status != cudaSuccess) tolerate_cuda(cudaMemPoolDestroy(pool_));
    check_cuda(status, "setting up a memory pool");
  }

  // Null if there is not enough memory.
  [[nodiscard]] void* allocate(std::size_t bytes) const {
    void* data = spares_.take(bytes);
    if (data != nullptr) return data;
    const cudaError_t status = is_pooled(bytes) ? cudaMallocFromPoolAsync(&data, bytes, pool_, stream_.get())
                                                : cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      tolerate_cuda(status);
      return nullptr;
    }
    check_cuda(status, "allocating GPU memory");
    if (is_pooled(bytes)) stream_.synchronize();  // Only then may other streams use the block.
    return data;
  }

  void free(void* data, std::size_t bytes) const {
    if (!is_pooled(bytes)) {
      spares_.give(data, bytes);
    } else if (tolerate_cuda(cudaFreeAsync(data, stream_.get()))) {
      tolerate_cuda(cudaStreamSynchronize(stream_.get()));  // The release threshold acts only here.
    }
  }

  void trim() const {
    spares_.clear();
    if (pool_ == nullptr) return;
    stream_.synchronize();
    check_cuda(cudaMemPoolTrimTo(pool_, 0), "trimming the memory pool");
  }

  [[nodiscard]] std::uint64_t unused_bytes() const {
    if (pool_ == nullptr) return spares_.bytes();
    const std::uint64_t reserved = attribute(cudaMemPoolAttrReservedMemCurrent);
    const std::uint64_t used = attribute(cudaMemPoolAttrUsedMemCurrent);
    // Another thread may allocate between the two readings.
    return spares_.bytes() + (reserved > used ? reserved - used : 0);
  }

 private:
  [[nodiscard]] bool is_pooled(std::size_t bytes) const {
    return pool_ != nullptr && bytes <= kLargestPooledBytes;
  }

  [[nodiscard]] std::uint64_t attribute(cudaMemPoolAttr which) const {
    std::uint64_t value = 0;
    check_cuda(cudaMemPoolGetAttribute(pool_, which, &value), "reading the memory pool's size");
    return value;
  }

  Stream stream_;
  cudaMemPool_t pool_ = nullptr;
  mutable SpareBlocks spares_;
};

// Pools last as long as the process, so that a static object of the host program can still free its buffers.
const Pool& pool_of(int device) {
  struct Registry {
    std::mutex mutex;
    std::map<int, Pool> pools;
  };
  static auto* const registry = new Registry;
  const std::scoped_lock lock(registry->mutex);
  return registry->pools.try_emplace(device, device).first->second;
}

}  // namespace

std::uint64_t gpu_available_bytes(int index) {
  const DeviceScope scope(index);
  const std::uint64_t unused = pool_of(index).unused_bytes();
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
  return free + unused;
}

void* gpu_allocate(int index, std::size_t bytes) {
  const DeviceScope scope(index);
  const Pool& pool = pool_of(index);
  if (void* data = pool.allocate(bytes)) return data;
  pool.trim();
  return pool.allocate(bytes);
}

void gpu_free(int index, void* data, std::size_t bytes) noexcept {
  try {
    const DeviceScope scope(index);
    pool_of(index).free(data, bytes);
  } catch (...) {
    // The runtime has shut down or the context is lost, and the memory went with it.
    return;
  }
}

void gpu_trim(int index) {
  const GpuContext context(index);
  context.release_caches();
  pool_of(index).trim();
}

}  // namespace ketwarp::detail
