// Many products of Z from one read of a state. The Walsh-Hadamard transform of a tile's probabilities holds
// every product on the tile's bits, and the bits above them give the whole tile one sign.
#pragma once

#include <cstddef>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

inline constexpr int kMostParityTileBits = 12;
inline constexpr u32 kParityThreads = 256;

// A tile is a run of amplitudes. A part is a run of tiles, and has sums of its own.
struct ParityPlan {
  u64 masks = 0;
  int tile_bits = 0;
  u64 parts = 1;
  u64 tiles_in_part = 1;

  [[nodiscard]] KW_INLINE u32 tile_size() const { return u32{1} << tile_bits; }
  [[nodiscard]] KW_INLINE u64 first_index(u64 part, u64 tile) const {
    return ((part * tiles_in_part) + tile) << tile_bits;
  }
  // What the tile at index `first` adds to a product, from its transform.
  [[nodiscard]] KW_INLINE double share_of(u64 mask, u64 first, const double* transform) const {
    const double sum = transform[mask & (tile_size() - 1)];
    return has_odd_parity(mask & first) ? -sum : sum;
  }
};

// It depends neither on the batch nor on the threads, so neither changes a result.
[[nodiscard]] ParityPlan plan_parities(int qubits, std::size_t masks);

// What a block of kParityThreads threads does on a GPU. `together(step)` calls step(thread) in each of them,
// and waits for all. `shared` holds a tile, and `sums` is [mask][part].
template <class Real, class Together>
KW_INLINE void sum_parities_in_block(const ParityPlan& plan, const u64* masks, const Complex<Real>* psi,
                                     u64 part, double* shared, double* sums, const Together& together) {
  for (u64 tile = 0; tile < plan.tiles_in_part; ++tile) {
    const u64 first = plan.first_index(part, tile);
    together([&](u32 thread) {
      KW_UNROLL_4
      for (u32 i = thread; i < plan.tile_size(); i += kParityThreads) shared[i] = probability(psi[first + i]);
    });
    for (u32 distance = 1; distance < plan.tile_size(); distance *= 2) {
      together([&](u32 thread) {
        for (u32 pair = thread; pair < plan.tile_size() / 2; pair += kParityThreads) {
          const u32 low = pair + (pair & ~(distance - 1));  // with a zero put in at the distance's bit
          const double even = shared[low];
          const double odd = shared[low + distance];
          shared[low] = even + odd;
          shared[low + distance] = even - odd;
        }
      });
    }
    together([&](u32 thread) {
      for (u64 k = thread; k < plan.masks; k += kParityThreads) {
        double& sum = sums[(k * plan.parts) + part];
        sum = (tile == 0 ? 0 : sum) + plan.share_of(masks[k], first, shared);
      }
    });
  }
}

}  // namespace ketwarp::detail
