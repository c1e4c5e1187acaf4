// A GPU's walker takes many branches at once. The CPU's kernels can run its batches too.
#include <algorithm>
#include <tuple>

#include <gtest/gtest.h>

#include "bench/circuits/workloads.hpp"
#include "simulator/shots/walker.hpp"
#include "simulator/spaces/full/full_space.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

struct Walk {
  Counts counts;
  std::vector<std::tuple<u64, std::size_t, double>> branches;
  std::size_t chained_gates = 0;
};

Walk walk(const bench::Ansatz& ansatz, const NoiseModel& noise, std::size_t width, std::size_t states) {
  const int qubits = ansatz.circuit.qubits();
  ShotPaths paths(ansatz.circuit, ansatz.parameters, noise, ActiveQubits(qubits), true);
  const PauliSum observable = bench::ising_chain(qubits);
  BranchPool pool(states);
  ShotWalker walker(make_placement({.backend = Backend::cpu, .threads = 1}), qubits, {&observable, 1}, pool,
                    width);
  std::vector<ShotKey> shots(1024);
  for (std::size_t k = 0; k < shots.size(); ++k) shots[k] = ShotKey::of(1, k);
  pool.begin_round(std::move(shots), {});
  walker.work({.first = paths.first(), .paths = &paths, .counts = true}, nullptr);

  Walk walked = {.chained_gates = walker.chained_gates()};
  std::vector<BranchValues> values;
  walker.collect(walked.counts, values);
  for (const BranchValues& branch : values)
    walked.branches.emplace_back(branch.first_shot.bits, branch.shots, branch.values.front());
  std::ranges::sort(walked.branches);
  return walked;
}

NoiseModel weak_noise(double rate) {
  return {.channels = {{.after = {"cx"}, .channel = Channel::depolarizing(2 * rate)},
                       {.after = {"ry"}, .channel = Channel::amplitude_damping(rate)}}};
}

TEST(BatchedBranches, GiveTheSameBitsAtAnyWidthAndWithAnyMemory) {
  for (const auto& [layers, rate] : {std::pair(4, 1e-3), std::pair(3, 0.05), std::pair(150, 1e-5)}) {
    bench::Ansatz ansatz = bench::hardware_efficient(6, std::vector(layers, 5));
    const Walk alone = walk(ansatz, weak_noise(rate), 1, 100);
    ASSERT_GT(alone.branches.size(), 10);
    for (const auto& [width, states] : {std::pair(3, 2), std::pair(7, 20), std::pair(512, 10000)}) {
      const Walk together = walk(ansatz, weak_noise(rate), width, states);
      EXPECT_EQ(together.counts, alone.counts) << layers << " layers, width " << width;
      EXPECT_EQ(together.branches, alone.branches) << layers << " layers, width " << width;
    }
  }
}

TEST(BatchedBranches, AdvanceTogetherWhereverTheyLeft) {
  for (const auto& [layers, rate] : {std::pair(8, 5e-4), std::pair(200, 2e-5)}) {
    const bench::Ansatz ansatz = bench::hardware_efficient(8, std::vector(layers, 7));
    const Walk together = walk(ansatz, weak_noise(rate), 512, 10000);
    ASSERT_GT(together.branches.size(), 50);
    EXPECT_LT(together.chained_gates, 4 * walk(ansatz, {}, 1, 1).chained_gates) << layers << " layers";
  }
}

}  // namespace
}  // namespace ketwarp::test
