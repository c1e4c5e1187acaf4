// Sampling from a tree of probability sums. Each sum has a fixed order and each shot its own random number,
// so a seed gives the same shots however the work is shared out.
#pragma once

#include "kernels/random.hpp"

namespace ketwarp::detail {

// Level 0 adds up runs of amplitudes, and each higher level runs of the level below. The top has one node.
struct ProbabilityTree {
  static constexpr int kLeafBits = 7;
  static constexpr int kBranchBits = 5;
  static constexpr int kMaxLevels = 13;

  int levels = 0;
  int size_bits[kMaxLevels] = {};
  u64 start[kMaxLevels] = {};  // of each level, in one array of sums
  u64 nodes = 0;

  explicit ProbabilityTree(int qubits) {
    for (int bits = qubits - kLeafBits;; bits = bits > kBranchBits ? bits - kBranchBits : 0) {
      size_bits[levels] = bits;
      start[levels++] = nodes;
      nodes += u64{1} << bits;
      if (bits == 0) break;
    }
  }

  [[nodiscard]] KW_INLINE u64 children(int level) const {
    return u64{1} << (level == 0 ? kLeafBits : size_bits[level - 1] - size_bits[level]);
  }
};

// The child in which `remaining` runs out. If rounding carries it past the end, the last child that has any
// weight: an impossible outcome is never drawn.
template <class Weight>
KW_INLINE u64 pick_child(u64 first, u64 count, double& remaining, Weight weight_of) {
  u64 picked = first;
  double before = 0;
  double total = 0;
  for (u64 child = first; child < first + count && total <= remaining; ++child) {
    const double weight = weight_of(child);
    if (weight > 0) {
      picked = child;
      before = total;
    }
    total += weight;
  }
  remaining -= before;
  return picked;
}

template <class Real>
KW_INLINE u64 draw_shot(const ProbabilityTree& tree, const double* sums, const Complex<Real>* state, u64 seed,
                        u64 shot) {
  double remaining = uniform(seed, shot) * sums[tree.nodes - 1];
  u64 node = 0;
  for (int level = tree.levels - 1; level > 0; --level) {
    const double* below = sums + tree.start[level - 1];
    const u64 count = tree.children(level);
    node = pick_child(node * count, count, remaining, [below](u64 child) { return below[child]; });
  }
  const u64 count = tree.children(0);
  return pick_child(node * count, count, remaining, [state](u64 index) { return probability(state[index]); });
}

}  // namespace ketwarp::detail
