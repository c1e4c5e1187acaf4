// A Pauli sum on a large state, on a GPU. A trip reads the state once, a tile to each block, and
// serves from shared memory all the groups that flip only the tile's bits.
#pragma once

#include <vector>

#include "kernels/pauli_table.hpp"

namespace ketwarp::detail {

// An amplitude's slot in the tile is its item's number above its thread's.
inline constexpr int kTripItemBits = 4;
inline constexpr int kTripThreadBits = 8;
inline constexpr int kTripTileBits = kTripItemBits + kTripThreadBits;
inline constexpr int kTripItems = 1 << kTripItemBits;
// No index has bits this high, so a term's signs repeat here those that fall on the item's bits.
inline constexpr int kItemSignsShift = 64 - kTripItemBits;

struct TripGroup {
  u64 flips = 0;  // of a slot; if `far`, of an index
  // Its terms follow those of the group before. The first of them have one sign for all of a thread's items.
  u32 shared_end = 0;
  u32 end = 0;
  bool imaginary = false;
  bool far = false;  // read from the state, since no tile would serve enough groups like it
};

struct PauliTrip {
  u64 tile_mask = 0;
  u64 strides[kTripTileBits] = {};  // of each bit of a slot
  u32 first_group = 0;
  u32 end_group = 0;
  u32 first_term = 0;

  // Of a thread's first item.
  [[nodiscard]] KW_INLINE u64 index_of(u64 tile, u32 thread) const {
    return insert_zeros(tile, tile_mask) | combine<kTripThreadBits>(strides, thread);
  }
  [[nodiscard]] KW_INLINE u64 offset_of(int item) const {
    return combine<kTripItemBits>(strides + kTripThreadBits, item);
  }
};

struct TripTable {
  std::vector<PauliTrip> trips;  // at least one
  std::vector<TripGroup> groups;
  std::vector<SignedTerm> terms;
  TermOwners owners;
};

// For a state of at least kTripTileBits qubits. The lowest `low_bits` are in every tile.
[[nodiscard]] TripTable plan_trips(const PauliTable& table, int low_bits);

// For the thread whose first item has index `first`.
KW_INLINE double signed_coefficient(const SignedTerm& term, u64 first) {
  return has_odd_parity(first & term.signs) ? -term.coefficient : term.coefficient;
}

// An item's sign is a product of one for its upper two bits and one for the lower two.
KW_INLINE void add_to_weights(const SignedTerm& term, u64 first, double (&weights)[kTripItems]) {
  const auto sign = [&](int bit, double value) {
    return has_bit(term.signs, kItemSignsShift + bit) ? -value : value;
  };
  const double weight = signed_coefficient(term, first);
  const double upper[] = {weight, sign(2, weight), sign(3, weight), sign(2, sign(3, weight))};
  const double lower[] = {1, sign(0, 1), sign(1, 1), sign(0, sign(1, 1))};
  unrolled<kTripItems>([&](auto k) { weights[k] = fused(upper[k / 4], lower[k % 4], weights[k]); });
}

// One thread's part of a trip: adds to its items of H psi.
template <class Real>
KW_INLINE void multiply_in_trip(const PauliTrip& trip, const TripGroup* groups, const SignedTerm* terms,
                                const Complex<Real>* psi, const Complex<double>* tile, u64 first, u32 thread,
                                Complex<double> (&product)[kTripItems]) {
  u32 term = trip.first_term;
  for (u32 g = trip.first_group; g < trip.end_group; ++g) {
    const TripGroup group = groups[g];
    const auto add = [&](const auto& weight_of, const auto& partner_of) {
      unrolled<kTripItems>([&](auto k) {
        const Complex<double> partner = partner_of(k);
        product[k] = {fused(weight_of(k), partner.re, product[k].re),
                      fused(weight_of(k), partner.im, product[k].im)};
      });
    };
    const auto near = [&](int k) {
      return tile[(thread ^ static_cast<u32>(group.flips)) ^ (k << kTripThreadBits)];
    };
    const auto far = [&](int k) { return convert<double>(psi[first ^ group.flips ^ trip.offset_of(k)]); };
    const auto times_i = [](Complex<double> z) { return Complex<double>{-z.im, z.re}; };

    double shared = 0;
    KW_NO_UNROLL
    for (; term < group.shared_end; ++term) shared += signed_coefficient(terms[term], first);
    if (term == group.end && !group.far && !group.imaginary) {
      add([shared](int) { return shared; }, near);
      continue;
    }
    double weights[kTripItems];
    unrolled<kTripItems>([&](auto k) { weights[k] = shared; });
    KW_NO_UNROLL
    for (; term < group.end; ++term) add_to_weights(terms[term], first, weights);
    const auto weight_of = [&](int k) { return weights[k]; };
    if (group.far) {
      add(weight_of, [&](int k) { return group.imaginary ? times_i(far(k)) : far(k); });
    } else if (group.imaginary) {
      add(weight_of, [&](int k) { return times_i(near(k)); });
    } else {
      add(weight_of, near);
    }
  }
}

}  // namespace ketwarp::detail
