// One call does what a command does.
#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ketwarp/ketwarp.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

const Options kCpu = {.backend = Backend::cpu};

Circuit rotation() {
  Circuit circuit(1);
  return circuit.gate("ry", {0}, {circuit.parameter("theta")});
}

VqeProblem one_qubit() { return {parse_hamiltonian("3 Z0 + 4 X0"), rotation()}; }

TEST(Workflows, SolveAMolecule) {
  const Hamiltonian molecule = read_hamiltonian("examples/h2.fcidump");
  const ExactResult levels = exact(molecule, {}, {.count = 2}, kCpu);
  EXPECT_TRUE(levels.converged);
  EXPECT_EQ(levels.sector.electrons, 2);
  EXPECT_NEAR(levels.levels[1].spin_squared.value(), 2, 1e-9);
  for (const Ansatz ansatz : {Ansatz::uccsd, Ansatz::adapt}) {
    const VqeResult found = vqe({molecule, ansatz}, {.compare_exact = true}, kCpu);
    EXPECT_NEAR(found.energy, levels.levels[0].energy, 1e-9);
    EXPECT_NEAR(found.exact_energy.value(), found.energy, 1e-9);
    EXPECT_NEAR(simulate(found.circuit, found.parameters).expectation(molecule.sum), found.energy, 1e-12);
    EXPECT_NEAR(found.electrons.electrons, 2, 1e-9);
    EXPECT_EQ(found.seed, std::nullopt);
    EXPECT_THAT(found.warnings, testing::IsEmpty());
  }
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "no starts",
                         [&] { return vqe({molecule, Ansatz::adapt}, {.starts = 2}); }));
}

TEST(Workflows, SolveAMoleculeAsQuicklyInSinglePrecision) {
  const Hamiltonian molecule = read_hamiltonian("examples/lih.fcidump");
  for (const Ansatz ansatz : {Ansatz::uccsd, Ansatz::adapt}) {
    const VqeResult fine = vqe({molecule, ansatz}, {}, kCpu);
    const VqeResult coarse =
        vqe({molecule, ansatz}, {}, {.backend = Backend::cpu, .precision = Precision::complex64});
    EXPECT_TRUE(coarse.converged());
    EXPECT_NEAR(coarse.energy, fine.energy, 1e-5);
    EXPECT_LT(coarse.evaluations, 3 * fine.evaluations / 2);
  }
}

TEST(Workflows, ChooseTheOptimiserAndReportTheSeed) {
  const VqeResult sampled =
      vqe(one_qubit(), {.evaluation = {.shots = 1000}, .search = {.max_iterations = 5}}, kCpu);
  EXPECT_EQ(sampled.optimizer, Optimizer::spsa);
  const VqeResult again =
      vqe(one_qubit(), {.seed = sampled.seed, .evaluation = {.shots = 1000}, .search = {.max_iterations = 5}},
          kCpu);
  EXPECT_EQ(again.energy, sampled.energy);
  for (const OptimizerInfo& optimizer : list_optimizers())
    EXPECT_NEAR(vqe(one_qubit(), {.seed = 1, .search = {.optimizer = optimizer.value}}, kCpu).energy, -5,
                1e-3)
        << optimizer.name;
}

TEST(Workflows, ResumeWithTheCheckpointsSeed) {
  const ScratchFolder folder;
  std::optional checkpoint = Checkpoint::create(folder.path() + "/run.ckpt", 77);
  const VqeResult first =
      vqe(one_qubit(), {.search = {.max_iterations = 1, .checkpoint = &*checkpoint}}, kCpu);
  checkpoint.reset();
  checkpoint = Checkpoint::resume(folder.path() + "/run.ckpt");
  const VqeResult resumed = vqe(one_qubit(), {.search = {.checkpoint = &*checkpoint}}, kCpu);
  EXPECT_EQ(first.seed, 77);
  EXPECT_EQ(resumed.parameters, vqe(one_qubit(), {.seed = 77}, kCpu).parameters);
  EXPECT_THAT(checkpoint->warnings(), testing::IsEmpty());
}

TEST(Workflows, KeepTheResultIfACheckIsCancelled) {
  Options cancelling = kCpu;
  cancelling.progress = [](double /*done*/) { return false; };
  double progress = 0;
  const auto watch = [&](const SearchPoint& point) {
    return std::exchange(progress, point.progress) <= point.progress;
  };
  const VqeResult found = vqe({read_hamiltonian("examples/lih.fcidump"), Ansatz::uccsd},
                              {.search = {.callback = watch}, .compare_exact = true}, cancelling);
  EXPECT_TRUE(found.converged());
  EXPECT_EQ(progress, 1);
  EXPECT_EQ(found.exact_energy, std::nullopt);
  EXPECT_THAT(found.warnings, Contains(HasSubstr("no exact energy")));
}

TEST(Workflows, FollowAnEvolutionWithOneProgress) {
  std::vector<double> reports;
  Options watched = kCpu;
  watched.progress = [&](double done) { return reports.emplace_back(done) <= 1; };
  for (const int order : {0, 2}) {
    reports.clear();
    const TimeSeries series = evolve(Circuit(2), {}, parse_pauli_sum("X1"), 2,
                                     {.trotter_order = order, .trotter_steps = 15}, watched);
    ASSERT_EQ(series.times.size(), order == 0 ? 11 : 6);
    for (std::size_t i = 0; i < series.times.size(); ++i)
      EXPECT_THAT(series.expectations[i],
                  testing::Pointwise(testing::DoubleNear(1e-9), {1.0, std::cos(2 * series.times[i])}));
    EXPECT_TRUE(std::ranges::is_sorted(reports));
    EXPECT_GE(reports.back(), 0.9);
  }
}

TEST(Workflows, RunFromOneStateOrByShots) {
  Circuit bell = Circuit(2).gate("h", {0}).gate("cx", {0, 1});
  EXPECT_EQ(run_circuit(bell).likeliest.value().size(), 2);
  EXPECT_EQ(run_circuit(bell).seed, std::nullopt);
  const RunResult noisy =
      run_circuit(bell, {}, {.observables = {parse_pauli_sum("Z0 Z1")}, .noise = NoiseModel()});
  EXPECT_TRUE(noisy.is_sampled);
  EXPECT_NEAR(noisy.expectations[0], 1, 1e-12);
  EXPECT_NEAR(von_neumann_entropy(schmidt_spectra(bell).spectra.at(0)), 1, 1e-12);
  EXPECT_EQ(run_circuit(bell.measure_all()).counts.value().size(), 2);
}

}  // namespace
}  // namespace ketwarp::test
