#include <bit>
#include <numbers>
#include <numeric>

#include <gmock/gmock.h>
#include <ketwarp/electron_states.hpp>
#include <ketwarp/entanglement.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/sector/in_sector.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

constexpr int kOrbitals = 3;
constexpr std::array kOrders = {SpinOrder::interleaved, SpinOrder::blocked};

void annihilate_or_create(Vector& state, int qubit, bool creates) {
  Vector next(state.size());
  for (std::size_t index = 0; index < state.size(); ++index) {
    if ((((index >> qubit) & 1) == 0) == creates)
      next[index ^ (1U << qubit)] =
          std::popcount(index & ((1U << qubit) - 1)) % 2 == 0 ? state[index] : -state[index];
  }
  state = next;
}

std::complex<double> overlap_of(const Vector& bra, const Vector& ket) {
  std::complex<double> sum = 0;
  for (std::size_t index = 0; index < bra.size(); ++index) sum += std::conj(bra[index]) * ket[index];
  return sum;
}

// Of the creators and then the annihilators of these qubits.
std::complex<double> element_of(const Vector& bra, Vector ket, const std::vector<int>& qubits) {
  for (std::size_t k = qubits.size(); k-- > 0;) annihilate_or_create(ket, qubits[k], k < qubits.size() / 2);
  return overlap_of(bra, ket);
}

// Each block is a list of spins, or of pairs of them, to sum over.
Vector one_body(const Vector& bra, const Vector& ket, const Filling& spins,
                const std::vector<std::vector<int>>& blocks) {
  Vector entries;
  for (const std::vector<int>& block : blocks) {
    for (int pq = 0; pq < kOrbitals * kOrbitals; ++pq) {
      std::complex<double>& sum = entries.emplace_back();
      for (const int spin : block)
        sum += element_of(bra, ket, {spins.kinds[spin][pq % kOrbitals], spins.kinds[spin][pq / kOrbitals]});
    }
  }
  return entries;
}

Vector two_body(const Vector& bra, const Vector& ket, const Filling& spins,
                const std::vector<std::vector<int>>& blocks) {
  constexpr int kPairs = kOrbitals * kOrbitals;
  Vector entries;
  for (const std::vector<int>& block : blocks) {
    for (int at = 0; at < kPairs * kPairs; ++at) {
      const auto [p, q] = std::div(at / kPairs, kOrbitals);
      const auto [r, s] = std::div(at % kPairs, kOrbitals);
      std::complex<double>& sum = entries.emplace_back();
      for (const int both : block) {
        const std::vector<int>& first = spins.kinds[both / 2];
        const std::vector<int>& second = spins.kinds[both % 2];
        sum += element_of(bra, ket, {first[p], second[r], second[s], first[q]});
      }
    }
  }
  return entries;
}

struct Made {
  State state;
  Vector expected;
};

// In a sector of two spins, real or complex; in one of a single count; and in the full space, where
// the last has only a trace outside one sector.
std::vector<Made> states_of_each_kind(ConservingInputs& inputs, const Filling& spins, Options options) {
  std::vector<Made> made;
  for (const int kind : {0, 1, 2, 3, 4}) {
    Circuit circuit =
        inputs.circuit(kind < 2 || kind == 4 ? spins : Filling::of_chain(2 * kOrbitals, 3), 30, kind == 0);
    if (kind == 3) circuit.gate("h", {1}).gate("rx", {4}, {1});
    if (kind == 4) circuit.gate("rx", {4}, {1e-10});
    const std::vector<double> point = inputs.parameters();
    options.space = kind >= 3 ? Space::full : Space::sector;
    made.emplace_back(simulate(circuit, point, options), run_reference(circuit, point));
  }
  return made;
}

TEST_P(InSector, DensityMatricesAndOverlapsFollowTheirDefinition) {
  ConservingInputs inputs(2);
  for (const SpinOrder order : kOrders) {
    const Filling spins = Filling::of_spins(kOrbitals, order, 2, 1);
    std::vector<Made> states = states_of_each_kind(inputs, spins, options());
    for (auto& [bra, left] : states) {
      for (auto& [ket, right] : states) {
        const DensityMatrices summed = density_matrices(bra, ket, {.spin_order = order});
        EXPECT_LT(distance(entries_of(summed.one), one_body(left, right, spins, {{0, 1}})), tolerance());
        EXPECT_LT(distance(entries_of(summed.two), two_body(left, right, spins, {{0, 1, 2, 3}})),
                  tolerance());
        const DensityMatrices apart = density_matrices(bra, ket, {.spin_order = order, .by_spin = true});
        EXPECT_LT(distance(entries_of(apart.two), two_body(left, right, spins, {{0}, {1}, {3}})),
                  tolerance());
        const Array alone =
            density_matrices(bra, ket, {.spin_order = order, .by_spin = true, .two_body = false}).one;
        EXPECT_LT(distance(entries_of(alone), one_body(left, right, spins, {{0}, {1}})), tolerance());
        EXPECT_LT(std::abs(overlap(bra, ket) - overlap_of(left, right)), tolerance());
      }
    }
    EXPECT_EQ(states.front().state.space(), Space::sector);
  }
}

TEST_P(InSector, ACopyOfAStateGoesItsOwnWay) {
  ConservingInputs inputs(3);
  std::vector<std::uint64_t> all(1 << (2 * kOrbitals));
  std::iota(all.begin(), all.end(), 0);
  for (auto& [state, expected] :
       states_of_each_kind(inputs, Filling::of_spins(kOrbitals, SpinOrder::blocked, 2, 1), options())) {
    const State copy = state.copy();
    state.apply(Circuit(2).gate("swap", {0, 1}).gate("s", {0}));
    EXPECT_LT(distance(copy.amplitudes(all), expected), tolerance());
  }
}

// The determinants have their up electrons' creators on the left.
Vector coefficients_of(const Vector& state, const Filling& spins) {
  Vector coefficients;
  for (unsigned strings = 0; strings < 1U << (2 * kOrbitals); ++strings) {
    const std::array each = {strings >> kOrbitals, strings % (1U << kOrbitals)};
    if (std::popcount(each[0]) != spins.ones[0] || std::popcount(each[1]) != spins.ones[1]) continue;
    Vector determinant(state.size());
    determinant[0] = 1;
    for (int mode = (2 * kOrbitals) - 1; mode >= 0; --mode) {
      if (((each[mode / kOrbitals] >> (mode % kOrbitals)) & 1) != 0)
        annihilate_or_create(determinant, spins.kinds[mode / kOrbitals][mode % kOrbitals], true);
    }
    coefficients.push_back(overlap_of(determinant, state));
  }
  return coefficients;
}

TEST_P(InSector, CiVectorsGoBothWays) {
  ConservingInputs inputs(4);
  for (const SpinOrder order : kOrders) {
    for (const auto& [up, down] : {std::pair(2, 1), {1, 1}, {1, 3}, {3, 1}, {0, 2}}) {
      const Filling spins = Filling::of_spins(kOrbitals, order, up, down);
      const Circuit circuit = inputs.circuit(spins, 40, up == 1);
      const std::vector<double> point = inputs.parameters();
      const Vector expected = run_reference(circuit, point);
      for (const Options& where : {options(), in_sector()}) {
        const CiVector ci = to_ci(simulate(circuit, point, where), order);
        EXPECT_EQ(std::pair(ci.up, ci.down), std::pair(up, down));
        EXPECT_LT(distance(entries_of(ci.coefficients), coefficients_of(expected, spins)), tolerance());
        if (single()) continue;
        EXPECT_LT(distance(from_ci(ci, order, where).to_vector(), expected), tolerance());
      }
    }
  }
}

TEST(CiVectors, NeedADefiniteSpinAndTheirOwnShape) {
  const Circuit in_blocks = Circuit(4).gate("x", {0}).gate("x", {2}).excitation({0}, {1}, 1);
  EXPECT_EQ(guess_spin_order(simulate(in_blocks)), SpinOrder::blocked);
  EXPECT_EQ(guess_spin_order(simulate(Circuit(4).gate("x", {0}).gate("x", {1}))), SpinOrder::interleaved);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "definite number of each spin",
                         [&] { return to_ci(simulate(in_blocks), SpinOrder::interleaved); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "of shape (3, 3), not (2, 2)",
                         [] { return from_ci({3, 1, 1, Array::identity(2, DType::float64)}); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "norm",
                         [] { return from_ci({2, 1, 1, Array::identity(2, DType::float64)}); }));
}

TEST(Excitation, OfAnyRankFollowsItsDefinition) {
  const std::vector<int> from = {5, 0, 3};
  const std::vector<int> to = {1, 7, 4};
  Circuit circuit(8);
  for (int qubit = 0; qubit < 8; ++qubit) circuit.gate("u", {qubit}, {1.0 + qubit, 2.0 * qubit, 0});
  const Vector before = run_reference(circuit, {});
  Vector moved = before;
  for (const int mode : from) annihilate_or_create(moved, mode, false);
  for (auto mode = to.rbegin(); mode != to.rend(); ++mode) annihilate_or_create(moved, *mode, true);
  // The sine's part is T - T^, and T's image lies where that of T^ does not.
  const Vector after = run_reference(circuit.excitation(from, to, std::numbers::pi), {});
  EXPECT_GT(std::abs(overlap_of(moved, moved)), 1e-4);
  EXPECT_LT(std::abs(overlap_of(moved, after) - overlap_of(moved, moved)), 1e-14);
}

}  // namespace
}  // namespace ketwarp::test
