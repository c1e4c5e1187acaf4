// Searches that run on a back end: several starts, ADAPT-VQE and long runs.
#include <malloc.h>

#include <thread>

#include <ketwarp/adapt.hpp>
#include <ketwarp/batch.hpp>
#include <ketwarp/checkpoint.hpp>
#include <ketwarp/hamiltonian.hpp>

#include "tests/algorithms/variational/bowl.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

constexpr double kLihEnergy = -7.882403410335502;

class CircuitSearches : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
  }

  Options options_ = {.backend = GetParam()};
  Circuit circuit_ = hardware_efficient(2, 1);
  PauliSum hamiltonian_ = parse_pauli_sum("Z0 Z1 + 0.5 X0 + 0.5 X1");  // Its lowest eigenvalue is -sqrt(2).
  std::size_t size_ = circuit_.parameter_names().size();
};
INSTANTIATE_TEST_SUITE_P(, CircuitSearches, ::testing::Values(Backend::cpu, Backend::gpu),
                         [](const auto& info) { return std::string(to_string(info.param)); });

TEST_P(CircuitSearches, EveryOptimizerReachesTheGroundStateWithAndWithoutShots) {
  for (const std::uint64_t shots : {0, 2000}) {
    Objective objective(circuit_, hamiltonian_, options_, {.shots = shots});
    Objective exact(circuit_, hamiltonian_, options_);
    for (const Optimizer optimizer : kOptimizers) {
      const std::uint64_t limit = shots == 0 ? 5000 : (needs_gradient(optimizer) ? 60 : 400);
      const MinimizeResult result =
          minimize(objective, random_angles(size_, 2), {.optimizer = optimizer, .max_iterations = limit});
      const double truth = exact.value(result.parameters);
      SCOPED_TRACE(::testing::Message() << to_string(optimizer) << " with " << shots);
      EXPECT_NEAR(truth, -std::sqrt(2.0), shots == 0 ? 1e-4 : 0.3);
      EXPECT_NEAR(result.energy, truth, 1e-12 + (5 * result.standard_error));
      EXPECT_EQ(result.standard_error > 0, shots > 0);
    }
  }
}

TEST_P(CircuitSearches, StartsInLockStepEndWhereTheyWouldAlone) {
  const std::vector<std::vector<double>> starts = random_starts(5, size_, 1);
  Batch batch(circuit_, {hamiltonian_}, starts.size(), options_);
  for (const Optimizer optimizer : {Optimizer::lbfgs, Optimizer::nelder_mead, Optimizer::natural_gradient}) {
    const std::thread::id caller = std::this_thread::get_id();
    MinimizeOptions search = {.optimizer = optimizer, .max_iterations = 12};
    search.callback = [&](const SearchPoint&) { return std::this_thread::get_id() == caller; };
    const MinimizeResult together = minimize(batch, starts, search);
    std::uint64_t evaluations = 0;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const MinimizeResult alone = minimize(batch, {starts[i]}, search);
      EXPECT_NEAR(together.start_energies.at(i), alone.energy, 1e-9);
      evaluations += alone.evaluations;
    }
    EXPECT_EQ(together.evaluations, evaluations);
    EXPECT_EQ(together.energy, std::ranges::min(together.start_energies));
    EXPECT_EQ(together.energy, together.start_energies.at(together.start));
  }
}

TEST_P(CircuitSearches, MoreStartsThanAdvanceAtOnceCanBeStoppedAndResumed) {
  const std::vector<std::vector<double>> starts = random_starts(kStartsAtOnce + 3, size_, 1);
  Batch batch(circuit_, {hamiltonian_}, kStartsAtOnce, options_);
  const ScratchFolder folder;
  const auto run = [&](Checkpoint checkpoint, std::size_t last_start) {
    checkpoint.identify("circuit", circuit_);
    return minimize(batch, starts,
                    {.max_iterations = 2,
                     .callback = [&](const SearchPoint& point) { return point.start <= last_start; },
                     .checkpoint = &checkpoint});
  };
  EXPECT_EQ(run(Checkpoint::create(folder.path() + "/saved"), kStartsAtOnce).reason, StopReason::callback);
  const MinimizeResult resumed = run(Checkpoint::resume(folder.path() + "/saved"), starts.size());
  const MinimizeResult whole = minimize(batch, starts, {.max_iterations = 2});
  expect_same_result(resumed, whole);
  EXPECT_EQ(resumed.start_energies, whole.start_energies);
}

TEST_P(CircuitSearches, OneStartLeavingTheDomainDoesNotFailTheOthers) {
  Circuit circuit(1);
  circuit.gate("ry", {0}, {8 * sqrt(circuit.parameter("x"))});
  Batch batch(circuit, {parse_pauli_sum("Z0")}, 3, options_);
  const std::vector<std::vector<double>> starts = {{0.3}, {0.1}, {1.5}};
  for (const double energy : minimize(batch, starts).start_energies) EXPECT_NEAR(energy, -1, 1e-9);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "sqrt", [&] { return minimize(batch, {{0.3}, {-1.0}}); }));
}

TEST_P(CircuitSearches, AdaptReachesChemicalAccuracyAndItsCircuitHasThatEnergy) {
  const PauliSum lih = read_pauli_sum("examples/lih.pauli");
  const AdaptResult found = adapt_vqe(lih, 4, {.pool_tolerance = 0.01}, options_);
  EXPECT_TRUE(found.converged());
  EXPECT_LE(found.pool_norm, 0.01);
  EXPECT_GT(found.energy, kLihEnergy);
  EXPECT_LT(found.energy, kLihEnergy + 1e-4);
  EXPECT_LT(found.excitations.size(), singles_and_doubles(12, 4).size() / 2);
  EXPECT_NEAR(simulate(found.circuit, found.parameters, {.backend = Backend::reference}).expectation(lih),
              found.energy, 1e-10);
}

TEST_P(CircuitSearches, AdaptCountsAllItsSearchesAndResumesOnAnotherBackEnd) {
  const PauliSum lih = read_pauli_sum("examples/lih.pauli");
  const ScratchFolder folder;
  std::uint64_t seen = 0;
  AdaptOptions adapt = {.max_excitations = 5, .search = {.max_iterations = 7}};
  adapt.search.callback = [&](const SearchPoint& point) { return point.iterations == seen++; };
  auto first = std::make_unique<Checkpoint>(Checkpoint::create(folder.path() + "/saved"));
  adapt.search.checkpoint = first.get();
  const AdaptResult part = adapt_vqe(lih, 4, adapt, {.backend = Backend::reference});
  EXPECT_EQ(part.reason, StopReason::iteration_limit);
  EXPECT_EQ(part.iterations, 7U);
  first.reset();

  Checkpoint second = Checkpoint::resume(folder.path() + "/saved");
  adapt.search = {.checkpoint = &second};
  const AdaptResult resumed = adapt_vqe(lih, 4, adapt, options_);
  const AdaptResult whole = adapt_vqe(lih, 4, {.max_excitations = 5}, options_);
  EXPECT_TRUE(second.warnings().empty());
  EXPECT_EQ(resumed.excitations, whole.excitations);
  EXPECT_EQ(whole.excitations.size(), 5U);
  EXPECT_NEAR(resumed.energy, whole.energy, 1e-9);
}

TEST_P(CircuitSearches, AdaptWithAnEmptyPoolGivesHartreeFock) {
  const AdaptResult found = adapt_vqe(parse_pauli_sum("Z0 + 2 Z1"), 2, {}, options_);
  EXPECT_TRUE(found.converged());
  EXPECT_NEAR(found.energy, -3, 1e-14);
}

TEST_P(CircuitSearches, MemoryIsFlatOver100000EvaluationsOfOneSearch) {
  options_.compilation = Compilation::never;
  Objective objective(circuit_, hamiltonian_, options_);
  const Device device = GetParam() == Backend::gpu ? Device::gpu(0) : Device::cpu();
  // A value that keeps falling keeps the search going.
  double drift = 0;
  const auto sinking = [&](std::span<const double> point, std::span<double> gradient) {
    return objective(point, gradient) - (drift += 1e-6);
  };
  std::vector<std::pair<std::size_t, std::uint64_t>> held;
  held.reserve(2);
  const auto measure = [&](const SearchPoint& point) {
    if (point.iterations == 1000 || point.evaluations >= 100'000) {
      held.emplace_back(mallinfo2().uordblks + mallinfo2().hblkhd, pool_statistics(device).bytes_in_use);
    }
    return held.size() < 2;
  };
  static_cast<void>(minimize({.evaluate = sinking}, random_angles(size_, 1),
                             {.optimizer = Optimizer::spsa, .max_iterations = 100'000, .callback = measure}));
  ASSERT_EQ(held.size(), 2U);
  EXPECT_LE(held[1].first, held[0].first + 16384);
  EXPECT_EQ(held[1].second, held[0].second);
}

TEST(RandomStarts, FillTheirBounds) {
  const auto starts = random_starts(500, 3, 1, {{0, 1}, {.lower = 10}, {-100, 100}});
  const std::vector<Interval> expected = {{0, 1}, {10, 16.284}, {-3.142, 3.142}};
  for (std::size_t i = 0; i < 3; ++i) {
    const auto [least, most] = std::ranges::minmax(starts, {}, [i](const auto& start) { return start[i]; });
    EXPECT_TRUE(least[i] >= expected[i].lower && least[i] < expected[i].lower + 0.1) << least[i];
    EXPECT_TRUE(most[i] <= expected[i].upper && most[i] > expected[i].upper - 0.1) << most[i];
  }
}

}  // namespace
}  // namespace ketwarp::test
