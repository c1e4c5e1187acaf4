#pragma once

namespace ketwarp::detail {

// While it lives, linalg's operations that this thread calls use at most `threads` threads. 0 sets no limit.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  int previous_;
};

}  // namespace ketwarp::detail
