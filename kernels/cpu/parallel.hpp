#pragma once

#include <omp.h>

#include <span>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

// Calls `work(i, worker)` for each i below `count`; `worker` is below `threads`. `work` must not throw.
// Each i writes results of its own, so that they do not depend on the number of threads.
template <class Work>
void parallel_for(u64 count, int threads, const Work& work) {
  if (count < 2 || threads < 2) {
    for (u64 i = 0; i < count; ++i) work(i, 0);
    return;
  }
#pragma omp parallel for schedule(static) num_threads(threads)
  for (u64 i = 0; i < count; ++i) work(i, omp_get_thread_num());
}

// By halves, which keeps the rounding error from growing with the length.
inline double pairwise_sum(std::span<const double> values) {
  constexpr std::size_t kShort = 64;
  if (values.size() > kShort) {
    return pairwise_sum(values.first(values.size() / 2)) + pairwise_sum(values.subspan(values.size() / 2));
  }
  double sum = 0;
  for (const double value : values) sum += value;
  return sum;
}

}  // namespace ketwarp::detail
