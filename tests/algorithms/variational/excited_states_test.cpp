#include <gmock/gmock.h>
#include <ketwarp/checkpoint.hpp>
#include <ketwarp/convert.hpp>
#include <ketwarp/entanglement.hpp>
#include <ketwarp/lanczos.hpp>
#include <ketwarp/vqe.hpp>

#include "tests/simulator/sector/in_sector.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

using testing::HasSubstr;

Hamiltonian lithium_hydride() { return read_hamiltonian("examples/lih.fcidump"); }
Hamiltonian ising() { return parse_hamiltonian("Z0 Z1 + Z1 Z2 + 0.8 X0 + 0.8 X1 + 0.8 X2 + 0.3 Y1"); }

TEST_P(InSector, DeflationFindsEachLevelOfASpinChain) {
  const std::vector<Eigenstate> levels = exact(ising(), {}, {.count = 3}).levels;
  const VqeResult found = vqe({ising(), Ansatz::hea, {}, 4},
                              {.starts = 2, .seed = 1, .compare_exact = true, .level = 2}, options());
  const double close = single() ? 5e-3 : 1e-6;
  EXPECT_THAT(found.lower_energies,
              testing::Pointwise(testing::DoubleNear(close), {levels[0].energy, levels[1].energy}));
  EXPECT_NEAR(found.energy, levels[2].energy, close);
  EXPECT_NEAR(found.exact_energy.value_or(0), levels[2].energy, close);
  EXPECT_NEAR(final_state(found, options()).expectation(ising().sum), found.energy, 10 * tolerance());
}

TEST_P(InSector, DeflationFindsAMoleculesTriplet) {
  if (single()) GTEST_SKIP() << "rounding hides the way off the singlet";
  const Hamiltonian molecule = lithium_hydride();
  // The earlier state is in the CPU's full space, wherever the search runs.
  std::vector<Eigenstate> levels =
      exact(molecule, {}, {.count = 2}, {.backend = Backend::cpu, .space = Space::full}).levels;
  const VqeResult found = vqe({molecule, Ansatz::uccsd}, {.orthogonal_to = {&levels[0].state}}, in_sector());
  EXPECT_TRUE(found.converged());
  EXPECT_EQ(found.space, Space::sector);
  EXPECT_NEAR(found.energy, levels[1].energy, 3e-4);
  EXPECT_NEAR(found.electrons.spin_squared.value_or(0), 2, 1e-4);
  State state = simulate(found.circuit, found.parameters, {.backend = Backend::cpu});
  EXPECT_LT(fidelity(state, levels[0].state), 1e-8);
}

TEST(Deflation, WorksOnTheReferenceAndWithAdapt) {
  const Hamiltonian molecule = read_hamiltonian("examples/h2.fcidump");
  const double second = exact(molecule, {}, {.count = 2}).levels[1].energy;
  EXPECT_NEAR(vqe({molecule, Ansatz::uccsd}, {.level = 1}, {.backend = Backend::reference}).energy, second,
              1e-6);
  const VqeResult grown =
      vqe({lithium_hydride(), Ansatz::adapt}, {.compare_exact = true, .pool = Pool::generalized, .level = 1});
  EXPECT_NEAR(grown.energy, grown.exact_energy.value_or(0), 1e-3);
}

TEST(Deflation, SaysWhenTheAnsatzCannotLeaveTheEarlierState) {
  Circuit circuit(1);
  circuit.gate("rz", {0}, {circuit.parameter("t")});
  const State zero(1);
  const State wide(2);
  const VqeProblem problem(parse_hamiltonian("-Z0"), circuit);
  EXPECT_THAT(vqe(problem, {.orthogonal_to = {&zero}}).warnings,
              testing::Contains(HasSubstr("should be orthogonal")));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "circuit's 1 qubits",
                         [&] { return vqe(problem, {.orthogonal_to = {&wide}}); }));
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "not so many levels", [&] { return vqe(problem, {.level = 2}); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "no shots",
                         [&] { return vqe(problem, {.evaluation = {.shots = 10}, .level = 1}); }));
}

TEST(Deflation, ACheckpointKnowsTheEarlierStates) {
  const ScratchFolder folder;
  const std::vector<Eigenstate> levels = exact(ising(), {}, {.count = 2}).levels;
  const auto search = [&](const State& earlier, std::uint64_t iterations) {
    Checkpoint checkpoint = Checkpoint::open(folder.path() + "/search", true, 1);
    return vqe({ising(), Ansatz::hea}, {.search = {.max_iterations = iterations, .checkpoint = &checkpoint},
                                        .orthogonal_to = {&earlier}});
  };
  EXPECT_FALSE(search(levels[0].state, 3).converged());
  EXPECT_EQ(search(levels[0].state, 40).parameters,
            vqe({ising(), Ansatz::hea},
                {.seed = 1, .search = {.max_iterations = 40}, .orthogonal_to = {&levels[0].state}})
                .parameters);
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "orthogonal", [&] { return search(levels[1].state, 40); }));
}

TEST_P(InSector, EachPoolOfAdaptFindsLithiumHydride) {
  const Hamiltonian molecule = lithium_hydride();
  const double lowest = exact(molecule).levels[0].energy;
  std::map<Pool, std::uint64_t> cx;
  for (const auto& [name, pool] : kPools) {
    const VqeResult found =
        vqe({molecule, Ansatz::adapt}, {.pool_tolerance = 1e-2, .pool = pool}, in_sector());
    EXPECT_NEAR(found.energy, lowest, 5e-4) << name;
    EXPECT_EQ(found.excitations.front().is_fermionic, pool != Pool::qubit);
    cx[pool] = count_cx(found.circuit);
  }
  EXPECT_LT(cx[Pool::qubit], cx[Pool::uccsd]);
}

TEST(Adapt, TakesAPoolOfTheCallersAndGrowsOnFromAnEarlierResult) {
  const VqeProblem problem(lithium_hydride(), Ansatz::adapt);
  const Excitation only = parse_excitation("q_2_3_10_11");
  EXPECT_THAT(vqe(problem, {.own_pool = {only}}).excitations, testing::ElementsAre(only));

  const VqeResult whole = vqe(problem);
  const VqeResult begun = vqe(problem, {.max_excitations = 12});
  std::map<std::string, double> named;
  for (std::size_t k = 0; k < begun.parameters.size(); ++k)
    named[begun.circuit.parameter_names()[k]] = begun.parameters[k];
  const VqeResult ended = vqe(problem, {.named_start = named});
  EXPECT_TRUE(std::ranges::equal(std::span(ended.excitations).first(12), begun.excitations));
  EXPECT_NEAR(ended.energy, whole.energy, 1e-6);
  EXPECT_LT(ended.evaluations, whole.evaluations);

  for (const char* name : {"", "t", "t_1", "t_0_1_2", "x_0_1", "t_0_1_", "t_0_a"})
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "names no excitation", [&] {
      return parse_excitation(name);
    })) << name;
  named.erase(named.begin());
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "a result of its own",
                         [&] { return vqe(problem, {.named_start = named}); }));
}

}  // namespace
}  // namespace ketwarp::test
