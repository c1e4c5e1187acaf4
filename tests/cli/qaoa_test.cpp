#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"

namespace ketwarp::test {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

constexpr const char* kPetersen = "examples/petersen.edges";

Json ask_qaoa(Words arguments, const std::string& input = "") {
  arguments.insert(arguments.begin(), {"qaoa", "--json", "--backend", "cpu"});
  const Outcome outcome = run_ketwarp(arguments, input);
  EXPECT_EQ(outcome.status, 0) << outcome;
  Json json = Json::parse(outcome.out);
  json.erase("seconds");
  return json;
}

std::string text_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

TEST(QaoaCommand, ReportsTheCutAndWritesTheLandscape) {
  const ScratchFolder folder;
  const std::string stem = folder.path() + "/landscape";
  const Json json =
      ask_qaoa({kPetersen, "--seed", "1", "--landscape", stem + ".csv", "--plot", stem + ".svg"});
  // The known optimum at depth 1 of a cubic graph without triangles.
  const double expected = 15 * (0.5 + (1 / std::sqrt(27)));
  EXPECT_NEAR(json.at("expected_cut"), expected, 1e-9);
  EXPECT_NEAR(json.at("ratio"), expected / 12, 1e-9);
  EXPECT_NEAR(json.at("parameters").at("gamma1"), std::atan(std::sqrt(0.5)), 1e-5);
  EXPECT_EQ(json.at("optimal_cut"), 12);
  EXPECT_EQ(json.at("best_cut"), 12);
  const std::string table = text_of(stem + ".csv");
  EXPECT_THAT(table, ::testing::StartsWith("gamma,beta,expected_cut\n0,-0.785"));
  EXPECT_EQ(std::ranges::count(table, '\n'), 1 + (65 * 49));
  EXPECT_THAT(text_of(stem + ".svg"), HasSubstr(">maximum 10.38675 at gamma 0.61548, beta 0.3927<"));
}

TEST(QaoaCommand, WritesVertexZeroRightmostAndKeepsNames) {
  const Json json = ask_qaoa({"-"}, "ant bee 2\nant cat 1\nbee cat -1\n");
  EXPECT_EQ(json.at("optimal_bits"), "001");
  EXPECT_THAT(json.at("best_bits").get<std::string>(), ::testing::AnyOf("001", "110"));
  EXPECT_EQ(json.at("vertices"), Json({"ant", "bee", "cat"}));
}

TEST(QaoaCommand, MinimisesACostUnlessToldOtherwise) {
  const Json lowest = ask_qaoa({"--cost", "2 Z0 - Z1 + 1"});
  EXPECT_EQ(lowest.at("best_cost"), -2);
  EXPECT_EQ(lowest.at("best_bits"), "01");
  EXPECT_FALSE(lowest.contains("ratio"));
  const Json highest = ask_qaoa({"--cost", "2 Z0 - Z1 + 1", "--maximize"});
  EXPECT_EQ(highest.at("best_cost"), 4);
  EXPECT_EQ(highest.at("best_bits"), "10");
}

TEST(QaoaCommand, ResumesToTheSameResultWithEveryOptimizer) {
  for (const char* optimizer :
       {"lbfgs", "cobyla", "bobyqa", "nelder-mead", "adam", "spsa", "natural-gradient"}) {
    SCOPED_TRACE(optimizer);
    const ScratchFolder folder;
    const std::string checkpoint = folder.path() + "/run.ckpt";
    const auto ask = [&](Words more) {
      more.insert(more.end(),
                  {kPetersen, "--cvar", "0.7", "--max-iterations", "8", "--optimizer", optimizer});
      return ask_qaoa(more);
    };
    ask({"--depth", "1", "--seed", "5", "--checkpoint", checkpoint});
    EXPECT_EQ(ask({"--depth", "2", "--checkpoint", checkpoint, "--resume"}),
              ask({"--depth", "2", "--seed", "5"}));
  }
}

TEST(QaoaCommand, RefusesWrongInputAndLosesNoFile) {
  const ScratchFolder folder;
  const std::string graph = folder.write("graph.csv", "0,1\n1,2\n");
  const std::string checkpoint = folder.path() + "/run.ckpt";
  ask_qaoa({graph, "--checkpoint", checkpoint});
  for (auto [arguments, words] : std::vector<std::pair<Words, std::string>>{
           {{}, "either a GRAPH or --cost"},
           {{graph, "--cost", "Z0"}, "either a GRAPH or --cost"},
           {{"--cost", "Z0 + X1 Z2"}, "X1 Z2 is not diagonal"},
           {{graph, "--maximize"}, "always maximised"},
           {{graph, "--cvar", "1.5"}, "at most 1"},
           {{graph, "--depth", "0"}, "--depth"},
           {{graph, "--landscape", graph}, "the same file"},
           {{graph, "--log", graph}, "the same file"},
           {{kPetersen, "--checkpoint", checkpoint, "--resume"}, "cost"}}) {
    arguments.insert(arguments.begin(), "qaoa");
    const Outcome outcome = run_ketwarp(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
  EXPECT_EQ(text_of(graph), "0,1\n1,2\n");
}

TEST(Histogram, ShowsTheMostFrequentKeysInFull) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/counts.svg";
  const auto drawn = [&](const std::string& program) {
    const Outcome outcome =
        run_ketwarp({"run", "-", "--plot", path}, "OPENQASM 3; include \"stdgates.inc\";" + program);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return text_of(path);
  };
  EXPECT_THAT(drawn("qubit[6] q; bit[6] c; h q; c = measure q;"), HasSubstr("1024 shots: the top 40 of 64<"));
  EXPECT_THAT(drawn("qubit q; bit[68] c; x q; c[0] = measure q;"),
              ::testing::AllOf(HasSubstr(">" + std::string(64, '0') + "<"), HasSubstr(">0001<"),
                               HasSubstr(">1024<")));
  EXPECT_THAT(drawn("qubit[2] q; x q[0];"), HasSubstr(">|01&gt;<"));
  EXPECT_EQ(run_ketwarp({"run", "examples/bell.qasm", "--amplitude", "0", "--plot", path}).status, 2);
}

}  // namespace
}  // namespace ketwarp::test
