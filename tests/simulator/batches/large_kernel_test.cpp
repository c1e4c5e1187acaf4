#include <cmath>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include <ketwarp/fidelity_kernel.hpp>

namespace ketwarp::test {
namespace {

TEST(LargeKernel, IsRightAcrossItsTiles) {
  Circuit turn(1);
  turn.gate("rx", {0}, {turn.parameter("x")});
  std::vector<double> points(1100);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = 3 * std::sin(static_cast<double>(i));
  for (const std::span<const double> others :
       {std::span<const double>(), std::span<const double>(points).subspan(50)}) {
    const std::span<const double> columns = others.empty() ? points : others;
    const FidelityKernel kernel = fidelity_kernel(turn, points, others, {.backend = Backend::cpu});
    const auto* entry = static_cast<const double*>(kernel.matrix.data());
    std::size_t right = 0;
    for (const double x : points) {
      for (const double y : columns)
        right += std::abs(*entry++ - std::pow(std::cos((x - y) / 2), 2)) < 1e-12 ? 1 : 0;
    }
    EXPECT_EQ(right, points.size() * columns.size());
  }
}

}  // namespace
}  // namespace ketwarp::test
