#pragma once

#include <cstdio>
#include <exception>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace ketwarp::bench {

// The exit status of a benchmark whose one argument is gpu or cpu.
inline int run_on_named_device(const std::vector<std::string_view>& arguments, int (*on_gpu)(),
                               int (*on_cpu)()) {
  const std::string_view device = arguments.size() == 2 ? arguments[1] : "";
  try {
    if (device == "gpu") return on_gpu();
    if (device == "cpu") return on_cpu();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 3;
  }
  fmt::print(stderr, "usage: {} gpu|cpu\n", arguments.front());
  return 2;
}

}  // namespace ketwarp::bench
