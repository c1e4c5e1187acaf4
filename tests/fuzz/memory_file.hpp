#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "tests/fuzz/target.hpp"

namespace ketwarp::fuzz {

// For readers that take a path: that of a file in memory, which now holds `bytes`.
inline std::string file_holding(std::string_view bytes) {
  static const int descriptor = memfd_create("input", 0);
  require(
      ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "the input can be written");
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace ketwarp::fuzz
