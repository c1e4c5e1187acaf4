#pragma once

namespace ketwarp::detail {

// OpenMP's number, but no more than a control group's quota pays for, unless OMP_NUM_THREADS is set.
[[nodiscard]] int default_cpu_threads();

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
