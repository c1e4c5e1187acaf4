// What the readers refuse and warn of. What their circuits do is tested with the reference simulator.
#include <sys/stat.h>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ketwarp/circuit.hpp>

#include "circuits/text/source.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp {
namespace {

using test::fails_with;
using test::kInvalid;
using test::kUnsupported;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr std::string_view kVersion2 = "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[3]; creg c[3];\n";
constexpr std::string_view kVersion3 =
    "OPENQASM 3; include \"stdgates.inc\"; input float w; qubit[3] q; bit[3] c;\n";

struct Refusal {
  std::string text;
  std::string words;
};

// Each fault is on line 2.
void expect_refusals(std::string_view first_line, ErrorKind kind, const std::vector<Refusal>& refusals) {
  for (const Refusal& refusal : refusals) {
    SCOPED_TRACE(refusal.text.substr(0, 200));
    try {
      static_cast<void>(parse_circuit(std::string(first_line) + refusal.text, "f"));
      ADD_FAILURE() << "it was accepted";
    } catch (const InputError& error) {
      const std::string message = error.what();
      EXPECT_EQ(error.kind(), kind) << message;
      EXPECT_THAT(message, StartsWith("f:2:"));
      EXPECT_THAT(message.substr(0, message.find('\n')), HasSubstr(refusal.words));
      EXPECT_LT(message.size(), 1000U);
    }
  }
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  for (int k = 0; k < times; ++k) result += text;
  return result;
}

// Gate gN makes `calls` calls of the gate before it.
std::string chain_of_gates(int length, int calls) {
  std::string text = "gate g0 a { } ";
  for (int k = 1; k <= length; ++k)
    text += fmt::format("gate g{} a {{ {} }} ", k, repeated(fmt::format("g{} a;", k - 1), calls));
  return text + fmt::format("g{} q[0];", length);
}

TEST(Messages, ShowThePlaceWithACaret) {
  try {
    static_cast<void>(parse_circuit("qubit[2] θ;\r\n\th θ[0]; cnto θ[0], θ[1];\r\n", "dir/a.qasm"));
    ADD_FAILURE() << "it was accepted";
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(),
                 "dir/a.qasm:2:10: unknown gate 'cnto'; did you mean 'cnot'?\n\th θ[0]; cnto θ[0], θ[1];\n\t "
                 "       ^");
    EXPECT_EQ(error.line(), 2);
    EXPECT_EQ(error.column(), 10);
  }
}

TEST(OpenQasm, RefusesWhatIsWrong) {
  expect_refusals(kVersion2, kInvalid,
                  {
                      {"h q[0]\nh q[1];", "expected ';'"},
                      {"h r[0];", "'r' is not declared"},
                      {"h c[0];", "'c' is not a register of qubits"},
                      {"h q[-1];", "index into 'q'"},
                      {"h q[0.5];", "integer"},
                      {"cx q[0];", "'cx' takes 2 qubits, not 1"},
                      {"cx q[1], q;", "q[1] is given twice"},
                      {"qreg one[1]; cx one, q;", "one has 1 qubit but q has 3"},
                      {"creg d[2]; measure q -> d;", "q has 3 qubits but d has 2 bits"},
                      {"measure q[0] -> c[3];", "c[3] is out of range"},
                      {"measure q[0] -> q[1];", "classical bits"},
                      {"barrier q[3];", "q[3]"},
                      {"creg q[1];", "'q' is already declared"},
                      {"qreg none[0];", "'none'"},
                      {"rx(tau) q[0];", "'tau'"},
                      {"rx(sqrt(-1)) q[0];", "sqrt(-1)"},
                      {"rx(1e999) q[0];", "1e999"},
                      {"gate g(t) a { rx(1 / t) a; } g(0) q[0];", "zero"},
                      {"gate h a { }", "'h' is already defined, by qelib1.inc"},
                      {"gate g a { } gate g a { }", "'g' is already defined"},
                      {"iswap q[0], q[1]; gate iswap a, b { }", "after its first use"},
                      {"gate g a, a { }", "'a' is already declared"},
                      {"gate g a, b { cx b, b; }", "'b' is given twice"},
                      {"gate g a { h q[0]; }", "'q' is not among the qubits"},
                      {"gate g a { measure a -> c[0]; }", "'measure' cannot appear"},
                      {"ctrl @ x q[0], q[1];", "OpenQASM 3"},
                      {"rx(2 × pi) q[0];", "U+00D7"},
                      {"h \xD7;", "save the file as UTF-8"},
                      {"# a comment", "//"},
                      {"/* h q[0];\n", "end of file"},
                      {"OPENQASM 2.0;", "must come first"},
                  });
  expect_refusals(kVersion3, kInvalid,
                  {
                      {"rx(pi ^ 2) q[0];", "'**'"},
                      {"rx(w / 0) q[0];", "zero"},
                      {"rx(1 % 0) q[0];", "zero"},
                      {"h q[-4];", "q[-4]"},
                      {"h q[0:3];", "q[3]"},
                      {"h q[2:1];", "empty"},
                      {"h q[w];", "parameter"},
                      {"for int i in [0:3] h q[i];", "q[3]"},
                      {"for int i in [0:0:3] h q[0];", "zero"},
                      {"for int i in [0:1] { } h q[i];", "'i'"},
                      {"for int i in [0:1] { qubit r; }", "inside a block"},
                      {"ctrl(2) @ x q[0], q[1];", "with 2 controls takes 3 qubits"},
                      {"ctrl(0) @ x q[0];", "controls"},
                      {"const uint[2] n = 4;", "does not fit"},
                      {"h $0;", "physical"},
                      {"duration d = 5ns h q[0];", "expected ';'"},
                  });
}

TEST(OpenQasm, RefusesByNameWhatItCannotRun) {
  expect_refusals(kVersion2, kUnsupported,
                  {
                      {"opaque magic(t) a; magic(1) q[0];", "'magic' is opaque"},
                  });
  expect_refusals(kVersion3, kUnsupported,
                  {
                      {"extern f(int);", "'extern'"},
                      {"defcal x $0 { }", "'defcal'"},
                      {"complex[float] z;", "'complex'"},
                      {"def f(mutable array[int, 2] a) { }", "'mutable'"},
                      {"#pragma braket noise bit_flip(w) q[0]", "depends on a parameter"},
                      {"pow(0.5) @ u3(w, 1, 2) q[0];", "pow of gate 'u3'"},
                      {"gate g(t) a { h a; rx(t) a; } pow(w) @ g(w) q[0];", "pow of gate 'g'"},
                      {"pow(2 ** 70 + 1) @ x q[0];", "too large"},
                  });
  expect_refusals("\n", kUnsupported, {{"OPENQASM 4.0;", "OpenQASM 4.0"}});
}

TEST(OpenQasm, RefusesPastItsLimits) {
  std::string doubling_variables = "const float v0 = w;";
  for (int k = 1; k < 60; ++k) doubling_variables += fmt::format("const float v{0} = v{1} * v{1};", k, k - 1);
  expect_refusals(kVersion3, kUnsupported,
                  {
                      {"qubit[1000000000] big;", "'big'"},
                      {"bit[1000000000] big;", "'big'"},
                      {chain_of_gates(60, 2), "gate 'g60'"},
                      {chain_of_gates(5000, 1), "nested"},
                      {"for int i in [-9223372036854775807 - 1:9223372036854775807] { }", "too large"},
                      {"for int i in [0:99999] for int j in [0:99999] h q[0];", "this loop"},
                      {"pow(1000000000000) @ u3(w, 1, 2) q[0];", "too large"},
                      {"rx(" + repeated("(", 100000), "nested"},
                      {"rx(" + repeated("-", 100000), "nested"},
                      {"rx(" + repeated("2 ** ", 100000), "nested"},
                      {"rx(" + repeated("1 + ", 100000), "terms"},
                      {repeated("for int i in [0:0] ", 100000), "nested"},
                      {repeated("{", 100000), "nested"},
                      {doubling_variables, "terms"},
                  });
  EXPECT_EQ(parse_circuit("qreg q[100]; h q;").qubits(), 100);
}

TEST(OpenQasm, AFileCutInsideAStatementSaysSo) {
  const std::string text =
      "OPENQASM 3.0;include \"stdgates.inc\";input float[64] theta;qubit[2] reg;bit[2] out;const int last=1;"
      "gate turn(ang) one,two{ctrl@ry(ang/2) one,two;}for int idx in [0:last]{pow(2)@turn(theta*sin(idx)) "
      "reg[0],reg[1];}"
      "out[0]=measure reg[0];measure reg[1]->out[1];";
  for (std::size_t size = 1; size < text.size(); ++size) {
    const bool is_whole = size > text.find("reg;") + 3 &&
                          (text[size - 1] == '}' || (text[size - 1] == ';' && text[size] != '}'));
    if (is_whole) continue;
    EXPECT_TRUE(fails_with(kInvalid, "end of file", [&] { return parse_circuit(text.substr(0, size)); }))
        << size;
  }
}

TEST(OpenQasm, WarnsOnceOfATruncationThatFeedsAnAngle) {
  const auto warnings = [](std::string_view line) {
    return parse_circuit(std::string(kVersion3).append(line), "f").warnings();
  };
  EXPECT_THAT(warnings("for int i in [0:9] rx(w * (i / 2)) q[0];"),
              ElementsAre(StartsWith("f:2:30: warning:")));
  EXPECT_THAT(warnings("const float half = 1 / 2; rx(half) q[0];"),
              ElementsAre(StartsWith("f:2:22: warning:")));
  EXPECT_THAT(warnings("rx(4 / 2) q[3 / 2]; pow(1 / 2) @ ry(arccos(3 / 5)) q[0];"), ElementsAre());
  EXPECT_THAT(warnings("#pragma braket result probability\npragma other\n"),
              ElementsAre(HasSubstr("result"), HasSubstr("other")));
}

TEST(OpenQasm, RepeatedWarningsHideNoOtherOne) {
  std::string text(kVersion3);
  for (int k = 0; k < 100; ++k) text += fmt::format("@note{}\npragma same\n", k);
  const std::vector<std::string> warnings = parse_circuit(text + "pragma other\nrx(1 / 2) q;").warnings();
  ASSERT_EQ(warnings.size(), 32);
  EXPECT_THAT(warnings[29], HasSubstr("no more like this"));
  EXPECT_THAT(warnings[30], HasSubstr("pragma other"));
  EXPECT_THAT(warnings[31], HasSubstr("remainder"));
}

TEST(OpenQasm, KnowsTheStandardHeadersByTheirOtherNames) {
  const test::ScratchFolder folder;
  const auto including = [&](std::string_view file, std::string_view gate) {
    return read_circuit(folder.write("main.qasm", fmt::format("include \"{}\"; qubit q; {} q;", file, gate)));
  };
  for (const std::string_view file :
       {"stdgates.qasm", "stdgates", "../lib/qelib1.inc", "hqslib1_dev.inc", "braket_gates.inc"})
    EXPECT_EQ(including(file, "h").qubits(), 1) << file;
  EXPECT_TRUE(fails_with(kInvalid, "no such file", [&] { return including("stdgates2.inc", "h"); }));
  folder.write("stdgates.qasm", "gate mine a { }");
  EXPECT_EQ(including("stdgates.qasm", "mine").qubits(), 1);
}

TEST(OpenQasm, FindsFinalMeasurementsAnywhere) {
  const Circuit circuit = parse_circuit(
      "bit lone; bit[2] c; reset $2; h $2; lone = measure $2; barrier; h $0; measure $0 -> c[-1]; delay[5ns] "
      "$0; measure $1;");
  EXPECT_EQ(circuit.qubits(), 3);
  EXPECT_THAT(final_measurements(circuit), ElementsAre(Measurement{2, 0}, Measurement{0, 2}));
}

TEST(OpenQasm, IncludesOnlyFilesItIsMeantToSee) {
  const test::ScratchFolder folder;
  const auto including = [&](std::string_view file, const ReadOptions& options = {}) {
    return read_circuit(folder.write("job/main.qasm", fmt::format("include \"{}\"; qubit q; mine q;", file)),
                        options);
  };
  folder.write("job/lib/outer.inc", "include \"../inner.inc\";");
  folder.write("job/inner.inc", "gate mine a { }");
  folder.write("job/cycle.inc", "include \"main.qasm\";");
  folder.write("job/wrong.inc", "\ngate mine a { oops a; }");
  const std::string outside = folder.write("shared/far.inc", "gate mine a { }");

  EXPECT_EQ(including("lib/outer.inc").qubits(), 1);
  EXPECT_EQ(including("far.inc", {.include_paths = {folder.path() + "/shared"}}).qubits(), 1);
  EXPECT_TRUE(fails_with(kInvalid, "not inside", [&] { return including("../shared/far.inc"); }));
  EXPECT_TRUE(fails_with(kInvalid, "relative", [&] { return including(outside); }));
  std::filesystem::create_symlink(outside, folder.path() + "/job/link.inc");
  std::filesystem::create_directory_symlink(folder.path() + "/shared", folder.path() + "/job/door");
  ASSERT_EQ(mkfifo((folder.path() + "/job/pipe.inc").c_str(), 0600), 0);
  EXPECT_TRUE(fails_with(kInvalid, "not inside", [&] { return including("link.inc"); }));
  EXPECT_TRUE(fails_with(kInvalid, "not inside", [&] { return including("door/far.inc"); }));
  EXPECT_TRUE(fails_with(kInvalid, "no such file", [&] { return including("pipe.inc"); }));
  EXPECT_TRUE(fails_with(kInvalid, "no such file", [&] { return including("lib"); }));
  EXPECT_TRUE(fails_with(kInvalid, "cycle", [&] { return including("cycle.inc"); }));
  EXPECT_TRUE(fails_with(kInvalid, "wrong.inc:2:15:", [&] { return including("wrong.inc"); }));
  EXPECT_TRUE(
      fails_with(kInvalid, "turned off", [&] { return including("inner.inc", {.allow_includes = false}); }));
  EXPECT_TRUE(fails_with(kInvalid, "cannot read", [&] { return read_circuit(folder.path()); }));
  EXPECT_TRUE(
      fails_with(kInvalid, "absent.qasm", [&] { return read_circuit(folder.path() + "/absent.qasm"); }));
}

TEST(Json, RefusesWithAPosition) {
  expect_refusals("\n", kInvalid, {{"// a title\n{\"format\": 1}", "comments"}});
  expect_refusals(
      "{\"format\": 1, \"qubits\": 2, \"parameters\": [\"t\"], \"operations\": [\n", kInvalid,
      {
          {R"({"gate": "h", "qubits": [0], "control": [1]}]})", "f:2:30: unknown key 'control'"},
          {R"({"gate": "h", "qubits": [0], "qubits": [1]}]})", "f:2:30: the key 'qubits' is given twice"},
          {R"({"gate": "cx", "qubits": [0,2]}]})", "f:2:29: qubit 2 of 'cx' is out of range"},
          {R"({"gate": "h", "qubits": [0.5]}]})", "f:2:26: a qubit must be an integer"},
          {R"({"gate": "h", "qubits": 0}]})", "qubits must be a list, not a number"},
          {R"({"qubits": [0]}]})", "f:2:1: an operation needs the key \"gate\""},
          {R"({"gate": "hh", "qubits": [0]}]})", "f:2:10: unknown gate 'hh'"},
          {R"({"gate": "rx", "qubits": [0], "params": ["t + u"]}]})", "f:2:47: unknown name 'u'"},
          {R"({"gate": "rx", "qubits": [0], "params": ["t / 0"]}]})", "zero"},
          {R"({"gate": "rx", "qubits": [0], "params": ["2 t"]}]})", "expected an operator"},
          {R"({"gate": "rx", "qubits": [0], "params": [1e999]}]})", "overflow"},
          {R"({"gate": "unitary", "qubits": [0], "matrix": [[1, 1], [0, 1]]}]})", "not unitary"},
          {R"({"gate": "unitary", "qubits": [0], "matrix": [[1, 0, 0, 1]]}]})", "square"},
          {R"({"gate": "measure", "qubits": [0], "bits": [0]}]})", "bit 0 is out of range"},
          {R"({"gate": "h", "qubits": [0]},]})", "f:2:30: malformed JSON"},
          {R"({"gate": "h", "qubi)", "end of file"},
          {"// none\n]}", "comments"},
          {R"(], "extra": 1})", "unknown key 'extra'"},
      });
  expect_refusals("\n", kUnsupported,
                  {
                      {R"({"format": 2})", "format 2"},
                      {R"({"operations": [], "num-qubits": 2, "format-version": "2.0"})", "QClojure"},
                      {repeated("[", 100000), "nested"},
                  });
}

TEST(Readers, DamagedFilesAreReadOrRefusedWithAPosition) {
  int refused = 0;
  for (const char* path :
       {"tests/fixtures/circuit_format_1.json", "tests/fixtures/pitfalls/modifiers-negctrl-inv-pow.qasm",
        "tests/fixtures/pitfalls/inclusive-ranges-and-slices.qasm"}) {
    const std::string text = detail::read_file(path);
    for (std::size_t at = 0; at < text.size(); ++at) {
      for (const char* change : {"", "-", "9", "]", "\"", "\xE2"}) {
        try {
          EXPECT_GT(parse_circuit(std::string(text).replace(at, 1, change)).qubits(), 0);
        } catch (const InputError&) {
          ++refused;
        }
      }
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace ketwarp
