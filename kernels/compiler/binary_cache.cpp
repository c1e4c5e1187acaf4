#include "kernels/compiler/binary_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>
#include <string>
#include <system_error>

#include <fmt/format.h>

namespace ketwarp::detail {
namespace {

namespace fs = std::filesystem;

// Only files that end so are ever removed, in case the folder holds others.
constexpr std::string_view kExtension = ".kwpass";

std::size_t digest(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

// All that precedes the binary in a file. Its length does not depend on the binary.
std::string preamble(std::string_view key, std::string_view binary) {
  return fmt::format("ketwarp pass cache 1\n{:016x}\n{}\n{}", digest(binary), key.size(), key);
}

}  // namespace

BinaryCache BinaryCache::from_environment() {
  if (const char* folder = std::getenv("KETWARP_CACHE_DIR")) return BinaryCache(folder);
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != '\0') {
    return BinaryCache(fs::path(caches) / "ketwarp");
  }
  const char* home = std::getenv("HOME");
  return BinaryCache(home == nullptr || *home == '\0' ? fs::path() : fs::path(home) / ".cache" / "ketwarp");
}

fs::path BinaryCache::path_of(std::string_view key) const {
  return folder_ / fmt::format("{:016x}{}", digest(key), kExtension);
}

std::vector<char> BinaryCache::find(std::string_view key) const {
  if (folder_.empty()) return {};
  const fs::path path = path_of(key);
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string_view content = stream.view();
  const std::string_view binary = content.substr(std::min(content.size(), preamble(key, "").size()));
  if (!content.starts_with(preamble(key, binary))) return {};
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return {binary.begin(), binary.end()};
}

void BinaryCache::store(std::string_view key, std::span<const char> binary) const {
  if (folder_.empty()) return;
  std::error_code error;
  fs::create_directories(folder_, error);
  // Written under a name of its own and then renamed, so that no reader sees half a file.
  const fs::path draft = folder_ / fmt::format("draft-{:08x}{}", std::random_device()(), kExtension);
  const std::string_view bytes(binary.data(), binary.size());
  std::ofstream file(draft, std::ios::binary);
  file << preamble(key, bytes) << bytes;
  file.close();
  if (file) fs::rename(draft, path_of(key), error);
  if (!file || error) fs::remove(draft, error);
  evict();
}

void BinaryCache::evict() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator it(folder_, error); !error && it != fs::directory_iterator();
       it.increment(error)) {
    if (it->path().extension() != kExtension) continue;
    std::error_code vanished;
    const std::uintmax_t bytes = it->file_size(vanished);
    if (!vanished) entries.push_back({it->last_write_time(vanished), bytes, it->path()});
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    kept += entry.bytes;
    if (kept > capacity_) fs::remove(entry.path, error);
  }
}

}  // namespace ketwarp::detail
