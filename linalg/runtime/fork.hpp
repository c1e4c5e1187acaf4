// What keeps the library usable in the child of a fork, where only the forking thread lives on.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <mutex>

namespace ketwarp::detail {

// How many forks lie between this process and the one that loaded the library. Threads and GPU contexts
// that were made in another generation are gone.
[[nodiscard]] std::uint64_t fork_generation() noexcept;

// Makes every fork wait for the mutex that `find` returns, so that no child finds it held by a thread that it
// lacks. Its holders must take no other such mutex. Call it once, to initialise a global.
template <std::mutex& (*kFind)()>
bool hold_across_forks() noexcept {
  const auto unlock = [] { kFind().unlock(); };
  return pthread_atfork([] { kFind().lock(); }, unlock, unlock) == 0;
}

}  // namespace ketwarp::detail
