#include "simulator/lowering/lower.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "circuits/model/gates/gate_table.hpp"
#include "simulator/spaces/reference/reference.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::detail {
namespace {

using State = std::vector<HostComplex>;
using test::fails_with;
using ::testing::ElementsAre;

constexpr double kPi = std::numbers::pi;

bool holds(const Controls& controls, std::uint64_t index) {
  return (index & controls.qubits()) == controls.ones;
}

// These two say what segment.hpp says, one basis state at a time.
void add_image(const FixedGate& gate, std::span<const double> /*angles*/, std::uint64_t index,
               HostComplex amplitude, State& out) {
  const std::size_t order = std::size_t{1} << gate.targets.size();
  for (std::size_t row = 0; row < order; ++row) {
    std::size_t column = 0;
    std::uint64_t image = index;
    for (std::size_t k = 0; k < gate.targets.size(); ++k) {
      const std::uint64_t bit = std::uint64_t{1} << gate.targets[k];
      if ((index & bit) != 0) column |= std::size_t{1} << k;
      image = ((row >> k) & 1U) != 0 ? image | bit : image & ~bit;
    }
    out[image] += gate.matrix.at((row * order) + column) * amplitude;
  }
}

void add_image(const PauliRotation& rotation, std::span<const double> angles, std::uint64_t index,
               HostComplex amplitude, State& out) {
  const double angle =
      rotation.angle.factor * (rotation.angle.is_constant() ? 1 : angles[rotation.angle.slot]);
  HostComplex phase = std::popcount(index & rotation.z) % 2 == 0 ? 1 : -1;
  for (int y = 0; y < std::popcount(rotation.x & rotation.z); ++y) phase *= HostComplex(0, 1);
  out[index] += std::cos(angle / 2) * amplitude;
  out[index ^ rotation.x] += HostComplex(0, -std::sin(angle / 2)) * phase * amplitude;
}

double distance_from_reference(const Circuit& circuit, const std::vector<double>& parameters) {
  State state(std::size_t{1} << circuit.qubits());
  Eigen::VectorXcd expected(state.size());
  for (int k = 0; k < expected.size(); ++k) expected[k] = state[k] = std::polar(1 / (1.0 + k), 0.37 * k * k);
  reference::apply(circuit, parameters, expected);

  LoweredCircuit lowered = lower(FlatCircuit(circuit));
  std::vector<double> angles(lowered.angles.size());
  lowered.angles.evaluate(parameters, angles);
  for (const Primitive& primitive : lowered.segment) {
    State out(state.size());
    const auto add_images = [&](const auto& step) {
      for (std::uint64_t index = 0; index < state.size(); ++index) {
        if (holds(step.controls, index)) {
          add_image(step, angles, index, state[index], out);
        } else {
          out[index] += state[index];
        }
      }
    };
    std::visit(add_images, primitive);
    state = std::move(out);
  }
  double sum = 0;
  for (int k = 0; k < expected.size(); ++k) sum += std::norm(expected[k] - state[k]);
  return std::sqrt(sum);
}

// Angle k is parameter k if bit k of `variable` is set, and otherwise the value that the parameter will get.
std::string call_text(const GateInfo& gate, std::string_view modifier, unsigned variable,
                      const std::vector<double>& values) {
  std::vector<std::string> angles;
  angles.reserve(gate.parameters.size());
  for (std::size_t k = 0; k < gate.parameters.size(); ++k) {
    angles.push_back(((variable >> k) & 1U) != 0 ? fmt::format("t{}", k) : fmt::format("{}", values[k]));
  }
  const std::vector<std::string> qubits = {"q[3]", "q[6]", "q[0]", "q[4]", "q[1]", "q[5]", "q[2]"};
  const std::size_t count = gate.qubits() + (modifier.starts_with("ctrl") ? 2 : 0);
  return fmt::format("{} {}({}) {};", modifier, gate.name, fmt::join(angles, ", "),
                     fmt::join(std::span(qubits).first(count), ", "));
}

Circuit with_parameters(std::string_view statements) {
  return parse_circuit(
      fmt::format("include \"stdgates.inc\"; input float t0; input float t1; input float t2; input float t3; "
                  "qubit[7] q; {}",
                  statements));
}

TEST(Lowering, PrimitivesOfEveryGateMatchItsMatrix) {
  for (const std::vector<double>& values :
       {std::vector{0.7, -1.9, 2.3, 4.1}, std::vector{kPi, 0.0, 2 * kPi, 1e-300}}) {
    for (const GateInfo& gate : gate_table()) {
      for (unsigned variable = 0; variable < 1U << gate.parameters.size(); ++variable) {
        for (const char* modifier : {"", "inv @", "ctrl @ negctrl @", "ctrl(2) @ pow(-3) @"}) {
          const std::string text = call_text(gate, modifier, variable, values);
          EXPECT_LT(distance_from_reference(with_parameters(text), values), 1e-14) << text;
        }
      }
    }
  }
}

TEST(Lowering, GatesThatOpenQasm3HidesOrLacksMatchToo) {
  Circuit circuit(9);
  const Expression t = circuit.parameter("t");
  circuit.gate("u2", {4}, {t, 2 * t}, {.inverse = true})
      .pauli_rotation("XYIZYYXZ", {8, 0, 1, 2, 3, 4, 5, 6}, t * t, {.negative_controls = {7}})
      .pauli_rotation("YX", {1, 7}, 0.4, {.inverse = true})
      .pauli_rotation("I", {1}, t, {.controls = {2}})
      .unitary({5, 2}, {0, 0, 0, {0, 1}, 1, 0, 0, 0, 0, 0.6, 0.8, 0, 0, -0.8, 0.6, 0}, {.inverse = true})
      .gate("iswap", {0, 3}, {}, {.controls = {1}, .power = t});
  EXPECT_LT(distance_from_reference(circuit, {0.9}), 1e-14);
}

TEST(Lowering, KeepsControlsApartAndEntriesExact) {
  const LoweredCircuit lowered = lower(FlatCircuit(
      with_parameters("reset q[2]; negctrl @ cx q[5], q[1], q[0]; swap q[3], q[2]; pow(5) @ y q[0];")));
  ASSERT_EQ(lowered.segment.size(), 3U);
  const auto& flip = std::get<FixedGate>(lowered.segment[0]);
  EXPECT_THAT(flip.targets, ElementsAre(0));
  EXPECT_EQ(flip.matrix, State({0, 1, 1, 0}));
  EXPECT_EQ(flip.controls.ones, 2U);
  EXPECT_EQ(flip.controls.zeros, 32U);
  EXPECT_EQ(std::get<FixedGate>(lowered.segment[1]).matrix,
            State({1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1}));
  EXPECT_EQ(std::get<FixedGate>(lowered.segment[2]).matrix, State({0, {0, -1}, {0, 1}, 0}));
  EXPECT_EQ(lowered.reset_qubits, 4U);
}

TEST(Lowering, MultiplesOfOneExpressionShareASlot) {
  const LoweredCircuit lowered = lower(FlatCircuit(
      with_parameters("gate g(a) x { ry(a / 2) x; } g(-3 * (t0 + t1)) q[0:1]; p(t0 + t1) q[2]; u(t0 + "
                      "t1, 0, 0) q[3]; pow(1000000000) @ g(t0 + t1) q[0];")));
  EXPECT_EQ(lowered.gate_count, 5U);
  EXPECT_EQ(lowered.angles.size(), 1U);
  EXPECT_EQ(lowered.angles.parameter_count(), 4U);
  std::vector<double> factors;
  for (const Primitive& primitive : lowered.segment)
    factors.push_back(std::get<PauliRotation>(primitive).angle.factor);
  EXPECT_THAT(factors, ElementsAre(-1.5, -1.5, -2, 1, 5e8));
}

TEST(Lowering, RefusesMoreQubitsThanAMaskHolds) {
  EXPECT_TRUE(
      fails_with(ErrorKind::out_of_memory, "100 qubits", [] { return lower(FlatCircuit(Circuit(100))); }));
}

TEST(AngleProgram, PullsBackThroughEveryFunction) {
  for (const char* expression :
       {"sin(t0) * cos(t1) - tan(t0 / t1)", "arcsin(t0) + arccos(t0 * t2) * arctan(t1)",
        "exp(-t0) / log(t1) + sqrt(t1)", "t1 ** t0 + t2 ** 3 + 2 ** t2",
        "abs(t2) * floor(t1) * ceiling(t0) + mod(t1 * 3, t0)", "t0 * t0"}) {
    AngleProgram program =
        lower(FlatCircuit(with_parameters(fmt::format("rx({}) q[0];", expression)))).angles;
    const auto angle_at = [&](const std::vector<double>& point) {
      double angle = 0;
      program.evaluate(point, {&angle, 1});
      return angle;
    };
    const std::vector<double> point = {0.4, 1.7, -0.6, 5};
    std::vector<double> gradient(4, 99);
    angle_at(point);
    program.pull_back(std::vector{2.0}, gradient);
    for (std::size_t k = 0; k < point.size(); ++k) {
      std::vector<double> above = point;
      std::vector<double> below = point;
      above[k] += 1e-6;
      below[k] -= 1e-6;
      EXPECT_NEAR(gradient[k], (angle_at(above) - angle_at(below)) / 1e-6, 1e-7)
          << expression << " by t" << k;
    }
  }
}

TEST(AngleProgram, NamesWhatIsNotFinite) {
  AngleProgram program =
      lower(
          FlatCircuit(with_parameters(
              "gate idle(a) x { } idle(1 / t3) q[0];\nrx(1 / t0) q[0]; rx(sqrt(t1)) q[0]; rx(4 * t2) q[0];")))
          .angles;
  std::vector<double> angles(program.size());
  const auto refuses = [&](const std::vector<double>& point, std::string_view words) {
    return fails_with(ErrorKind::invalid_input, words, [&] { program.evaluate(point, angles); });
  };
  EXPECT_TRUE(refuses({1}, "4 parameters (t0, t1, t2, t3)"));
  EXPECT_TRUE(refuses({1, 1, 1, NAN}, "'t3' must be finite"));
  EXPECT_TRUE(refuses({0, 1, 1, 1}, ":2:6: the angle (1 / t0) divides by zero at t0 = 0"));
  EXPECT_TRUE(refuses({1, -1, 1, 1}, "sqrt(t1) is not finite at t1 = -1"));
  EXPECT_TRUE(refuses({1, 1, 1e308, 1}, "t2 times 4 is not finite"));

  std::vector<double> gradient(4);
  program.evaluate(std::vector{1.0, 0.0, 1.0, 0.0}, angles);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "'t1' is not finite",
                         [&] { program.pull_back(angles, gradient); }));
}

}  // namespace
}  // namespace ketwarp::detail
