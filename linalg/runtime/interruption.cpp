#include "linalg/runtime/interruption.hpp"

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

constexpr std::chrono::milliseconds kBetweenPolls(100);

thread_local ProgressWatch* current = nullptr;

}  // namespace

ProgressWatch::ProgressWatch(const std::function<bool(double)>* progress)
    : progress_(progress), outer_(current) {
  if (progress != nullptr && *progress) current = this;
}

ProgressWatch::~ProgressWatch() { current = outer_; }

void ask_progress(const std::function<bool(double)>& progress, double done) {
  if (!progress) return;
  if (current != nullptr) {
    current->done_ = done;
    current->due_ = {};
  }
  // The callback may use the library itself, and must not be asked from within.
  const ProgressWatch restore(nullptr);
  current = nullptr;
  if (!progress(done)) throw Error(ErrorKind::cancelled, "the run was cancelled");
}

void poll_progress() {
  if (current == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (current->due_ == decltype(now){}) current->due_ = now + kBetweenPolls;
  if (now >= current->due_) ask_progress(*current->progress_, current->done_);
}

}  // namespace ketwarp::detail
