// The CPU as a device: what it is, how much memory it has left, and allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <ketwarp/device.hpp>

namespace ketwarp::detail {

struct HostMemory {
  std::uint64_t total = 0;
  std::uint64_t available = 0;
};

// The machine's memory, cut down to the tightest control group and resource limit of this process. `root` is
// put before /proc and /sys, so that tests can supply their own.
[[nodiscard]] HostMemory read_host_memory(const std::string& root = "");
// How many processors' time the tightest control group allows, rounded up.
[[nodiscard]] std::optional<int> read_cpu_quota(const std::string& root = "");

[[nodiscard]] DeviceInfo describe_host();

// Null if there is not enough memory.
[[nodiscard]] void* host_allocate(std::size_t bytes);
void host_free(void* data) noexcept;

}  // namespace ketwarp::detail
