// Lanczos and time evolution against dense diagonalisation and closed forms.
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include <gmock/gmock.h>
#include <ketwarp/decompositions.hpp>
#include <ketwarp/entanglement.hpp>
#include <ketwarp/evolution.hpp>
#include <ketwarp/lanczos.hpp>

#include "algorithms/krylov/overlap_estimate.hpp"
#include "simulator/spaces/reference/product.hpp"
#include "tests/algorithms/physics/physics_fixture.hpp"

namespace ketwarp::test {
namespace {

// Among the basis states with `ones` set bits, or among all.
linalg::Eigensystem diagonalise(const PauliSum& hamiltonian, int qubits, std::optional<int> ones = {}) {
  std::vector<std::size_t> basis;
  for (std::size_t i = 0; i < std::size_t{1} << qubits; ++i) {
    if (!ones || std::popcount(i) == *ones) basis.push_back(i);
  }
  Vector columns;
  for (const std::size_t column : basis) {
    Vector unit(std::size_t{1} << qubits);
    Vector product(unit.size());
    unit[column] = 1;
    detail::reference_product(hamiltonian, unit, product);
    for (const std::size_t row : basis) columns.push_back(product[row]);
  }
  return linalg::eigh(
      Array::wrap(columns.data(), {std::ssize(basis), std::ssize(basis)}, DType::complex128).transposed());
}

PauliSum heisenberg_ring(int qubits) {
  PauliSum sum;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    const std::uint64_t pair = (std::uint64_t{1} << qubit) | (std::uint64_t{1} << ((qubit + 1) % qubits));
    sum.add({pair, 0, 0.25}).add({pair, pair, 0.25}).add({0, pair, 0.25});
  }
  return sum;
}

void expect_lowest(const PauliSum& hamiltonian, const LanczosOptions& lanczos, const Options& options,
                   double tolerance) {
  const int qubits = std::max(hamiltonian.qubits(), lanczos.qubits);
  const Vector exact = entries_of(diagonalise(hamiltonian, qubits, lanczos.electrons).values);
  std::vector<Eigenstate> found = lowest_eigenstates(hamiltonian, lanczos, options);
  ASSERT_EQ(found.size(), lanczos.count);
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_TRUE(found[i].converged) << i << ": residual " << found[i].residual;
    EXPECT_NEAR(found[i].energy, exact[i].real(), tolerance) << i;
    EXPECT_NEAR(found[i].state.expectation(hamiltonian), exact[i].real(), tolerance) << i;
    for (std::size_t j = 0; j < i; ++j)
      EXPECT_LT(std::abs(overlap(found[i].state, found[j].state)), tolerance);
  }
}

TEST_P(Physics, LowestEigenstatesOfRandomSums) {
  for (const int qubits : {1, 3, 7}) {
    expect_lowest(RandomInputs(qubits).observable(qubits, 30), {.count = 2, .qubits = qubits}, options(),
                  tolerance());
  }
}

TEST_P(Physics, ADegenerateEigenvalueCountsAsOftenAsItOccurs) {
  expect_lowest(heisenberg_ring(6), {.count = 5}, options(), tolerance());  // a singlet, a triplet, a singlet
  expect_lowest(PauliSum().add(1, "Z0"), {.count = 8, .qubits = 3}, options(), tolerance());
  expect_lowest(PauliSum().add(-2.5, ""), {.count = 2, .qubits = 1}, options(), tolerance());
}

TEST_P(Physics, ASectorHoldsEvenWhenLowerStatesLieOutsideIt) {
  for (const int electrons : {0, 1, 2, 7}) {
    expect_lowest(heisenberg_ring(7).add(0.3, "Z2").add(1e-5, "X0"),
                  {.count = electrons == 2 ? 3 : 1, .electrons = electrons}, options(), tolerance());
  }
}

// The critical Ising ring is free fermions, and its small gap takes several restarts.
TEST_P(Physics, TheGroundStateOfAnIsingRing) {
  constexpr int kQubits = 12;
  PauliSum ring;
  for (int qubit = 0; qubit < kQubits; ++qubit) {
    ring.add({.x = 1U << qubit, .coefficient = -0.125})
        .add({.z = (1U << qubit) | (1U << ((qubit + 1) % kQubits)), .coefficient = -0.125});
  }
  const Eigenstate ground = std::move(lowest_eigenstates(ring, {}, options()).front());
  EXPECT_NEAR(ground.energy, -0.25 / std::sin(std::numbers::pi / (2 * kQubits)), tolerance());
  EXPECT_GT(ground.products, 32);

  const Eigenstate early = std::move(lowest_eigenstates(ring, {.max_products = 6}, options()).front());
  EXPECT_FALSE(early.converged);
  EXPECT_EQ(early.products, 6);
  EXPECT_GT(early.residual, 1e-3);
}

// The few highest levels lie far out. They converge within some steps, and rounding then brings them back.
TEST_P(Physics, OutlyingLevelsDoNotSpoilTheLowest) {
  constexpr int kQubits = 7;
  PauliSum sum = RandomInputs(5).observable(kQubits, 40);
  for (std::uint64_t signs = 0; signs < 1U << (kQubits - 1); ++signs) sum.add({0, signs, 0.25});
  Options whole = options();
  whole.space = Space::full;
  expect_lowest(sum, {.count = 2, .qubits = kQubits, .tolerance = single() ? 1e-6 : 1e-13}, whole,
                tolerance());
}

TEST(OverlapEstimate, FollowsTheLossOfOrthogonality) {
  constexpr int kSteps = 24;
  constexpr int kSize = 400;
  const auto dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<std::vector<double>> basis = {std::vector(kSize, 1 / std::sqrt(kSize))};
  detail::ProjectedMatrix projected(kSteps + 1);
  detail::OverlapEstimate estimate(kSteps + 1, 2e-16);
  double lost = 0;
  for (int newest = 0; newest < kSteps; ++newest) {
    std::vector<double> next = basis.back();
    for (int i = 1; i < kSize; ++i) next[i] *= 0.6 * i / kSize;  // Level 0 lies apart, at 1.
    projected.set(newest, newest, dot(next, basis.back()));
    for (int k = std::max(newest - 1, 0); k <= newest; ++k) {
      for (int i = 0; i < kSize; ++i) next[i] -= projected.at(newest, k) * basis[k][i];
    }
    const double length = std::sqrt(dot(next, next));
    for (double& entry : next) entry /= length;
    lost = 0;
    for (const std::vector<double>& earlier : basis) lost = std::max(lost, std::abs(dot(earlier, next)));
    const double estimated = estimate.extend(projected, newest, length);
    EXPECT_GT(estimated, lost / 30) << newest;
    EXPECT_LT(estimated, 1000 * std::max(lost, 2e-16)) << newest;
    projected.set(newest, newest + 1, length);
    basis.push_back(next);
  }
  EXPECT_GT(lost, 1e-6);
}

TEST_P(Physics, LanczosRefusesWhatHasNoAnswerAndCanBeCancelled) {
  const auto kind_of = [](const PauliSum& sum, const LanczosOptions& lanczos, const Options& where) {
    try {
      static_cast<void>(lowest_eigenstates(sum, lanczos, where));
    } catch (const Error& error) {
      return error.kind();
    }
    return ErrorKind::internal;
  };
  for (const LanczosOptions& wrong : std::vector<LanczosOptions>{{.count = 0},
                                                                 {.count = 17},
                                                                 {.qubits = 3},
                                                                 {.electrons = 5},
                                                                 {.count = 5, .electrons = 1},
                                                                 {.tolerance = 0}}) {
    EXPECT_EQ(kind_of(heisenberg_ring(4), wrong, options()), ErrorKind::invalid_input);
  }
  EXPECT_EQ(kind_of(PauliSum().add(1, "Z63"), {}, options()), ErrorKind::out_of_memory);
  Options cancelling = options();
  cancelling.progress = [](double) { return false; };
  EXPECT_EQ(kind_of(heisenberg_ring(6), {}, cancelling), ErrorKind::cancelled);
}

Vector evolve_densely(const PauliSum& hamiltonian, const Vector& start, double time) {
  const linalg::Eigensystem system = diagonalise(hamiltonian, std::countr_zero(start.size()));
  const Vector values = entries_of(system.values);
  const Vector vectors = entries_of(system.vectors.transposed());
  Vector result(start.size());
  for (std::size_t k = 0; k < start.size(); ++k) {
    const std::complex<double>* vector = &vectors[k * start.size()];
    std::complex<double> weight = 0;
    for (std::size_t i = 0; i < start.size(); ++i) weight += std::conj(vector[i]) * start[i];
    for (std::size_t i = 0; i < start.size(); ++i)
      result[i] += weight * std::polar(1.0, -time * values[k].real()) * vector[i];
  }
  return result;
}

TEST_P(Physics, EvolutionAgreesWithDiagonalisation) {
  for (const int qubits : {1, 2, 7}) {
    RandomInputs random(10 + qubits);
    const PauliSum hamiltonian = random.observable(qubits, 12).add(0.7, "");
    const Circuit reverse = qubits == 1 ? Circuit(1) : Circuit(qubits).gate("swap", {0, qubits - 1});
    const Vector start = random.state(qubits);
    for (const double time : {0.0, 1e-3, -2.0, single() ? 20.0 : 300.0}) {
      State state(qubits, options());
      state.assign(run_reference(reverse, {}, start));
      state.apply(reverse);
      const EvolutionReport report = evolve(state, hamiltonian, time);
      const double promised = single() ? 1e-5 : 1e-10;
      EXPECT_LT(distance(state.to_vector(), evolve_densely(hamiltonian, start, time)), promised)
          << qubits << ", " << time;
      EXPECT_LE(report.error_estimate, promised);
    }
  }
}

TEST_P(Physics, ALooserToleranceIsKeptWithLessWork) {
  const PauliSum hamiltonian = heisenberg_ring(7).add(0.4, "X1").add(0.3, "Z4");
  const Vector start = RandomInputs(20).state(7);
  const Vector exact = evolve_densely(hamiltonian, start, 40);
  std::uint64_t products = 0;
  for (const double allowed : {1e-1, 1e-4}) {
    State state(7, options());
    state.assign(start);
    const EvolutionReport report = evolve(state, hamiltonian, 40, {.tolerance = allowed});
    EXPECT_LT(distance(state.to_vector(), exact), allowed);
    EXPECT_GT(report.steps, 1);
    EXPECT_GT(report.products, products);
    products = report.products;
  }
}

TEST_P(Physics, AnEigenstateOnlyGainsAPhase) {
  State state(3, options());
  EXPECT_EQ(evolve(state, PauliSum().add(2, "Z0 Z2").add(1, ""), 1e3).products, 1);
  EXPECT_LT(std::abs(state.to_vector().front() - std::polar(1.0, -3e3)), tolerance());
  for (const double time : {1e300, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_THROW(evolve(state, PauliSum().add(1, "X0"), time), Error);
  }
  EXPECT_THROW(evolve(state, PauliSum().add(1, "X3"), 1), Error);
}

TEST(PhysicsOnTheCpu, ResultsDoNotDependOnTheNumberOfThreads) {
  const auto results = [](int threads) {
    const Options options{.backend = Backend::cpu, .threads = threads};
    Eigenstate found =
        std::move(lowest_eigenstates(heisenberg_ring(17), {.max_products = 8}, options).front());
    evolve(found.state, PauliSum().add(1, "X0 Y16"), 0.3);
    const SchmidtSpectrum spectrum =
        schmidt_spectrum(found.state, std::vector{0, 2, 4, 6, 8, 10, 12, 14}, SchmidtMethod::gram);
    return std::tuple(found.energy, spectrum.values, found.state.to_vector());
  };
  EXPECT_TRUE(results(1) == results(2));
}

}  // namespace
}  // namespace ketwarp::test
