// Progress, Ctrl-C, and output that cannot be written.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/cli/program.hpp"

namespace ketwarp::test {
namespace {

using ::testing::HasSubstr;

class Terminal {
 public:
  Terminal() : screen_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
    setenv("TERM", "xterm", /*overwrite=*/1);
    if (screen_ >= 0 && unlockpt(screen_) == 0) line_ = open(ptsname(screen_), O_RDWR | O_NOCTTY | O_CLOEXEC);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    close(line_);
    close(screen_);
  }

  // For a program to write to; negative if this system has no pseudo-terminals.
  [[nodiscard]] int line() const { return line_; }

  // Waits up to a minute for each piece of output.
  [[nodiscard]] bool shows(const std::string& words) const {
    std::string seen;
    pollfd request = {.fd = screen_, .events = POLLIN};
    while (seen.find(words) == std::string::npos) {
      std::array<char, 256> piece{};
      if (poll(&request, 1, 60'000) != 1 || read(screen_, piece.data(), piece.size() - 1) <= 0) return false;
      seen += piece.data();
    }
    return true;
  }

 private:
  int screen_;
  int line_ = -1;
};

// An ansatz whose search takes far longer than the bar needs to appear.
std::string slow_ansatz() {
  constexpr int kQubits = 17;
  std::string text = fmt::format("OPENQASM 3; include \"stdgates.inc\"; qubit[{}] q;\n", kQubits);
  for (int i = 0; i < 6 * kQubits; ++i) {
    text += fmt::format("input float t{0}; ry(t{0}) q[{1}]; cx q[{1}], q[{2}];\n", i, i % kQubits,
                        (i + 1) % kQubits);
  }
  return text;
}

TEST(Interrupt, EndsALongRunThatShowsABar) {
  const Terminal terminal;
  if (terminal.line() < 0) GTEST_SKIP() << "no pseudo-terminal";
  Process process({"run", "-", "--backend", "cpu", "--threads", "1"},
                  R"(OPENQASM 3; include "stdgates.inc"; qubit[23] q;
                     for int i in [1:300] { rx(0.3) q; for int k in [0:21] { cx q[k], q[k + 1]; } })",
                  {.err = terminal.line()});
  ASSERT_TRUE(terminal.shows("%"));
  process.interrupt();
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.status, 130);
  EXPECT_EQ(outcome.out, "");
}

TEST(Interrupt, EndsALongEvolutionAndLeavesNoPlot) {
  const Terminal terminal;
  if (terminal.line() < 0) GTEST_SKIP() << "no pseudo-terminal";
  const ScratchFolder folder;
  Process process({"evolve", "--hamiltonian", "examples/lih.pauli", "--circuit", "examples/lih.hea.qasm",
                   "--params", "examples/lih.params.json", "--time", "1e6", "--backend", "cpu", "--threads",
                   "1", "--plot", folder.path() + "/plot.svg"},
                  "", {.err = terminal.line()});
  ASSERT_TRUE(terminal.shows("Krylov steps"));
  process.interrupt();
  EXPECT_EQ(process.wait().status, 130);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Interrupt, LetsASearchReportHowFarItCame) {
  const Terminal terminal;
  if (terminal.line() < 0) GTEST_SKIP() << "no pseudo-terminal";
  Process process({"vqe", "--circuit", "-", "--hamiltonian", "examples/lih.pauli", "--backend", "cpu",
                   "--threads", "1", "--tolerance", "0", "--seed", "1", "--json"},
                  slow_ansatz(), {.err = terminal.line()});
  ASSERT_TRUE(terminal.shows("iteration"));
  process.interrupt();
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.status, 130);
  EXPECT_THAT(outcome.out, HasSubstr(R"("converged": false, "stop_reason": "interrupted")"));
}

void expect_write_error(int descriptor, const std::string& reason) {
  const Outcome outcome = Process({"run", "examples/bell.qasm"}, "", {.out = descriptor}).wait();
  close(descriptor);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write to standard output: " + reason));
}

TEST(Output, AFullDiskIsAnError) {
  const int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
  if (full < 0) GTEST_SKIP() << "no /dev/full";
  expect_write_error(full, "No space");
}

TEST(Output, AClosedPipeIsAnError) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  close(ends[0]);
  expect_write_error(ends[1], "Broken pipe");
}

}  // namespace
}  // namespace ketwarp::test
