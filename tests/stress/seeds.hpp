// Runs a trial for each seed, and keeps the worst error of each check.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "tests/simulator/engine/engines.hpp"

namespace ketwarp::test {

class Tallies {
 public:
  // Throws if `found` is too far from `expected`. `check` has two words, and `program` is for the message.
  void compare(const std::string& check, const Vector& found, const Vector& expected, Precision precision,
               std::uint64_t seed, std::string_view program);
  // scripts/stress adds these lines up.
  void print() const;

 private:
  struct Tally {
    std::uint64_t count = 0;
    double worst = 0;
    std::uint64_t seed = 0;
  };

  std::map<std::string, Tally> tallies_;
};

// Prints each seed whose trial throws or crashes, and then the tallies.
[[nodiscard]] bool try_seeds(std::uint64_t first_seed, std::uint64_t count,
                             const std::function<void(std::uint64_t seed, Tallies&)>& trial);

}  // namespace ketwarp::test
