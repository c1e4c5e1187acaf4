// `run` with noise, dynamic circuits, and states in files.
#include <cmath>
#include <complex>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <ketwarp/npy.hpp>

#include "tests/cli/program.hpp"

namespace ketwarp::test {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

constexpr const char* kBell = "examples/bell.qasm";
constexpr const char* kTeleport = "examples/teleport.qasm";
constexpr const char* kNoise = "examples/noise.json";
constexpr const char* kHeader = "OPENQASM 3; include \"stdgates.inc\"; qubit[2] q; ";

Json result_of(Words arguments, const std::string& input = "") {
  arguments.insert(arguments.end(), {"--json", "--seed", "1"});
  const Outcome outcome = run_ketwarp(arguments, input);
  EXPECT_EQ(outcome.status, 0) << outcome;
  return Json::parse(outcome.out);
}

void expect_refused(const Words& arguments, const std::string& words, const std::string& input = "") {
  const Outcome outcome = run_ketwarp(arguments, input);
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr(words));
}

TEST(RunInShots, ADynamicCircuitGivesCountsAndMeans) {
  EXPECT_EQ(result_of({"run", kTeleport}).at("counts").size(), 8);
  const Json means = result_of({"run", kTeleport, "--observable", "X2", "--observable", "Z0"});
  EXPECT_FALSE(means.contains("counts"));
  EXPECT_NEAR(means.at("expectations").at(0), std::sin(1), 1e-12);
  EXPECT_NEAR(means.at("standard_errors").at(0), 0, 1e-12);
  EXPECT_NEAR(means.at("standard_errors").at(1), 1 / std::sqrt(1024), 1e-3);
  EXPECT_THAT(run_ketwarp({"run", kTeleport, "--observable", "Z0"}).out, HasSubstr("standard error"));
  EXPECT_EQ(result_of({"plan", kTeleport}).at("partial"), true);
}

TEST(RunInShots, WhatNeedsOneFinalStateIsRefused) {
  for (const std::string option : {"--amplitude", "--top", "--save-state"}) {
    expect_refused({"run", kTeleport, option, "1"}, "teleport.qasm:13:");
    expect_refused({"run", kBell, "--noise", kNoise, option, "1"}, option + " needs a single final state");
  }
  expect_refused({"gradient", kTeleport, "--observable", "Z0"}, "teleport.qasm:13:");
  expect_refused({"run", kTeleport, "--method", "density"}, "use trajectories");
  expect_refused({"run", kBell, "--noise", "-"}, "-:1:27: ", R"({"format": 1, "readout": [2, 0]})");
}

TEST(RunInShots, WhateverTouchesAMeasuredQubitLeavesItCollapsed) {
  for (const std::string touch :
       {"rz(0) q[0];", "crx(0) q[0], q[1];", "c[1] = measure q[0];", "c = measure q;"}) {
    const std::string program = std::string(kHeader) + "bit[2] c; h q[0]; c[0] = measure q[0]; " + touch;
    for (const std::string method : {"trajectories", "density"}) {
      EXPECT_NEAR(
          result_of({"run", "-", "--observable", "X0", "--method", method}, program).at("expectations").at(0),
          0, 1e-12)
          << touch;
    }
    expect_refused({"run", "-", "--amplitude", "0"}, "mid-circuit measurement of q[0]", program);
  }
}

TEST(RunInShots, AnIntegerInputMayBeAnAngle) {
  const std::string program = std::string(kHeader) + "input int n; bit[2] c; rx(n * pi) q[0]; c = measure q;";
  EXPECT_EQ(result_of({"run", "-", "--param", "n=3", "--shots", "9"}, program).at("counts"),
            Json({{"01", 9}}));
}

TEST(RunInShots, BitsThatTheProgramSetsAreInEveryKindOfKey) {
  const ScratchFolder folder;
  const std::string no_noise = folder.write("none.json", R"({"format": 1})");
  for (const auto& [body, key] : {std::pair{R"(bit[3] c = "100"; x q[0]; c[0] = measure q[0];)", "101"},
                                  {R"(bit[2] c; x q[0]; c = measure q; c = "10";)", "10"},
                                  {R"(bit[2] c; x q[0]; c = measure q; c = "00";)", "00"}}) {
    const std::string program = std::string(kHeader) + body;
    const Json wanted = {{key, 9}};
    EXPECT_EQ(result_of({"run", "-", "--shots", "9"}, program).at("counts"), wanted);
    EXPECT_EQ(result_of({"run", "-", "--shots", "9", "--noise", no_noise}, program).at("counts"), wanted);
    const Outcome converted = run_ketwarp({"convert", "-", "--to", "qasm3"}, program);
    EXPECT_EQ(result_of({"run", "-", "--shots", "9"}, converted.out).at("counts"), wanted);
    expect_refused({"convert", "-", "--to", "json"}, "an assignment to a register", program);
  }
}

TEST(RunInShots, ReadoutErrorChangesCountsAlone) {
  for (const std::string method : {"trajectories", "density"}) {
    const Json json = result_of(
        {"run", kBell, "--noise", "-", "--method", method, "--shots", "50", "--observable", "Z0 Z1"},
        R"({"format": 1, "readout": [{"p": [1, 1], "qubits": [0]}]})");
    EXPECT_EQ(json.at("counts").at("01").get<int>() + json.at("counts").at("10").get<int>(), 50);
    EXPECT_NEAR(json.at("expectations").at(0), 1, 1e-12);
  }
}

TEST(NoisyEnergies, VqeGradientAndSweepTakeANoiseModel) {
  // Depolarizing shrinks each expectation value of the qubit by 1 - p.
  const ScratchFolder folder;
  const std::string noise = folder.write(
      "noise.json", R"({"format": 1, "channels": [{"after": "ry", "kind": "depolarizing", "p": 0.2}]})");
  const std::string circuit = folder.write("ry.qasm", std::string(kHeader) + "input float t; ry(t) q[0];");
  const Words vqe = {"vqe", "--circuit", circuit, "--hamiltonian", "Z0", "--noise", noise};
  for (const std::string optimizer : {"lbfgs", "cobyla"}) {
    Words exact = vqe;
    exact.insert(exact.end(), {"--method", "density", "--optimizer", optimizer});
    EXPECT_NEAR(result_of(exact).at("energy"), -0.8, 1e-6);
  }
  const Json sampled = result_of(vqe);
  EXPECT_NEAR(sampled.at("energy"), -0.8, 5 * sampled.at("standard_error").get<double>());
  const Json gradient = result_of(
      {"gradient", circuit, "--observable", "Z0", "--param", "t=1", "--noise", noise, "--method", "density"});
  EXPECT_NEAR(gradient.at("gradient").at("t"), -0.8 * std::sin(1), 1e-12);
  const Json sweep =
      result_of({"sweep", circuit, "--observable", "Z0", "--points", "-", "--noise", noise}, "t\n0\n");
  EXPECT_NEAR(sweep.at("expectations").at(0).at(0), 0.8, 0.1);
  EXPECT_NEAR(sweep.at("standard_errors").at(0).at(0), 0.6 / 32, 0.005);
  const Json drawn = result_of({"gradient", circuit, "--observable", "Z0", "--param", "t=1", "--noise", noise,
                                "--gradient", "adjoint", "--shots", "40000"});
  EXPECT_NEAR(drawn.at("gradient").at("t"), -0.8 * std::sin(1), 0.02);
}

TEST(Includes, AreFoundOnTheIncludePath) {
  const ScratchFolder folder;
  static_cast<void>(folder.write("flip.inc", "gate flip a { x a; }"));
  const std::string program = std::string(kHeader) + R"(include "flip.inc"; flip q[1];)";
  expect_refused({"run", "-"}, "flip.inc", program);
  EXPECT_EQ(result_of({"run", "-", "--shots", "3", "--include-path", folder.path()}, program).at("counts"),
            Json({{"10", 3}}));
}

TEST(StateFiles, ASavedStateStartsAnotherRun) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/state.npy";
  const std::string header = kHeader;
  result_of({"run", "-", "--save-state", path}, header + "h q[1]; s q[1];");
  std::vector<std::complex<double>> saved(4);
  read_npy(path).copy_to_host(std::as_writable_bytes(std::span(saved)));
  EXPECT_NEAR(saved[2].imag(), std::sqrt(0.5), 1e-15);

  for (const std::string backend : {"cpu", "reference"}) {
    const Json undone =
        result_of({"run", "-", "--initial-state", path, "--backend", backend}, header + "s q[1]; h q[1];");
    EXPECT_NEAR(undone.at("probabilities").at("2"), 1, 1e-12);
  }
  EXPECT_EQ(result_of({"run", "-", "--initial-state", path}, header + "reset q[1];").at("counts"),
            Json({{"00", 1024}}));
  expect_refused({"run", kTeleport, "--initial-state", path},
                 "state.npy has shape (4), but a state of 3 qubits");
  write_npy(path, Array::zeros({4}, DType::float64));
  expect_refused({"run", kBell, "--initial-state", path}, "has norm 0");
  expect_refused({"run", kBell, "--save-state", folder.path() + "/missing/state.npy"}, "cannot write");
  const std::string circuit = folder.write("circuit.qasm", header);
  expect_refused({"run", circuit, "--save-state", circuit}, "name the same file");
  const std::string observable = folder.write("z.pauli", "Z0");
  expect_refused(
      {"run", circuit, "--observable", "X0", "--observable", observable, "--save-state", observable},
      "name the same file");
}

}  // namespace
}  // namespace ketwarp::test
