// Short ways to call the C interface. These tests know the library only through <ketwarp.h>.
#pragma once

#include <complex>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>
#include <ketwarp.h>

namespace ketwarp::test {

using Complex = std::complex<double>;
using Numbers = std::vector<Complex>;

// ThreadSanitizer cannot follow OpenMP's threads.
inline constexpr const char* kOneThread = "backend=cpu threads=1";
// cos(t / 2) |00> + sin(t / 2) |11>
inline constexpr const char* kRotation =
    R"(OPENQASM 3; include "stdgates.inc"; input float t; qubit[2] q; ry(t) q[0]; cx q[0], q[1];)";

inline void ok(kw_status status) {
  if (status != KW_OK) throw std::runtime_error("status " + std::to_string(status) + ": " + kw_last_error());
}

inline ::testing::AssertionResult is_refused(kw_status status, kw_status expected, std::string_view words) {
  if (status == expected && std::string_view(kw_last_error()).find(words) != std::string_view::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "status " << status << ": " << kw_last_error();
}

// What the function gives through its last parameter.
template <class... Parameters, class... Arguments>
auto get(kw_status (*function)(Parameters...), Arguments... arguments) {
  std::remove_pointer_t<std::tuple_element_t<sizeof...(Arguments), std::tuple<Parameters...>>> result = {};
  ok(function(arguments..., &result));
  return result;
}

template <class Function, class... Arguments>
std::string text_of(Function function, Arguments... arguments) {
  std::int64_t length = -1;
  ok(function(arguments..., nullptr, 0, &length));
  std::string text(length + 1, '?');
  ok(function(arguments..., text.data(), length + 1, &length));
  EXPECT_EQ(text.back(), '\0');
  text.pop_back();
  return text;
}

inline kw_circuit* circuit_of(const std::string& text) {
  return get(kw_circuit_parse, text.c_str(), nullptr);
}

inline kw_array* array_of(const std::vector<std::int64_t>& shape, const Numbers& numbers,
                          std::int32_t device = KW_CPU) {
  kw_array* array = get(kw_array_zeros, shape.data(), std::ssize(shape), KW_COMPLEX128, device);
  ok(kw_array_copy_from_host(array, numbers.data(), std::ssize(numbers) * std::int64_t{sizeof(Complex)}));
  return array;
}

inline std::vector<std::int64_t> shape_of(const kw_array* array) {
  std::vector<std::int64_t> shape(get(kw_array_rank, array));
  ok(kw_array_shape(array, shape.data(), std::ssize(shape)));
  return shape;
}

inline Numbers numbers_of(const kw_array* array) {
  std::int64_t size = 1;
  for (const std::int64_t extent : shape_of(array)) size *= extent;
  Numbers numbers(size);
  kw_array* wide = get(kw_array_copy, array, KW_COMPLEX128, KW_CPU);
  ok(kw_array_copy_to_host(wide, numbers.data(), size * std::int64_t{sizeof(Complex)}));
  ok(kw_release(wide));
  return numbers;
}

inline ::testing::AssertionResult holds(const kw_array* array, const Numbers& expected) {
  const Numbers found = numbers_of(array);
  bool agrees = found.size() == expected.size();
  for (std::size_t k = 0; agrees && k < found.size(); ++k) agrees = std::abs(found[k] - expected[k]) < 1e-12;
  return ::testing::AssertionResult(agrees) << ::testing::PrintToString(found);
}

inline std::int64_t bytes_in_use() {
  std::int64_t in_use = 0;
  std::int64_t available = 0;
  ok(kw_device_memory(KW_CPU, &in_use, &available));
  return in_use;
}

// Runs a test in a scope, and checks that closing it frees everything.
class InScope : public ::testing::Test {
 protected:
  void TearDown() override {
    ok(kw_scope_close(scope_));
    EXPECT_EQ(bytes_in_use(), bytes_before_);
  }

 private:
  std::int64_t bytes_before_ = bytes_in_use();
  kw_scope* scope_ = get(kw_scope_open);
};

// The parameter is a device. A GPU that is missing skips the test, or fails it under KETWARP_REQUIRE_GPU.
class OnDevice : public InScope, public ::testing::WithParamInterface<std::int32_t> {
 protected:
  void SetUp() override {
    std::int64_t length = 0;
    if (kw_device_name(GetParam(), nullptr, 0, &length) == KW_OK) return;
    if (std::getenv("KETWARP_REQUIRE_GPU") != nullptr) GTEST_FAIL() << kw_last_error();
    GTEST_SKIP() << kw_last_error();
  }
};

inline std::string device_name(const ::testing::TestParamInfo<std::int32_t>& info) {
  return info.param == KW_CPU ? "cpu" : "gpu";
}

}  // namespace ketwarp::test
