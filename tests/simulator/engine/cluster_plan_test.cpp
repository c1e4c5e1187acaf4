#include <cmath>

#include <gtest/gtest.h>
#include <ketwarp/plan.hpp>

#include "bench/circuits/workloads.hpp"
#include "tests/support/circuits.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

constexpr std::uint64_t kShareOf33 = std::uint64_t{16} << 30;

PlanSummary on_gpus(const Circuit& circuit, const Cluster& cluster = {.ranks = 8}) {
  return summarize(circuit, {.backend = Backend::gpu}, cluster);
}

TEST(ClusterPlan, TheBenchmarkCircuitsTakeFewExchangesAndLittleMemory) {
  const std::vector<std::pair<Circuit, std::uint64_t>> targets = {
      {bench::fourier_transform(33), 2},
      {bench::hardware_efficient(33, std::vector(10, 32)).circuit, 3},
      {bench::quantum_volume(33), 8}};
  for (const auto& [circuit, most] : targets) {
    for (const Backend backend : {Backend::gpu, Backend::cpu}) {
      const PlanSummary summary = summarize(circuit, {.backend = backend}, {.ranks = 8});
      EXPECT_GE(summary.exchanges, 1);
      EXPECT_LE(summary.exchanges, most);
      EXPECT_GE(summary.bytes, kShareOf33);
      EXPECT_LE(summary.bytes, kShareOf33 + (kShareOf33 / 100));
    }
  }
}

TEST(ClusterPlan, PhasesAndControlsOnRankBitsSendNothing) {
  Circuit circuit(33);
  for (int qubit = 0; qubit < 30; ++qubit) circuit.gate("h", {qubit});
  for (int qubit = 30; qubit < 33; ++qubit)
    circuit.gate("rz", {qubit}, {1})
        .gate("rzz", {qubit, 0}, {1})
        .gate("cx", {qubit, 1})
        .gate("swap", {qubit, 2 + qubit % 3});
  const PlanSummary summary = on_gpus(circuit);
  EXPECT_EQ(summary.ranks, 8);
  EXPECT_EQ(summary.exchanges, 0);
  EXPECT_EQ(summary.bytes_sent, 0);
}

TEST(ClusterPlan, AnExchangeSendsAllButWhatStaysAtTheSpeedOfTheLink) {
  Circuit circuit = using_all(33);
  for (int qubit = 0; qubit < 31; ++qubit) circuit.gate("h", {qubit});
  EXPECT_EQ(on_gpus(circuit).bytes_sent, kShareOf33 / 2);
  const PlanSummary fast = on_gpus(circuit.gate("h", {31}).gate("h", {32}), {8, 2e9});
  EXPECT_EQ(fast.exchanges, 1);
  EXPECT_EQ(fast.bytes_sent, kShareOf33 / 8 * 7);
  EXPECT_NEAR(on_gpus(circuit, {8, 1e9}).estimated_seconds - fast.estimated_seconds,
              static_cast<double>(fast.bytes_sent) / 2e9, 1e-9);
}

TEST(ClusterPlan, CoversFiftyQubitsAndDynamicCircuits) {
  const PlanSummary large = on_gpus(bench::fourier_transform(50), {.ranks = 1 << 18});
  EXPECT_EQ(large.exchanges, 1);
  EXPECT_EQ(large.bytes >> 30, 64);

  const PlanSummary shot = on_gpus(bench::dense_start(33).reset(0).gate("h", {0}));
  EXPECT_TRUE(shot.is_one_shot);
  EXPECT_EQ(shot.exchanges, 2);
}

TEST(ClusterPlan, RefusesAClusterThatCannotBe) {
  const Circuit circuit(20);
  for (const int ranks : {-2, 0, 6})
    EXPECT_TRUE(
        fails_with(ErrorKind::invalid_input, "power of two", [&] { return on_gpus(circuit, {ranks}); }));
  for (const double speed : {0.0, std::nan("")})
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "a link", [&] { return on_gpus(circuit, {2, speed}); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "reference",
                         [&] { return summarize(circuit, {.backend = Backend::reference}, {2}); }));
}

}  // namespace
}  // namespace ketwarp::test
