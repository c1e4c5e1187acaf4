// Raw memory on any device. Every allocation of the library's bulk data goes through Buffer.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <ketwarp/device.hpp>

namespace ketwarp::detail {

// Uninitialised memory, aligned to at least 64 bytes. Any stream may use it once the constructor returns;
// users synchronise their own streams before destroying it. Buffers may be made and destroyed on several
// threads at once, and during static destruction.
class Buffer {
 public:
  Buffer() = default;
  // Throws ErrorKind::out_of_memory, which leaves the device usable, or ErrorKind::no_device.
  Buffer(Device device, std::size_t bytes);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Device device() const { return device_; }

 private:
  void release() noexcept;

  Device device_;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

// "512 B", "1.5 MiB", "128 GiB". A double, since the need of a refused request may not fit 64 bits.
[[nodiscard]] std::string format_bytes(double bytes);

// Asking for the host's free memory reads several files, which takes longer than work on so many bytes.
inline constexpr double kNotWorthAsking = 1 << 24;
// Throws ErrorKind::out_of_memory, saying that `what` need so much.
void require_host_memory(double bytes, std::string_view what);

}  // namespace ketwarp::detail
