// A state spread over the job's ranks, beside the same work in one process.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <string>

#include <gtest/gtest.h>

#include <ketwarp/communicator.hpp>

#include "tests/ranks/world.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {

class SpreadTest : public testing::TestWithParam<Engine> {
 protected:
  void SetUp() override {
    if (GetParam().needs_gpu()) KETWARP_NEEDS_GPU();
    const bool compiles = GetParam().kind == Engine::Kind::compiled;
    spread_ = on_ranks({.backend = GetParam().needs_gpu() ? Backend::gpu : Backend::cpu,
                        .precision = GetParam().precision,
                        .compilation = compiles ? Compilation::always : Compilation::never,
                        .distribution = Distribution::state});
    if (ranks() == 1) GTEST_SKIP() << "this needs several ranks";
  }

  [[nodiscard]] const Options& spread() const { return spread_; }
  [[nodiscard]] Options single() const {
    Options options = detail::alone(spread_);
    options.compilation = Compilation::never;
    return options;
  }
  [[nodiscard]] int ranks() const { return detail::rank_count(spread_); }
  [[nodiscard]] int rank() const { return spread_.communicator->rank(); }
  // For a state with so many local qubits. With fewer than 9, some ranks hold only padding.
  [[nodiscard]] int qubits_for(int local) const {
    return local + std::countr_zero(static_cast<unsigned>(ranks()));
  }
  [[nodiscard]] static double tolerance() { return GetParam().tolerance(); }

  static void expect_near(std::span<const double> found, std::span<const double> expected, double allowed) {
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i)
      EXPECT_NEAR(found[i], expected[i], allowed) << "entry " << i;
  }

 private:
  Options spread_;
};

inline auto spread_engines() {
  return testing::Values(Engine{Engine::Kind::cpu}, Engine{Engine::Kind::cpu, Precision::complex64},
                         Engine{Engine::Kind::interpreted},
                         Engine{Engine::Kind::interpreted, Precision::complex64});
}

}  // namespace ketwarp::test
