// Each expectation is far from the crossover that bench/auto_backend.py finds beside 16 cores.
#include "simulator/placement/cost_model.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "algorithms/entanglement/schmidt_work.hpp"
#include "algorithms/krylov/evolution_work.hpp"
#include "simulator/shots/shot_demand.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

bool gpu_wins(const Demand& demand) {
  return seconds_for({.backend = Backend::gpu}, demand) <
         seconds_for({.backend = Backend::cpu, .threads = 16}, demand);
}

PauliSum ring(int qubits) {
  PauliSum sum;
  for (int i = 0; i < qubits; ++i) {
    for (const char letter : {'X', 'Y', 'Z'})
      sum.add(1, fmt::format("{0}{1} {0}{2}", letter, i, (i + 1) % qubits));
  }
  return sum;
}

TEST(CostModel, CountsWhatFollowsTheCircuit) {
  EXPECT_FALSE(gpu_wins({.qubits = 24, .gates = 12}));
  EXPECT_TRUE(gpu_wins({.qubits = 24, .more = evolution_work(ring(24), 1, 10)}));
  EXPECT_FALSE(gpu_wins({.qubits = 16, .more = evolution_work(ring(16), 1, 10)}));
  EXPECT_TRUE(gpu_wins({.qubits = 20, .more = schmidt_work(20, 10, SchmidtMethod::automatic)}));
  EXPECT_FALSE(gpu_wins({.qubits = 20, .more = schmidt_work(20, 4, SchmidtMethod::automatic)}));
}

TEST(CostModel, LeavesLongWorkOnATinyStateToTheCpu) {
  EXPECT_FALSE(gpu_wins({.qubits = 8, .more = evolution_work(ring(8), 1e4, 1000)}));
}

TEST(CostModel, LooksBeyondTheFirstCondition) {
  const auto shots_of = [](int rounds) {
    const Circuit circuit =
        parse_circuit(fmt::format(R"(OPENQASM 3; include "stdgates.inc"; qubit[18] q; bit c;
        for int i in [1:{}] {{ h q; c = measure q[0]; if (c) x q[1]; }})",
                                  rounds));
    ShotPaths paths(circuit, {}, {}, ActiveQubits(circuit.qubits()), false);
    return demand_of_shots({}, *paths.first(), {.qubits = 18, .shots = 1000, .paths = &paths});
  };
  EXPECT_FALSE(gpu_wins(shots_of(2)));
  EXPECT_TRUE(gpu_wins(shots_of(100)));
}

}  // namespace
}  // namespace ketwarp::test
