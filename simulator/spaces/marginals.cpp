#include "simulator/spaces/marginals.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "kernels/marginals.hpp"
#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"
#include "simulator/ranks/shares.hpp"

namespace ketwarp::detail {
namespace {

// A state is read in pieces of at most so many kept bits, so that the device needs little further memory.
constexpr int kMostKeptInPiece = 20;

// Between a piece's sums, whose bits have the order of storage, and the outcomes.
class OutcomeOrder {
 public:
  // `places` has, for each bit of an outcome, its index bit as a mask, or 0.
  OutcomeOrder(std::span<const u64> places, u64 kept) {
    u64 carried = 0;
    for (int k = 0; k < std::ssize(places); ++k) {
      if ((places[k] & kept) == 0) continue;
      outcome_bits_ |= bit(k);
      carries_.push_back(carried ^= bit(std::popcount(kept & (places[k] - 1))));
    }
    carries_.push_back(0);
  }

  // Goes up through the outcomes, since they may be too many for the caches.
  void add(std::span<const double> sums, double* probabilities) const {
    u64 outcome = 0;
    u64 place = 0;
    for (u64 done = 1; done <= sums.size(); ++done) {
      probabilities[outcome] += sums[place];
      outcome = next_subset(outcome, outcome_bits_);
      place ^= carries_[std::countr_zero(done)];
    }
  }

 private:
  u64 outcome_bits_ = 0;
  std::vector<u64> carries_;  // what changes in a sum's place when counting carries over so many bits
};

}  // namespace

void read_marginals(const Placement& placement, const Amplitudes& states, const Layout& layout,
                    std::span<const int> qubits, std::span<double> probabilities) {
  std::vector<u64> places;
  u64 kept = 0;
  for (const int qubit : qubits) kept |= places.emplace_back(qubit < 0 ? 0 : bit(layout.position[qubit]));
  Amplitudes piece = states;
  while (std::popcount(kept & (piece.size() - 1)) > kMostKeptInPiece) --piece.qubits;
  kept &= piece.size() - 1;

  const OutcomeOrder order(places, kept);
  const u64 outcomes = probabilities.size() / states.batch;
  const u64 own_first = share_of(placement.options).rank << states.qubits;
  std::ranges::fill(probabilities, 0.0);
  on_every_share(placement.options, [&] {
    for (u64 first = 0; first < states.size(); first += piece.size()) {
      if (first != 0) poll_progress();
      piece.data = static_cast<std::byte*>(states.data) + (first * size_of(placement.backend->dtype()));
      const std::vector<double> sums = placement.backend->marginals(piece, kept);
      u64 fixed = 0;
      for (int k = 0; k < std::ssize(places); ++k)
        fixed |= ((own_first | first) & places[k]) != 0 ? bit(k) : 0;
      const u64 each = sums.size() / states.batch;
      for (u64 member = 0; member < states.batch; ++member)
        order.add(std::span(sums).subspan(member * each, each), &probabilities[(member * outcomes) + fixed]);
    }
  });
  sum_over_shares(placement.options, probabilities);
}

}  // namespace ketwarp::detail
