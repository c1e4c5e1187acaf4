#pragma once

#include <array>
#include <cmath>
#include <map>
#include <string>

#include <gtest/gtest.h>

#include <ketwarp/shots.hpp>

#include "tests/support/gpu.hpp"

namespace ketwarp::test {

struct ShotPlace {
  Backend backend;
  Precision precision;

  [[nodiscard]] std::string name() const {
    return std::string(to_string(backend)) + (precision == Precision::complex64 ? "_single" : "_double");
  }
  friend std::ostream& operator<<(std::ostream& stream, const ShotPlace& place) {
    return stream << place.name();
  }
};

inline constexpr std::array<ShotPlace, 5> kShotPlaces = {{{Backend::cpu, Precision::complex128},
                                                          {Backend::cpu, Precision::complex64},
                                                          {Backend::reference, Precision::complex128},
                                                          {Backend::gpu, Precision::complex128},
                                                          {Backend::gpu, Precision::complex64}}};

class ShotsOnEachBackend : public testing::TestWithParam<ShotPlace> {
 protected:
  void SetUp() override {
    if (GetParam().backend == Backend::gpu) KETWARP_NEEDS_GPU();
  }
  static Options options(int threads = 0) {
    return {.backend = GetParam().backend, .precision = GetParam().precision, .threads = threads};
  }
  static bool is_reference() { return GetParam().backend == Backend::reference; }
  static double tolerance() { return GetParam().precision == Precision::complex64 ? 1e-5 : 1e-12; }

  static ShotResults run(const std::string& qasm, const ShotRequest& request) {
    ShotResults results = run_shots(parse_circuit(qasm), {}, request, options());
    EXPECT_EQ(results.backend, GetParam().backend);
    return results;
  }
};

// Each count is within 5 sigma, and an impossible outcome is never seen.
inline void expect_drawn_from(const Counts& counts, std::map<std::string, double> distribution,
                              std::uint64_t shots) {
  std::uint64_t total = 0;
  for (const auto& [key, count] : counts) {
    distribution.try_emplace(key, 0);
    total += count;
  }
  EXPECT_EQ(total, shots);
  for (const auto& [key, p] : distribution) {
    const double mean = p * static_cast<double>(shots);
    const double slack = p < 1e-12 || p > 1 - 1e-12 ? 0.5 : (5 * std::sqrt(mean * (1 - p))) + 2;
    EXPECT_NEAR(counts.contains(key) ? static_cast<double>(counts.at(key)) : 0.0, mean, slack) << key;
  }
}

}  // namespace ketwarp::test
