#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <functional>
#include <optional>
#include <thread>

#include <ketwarp/objective.hpp>
#include <ketwarp/operations.hpp>
#include <ketwarp/state.hpp>

#include "linalg/runtime/thread_limit.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

class Fork : public ::testing::Test {
 protected:
  void SetUp() override {
#ifdef __clang__
    GTEST_SKIP() << "the thread sanitizer allows no new threads in a child";
#endif
  }
};

// A child that hangs is ended by its alarm.
bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

bool simulates(Backend backend) {
  constexpr int kQubits = 16;
  Circuit circuit(kQubits);
  for (int qubit = 0; qubit < kQubits; ++qubit) circuit.gate("ry", {qubit}, {0.3});
  State state = simulate(circuit, {}, {.backend = backend, .threads = 2});
  return std::abs(state.expectation(parse_pauli_sum("Z0")) - std::cos(0.3)) < 1e-12 &&
         std::abs(linalg::norm(state.view()) - 1) < 1e-12;
}

TEST_F(Fork, AChildAndItsChildSimulateOnThreads) {
  const auto on_cpu = [] { return simulates(Backend::cpu); };
  ASSERT_TRUE(on_cpu());
  EXPECT_TRUE(holds_in_child([&] { return on_cpu() && holds_in_child(on_cpu); }));
  EXPECT_TRUE(on_cpu());
}

TEST_F(Fork, KeepsTheHostsNumberOfThreads) {
  ASSERT_TRUE(simulates(Backend::cpu));
  const detail::ThreadLimit limit(1);
  EXPECT_TRUE(holds_in_child([] { return detail::default_cpu_threads() == 1; }));
  EXPECT_EQ(detail::default_cpu_threads(), 1);
}

TEST_F(Fork, WhileAnotherThreadAllocates) {
  const auto allocates = [] { return Array::empty({4}, DType::float64).size() == 4; };
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) allocates();
  });
  for (int time = 0; time < 100; ++time) ASSERT_TRUE(holds_in_child(allocates));
}

TEST_F(Fork, AChildIsRefusedItsParentsGpu) {
  KETWARP_NEEDS_GPU();
  std::optional<State> state(std::in_place, 10, Options{.backend = Backend::gpu});
  Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("t")});
  std::optional<Objective> objective(std::in_place, circuit, parse_pauli_sum("Z0"),
                                     Options{.backend = Backend::gpu, .compilation = Compilation::always});
  EXPECT_TRUE(holds_in_child([&] {
    const auto is_refused = [](const auto& call) -> bool {
      return fails_with(ErrorKind::no_device, "forked", call);
    };
    const bool refuses = is_refused([] { return simulates(Backend::gpu); }) &&
                         is_refused([&] { return state->to_vector(); }) &&
                         is_refused([&] { return objective->value(std::vector{0.3}); });
    state.reset();
    objective.reset();
    return refuses && simulates(Backend::cpu) && State(26).backend() == Backend::cpu;
  }));
  EXPECT_TRUE(simulates(Backend::gpu));
}

}  // namespace
}  // namespace ketwarp::test
