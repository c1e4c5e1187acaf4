#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/batch.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

std::vector<double> numbers_in(const Array& array) {
  std::vector<double> numbers(array.size());
  array.as(DType::float64).copy_to_host(std::as_writable_bytes(std::span(numbers)));
  return numbers;
}

void check_arrays_on(Device device) {
  Circuit circuit(2);
  circuit.gate("ry", {0}, {circuit.parameter("a")}).gate("ry", {1}, {circuit.parameter("b")});
  Batch batch(circuit, {parse_pauli_sum("Z0"), parse_pauli_sum("X1")}, 2);
  // Column by column, and in single precision.
  std::vector<float> columns = {0.5, 1, 2, 3};
  const Array points = Array::wrap(columns.data(), {2, 2}, DType::float32).to(device).transposed();
  const auto table = [&](std::vector<std::int64_t> shape) {
    return Array::zeros(std::move(shape), DType::float64, device);
  };
  const auto is = [](const std::vector<double>& expected) { return Pointwise(DoubleNear(1e-12), expected); };
  using std::cos, std::sin;

  const BatchArrays all = {.points = points, .values = table({2, 2}), .jacobians = table({2, 2, 2})};
  batch.evaluate(all);
  EXPECT_THAT(numbers_in(all.values), is({cos(0.5), sin(2), cos(1), sin(3)}));
  EXPECT_THAT(numbers_in(all.jacobians), is({-sin(0.5), 0, 0, cos(2), -sin(1), 0, 0, cos(3)}));
  const BatchArrays weighted = {
      .points = points, .values = table({2, 2}), .weights = points, .products = table({2, 2})};
  batch.evaluate(weighted);
  EXPECT_THAT(numbers_in(weighted.products), is({-0.5 * sin(0.5), 2 * cos(2), -sin(1), 3 * cos(3)}));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "shape (2, 2)",
                         [&] { batch.evaluate({.points = points, .values = table({4})}); }));
}

TEST(BatchArrays, MayBeOnTheHost) { check_arrays_on(Device::cpu()); }

TEST(BatchArrays, MayBeOnAGpu) {
  KETWARP_NEEDS_GPU();
  check_arrays_on(Device::gpu());
}

}  // namespace
}  // namespace ketwarp::test
