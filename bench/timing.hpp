#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace ketwarp::bench {

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The first run warms up. `prepare` is not timed.
inline double median_seconds(int runs, const std::function<void()>& prepare,
                             const std::function<void()>& work) {
  std::vector<double> seconds;
  for (int run = 0; run <= runs; ++run) {
    prepare();
    const double taken = seconds_of(work);
    if (run != 0) seconds.push_back(taken);
  }
  return median(seconds);
}

inline std::string format_time(double seconds) {
  if (seconds < 1e-5) return fmt::format("{:.2f} us", seconds * 1e6);
  return seconds < 1e-3 ? fmt::format("{:.1f} us", seconds * 1e6) : fmt::format("{:.1f} ms", seconds * 1e3);
}

}  // namespace ketwarp::bench
