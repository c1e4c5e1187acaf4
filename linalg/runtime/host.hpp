// The CPU as a device: what it is, how much memory it has left, and allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

// For memory that is yet to be touched. This is only advice, so a refusal is no error.
void prefer_huge_pages(void* data, std::size_t bytes);

// Of zeros. With small pages, touching a large one first takes longer than filling it from a GPU.
template <class T>
[[nodiscard]] std::vector<T> large_vector(std::size_t size) {
  std::vector<T> zeros;
  zeros.reserve(size);
  prefer_huge_pages(zeros.data(), size * sizeof(T));
  zeros.resize(size);
  return zeros;
}

}  // namespace ketwarp::detail
