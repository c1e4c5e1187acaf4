#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

namespace ketwarp::detail {

// MPI's own waits spin, and have no time limit.
inline bool poll_until(std::chrono::steady_clock::time_point deadline, const std::function<bool()>& is_done) {
  using namespace std::chrono_literals;
  for (auto pause = 10us; !is_done(); pause = std::min<decltype(pause)>(pause + (pause / 4), 10ms)) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace ketwarp::detail
