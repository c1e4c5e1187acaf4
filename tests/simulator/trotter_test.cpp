#include <bit>
#include <cmath>
#include <complex>
#include <vector>

#include <ketwarp/state.hpp>
#include <ketwarp/trotter.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using test::fails_with;
using Amplitudes = std::vector<std::complex<double>>;
constexpr std::complex<double> kI(0, 1);

// result += factor * P * state
void add_product(Amplitudes& result, std::complex<double> factor, const MaskedTerm& string,
                 const Amplitudes& state) {
  for (int y = 0; y < std::popcount(string.x & string.z); ++y) factor *= kI;
  for (std::size_t i = 0; i < state.size(); ++i) {
    result[i ^ string.x] += (std::popcount(i & string.z) % 2 == 0 ? factor : -factor) * state[i];
  }
}

Amplitudes by_taylor_series(const PauliSum& hamiltonian, double time, Amplitudes state) {
  Amplitudes power = state;
  for (int order = 1; order < 40; ++order) {
    Amplitudes next(state.size());
    for (const MaskedTerm& term : hamiltonian.masks())
      add_product(next, -kI * (time * term.coefficient / order), term, power);
    power = next;
    add_product(state, 1, {}, power);
  }
  return state;
}

// The distance from the exact state, global phase included.
double error_of(const Circuit& circuit, const PauliSum& hamiltonian, double time,
                const std::vector<double>& parameters = {}) {
  State state(3, {.backend = Backend::reference});
  state.apply(Circuit(3).gate("h", {0}).gate("ry", {1}, {0.7}).gate("rx", {2}, {1.9}));
  const Amplitudes exact = by_taylor_series(hamiltonian, time, state.to_vector());
  state.apply(circuit, parameters);
  const Amplitudes found = state.to_vector();
  double squares = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) squares += std::norm(found[i] - exact[i]);
  return std::sqrt(squares);
}

TEST(Trotter, ConvergesAtItsOrder) {
  const PauliSum sum = parse_pauli_sum("0.9 X0 Y1 + 0.4 - 0.7 Z0 + 0.5 Y0 Z1 X2 + 0.3 Z1 Z2 - 0.6 Y2");
  for (const int order : {1, 2, 4}) {
    const auto error = [&](int steps) {
      return error_of(trotter_circuit(sum, -0.8, {.order = order, .steps = steps}), sum, -0.8);
    };
    EXPECT_NEAR(std::log2(error(16) / error(32)), order, 0.05);
  }
}

TEST(Trotter, IsExactForCommutingTermsAtAnyValueOfItsParameter) {
  const Expression time = 2 * Circuit(1).parameter("t");
  for (const char* text : {"1.5 + 0.3 X0 X1 - 0.8 Y0 Y1 + Z2", "0.7 Y1", "2", "0 Z0"}) {
    const PauliSum sum = parse_pauli_sum(text);
    for (const int order : {1, 2, 4}) {
      const Circuit circuit = trotter_circuit(sum, time, {.order = order, .steps = 3, .qubits = 3});
      EXPECT_EQ(circuit.qubits(), 3);
      EXPECT_LT(error_of(circuit, sum, 0.6, {0.3}), 1e-14) << text << " at order " << order;
    }
  }
}

TEST(Trotter, JoinsTheRotationsWhereSweepsMeet) {
  const Circuit circuit = trotter_circuit(parse_pauli_sum("X0 + Z0 Z1 + Y1"), 1, {.order = 2, .steps = 5});
  EXPECT_EQ(summarize(circuit, {.backend = Backend::cpu}).gates, 21U);
}

TEST(Trotter, RefusesWhatItCannotBuild) {
  const PauliSum sum = parse_pauli_sum("X0 + Z0");
  const ErrorKind invalid = ErrorKind::invalid_input;
  EXPECT_TRUE(fails_with(invalid, "not 3", [&] { return trotter_circuit(sum, 1, {.order = 3}); }));
  EXPECT_TRUE(fails_with(invalid, "at least 1 step", [&] { return trotter_circuit(sum, 1, {.steps = 0}); }));
  EXPECT_TRUE(fails_with(invalid, "finite", [&] { return trotter_circuit(sum, NAN); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "gates",
                         [&] { return trotter_circuit(sum, 1, {.steps = 2'000'000'000}); }));
}

}  // namespace
}  // namespace ketwarp
