#include <array>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/minimize.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/sector/in_sector.hpp"

namespace ketwarp::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr std::array kOrders = {SpinOrder::interleaved, SpinOrder::blocked};

TEST_P(InSector, EveryFillingOfTwoSpins) {
  ConservingInputs inputs(1);
  for (const int orbitals : {1, 2, 4}) {
    for (const SpinOrder order : kOrders) {
      for (int ones = 0; ones < (orbitals + 1) * (orbitals + 1); ++ones) {
        const auto [up, down] = std::div(ones, orbitals + 1);
        SCOPED_TRACE(
            fmt::format("{} + {} in {} orbitals, order {}", up, down, orbitals, static_cast<int>(order)));
        const Filling filling = Filling::of_spins(orbitals, order, up, down);
        for (const bool is_real : {true, false}) {
          expect_reference_results(inputs.circuit(filling, 30, is_real), inputs.parameters(),
                                   {inputs.observable(filling, 30),
                                    jordan_wigner(inputs.molecule(orbitals, ones % 2 == 0), order).sum});
        }
      }
    }
  }
}

TEST_P(InSector, EveryFillingOfAChain) {
  ConservingInputs inputs(2);
  for (const int qubits : {1, 2, 5, 11}) {
    for (int ones = 0; ones <= qubits; ++ones) {
      SCOPED_TRACE(fmt::format("{} of {}", ones, qubits));
      const Filling filling = Filling::of_chain(qubits, ones);
      for (const bool is_real : {true, false})
        expect_reference_results(inputs.circuit(filling, 40, is_real), inputs.parameters(),
                                 {inputs.observable(filling, 30)});
    }
  }
}

// The first two fit one tile of a GPU, and the others are many tiles anywhere. The last ranks in two chunks.
TEST_P(InSector, SizesAroundATile) {
  ConservingInputs inputs(3);
  for (const Filling& filling : {Filling::of_spins(7, SpinOrder::blocked, 3, 4), Filling::of_chain(14, 7),
                                 Filling::of_spins(9, SpinOrder::interleaved, 4, 3),
                                 Filling::of_spins(9, SpinOrder::blocked, 4, 5), Filling::of_chain(17, 7)}) {
    SCOPED_TRACE(fmt::format("{} qubits of {} kinds", filling.qubits(), filling.kinds.size()));
    for (const bool is_real : {true, false})
      expect_reference_results(inputs.circuit(filling, 60, is_real), inputs.parameters(),
                               {inputs.observable(filling, 12)});
  }
}

// Gates in a row that share qubits make tiles of two blocks. The full space is checked against the reference
// elsewhere.
TEST_P(InSector, UccsdAndIntegralsOfManyTiles) {
  ConservingInputs inputs(4);
  for (const auto& [order, electrons] : {std::pair(SpinOrder::interleaved, 8), {SpinOrder::blocked, 7}}) {
    const Hamiltonian hamiltonian = jordan_wigner(inputs.molecule(9, electrons == 8), order);
    Circuit circuit = uccsd(find_reference(hamiltonian, {.electrons = electrons}));
    if (electrons == 7) circuit.gate("t", {0}).gate("xy", {0, 8}, {0.4});
    const std::vector<double> point =
        random_starts(1, circuit.parameter_names().size(), 1, {{-0.3, 0.3}}).front();
    std::vector<double> found(point.size());
    std::vector<double> expected(point.size());
    EXPECT_NEAR(Objective(circuit, hamiltonian.sum, in_sector())(point, found),
                Objective(circuit, hamiltonian.sum, {.backend = options().backend, .space = Space::full},
                          {.evaluations = 1})(point, expected),
                tolerance());
    EXPECT_THAT(found, Pointwise(DoubleNear(tolerance()), expected));
  }
}

// The same gates on a few of 64 qubits, whose strings are ranked in seven chunks.
TEST_P(InSector, SixtyFourQubits) {
  ConservingInputs inputs(5);
  const Filling filling = Filling::of_chain(10, 3);
  const Circuit narrow = inputs.circuit(filling, 50, false);
  const std::vector<int> places = {0, 63, 9, 10, 31, 32, 62, 45, 20, 59};
  Circuit wide(64);
  wide.append(narrow, places);
  for (int qubit = 0; qubit + 1 < 64; ++qubit) wide.gate("swap", {qubit, qubit + 1});
  for (int qubit = 63; qubit > 0; --qubit) wide.gate("swap", {qubit, qubit - 1});
  const PauliSum observable = inputs.observable(filling, 20);
  PauliSum placed;
  for (const auto& [string, coefficient] : observable.terms()) {
    PauliString moved;
    for (const auto& [qubit, letter] : string.factors()) moved.set({places[qubit], letter});
    placed.add(moved, coefficient);
  }
  const std::vector<double> point = inputs.parameters();
  Objective objective(wide, placed, options());
  std::vector<double> found(point.size() + 1);
  found[0] = objective(point, std::span(found).subspan(1));
  EXPECT_THAT(found, Pointwise(DoubleNear(tolerance()), reference_derivatives(narrow, observable, point)));

  const Vector expected = run_reference(narrow, point);
  std::vector<std::uint64_t> indices(expected.size());
  for (std::size_t at = 0; at < indices.size() * places.size(); ++at)
    indices[at / places.size()] |= ((at / places.size() >> (at % places.size())) & 1)
                                   << places[at % places.size()];
  EXPECT_LT(distance(simulate(wide, point, options()).amplitudes(indices), expected), tolerance());
}

TEST_P(InSector, BatchesGiveEachRowsOwnResults) {
  ConservingInputs inputs(6);
  const Filling filling = Filling::of_spins(5, SpinOrder::interleaved, 2, 3);
  constexpr std::size_t kRows = 7;
  constexpr std::size_t kParameters = ConservingInputs::kParameters;
  for (const bool is_real : {true, false}) {
    const Circuit circuit = inputs.circuit(filling, 50, is_real);
    const std::vector observables = {inputs.observable(filling, 20),
                                     jordan_wigner(inputs.molecule(5, true)).sum};
    std::vector<double> points;
    std::vector<double> weights;
    std::vector<double> values;
    std::vector<double> jacobians;
    std::vector<double> products(kRows * kParameters);
    for (std::size_t row = 0; row < kRows; ++row) {
      const std::vector<double> point = inputs.parameters();
      points.insert(points.end(), point.begin(), point.end());
      for (const PauliSum& observable : observables) {
        const std::vector<double> expected = reference_derivatives(circuit, observable, point);
        values.push_back(expected[0]);
        weights.push_back(std::cos(static_cast<double>(weights.size())));
        jacobians.insert(jacobians.end(), expected.begin() + 1, expected.end());
        for (std::size_t k = 0; k < kParameters; ++k)
          products[(row * kParameters) + k] += weights.back() * expected[k + 1];
      }
    }
    for (const Differentiation method : {Differentiation::automatic, Differentiation::parameter_shift}) {
      // Shifts part the two halves of an xx_plus_yy.
      if (method == Differentiation::parameter_shift && !is_real) continue;
      Batch batch(circuit, observables, 3, method == Differentiation::automatic ? in_sector() : options(),
                  {.differentiation = method});
      std::vector<double> found_values(values.size());
      std::vector<double> found(jacobians.size());
      batch.jacobians(points, found_values, found);
      EXPECT_THAT(found_values, Pointwise(DoubleNear(tolerance()), values));
      EXPECT_THAT(found, Pointwise(DoubleNear(tolerance()), jacobians));
      found.resize(products.size());
      batch.vector_jacobian_products(points, weights, found_values, found);
      EXPECT_THAT(found_values, Pointwise(DoubleNear(tolerance()), values));
      EXPECT_THAT(found, Pointwise(DoubleNear(tolerance()), products));
    }
  }
}

TEST_P(InSector, BitsDependOnNeitherThreadsNorRuns) {
  ConservingInputs inputs(7);
  const Circuit circuit = inputs.circuit(Filling::of_spins(10, SpinOrder::interleaved, 5, 4), 100, false);
  const PauliSum hamiltonian = jordan_wigner(inputs.molecule(10, true)).sum;
  const std::vector<double> point = inputs.parameters();
  std::vector<std::vector<double>> results;
  for (const int threads : {1, 3, 3}) {
    Options chosen = in_sector();
    chosen.threads = threads;
    std::vector<double>& found = results.emplace_back(point.size() + 1);
    found[0] = Objective(circuit, hamiltonian, chosen)(point, std::span(found).subspan(1));
  }
  EXPECT_THAT(results, testing::Each(results[0]));
}

TEST_P(InSector, EveryInstructionSet) {
  if (options().backend != Backend::cpu) GTEST_SKIP() << "only the CPU has instruction sets";
  ConservingInputs inputs(8);
  const Filling filling = Filling::of_spins(6, SpinOrder::interleaved, 3, 2);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const bool is_real : {true, false}) {
      expect_reference_results(inputs.circuit(filling, 40, is_real), inputs.parameters(),
                               {inputs.observable(filling, 20), jordan_wigner(inputs.molecule(6, true)).sum});
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace

}  // namespace ketwarp::test
