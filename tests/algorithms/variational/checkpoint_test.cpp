#include <ketwarp/checkpoint.hpp>

#include <iterator>

#include "algorithms/optimizers/checkpoints/digest.hpp"
#include "algorithms/optimizers/checkpoints/format.hpp"
#include "tests/algorithms/variational/bowl.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/file_size_limit.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

using Point = std::span<const double>;

class Checkpoints : public ::testing::Test {
 protected:
  MinimizeResult search(const CostFunction& cost, MinimizeOptions options, std::string_view problem = "bowl",
                        Point start = kBowlStart) {
    Checkpoint checkpoint =
        std::filesystem::exists(path_) ? Checkpoint::resume(path_) : Checkpoint::create(path_);
    options.checkpoint = &checkpoint.identify("function", problem);
    const MinimizeResult result = minimize(cost, start, options);
    warnings_ = checkpoint.warnings();
    return result;
  }

  [[nodiscard]] std::string bytes() const {
    std::ifstream file(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  ScratchFolder folder_;
  std::string path_ = folder_.path() + "/saved";
  std::vector<std::string> warnings_;
};

class CheckpointsOfEach : public Checkpoints, public ::testing::WithParamInterface<Optimizer> {};
INSTANTIATE_TEST_SUITE_P(, CheckpointsOfEach, ::testing::ValuesIn(kOptimizers), optimizer_test_name);

TEST_P(CheckpointsOfEach, ResumeWithoutRepeatingAnEvaluation) {
  std::uint64_t calls = 0;
  const CostFunction cost = bowl_cost([&](Point, double&) { ++calls; });
  EXPECT_EQ(search(cost, {.optimizer = GetParam(), .max_iterations = 3}).reason, StopReason::iteration_limit);
  const MinimizeResult resumed = search(cost, {.optimizer = GetParam()});
  expect_same_result(resumed, search(cost, {.optimizer = GetParam()}));
  EXPECT_EQ(calls, resumed.evaluations);
  expect_same_result(resumed, minimize(cost, kBowlStart, {.optimizer = GetParam()}));
}

TEST_P(CheckpointsOfEach, ResumeASampledSearchWithTheSameShots) {
  const CostFunction cost = sampled_bowl_cost(0.01);
  const MinimizeOptions options = {.optimizer = GetParam(), .max_iterations = 30, .seed = 5};
  MinimizeOptions stopping = options;
  stopping.callback = [](const SearchPoint& point) { return point.iterations < 4; };
  EXPECT_EQ(search(cost, stopping).reason, StopReason::callback);
  expect_same_result(search(cost, options), minimize(cost, kBowlStart, options));
}

TEST_F(Checkpoints, ThatWereMovedFromAreRefused) {
  const auto moved = std::make_unique<Checkpoint>(Checkpoint::create(path_));
  const Checkpoint kept = std::move(*moved);
  const auto refuses = [](const auto& call) {
    return fails_with(ErrorKind::invalid_input, "checkpoint has been moved from", call);
  };
  EXPECT_TRUE(refuses([&] { return moved->seed(); }));
  EXPECT_TRUE(refuses([&] { moved->identify("function", "bowl"); }));
  EXPECT_TRUE(refuses([&] { return minimize(bowl_cost(), kBowlStart, {.checkpoint = moved.get()}); }));
}

TEST_F(Checkpoints, OfAnotherProblemAreRefusedAndKept) {
  search(bowl_cost(), {.max_iterations = 2});
  const std::string before = bytes();
  const auto differs = [&](const std::string& part, const MinimizeOptions& options,
                           std::string_view problem = "bowl", Point start = kBowlStart) {
    return fails_with(ErrorKind::invalid_input, "another problem: it differs in the " + part,
                      [&] { return search(bowl_cost(), options, problem, start); });
  };
  EXPECT_TRUE(differs("function", {}, "other"));
  EXPECT_TRUE(differs("optimizer", {.optimizer = Optimizer::adam}));
  EXPECT_TRUE(differs("tolerance", {.tolerance = 1e-3}));
  EXPECT_TRUE(differs("bounds", {.bounds = {{-9, 9}}}));
  EXPECT_TRUE(differs("starting point", {}, "bowl", kBowlMinimum));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "exists", [&] { return Checkpoint::create(path_); }));
  Checkpoint unnamed = Checkpoint::resume(path_);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "identify",
                         [&] { return minimize(bowl_cost(), kBowlStart, {.checkpoint = &unnamed}); }));
  EXPECT_EQ(bytes(), before);
}

TEST_F(Checkpoints, AreRefusedWithAnyBitFlippedOrAnyEndCutOff) {
  search(bowl_cost(), {.max_iterations = 2});
  const std::string whole = bytes();
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] = static_cast<char>(flipped[i] ^ (1 << (i % 8)));
    EXPECT_THROW(static_cast<void>(detail::parse_checkpoint(flipped, "f")), Error) << i;
    EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "damaged",
                           [&] { return detail::parse_checkpoint(whole.substr(0, i), "f"); }));
  }
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "follow",
                         [&] { return detail::parse_checkpoint(whole + 'x', "f"); }));
}

TEST_F(Checkpoints, SurviveANaN) {
  const MinimizeOptions options = {.optimizer = Optimizer::cobyla};
  int calls = 0;
  const CostFunction failing = bowl_cost([&](Point, double& value) { value = ++calls == 10 ? NAN : value; });
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "not finite", [&] { return search(failing, options); }));
  const MinimizeResult resumed = search(failing, options);
  EXPECT_EQ(calls, resumed.evaluations + 1);
  expect_same_result(resumed, minimize(bowl_cost(), kBowlStart, options));
}

TEST_F(Checkpoints, SurviveAFullDisk) {
  search(bowl_cost(), {.max_iterations = 2});
  const std::string before = bytes();
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "cannot write", [&] {
    const FileSizeLimit limit(before.size());
    return search(bowl_cost(), {});
  }));
  EXPECT_EQ(bytes(), before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
}

TEST_F(Checkpoints, ForgiveLastBitsAndGoOnWhereThePathDiffers) {
  const MinimizeResult whole = search(bowl_cost(), {});
  detail::CheckpointContents contents = detail::parse_checkpoint(bytes(), path_);
  double& third_mark = contents.sections.at(0).tapes.at(0).at((2 * 6) + 1);
  for (const double shift : {1e-14, 1e-3}) {
    third_mark += shift;
    std::string changed;
    detail::write_checkpoint(contents, [&](std::string_view piece) { changed += piece; });
    folder_.write("saved", changed);
    std::uint64_t calls = 0;
    expect_same_result(search(bowl_cost([&](Point, double&) { ++calls; }), {}), whole);
    EXPECT_EQ(calls, shift < 1e-10 ? 0 : whole.evaluations - 2);
    EXPECT_EQ(warnings_.size(), shift < 1e-10 ? 0U : 1U);
  }
}

TEST_F(Checkpoints, HoldSeveralSearchesAndForgetThoseAfterOneThatWentFurther) {
  int computed = 0;
  const auto run = [&](Checkpoint checkpoint, std::uint64_t limit) {
    const MinimizeOptions options = {.max_iterations = limit,
                                     .checkpoint = &checkpoint.identify("function", "bowl")};
    const MinimizeResult first = minimize(bowl_cost(), kBowlStart, options);
    const std::vector<double> start = checkpoint.remember([&] {
      ++computed;
      return first.parameters;
    });
    EXPECT_EQ(start, first.parameters);
    return minimize(bowl_cost(), start, options);
  };
  const MinimizeResult result = run(Checkpoint::create(path_, 7), 2);
  EXPECT_EQ(Checkpoint::resume(path_).seed(), 7U);
  expect_same_result(run(Checkpoint::resume(path_), 2), result);
  EXPECT_EQ(computed, 1);
  EXPECT_LT(run(Checkpoint::resume(path_), 3).energy, result.energy);
  EXPECT_EQ(computed, 2);
}

TEST_F(Checkpoints, ServeOneRunAtATime) {
  const auto is_taken = [](const auto& call) { return fails_with(ErrorKind::invalid_input, "in use", call); };
  {
    const Checkpoint first = Checkpoint::create(path_);
    EXPECT_TRUE(is_taken([&] { return Checkpoint::create(path_); }));
  }
  search(bowl_cost(), {.max_iterations = 2});
  std::filesystem::create_symlink(path_, folder_.path() + "/link");
  const Checkpoint resumed = Checkpoint::resume(path_);
  EXPECT_TRUE(is_taken([&] { return Checkpoint::resume(folder_.path() + "/link"); }));
}

TEST_F(Checkpoints, KnowTheProblemOfAnObjectiveUntold) {
  const auto run = [&](const char* gate, const char* hamiltonian, Precision precision,
                       const EvaluationOptions& use) {
    Circuit circuit(1);
    circuit.gate(gate, {0}, {circuit.parameter("a")});
    Objective objective(circuit, parse_pauli_sum(hamiltonian),
                        {.backend = Backend::cpu, .precision = precision}, use);
    Checkpoint checkpoint =
        std::filesystem::exists(path_) ? Checkpoint::resume(path_) : Checkpoint::create(path_);
    return minimize(objective, std::vector{1.0}, {.checkpoint = &checkpoint});
  };
  const auto differs = [&](const std::string& part, const char* gate, const char* hamiltonian,
                           Precision precision = Precision::complex128, const EvaluationOptions& use = {}) {
    return fails_with(ErrorKind::invalid_input, "it differs in the " + part,
                      [&] { return run(gate, hamiltonian, precision, use); });
  };
  const MinimizeResult first = run("ry", "Z0", Precision::complex128, {});
  EXPECT_TRUE(differs("circuit", "rx", "Z0"));
  EXPECT_TRUE(differs("Hamiltonian", "ry", "2 Z0"));
  EXPECT_TRUE(differs("precision", "ry", "Z0", Precision::complex64));
  EXPECT_TRUE(differs("number of shots", "ry", "Z0", Precision::complex128, {.shots = 10}));
  EXPECT_TRUE(differs("noise model", "ry", "Z0", Precision::complex128,
                      {.noise = {.channels = {{{"ry"}, Channel::depolarizing(0.1)}}}}));
  expect_same_result(run("ry", "Z0", Precision::complex128, {}), first);
}

TEST(CheckpointDigests, TellCircuitsApartButNotTheirLayout) {
  const auto digest = [](const std::string& gates) {
    return detail::digest_of(parse_circuit(
        "OPENQASM 3; include \"stdgates.inc\"; input float a; input float b; qubit[2] q;" + gates));
  };
  const std::uint64_t usual = digest("rx(2 * a) q[0]; cx q[0], q[1]; rz(0.5) q[1];");
  EXPECT_EQ(usual, digest("rx(2*a) q[0]; // a note\n cx q[0],q[1];\n rz(1.0 / 2) q[1];"));
  for (const char* other :
       {"ry(2 * a) q[0]; cx q[0], q[1]; rz(0.5) q[1];", "rx(2 * b) q[0]; cx q[0], q[1]; rz(0.5) q[1];",
        "rx(3 * a) q[0]; cx q[0], q[1]; rz(0.5) q[1];", "rx(2 + a) q[0]; cx q[0], q[1]; rz(0.5) q[1];",
        "rx(2 * a) q[0]; cx q[1], q[0]; rz(0.5) q[1];", "rx(2 * a) q[0]; cx q[0], q[1]; rz(0.50001) q[1];"}) {
    EXPECT_NE(usual, digest(other)) << other;
  }
  EXPECT_EQ(detail::digest_of(parse_pauli_sum("X0 + 2 Z1")), detail::digest_of(parse_pauli_sum("2 Z1 + X0")));
  EXPECT_NE(detail::digest_of(parse_pauli_sum("X0 + 2 Z1")), detail::digest_of(parse_pauli_sum("2 X0 + Z1")));
}

TEST(CheckpointDigests, TellNoiseModelsApart) {
  const auto digest = [](const char* gate, double p, const std::vector<int>& qubits) {
    return detail::digest_of(NoiseModel{.channels = {{{gate}, Channel::depolarizing(p), qubits}}});
  };
  EXPECT_EQ(digest("h", 0.1, {}), digest("h", 0.1, {}));
  for (const std::uint64_t other : {digest("x", 0.1, {}), digest("h", 0.11, {}), digest("h", 0.1, {0})}) {
    EXPECT_NE(digest("h", 0.1, {}), other);
  }
}

}  // namespace
}  // namespace ketwarp::test
