#pragma once

#include <ostream>
#include <string>

#include <gtest/gtest.h>
#include <ketwarp/state.hpp>

#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {

struct Where {
  Backend backend;
  Precision precision;
};

inline std::ostream& operator<<(std::ostream& stream, const Where& where) {
  return stream << to_string(where.backend) << (where.precision == Precision::complex64 ? "_single" : "");
}

class Physics : public testing::TestWithParam<Where> {
 protected:
  void SetUp() override {
    if (GetParam().backend == Backend::gpu) KETWARP_NEEDS_GPU();
  }
  static Options options() { return {.backend = GetParam().backend, .precision = GetParam().precision}; }
  static bool single() { return GetParam().precision == Precision::complex64; }
  static double tolerance() { return single() ? 1e-5 : 1e-12; }
};

inline Vector entries_of(const Array& array) {
  Vector entries(array.size());
  array.as(DType::complex128).copy_to_host(std::as_writable_bytes(std::span(entries)));
  return entries;
}

}  // namespace ketwarp::test
