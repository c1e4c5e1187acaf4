#pragma once

#include <cstdlib>
#include <string>

#include <gtest/gtest.h>

#include <ketwarp/device.hpp>
#include <ketwarp/error.hpp>

namespace ketwarp::test {

// Why GPU 0 cannot be used, or nothing if it can.
inline const std::string& gpu_problem() {
  static const std::string problem = []() -> std::string {
    try {
      static_cast<void>(describe(Device::gpu(0)));
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }();
  return problem;
}

}  // namespace ketwarp::test

// Without a GPU, skips the test; with KETWARP_REQUIRE_GPU set, fails it, so that a run meant for a GPU
// cannot pass by skipping. Use it in a test body or in SetUp().
#define KETWARP_NEEDS_GPU()                                                              \
  do {                                                                                   \
    if (const std::string& problem = ::ketwarp::test::gpu_problem(); !problem.empty()) { \
      if (std::getenv("KETWARP_REQUIRE_GPU") != nullptr) GTEST_FAIL() << problem;        \
      GTEST_SKIP() << problem;                                                           \
    }                                                                                    \
  } while (false)
