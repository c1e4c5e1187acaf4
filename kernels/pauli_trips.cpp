#include "kernels/pauli_trips.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "kernels/masked_bits.hpp"

namespace ketwarp::detail {
namespace {

// Where H psi is kept, a further trip moves as much as three far groups.
constexpr std::size_t kGroupsWorthATrip = 4;

// Takes the bits of whichever group needs the fewest more, while they fit.
u64 choose_tile(const PauliTable& table, std::span<const u32> groups, int low_bits) {
  u64 tile = (u64{1} << low_bits) - 1;
  while (std::popcount(tile) < kTripTileBits) {
    u64 best = ~u64{0};
    for (const u32 group : groups) {
      const u64 wider = tile | table.groups[group].flips;
      if (wider != tile && std::popcount(wider) < std::popcount(best)) best = wider;
      if (std::popcount(best) == std::popcount(tile) + 1) break;
    }
    if (std::popcount(best) > kTripTileBits) break;
    tile = best;
  }
  while (std::popcount(tile) < kTripTileBits) tile |= tile + 1;
  return tile;
}

void add_to_last_trip(const PauliTable& table, std::span<const u32> groups, bool far, TripTable& planned) {
  PauliTrip& trip = planned.trips.back();
  for (const u32 index : groups) {
    const FlipGroup& group = table.groups[index];
    const auto add_terms = [&](bool shared) {
      for (u32 term = index == 0 ? 0 : table.groups[index - 1].end; term < group.end; ++term) {
        const auto [signs, coefficient] = table.terms[term];
        const u64 item_signs = extract_bits(signs, trip.tile_mask) >> kTripThreadBits;
        if ((item_signs == 0) != shared) continue;
        planned.terms.push_back({signs | (item_signs << kItemSignsShift), coefficient});
        if (table.owners.sums > 1) planned.owners.of_term.push_back(table.owners.of_term[term]);
      }
      return static_cast<u32>(planned.terms.size());
    };
    const u32 shared_end = add_terms(true);
    planned.groups.push_back({.flips = far ? group.flips : extract_bits(group.flips, trip.tile_mask),
                              .shared_end = shared_end,
                              .end = add_terms(false),
                              .imaginary = group.imaginary != 0,
                              .far = far});
  }
  trip.end_group = static_cast<u32>(planned.groups.size());
}

}  // namespace

TripTable plan_trips(const PauliTable& table, int low_bits) {
  std::vector<u32> left(table.groups.size());
  std::iota(left.begin(), left.end(), 0);
  TripTable planned = {.owners = {table.owners.sums}};
  for (bool worth_more = true; worth_more;) {
    const u64 tile = choose_tile(table, left, low_bits);
    const auto outside = std::ranges::stable_partition(
        left, [&](u32 group) { return (table.groups[group].flips & ~tile) == 0; });
    const std::span<const u32> served(left.begin(), outside.begin());
    worth_more = served.size() >= kGroupsWorthATrip;
    if (!worth_more && !planned.trips.empty()) break;

    PauliTrip& trip =
        planned.trips.emplace_back(PauliTrip{.tile_mask = tile,
                                             .first_group = static_cast<u32>(planned.groups.size()),
                                             .first_term = static_cast<u32>(planned.terms.size())});
    u64 rest = tile;
    for (u64& stride : trip.strides) rest ^= stride = rest & ~(rest - 1);
    add_to_last_trip(table, served, false, planned);
    left.erase(left.begin(), outside.begin());
  }
  add_to_last_trip(table, left, true, planned);
  return planned;
}

}  // namespace ketwarp::detail
