// Lets a loop anywhere in the library be cancelled, without handing a callback down to it.
#pragma once

#include <chrono>
#include <functional>

namespace ketwarp::detail {

// While it lives, poll_progress() on this thread asks `progress`, which must outlive it. No callback, or an
// empty one, changes nothing.
class ProgressWatch {
 public:
  explicit ProgressWatch(const std::function<bool(double)>* progress);
  ProgressWatch(const ProgressWatch&) = delete;
  ProgressWatch& operator=(const ProgressWatch&) = delete;
  ~ProgressWatch();

 private:
  friend void poll_progress();
  friend void ask_progress(const std::function<bool(double)>& progress, double done);

  const std::function<bool(double)>* progress_;
  ProgressWatch* outer_;
  double done_ = 0;
  std::chrono::steady_clock::time_point due_ = {};  // unset until the first poll after an answer
};

// Throws ErrorKind::cancelled if the callback, unless empty, asks to stop.
void ask_progress(const std::function<bool(double)>& progress, double done);

// Repeats the last fraction to the watching callback, if it has not been asked for 0.1 s. This costs a look
// at the clock. Call it only where an exception does no harm.
void poll_progress();

}  // namespace ketwarp::detail
