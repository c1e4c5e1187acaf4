#include "linalg/cpu/thread_limit.hpp"

#include <omp.h>

namespace ketwarp::detail {

ThreadLimit::ThreadLimit(int threads) : previous_(omp_get_max_threads()) {
  if (threads > 0 && threads < previous_) omp_set_num_threads(threads);
}

ThreadLimit::~ThreadLimit() { omp_set_num_threads(previous_); }

}  // namespace ketwarp::detail
