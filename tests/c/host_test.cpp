// What the library does to the process that loads it: scopes, threads, cancelling, signals and symbols.
#include <dlfcn.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <future>
#include <thread>

#include <gmock/gmock.h>

#include "tests/c/calls.hpp"
#include "tests/c/every_call.hpp"

namespace ketwarp::test {
namespace {

using namespace std::chrono_literals;
using ::testing::AnyOf;

constexpr int kThreads = 4;

kw_array* small_array() { return get(kw_array_identity, 8, KW_FLOAT64, KW_CPU); }

bool is_alive(const kw_array* array) {
  std::int64_t rank = 0;
  return kw_array_rank(array, &rank) == KW_OK;
}

// Each thread runs `work(its number)` in a scope of its own.
void on_threads(const std::function<void(int)>& work) {
  std::array<std::future<void>, kThreads> threads;
  for (int k = 0; k < kThreads; ++k) {
    threads[k] = std::async(std::launch::async, [&work, k] {
      kw_scope* scope = get(kw_scope_open);
      work(k);
      ok(kw_scope_close(scope));
    });
  }
  for (auto& thread : threads) thread.get();
}

using Scopes = InScope;

TEST_F(Scopes, NestAndLetHandlesMoveOutOrGoEarly) {
  kw_scope* outer = get(kw_scope_open);
  kw_array* of_outer = small_array();
  kw_scope* inner = get(kw_scope_open);
  kw_array* dropped = small_array();
  kw_array* moved_once = small_array();
  kw_array* moved_twice = small_array();
  ok(kw_release(small_array()));
  for (const kw_array* array : {moved_once, moved_twice, moved_twice}) ok(kw_scope_move_out(array));
  ok(kw_scope_close(inner));
  EXPECT_FALSE(is_alive(dropped));
  EXPECT_TRUE(is_alive(of_outer) && is_alive(moved_once));

  kw_scope* forgotten = get(kw_scope_open);
  kw_array* of_forgotten = small_array();
  ok(kw_scope_close(outer));
  EXPECT_FALSE(is_alive(of_outer) || is_alive(moved_once) || is_alive(of_forgotten));
  EXPECT_EQ(kw_scope_close(forgotten), KW_INVALID_HANDLE);
  EXPECT_TRUE(is_alive(moved_twice));
}

TEST_F(Scopes, KeepALongLoopInFlatMemory) {
  const std::int64_t before = bytes_in_use();
  const kw_array* one = small_array();
  kw_array* sum = small_array();
  for (int step = 1; step < 1000; ++step) {
    kw_scope* scope = get(kw_scope_open);
    kw_array* next = get(kw_add, sum, get(kw_adjoint, one));
    ok(kw_scope_move_out(next));
    ok(kw_release(std::exchange(sum, next)));
    ok(kw_scope_close(scope));
  }
  EXPECT_EQ(get(kw_max_norm, sum), 1000);
  EXPECT_EQ(bytes_in_use() - before, 2 * 8 * 8 * 8);
}

TEST_F(Scopes, NestDeeperThanAnyStack) {
  kw_scope* first = get(kw_scope_open);
  for (int depth = 0; depth < 100'000; ++depth) get(kw_scope_open);
  const kw_array* deepest = small_array();
  ok(kw_scope_close(first));
  EXPECT_FALSE(is_alive(deepest));
}

TEST_F(Scopes, OwnOnlyWhatTheirThreadMakesAndOutliveIt) {
  kw_scope* mine = get(kw_scope_open);
  kw_scope* theirs = nullptr;
  kw_array* unowned = nullptr;
  kw_array* owned = nullptr;
  std::thread([&] {
    unowned = small_array();
    theirs = get(kw_scope_open);
    owned = small_array();
  }).join();
  ok(kw_scope_close(mine));
  EXPECT_TRUE(is_alive(unowned) && is_alive(owned));
  ok(kw_scope_close(theirs));
  EXPECT_FALSE(is_alive(owned));
  ok(kw_scope_move_out(unowned));
  ok(kw_release(unowned));
}

using Concurrency = InScope;

TEST_F(Concurrency, EveryCallOnSeparateObjects) {
  on_threads([](int /*thread*/) {
    const World world;
    for (const Call& call : world.calls)
      EXPECT_EQ(call.as_given(), KW_OK) << call.name << ": " << kw_last_error();
  });
}

TEST_F(Concurrency, CallsOnOneObjectTakeTurns) {
  constexpr int kRounds = 50;
  const kw_circuit* rotation = circuit_of(kRotation);
  kw_observable* z = get(kw_observable_parse, "Z0");
  kw_objective* objective = get(kw_objective_create, rotation, z, nullptr, kOneThread);
  kw_state* state = get(kw_state_create, 2, kOneThread);
  kw_circuit* turn = circuit_of("qubit[2] q; U(0.01, 0, 0) q[0];");
  kw_circuit* grown = get(kw_circuit_create, 2);
  kw_observable* sum = get(kw_observable_create);
  on_threads([&](int thread) {
    for (int round = 0; round < kRounds; ++round) {
      const double t = thread + (0.01 * round);
      double value = 0;
      double derivative = 0;
      ok(kw_objective_gradient(objective, &t, 1, &value, &derivative));
      EXPECT_NEAR(value, std::cos(t), 1e-12);
      EXPECT_NEAR(derivative, -std::sin(t), 1e-12);
      ok(kw_state_apply(state, turn, nullptr, 0));
      ok(kw_circuit_append(grown, turn, nullptr, 0));
      ok(kw_observable_add_term(sum, 1, "Z0"));
      get(kw_state_expectation, get(kw_state_simulate, grown, nullptr, 0, kOneThread), sum);
    }
  });
  const double angle = 0.01 * kThreads * kRounds;
  EXPECT_NEAR(get(kw_state_expectation, state, z), std::cos(angle), 1e-12);
  EXPECT_NEAR(get(kw_state_expectation, get(kw_state_simulate, grown, nullptr, 0, kOneThread), sum),
              kThreads * kRounds * std::cos(angle), 1e-10);
}

TEST_F(Concurrency, CircuitsAppendedToEachOtherDoNotDeadlock) {
  const std::array circuits = {get(kw_circuit_create, 1), get(kw_circuit_create, 1)};
  on_threads([&](int thread) {
    for (int round = 0; round < 2000; ++round)
      EXPECT_EQ(kw_circuit_append(circuits[thread % 2], circuits[1 - (thread % 2)], nullptr, 0), KW_OK);
  });
}

TEST_F(Concurrency, AHandleInUseIsReleasedOnceAndSafely) {
  const kw_circuit* rotation = circuit_of(kRotation);
  const kw_observable* z = get(kw_observable_parse, "Z0");
  for (int round = 0; round < 20; ++round) {
    kw_scope* scope = get(kw_scope_open);
    kw_objective* objective = get(kw_objective_create, rotation, z, nullptr, kOneThread);
    for (int k = 0; k < 100; ++k) small_array();
    std::atomic<int> evaluations = 0;
    std::atomic<int> releases = 0;
    on_threads([&](int thread) {
      const double t = 1;
      double value = 0;
      kw_status status = KW_OK;
      while ((status = kw_objective_value(objective, &t, 1, &value, nullptr)) == KW_OK) {
        EXPECT_NEAR(value, std::cos(t), 1e-12);
        if (++evaluations < 100) continue;
        if (round % 2 == 1) {
          EXPECT_THAT(thread == 0 ? kw_scope_cancel(scope) : kw_scope_close(scope),
                      AnyOf(KW_OK, KW_INVALID_HANDLE));
        } else if (kw_release(objective) == KW_OK) {
          ++releases;
        }
      }
      EXPECT_TRUE(is_refused(status, KW_INVALID_HANDLE, "released"));
    });
    EXPECT_EQ(releases, 1 - (round % 2));
    EXPECT_EQ(kw_scope_close(scope), round % 2 == 0 ? KW_OK : KW_INVALID_HANDLE);
  }
}

TEST_F(Concurrency, EachThreadHasItsOwnMessage) {
  on_threads([](int thread) {
    EXPECT_STREQ(kw_last_error(), "");
    const std::string option = "option" + std::to_string(thread);
    kw_state* state = nullptr;
    for (int round = 0; round < 200; ++round) {
      const kw_status status = kw_state_create(1, (option + "=1").c_str(), &state);
      small_array();
      EXPECT_TRUE(is_refused(status, KW_INVALID_INPUT, option));
    }
  });
}

// Runs `work` on another thread, inside two scopes.
class Job {
 public:
  explicit Job(const std::function<kw_status()>& work)
      : status_(std::async(std::launch::async,
                           [this, work] {
                             kw_scope* outer = get(kw_scope_open);
                             get(kw_scope_open);
                             opened_.set_value(outer);
                             const kw_status status = work();
                             kw_scope_close(outer);
                             return status;
                           })),
        scope_(opened_.get_future().get()) {}

  // If the work ignores it, the test does not end.
  kw_status stop_with(kw_status (*stop)(kw_scope*)) {
    EXPECT_EQ(status_.wait_for(200ms), std::future_status::timeout);
    stop(scope_);
    return status_.get();
  }

 private:
  std::promise<kw_scope*> opened_;
  std::future<kw_status> status_;
  kw_scope* scope_;
};

class Cancellation : public OnDevice {
 protected:
  const std::string endless =
      std::string(GetParam() == KW_CPU ? kOneThread : "backend=gpu") + " shots=1000000000000";
  const kw_circuit* rotation = circuit_of(kRotation);
  const double t = 1;
};

TEST_P(Cancellation, CancellingOrClosingAScopeEndsItsCall) {
  for (const auto stop : {kw_scope_cancel, kw_scope_close}) {
    kw_shots* shots = nullptr;
    Job job(
        [&] { return kw_shots_run(rotation, &t, 1, nullptr, 0, nullptr, nullptr, endless.c_str(), &shots); });
    EXPECT_EQ(job.stop_with(stop), KW_CANCELLED);
    EXPECT_EQ(shots, nullptr);
  }
}

TEST_P(Cancellation, OnlyTheScopesOwnCallEndsEvenIfItIsWaitingItsTurn) {
  kw_objective* objective =
      get(kw_objective_create, rotation, get(kw_observable_parse, "Z0"), nullptr, endless.c_str());
  const auto evaluate = [&] {
    double value = 0;
    return kw_objective_value(objective, &t, 1, &value, nullptr);
  };
  Job running(evaluate);
  std::this_thread::sleep_for(50ms);
  EXPECT_EQ(Job(evaluate).stop_with(kw_scope_cancel), KW_CANCELLED);
  EXPECT_EQ(running.stop_with(kw_scope_cancel), KW_CANCELLED);
  EXPECT_EQ(kw_objective_reseed(objective, 1), KW_OK);
}

INSTANTIATE_TEST_SUITE_P(, Cancellation, ::testing::Values(KW_CPU, 0), device_name);

using Host = InScope;

std::string file_holding(const void* address) {
  Dl_info info = {};
  return dladdr(address, &info) != 0 ? info.dli_fname : "";
}

TEST_F(Host, SeesTheFunctionsOfTheHeaderAndNoOtherSymbol) {
  const std::string command =
      "nm --dynamic --defined-only --format=just-symbols '" + file_holding(kw_version()) + "'";
  FILE* listing = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  ASSERT_NE(listing, nullptr);
  std::set<std::string> symbols;
  for (std::array<char, 1024> name = {}; std::fscanf(listing, "%1023s", name.data()) == 1;)
    symbols.insert(name.data());
  EXPECT_EQ(pclose(listing), 0);
  EXPECT_THAT(symbols, ::testing::ContainerEq(declared_functions()));
}

TEST_F(Host, GetsNoSignalHandlerFromLoadingOrCalling) {
  const World world;
  for (const Call& call : world.calls) ok(call.as_given());
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_DFL ||
        action.sa_handler == SIG_IGN)
      continue;
    // A sanitizer, in this program or beside it, has its own.
    EXPECT_THAT(file_holding(reinterpret_cast<void*>(action.sa_handler)),
                ::testing::ContainsRegex("ketwarp_c_tests$|lib[at]san"))
        << "signal " << number;
  }
}

TEST_F(Host, LearnsTheVersionAndWhyADeviceCannotBeUsed) {
  const std::int32_t number = kw_version_number();
  EXPECT_EQ(kw_version(), std::to_string(number / 1'000'000) + "." + std::to_string(number / 1000 % 1000) +
                              "." + std::to_string(number % 1000));
  EXPECT_NE(text_of(kw_device_name, KW_CPU), "");
  kw_state* state = nullptr;
  EXPECT_TRUE(is_refused(kw_state_create(1, "backend=gpu device=999", &state), KW_NO_DEVICE, "GPU"));
}

TEST_F(Host, GetsAWholeCharacterAtTheEndOfALongMessage) {
  std::string name = "xx";
  for (int k = 0; k < 3000; ++k) name += "θ";
  kw_state* state = nullptr;
  for (const char* start : {name.c_str(), name.c_str() + 1}) {
    EXPECT_EQ(kw_state_create(1, (start + std::string("=1")).c_str(), &state), KW_INVALID_INPUT);
    EXPECT_THAT(kw_last_error(), ::testing::EndsWith("θθ"));
  }
}

TEST(HostDeathTest, MayCallInWhileItExits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto use_and_exit = [] {
    static kw_scope* scope = nullptr;
    static const auto use = [] { get(kw_state_create, 2, kOneThread), circuit_of(kRotation); };
    // Registered first, so it runs after the destructors of whatever the library makes later.
    std::atexit([] {
      use();
      std::_Exit(kw_scope_close(scope) == KW_OK ? 7 : 1);
    });
    scope = get(kw_scope_open);
    use();
    std::exit(0);
  };
  EXPECT_EXIT(use_and_exit(), ::testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace ketwarp::test
