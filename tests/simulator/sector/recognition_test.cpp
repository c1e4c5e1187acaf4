#include <array>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/convert.hpp>
#include <ketwarp/minimize.hpp>
#include <ketwarp/trotter.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/sector/in_sector.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using testing::HasSubstr;

Circuit program(std::string_view body) {
  return parse_circuit(fmt::format(
      "OPENQASM 3; include \"stdgates.inc\"; input float a; input float b; qubit[6] q; x q[0]; x q[3]; {}",
      body));
}

constexpr std::array kPoint = {0.7, -1.9};
const PauliSum kObservable = parse_pauli_sum("0.3 X0 X1 + 0.2 Y0 X1 Z3 - 0.4 Z2 + 0.1 X0 Y1 X2 X3");

// As Qiskit exports it, and so ffsim's circuits.
constexpr const char* kDefinedHop = R"(gate hop(t, f) u, v {
  rz(f) u; rz(-pi/2) v; sx v; rz(pi/2) v; s u; cx v, u; ry(-t/2) v; ry(-t/2) u; cx v, u; sdg u; rz(-pi/2) v; inv @ sx v;
  rz(pi/2) v; rz(-f) u; })";

TEST_P(InSector, GatesThatConserveOnlyTogether) {
  for (const std::string& body : std::vector<std::string>{
           std::string(kDefinedHop) + "hop(0.3, 1.1) q[0], q[1]; hop(a, b) q[1], q[2]; hop(pi, a) q[3], "
                                      "q[1]; hop(b, 0.2) q[2], q[4];",
           "rxx(a) q[0], q[1]; rxx(b) q[2], q[3]; ryy(b) q[2], q[3]; ryy(a) q[0], q[1];",
           ("rxx(pi/2) q[0], q[1]; ryy(pi/2) q[0], q[1]; h q[2]; h q[1]; rzz(a) q[1], q[2]; h q[1]; h q[2]; "
            "ryy(a) q[1], q[2];"),
           "cx q[0], q[1]; cx q[1], q[0]; cx q[0], q[1]; xy(a) q[1], q[2];",
           "xy(a) q[0], q[1]; x q[1]; cp(b) q[1], q[3]; t q[1]; x q[1]; xy(b) q[0], q[1];",
           ("xy(a) q[0], q[1]; U(0.3, 0.4, 0.5) q[0]; cz q[1], q[2]; inv @ U(0.3, 0.4, 0.5) q[0]; xy(b) "
            "q[0], "
            "q[2];"),
           "rx(pi) q[2]; s q[4]; y q[4]; t q[4]; x q[4]; sx q[5]; inv @ sx q[5]; xy(a) q[2], q[1];",
           "ctrl @ xx_plus_yy(a, b) q[3], q[0], q[1];"}) {
    SCOPED_TRACE(body);
    expect_reference_results(program(body), kPoint, {kObservable});
  }
}

TEST_P(InSector, ExportedAndTrotterisedExcitations) {
  const Circuit ansatz = uccsd(8, 4);
  const std::vector<double> point = random_angles(ansatz.parameter_names().size(), 1);
  const Circuit exported = parse_circuit(write_circuit(ansatz, CircuitFormat::openqasm3).text);
  expect_reference_results(exported, point, {kObservable});
  EXPECT_EQ(summarize(exported, in_sector()).space_note, "2 + 2 of 8 qubits at 1; real amplitudes");

  Circuit quench = program("");
  quench.append(trotter_circuit(parse_pauli_sum("X0 X1 + Y0 Y1 + 0.5 Z0 Z1 + 2 + X1 Z2 Y3 - Y1 Z2 X3"),
                                quench.parameter("a"), {.order = 4, .steps = 2}));
  expect_reference_results(quench, kPoint, {kObservable});
}

TEST(SectorChoice, NamesTheFirstGateThatRulesItOut) {
  for (const auto& [body, gate] :
       {std::pair("xy(a) q[0], q[1]; h q[2]; h q[4];", "gate 4 (h on qubit 2)"),
        {"xy(a) q[0], q[1]; x q[1];", "gate 4 (x on qubit 1)"},
        {"cx q[0], q[1];", "gate 3 (cx on qubits 0, 1)"},
        {"xx_minus_yy(a, 0) q[1], q[2];", "gate 3 (xx_minus_yy on qubits 1, 2)"},
        {"rxx(a) q[0], q[1]; ryy(b) q[0], q[1];", "gate 3 (rxx on qubits 0, 1)"},
        {"rxx(a) q[0], q[1]; ryy(1.000000001 * a) q[0], q[1];", "gate 3"},
        {"rxx(a) q[0], q[1]; rz(b) q[0]; ryy(a) q[0], q[1];", "gate 3"},
        {"rxx(a) q[0], q[1]; rxx(a) q[1], q[2]; ryy(a) q[0], q[1]; ryy(a) q[1], q[2];", "gate 3"},
        {"rx(1e-9) q[1];", "gate 3 (rx on qubit 1)"},
        {"rx(1e-20 * a) q[1];", "gate 3 (rx on qubit 1)"}}) {
    EXPECT_TRUE(fails_with(ErrorKind::unsupported, gate, [body = body] {
      return simulate(program(body), kPoint, {.space = Space::sector});
    })) << body;
  }
}

// Most of these conserve nothing. Whatever is taken for conserving must be so.
TEST(SectorChoice, NoCircuitIsMistakenForConserving) {
  std::mt19937 random(1);
  const std::vector<std::string> gates = {"h q[{0}];",
                                          "s q[{0}];",
                                          "x q[{0}];",
                                          "sx q[{0}];",
                                          "t q[{0}];",
                                          "cx q[{0}], q[{1}];",
                                          "cz q[{0}], q[{1}];",
                                          "swap q[{0}], q[{1}];",
                                          "ry(pi/2) q[{0}];",
                                          "rz(a) q[{0}];",
                                          "xy(b) q[{0}], q[{1}];",
                                          "rxx(a) q[{0}], q[{1}];",
                                          "ryy(a) q[{0}], q[{1}];",
                                          "cry(b) q[{0}], q[{1}];"};
  const auto draw = [&] {
    const auto first = random() % 3;
    return fmt::format(fmt::runtime(gates[random() % gates.size()]), first, (first + 1 + (random() % 2)) % 3);
  };
  int recognised = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string body = draw();
    for (int depth = trial % 4; depth > 0; --depth) {
      const std::string outer = draw();
      body = outer + body + (random() % 4 == 0 ? draw() : "inv @ " + outer);
    }
    const Circuit circuit =
        program("xy(1) q[0], q[1]; xy(2) q[1], q[2]; xy(a) q[2], q[3];" + body + "xy(1) q[0], q[2];");
    try {
      State state = simulate(circuit, kPoint, {.backend = Backend::cpu, .space = Space::sector});
      ++recognised;
      ASSERT_LT(distance(state.to_vector(), run_reference(circuit, kPoint)), 1e-12) << body;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::unsupported) << body;
    }
  }
  EXPECT_GT(recognised, 500);
}

TEST(SectorChoice, TakesASectorWhereItIsCheaper) {
  const Options cpu = {.backend = Backend::cpu};
  const PlanSummary molecule = summarize(uccsd(28, 14), cpu);
  EXPECT_EQ(molecule.space, Space::sector);
  EXPECT_EQ(molecule.amplitudes, 3432 * 3432);
  EXPECT_LT(molecule.bytes, 1.15 * 8 * 3432 * 3432);
  EXPECT_EQ(summarize(uccsd(4, 2), cpu).space, Space::full);
  EXPECT_EQ(summarize(uccsd(16, 8), {.backend = Backend::cpu, .space = Space::full}).space, Space::full);
  EXPECT_THAT(summarize(hardware_efficient(12, 1), cpu).space_note, HasSubstr("gate 1 (ry on qubit 0)"));
  EXPECT_THAT(summarize(uccsd(16, 8), cpu, {.ranks = 2}).space_note, HasSubstr("cannot be spread"));
}

TEST(SectorChoice, NeverFallsBackIfAskedFor) {
  const Options sector = {.space = Space::sector};
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "needs the full state",
                         [&] { return Objective(uccsd(4, 2), kObservable, sector, {.shots = 10}); }));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "reference back end",
                         [] { return State(4, {.backend = Backend::reference, .space = Space::sector}); }));
  State state(6, sector);
  state.apply(program("xy(a) q[0], q[1];"), kPoint);
  EXPECT_TRUE(
      fails_with(ErrorKind::unsupported, "gate 1 (x on qubit 0)", [&] { state.apply(program(""), kPoint); }));
  EXPECT_EQ(state.space(), Space::sector);
}

}  // namespace

}  // namespace ketwarp::test
