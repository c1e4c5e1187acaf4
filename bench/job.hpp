// What bench/compare asks of a simulator's program, and how it answers. bench/peers/job.py is the same for
// the peers in Python.
#pragma once

#include <complex>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <map>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/timing.hpp"

namespace ketwarp::bench {

// Every call of an objective moves each parameter by this much.
inline constexpr double kParameterStep = 0.01;

// Arguments of the form NAME=VALUE. A list has commas.
class Job {
 public:
  explicit Job(std::span<char*> arguments) {
    for (const std::string_view argument : arguments) {
      const std::size_t equals = argument.find('=');
      if (equals == std::string_view::npos)
        throw std::invalid_argument("this program is run by `python3 -m bench.compare`");
      fields_.emplace(argument.substr(0, equals), argument.substr(equals + 1));
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return fields_.contains(name); }
  [[nodiscard]] const std::string& text(const std::string& name) const {
    if (!has(name)) throw std::invalid_argument(fmt::format("{}= is missing", name));
    return fields_.at(name);
  }
  [[nodiscard]] int integer(const std::string& name) const { return std::stoi(text(name)); }
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const {
    std::vector<std::string> items;
    std::istringstream stream(text(name));
    for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
    return items;
  }
  [[nodiscard]] std::vector<std::uint64_t> indices() const {
    std::vector<std::uint64_t> indices;
    for (const std::string& item : list("indices")) indices.push_back(std::stoull(item));
    return indices;
  }

  // The median of runs that fill the job's budget: at least 3, unless they take ten times the budget.
  [[nodiscard]] double repeat(const std::function<void()>& prepare, const std::function<void()>& work) const {
    const double budget = std::stod(text("budget"));
    std::vector<double> seconds;
    double spent = 0;
    do {
      spent += seconds_of(prepare);
      spent += seconds.emplace_back(seconds_of(work));
    } while (spent < (seconds.size() < 3 ? 10 * budget : budget));
    return median(seconds);
  }

 private:
  std::map<std::string, std::string> fields_;
};

struct Timing {
  std::string setting;
  std::string mode;
  double seconds = 0;
  std::vector<double> values = {};          // What the work produced, for comparison.
  std::vector<std::uint64_t> indices = {};  // If the values are amplitudes that this program chose.
  std::uint64_t peak_bytes = 0;
  std::uint64_t passes = 0;
};

// One line of JSON. Numbers are strings that read back exactly, since JSON has no NaN.
inline void report(const Timing& timing) {
  fmt::print(R"({{"setting": "{}", "mode": "{}", "seconds": {}, "values": "{}", "indices": [{}], )"
             R"("peak_bytes": {}, "passes": {}}})"
             "\n",
             timing.setting, timing.mode, timing.seconds, fmt::join(timing.values, " "),
             fmt::join(timing.indices, ", "), timing.peak_bytes, timing.passes);
  std::fflush(stdout);
}

inline std::vector<double> real_and_imaginary(std::span<const std::complex<double>> amplitudes) {
  std::vector<double> values;
  for (const std::complex<double> z : amplitudes) values.insert(values.end(), {z.real(), z.imag()});
  return values;
}

// The exit status of a program that does one job.
inline int run_job(int argc, char** argv, void (*work)(const Job&)) {
  try {
    work(Job({argv + 1, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 3;
  }
}

}  // namespace ketwarp::bench
