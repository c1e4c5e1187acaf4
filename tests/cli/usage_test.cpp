// Help, output for people, and refusals.
#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include "tests/cli/program.hpp"

namespace ketwarp::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kBell = "examples/bell.qasm";
constexpr const char* kRotation = "examples/rotation.qasm";
constexpr const char* kTooWide = R"(OPENQASM 3; include "stdgates.inc"; qubit[50] q; h q;
    for int k in [48:-1:0] { ch q[k + 1], q[k]; h q[k + 1]; })";

void expect_refusal(const Words& arguments, const std::string& words, const std::string& input = "",
                    int status = 2) {
  SCOPED_TRACE(::testing::PrintToString(arguments));
  const Outcome outcome = run_ketwarp(arguments, input);
  EXPECT_EQ(outcome.status, status) << outcome;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err.substr(0, outcome.err.find('\n')), HasSubstr(words));
}

TEST(Text, CountsAreAChartAndTheBackEndIsNamed) {
  const Outcome outcome = run_ketwarp({"run", "-", "--shots", "5", "--seed", "9", "--backend", "cpu"},
                                      "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[2]; x q[0];");
  EXPECT_THAT(outcome.out, StartsWith("outcome  count   share\n"
                                      "01           5  100.0%  ################################\n\n"
                                      "2 qubits, cpu back end, double precision, seed 9, "));
  EXPECT_EQ(outcome.err, "");
}

TEST(Text, ALongChartIsCutAndSaysSo) {
  const Outcome outcome =
      run_ketwarp({"run", "-", "--shots", "9999"}, "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[6]; h q;");
  EXPECT_THAT(outcome.out, HasSubstr("32 most frequent of 64 outcomes"));
}

TEST(Refusal, OfBadUsage) {
  expect_refusal({}, "a command is missing");
  expect_refusal({"walk"}, "'walk' is not a command");
  expect_refusal({"run"}, "CIRCUIT is missing");
  expect_refusal({"run", kBell, kBell}, "unexpected argument");
  expect_refusal({"run", kBell, "--shot", "3"}, "unknown option '--shot'");
  expect_refusal({"run", kBell, "--shots"}, "--shots needs a value");
  expect_refusal({"run", kBell, "--observable", "--json"}, "--observable needs a value");
  expect_refusal({"run", kBell, "--shots", "1", "--shots", "2"}, "more than once");
  expect_refusal({"run", kBell, "--backend", "tpu"}, "'tpu' is not one of auto, gpu, cpu, reference");
  expect_refusal({"run", kBell, "--backend", "reference", "--precision", "single"},
                 "always computes in double");
  expect_refusal({"gradient", kBell}, "--observable OBS is missing");
  expect_refusal({"verify", kBell, "--tolerance", "-1"}, "negative");
  for (const char* number : {"0", "-1", "1e3", "0x10", "1.0", "", "99999999999999999999999"}) {
    expect_refusal({"run", kBell, "--shots", number}, "is not a whole number");
  }
}

TEST(Refusal, OfATypoSuggestsWhatWasMeant) {
  expect_refusal({"rnu", kBell}, "did you mean 'run'?");
  expect_refusal({"--verison"}, "did you mean '--version'?");
  expect_refusal({kBell}, "did you mean 'ketwarp run ");
  expect_refusal({"--json", "run", kBell}, "options come after the command");
  expect_refusal({"run", kBell, "--shtos=3"}, "did you mean '--shots'?");
  expect_refusal({"run", kBell, "--obs", "Z0"}, "did you mean '--observable'?");
  expect_refusal({"run", kBell, "--layers", "3"}, "see 'ketwarp run --help'");
  expect_refusal({"run", kBell, "--precision", "singel"}, "did you mean 'single'?");
  expect_refusal({"exact", "examples/h2.fcidump"}, "does it belong after --hamiltonian?");
  expect_refusal({"run", kRotation, "--param", "thta=1"}, "did you mean 'theta'?");
  expect_refusal({"run", "-"}, "did you mean 'theta'?", "input float theta; qubit q; rx(thta) q;");
}

TEST(Refusal, OfWhatIsNotSupportedYet) {
  expect_refusal({"verify", kBell, "--plot", "x.svg"}, "--plot is not supported by");
  expect_refusal({"verify", "--plot=x.svg", kBell}, "--plot is not supported by");
}

TEST(Refusal, OfBadFilesGivesThePlaceFirst) {
  const Outcome outcome =
      run_ketwarp({"run", "-"}, "OPENQASM 3;\nqubit q;\nU(1 / 2, 0, 0) q;\n  nonesuch q;\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, ContainsRegex("^-:4:3: [^\n]*nonesuch"));
  expect_refusal({"run", "missing.qasm"}, "cannot read 'missing.qasm'");
  expect_refusal({"run", "examples"}, "cannot read 'examples'");
  expect_refusal({"run", kBell, "--observable", "missing.pauli"}, "cannot read 'missing.pauli'");
  expect_refusal({"run", kBell, "--observable", "0.5 Q0"}, ":1:5: ");
  expect_refusal({"run", "-", "--observable", "-"}, "only once", "OPENQASM 3; qubit q;");
}

TEST(Refusal, OfBadParameters) {
  expect_refusal({"run", kRotation}, "theta");
  expect_refusal({"run", kRotation, "--param", "theta=1", "--param", "phi=1"}, "phi");
  expect_refusal({"run", kRotation, "--param", "theta"}, "NAME=VALUE");
  expect_refusal({"run", kRotation, "--param", "theta=nan"}, "not a finite number");
  expect_refusal({"run", kRotation, "--param", "theta=1", "--param", "theta=2"}, "more than once");
  const Words from_input = {"run", kRotation, "--params", "-"};
  expect_refusal(from_input, "-:1:1: the list has 2 values, but the circuit has 1 parameter: theta",
                 "[1, 2]");
  expect_refusal(from_input, "-:2:2: the value of 'theta' is not a number", "{\n \"theta\": \"pi\"}");
  expect_refusal(from_input, "-:1:14: \"theta\" is given twice", R"({"theta": 1, "theta": 2})");
  expect_refusal(from_input, "-:1:4: malformed JSON: unexpected end of file", "[1,");
  expect_refusal(from_input, "overflow", "[1e999]");
  expect_refusal(from_input, "object or list", "1");
}

TEST(Refusal, OfCheapMistakesComesBeforeTheSimulation) {
  expect_refusal({"run", "-", "--observable", "Z50"}, "acts on qubit 50", kTooWide);
  expect_refusal({"run", "-", "--amplitude", "1125899906842624"}, "from 0 to 1125899906842623", kTooWide);
  expect_refusal({"run", "-", "--param", "a=1"}, "unknown parameter", kTooWide);
}

TEST(Refusal, OfBadCutsComesBeforeTheSimulation) {
  expect_refusal({"entropy", "-", "--part", "0,50"}, "'50' is not a whole number from 0 to 49", kTooWide);
  expect_refusal({"entropy", "-", "--part", "0,"}, "'' is not a whole number", kTooWide);
  expect_refusal({"entropy", "-", "--part", "0-3,2"}, "qubit 2 twice", kTooWide);
  expect_refusal({"entropy", "-", "--part", "3-1"}, "backwards", kTooWide);
  expect_refusal({"entropy", "-", "--renyi", "-1"}, "negative", kTooWide);
  expect_refusal({"entropy", "-"}, "no cut", "OPENQASM 3; qubit q;");
}

TEST(Refusal, OfBadHamiltoniansAndTheirOptions) {
  expect_refusal({"exact", "--hamiltonian", "-"}, "-:2:1: a coefficient must be real", "1 [] +\n1j [Z0]");
  expect_refusal({"exact", "--hamiltonian", "Z49", "--electrons", "51"}, "from 0 to 50");
  expect_refusal({"exact", "--hamiltonian", "Z49", "--tolerance", "0"}, "above 0");
  expect_refusal({"exact", "--hamiltonian", "Z1", "--electrons", "1", "--count", "3"}, "dimension 2");
  expect_refusal({"run", kBell, "--observable", R"([["IIZ", 1]])"}, "the circuit has 2 qubits");
  const auto evolve = [](Words options) {
    options.insert(options.begin(), {"evolve", "--hamiltonian", "Z49", "--time", "1"});
    return options;
  };
  expect_refusal(evolve({"--circuit", kBell}), "acts on qubit 49");
  expect_refusal(evolve({"--trotter", "3"}), "not one of 1, 2, 4");
  expect_refusal(evolve({"--trotter-steps", "5"}), "needs --trotter");
  expect_refusal(evolve({"--trotter", "1", "--steps", "3"}), "must divide");
  expect_refusal(evolve({"--trotter", "1", "--tolerance", "1e-3"}), "cannot be used with --trotter");
  expect_refusal(evolve({"--circuit", "-"}), "50 qubits need", "qubit[50] q; h q;", 3);
}

TEST(Refusal, OfAnUnwritablePlotComesBeforeTheSimulation) {
  const ScratchFolder folder;
  folder.write("folder.svg/file", "");
  const auto expect_refusal_of = [&](const std::string& name, const std::string& words) {
    expect_refusal({"entropy", "-", "--plot", folder.path() + name}, words, kTooWide);
  };
  expect_refusal_of("/missing/plot.svg", "No such file or directory");
  expect_refusal_of("/folder.svg", "not a regular file");
  expect_refusal_of("/folder.svg/file/plot.svg", "Not a directory");
  expect_refusal_of("/plot.png", "must end in .svg");
}

std::string contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

TEST(Plot, ReplacesItsFileOnlyWhenTheWorkIsDone) {
  const ScratchFolder folder;
  const std::string path = folder.write("plot.svg", "<svg/>");
  EXPECT_EQ(run_ketwarp({"entropy", "-", "--plot", path}, kTooWide).status, 3);
  EXPECT_EQ(contents(path), "<svg/>");
  EXPECT_EQ(run_ketwarp({"entropy", kBell, "--part", "1", "--plot", path}).status, 0);
  EXPECT_THAT(contents(path), ContainsRegex("^<svg .*2 of 2 values.*>0.1</text>.*<circle.*</svg>\n$"));
  EXPECT_EQ(run_ketwarp({"entropy", kBell, "--renyi", "2", "--plot", path}).status, 0);
  EXPECT_THAT(contents(path), HasSubstr(">Renyi 2</text>"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Plot, KeepsUsersTextAsTextAndDrawsFlatCurves) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/plot.svg";
  const Outcome outcome = run_ketwarp(
      {"evolve", "--hamiltonian", "Z0", "--time", "0", "--observable", "Z0 # <b>&\x01\x7F", "--plot", path});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(contents(path), HasSubstr(">Z0 # &lt;b&gt;&amp;?"
                                        "?</text>"));
  EXPECT_THAT(contents(path), ::testing::Not(ContainsRegex("nan|inf")));
}

TEST(Refusal, OfTooManyQubitsOrAMissingGpuIsExitThree) {
  expect_refusal({"run", "-"}, "qubits fit", kTooWide, 3);
  expect_refusal({"verify", "-"}, "qubits fit", kTooWide, 3);
  expect_refusal({"gradient", "-", "--observable", "Z0"}, "qubits fit", kTooWide, 3);
  expect_refusal({"run", kBell, "--backend", "gpu", "--device", "4096"}, "no GPU", "", 3);
}

}  // namespace
}  // namespace ketwarp::test
