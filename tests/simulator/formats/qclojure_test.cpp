// States are written as QClojure writes them: qubit 0 is the leftmost bit.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "simulator/spaces/reference/reference.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using namespace std::complex_literals;
using test::fails_with;
using Amplitudes = std::map<int, std::complex<double>>;

std::string operation(std::string_view type, std::string_view parameters) {
  if (parameters.empty()) return fmt::format(R"({{"operation-type": "{}"}})", type);
  return fmt::format(R"({{"operation-type": "{}", "operation-params": {{{}}}}})", type, parameters);
}

Circuit three_qubits(std::string_view operations) {
  return parse_circuit(fmt::format(R"({{"operations": [{}], "num-qubits": 3, "name": null, "description": "d",
                                       "metadata": {{"any": [1]}}, "format-version": "1.0"}})",
                                   operations),
                       "f");
}

void expect_image(std::initializer_list<std::string_view> types, std::string_view parameters, int from,
                  const Amplitudes& image) {
  for (const std::string_view type : types) {
    Eigen::VectorXcd state = Eigen::VectorXcd::Unit(8, from);
    reference::apply(three_qubits(operation(type, parameters)), {}, state);
    for (const auto& [index, amplitude] : image) state[index] -= amplitude;
    EXPECT_LT(state.norm(), 1e-14) << type << " on " << from;
  }
}

// Every angle is 0.6.
struct QClojure : ::testing::Test {
  const double c = std::cos(0.3);
  const double s = std::sin(0.3);
  const double r = std::sqrt(0.5);
  const std::complex<double> phase = std::polar(1.0, 0.6);
};

TEST_F(QClojure, GatesOnOneQubit) {
  const std::string_view fixed = R"("target": 0)";
  expect_image({"i", "id"}, fixed, 0b100, {{0b100, 1}});
  expect_image({"x", "not", "bit-flip"}, fixed, 0b001, {{0b101, 1}});
  expect_image({"y"}, fixed, 0b000, {{0b100, 1i}});
  expect_image({"z", "phase-flip"}, fixed, 0b100, {{0b100, -1}});
  expect_image({"h"}, fixed, 0b100, {{0b000, r}, {0b100, -r}});
  expect_image({"s"}, fixed, 0b100, {{0b100, 1i}});
  expect_image({"s-dag", "sdg", "si"}, fixed, 0b100, {{0b100, -1i}});
  expect_image({"t"}, fixed, 0b100, {{0b100, {r, r}}});
  expect_image({"t-dag", "tdg", "ti"}, fixed, 0b100, {{0b100, {r, -r}}});
  const std::string_view turned = R"("target": 2, "angle": 0.6)";
  expect_image({"rx"}, turned, 0b000, {{0b000, c}, {0b001, -1i * s}});
  expect_image({"ry"}, turned, 0b000, {{0b000, c}, {0b001, s}});
  expect_image({"rz"}, turned, 0b000, {{0b000, {c, -s}}});
  expect_image({"phase", "p", "u1", "phaseshift"}, turned, 0b001, {{0b001, phase}});
}

TEST_F(QClojure, GatesOnSeveralQubits) {
  const std::string_view fixed = R"("control": 0, "target": 1)";
  const std::string_view turned = R"("control": 0, "target": 1, "angle": 0.6)";
  expect_image({"cnot", "cx", "cy", "cz", "rydberg-cz"}, fixed, 0b011, {{0b011, 1}});
  expect_image({"crx", "cry", "crz", "rydberg-cphase"}, turned, 0b011, {{0b011, 1}});
  expect_image({"cnot", "cx"}, fixed, 0b100, {{0b110, 1}});
  expect_image({"cy"}, fixed, 0b100, {{0b110, 1i}});
  expect_image({"cz", "rydberg-cz"}, fixed, 0b110, {{0b110, -1}});
  expect_image({"crx"}, turned, 0b100, {{0b100, c}, {0b110, -1i * s}});
  expect_image({"cry"}, turned, 0b100, {{0b100, c}, {0b110, s}});
  expect_image({"crz"}, turned, 0b110, {{0b110, {c, s}}});
  expect_image({"rydberg-cphase"}, turned, 0b110, {{0b110, phase}});
  expect_image({"swap"}, R"("qubit1": 0, "qubit2": 1)", 0b100, {{0b010, 1}});
  expect_image({"iswap"}, R"("qubit1": 0, "qubit2": 1)", 0b101, {{0b011, 1i}});
  expect_image({"toffoli", "ccx", "ccnot"}, R"("control1": 0, "control2": 1, "target": 2)", 0b110,
               {{0b111, 1}});
  expect_image({"fredkin", "cswap"}, R"("control": 0, "target1": 1, "target2": 2)", 0b110, {{0b101, 1}});
  for (int from = 0; from < 8; ++from) {
    const bool has_one = from >= 0b010 && from < 0b110;
    expect_image({"rydberg-blockade"}, R"("qubit-indices": [0, 1], "angle": 0.6)", from,
                 {{from, has_one ? phase : 1}});
  }
}

TEST_F(QClojure, GlobalGates) {
  const auto product = [](std::complex<double> zero, std::complex<double> one) {
    Amplitudes state;
    for (const int index : {0, 1, 2, 3, 4, 5, 6, 7})
      state[index] = (index % 2 == 1 ? one : zero) * (index % 4 > 1 ? one : zero) * (index > 3 ? one : zero);
    return state;
  };
  expect_image({"global-h"}, "", 0, product(r, r));
  expect_image({"global-x"}, "", 0, product(0, -1i));
  expect_image({"global-y"}, "", 0, product(0, 1));
  expect_image({"global-z"}, "", 0, product(-1i, 0));
  expect_image({"global-rx"}, R"("angle": 0.6)", 0, product(c, -1i * s));
  expect_image({"global-ry"}, R"("angle": 0.6)", 0, product(c, s));
  expect_image({"global-rz"}, R"("angle": 0.6)", 0, product({c, -s}, 0));
}

TEST_F(QClojure, QubitZeroIsMeasuredIntoTheLeftmostBit) {
  const Circuit circuit = three_qubits(operation("measure", R"("measurement-qubits": [0, 1])"));
  EXPECT_EQ(circuit.classical_registers().at(0).size, 3);
  EXPECT_THAT(final_measurements(circuit), ::testing::ElementsAre(Measurement{1, 1}, Measurement{2, 2}));
}

TEST_F(QClojure, AnAngleMayNameAParameter) {
  const auto turns = [](std::string_view first, std::string_view second) {
    return three_qubits(fmt::format(
        "{}, {}, {}", operation("global-ry", fmt::format(R"("angle": {})", first)),
        operation("rydberg-blockade", fmt::format(R"("qubit-indices": [0, 1], "angle": {})", second)),
        operation("rx", fmt::format(R"("target": 2, "angle": {})", first))));
  };
  const Circuit named = turns(R"("t_1")", R"("a")");
  EXPECT_THAT(named.parameter_names(), ::testing::ElementsAre("t_1", "a"));
  EXPECT_LT(
      (reference::simulate(named, std::vector{0.6, 0.2}) - reference::simulate(turns("0.6", "0.2"))).norm(),
      1e-14);
  for (const char* wrong : {R"("0.5")", R"("pi")", R"("t / 2")", R"("")"})
    EXPECT_TRUE(
        fails_with(ErrorKind::invalid_input, "a parameter's name", [&] { return turns(wrong, "1"); }));
}

TEST_F(QClojure, MessagesUseTheNumbersOfTheFile) {
  const auto refuses = [](std::string_view type, std::string_view parameters, std::string_view words) {
    return fails_with(ErrorKind::invalid_input, words,
                      [&] { return three_qubits(operation(type, parameters)); });
  };
  EXPECT_TRUE(refuses("x", R"("target": 3)", "f:1:72: qubit 3 of 'x' is out of range"));
  EXPECT_TRUE(refuses("cnot", R"("control": 0, "target": 0)", "qubit 0 is given twice"));
  EXPECT_TRUE(refuses("rx", R"("target": 0)", "\"angle\""));
  EXPECT_TRUE(refuses("x", R"("target": 0, "control": 1)", "unknown key 'control'"));
  EXPECT_TRUE(refuses("global-x", R"("angle": 1)", "unknown key 'angle'"));
  EXPECT_TRUE(refuses("tofoli", "", "did you mean 'toffoli'"));
  EXPECT_TRUE(refuses("", "", "unknown QClojure operation"));
  EXPECT_TRUE(refuses("measure", R"("measurement-qubits": [])", "at least 1 qubit"));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "a QClojure state",
                         [] { return parse_circuit(R"({"state-vector": [], "num-qubits": 1})"); }));
}

}  // namespace
}  // namespace ketwarp
