// State, Plan and Objective as a user meets them.
#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>
#include <utility>

#include <gmock/gmock.h>
#include <ketwarp/objective.hpp>
#include <ketwarp/state.hpp>

#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/circuits.hpp"
#include "tests/support/gpu.hpp"

namespace {
thread_local std::size_t allocations_on_this_thread = 0;
}

// Counted, to show that an evaluation allocates nothing. Not inlined, or the compiler takes the pairing of
// new and free for a mistake.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations_on_this_thread;
  return std::malloc(bytes == 0 ? 1 : bytes);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace ketwarp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

auto throws_error(ErrorKind kind, const testing::Matcher<std::string>& message) {
  return testing::Throws<Error>(
      AllOf(testing::Property(&Error::kind, kind),
            testing::Property(&Error::what, testing::SafeMatcherCast<const char*>(message))));
}

class Api : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
  }
  static Options options() { return {.backend = GetParam()}; }
};

INSTANTIATE_TEST_SUITE_P(, Api, testing::Values(Backend::cpu, Backend::gpu, Backend::reference),
                         [](const auto& info) { return std::string(to_string(info.param)); });

TEST_P(Api, ABellPair) {
  State state = simulate(Circuit(2).gate("h", {0}).gate("cx", {0, 1}), {}, options());
  EXPECT_EQ(state.backend(), GetParam());
  EXPECT_LT(distance(state.to_vector(), {std::sqrt(0.5), 0, 0, std::sqrt(0.5)}), 1e-15);
  EXPECT_NEAR(state.expectation(PauliSum().add(2, "X0 X1").add(0.5, "Y0 Y1")), 1.5, 1e-15);
  EXPECT_THAT(state.sample(50, 1), testing::Each(testing::AnyOf(0, 3)));
  EXPECT_EQ(state.likeliest(100).size(), 4);
  EXPECT_THAT(state.view().shape(), testing::ElementsAre(4));
  state.reset();
  EXPECT_EQ(state.to_vector(), (Vector{1, 0, 0, 0}));
}

TEST_P(Api, APlanCanBeAppliedAgainAndAgain) {
  RandomInputs random(1);
  const Circuit circuit = random.circuit(14, 40).gate("swap", {0, 13});
  Plan plan(circuit, options());
  State state(plan);
  Vector expected;
  for (int round = 0; round < 3; ++round) {
    const std::vector<double> parameters = random.angles();
    state.apply(plan, parameters);
    expected = run_reference(circuit, parameters, expected);
  }
  EXPECT_LT(distance(state.to_vector(), expected), 1e-12);
}

TEST_P(Api, APlanThatChoseItsBackEndFollowsTheState) {
  Plan plan(Circuit(3).gate("x", {1}));
  State state(3, options());
  state.apply(plan);
  EXPECT_EQ(state.likeliest(1).front().index, 2);
  EXPECT_EQ(plan.summary().backend, GetParam());
}

TEST_P(Api, WrongInputLeavesTheStateAsItWas) {
  Circuit turn(2);
  turn.gate("ry", {0}, {1 / turn.parameter("theta")});
  State state = simulate(turn, std::vector{2.0}, options());
  const Vector before = state.to_vector();
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const auto refused = [](const char* words) {
    return throws_error(ErrorKind::invalid_input, HasSubstr(words));
  };
  EXPECT_THAT([&] { state.apply(turn); }, refused("parameter"));
  EXPECT_THAT([&] { state.apply(turn, std::vector{nan}); }, refused("theta"));
  EXPECT_THAT([&] { state.apply(turn, std::vector{0.0}); }, refused(""));
  EXPECT_THAT([&] { state.apply(Circuit(3)); }, refused("3 qubits"));
  EXPECT_THAT([&] { state.assign(Vector(3)); }, refused("4 amplitudes"));
  EXPECT_THAT([&] { state.assign(Vector(4, nan)); }, refused("not finite"));
  EXPECT_THAT([&] { return state.amplitudes(std::vector<std::uint64_t>{4}); }, refused("0 to 3"));
  EXPECT_THAT([&] { return state.expectation(PauliSum().add(1, "Z2")); }, refused("qubit 2"));
  Plan other(Circuit(2), {.backend = Backend::cpu, .precision = Precision::complex64});
  EXPECT_THAT([&] { state.apply(other); }, refused("complex64 on cpu"));
  EXPECT_THAT([&] { return state.sample(std::size_t{1} << 60, 1); },
              throws_error(ErrorKind::out_of_memory, HasSubstr("shots")));
  EXPECT_EQ(state.to_vector(), before);
}

TEST_P(Api, TooManyQubitsAreRefusedWithTheNumbers) {
  const auto refused = [](const char* need) {
    return throws_error(ErrorKind::out_of_memory, AllOf(HasSubstr(need), HasSubstr("free; at most")));
  };
  const bool doubled = GetParam() == Backend::reference;
  EXPECT_THAT([] { State(45, options()); },
              refused(doubled ? "45 qubits need 1 PiB" : "45 qubits need 512 TiB"));
  EXPECT_THAT([] { return simulate(joining_all(100), {}, options()); }, refused("100 qubits need"));
  EXPECT_THAT([] { return simulate(joining_all(5000), {}, options()); }, refused("5000 qubits need"));
  EXPECT_THAT([] { Objective(joining_all(45), parse_pauli_sum("Z0"), options()); },
              refused("1 PiB for the 2 vectors"));
  EXPECT_EQ(summarize(using_all(45), options()).active_qubits, 45);
}

TEST_P(Api, AnObjectiveChecksItsArguments) {
  Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("theta")});
  const std::vector<double> at = {0.3};
  std::vector<double> gradient(1);
  Objective objective(circuit, PauliSum().add(1, "Z0"), options());
  EXPECT_THROW(objective.value_and_gradient(at, {}), Error);
  EXPECT_THROW(static_cast<void>(objective.value({})), Error);
  EXPECT_NEAR(objective.value_and_gradient(at, gradient), std::cos(0.3), 1e-15);
  EXPECT_NEAR(gradient[0], -std::sin(0.3), 1e-15);

  Objective values_alone(circuit, PauliSum().add(1, "Z0"), options(), {.gradient = false});
  EXPECT_NEAR(values_alone.value(at), std::cos(0.3), 1e-15);
  EXPECT_THROW(values_alone.value_and_gradient(at, gradient), Error);
  EXPECT_THROW(Objective(circuit, PauliSum().add(1, "Z1"), options()), Error);
  const Objective taken = std::move(objective);
  EXPECT_THROW(static_cast<void>(objective.value(at)), Error);  // NOLINT(bugprone-use-after-move)
}

TEST_P(Api, AnEvaluationAllocatesNothing) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "the reference makes no such promise";
  RandomInputs random(2);
  Objective objective(random.circuit(13, 60), random.observable(13, 20),
                      {.backend = GetParam(), .compilation = Compilation::never});
  const Device device = GetParam() == Backend::gpu ? Device::gpu() : Device::cpu();
  std::vector<double> parameters = random.angles();
  std::vector<double> gradient(parameters.size());
  objective.value_and_gradient(parameters, gradient);
  const std::uint64_t from_pool = pool_statistics(device).allocations;
  const std::size_t from_heap = allocations_on_this_thread;
  for (int i = 0; i < 5; ++i)
    parameters[0] += objective.value_and_gradient(parameters, gradient) + objective.value(parameters);
  EXPECT_EQ(allocations_on_this_thread, from_heap);
  EXPECT_EQ(pool_statistics(device).allocations, from_pool);
}

TEST_P(Api, ALongRunReportsProgressAndCanBeCancelled) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "the reference reports no fractions";
  const int qubits = GetParam() == Backend::gpu ? 27 : 20;
  Circuit circuit(qubits);
  for (int i = 0; i < 6000; ++i)
    circuit.gate("ry", {i % qubits}, {0.1}).gate("cx", {i % qubits, (i + 7) % qubits});
  std::vector<double> reports;
  Options cancelling = options();
  cancelling.progress = [&](double done) {
    if (done > (reports.empty() ? 0 : reports.back())) reports.push_back(done);
    return reports.size() < 2;
  };
  State state(qubits, cancelling);
  EXPECT_THAT([&] { state.apply(circuit); }, throws_error(ErrorKind::cancelled, HasSubstr("cancelled")));
  ASSERT_EQ(reports.size(), 2);
  EXPECT_LT(reports[1], 1);
  EXPECT_EQ(state.likeliest(1).front().probability, 1);
}

TEST(CpuBackend, ResultsDoNotDependOnTheNumberOfThreads) {
  RandomInputs random(3);
  const Circuit circuit = random.circuit(16, 80);
  const PauliSum observable = random.observable(16, 12);
  const std::vector<double> parameters = random.angles();
  const auto results = [&](int threads) {
    const Options options{.backend = Backend::cpu, .threads = threads};
    State state = simulate(circuit, parameters, options);
    std::vector<double> gradient(parameters.size());
    const double value = Objective(circuit, observable, options).value_and_gradient(parameters, gradient);
    const std::vector<std::uint64_t> shots = state.sample(5000, 1);
    return std::tuple(shots, state.to_vector(), value, gradient);
  };
  EXPECT_TRUE(results(1) == results(3));
}

TEST(Placement, SmallWorkStaysOnTheCpuAndAMissingGpuIsAnError) {
  EXPECT_EQ(simulate(Circuit(2).gate("h", {0})).backend(), Backend::cpu);
  EXPECT_THAT([] { State(2, {.backend = Backend::gpu, .device = 4096}); },
              throws_error(ErrorKind::no_device, testing::_));
  EXPECT_THROW(State(-1), Error);
  EXPECT_THROW(State(2, {.threads = -1}), Error);
}

TEST(Resets, AreRefusedOnAStateThatIsNotZero) {
  const Circuit circuit = parse_circuit("OPENQASM 3; include \"stdgates.inc\"; qubit q; reset q; x q;");
  State state = simulate(circuit);
  EXPECT_THAT([&] { state.apply(circuit); }, throws_error(ErrorKind::unsupported, HasSubstr("reset")));
}

}  // namespace
}  // namespace ketwarp::test
