// What each command computes, read from its JSON.
#include <cmath>

#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kBell = "examples/bell.qasm";
constexpr const char* kRotation = "examples/rotation.qasm";
// Declared against the order of the alphabet; `idle` has no effect.
constexpr const char* kTwoAngles = R"(OPENQASM 3; include "stdgates.inc";
  input float θ; input float idle; input float a; qubit[2] q; ry(θ) q[0]; rx(2 * a) q[1];)";

Json ask(Words arguments, const std::string& input = "", int status = 0) {
  arguments.emplace_back("--json");
  const Outcome outcome = run_ketwarp(arguments, input);
  EXPECT_EQ(outcome.status, status) << outcome;
  Json json = Json::parse(outcome.out);
  EXPECT_EQ(json.at("format"), 1);
  EXPECT_TRUE(json.at("qubits").is_number_integer() && json.at("backend").is_string());
  EXPECT_GE(json.at("seconds"), 0);
  json.erase("seconds");
  return json;
}

class OnEachBackend : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (GetParam() == std::string("gpu")) KETWARP_NEEDS_GPU();
  }
  static Json ask_backend(Words arguments, const std::string& input = "") {
    arguments.insert(arguments.end(), {"--backend", GetParam()});
    Json json = ask(arguments, input);
    EXPECT_EQ(json.at("backend"), GetParam());
    return json;
  }
};
INSTANTIATE_TEST_SUITE_P(, OnEachBackend, ::testing::Values("cpu", "gpu", "reference"),
                         [](const auto& info) { return info.param; });

TEST_P(OnEachBackend, RunCombinesItsResults) {
  const Json json =
      ask_backend({"run", kBell, "--shots", "500", "--top", "100", "--amplitude", "3", "--amplitude", "03",
                   "--observable", "-0.5 Z0 Z1", "--observable=-X0 X1 + 3"});
  EXPECT_EQ(json.at("qubits"), 2);
  EXPECT_EQ(json.at("counts").at("00").get<int>() + json.at("counts").at("11").get<int>(), 500);
  EXPECT_EQ(json.at("probabilities").size(), 4U);
  EXPECT_NEAR(json.at("probabilities").at("3"), 0.5, 1e-15);
  EXPECT_NEAR(json.at("amplitudes").at("3").at(0), std::sqrt(0.5), 1e-15);
  EXPECT_NEAR(json.at("expectations").at(0), -0.5, 1e-14);
  EXPECT_NEAR(json.at("expectations").at(1), 2, 1e-14);
}

TEST_P(OnEachBackend, GradientListsEveryParameter) {
  const Json json = ask_backend({"gradient", "-", "--observable", "Z0 + Z1", "--param", "θ=0.3", "--param",
                                 "a=-.2", "--param", "idle=+1"},
                                kTwoAngles);
  EXPECT_NEAR(json.at("value"), std::cos(0.3) + std::cos(0.4), 1e-14);
  EXPECT_NEAR(json.at("gradient").at("θ"), -std::sin(0.3), 1e-14);
  EXPECT_NEAR(json.at("gradient").at("a"), 2 * std::sin(0.4), 1e-14);
  EXPECT_EQ(json.at("gradient").at("idle"), 0);
}

TEST_P(OnEachBackend, VerifyAgreesOnLih) {
  const Json json = ask_backend({"verify", "examples/lih.hea.qasm", "--params", "examples/lih.params.json",
                                 "--observable", "examples/lih.pauli"});
  EXPECT_LT(json.at("max_error"), 1e-12);
  EXPECT_LT(json.at("gradient_error"), 1e-12);
  EXPECT_NEAR(json.at("fidelity"), 1, 1e-12);
}

TEST_P(OnEachBackend, VqeOutputBindsALaterRun) {
  const Json found = ask_backend({"vqe", "--hamiltonian", "3 Z0 + 4 X0 X1", "--circuit", kRotation});
  EXPECT_EQ(found.at("converged"), true);
  EXPECT_NEAR(found.at("energy"), -5, 1e-9);
  EXPECT_LE(found.at("largest_derivative"), 1e-5);
  EXPECT_GT(found.at("evaluations"), found.at("iterations"));
  const Json again =
      ask_backend({"run", kRotation, "--params", "-", "--observable", "3 Z0 + 4 X0 X1"}, found.dump());
  EXPECT_NEAR(again.at("expectations").at(0), found.at("energy"), 1e-13);
}

TEST(Run, DefaultsToShotsIfTheCircuitMeasuresAndElseToItsLikeliestStates) {
  EXPECT_EQ(ask({"run", kBell}).at("shots"), 1024);
  const Json json = ask({"run", kRotation, "--param", "theta=1"});
  EXPECT_FALSE(json.contains("counts"));
  EXPECT_EQ(json.at("probabilities").size(), 2U);
}

TEST(Run, ADrawnSeedRepeatsTheRunOnAnyThreadCount) {
  const Json first = ask({"run", kBell, "--shots", "100000", "--threads", "1"});
  EXPECT_EQ(ask({"run", kBell, "--shots", "100000", "--threads", "3", "--seed", first.at("seed").dump()}),
            first);
}

TEST(Parameters, AListBindsInOrderOfDeclarationAndParamOverridesIt) {
  const ScratchFolder folder;
  const Json json = ask({"run", "-", "--params", folder.write("p", "[0.3, 0, 9]"), "--param", "a=1",
                         "--observable", "Z0", "--observable", "Z1"},
                        kTwoAngles);
  EXPECT_NEAR(json.at("expectations").at(0), std::cos(0.3), 1e-14);
  EXPECT_NEAR(json.at("expectations").at(1), std::cos(2.0), 1e-14);
}

TEST(Verify, ExitsWithOneBeyondTheTolerance) {
  Words arguments = {"verify", kRotation, "--param", "theta=1", "--precision", "single"};
  EXPECT_EQ(ask(arguments).at("agrees"), true);
  arguments.insert(arguments.end(), {"--tolerance", "1e-12"});
  EXPECT_GT(ask(arguments, "", 1).at("max_error"), 1e-12);
}

TEST(Vqe, StartsFromTheValuesGivenAndAdmitsWhenItStopsShort) {
  const Json json = ask({"vqe", "--hamiltonian", "Z0", "--circuit", kRotation, "--param",
                         "theta=0.1234567890123456", "--max-iterations", "0"});
  EXPECT_EQ(json.at("parameters").at("theta"), 0.1234567890123456);
  EXPECT_EQ(json.at("converged"), false);
  EXPECT_EQ(json.at("stop_reason"), "iteration_limit");
}

TEST(Vqe, ACircuitWithoutParametersGivesItsEnergy) {
  const Json json = ask({"vqe", "--hamiltonian", "-", "--circuit", kBell}, "2 Z0 Z1");
  EXPECT_NEAR(json.at("energy"), 2, 1e-14);
  EXPECT_EQ(json.at("parameters"), Json::object());
}

TEST(Plan, NeedsNeitherTheMemoryNorTheParameters) {
  const Json json = ask({"plan", "-", "--backend", "cpu"},
                        R"(OPENQASM 3; include "stdgates.inc"; input float a; qubit[44] q; rx(a) q;)");
  EXPECT_EQ(json.at("gates"), 44);
  EXPECT_GE(json.at("passes"), 1);
  EXPECT_GE(json.at("bytes"), std::uint64_t{16} << 44);
}

TEST(Devices, ListsTheCpuAndAGpuOrTheReason) {
  const Json json = ask({"devices"});
  const Json& cpu = json.at("devices").at(0);
  EXPECT_EQ(cpu.at("backend"), "cpu");
  EXPECT_EQ(cpu.at("qubits"), std::ilogb(cpu.at("free_bytes").get<double>() / 16));
  if (gpu_problem().empty()) {
    EXPECT_EQ(json.at("devices").at(1).at("backend"), "gpu");
  } else {
    EXPECT_EQ(json.at("problems").at(0), gpu_problem());
  }
}

}  // namespace
}  // namespace ketwarp::test
