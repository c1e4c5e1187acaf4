#include "simulator/shots/branch.hpp"

#include <algorithm>
#include <utility>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

template <class T>
T pop(std::vector<T>& stack) {
  T top = std::move(stack.back());
  stack.pop_back();
  return top;
}

}  // namespace

BranchShare::BranchShare(int rank, int ranks, std::size_t shots) : rank_(rank), ranks_(ranks) {
  // More would even out the ranks' loads, but all would walk more of the same branches.
  constexpr std::size_t kBranchesForRank = 16;
  most_own_ = std::min(std::max<std::size_t>(shots / (kBranchesForRank * ranks_), 1), shots - 1);
}

void BranchPool::begin_round(std::vector<ShotKey> shots, BranchShare share) {
  share_ = share;
  shots_left_ = shots.size();
  add(std::make_unique<ShotBranch>(ShotBranch{.shots = std::move(shots)}));
}

void BranchPool::add(std::unique_ptr<ShotBranch> branch) {
  const std::scoped_lock lock(mutex_);
  (branch->state ? started_ : unstarted_).push_back(std::move(branch));
  changed_.notify_one();
}

std::unique_ptr<ShotBranch> BranchPool::take(ShotEngine& engine, bool wait) {
  std::unique_lock lock(mutex_);
  while (shots_left_ != 0 && !has_failed_) {
    if (!started_.empty()) return pop(started_);
    if (std::unique_ptr<ShotState> state = unstarted_.empty() ? nullptr : find_state(engine)) {
      unstarted_.back()->state = std::move(state);
      return pop(unstarted_);
    }
    if (!wait) break;
    changed_.wait(lock);
  }
  return nullptr;
}

std::unique_ptr<ShotState> BranchPool::spare_state(ShotEngine& engine) {
  const std::scoped_lock lock(mutex_);
  return find_state(engine);
}

std::unique_ptr<ShotState> BranchPool::find_state(ShotEngine& engine) {
  if (!spare_states_.empty()) return pop(spare_states_);
  if (states_made_ == most_states_) return nullptr;
  try {
    std::unique_ptr<ShotState> state = engine.allocate();
    ++states_made_;
    return state;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory || states_made_ == 0) throw;
    most_states_ = states_made_;
    return nullptr;
  }
}

void BranchPool::retire(ShotBranch& branch) {
  const std::scoped_lock lock(mutex_);
  spare_states_.push_back(std::move(branch.state));
  shots_left_ -= branch.shots.size();
  if (shots_left_ == 0 || !unstarted_.empty()) changed_.notify_all();
}

void BranchPool::fail(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (!has_failed_.exchange(true)) failure_ = std::move(failure);
  changed_.notify_all();
}

void BranchPool::rethrow_failure() const {
  if (has_failed_) std::rethrow_exception(failure_);
}

}  // namespace ketwarp::detail
