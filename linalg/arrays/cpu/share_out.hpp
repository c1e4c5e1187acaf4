#pragma once

#include <omp.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <new>

#include <ketwarp/error.hpp>

#include "linalg/runtime/thread_limit.hpp"

namespace ketwarp::detail {

// Calls `work(first, step)` once on each thread, which then takes the items first, first + step and so on.
// An exception must not leave a parallel region, so one is carried out of it.
template <class Work>
void share_out(bool worth_threads, const Work& work) {
  std::exception_ptr failure;
  std::atomic_flag has_failed;
#pragma omp parallel if (worth_threads) num_threads(default_cpu_threads())
  {
    try {
      work(std::int64_t{omp_get_thread_num()}, std::int64_t{omp_get_num_threads()});
    } catch (...) {
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  }
  if (!failure) return;
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::out_of_memory, "the CPU has no memory left for an operation's scratch space");
  }
}

}  // namespace ketwarp::detail
