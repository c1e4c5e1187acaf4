// No command writes over an input, another output, or a file of another kind.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

#include <gmock/gmock.h>

#include "tests/cli/program.hpp"

namespace ketwarp::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string text_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

Words with(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

void expect_refusal(const Outcome& outcome, const std::string& words) {
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr(words));
}

class Outputs : public ::testing::Test {
 protected:
  struct Writer {
    Words command;  // up to the option
    std::string file;
    std::string start;
  };

  const Words run = {"run", "examples/bell.qasm"};
  const Words qaoa = {"qaoa", "--cost", "Z0 Z1"};
  const std::vector<Writer> writers = {
      {with(run, {"--plot"}), "a.svg", "<"},
      {with(run, {"--save-state"}), "a.npy", "\x93NUMPY"},
      {with(qaoa, {"--landscape"}), "a.csv", "gamma,beta,"},
      {with(qaoa, {"--log"}), "b.csv", "iteration,"},
      {{"vqe", "--hamiltonian", "Z0", "--ansatz", "hea", "--log"}, "c.csv", "iteration,"},
      {with(qaoa, {"--resume", "--checkpoint"}), "a.ckpt", "ketwarp checkpt"}};
  ScratchFolder folder;

  [[nodiscard]] std::string path_of(const std::string& name) const { return folder.path() + "/" + name; }
};

TEST_F(Outputs, LeaveAFileOfAnotherKind) {
  for (const Writer& writer : writers) {
    for (const std::string text : {"0.5 Z0\n", "iteration,theta\n1,2\n", "gamma,beta\n1,2\n", "// <svg\n"}) {
      const std::string path = folder.write(writer.file, text);
      expect_refusal(run_ketwarp(with(writer.command, {path})), "it exists and is not");
      EXPECT_EQ(text_of(path), text);
    }
  }
}

TEST_F(Outputs, ReplaceTheirOwnKind) {
  for (const Writer& writer : writers) {
    for (int time = 0; time < 2; ++time) {
      const Outcome outcome = run_ketwarp(with(writer.command, {path_of(writer.file)}));
      EXPECT_EQ(outcome.status, 0) << outcome;
      EXPECT_THAT(text_of(path_of(writer.file)), StartsWith(writer.start));
    }
  }
  expect_refusal(run_ketwarp(with(qaoa, {"--log", path_of("a.csv")})), "not an earlier log");
}

TEST_F(Outputs, ReplaceAnEmptyFile) {
  const std::string path = folder.write("made_by_mktemp", "");
  EXPECT_EQ(run_ketwarp(with(run, {"--save-state", path})).status, 0);
  EXPECT_THAT(text_of(path), StartsWith("\x93NUMPY"));
}

TEST_F(Outputs, AreNoInputUnderAnyName) {
  const std::string state = path_of("state.npy");
  ASSERT_EQ(run_ketwarp(with(run, {"--save-state", state})).status, 0);
  const std::string saved = text_of(state);
  fs::create_symlink(state, path_of("soft.npy"));
  fs::create_hard_link(state, path_of("hard.npy"));
  for (const char* name : {"state.npy", "./state.npy", "soft.npy", "hard.npy"}) {
    expect_refusal(run_ketwarp(with(run, {"--initial-state", state, "--save-state", path_of(name)})),
                   "--save-state and --initial-state name the same file");
  }
  EXPECT_EQ(text_of(state), saved);
}

TEST_F(Outputs, AreNoIncludedFile) {
  const std::string gates = folder.write("gates.inc", "gate flip a { U(pi, 0, pi) a; }\n");
  const std::string circuit =
      folder.write("main.qasm", "OPENQASM 3; include \"gates.inc\"; qubit q; flip q;");
  expect_refusal(run_ketwarp({"run", circuit, "--save-state", gates}), "is not a .npy file");
  EXPECT_THAT(text_of(gates), StartsWith("gate flip"));
}

TEST_F(Outputs, AreNoOtherOutput) {
  fs::create_symlink("new.csv", path_of("link.csv"));
  for (const char* name : {"new.csv", "link.csv"}) {
    for (const char* other : {"--landscape", "--checkpoint"})
      expect_refusal(run_ketwarp(with(qaoa, {"--log", path_of(name), other, path_of("new.csv")})),
                     "the same file");
  }
  EXPECT_FALSE(fs::exists(path_of("new.csv")));
}

TEST_F(Outputs, AreNoStandardStream) {
  expect_refusal(run_ketwarp({"run", "-", "--save-state", "/dev/stdin"}, "OPENQASM 3; qubit q;"),
                 "standard input");
  const std::string log = folder.write("log.csv", "");
  const int descriptor = open(log.c_str(), O_WRONLY | O_CLOEXEC);
  expect_refusal(Process(with(qaoa, {"--log", log}), "", {.out = descriptor}).wait(), "standard output");
  close(descriptor);
}

}  // namespace
}  // namespace ketwarp::test
