// What each command computes, read from its JSON.
#include <cmath>

#include <gmock/gmock.h>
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

TEST_P(OnEachBackend, EveryCommandAgreesWithItselfInSinglePrecision) {
  if (GetParam() == std::string("reference")) GTEST_SKIP() << "the reference has no single precision";
  const auto on_lih = [](Words words) {
    words.insert(words.end(), {"examples/lih.hea.qasm", "--params", "examples/lih.params.json"});
    return words;
  };
  const auto on_samples = [](Words words) {
    words.insert(words.end(), {"examples/samples.csv", "examples/feature_map.qasm", "--param", "scale=1"});
    return words;
  };
  const std::vector<std::pair<Words, std::string>> results = {
      {on_lih({"run", "--observable", "examples/lih.pauli"}), "/expectations/0"},
      {on_lih({"gradient", "--observable", "examples/lih.pauli"}), "/gradient/t0"},
      {on_lih({"entropy", "--part", "0-5"}), "/schmidt/1"},
      {on_samples({"sweep", "--observable", "Z0", "--points"}), "/expectations/1/0"},
      {on_samples({"kernel", "--data"}), "/kernel/5/3"},
      {{"vqe", "--hamiltonian", "examples/lih.fcidump", "--ansatz", "uccsd"}, "/energy"},
      {{"qaoa", "examples/petersen.edges", "--depth", "1", "--seed", "1"}, "/expected_cut"},
      {{"exact", "--hamiltonian", "examples/lih.fcidump", "--seed", "1"}, "/energy"},
      {{"evolve", "--hamiltonian", "Z0 Z1 + X0 + X1", "--time", "5", "--observable", "Z0"},
       "/expectations/9/0"}};
  for (auto [arguments, place] : results) {
    const double exact = ask_backend(arguments).at(Json::json_pointer(place));
    arguments.insert(arguments.end(), {"--precision", "single"});
    const double single = ask_backend(arguments).at(Json::json_pointer(place));
    EXPECT_NEAR(single, exact, 1e-5) << arguments[0];
    EXPECT_NE(single, exact) << arguments[0];
  }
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

TEST(Plan, ShowsTheLightConesOfAnObservable) {
  const Json json = ask({"plan", "-", "--observable", "Z0 + Z50"},
                        R"(OPENQASM 3; include "stdgates.inc"; qubit[99] q; h q; ch q[49], q[50];)");
  EXPECT_EQ(json.at("parts"), 2);
  EXPECT_EQ(json.at("widest_qubits"), 2);
  EXPECT_EQ(json.at("widest"), "the light cone of Z50");
}

TEST(Plan, ShowsThePartsOfShots) {
  const std::string circuit = R"(OPENQASM 3; include "stdgates.inc"; qubit[98] q; bit[98] c;
      for int i in [0:2:96] cx q[i], q[i + 1]; h q[0]; c[0] = measure q[0]; if (c[0]) x q[2]; c = measure q;)";
  EXPECT_EQ(ask({"plan", "-"}, circuit).at("parts"), 1);
  const ScratchFolder folder;
  const std::string noise = folder.write(
      "noise.json",
      R"({"format": 1, "channels": [{"after": "cx", "kind": "two_qubit_depolarizing", "p": 0.1}]})");
  const Json json = ask({"plan", "-", "--noise", noise}, circuit);
  EXPECT_EQ(json.at("parts"), 48);
  EXPECT_EQ(json.at("widest_qubits"), 4);
  EXPECT_EQ(json.at("widest"), "the part around qubit 0");
}

TEST(Plan, NeedsNeitherTheMemoryNorTheParameters) {
  const Json json = ask({"plan", "-", "--backend", "cpu", "--space", "full"},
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

// cos(θ/2) |0000> + sin(θ/2) |0101>
constexpr const char* kOuterPair = R"(OPENQASM 3; include "stdgates.inc";
  input float θ; qubit[4] q; ry(θ) q[0]; cx q[0], q[2];)";

TEST_P(OnEachBackend, EntropyGivesTheSpectrumOfACut) {
  const double likely = std::pow(std::cos(0.5), 2);
  const double rare = 1 - likely;
  for (const char* method : {"svd", "gram"}) {
    const Json json = ask_backend({"entropy", "-", "--param", "θ=1", "--part", "2-3", "--method", method,
                                   "--renyi", "0", "--renyi", "2.0", "--renyi", "inf"},
                                  kOuterPair);
    EXPECT_EQ(json.at("method"), method);
    EXPECT_EQ(json.at("part"), Json({2, 3}));
    EXPECT_NEAR(json.at("entropy"), -(likely * std::log2(likely)) - (rare * std::log2(rare)), 1e-12);
    EXPECT_DOUBLE_EQ(json.at("renyi").at("0"), 1);
    EXPECT_NEAR(json.at("renyi").at("2"), -std::log2((likely * likely) + (rare * rare)), 1e-12);
    EXPECT_NEAR(json.at("renyi").at("inf"), -std::log2(likely), 1e-12);
    ASSERT_EQ(json.at("schmidt").size(), 4U);
    EXPECT_NEAR(json.at("schmidt").at(1), std::sin(0.5), 1e-14);
    EXPECT_LE(json.at("schmidt").at(2), json.at("resolution"));
  }
}

TEST_P(OnEachBackend, EntropyWithoutAPartVisitsEveryCut) {
  const Json cuts = ask_backend({"entropy", "-", "--param", "θ=1.5707963267948966"}, kOuterPair).at("cuts");
  ASSERT_EQ(cuts.size(), 3U);
  EXPECT_EQ(cuts.at(1).at("part"), Json({0, 1}));
  for (const int cut : {0, 1, 2}) EXPECT_NEAR(cuts.at(cut).at("entropy"), cut < 2 ? 1 : 0, 1e-12);
}

TEST_P(OnEachBackend, ExactFindsDegenerateLevels) {
  const Json json = ask_backend({"exact", "--hamiltonian", "X0 X1 + Y0 Y1 + Z0 Z1", "--count", "3"});
  EXPECT_NEAR(json.at("energy"), -3, 1e-12);
  EXPECT_LT(json.at("residual"), 1e-9);
  EXPECT_EQ(json.at("converged"), true);
  ASSERT_EQ(json.at("levels").size(), 3U);
  for (const int level : {1, 2}) EXPECT_NEAR(json.at("levels").at(level).at("energy"), 1, 1e-12);
}

TEST(Exact, TakesWidthAndElectronsFromTheFileUnlessToldOtherwise) {
  EXPECT_NEAR(ask({"exact", "--hamiltonian", "examples/h2.fcidump"}).at("energy"), -1.1372701746609035,
              1e-10);
  // Each electron in the first orbital gives -1, and the second orbital is in no term.
  const std::string file = "&FCI NORB=2, NELEC=1 /\n-1 1 1 0 0\n0 0 0 0 0\n";
  const Json own = ask({"exact", "--hamiltonian", "-"}, file);
  EXPECT_EQ(own.at("qubits"), 4);
  EXPECT_EQ(own.at("electrons"), 1);
  EXPECT_NEAR(own.at("energy"), -1, 1e-12);
  EXPECT_NEAR(ask({"exact", "--hamiltonian", "-", "--electrons", "0"}, file).at("energy"), 0, 1e-12);
  EXPECT_NEAR(ask({"exact", "--hamiltonian", "-", "--electrons", "any"}, file).at("energy"), -2, 1e-12);
}

TEST(Exact, SaysWhenItHasNotConverged) {
  const Outcome outcome =
      run_ketwarp({"exact", "--hamiltonian", "examples/lih.fcidump", "--max-products", "4", "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(Json::parse(outcome.out).at("converged"), false);
  EXPECT_TRUE(outcome.err.starts_with("ketwarp: warning: not converged")) << outcome;
}

TEST_P(OnEachBackend, EvolveReportsEachTime) {
  const Json json = ask_backend({"evolve", "--hamiltonian", "0.5 X0", "--time", "-3", "--steps", "4",
                                 "--observable", "Y0", "--observable", "1000 Z0 Z2"});
  EXPECT_EQ(json.at("qubits"), 3);
  EXPECT_EQ(json.at("times"), Json({-0.75, -1.5, -2.25, -3}));
  EXPECT_EQ(json.at("initial_expectations"), Json({0, 1000}));
  for (const int step : {0, 1, 2, 3}) {
    const double time = json.at("times").at(step);
    EXPECT_NEAR(json.at("expectations").at(step).at(0), -std::sin(time), 1e-9);
    EXPECT_NEAR(json.at("expectations").at(step).at(1), 1000 * std::cos(time), 1e-9);
  }
}

TEST_P(OnEachBackend, EvolveByTrotterStepsApproachesKrylovSteps) {
  const auto last_value = [](const Words& method) -> double {
    Words arguments = {
        "evolve",  "--hamiltonian", "Z0 Z1 + X0 + 0.7 Y1", "--time", "1", "--circuit", kRotation,
        "--param", "theta=0.4"};
    arguments.insert(arguments.end(), method.begin(), method.end());
    return ask_backend(arguments).at("expectations").back().at(1);
  };
  const double exact = last_value({});
  const double coarse = last_value({"--trotter", "2", "--trotter-steps", "25"});
  const double fine = last_value({"--trotter", "2", "--trotter-steps", "50", "--steps", "2"});
  EXPECT_NEAR((coarse - exact) / (fine - exact), 4, 0.05);
  EXPECT_NEAR(last_value({"--trotter", "4"}), exact, 1e-8);
}

TEST(WideCircuits, RunIfFewQubitsAreInUse) {
  const std::string pair = "qubit[127] q; h q[60]; cx q[60], q[126];";
  const Json values = ask({"run", "-", "--observable", "Z60 Z126", "--observable", "Z60 + X0"}, pair);
  EXPECT_EQ(values.at("qubits"), 127);
  EXPECT_NEAR(values.at("expectations")[0], 1, 1e-14);
  EXPECT_NEAR(values.at("expectations")[1], 0, 1e-14);
  EXPECT_EQ(ask({"run", "-"}, pair).at("counts").size(), 2);
  EXPECT_EQ(ask({"plan", "-"}, pair).at("active_qubits"), 2);
  EXPECT_NEAR(
      ask({"run", "-", "--top", "1"}, "qubit[127] q; x q[40];").at("probabilities").at("1099511627776"), 1,
      1e-14);
  const std::string turned = "input float t; qubit[127] q; ry(t) q[100];";
  EXPECT_NEAR(ask({"vqe", "--circuit", "-", "--hamiltonian", "3 Z100 Z120 + 4 X100"}, turned).at("energy"),
              -5, 1e-8);
}

TEST(Parameters, AListStandsForTheElementsOfAnArray) {
  const ScratchFolder folder;
  const std::string circuit = "input array[float, 2] t; qubit q; ry(t[0] + 2 * t[1]) q;";
  for (const Words& given :
       {Words{"--param", "t=[0.1, 0.2]"}, {"--params", folder.write("p", R"({"t": [0.1, 0.2]})")}}) {
    const Json json = ask({"run", "-", "--observable", "Z0", given[0], given[1]}, circuit);
    EXPECT_NEAR(json.at("expectations")[0], std::cos(0.5), 1e-14);
  }
  EXPECT_THAT(run_ketwarp({"run", "-", "--param", "t=[1,2]", "--param", "t[1]=3"}, circuit).err,
              ::testing::HasSubstr("t[1] is given more than once"));
}

}  // namespace
}  // namespace ketwarp::test
