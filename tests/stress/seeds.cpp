#include "tests/stress/seeds.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include <fmt/core.h>

namespace ketwarp::test {
namespace {

std::string last_words;

void name_seed_and_die(int signal) {
  [[maybe_unused]] const auto written = write(STDOUT_FILENO, last_words.data(), last_words.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void Tallies::compare(const std::string& check, const Vector& found, const Vector& expected,
                      Precision precision, std::uint64_t seed, std::string_view program) {
  // A state has length 1, but a parameter that is in many gates may have a large derivative.
  const double error = distance(found, expected) / std::max(1.0, distance(expected, Vector(expected.size())));
  if (std::isnan(error) || error >= Engine{.precision = precision}.tolerance())
    throw std::runtime_error(fmt::format("{} is off by {:.2e} ({})", check, error, program));
  Tally& tally = tallies_[check];
  ++tally.count;
  if (error >= tally.worst) tally = {tally.count, error, seed};
}

void Tallies::print() const {
  for (const auto& [check, tally] : tallies_)
    fmt::print("{:<38} {:>7} agree, worst {:.2e} at seed {}\n", check, tally.count, tally.worst, tally.seed);
}

bool try_seeds(std::uint64_t first_seed, std::uint64_t count,
               const std::function<void(std::uint64_t seed, Tallies&)>& trial) {
  constexpr int kMostFailures = 10;
  Tallies tallies;
  int failures = 0;
  for (const int signal : {SIGSEGV, SIGABRT}) std::signal(signal, name_seed_and_die);
  for (std::uint64_t seed = first_seed; seed - first_seed < count && failures < kMostFailures; ++seed) {
    last_words = fmt::format("FAILED seed {}: a crash\n", seed);
    const int assertions = testing::UnitTest::GetInstance()->ad_hoc_test_result().total_part_count();
    try {
      trial(seed, tallies);
      if (testing::UnitTest::GetInstance()->ad_hoc_test_result().total_part_count() != assertions)
        throw std::runtime_error("a pass is too large for a GPU");
    } catch (const std::exception& error) {
      fmt::print("FAILED seed {}: {}\n", seed, error.what());
      std::fflush(stdout);
      ++failures;
    }
  }
  tallies.print();
  return failures == 0;
}

}  // namespace ketwarp::test
