// The commands that take a table, and how its columns find their parameters.
#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// <Z0> = cos(theta) and <Z1> = cos(2 alpha). They are declared against the order of the alphabet.
constexpr const char* kCircuit = R"(OPENQASM 3; include "stdgates.inc";
  input float theta; input float alpha; qubit[2] q; ry(theta) q[0]; rx(2 * alpha) q[1];)";

class Tables : public ::testing::Test {
 protected:
  // The table comes from standard input.
  Outcome run(Words command, const Words& options, const std::string& table) const {
    command.insert(command.begin() + 1, folder_.write("circuit.qasm", kCircuit));
    command.insert(command.end(), options.begin(), options.end());
    return run_ketwarp(command, table);
  }
  Outcome sweep(const std::string& table, const Words& options = {}) const {
    return run({"sweep", "--observable", "Z0", "--observable", "Z1", "--points", "-"}, options, table);
  }
  static Json json_of(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome;
    return Json::parse(outcome.out);
  }

  // The table's one row has theta = 0.5 and alpha = -1.5. Returns the warnings.
  std::string warnings_of_binding(const std::string& table, Words options = {}) const {
    options.emplace_back("--json");
    const Outcome outcome = sweep(table, options);
    const Json values = json_of(outcome).at("expectations");
    EXPECT_EQ(values.size(), 1U) << table;
    EXPECT_NEAR(values.at(0).at(0), std::cos(0.5), 1e-14) << table;
    EXPECT_NEAR(values.at(0).at(1), std::cos(3), 1e-14) << table;
    return outcome.err;
  }

  void expect_refusal(const std::string& table, const Words& options, const std::string& start) const {
    const Outcome outcome = sweep(table, options);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, StartsWith(start));
  }

  ScratchFolder folder_;
};

TEST_F(Tables, ColumnsBindByNameOrElseInOrder) {
  EXPECT_EQ(warnings_of_binding("alpha,theta\n-1.5,0.5\n"), "");
  EXPECT_EQ(warnings_of_binding("id;Alpha;THETA\r\n7;−1,5;0,5\r\n"), "");
  EXPECT_EQ(warnings_of_binding("0.5,cat,-1.5\n"), "");
  EXPECT_EQ(warnings_of_binding("9,0.5,-1.5\n", {"--label", "1"}), "");
  EXPECT_EQ(warnings_of_binding("alpha,theta\n0.5,-1.5\n", {"--in-order"}), "");
  EXPECT_THAT(warnings_of_binding(",x,y\n0,0.5,-1.5\n"), HasSubstr("x, y bind theta, alpha, in that order"));
}

TEST_F(Tables, AnIdBindsNoParameterUnasked) {
  EXPECT_THAT(warnings_of_binding("id,x,y\n1,0.5,-1.5\n"), HasSubstr("x, y bind theta, alpha"));
  expect_refusal("id,x\n1,0.5\n", {}, "-:1:1: the header names no parameter, and the table has 1 column");
  EXPECT_EQ(warnings_of_binding("id,x\n0.5,-1.5\n", {"--in-order"}), "");
}

TEST_F(Tables, AnAccentMayBeTypedEitherWay) {
  const std::string circuit =
      folder_.write("accent.qasm", "input float \u00E9; input float b; qubit q; U(\u00E9, b, 0) q;");
  const Outcome outcome =
      run_ketwarp({"sweep", circuit, "--observable", "Z0", "--points", "-", "--json"}, "b,e\u0301\n2,0.5\n");
  EXPECT_NEAR(json_of(outcome).at("expectations").at(0).at(0), std::cos(0.5), 1e-14);
}

TEST_F(Tables, OptionsSupplyWhatHasNoColumn) {
  // In UTF-16, as PowerShell redirects output.
  std::string wide = "\xFF\xFE";
  for (const char c : std::string_view(R"({"theta": 0.5, "alpha": 9})")) wide += {c, '\0'};
  EXPECT_EQ(warnings_of_binding("alpha\n-1.5\n", {"--params", folder_.write("values.json", wide)}), "");
  EXPECT_EQ(warnings_of_binding("0.5\n", {"--param", "alpha = −1.5"}), "");
  EXPECT_THAT(warnings_of_binding("theta,class\n0.5,1\n", {"--param", "alpha=-1.5"}),
              HasSubstr("-:1:7: warning: no parameter is called class"));
  EXPECT_EQ(warnings_of_binding("theta,class\n0.5,1\n", {"--param", "alpha=-1.5", "--label", "class"}), "");
}

TEST_F(Tables, AMistakeInANameIsNeverHidden) {
  const Words all_given = {"--params", folder_.write("values.json", "[1, 2]")};
  expect_refusal("theta,alhpa\n1,2\n", all_given,
                 "-:1:7: column 'alhpa' names no parameter; did you mean 'alpha'?");
  expect_refusal("theta,b\n1,2\n", {}, "-:1:1: no column and no value for alpha");
  expect_refusal("theta,alpha,theta\n1,2,3\n", {}, "-:1:13: 'theta' has two columns");
  expect_refusal("theta,alpha\n1,2\n", {"--param", "alpha=1"},
                 "-:1:7: 'alpha' has both a column and a value");
  expect_refusal("theta,alpha\n1,2\n", {"--param", "alpha = 1"},
                 "-:1:7: 'alpha' has both a column and a value");
  expect_refusal("0,5,1,5\n", {},
                 "-:1:1: the table has 4 columns of numbers, but the circuit has 2 parameters");
  expect_refusal("theta,alpha\n1,2\n3,x\n", {}, "-:3:3: 'x' is not a number");
  expect_refusal("theta\n1\n", {"--param", "beta=1"}, "ketwarp: unknown parameter beta");
  expect_refusal("1,2\n", {"--label", "3"}, "ketwarp: --label: '3' is neither");
}

TEST_F(Tables, TextStaysTextInTheCsv) {
  const Outcome outcome =
      sweep("theta;=name;alpha\n0;=1+1;0\n0;-1;0\n0;\"a,\"\"b\"\"\";0\n0;@x;0\n0;-2+3;0\n");
  EXPECT_EQ(outcome.out,
            "theta,'=name,alpha,<Z0>,<Z1>\n0,'=1+1,0,1,1\n0,-1,0,1,1\n0,\"a,\"\"b\"\"\",0,1,1\n0,'@x,0,1,1\n"
            "0,'-2+3,0,1,1\n");
  EXPECT_THAT(sweep("0,0\n", {"--derivatives", "--shots", "10"}).out,
              StartsWith("theta,alpha,<Z0>,<Z1>,standard error <Z0>,standard error <Z1>,d<Z0>/dtheta,"
                         "d<Z0>/dalpha,d<Z1>/dtheta,d<Z1>/dalpha\n0,0,1,1,0,0,"));
}

TEST_F(Tables, TheExamplesRun) {
  EXPECT_THAT(run_ketwarp({"sweep", "examples/rotation.qasm", "--observable", "Z1", "--points",
                           "examples/angles.csv"})
                  .out,
              StartsWith("theta,<Z1>\n0,1\n0.5,0.87758256189"));
  const Outcome kernel = run_ketwarp(
      {"kernel", "examples/feature_map.qasm", "--data", "examples/samples.csv", "--param", "scale=1"});
  EXPECT_EQ(kernel.err, "");
  EXPECT_EQ(std::ranges::count(kernel.out, '\n'), 6);
  EXPECT_EQ(std::ranges::count(kernel.out, ','), 30);
}

class TablesOnEachBackend : public Tables, public ::testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (GetParam() == std::string("gpu")) KETWARP_NEEDS_GPU();
  }

  static constexpr const char* kTable = "alpha,name,theta\n0.2,a,1\n-0.7,b,2.5\n1.1,c,-0.4\n";
  static constexpr std::array<double, 3> kAlpha = {0.2, -0.7, 1.1};
  static constexpr std::array<double, 3> kTheta = {1, 2.5, -0.4};
};
INSTANTIATE_TEST_SUITE_P(, TablesOnEachBackend, ::testing::Values("cpu", "gpu", "reference"),
                         [](const auto& info) { return info.param; });

TEST_P(TablesOnEachBackend, SweepGivesValuesAndGradients) {
  const Json json = json_of(sweep(kTable, {"--derivatives", "--json", "--backend", GetParam()}));
  EXPECT_EQ(json.at("backend"), GetParam());
  EXPECT_EQ(json.at("labels"), Json::parse(R"([{"name": "name", "values": ["a", "b", "c"]}])"));
  for (std::size_t row = 0; row < 3; ++row) {
    EXPECT_NEAR(json.at("expectations").at(row).at(0), std::cos(kTheta.at(row)), 1e-14);
    EXPECT_NEAR(json.at("expectations").at(row).at(1), std::cos(2 * kAlpha.at(row)), 1e-14);
    const Json& gradients = json.at("gradients").at(row);
    EXPECT_NEAR(gradients.at(0).at("theta"), -std::sin(kTheta.at(row)), 1e-14);
    EXPECT_NEAR(gradients.at(0).at("alpha"), 0, 1e-14);
    EXPECT_NEAR(gradients.at(1).at("alpha"), -2 * std::sin(2 * kAlpha.at(row)), 1e-14);
  }
}

TEST_P(TablesOnEachBackend, SweepSamplesWithStandardErrors) {
  const Words options = {"--shots", "10000", "--seed", "5", "--json", "--backend", GetParam()};
  const Json json = json_of(sweep(kTable, options));
  EXPECT_EQ(json.at("expectations"), json_of(sweep(kTable, options)).at("expectations"));
  for (std::size_t row = 0; row < 3; ++row) {
    const double error = std::abs(std::sin(kTheta.at(row))) / 100;
    EXPECT_NEAR(json.at("standard_errors").at(row).at(0), error, error / 5);
    EXPECT_NEAR(json.at("expectations").at(row).at(0), std::cos(kTheta.at(row)), 5 * error);
  }
}

TEST_P(TablesOnEachBackend, KernelGivesFidelities) {
  const auto fidelity = [](std::size_t row, double theta, double alpha) {
    return std::pow(std::cos((kTheta.at(row) - theta) / 2) * std::cos(kAlpha.at(row) - alpha), 2);
  };
  const Words command = {"kernel", "--data", "-", "--json", "--backend", GetParam()};
  const Json square = json_of(run(command, {}, kTable)).at("kernel");
  const Json oblong =
      json_of(run(command, {"--against", folder_.write("other.csv", "0,0\n0.3,0.9\n")}, kTable)).at("kernel");
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j)
      EXPECT_NEAR(square.at(i).at(j), fidelity(i, kTheta.at(j), kAlpha.at(j)), 1e-14);
    EXPECT_EQ(oblong.at(i).size(), 2U);
    EXPECT_NEAR(oblong.at(i).at(1), fidelity(i, 0.3, 0.9), 1e-14);
  }
}

}  // namespace
}  // namespace ketwarp::test
