#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace ketwarp::detail {

// Compiled passes on disk, shared by threads and processes. It only saves time, so any trouble with it
// counts as a miss. A file holds its whole key and a checksum: a damaged one is never used.
class BinaryCache {
 public:
  static constexpr std::uintmax_t kDefaultCapacity = std::uintmax_t{256} << 20;

  // An empty `folder` turns the cache off.
  explicit BinaryCache(std::filesystem::path folder, std::uintmax_t capacity = kDefaultCapacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  // $KETWARP_CACHE_DIR, or else ketwarp/ in $XDG_CACHE_HOME or ~/.cache.
  [[nodiscard]] static BinaryCache from_environment();

  // Empty on a miss.
  [[nodiscard]] std::vector<char> find(std::string_view key) const;
  // Makes room by removing the least recently used.
  void store(std::string_view key, std::span<const char> binary) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t capacity_;
};

}  // namespace ketwarp::detail
