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

namespace ketwarp::python {

// For Options::progress. Runs Python's signal handlers now and then, and is false once one has raised.
bool keep_going(double done);

// If a signal handler raised meanwhile, this throws its exception in place of any outcome.
void run_released(const std::function<void()>& work);

// Returns work(), which runs without the GIL and so must touch no Python object.
template <class Work>
auto released(const Work& work) {
  using Result = std::invoke_result_t<const Work&>;
  if constexpr (std::is_void_v<Result>) {
    run_released(std::cref(work));
  } else {
    std::optional<Result> result;
    run_released([&] { result.emplace(work()); });
    return Result(std::move(*result));
  }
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
