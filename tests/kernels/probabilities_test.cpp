// The GPU's kernels for marginals and products of Z, run thread by thread on the host.
#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/backend.hpp"
#include "kernels/marginals.hpp"
#include "kernels/parities.hpp"
#include "kernels/random.hpp"

namespace ketwarp::detail {
namespace {

template <class Real>
class ProbabilityKernels : public testing::Test {
 protected:
  // Of a norm near 1.
  static std::vector<Complex<Real>> noise(int qubits) {
    std::vector<Complex<Real>> psi(u64{1} << qubits);
    const double scale = std::sqrt(1.5 / static_cast<double>(psi.size()));
    for (u64 i = 0; i < psi.size(); ++i)
      psi[i] = convert<Real>(Complex<double>{scale * uniform(1, i), -scale * uniform(2, i)});
    return psi;
  }
  static std::shared_ptr<DeviceBackend> cpu(int threads) {
    return make_cpu_backend(sizeof(Real) == sizeof(float) ? DType::complex64 : DType::complex128, threads);
  }
};

using Reals = testing::Types<double, float>;
TYPED_TEST_SUITE(ProbabilityKernels, Reals);

template <class Entry>
std::vector<double> by_threads(const Fold& fold, const std::vector<Entry>& entries) {
  EXPECT_EQ(fold.sums * fold.terms, entries.size());
  std::vector<double> sums(fold.sums);
  for (u64 thread = 0; thread < fold.sums; ++thread) sums[thread] = fold_sum(fold, entries.data(), thread);
  return sums;
}

TYPED_TEST(ProbabilityKernels, FoldsGiveTheMarginal) {
  std::mt19937_64 random(1);
  for (const int qubits : {9, 13, 17}) {
    auto psi = this->noise(qubits);
    const u64 all = psi.size() - 1;
    for (const u64 kept : {u64{0}, all, all - 1, all - 15, u64{3}, random() & all, 0x12481 & all}) {
      const std::vector<Fold> folds = plan_folds(qubits, kept);
      std::vector<double> sums = by_threads(folds.front(), psi);
      for (std::size_t k = 1; k < folds.size(); ++k) sums = by_threads(folds[k], sums);
      ASSERT_EQ(sums.size(), u64{1} << std::popcount(kept));

      std::vector<long double> expected(psi.size());
      for (u64 i = 0; i < psi.size(); ++i) expected[i & kept] += probability(psi[i]);
      for (u64 outcome = 0; outcome < sums.size(); ++outcome)
        ASSERT_NEAR(sums[outcome] / expected[insert_zeros(outcome, all ^ kept)], 1, 1e-14) << kept;
      for (const int threads : {1, 3})
        EXPECT_EQ(this->cpu(threads)->marginals({psi.data(), qubits}, kept), sums);
    }
  }
}

// In either order of the threads, so that a missing barrier shows.
template <class Real>
std::vector<double> by_blocks(const std::vector<Complex<Real>>& psi, const std::vector<u64>& masks,
                              bool backwards) {
  const ParityPlan plan = plan_parities(std::countr_zero(psi.size()), masks.size());
  std::vector<double> parts(plan.masks * plan.parts, NAN);
  for (u64 part = 0; part < plan.parts; ++part) {
    std::vector<double> shared(plan.tile_size(), NAN);
    sum_parities_in_block(plan, masks.data(), psi.data(), part, shared.data(), parts.data(),
                          [&](const auto& step) {
                            for (u32 thread = 0; thread < kParityThreads; ++thread)
                              step(backwards ? kParityThreads - 1 - thread : thread);
                          });
  }
  std::vector<double> sums(masks.size());
  for (u64 i = 0; i < parts.size(); ++i) sums[i / plan.parts] += parts[i];
  return sums;
}

TYPED_TEST(ProbabilityKernels, BlocksGiveEveryProductOfZ) {
  std::mt19937_64 random(2);
  // The last has several parts, of several tiles each.
  for (const auto& [qubits, count] : {std::pair(9, 1), {10, 300}, {11, 5}, {12, 20}, {14, 40}, {15, 1100}}) {
    auto psi = this->noise(qubits);
    std::vector<u64> masks(count);
    for (u64& mask : masks) mask = random() % psi.size();
    const std::vector<double> sums = by_blocks(psi, masks, false);
    EXPECT_EQ(by_blocks(psi, masks, true), sums);
    for (std::size_t k = 0; k < masks.size(); ++k) {
      double expected = 0;
      for (u64 i = 0; i < psi.size(); ++i)
        expected += std::popcount(i & masks[k]) % 2 == 0 ? probability(psi[i]) : -probability(psi[i]);
      ASSERT_NEAR(sums[k], expected, 1e-13) << qubits << " qubits, mask " << masks[k];
    }
    for (const int threads : {1, 3}) {
      const auto backend = this->cpu(threads);
      const auto loaded = backend->load_parities(masks, qubits, 1);
      loaded->measure({psi.data(), qubits});
      EXPECT_TRUE(std::ranges::equal(loaded->values(), sums)) << qubits << " qubits";
    }
  }
}

TEST(ProbabilityPlans, KeepSumsShortAndMemorySmall) {
  for (int qubits = 9; qubits <= 36; ++qubits) {
    const u64 size = u64{1} << qubits;
    for (const u64 kept : {u64{0}, u64{5}, size - (size >> 3)}) {
      const std::vector<Fold> folds = plan_folds(qubits, kept);
      EXPECT_LE(folds.front().sums, size / 64);
      for (const Fold& fold : folds) EXPECT_LE(fold.terms, 1024);
    }
    const ParityPlan plan = plan_parities(qubits, 378);
    EXPECT_EQ(plan.parts * plan.tiles_in_part * plan.tile_size(), size);
    EXPECT_LE(plan.parts * plan.masks, std::max<u64>(size / 8, 378));
  }
}

}  // namespace
}  // namespace ketwarp::detail
