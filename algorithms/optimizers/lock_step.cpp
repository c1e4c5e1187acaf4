// NLopt keeps its state on the stack and calls back, so each of several starts needs a thread to wait in.
// They share nothing between rounds, so the order in which they run changes no result.
#include "algorithms/optimizers/lock_step.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

class StartThreads {
 public:
  explicit StartThreads(std::span<SearchProbe> probes) : probes_(probes), states_(probes.size()) {}
  StartThreads(const StartThreads&) = delete;
  StartThreads& operator=(const StartThreads&) = delete;
  ~StartThreads() {
    {
      const std::scoped_lock lock(mutex_);
      is_stopped_ = true;
    }
    answered_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void launch() {
    running_ = probes_.size();
    try {
      for (std::size_t i = 0; i < probes_.size(); ++i) threads_.emplace_back([this, i] { work(i); });
    } catch (const std::system_error& error) {
      throw Error(ErrorKind::out_of_memory, fmt::format("cannot make a thread for each of {} starts: {}",
                                                        probes_.size(), error.what()));
    }
  }

  // Waits until each has asked or ended, and lists those that asked.
  std::vector<SearchProbe*> gather() {
    std::unique_lock lock(mutex_);
    all_asked_.wait(lock, [this] { return running_ == 0; });
    std::vector<SearchProbe*> asking;
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      if (states_[i].failure) std::rethrow_exception(states_[i].failure);
      if (!states_[i].has_ended) asking.push_back(&probes_[i]);
    }
    return asking;
  }

  void release(std::size_t waiting) {
    {
      const std::scoped_lock lock(mutex_);
      running_ = waiting;
      ++round_;
    }
    answered_.notify_all();
  }

 private:
  struct ThreadState {
    bool has_ended = false;
    std::exception_ptr failure;
  };

  void await_answer() {
    std::unique_lock lock(mutex_);
    const std::uint64_t asked_in = round_;
    if (--running_ == 0) all_asked_.notify_one();
    answered_.wait(lock, [&] { return is_stopped_ || round_ != asked_in; });
    if (is_stopped_) throw SearchStopped();
  }

  void work(std::size_t index) {
    try {
      probes_[index].run([this](SearchProbe&) { await_answer(); });
    } catch (...) {
      states_[index].failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    states_[index].has_ended = true;
    if (!is_stopped_ && --running_ == 0) all_asked_.notify_one();
  }

  std::span<SearchProbe> probes_;
  std::vector<ThreadState> states_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable all_asked_;
  std::condition_variable answered_;
  std::size_t running_ = 0;
  std::uint64_t round_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

void run_in_lock_step(std::span<SearchProbe> probes,
                      const std::function<bool(std::span<SearchProbe* const>)>& round) {
  if (probes.size() == 1) {
    probes[0].run([&round](SearchProbe& probe) {
      SearchProbe* const only = &probe;
      if (!round({&only, 1})) throw SearchStopped();
    });
    return;
  }
  StartThreads threads(probes);
  threads.launch();
  for (auto asking = threads.gather(); !asking.empty() && round(asking); asking = threads.gather()) {
    threads.release(asking.size());
  }
}

}  // namespace ketwarp::detail
