#include "linalg/runtime/thread_limit.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "linalg/runtime/host.hpp"

namespace ketwarp::detail {
namespace {

// LLVM's runtime starts afresh in a child by itself.
#ifndef KMP_VERSION_MAJOR
// GNU's would wait there for the forking thread's team, so that is dismissed first. Each process starts a new
// one when it next needs it. Dismissing it also forgets the settings, which may be the host's.
void dismiss_team() {
  const int threads = omp_get_max_threads();
  const int is_dynamic = omp_get_dynamic();
  const int levels = omp_get_max_active_levels();
  omp_sched_t schedule = omp_sched_static;
  int chunk = 0;
  omp_get_schedule(&schedule, &chunk);
  if (omp_pause_resource_all(omp_pause_soft) != 0) return;
  omp_set_num_threads(threads);
  omp_set_dynamic(is_dynamic);
  omp_set_max_active_levels(levels);
  omp_set_schedule(schedule, chunk);
}

[[maybe_unused]] const bool kSurvivesForks = pthread_atfork(dismiss_team, nullptr, nullptr) == 0;
#endif

int read_ceiling() {
  constexpr int kNone = std::numeric_limits<int>::max();
  return std::getenv("OMP_NUM_THREADS") != nullptr ? kNone : read_cpu_quota().value_or(kNone);
}

}  // namespace

int default_cpu_threads() {
  static const int ceiling = read_ceiling();
  return std::min(omp_get_max_threads(), ceiling);
}

ThreadLimit::ThreadLimit(int threads) : previous_(omp_get_max_threads()) {
  if (threads > 0 && threads < previous_) omp_set_num_threads(threads);
}

ThreadLimit::~ThreadLimit() { omp_set_num_threads(previous_); }

}  // namespace ketwarp::detail
