#include "simulator/planner/backlog.hpp"

#include <algorithm>
#include <random>

#include "linalg/runtime/interruption.hpp"
#include "simulator/planner/bits.hpp"

namespace ketwarp::detail {
namespace {

// Walks operations in order. One that must wait holds back each later one that it does not commute with.
class Frontier {
 public:
  explicit Frontier(u64 held) : unmixable_(~held) {}

  bool admit(const Need& need) {
    if (is_open(need)) return true;
    block(need);
    return false;
  }
  [[nodiscard]] bool is_open(const Need& need) const {
    return ((need.mixes & unmixable_) | (need.reads & unreadable_)) == 0;
  }
  void block(const Need& need) {
    unmixable_ |= need.mixes | need.reads;
    unreadable_ |= need.mixes;
  }
  [[nodiscard]] bool is_closed() const { return ~unmixable_ == 0; }

 private:
  u64 unmixable_;
  u64 unreadable_ = 0;
};

class Climber {
 public:
  Climber(std::span<const Need> window, const WireSearch& search) : window_(window), search_(search) {}

  u64 run() {
    u64 best = greedy(false);
    if (search_.steps == 0) return best;
    for (const Need& need : window_) wanted_ |= need.mixes & search_.pool;
    if ((wanted_ & ~best) == 0) return best;

    constexpr int kPatience = 16;  // fresh starts in a row that find nothing better
    int best_score = climb(best);
    for (int in_vain = 0; in_vain < kPatience && steps_ < search_.steps; ++in_vain) {
      u64 held = greedy(true);
      if (const int reached = climb(held); reached > best_score) {
        best = held;
        best_score = reached;
        in_vain = 0;
      }
    }
    return best;
  }

 private:
  // Counts the room that must be kept for wires of the previous set.
  [[nodiscard]] bool fits(u64 held) const {
    const int owed = std::max(0, search_.shared - std::popcount(held & search_.previous));
    return std::popcount(held) + owed <= search_.size;
  }

  // Takes the wires of each operation that could run, as long as they fit. A random start passes some over.
  u64 greedy(bool randomly) {
    Frontier frontier(search_.pool);
    u64 held = 0;
    const u32 reluctance = randomly ? 1 + (random_() % 6) : 0;
    for (const Need& need : window_) {
      if (frontier.is_closed() || std::popcount(held) == search_.size) break;
      ++steps_;
      const bool at_hand = (need.mixes & ~held) == 0;
      if (frontier.is_open(need) && (at_hand || (fits(held | need.mixes) && random_() % 8 >= reluctance))) {
        held |= need.mixes;
      } else {
        frontier.block(need);
      }
    }
    const u64 from_previous = fill_up(held & search_.previous, search_.previous, search_.shared);
    held |= from_previous;
    for (auto need = window_.begin(); need != window_.end() && std::popcount(held) < search_.size; ++need) {
      held = fill_up(held, need->mixes & search_.pool, search_.size);
    }
    return fill_up(held, search_.pool, search_.size);
  }

  int score(u64 held) {
    Frontier frontier(held);
    int mixing = 0;
    auto need = window_.begin();
    for (; need != window_.end() && !frontier.is_closed(); ++need) {
      mixing += static_cast<int>(frontier.admit(*need) && need->mixes != 0 && !need->is_free);
    }
    steps_ += need - window_.begin();
    return mixing;
  }

  // Exchanges one wire at a time while that lets more run.
  int climb(u64& held) {
    int reached = score(held);
    for (bool improved = true; improved;) {
      improved = false;
      for (u64 out = held; out != 0 && steps_ < search_.steps; out &= out - 1) {
        const u64 rest = held & ~lowest_bit(out);
        for (u64 in = wanted_ & ~held; in != 0; in &= in - 1) {
          const u64 candidate = rest | lowest_bit(in);
          if (const int result = fits(candidate) ? score(candidate) : 0; result > reached) {
            held = candidate;
            reached = result;
            improved = true;
          }
        }
      }
    }
    return reached;
  }

  std::span<const Need> window_;
  WireSearch search_;
  u64 wanted_ = 0;
  u64 steps_ = 0;
  std::minstd_rand random_;  // NOLINT(bugprone-random-generator-seed): the same plan on every run
};

}  // namespace

std::span<const Need> Backlog::window() const {
  return std::span(needs_).subspan(head_, std::min(window_, needs_.size() - head_));
}

std::vector<Need> Backlog::take(u64 held) { return take_if(held, false); }

std::vector<Need> Backlog::take_free(u64 pool) { return take_if(pool, true); }

std::vector<Need> Backlog::take_if(u64 held, bool only_free) {
  Frontier frontier(held);
  std::vector<Need> taken;
  std::vector<Need> waiting;
  for (; !empty() && !frontier.is_closed() && waiting.size() < window_; ++head_) {
    const Need& need = needs_[head_];
    const bool runs = frontier.is_open(need) && (need.is_free || !only_free);
    if (!runs) frontier.block(need);
    (runs ? taken : waiting).push_back(need);
  }
  head_ -= waiting.size();
  std::ranges::copy(waiting, needs_.begin() + static_cast<std::ptrdiff_t>(head_));
  return taken;
}

u64 choose_wires(const Backlog& backlog, const WireSearch& search) {
  poll_progress();
  return Climber(backlog.window(), search).run();
}

}  // namespace ketwarp::detail
