// What vqe finds and writes, and how it survives being stopped.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <iterator>
#include <random>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"

namespace ketwarp::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

const Words kLih = {"--hamiltonian", "examples/lih.fcidump"};
const Words kH2 = {"--hamiltonian", "tests/fixtures/molecules/h2.pauli", "--electrons", "2"};
const Words kRotation = {"--hamiltonian", "3 Z0 + 4 X0 X1", "--circuit", "examples/rotation.qasm"};

Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Words vqe(const Words& arguments) {
  return Words{"vqe", "--json", "--backend", "cpu", "--threads", "1"} + arguments;
}

Json result_of(const Outcome& outcome, int status = 0) {
  EXPECT_EQ(outcome.status, status) << outcome;
  Json json = Json::parse(outcome.out);
  json.erase("seconds");
  return json;
}

Json solve(const Words& arguments, const std::string& input = "") {
  return result_of(run_ketwarp(vqe(arguments), input));
}

void expect_refused(const Words& arguments, const std::string& words) {
  const Outcome outcome = run_ketwarp(vqe(arguments));
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr(words));
}

std::string text_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Vqe, UccsdFindsASingletNearTheExactEnergyAndSeedsTheNextRun) {
  const Words uccsd = kLih + Words{"--ansatz", "uccsd"};
  const Json found = solve(uccsd + Words{"--compare-exact"});
  EXPECT_NEAR(found.at("exact_energy"), -7.8824034103, 1e-9);
  EXPECT_NEAR(found.at("energy_error"), 1.05e-5, 2e-6);
  EXPECT_NEAR(found.at("electrons"), 4, 1e-10);
  EXPECT_NEAR(found.at("spin_z"), 0, 1e-10);
  EXPECT_NEAR(found.at("spin_squared"), 0, 1e-5);
  EXPECT_EQ(solve(uccsd + Words{"--params", "-"}, found.dump()).at("iterations"), 0);
}

TEST(Vqe, ElectronsOverridesTheFileAndTheSpinIsMeasured) {
  const Json ion = solve(
      {"--hamiltonian", "examples/h2.fcidump", "--ansatz", "adapt", "--electrons", "1", "--compare-exact"});
  EXPECT_NEAR(ion.at("energy_error"), 0, 1e-9);
  EXPECT_NEAR(ion.at("spin_z"), 0.5, 1e-10);
  EXPECT_NEAR(ion.at("spin_squared"), 0.75, 1e-10);
}

TEST(Vqe, WarnsIfTheAnsatzLosesElectrons) {
  const Outcome outcome =
      run_ketwarp(vqe({"--hamiltonian", "-Z0 - Z1", "--ansatz", "hea", "--layers", "0", "--electrons", "1"}));
  EXPECT_NEAR(result_of(outcome).at("electrons"), 0, 1e-6);
  EXPECT_THAT(outcome.err, HasSubstr("electrons, not 1"));
}

TEST(Vqe, KeepsToBoundsByName) {
  const Json json =
      solve(kRotation + Words{"--bounds", "-9:9", "--bounds", "theta=-1:0.5", "--param", "theta=0"});
  EXPECT_EQ(json.at("parameters").at("theta"), -1);
  EXPECT_EQ(json.at("converged"), true);
}

TEST(Vqe, ShotsGiveAStandardErrorAndRepeatWithTheSeed) {
  const Words arguments =
      kRotation + Words{"--shots", "1000", "--seed", "4", "--starts", "2", "--max-iterations", "80"};
  const Json json = solve(arguments);
  // At the minimum the terms have variances 9 * 0.64 and 16 * 0.36.
  EXPECT_NEAR(json.at("standard_error"), std::sqrt(11.52 / 1000), 0.02);
  EXPECT_NEAR(json.at("energy"), -5, 0.5);
  EXPECT_EQ(solve(arguments), json);
}

TEST(Vqe, LogsEachIterationAndPlotsTheBestStart) {
  const ScratchFolder folder;
  const Json json =
      solve(kRotation + Words{"--starts", "3", "--optimizer", "adam", "--max-iterations", "4", "--log",
                              folder.path() + "/a.csv", "--plot", folder.path() + "/a.svg"});
  const std::string log = text_of(folder.path() + "/a.csv");
  EXPECT_THAT(log, StartsWith("iteration,energy,largest_derivative,evaluations,start,search\n0,"));
  EXPECT_EQ(std::ranges::count(log, '\n'), 1 + (3 * 5));
  EXPECT_THAT(text_of(folder.path() + "/a.svg"),
              HasSubstr("start " + json.at("best_start").dump() + " (best)"));
}

TEST(Vqe, RefusesOptionsThatDoNotGoTogether) {
  expect_refused(kLih, "either --circuit");
  expect_refused(kRotation + Words{"--ansatz", "hea"}, "not both");
  expect_refused({"--hamiltonian", "Z3", "--ansatz", "uccsd"}, "needs --electrons");
  expect_refused(kLih + Words{"--ansatz", "uccsd", "--electrons", "13"}, "from 0 to 12");
  expect_refused(kLih + Words{"--ansatz", "adapt", "--starts", "2"}, "--starts cannot");
  expect_refused(kRotation + Words{"--layers", "2"}, "--layers applies");
  expect_refused(kRotation + Words{"--optimizer", "newton"}, "nelder-mead");
  expect_refused(kRotation + Words{"--learning-rate", "1"}, "lbfgs");
  expect_refused(kRotation + Words{"--bounds", "2:1"}, "above");
  expect_refused(kRotation + Words{"--bounds", "phi=0:1"}, "'phi'");
  expect_refused(kRotation + Words{"--shots", "9", "--gradient", "adjoint"}, "exact values");
  expect_refused(kRotation + Words{"--resume"}, "needs --checkpoint");
  expect_refused(kRotation + Words{"--log", "notes.txt"}, ".csv");
  expect_refused(kRotation + Words{"--checkpoint", "no/such/folder"}, "cannot write");
}

TEST(Gradient, ByParameterShiftsIsExactAndWithShotsIsNear) {
  const Words arguments = {"gradient", "examples/rotation.qasm", "--observable", "Z1", "--param", "theta=0.5",
                           "--json"};
  const Json shifted = result_of(run_ketwarp(arguments + Words{"--gradient", "parameter-shift"}));
  EXPECT_NEAR(shifted.at("gradient").at("theta"), -std::sin(0.5), 1e-13);
  const Json sampled = result_of(run_ketwarp(arguments + Words{"--shots", "10000", "--seed", "1"}));
  EXPECT_NEAR(sampled.at("gradient").at("theta"), -std::sin(0.5), 0.03);
  EXPECT_NE(sampled.at("gradient"), shifted.at("gradient"));
  EXPECT_NEAR(sampled.at("standard_error"), std::sin(0.5) / 100, 5e-4);
}

class Resume : public ::testing::Test {
 protected:
  static void await(const std::string& path) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!fs::exists(path) && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

  // A run that only replays does not write the file.
  [[nodiscard]] fs::file_time_type age_checkpoint() const {
    fs::last_write_time(saved_, fs::last_write_time(saved_) - std::chrono::hours(1));
    return fs::last_write_time(saved_);
  }

  ScratchFolder folder_;
  std::string saved_ = folder_.path() + "/saved";
  std::string log_ = folder_.path() + "/log.csv";
  Words keeping_ = {"--checkpoint", saved_, "--log", log_};
  Words resuming_ = keeping_ + Words{"--resume"};
};

class ResumeAfterKills : public Resume, public ::testing::WithParamInterface<Words> {};

Words lih_with(const char* optimizer, const char* iterations) {
  return kLih +
         Words{"--ansatz", "hea", "--layers", "1", "--optimizer", optimizer, "--max-iterations", iterations};
}

INSTANTIATE_TEST_SUITE_P(, ResumeAfterKills,
                         ::testing::Values(lih_with("lbfgs", "100"), lih_with("cobyla", "120"),
                                           lih_with("bobyqa", "150"), lih_with("nelder-mead", "200"),
                                           lih_with("adam", "100"), lih_with("spsa", "60"),
                                           lih_with("natural-gradient", "5"),
                                           lih_with("lbfgs", "25") + Words{"--starts", "4"},
                                           lih_with("cobyla", "60") + Words{"--starts", "3"},
                                           kH2 + Words{"--ansatz", "uccsd", "--shots", "100", "--starts", "2",
                                                       "--max-iterations", "40"},
                                           kH2 + Words{"--ansatz", "uccsd", "--shots", "100", "--optimizer",
                                                       "adam", "--max-iterations", "20"},
                                           kLih + Words{"--ansatz", "adapt", "--max-excitations", "12"}));

TEST_P(ResumeAfterKills, EndsAtTheResultAndLogOfAnUninterruptedRun) {
  const auto began = std::chrono::steady_clock::now();
  const Json whole = solve(GetParam() + keeping_ + Words{"--seed", "11"});
  const auto duration = std::chrono::steady_clock::now() - began;
  const std::string whole_log = text_of(log_);
  fs::remove(saved_);

  std::mt19937 engine(std::random_device{}());
  for (int kills = 0; kills < 3; ++kills) {
    // Destroying a process kills it. Only the first is told the seed.
    const Process process(vqe(GetParam() + (kills == 0 ? keeping_ + Words{"--seed", "11"} : resuming_)));
    await(saved_);
    std::this_thread::sleep_for(duration * std::uniform_real_distribution(0.0, 0.5)(engine));
  }
  const Outcome resumed = run_ketwarp(vqe(GetParam() + resuming_));
  EXPECT_EQ(result_of(resumed), whole);
  EXPECT_THAT(resumed.err, ::testing::Not(HasSubstr(saved_)));
  EXPECT_EQ(text_of(log_), whole_log);
}

TEST_F(Resume, AfterCtrlCWhichPrintsTheBestSoFar) {
  const Words endless = kLih + Words{"--ansatz", "hea", "--optimizer", "spsa", "--tolerance", "0"};
  Process process(vqe(endless + keeping_));
  await(log_);  // Until its first row there is no best, and Ctrl-C exits at once.
  process.interrupt();
  const Json stopped = result_of(process.wait(), 130);
  EXPECT_EQ(stopped.at("stop_reason"), "interrupted");
  const fs::file_time_type aged = age_checkpoint();
  const Json replayed =
      solve(endless + resuming_ + Words{"--max-iterations", stopped.at("iterations").dump()});
  EXPECT_EQ(replayed.at("parameters"), stopped.at("parameters"));
  EXPECT_TRUE(fs::last_write_time(saved_) == aged) << "it had to evaluate again";
}

TEST_F(Resume, RefusesAnotherRunAndLeavesTheFilesAlone) {
  const Words hea = kH2 + Words{"--ansatz", "hea", "--max-iterations", "3"};
  solve(hea + keeping_ + Words{"--seed", "1"});
  const std::string before = text_of(saved_) + text_of(log_);
  expect_refused(hea + keeping_, "add --resume");
  expect_refused(hea + resuming_ + Words{"--seed", "2"}, "its seed is 1");
  expect_refused(hea + resuming_ + Words{"--layers", "1"}, "in the circuit");
  expect_refused(hea + resuming_ + Words{"--starts", "2"}, "in the number of starts");
  expect_refused(hea + resuming_ + Words{"--shots", "9"}, "in the number of shots");
  expect_refused(hea + resuming_ + Words{"--optimizer", "adam"}, "in the optimizer");
  expect_refused(Words{"--hamiltonian", "Z3", "--ansatz", "hea"} + resuming_, "in the Hamiltonian");
  expect_refused(kH2 + Words{"--ansatz", "adapt"} + resuming_, "in the ansatz");
  EXPECT_EQ(text_of(saved_) + text_of(log_), before);
  fs::resize_file(saved_, fs::file_size(saved_) - 1);
  expect_refused(hea + resuming_, "damaged");
}

TEST_F(Resume, FromTheFixtureOfVersion1) {
  fs::copy_file("tests/fixtures/checkpoint_format_1.ckpt", saved_);
  const fs::file_time_type aged = age_checkpoint();
  const Words search = kH2 + Words{"--ansatz", "uccsd", "--optimizer", "adam", "--starts", "2"};
  solve(search + resuming_ + Words{"--max-iterations", "5"});
  EXPECT_TRUE(fs::last_write_time(saved_) == aged) << "it was not replayed";
  const Json resumed = solve(search + resuming_ + Words{"--max-iterations", "20"});
  const Json whole = solve(search + Words{"--max-iterations", "20", "--seed", "1"});
  EXPECT_NEAR(resumed.at("energy"), whole.at("energy"), 1e-9);
}

}  // namespace
}  // namespace ketwarp::test
