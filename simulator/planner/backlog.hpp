// Operations that are still to run, and the search for a set of wires that lets many of them run.
// The same search picks the wires of a tile and those of a stage's registers.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

struct Need {
  u64 mixes = 0;
  u64 reads = 0;
  u32 operation = 0;
  bool is_free = false;  // it can also run between two sets of wires, at no cost
};

// Looks through a bounded window, so that planning takes time in proportion to the circuit.
class Backlog {
 public:
  Backlog(std::vector<Need> needs, std::size_t window) : needs_(std::move(needs)), window_(window) {}

  [[nodiscard]] bool empty() const { return head_ == needs_.size(); }
  [[nodiscard]] std::span<const Need> window() const;

  // Removes and returns, in order, what can run while the wires `held` are at hand.
  [[nodiscard]] std::vector<Need> take(u64 held);
  // The same for what is free, with no other operation before it.
  [[nodiscard]] std::vector<Need> take_free(u64 pool);
  [[nodiscard]] Need take_front() { return needs_[head_++]; }

 private:
  [[nodiscard]] std::vector<Need> take_if(u64 held, bool only_free);

  std::vector<Need> needs_;
  std::size_t window_;
  std::size_t head_ = 0;
};

struct WireSearch {
  u64 pool = 0;
  int size = 0;
  u64 previous = 0;  // at least `shared` of the wires must be among these
  int shared = 0;
  // Operations it may look at after the greedy choice. Effort is never measured by the clock, so a plan is
  // the same on every run.
  u64 steps = 0;
};

// If the front operation can run on some allowed set, it or more can run on this one.
[[nodiscard]] u64 choose_wires(const Backlog& backlog, const WireSearch& search);

}  // namespace ketwarp::detail
