#include "linalg/runtime/memory.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/runtime/fork.hpp"
#include "linalg/runtime/gpu.hpp"
#include "linalg/runtime/host.hpp"

namespace ketwarp {
namespace {

// Counts the bytes that buffers hold on each device.
class Ledger {
 public:
  // Never destroyed, so that a static object of the host program can still free its buffers.
  static Ledger& instance() {
    static auto* const ledger = new Ledger;
    return *ledger;
  }

  void add(Device device, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    PoolStatistics& account = accounts_[key(device)];
    account.bytes_in_use += bytes;
    account.peak_bytes = std::max(account.peak_bytes, account.bytes_in_use);
    ++account.allocations;
  }

  void remove(Device device, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = accounts_.find(key(device)); found != accounts_.end()) {
      found->second.bytes_in_use -= bytes;
    }
  }

  PoolStatistics read(Device device) {
    const std::scoped_lock lock(mutex_);
    const auto found = accounts_.find(key(device));
    return found == accounts_.end() ? PoolStatistics{} : found->second;
  }

  static std::mutex& mutex() { return instance().mutex_; }

 private:
  using Key = std::pair<bool, int>;
  static Key key(Device device) { return {device.is_gpu(), device.index()}; }

  std::mutex mutex_;
  std::map<Key, PoolStatistics> accounts_;
};

[[maybe_unused]] const bool kLedgerSurvivesForks = detail::hold_across_forks<Ledger::mutex>();

void deallocate(Device device, void* data, std::size_t bytes) noexcept {
  if (device.is_gpu()) {
    detail::gpu_free(device.index(), data, bytes);
  } else {
    detail::host_free(data);
  }
}

}  // namespace

PoolStatistics pool_statistics(Device device) { return Ledger::instance().read(device); }

void trim_pool(Device device) {
  if (device.is_gpu()) detail::gpu_trim(device.index());
}

namespace detail {

Buffer::Buffer(Device device, std::size_t bytes) : device_(device), size_(bytes) {
  if (device.is_gpu()) require_gpu(device.index());
  if (bytes == 0) return;
  data_ = device.is_gpu() ? gpu_allocate(device.index(), bytes) : host_allocate(bytes);
  if (data_ == nullptr) {
    throw Error(ErrorKind::out_of_memory,
                fmt::format("cannot allocate {}: the {} has {} free",
                            format_bytes(static_cast<double>(bytes)), device.is_gpu() ? "GPU" : "CPU",
                            format_bytes(static_cast<double>(available_bytes(device)))));
  }
  try {
    Ledger::instance().add(device, bytes);
  } catch (...) {
    deallocate(device, data_, bytes);
    throw;
  }
}

Buffer::Buffer(Buffer&& other) noexcept
    : device_(other.device_),
      data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)) {}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  if (this != &other) {
    release();
    device_ = other.device_;
    data_ = std::exchange(other.data_, nullptr);
    size_ = std::exchange(other.size_, 0);
  }
  return *this;
}

Buffer::~Buffer() { release(); }

void Buffer::release() noexcept {
  if (data_ == nullptr) return;
  deallocate(device_, data_, size_);
  Ledger::instance().remove(device_, size_);
}

void require_host_memory(double bytes, std::string_view what) {
  if (bytes < kNotWorthAsking) return;
  const auto free_bytes = static_cast<double>(available_bytes(Device::cpu()));
  if (bytes <= free_bytes) return;
  throw Error(ErrorKind::out_of_memory, fmt::format("{} need {} but the CPU has {} free", what,
                                                    format_bytes(bytes), format_bytes(free_bytes)));
}

std::string format_bytes(double bytes) {
  static constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = bytes;
  for (const char* unit : kUnits) {
    const double rounded = value < 100 ? std::round(value * 10) / 10 : std::round(value);
    if (rounded < 1024) return fmt::format("{:g} {}", rounded, unit);
    value /= 1024;
  }
  return fmt::format("{:.3g} B", bytes);
}

}  // namespace detail
}  // namespace ketwarp
