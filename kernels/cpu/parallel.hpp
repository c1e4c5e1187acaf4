#pragma once

#include <omp.h>

#include <algorithm>
#include <span>

#include "kernels/body/arithmetic.hpp"
#include "linalg/runtime/interruption.hpp"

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

// parallel_for in slices of `share` items for each thread, between which the call can be cancelled.
template <class Work>
void in_slices(u64 count, u64 share, int threads, const Work& work) {
  const u64 slice = std::max<u64>(share, 1) * threads;
  for (u64 first = 0; first < count; first += slice) {
    if (first != 0) poll_progress();
    parallel_for(std::min(slice, count - first), threads, [&](u64 i, int /*worker*/) { work(first + i); });
  }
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
