#include "kernels/pauli_trips.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <random>

#include <gtest/gtest.h>

namespace ketwarp::detail {
namespace {

using Wave = std::vector<Complex<double>>;

// As the GPU's kernel does, thread by thread.
Wave multiply_by_trips(const TripTable& table, const Wave& psi) {
  constexpr u32 kThreads = 1U << kTripThreadBits;
  Wave result(psi.size(), {0, 0});
  Wave tile(u64{1} << kTripTileBits);
  for (const PauliTrip& trip : table.trips) {
    for (u64 block = 0; block < psi.size() / tile.size(); ++block) {
      for (u32 slot = 0; slot < tile.size(); ++slot)
        tile[slot] =
            psi[trip.index_of(block, slot % kThreads) | trip.offset_of(static_cast<int>(slot / kThreads))];
      for (u32 thread = 0; thread < kThreads; ++thread) {
        const u64 first = trip.index_of(block, thread);
        Complex<double> product[kTripItems] = {};
        multiply_in_trip(trip, table.groups.data(), table.terms.data(), psi.data(), tile.data(), first,
                         thread, product);
        for (int k = 0; k < kTripItems; ++k) {
          Complex<double>& sum = result[first | trip.offset_of(k)];
          sum = product_to_keep(ProductUse::added, 1, product[k], &sum);
        }
      }
    }
  }
  return result;
}

TEST(PauliTrips, GiveTheProductOfEachTerm) {
  constexpr int kQubits = 16;
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> number(-1, 1);
  const auto sparse_bits = [&] {
    return (u64{1} << (random() % kQubits)) | (u64{1} << (random() % kQubits));
  };
  std::vector<PlacedPauli> terms;
  for (int i = 0; i < 60; ++i) {
    const u64 flips = i < 4 ? 0 : i < 8 ? 0xffff ^ sparse_bits() : sparse_bits();
    for (int same = 0; same <= i % 3; ++same)
      terms.push_back({flips, random() % (1U << kQubits), number(random), static_cast<u32>(random() % 3)});
  }
  Wave psi(u64{1} << kQubits);
  for (Complex<double>& amplitude : psi) amplitude = {number(random), number(random)};

  const std::vector weights = {1.0, -0.5, 0.3};
  TripTable table = plan_trips(group_by_flips(terms, 3), 3);
  table.owners.weigh(std::vector(table.terms), weights, table.terms);
  ASSERT_GT(table.trips.size(), 1U);
  ASSERT_TRUE(std::ranges::any_of(table.groups, &TripGroup::far));
  const Wave product = multiply_by_trips(table, psi);
  const std::complex<double> powers_of_i[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  for (u64 index = 0; index < psi.size(); index += 7) {
    std::complex<double> wanted = 0;
    for (const PlacedPauli& term : terms) {
      const u64 source = index ^ term.x;
      const int quarter_turns = std::popcount(term.x & term.z) + (2 * std::popcount(source & term.z));
      wanted += weights[term.owner] * term.coefficient * powers_of_i[quarter_turns % 4] *
                std::complex(psi[source].re, psi[source].im);
    }
    ASSERT_LT(std::abs(std::complex(product[index].re, product[index].im) - wanted), 1e-13) << index;
  }
}

TEST(PauliTrips, AFieldOnThirtyQubitsTakesThreeAndNothingTakesOne) {
  std::vector<PlacedPauli> terms;
  terms.reserve(30);
  for (int qubit = 0; qubit < 30; ++qubit) terms.push_back({u64{1} << qubit, 0, 1});
  const TripTable table = plan_trips(group_by_flips(terms), 3);
  EXPECT_EQ(table.trips.size(), 3U);
  EXPECT_TRUE(std::ranges::none_of(table.groups, &TripGroup::far));
  EXPECT_EQ(plan_trips({}, 3).trips.size(), 1U);
}

}  // namespace
}  // namespace ketwarp::detail
