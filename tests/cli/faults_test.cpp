// The program on a full disk, without its output or its threads, and on a GPU that another process fills.
#include <cstdlib>
#include <optional>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ketwarp/array.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/file_size_limit.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using ::testing::HasSubstr;

std::string ghz(int qubits) {
  return fmt::format(R"(OPENQASM 3; include "stdgates.inc"; qubit[{}] q; h q[0];
                        for int k in [1:{}] {{ cx q[0], q[k]; }})",
                     qubits, qubits - 1);
}

std::string text_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

// What the file, which held `old`, holds after the program ran out of room for it.
std::string after_a_full_disk(Words arguments, const std::string& name, const std::string& old) {
  const ScratchFolder folder;
  const std::string path = folder.write(name, old);
  arguments.insert(arguments.end(), {path, "--backend", "cpu", "--threads", "1"});
  std::optional<Process> process;
  {
    const FileSizeLimit limit(1000);
    process.emplace(arguments, ghz(8));
  }
  const Outcome outcome = process->wait();
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("cannot write '" + path + "'"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  return text_of(path);
}

TEST(FullDisk, LeavesTheOldStateAndTheOldPlot) {
  EXPECT_EQ(after_a_full_disk({"run", "-", "--save-state"}, "state.npy", "\x93NUMPY old"), "\x93NUMPY old");
  EXPECT_EQ(after_a_full_disk({"run", "-", "--plot"}, "plot.svg", "<svg/>"), "<svg/>");
}

TEST(FullDisk, LeavesWholeRowsInALog) {
  const std::string log =
      after_a_full_disk({"vqe", "--hamiltonian", "3 Z0 + 4 X0 X1", "--circuit", "examples/rotation.qasm",
                         "--optimizer", "adam", "--tolerance", "0", "--seed", "1", "--log"},
                        "log.csv", "");
  EXPECT_GT(log.size(), 900U);
  EXPECT_THAT(log, ::testing::EndsWith(",1,1\n"));
}

TEST(ClosedOutput, DoesNotGoToTheLog) {
  const ScratchFolder folder;
  const std::string command = fmt::format(
      "'{0}' vqe --hamiltonian Z0 --circuit examples/rotation.qasm --log '{1}/log.csv' >&- 2>'{1}/err'",
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("ketwarp").string(), folder.path());
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  EXPECT_EQ(WEXITSTATUS(status), 3);
  EXPECT_THAT(text_of(folder.path() + "/err"), HasSubstr("cannot write to standard output"));
}

TEST(ThreadsThatCannotStart, AreNotADifferenceThatVerifyFound) {
#ifdef __clang__
  GTEST_SKIP() << "LLVM's OpenMP aborts";
#endif
  setenv("OMP_STACKSIZE", "1000000G", /*overwrite=*/1);
  const Outcome outcome = run_ketwarp({"verify", "-", "--backend", "cpu", "--threads", "2"}, ghz(16));
  unsetenv("OMP_STACKSIZE");
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("Thread creation failed"));
}

// It takes all of the GPU's memory for some seconds, so run nothing else there meanwhile.
TEST(CrowdedGpu, GivesTheAnswerOrARefusal) {
  KETWARP_NEEDS_GPU();
  std::vector<Array> ballast;
  const auto leave_free = [&](std::uint64_t bytes) {
    const auto floats = static_cast<std::int64_t>((available_bytes(Device::gpu(0)) - bytes) / sizeof(float));
    ballast.push_back(Array::empty({floats}, DType::float32, Device::gpu(0)));
  };
  const auto run = [](int qubits, const char* backend) {
    return run_ketwarp({"run", "-", "--backend", backend, "--threads", "1", "--top", "2"}, ghz(qubits));
  };
  const auto expect = [](const Outcome& outcome, int status, const char* words) {
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(words));
    if (status != 0) return;
    EXPECT_THAT(outcome.out, ::testing::ContainsRegex(" 33554431 +0.500000000000"));
  };
  leave_free(std::uint64_t{2} << 30);
  expect(run(25, "auto"), 0, "gpu back end");
  expect(run(27, "gpu"), 3, "27 qubits need 2 GiB but the GPU has");
  leave_free(std::uint64_t{128} << 20);  // too little for CUDA even to start
  expect(run(25, "auto"), 0, "cpu back end");
  expect(run(25, "gpu"), 3, "GPU");
}

}  // namespace
}  // namespace ketwarp::test
