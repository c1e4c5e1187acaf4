#pragma once

#include <gtest/gtest.h>

#include <ketwarp/device.hpp>

#include "tests/support/gpu.hpp"

namespace ketwarp::test {

class OnEachDevice : public ::testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (device().is_gpu()) KETWARP_NEEDS_GPU();
  }
  static Device device() { return GetParam(); }
};

}  // namespace ketwarp::test

#define KETWARP_ON_EACH_DEVICE(suite)                                                                       \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(::ketwarp::Device::cpu(), ::ketwarp::Device::gpu(0)), \
                           [](const auto& info) { return info.param.is_gpu() ? "gpu" : "cpu"; })
