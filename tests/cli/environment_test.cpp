// The program under a launcher's variables, a limit on memory, and a limit on threads.
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/cli/program.hpp"

namespace ketwarp::test {
namespace {

using ::testing::HasSubstr;

// `prefix` goes before the program on a shell's line. All its output is in `out`.
Outcome run_after(const std::string& prefix, const std::string& arguments) {
  const ScratchFolder folder;
  const std::string output = folder.path() + "/output";
  const std::string line =
      fmt::format("{} '{}' {} --backend cpu >'{}' 2>&1", prefix,
                  std::filesystem::read_symlink("/proc/self/exe").replace_filename("ketwarp").string(),
                  arguments, output);
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
  return {.status = WEXITSTATUS(status),
          .out = (std::ostringstream() << std::ifstream(output).rdbuf()).str()};
}

std::string rotations(int qubits, int parameters) {
  std::string text = fmt::format("OPENQASM 3; include \"stdgates.inc\"; qubit[{}] q; z q; h q[0];", qubits);
  for (int i = 0; i < parameters; ++i)
    text += fmt::format("input float a{0}; ry(a{0}) q[{1}];", i, i % qubits);
  return text;
}

TEST(Launcher, RanksThatCannotJoinEachSayWhy) {
  for (const std::string variables :
       {"SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2", "PMIX_RANK=1",
        "PALS_RANKID=3", "PALS_RANKID=0 PALS_LOCAL_SIZE=2", "MV2_COMM_WORLD_RANK=0 MV2_COMM_WORLD_SIZE=2",
        "PMIX_RANK=1 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1"}) {
    const Outcome outcome = run_after(variables, "run examples/bell.qasm");
    EXPECT_EQ(outcome.status, 2) << variables << "\n" << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("one of several ranks (" + variables.substr(0, variables.find(' '))));
  }
}

TEST(Launcher, AProcessThatIsAloneRuns) {
  for (const std::string variables :
       {"SLURM_PROCID=0 SLURM_NTASKS=8", "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1", "PMIX_RANK=0",
        "PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1",
        "KETWARP_NO_MPI=1 PMIX_RANK=1"}) {
    const Outcome outcome = run_after(variables, "run examples/bell.qasm --observable 'Z0 Z1'");
    EXPECT_EQ(outcome.status, 0) << variables << "\n" << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("1.000000000000"));
  }
}

TEST(MemoryLimit, DecidesHowManyQubitsFit) {
#ifdef __clang__
  GTEST_SKIP() << "sanitizers map more than any limit";
#endif
  const ScratchFolder folder;
  const std::string circuit = folder.write("wide.qasm", rotations(27, 0));
  for (const std::string limit : {"ulimit -v 900000;", "ulimit -d 900000;"}) {
    const Outcome outcome = run_after(limit + " OMP_NUM_THREADS=2", "run --space full " + circuit);
    EXPECT_EQ(outcome.status, 3) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("at most 25 qubits fit"));
  }
  // 31 vectors would take 496 MiB, and fewer will do.
  const Outcome evolved =
      run_after("ulimit -v 400000; OMP_NUM_THREADS=2",
                "evolve --hamiltonian X19 --time 0.5 --steps 1 --observable Z19 --circuit " +
                    folder.write("start.qasm", rotations(20, 0)));
  EXPECT_THAT(evolved.out, HasSubstr("0.540302305868"));
}

TEST(OneThread, StartsNoOther) {
  const ScratchFolder folder;
  std::string rows;
  for (int row = 0; row < 300; ++row) rows += fmt::format("{}\n", row / 100.0);
  const std::string vqe = "vqe --hamiltonian Z0 --optimizer natural-gradient --max-iterations 1 --circuit ";
  for (const std::string& command :
       {fmt::format("kernel {} --data {}", folder.write("map.qasm", rotations(8, 1)),
                    folder.write("data.csv", rows)),
        vqe + folder.write("wide.qasm", rotations(15, 4)),
        vqe + folder.write("long.qasm", rotations(2, 200))}) {
    // OpenMP ends the process at the first thread with such a stack.
    const Outcome outcome = run_after("OMP_NUM_THREADS=2 OMP_STACKSIZE=1000000G", command + " --threads 1");
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.out.substr(0, 200);
  }
}

}  // namespace
}  // namespace ketwarp::test
