#include <fmt/core.h>
#include <gmock/gmock.h>
#include <ketwarp/evolution.hpp>
#include <ketwarp/lanczos.hpp>
#include <ketwarp/vqe.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/sector/in_sector.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/molecules.hpp"

namespace ketwarp::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

std::vector<double> energies_of(const ExactResult& found) {
  std::vector<double> energies;
  energies.reserve(found.levels.size());
  for (const Eigenstate& level : found.levels) energies.push_back(level.energy);
  EXPECT_TRUE(found.converged);
  return energies;
}

PauliSum xxz_ring(int spins, double twist) {
  PauliSum sum;
  for (int i = 0; i < spins; ++i) {
    for (const auto& [letters, weight] :
         {std::pair("XX", 1.0), {"YY", 1.0}, {"ZZ", 0.6}, {"XY", twist}, {"YX", -twist}})
      sum.add(weight, fmt::format("{}{} {}{}", letters[0], i, letters[1], (i + 1) % spins));
  }
  return sum;
}

TEST_P(InSector, LevelsAreThoseOfTheFullSpace) {
  ConservingInputs inputs(1);
  const Hamiltonian molecule = jordan_wigner(inputs.molecule(4, false), SpinOrder::blocked);
  const std::vector<std::pair<Hamiltonian, SectorRequest>> problems = {
      {molecule, {.electrons = 4, .spin = 0}},
      {molecule, {.electrons = 3}},
      {molecule, {.spin = 2}},
      {molecule, {.electrons = 4, .spin_squared = 2}},
      {molecule, {}},
      {parse_hamiltonian(hubbard_ring_of_waves(4, 4, 3)), {.spin = 0}},
      {{.sum = xxz_ring(8, 0)}, {}},
      {{.sum = xxz_ring(9, 0.3)}, {.electrons = 4}},
      {{.sum = parse_pauli_sum("Z0 + 2 Z1 + Z2 - Z3 Z4")}, {.electrons = 2}}};
  for (std::size_t k = 0; k < problems.size(); ++k) {
    const auto& [hamiltonian, request] = problems[k];
    const ExactResult found = exact(hamiltonian, request, {.count = 6}, in_sector());
    EXPECT_THAT(energies_of(found),
                Pointwise(DoubleNear(100 * tolerance()),
                          energies_of(exact(hamiltonian, request, {.count = 6},
                                            {.backend = Backend::cpu, .space = Space::full}))))
        << "problem " << k;
    EXPECT_EQ(found.levels[0].state.space(), Space::sector);
    EXPECT_NEAR(found.levels[5].state.expectation(hamiltonian.sum), found.levels[5].energy,
                100 * tolerance());
  }
}

TEST_P(InSector, AllLevelsOfATinySector) {
  const ExactResult found = exact(parse_hamiltonian(diradical("MS2=0")), {}, {.count = 4}, in_sector());
  EXPECT_THAT(energies_of(found), Pointwise(DoubleNear(10 * tolerance()),
                                            {kTriplet, kClosedSinglet, kOpenSinglet, -2.4 - kClosedSinglet}));
  const ExactResult odd =
      exact(parse_hamiltonian(diradical("MS2=0, ORBSYM=1,2, ISYM=2")), {.spin_squared = 0}, {}, in_sector());
  EXPECT_NEAR(odd.levels[0].energy, kOpenSinglet, 10 * tolerance());
}

// Two separate chains, each with its own number of ones. The lowest basis states have all ones on the first,
// where nothing moves; the lowest level has them on the second, from high diagonal entries.
TEST_P(InSector, ALowerLevelOfAnotherSymmetryIsFound) {
  PauliSum hamiltonian;
  for (int i = 0; i < 8; ++i) {
    hamiltonian.add(2.35 + (0.01 * i), fmt::format("Z{}", 2 * i));
    for (int j = 0; j < i; ++j) {
      for (const char letter : {'X', 'Y'})
        hamiltonian.add(-0.5, fmt::format("{0}{1} {0}{2}", letter, (2 * i) + 1, (2 * j) + 1));
    }
  }
  hamiltonian.add(1e-30, "X0 X1");
  const LanczosOptions search = {.sector = ElectronSector{.qubits = 16, .electrons = 3}};
  const double expected =
      lowest_eigenstates(hamiltonian, search, {.backend = Backend::cpu, .space = Space::full})[0].energy;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    LanczosOptions seeded = search;
    seeded.seed = seed;
    EXPECT_NEAR(lowest_eigenstates(hamiltonian, seeded, in_sector())[0].energy, expected, 100 * tolerance());
  }
}

TEST_P(InSector, AnUnfinishedSearchSaysSo) {
  const ExactResult found = exact({.sum = xxz_ring(12, 0)}, {}, {.max_products = 5}, in_sector());
  EXPECT_FALSE(found.converged);
  EXPECT_LE(found.levels[0].products, 5);
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "changes the number of ones",
                         [] { return exact({.sum = parse_pauli_sum("X0 + Z1")}, {}, {}, in_sector()); }));
}

TEST_P(InSector, EvolutionIsThatOfTheFullState) {
  const PauliSum hamiltonian = xxz_ring(12, 0.2);
  const Circuit start = Circuit(12).gate("x", {1}).gate("x", {4}).gate("x", {5});
  const Options full = {.backend = Backend::cpu, .space = Space::full};
  for (const int order : {0, 2}) {
    const TimeSeriesOptions settings = {
        .steps = 2, .tolerance = tolerance(), .trotter_order = order, .trotter_steps = 4};
    const TimeSeries found = evolve(start, {}, hamiltonian, 0.8, settings, in_sector());
    EXPECT_EQ(found.space, Space::sector);
    EXPECT_THAT(found.expectations.back(),
                Pointwise(DoubleNear(10 * tolerance()),
                          evolve(start, {}, hamiltonian, 0.8, settings, full).expectations.back()));
  }

  // A field across the spins takes the state to the full space.
  const Circuit ansatz = uccsd(16, 4);
  const std::vector<double> point = random_angles(ansatz.parameter_names().size(), 1);
  State state = simulate(ansatz, point, options());
  State expected = simulate(ansatz, point, full);
  for (const PauliSum& each : {hamiltonian, parse_pauli_sum("X3")}) {
    EXPECT_EQ(state.space(), Space::sector);
    for (State* evolved : {&state, &expected}) evolve(*evolved, each, 0.3, {.tolerance = tolerance()});
  }
  EXPECT_LT(distance(state.to_vector(), expected.to_vector()), 10 * tolerance());
}

TEST_P(InSector, PoolGradientsAndSpreadAreThoseOfTheFullState) {
  ConservingInputs inputs(3);
  const PauliSum hamiltonian = jordan_wigner(inputs.molecule(5, true)).sum;
  const Circuit circuit = inputs.circuit(Filling::of_spins(5, SpinOrder::interleaved, 2, 2), 40, false);
  const std::vector<double> point = inputs.parameters();
  const State state = simulate(circuit, point, in_sector());
  const State expected = simulate(circuit, point, {.backend = Backend::reference});
  std::vector<Excitation> pool = singles_and_doubles(10, 4);
  EXPECT_NEAR(energy_spread(state, hamiltonian), energy_spread(expected, hamiltonian), tolerance());
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(excitation_gradients(state, hamiltonian, pool),
                Pointwise(DoubleNear(tolerance()), excitation_gradients(expected, hamiltonian, pool)));
    pool.push_back({{0}, {5}});  // which turns a spin
  }
}

TEST_P(InSector, EachAnsatzFindsLithiumHydride) {
  const Hamiltonian hamiltonian = read_hamiltonian("examples/lih.fcidump");
  constexpr double kExact = -7.882403410335;
  for (const auto& [ansatz, error] :
       {std::pair(Ansatz::uccsd, 2e-5), {Ansatz::adapt, 2e-5}, {Ansatz::lucj, 1e-3}}) {
    const VqeResult found =
        vqe({hamiltonian, ansatz}, {.seed = 1, .search = {.max_iterations = 400}}, options());
    EXPECT_EQ(found.space, Space::sector);
    EXPECT_NEAR(found.energy, kExact + (error / 2), (error / 2) + (10 * tolerance()))
        << static_cast<int>(ansatz);
    EXPECT_NEAR(simulate(found.circuit, found.parameters, {.backend = Backend::reference})
                    .expectation(hamiltonian.sum),
                found.energy, 10 * tolerance());
  }
}

TEST(Lucj, StartsAtTheReference) {
  const VqeProblem problem(read_hamiltonian("examples/lih.fcidump"), Ansatz::lucj, {}, 3);
  EXPECT_EQ(problem.circuit.parameter_names().size(), (4 * 30) + (3 * 11));
  EXPECT_NEAR(vqe(problem, {.seed = 2, .search = {.max_iterations = 0}}).energy, problem.reference->energy,
              1e-12);
}

TEST(Perturbation, SavesEvaluations) {
  const VqeProblem problem(read_hamiltonian("examples/lih.fcidump"), Ansatz::uccsd);
  Objective objective(problem.circuit, problem.hamiltonian.sum);
  const MinimizeResult plain = minimize(objective, std::vector(objective.parameter_count(), 0.0),
                                        {.tolerance = 1e-7, .check = MinimumCheck::never});
  const VqeResult found = vqe(problem);
  EXPECT_NEAR(found.energy, plain.energy, 1e-12);
  EXPECT_LE(found.evaluations, 0.6 * static_cast<double>(plain.evaluations));

  const VqeResult grown = vqe({problem.hamiltonian, Ansatz::adapt});
  EXPECT_LE(grown.evaluations, 5 * grown.parameters.size());
}

}  // namespace

}  // namespace ketwarp::test
