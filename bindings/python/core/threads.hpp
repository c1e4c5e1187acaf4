// Working without the GIL: Ctrl-C, and threads that share an object.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>

#include "linalg/runtime/interruption.hpp"

namespace ketwarp::python {

// For Options::progress. Runs Python's signal handlers now and then, and is false once one has raised.
bool keep_going(double done);

// Inside released(): runs `work` with the GIL. If that raises, this is false, as keep_going() is from then
// on.
bool with_gil(const std::function<void()>& work);
// Inside released(): from now on, a first Ctrl-C is only noted. Returns whether one has been.
bool note_interrupt();
// For the bar, beside the share that is done.
void set_progress_note(double value);

// If a signal handler raised meanwhile, this throws its exception in place of any outcome. `bar`, unless it
// is null, is called now and then with the share that is done, and the note or None.
void run_released(const std::function<void()>& work, nanobind::handle bar);

// Returns work(), which runs without the GIL and so must touch no Python object.
template <class Work>
auto released(const Work& work, nanobind::handle bar = {}) {
  using Result = std::invoke_result_t<const Work&>;
  if constexpr (std::is_void_v<Result>) {
    run_released(std::cref(work), bar);
  } else {
    std::optional<Result> result;
    run_released([&] { result.emplace(work()); }, bar);
    return Result(std::move(*result));
  }
}

// As released(), for calls that may take long, but have no Options.
template <class Work>
auto watched(const Work& work) {
  return released([&] {
    const std::function<bool(double)> progress = keep_going;
    const detail::ProgressWatch watch(&progress);
    return work();
  });
}

// Makes threads take turns. Lock it only inside released(), or its holder could not get the GIL to look for
// signals. Ctrl-C ends a wait, and a signal handler that would wait for its own thread gets an error.
class TurnLock {
 public:
  void lock();
  void unlock();

 private:
  std::timed_mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

// An object of the library, which one thread at a time may use.
template <class Object>
struct Shared {
  explicit Shared(Object made) : object(std::move(made)) {}

  // Returns work(object), without the GIL.
  template <class Work>
  auto use(const Work& work) {
    return released([&] {
      const std::scoped_lock lock(turn);
      return std::invoke(work, object);
    });
  }

  Object object;
  TurnLock turn;
  std::vector<std::string> emitted;  // Of its warnings. `turn` guards these too.
};

}  // namespace ketwarp::python
