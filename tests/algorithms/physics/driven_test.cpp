#include <cmath>
#include <numeric>

#include <gmock/gmock.h>
#include <ketwarp/evolution.hpp>
#include <ketwarp/lanczos.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/sector/in_sector.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

PauliSum ring_of(int qubits, const char* letters) {
  PauliSum sum;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    for (const char letter : std::string_view(letters))
      sum.add(PauliString().set({qubit, letter}).set({(qubit + 1) % qubits, letter}), 1 + (0.1 * qubit));
  }
  return sum;
}

Circuit neel(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; qubit += 2) circuit.gate("x", {qubit});
  return circuit;
}

// In the frame that turns with the field, H is constant.
TEST_P(InSector, ARotatingFieldGivesRabisSolution) {
  constexpr double kFrequency = 3;
  const EvolutionOptions driven = {
      .drives = {{parse_pauli_sum("0.4 X0"), parse_time_function("cos(3 * t)")},
                 {parse_pauli_sum("0.4 Y0"), [](double t) { return std::sin(kFrequency * t); }},
                 {parse_pauli_sum("2"), parse_time_function("t^2 / 2")}}};
  for (const double time : {5.0, -2.0}) {
    State state(1, options());
    evolve(state, parse_pauli_sum("1.2 Z0 + 7"), time, driven);
    State expected(1);
    evolve(expected, parse_pauli_sum("-0.3 Z0 + 0.4 X0 + 7"), time, {.tolerance = 1e-14});
    expected.apply(Circuit(1).gate("rz", {0}, {kFrequency * time}).global_phase(-std::pow(time, 3) / 3));
    EXPECT_LT(distance(state.to_vector(), expected.to_vector()), single() ? 1e-4 : 1e-10);
  }
}

TEST_P(InSector, ABriefSquarePulseIsFoundInASector) {
  const PauliSum hopping = ring_of(8, "XY");
  const PauliSum kick = ring_of(8, "Z");
  const auto pulse = [](double t) { return t > 10.61 && t < 10.612 ? 200 : 0; };
  State state = simulate(neel(8), {}, in_sector());
  evolve(state, hopping, 1, {.drives = {{kick, pulse}}, .start_time = 10});
  EXPECT_EQ(state.space(), Space::sector);
  State expected = simulate(neel(8));
  const EvolutionOptions closely = {.tolerance = 1e-13};
  evolve(expected, hopping, 0.61, closely);
  evolve(expected, PauliSum(hopping).add(kick, 200), 0.002, closely);
  evolve(expected, hopping, 0.388, closely);
  EXPECT_LT(distance(state.to_vector(), expected.to_vector()), single() ? 1e-4 : 1e-10);
}

TEST_P(InSector, ImaginaryTimeWeighsEachLevel) {
  const PauliSum hamiltonian = ring_of(4, "XYZ").add(0.7, "X0").add(0.4, "Y1").add(1e4, "");
  std::vector<Eigenstate> levels = lowest_eigenstates(hamiltonian, {.count = 16, .tolerance = 1e-13});
  for (const double time : {0.3, -0.3, 200.0}) {
    Vector expected(16);
    for (Eigenstate& level : levels) {
      const Vector vector = level.state.to_vector();
      const std::complex<double> weight =
          std::conj(vector[5]) * std::exp(-time * (level.energy - levels[0].energy));
      for (std::size_t index = 0; index < 16; ++index) expected[index] += weight * vector[index];
    }
    const double norm = std::sqrt(std::transform_reduce(expected.begin(), expected.end(), 0.0, std::plus(),
                                                        [](auto z) { return std::norm(z); }));
    for (std::complex<double>& amplitude : expected) amplitude /= norm;
    for (const bool is_driven : {false, true}) {
      if (is_driven && time > 1) continue;
      State state = simulate(neel(4), {}, options());
      EvolutionOptions imaginary = {.imaginary = true};
      if (is_driven) imaginary.drives = {{hamiltonian, [&](double t) { return 2 * t / time; }}};
      evolve(state, is_driven ? PauliSum() : hamiltonian, time, imaginary);
      EXPECT_LT(distance(state.to_vector(), expected), single() ? 1e-4 : 1e-9) << time << " " << is_driven;
    }
  }
}

TEST_P(InSector, ASeriesFromAStateIsThatFromItsCircuit) {
  const PauliSum hamiltonian = ring_of(12, "XYZ");
  const TimeSeriesOptions cooling = {.observables = {hamiltonian}, .steps = 2, .imaginary = true};
  const TimeSeries cooled = evolve(neel(12), {}, hamiltonian, 20, cooling, in_sector());
  EXPECT_NEAR(cooled.expectations.back()[0], lowest_eigenstates(hamiltonian, {.electrons = 6})[0].energy,
              single() ? 1e-3 : 1e-8);

  // Qubit 12 is idle but for the drive.
  const Circuit start = Circuit(14).append(neel(4));
  const TimeSeriesOptions driven = {.steps = 3,
                                    .drives = {{parse_pauli_sum("X12"), parse_time_function("t")}}};
  State state = simulate(start, {}, options());
  const TimeSeries found = evolve(start, {}, ring_of(4, "XY"), 1.5, driven, options());
  EXPECT_NEAR(found.expectations.back()[12], std::cos(1.5 * 1.5), single() ? 1e-4 : 1e-9);
  EXPECT_THAT(follow(state, ring_of(4, "XY"), 1.5, driven).expectations.back(),
              testing::Pointwise(testing::DoubleNear(single() ? 1e-4 : 1e-9), found.expectations.back()));
}

TEST(Drives, RefuseWhatTheyCannotFollow) {
  State state(1);
  const auto drive_by = [&](std::function<double(double)> coefficient) {
    evolve(state, {}, 1, {.drives = {{parse_pauli_sum("X0"), std::move(coefficient)}}});
  };
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "nan at the time",
                         [&] { drive_by([](double t) { return t < 0.5 ? 0 : NAN; }); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "needs a coefficient", [&] { drive_by(nullptr); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "'2 t' is no formula of t",
                         [] { return parse_time_function("2 t"); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "Trotter",
                         [&] { return follow(state, {}, 1, {.trotter_order = 2, .imaginary = true}); }));
  EXPECT_EQ(parse_time_function("1 / 2")(3), 0.5);
  EXPECT_EQ(parse_time_function("-t - 1")(3), -4);
}

}  // namespace
}  // namespace ketwarp::test
